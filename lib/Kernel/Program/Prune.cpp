//===- Prune.cpp - Removing what no effect depends on ---------------------===//
//
// Everything is taken to be dead until an effect needs it. A node needs its
// operands, the region around it, and the exits that could skip it.
//
//===----------------------------------------------------------------------===//

#include "Draft.h"
#include "llvm/ADT/BitVector.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::program;

/// Whether a rule may have something to say about a node that nothing uses.
static bool alwaysStays(Draft &draft, NodeId id) {
  Opcode opcode = draft[id].opcode;
  if (isDivision(opcode)) {
    const Node &divisor = draft[draft.resolve(draft[id].operands[1])];
    return divisor.opcode != Opcode::Constant ||
           static_cast<uint32_t>(divisor.datum) == 0;
  }
  switch (opcode) {
  case Opcode::Shuffle:
  case Opcode::ClaimLanes:
  case Opcode::Cooperate:
  case Opcode::Access:
  case Opcode::Barrier:
  case Opcode::Sync:
  case Opcode::Use:
  case Opcode::ForwardStep:
  case Opcode::Unread:
  case Opcode::Loop:
    return true;
  default:
    return opcode == drafted::reset || opcode == drafted::indirect;
  }
}

namespace {
class Pruner {
public:
  explicit Pruner(Draft &draft)
      : draft(draft), isLive(draft.size()), liveEntries(draft.regions.size()) {}

  bool run();

private:
  void keep(NodeId id);
  /// Keeps a region, and its entries that come before `position`.
  void keepRegion(RegionId id, NodeId position);
  void keepNeedsOf(NodeId id);
  bool removeDead();

  Draft &draft;
  llvm::BitVector isLive;
  /// How many of the first entries of each region are live.
  std::vector<uint32_t> liveEntries;
  llvm::SmallVector<NodeId> pending;
};
} // namespace

void Pruner::keep(NodeId id) {
  if (isLive[id] || draft.isRemoved(id) || draft.floats(id))
    return;
  isLive.set(id);
  pending.push_back(id);
}

void Pruner::keepRegion(RegionId id, NodeId position) {
  const Region &region = draft.regions[id];
  keep(region.begin);
  uint32_t &count = liveEntries[id];
  while (count < region.entries.size() && region.entries[count] < position)
    keep(region.entries[count++]);
}

void Pruner::keepNeedsOf(NodeId id) {
  Node &node = draft[id];
  for (NodeId &operand : node.operands)
    keep(operand = draft.resolve(operand));
  if (node.opcode == drafted::merge || node.opcode == Opcode::Loop)
    keepRegion(node.datum, draft.positioned);
  if (node.opcode != drafted::merge)
    keepRegion(draft.regionOf[id],
               opensBody(node.opcode) ? draft.regions[node.datum].end : id);
}

bool Pruner::removeDead() {
  auto isRegionLive = [&](RegionId id) {
    return isLive[draft.regions[id].begin];
  };
  bool hasRemovedExit = false;
  for (NodeId id = 0; id < draft.size(); ++id) {
    const Node &node = draft[id];
    if (isLive[id] || draft.isRemoved(id) || draft.floats(id) ||
        node.opcode == drafted::alias)
      continue;
    if (node.opcode == Opcode::End || node.opcode == Opcode::Exit) {
      // A body that stays still needs its last exit.
      if (isRegionLive(draft.regionOf[id]))
        continue;
    }
    hasRemovedExit |= node.opcode == Opcode::Exit && isRegionLive(node.datum);
    draft.remove(id);
  }
  return hasRemovedExit;
}

bool Pruner::run() {
  isLive.set(draft.regions[0].begin);
  for (NodeId id = 0; id < draft.positioned; ++id)
    if (alwaysStays(draft, id))
      keep(id);
  while (!pending.empty())
    keepNeedsOf(pending.pop_back_val());
  return removeDead();
}

bool program::prune(Draft &draft) { return Pruner(draft).run(); }
