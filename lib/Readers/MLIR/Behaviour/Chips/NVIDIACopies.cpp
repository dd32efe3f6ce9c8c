//===- NVIDIACopies.cpp - cp.async, and bulk copies -----------------------===//

#include "Chips.h"
#include "gpu-validation/Readers/MLIR/Layout.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using program::NodeId;
using program::Opcode;
using program::Queue;
using program::Sync;
using AccessKind = program::Access::Kind;
using Place = Pointers::Place;

/// Both sides of a copy are aligned to its size, or to 16 bytes if it is
/// larger.
static program::Access alignTo(uint64_t bytes, program::Access form) {
  form.alignmentBytes = llvm::MinAlign(bytes, 16);
  return form;
}

//===----------------------------------------------------------------------===//
// cp.async
//===----------------------------------------------------------------------===//

void gpu_validation::copyAsynchronously(KernelReader &reader,
                                        const Place &target,
                                        const Place &source,
                                        const Place &firstUnit, uint64_t count,
                                        uint32_t unit, NodeId present) {
  program::Builder &builder = reader.builder;
  program::Access read = getQueuedForm(AccessKind::Read, Queue::Copies);
  NodeId given = present != program::noNode ? present : builder.constant(count);
  builder.beginIf(readers::combineWith(builder, Opcode::Equal, given, count));
  accessBytes(reader, source, count * unit, alignTo(count * unit, read));
  if (present != program::noNode) {
    builder.beginElse();
    accessRun(reader, firstUnit, given, unit, read);
  }
  builder.end();
  accessBytes(
      reader, target, count * unit,
      alignTo(count * unit, getQueuedForm(AccessKind::Write, Queue::Copies)));
}

static NodeId getPresent(KernelReader &reader, Value count) {
  return count ? reader.getScalar(count) : program::noNode;
}

static void readMemRefCopy(KernelReader &reader, nvgpu::DeviceAsyncCopyOp op) {
  const MemRefView *from = reader.get(op.getSrc()).view;
  const MemRefView *to = reader.get(op.getDst()).view;
  uint64_t count = op.getDstElements().getLimitedValue(UINT16_MAX);
  if (!from || !to || !hasWholeBytes(op.getDst()))
    return reader.skipOp(op);
  readers::Scalars indices = reader.getIndices(op.getSrcIndices());
  Pointers &pointers = reader.pointers;
  copyAsynchronously(
      reader,
      pointers.locate(*to, reader.getIndices(op.getDstIndices()), count),
      pointers.locate(*from, indices, count),
      pointers.locateRun(*from, indices), count, to->elementBytes,
      getPresent(reader, op.getSrcElements()));
  defineUnknown(reader, op, {});
}

static void copyPointers(KernelReader &reader, Value target, Value source,
                         uint32_t bytes, Value present) {
  Place from = reader.pointers.locate(source);
  copyAsynchronously(reader, reader.pointers.locate(target), from, from, bytes,
                     /*unit=*/1, getPresent(reader, present));
}

static void readCommit(KernelReader &reader, Operation *op, Queue queue) {
  reader.builder.sync({Sync::Kind::Commit, queue});
  defineUnknown(reader, op, {});
}

bool gpu_validation::readNVIDIACopyCall(KernelReader &reader, Operation *call,
                                        StringRef name) {
  if (!name.consume_front("cp.async."))
    return false;
  if ((name == "commit.group" || name == "wait.all") &&
      hasSignature(call, "")) {
    readCommit(reader, call, Queue::Copies);
    if (name == "wait.all")
      await(reader, Queue::Copies, 0);
    return true;
  }
  if (name == "wait.group" && hasSignature(call, "i")) {
    std::optional<uint64_t> newest =
        reader.builder.getLiteral(reader.getScalar(call->getOperand(0)));
    if (newest)
      await(reader, Queue::Copies, *newest);
    return newest.has_value();
  }
  bool isPartial = name.consume_back(".s");
  uint8_t bytes = 0;
  if ((!name.consume_front("ca.shared.global.") &&
       !name.consume_front("cg.shared.global.")) ||
      name.getAsInteger(10, bytes) ||
      !hasSignature(call, isPartial ? "ppi" : "pp"))
    return false;
  copyPointers(reader, call->getOperand(0), call->getOperand(1), bytes,
               isPartial ? call->getOperand(2) : Value());
  return true;
}

