//===- StoredShaders.cpp - Kernels from shader ops ------------------------===//
//
// The ops' verifiers admit only the names that are looked up here, apart from
// those of features.
//
//===----------------------------------------------------------------------===//

#include "Inventory.h"
#include "gpu-validation/Dialect/Dialect.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::gpu_validation;

static std::vector<std::string> readStrings(ArrayAttr array) {
  std::vector<std::string> strings;
  if (array)
    for (StringRef string : array.getAsValueRange<StringAttr>())
      strings.push_back(string.str());
  return strings;
}

static Quantity readQuantity(IntegerAttr value, ArrayAttr constants) {
  return value ? Quantity::byDefault(value.getInt(), readStrings(constants))
               : Quantity::unknown(readStrings(constants));
}

static Stage readStage(StringRef name) {
  return parseStage(name).value_or(Stage::Compute);
}

static void read(WorkgroupSizeOp op, Kernel &kernel) {
  kernel.sizes.push_back({{readQuantity(op.getXAttr(), op.getXConstantsAttr()),
                           readQuantity(op.getYAttr(), op.getYConstantsAttr()),
                           readQuantity(op.getZAttr(), op.getZConstantsAttr())},
                          op.getLoc(),
                          op.getOrigin()});
}

static void read(SubgroupSizeOp op, Kernel &kernel) {
  kernel.requiredSubgroupSize =
      readQuantity(op.getSizeAttr(), op.getSizeConstantsAttr());
}

static void read(WorkgroupVariableOp op, Kernel &kernel) {
  ArrayAttr constants = op.getStd430ConstantsAttr();
  kernel.needs.workgroupVariables.push_back(
      {op.getLoc(), op.getLabel().str(),
       readQuantity(op.getPackedAttr(), constants),
       readQuantity(op.getStd430Attr(), constants),
       op.getAlignmentAttr().getInt(), op.getAliased()});
}

static void read(PrivateVariableOp op, Kernel &kernel) {
  kernel.needs.privateVariables.push_back(
      {op.getLoc(), op.getLabel().str(),
       readQuantity(op.getBytesAttr(), op.getBytesConstantsAttr()),
       op.getFunction().value_or("").str()});
}

static void read(BindingOp op, Kernel &kernel) {
  auto kind = Binding::Kind::StorageBuffer;
  while (kind != Binding::Kind::ExternalTexture &&
         getName(kind) != op.getKind())
    kind = static_cast<Binding::Kind>(llvm::to_underlying(kind) + 1);
  kernel.needs.bindings.push_back(
      {kind, op.getLoc(), static_cast<uint32_t>(op.getSet()),
       static_cast<uint32_t>(op.getBinding()), op.getLabel().str(),
       readQuantity(op.getCountAttr(), op.getCountConstantsAttr()),
       readQuantity(op.getBytesAttr(), op.getBytesConstantsAttr())});
}

static void read(PushConstantsOp op, Kernel &kernel) {
  kernel.needs.pushConstants.push_back(
      {op.getLoc(),
       readQuantity(op.getBytesAttr(), op.getBytesConstantsAttr())});
}

static void read(SPIRVVersionOp op, Kernel &kernel) {
  kernel.needs.require(Version{static_cast<unsigned>(op.getMajorNumber()),
                               static_cast<unsigned>(op.getMinorNumber())},
                       op.getLoc(), "the version in the binary's header");
}

static void read(CapabilityOp op, Kernel &kernel) {
  kernel.declarations.push_back({SPIRVDeclaration::Kind::Capability,
                                 op.getLoc(), op.getLabel().value_or("").str(),
                                 static_cast<uint32_t>(op.getNumber())});
}

static void read(ExtensionOp op, Kernel &kernel) {
  kernel.declarations.push_back({SPIRVDeclaration::Kind::Extension, op.getLoc(),
                                 op.getExtension().str()});
}

static void read(BuiltInOp op, Kernel &kernel) {
  kernel.declarations.push_back({SPIRVDeclaration::Kind::BuiltIn, op.getLoc(),
                                 op.getLabel().value_or("").str(),
                                 static_cast<uint32_t>(op.getNumber())});
}

static void read(FeatureOp op, Kernel &kernel) {
  SmallVector<Feature, 2> anyOf;
  for (StringRef name : op.getAnyOf().getAsValueRange<StringAttr>()) {
    std::optional<Feature> feature = parseFeature(name);
    if (!feature) {
      kernel.needs.faults.push_back(
          makeFinding(Rule::DeviceFeature, op.getLoc(),
                      "cannot tell which devices offer " + name + ", which " +
                          op.getPurpose() + " needs",
                      Certainty::Possible));
      return;
    }
    anyOf.push_back(*feature);
  }
  kernel.needs.require(anyOf, op.getLoc(), op.getPurpose(),
                       op.getVuid().value_or(""));
}

