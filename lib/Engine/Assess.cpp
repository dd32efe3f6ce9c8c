//===- Assess.cpp - Applying the rules to a program -----------------------===//

#include "Engine/Budgets.h"
#include "Engine/Policy.h"
#include "Engine/Rules/Cases.h"
#include "Engine/Rules/Inquiry.h"
#include "Engine/Rules/Replay.h"
#include "llvm/ADT/Sequence.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

namespace {
/// The trace that has only what addresses and barriers need, and the trace that
/// has all values. Most kernels are proved by the first, and never need both.
struct Studies {
  Study sliced;
  std::optional<Study> whole = {};
};

class Assessor {
public:
  Assessor(const Program &program, const Dispatch &dispatch)
      : dispatch(dispatch), survey(program), influences(survey, dispatch),
        terms(survey, dispatch), ledger(program),
        assuming{{survey, dispatch, Detail::Slice, survey.slice.getCore(),
                  /*mayLimit=*/true}} {}

  Assessment run();
  Trace &getTrace() { return *assuming.sliced.trace; }

private:
  void proveWithoutPremises(Properties limited);
  Properties applyRules(Studies &studies, Properties wanted, Ledger &into,
                        bool mayRefute = false);
  void proveWithoutUnrolling();
  Properties proveCase(Cases &cases, int64_t number, Properties wanted);
  void adoptCases(const Cases &cases, Properties proved);
  void proveByCases();
  void proveNetwork();

  const Dispatch &dispatch;
  Survey survey;
  Influences influences;
  HostTerms terms;
  Ledger ledger;
  /// These may ask the host to keep sums from wrapping.
  Studies assuming;
  Assessment assessment;
};
} // namespace

/// Returns the properties whose proofs need no limit for the host.
Properties Assessor::applyRules(Studies &studies, Properties wanted,
                                Ledger &into, bool mayRefute) {
  static constexpr std::pair<Rule, void (*)(Inquiry &)> rules[] = {
#define RULE(...)
#define HAZARD(name, ...) {Rule::name, find##name},
#include "gpu-validation/Support/Rules.def"
  };
  Properties unlimited = wanted;
  for (auto [index, entry] : llvm::enumerate(rules)) {
    auto [rule, find] = entry;
    if (assessment.work.size() == index)
      assessment.work.emplace_back(rule, 0);
    for (Study *study = &studies.sliced;; study = &*studies.whole) {
      Trace &trace = *study->trace;
      size_t before = trace.getWork();
      Inquiry inquiry(rule, survey, influences, terms, *study, wanted,
                      mayRefute);
      find(inquiry);
      assessment.work[index].second += trace.getWork() - before;
      assessment.dependsOnSubgroupSize |= trace.dependsOnSubgroupSize;
      if (!inquiry.lacksValues) {
        into.take(inquiry.conclude(), wanted);
        for (Property property : allProperties)
          if (inquiry.hasLimits(property))
            unlimited.reset(getIndex(property));
        break;
      }
      assert(!trace.hasValues && "a trace with all values lacks none");
      if (!studies.whole)
        studies.whole.emplace(survey, dispatch, Detail::AllValues,
                              study->mayAssume, study->mayLimit);
    }
  }
  if (studies.sliced.trace->isComplete &&
      (!studies.whole || studies.whole->trace->isComplete))
    return unlimited;
  into.isBudgetSpent = true;
  for (Property property : allProperties)
    if (wanted.test(getIndex(property)))
      into.addGap({property}, {}, {Gap::Reason::TooLarge});
  return unlimited;
}

