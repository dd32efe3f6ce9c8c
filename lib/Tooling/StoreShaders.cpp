//===- StoreShaders.cpp - Kernels as shader ops ---------------------------===//
//
// The one writer of shader ops. Readers/MLIR/StoredShaders.cpp reads them.
//
//===----------------------------------------------------------------------===//

#include "gpu-validation/Checks/CodeFindings.h"
#include "gpu-validation/Dialect/Dialect.h"
#include "gpu-validation/Report/Wording.h"
#include "gpu-validation/Tooling/Validate.h"
#include "mlir/IR/Builders.h"
#include "llvm/ADT/StringMap.h"

using namespace mlir;
using namespace mlir::gpu_validation;

namespace {
class ShaderWriter {
public:
  explicit ShaderWriter(ModuleOp module)
      : module(module), builder(module.getContext()) {}
  /// `kernel` is not settled, so what its declarations need is left to the
  /// release that reads them.
  void write(const Kernel &kernel);

private:
  std::string chooseSymbol(StringRef name);
  void writeResources(const Needs &needs);
  void writeSubgroups(ArrayRef<SubgroupNeed> subgroups);
  void writeUses(const Needs &needs);
  void write(const SPIRVDeclaration &declaration);
  void write(const Finding &fault);

  template <typename Op, typename... Args>
  Op add(Location location, Args &&...args) {
    return Op::create(builder, location, std::forward<Args>(args)...);
  }
  /// These give null for what is empty or unknown.
  StringAttr getText(StringRef text) {
    return text.empty() ? nullptr : builder.getStringAttr(text);
  }
  ArrayAttr getTexts(ArrayRef<std::string> texts) {
    return texts.empty()
               ? nullptr
               : builder.getStrArrayAttr(llvm::to_vector_of<StringRef>(texts));
  }
  IntegerAttr getValue(const Quantity &number) {
    return number.value ? builder.getI64IntegerAttr(*number.value) : nullptr;
  }
  ArrayAttr getConstants(const Quantity &number) {
    return getTexts(number.getConstants());
  }

  ModuleOp module;
  OpBuilder builder;
  /// Each symbol, and how many names were derived from it.
  llvm::StringMap<unsigned> symbols;
};
} // namespace

static void limitToSubgroupSizes(Operation *op, uint32_t sizes) {
  if (sizes != 0 && sizes != allSubgroupSizes)
    op->setDiscardableAttr("subgroup_sizes",
                           Builder(op->getContext()).getI64IntegerAttr(sizes));
}

std::string ShaderWriter::chooseSymbol(StringRef name) {
  std::string symbol = name.empty() ? "unnamed" : name.str();
  unsigned &derived = symbols[symbol];
  for (std::string base = symbol; derived && symbols.contains(symbol);)
    symbol = base + "_" + std::to_string(derived++);
  symbols[symbol] = 1;
  return symbol;
}

void ShaderWriter::writeResources(const Needs &needs) {
  for (const WorkgroupVariable &variable : needs.workgroupVariables)
    add<WorkgroupVariableOp>(
        variable.location, variable.name, getValue(variable.packedBytes),
        getValue(variable.std430Bytes), getConstants(variable.std430Bytes),
        static_cast<uint64_t>(variable.alignment), variable.aliased);
  for (const PushConstants &block : needs.pushConstants)
    add<PushConstantsOp>(block.location, getValue(block.bytes),
                         getConstants(block.bytes));
  for (const Binding &binding : needs.bindings)
    add<BindingOp>(binding.location, binding.name, getName(binding.kind),
                   uint64_t{binding.set}, uint64_t{binding.binding},
                   getValue(binding.count), getConstants(binding.count),
                   getValue(binding.bytes), getConstants(binding.bytes));
  for (const PrivateVariable &variable : needs.privateVariables)
    add<PrivateVariableOp>(
        variable.location, variable.name, getValue(variable.bytes),
        getConstants(variable.bytes), getText(variable.function));
}

void ShaderWriter::writeSubgroups(ArrayRef<SubgroupNeed> subgroups) {
  for (const SubgroupNeed &need : subgroups) {
    // Every class implies the basic one.
    bool isImplied =
        need.feature == SubgroupFeature::Basic &&
        llvm::any_of(subgroups, [&](const SubgroupNeed &other) {
          return &other != &need && other.location == need.location;
        });
    if (!isImplied)
      add<SubgroupUseOp>(need.location, getName(need.feature), need.purpose,
                         need.declaredOnly);
  }
}

void ShaderWriter::writeUses(const Needs &needs) {
  for (const StageUse &use : needs.stageUses) {
    std::vector<std::string> stages;
    for (uint32_t bit = 1; bit <= llvm::to_underlying(Stage::Callable);
         bit *= 2)
      if (use.stages & bit)
        stages.push_back(getName(Stage{bit}).str());
    add<StageUseOp>(use.location, use.subject, getTexts(stages),
                    getText(use.vuid));
  }
  writeSubgroups(needs.subgroups);
  for (const LaneUse &use : needs.lanes)
    limitToSubgroupSizes(
        add<LaneUseOp>(use.location,
                       use.kind == LaneUse::Kind::LaneIndex ? "lane_index"
                                                            : "cluster_size",
                       getValue(use.value), getConstants(use.value)),
        use.sizes);
  for (const MatrixUse &use : needs.matrices) {
    const MatrixShape &shape = use.shape;
    std::array<int64_t, 3> extents{shape.m, shape.n, shape.k};
    add<MatrixUseOp>(use.location, ArrayRef(extents), getTexts(use.constants),
                     getTexts({shape.a, shape.b, shape.c, shape.result}),
                     use.workgroupScope);
  }
  for (const StageAmount &amount : needs.amounts)
    add<AmountOp>(amount.location, getName(amount.kind), getValue(amount.value),
                  getConstants(amount.value));
}

