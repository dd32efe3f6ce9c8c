//===- SubgroupSize.cpp - Lanes that a subgroup does not have -------------===//

#include "Inquiry.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using llvm::formatv;
using program::LaneClaim;
using program::ShuffleKind;

static void checkClaim(Inquiry &inquiry, const Event &event) {
  Algebra &algebra = inquiry.algebra;
  auto claim = static_cast<LaneClaim>(inquiry.program[event.node].datum);
  int64_t size = inquiry.trace.getSubgroupSize();
  Expr isWrong = claim == LaneClaim::ClusterSize
                     ? algebra.less(size, event.value)
                     : algebra.negate(algebra.isZero(event.value.plus(-size)));
  if (inquiry.trace.guards.assume(event.guard, isWrong).isEmpty())
    return;
  Inquiry::Finding finding = {event.node};
  if (event.value.dependsOn(~(FromRange | FromGroup | FromCounter))) {
    finding.lanes = {claim, std::nullopt};
    return inquiry.report(std::move(finding), Hazard::Certainty::Possible);
  }
  unsigned lane = 0;
  auto test = [&](Scenario &scenario) {
    return inquiry.findLane(scenario, event, isWrong, lane);
  };
  if (auto witness = inquiry.findWitness(event.node, {{&event}, test})) {
    finding.message = formatInvocation(witness->scenario, lane) + " runs it";
    finding.lanes = {claim,
                     witness->scenario.evaluate(event.value, lane).number};
    inquiry.report(std::move(finding), *witness);
  }
}

/// Whether the host's values let `event` run only if one of them is at least a
/// subgroup size that has `lane`. That is how a host passes the size that it
/// got.
static bool followsHostSize(Inquiry &inquiry, const Event &event,
                            int64_t lane) {
  return llvm::any_of(
      inquiry.trace.prover.getInequalities(event.guard.facts), [&](Expr room) {
        const Symbol *host = Expr(room.sum, 0).getSymbol();
        int64_t least = -room.rest.offset;
        return host && host->kind == Symbol::Kind::Host && room.isUniform() &&
               room.dependsOn(FromHost) && least > lane && least > 2 &&
               least <= 128 &&
               (llvm::isPowerOf2_64(least) || llvm::isPowerOf2_64(least - 1));
      });
}

static void checkShuffle(Inquiry &inquiry, const Event &event) {
  Algebra &algebra = inquiry.algebra;
  int64_t size = inquiry.trace.getSubgroupSize(), count = algebra.lanes.size();
  auto kind = static_cast<ShuffleKind>(inquiry.program[event.node].datum);
  // Near the ends of a subgroup, a relative shuffle is meant to find no lane.
  bool isRelative = kind == ShuffleKind::Up || kind == ShuffleKind::Down;
  Expr reach = isRelative ? event.operands.front() : event.value;
  if (reach.dependsOn(~(FromRange | FromGroup | FromCounter)) ||
      followsHostSize(inquiry, event,
                      algebra.getRange(event.operands.front()).high))
    return;
  Expr isBeyond = algebra.less(size - 1, reach);
  Lanes filled = algebra.lanes.generate([&](unsigned lane) {
    return inquiry.trace.hasPlaceholderSize()
               ? size
               : std::min(size, count - (lane - lane % size));
  });
  Expr isMissing = algebra.either(
      isBeyond,
      algebra.both(algebra.less(event.value, size),
                   algebra.negate(algebra.less(event.value, filled))));
  if (inquiry.trace.guards.assume(event.guard, isMissing).isEmpty() ||
      inquiry.isSettled(event.node) || !inquiry.requireValues())
    return;

  unsigned lane = 0;
  auto test = [&](Scenario &scenario) {
    Truth truth = inquiry.findLane(scenario, event, isMissing, lane);
    if (truth <= Truth::Unknown)
      return truth;
    Mask lanes = algebra.lanes.generate([&](unsigned each) {
      return scenario.holds(isMissing, each) == Truth::Yes;
    });
    // A value that may be used counts, unless the shuffle is of a kind whose
    // results are often dropped.
    Truth isUsed = inquiry.isUsed(scenario, event, lanes, &lane);
    if (isUsed == Truth::Unknown && !isRelative)
      isUsed = Truth::WithSomeData;
    return std::min(truth, isUsed);
  };
  std::optional<Witness> witness =
      inquiry.findWitness(event.node, {{&event}, test, {reach.plus(-size)}});
  if (!witness)
    return;
  Scenario &scenario = witness->scenario;
  Inquiry::Finding finding = {event.node, formatInvocation(scenario, lane)};
  int64_t source = scenario.evaluate(event.value, lane).number;
  if (scenario.holds(isBeyond, lane) == Truth::Yes) {
    finding.lanes = {std::nullopt, scenario.evaluate(reach, lane).number};
    finding.message += " reads it";
  } else {
    finding.message +=
        formatv(" reads lane {0}, but its subgroup is partly filled and ends "
                "with lane {1}",
                source, filled[lane] - 1);
  }
  inquiry.report(std::move(finding), *witness);
}

/// Whether the program reads any but the first word of the ballot `first`.
static bool readsHigherWords(const Program &program, const Node &first) {
  return llvm::any_of(program.nodes, [&](const Node &node) {
    return node.opcode == Opcode::Ballot && node.datum != 0 &&
           node.origin == first.origin;
  });
}

static void checkBallot(Inquiry &inquiry, const Event &event) {
  const Node &node = inquiry.program[event.node];
  unsigned size = inquiry.trace.getSubgroupSize(), lane = 0;
  if (node.datum != 0 || size <= 32 || readsHigherWords(inquiry.program, node))
    return;
  Mask isHigh = inquiry.algebra.lanes.generate(
      [&](unsigned each) { return each % size >= 32; });
  auto test = [&](Scenario &scenario) {
    return inquiry.findLane(scenario, event, isHigh, lane);
  };
  if (auto witness = inquiry.findWitness(event.node, {{&event}, test})) {
    // The kernel may want only those votes.
    witness->isCertain = false;
    inquiry.report(
        {event.node,
         formatv("only the first 32 bits of this ballot are read, so "
                 "the vote of {0} in lane {1} is lost",
                 formatInvocation(witness->scenario, lane), lane % size)},
        *witness);
  }
}

void engine::findSubgroupSize(Inquiry &inquiry) {
  for (const Event &event : inquiry.getEvents(Event::Kind::Claim))
    checkClaim(inquiry, event);
  for (const Event &event : inquiry.getEvents(Event::Kind::Shuffle))
    checkShuffle(inquiry, event);
  for (const Event &event : inquiry.getEvents(Event::Kind::Ballot))
    checkBallot(inquiry, event);
}
