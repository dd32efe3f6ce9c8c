//===- Passes.cpp - The passes --------------------------------------------===//

#include "gpu-validation/Checks/AssessmentCache.h"
#include "gpu-validation/Dialect/Dialect.h"
#include "gpu-validation/Report/Terminal.h"
#include "gpu-validation/Transforms/Specialize.h"
#include "gpu-validation/Validation.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::gpu_validation {
#define GEN_PASS_DECL
#include "gpu-validation/Transforms/Passes.h.inc"
#define GEN_PASS_DEF_ATTACHDEVICEPASS
#define GEN_PASS_DEF_DERIVEREQUIREMENTSPASS
#define GEN_PASS_DEF_FITWORKGROUPSPASS
#define GEN_PASS_DEF_PIPELINEPASS
#define GEN_PASS_DEF_VERIFYCONTRACTSPASS
#define GEN_PASS_DEF_VERIFYHAZARDSPASS
#define GEN_PASS_DEF_VERIFYMEMORYPASS
#define GEN_PASS_DEF_VERIFYRESOURCESPASS
#define GEN_PASS_DEF_VERIFYSTRUCTUREPASS
#define GEN_PASS_DEF_VERIFYSUBGROUPSPASS
#define GEN_PASS_DEF_VERIFYWORKGROUPSPASS
#include "gpu-validation/Transforms/Passes.h.inc"
#define GEN_PASS_REGISTRATION
#include "gpu-validation/Transforms/Passes.h.inc"
} // namespace mlir::gpu_validation

using namespace mlir;
using namespace mlir::gpu_validation;

static Location toLocation(const SourceLocation &source, MLIRContext *context) {
  Location location = UnknownLoc::get(context);
  if (!source.file.empty())
    location =
        FileLineColLoc::get(context, source.file, source.line, source.column);
  return source.name.empty()
             ? location
             : NameLoc::get(StringAttr::get(context, source.name), location);
}

/// Emits at locations, not at ops, so that no op is dumped. Fails on an error.
static LogicalResult emitFindings(ArrayRef<Result> results,
                                  MLIRContext *context) {
  static constexpr DiagnosticSeverity severities[] = {
      DiagnosticSeverity::Remark, DiagnosticSeverity::Warning,
      DiagnosticSeverity::Error};
  FindingFilter filter;
  bool hasError = false;
  for (const Result &result : results) {
    for (const Finding &finding : result.findings) {
      if (!filter.isNew(finding))
        continue;
      hasError |= finding.severity == Severity::Error;
      InFlightDiagnostic diagnostic = context->getDiagEngine().emit(
          toLocation(finding.location, context),
          severities[llvm::to_underlying(finding.severity)]);
      diagnostic << formatMessage(finding);
      for (const Note &note : finding.notes)
        diagnostic.attachNote(toLocation(note.location, context))
            << note.message;
    }
  }
  return failure(hasError);
}

