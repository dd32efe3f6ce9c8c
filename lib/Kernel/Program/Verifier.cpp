//===- Verifier.cpp - The rules that every program keeps ------------------===//

#include "gpu-validation/Kernel/Opcodes.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::program;

template <typename Enum>
static bool isAtMost(int64_t datum, Enum last) {
  return uint64_t(datum) <= uint64_t(last);
}

template <typename Entry>
static bool isIndexInto(int64_t datum, const std::vector<Entry> &table) {
  return uint64_t(datum) < table.size();
}

static bool areValues(const Program &program, llvm::ArrayRef<NodeId> ids) {
  return llvm::all_of(ids, [&](NodeId id) {
    return id < program.nodes.size() && program[id].width != 0;
  });
}

bool program::takesValues(const Access &access, size_t count) {
  if (!access.writes())
    return count == 0;
  if (access.kind == Access::Kind::AtomicCompareExchange)
    return count == 2;
  return count == 1 || count == access.parts;
}

bool program::isWellFormedOperation(const Program &program, const Node &node) {
  if (!areValues(program, node.operands))
    return false;
  size_t count = node.operands.size();
  unsigned first = count > 0 ? program[node.operands[0]].width : 0;
  unsigned second = count > 1 ? program[node.operands[1]].width : 0;
  if (isBinary(node.opcode))
    return count == 2 && first == second &&
           node.width == (isComparison(node.opcode) ? 1 : first);

  switch (node.opcode) {
  case Opcode::Unknown:
  case Opcode::Opaque:
    return node.width != 0;
  case Opcode::Select:
    return count == 3 && first == 1 && second == node.width &&
           program[node.operands[2]].width == node.width;
  case Opcode::ExtendU:
  case Opcode::ExtendS:
    return count == 1 && node.width > first;
  case Opcode::Truncate:
    return count == 1 && node.width != 0 && node.width < first;
  case Opcode::CountOnes:
  case Opcode::CountLeadingZeros:
  case Opcode::CountTrailingZeros:
    return count == 1 && node.width != 0;
  case Opcode::ReverseBits:
  case Opcode::BroadcastFirst:
    return count == 1 && node.width == first;
  case Opcode::Elect:
    return count == 0 && node.width == 1;
  case Opcode::Ballot:
    return count == 1 && first == 1 && node.width == 32 &&
           isAtMost(node.datum, 3);
  case Opcode::Shuffle:
    return count == 2 && node.width == first &&
           isAtMost(node.datum, ShuffleKind::Rotate);
  case Opcode::ClaimLanes:
    return count == 1 && node.width == 0 &&
           isAtMost(node.datum, LaneClaim::ClusterSize);
  case Opcode::Cooperate:
    return count <= 1 && node.width == 0 && isAtMost(node.datum, Scope::Device);
  case Opcode::ForwardStep:
    return count == 1 && node.width == 0;
  case Opcode::Use:
    return node.width == 0;
  default:
    return false;
  }
}

static bool isWellFormedLeaf(const Program &program, const Node &node) {
  if (node.width == 0 ||
      node.operands.size() != (node.opcode == Opcode::Default ? 1 : 0))
    return false;
  switch (node.opcode) {
  case Opcode::Constant:
    return node.isIndex ? node.width == 32
                        : llvm::isUIntN(node.width, node.datum);
  case Opcode::Default:
    return isIndexInto(node.datum, program.defaults) &&
           llvm::all_of(program.defaults[node.datum],
                        [&](uint32_t index) {
                          return isIndexInto(index, program.constants);
                        }) &&
           program[node.operands[0]].opcode == Opcode::Constant &&
           program[node.operands[0]].width == node.width;
  case Opcode::Position:
    return node.width == 32 && isAtMost(node.datum, Position::Lane);
  case Opcode::HostValue:
    return isIndexInto(node.datum, program.hostValues) &&
           program.hostValues[node.datum].width == node.width;
  default:
    return node.datum == -1 || isIndexInto(node.datum, program.objects);
  }
}

static bool isWellFormedAccess(const Program &program, const Node &node) {
  if (!isIndexInto(node.datum, program.accesses))
    return false;
  const Access &access = program.getAccess(node);
  if (!isIndexInto(access.object, program.objects) || access.parts == 0 ||
      access.partBytes == 0 || node.operands.size() < 3 * access.indices.size())
    return false;
  if (access.isWeak && access.kind != Access::Kind::AtomicCompareExchange)
    return false;
  AccessOperands operands(node, access);
  for (auto [position, form] : llvm::enumerate(access.indices)) {
    NodeId extent = operands.getExtent(position);
    NodeId stride = operands.getStride(position);
    if (!areValues(program, operands.getIndex(position)) ||
        (extent != noNode && !areValues(program, extent)) ||
        (!form.isCheckOnly && !areValues(program, stride)))
      return false;
  }
  return takesValues(access, operands.getValues().size()) &&
         areValues(program, operands.getValues());
}

namespace {
class Verifier {
public:
  explicit Verifier(const Program &program)
      : program(program), isVisible(program.nodes.size()) {}

  /// What is wrong with the next node, or null.
  const char *check(NodeId id);
  bool hasClosedBody() const { return hasBody && open.empty(); }

private:
  bool isWellFormed(NodeId id) const;
  bool isWellFormedPart(NodeId id) const;
  bool passesParts(const Node &entry, NodeId target) const;
  bool closeBody(NodeId id);

