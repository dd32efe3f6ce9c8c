//===- Inquiry.cpp - What the rules share ---------------------------------===//

#include "Inquiry.h"
#include "Engine/Budgets.h"
#include "Engine/Refute/Flow.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

/// Whether two tests of floats in `conditions` are of one value. The engine
/// does not follow floats, so it cannot tell that `x < 0` excludes `x > 1`.
static bool mayExcludeEachOther(ArrayRef<Expr> conditions) {
  SmallVector<Expr> tested;
  bool isTestedTwice = false;
  walkSymbols(conditions, [&](const Symbol &test) {
    if (test.kind != Symbol::Kind::Opaque)
      return test.kind == Symbol::Kind::Both;
    for (Expr operand : test.operands)
      isTestedTwice |=
          !operand.isConcrete() && llvm::is_contained(tested, operand);
    llvm::append_range(tested, test.operands);
    return false;
  });
  return isTestedTwice;
}

/// Whether the data may be unable to lead to all of `events`.
static bool needsRivalData(Prover &prover, ArrayRef<const Event *> events) {
  SmallVector<Expr> shared;
  for (const Event *event : events) {
    if (prover.isContradictory(event->guard))
      return true;
    SmallVector<Expr> own = getConditions(event->guard.facts);
    if (mayExcludeEachOther(own))
      return true;
    llvm::copy_if(own, std::back_inserter(shared),
                  std::mem_fn(&Expr::isUniform));
  }
  return mayExcludeEachOther(shared);
}

std::optional<Example> Inquiry::findExample(NodeId node,
                                            const Suspicion &suspicion) {
  // However much was spent on data, a fault in plain numbers gets one try.
  bool isPlain = suspicion.goals.size() == 1 &&
                 suspicion.goals.front().isConcrete() &&
                 !searches.contains(node);
  if (!maySearch(node) && !(isPlain && mayRefute && !lacksValues))
    return std::nullopt;
  // Early searches may try many cases. Late ones still try the usual case.
  size_t before = trace.getWork();
  size_t share =
      (budget::searches - std::min(searchWork, budget::searches)) / 4;
  auto isTold = [&](const Example &found) {
    return !suspicion.keepsSizes &&
           (found.isCertain || !isSettled(node, Certainty::Possible));
  };
  std::optional<Example> example =
      engine::findExample(trace, suspicion, share, isTold);
  ++searches[node];
  searchWork +=
      (trace.getWork() - before) / (example ? 8 : 1) + budget::leastSearch;
  if (example && example->needsData &&
      needsRivalData(trace.prover, suspicion.events))
    return std::nullopt;
  if (example && example->needsData && !suspicion.events.empty())
    testsOfData[node] = suspicion.events.back()->guard.facts;
  return example;
}

bool Inquiry::maySearch(NodeId node) const {
  return mayRefute && !lacksValues &&
         searches.lookup(node) < budget::searchesAtNode &&
         searchWork < 2 * budget::searches;
}

bool Inquiry::isSettled(NodeId node, Certainty certainty) const {
  return llvm::any_of(ledger.entries, [&](const Ledger::Entry &entry) {
    return entry.getRank() <= std::pair(certainty, false) &&
           entry.finding.origin.place == program[node].origin.place;
  });
}

bool Inquiry::isSettled(const Event &event) const {
  // A default, or the data that an earlier turn of a loop needed, is in the way
  // of this turn too.
  const Fact *tests = testsOfData.lookup(event.node);
  bool isDoubtful =
      influences.defaults.ofExecution(event.node) != 0 ||
      (tests && getCommonFacts(tests, event.guard.facts) == tests);
  return isSettled(event.node,
                   isDoubtful ? Certainty::Possible : Certainty::Certain);
}

Truth Inquiry::findLane(Scenario &scenario, const Event &event, Expr condition,
                        unsigned &lane) const {
  Truth surest = Truth::No;
  for (unsigned each = 0; each != algebra.lanes.size() && surest != Truth::Yes;
       ++each) {
    if (!event.guard.mask[each] ||
        scenario.holds(condition, each) != Truth::Yes)
      continue;
    if (Truth truth = scenario.runs(event, each); truth > surest) {
      surest = truth;
      lane = each;
    }
  }
  return surest;
}

std::optional<Example> Inquiry::findCase(const Event &event, Expr condition,
                                         unsigned &lane) {
  // It may still hold in some lanes whatever those do.
  if (condition.dependsOn(FromHost | FromData | FromLocal))
    condition = algebra.getLaneRange(condition).low;
  if (algebra.getRange(condition, event.guard.mask).high == 0 ||
      isSettled(event.node))
    return std::nullopt;
  auto test = [&](Scenario &scenario) {
    return findLane(scenario, event, condition, lane);
  };
  return findExample(event.node, {{&event}, test, {event.value}});
}

Truth Inquiry::isUsed(Scenario &scenario, const Event &event,
                      ArrayRef<Expr> results, Mask lanes, unsigned *user) {
  assert((trace.hasValues || survey.slice.hasAllUses(survey, event.node)) &&
         "the trace may lack a use");
  if (event.kind != Event::Kind::Access && !survey.isUsed(event.node))
    return Truth::No;
  Garbage garbage;
  if (!garbage.add(results, lanes, algebra.lanes))
    return Truth::Unknown;
  // What else the scenario is asked is no part of the witness, unless the value
  // may be unused only in that case.
  Scenario copy = scenario;
  Arrival arrival =
      findArrival(copy, garbage, user ? Truth::Yes : Truth::Unknown);
  if (arrival.truth == Truth::No)
    scenario = copy;
  if (user && arrival.source && arrival.truth > Truth::Unknown)
    *user = arrival.sourceLane;
  return arrival.truth;
}

