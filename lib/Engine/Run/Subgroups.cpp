//===- Subgroups.cpp - Operations between the lanes of a subgroup ---------===//
//
// Subgroups are taken to be consecutive runs of the local index, of which only
// the last may be partly filled. Vulkan does not promise that, but correct code
// in the field relies on it.
//
//===----------------------------------------------------------------------===//

#include "Interpreter.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using program::Reduction;
using program::ShuffleKind;
using Kind = Symbol::Kind;

Lanes Interpreter::getLaneIds() {
  unsigned size = trace.getSubgroupSize();
  return lanes.generate([&](unsigned lane) { return lane & (size - 1); });
}

/// For each lane, the lowest lane of `mask` in its subgroup.
Lanes Interpreter::getFirstLanes(Mask mask) {
  unsigned size = trace.getSubgroupSize(), first = 0;
  return lanes.generate([&](unsigned lane) {
    if (lane % size == 0) {
      unsigned end = std::min(lane + size, lanes.size());
      for (first = lane; first + 1 != end && !mask[first];)
        ++first;
    }
    return first % size;
  });
}

Expr Interpreter::makeCollective(Expr value, unsigned neighbours,
                                 LaneRange range, Guard guard) {
  bool isUniform = trace.isWholeWorkgroup() && neighbours >= lanes.size();
  return algebra.makeSymbol(
      Kind::Collective, neighbours,
      {value, trace.guards.getCondition(guard, Guard())}, range,
      {isUniform ? Level::Workgroup : Level::Lane, FromSubgroup});
}

/// Whether the mask of `guard` alone tells which lanes of a subgroup are
/// active.
bool Interpreter::knowsActiveLanes(Guard guard) const {
  return guard.hasUniformFacts() && !(iteration && iteration->isSplit);
}

/// The lanes of `guard` whose `source` may be missing, or not active.
Mask Interpreter::findIdleSources(Expr source, Guard guard) {
  if (iteration && iteration->isSplit)
    return guard.mask;
  unsigned size = trace.getSubgroupSize();
  if (!source.isConcrete()) {
    Lanes last = lanes.generate([&](unsigned lane) {
      return std::min(size, lanes.size() - (lane - lane % size)) - 1;
    });
    bool isSafe = trace.keepsSubgroupsWhole(guard.mask) &&
                  trace.keepsSubgroupsWhole(guard.facts) &&
                  trace.prover.provesAtMost(0, source, guard) &&
                  trace.prover.provesAtMost(source, last, guard);
    return isSafe ? 0 : guard.mask;
  }
  // Whoever passes `lane < n` knows that the lanes below have passed it too.
  SmallVector<Expr> rooms;
  bool isOrdered = true;
  for (Expr condition : getConditions(guard.facts)) {
    if (trace.keepsSubgroupsWhole(trace.guards.assume({}, condition).facts))
      continue;
    const Symbol *test = Algebra::getLiteral(condition).first;
    isOrdered &= test && test->kind == Kind::AtLeastZero &&
                 Expr(test->operands[0].sum, 0).isUniform();
    algebra.addInequalities(condition, rooms);
  }
  return lanes.generate([&](unsigned lane) {
    int64_t from = source.rest[lane], other = lane - lane % size + from;
    if (!guard.mask[lane] || other == lane)
      return false;
    return from < 0 || from >= size || other >= lanes.size() ||
           !guard.mask[other] || !isOrdered ||
           llvm::any_of(
               rooms,
               [&](Expr room) { return room.rest[other] < room.rest[lane]; });
  });
}

/// The lanes in `idle` may get any value.
Expr Interpreter::shuffle(Expr value, Expr source, unsigned width, Mask idle) {
  unsigned size = trace.getSubgroupSize();
  LaneRange known = algebra.getLaneRange(value);
  LaneRange any = Algebra::getRangeOfWidth(width);
  auto permute = [&](Lanes numbers, int64_t whole, int64_t otherwise) {
    return lanes.generate([&](unsigned lane) {
      int64_t from = source.rest[lane], base = lane & ~(size - 1);
      if (idle[lane])
        return otherwise;
      if (!source.isConcrete())
        return whole;
      bool exists = from >= 0 && from < size && base + from < lanes.size();
      return numbers[exists ? base + from : lane];
    });
  };
  // The terms are the same in the lane that is read.
  if (idle == 0 && Expr(value.sum, 0).isUniform() &&
      (source.isConcrete() || value.isUniform()))
    return {value.sum, permute(value.rest, value.rest.offset, 0)};
  LaneRange range = {
      permute(known.low, known.low.getLow(), any.low.offset),
      permute(known.high, known.high.getHigh(), any.high.offset)};
  bool isUniform = trace.isWholeWorkgroup() && lanes.size() <= size &&
                   source.isUniform() && idle == 0;
  return algebra.makeSymbol(
      Kind::Shuffled, size, {value, source}, range,
      {isUniform ? Level::Workgroup : Level::Lane, FromSubgroup});
}

Expr Interpreter::runShuffle(NodeId id, Guard guard) {
  const Node &node = program[id];
  Expr amount = read(values[node.operands[1]], program[node.operands[1]].width,
                     /*isSigned=*/false, guard);
  Expr source = amount;
  switch (static_cast<ShuffleKind>(node.datum)) {
  case ShuffleKind::Index:
    break;
  case ShuffleKind::Xor:
    source = getBits({Opcode::Xor, 32, false, {node.operands[1]}}, getLaneIds(),
                     amount, guard);
    break;
  case ShuffleKind::Up:
    source = algebra.subtract(getLaneIds(), amount);
    break;
  case ShuffleKind::Down:
    source = algebra.add(getLaneIds(), amount);
    break;
  case ShuffleKind::Rotate:
    source = algebra.remainder(algebra.add(getLaneIds(), amount),
                               trace.getSubgroupSize());
    break;
  }
  Mask idle = findIdleSources(source, guard);
  Expr result;
  if (isNeeded(id))
    result = shuffle(values[node.operands[0]], source, node.width, idle);
  Event &event = record(Event::Kind::Shuffle, id, guard, source);
  event.operands = keep({amount, idle});
  event.results = keep(result);
  return result;
}