  const Program &program;
  bool hasBody = false;
  llvm::SmallVector<NodeId> open;
  /// The nodes of the open bodies, in order and as a set.
  llvm::SmallVector<NodeId> visible;
  llvm::BitVector isVisible;
};
} // namespace

/// Whether the operands of `entry` match the parts of a block or a loop.
bool Verifier::passesParts(const Node &entry, NodeId target) const {
  size_t part = 1 + (program[target].opcode == Opcode::Loop
                         ? target
                         : NodeId(program[target].datum));
  auto isPart = [&] {
    return part < program.nodes.size() && program[part].opcode == Opcode::Part;
  };
  for (NodeId value : entry.operands) {
    if (!isPart() || program[part].width != program[value].width)
      return false;
    ++part;
  }
  return !isPart();
}

bool Verifier::isWellFormedPart(NodeId id) const {
  const Node &node = program[id], &before = program[id - 1];
  if (node.width == 0 || node.operands.size() != 1)
    return false;
  NodeId owner = node.operands[0];
  bool isFirst = before.opcode != Opcode::Part;
  if (!isFirst && before.operands[0] != owner)
    return false;
  int64_t next = isFirst ? 0 : before.datum + 1;
  switch (program[owner].opcode) {
  case Opcode::Access: {
    // The parts that nothing uses are left out.
    const Access &access = program.getAccess(program[owner]);
    return (!isFirst || owner == id - 1) && access.reads() &&
           node.datum >= next && node.datum < access.parts + access.isWeak;
  }
  case Opcode::Block:
    return (!isFirst || program[owner].datum == id - 1) && node.datum == next;
  case Opcode::Loop:
    return (!isFirst || owner == id - 1) && node.datum == next;
  default:
    return false;
  }
}

bool Verifier::isWellFormed(NodeId id) const {
  const Node &node = program[id];
  if (isLeaf(node.opcode))
    return isWellFormedLeaf(program, node);
  llvm::ArrayRef<NodeId> operands = node.operands;
  switch (node.opcode) {
  case Opcode::Reduce:
    return operands.size() == 2 && areValues(program, operands[0]) &&
           node.width == program[operands[0]].width &&
           isIndexInto(node.datum, program.reductions);
  case Opcode::Access:
    return isWellFormedAccess(program, node);
  case Opcode::Barrier:
    return operands.empty() && isIndexInto(node.datum, program.barriers);
  case Opcode::Sync:
    return operands.size() == 2 && isIndexInto(node.datum, program.syncs) &&
           (operands[0] != noNode) == program.syncs[node.datum].usesBarrier();
  case Opcode::Unread:
    return areValues(program, operands) &&
           isIndexInto(node.datum, program.unread);
  case Opcode::If:
    return operands.size() == 1 && program[operands[0]].width == 1;
  case Opcode::Loop:
    return passesParts(node, id);
  case Opcode::Exit:
    return passesParts(node, node.datum);
  case Opcode::Block:
  case Opcode::End:
    return operands.empty();
  case Opcode::Part:
    return isWellFormedPart(id);
  default:
    return isWellFormedOperation(program, node);
  }
}

bool Verifier::closeBody(NodeId id) {
  NodeId begin = open.pop_back_val();
  while (visible.back() != begin)
    isVisible.reset(visible.pop_back_val());
  return program[id].datum == begin && program[begin].datum == id;
}

const char *Verifier::check(NodeId id) {
  const Node &node = program[id];
  if (open.empty()) {
    bool mayComeFirst = isLeaf(node.opcode) || node.opcode == Opcode::Unknown ||
                        node.opcode == Opcode::Block;
    if (hasBody || !mayComeFirst)
      return "stands outside the body";
    hasBody = node.opcode == Opcode::Block;
  }
  for (NodeId operand : node.operands)
    if (operand != noNode && (operand >= id || !isVisible[operand]))
      return "uses a node that is not in scope";
  if (node.opcode == Opcode::Exit &&
      (uint64_t(node.datum) >= id || program[node.datum].opcode == Opcode::If ||
       !llvm::binary_search(open, node.datum)))
    return "exits to no block or loop around it";
  if ((program[id - 1].opcode == Opcode::Exit) != (node.opcode == Opcode::End))
    return "breaks the rule that an exit, and only an exit, ends a body";
  if (node.width > 64 || !isWellFormed(id))
    return "has the wrong operands, width or datum";
  if (node.origin.call > program.calls.size())
    return "stands in a call that does not exist";
  if (node.opcode == Opcode::End && !closeBody(id))
    return "does not match the node that it closes";
  if (opensBody(node.opcode))
    open.push_back(id);
  visible.push_back(id);
  isVisible.set(id);
  return nullptr;
}

llvm::Error program::verify(const Program &program) {
  if (program.nodes.empty() || program[noNode].opcode != Opcode::None)
    return llvm::createStringError("the first node is not none");
  Verifier verifier(program);
  for (NodeId id = 1; id < program.nodes.size(); ++id)
    if (const char *fault = verifier.check(id))
      return llvm::createStringError("node " + llvm::Twine(id) + " " + fault);
  if (!verifier.hasClosedBody())
    return llvm::createStringError("the body is missing or is not closed");
  for (const Object &object : program.objects) {
    if (object.address && !isIndexInto(*object.address, program.hostValues))
      return llvm::createStringError("the address of '" + object.name +
                                     "' is no host value");
    if (object.bytes != noNode && (object.bytes >= program.nodes.size() ||
                                   !isLeaf(program[object.bytes].opcode)))
      return llvm::createStringError("the size of '" + object.name +
                                     "' is no leaf");
  }
  return llvm::Error::success();
}
