//===- AMDMemory.cpp - Buffers, and loads into workgroup memory -----------===//

#include "Chips.h"
#include "mlir/Dialect/AMDGPU/IR/AMDGPUDialect.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using program::Access;
using program::NodeId;
using program::noNode;
using program::Opcode;
using program::Queue;
using readers::Scalars;
using Place = Pointers::Place;

//===----------------------------------------------------------------------===//
// Buffers
//===----------------------------------------------------------------------===//

/// The view through a buffer resource. Lowering gives it the size of the
/// largest dimension times its stride, unless `validBytes` is not null.
static MemRefView openWindow(KernelReader &reader, MemRefView view,
                             Value validBytes, bool startsAtOffset) {
  program::Builder &builder = reader.builder;
  auto widen = [&](NodeId value) {
    return builder.resize(value, 64, /*isSigned=*/false);
  };
  NodeId count = builder.constant(view.dimensions.empty(), 64);
  for (auto [index, dimension] : llvm::enumerate(view.dimensions)) {
    NodeId span = builder.binary(Opcode::Mul, widen(dimension.size),
                                 widen(view.getStride(builder, index)));
    count = index == 0 ? span : builder.binary(Opcode::MaxU, count, span);
  }
  view.windowBytes = validBytes
                         ? widen(reader.getScalar(validBytes))
                         : readers::combineWith(builder, Opcode::Mul, count,
                                                view.elementBytes);
  if (startsAtOffset) {
    view.prefix.push_back(
        {view.getOffset(builder), noNode, builder.constant(view.elementBytes)});
    view.offset = 0;
    for (MemRefView::Axis &axis : view.axes)
      axis.start = builder.indexConstant(0);
  }
  return view;
}

static void readBufferCast(KernelReader &reader,
                           amdgpu::FatRawBufferCastOp op) {
  const MemRefView &from = reader.getView(op.getSource());
  if (!hasWholeBytes(op.getSource()) || from.windowBytes != noNode)
    return reader.skipOp(op);
  MemRefView view =
      openWindow(reader, from, op.getValidBytes(), op.getResetOffset());
  // Without the check, the memref's own bounds must be kept.
  if (!op.getBoundsCheck())
    view.windowBytes = noNode;
  reader.define(op, std::move(view));
}

/// Makes an access of `kind` with the `values` of `op`, which has a buffer. The
/// scalar offset is added after the check, on some chips, so it must be zero.
static void accessBuffer(KernelReader &reader, Operation *op,
                         const Place &place, Value scalarOffset,
                         Access::Kind kind, ValueRange values) {
  Type type = values.empty() ? op->getResult(0).getType() : values[0].getType();
  if (!isStorable(reader, type) ||
      (kind == Access::Kind::AtomicCompareExchange && !type.isIntOrFloat()))
    return reader.skipOp(op);
  if (scalarOffset &&
      reader.builder.getLiteral(reader.getScalar(scalarOffset)) != 0U)
    return reader.skipOp(op);
  Access form{kind};
  form.releases = form.acquires = false;
  Scalars read =
      accessValue(reader, place, type, form, reader.getInputs(values));
  if (op->getNumResults() != 0)
    reader.define(op->getResult(0), std::move(read));
}

template <typename Op>
static void accessRawBuffer(KernelReader &reader, Op op, Access::Kind kind,
                            ValueRange values) {
  if (!hasWholeBytes(op.getMemref()))
    return reader.skipOp(op);
  MemRefView view = reader.getView(op.getMemref());
  Scalars indices = reader.getIndices(op.getIndices());
  if (op.getBoundsCheck())
    view = openWindow(reader, std::move(view), {}, /*startsAtOffset=*/true);
  accessBuffer(
      reader, op,
      reader.pointers.locateRun(view, indices)
          .after(int32_t(op.getIndexOffset().value_or(0)) * view.elementBytes),
      op.getSgprOffset(), kind, values);
}

