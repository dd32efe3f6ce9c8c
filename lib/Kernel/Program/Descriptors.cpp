//===- Descriptors.cpp - The elements of arrays of descriptors ------------===//
//
// If only constants and the host's values index an array, each element that
// they name becomes an object with a size of its own. Any other index may name
// any element, so the array then stays one object.
//
//===----------------------------------------------------------------------===//

#include "Draft.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <map>
#include <set>

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::program;

/// The host must keep each pair of elements apart, so there may not be many.
constexpr size_t maxSplitElements = 32;

namespace {
class ArraySplitter {
public:
  explicit ArraySplitter(Draft &draft) : draft(draft), program(draft.program) {}

  bool run();

private:
  /// A number, plus a host value if there is one.
  using Index = std::pair<std::optional<HostValueId>, int64_t>;
  struct Array {
    llvm::SmallVector<std::pair<NodeId, Index>> accesses;
    std::set<Index> elements;
    bool staysWhole = false;
    bool isIndexedByHost = false;
  };

  std::optional<Index> readIndex(NodeId id) const;
  void noteAccess(NodeId id);
  ObjectId getElement(ObjectId array, Index index);
  NodeId measure(ObjectId element, HostValue value);
  void rewriteAccess(NodeId id, ObjectId element);
  bool rewriteMeasure(NodeId id);

  Draft &draft;
  Program &program;
  std::map<ObjectId, Array> arrays;
  std::map<std::pair<ObjectId, Index>, ObjectId> elements;
  std::map<std::tuple<ObjectId, HostValue::Kind, unsigned>, NodeId> measures;
};
} // namespace

std::optional<ArraySplitter::Index> ArraySplitter::readIndex(NodeId id) const {
  const Node &node = draft[id];
  if (std::optional<uint64_t> bits = draft.getBits(id))
    return llvm::isUInt<31>(*bits) ? std::optional(Index({}, *bits))
                                   : std::nullopt;
  if (node.opcode == Opcode::HostValue &&
      program.hostValues[node.datum].kind == HostValue::Kind::Scalar)
    return Index(node.datum, 0);
  if (node.opcode != Opcode::Add ||
      draft[node.operands[0]].opcode != Opcode::HostValue)
    return std::nullopt;
  std::optional<Index> base = readIndex(node.operands[0]);
  std::optional<uint64_t> offset = draft.getBits(node.operands[1]);
  if (!base || !offset || !llvm::isUInt<31>(*offset))
    return std::nullopt;
  return Index(base->first, *offset);
}

void ArraySplitter::noteAccess(NodeId id) {
  const Access &access = program.getAccess(draft[id]);
  const Object &object = program.objects[access.object];
  if (!object.isDescriptorArray || !isResource(object.space))
    return;
  Array &array = arrays[access.object];
  AccessOperands operands(draft[id], access);
  std::optional<Index> index;
  if (!access.indices.empty())
    index = readIndex(operands.getIndex(0));
  if (!index || object.isExposed ||
      uint64_t(index->second) >=
          draft.getBits(operands.getExtent(0)).value_or(INT32_MAX)) {
    array.staysWhole = true;
    return;
  }
  array.accesses.emplace_back(id, *index);
  array.elements.insert(*index);
  array.isIndexedByHost |= index->first.has_value();
  array.staysWhole |= array.elements.size() > maxSplitElements;
}

ObjectId ArraySplitter::getElement(ObjectId array, Index index) {
  auto [entry, isNew] =
      elements.try_emplace({array, index}, program.objects.size());
  if (!isNew)
    return entry->second;
  auto [base, offset] = index;
  Object element = program.objects[array];
  element.isDescriptorArray = false;
  element.element = {array, base, offset};
  // Two of the host's values may be equal, whatever the source promises.
  element.mayAlias |= arrays[array].isIndexedByHost;
  std::string subscript = std::to_string(offset);
  if (base)
    subscript = program.hostValues[*base].uniqueName +
                (offset == 0 ? "" : " + " + subscript);
  element.name += "[" + subscript + "]";
  for (std::string &alias : element.aliases)
    alias += "[" + subscript + "]";
  program.objects.push_back(std::move(element));
  return entry->second;
}

NodeId ArraySplitter::measure(ObjectId element, HostValue value) {
  NodeId &leaf = measures[{element, value.kind, value.dimension}];
  if (leaf != noNode)
    return leaf;
  bool isSize = value.kind == HostValue::Kind::Bytes;
  value.name = program.objects[element].name;
  leaf = draft.addHostValue(std::move(value));
  if (isSize)
    program.objects[element].bytes = leaf;
  return leaf;
}

void ArraySplitter::rewriteAccess(NodeId id, ObjectId element) {
  Access &access = program.accesses[draft[id].datum];
  // The numbers in a buffer are called after its variable.
  size_t nameLength = program.getName(access).size();
  access.object = element;
  if (!access.member.empty())
    access.member.replace(0, nameLength, program.getName(access));
  AccessOperands operands(draft[id], access);
  bool isOpen = llvm::any_of(llvm::seq(access.indices.size()), [&](size_t at) {
    return operands.getExtent(at) == noNode;
  });
  // The index of an image is checked where the image is chosen.
  if (program.objects[element].space == Space::Buffer &&
      (program.objects[element].element->base ||
       !draft.getBits(operands.getExtent(0)))) {
    access.indices.front().isCheckOnly = true;
  } else {
    access.indices.erase(access.indices.begin());
    auto &all = draft[id].operands;
    all.erase(all.begin(), all.begin() + 3);
  }
  if (isOpen)
    measure(element, {HostValue::Kind::Bytes, {}});
}

bool ArraySplitter::rewriteMeasure(NodeId id) {
  uint64_t position = uint64_t(draft[id].datum) - drafted::firstMeasure;
  if (position >= draft.measures.size())
    return false;
  auto [array, value] = draft.measures[position];
  std::optional<Index> index = readIndex(draft[id].operands.front());
  if (!index || arrays[array].staysWhole)
    return false;
  draft.replace(id, measure(getElement(array, *index), std::move(value)));
  return true;
}

bool ArraySplitter::run() {
  for (NodeId id = 0; id < draft.positioned; ++id)
    if (draft[id].opcode == Opcode::Access)
      noteAccess(id);
  for (const auto &[object, array] : arrays)
    if (!array.staysWhole)
      for (auto [id, index] : array.accesses)
        rewriteAccess(id, getElement(object, index));
  bool hasChanged = false;
  for (NodeId id = 0; id < draft.positioned; ++id)
    if (draft[id].opcode == Opcode::Opaque)
      hasChanged |= rewriteMeasure(id);
  return hasChanged;
}

bool program::splitDescriptorArrays(Draft &draft) {
  return llvm::any_of(
             draft.program.objects,
             [](const Object &object) { return object.isDescriptorArray; }) &&
         ArraySplitter(draft).run();
}
