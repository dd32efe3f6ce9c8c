//===- Passes.cpp - The passes --------------------------------------------===//

#include "AssertConditions.h"
#include "Barriers/Placement.h"
#include "PassOutput.h"
#include "gpu-validation/Checks/AssessmentCache.h"
#include "gpu-validation/Dialect/Dialect.h"
#include "gpu-validation/Tooling/Compiler.h"
#include "gpu-validation/Tooling/Specialize.h"
#include "gpu-validation/Validation.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

namespace mlir::gpu_validation {
#define GEN_PASS_DECL
#include "gpu-validation/Passes/Passes.h.inc"
#define GEN_PASS_DEF_ASSERTCONDITIONSPASS
#define GEN_PASS_DEF_ATTACHDEVICEPASS
#define GEN_PASS_DEF_COMPILEPASS
#define GEN_PASS_DEF_DERIVEREQUIREMENTSPASS
#define GEN_PASS_DEF_FITWORKGROUPSPASS
#define GEN_PASS_DEF_PIPELINEPASS
#define GEN_PASS_DEF_PLACEBARRIERSPASS
#define GEN_PASS_DEF_VERIFYCONTRACTSPASS
#define GEN_PASS_DEF_VERIFYHAZARDSPASS
#define GEN_PASS_DEF_VERIFYMEMORYPASS
#define GEN_PASS_DEF_VERIFYRESOURCESPASS
#define GEN_PASS_DEF_VERIFYSTRUCTUREPASS
#define GEN_PASS_DEF_VERIFYSUBGROUPSPASS
#define GEN_PASS_DEF_VERIFYWORKGROUPSPASS
#include "gpu-validation/Passes/Passes.h.inc"
#define GEN_PASS_REGISTRATION
#include "gpu-validation/Passes/Passes.h.inc"
} // namespace mlir::gpu_validation

using namespace mlir;
using namespace mlir::gpu_validation;

/// A selector for each device that the option `device` names. If it names none,
/// the only selector takes the device from the IR.
static llvm::Expected<std::vector<DeviceSelector>>
loadDevices(ArrayRef<std::string> names, ArrayRef<std::string> overrides) {
  // The option splits at commas, which a path may hold too.
  std::string whole = llvm::join(names, ",");
  if (names.empty() || llvm::sys::fs::exists(StringRef(whole).split('#').first))
    names = whole;
  std::vector<DeviceSelector> selectors;
  for (StringRef name : names)
    for (StringRef each : name.equals_insensitive("all")
                              ? Device::getProfileNames()
                              : ArrayRef(name))
      if (llvm::Error error = DeviceSelector::create(each, overrides)
                                  .moveInto(selectors.emplace_back()))
        return error;
  return selectors;
}

namespace {
/// The analysis with the other way of passing scalars, cached on its own.
struct KernelsWithPushConstants : Kernels {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(KernelsWithPushConstants)
  explicit KernelsWithPushConstants(Operation *root)
      : Kernels(root, {ScalarArguments::PushConstants}) {}
};

template <typename Base>
struct AnalyzingPass : Base {
  using Base::Base;

  const Kernels &getKernels() {
    if (this->pushConstants)
      return this->template getAnalysis<KernelsWithPushConstants>();
    return this->template getAnalysis<Kernels>();
  }
};

template <typename Base, bool takesSeveral = false>
struct DevicePass : Base {
  using Base::Base;

  /// Reads a device file once, however many ops the pass runs on.
  LogicalResult initialize(MLIRContext *context) override {
    if (this->devices.empty() && this->overrides.empty())
      return success();
    if (llvm::Error error =
            loadDevices(*this->devices, *this->overrides).moveInto(selectors))
      return emitError(UnknownLoc::get(context), toString(std::move(error)));
    if (!takesSeveral && selectors.size() > 1)
      return emitError(UnknownLoc::get(context))
             << this->getArgument() << " takes one device; choose the weakest";
    return success();
  }

  /// Fails the pass if there is an error.
  bool isUsable(llvm::Error error) {
    if (!error)
      return true;
    emitError(this->getOperation()->getLoc(), toString(std::move(error)));
    this->signalPassFailure();
    return false;
  }

  std::vector<DeviceSelector> selectors = std::vector<DeviceSelector>(1);
};

/// A pass with the options that say how kernels are read and dispatched.
template <typename Base>
struct ReadingPass : Base {
  using Base::Base;

