//===- Replay.cpp - Findings held against a run on plain numbers ----------===//

#include "Replay.h"
#include "Engine/Policy.h"
#include "Engine/Refute/Demands.h"
#include "Replayer.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using Fault = Incident::Kind;

/// The incident that bears out a witness of `kind`.
static std::optional<Fault> getFault(Witness::Kind kind) {
  switch (kind) {
  case Witness::Kind::Race:
  case Witness::Kind::Crowding:
    return Fault::Race;
  case Witness::Kind::OutOfBounds:
    return Fault::OutOfBounds;
  case Witness::Kind::IndexOverflow:
    return Fault::IndexOverflow;
  case Witness::Kind::Misaligned:
    return Fault::Misaligned;
  case Witness::Kind::Uninitialized:
  case Witness::Kind::UnwrittenValue:
    return Fault::Uninitialized;
  case Witness::Kind::DivergentBarrier:
    return Fault::DivergentBarrier;
  case Witness::Kind::PartialCooperation:
    return Fault::PartialCooperation;
  case Witness::Kind::ShuffleWidth:
  case Witness::Kind::RotateWidth:
  case Witness::Kind::ClusterSize:
    return Fault::WrongLaneCount;
  case Witness::Kind::LaneIndex:
  case Witness::Kind::EmptyLane:
    return Fault::MissingLane;
  case Witness::Kind::InactiveLane:
    return Fault::InactiveLane;
  case Witness::Kind::ZeroDivisor:
    return Fault::ZeroDivisor;
  case Witness::Kind::NegativeRemainder:
    return Fault::NegativeRemainder;
  case Witness::Kind::EndlessLoop:
    return Fault::EndlessLoop;
  case Witness::Kind::NegativeStep:
    return Fault::NegativeStep;
  default:
    return std::nullopt;
  }
}

const Run *Replayer::getRun(const Experiment &experiment) {
  for (const auto &[other, run] : runs)
    if (other.data == experiment.data &&
        other.hostValues == experiment.hostValues &&
        other.groupCounts == experiment.groupCounts &&
        other.groups == experiment.groups &&
        (run.isComplete || other.steps >= experiment.steps))
      return &run;
  if (steps.isSpent() && experiment.steps > budget::firstReplay)
    return nullptr;
  const Run &run =
      runs.emplace_back(experiment, execute(program, experiment)).second;
  steps.spend(run.steps);
  return &run;
}

bool Replayer::hasSameAccesses(const Witness &witness,
                               const Incident &incident) const {
  return llvm::all_of(
      llvm::zip(witness.parties, std::array{incident.actor, incident.other}),
      [&](auto pair) {
        auto [party, actor] = pair;
        return party.origin == program[actor.node].origin;
      });
}

/// Whether the invocations and the figures of `witness` are those of
/// `incident`. Either access of a race may come first.
bool Replayer::tellsOf(const Witness &witness, const Experiment &experiment,
                       const Incident &incident) const {
  auto isActor = [&](const Party &party) {
    return llvm::any_of(
        std::array{incident.actor, incident.other}, [&](const auto &actor) {
          return actor.node != noNode && party.lane == actor.lane &&
                 party.origin == program[actor.node].origin &&
                 party.workgroup == experiment.groups[actor.group];
        });
  };
  // The witness names the part that matters, and the run only the first.
  const Node &node = program[incident.actor.node];
  bool hasManyParts =
      node.opcode == Opcode::Access &&
      llvm::any_of(program.getAccess(node).indices,
                   [](const auto &index) { return index.span > 1; });
  bool isInBytes = witness.measure == Witness::Measure::Bytes;
  return llvm::all_of(witness.parties, isActor) &&
         (!witness.element || witness.element->empty() ||
          *witness.element == incident.element || hasManyParts) &&
         (!witness.number || witness.number == incident.number ||
          (incident.kind == Fault::OutOfBounds &&
           isInBytes != incident.isInBytes));
}