static void read(SubgroupUseOp op, Kernel &kernel) {
  SubgroupFeature feature =
      parseSubgroupFeature(op.getKind()).value_or(SubgroupFeature::Basic);
  if (op.getDeclared())
    kernel.needs.requireAvailable(feature, op.getLoc(), op.getPurpose());
  else
    kernel.needs.require(feature, op.getLoc(), op.getPurpose());
}

static void read(LaneUseOp op, Kernel &kernel) {
  kernel.needs.lanes.push_back(
      {op.getKind() == "cluster_size" ? LaneUse::Kind::ClusterSize
                                      : LaneUse::Kind::LaneIndex,
       readQuantity(op.getValueAttr(), op.getValueConstantsAttr()),
       op.getLoc()});
  if (auto sizes = op->getAttrOfType<IntegerAttr>("subgroup_sizes"))
    kernel.needs.lanes.back().sizes =
        sizes.getValue().getLimitedValue(UINT8_MAX);
}

static void read(MatrixUseOp op, Kernel &kernel) {
  SmallVector<uint32_t, 3> shape(op.getShape());
  std::vector<std::string> types = readStrings(op.getComponents());
  kernel.needs.matrices.push_back(
      {{shape[0], shape[1], shape[2], types[0], types[1], types[2], types[3]},
       op.getLoc(),
       op.getWorkgroup(),
       readStrings(op.getShapeConstantsAttr())});
}

static void read(StageUseOp op, Kernel &kernel) {
  uint32_t stages = 0;
  for (StringRef name : op.getStages().getAsValueRange<StringAttr>())
    stages |= llvm::to_underlying(readStage(name));
  kernel.needs.stageUses.push_back(
      {stages, op.getLoc(), op.getSubject().str(), op.getVuid().value_or("")});
}

static void read(AmountOp op, Kernel &kernel) {
  auto kind = StageAmount::Kind::InputLocations;
  while (kind != StageAmount::Kind::PayloadBytes &&
         getName(kind) != op.getKind())
    kind = static_cast<StageAmount::Kind>(llvm::to_underlying(kind) + 1);
  kernel.needs.amounts.push_back(
      {kind, readQuantity(op.getValueAttr(), op.getValueConstantsAttr()),
       op.getLoc()});
}

static void read(FaultOp op, Kernel &kernel) {
  std::optional<Rule> rule = parseRule(op.getRule());
  if (!rule)
    llvm_unreachable("the verifier admits only the ids of rules");
  Certainty certainty = llvm::StringSwitch<Certainty>(op.getCertainty())
                            .Case("certain", Certainty::Certain)
                            .Case("likely", Certainty::Tolerated)
                            .Case("remark", Certainty::Noteworthy)
                            .Default(Certainty::Possible);
  // Release 0.1 stored this remark under the rule that the default avoids.
  if (rule == Rule::ZeroStep && certainty == Certainty::Noteworthy)
    rule = Rule::SpecializationDefault;
  Finding fault = makeFinding(*rule, op.getLoc(), op.getMessage(), certainty,
                              op.getVuid().value_or(""));
  if (auto sizes = op->getAttrOfType<IntegerAttr>("subgroup_sizes"))
    fault.subgroupSizes = sizes.getValue().getLimitedValue(UINT8_MAX);
  for (ClueOp clue : op.getClues().getOps<ClueOp>())
    addNote(fault, clue.getLoc(), clue.getMessage());
  kernel.needs.faults.push_back(std::move(fault));
}

std::optional<Kernel> gpu_validation::readStoredShader(Operation *op) {
  auto shader = dyn_cast<ShaderOp>(op);
  if (!shader)
    return std::nullopt;
  Kernel kernel{op, op->getLoc(),
                shader.getLanguage() == "wgsl" ? Kernel::Form::WGSL
                                               : Kernel::Form::SPIRVBinary,
                readStage(shader.getStage()),
                shader.getEntry().value_or(shader.getSymName()).str()};
  auto readFact = [&](auto fact) { read(fact, kernel); };
  for (Operation &fact : shader.getFacts().getOps())
    llvm::TypeSwitch<Operation *>(&fact)
        .Case<WorkgroupSizeOp, SubgroupSizeOp, WorkgroupVariableOp,
              PrivateVariableOp, BindingOp, PushConstantsOp, SPIRVVersionOp,
              CapabilityOp, ExtensionOp, BuiltInOp, FeatureOp, SubgroupUseOp,
              LaneUseOp, MatrixUseOp, StageUseOp, AmountOp, FaultOp>(readFact);
  return kernel;
}