  llvm::Error readStatements(AnalysisOptions &analysis, CheckOptions &checks) {
    checks.policy = {this->strictHelpers,     *this->allowedOps,
                     *this->deniedOps,        *this->reservedLabels,
                     *this->reservedSuffixes, *this->silenced,
                     *this->raised,           *this->describedOps};
    checks.reportOnly = this->reportOnly;
    analysis.policy = checks.policy;
    if (this->pushConstants)
      analysis.scalarArguments = ScalarArguments::PushConstants;
    if (llvm::Error error = checks.policy.verify())
      return error;
    return Assumptions::parse(*this->assume, *this->bufferSizes)
        .moveInto(checks.assumptions);
  }
};

/// A pass with the options of `gpu-validate check`.
template <typename Base>
struct JudgingPass : ReadingPass<Base> {
  using ReadingPass<Base>::ReadingPass;

  llvm::Error readOptions(AnalysisOptions &analysis, CheckOptions &checks,
                          Specialization &values) {
    checks.strict = this->strict;
    checks.prove = this->prove;
    checks.listRequirements = !this->reportFile.empty();
    if (llvm::Error error = this->readStatements(analysis, checks))
      return error;
    if (llvm::Error error =
            parseSpecialization(*this->spec, "spec").moveInto(values))
      return error;
    checks.assumptions.constants = values;
    return llvm::Error::success();
  }

  /// Emits the findings, writes the report, and fails the pass if it should.
  llvm::Error conclude(std::vector<Result> results,
                       const CheckOptions &checks) {
    if (failed(emitFindings(results, checks, &this->getContext())))
      this->signalPassFailure();
    if (this->reportFile.empty())
      return llvm::Error::success();
    return writeReport(std::move(results), this->getOperation(),
                       this->selectors, this->reportFile);
  }
};

/// Applies the given family of rules, or with none given all of them.
template <typename Base, Family... family>
struct VerifyPass : JudgingPass<DevicePass<AnalyzingPass<Base>, true>> {
  using JudgingPass<DevicePass<AnalyzingPass<Base>, true>>::JudgingPass;

  llvm::Expected<std::vector<Result>> check(const AnalysisOptions &analysis,
                                            CheckOptions checks,
                                            const Specialization &values) {
    // The analysis that passes share knows only the policies in the IR.
    if (!values.empty() || analysis.policy.judgesOps())
      return checkSpecializedCopy(this->getOperation(), values, this->selectors,
                                  analysis, checks);
    const Kernels &kernels = this->getKernels();
    if (llvm::Error error =
            verifyAssumptions(checks.assumptions, kernels.getKernels()))
      return error;
    checks.assessments = &this->template getAnalysis<AssessmentCache>();
    return checkKernels(this->getOperation(), kernels, this->selectors, checks);
  }

  void runOnOperation() override {
    AnalysisOptions analysis;
    CheckOptions checks;
    Specialization values;
    std::vector<Result> results;
    checks.family = {family...};
    if (this->isUsable(this->readOptions(analysis, checks, values)) &&
        this->isUsable(check(analysis, checks, values).moveInto(results)))
      this->isUsable(this->conclude(std::move(results), checks));
    this->markAllAnalysesPreserved();
  }
};

namespace base = gpu_validation::impl;

struct VerifyStructure final
    : VerifyPass<base::VerifyStructurePassBase<VerifyStructure>,
                 Family::Structure> {
  using VerifyPass::VerifyPass;
};
struct VerifyWorkgroups final
    : VerifyPass<base::VerifyWorkgroupsPassBase<VerifyWorkgroups>,
                 Family::Workgroups> {
  using VerifyPass::VerifyPass;
};
struct VerifySubgroups final
    : VerifyPass<base::VerifySubgroupsPassBase<VerifySubgroups>,
                 Family::Subgroups> {
  using VerifyPass::VerifyPass;
};
struct VerifyResources final
    : VerifyPass<base::VerifyResourcesPassBase<VerifyResources>,
                 Family::Resources> {
  using VerifyPass::VerifyPass;
};
struct VerifyContracts final
    : VerifyPass<base::VerifyContractsPassBase<VerifyContracts>,
                 Family::Contracts> {
  using VerifyPass::VerifyPass;
};
struct VerifyHazards final
    : VerifyPass<base::VerifyHazardsPassBase<VerifyHazards>, Family::Hazards> {
  using VerifyPass::VerifyPass;
};
struct VerifyMemory final
    : VerifyPass<base::VerifyMemoryPassBase<VerifyMemory>, Family::Memory> {
  using VerifyPass::VerifyPass;
};
struct Pipeline final : VerifyPass<base::PipelinePassBase<Pipeline>> {
  using VerifyPass::VerifyPass;
};

struct Compile final : JudgingPass<DevicePass<base::CompilePassBase<Compile>>> {
  using JudgingPass::JudgingPass;

  void getDependentDialects(DialectRegistry &registry) const override {
    registerDialect(registry);
    registerTargetDialects(registry);
  }

