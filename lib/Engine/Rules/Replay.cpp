//===- Replay.cpp - Findings held against a run on plain numbers ----------===//

#include "Replay.h"
#include "Engine/Budgets.h"
#include "Engine/Policy.h"
#include "Engine/Prove/Bounds.h"
#include "Engine/Refute/HostValues.h"
#include "Engine/Refute/Machine.h"
#include "Engine/Refute/Testimony.h"
#include "gpu-validation/Support/Budget.h"

#include <deque>

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using Fault = Incident::Kind;

static Experiment makeExperiment(Trace &trace, const HostTerms &terms,
                                 const HostValues &values) {
  const Dispatch &dispatch = trace.dispatch;
  Experiment experiment;
  experiment.workgroupSize = dispatch.workgroupSize.value_or(
      std::array<int64_t, 3>{dispatch.subgroupSize, 1, 1});
  for (auto [axis, count] : llvm::enumerate(experiment.groupCounts))
    count = values.get(Formula::getGroups(axis));
  experiment.subgroupSize = dispatch.subgroupSize;
  for (size_t id = 0; id != trace.program.hostValues.size(); ++id)
    experiment.hostValues.push_back(values.get(terms.getValue(id)));
  experiment.definesNegativeRemainders = dispatch.definesNegativeRemainders;
  return experiment;
}

/// The incidents that bear out a witness of `kind`.
static SmallVector<Fault, 2> getFaults(Witness::Kind kind) {
  switch (kind) {
  case Witness::Kind::Race:
  case Witness::Kind::Crowding:
    return {Fault::Race};
  case Witness::Kind::OutOfBounds:
  case Witness::Kind::IndexOverflow:
    return {Fault::OutOfBounds, Fault::IndexOverflow};
  case Witness::Kind::Uninitialized:
  case Witness::Kind::UnwrittenValue:
    return {Fault::Uninitialized};
  case Witness::Kind::DivergentBarrier:
    return {Fault::DivergentBarrier};
  case Witness::Kind::PartialCooperation:
    return {Fault::PartialCooperation};
  case Witness::Kind::ShuffleWidth:
  case Witness::Kind::RotateWidth:
  case Witness::Kind::ClusterSize:
    return {Fault::WrongLaneCount};
  case Witness::Kind::LaneIndex:
  case Witness::Kind::EmptyLane:
    return {Fault::MissingLane};
  case Witness::Kind::InactiveLane:
    return {Fault::InactiveLane};
  case Witness::Kind::ZeroDivisor:
    return {Fault::ZeroDivisor};
  case Witness::Kind::NegativeRemainder:
    return {Fault::NegativeRemainder};
  case Witness::Kind::EndlessLoop:
    return {Fault::EndlessLoop};
  case Witness::Kind::NegativeStep:
    return {Fault::NegativeStep};
  default:
    return {};
  }
}

/// Whether `incident` is more than a bad value that is dropped.
static bool doesHarm(const Program &program, const Incident &incident) {
  auto writes = [&](const Incident::Actor &actor) {
    return program.getAccess(program[actor.node]).writes();
  };
  if (incident.storesSameValue)
    return false;
  if (incident.use != noNode)
    return true;
  switch (incident.kind) {
  case Fault::Race:
    return writes(incident.actor) && writes(incident.other);
  case Fault::OutOfBounds:
    return writes(incident.actor);
  case Fault::MissingLane:
  case Fault::InactiveLane:
  case Fault::ZeroDivisor:
  case Fault::NegativeRemainder:
    return false;
  default:
    return true;
  }
}

namespace {
/// The runs for the findings of one kernel, which mostly share their values.
class Runs {
public:
  explicit Runs(const Program &program) : program(program) {}
  /// An incident at the place of `finding`, in a run with any kind of data.
  std::optional<Incident> findIncident(const Finding &finding,
                                       Experiment experiment);

private:
  /// Null if the run would be too long for the budget.
  const Run *get(const Experiment &experiment);

  const Program &program;
  std::deque<std::pair<Experiment, Run>> known;
  Budget steps{budget::replays};
};
} // namespace

const Run *Runs::get(const Experiment &experiment) {
  for (const auto &[other, run] : known)
    if (other.data == experiment.data &&
        other.hostValues == experiment.hostValues &&
        other.groupCounts == experiment.groupCounts &&
        other.groups == experiment.groups &&
        (run.isComplete || other.steps >= experiment.steps))
      return &run;
  if (steps.isSpent() && experiment.steps > budget::firstReplay)
    return nullptr;
  const Run &run =
      known.emplace_back(experiment, execute(program, experiment)).second;
  steps.spend(run.steps);
  return &run;
}

