//===- Retelling.cpp - A witness that names all that its run needs --------===//

#include "Engine/Policy.h"
#include "Replayer.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using Fault = Incident::Kind;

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
    const Run *run = getRun(other);
    if (!run)
      return false;
    const Incident *incident = findIncident(finding, *run);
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

/// Whether one of `values` is part of the address of `node`.
static bool isInAddress(Trace &trace, const HostTerms &terms, NodeId node,
                        ArrayRef<Formula> values) {
  bool found = false;
  Event access = {Event::Kind::Access, node, {}};
  walkSymbols(trace.getFirstRun(access).value, [&](const Symbol &symbol) {
    found |= symbol.kind == Symbol::Kind::Host &&
             llvm::is_contained(values, terms.getTerm(symbol));
    return !found && symbol.isFunction();
  });
  return found;
}

/// Gives the witness of `finding` each value that has a say in `showing`. If it
/// lacked one, or if that run `isNewCase`, the witness tells of the run.
void Replayer::adopt(Finding &finding, const Showing &showing, bool isNewCase) {
  Witness witness = *finding.witness;
  Incident incident = showing.incident;
  SmallVector<Formula> open = getOpenValues(witness, incident);
  if ((witness.element &&
       isInAddress(trace, terms, incident.actor.node, open)) ||
      changesWith(open, finding, showing)) {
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
