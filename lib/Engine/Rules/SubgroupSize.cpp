//===- SubgroupSize.cpp - Lanes that a subgroup does not have -------------===//

#include "Engine/Policy.h"
#include "Inquiry.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using program::LaneClaim;
using program::ShuffleKind;

static Witness::Kind getKind(LaneClaim claim) {
  switch (claim) {
  case LaneClaim::ShuffleWidth:
    return Witness::Kind::ShuffleWidth;
  case LaneClaim::RotateWidth:
    return Witness::Kind::RotateWidth;
  case LaneClaim::ClusterSize:
    return Witness::Kind::ClusterSize;
  }
  llvm_unreachable("every claim is handled");
}

static void checkLaneClaim(Inquiry &inquiry, const Event &event) {
  Algebra &algebra = inquiry.algebra;
  auto claim = static_cast<LaneClaim>(inquiry.program[event.node].datum);
  int64_t size = inquiry.trace.getSubgroupSize();
  Expr isWrong = algebra.less(size, event.value);
  // A narrower shuffle leaves out the lanes that the workgroup fills beyond it.
  if (claim == LaneClaim::ShuffleWidth)
    isWrong = algebra.either(
        isWrong, algebra.less(event.value,
                              std::min<int64_t>(size, algebra.lanes.size())));
  if (inquiry.trace.guards.assume(event.guard, isWrong).isEmpty())
    return;
  Inquiry::Charge charge = {event.node, {getKind(claim)}};
  if (event.value.dependsOn(~(FromRange | FromGroup | FromCounter)))
    return inquiry.report(std::move(charge), Certainty::Possible);

  unsigned lane = 0;
  auto test = [&](Scenario &scenario) {
    return inquiry.findLane(scenario, event, isWrong, lane);
  };
  if (auto example = inquiry.findExample(event.node, {{&event}, test})) {
    charge.witness.parties = {makeParty(example->scenario, event.node, lane)};
    charge.witness.number =
        example->scenario.evaluate(event.value, lane).number;
    if (*charge.witness.number < size)
      charge.witness.excuse = Witness::Excuse::Narrower;
    inquiry.report(std::move(charge), *example);
  }
}

static void checkShuffle(Inquiry &inquiry, const Event &event) {
  Algebra &algebra = inquiry.algebra;
  int64_t size = inquiry.trace.getSubgroupSize(), count = algebra.lanes.size();
  auto kind = static_cast<ShuffleKind>(inquiry.program[event.node].datum);
  // Near the ends of a subgroup, a relative shuffle is meant to find no lane.
  bool isRelative = kind == ShuffleKind::Up || kind == ShuffleKind::Down;
  Expr reach = isRelative ? event.operands.front() : event.value;
  if (reach.dependsOn(~(FromRange | FromGroup | FromCounter)) ||
      policy::followsHostSize(inquiry.trace, event,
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
    Mask lanes = scenario.findLanes(isMissing, Truth::Yes);
    // A value that may be used counts, unless the shuffle is of a kind whose
    // results are often dropped.
    Truth isUsed = inquiry.isUsed(scenario, event, event.results, lanes, &lane);
    if (isUsed == Truth::Unknown && !isRelative)
      isUsed = Truth::WithSomeData;
    return std::min(truth, isUsed);
  };
  std::optional<Example> example =
      inquiry.findExample(event.node, {{&event}, test, {reach.plus(-size)}});
  if (!example)
    return;
  Scenario &scenario = example->scenario;
  Witness witness = {Witness::Kind::LaneIndex,
                     {makeParty(scenario, event.node, lane)}};
  if (scenario.holds(isBeyond, lane) == Truth::Yes) {
    witness.number = scenario.evaluate(reach, lane).number;
  } else {
    witness.kind = Witness::Kind::EmptyLane;
    witness.number = scenario.evaluate(event.value, lane).number;
    witness.limit = filled[lane] - 1;
  }
  inquiry.report({event.node, std::move(witness)}, *example);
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
  if (auto example = inquiry.findExample(event.node, {{&event}, test})) {
    // The kernel may want only those votes.
    example->isCertain = false;
    Witness witness = {Witness::Kind::LostVote,
                       {makeParty(example->scenario, event.node, lane)}};
    witness.number = lane % size;
    inquiry.report({event.node, std::move(witness)}, *example);
  }
}

/// `1u << lane` is undefined in the upper half of a subgroup of 64.
static void checkShift(Inquiry &inquiry, const Event &event) {
  unsigned lane = 0;
  std::optional<Example> example = inquiry.findCase(event, event.value, lane);
  if (!example || !inquiry.requireValues() ||
      inquiry.isDropped(example->scenario, event, event.results,
                        event.value.rest))
    return;
  Witness witness = {Witness::Kind::WideShift,
                     {makeParty(example->scenario, event.node, lane)}};
  witness.number = event.operands.front().rest[lane];
  witness.limit = inquiry.program[event.node].width;
  // The second interpreter does not replay it.
  example->isCertain = false;
  inquiry.report({event.node, std::move(witness)}, *example);
}

/// Whether the program takes `count` for the end of a loop, and nowhere allows
/// for its being zero.
static bool endsLoopUnchecked(const Program &program, NodeId count) {
  bool endsLoop = false;
  for (const Node &user : program.nodes) {
    if (!llvm::is_contained(user.operands, count))
      continue;
    bool isLimit =
        (user.opcode == Opcode::LessU || user.opcode == Opcode::LessS) &&
        program[user.operands[0]].opcode == Opcode::Part &&
        program[program[user.operands[0]].operands[0]].opcode == Opcode::Loop;
    if (!isLimit && (isComparison(user.opcode) || user.opcode == Opcode::MaxU ||
                     user.opcode == Opcode::MaxS))
      return false;
    endsLoop |= isLimit;
  }
  return endsLoop;
}

/// A loop over `32 / gl_SubgroupSize` items does nothing in a subgroup of 64.
static void checkCount(Inquiry &inquiry, const Event &event) {
  const Program &program = inquiry.program;
  const Node &node = program[event.node], &divisor = program[node.operands[1]];
  if ((node.opcode != Opcode::DivU && node.opcode != Opcode::DivS) ||
      divisor.opcode != Opcode::Position ||
      program::Position(divisor.datum) != program::Position::SubgroupSize ||
      !inquiry.survey.isConstant(node.operands[0]) ||
      event.results.front() != 0 || event.guard.facts ||
      inquiry.trace.hasPlaceholderSize() ||
      !endsLoopUnchecked(program, event.node))
    return;
  inquiry.report({event.node, {Witness::Kind::VanishingCount}},
                 Certainty::Possible);
}

void engine::findSubgroupSize(Inquiry &inquiry) {
  for (const Event &event : inquiry.trace.getEvents(Event::Kind::Claim))
    checkLaneClaim(inquiry, event);
  for (const Event &event : inquiry.trace.getEvents(Event::Kind::Shuffle))
    checkShuffle(inquiry, event);
  for (const Event &event : inquiry.trace.getEvents(Event::Kind::Ballot))
    checkBallot(inquiry, event);
  for (const Event &event : inquiry.trace.getEvents(Event::Kind::Shift))
    checkShift(inquiry, event);
  for (const Event &event : inquiry.trace.getEvents(Event::Kind::Division))
    checkCount(inquiry, event);
}