/// A tile is mostly right even if the loop around it wraps. Of the properties
/// whose proofs are `limited`, this proves barriers and local memory again,
/// with no condition against wrapping.
void Assessor::proveWithoutPremises(Properties limited) {
  limited.reset(getIndex(Property::BufferRaces))
      .reset(getIndex(Property::BufferBounds));
  if (limited.any())
    limited &= ledger.getConditional();
  const Program &program = survey.program;
  const Premises &premises = *assuming.sliced.premises;
  auto restsOnPremise = [&](NodeId id) {
    const Node &node = program[id];
    if (node.opcode == Opcode::Access)
      return getBoundsProperty(
                 program.objects[program.getAccess(node).object].space) ==
                 Property::LocalBounds &&
             premises.influence.ofAddress(program, id) != 0;
    if (node.opcode == Opcode::Undefined)
      return node.datum >= 0 && !premises.conditions.empty();
    return (node.opcode == Opcode::Barrier || node.opcode == Opcode::Shuffle ||
            node.opcode == Opcode::Cooperate) &&
           premises.influence.ofPath(id) != 0;
  };
  if (limited.none() ||
      llvm::none_of(llvm::seq<NodeId>(program.nodes.size()), restsOnPremise))
    return;

  llvm::BitVector mayAssume = assuming.sliced.mayAssume;
  for (const Premises::Condition &condition : premises.conditions)
    mayAssume.reset(condition.event->node);
  Studies exact = {{survey, dispatch, Detail::Slice, std::move(mayAssume),
                    /*mayLimit=*/false}};
  Ledger found(program);
  ledger.replaceProofs(found, applyRules(exact, limited, found));
}

/// The unrolled stores of a tile may be too many to compare, or to list a limit
/// for each. This tries again with one event for each nest of loops.
void Assessor::proveWithoutUnrolling() {
  Properties open;
  for (Property property : {Property::BufferRaces, Property::BufferBounds})
    open[getIndex(property)] = ledger.hasOnlyGaps(property);
  // No form of the loops makes an address known that comes from elsewhere.
  for (const Ledger::GoalGap &each : ledger.gaps)
    if (each.gap.reason == Gap::Reason::NotFollowed ||
        each.gap.obstacle >= Gap::Obstacle::WorkgroupSize)
      open.reset(getIndex(each.goal.property));
  // Nor does it help where local memory, which the proof leans on, is open.
  for (Property property : allProperties)
    if (ledger.leansOnOpenLocal(property))
      open.reset(getIndex(property));
  auto loops = getTrace().getEvents(Event::Kind::Loop);
  if (open.none() || loops.empty())
    return;
  Studies rolled = {{survey, dispatch, Detail::Rolled, survey.slice.getCore(),
                     /*mayLimit=*/true}};
  Ledger found(survey.program);
  applyRules(rolled, open, found, /*mayRefute=*/true);
  ledger.replaceProofs(found, open);
}

/// Proves the case `number`, and returns which of the `wanted` properties hold.
/// For a sort or a scan, it also notes the faults that break the others.
Properties Assessor::proveCase(Cases &cases, int64_t number,
                               Properties wanted) {
  Dispatch stated = dispatch;
  cases.state(number, stated);
  Assessor one(survey.program, stated);
  one.applyRules(one.assuming, Properties().set(), one.ledger,
                 /*mayRefute=*/cases.arePowersOfTwo);
  for (const Ledger::Entry &entry : one.ledger.entries)
    if (cases.arePowersOfTwo && entry.goal &&
        wanted.test(getIndex(entry.goal->property)))
      cases.addFault(number, entry, terms);
  assessment.dependsOnSubgroupSize |= one.assessment.dependsOnSubgroupSize;
  for (Property property : allProperties)
    if (!one.ledger.isDecided(property))
      wanted.reset(getIndex(property));
    else if (wanted.test(getIndex(property)))
      cases.add(number, property, one.ledger);
  return wanted;
}

void Assessor::adoptCases(const Cases &cases, Properties proved) {
  Ledger found(survey.program);
  found.examined = proved;
  for (Property property : allProperties)
    if (proved.test(getIndex(property)))
      for (Condition &condition : cases.getConditions(property, terms))
        found.add(std::move(condition));
  // An error must keep the new conditions too.
  if (ledger.replaceProofs(found, proved).any())
    replayFindings(ledger, getTrace(), terms);
}

