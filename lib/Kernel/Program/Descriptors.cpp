//===- Descriptors.cpp - The elements of arrays of descriptors ------------===//
//
// If only constants index an array, each element that they name becomes an
// object with a size of its own. One index that is not constant may name any
// element, so the array then stays one object.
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
  struct Array {
    llvm::SmallVector<std::pair<NodeId, uint64_t>> accesses;
    std::set<uint64_t> elements;
    bool staysWhole = false;
  };

  void noteAccess(NodeId id);
  ObjectId getElement(ObjectId array, uint64_t index);
  NodeId measure(ObjectId element, HostValue value);
  void rewriteAccess(NodeId id, ObjectId element);
  bool rewriteMeasure(NodeId id);

  Draft &draft;
  Program &program;
  std::map<ObjectId, Array> arrays;
  std::map<std::pair<ObjectId, uint64_t>, ObjectId> elements;
  std::map<std::tuple<ObjectId, HostValue::Kind, unsigned>, NodeId> measures;
};
} // namespace

void ArraySplitter::noteAccess(NodeId id) {
  const Access &access = program.getAccess(draft[id]);
  const Object &object = program.objects[access.object];
  if (!object.isDescriptorArray || !isResource(object.space))
    return;
  Array &array = arrays[access.object];
  AccessOperands operands(draft[id], access);
  std::optional<uint64_t> index;
  if (!access.indices.empty())
    index = draft.getBits(operands.getIndex(0));
  if (!index || object.isExposed ||
      *index >= draft.getBits(operands.getExtent(0)).value_or(INT32_MAX)) {
    array.staysWhole = true;
    return;
  }
  array.accesses.emplace_back(id, *index);
  array.elements.insert(*index);
  array.staysWhole |= array.elements.size() > maxSplitElements;
}

ObjectId ArraySplitter::getElement(ObjectId array, uint64_t index) {
  auto [entry, isNew] =
      elements.try_emplace({array, index}, program.objects.size());
  if (!isNew)
    return entry->second;
  Object element = program.objects[array];
  element.isDescriptorArray = false;
  std::string suffix = "[" + std::to_string(index) + "]";
  element.name += suffix;
  for (std::string &alias : element.aliases)
    alias += suffix;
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
  // No formula speaks of the numbers in one buffer of an array.
  access.member.clear();
  access.object = element;
  AccessOperands operands(draft[id], access);
  bool isOpen = llvm::any_of(llvm::seq(access.indices.size()), [&](size_t at) {
    return operands.getExtent(at) == noNode;
  });
  // The index of an image is checked where the image is chosen.
  if (program.objects[element].space == Space::Buffer &&
      !draft.getBits(operands.getExtent(0))) {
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
  std::optional<uint64_t> index = draft.getBits(draft[id].operands.front());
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
