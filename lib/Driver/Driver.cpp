//===- Driver.cpp - The gpu-validate command ------------------------------===//

#include "gpu-validation/Driver/Driver.h"
#include "Commands.h"
#include "gpu-validation/Server/Server.h"
#include "llvm/Config/llvm-config.h"

#include <csignal>

using namespace mlir;
using namespace mlir::gpu_validation;
namespace cl = llvm::cl;

static cl::opt<bool> stdio("stdio", cl::sub(getCommands().lsp),
                           cl::cat(getCommands().category),
                           cl::desc("Has no effect; some editors pass it"));

static constexpr llvm::StringLiteral examples = R"(
EXAMPLES:

  gpu-validate check                      (reads gpu-validation.yaml)
  gpu-validate check kernels.mlir --device=android15
  gpu-validate check shaders/ --device=all
  gpu-validate check blur.spv --device=reports/#android
  gpu-validate check blur.spv --spec=0=256 --format=json
  gpu-validate check sum.comp -DHALF=1 --spec=0=256,64 --one-of=sum
  gpu-validate check sum.wgsl --prove --groups=4 --assume=rows=1..256
  gpu-validate compile kernels.mlir -o out --device=desktop
  gpu-validate header shaders/ -o kernels.h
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

/// Fails for a flag that only other commands take, for which LLVM would offer
/// an unrelated one of a similar name.
static llvm::Error refuseMisplacedFlags(ArrayRef<char *> arguments) {
  auto commands = cl::getRegisteredSubcommands();
  auto chosen = llvm::find_if(commands, [&](cl::SubCommand *command) {
    return !arguments.empty() && !command->getName().empty() &&
           command->getName() == arguments.front();
  });
  if (chosen == commands.end())
    return llvm::Error::success();
  for (StringRef flag :
       arguments.take_until([](StringRef word) { return word == "--"; })) {
    auto isTakenBy = [&](cl::SubCommand *command) {
      return command->OptionsMap.contains(flag.drop_front(2).split('=').first);
    };
    if (flag.starts_with("--") && !isTakenBy(*chosen) &&
        llvm::any_of(commands, isTakenBy))
      return llvm::createStringError((*chosen)->getName() + " does not take " +
                                     flag.split('=').first);
  }
  return llvm::Error::success();
}

int gpu_validation::runDriver(int argc, char **argv,
                              const DialectRegistry &registry) {
  // A closed pipe or a full disk is then an error that we report.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // That is how LLVM reports one while it prints the help.
  llvm::install_fatal_error_handler([](void *, const char *reason, bool) {
    llvm::errs() << "gpu-validate: error: " << reason << '\n';
    std::_Exit(llvm::to_underlying(ExitStatus::Unusable));
  });
  cl::extrahelp help(examples);
  cl::SetVersionPrinter([](raw_ostream &os) {
    os << "gpu-validate " GPU_VALIDATION_VERSION " (MLIR " LLVM_VERSION_STRING
          ")\n";
  });
  hideForeignOptions();
  Console console;
  if (llvm::Error error =
          refuseMisplacedFlags(ArrayRef(argv, argc).drop_front()))
    return llvm::to_underlying(console.fail(std::move(error)));
  if (!cl::ParseCommandLineOptions(
          argc, argv,
          "Tells whether GPU kernels will run correctly on a device\n",
          &llvm::errs()))
    return llvm::to_underlying(ExitStatus::Unusable);

  Commands &commands = getCommands();
  // The protocol asks for this status if the client leaves with no `shutdown`.
  if (commands.lsp)
    return runServer(registry) ? 0 : 1;
  const std::pair<cl::SubCommand *, ExitStatus (*)(Session &)> table[] = {
      {&commands.check, runCheck},     {&commands.compile, runCompile},
      {&commands.devices, runDevices}, {&commands.rules, runRules},
      {&commands.require, runRequire}, {&commands.advise, runAdvise},
      {&commands.import, runImport},   {&commands.condense, runCondense},
      {&commands.header, runHeader}};
  const auto *chosen =
      llvm::find_if(table, [](const auto &row) { return bool(*row.first); });
  if (chosen == std::end(table))
    return llvm::to_underlying(console.fail(
        "give a command, such as 'check FILE'; --help lists them"));
  llvm::Expected<Options> options = getOptions();
  if (!options)
    return llvm::to_underlying(console.fail(options.takeError()));
  console.getSources().allow(options->request.projectFile);
  // LLVM reads more arguments from a file that is named after an '@'.
  for (StringRef argument : ArrayRef(argv, argc))
    if (argument.consume_front("@"))
      console.getGuard().protect(argument);
  llvm::Expected<Plan> plan = Plan::create(options->request);
  if (!plan)
    return llvm::to_underlying(console.fail(plan.takeError()));
  Loader loader(registry, options->threads);
  Session session{*options, *plan, loader, console};
  if (llvm::Error error = prepareFleet(session))
    return llvm::to_underlying(console.fail(std::move(error)));
  if (llvm::Error error = session.verifyOutputs())
    return llvm::to_underlying(console.fail(std::move(error)));
  return llvm::to_underlying(chosen->second(session));
}
