//===- AMDWaves.cpp - Barriers, counters and lanes on AMD's chips ---------===//

#include "Chips.h"
#include "mlir/Dialect/AMDGPU/IR/AMDGPUDialect.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using program::NodeId;
using program::Opcode;
using program::Position;
using program::Queue;
using program::Scope;
using Half = program::Barrier::Half;

void gpu_validation::addFencedBarrier(KernelReader &reader,
                                      program::Barrier barrier) {
  MLIRContext *context = reader.kernel.op->getContext();
  bool isForAMD = context->getLoadedDialect<amdgpu::AMDGPUDialect>() ||
                  context->getLoadedDialect<ROCDL::ROCDLDialect>();
  if (isForAMD && barrier.releases &&
      reader.facts.describe(reader.kernel.op).loadsIntoWorkgroup)
    await(reader, Queue::Loads, 0, /*isPromised=*/false);
  reader.builder.barrier(std::move(barrier));
}

/// `s.barrier` only makes the waves wait. A fence or a counter must release
/// what they wrote, and workgroup memory has no cache that would need an
/// acquire.
static void addWaveBarrier(KernelReader &reader, Half half) {
  program::Barrier barrier{Scope::Workgroup, sharedMemory};
  barrier.releases = false;
  barrier.acquires = half != Half::Arrival;
  barrier.half = half;
  barrier.mayOrder = chipMemory;
  reader.builder.barrier(std::move(barrier));
}

/// The id -1 names the workgroup's barrier.
template <typename Op>
static void readHalfBarrier(KernelReader &reader, Op op, Half half) {
  if (!op.getIdAttr().getValue().isAllOnes())
    return reader.skipOp(op);
  addWaveBarrier(reader, half);
}

/// The counter of loads also counts plain ones, which the compiler may add,
/// drop and move. So a wait that leaves some in flight may complete more than
/// it says.
static void awaitLoads(KernelReader &reader, uint64_t newest) {
  await(reader, Queue::Loads, newest);
  if (newest != 0)
    await(reader, Queue::Loads, 0, /*isPromised=*/false);
}

static void awaitSharedMemory(KernelReader &reader, uint64_t newest) {
  if (newest != 0)
    return;
  program::Barrier fence{Scope::Invocation, sharedMemory};
  fence.acquires = false;
  reader.builder.barrier(std::move(fence));
}

/// Whether all the targets of `op` are of the gfx9 family, and it has some.
static bool isBuiltForGfx9(Operation *op) {
  auto module = op->getParentOfType<gpu::GPUModuleOp>();
  return module && module.getTargetsAttr() &&
         llvm::all_of(module.getTargetsAttr(), [](Attribute target) {
           auto chip = dyn_cast<ROCDL::ROCDLTargetAttr>(target);
           return chip && chip.getChip().starts_with("gfx9");
         });
}

/// Only gfx9 and gfx10 load into workgroup memory, and they keep that counter
/// in the same bits. The counter of workgroup memory has bits 8 to 11 on gfx9,
/// 8 to 13 on gfx10, and 4 to 9 on gfx11 (AMDGPU's operand syntax, "waitcnt").
static void readPackedWait(KernelReader &reader, Operation *op, uint64_t bits) {
  constexpr uint64_t noWait = 63;
  if (uint64_t loads = (bits & 0xf) | (bits >> 10 & 0x30); loads != noWait)
    awaitLoads(reader, loads);
  awaitSharedMemory(reader, bits & (isBuiltForGfx9(op) ? 0xf00 : 0x3ff0));
}

/// Adds to the second operand how many of the lanes below this one are in the
/// first, which is the low or the high half of a mask.
static void readLaneCount(KernelReader &reader, Operation *op, bool isHigh) {
  program::Builder &builder = reader.builder;
  NodeId lane = builder.position(Position::Lane);
  NodeId low = readers::combineWith(builder, Opcode::MinU, lane, 32);
  NodeId count = isHigh ? builder.binary(Opcode::Sub, lane, low) : low;
  NodeId mask = reader.getScalar(op->getOperand(0));
  if (builder.getLiteral(mask) != UINT32_MAX)
    count = builder.add(
        Opcode::CountOnes, 32,
        readers::combine(builder, Opcode::And,
                         readers::getLanesBelow(builder, count)[0], mask));
  defineResized(reader, op,
                readers::combine(builder, Opcode::Add, count,
                                 reader.getScalar(op->getOperand(1))));
}

static void readWaveBallot(KernelReader &reader, Operation *op) {
  readers::Scalars words =
      readers::ballot(reader.builder, reader.getScalar(op->getOperand(0)));
  defineResized(reader, op, readers::repack(reader.builder, words, 64).front());
}

static void readFirstLane(KernelReader &reader, Operation *op) {
  reader.mapElements(op, [&](const readers::Scalars &in) {
    return reader.builder.add(Opcode::BroadcastFirst,
                              reader.builder.getWidth(in[0]), in[0]);
  });
}

/// `ds_bpermute` reads the lane that an offset in bytes names, and gives zero
/// for one that is not active. On RDNA it cannot reach the other half of a wave
/// of 64, so such a value stays unknown.
static void readPermute(KernelReader &reader, Operation *op) {
  program::Builder &builder = reader.builder;
  NodeId lane = builder.position(Position::Lane);
  NodeId source = readers::combine(
      builder, Opcode::RemU,
      readers::combineWith(builder, Opcode::ShrU,
                           reader.getScalar(op->getOperand(0)), 2),
      builder.position(Position::SubgroupSize));
  NodeId isActive = readers::containsLane(
      builder, readers::ballot(builder, builder.constant(1, 1)), source);
  NodeId value = reader.getScalar(op->getOperand(1));
  NodeId read = readers::shuffle(builder, program::ShuffleKind::Index, value,
                                 builder.select(isActive, source, lane));
  NodeId isNear = readers::combineWith(
      builder, Opcode::LessU, builder.binary(Opcode::Xor, source, lane), 32);
  defineResized(reader, op,
                builder.select(
                    isNear, builder.select(isActive, read, builder.constant(0)),
                    builder.add(Opcode::Unknown, 32, read)));
}

