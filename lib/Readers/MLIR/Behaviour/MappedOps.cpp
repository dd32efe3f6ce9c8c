//===- MappedOps.cpp - Regions that only some invocations run -------------===//

#include "KernelReader.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using program::NodeId;
using program::Opcode;
using program::Position;
using readers::Scalars;

//===----------------------------------------------------------------------===//
// scf.forall
//===----------------------------------------------------------------------===//

namespace {
/// The iterations of some dimensions, which are dealt out in turn to `count`
/// threads or blocks. This one is number `id` among them.
struct Deal {
  NodeId id, count;
  /// The first varies fastest. With none, there is a single iteration.
  SmallVector<unsigned, 3> dimensions = {};
};

class ForallReader {
public:
  ForallReader(KernelReader &reader, scf::ForallOp op)
      : reader(reader), builder(reader.builder), op(op), steps(op.getRank()) {}
  void read(ArrayRef<Deal> deals);

private:
  void readDeals(ArrayRef<Deal> deals);
  void readBody();

  KernelReader &reader;
  program::Builder &builder;
  scf::ForallOp op;
  /// For each dimension, its number of iterations, and the current one.
  Scalars counts, steps;
};
} // namespace

static ArrayRef<Attribute> getMapping(scf::ForallOp op) {
  return op.getMappingAttr() ? op.getMappingAttr().getValue()
                             : ArrayRef<Attribute>();
}

template <typename Attr>
static bool isMappedTo(scf::ForallOp op) {
  return !getMapping(op).empty() &&
         llvm::all_of(getMapping(op), llvm::IsaPred<Attr>);
}

/// The op is documented as an implicit point of synchronization.
std::optional<program::Barrier>
gpu_validation::getForallBarrier(Operation *op) {
  auto forall = dyn_cast<scf::ForallOp>(op);
  if (!forall || !isMappedTo<gpu::GPUThreadMappingAttr>(forall))
    return std::nullopt;
  return {{program::Scope::Workgroup,
           {/*workgroup=*/true, /*buffers=*/true},
           program::Scope::Workgroup,
           "'scf.forall'"}};
}

/// Deals the iterations out along the three axes that start at `firstId` and at
/// `firstCount`, or along one line through them.
static SmallVector<Deal> dealOut(program::Builder &builder, scf::ForallOp op,
                                 Position firstId, Position firstCount) {
  SmallVector<Deal> axes;
  for (uint8_t axis = 0; axis != 3; ++axis)
    axes.push_back({builder.position(Position(uint8_t(firstId) + axis)),
                    builder.position(Position(uint8_t(firstCount) + axis))});
  SmallVector<DeviceMappingAttrInterface> mapping = op.getDeviceMappingAttrs();
  auto order = llvm::to_vector<3>(llvm::seq<unsigned>(mapping.size()));
  llvm::sort(order, [&](unsigned left, unsigned right) {
    return mapping[left].getMappingId() < mapping[right].getMappingId();
  });
  if (!mapping[order.back()].isLinearMapping()) {
    for (unsigned dimension : order)
      axes[mapping[dimension].getMappingId()].dimensions.push_back(dimension);
    return axes;
  }
  Deal line{builder.constant(0), builder.constant(1), order};
  for (const Deal &axis : axes) {
    line.id = addIndices(builder, line.id,
                         multiplyIndices(builder, axis.id, line.count));
    line.count = multiplyIndices(builder, line.count, axis.count);
  }
  return {line};
}

void ForallReader::readBody() {
  Meanings arguments;
  for (auto [first, stride, step] :
       llvm::zip(op.getMixedLowerBound(), op.getMixedStep(), steps))
    arguments.push_back(reader.makeValue(
        IndexType::get(op.getContext()),
        {addIndices(builder, reader.getIndex(first),
                    multiplyIndices(builder, step, reader.getIndex(stride)))}));
  reader.readRegion(op.getRegion(), arguments, {});
  reader.setPlace(op);
}