/// Bits 28 and 29 of the flags say whether RDNA checks the bounds, which CDNA
/// always does. A stride with bit 14 only tunes the cache.
static void readBufferResource(KernelReader &reader,
                               ROCDL::MakeBufferRsrcOp op) {
  program::Builder &builder = reader.builder;
  constexpr uint64_t addsLane = 1 << 23, unchecked = 2, swizzlesCache = 1 << 14;
  std::optional<uint64_t> flags =
      builder.getLiteral(reader.getScalar(op.getFlags()));
  std::optional<uint64_t> stride =
      builder.getLiteral(reader.getScalar(op.getStride()));
  Scalars pointer =
      reader.pointers.convert(op.getType(), reader.getScalars(op.getBase()));
  if (!flags || (*flags & addsLane) || !stride ||
      (stride != 0U && *stride / swizzlesCache != 1) ||
      pointer.size() <= Pointers::WindowBytes)
    return reader.skipOp(op);
  pointer[Pointers::WindowStart] = pointer[Pointers::Offset];
  if ((*flags >> 28 & 3) != unchecked)
    pointer[Pointers::WindowBytes] = builder.resize(
        reader.getScalar(op.getNumRecords()), 64, /*isSigned=*/false);
  reader.define(op, std::move(pointer));
}

static Place locateInResource(KernelReader &reader, Value resource,
                              Value offset) {
  return reader.pointers.locate(resource).after({reader.getScalar(offset),
                                                 noNode,
                                                 reader.builder.constant(1),
                                                 {/*isSigned=*/false}});
}

template <typename Op>
static void accessResource(KernelReader &reader, Op op, Access::Kind kind,
                           ValueRange values) {
  accessBuffer(reader, op,
               locateInResource(reader, op.getRsrc(), op.getOffset()),
               op.getSoffset(), kind, values);
}

static void addBuffers(OpTable &table) {
  using Kind = Access::Kind;
  table.add<amdgpu::FatRawBufferCastOp>(readBufferCast);
  table.add<amdgpu::RawBufferLoadOp>([](KernelReader &reader, auto op) {
    accessRawBuffer(reader, op, Kind::Read, {});
  });
  table.add<amdgpu::RawBufferStoreOp>([](KernelReader &reader, auto op) {
    accessRawBuffer(reader, op, Kind::Write, op->getOperands().take_front());
  });
  table.add<amdgpu::RawBufferAtomicFaddOp, amdgpu::RawBufferAtomicFmaxOp,
            amdgpu::RawBufferAtomicSmaxOp, amdgpu::RawBufferAtomicUminOp>(
      [](KernelReader &reader, auto op) {
        accessRawBuffer(reader, op, Kind::AtomicUpdate,
                        op->getOperands().take_front());
      });
  table.add<amdgpu::RawBufferAtomicCmpswapOp>(
      [](KernelReader &reader, auto op) {
        accessRawBuffer(reader, op, Kind::AtomicCompareExchange,
                        op->getOperands().take_front(2));
      });
  table.add<ROCDL::MakeBufferRsrcOp>(readBufferResource);
  table.add<ROCDL::RawPtrBufferLoadOp>([](KernelReader &reader, auto op) {
    accessResource(reader, op, Kind::Read, {});
  });
  table.add<ROCDL::RawPtrBufferStoreOp>([](KernelReader &reader, auto op) {
    accessResource(reader, op, Kind::Write, op->getOperands().take_front());
  });
  table.add<ROCDL::RawPtrBufferAtomicFaddOp, ROCDL::RawPtrBufferAtomicFmaxOp,
            ROCDL::RawPtrBufferAtomicSmaxOp, ROCDL::RawPtrBufferAtomicUminOp>(
      [](KernelReader &reader, auto op) {
        accessResource(reader, op, Kind::AtomicUpdate,
                       op->getOperands().take_front());
      });
  table.add<ROCDL::RawPtrBufferAtomicCmpSwap>(
      [](KernelReader &reader, auto op) {
        accessResource(reader, op, Kind::AtomicCompareExchange,
                       op->getOperands().take_front(2));
      });
}

//===----------------------------------------------------------------------===//
// Workgroup memory
//===----------------------------------------------------------------------===//

