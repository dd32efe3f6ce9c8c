//===- Replay.cpp - Findings held against a run on plain numbers ----------===//

#include "Replay.h"
#include "Engine/Budgets.h"
#include "Engine/Policy.h"
#include "Engine/Refute/Incidents.h"
#include "gpu-validation/Support/Budget.h"

#include <deque>

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using Fault = Incident::Kind;

/// The incidents that bear out a witness of `kind`.
static SmallVector<Fault, 2> getFaults(Witness::Kind kind) {
  switch (kind) {
  case Witness::Kind::Race:
  case Witness::Kind::Crowding:
    return {Fault::Race};
  case Witness::Kind::OutOfBounds:
    return {Fault::OutOfBounds, Fault::IndexOverflow};
  case Witness::Kind::IndexOverflow:
    return {Fault::IndexOverflow};
  case Witness::Kind::Misaligned:
    return {Fault::Misaligned};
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
    // The place of a variable that has no read of its own is that of its use.
    NodeId use = finding.witness->kind == Witness::Kind::UnwrittenValue
                     ? incident.use
                     : noNode;
    return llvm::is_contained(getFaults(finding.witness->kind),
                              incident.kind) &&
           llvm::any_of(
               std::array{incident.actor.node, incident.other.node, use},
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

/// `claims`, and that each buffer is one that any device can bind.
static std::vector<Formula> addModestSizes(std::vector<Formula> claims,
                                           const Program &program,
                                           const HostTerms &terms) {
  for (auto [id, host] : llvm::enumerate(program.hostValues))
    if (const Formula &term = terms.getValue(id);
        host.kind != program::HostValue::Kind::Scalar &&
        terms.getRange(term).low <= policy::modestSize)
      claims.push_back(
          Formula::get(Formula::Kind::AtMost, {term, policy::modestSize}));
  return claims;
}

/// Tells for each node which of the host's values it depends on.
static Influence getInfluenceOfHost(const Survey &survey) {
  return {survey, [&](NodeId id) {
            const Node &node = survey.program[id];
            return node.opcode == Opcode::HostValue
                       ? Influence::getBit(node.datum)
                       : 0;
          }};
}

/// Adds the scalars of `hosts` to `witness`, unless it or the host states them.
static void nameValues(Witness &witness, Influence::Set hosts,
                       const Program &program, const HostTerms &terms,
                       const Experiment &experiment) {
  for (auto [id, number] : llvm::enumerate(experiment.hostValues))
    if ((hosts & Influence::getBit(id)) != 0 &&
        program.hostValues[id].kind == program::HostValue::Kind::Scalar &&
        !terms.getRange(terms.getValue(id)).isPoint() &&
        !llvm::is_contained(llvm::make_first_range(witness.values),
                            terms.getValue(id)))
      witness.values.emplace_back(terms.getValue(id), number);
}

/// The trace takes a multiplier and a shift for a division, and so never reads
/// them. If they lead to `incident`, this makes `witness` tell of that run. It
/// does so in any case if the witness `lacksFigures`.
static void completeFigures(Witness &witness, bool lacksFigures, Trace &trace,
                            const HostTerms &terms,
                            const Experiment &experiment,
                            const Incident &incident) {
  const Program &program = trace.program;
  SmallVector<NodeId> inputs;
  for (NodeId id = 0; id != program.nodes.size(); ++id)
    if (const Divider *divider = trace.survey.getDivider(id))
      inputs.append({divider->multiplier, divider->shift});
  if (inputs.empty() && !lacksFigures)
    return;
  Influence hosts = getInfluenceOfHost(trace.survey);
  Influence::Set steering = hosts.ofExecution(incident.actor.node) |
                            hosts.ofExecution(incident.other.node);
  if (!lacksFigures && llvm::none_of(inputs, [&](NodeId input) {
        return (steering & hosts.ofValue(input)) != 0;
      }))
    return;
  nameValues(witness, steering, program, terms, experiment);
  retell(witness, trace, experiment, incident);
}

/// Makes `witness` name the element of `incident`, which exists, and the host's
/// values that lead there, unless the two tell of different accesses.
static void pinDown(Witness &witness, Trace &trace, const HostTerms &terms,
                    const Experiment &experiment, const Incident &incident) {
  const Program &program = trace.program;
  if (incident.element.empty() || witness.parties.empty() ||
      (incident.restsOnData && !witness.element) ||
      !llvm::is_contained({Witness::Kind::Race, Witness::Kind::Uninitialized},
                          witness.kind))
    return;
  Influence hosts = getInfluenceOfHost(trace.survey);
  Influence::Set steering = 0;
  for (auto [party, actor] :
       llvm::zip(witness.parties, std::array{incident.actor, incident.other})) {
    if (!(party.origin == program[actor.node].origin))
      return;
    steering |= hosts.ofAddress(program, actor.node);
  }
  nameValues(witness, steering, program, terms, experiment);
  witness.element.emplace();
  retell(witness, trace, experiment, incident);
}

/// Returns whether the finding stands. If it `mayStray`, its access is not
/// known to be in bounds.
static bool replayFinding(Ledger::Entry &entry, ArrayRef<Formula> conditions,
                          bool mayStray, Trace &trace, const HostTerms &terms,
                          Runs &runs) {
  Finding &finding = entry.finding;
  Witness witness = *finding.witness;
  bool isError = finding.getCertainty() == Certainty::Certain;
  if (entry.lacksFigures && !isError)
    return false;
  if (getFaults(witness.kind).empty() || (witness.parties.empty() && !isError))
    return true;
  // Its workgroups are part of the case, and its values are if they can be.
  auto findValues = [&](ArrayRef<Formula> claims,
                        bool areFixed) -> std::optional<HostValues> {
    HostValues values(terms, policy::leastOrdinarySize);
    for (const auto &[term, number] : witness.values)
      if (areFixed || term.getKind() == Formula::Kind::Groups)
        values.fix(term, number);
      else
        values.set(term, number);
    return values.keep(claims) ? std::nullopt : std::optional(values);
  };
  auto retellWithOtherValues = [&](ArrayRef<Formula> claims) {
    std::optional<HostValues> values = findValues(claims, /*areFixed=*/false);
    if (!values)
      return false;
    Experiment experiment = makeExperiment(trace, terms, *values, witness);
    std::optional<Incident> incident = runs.findIncident(finding, experiment);
    if (!incident)
      return false;
    for (auto &[term, number] : witness.values)
      number = values->get(term);
    retell(witness, trace, experiment, *incident);
    completeFigures(witness, entry.lacksFigures, trace, terms, experiment,
                    *incident);
    finding.witness = std::make_shared<const Witness>(std::move(witness));
    return true;
  };

  std::vector<Formula> modest =
      addModestSizes(conditions, trace.program, terms);
  if (isError && !findValues(modest, /*areFixed=*/true) &&
      retellWithOtherValues(modest))
    return true;
  std::optional<HostValues> own = findValues(conditions, /*areFixed=*/true);
  if (!own)
    return retellWithOtherValues(conditions);
  Experiment experiment = makeExperiment(trace, terms, *own, witness);
  if (!isError)
    return true;
  if (std::optional<Incident> incident =
          runs.findIncident(finding, experiment)) {
    if (mayStray)
      pinDown(witness, trace, terms, experiment, *incident);
    completeFigures(witness, entry.lacksFigures, trace, terms, experiment,
                    *incident);
    finding.witness = std::make_shared<const Witness>(std::move(witness));
    return true;
  }
  if (entry.lacksFigures)
    return false;
  finding.setCertainty(Certainty::Possible);
  std::optional<Incident> incident = runs.findIncident(finding, experiment);
  entry.isHarmlessInRun =
      incident && !incident->restsOnGuess && !incident->isDoubtful;
  return true;
}

void engine::replayFindings(Ledger &ledger, Trace &trace,
                            const HostTerms &terms) {
  Runs runs(trace.program);
  // Each finding is judged by the ledger as it is before any is dropped.
  std::vector<std::vector<Formula>> conditions;
  SmallVector<bool> strays;
  for (const Ledger::Entry &entry : ledger.entries) {
    conditions.push_back(ledger.getOtherConditions(entry.finding.property));
    Goal bounds = entry.goal.value_or(Goal{});
    bounds.property = entry.finding.property == Property::BufferRaces
                          ? Property::BufferBounds
                          : Property::LocalBounds;
    strays.push_back(ledger.getOwnProof(bounds) > Proof::Conditional);
  }
  for (auto [entry, others, mayStray] :
       llvm::zip_equal(std::exchange(ledger.entries, {}), conditions, strays)) {
    if (replayFinding(entry, others, mayStray, trace, terms, runs))
      ledger.entries.push_back(std::move(entry));
    else if (entry.goal)
      ledger.addGap(*entry.goal, entry.finding.origin, entry.gap);
  }
}