void ForallReader::readDeals(ArrayRef<Deal> deals) {
  if (deals.empty())
    return readBody();
  const Deal &deal = deals.front();
  if (deal.dimensions.empty()) {
    builder.beginIf(readers::combineWith(builder, Opcode::Equal, deal.id, 0));
    readDeals(deals.drop_front());
    return builder.end();
  }
  NodeId total = builder.indexConstant(1);
  for (unsigned dimension : deal.dimensions)
    total = multiplyIndices(builder, total, counts[dimension]);
  reader.emitLoop(deal.id, total, deal.count, /*isSigned=*/true,
                  /*isIndex=*/true, [&](NodeId rest) {
                    for (unsigned dimension : llvm::drop_end(deal.dimensions)) {
                      steps[dimension] =
                          builder.binary(Opcode::RemU, rest, counts[dimension]);
                      rest =
                          builder.binary(Opcode::DivU, rest, counts[dimension]);
                    }
                    steps[deal.dimensions.back()] = rest;
                    readDeals(deals.drop_front());
                  });
}

void ForallReader::read(ArrayRef<Deal> deals) {
  for (auto [first, end, stride] :
       llvm::zip(op.getMixedLowerBound(), op.getMixedUpperBound(),
                 op.getMixedStep())) {
    NodeId start = reader.getIndex(first);
    NodeId length = builder.binary(
        Opcode::Sub, builder.binary(Opcode::MaxS, reader.getIndex(end), start),
        start, /*isIndex=*/true);
    counts.push_back(
        readers::divideRoundingUp(builder, length, reader.getIndex(stride),
                                  /*isSigned=*/false, /*isIndex=*/true));
  }
  readDeals(deals);
  if (std::optional<program::Barrier> barrier = getForallBarrier(op))
    builder.barrier(std::move(*barrier));
}

static void readForall(KernelReader &reader, scf::ForallOp op) {
  constexpr int64_t maxRank = 32;
  program::Builder &builder = reader.builder;
  if (!op.getOutputs().empty() || op.getRank() > maxRank)
    return reader.skipOp(op);
  SmallVector<Deal> deals;
  if (isMappedTo<gpu::GPUThreadMappingAttr>(op))
    deals = dealOut(builder, op, Position::LocalX, Position::SizeX);
  else if (isMappedTo<gpu::GPUBlockMappingAttr>(op))
    deals = dealOut(builder, op, Position::GroupX, Position::GroupCountX);
  else if (!getMapping(op).empty())
    return reader.skipOp(op);
  else
    for (unsigned dimension : llvm::seq<unsigned>(op.getRank()))
      deals.push_back(
          {builder.indexConstant(0), builder.indexConstant(1), {dimension}});
  ForallReader(reader, op).read(deals);
}

//===----------------------------------------------------------------------===//
// gpu.warp_execute_on_lane_0
//===----------------------------------------------------------------------===//

/// A value whose type differs within the region is spread over the lanes, and
/// is not followed. Any other is that of lane 0.
static void readOnLaneZero(KernelReader &reader, gpu::WarpExecuteOnLane0Op op) {
  program::Builder &builder = reader.builder;
  Region &region = op.getWarpRegion();
  TypeRange types = region.front().getTerminator()->getOperandTypes();
  Carriers yielded(reader, types);
  builder.beginIf(readers::combineWith(builder, Opcode::Equal,
                                       reader.getScalar(op.getLaneid()), 0));
  yielded.set(reader.readRegion(region, reader.getAll(op.getArgs()), types));
  reader.setPlace(op);
  builder.end();
  Meanings results = yielded.get();
  for (Meaning &result : results)
    for (NodeId &scalar : result.scalars)
      scalar =
          builder.add(Opcode::BroadcastFirst, builder.getWidth(scalar), scalar);
  reader.define(op.getResults(), results);
}

void gpu_validation::addMappedOps(OpTable &table) {
  constexpr bool anyType = true;
  table.add<scf::ForallOp>(readForall, anyType);
  table.add<scf::ParallelOp>(
      [](KernelReader &reader, Operation *op) {
        if (op->hasAttr("mapping"))
          return reader.skipOp(op);
        reader.readOtherOp(op);
      },
      anyType);
  table.add<gpu::WarpExecuteOnLane0Op>(readOnLaneZero, anyType);
}
