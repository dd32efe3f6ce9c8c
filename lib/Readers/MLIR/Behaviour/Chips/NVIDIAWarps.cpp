//===- NVIDIAWarps.cpp - What the lanes of a warp do together -------------===//

#include "Chips.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using program::NodeId;
using program::Opcode;
using program::Position;
using program::Scope;
using readers::Scalars;

static bool namesAllLanes(KernelReader &reader, Value mask) {
  return !mask ||
         reader.builder.getLiteral(reader.getScalar(mask)) == UINT32_MAX;
}

/// The lanes of `mask`, which may be null for all, wait for each other.
static void gatherLanes(KernelReader &reader, Value mask) {
  reader.builder.cooperate(Scope::Subgroup,
                           mask ? reader.getScalar(mask)
                                : reader.builder.constant(UINT32_MAX));
}

/// A barrier for only some lanes is not read.
static void readWarpBarrier(KernelReader &reader, Operation *op) {
  if (!namesAllLanes(reader, op->getOperand(0)))
    return reader.skipOp(op);
  gatherLanes(reader, {});
  reader.builder.barrier({Scope::Subgroup, chipMemory, Scope::Subgroup});
}

/// The operands are a mask, the value, an offset, and a word with a limit and a
/// mask of segments. A lane whose source is out of range keeps its own value
/// (PTX ISA, "shfl.sync").
static void readWarpShuffle(KernelReader &reader, Operation *op,
                            NVVM::ShflKind kind) {
  program::Builder &builder = reader.builder;
  auto apply = [&](Opcode opcode, NodeId left, NodeId right) {
    return readers::combine(builder, opcode, left, right);
  };
  auto getField = [&](unsigned operand, unsigned first) {
    return readers::extractBits(builder,
                                reader.getScalar(op->getOperand(operand)),
                                builder.constant(first), builder.constant(5),
                                /*isSigned=*/false);
  };
  gatherLanes(reader, op->getOperand(0));
  NodeId lane = builder.position(Position::Lane), offset = getField(2, 0);
  NodeId segments = getField(3, 8), within = builder.invert(segments);
  NodeId lowest = apply(Opcode::And, lane, segments);
  NodeId limit =
      apply(Opcode::Or, lowest, apply(Opcode::And, getField(3, 0), within));
  NodeId source =
      kind == NVVM::ShflKind::idx
          ? apply(Opcode::Or, lowest, apply(Opcode::And, offset, within))
          : apply(kind == NVVM::ShflKind::up     ? Opcode::Sub
                  : kind == NVVM::ShflKind::down ? Opcode::Add
                                                 : Opcode::Xor,
                  lane, offset);
  NodeId isInRange = builder.invert(kind == NVVM::ShflKind::up
                                        ? apply(Opcode::LessS, source, limit)
                                        : apply(Opcode::LessS, limit, source));
  Scalars results{readers::shuffle(builder, program::ShuffleKind::Index,
                                   reader.getScalar(op->getOperand(1)),
                                   builder.select(isInRange, source, lane))};
  if (!op->getResult(0).getType().isIntOrFloat())
    results.push_back(isInRange);
  reader.define(op->getResult(0), std::move(results));
}

/// The operands are a mask and a predicate.
static void readWarpVote(KernelReader &reader, Operation *op,
                         NVVM::VoteSyncKind kind) {
  program::Builder &builder = reader.builder;
  gatherLanes(reader, op->getOperand(0));
  NodeId predicate = reader.getScalar(op->getOperand(1));
  auto getLanes = [&](NodeId test) {
    return readers::combine(builder, Opcode::And,
                            builder.add(Opcode::Ballot, 32, test),
                            reader.getScalar(op->getOperand(0)));
  };
  auto isTrueInAny = [&](NodeId test) {
    return namesAllLanes(reader, op->getOperand(0))
               ? readers::vote(builder, test, /*needsAll=*/false)
               : readers::isNonZero(builder, getLanes(test));
  };
  if (kind == NVVM::VoteSyncKind::ballot)
    return defineResized(reader, op, getLanes(predicate));
  if (kind == NVVM::VoteSyncKind::any)
    return defineResized(reader, op, isTrueInAny(predicate));
  NodeId fails = isTrueInAny(builder.invert(predicate));
  if (kind == NVVM::VoteSyncKind::uni)
    fails = builder.binary(Opcode::And, fails, isTrueInAny(predicate));
  defineResized(reader, op, builder.invert(fails));
}

/// The lanes of `mask` combine their `value` in a way that is not followed.
static void readWarpExchange(KernelReader &reader, Operation *op, Value mask,
                             Value value) {
  gatherLanes(reader, mask);
  defineUnknown(reader, op, reader.getScalars(value));
}

bool gpu_validation::readNVIDIAWarpCall(KernelReader &reader, Operation *call,
                                        StringRef name) {
  if (name == "bar.warp.sync" && hasSignature(call, "i")) {
    readWarpBarrier(reader, call);
  } else if (name == "activemask" && hasSignature(call, "", "i")) {
    // Lanes that the program keeps together may still run apart.
    defineUnknown(reader, call, {});
  } else if (name.consume_front("shfl.sync.")) {
    auto kind = NVVM::symbolizeShflKind(name.split('.').first);
    if (!kind || !hasSignature(call, "inii", "*"))
      return false;
    readWarpShuffle(reader, call, *kind);
  } else if (name.consume_front("vote.") && name.consume_back(".sync")) {
    auto kind = NVVM::symbolizeVoteSyncKind(name);
    if (!kind || !hasSignature(call, "ii", "i"))
      return false;
    readWarpVote(reader, call, *kind);
  } else {
    return false;
  }
  return true;
}

void gpu_validation::addNVIDIAWarps(OpTable &table) {
  table.addPlain<NVVM::SyncWarpOp>(readWarpBarrier);
  table.add<NVVM::ShflOp>([](KernelReader &reader, auto op) {
    readWarpShuffle(reader, op, op.getKind());
  });
  table.add<NVVM::VoteSyncOp>([](KernelReader &reader, auto op) {
    readWarpVote(reader, op, op.getKind());
  });
  table.add<NVVM::ReduxOp>([](KernelReader &reader, auto op) {
    readWarpExchange(reader, op, op.getMaskAndClamp(), op.getVal());
  });
  table.add<NVVM::MatchSyncOp>([](KernelReader &reader, auto op) {
    readWarpExchange(reader, op, op.getThreadMask(), op.getVal());
  });
  // PTX promises one lane, and the same each time. This takes it to be the
  // first.
  table.add<NVVM::ElectSyncOp>([](KernelReader &reader, auto op) {
    if (!namesAllLanes(reader, op.getMembermask()))
      return reader.skipOp(op);
    gatherLanes(reader, {});
    reader.define(op, reader.builder.add(Opcode::Elect, 1, {}));
  });
}
