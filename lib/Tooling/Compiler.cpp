//===- Compiler.cpp - Checking and then compiling -------------------------===//

#include "gpu-validation/Tooling/Compiler.h"
#include "gpu-validation/Device/Chips.h"
#include "gpu-validation/Dialect/Dialect.h"
#include "gpu-validation/Readers/SPIRV/ReadSPIRV.h"
#include "gpu-validation/Report/Terminal.h"
#include "mlir/IR/Threading.h"

using namespace mlir;
using namespace mlir::gpu_validation;

/// Reads `binary` back, and gives the first limit of its device that it breaks.
static std::optional<std::string>
recheck(const Binary &binary, MLIRContext &context, const Policy &policy) {
  llvm::Expected<ShaderFile> shaders =
      readSPIRV({binary.getBytes(), binary.fileName}, context);
  if (!shaders)
    return toString(shaders.takeError());
  Kernels entries(std::move(*shaders));
  for (const CompileJob &job : binary.jobs) {
    const Kernel *entry =
        llvm::find_if(entries.getKernels(), [&](const Kernel &candidate) {
          return binary.jobs.size() == 1 ||
                 (candidate.name == job.kernel->name &&
                  candidate.stage == job.kernel->stage);
        });
    if (entry == entries.getKernels().end())
      return "it has no entry point '" + job.kernel->name + "'";
    CheckOptions options;
    options.listRequirements = false;
    options.findHazards = false;
    options.policy = lookupPolicy(job.kernel->op, policy);
    for (const Finding &finding :
         checkKernel(*entry, *job.device, options).findings)
      // What the code does was judged in the source, where guards that the
      // lowering adds cannot mislead.
      if (finding.severity == Severity::Error &&
          getFamily(finding.rule) != Family::Hazards &&
          finding.rule != Rule::SubgroupSize)
        return formatMessage(finding);
  }
  return std::nullopt;
}

Compiler::Compiler(Operation *root, Kernels &kernels, DeviceSelector device,
                   AnalysisOptions analysis, CheckOptions checks)
    : root(root), kernels(kernels), device(std::move(device)),
      analysis(std::move(analysis)), checks(std::move(checks)) {
  this->device.ignoreChipTargets();
  this->checks.compiling = true;
}

bool Compiler::hasFailed() const {
  return llvm::any_of(results, [&](const Result &result) {
    return llvm::any_of(result.findings, [&](const Finding &finding) {
      return failsRun(finding, checks.strict, checks.reportOnly);
    });
  });
}

llvm::Error Compiler::check(bool fit) {
  if (!root || llvm::any_of(kernels.getKernels(), [](const Kernel &kernel) {
        return isa<ShaderOp>(kernel.op);
      }))
    return llvm::createStringError("compile takes kernels in MLIR; SPIR-V and "
                                   "WGSL shaders can only be checked");
  for (const Kernel &kernel : kernels.getKernels()) {
    llvm::Expected<Device> selected = device.select(kernel.op);
    if (!selected)
      return selected.takeError();
    if (isChip(*selected))
      return llvm::createStringError(
          "compile makes SPIR-V for Vulkan, which '" + selected->getName() +
          "' does not load; name a Vulkan device, or use check");
  }
  if (fit) {
    if (llvm::Error error = fitKernels(kernels, device).moveInto(fits))
      return error;
    kernels = Kernels(root, analysis);
  }
  if (llvm::Error error =
          checkKernels(root, kernels, device, checks).moveInto(results))
    return error;
  addFitReports(fits, kernels, results);
  return llvm::Error::success();
}

void Compiler::addFailure(const Kernel &kernel, Location location,
                          const Twine &message) {
  Result &result = getResult(kernel);
  result.verdict = Verdict::Fail;
  result.findings.push_back(
      {Rule::UnsupportedOp,
       checks.reportOnly ? Severity::Warning : Severity::Error, false,
       ("kernel '" + kernel.name + "' was not compiled: " + message).str(),
       getSourceLocation(location)});
}

void Compiler::lower() {
  DenseMap<Operation *, std::optional<std::array<int64_t, 3>>> formerSizes;
  for (const FitReport &fit : fits)
    formerSizes[fit.kernel] = fit.resizedFrom;
  std::vector<CompileJob> jobs;
  devices.reserve(kernels.getKernels().size());
  for (const Kernel &kernel : kernels.getKernels()) {
    if (kernel.form == Kernel::Form::Source
            ? kernel.stage != Stage::Compute
            : kernel.form != Kernel::Form::SPIRVDialect)
      continue;
    devices.push_back(llvm::cantFail(device.select(kernel.op)));
    jobs.push_back(
        {&kernel, &devices.back(), getResult(kernel).requiredSubgroupSize,
         formerSizes.lookup(kernel.op), getResult(kernel).conditions});
  }

  Compilation compilation = compileKernels(jobs);
  for (const auto &[job, clue] : compilation.failures)
    addFailure(*job.kernel, clue.location, clue.message);
  std::vector<std::optional<std::string>> defects(compilation.binaries.size());
  parallelFor(root->getContext(), 0, defects.size(), [&](size_t index) {
    defects[index] = recheck(compilation.binaries[index], *root->getContext(),
                             checks.policy);
  });
  for (auto [binary, defect] : llvm::zip_equal(compilation.binaries, defects)) {
    // Under --report-only a binary may break what its source is known to break.
    bool isKnown = llvm::any_of(binary.jobs, [&](const CompileJob &job) {
      return getResult(*job.kernel).verdict == Verdict::Fail;
    });
    if (defect && !isKnown)
      addFailure(*binary.jobs.front().kernel,
                 binary.jobs.front().kernel->location,
                 "its binary fails the second check: " + *defect);
  }
  binaries = std::move(compilation.binaries);
}

llvm::Error Compiler::run(bool fit) {
  if (llvm::Error error = check(fit))
    return error;
  if (!hasFailed())
    lower();
  if (hasFailed())
    binaries.clear();
  return llvm::Error::success();
}
