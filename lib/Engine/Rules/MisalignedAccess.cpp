//===- MisalignedAccess.cpp - Addresses less aligned than they claim ------===//
//
// An access through a device address states an alignment, and is undefined if
// the address lacks it (VUID-RuntimeSpirv-PhysicalStorageBuffer64-06315). So is
// one through a pointer on a chip. There no formula names the object's own
// address, which is taken to be aligned.
//
//===----------------------------------------------------------------------===//

#include "Inquiry.h"

#include <numeric>

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

static Formula getMultiple(Formula number, int64_t divisor) {
  return Formula::get(
      Formula::Kind::Equal,
      {Formula::get(Formula::Kind::Remainder, {std::move(number), divisor}),
       0});
}

/// Asks the host to make each term of `offset` a multiple of `alignment`, and
/// returns whether the host can.
static bool alignTerms(Inquiry &inquiry, Goal goal, NodeId node, Expr offset,
                       int64_t alignment) {
  for (const auto &[symbol, factor] : offset.getTerms()) {
    int64_t missing = alignment / std::gcd(alignment, factor.getDivisor());
    Expr stride = 1;
    for (Expr each : symbol->getFactors())
      if (Prover::isSettledByHost(each))
        stride = inquiry.algebra.multiply(stride, each);
    if (missing != 1 && stride == 1)
      return false;
    if (missing != 1)
      inquiry.addCondition(
          goal, node, getMultiple(inquiry.terms.toNumber(stride), missing));
  }
  return true;
}

/// Reports a lane whose offset is no multiple of `alignment` while another's
/// is, so that no address serves both. Returns whether there is one.
static bool reportMisalignment(Inquiry &inquiry, Goal goal, const Event &event,
                               int64_t alignment) {
  Algebra &algebra = inquiry.algebra;
  Expr offset = algebra.factorOut(event.value, alignment).second;
  if (offset.dependsOn(~(FromGroup | FromCounter)))
    return false;
  Expr residue = algebra.remainder(offset, alignment);
  Expr isAligned = algebra.isZero(residue);
  unsigned lane = 0;
  auto test = [&](Scenario &scenario) {
    return inquiry.findLane(scenario, event, algebra.negate(isAligned), lane);
  };
  std::optional<Example> example =
      inquiry.findExample(event.node, {{&event}, test});
  if (!example)
    return false;
  Witness witness = {Witness::Kind::Misaligned,
                     {makeParty(example->scenario, event.node, lane)}};
  witness.variable = getVariable(inquiry.trace.getObject(event));
  witness.number = example->scenario.evaluate(residue, lane).number;
  witness.limit = alignment;
  inquiry.report({event.node, std::move(witness), goal}, *example);
  return true;
}

void engine::findMisalignedAccess(Inquiry &inquiry) {
  Trace &trace = inquiry.trace;
  // For each object: how far its first aligned access lies past a multiple of
  // the alignment, and that alignment.
  DenseMap<ObjectId, std::pair<int64_t, int64_t>> firsts;
  for (const Event &event : trace.getEvents(Event::Kind::Access)) {
    const Access &access = trace.getAccess(event);
    const program::Object &object = trace.getObject(event);
    int64_t alignment = access.alignmentBytes;
    Goal goal = {getBoundsProperty(object.space), access.object};
    if (alignment <= 1 || !inquiry.wants(goal.property) ||
        inquiry.isSettled(event.node))
      continue;
    inquiry.restOn(goal, event.node);
    Range residues = trace.algebra.lanes.getRange(
        trace.algebra.lanes.modulo(event.value.rest, alignment),
        event.guard.mask);
    auto [residue, known] =
        firsts
            .try_emplace(access.object, object.address ? residues.low : 0,
                         alignment)
            .first->second;
    if (residues.isPoint() && (object.address || residues.low == 0) &&
        (residues.low - residue) % std::gcd(alignment, known) == 0 &&
        alignTerms(inquiry, goal, event.node, event.value, alignment)) {
      if (!object.address)
        continue;
      Formula address = inquiry.terms.getValue(*object.address);
      if (residues.low != 0)
        address = Formula::get(Formula::Kind::Add, {address, residues.low});
      inquiry.addCondition(goal, event.node, getMultiple(address, alignment));
    } else if (residue != 0 || (!object.address && residues.isPoint()) ||
               !reportMisalignment(inquiry, goal, event, alignment)) {
      inquiry.addGap(goal, event.node,
                     {Gap::Reason::Alignment, getVariable(object)});
    }
  }
}