std::optional<Incident> Runs::findIncident(const Finding &finding,
                                           Experiment experiment) {
  auto bearsOut = [&](const Incident &incident) {
    auto isAtPlace = [&](NodeId node) {
      return node != noNode &&
             program[node].origin.place == finding.origin.place;
    };
    return llvm::is_contained(getFaults(finding.witness->kind),
                              incident.kind) &&
           llvm::any_of(std::array{incident.actor.node, incident.other.node,
                                   incident.use},
                        isAtPlace) &&
           (finding.getCertainty() != Certainty::Certain ||
            finding.witness->kind == Witness::Kind::Crowding ||
            (doesHarm(program, incident) && !incident.restsOnGuess));
  };
  using Data = Experiment::Data;
  for (experiment.steps = budget::firstReplay;
       experiment.steps <= budget::replays; experiment.steps *= 6) {
    for (Data data : {Data::Zeros, Data::Ones, Data::Counting}) {
      experiment.data = data;
      if (const Run *run = get(experiment))
        if (auto found = llvm::find_if(run->incidents, bearsOut);
            found != run->incidents.end())
          return *found;
    }
  }
  return std::nullopt;
}

/// Makes `witness` tell of `incident`, as it happened in `experiment`.
static void retell(Witness &witness, Trace &trace, const Experiment &experiment,
                   const Incident &incident) {
  for (auto [party, actor] :
       llvm::zip(witness.parties, std::array{incident.actor, incident.other})) {
    Party::Action action =
        incident.kind == Fault::Race ? Party::Action::Run : party.action;
    party = makeParty(trace.program, trace.dispatch, actor.node, actor.lane,
                      experiment.groups[actor.group], action);
  }
  if (witness.element)
    witness.element = incident.element;
  if (witness.number && witness.kind != Witness::Kind::Crowding)
    witness.number = incident.number;
  if (incident.kind == Fault::OutOfBounds)
    witness.limit = incident.limit;
}

/// Returns whether the finding stands.
static bool replayFinding(Ledger::Entry &entry, ArrayRef<Formula> conditions,
                          Trace &trace, const HostTerms &terms, Runs &runs) {
  Finding &finding = entry.finding;
  Witness witness = *finding.witness;
  bool isError = finding.getCertainty() == Certainty::Certain;
  if (getFaults(witness.kind).empty() || (witness.parties.empty() && !isError))
    return true;
  // Its workgroups are part of the case, and its values are if they can be.
  auto findValues = [&](bool areFixed) -> std::optional<HostValues> {
    HostValues values(terms, policy::leastOrdinarySize);
    for (const auto &[term, number] : witness.values)
      if (areFixed || term.getKind() == Formula::Kind::Groups)
        values.fix(term, number);
      else
        values.set(term, number);
    return values.keep(conditions) ? std::nullopt : std::optional(values);
  };
  std::optional<HostValues> own = findValues(/*areFixed=*/true);
  if (own && !isError)
    return true;
  std::optional<HostValues> values = own ? own : findValues(/*areFixed=*/false);
  if (!values)
    return false;

  Experiment experiment = makeExperiment(trace, terms, *values);
  if (!witness.parties.empty())
    experiment.groups.clear();
  for (const Party &party : llvm::reverse(witness.parties))
    if (!llvm::is_contained(experiment.groups, party.workgroup))
      experiment.groups.push_back(party.workgroup);
  std::optional<Incident> incident = runs.findIncident(finding, experiment);
  if (own && !incident) {
    finding.setCertainty(Certainty::Possible);
    incident = runs.findIncident(finding, experiment);
    entry.isHarmlessInRun =
        incident && !incident->restsOnGuess && !incident->isDoubtful;
  }
  if (own || !incident)
    return own.has_value();
  for (auto &[term, number] : witness.values)
    number = values->get(term);
  retell(witness, trace, experiment, *incident);
  finding.witness = std::make_shared<const Witness>(std::move(witness));
  return true;
}

void engine::replayFindings(Ledger &ledger, Trace &trace,
                            const HostTerms &terms) {
  Runs runs(trace.program);
  std::vector<std::vector<Formula>> conditions;
  for (const Ledger::Entry &entry : ledger.entries)
    conditions.push_back(ledger.getOtherConditions(entry.finding.property));
  for (auto [entry, others] :
       llvm::zip_equal(std::exchange(ledger.entries, {}), conditions)) {
    if (replayFinding(entry, others, trace, terms, runs))
      ledger.entries.push_back(std::move(entry));
    else if (entry.goal)
      ledger.addGap(*entry.goal, entry.finding.origin, entry.gap);
  }
}

namespace {
/// What may steer an access in one run and not in another.
enum Steering : uint8_t { ByHost = 1, ByData = 2 };
} // namespace

static Influence::Set getSteering(Trace &trace, const Node &node) {
  if (node.opcode == Opcode::HostValue) {
    auto stated = trace.dispatch.hostValues.find(node.datum);
    return stated == trace.dispatch.hostValues.end() ||
                   !stated->second.isPoint()
               ? ByHost
               : 0;
  }
  if (std::optional<unsigned> axis =
          getAxis(node, program::Position::GroupCountX))
    return trace.dispatch.groups[*axis] ? 0 : ByHost;
  bool isRead = node.opcode == Opcode::Part &&
                trace.program[node.operands.front()].opcode == Opcode::Access;
  return isRead || llvm::is_contained(
                       {Opcode::Unknown, Opcode::Opaque, Opcode::Undefined},
                       node.opcode)
             ? ByData
             : 0;
}

