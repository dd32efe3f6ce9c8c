//===- GPUOps.cpp - Ids, barriers and subgroup operations -----------------===//

#include "KernelReader.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using program::LaneClaim;
using program::NodeId;
using program::noNode;
using program::Opcode;
using program::Position;
using program::Scope;
using program::ShuffleKind;
using readers::Scalars;

std::optional<program::Barrier> gpu_validation::getGPUBarrier(Operation *op) {
  if (isa<gpu::BarrierOp>(op))
    return {{Scope::Workgroup, {/*workgroup=*/true, /*buffers=*/true}}};
  if (isa<gpu::AllReduceOp>(op))
    return {{Scope::Workgroup, {}, Scope::Workgroup, "'gpu.all_reduce'"}};
  return std::nullopt;
}

static auto readPosition(Position position) {
  return [position](KernelReader &reader, Operation *op) {
    reader.define(op->getResult(0), reader.builder.position(position));
  };
}

static auto readAxis(Position x) {
  return [x](KernelReader &reader, auto op) {
    reader.define(op, reader.builder.position(static_cast<Position>(
                          llvm::to_underlying(x) +
                          llvm::to_underlying(op.getDimension()))));
  };
}

/// Defines the first result by `move` of each element of the first operand.
static void moveElements(KernelReader &reader, Operation *op,
                         function_ref<NodeId(NodeId)> move) {
  reader.mapElements(op, [&](const Scalars &in) { return move(in[0]); });
}

static Opcode getCombiner(std::optional<gpu::AllReduceOperation> kind,
                          const readers::DataType &type) {
  using Kind = gpu::AllReduceOperation;
  static constexpr std::pair<Kind, Opcode> combiners[] = {
      {Kind::ADD, Opcode::Add},    {Kind::MUL, Opcode::Mul},
      {Kind::MINUI, Opcode::MinU}, {Kind::MINSI, Opcode::MinS},
      {Kind::MAXUI, Opcode::MaxU}, {Kind::MAXSI, Opcode::MaxS},
      {Kind::AND, Opcode::And},    {Kind::OR, Opcode::Or},
      {Kind::XOR, Opcode::Xor}};
  for (auto [known, opcode] : combiners)
    if (known == kind && type.holdsIntegers)
      return opcode;
  return Opcode::Opaque;
}

static void readAllReduce(KernelReader &reader, gpu::AllReduceOp op) {
  reader.builder.barrier(*getGPUBarrier(op));
  if (!llvm::all_of(llvm::make_pointer_range(op.getBody().getOps()),
                    isMemoryEffectFree))
    return reader.skipOp(op);
  program::Reduction reduction{
      getCombiner(op.getOp(), reader.getType(op.getType()))};
  reduction.scope = Scope::Workgroup;
  moveElements(reader, op, [&](NodeId value) {
    return reader.builder.reduce(reduction, value);
  });
}

static void readSubgroupReduce(KernelReader &reader, gpu::SubgroupReduceOp op) {
  program::Builder &builder = reader.builder;
  NodeId cluster = noNode;
  if (std::optional<uint32_t> size = op.getClusterSize()) {
    cluster = builder.constant(std::min<uint64_t>(
        uint64_t{*size} * op.getClusterStride(), uint64_t{1} << 31));
    readers::claimLanes(builder, LaneClaim::ClusterSize, cluster);
  }
  program::Reduction reduction{
      getCombiner(op.getOp(), reader.getType(op.getType()))};
  moveElements(reader, op, [&](NodeId value) {
    if (op.getClusterStride() != 1)
      return builder.add(Opcode::Unknown, builder.getWidth(value), value);
    return builder.reduce(reduction, value, cluster);
  });
}

