//===- Opcodes.h - Families of opcodes ------------------------------------===//

#ifndef GPU_VALIDATION_KERNEL_OPCODES_H
#define GPU_VALIDATION_KERNEL_OPCODES_H

#include "gpu-validation/Kernel/Program.h"

namespace mlir::gpu_validation::program {

/// A value that does not depend on where it stands. In a finished program,
/// these all come before the body.
constexpr bool isLeaf(Opcode opcode) {
  return opcode >= Opcode::Constant && opcode <= Opcode::Undefined;
}

/// It has two operands of one width. Comparisons are among these.
constexpr bool isBinary(Opcode opcode) {
  return opcode >= Opcode::Add && opcode <= Opcode::LessS;
}

constexpr bool isDivision(Opcode opcode) {
  return opcode == Opcode::DivU || opcode == Opcode::DivS ||
         opcode == Opcode::RemU || opcode == Opcode::RemS ||
         opcode == Opcode::ModS;
}

constexpr bool isComparison(Opcode opcode) {
  return opcode >= Opcode::Equal && opcode <= Opcode::LessS;
}

constexpr bool isUnary(Opcode opcode) {
  return opcode >= Opcode::ExtendU && opcode <= Opcode::ReverseBits;
}

/// The same operands always give the same result.
constexpr bool isPure(Opcode opcode) {
  return opcode >= Opcode::Opaque && opcode <= Opcode::ReverseBits;
}

constexpr bool isCommutative(Opcode opcode) {
  switch (opcode) {
  case Opcode::Add:
  case Opcode::Mul:
  case Opcode::And:
  case Opcode::Or:
  case Opcode::Xor:
  case Opcode::MinU:
  case Opcode::MinS:
  case Opcode::MaxU:
  case Opcode::MaxS:
  case Opcode::Equal:
    return true;
  default:
    return false;
  }
}

constexpr bool opensBody(Opcode opcode) {
  return opcode == Opcode::If || opcode == Opcode::Block ||
         opcode == Opcode::Loop;
}

/// Whether `node` is a remainder that a negative operand may make poison.
inline bool needsNonNegativeOperands(const Node &node) {
  return (node.opcode == Opcode::RemS || node.opcode == Opcode::ModS) &&
         NegativeOperands(node.datum) == NegativeOperands::PoisonInVulkan;
}

/// The axis of `node`, if it is the position `x` or the same on another axis.
inline std::optional<unsigned> getAxis(const Node &node, Position x) {
  uint64_t axis = uint64_t(node.datum) - uint64_t(x);
  if (node.opcode != Opcode::Position || axis > 2)
    return std::nullopt;
  return axis;
}

/// Whether 32 bits hold `value`, as a signed or as an unsigned number.
constexpr bool fitsIndex(int64_t value) {
  return value >= INT32_MIN && value <= UINT32_MAX;
}

/// Whether `access` may have `count` values to store.
bool takesValues(const Access &access, size_t count);

/// Whether the operands, the width and the datum of `node` suit its opcode. It
/// is false for any opcode that `Builder::add` does not take.
bool isWellFormedOperation(const Program &program, const Node &node);

} // namespace mlir::gpu_validation::program

#endif // GPU_VALIDATION_KERNEL_OPCODES_H