static Ledger::Entry describeIncident(Trace &trace,
                                      const Experiment &experiment,
                                      const Incident &incident,
                                      Witness &witness) {
  const Program &program = trace.program;
  const Node &node = program[incident.actor.node];
  const Access &access = program.getAccess(node);
  Space space = program.objects[access.object].space;
  bool isRace = incident.kind == Fault::Race;
  witness.kind = isRace ? Witness::Kind::Race : Witness::Kind::OutOfBounds;
  witness.parties.resize(isRace ? 2 : 1);
  witness.variable = getVariable(program, access);
  witness.element.emplace();
  if (!isRace) {
    witness.number = 0;
    const Node &size = program[program.objects[access.object].bytes];
    bool isInBytes = size.opcode == Opcode::HostValue
                         ? experiment.hostValues[size.datum] == incident.limit
                         : size.datum == incident.limit;
    witness.measure =
        isInBytes ? Witness::Measure::Bytes : Witness::Measure::Index;
  } else if (incident.other.node != incident.actor.node) {
    witness.hints = {
        {Hint::Kind::OtherAccess, program[incident.other.node].origin}};
  }
  retell(witness, trace, experiment, incident);

  Finding finding = {isRace ? Rule::DataRace : Rule::OutOfBounds};
  finding.origin = node.origin;
  finding.property = isRace ? getRaceProperty(space) : getBoundsProperty(space);
  return {finding, Goal{*finding.property, access.object}};
}

void engine::findPlainFaults(Ledger &ledger, Trace &trace,
                             const HostTerms &terms,
                             const Influences &influences) {
  const Program &program = trace.program;
  HostValues values(terms, policy::typicalSize);
  if (!trace.isWholeWorkgroup() ||
      values.keep(ledger.getOtherConditions(std::nullopt)))
    return;
  Experiment experiment = makeExperiment(trace, terms, values);
  experiment.steps = budget::plainSearch;
  experiment.data = Experiment::Data::Counting;
  for (unsigned axis = 0; axis != 3; ++axis)
    if (trace.dispatch.groups[axis] > 1 && experiment.groups.size() == 1)
      experiment.groups.emplace_back()[axis] = 1;
  Influence steering(
      trace.survey, [&](NodeId id) { return getSteering(trace, program[id]); });

  for (const Incident &incident : execute(program, experiment).incidents) {
    if ((incident.kind != Fault::Race && incident.kind != Fault::OutOfBounds) ||
        incident.isDoubtful || incident.restsOnGuess || incident.restsOnData ||
        !doesHarm(program, incident))
      continue;
    Influence::Set ofPaths = 0, ofAddresses = 0,
                   defaults = influences.sizeDefaults;
    bool testsOnlySizes = true;
    for (NodeId node : {incident.actor.node, incident.other.node}) {
      if (node == noNode)
        continue;
      const Access &access = program.getAccess(program[node]);
      for (NodeId operand : AccessOperands(program[node], access).getAddress())
        ofAddresses |= steering.ofValue(operand);
      if (incident.kind == Fault::OutOfBounds)
        ofAddresses |= steering.ofValue(program.objects[access.object].bytes);
      ofPaths |= steering.ofPath(node);
      defaults |= influences.defaults.ofAddress(program, node);
      // Of a node that the trace did not reach, nothing is known.
      Event absent = {Event::Kind::Access, node, {}};
      const Event &first = trace.getFirstRun(absent);
      testsOnlySizes &=
          steering.ofPath(node) == 0 ||
          (&first != &absent && policy::testsOnlySizes(first.guard));
      trace.dependsOnSubgroupSize |=
          influences.subgroups.ofAddress(program, node) != 0;
    }
    if (ofAddresses != 0 || (ofPaths & ByData) != 0)
      continue;
    Witness witness = {};
    Ledger::Entry entry =
        describeIncident(trace, experiment, incident, witness);
    witness.defaults = influences.getConstants(defaults);
    for (auto [id, number] : llvm::enumerate(experiment.hostValues))
      if (ofPaths != 0 &&
          program.hostValues[id].kind != program::HostValue::Kind::Bytes)
        witness.values.emplace_back(terms.getValue(id), number);
    for (auto [axis, count] : llvm::enumerate(experiment.groupCounts))
      if (!trace.dispatch.groups[axis])
        witness.values.emplace_back(Formula::getGroups(axis), count);
    if (!testsOnlySizes || !witness.defaults.empty())
      entry.finding.setCertainty(Certainty::Possible);
    entry.finding.witness = std::make_shared<const Witness>(std::move(witness));
    ledger.add(std::move(entry));
  }
}
