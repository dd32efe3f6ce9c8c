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

namespace {
/// One run, and what went wrong in it.
struct Showing {
  HostValues values;
  Experiment experiment;
  Incident incident;
};

/// Replays the findings of one kernel, whose runs mostly share their values.
class Replayer {
public:
  Replayer(Trace &trace, const HostTerms &terms)
      : trace(trace), program(trace.program), terms(terms) {}

  /// Returns whether the finding stands. If it `mayStray`, its access is not
  /// known to be in bounds.
  bool replay(Ledger::Entry &entry, ArrayRef<Formula> conditions,
              bool mayStray);

private:
  /// Null if the run would be too long for the budget.
  const Run *getRun(const Experiment &experiment);
  bool hasSameAccesses(const Witness &witness, const Incident &incident) const;
  bool tellsOf(const Witness &witness, const Experiment &experiment,
               const Incident &incident) const;
  const Incident *findIncident(const Finding &finding, const Run &run) const;
  const Incident *findIncident(const Finding &finding,
                               const Experiment &experiment);
  bool showsOwnCase(const Finding &finding, const Showing &showing);
  std::optional<HostValues> findValues(const Witness &witness,
                                       ArrayRef<Formula> claims,
                                       bool areFixed) const;
  std::optional<Showing> show(const Finding &finding, const HostValues &values);
  SmallVector<Formula> getOpenValues(const Witness &witness,
                                     const Incident &incident);
  const Formula *findOpenSize(const Witness &witness,
                              const Showing &showing) const;
  bool changesWith(ArrayRef<Formula> open, const Finding &finding,
                   const Showing &showing);
  void adopt(Finding &finding, const Showing &showing, bool isNewCase);

  Trace &trace;
  const Program &program;
  const HostTerms &terms;
  /// Tells for each node which of the host's values it depends on.
  std::optional<Influence> hosts;
  std::deque<std::pair<Experiment, Run>> runs;
  Budget steps{budget::replays};
};
} // namespace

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

