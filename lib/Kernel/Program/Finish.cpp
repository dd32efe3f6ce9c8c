//===- Finish.cpp - From a draft to a program -----------------------------===//

#include "Draft.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::program;

/// Each round can promote the objects whose indices the last one made constant.
/// What is left after these stays in memory, which is slower but still right.
constexpr unsigned maxRounds = 12;

/// Turns the reset of an object that stays in memory into a write.
static void lowerReset(Draft &draft, NodeId id) {
  Program &program = draft.program;
  ObjectId objectId = draft[id].datum;
  const Object &object = program.objects[objectId];
  std::optional<uint64_t> bytes = draft.getBits(object.bytes);
  if (bytes == 0U)
    return draft.remove(id);
  if (!bytes || *bytes > UINT32_MAX) {
    draft[id].opcode = Opcode::Unread;
    draft[id].datum = program.unread.size();
    program.unread.push_back({Unread::Cause::UnknownSize, object.name,
                              /*touches=*/{}, /*touchesPrivate=*/true,
                              /*mayHoldHazards=*/false});
    return;
  }
  Access write;
  write.kind = Access::Kind::Write;
  write.object = objectId;
  write.partBytes = llvm::MinAlign(*bytes, 4);
  write.parts = *bytes / write.partBytes;
  uint8_t width = 8 * write.partBytes;
  NodeId value =
      object.isZeroed
          ? draft.getConstant(0, width)
          : draft.append(
                {Opcode::Undefined, width, false, {}, objectId, object.origin});
  draft[id].opcode = Opcode::Access;
  draft[id].operands = {value};
  draft[id].datum = program.accesses.size();
  program.accesses.push_back(std::move(write));
}

namespace {
/// Makes each value that is used after the end of its body leave through parts.
class Carrier {
public:
  explicit Carrier(Draft &draft) : draft(draft) {}

  /// Returns the floating nodes that are in use, each after its operands.
  std::vector<NodeId> run();

private:
  NodeId carry(NodeId value, NodeId position);
  NodeId noteFloating(NodeId value);

  Draft &draft;
  llvm::DenseMap<std::pair<RegionId, NodeId>, NodeId> carried;
  llvm::SetVector<NodeId, std::vector<NodeId>> floating;
};
} // namespace

NodeId Carrier::noteFloating(NodeId value) {
  floating.insert_range(draft[value].operands);
  floating.insert(value);
  return value;
}

/// The node that holds `value` at `position`.
NodeId Carrier::carry(NodeId value, NodeId position) {
  if (value == noNode)
    return noNode;
  if (draft.floats(value))
    return noteFloating(value);

  NodeId definition = value;
  RegionId home = 0;
  if (draft[value].opcode == drafted::merge) {
    const Region &owner = draft.regions[draft[value].datum];
    bool isLoop = draft[owner.begin].opcode == Opcode::Loop;
    definition = isLoop ? owner.begin : owner.end;
    home = isLoop ? draft[value].datum : owner.parent;
  } else if (!draft.isRemoved(value)) {
    home = draft.regionOf[value];
  }
  RegionId closed = draft.findClosed(home, position);
  // Only a reader's mistake uses a value where its definition does not reach.
  if (draft.isRemoved(value) || definition >= position ||
      draft[draft.regions[closed].begin].opcode != Opcode::Block)
    return noteFloating(draft.addUnknown(draft[value].width));
  if (closed == 0)
    return value;

  NodeId &merge = carried[{closed, value}];
  if (merge == noNode) {
    merge = draft.addMerge(closed, draft[value].width);
    llvm::fill(draft[merge].operands, value);
  }
  return merge;
}

