//===- Validate.cpp - From kernels to results -----------------------------===//

#include "gpu-validation/Tooling/Validate.h"
#include "gpu-validation/Advisor/Advice.h"
#include "gpu-validation/Advisor/Fit.h"
#include "gpu-validation/Checks/AssessmentCache.h"
#include "gpu-validation/Report/Wording.h"
#include "mlir/IR/Operation.h"
#include "mlir/IR/Threading.h"

using namespace mlir;
using namespace mlir::gpu_validation;

static bool isSizeError(const Finding &finding) {
  return !finding.undecided &&
         llvm::is_contained({Rule::WorkgroupZero, Rule::WorkgroupDimension,
                             Rule::WorkgroupInvocations},
                            finding.rule);
}

Result gpu_validation::checkAndAdvise(const Kernel &kernel,
                                      const Device &device,
                                      CheckOptions options) {
  options.policy = lookupPolicy(kernel.op, std::move(options.policy));
  SubgroupSweep sweep(device, options);
  sweep.add(kernel);
  return finishAndAdvise(std::move(sweep), kernel, options);
}

Result gpu_validation::finishAndAdvise(SubgroupSweep sweep,
                                       const Kernel &kernel,
                                       const CheckOptions &options) {
  Device device = sweep.getDevice();
  Result result = std::move(sweep).finish();
  addWording(result);
  if (!options.suggestSizes || kernel.stage != Stage::Compute ||
      llvm::none_of(result.findings, isSizeError))
    return result;
  if (std::optional<WorkgroupSize> size = suggestWorkgroupSize(kernel, device))
    for (Finding &finding :
         llvm::make_filter_range(result.findings, isSizeError))
      finding.notes.push_back(
          {finding.location,
           "a workgroup size of " + size->str() + " would fit" +
               (hasOpaqueMemory(kernel)
                    ? ", unless the shader's workgroup memory depends on it"
                    : "")});
  return result;
}

llvm::Expected<std::vector<Result>>
gpu_validation::checkKernels(Operation *root, const Kernels &kernels,
                             MutableArrayRef<DeviceSelector> devices,
                             const CheckOptions &options) {
  std::vector<Result> results;
  std::vector<Device> selected;
  auto select = [&](Operation *op) -> llvm::Error {
    for (DeviceSelector &selector : devices) {
      llvm::Expected<Device> device = selector.select(op);
      if (!device)
        return device.takeError();
      selected.push_back(std::move(*device));
    }
    return llvm::Error::success();
  };

  if (!kernels.getFaults().empty()) {
    CheckOptions atRoot = options;
    atRoot.policy = lookupPolicy(root, options.policy);
    std::vector<std::vector<Finding>> faults(devices.size());
    for (const auto &[fault, op] : kernels.getFaults()) {
      if (llvm::Error error = select(op ? op : root))
        return error;
      for (auto [device, held] : llvm::zip(std::exchange(selected, {}), faults))
        if (holdsOn(fault, device))
          held.push_back(fault);
    }
    if (llvm::Error error = select(root))
      return error;
    for (auto [device, held] : llvm::zip(std::exchange(selected, {}), faults))
      if (Result result = checkFaults(held, device, atRoot);
          !result.findings.empty())
        results.push_back(std::move(result));
  }

  for (const Kernel &kernel : kernels.getKernels())
    if (llvm::Error error = select(kernel.op))
      return error;
  if (kernels.getKernels().empty())
    return results;
  size_t first = results.size();
  results.resize(first + selected.size());
  parallelFor(kernels.getKernels().front().location.getContext(), 0,
              kernels.getKernels().size(), [&](size_t index) {
                // The devices share the engine's work on a kernel.
                AssessmentCache own;
                CheckOptions shared = options;
                if (!shared.assessments)
                  shared.assessments = &own;
                for (size_t slot = index * devices.size();
                     slot != (index + 1) * devices.size(); ++slot)
                  results[first + slot] = checkAndAdvise(
                      kernels.getKernels()[index], selected[slot], shared);
              });
  return results;
}

llvm::Expected<std::vector<FitReport>>
gpu_validation::fitKernels(const Kernels &kernels, DeviceSelector &device) {
  std::vector<FitReport> reports;
  for (const Kernel &kernel : kernels.getKernels()) {
    llvm::Expected<Device> selected = device.select(kernel.op);
    if (!selected)
      return selected.takeError();
    std::optional<std::array<int64_t, 3>> before =
        getValues(kernel.getWorkgroupSize().size);
    FitOutcome outcome = fitWorkgroup(kernel, *selected);
    if (outcome.resize)
      reports.push_back(
          {kernel.op,
           before,
           {getSourceLocation(kernel.location), outcome.resize->remark}});
    else if (outcome.obstacle)
      reports.push_back({kernel.op,
                         std::nullopt,
                         {getSourceLocation(outcome.obstacle->location),
                          outcome.obstacle->message}});
  }
  return reports;
}

static void addFitReport(const FitReport &report, Result &result) {
  // The surplus of a large workgroup may fill several of the small ones.
  llvm::erase_if(result.findings, [&](const Finding &finding) {
    return report.resizedFrom && finding.rule == Rule::DispatchCoverage &&
           finding.actual > finding.limit;
  });
  if (report.resizedFrom)
    result.findings.insert(result.findings.begin(),
                           {Rule::WorkgroupInvocations, Severity::Remark, false,
                            report.note.message, report.note.location});
  else
    for (Finding &finding :
         llvm::make_filter_range(result.findings, isSizeError))
      finding.notes.push_back(report.note);
}

void gpu_validation::addFitReports(ArrayRef<FitReport> reports,
                                   const Kernels &fitted,
                                   MutableArrayRef<Result> results) {
  DenseMap<Operation *, const FitReport *> reportOf;
  for (const FitReport &report : reports)
    reportOf[report.kernel] = &report;
  for (auto [kernel, result] : llvm::zip_equal(
           fitted.getKernels(), results.take_back(fitted.getKernels().size())))
    if (const FitReport *report = reportOf.lookup(kernel.op))
      addFitReport(*report, result);
}