//===----------------------------------------------------------------------===//
// Bulk copies
//===----------------------------------------------------------------------===//

/// Accesses the global side of a bulk copy. With no pointer, it is the tensor
/// behind a tensor map, which only the host knows.
static void accessBulkBuffer(KernelReader &reader, Value pointer, NodeId bytes,
                             const program::Access &form) {
  if (pointer)
    accessRun(reader, reader.pointers.locate(pointer), bytes, 1,
              alignTo(16, form));
  else
    readers::touchUnread(reader.builder, program::Space::Buffer,
                         KernelReader::Cause::TensorLayout, {}, "tensor map");
}

static void loadInBulk(KernelReader &reader, Operation *op, const Place &tile,
                       Value source, NodeId bytes, const Place &barrier) {
  accessBulkBuffer(reader, source, bytes,
                   getQueuedForm(AccessKind::Read, Queue::Deliveries));
  accessRun(reader, tile, bytes, 1,
            alignTo(16, getQueuedForm(AccessKind::Write, Queue::Deliveries)));
  stepBarrier(reader, op, barrier, {Sync::Kind::Deliver, Queue::Deliveries},
              bytes);
}

static void storeInBulk(KernelReader &reader, const Place &tile, Value target,
                        NodeId bytes) {
  accessRun(reader, tile, bytes, 1,
            alignTo(16, getQueuedForm(AccessKind::Read, Queue::BulkReads)));
  accessBulkBuffer(reader, target, bytes,
                   getQueuedForm(AccessKind::Write, Queue::BulkWrites));
}

/// The size of the box that a tensor map moves, which fills `tile` from its
/// first element on whatever its strides are. It is none if that is not known.
static NodeId getBoxBytes(KernelReader &reader, Value tile, Value map) {
  MemRefType box =
      cast<nvgpu::TensorMapDescriptorType>(map.getType()).getTensor();
  std::optional<int64_t> count =
      box.hasStaticShape()
          ? getSpan(MemRefType::get(box.getShape(), box.getElementType()))
          : std::nullopt;
  const MemRefView *view = reader.get(tile).view;
  if (!view || !count || *count > UINT16_MAX * 16 || !hasWholeBytes(tile))
    return program::noNode;
  return readers::getSizeConstant(reader.builder, *count * view->elementBytes);
}

static void readTensorLoad(KernelReader &reader, nvgpu::TmaAsyncLoadOp op) {
  NodeId bytes = getBoxBytes(reader, op.getDst(), op.getTensorMapDescriptor());
  if (bytes == program::noNode || op.getMulticastMask())
    return reader.skipOp(op);
  emitIf(reader, op.getPredicate(), [&] {
    reader.builder.add(Opcode::Use, 0, reader.getInputs(op.getCoordinates()));
    loadInBulk(reader, op,
               reader.pointers.locateRun(reader.getView(op.getDst())), {},
               bytes, locateBarrier(reader, op.getBarriers(), op.getMbarId()));
  });
}

static void readTensorStore(KernelReader &reader, nvgpu::TmaAsyncStoreOp op) {
  NodeId bytes = getBoxBytes(reader, op.getSrc(), op.getTensorMapDescriptor());
  if (bytes == program::noNode)
    return reader.skipOp(op);
  emitIf(reader, op.getPredicate(), [&] {
    reader.builder.add(Opcode::Use, 0, reader.getInputs(op.getCoordinates()));
    storeInBulk(reader, reader.pointers.locateRun(reader.getView(op.getSrc())),
                {}, bytes);
  });
}

/// After lowering, only the tensor map knows the size of its box, and the
/// kernel sees only the map's address. So the size is none unless the op states
/// it.
static NodeId getStatedBytes(KernelReader &reader, Operation *op) {
  auto bytes = op->getAttrOfType<IntegerAttr>("gpu_validation.box_bytes");
  return bytes ? reader.builder.constant(
                     bytes.getValue().getLimitedValue(UINT32_MAX))
               : program::noNode;
}

