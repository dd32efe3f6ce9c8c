//===- Catalog.cpp - The ops that compile ---------------------------------===//

#include "Types.h"
#include "gpu-validation/Readers/MLIR/Layout.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVAttributes.h"
#include "mlir/IR/Operation.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"

#include <map>

using namespace mlir;
using namespace mlir::gpu_validation;

static void forEachGroup(function_ref<void(const OpGroup &)> visit) {
  for (ArrayRef<OpGroup> table :
       {getArithmeticOps(), getControlOps(), getMemoryOps(), getVectorOps(),
        getSubgroupOps()})
    llvm::for_each(table, visit);
}

Catalog::Catalog(MLIRContext *context)
    : plainTypes{Float32Type::get(context), IndexType::get(context),
                 IntegerType::get(context, 32), IntegerType::get(context, 1)} {
  forEachGroup([&](const OpGroup &group) {
    if (!context->getLoadedDialect(group.dialect))
      return;
    for (StringRef name : llvm::split(group.names, ' '))
      if (auto registered = RegisteredOperationName::lookup(
              SmallString<48>({group.dialect, ".", name}), context))
        groups[*registered] = &group;
  });
}

bool Catalog::lists(Operation *op) const {
  return groups.contains(op->getName());
}

Operation *Catalog::lookup(Operation *op, StringAttr symbol) const {
  return symbols.lookupNearestSymbolFrom(op, symbol);
}

/// The way out for an op that is not in the catalog. The first match counts.
static StringRef getAdvice(StringRef name) {
  static constexpr std::pair<StringLiteral, StringLiteral> advice[] = {
      {"gpu.printf", "Vulkan has no printing; write the values to a buffer"},
      {"vector.print", "Vulkan has no printing; write the values to a buffer"},
      {"cf.assert", "a kernel cannot abort; write an error flag to a buffer"},
      {"cf.", "SPIR-V needs structured control flow; use 'scf' ops"},
      {"gpu.cluster_", "Vulkan has no clusters of workgroups; use "
                       "'gpu.block_id' and 'gpu.grid_dim'"},
      {"gpu.launch", "a kernel cannot start another; launch it from the host"},
      {"gpu.warp_execute_on_lane_0",
       "it is not lowered; distribute it, or test 'gpu.lane_id' in 'scf.if'"},
      {"gpu.", "it is a host op; move it out of the kernel"},
      {"builtin.module", "modules cannot nest in a function; move it out"},
      {"func.func", "functions cannot nest; move it to the enclosing module"},
      {"func.", "Vulkan has no function pointers; use 'func.call'"},
      {"scf.", "parallel loops are not lowered; map it to invocations, or use "
               "'scf.for'"},
      {"affine.parallel", "parallel loops are not lowered; map it to "
                          "invocations, or use 'affine.for'"},
      {"linalg.", "it is not lowered; run --convert-linalg-to-loops first"},
      {"tensor.", "tensors are not lowered; bufferize first"},
      {"complex.", "complex numbers are not lowered; use pairs of floats"},
  };
  for (auto [prefix, text] : advice)
    if (name.starts_with(prefix))
      return text;
  return "it has no lowering to SPIR-V; rewrite it with the ops in "
         "docs/reference/supported-ops.md";
}

/// An op of the spirv dialect passes through, if it stands on its own.
static Refusal refuseSPIRVOp(Operation *op) {
  if (op->getNumRegions() || op->hasTrait<OpTrait::IsTerminator>())
    return "spirv control flow cannot be mixed with other dialects; use 'scf' "
           "ops";
  if (op->getAttrDictionary()
          .walk([](SymbolRefAttr) { return WalkResult::interrupt(); })
          .wasInterrupted())
    return "it names a symbol of the spirv dialect; use memrefs and "
           "'func.call', or write the whole kernel as a 'spirv.module'";
  auto scope = op->getAttrOfType<spirv::ScopeAttr>("execution_scope");
  if (scope && scope.getValue() != spirv::Scope::Subgroup &&
      op->getName().stripDialect().starts_with("Group"))
    return "Vulkan allows group operations only at Subgroup scope; use "
           "'gpu.all_reduce' for a workgroup";
  return std::nullopt;
}

static Refusal refuseResult(Type type, const OpGroup &group) {
  auto memref = dyn_cast<BaseMemRefType>(type);
  if (memref && (group.traits & OpGroup::GivesMemRef))
    return refuseMemRefType(memref);
  return refuseValueType(type, group.traits & OpGroup::GivesOpaque);
}

std::optional<std::string> Catalog::refuse(Operation *op) const {
  auto explain = [&](const Refusal &reason) -> Refusal {
    if (!reason)
      return std::nullopt;
    return ("'" + op->getName().getStringRef() +
            "' cannot be compiled: " + *reason)
        .str();
  };
  const OpGroup *group = groups.lookup(op->getName());
  if (!group)
    return explain(op->isRegistered() &&
                           op->getName().getDialectNamespace() == "spirv"
                       ? refuseSPIRVOp(op)
                       : getAdvice(op->getName().getStringRef()).str());

  if (op->getName().getDialectNamespace() == "gpu" &&
      llvm::any_of(op->getResultTypes(), isBrainFloat))
    return explain("SPIR-V has no such operation on bf16; extend it to f32");
  // Operands were judged where they were made.
  for (Type type : op->getResultTypes())
    if (!isPlain(type))
      if (Refusal reason = refuseResult(type, *group))
        return explain(reason);
  return group->refuse ? explain(group->refuse(op, *this)) : std::nullopt;
}

void Catalog::addNeeds(Operation *op, Needs &needs) const {
  const OpGroup *group = groups.lookup(op->getName());
  auto add = group && (group->traits & OpGroup::MovesData) ? addWideTypeNeeds
                                                           : addArithmeticNeeds;
  for (Type type : op->getResultTypes())
    if (!isPlain(type))
      add(type, op->getLoc(), needs);
  for (Type type : op->getOperandTypes())
    if (!isPlain(type))
      add(type, op->getLoc(), needs);
  if (group && group->addNeeds)
    group->addNeeds(op, needs, *this);
}

void Catalog::printReference(llvm::raw_ostream &os) {
  os << "# Supported ops\n\n"
        "Values are `i1`, `i8`, `i16`, `i32`, `i64`, `index` (32 bits), `f16`, "
        "`bf16`, `f32`, `f64`, or\nvectors of up to "
     << maxVectorElements
     << " of them. A memref is ranked and strided. A buffer holds scalars or\n"
        "vectors of 2 to 4 numbers, and an allocation holds any value. A "
        "memref can be viewed and passed to a function,\n"
        "but not returned, selected or carried through control flow. An op of "
        "the spirv dialect passes through if it\nhas no region and names no "
        "symbol.\n\n| Dialect | Ops | Conditions |\n|---|---|---|\n";
  std::map<StringRef, SmallVector<const OpGroup *>> dialects;
  forEachGroup(
      [&](const OpGroup &group) { dialects[group.dialect].push_back(&group); });
  for (const auto &[dialect, rows] : dialects)
    for (const OpGroup *group : rows)
      os << "| " << dialect << " | `"
         << llvm::join(llvm::split(group->names, ' '), "`, `") << "` | "
         << group->note << " |\n";
}