static void readLaneShuffle(KernelReader &reader, gpu::ShuffleOp op) {
  program::Builder &builder = reader.builder;
  NodeId offset = reader.getScalar(op.getOffset());
  NodeId width = reader.getScalar(op.getWidth());
  NodeId lane = builder.position(Position::Lane), source = offset;
  ShuffleKind kind = ShuffleKind::Index;
  if (op.getMode() == gpu::ShuffleMode::XOR) {
    kind = ShuffleKind::Xor;
    source = builder.binary(Opcode::Xor, lane, offset);
  } else if (op.getMode() == gpu::ShuffleMode::UP) {
    kind = ShuffleKind::Up;
    source = builder.binary(Opcode::Sub, lane, offset);
  } else if (op.getMode() == gpu::ShuffleMode::DOWN) {
    kind = ShuffleKind::Down;
    source = builder.binary(Opcode::Add, lane, offset);
  }
  readers::claimLanes(builder, LaneClaim::ShuffleWidth, width);
  moveElements(reader, op, [&](NodeId value) {
    return readers::shuffle(builder, kind, value, offset);
  });
  // This lane and the one that it reads must be among the first `width`.
  NodeId limit = builder.binary(Opcode::MinU, width,
                                builder.position(Position::SubgroupSize));
  reader.define(op.getValid(),
                builder.binary(Opcode::LessU,
                               builder.binary(Opcode::MaxU, lane, source),
                               limit));
}

static void readRotate(KernelReader &reader, gpu::RotateOp op) {
  program::Builder &builder = reader.builder;
  NodeId width = builder.constant(op.getWidth());
  readers::claimLanes(builder, LaneClaim::RotateWidth, width);
  moveElements(reader, op, [&](NodeId value) {
    return readers::rotateWithin(builder, value,
                                 builder.constant(op.getOffset()), width);
  });
  reader.define(
      op.getValid(),
      builder.binary(Opcode::LessU, builder.position(Position::Lane), width));
}

static void readLaneBroadcast(KernelReader &reader,
                              gpu::SubgroupBroadcastOp op) {
  program::Builder &builder = reader.builder;
  moveElements(reader, op, [&](NodeId value) {
    if (!op.getLane())
      return builder.add(Opcode::BroadcastFirst, builder.getWidth(value),
                         value);
    return readers::broadcast(builder, value, reader.getScalar(op.getLane()));
  });
}

/// Stores `value`, or loads a matrix if it is none.
template <typename Op>
static NodeId accessMatrix(KernelReader &reader, Op op, Value memref,
                           Type matrix, NodeId value) {
  program::Builder &builder = reader.builder;
  auto type = cast<MemRefType>(memref.getType());
  const MemRefView &view = reader.getView(memref);
  Scalars indices = reader.getIndices(op.getIndices());
  if (!view.object || indices.empty() ||
      indices.size() != view.dimensions.size()) {
    builder.cooperate(Scope::Subgroup);
    reader.touchUnread(view, KernelReader::Cause::MatrixElements, value);
    return builder.add(Opcode::Unknown, 32, {});
  }

  readers::MatrixAddress address{
      {readers::Reference::Kind::Object, &reader.getType(type.getElementType()),
       view.getAddress(builder, indices), view.space}};
  address.isColumnMajor = op.getTranspose().value_or(false);
  // A matrix may reach beyond the view, so only the memory's own axes bound it.
  auto &path = address.start.address.path;
  path.truncate(view.prefix.size() + view.axes.size());
  uint64_t leading = op.getLeadDimension().getLimitedValue(UINT32_MAX);
  size_t inner = view.dimensions.back().axis;
  const readers::DataType &shape = reader.getType(matrix);
  uint64_t lines = address.isColumnMajor ? shape.columns : shape.length;
  bool spansSlices =
      inner > 1 &&
      builder.getConstant(view.axes[inner - 1].extent).value_or(lines) < lines;
  if (inner != 0 && !spansSlices &&
      builder.getConstant(view.axes[inner].stride) == 1U &&
      builder.getConstant(view.axes[inner - 1].stride) == leading) {
    address.spannedIndex = view.prefix.size() + inner;
    address.steppedIndex = address.spannedIndex - 1;
    address.step = builder.constant(1);
  } else {
    // Its rows are not those of the memref, so the elements count as one line.
    MemRefView flat = view;
    NodeId offset = view.getOffset(builder);
    for (auto [dimension, index] : llvm::enumerate(indices))
      offset = addIndices(
          builder, offset,
          multiplyIndices(builder, index, view.getStride(builder, dimension)));
    flat.flatten(builder, offset);
    address.start.address = flat.getAddress(builder, {});
    address.spannedIndex = address.steppedIndex = view.prefix.size();
    address.step = builder.constant(leading);
  }
  return readers::accessMatrix(builder, shape, std::move(address), value);
}

