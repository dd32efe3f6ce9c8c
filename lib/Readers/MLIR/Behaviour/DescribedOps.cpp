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

void KernelReader::readDescribedOp(Operation *op, OpMeaning meaning) {
  if (meaning.isBarrier()) {
    builder.barrier(getDescribedBarrier(meaning));
    return;
  }
  Value result = op->getResult(0);
  if (meaning.isId())
    return define(result, builder.resize(getId(builder, meaning),
                                         getScalarBits(result.getType()),
                                         /*isSigned=*/false));
  if (meaning.kind == OpMeaning::Kind::Binding)
    return readBinding(*this, op);
  readAllocation(result, {});
}
