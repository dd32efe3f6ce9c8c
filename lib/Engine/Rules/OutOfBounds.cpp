//===- OutOfBounds.cpp - Accesses outside their array or buffer -----------===//

#include "Engine/Policy.h"
#include "Inquiry.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

static Witness describeOverrun(Trace &trace, const BoundsClaim &claim,
                               Scenario &scenario, unsigned lane) {
  const Event &event = *claim.event;
  const Access &access = trace.getAccess(event);
  Witness witness = {Witness::Kind::OutOfBounds,
                     {makeParty(scenario, event.node, lane)}};
  int64_t start = scenario.evaluate(claim.getStart(trace), lane).number;
  if (start < claim.floor)
    start -= claim.floor;
  witness.number = start < 0 ? start : start + claim.span - 1;
  witness.limit = scenario.evaluate(claim.extent, lane).number;
  bool isPlain = access.indices.size() == 1 && claim.span == 1 &&
                 !access.indices.front().isCheckOnly;
  witness.measure = !claim.position ? Witness::Measure::Bytes
                    : isPlain       ? Witness::Measure::Elements
                                    : Witness::Measure::Index;
  setElement(witness, scenario, event, lane,
             start < 0 || !claim.position
                 ? 0
                 : int64_t(access.parts) * access.partBytes);
  // An index this far below zero is most likely one that has wrapped.
  witness.restsOnIndexWidth = start < INT32_MIN / 2;
  return witness;
}

/// Whether the indices of `claim` have not wrapped in `lane`. One that has is
/// another rule's business.
static Truth keepsItsValue(Scenario &scenario, const BoundsClaim &claim,
                           unsigned lane) {
  Trace &trace = scenario.getTrace();
  const Event &event = *claim.event;
  Truth truth = Truth::Yes;
  for (size_t position : llvm::seq(trace.getAccess(event).indices.size())) {
    if (claim.position.value_or(position) != position)
      continue;
    Expr index = event.operands[3 * position];
    int64_t largest = trace.getLargestIndex(event, position);
    Evaluation value = scenario.evaluate(index, lane);
    if (value && value.number > largest)
      return Truth::No;
    if (!value && index.dependsOn(FromData) &&
        trace.algebra.getRange(index).high > largest)
      truth = Truth::WithSomeData;
  }
  return truth;
}

/// `scenario` with `number` for each host value that it has read, unless that
/// is the size of a buffer or `guard` tests it.
static Scenario setUntestedValues(const Scenario &scenario, Guard guard,
                                  int64_t number) {
  Scenario other = scenario;
  SmallVector<Expr> tests = getConditions(guard.facts);
  for (const Symbol *host : llvm::make_first_range(scenario.hostValuesRead))
    if (host->expr.dependsOn(FromHost) && !host->traits.readsSize &&
        llvm::none_of(tests, [&](Expr test) { return mentions(test, *host); }))
      other.set(*host, number);
  return other;
}

