//===- HeaderCommand.cpp - gpu-validate header ----------------------------===//

#include "Commands.h"
#include "gpu-validation/Report/Header.h"
#include "gpu-validation/Tooling/Validate.h"

using namespace mlir;
using namespace mlir::gpu_validation;

/// Checks one job, and adds its kernels to those of the header.
static llvm::Expected<Outcome> checkForHeader(const LoadedJob &loaded,
                                              const Workload &workload,
                                              std::vector<HeaderKernel> &all) {
  const Entry &entry = *loaded.job.entry;
  std::vector<DeviceSelector> devices = entry.devices;
  CheckOptions checks = workload.getCheckOptions(loaded.job);
  checks.listRequirements = false;
  Outcome outcome = {&loaded.job, {}};
  Operation *root = loaded.input.module ? *loaded.input.module : nullptr;
  if (llvm::Error error = checkKernels(root, loaded.kernels, devices, checks)
                              .moveInto(outcome.results))
    return error;
  workload.label(loaded.job, outcome.results);
  for (auto [index, result] : llvm::enumerate(outcome.results))
    result.deviceIndex = entry.deviceIndices[index % devices.size()];

  ArrayRef<Kernel> kernels = loaded.kernels.getKernels();
  ArrayRef<Result> results =
      ArrayRef(outcome.results).take_back(kernels.size() * devices.size());
  for (auto [index, kernel] : llvm::enumerate(kernels)) {
    all.push_back(
        {&kernel, results.slice(index * devices.size(), devices.size()), {}});
    for (DeviceSelector &selector : devices) {
      llvm::Expected<Device> device = selector.select(kernel.op);
      if (!device)
        return device.takeError();
      all.back().devices.push_back(std::move(*device));
    }
  }
  return outcome;
}

ExitStatus gpu_validation::runHeader(Session &session) {
  Console &console = session.console;
  const Plan &plan = session.plan;
  if (!session.hasInputs() || session.options.output.empty())
    return console.fail("header needs a file, a folder or a " +
                        defaultProjectFile +
                        ", and a file to write: header FILE... -o NAME.h");
  std::optional<Report> baseline;
  if (!plan.baseline.empty())
    if (llvm::Error error = readBaseline(plan.baseline).moveInto(baseline))
      return console.fail(std::move(error));

  Workload workload(session.plan, session.loader, console);
  std::optional<std::deque<LoadedJob>> jobs = session.load(workload);
  if (!jobs)
    return ExitStatus::Unusable;
  if (llvm::Error error = session.verifyOutputs())
    return console.fail(std::move(error));
  std::vector<HeaderKernel> kernels;
  std::vector<Outcome> outcomes;
  for (const LoadedJob &loaded : *jobs)
    if (llvm::Error error = checkForHeader(loaded, workload, kernels)
                                .moveInto(outcomes.emplace_back()))
      return console.fail(std::move(error));

  // The findings go to standard error, and nothing else is printed.
  Options quiet = session.options;
  quiet.quiet = true;
  ExitStatus status =
      Session{quiet, session.plan, session.loader, console}.report(
          workload, std::move(outcomes), "", baseline ? &*baseline : nullptr);
  if (status == ExitStatus::Success && !quiet.depfile.empty())
    status = writeDepfile(session, workload, quiet.depfile);
  if (status != ExitStatus::Success)
    return status;
  return console.writeTo(quiet.output,
                         [&](raw_ostream &os) { writeHeader(kernels, os); });
}