std::vector<NodeId> Carrier::run() {
  for (const Object &object : draft.program.objects)
    if (object.bytes != noNode)
      noteFloating(object.bytes);
  // The merges that this adds are visited in their turn.
  for (NodeId id = 0; id < draft.size() && !draft.isExhausted(); ++id) {
    Opcode opcode = draft[id].opcode;
    if (opcode == Opcode::None || opcode == drafted::alias || isLeaf(opcode))
      continue;
    for (size_t index = 0; index < draft[id].operands.size(); ++index) {
      NodeId position = opcode == drafted::merge
                            ? draft.regions[draft[id].datum].entries[index]
                            : id;
      if (draft.isRemoved(position))
        continue;
      NodeId value = carry(draft[id].operands[index], position);
      draft[id].operands[index] = value;
    }
  }
  return floating.takeVector();
}

namespace {
/// Copies what remains of a draft, with new ids.
class Renumberer {
public:
  explicit Renumberer(Draft &draft)
      : draft(draft), newIds(draft.size(), noNode),
        nextEntries(draft.regions.size()) {}

  Program run(llvm::ArrayRef<NodeId> floating);

private:
  Node &copy(NodeId id);
  void copyPositioned(NodeId id);
  void passValues(RegionId region, NodeId entry);
  void addParts(const Region &region);

  Draft &draft;
  Program result;
  std::vector<NodeId> newIds;
  /// For each region, the index of the entry that was copied last.
  std::vector<uint32_t> nextEntries;
};
} // namespace

/// Moves the entry that `datum` names to the end of a new table.
template <typename Entry>
static void moveEntry(int64_t &datum, std::vector<Entry> &from,
                      std::vector<Entry> &to) {
  to.push_back(std::move(from[datum]));
  datum = to.size() - 1;
}

Node &Renumberer::copy(NodeId id) {
  newIds[id] = result.nodes.size();
  Node &node = result.nodes.emplace_back(draft[id]);
  for (NodeId &operand : node.operands)
    operand = newIds[operand];
  return node;
}

/// Gives the latest node the values that `entry` passes to `region`.
void Renumberer::passValues(RegionId region, NodeId entry) {
  uint32_t &index = nextEntries[region];
  while (draft.regions[region].entries[index] != entry)
    ++index;
  for (NodeId merge : draft.regions[region].merges)
    result.nodes.back().operands.push_back(
        newIds[draft[merge].operands[index]]);
}

void Renumberer::addParts(const Region &region) {
  for (auto [index, merge] : llvm::enumerate(region.merges)) {
    newIds[merge] = result.nodes.size();
    result.nodes.push_back({Opcode::Part,
                            draft[merge].width,
                            false,
                            {newIds[region.begin]},
                            int64_t(index),
                            draft[region.begin].origin});
  }
}

void Renumberer::copyPositioned(NodeId id) {
  Program &old = draft.program;
  // Nothing reaches the end of a loop, but a body must still end with an exit.
  if (draft[id].opcode == Opcode::End &&
      result.nodes.back().opcode != Opcode::Exit)
    result.nodes.push_back({Opcode::Exit,
                            0,
                            false,
                            {},
                            newIds[draft.regions[0].begin],
                            draft[id].origin});
  Node &node = copy(id);
  int64_t region = node.datum;
  switch (node.opcode) {
  case Opcode::Access:
    return moveEntry(node.datum, old.accesses, result.accesses);
  case Opcode::Barrier:
    return moveEntry(node.datum, old.barriers, result.barriers);
  case Opcode::Sync:
    return moveEntry(node.datum, old.syncs, result.syncs);
  case Opcode::Reduce:
    return moveEntry(node.datum, old.reductions, result.reductions);
  case Opcode::Unread:
    return moveEntry(node.datum, old.unread, result.unread);
  case Opcode::Loop:
    passValues(region, id);
    return addParts(draft.regions[region]);
  case Opcode::Exit:
    node.datum = newIds[draft.regions[region].begin];
    return passValues(region, id);
  case Opcode::End: {
    node.datum = newIds[draft.regions[region].begin];
    Node &begin = result.nodes[node.datum];
    begin.datum = newIds[id];
    if (begin.opcode == Opcode::Block)
      addParts(draft.regions[region]);
    return;
  }
  default:
    return;
  }
}

