//===- Session.cpp - What the commands share ------------------------------===//

#include "Commands.h"
#include "llvm/Support/FileSystem.h"

using namespace mlir;
using namespace mlir::gpu_validation;

bool Session::refreshesBaseline() const {
  // A report that the flag names is always read.
  bool isRead = options.request.baseline && !plan.baseline.empty() &&
                isSameFile(plan.baseline, plan.projectBaseline);
  return getCommands().check && options.format == Format::JSON && !isRead &&
         !plan.projectBaseline.empty() && !options.output.empty() &&
         isSameFile(plan.projectBaseline, options.output);
}

llvm::Error Session::verifyOutputs() {
  OutputGuard &guard = console.getGuard();
  guard.protectAll(plan.readFiles);
  if (options.request.baseline)
    guard.protect(plan.baseline);
  if (!refreshesBaseline())
    guard.protect(plan.projectBaseline);
  else if (plan.isPartial)
    return llvm::createStringError(
        "-o would replace the project's baseline with the findings of only "
        "some files or devices; name none to refresh the baseline");
  if (!options.depfile.empty() && options.depfile != "-" &&
      !options.output.empty() && isSameFile(options.output, options.depfile) &&
      (llvm::sys::fs::is_regular_file(options.output) ||
       !llvm::sys::fs::exists(options.output)))
    return llvm::createStringError("-o and --depfile name the same file");
  SmallVector<StringRef> suffixes;
  if (getCommands().header)
    suffixes = {".h", ".hh", ".hpp", ".hxx", ".cuh", ".inc", ".inl"};
  else if (getCommands().import)
    suffixes = {".mlir"};
  return llvm::joinErrors(guard.verifyKind(options.output, "-o", suffixes),
                          guard.verifyKind(options.depfile, "--depfile"));
}

bool Session::keepsFile(StringRef path, const Workload &workload) {
  if (path == "-" ||
      llvm::sys::fs::get_file_type(followLinks(path), /*Follow=*/false) !=
          llvm::sys::fs::file_type::regular_file ||
      llvm::any_of(workload.getJobs(),
                   [](const Job &job) { return job.isLoaded; }))
    return false;
  console.warn(("nothing was checked, so " + path + " stays as it was").str());
  return true;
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
      job.names = HostNames(kernels.getKernels(),
                            workload.getCheckOptions(job).assumptions);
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