/// Looks for a case in which the doubt comes true, and returns whether it found
/// one.
static bool reportOverrun(Inquiry &inquiry, const ObjectBounds::Doubt &doubt,
                          Goal goal, const Gap &gap) {
  Trace &trace = inquiry.trace;
  const BoundsClaim &claim = doubt.claim;
  const Event &event = *claim.event;
  if (!doubt.isFutile && !doubt.isExpected &&
      !policy::isForKernelToKeep(doubt.excess))
    return false;
  bool walksPastEnd =
      policy::walksPastEnd(trace, event, doubt.excess, claim.extent);
  bool isBoundedByData =
      !walksPastEnd && policy::isBoundedByData(event, doubt.excess);
  Expr isOutside = inquiry.algebra.less(0, doubt.excess);
  unsigned lane = 0;
  auto test = [&](Scenario &scenario) {
    Truth truth = inquiry.findLane(scenario, event, isOutside, lane);
    Evaluation start = scenario.evaluate(claim.getStart(trace), lane);
    if (truth != Truth::No)
      truth = std::min(truth, keepsItsValue(scenario, claim, lane));
    if (claim.position && !program::fitsIndex(start.number))
      return Truth::No;
    if (start.number < 0 && trace.getObject(event).mayStartEarlier)
      return Truth::No;
    return isBoundedByData && truth != Truth::Yes ? Truth::No : truth;
  };
  Suspicion suspicion = {{&event}, test, {doubt.excess}};
  // A small problem may have too little data to go so far.
  suspicion.freeTests = walksPastEnd ? FromData : 0;
  suspicion.keepsSizes = walksPastEnd;
  std::optional<Example> example;
  if (!doubt.isExpected)
    example = inquiry.findExample(event.node, suspicion);
  // These are the ends of what a test, a clamp or a mask admits.
  for (int64_t datum :
       {claim.extent.rest.offset, int64_t(-1), int64_t(INT32_MAX)})
    if (suspicion.datum = datum; doubt.isExpected && !example)
      example = inquiry.findExample(event.node, suspicion);
  if (!example)
    return false;
  example->isCertain &=
      !doubt.isExpected && !policy::growsWithHost(trace, event);
  Scenario &scenario = example->scenario;
  // A stride or an offset that the host keeps small may mend it.
  for (int64_t number : {0, 1}) {
    llvm::SaveAndRestore ownLane(lane);
    Scenario other = setUntestedValues(scenario, event.guard, number);
    example->isCertain &= test(other) != Truth::No;
  }
  Witness witness = describeOverrun(trace, claim, scenario, lane);
  if (const Access &access = trace.getAccess(event);
      !access.writes() && !access.hasHiddenUse() &&
      inquiry.requireUses(event)) {
    Mask lanes = scenario.findLanes(isOutside, Truth::Unknown);
    if (inquiry.isDropped(scenario, event, event.results, lanes))
      witness.excuse = Witness::Excuse::UnusedValue;
  }
  Inquiry::Charge charge = {event.node, std::move(witness), goal, gap};
  charge.mayHarmElsewhere =
      charge.witness.excuse != Witness::Excuse::None &&
      inquiry.mayBeUsed(scenario, event, event.results, isOutside);
  charge.lacksFigures = !scenario.evaluate(claim.getStart(trace), lane);
  inquiry.report(std::move(charge), *example);
  return true;
}

/// Whether `node` was shown to be in bounds by literals alone, so that it does
/// not matter when it runs.
static bool isAlwaysInBounds(Inquiry &inquiry, const ObjectBounds &bounds,
                             NodeId node) {
  const Program &program = inquiry.program;
  const Access &access = program.getAccess(program[node]);
  auto isLiteral = [&](NodeId id) {
    return id == noNode || program[id].opcode == Opcode::Constant;
  };
  Event absent = {Event::Kind::Access, node, {}};
  return !bounds.guardedNodes.contains(node) &&
         llvm::all_of(AccessOperands(program[node], access).getAddress(),
                      isLiteral) &&
         inquiry.influences.defaults.ofValue(
             program.objects[access.object].bytes) == 0 &&
         &inquiry.trace.getFirstRun(absent) != &absent;
}

static void checkObjectBounds(Inquiry &inquiry, Goal goal) {
  const ObjectBounds &bounds = inquiry.study.getBounds(goal.object);
  for (NodeId node : inquiry.survey.getAccesses(goal.object))
    if (!isAlwaysInBounds(inquiry, bounds, node))
      inquiry.restOn(goal, node,
                     /*usesReads=*/bounds.guardedNodes.contains(node));
  if (bounds.hold())
    return inquiry.leanOnBounds(goal, goal.object, noNode);

  if (bounds.unchecked && bounds.reason == Gap::Reason::TooManyAccesses)
    inquiry.noteSpentBudget();
  bool hasGap = false;
  for (const ObjectBounds::Doubt &doubt : bounds.doubts) {
    const Event &event = *doubt.claim.event;
    Gap gap = {Gap::Reason::Index,
               getVariable(inquiry.program, inquiry.trace.getAccess(event)),
               inquiry.explainUnknown(doubt.claim.getStart(inquiry.trace))};
    if (!inquiry.isSettled(event) &&
        !reportOverrun(inquiry, doubt, goal, gap) &&
        !std::exchange(hasGap, true))
      inquiry.addGap(goal, event.node, gap);
  }
  if (bounds.unchecked)
    inquiry.addGap(
        goal, bounds.unchecked->node,
        {bounds.reason, getVariable(inquiry.program.objects[goal.object])});
  // Another object's finding at the same place may have settled every doubt.
  else if (!inquiry.isLost(goal))
    inquiry.addGap(goal, bounds.doubts.front().claim.event->node,
                   {Gap::Reason::OpenWarning});
}

void engine::findOutOfBounds(Inquiry &inquiry) {
  for (Property property : {Property::LocalBounds, Property::BufferBounds})
    if (inquiry.examine(property))
      for (auto [id, object] : llvm::enumerate(inquiry.program.objects))
        if (getBoundsProperty(object.space) == property && !inquiry.lacksValues)
          checkObjectBounds(inquiry, {property, ObjectId(id)});
}