static void
readLoweredTensorLoad(KernelReader &reader,
                      NVVM::CpAsyncBulkTensorGlobalToSharedClusterOp op) {
  NodeId bytes = getStatedBytes(reader, op);
  if (bytes == program::noNode || op.getMulticastMask() || op.getGroup())
    return reader.skipOp(op);
  emitIf(reader, op.getPredicate(), [&] {
    reader.builder.add(Opcode::Use, 0, reader.getInputs(op.getCoordinates()));
    loadInBulk(reader, op, reader.pointers.locate(op.getDstMem()), {}, bytes,
               reader.pointers.locate(op.getMbar()));
  });
}

static void
readLoweredTensorStore(KernelReader &reader,
                       NVVM::CpAsyncBulkTensorSharedCTAToGlobalOp op) {
  NodeId bytes = getStatedBytes(reader, op);
  if (bytes == program::noNode)
    return reader.skipOp(op);
  emitIf(reader, op.getPredicate(), [&] {
    reader.builder.add(Opcode::Use, 0, reader.getInputs(op.getCoordinates()));
    storeInBulk(reader, reader.pointers.locate(op.getSrcMem()), {}, bytes);
  });
}

static void addBulkCopies(OpTable &table) {
  constexpr bool anyType = true;
  table.add<nvgpu::TmaAsyncLoadOp>(readTensorLoad, anyType);
  table.add<nvgpu::TmaAsyncStoreOp>(readTensorStore, anyType);
  table.add<NVVM::CpAsyncBulkTensorGlobalToSharedClusterOp>(
      readLoweredTensorLoad);
  table.add<NVVM::CpAsyncBulkTensorSharedCTAToGlobalOp>(readLoweredTensorStore);
  table.add<NVVM::CpAsyncBulkGlobalToSharedClusterOp>(
      [](KernelReader &reader, auto op) {
        if (op.getMulticastMask())
          return reader.skipOp(op);
        loadInBulk(reader, op, reader.pointers.locate(op.getDstMem()),
                   op.getSrcMem(), reader.getScalar(op.getSize()),
                   reader.pointers.locate(op.getMbar()));
      });
  table.add<NVVM::CpAsyncBulkSharedCTAToGlobalOp>(
      [](KernelReader &reader, auto op) {
        if (op.getByteMask())
          return reader.skipOp(op);
        storeInBulk(reader, reader.pointers.locate(op.getSrcMem()),
                    op.getDstMem(), reader.getScalar(op.getSize()));
      });
  table.add<NVVM::CpAsyncBulkCommitGroupOp>([](KernelReader &reader, auto op) {
    readCommit(reader, op, Queue::BulkReads);
    readCommit(reader, op, Queue::BulkWrites);
  });
  table.add<NVVM::CpAsyncBulkWaitGroupOp>([](KernelReader &reader, auto op) {
    await(reader, Queue::BulkReads, op.getGroup());
    if (!op.getRead())
      await(reader, Queue::BulkWrites, op.getGroup());
  });
}

void gpu_validation::addNVIDIACopies(OpTable &table) {
  constexpr bool anyType = true;
  table.add<nvgpu::DeviceAsyncCopyOp>(readMemRefCopy, anyType);
  table.add<NVVM::CpAsyncOp>([](KernelReader &reader, auto op) {
    copyPointers(reader, op.getDst(), op.getSrc(), op.getSize(),
                 op.getCpSize());
  });
  // Lowering ignores the tokens of both these ops.
  table.addPlain<nvgpu::DeviceAsyncCreateGroupOp, NVVM::CpAsyncCommitGroupOp>(
      readWith(readCommit, Queue::Copies), anyType);
  table.add<nvgpu::DeviceAsyncWaitOp>(
      [](KernelReader &reader, auto op) {
        await(reader, Queue::Copies, op.getNumGroups().value_or(0));
      },
      anyType);
  table.add<NVVM::CpAsyncWaitGroupOp>([](KernelReader &reader, auto op) {
    await(reader, Queue::Copies, op.getN());
  });
  addBulkCopies(table);
}
