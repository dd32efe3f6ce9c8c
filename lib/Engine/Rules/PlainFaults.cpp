//===- PlainFaults.cpp - Faults that any ordinary dispatch shows ----------===//

#include "Engine/Policy.h"
#include "Engine/Prove/Bounds.h"
#include "Engine/Refute/Demands.h"
#include "Engine/Refute/Incidents.h"
#include "Engine/Refute/Testimony.h"
#include "Engine/Time/Flight.h"
#include "Replay.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using Fault = Incident::Kind;

namespace {
/// What may steer an access in one run and not in another.
enum Steering : uint8_t { ByHost = 1, ByData = 2, BySize = 4 };
} // namespace

static Influence::Set getSteering(Trace &trace, const Node &node) {
  if (node.opcode == Opcode::HostValue) {
    auto stated = trace.dispatch.hostValues.find(node.datum);
    if (stated != trace.dispatch.hostValues.end() && stated->second.isPoint())
      return 0;
    return trace.program.hostValues[node.datum].kind ==
                   program::HostValue::Kind::Bytes
               ? BySize
               : ByHost;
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

static bool isDeadlock(const Incident &incident) {
  return incident.kind == Fault::MissingArrivals ||
         incident.kind == Fault::MissingBytes;
}

/// What would mend a race that lacks only a wait or a fence.
static std::optional<Hint> explainTiming(const Program &program,
                                         const Incident &race) {
  for (NodeId node : {race.other.node, race.actor.node}) {
    const Access &access = program.getAccess(program[node]);
    if (race.lacksWait && access.isAsynchronous())
      return Hint{Hint::Kind::NeedsWait, program[node].origin};
    if (race.lacksProxyFence && access.usesAsyncProxy)
      return Hint{Hint::Kind::NeedsProxyFence, program[node].origin};
  }
  return std::nullopt;
}

static Ledger::Entry describeIncident(Trace &trace,
                                      const Experiment &experiment,
                                      const Incident &incident,
                                      Witness &witness) {
  const Program &program = trace.program;
  const Node &node = program[incident.actor.node];
  auto blame = [&](Rule rule, Goal goal) -> Ledger::Entry {
    retell(witness, trace, experiment, incident);
    Finding finding = {rule};
    finding.origin = node.origin;
    finding.property = goal.property;
    return {finding, goal};
  };
  if (isDeadlock(incident)) {
    witness.kind = incident.kind == Fault::MissingBytes
                       ? Witness::Kind::MissingBytes
                       : Witness::Kind::MissingArrivals;
    witness.parties = {{Party::Action::Wait}};
    witness.number = 0;
    witness.limit = incident.limit;
    return blame(Rule::Deadlock, {Property::Barriers});
  }

  const Access &access = program.getAccess(node);
  Space space = program.objects[access.object].space;
  witness.variable = getVariable(program, access);
  witness.element.emplace();
  if (incident.kind == Fault::Race) {
    witness.kind = Witness::Kind::Race;
    witness.parties.resize(2);
    if (incident.other.node != incident.actor.node)
      witness.hints = {
          {Hint::Kind::OtherAccess, program[incident.other.node].origin}};
    if (std::optional<Hint> hint = explainTiming(program, incident))
      witness.hints.push_back(*hint);
    return blame(Rule::DataRace, {getRaceProperty(space), access.object});
  }
  witness.kind = Witness::Kind::OutOfBounds;
  witness.parties.resize(1);
  witness.number = 0;
  witness.measure = Witness::Measure::Index;
  return blame(Rule::OutOfBounds, {getBoundsProperty(space), access.object});
}

namespace {
/// What one run's incident owes to the values that the run was given.
class Debts {
public:
  Debts(Trace &trace, const Influences &influences);
  void addAccess(NodeId node, const Incident &incident);
  /// Adds the barriers that the run may have skipped between two accesses.
  void addBarriers(NodeId one, NodeId other);
  /// Adds every wait, fence and barrier, since any may be what is missed.
  void addSteps();
  void reset() {
    ofPaths = ofAddresses = 0;
    defaults = influences.sizeDefaults;
    testsOnlySizes = true;
  }

  Influence::Set ofPaths = 0, ofAddresses = 0, defaults = 0;
  bool testsOnlySizes = true;

private:
  void addPath(NodeId node, Event::Kind kind);

  Trace &trace;
  const Influences &influences;
  Influence steering;
  /// The nodes whose address or number is the same whatever the host does, in
  /// each run that the trace has. A loop's counter is such a number.
  llvm::BitVector isFixed;
};
} // namespace

Debts::Debts(Trace &trace, const Influences &influences)
    : trace(trace), influences(influences),
      steering(
          trace.survey,
          [&](NodeId id) { return getSteering(trace, trace.program[id]); }),
      isFixed(trace.program.nodes.size(), trace.isComplete) {
  Sources free = ~(FromCounter | FromGroup | FromRange);
  // The trace assumes that the host's multiplier and shift give a quotient. The
  // run's numbers may not, so an address that uses them is not fixed.
  Influence dividers(trace.survey, [&](NodeId id) {
    return trace.survey.getDivider(id) != nullptr;
  });
  for (const Event &event : trace.events)
    if (event.value.dependsOn(free) || dividers.ofValue(event.node) != 0 ||
        (event.kind == Event::Kind::Sync &&
         event.operands.front().dependsOn(free)))
      isFixed.reset(event.node);
}

void Debts::addPath(NodeId node, Event::Kind kind) {
  ofPaths |= steering.ofPath(node);
  // Of a node that the trace did not reach, nothing is known.
  Event absent = {kind, node, {}};
  const Event &first = trace.getFirstRun(absent);
  testsOnlySizes &= steering.ofPath(node) == 0 ||
                    (&first != &absent && policy::testsOnlySizes(first.guard));
}

void Debts::addAccess(NodeId node, const Incident &incident) {
  const Program &program = trace.program;
  const Access &access = program.getAccess(program[node]);
  const program::Object &object = program.objects[access.object];
  if (!isFixed[node] || object.space != Space::Workgroup ||
      incident.kind != Fault::Race)
    for (NodeId operand : AccessOperands(program[node], access).getAddress())
      ofAddresses |= steering.ofValue(operand);
  if (incident.kind == Fault::OutOfBounds)
    ofAddresses |= steering.ofValue(object.bytes);
  if (incident.number < 0 && object.mayStartEarlier)
    ofAddresses |= ByHost;
  addPath(node, Event::Kind::Access);
  defaults |= influences.defaults.ofAddress(program, node);
  trace.dependsOnSubgroupSize |=
      influences.subgroups.ofAddress(program, node) != 0;
}

void Debts::addBarriers(NodeId one, NodeId other) {
  const Program &program = trace.program;
  NodeId first = std::min(one, other), last = std::max(one, other);
  for (NodeId access : {one, other})
    for (NodeId id = access; id != noNode; id = trace.survey.getParent(id))
      if (program[id].opcode == Opcode::Loop) {
        first = std::min(first, id);
        last = std::max<NodeId>(last, program[id].datum);
      }
  // The run itself tells whether data had a say in them.
  Influence::Set ofData = ofPaths & ByData;
  for (NodeId id = first; id != last; ++id)
    if (program[id].opcode == Opcode::Barrier)
      addPath(id, Event::Kind::Barrier);
  ofPaths = (ofPaths & ~Influence::Set(ByData)) | ofData;
}

void Debts::addSteps() {
  for (auto [id, node] : llvm::enumerate(trace.program.nodes)) {
    if (node.opcode != Opcode::Sync && node.opcode != Opcode::Barrier)
      continue;
    if (!isFixed[id])
      ofAddresses |= steering.ofValue(id);
    addPath(id, node.opcode == Opcode::Sync ? Event::Kind::Sync
                                            : Event::Kind::Barrier);
    defaults |= influences.defaults.ofExecution(id);
  }
  trace.dependsOnSubgroupSize = true;
}

void engine::findPlainFaults(Ledger &ledger, Trace &trace,
                             const HostTerms &terms,
                             const Influences &influences, size_t steps) {
  const Program &program = trace.program;
  HostValues values(terms, policy::typicalSize);
  std::vector<Formula> demands =
      getDemands(ledger.getOtherConditions(std::nullopt), program, terms);
  // What the host states may leave no dispatch of a modest size.
  if (!trace.isWholeWorkgroup() ||
      (values.keep(addModestSizes(demands, program, terms)) &&
       values.keep(demands)))
    return;
  Experiment experiment =
      makeExperiment(trace, terms,
                     ledger.isDecided(Property::BufferBounds)
                         ? values
                         : cutToModestSizes(values, program, terms));
  experiment.steps = steps;
  experiment.data = Experiment::Data::Counting;
  for (unsigned axis = 0; axis != 3; ++axis)
    if (trace.dispatch.groups[axis] > 1 && experiment.groups.size() == 1)
      experiment.groups.emplace_back()[axis] = 1;

  Debts debts(trace, influences);
  for (const Incident &incident : execute(program, experiment).incidents) {
    if (incident.restsOnGuess || incident.restsOnData || incident.isDoubtful ||
        !(isDeadlock(incident) || incident.kind == Fault::Race ||
          incident.kind == Fault::OutOfBounds) ||
        !doesHarm(program, incident))
      continue;
    debts.reset();
    for (NodeId node : {incident.actor.node, incident.other.node})
      if (program[node].opcode == Opcode::Access)
        debts.addAccess(node, incident);
    if (isTimed(program) && incident.kind != Fault::OutOfBounds)
      debts.addSteps();
    else if (incident.kind == Fault::Race)
      debts.addBarriers(incident.actor.node, incident.other.node);
    if (debts.ofAddresses != 0 || (debts.ofPaths & ByData) != 0)
      continue;
    Witness witness = {};
    Ledger::Entry entry =
        describeIncident(trace, experiment, incident, witness);
    witness.defaults = influences.getConstants(debts.defaults);
    for (auto [id, number] : llvm::enumerate(experiment.hostValues))
      if ((debts.ofPaths &
           (program.hostValues[id].kind == program::HostValue::Kind::Bytes
                ? BySize
                : ByHost)) != 0)
        witness.values.emplace_back(terms.getValue(id), number);
    for (auto [axis, count] : llvm::enumerate(experiment.groupCounts))
      if (!trace.dispatch.groups[axis])
        witness.values.emplace_back(Formula::getGroups(axis), count);
    if (!debts.testsOnlySizes || !witness.defaults.empty())
      entry.finding.setCertainty(Certainty::Possible);
    entry.finding.witness = std::make_shared<const Witness>(std::move(witness));
    ledger.add(std::move(entry));
  }
}
