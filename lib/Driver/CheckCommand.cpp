//===- CheckCommand.cpp - gpu-validate check ------------------------------===//

#include "Commands.h"
#include "gpu-validation/Transforms/Specialize.h"
#include "llvm/Support/BuryPointer.h"

using namespace mlir;
using namespace mlir::gpu_validation;

namespace {
/// Checks one file. Several of these run at once.
class FileCheck {
public:
  FileCheck(StringRef path, const Options &options, Loader &loader)
      : path(path), options(options), loader(loader) {}
  /// With `leak`, the IR is left for the end of the process to free.
  llvm::Error run(bool leak);

  StringRef path;
  Source source = {};
  std::vector<Result> results;
  FoundConstants constants;
  HostNames names;

private:
  const Options &options;
  Loader &loader;
};
} // namespace

llvm::Error FileCheck::run(bool leak) {
  if (llvm::Error error = readSource(path).moveInto(source))
    return error;
  path = source.bytes->getBufferIdentifier();

  std::unique_ptr<Input> input;
  auto load =
      [&](const Specialization &values) -> llvm::Expected<SpecializedInput> {
    input.reset();
    llvm::Expected<Input> loaded = loader.load(source, values);
    if (!loaded)
      return loaded.takeError();
    input = std::make_unique<Input>(std::move(*loaded));
    constants = input->constants;
    return SpecializedInput{*input->module, &constants, &input->behaviours};
  };
  std::vector<DeviceSelector> selectors = options.devices;
  llvm::Error error = checkSpecialized(load, options.specialization, selectors,
                                       options.analysis, options.checks, names)
                          .moveInto(results);
  // An error of the loader names the file already.
  if (error && input)
    return llvm::createStringError(path + ": " + toString(std::move(error)));
  if (leak)
    llvm::BuryPointer(std::move(input));
  return error;
}

ExitStatus gpu_validation::runCheck(Session &session) {
  Console &console = session.console;
  if (session.options.operands.empty())
    return console.fail(
        "check needs a file or a folder, or '-' for standard input");
  llvm::Expected<std::vector<std::string>> paths = session.findInputs();
  if (!paths)
    return console.fail(paths.takeError());
  if (std::optional<ExitStatus> status = printPrograms(session, *paths))
    return *status;

  std::vector<FileCheck> files;
  for (const std::string &path : *paths)
    files.emplace_back(path, session.options, session.loader);
  std::vector<std::optional<llvm::Error>> outcomes(files.size());
  std::atomic<size_t> done = 0;
  session.loader.forEach(files.size(), [&](size_t index) {
    outcomes[index] = files[index].run(/*leak=*/files.size() == 1);
    console.getProgress().show(++done, files.size());
  });

  std::vector<Result> results;
  FoundConstants constants;
  HostNames names;
  for (auto [file, outcome] : llvm::zip_equal(files, outcomes)) {
    std::string path = file.path.str();
    console.addSource(std::move(file.source));
    if (*outcome) {
      console.failInput(path, std::move(*outcome));
      continue;
    }
    setFile(file.results, path);
    llvm::move(file.results, std::back_inserter(results));
    constants.append(file.constants);
    names.append(file.names);
  }
  if (!console.hasInputErrors())
    if (llvm::Error error = llvm::joinErrors(
            constants.verifyKeys(session.options.specialization, "--spec"),
            names.verify(session.options.checks.assumptions)))
      return console.fail(std::move(error));
  return session.report(std::move(results), session.options.output);
}
