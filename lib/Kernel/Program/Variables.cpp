//===- Variables.cpp - Turning variables into values ----------------------===//
//
// Merges are made on demand, as in Braun et al., "Simple and Efficient
// Construction of Static Single Assignment Form". Control flow is structured,
// so a search needs no walk over it: the stores next to a position, and the
// regions around them, say where the value comes from.
//
//===----------------------------------------------------------------------===//

#include "Draft.h"
#include "llvm/ADT/STLExtras.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::program;

namespace {
class VariableResolver {
public:
  explicit VariableResolver(Draft &draft)
      : draft(draft), firstValues(draft.variables.size(), noNode) {}

  /// The value that `variable` has just before `position`.
  NodeId find(uint32_t variable, NodeId position);
  /// Gives their operands to the merges that `find` has made.
  void completeMerges();

private:
  NodeId getFirstValue(uint32_t variable);
  NodeId getMerge(uint32_t variable, RegionId region, NodeId position);
  /// One step of `find`. It gives none if it has only moved `position` back.
  NodeId findNearby(uint32_t variable, NodeId &position);

  Draft &draft;
  std::vector<NodeId> firstValues;
  /// The value of a variable after an `End` or a `Loop`.
  llvm::DenseMap<std::pair<uint32_t, NodeId>, NodeId> known;
  /// The ends of the regions that the current search has passed over.
  llvm::SmallVector<NodeId> passed;
  /// Merges without operands, and their variables.
  llvm::SmallVector<std::pair<NodeId, uint32_t>> incomplete;
};
} // namespace

NodeId VariableResolver::getFirstValue(uint32_t variable) {
  NodeId &value = firstValues[variable];
  if (value != noNode)
    return value;
  const DraftVariable &subject = draft.variables[variable];
  if (!subject.object)
    return value = draft.getLeaf(Opcode::Undefined, subject.width, -1);
  const Object &object = draft.program.objects[*subject.object];
  if (object.isZeroed)
    return value = draft.getConstant(0, subject.width);
  return value = draft.append({Opcode::Undefined,
                               subject.width,
                               false,
                               {},
                               *subject.object,
                               object.origin});
}

NodeId VariableResolver::getMerge(uint32_t variable, RegionId region,
                                  NodeId position) {
  NodeId &merge = known[{variable, position}];
  if (merge == noNode) {
    merge = draft.addMerge(region, draft.variables[variable].width);
    incomplete.push_back({merge, variable});
  }
  return merge;
}

NodeId VariableResolver::findNearby(uint32_t variable, NodeId &position) {
  llvm::ArrayRef<DraftVariable::Store> stores =
      draft.variables[variable].stores;
  const auto *next = llvm::partition_point(
      stores, [&](const auto &store) { return store.position < position; });
  NodeId previous = next == stores.begin() ? noNode : next[-1].position;

  // A later store comes first if it shares a loop that began after `previous`.
  if (next != stores.end()) {
    RegionId shared = draft.regionOf[position];
    if (RegionId closed = draft.findClosed(shared, next->position))
      shared = draft.regions[closed].parent;
    RegionId loop = draft.regions[shared].loop;
    if (loop != 0 && draft.regions[loop].begin > previous)
      return getMerge(variable, loop, draft.regions[loop].begin);
  }
  if (previous == noNode)
    return getFirstValue(variable);

  RegionId closed = draft.findClosed(draft.regionOf[previous], position);
  if (closed == 0)
    return next[-1].value != noNode ? next[-1].value : getFirstValue(variable);
  const Region &region = draft.regions[closed];
  if (draft[region.begin].opcode == Opcode::Block)
    return getMerge(variable, closed, region.end);

  // Control never falls out of a body, so the stores in this one do not count.
  NodeId value = known.lookup({variable, region.end});
  passed.push_back(region.end);
  position = region.begin;
  return value;
}

NodeId VariableResolver::find(uint32_t variable, NodeId position) {
  NodeId value = noNode;
  while (value == noNode)
    value = findNearby(variable, position);
  for (NodeId end : passed)
    known[{variable, end}] = value;
  passed.clear();
  return value;
}

void VariableResolver::completeMerges() {
  while (!incomplete.empty() && !draft.isExhausted()) {
    auto [merge, variable] = incomplete.pop_back_val();
    const Region &region = draft.regions[draft[merge].datum];
    for (auto [index, entry] : llvm::enumerate(region.entries)) {
      if (draft.isRemoved(entry))
        continue;
      NodeId value = find(variable, entry);
      draft[merge].operands[index] = value;
    }
  }
}

bool program::resolveVariables(Draft &draft) {
  if (draft.variables.empty())
    return false;
  VariableResolver resolver(draft);
  for (NodeId id = 0; id < draft.positioned && !draft.isExhausted(); ++id)
    if (draft[id].opcode == drafted::get)
      draft.replace(id, resolver.find(draft[id].datum, id));
  resolver.completeMerges();
  draft.variables.clear();
  return true;
}
