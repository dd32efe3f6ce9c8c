//===- Driver.cpp - The gpu-validate command ------------------------------===//

#include "gpu-validation/Driver/Driver.h"
#include "Commands.h"
#include "llvm/Config/llvm-config.h"

#include <csignal>

using namespace mlir;
using namespace mlir::gpu_validation;
namespace cl = llvm::cl;

static constexpr llvm::StringLiteral examples = R"(
EXAMPLES:

  gpu-validate check kernels.mlir --device=android15
  gpu-validate check shaders/ --device=all
  gpu-validate check blur.spv --spec=0=256 --format=json
  gpu-validate compile kernels.mlir -o out --device=desktop
  gpu-validate require shaders/ -o profile.json
  gpu-validate advise --op-class=image-2d --problem-size=1920x1080
  gpu-validate rules workgroup-memory

Exit status: 0 no error, 1 a finding is an error, 2 unusable input or usage.
)";

/// Leaves `--help` and `--version` as the only options that LLVM adds.
static void hideForeignOptions() {
  for (cl::SubCommand *command : cl::getRegisteredSubcommands())
    cl::HideUnrelatedOptions(getCommands().category, *command);
  // Printing the help would unhide this one.
  cl::getRegisteredOptions().lookup("help-list")->removeArgument();
  cl::getRegisteredOptions().lookup("help")->setDescription(
      "Display the available options");
}

int gpu_validation::runDriver(int argc, char **argv,
                              const DialectRegistry &registry) {
  // A closed pipe or a full disk is then an error that we report.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  cl::extrahelp help(examples);
  cl::SetVersionPrinter([](raw_ostream &os) {
    os << "gpu-validate " GPU_VALIDATION_VERSION " (MLIR " LLVM_VERSION_STRING
          ")\n";
  });
  hideForeignOptions();
  if (!cl::ParseCommandLineOptions(
          argc, argv,
          "Tells whether GPU kernels will run correctly on a device\n",
          &llvm::errs()))
    return llvm::to_underlying(ExitStatus::Unusable);

  Commands &commands = getCommands();
  const std::pair<cl::SubCommand *, ExitStatus (*)(Session &)> table[] = {
      {&commands.check, runCheck},     {&commands.compile, runCompile},
      {&commands.devices, runDevices}, {&commands.rules, runRules},
      {&commands.require, runRequire}, {&commands.advise, runAdvise},
      {&commands.import, runImport}};
  const auto *chosen =
      llvm::find_if(table, [](const auto &row) { return bool(*row.first); });
  Console console;
  if (chosen == std::end(table))
    return llvm::to_underlying(console.fail(
        "give a command, such as 'check FILE'; --help lists them"));
  llvm::Expected<Options> options = getOptions();
  if (!options)
    return llvm::to_underlying(console.fail(options.takeError()));
  Loader loader(registry, *options);
  Session session{*options, loader, console};
  return llvm::to_underlying(chosen->second(session));
}
