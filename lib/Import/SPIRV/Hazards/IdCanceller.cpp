//===- IdCanceller.cpp - Results from which the local id drops out --------===//

#include "SPIRV/Hazards/IdCanceller.h"

using namespace mlir;
using namespace mlir::gpu_validation::import;

IdCanceller::IdCanceller(const HazardContext &context)
    : HazardContext(context) {
  for (const Loop &loop : loops)
    loopsByHeader[loop.header] = &loop;
}

/// Whether the node's value, plus `offset`, is a multiple of `size`.
bool IdCanceller::isMultiple(NodeId id, int64_t size, int64_t offset) const {
  auto isConstantMultiple = [&](NodeId other) {
    Bits bits = outcome.getValue(other);
    return bits.isKnown() && (bits.value + offset) % size == 0;
  };
  const Node &node = graph.nodes[id];
  return isConstantMultiple(id) ||
         (offset == 0 && node.opcode == Opcode::OpIMul &&
          llvm::any_of(node.operands, isConstantMultiple));
}

/// How many values, from zero up, a local id takes, or its quotient by a
/// constant.
std::optional<int64_t> IdCanceller::countValues(NodeId id) const {
  const Node *node = &graph.nodes[id];
  uint64_t divisor = 1;
  bool isShift = node->opcode == Opcode::OpShiftRightLogical;
  if ((isShift || node->opcode == Opcode::OpUDiv) &&
      node->operands.size() == 2) {
    Bits bits = outcome.getValue(node->operands[1]);
    if (!bits.isKnown() || (isShift ? bits.value >= 32 : bits.value == 0))
      return std::nullopt;
    divisor = isShift ? uint64_t{1} << bits.value : bits.value;
    node = &graph.nodes[node->operands[0]];
  }
  if (node->kind != Node::Kind::LocalId)
    return std::nullopt;
  auto &[x, y, z] = entry.size;
  return ((*std::array{x, y, z, x * y * z}[node->index].value - 1) / divisor) +
         1;
}

/// The ids of a workgroup all lie between two neighbouring multiples of its
/// size. So comparing a global id with such a multiple, or dividing it by one,
/// gives a result that does not depend on the local id.
std::optional<IdCanceller::Operands>
IdCanceller::narrowGlobalId(const Node &node) const {
  const Node *sum = &graph.nodes[node.operands[0]];
  if (sum->opcode == Opcode::OpBitcast && sum->operands.size() == 1)
    sum = &graph.nodes[sum->operands[0]];
  if (sum->opcode != Opcode::OpIAdd)
    return std::nullopt;
  NodeId base = sum->operands[0], local = sum->operands[1];
  if (countValues(base))
    std::swap(base, local);
  int64_t size = countValues(local).value_or(0);
  if (size == 0)
    return std::nullopt;

  NodeId bound = node.operands[1];
  Bits shift = outcome.getValue(bound);
  Instruction operation{node.opcode};
  bool isAligned = false;
  if (operation.isBetween(Opcode::OpUDiv, Opcode::OpSDiv) ||
      operation.isBetween(Opcode::OpUGreaterThanEqual, Opcode::OpSLessThan))
    isAligned = isMultiple(bound, size);
  else if (operation.isBetween(Opcode::OpUGreaterThan,
                               Opcode::OpSLessThanEqual))
    isAligned = isMultiple(bound, size, 1);
  else if (operation.isBetween(Opcode::OpShiftRightLogical,
                               Opcode::OpShiftRightArithmetic))
    isAligned = shift.isKnown() && shift.value < 32 &&
                (int64_t{1} << shift.value) % size == 0;
  if (!isAligned || !isMultiple(base, size))
    return std::nullopt;
  return Operands{base, bound};
}

/// The terms of `sum`, as seen from the block `user`. A loop's counter stands
/// for its first value, and its step goes to `others`.
IdCanceller::Operands IdCanceller::findTerms(NodeId sum, BlockId user,
                                             Operands &others) const {
  constexpr size_t maxExpansions = 16;
  Operands terms, pending{sum};
  for (size_t count = 0; count < maxExpansions && !pending.empty(); ++count) {
    NodeId id = pending.pop_back_val();
    const Node &node = graph.nodes[id];
    const Loop *loop = loopsByHeader.lookup(node.block);
    std::optional<Counter> counter;
    if (node.kind == Node::Kind::Phi && loop && loop->blocks.contains(user))
      counter = graph.findCounter(*loop, id);
    if (counter && counter->start != none &&
        llvm::is_contained({Opcode::OpIAdd, Opcode::OpISub},
                           graph.nodes[counter->next].opcode)) {
      pending.push_back(counter->start);
      others.push_back(counter->step);
    } else if (node.opcode == Opcode::OpIAdd) {
      llvm::append_range(pending, node.operands);
    } else {
      terms.push_back(id);
    }
  }
  budget.spend(maxExpansions);
  llvm::append_range(terms, pending);
  return terms;
}

/// A term on both sides of a comparison or a subtraction does not affect it, as
/// in `for (i = id; i < n + id; i += step)`.
std::optional<IdCanceller::Operands>
IdCanceller::narrowDifference(const Node &node) const {
  if (node.opcode != Opcode::OpISub &&
      !Instruction{node.opcode}.isBetween(Opcode::OpIEqual,
                                          Opcode::OpSLessThanEqual))
    return std::nullopt;
  Operands rest;
  Operands left = findTerms(node.operands[0], node.block, rest);
  size_t leftCount = left.size();
  for (NodeId term : findTerms(node.operands[1], node.block, rest)) {
    NodeId *match = llvm::find_if(left, [&](NodeId other) {
      // The global id has a node of its own for the local id in it.
      const Node &a = graph.nodes[term], &b = graph.nodes[other];
      return other == term || (a.kind == Node::Kind::LocalId &&
                               b.kind == a.kind && b.index == a.index);
    });
    if (match == left.end())
      rest.push_back(term);
    else
      left.erase(match);
  }
  if (left.size() == leftCount)
    return std::nullopt;
  llvm::append_range(rest, left);
  return rest;
}

std::optional<IdCanceller::Operands>
IdCanceller::narrow(const Node &node) const {
  if (node.kind != Node::Kind::Arithmetic || node.operands.size() != 2)
    return std::nullopt;
  std::optional<Operands> operands = narrowGlobalId(node);
  return operands ? operands : narrowDifference(node);
}
