//===- Promote.cpp - Turning memory into variables and host values --------===//

#include "Draft.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::program;

/// An access that fills more scalars than this keeps its object in memory.
constexpr uint32_t maxFilledParts = 4096;

std::optional<int64_t> program::getConstantOffset(Draft &draft, NodeId id,
                                                  bool trustsHost) {
  const Access &access = draft.program.getAccess(draft[id]);
  AccessOperands operands(draft[id], access);
  auto getBits = [&](NodeId operand) {
    return draft.getBits(draft.resolve(operand));
  };
  std::optional<uint64_t> bytes =
      getBits(draft.program.objects[access.object].bytes);

  int64_t offset = access.offsetBytes;
  for (auto [position, form] : llvm::enumerate(access.indices)) {
    NodeId indexNode = operands.getIndex(position);
    std::optional<uint64_t> bits = getBits(indexNode);
    if (!bits)
      return std::nullopt;
    int64_t index = form.isSigned
                        ? llvm::SignExtend64(*bits, draft[indexNode].width)
                        : int64_t(*bits);
    if (index < 0)
      return std::nullopt;
    if (NodeId extentNode = operands.getExtent(position)) {
      std::optional<uint64_t> extent = getBits(extentNode);
      if (extent ? uint64_t(index) + form.span > *extent : !trustsHost)
        return std::nullopt;
    } else if (!bytes && !trustsHost) {
      return std::nullopt;
    }
    if (form.isCheckOnly)
      continue;
    std::optional<uint64_t> stride = getBits(operands.getStride(position));
    int64_t step = 0;
    if (!stride || llvm::MulOverflow(index, int64_t(*stride), step) ||
        llvm::AddOverflow(offset, step, offset))
      return std::nullopt;
  }
  uint64_t limit = std::min<uint64_t>(bytes.value_or(INT64_MAX), INT64_MAX);
  uint64_t length = uint64_t(access.parts) * access.partBytes;
  if (offset < 0 || length > limit || uint64_t(offset) > limit - length)
    return std::nullopt;
  return offset;
}

/// Replaces the parts of a read of constant memory that are host values.
static bool readMembers(Draft &draft, NodeId id) {
  const Access &access = draft.program.getAccess(draft[id]);
  const auto &members = draft.program.objects[access.object].members;
  if (members.empty() || access.kind != Access::Kind::Read)
    return false;
  std::optional<int64_t> start = getConstantOffset(draft, id);
  if (!start)
    return false;

  bool hasChanged = false, isNeeded = false;
  for (uint32_t index = 0; index < access.parts; ++index) {
    NodeId part = id + 1 + index;
    if (draft[part].opcode == drafted::alias)
      continue;
    int64_t offset = *start + int64_t(index) * access.partBytes;
    auto member = llvm::partition_point(
        members, [&](const auto &member) { return member.first < offset; });
    unsigned width = draft[part].width;
    if (member == members.end() || member->first != offset ||
        draft.program.hostValues[member->second].width != width) {
      isNeeded = true;
      continue;
    }
    draft.replace(part,
                  draft.getLeaf(Opcode::HostValue, width, member->second));
    hasChanged = true;
  }
  if (!isNeeded)
    draft.remove(id);
  return hasChanged;
}

namespace {
/// A scalar in a private object.
struct Cell {
  int64_t offset;
  uint32_t bytes;
  uint8_t width;

  bool operator==(const Cell &other) const {
    return offset == other.offset && bytes == other.bytes &&
           width == other.width;
  }
};

/// What the accesses to one private object say about it.
struct Candidate {
  /// In order of offset once all are known. Equal cells are then merged.
  llvm::SmallVector<Cell, 1> cells;
  bool staysInMemory = false;
  /// The variable of the first cell. Those of the others follow it.
  uint32_t firstVariable = 0;
};

class Promoter {
public:
  explicit Promoter(Draft &draft)
      : draft(draft), candidates(draft.program.objects.size()) {}

  bool run();

private:
  void noteAccess(NodeId id);
  void makeVariables(ObjectId object);
  void rewriteAccess(NodeId id, int64_t start);
  void rewriteReset(NodeId id);

  Draft &draft;
  std::vector<Candidate> candidates;
  /// The resets, and the accesses with the offsets at which they start.
  std::vector<std::pair<NodeId, int64_t>> uses;
};
} // namespace

