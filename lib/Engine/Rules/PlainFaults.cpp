//===- PlainFaults.cpp - Faults that any ordinary dispatch shows ----------===//

#include "Engine/Budgets.h"
#include "Engine/Policy.h"
#include "Engine/Prove/Bounds.h"
#include "Engine/Refute/Incidents.h"
#include "Engine/Refute/Testimony.h"
#include "Replay.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using Fault = Incident::Kind;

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
        incident.restsOnGuess || incident.restsOnData ||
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
