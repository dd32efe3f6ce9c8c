//===- CheckCommand.cpp - gpu-validate check ------------------------------===//

#include "Commands.h"
#include "llvm/Support/BuryPointer.h"

#include <map>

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
  std::vector<std::string> usedKeys, constants;

private:
  llvm::Expected<Input> load(std::optional<uint32_t> subgroupSize);
  llvm::Error runAtEachSubgroupSize();

  const Options &options;
  Loader &loader;
};
} // namespace

llvm::Expected<Input> FileCheck::load(std::optional<uint32_t> subgroupSize) {
  Specialization specialization = options.specialization;
  if (subgroupSize)
    for (const std::string &key : options.subgroupSizeKeys)
      specialization[key] = std::to_string(*subgroupSize);
  llvm::Expected<Input> input = loader.load(source, specialization);
  if (input) {
    usedKeys = input->usedKeys;
    constants = input->constants;
  }
  return input;
}

/// Specializes the file once for each subgroup size, and judges that form on
/// each device that has the size, pinned to it.
llvm::Error FileCheck::runAtEachSubgroupSize() {
  std::vector<DeviceSelector> selectors = options.devices;
  std::vector<Device> devices;
  std::vector<std::vector<std::pair<uint32_t, Result>>> bySize;
  for (uint32_t size = 1; size <= SubgroupRange().max; size *= 2) {
    llvm::Expected<Input> input = load(size);
    if (!input)
      return input.takeError();
    Kernels kernels(*input->module, options.analysis);
    if (size == 1) {
      if (llvm::Error error =
              checkKernels(*input->module, kernels, selectors, options.checks)
                  .moveInto(results))
        return error;
      if (llvm::none_of(usedKeys, [&](StringRef key) {
            return llvm::is_contained(options.subgroupSizeKeys, key);
          }))
        return llvm::Error::success();
      for (const Kernel &kernel : kernels.getKernels())
        for (DeviceSelector &selector : selectors)
          devices.push_back(llvm::cantFail(selector.select(kernel.op)));
      bySize.resize(devices.size());
    }

    CheckOptions checks = options.checks;
    checks.reportOnly = false;
    for (auto [slot, device] : llvm::enumerate(devices)) {
      if (size < device.getSubgroupRange().min ||
          size > device.getSubgroupRange().max)
        continue;
      Device pinned = device;
      llvm::cantFail(pinned.set("subgroupSize", std::to_string(size)));
      bySize[slot].emplace_back(
          size, checkAndAdvise(kernels.getKernels()[slot / selectors.size()],
                               pinned, checks));
    }
  }
  for (auto [result, sized, device] : llvm::zip_equal(
           MutableArrayRef(results).take_back(devices.size()), bySize, devices))
    result = mergeSubgroupSizes(sized, device, options.checks);
  return llvm::Error::success();
}

llvm::Error FileCheck::run(bool leak) {
  if (llvm::Error error = readSource(path).moveInto(source))
    return error;
  path = source.bytes->getBufferIdentifier();
  if (!options.subgroupSizeKeys.empty())
    return runAtEachSubgroupSize();

  llvm::Expected<Input> input = load(std::nullopt);
  if (!input)
    return input.takeError();
  std::vector<DeviceSelector> selectors = options.devices;
  llvm::Error error =
      checkKernels(*input->module, Kernels(*input->module, options.analysis),
                   selectors, options.checks)
          .moveInto(results);
  if (leak)
    llvm::BuryPointer(new Input(std::move(*input)));
  if (error)
    return llvm::createStringError(path + ": " + toString(std::move(error)));
  return llvm::Error::success();
}

ExitStatus gpu_validation::runCheck(Session &session) {
  Console &console = session.console;
  if (session.options.operands.empty())
    return console.fail(
        "check needs a file or a folder, or '-' for standard input");
  llvm::Expected<std::vector<std::string>> paths =
      expandFolders(session.options.operands);
  if (!paths)
    return console.fail(paths.takeError());

  std::vector<FileCheck> files;
  for (const std::string &path : *paths)
    files.emplace_back(path, session.options, session.loader);
  std::vector<std::optional<llvm::Error>> outcomes(files.size());
  std::atomic<size_t> done = 0;
  session.loader.forEach(files.size(), [&](size_t index) {
    outcomes[index] = files[index].run(/*leak=*/files.size() == 1);
    console.showProgress(++done, files.size());
  });

  std::vector<Result> results;
  std::vector<std::string> usedKeys, constants;
  bool allRead = true;
  for (auto [file, outcome] : llvm::zip_equal(files, outcomes)) {
    std::string path = file.path.str();
    console.addSource(std::move(file.source));
    if (*outcome) {
      allRead = false;
      console.failInput(path, std::move(*outcome));
      continue;
    }
    setFile(file.results, path);
    llvm::move(file.results, std::back_inserter(results));
    llvm::append_range(usedKeys, file.usedKeys);
    llvm::append_range(constants, file.constants);
  }
  if (llvm::Error error = allRead ? session.checkSpecKeys(usedKeys, constants)
                                  : llvm::Error::success())
    return console.fail(std::move(error));
  return console.report(std::move(results), session.options,
                        session.options.output);
}