Program Renumberer::run(llvm::ArrayRef<NodeId> floating) {
  for (Region &region : draft.regions)
    llvm::erase_if(region.merges, [&](NodeId merge) {
      return draft[merge].opcode != drafted::merge;
    });
  copy(noNode);
  for (NodeId id : floating)
    copy(id);
  for (NodeId id = 0; id < draft.positioned; ++id)
    if (!draft.isRemoved(id) && !draft.floats(id) &&
        draft[id].opcode != drafted::alias)
      copyPositioned(id);

  result.objects = std::move(draft.program.objects);
  for (Object &object : result.objects)
    object.bytes = newIds[object.bytes];
  result.hostValues = std::move(draft.program.hostValues);
  result.calls = std::move(draft.program.calls);
  result.constants = std::move(draft.program.constants);
  result.defaults = std::move(draft.program.defaults);
  return std::move(result);
}

/// A program that only says that it could not be made, and keeps one barrier of
/// the draft as a barrier that some invocations may miss.
static Program giveUp(Draft &draft) {
  Program result;
  result.hostValues = std::move(draft.program.hostValues);
  result.calls = std::move(draft.program.calls);
  result.constants = std::move(draft.program.constants);
  result.unread.push_back({Unread::Cause::TooManyVariables});
  constexpr NodeId body = 1, condition = 3, branch = 4;
  result.nodes = {{}, {Opcode::Block}, {Opcode::Unread}};
  auto close = [&](NodeId owner) {
    result.nodes.push_back({Opcode::Exit, 0, false, {}, body});
    result.nodes[owner].datum = result.nodes.size();
    result.nodes.push_back({Opcode::End, 0, false, {}, owner});
  };
  for (NodeId id = 0; id < draft.positioned && result.barriers.empty(); ++id) {
    const Node &node = draft[id];
    if (node.opcode != Opcode::Barrier ||
        draft.program.barriers[node.datum].waitsFor < Scope::Workgroup)
      continue;
    result.barriers.push_back(draft.program.barriers[node.datum]);
    result.nodes.push_back({Opcode::Unknown, 1, false, {}, 0, node.origin});
    result.nodes.push_back({Opcode::If, 0, false, {condition}, 0, node.origin});
    result.nodes.push_back({Opcode::Barrier, 0, false, {}, 0, node.origin});
    close(branch);
  }
  close(body);
  return result;
}

/// Drops what a reader should not have put into an object, and sorts members.
static void tidyObjects(Draft &draft) {
  for (Object &object : draft.program.objects) {
    if (object.bytes >= draft.size() || !isLeaf(draft[object.bytes].opcode))
      object.bytes = noNode;
    llvm::erase_if(object.members, [&](const auto &member) {
      return member.second >= draft.program.hostValues.size();
    });
    llvm::sort(object.members);
  }
}

/// Turns memory into values and simplifies them, until nothing changes.
static void settle(Draft &draft) {
  bool hasWork = true;
  for (unsigned round = 0; round < maxRounds; ++round) {
    hasWork |= promoteObjects(draft);
    hasWork |= resolveVariables(draft);
    if (draft.isExhausted() || !hasWork)
      return;
    hasWork = simplify(draft);
    hasWork |= prune(draft);
  }
}

Program program::finishDraft(Draft &draft) {
  draft.positioned = draft.size();
  draft.link();
  tidyObjects(draft);
  nameHostValues(draft.program.hostValues);

  settle(draft);
  size_t namedCount = draft.program.hostValues.size();
  for (auto *step : {boundFloats, nameHostFloats, splitDescriptorArrays,
                     readBufferScalars, resolveAddresses})
    if (!draft.isExhausted() && step(draft))
      settle(draft);
  if (draft.isExhausted())
    return giveUp(draft);
  if (draft.program.hostValues.size() != namedCount)
    nameHostValues(draft.program.hostValues);

  for (NodeId id = 0; id < draft.positioned; ++id)
    if (draft[id].opcode == drafted::reset)
      lowerReset(draft, id);
  std::vector<NodeId> floating = Carrier(draft).run();
  return draft.isExhausted() ? giveUp(draft) : Renumberer(draft).run(floating);
}