/// The functions of ROCm's device library that take an axis.
static bool readAxisCall(KernelReader &reader, Operation *call,
                         StringRef name) {
  auto x = llvm::StringSwitch<std::optional<Position>>(name)
               .Case("get_local_id", Position::LocalX)
               .Case("get_group_id", Position::GroupX)
               .Case("get_local_size", Position::SizeX)
               .Case("get_num_groups", Position::GroupCountX)
               .Default(std::nullopt);
  if (!x || !hasSignature(call, "i", "i"))
    return false;
  uint64_t axis =
      reader.builder.getLiteral(reader.getScalar(call->getOperand(0)))
          .value_or(3);
  if (axis < 3)
    defineResized(reader, call,
                  reader.builder.position(
                      static_cast<Position>(llvm::to_underlying(*x) + axis)));
  return axis < 3;
}

bool gpu_validation::readAMDCall(KernelReader &reader, Operation *call,
                                 StringRef name) {
  program::Builder &builder = reader.builder;
  auto [stem, axis] = name.split(".id.");
  if ((stem == "workitem" || stem == "workgroup") &&
      llvm::is_contained({"x", "y", "z"}, axis) &&
      hasSignature(call, "", "i")) {
    Position x = stem == "workitem" ? Position::LocalX : Position::GroupX;
    defineResized(reader, call,
                  builder.position(static_cast<Position>(
                      llvm::to_underlying(x) + axis.front() - 'x')));
  } else if (name == "s.barrier" && hasSignature(call, "")) {
    addWaveBarrier(reader, Half::Both);
  } else if (name == "s.waitcnt" && hasSignature(call, "i")) {
    std::optional<uint64_t> bits =
        builder.getLiteral(reader.getScalar(call->getOperand(0)));
    if (!bits)
      return false;
    readPackedWait(reader, call, *bits);
  } else if (name.starts_with("mbcnt.") && hasSignature(call, "ii", "i")) {
    readLaneCount(reader, call, name == "mbcnt.hi");
  } else if (name.starts_with("ballot") && hasSignature(call, "i", "i")) {
    readWaveBallot(reader, call);
  } else if (name.starts_with("readfirstlane") &&
             hasSignature(call, "n", "n")) {
    readFirstLane(reader, call);
  } else if (name == "ds.bpermute" && hasSignature(call, "ii", "i")) {
    readPermute(reader, call);
  } else if (name.starts_with("mfma.") || name.starts_with("wmma.")) {
    builder.cooperate(Scope::Subgroup);
    defineUnknown(reader, call, reader.getInputs(call->getOperands()));
  } else if (name.starts_with("sched.") || name == "iglp.opt" ||
             name == "s.setprio" || name == "s.sleep") {
    defineUnknown(reader, call, {});
  } else {
    return readAxisCall(reader, call, name);
  }
  return true;
}

void gpu_validation::addAMDWaves(OpTable &table) {
  table.add<ROCDL::SBarrierOp>(
      [](KernelReader &reader, auto) { addWaveBarrier(reader, Half::Both); });
  table.add<ROCDL::BarrierSignalOp>([](KernelReader &reader, auto op) {
    readHalfBarrier(reader, op, Half::Arrival);
  });
  table.add<ROCDL::BarrierWaitOp>([](KernelReader &reader, auto op) {
    readHalfBarrier(reader, op, Half::Wait);
  });
  table.add<amdgpu::MemoryCounterWaitOp>([](KernelReader &reader, auto op) {
    // Before gfx10, stores are counted with the loads.
    if (op.getStore())
      await(reader, Queue::Loads, 0, /*isPromised=*/false);
    if (op.getLoad())
      awaitLoads(reader, *op.getLoad());
    awaitSharedMemory(reader, op.getDs().value_or(1));
  });
  table.add<ROCDL::SWaitcntOp>([](KernelReader &reader, auto op) {
    readPackedWait(reader, op, op.getBitfield());
  });
  table.add<ROCDL::WaitLoadcntOp>(
      [](KernelReader &reader, auto op) { awaitLoads(reader, op.getCount()); });
  table.add<ROCDL::WaitDscntOp>([](KernelReader &reader, auto op) {
    awaitSharedMemory(reader, op.getCount());
  });
  // No proof rests on these, and `s.barrier` excuses what they may order.
  table.addPlain<ROCDL::WaitStorecntOp, ROCDL::WaitExpcntOp>(
      [](KernelReader &, Operation *) {});
  constexpr bool highHalf = true;
  table.addPlain<ROCDL::MbcntLoOp>(readWith(readLaneCount, !highHalf));
  table.addPlain<ROCDL::MbcntHiOp>(readWith(readLaneCount, highHalf));
  table.addPlain<ROCDL::DsBpermuteOp>(readPermute);
  table.addPlain<ROCDL::BallotOp>(readWaveBallot);
  table.addPlain<ROCDL::ReadfirstlaneOp>(readFirstLane);
  table.add<ROCDL::ReadlaneOp>([](KernelReader &reader, auto op) {
    reader.mapElements(op, [&](const readers::Scalars &in) {
      return readers::broadcast(reader.builder, in[0], in[1]);
    });
  });
}
