//===- Addresses.cpp - The objects behind device addresses ----------------===//
//
// An address that is a host value plus an offset lies in the object that starts
// at that host value. Each term of the offset becomes an index.
//
//===----------------------------------------------------------------------===//

#include "Draft.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::program;

namespace {
/// An address as a sum.
class AddressSum {
public:
  struct Term {
    NodeId value;
    bool isSigned;
    int64_t scale;
  };

  explicit AddressSum(const Draft &draft) : draft(draft) {}
  /// Adds `scale` times a value of 64 bits, and says if that could be followed.
  bool add(NodeId id, int64_t scale);

  /// The host value at which the object starts, or its low half.
  std::optional<HostValueId> base;
  int64_t constant = 0;
  llvm::SmallVector<Term, 2> terms;

private:
  bool addConstant(int64_t value, int64_t scale) {
    return !llvm::MulOverflow(value, scale, value) &&
           !llvm::AddOverflow(constant, value, constant);
  }
  std::optional<HostValueId> findBase(const Node &node) const;

  const Draft &draft;
  /// How many more nodes it may take apart.
  unsigned room = 32;
};
} // namespace

/// An address is a host value of 64 bits, or is packed from two that are the
/// components of one vector.
std::optional<HostValueId> AddressSum::findBase(const Node &node) const {
  if (node.opcode == Opcode::HostValue)
    return node.datum;
  if (node.opcode != Opcode::Or)
    return std::nullopt;
  auto findHalf = [&](NodeId id) -> std::optional<HostValueId> {
    if (draft[id].opcode != Opcode::ExtendU)
      return std::nullopt;
    const Node &half = draft[draft[id].operands[0]];
    if (half.opcode != Opcode::HostValue || half.width != 32)
      return std::nullopt;
    return half.datum;
  };
  const Node &shift = draft[node.operands[1]];
  if (shift.opcode != Opcode::Shl || draft.getBits(shift.operands[1]) != 32U)
    return std::nullopt;
  std::optional<HostValueId> low = findHalf(node.operands[0]);
  return low && findHalf(shift.operands[0]) == *low + 1 ? low : std::nullopt;
}

bool AddressSum::add(NodeId id, int64_t scale) {
  constexpr uint64_t maxScale = INT32_MAX;
  const Node &node = draft[id];
  if (std::optional<uint64_t> bits = draft.getBits(id))
    return addConstant(*bits, scale);
  if (scale == 1 && !base) {
    base = findBase(node);
    if (base)
      return true;
  }
  if (isBinary(node.opcode) && room != 0) {
    --room;
    NodeId left = node.operands[0], right = node.operands[1];
    if (node.opcode == Opcode::Add)
      return add(left, scale) && add(right, scale);
    std::optional<uint64_t> bits = draft.getBits(right);
    if (bits && node.opcode == Opcode::Sub)
      return add(left, scale) && addConstant(*bits, -scale);
    if (bits && node.opcode == Opcode::Mul && *bits <= maxScale / scale)
      return add(left, scale * *bits);
    if (bits && node.opcode == Opcode::Shl && *bits < 31 &&
        uint64_t(scale) << *bits <= maxScale)
      return add(left, scale << *bits);
  }
  if (node.opcode == Opcode::ExtendU || node.opcode == Opcode::ExtendS) {
    terms.push_back({node.operands[0], node.opcode == Opcode::ExtendS, scale});
    return true;
  }
  terms.push_back({id, /*isSigned=*/true, scale});
  // A whole value that comes first may be the address, and a host value after
  // it only an offset.
  return base || scale != 1 || node.opcode == Opcode::Mul ||
         node.opcode == Opcode::Shl;
}

static ObjectId addAddressedObject(Draft &draft, HostValueId address,
                                   Origin origin) {
  nameHostValues(draft.program.hostValues);
  const HostValue &value = draft.program.hostValues[address];
  llvm::StringRef name = value.uniqueName;
  if (value.width == 32)
    name.consume_back(".x");
  Object object{Space::Buffer, name.str(), origin};
  object.mayAlias = object.mayStartEarlier = true;
  object.address = address;
  object.bytes = draft.addHostValue({HostValue::Kind::Bytes, object.name});
  draft.program.objects.push_back(std::move(object));
  return draft.program.objects.size() - 1;
}

