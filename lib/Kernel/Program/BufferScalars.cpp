//===- BufferScalars.cpp - Integers in buffers as host values -------------===//
//
// An integer at a constant place in a buffer that the kernel never writes is
// the host's to choose, like one in a uniform block. Its access stays, since it
// must still be in bounds, and no other binding may write those bytes.
//
//===----------------------------------------------------------------------===//

#include "Draft.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/StringSet.h"

#include <map>

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::program;

/// More integers than this are data rather than parameters.
constexpr size_t maxBufferScalars = 64;

namespace {
class ScalarReader {
public:
  explicit ScalarReader(Draft &draft) : draft(draft), program(draft.program) {}

  /// Replaces the parts of a read of an unwritten buffer.
  bool read(NodeId id);

private:
  NodeId addScalar(ObjectId object, int64_t offset, unsigned width);

  Draft &draft;
  Program &program;
  /// By object, offset and width.
  std::map<std::tuple<ObjectId, int64_t, unsigned>, NodeId> scalars;
  size_t count = 0;
  llvm::StringSet<> names;
};
} // namespace

NodeId ScalarReader::addScalar(ObjectId object, int64_t offset,
                               unsigned width) {
  std::optional<HostValue> value = draft.scalarFinders[object](offset);
  if (!value || value->width != width)
    return noNode;
  if (count++ == 0)
    for (const HostValue &declared : program.hostValues)
      names.insert_range(declared.getNames());
  // A name that means a declared value must go on meaning that alone.
  if (value->block == value->name || value->block.empty())
    value->block.clear();
  else if (names.contains(value->name))
    value->name = std::exchange(value->block, {}) + "." + value->name;
  names.insert(value->name);
  value->buffer = object;
  return draft.addHostValue(std::move(*value));
}

bool ScalarReader::read(NodeId id) {
  Access &access = program.accesses[draft[id].datum];
  std::optional<int64_t> start =
      getConstantOffset(draft, id, /*trustsHost=*/true);
  if (!start || access.kind != Access::Kind::Read || access.isCooperative())
    return false;
  bool hasChanged = false;
  for (uint32_t index = 0; index < access.parts; ++index) {
    NodeId part = id + 1 + index;
    if (draft[part].opcode != Opcode::Part)
      continue;
    int64_t offset = *start + (int64_t(index) * access.partBytes);
    unsigned width = draft[part].width;
    NodeId &scalar = scalars[{access.object, offset, width}];
    if (scalar == noNode && count < maxBufferScalars)
      scalar = addScalar(access.object, offset, width);
    if (scalar == noNode)
      continue;
    draft.replace(part, scalar);
    hasChanged = access.givesHostValues = true;
  }
  return hasChanged;
}

bool program::readBufferScalars(Draft &draft) {
  const Program &program = draft.program;
  llvm::BitVector mayChange(program.objects.size());
  llvm::SmallVector<NodeId> reads;
  for (NodeId id = 0; id < draft.positioned; ++id) {
    const Node &node = draft[id];
    if (node.opcode == Opcode::Unread &&
        program.unread[node.datum].touches.buffers)
      return false;
    if (node.opcode != Opcode::Access)
      continue;
    const Access &access = program.getAccess(node);
    if (access.writes() || program.objects[access.object].isExposed)
      mayChange.set(access.object);
    else if (program.objects[access.object].space == Space::Buffer &&
             draft.scalarFinders.contains(access.object))
      reads.push_back(id);
  }
  ScalarReader reader(draft);
  bool hasChanged = false;
  for (NodeId id : reads)
    if (!mayChange[program.getAccess(draft[id]).object])
      hasChanged |= reader.read(id);
  return hasChanged;
}
