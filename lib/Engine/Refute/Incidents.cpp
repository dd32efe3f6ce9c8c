//===- Incidents.cpp - Between witnesses and runs on plain numbers --------===//

#include "Incidents.h"
#include "Testimony.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using Fault = Incident::Kind;

Experiment engine::makeExperiment(Trace &trace, const HostTerms &terms,
                                  const HostValues &values,
                                  const Witness &witness) {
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
  if (!witness.parties.empty())
    experiment.groups.clear();
  for (const Party &party : llvm::reverse(witness.parties))
    if (!llvm::is_contained(experiment.groups, party.workgroup))
      experiment.groups.push_back(party.workgroup);
  return experiment;
}

bool engine::doesHarm(const Program &program, const Incident &incident) {
  auto matters = [&](const Incident::Actor &actor) {
    const program::Access &access = program.getAccess(program[actor.node]);
    return access.writes() || access.hasHiddenUse();
  };
  // What an access touches may follow from a value that an earlier fault
  // spoils.
  if (incident.storesSameValue ||
      (incident.isDoubtful && incident.kind <= Fault::Uninitialized))
    return false;
  if (incident.use != noNode)
    return true;
  switch (incident.kind) {
  case Fault::Race:
    return matters(incident.actor) && matters(incident.other);
  case Fault::OutOfBounds:
    return matters(incident.actor);
  case Fault::MissingLane:
  case Fault::InactiveLane:
  case Fault::ZeroDivisor:
  case Fault::NegativeRemainder:
    return false;
  default:
    return true;
  }
}

void engine::retell(Witness &witness, Trace &trace,
                    const Experiment &experiment, const Incident &incident) {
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
  if (incident.kind != Fault::OutOfBounds)
    return;
  witness.limit = incident.limit;
  if (incident.isInBytes)
    witness.measure = Witness::Measure::Bytes;
  else if (witness.measure == Witness::Measure::Bytes)
    witness.measure = Witness::Measure::Index;
}