/// Replaces the first index of an indirect access with the terms of `sum`.
static void makeDirect(Draft &draft, NodeId id, ObjectId object,
                       AddressSum &sum) {
  Access &access = draft.program.accesses[draft[id].datum];
  AccessOperands old(draft[id], access);
  // It takes an index without an extent to have the object's size checked.
  if (sum.terms.empty() &&
      llvm::all_of(llvm::seq<size_t>(1, access.indices.size()),
                   [&](size_t at) { return old.getExtent(at) != noNode; }))
    sum.terms.push_back({draft.getConstant(0, 32), /*isSigned=*/false, 1});

  llvm::SmallVector<NodeId, 2> operands;
  llvm::SmallVector<IndexForm, 2> indices;
  for (auto [value, isSigned, scale] : sum.terms) {
    operands.append({value, noNode, draft.getConstant(scale, 32)});
    indices.push_back({isSigned});
  }
  llvm::append_range(operands, llvm::drop_begin(draft[id].operands, 3));
  llvm::append_range(indices, llvm::drop_begin(access.indices));
  draft[id].opcode = Opcode::Access;
  draft[id].operands = std::move(operands);
  access.indices = std::move(indices);
  access.object = object;
  access.offsetBytes += sum.constant;
  // An atomic states no alignment, and needs that of its scalar.
  if (access.isAtomic())
    access.alignmentBytes = std::max(access.alignmentBytes, access.partBytes);
  if (!access.member.empty())
    access.member.replace(0, 1, draft.program.objects[object].name);
}

/// Whether the kernel may write any memory that an address can reach.
static bool mayWriteBuffers(const Draft &draft) {
  const Program &program = draft.program;
  return llvm::any_of(llvm::seq<NodeId>(draft.positioned), [&](NodeId id) {
    const Node &node = draft[id];
    if (node.opcode == Opcode::Unread)
      return program.unread[node.datum].touches.buffers;
    if (node.opcode != Opcode::Access && node.opcode != drafted::indirect)
      return false;
    const Access &access = program.getAccess(node);
    return access.writes() &&
           (node.opcode == drafted::indirect ||
            program.objects[access.object].space == Space::Buffer);
  });
}

/// What a plain read gives follows from its address, unless it `mayChange`.
static void leaveUnread(Draft &draft, NodeId id, bool mayChange) {
  const Access &access = draft.program.getAccess(draft[id]);
  Node &node = draft[id];
  llvm::erase(node.operands, noNode);
  mayChange |= access.isAtomic();
  for (uint32_t index = 0; access.reads() && index < access.parts; ++index) {
    Node &part = draft[id + 1 + index];
    if (part.opcode != Opcode::Part)
      continue;
    part.opcode = mayChange ? Opcode::Unknown : Opcode::Opaque;
    part.operands = node.operands;
    part.datum = mayChange ? 0
                           : drafted::firstAddressed + access.offsetBytes +
                                 (int64_t(index) * access.partBytes);
  }
  node.opcode = Opcode::Unread;
  node.datum = draft.program.unread.size();
  // Any proof may rest on a host value from a buffer, which a write may change.
  bool spoilsAll =
      access.writes() && llvm::any_of(draft.program.accesses,
                                      std::mem_fn(&Access::givesHostValues));
  draft.program.unread.push_back(
      {Unread::Cause::DeviceAddress,
       {},
       {/*workgroup=*/spoilsAll, /*buffers=*/true, /*images=*/spoilsAll},
       /*touchesPrivate=*/spoilsAll,
       /*mayHoldHazards=*/spoilsAll});
}

bool program::resolveAddresses(Draft &draft) {
  llvm::DenseMap<HostValueId, ObjectId> objects;
  bool hasChanged = false, mayChange = mayWriteBuffers(draft);
  for (NodeId id = 0; id < draft.positioned; ++id) {
    if (draft[id].opcode != drafted::indirect)
      continue;
    hasChanged = true;
    AddressSum sum(draft);
    // The host may point into the middle of its memory, so a step back from its
    // address is no fault.
    if (!sum.add(draft[id].operands.front(), 1) || !sum.base ||
        !llvm::isUInt<40>(sum.constant)) {
      leaveUnread(draft, id, mayChange);
      continue;
    }
    auto [entry, isNew] = objects.try_emplace(*sum.base);
    if (isNew)
      entry->second = addAddressedObject(draft, *sum.base, draft[id].origin);
    makeDirect(draft, id, entry->second, sum);
  }
  return hasChanged;
}
