//===- Session.cpp - What the commands share ------------------------------===//

#include "Commands.h"
#include "llvm/Support/FileSystem.h"

using namespace mlir;
using namespace mlir::gpu_validation;

llvm::Error gpu_validation::refuseToOverwrite(ArrayRef<std::string> inputs,
                                              StringRef flag,
                                              StringRef output) {
  if (output == "-" || !llvm::sys::fs::is_regular_file(output))
    return llvm::Error::success();
  for (StringRef input : inputs)
    if (llvm::sys::fs::equivalent(input, output))
      return llvm::createStringError(flag + " would overwrite the input '" +
                                     input + "'");
  return llvm::Error::success();
}

std::optional<std::deque<LoadedJob>>
Session::load(Workload &workload, function_ref<bool(const Job &)> isWanted) {
  std::deque<LoadedJob> loaded;
  for (Job &job : workload.getJobs()) {
    std::optional<Input> input =
        !isWanted || isWanted(job) ? workload.load(job) : std::nullopt;
    if (!input)
      continue;
    const Settings &settings = job.entry->settings;
    Kernels kernels = input->analyze(settings.getAnalysisOptions());
    if (!settings.assumptions.empty())
      job.names = HostNames(kernels.getKernels());
    loaded.push_back({job, std::move(*input), std::move(kernels)});
  }
  if (workload.reportFailures())
    return std::nullopt;
  if (llvm::Error error = workload.audit().takeError()) {
    console.fail(std::move(error));
    return std::nullopt;
  }
  return loaded;
}

std::optional<LoadedJob> Session::loadOnly(Workload &workload,
                                           StringRef command) {
  if (workload.getJobs().size() > 1) {
    console.fail(command +
                 " takes one file, and one value for each constant and macro");
    return std::nullopt;
  }
  std::optional<std::deque<LoadedJob>> loaded = load(workload);
  if (!loaded)
    return std::nullopt;
  return std::move(loaded->front());
}