Expr Interpreter::runBallot(const Node &node, Guard guard) {
  unsigned size = trace.getSubgroupSize(), firstBit = 32 * node.datum;
  if (firstBit >= size)
    return 0;
  unsigned bits = std::min(32U, size - firstBit);
  Expr vote = values[node.operands.front()];
  if (!vote.isConcrete() || !knowsActiveLanes(guard) ||
      !trace.isWholeWorkgroup())
    return makeCollective(vote, size, Algebra::getRangeOfWidth(bits), guard);
  uint32_t word = 0;
  return lanes.generate([&](unsigned lane) {
    if (lane % size == 0) {
      word = 0;
      for (unsigned bit = 0; bit != bits; ++bit)
        if (unsigned voter = lane + firstBit + bit;
            voter < lanes.size() && guard.mask[voter] && vote.rest[voter])
          word |= 1U << bit;
    }
    return static_cast<int32_t>(word);
  });
}

static uint64_t getIdentity(Opcode combiner, unsigned width) {
  switch (combiner) {
  case Opcode::Mul:
    return 1;
  case Opcode::And:
  case Opcode::MinU:
    return llvm::maxUIntN(width);
  case Opcode::MinS:
    return llvm::maxIntN(width);
  case Opcode::MaxS:
    return uint64_t(1) << (width - 1);
  default:
    return 0;
  }
}

Expr Interpreter::runReduction(const Node &node, Guard guard) {
  const Reduction &reduction = program.reductions[node.datum];
  bool isWhole = reduction.kind == Reduction::Kind::Whole;
  bool isOverWorkgroup = reduction.scope != program::Scope::Subgroup;
  unsigned size = isOverWorkgroup ? lanes.size() : trace.getSubgroupSize();
  Expr value = values[node.operands[0]];
  LaneRange range = Algebra::getRangeOfWidth(node.width);
  if (isOverWorkgroup && !trace.isWholeWorkgroup())
    return algebra.makeSymbol(Kind::Collective, size, {value, 1}, range,
                              {Level::Workgroup, FromSubgroup});
  if (node.operands.size() > 1 && node.operands[1] != noNode) {
    Expr cluster = values[node.operands[1]];
    if (!cluster.isConstant() || cluster.rest.offset < 1)
      return makeCollective(value, 1, range, guard);
    size = std::min<int64_t>(size, cluster.rest.offset);
  }
  bool isIdempotent = !llvm::is_contained(
      {Opcode::Add, Opcode::Mul, Opcode::Xor, Opcode::Opaque},
      reduction.combiner);
  if (isWhole && isIdempotent && value.isUniform())
    return value;

  if (!value.isConcrete() || !knowsActiveLanes(guard) || node.width > 32 ||
      reduction.combiner == Opcode::Opaque || !trace.isWholeWorkgroup()) {
    Range each = algebra.getRange(value, guard.mask);
    int64_t most = reduction.combiner == Opcode::Add
                       ? multiplyBounds(each.high, size)
                   : isWhole && isIdempotent && reduction.combiner != Opcode::Or
                       ? each.high
                       : unbounded;
    if (each.low >= 0 && most < range.high.offset)
      range.high = most;
    return makeCollective(value, isWhole ? size : 1, range, guard);
  }

  uint64_t total = 0;
  auto take = [&](unsigned lane) {
    if (lane < lanes.size() && guard.mask[lane])
      total = program::fold(reduction.combiner, node.width, node.width, total,
                            value.rest[lane] & llvm::maxUIntN(node.width))
                  .value_or(0);
  };
  return lanes.generate([&](unsigned lane) {
    if (lane % size == 0) {
      total = getIdentity(reduction.combiner, node.width);
      for (unsigned other = 0; isWhole && other != size; ++other)
        take(lane + other);
    } else if (reduction.kind == Reduction::Kind::ExclusiveScan) {
      take(lane - 1);
    }
    if (reduction.kind == Reduction::Kind::InclusiveScan)
      take(lane);
    return node.width == 1 ? static_cast<int64_t>(total)
                           : llvm::SignExtend64(total, node.width);
  });
}

Expr Interpreter::runSubgroupOperation(NodeId id, Guard guard) {
  const Node &node = program[id];
  switch (node.opcode) {
  case Opcode::Elect: {
    Expr isFirst =
        algebra.isZero(lanes.subtract(getLaneIds(), getFirstLanes(guard.mask)));
    if (knowsActiveLanes(guard))
      return isFirst;
    return algebra.makeSymbol(Kind::Elected, 0, {}, {isFirst.rest, 1},
                              {Level::Lane, FromSubgroup});
  }
  case Opcode::BroadcastFirst: {
    Expr value = values[node.operands.front()];
    if (knowsActiveLanes(guard))
      return shuffle(value, getFirstLanes(guard.mask), node.width, /*idle=*/0);
    Range range = algebra.getRange(value, guard.mask);
    return value.isUniform() ? value
                             : makeCollective(value, trace.getSubgroupSize(),
                                              {range.low, range.high}, guard);
  }
  case Opcode::Shuffle:
    return runShuffle(id, guard);
  case Opcode::Ballot:
    record(Event::Kind::Ballot, id, guard);
    return isNeeded(id) ? runBallot(node, guard) : Expr();
  default:
    return runReduction(node, guard);
  }
}