/// A halo is filled for any radius that fits the tile, but no one polynomial
/// shows that. If the bounds leave a host value only a few numbers, this proves
/// what is still open of local memory for each of them. An axis along which one
/// proof needs a single workgroup serves the other proofs too.
void Assessor::proveByCases() {
  Properties open;
  for (Property property : {Property::WorkgroupRaces, Property::BufferRaces,
                            Property::Initialization})
    open[getIndex(property)] = ledger.hasOnlyGaps(property);
  std::optional<Cases> cases;
  if (open.any() && getTrace().getWork() < budget::workInCases)
    cases = Cases::find(ledger, survey, terms);
  if (!cases)
    return;
  if (cases->singleAxes.empty())
    open.reset(getIndex(Property::BufferRaces));
  for (int64_t number = cases->last; number >= 0 && open.any(); --number)
    open = proveCase(*cases, number, open);
  adoptCases(*cases, open);
}

/// A sort or a scan whose size comes from the host is right only for powers of
/// two. This proves local memory for each power of two in a range, which must
/// reach the size of the workgroup.
void Assessor::proveNetwork() {
  Properties open;
  for (Property property : {Property::Barriers, Property::WorkgroupRaces,
                            Property::LocalBounds, Property::Initialization})
    open[getIndex(property)] =
        ledger.getOwnProof({property}) > Proof::Conditional;
  std::optional<Cases> cases;
  if (open.any() && getTrace().getWork() < budget::workInNetwork)
    cases = Cases::findNetwork(getTrace());
  if (!cases)
    return;
  Properties wanted = Properties(open).set(getIndex(Property::LocalBounds));
  for (int64_t number = cases->last; number != 0; number /= 2) {
    Cases tried = *cases;
    Properties held = proveCase(tried, number, wanted);
    if (held != wanted && number < policy::leastNetwork)
      break;
    if (held.test(getIndex(Property::LocalBounds))) {
      wanted = held;
      cases = std::move(tried);
      cases->first = number;
    } else if (number == cases->last &&
               number / 2 >= getTrace().algebra.lanes.size()) {
      cases->last /= 2;
    } else {
      return;
    }
  }
  if (cases->first == 0)
    return;
  // A finding that the conditions now exclude gives way to the faults of the
  // cases.
  open &= wanted;
  llvm::erase_if(ledger.entries, [&](const Ledger::Entry &entry) {
    auto isOfGoal = [&](const Ledger::Entry &fault) {
      return fault.goal == entry.goal;
    };
    return entry.goal &&
           (open.test(getIndex(entry.goal->property)) ||
            (entry.finding.getCertainty() == Certainty::Possible &&
             llvm::any_of(cases->faults, isOfGoal)));
  });
  for (Ledger::Entry &fault : cases->faults)
    ledger.add(std::move(fault));
  adoptCases(*cases, open);
}

Assessment Assessor::run() {
  Properties unlimited =
      applyRules(assuming, Properties().set(), ledger, /*mayRefute=*/true);
  proveWithoutUnrolling();
  proveWithoutPremises(~unlimited);
  replayFindings(ledger, getTrace(), terms);
  proveByCases();
  proveNetwork();
  auto isOpen = [&](Property property) {
    return ledger.getOwnProof({property}) > Proof::Conditional;
  };
  bool hasOpenOrder = isOpen(Property::Barriers) ||
                      isOpen(Property::WorkgroupRaces) ||
                      isOpen(Property::BufferRaces);
  size_t steps = isTimed(survey.program) && hasOpenOrder ? budget::timedSearch
                 : ledger.isBudgetSpent                  ? budget::plainSearch
                 : !ledger.gaps.empty()                  ? budget::briefSearch
                                                         : 0;
  if (steps != 0)
    findPlainFaults(ledger, getTrace(), terms, influences, steps);
  ledger.settle(terms, assessment);
  assessment.dependsOnSubgroupSize |= getTrace().dependsOnSubgroupSize;
  return std::move(assessment);
}

Assessment engine::assess(const Program &program, const Dispatch &dispatch) {
  return Assessor(program, dispatch).run();
}

void engine::printTrace(const Program &program, const Dispatch &dispatch,
                        llvm::raw_ostream &out) {
  Assessor assessor(program, dispatch);
  assessor.getTrace().print(out);
  out << "work of the run: " << assessor.getTrace().getWork() << "\n";
  for (auto [rule, work] : assessor.run().work)
    out << "work of " << getName(rule) << ": " << work << "\n";
}