/// An incident at the place of `finding`, or null. One between the witness's
/// own accesses comes first.
const Incident *Replayer::findIncident(const Finding &finding,
                                       const Run &run) const {
  const Witness &witness = *finding.witness;
  auto bearsOut = [&](const Incident &incident) {
    auto isAtPlace = [&](NodeId node) {
      return node != noNode &&
             program[node].origin.place == finding.origin.place;
    };
    // The place of a variable that has no read of its own is that of its use.
    NodeId use =
        witness.kind == Witness::Kind::UnwrittenValue ? incident.use : noNode;
    return getFault(witness.kind) == incident.kind &&
           llvm::any_of(
               std::array{incident.actor.node, incident.other.node, use},
               isAtPlace) &&
           (finding.getCertainty() != Certainty::Certain ||
            (witness.kind == Witness::Kind::Crowding && !incident.isDoubtful) ||
            (doesHarm(program, incident) && !incident.restsOnGuess));
  };
  const Incident *found = nullptr;
  for (const Incident &incident : run.incidents) {
    if (!bearsOut(incident))
      continue;
    if (hasSameAccesses(witness, incident))
      return &incident;
    found = found ? found : &incident;
  }
  return found;
}

const Incident *Replayer::findIncident(const Finding &finding,
                                       const Experiment &experiment) {
  const Run *run = getRun(experiment);
  return run ? findIncident(finding, *run) : nullptr;
}

/// Whether the run of `showing` has the very case of the witness. A run keeps
/// only one case for each place, so it may have to be told which to keep.
bool Replayer::showsOwnCase(const Finding &finding, const Showing &showing) {
  auto isOwnCase = [&](const Incident &incident) {
    return tellsOf(*finding.witness, showing.experiment, incident);
  };
  if (isOwnCase(showing.incident))
    return true;
  if (steps.isSpent())
    return false;
  Experiment experiment = showing.experiment;
  experiment.prefers = isOwnCase;
  Run run = execute(program, experiment);
  steps.spend(run.steps);
  llvm::erase_if(run.incidents, std::not_fn(isOwnCase));
  return findIncident(finding, run) != nullptr;
}

/// Values that keep `claims`, with at least the workgroups of `witness`. They
/// are the witness's own values if those `areFixed`.
std::optional<HostValues> Replayer::findValues(const Witness &witness,
                                               std::vector<Formula> claims,
                                               bool areFixed) const {
  HostValues values(terms, policy::leastOrdinarySize);
  for (const auto &[term, number] : witness.values) {
    if (areFixed)
      values.fix(term, number);
    else
      values.set(term, number);
    if (term.getKind() == Formula::Kind::Groups)
      claims.push_back(Formula::get(Formula::Kind::AtLeast, {term, number}));
  }
  return values.keep(claims) ? std::nullopt : std::optional(values);
}

/// Tries ever longer runs with `values`, and with each kind of data.
std::optional<Showing> Replayer::show(const Finding &finding,
                                      const HostValues &values) {
  using Data = Experiment::Data;
  Experiment experiment =
      makeExperiment(trace, terms, values, *finding.witness);
  for (experiment.steps = budget::firstReplay;
       experiment.steps <= budget::replays; experiment.steps *= 6) {
    for (Data data : {Data::Zeros, Data::Ones, Data::Counting}) {
      experiment.data = data;
      if (const Incident *incident = findIncident(finding, experiment))
        return Showing{values, experiment, *incident};
    }
  }
  return std::nullopt;
}