/// Each lane loads `bytes` from its own `source`. They land in the order of the
/// lanes, from the first lane's `target` on, each padded to 4 or 16 bytes.
static void loadIntoWorkgroup(KernelReader &reader, Operation *op,
                              const Place &source, Place target,
                              uint64_t bytes) {
  program::Builder &builder = reader.builder;
  if (!llvm::is_contained({1U, 2U, 4U, 12U, 16U}, bytes))
    return reader.skipOp(op);
  auto takeFromFirstLane = [&](NodeId &value) {
    if (!builder.getLiteral(value))
      value =
          builder.add(Opcode::BroadcastFirst, builder.getWidth(value), value);
  };
  takeFromFirstLane(target.base[Pointers::Offset]);
  for (program::Index &index : target.address.path)
    takeFromFirstLane(index.value);
  target = target.after({builder.position(program::Position::Lane), noNode,
                         builder.constant(bytes <= 4 ? 4 : 16)});
  accessBytes(reader, source, bytes,
              getQueuedForm(Access::Kind::Read, Queue::Loads));
  accessBytes(reader, target, std::max<uint64_t>(bytes, 4),
              getQueuedForm(Access::Kind::Write, Queue::Loads));
  builder.sync({program::Sync::Kind::Commit, Queue::Loads});
}

/// The size of a scalar or a vector without padding, or zero if it has none.
static uint64_t getPackedBytes(KernelReader &reader, Type type) {
  const readers::DataType &value = reader.getType(type);
  return value.holdsNumbers && !value.isLarge
             ? value.widths.size() * value.widths.front() / 8
             : 0;
}

static void readGather(KernelReader &reader, amdgpu::GatherToLDSOp op) {
  if (!hasWholeBytes(op.getSrc()) || !hasWholeBytes(op.getDst()))
    return reader.skipOp(op);
  const MemRefView &from = reader.getView(op.getSrc());
  uint64_t bytes = getPackedBytes(reader, op.getTransferType());
  loadIntoWorkgroup(
      reader, op,
      reader.pointers.locate(from, reader.getIndices(op.getSrcIndices()),
                             llvm::divideCeil(bytes, from.elementBytes)),
      reader.pointers.locateRun(reader.getView(op.getDst()),
                                reader.getIndices(op.getDstIndices())),
      bytes);
}

/// Each lane reads at its own address, and other lanes get the data.
static void readTransposed(KernelReader &reader, Operation *op,
                           const Place &place) {
  reader.builder.cooperate(program::Scope::Subgroup);
  defineUnknown(
      reader, op,
      readers::blend(
          reader.builder,
          accessBytes(reader, place,
                      getPackedBytes(reader, op->getResult(0).getType()),
                      {Access::Kind::Read})));
}

void gpu_validation::addAMDMemory(OpTable &table) {
  addBuffers(table);
  table.add<amdgpu::GatherToLDSOp>(readGather);
  // The offset counts on both sides.
  table.add<ROCDL::LoadToLDSOp, ROCDL::GlobalLoadLDSOp>(
      [](KernelReader &reader, auto op) {
        int32_t offset = op.getOffset();
        loadIntoWorkgroup(
            reader, op, reader.pointers.locate(op.getGlobalPtr()).after(offset),
            reader.pointers.locate(op.getLdsPtr()).after(offset), op.getSize());
      });
  table.add<ROCDL::RawPtrBufferLoadLdsOp>([](KernelReader &reader, auto op) {
    auto getBits = [&](Value value) {
      return reader.builder.getLiteral(reader.getScalar(value));
    };
    if (getBits(op.getSoffset()) != 0U || getBits(op.getOffset()) != 0U)
      return reader.skipOp(op);
    loadIntoWorkgroup(reader, op,
                      locateInResource(reader, op.getRsrc(), op.getVoffset()),
                      reader.pointers.locate(op.getLdsPtr()),
                      getBits(op.getSize()).value_or(0));
  });
  table.add<amdgpu::TransposeLoadOp>([](KernelReader &reader, auto op) {
    if (!hasWholeBytes(op.getSrc()))
      return reader.skipOp(op);
    readTransposed(
        reader, op,
        reader.pointers.locateRun(reader.getView(op.getSrc()),
                                  reader.getIndices(op.getSrcIndices())));
  });
  table.add<ROCDL::ds_read_tr4_b64, ROCDL::ds_read_tr6_b96,
            ROCDL::ds_read_tr8_b64, ROCDL::ds_read_tr16_b64>(
      [](KernelReader &reader, auto op) {
        readTransposed(reader, op, reader.pointers.locate(op.getPtr()));
      });
}
