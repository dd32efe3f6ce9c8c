//===- Identities.cpp - Simpler forms of one pure node --------------------===//
//
// A `Default` is no constant here, because the engine must see what rests on
// it. Nor is anything folded that the engine may have to report.
//
//===----------------------------------------------------------------------===//

#include "Draft.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::program;

/// The number that a constant stands for as an `index` of 64 bits.
static int64_t getIndexValue(const Node &constant) {
  return constant.isIndex ? constant.datum
                          : llvm::SignExtend64(constant.datum, constant.width);
}

/// Folds a node whose operands are all constants.
static NodeId foldConstants(Draft &draft, const Node &node) {
  const Node &left = draft[node.operands.front()];
  const Node &right = draft[node.operands.back()];
  std::optional<uint64_t> bits =
      fold(node.opcode, node.width, left.width, left.datum, right.datum);
  if (!bits)
    return noNode;
  if (!node.isIndex || node.width != 32)
    return draft.getConstant(*bits, node.width);

  int64_t value = *bits;
  if (std::optional<uint64_t> wide = fold(
          node.opcode, 64, 64, getIndexValue(left), getIndexValue(right))) {
    if (fitsIndex(*wide) && llvm::Lo_32(*wide) == *bits)
      value = *wide;
    else if (llvm::is_contained(
                 {Opcode::Add, Opcode::Mul, Opcode::Shl, Opcode::Truncate},
                 node.opcode))
      return noNode;
  }
  return draft.getLeaf(Opcode::Constant, 32, value, /*isIndex=*/true);
}

static NodeId simplifyEqualOperands(Draft &draft, const Node &node) {
  switch (node.opcode) {
  case Opcode::And:
  case Opcode::Or:
  case Opcode::MinU:
  case Opcode::MinS:
  case Opcode::MaxU:
  case Opcode::MaxS:
    return node.operands[0];
  case Opcode::Sub:
  case Opcode::Xor:
  case Opcode::LessU:
  case Opcode::LessS:
    return draft.getConstant(0, node.width);
  case Opcode::Equal:
    return draft.getConstant(1, 1);
  default:
    return noNode;
  }
}

/// Simplifies `value opcode constant`.
static NodeId simplifyWithConstant(Draft &draft, Opcode opcode, NodeId value,
                                   NodeId constant) {
  const Node &inner = draft[value];
  uint64_t bits = *draft.getBits(constant);
  uint64_t ones = llvm::maskTrailingOnes<uint64_t>(inner.width);
  switch (opcode) {
  case Opcode::Xor:
    if (inner.opcode == Opcode::Xor && draft.getBits(inner.operands[1]) == bits)
      return inner.operands[0];
    [[fallthrough]];
  case Opcode::Add:
  case Opcode::Sub:
  case Opcode::Shl:
  case Opcode::ShrU:
  case Opcode::ShrS:
    return bits == 0 ? value : noNode;
  case Opcode::Mul:
    if (bits == 0)
      return constant;
    [[fallthrough]];
  case Opcode::DivU:
  case Opcode::DivS:
    return bits == 1 ? value : noNode;
  case Opcode::RemU:
  case Opcode::RemS:
  case Opcode::ModS:
    return bits == 1 ? draft.getConstant(0, inner.width) : noNode;
  case Opcode::And:
    if (bits == 0)
      return constant;
    return bits == ones ? value : noNode;
  case Opcode::Or:
    if (bits == ones)
      return constant;
    return bits == 0 ? value : noNode;
  case Opcode::Equal:
    return inner.width == 1 && bits == 1 ? value : noNode;
  case Opcode::LessU:
    return bits == 0 ? draft.getConstant(0, 1) : noNode;
  default:
    return noNode;
  }
}

static NodeId simplifyBinary(Draft &draft, const Node &node) {
  NodeId left = node.operands[0], right = node.operands[1];
  std::optional<uint64_t> leftBits = draft.getBits(left);
  std::optional<uint64_t> rightBits = draft.getBits(right);
  // An operand that is not constant may be negative.
  if (isPoison(node, leftBits.value_or(UINT64_MAX),
               rightBits.value_or(UINT64_MAX)))
    return noNode;
  if (leftBits && rightBits)
    return foldConstants(draft, node);
  if (left == right)
    return simplifyEqualOperands(draft, node);
  if (rightBits)
    return simplifyWithConstant(draft, node.opcode, left, right);
  if (leftBits && isCommutative(node.opcode))
    return simplifyWithConstant(draft, node.opcode, right, left);
  const Node &inner = draft[right];
  if (leftBits && node.opcode == Opcode::Sub && inner.opcode == Opcode::Sub &&
      draft.getBits(inner.operands[0]) == leftBits)
    return inner.operands[1];
  return noNode;
}

/// The node that holds just the `width` bits of `id` from the bit `offset` on,
/// if `id` was packed from such fields. It is a constant if they are all zero.
static NodeId findField(Draft &draft, NodeId id, unsigned offset,
                        unsigned width, unsigned room = 8) {
  const Node &node = draft[id];
  if (offset == 0 && node.width == width)
    return id;
  if (room == 0 || offset + width > node.width || node.operands.empty())
    return noNode;
  NodeId first = node.operands.front(), last = node.operands.back();
  uint64_t amount = draft.getBits(last).value_or(node.width);
  auto find = [&](NodeId within, unsigned from) {
    return findField(draft, within, from, width, room - 1);
  };
  switch (node.opcode) {
  case Opcode::ExtendU:
    return offset >= draft[first].width ? draft.getConstant(0, width)
                                        : find(first, offset);
  case Opcode::ExtendS:
    return find(first, offset);
  case Opcode::ShrU:
    return amount < node.width ? find(first, offset + amount) : noNode;
  case Opcode::Shl:
    if (amount >= node.width)
      return noNode;
    if (amount >= offset + width)
      return draft.getConstant(0, width);
    return amount <= offset ? find(first, offset - amount) : noNode;
  case Opcode::Or: {
    NodeId left = find(first, offset), right = find(last, offset);
    if (draft.getBits(left) == 0U)
      return right;
    return draft.getBits(right) == 0U ? left : noNode;
  }
  default:
    return noNode;
  }
}

static NodeId simplifyUnary(Draft &draft, const Node &node) {
  if (draft.getBits(node.operands[0]))
    return foldConstants(draft, node);
  // A cast to `index` keeps the upper bits on a chip. They can be dropped only
  // if they repeat the sign.
  if (node.opcode == Opcode::Truncate &&
      (!node.isIndex || draft[node.operands[0]].opcode == Opcode::ExtendS))
    return findField(draft, node.operands[0], 0, node.width);
  return noNode;
}

static NodeId simplifySelect(const Draft &draft, const Node &node) {
  NodeId condition = node.operands[0];
  NodeId ifTrue = node.operands[1], ifFalse = node.operands[2];
  if (std::optional<uint64_t> bits = draft.getBits(condition))
    return *bits ? ifTrue : ifFalse;
  if (ifTrue == ifFalse)
    return ifTrue;
  if (node.width == 1 && draft.getBits(ifTrue) == 1U &&
      draft.getBits(ifFalse) == 0U)
    return condition;
  return noNode;
}

NodeId program::findSimpler(Draft &draft, const Node &node) {
  if (isBinary(node.opcode))
    return simplifyBinary(draft, node);
  if (isUnary(node.opcode))
    return simplifyUnary(draft, node);
  return node.opcode == Opcode::Select ? simplifySelect(draft, node) : noNode;
}