  void runOnOperation() override {
    AnalysisOptions analysis;
    CheckOptions checks;
    Specialization values;
    if (!isUsable(readOptions(analysis, checks, values)) ||
        !isUsable(specializeForCompiling(getOperation(), values)))
      return;
    Kernels kernels(getOperation(), analysis);
    Compiler compiler(getOperation(), kernels, selectors.front(), analysis,
                      checks);
    if (isUsable(verifyAssumptions(checks.assumptions, kernels.getKernels())) &&
        isUsable(compiler.run(fit)) &&
        isUsable(conclude(std::move(compiler.results), checks)))
      embedBinaries(getOperation(), kernels, compiler.binaries);
  }
};

struct AssertConditions final
    : DevicePass<
          AnalyzingPass<base::AssertConditionsPassBase<AssertConditions>>> {
  using DevicePass::DevicePass;

  void runOnOperation() override {
    CheckOptions checks;
    ArrayRef<Kernel> kernels = getKernels().getKernels();
    if (!isUsable(
            Assumptions::parse(*assume, {}).moveInto(checks.assumptions)) ||
        !isUsable(verifyAssumptions(checks.assumptions, kernels)))
      return;
    for (const Kernel &kernel : kernels) {
      llvm::Expected<Device> device = selectors.front().select(kernel.op);
      if (!isUsable(device.takeError()))
        return;
      checks.policy = lookupPolicy(kernel.op, {});
      assertConditions(kernel, *device, checks);
    }
  }
};

struct AttachDevice final
    : DevicePass<base::AttachDevicePassBase<AttachDevice>> {
  using DevicePass::DevicePass;

  void runOnOperation() override {
    llvm::Expected<Device> selected = selectors.front().select(getOperation());
    if (isUsable(selected.takeError()))
      getOperation()->setAttr(GPUValidationDialect::deviceAttrName,
                              DeviceAttr::get(&getContext(), *selected));
  }
};

struct DeriveRequirements final
    : AnalyzingPass<base::DeriveRequirementsPassBase<DeriveRequirements>> {
  using AnalyzingPass::AnalyzingPass;

  void runOnOperation() override {
    Device core = Device::getDefault();
    for (const Kernel &kernel : getKernels().getKernels())
      kernel.op->setAttr(
          GPUValidationDialect::requirementsAttrName,
          toAttribute(getRequirements(kernel, core), Builder(&getContext())));
    markAnalysesPreserved<Kernels, KernelsWithPushConstants, AssessmentCache>();
  }
};

struct FitWorkgroups final
    : DevicePass<AnalyzingPass<base::FitWorkgroupsPassBase<FitWorkgroups>>> {
  using DevicePass::DevicePass;

  void runOnOperation() override {
    auto reports = fitKernels(getKernels(), selectors.front());
    if (!isUsable(reports.takeError()) || reports->empty())
      return;
    CheckOptions options;
    options.family = Family::Workgroups;
    options.reportOnly = reportOnly;
    Kernels fitted(getOperation());
    auto results = checkKernels(getOperation(), fitted, selectors, options);
    if (!isUsable(results.takeError()))
      return;
    addFitReports(*reports, fitted, *results);
    if (failed(emitFindings(*results, options, &getContext())))
      signalPassFailure();
  }
};

struct PlaceBarriers final
    : ReadingPass<
          DevicePass<base::PlaceBarriersPassBase<PlaceBarriers>, true>> {
  using ReadingPass::ReadingPass;

  void runOnOperation() override {
    PlacementOptions options = {inserts, removes};
    options.checks.listRequirements = false;
    std::vector<Result> races;
    if (isUsable(readStatements(options.analysis, options.checks)) &&
        isUsable(placeBarriers(getOperation(), selectors, options)
                     .moveInto(races)) &&
        failed(emitFindings(races, options.checks, &getContext())))
      signalPassFailure();
  }
};
} // namespace

void gpu_validation::registerDialect(DialectRegistry &registry) {
  registry.insert<GPUValidationDialect>();
}

void gpu_validation::registerPasses() { registerGPUValidationPasses(); }

void gpu_validation::addValidationPipeline(OpPassManager &manager,
                                           const ValidationOptions &options) {
  PipelinePassOptions passOptions;
  passOptions.reportOnly = options.reportOnly;
  passOptions.pushConstants = options.pushConstants;
  passOptions.prove = options.prove;
  llvm::append_range(passOptions.spec, toSettings(options.spec));
  llvm::append_range(passOptions.assume, toSettings(options.assume));
  llvm::append_range(passOptions.assume, options.relations);
  llvm::append_range(passOptions.bufferSizes, toSettings(options.bufferSizes));
  auto pass = std::make_unique<Pipeline>(passOptions);
  pass->selectors = {DeviceSelector(options.device)};
  manager.addPass(std::move(pass));
}