static DictionaryAttr toAttribute(const Requirements &needs, Builder builder) {
  NamedAttrList fields;
  auto addNumber = [&](StringRef key, std::optional<int64_t> value) {
    if (value)
      fields.append(key, builder.getI64IntegerAttr(*value));
  };
  if (auto [x, y, z] = needs.workgroupSize; x && y && z)
    fields.append("workgroup_size", builder.getI64ArrayAttr({*x, *y, *z}));
  addNumber("invocations", needs.invocations);
  addNumber("workgroup_memory_bytes", needs.workgroupMemoryBytes);
  addNumber("push_constant_bytes", needs.pushConstantBytes);
  addNumber("subgroup_feature_mask", needs.subgroupFeatureMask);
  fields.append("subgroup_features",
                builder.getStrArrayAttr(llvm::map_to_vector(
                    getSubgroupFeatures(needs.subgroupFeatureMask),
                    [](SubgroupFeature feature) { return getName(feature); })));
  fields.append("features", builder.getStrArrayAttr(
                                llvm::to_vector_of<StringRef>(needs.features)));
  SmallVector<Attribute> bindings;
  for (const Requirements::Binding &binding : needs.bindings) {
    NamedAttrList entry;
    entry.append("set", builder.getI64IntegerAttr(binding.set));
    entry.append("binding", builder.getI64IntegerAttr(binding.binding));
    entry.append("kind", builder.getStringAttr(binding.kind));
    if (!binding.name.empty())
      entry.append("name", builder.getStringAttr(binding.name));
    bindings.push_back(entry.getDictionary(builder.getContext()));
  }
  fields.append("bindings", builder.getArrayAttr(bindings));
  return fields.getDictionary(builder.getContext());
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

template <typename Base>
struct DevicePass : Base {
  using Base::Base;

  /// Reads a device file once, however many ops the pass runs on.
  LogicalResult initialize(MLIRContext *context) override {
    if (this->device.empty() && this->overrides.empty())
      return success();
    std::vector<std::string> settings(this->overrides.begin(),
                                      this->overrides.end());
    if (llvm::Error error =
            DeviceSelector::create(this->device, settings).moveInto(selector))
      return emitError(UnknownLoc::get(context), toString(std::move(error)));
    return success();
  }

  /// Fails the pass if `outcome` holds an error.
  template <typename T>
  bool isUsable(llvm::Expected<T> &outcome) {
    if (outcome)
      return true;
    emitError(this->getOperation()->getLoc(), toString(outcome.takeError()));
    this->signalPassFailure();
    return false;
  }

  DeviceSelector selector;
};

/// Applies the given family of rules, or with none given all of them.
template <typename Base, Family... family>
struct VerifyPass : DevicePass<AnalyzingPass<Base>> {
  using DevicePass<AnalyzingPass<Base>>::DevicePass;

  llvm::Expected<std::vector<Result>> check(CheckOptions options) {
    if (llvm::Error error =
            Assumptions::parse(*this->assume, *this->bufferSizes)
                .moveInto(options.assumptions))
      return error;
    if (this->spec.empty()) {
      const Kernels &kernels = this->getKernels();
      if (llvm::Error error =
              verifyAssumptions(options.assumptions, kernels.getKernels()))
        return error;
      options.assessments = &this->template getAnalysis<AssessmentCache>();
      return checkKernels(this->getOperation(), kernels, this->selector,
                          options);
    }
    llvm::Expected<Specialization> values =
        parseSpecialization(*this->spec, "spec");
    if (!values)
      return values.takeError();
    AnalysisOptions analysis;
    if (this->pushConstants)
      analysis.scalarArguments = ScalarArguments::PushConstants;
    return checkSpecializedCopy(this->getOperation(), *values, this->selector,
                                analysis, options);
  }

  void runOnOperation() override {
    CheckOptions options;
    options.family = {family...};
    options.reportOnly = this->reportOnly;
    options.listRequirements = false;
    options.prove = this->prove;
    auto results = check(std::move(options));
    if (this->isUsable(results) &&
        failed(emitFindings(*results, &this->getContext())))
      this->signalPassFailure();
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

struct AttachDevice final
    : DevicePass<base::AttachDevicePassBase<AttachDevice>> {
  using DevicePass::DevicePass;

  void runOnOperation() override {
    llvm::Expected<Device> selected = selector.select(getOperation());
    if (isUsable(selected))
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
    auto reports = fitKernels(getKernels(), selector);
    if (!isUsable(reports) || reports->empty())
      return;
    CheckOptions options;
    options.family = Family::Workgroups;
    options.reportOnly = reportOnly;
    Kernels fitted(getOperation());
    auto results = checkKernels(getOperation(), fitted, selector, options);
    if (!isUsable(results))
      return;
    addFitReports(*reports, fitted, *results);
    if (failed(emitFindings(*results, &getContext())))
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
  llvm::append_range(passOptions.bufferSizes, toSettings(options.bufferSizes));
  auto pass = std::make_unique<Pipeline>(passOptions);
  pass->selector = DeviceSelector(options.device);
  manager.addPass(std::move(pass));
}