/// The value that a write stores in its part `index`.
static NodeId getStored(const Draft &draft, NodeId id, uint32_t index) {
  llvm::ArrayRef<NodeId> values =
      AccessOperands(draft[id], draft.program.getAccess(draft[id])).getValues();
  return values[values.size() == 1 ? 0 : index];
}

void Promoter::noteAccess(NodeId id) {
  const Access &access = draft.program.getAccess(draft[id]);
  Candidate &candidate = candidates[access.object];
  candidate.staysInMemory |= draft.program.objects[access.object].isExposed;
  if (candidate.staysInMemory)
    return;
  std::optional<int64_t> start = getConstantOffset(draft, id);
  if (!start || access.isAtomic() || access.isCooperative() ||
      access.parts > maxFilledParts || !draft.spend(access.parts - 1)) {
    candidate.staysInMemory = true;
    return;
  }
  uses.push_back({id, *start});
  for (uint32_t index = 0; index < access.parts; ++index) {
    NodeId value =
        access.reads() ? id + 1 + index : getStored(draft, id, index);
    Cell cell = {*start + int64_t(index) * access.partBytes, access.partBytes,
                 draft[value].width};
    if (candidate.cells.empty() || !(candidate.cells.back() == cell))
      candidate.cells.push_back(cell);
  }
}

void Promoter::makeVariables(ObjectId object) {
  Candidate &candidate = candidates[object];
  auto &cells = candidate.cells;
  if (candidate.staysInMemory || cells.empty())
    return;
  llvm::sort(cells, [](Cell a, Cell b) { return a.offset < b.offset; });
  cells.erase(llvm::unique(cells), cells.end());
  auto overlap = [](Cell a, Cell b) { return a.offset + a.bytes > b.offset; };
  if (std::adjacent_find(cells.begin(), cells.end(), overlap) != cells.end()) {
    candidate.staysInMemory = true;
    return;
  }
  candidate.firstVariable = draft.variables.size();
  for (Cell cell : cells)
    draft.variables.push_back({cell.width, object});
}

void Promoter::rewriteAccess(NodeId id, int64_t start) {
  const Access &access = draft.program.getAccess(draft[id]);
  const Candidate &candidate = candidates[access.object];
  if (candidate.staysInMemory)
    return;
  const Cell *first = llvm::partition_point(
      candidate.cells, [&](Cell cell) { return cell.offset < start; });
  uint32_t variable =
      candidate.firstVariable + (first - candidate.cells.begin());
  for (uint32_t index = 0; index < access.parts; ++index, ++variable) {
    if (access.writes()) {
      draft.variables[variable].stores.push_back(
          {id, getStored(draft, id, index)});
    } else if (Node &part = draft[id + 1 + index];
               part.opcode == Opcode::Part) {
      part.opcode = drafted::get;
      part.datum = variable;
    }
  }
  draft.remove(id);
}

void Promoter::rewriteReset(NodeId id) {
  const Candidate &candidate = candidates[draft[id].datum];
  if (candidate.staysInMemory || !draft.spend(candidate.cells.size()))
    return;
  for (size_t index = 0; index < candidate.cells.size(); ++index)
    draft.variables[candidate.firstVariable + index].stores.push_back(
        {id, noNode});
  draft.remove(id);
}

bool Promoter::run() {
  bool hasChanged = false;
  for (NodeId id = 0; id < draft.positioned; ++id) {
    if (draft[id].opcode == drafted::reset)
      uses.push_back({id, 0});
    if (draft[id].opcode != Opcode::Access)
      continue;
    ObjectId object = draft.program.getAccess(draft[id]).object;
    Space space = draft.program.objects[object].space;
    if (space == Space::Private)
      noteAccess(id);
    else if (space == Space::Constant)
      hasChanged |= readMembers(draft, id);
  }
  for (ObjectId object = 0; object < candidates.size(); ++object)
    makeVariables(object);
  for (auto [id, start] : uses) {
    if (draft[id].opcode == drafted::reset)
      rewriteReset(id);
    else
      rewriteAccess(id, start);
    hasChanged |= draft.isRemoved(id);
  }
  return hasChanged;
}

bool program::promoteObjects(Draft &draft) { return Promoter(draft).run(); }