void ShaderWriter::write(const SPIRVDeclaration &declaration) {
  const auto &[kind, location, name, number] = declaration;
  if (kind == SPIRVDeclaration::Kind::BuiltIn)
    add<BuiltInOp>(location, uint64_t{number}, getText(name));
  else if (kind == SPIRVDeclaration::Kind::Capability)
    add<CapabilityOp>(location, uint64_t{number}, getText(name));
  else
    add<ExtensionOp>(location, name);
}

void ShaderWriter::write(const Finding &fault) {
  // The stored names of the values of `Certainty`.
  static constexpr StringLiteral certainties[] = {"certain", "undecided",
                                                  "likely", "remark"};
  MLIRContext *context = builder.getContext();
  auto op =
      add<FaultOp>(toLocation(fault.location, context), getName(fault.rule),
                   certainties[llvm::to_underlying(fault.getCertainty())],
                   fault.message, getText(fault.vuid));
  limitToSubgroupSizes(op, fault.subgroupSizes);
  if (fault.notes.empty())
    return;
  OpBuilder::InsertionGuard guard(builder);
  builder.createBlock(&op.getClues());
  for (const Note &note : fault.notes)
    add<ClueOp>(toLocation(note.location, context),
                builder.getStringAttr(note.message));
}

void ShaderWriter::write(const Kernel &kernel) {
  std::string symbol = chooseSymbol(kernel.name);
  builder.setInsertionPointToEnd(module.getBody());
  auto shader = add<ShaderOp>(
      kernel.location, symbol, getName(kernel.stage),
      kernel.form == Kernel::Form::WGSL ? "wgsl" : "spirv",
      symbol == kernel.name ? nullptr : builder.getStringAttr(kernel.name));
  builder.createBlock(&shader.getFacts());

  for (const SizeDeclaration &declared : kernel.sizes) {
    const auto &[x, y, z] = declared.size;
    add<WorkgroupSizeOp>(declared.location, getValue(x), getConstants(x),
                         getValue(y), getConstants(y), getValue(z),
                         getConstants(z), declared.origin);
  }
  if (const std::optional<Quantity> &size = kernel.requiredSubgroupSize)
    add<SubgroupSizeOp>(kernel.location, getValue(*size), getConstants(*size));
  const Needs &needs = kernel.needs;
  auto writeDeclarations = [&](bool builtIns) {
    for (const SPIRVDeclaration &declared : kernel.declarations)
      if ((declared.kind == SPIRVDeclaration::Kind::BuiltIn) == builtIns)
        write(declared);
  };
  writeDeclarations(/*builtIns=*/true);
  writeResources(needs);
  writeUses(needs);
  for (const VersionNeed &need : needs.versions)
    add<SPIRVVersionOp>(need.location, uint64_t{need.version.majorNumber},
                        uint64_t{need.version.minorNumber});
  writeDeclarations(/*builtIns=*/false);
  for (const FeatureNeed &need : needs.features) {
    std::vector<std::string> names;
    for (Feature feature : need.anyOf)
      names.push_back(getName(feature).str());
    add<FeatureOp>(need.location, getTexts(names),
                   builder.getStringAttr(need.purpose), getText(need.vuid));
  }
  for (const Finding &fault : needs.faults)
    write(fault);
}

/// States in the needs of `kernel` what only its program shows.
static void addFindingsOfCode(Kernel &kernel, const CheckOptions &options) {
  if (!kernel.behaviour)
    return;
  std::vector<Finding> findings =
      assessKernel(kernel, allSubgroupSizes, nullptr, options).findings;
  joinSubgroupSizes(findings, allSubgroupSizes);
  llvm::append_range(findings, findMisalignedMatrices(*kernel.behaviour));
  for (Finding &finding : findings) {
    const Witness *witness = finding.witness.get();
    // A `lane_use` has no certainty, and only two kinds.
    if (witness && finding.getCertainty() == Certainty::Certain &&
        (witness->kind == Witness::Kind::LaneIndex ||
         witness->kind == Witness::Kind::ClusterSize)) {
      kernel.needs.lanes.push_back(
          {witness->kind == Witness::Kind::LaneIndex
               ? LaneUse::Kind::LaneIndex
               : LaneUse::Kind::ClusterSize,
           *witness->number,
           toLocation(finding.location, kernel.location.getContext()),
           finding.subgroupSizes});
      continue;
    }
    addWordingForAnyDevice(finding, getName(kernel.stage), kernel.name);
    kernel.needs.faults.push_back(std::move(finding));
  }
}

OwningOpRef<ModuleOp>
gpu_validation::storeShaders(ShaderFile shaders, const CheckOptions &options) {
  OwningOpRef<ModuleOp> module = ModuleOp::create(shaders.location);
  ShaderWriter writer(*module);
  for (Kernel &kernel : shaders.kernels) {
    addFindingsOfCode(kernel, options);
    writer.write(kernel);
  }
  return module;
}