bool Replayer::replay(Ledger::Entry &entry, ArrayRef<Formula> conditions,
                      bool mayStray) {
  Finding &finding = entry.finding;
  Witness witness = *finding.witness;
  bool isError = finding.getCertainty() == Certainty::Certain;
  if (entry.lacksFigures && !isError)
    return false;
  if (!getFault(witness.kind) || (witness.parties.empty() && !isError))
    return true;

  auto showWithOtherValues = [&](ArrayRef<Formula> claims) {
    auto values = findValues(witness, claims, /*areFixed=*/false);
    auto showing = values ? show(finding, *values) : std::nullopt;
    if (showing)
      adopt(finding, *showing, /*isNewCase=*/true);
    return showing.has_value();
  };
  // What the host states may leave no dispatch of a modest size.
  std::vector<Formula> claims = conditions;
  if (isError)
    if (auto modest = addModestSizes(claims, program, terms);
        findValues(witness, modest, /*areFixed=*/false))
      claims = std::move(modest);
  std::optional<HostValues> own =
      findValues(witness, claims, /*areFixed=*/true);
  if (!own && showWithOtherValues(claims))
    return true;
  if (!own) {
    finding.setCertainty(Certainty::Possible);
    return isError && !entry.lacksFigures &&
           findValues(witness, conditions, /*areFixed=*/true);
  }
  if (!isError)
    return true;

  // A fault that needs a huge buffer does not arise on a device that has none.
  // Listed sizes are held against the device later.
  if (std::optional<Showing> showing = show(finding, *own);
      showing &&
      (listsSizes || show(finding, cutToModestSizes(*own, program, terms)))) {
    // Only the run shows that the element exists. One that follows from the
    // size of a buffer is left open, as that size is.
    const Incident &incident = showing->incident;
    Event access = {Event::Kind::Access, incident.actor.node, {}};
    bool takesElement =
        mayStray && !trace.getFirstRun(access).value.getTraits().readsSize &&
        !incident.element.empty() &&
        (witness.element || !incident.restsOnData) &&
        hasSameAccesses(witness, incident) &&
        llvm::is_contained({Witness::Kind::Race, Witness::Kind::Uninitialized},
                           witness.kind);
    if (takesElement) {
      witness.element.emplace();
      finding.witness = std::make_shared<const Witness>(std::move(witness));
    }
    // A case that needs data is not to be expected of the data of this run, and
    // a size that the run has made up may hide the case.
    bool isExact = (incident.kind <= Fault::Uninitialized ||
                    incident.kind == Fault::NegativeRemainder) &&
                   finding.witness->kind != Witness::Kind::Crowding &&
                   !finding.witness->needsData &&
                   !findOpenSize(*finding.witness, *showing);
    adopt(finding, *showing,
          /*isNewCase=*/entry.lacksFigures || takesElement ||
              (isExact && !showsOwnCase(finding, *showing)));
    return true;
  }
  if (entry.lacksFigures)
    return false;
  finding.setCertainty(Certainty::Possible);
  std::optional<Showing> harmless = show(finding, *own);
  entry.isHarmlessInRun = harmless && !harmless->incident.restsOnGuess &&
                          !harmless->incident.isDoubtful;
  return true;
}

void engine::replayFindings(Ledger &ledger, Trace &trace,
                            const HostTerms &terms) {
  Replayer replayer(trace, terms);
  replayer.listsSizes = ledger.isDecided(Property::BufferBounds);
  // Each finding is judged by the ledger as it is before any is dropped.
  std::vector<std::vector<Formula>> conditions;
  SmallVector<bool> strays;
  for (const Ledger::Entry &entry : ledger.entries) {
    conditions.push_back(ledger.getOtherConditions(entry.finding.property));
    if (entry.finding.getCertainty() == Certainty::Certain)
      conditions.back() = getDemands(conditions.back(), trace.program, terms);
    Goal bounds = entry.goal.value_or(Goal{});
    bounds.property = entry.finding.property == Property::BufferRaces
                          ? Property::BufferBounds
                          : Property::LocalBounds;
    strays.push_back(ledger.getOwnProof(bounds) > Proof::Conditional);
  }
  for (auto [entry, others, mayStray] :
       llvm::zip_equal(std::exchange(ledger.entries, {}), conditions, strays)) {
    if (replayer.replay(entry, others, mayStray))
      ledger.add(std::move(entry));
    else if (entry.goal)
      ledger.addGap(*entry.goal, entry.finding.origin, entry.gap);
  }
}
