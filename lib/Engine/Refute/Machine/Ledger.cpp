//===- Ledger.cpp - Incidents, and the uses of their values ---------------===//

#include "Ledger.h"
#include "llvm/ADT/STLExtras.h"

namespace mlir::gpu_validation::engine::machine {

static std::tuple<unsigned, NodeId, NodeId> getKey(const Incident &incident) {
  return {unsigned(incident.kind), incident.actor.node, incident.other.node};
}

Ledger::Rank Ledger::getRank(const Occurrence &occurrence, bool isUsed) const {
  const Incident &incident = occurrence.incident;
  return {(occurrence.basis & onDoubt) != 0, !isUsed && incident.use == noNode,
          incident.storesSameValue, occurrence.basis,
          experiment.prefers && !experiment.prefers(incident)};
}

void Ledger::report(const Occurrence &occurrence) {
  auto [entry, isNew] =
      positions.try_emplace(getKey(occurrence.incident), kept.size());
  if (isNew) {
    meter.allocate(2 * sizeof(Occurrence));
    kept.push_back(occurrence);
  } else if (getRank(occurrence) < getRank(kept[entry->second])) {
    kept[entry->second] = occurrence;
  }
}

Mark Ledger::spoil(const Occurrence &occurrence) {
  meter.spend(1);
  auto entry = positions.find(getKey(occurrence.incident));
  if (entry != positions.end() &&
      getRank(kept[entry->second]) <= getRank(occurrence, /*isUsed=*/true))
    return 1;
  if (occurrence.incident.kind != Incident::Kind::Uninitialized)
    report(occurrence);
  meter.allocate(sizeof(Occurrence));
  sources.push_back(occurrence);
  return add({0, 0, uint32_t(sources.size())});
}

Mark Ledger::add(Set set) {
  meter.allocate(2 * sizeof(Set));
  sets.push_back(set);
  return sets.size() - 1;
}

void Ledger::use(Mark mark, NodeId node, unsigned lane, Basis basis) {
  llvm::SmallVector<std::pair<Mark, Basis>> pending = {{mark, basis}};
  while (!pending.empty()) {
    auto [next, path] = pending.pop_back_val();
    Set &set = sets[next];
    path |= set.basis;
    if (next == 0 || (set.uses & (1 << path)) != 0)
      continue;
    set.uses |= 1 << path;
    pending.append({{set.right, path}, {set.left, path}});
    if (set.source == 0)
      continue;
    Occurrence occurrence = sources[set.source - 1];
    occurrence.basis |= path;
    occurrence.incident.use = node;
    // All invocations share the mark of such a node.
    if (program[occurrence.incident.actor.node].opcode == Opcode::Undefined)
      occurrence.incident.actor.lane = lane;
    report(occurrence);
  }
}

std::vector<Incident> Ledger::getIncidents() const {
  std::vector<std::pair<size_t, size_t>> order;
  for (auto [position, occurrence] : llvm::enumerate(kept))
    order.emplace_back(occurrence.step, position);
  llvm::sort(order);
  std::vector<Incident> incidents;
  for (size_t position : llvm::make_second_range(order)) {
    const Occurrence &occurrence = kept[position];
    Incident &incident = incidents.emplace_back(occurrence.incident);
    incident.isDoubtful = (occurrence.basis & onDoubt) != 0;
    incident.restsOnGuess = (occurrence.basis & onGuess) != 0;
    incident.restsOnData = (occurrence.basis & onData) != 0;
  }
  return incidents;
}

} // namespace mlir::gpu_validation::engine::machine