static void readMatrixArithmetic(KernelReader &reader, Operation *op) {
  program::Builder &builder = reader.builder;
  if (isa<gpu::SubgroupMmaComputeOp>(op))
    builder.cooperate(Scope::Subgroup);
  Value result = op->getResult(0);
  reader.define(result,
                readers::getUnknown(builder, reader.getType(result.getType()),
                                    reader.getInputs(op->getOperands())));
}

static void addMatrixOps(OpTable &table) {
  constexpr bool anyType = true;
  table.add<gpu::SubgroupMmaLoadMatrixOp>(
      [](KernelReader &reader, gpu::SubgroupMmaLoadMatrixOp op) {
        reader.define(op, accessMatrix(reader, op, op.getSrcMemref(),
                                       op.getType(), noNode));
      },
      anyType);
  table.add<gpu::SubgroupMmaStoreMatrixOp>(
      [](KernelReader &reader, gpu::SubgroupMmaStoreMatrixOp op) {
        accessMatrix(reader, op, op.getDstMemref(), op.getSrc().getType(),
                     reader.getScalar(op.getSrc()));
      },
      anyType);
  table.addPlain<gpu::SubgroupMmaComputeOp, gpu::SubgroupMmaConstantMatrixOp,
                 gpu::SubgroupMmaElementwiseOp>(readMatrixArithmetic, anyType);
  table.add<gpu::SubgroupMmaExtractThreadLocalOp,
            gpu::SubgroupMmaInsertThreadLocalOp>(
      [](KernelReader &reader, auto op) {
        NodeId length = readers::getMatrixLength(
            reader.builder, reader.getType(op.getMatrix().getType()));
        for (NodeId index : reader.getIndices(op.getIndices()))
          reader.builder.checkIndex({index, length});
        if constexpr (std::is_same_v<decltype(op),
                                     gpu::SubgroupMmaInsertThreadLocalOp>)
          reader.define(op,
                        readers::replaceMatrixElement(
                            reader.builder, reader.getScalar(op.getMatrix()),
                            reader.getScalars(op.getValue())));
        else
          readMatrixArithmetic(reader, op);
      },
      anyType);
}

void gpu_validation::addGPUOps(OpTable &table) {
  table.add<gpu::ThreadIdOp>(readAxis(Position::LocalX));
  table.add<gpu::BlockIdOp>(readAxis(Position::GroupX));
  table.add<gpu::BlockDimOp>(readAxis(Position::SizeX));
  table.add<gpu::GridDimOp>(readAxis(Position::GroupCountX));
  table.add<gpu::GlobalIdOp>([](KernelReader &reader, gpu::GlobalIdOp op) {
    reader.define(
        op, reader.builder.globalId(llvm::to_underlying(op.getDimension())));
  });
  table.addPlain<gpu::LaneIdOp>(readPosition(Position::Lane));
  table.addPlain<gpu::SubgroupIdOp>(readPosition(Position::Subgroup));
  table.addPlain<gpu::SubgroupSizeOp>(readPosition(Position::SubgroupSize));
  table.addPlain<gpu::NumSubgroupsOp>(readPosition(Position::SubgroupCount));
  table.addPlain<gpu::BarrierOp>([](KernelReader &reader, Operation *op) {
    addFencedBarrier(reader, *getGPUBarrier(op));
  });
  table.addPlain<gpu::PrintfOp>([](KernelReader &reader, Operation *op) {
    reader.builder.add(Opcode::Use, 0, reader.getInputs(op->getOperands()));
  });
  table.add<gpu::AllReduceOp>(readAllReduce, /*takesAnyType=*/true);
  table.add<gpu::SubgroupReduceOp>(readSubgroupReduce);
  table.add<gpu::ShuffleOp>(readLaneShuffle);
  table.add<gpu::RotateOp>(readRotate);
  table.add<gpu::SubgroupBroadcastOp>(readLaneBroadcast);
  addMatrixOps(table);
}