bool Inquiry::mayBeUsed(const Scenario &scenario, const Event &event,
                        ArrayRef<Expr> results, Expr condition) {
  auto mayBeUsedIn = [&](Scenario anyHost) {
    Mask lanes = anyHost.findLanes(condition, Truth::Unknown);
    return !isDropped(anyHost, event, results, lanes);
  };
  // The last workgroup is tried too, since more of its lanes may pass the end
  // of an array.
  Scenario last = scenario.withoutHost();
  for (unsigned axis = 0; axis != 3; ++axis)
    if (const Symbol *group = trace.getGroup(axis).getSymbol();
        group && mentions(condition, *group))
      last.set(*group, group->range.high.offset);
  return mayBeUsedIn(scenario.withoutHost()) ||
         (condition.dependsOn(FromGroup) && mayBeUsedIn(last));
}

void Inquiry::report(Charge charge, Certainty certainty) {
  auto involvesSubgroups = [&](NodeId node) {
    return influences.subgroups.ofExecution(node) != 0;
  };
  charge.witness.involvesSubgroups |=
      involvesSubgroups(charge.node) ||
      (program[charge.node].opcode == Opcode::Loop &&
       llvm::any_of(survey.getExits(charge.node), involvesSubgroups));
  Finding finding = {rule};
  finding.setCertainty(certainty);
  finding.origin = program[charge.node].origin;
  finding.witness = std::make_shared<const Witness>(std::move(charge.witness));
  if (charge.goal)
    finding.property = charge.goal->property;
  Ledger::Entry entry = {std::move(finding), charge.goal,
                         std::move(charge.gap)};
  entry.lacksFigures = charge.lacksFigures;
  entry.isHarmlessInRun = charge.mayHarmElsewhere;
  ledger.add(std::move(entry));
}

void Inquiry::report(Charge charge, Example &example) {
  Witness &witness = charge.witness;
  setValues(witness, example.scenario, terms);
  witness.needsData = example.needsData;
  if (const Symbol *load = example.scenario.datumRead) {
    if (!example.scenario.readsSeveralBuffers)
      witness.datum = {getVariable(program.objects[load->datum]),
                       example.scenario.evaluate(load->expr, 0).number};
    witness.needsData = true;
    example.isCertain = false;
  }
  witness.defaults = influences.getConstants(
      charge.defaults | influences.defaults.ofExecution(charge.node));
  if (charge.mayHarmElsewhere) {
    witness.excuse = Witness::Excuse::None;
    example.isCertain = false;
  }
  Certainty certainty =
      witness.excuse != Witness::Excuse::None         ? Certainty::Tolerated
      : example.isCertain && witness.defaults.empty() ? Certainty::Certain
                                                      : Certainty::Possible;
  report(std::move(charge), certainty);
}

void Inquiry::reportUndefined(const Event &event, Expr condition,
                              Witness witness) {
  unsigned lane = 0;
  std::optional<Example> example = findCase(event, condition, lane);
  if (!example || !requireValues())
    return;
  Scenario &scenario = example->scenario;
  Mask lanes = scenario.findLanes(condition, Truth::Yes);
  bool isUnused = isDropped(scenario, event, event.results, lanes);
  if (isUnused)
    witness.excuse = Witness::Excuse::UnusedValue;
  witness.parties = {makeParty(scenario, event.node, lane)};
  Charge charge = {event.node, std::move(witness)};
  charge.mayHarmElsewhere =
      isUnused && mayBeUsed(scenario, event, event.results, condition);
  report(std::move(charge), *example);
}

void Inquiry::noteDefaults(NodeId node, Influence::Set set) {
  if (noted.set == 0)
    noted.node = node;
  noted.set |= set;
}

Gap::Obstacle Inquiry::explainUnknown(Expr value) const {
  if (value.dependsOn(FromAtomic))
    return Gap::Obstacle::Atomic;
  if (value.dependsOn(FromData | FromLocal))
    return Gap::Obstacle::Data;
  if (value.dependsOn(FromSubgroup))
    return Gap::Obstacle::OtherLanes;
  if (!trace.isWholeWorkgroup())
    return Gap::Obstacle::WorkgroupSize;
  return value.dependsOn(FromHost) ? Gap::Obstacle::Host
                                   : Gap::Obstacle::Computation;
}

Ledger &Inquiry::conclude() {
  ledger.isBudgetSpent |= searchWork >= 2 * budget::searches;
  concludeBases();
  for (const Limit &limit : limits)
    concludeLimit(limit);
  if (noted.set != 0 && ledger.entries.empty()) {
    Witness witness = {Witness::Kind::DefaultSteps};
    witness.defaults = influences.getConstants(noted.set);
    rule = Rule::SpecializationDefault;
    report({noted.node, std::move(witness)}, Certainty::Noteworthy);
  }
  return ledger;
}
