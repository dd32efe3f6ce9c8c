//===- DescribedOps.cpp - Ops whose meaning is stated ---------------------===//

#include "KernelReader.h"
#include "Readers/MLIR/OwnOps.h"
#include "gpu-validation/Readers/MLIR/Layout.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using program::NodeId;
using program::Position;
using program::Space;

program::Barrier gpu_validation::getDescribedBarrier(OpMeaning meaning) {
  return {program::Scope::Workgroup,
          {/*workgroup=*/true,
           /*buffers=*/meaning.kind == OpMeaning::Kind::Barrier}};
}

static NodeId getId(program::Builder &builder, OpMeaning meaning) {
  static constexpr std::pair<OpMeaning::Kind, Position> positions[] = {
      {OpMeaning::Kind::ThreadId, Position::LocalX},
      {OpMeaning::Kind::BlockId, Position::GroupX},
      {OpMeaning::Kind::BlockDim, Position::SizeX},
      {OpMeaning::Kind::GridDim, Position::GroupCountX},
      {OpMeaning::Kind::LaneId, Position::Lane},
      {OpMeaning::Kind::SubgroupId, Position::Subgroup},
      {OpMeaning::Kind::SubgroupSize, Position::SubgroupSize},
      {OpMeaning::Kind::NumSubgroups, Position::SubgroupCount}};
  for (auto [kind, first] : positions)
    if (kind == meaning.kind)
      return builder.position(
          static_cast<Position>(llvm::to_underlying(first) + meaning.axis));
  return builder.globalId(meaning.axis);
}

static void readBinding(KernelReader &reader, Operation *op) {
  Value result = op->getResult(0);
  auto type = cast<MemRefType>(result.getType());
  // An operand may be an offset, and another type may divide it differently.
  const MemRefView *&known = reader.boundViews[{
      op->getNumOperands() == 0 ? getBindingIdentity(op) : op, type}];
  if (known)
    return reader.define(result, *known);
  program::Object object{Space::Buffer, reader.getName(result, "binding")};
  object.mayAlias = true;
  reader.define(result, reader.allocate(std::move(object), type, {}));
  known = &reader.getView(result);
}

/// Reads or writes the memref that is the operand at `position`. What one
/// element or vector gives is returned.
static readers::Scalars accessOperand(KernelReader &reader, Operation *op,
                                      unsigned position, bool writes) {
  Value memref = op->getOperand(position);
  auto type = cast<MemRefType>(memref.getType());
  const readers::DataType &element = reader.getType(type.getElementType());
  program::Access form{writes ? program::Access::Kind::Write
                              : program::Access::Kind::Read};
  auto access = [&](ArrayRef<NodeId> indices, uint32_t count) {
    readers::Scalars stored;
    if (writes)
      stored = {reader.builder.add(program::Opcode::Unknown,
                                   element.widths.front(),
                                   reader.getInputs(op->getOperands()))};
    return reader.access(memref, indices, form, stored, count);
  };
  ValueRange indices =
      op->getOperands().drop_front(position + 1).take_front(type.getRank());
  if (int64_t(indices.size()) != type.getRank() ||
      !llvm::all_of(indices.getTypes(), llvm::IsaPred<IndexType>)) {
    reader.forEachElement(memref, [&](ArrayRef<NodeId> each) {
      reader.builder.add(program::Opcode::Use, 0, access(each, 1));
    });
    return {};
  }
  uint32_t count = 1;
  for (Type moved :
       writes ? TypeRange(op->getOperands()) : TypeRange(op->getResults()))
    if (auto vector = dyn_cast<VectorType>(moved);
        vector && vector.getRank() == 1 && !indices.empty() &&
        vector.getElementType() == type.getElementType())
      count = vector.getNumElements();
  return access(reader.getIndices(indices), count);
}

static void readDescribedAccess(KernelReader &reader, Operation *op,
                                bool writes) {
  if (!reader.isFollowed(op))
    return reader.skipOp(op);
  readers::Scalars inputs = reader.getInputs(op->getOperands());
  for (OpOperand &operand : op->getOpOperands())
    if (isa<MemRefType>(operand.get().getType()))
      inputs.append(
          accessOperand(reader, op, operand.getOperandNumber(), writes));
  for (Value result : op->getResults())
    reader.define(result, readers::getUnknown(reader.builder,
                                              reader.getType(result.getType()),
                                              inputs));
}

void KernelReader::readDescribedOp(Operation *op, OpMeaning meaning) {
  if (meaning.isBarrier())
    return addFencedBarrier(*this, getDescribedBarrier(meaning));
  if (meaning.kind >= OpMeaning::Kind::Reads)
    return readDescribedAccess(*this, op,
                               meaning.kind == OpMeaning::Kind::Writes);
  Value result = op->getResult(0);
  if (meaning.isId())
    return define(result, builder.resize(getId(builder, meaning),
                                         getScalarBits(result.getType()),
                                         /*isSigned=*/false));
  if (meaning.kind == OpMeaning::Kind::Binding)
    return readBinding(*this, op);
  readAllocation(result, {});
}
