//===- HostFloats.cpp - Integers for the floats in uniform blocks ---------===//
//
// Formulas have no floats, but a host may pass a size as one. An integer that
// is made of such a float is the host's to choose, and is named as in
// `uint(width)`. For a float that may bound an integer, `ceil(width)` and
// `whole(width)` tell the integers on either side.
//
//===----------------------------------------------------------------------===//

#include "Draft.h"
#include "gpu-validation/Kernel/Floats.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir::gpu_validation::program;

namespace {
/// A float in a uniform block.
struct Member {
  ObjectId object;
  int64_t offset;
  HostValue value;
};

class HostFloats {
public:
  explicit HostFloats(Draft &draft) : draft(draft) {}

  bool nameConversion(NodeId id, bool isSigned);
  /// Notes the floats that may bound the operands of `id`.
  void findBounds(NodeId id);
  /// Whether the float `id` becomes an integer, or is one plus some offset.
  bool standsForInteger(NodeId id);
  void nameBounds();

private:
  std::optional<Member> findMember(NodeId id);
  NodeId addInteger(const Member &member, llvm::StringRef function,
                    bool isSigned, uint8_t width = 32);

  Draft &draft;
  /// By object and offset.
  llvm::DenseMap<std::pair<ObjectId, int64_t>, NodeId> conversions;
  llvm::MapVector<std::pair<ObjectId, int64_t>, Member> bounds;
  llvm::DenseSet<NodeId> seen;
};
} // namespace

std::optional<Member> HostFloats::findMember(NodeId id) {
  const Node &part = draft[id];
  if (part.opcode != Opcode::Part || part.width != 32 ||
      draft[part.operands.front()].opcode != Opcode::Access)
    return std::nullopt;
  const Access &access = draft.program.getAccess(draft[part.operands.front()]);
  auto finder = draft.scalarFinders.find(access.object);
  if (draft.program.objects[access.object].space != Space::Constant ||
      finder == draft.scalarFinders.end())
    return std::nullopt;
  std::optional<int64_t> offset =
      getConstantOffset(draft, part.operands.front());
  if (!offset)
    return std::nullopt;
  *offset += part.datum * access.partBytes;
  std::optional<HostValue> value = finder->second(*offset);
  if (!value)
    return std::nullopt;
  return Member{access.object, *offset, std::move(*value)};
}

NodeId HostFloats::addInteger(const Member &member, llvm::StringRef function,
                              bool isSigned, uint8_t width) {
  HostValue value = member.value;
  value.name = (function + "(" + value.name + ")").str();
  value.width = width;
  value.isSigned = isSigned;
  value.buffer = member.object;
  return draft.addHostValue(std::move(value));
}

/// Returns whether a host value has taken the place of the conversion `id`.
bool HostFloats::nameConversion(NodeId id, bool isSigned) {
  std::optional<Member> member =
      findMember(draft.resolve(draft[id].operands[0]));
  if (!member || draft[id].width != 32)
    return false;
  NodeId &named = conversions[{member->object, member->offset}];
  if (named == noNode)
    named = addInteger(*member, isSigned ? "int" : "uint", isSigned);
  // An error could give a second value for the same float a number that
  // contradicts the first.
  if (draft.program.hostValues[draft[named].datum].isSigned != isSigned)
    return false;
  draft.replace(id, named);
  return true;
}

void HostFloats::findBounds(NodeId id) {
  auto pending = llvm::to_vector(draft[id].operands);
  while (!pending.empty()) {
    NodeId next = draft.resolve(pending.pop_back_val());
    if (!seen.insert(next).second)
      continue;
    const Node &node = draft[next];
    std::optional<FloatOperation> operation = getFloatOperation(node);
    if (node.opcode == Opcode::Select || node.opcode == drafted::merge ||
        (operation && operation->function != FloatFunction::Div &&
         operation->function < FloatFunction::Fract))
      llvm::append_range(pending, node.operands);
    if (std::optional<Member> member = findMember(next))
      bounds.try_emplace({member->object, member->offset}, *member);
  }
}

bool HostFloats::standsForInteger(NodeId id) {
  auto isConverted = [&](NodeId each) {
    std::optional<FloatOperation> operation =
        getFloatOperation(draft[draft.resolve(each)]);
    return operation && convertsFromInteger(operation->function);
  };
  id = draft.resolve(id);
  return (seen.contains(id) && !isLeaf(draft[id].opcode)) || isConverted(id) ||
         llvm::any_of(draft[id].operands, isConverted);
}

void HostFloats::nameBounds() {
  for (const auto &[place, member] : bounds) {
    std::vector<Object::Float> &floats =
        draft.program.objects[member.object].floats;
    // A conversion and a ceiling of one float could be given numbers that
    // contradict each other, so a float gets only one of them.
    NodeId integer = conversions.lookup_or(place, noNode);
    bool isConverted = integer != noNode;
    if (!isConverted)
      integer = addInteger(member, "ceil", /*isSigned=*/true);
    NodeId isWhole =
        addInteger(member, "whole", /*isSigned=*/false, /*width=*/1);
    floats.push_back({member.offset, HostValueId(draft[integer].datum),
                      HostValueId(draft[isWhole].datum), isConverted});
  }
}

bool mlir::gpu_validation::program::nameHostFloats(Draft &draft) {
  HostFloats floats(draft);
  bool hasChanged = false;
  llvm::SmallVector<NodeId> comparisons;
  for (NodeId id = 0; id < draft.positioned; ++id) {
    std::optional<FloatOperation> operation = getFloatOperation(draft[id]);
    if (!operation)
      continue;
    bool converts = convertsToInteger(operation->function);
    if (converts && floats.nameConversion(id, operation->function ==
                                                  FloatFunction::ToSigned))
      hasChanged = true;
    else if (converts)
      floats.findBounds(id);
    else if (isComparison(operation->function))
      comparisons.push_back(id);
  }
  for (NodeId id : comparisons)
    if (llvm::any_of(draft[id].operands, [&](NodeId side) {
          return floats.standsForInteger(side);
        }))
      floats.findBounds(id);
  floats.nameBounds();
  return hasChanged;
}
