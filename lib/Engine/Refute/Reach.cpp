//===- Reach.cpp - What no scenario can tell ------------------------------===//

#include "Reach.h"
#include "Engine/Budgets.h"
#include "llvm/ADT/Sequence.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using Kind = Symbol::Kind;

/// Whether all that `write` may have left for `load` is unknown.
static bool leavesUnknown(Trace &trace, const Event &write, const Symbol &load,
                          unsigned depth) {
  const Access &access = trace.getAccess(write);
  // Data that chooses the place would make it a matter of data.
  if (!write.value.isConcrete())
    return false;
  // All lanes may write whole vectors, of which the read takes one part.
  Range parts = {0, access.parts - 1};
  Expr distance = trace.algebra.subtract(load.operands[0], write.value);
  if (int64_t bytes = int64_t(access.parts) * access.partBytes;
      load.operands[0].getStep() % bytes == 0 &&
      write.value.getStep() % bytes == 0 &&
      load.operands[1] == int64_t(access.partBytes))
    parts.low = parts.high =
        llvm::mod(distance.rest.offset, bytes) / access.partBytes;
  return llvm::all_of(
      llvm::seq_inclusive(parts.low, parts.high), [&](int64_t part) {
        return trace.algebra.lanes.contains(
            getUnknownLanes(trace, trace.getStored(write, part), depth),
            write.guard.mask);
      });
}

/// Whether all that a read of workgroup memory may find is unknown.
static bool findsUnknown(Trace &trace, const Symbol &load, unsigned depth) {
  const program::Object &object = trace.program.objects[load.datum];
  ArrayRef<uint32_t> history = trace.histories[load.datum];
  if (object.space != Space::Workgroup)
    return false;
  for (uint32_t index :
       llvm::reverse(history.take_front(load.operands[2].rest[0]))) {
    const Event &write = trace.events[index];
    if (write.kind != Event::Kind::Access)
      continue;
    // A write to an unknown place may hide all the earlier ones.
    if (trace.getAccess(write).overwrites() &&
        trace.algebra.lanes.intersect(
            getUnknownLanes(trace, write.value, depth), write.guard.mask) != 0)
      return true;
    if (!leavesUnknown(trace, write, load, depth))
      return false;
  }
  return !object.isZeroed;
}

/// The same as `getUnknownLanes`, but for what the symbol's range settles.
static Mask findUnknownLanes(Trace &trace, const Symbol &symbol,
                             unsigned depth) {
  LaneTable &lanes = trace.algebra.lanes;
  auto ofOperand = [&](size_t position) {
    return getUnknownLanes(trace, symbol.operands[position], depth);
  };
  switch (symbol.kind) {
  case Kind::Escaped:
  case Kind::Unknown:
  case Kind::Undefined:
  case Kind::Collective:
  case Kind::Elected:
    return 1;
  case Kind::Load:
    return findsUnknown(trace, symbol, depth);
  case Kind::Carried:
    return ofOperand(1);
  case Kind::Choice:
    return ofOperand(0);
  case Kind::Both:
    return lanes.intersect(ofOperand(0), ofOperand(1));
  default:
    break;
  }
  // Some data may give any float.
  Mask unknown = 0;
  if (symbol.isFunction() && symbol.kind != Kind::Opaque)
    for (size_t position : llvm::seq(symbol.operands.size()))
      unknown = lanes.unite(unknown, ofOperand(position));
  return unknown;
}

Mask engine::getUnknownLanes(Trace &trace, Expr value, unsigned depth) {
  if (!value.sum || value.sum->unknownLanes)
    return value.sum ? *value.sum->unknownLanes : 0;
  LaneTable &lanes = trace.algebra.lanes;
  Mask unknown = 0;
  if (const Symbol *symbol = Expr(value.sum, 0).getSymbol()) {
    if (depth != budget::evaluationDepth)
      unknown = findUnknownLanes(trace, *symbol, depth + 1);
    if (auto [low, high] = symbol->range;
        unknown != 0 && low.getHigh() >= high.getLow())
      unknown = lanes.intersect(unknown, lanes.map(low, high, std::less<>()));
    return value.sum->unknownLanes.emplace(unknown);
  }
  for (const auto &[symbol, factor] : value.getTerms()) {
    Mask own = getUnknownLanes(trace, symbol->expr, depth);
    if (own != 0 && !factor.isUniform())
      own =
          lanes.intersect(own, lanes.invert(trace.algebra.isZero(factor).rest));
    if (unknown = lanes.unite(unknown, own); unknown == 1)
      break;
  }
  return value.sum->unknownLanes.emplace(unknown);
}

bool engine::isLeftToData(Expr condition) {
  const Symbol *test = Algebra::getLiteral(condition).first;
  return condition.dependsOn(FromData | FromLocal) &&
         !condition.dependsOn(FromUndefined) &&
         (condition.isUniform() || (test && test->kind == Kind::Opaque));
}

Mask engine::getKnowableLanes(Trace &trace, const Event &access, Expr address) {
  LaneTable &lanes = trace.algebra.lanes;
  Mask unknown = getUnknownLanes(trace, address);
  for (const Fact *fact = access.guard.facts; fact; fact = fact->previous)
    if (!isLeftToData(fact->condition))
      unknown = lanes.unite(unknown, getUnknownLanes(trace, fact->condition));
  return lanes.intersect(lanes.invert(unknown), access.guard.mask);
}