/// Values that keep `claims`. The workgroups of `witness` are part of its case,
/// and so are its other values if they `areFixed`.
std::optional<HostValues> Replayer::findValues(const Witness &witness,
                                               ArrayRef<Formula> claims,
                                               bool areFixed) const {
  HostValues values(terms, policy::leastOrdinarySize);
  for (const auto &[term, number] : witness.values)
    if (areFixed || term.getKind() == Formula::Kind::Groups)
      values.fix(term, number);
    else
      values.set(term, number);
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

/// The scalars that may steer `incident`, and that neither `witness` nor the
/// host states.
SmallVector<Formula> Replayer::getOpenValues(const Witness &witness,
                                             const Incident &incident) {
  if (!hosts)
    hosts.emplace(trace.survey, [&](NodeId id) {
      const Node &node = program[id];
      return node.opcode == Opcode::HostValue ? Influence::getBit(node.datum)
                                              : 0;
    });
  Influence::Set steering = 0;
  for (NodeId node : {incident.actor.node, incident.other.node})
    steering |= program[node].opcode == Opcode::Access
                    ? hosts->ofAddress(program, node)
                    : hosts->ofExecution(node);
  if (incident.use != noNode)
    steering |= hosts->ofExecution(incident.use);
  // A race may need a barrier to be skipped.
  for (auto [id, node] : llvm::enumerate(program.nodes))
    if (incident.kind == Fault::Race && node.opcode == Opcode::Barrier)
      steering |= hosts->ofPath(id);
  SmallVector<Formula> open;
  for (auto [id, host] : llvm::enumerate(program.hostValues))
    if (const Formula &term = terms.getValue(id);
        (steering & Influence::getBit(id)) != 0 &&
        host.kind == program::HostValue::Kind::Scalar &&
        !terms.getRange(term).isPoint() &&
        !llvm::is_contained(llvm::make_first_range(witness.values), term))
      open.push_back(term);
  return open;
}

/// The size that the incident of `showing` passes, if neither `witness` nor the
/// host states it.
const Formula *Replayer::findOpenSize(const Witness &witness,
                                      const Showing &showing) const {
  const Incident &incident = showing.incident;
  if (incident.kind != Fault::OutOfBounds || incident.number < 0)
    return nullptr;
  const Node &access = program[incident.actor.node];
  auto limits = llvm::to_vector(access.operands);
  limits.push_back(program.objects[program.getAccess(access).object].bytes);
  for (NodeId id : limits) {
    if (program[id].opcode != Opcode::HostValue)
      continue;
    int64_t value = program[id].datum;
    if (const Formula &term = terms.getValue(value);
        program.hostValues[value].kind != program::HostValue::Kind::Scalar &&
        showing.experiment.hostValues[value] == incident.limit &&
        !terms.getRange(term).isPoint() &&
        !llvm::is_contained(llvm::make_first_range(witness.values), term))
      return &term;
  }
  return nullptr;
}

/// Whether other numbers for the `open` values change what `showing` shows.
bool Replayer::changesWith(ArrayRef<Formula> open, const Finding &finding,
                           const Showing &showing) {
  auto getCase = [&](const Incident &incident) {
    return std::tuple(incident.actor, incident.other, incident.number,
                      finding.witness->element ? ArrayRef(incident.element)
                                               : ArrayRef<int64_t>());
  };
  return !open.empty() && llvm::any_of(policy::otherSizes, [&](int64_t number) {
    HostValues values = showing.values;
    for (const Formula &term : open) {
      Range range = terms.getRange(term);
      values.set(term, std::clamp(number, range.low, range.high));
    }
    Experiment other = makeExperiment(trace, terms, values, *finding.witness);
    other.data = showing.experiment.data;
    other.steps = showing.experiment.steps;
    const Incident *incident = findIncident(finding, other);
    return !incident || getCase(*incident) != getCase(showing.incident);
  });
}

/// Whether the address of `node` comes from a buffer that the kernel writes.
static bool isIndexWritten(Trace &trace, NodeId node) {
  bool isWritten = false;
  Event access = {Event::Kind::Access, node, {}};
  walkSymbols(trace.getFirstRun(access).value, [&](const Symbol &symbol) {
    isWritten |= symbol.kind == Symbol::Kind::Load &&
                 isResource(trace.program.objects[symbol.datum].space) &&
                 trace.survey.isWritten(symbol.datum);
    return true;
  });
  return isWritten;
}

/// Gives the witness of `finding` each value that has a say in `showing`. If it
/// lacked one, or if that run `isNewCase`, the witness tells of the run.
void Replayer::adopt(Finding &finding, const Showing &showing, bool isNewCase) {
  Witness witness = *finding.witness;
  Incident incident = showing.incident;
  SmallVector<Formula> open = getOpenValues(witness, incident);
  if (changesWith(open, finding, showing)) {
    isNewCase = true;
    for (const Formula &term : open)
      witness.values.emplace_back(term, 0);
  }
  if (const Formula *size = findOpenSize(witness, showing); size && isNewCase)
    witness.values.emplace_back(*size, 0);
  for (auto &[term, number] : witness.values)
    number = showing.values.get(term);
  // The run's own case may need the run's data. So may one that zeros, which
  // are tried first, do not show, and one whose index the kernel may overwrite.
  witness.needsData |=
      incident.restsOnData &&
      (isNewCase || showing.experiment.data != Experiment::Data::Zeros ||
       isIndexWritten(trace, incident.actor.node));

  if (isNewCase && witness.kind == Witness::Kind::Race) {
    if (program[incident.actor.node].origin.place != finding.origin.place)
      std::swap(incident.actor, incident.other);
    // What an atomic operation would mend, it would mend in any such case.
    if (!hasSameAccesses(witness, incident)) {
      llvm::erase_if(witness.hints, [](const Hint &hint) {
        return hint.kind < Hint::Kind::NeedsAtomic ||
               hint.kind > Hint::Kind::NeedsAtomicOrDispatch;
      });
      witness.hints.insert(
          witness.hints.begin(),
          {Hint::Kind::OtherAccess, program[incident.other.node].origin});
    }
  }
  if (isNewCase)
    retell(witness, trace, showing.experiment, incident);
  finding.witness = std::make_shared<const Witness>(std::move(witness));
}

/// `claims`, and that each resource is one that any device can bind.
static std::vector<Formula> addModestSizes(std::vector<Formula> claims,
                                           const Program &program,
                                           const HostTerms &terms) {
  for (auto [id, host] : llvm::enumerate(program.hostValues)) {
    const Formula &term = terms.getValue(id);
    if (int64_t most = policy::getModestSize(term);
        host.kind != program::HostValue::Kind::Scalar &&
        terms.getRange(term).low <= most)
      claims.push_back(Formula::get(Formula::Kind::AtMost, {term, most}));
  }
  return claims;
}

/// Adds to `claims` that no buffer is empty, unless the host states that it is,
/// and that distinct numbers have room to differ in each invocation.
static void addLeastSizes(std::vector<Formula> &claims, const Trace &trace,
                          const HostTerms &terms) {
  using Kind = Formula::Kind;
  for (const Formula &term : std::vector(claims))
    if (term.getKind() == Kind::Distinct)
      claims.push_back(
          Formula::get(Kind::AtLeast,
                       {Formula::getTerm(Kind::Highest, term.getNames().vec()),
                        int64_t(trace.algebra.lanes.size()) - 1}));
  for (auto [id, host] : llvm::enumerate(trace.program.hostValues))
    if (const Formula &term = terms.getValue(id);
        host.kind == program::HostValue::Kind::Extent &&
        host.measure == program::HostValue::Measure::Length &&
        terms.getRange(term).high > 0)
      claims.push_back(Formula::get(Kind::AtLeast, {term, 1}));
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

  if (std::optional<Showing> showing = show(finding, *own)) {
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
  // Each finding is judged by the ledger as it is before any is dropped.
  std::vector<std::vector<Formula>> conditions;
  SmallVector<bool> strays;
  for (const Ledger::Entry &entry : ledger.entries) {
    conditions.push_back(ledger.getOtherConditions(entry.finding.property));
    if (entry.finding.getCertainty() == Certainty::Certain)
      addLeastSizes(conditions.back(), trace, terms);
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
