//===- Fold.cpp - Arithmetic on constants ---------------------------------===//

#include "gpu-validation/Kernel/Program.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::program;

/// The least number divided by -1 wraps around, and leaves no remainder.
static uint64_t divideSigned(Opcode opcode, int64_t left, int64_t right) {
  if (opcode == Opcode::DivS)
    return right == -1 ? 0 - uint64_t(left) : left / right;
  int64_t remainder = right == -1 ? 0 : left % right;
  if (opcode == Opcode::ModS && remainder != 0 &&
      (remainder < 0) != (right < 0))
    return remainder + right;
  return remainder;
}

std::optional<uint64_t> program::fold(Opcode opcode, unsigned width,
                                      unsigned operandWidth, uint64_t left,
                                      uint64_t right) {
  if (width == 0 || width > 64 || operandWidth == 0 || operandWidth > 64)
    return std::nullopt;
  unsigned spare = 64 - operandWidth;
  int64_t signedLeft = int64_t(left << spare) >> spare;
  int64_t signedRight = int64_t(right << spare) >> spare;
  left &= UINT64_MAX >> spare;
  right &= UINT64_MAX >> spare;
  uint64_t mask = UINT64_MAX >> (64 - width);

  switch (opcode) {
  case Opcode::Add:
    return (left + right) & mask;
  case Opcode::Sub:
    return (left - right) & mask;
  case Opcode::Mul:
    return (left * right) & mask;
  case Opcode::DivU:
  case Opcode::RemU:
    if (right == 0)
      return std::nullopt;
    return (opcode == Opcode::DivU ? left / right : left % right) & mask;
  case Opcode::DivS:
  case Opcode::RemS:
  case Opcode::ModS:
    if (right == 0)
      return std::nullopt;
    return divideSigned(opcode, signedLeft, signedRight) & mask;
  case Opcode::And:
    return left & right & mask;
  case Opcode::Or:
    return (left | right) & mask;
  case Opcode::Xor:
    return (left ^ right) & mask;
  case Opcode::Shl:
  case Opcode::ShrU:
  case Opcode::ShrS:
    if (right >= operandWidth)
      return std::nullopt;
    if (opcode == Opcode::ShrS)
      return (signedLeft >> right) & mask;
    return (opcode == Opcode::Shl ? left << right : left >> right) & mask;
  case Opcode::MinU:
    return std::min(left, right) & mask;
  case Opcode::MinS:
    return std::min(signedLeft, signedRight) & mask;
  case Opcode::MaxU:
    return std::max(left, right) & mask;
  case Opcode::MaxS:
    return std::max(signedLeft, signedRight) & mask;
  case Opcode::Equal:
    return left == right;
  case Opcode::LessU:
    return left < right;
  case Opcode::LessS:
    return signedLeft < signedRight;
  case Opcode::ExtendU:
  case Opcode::Truncate:
    return left & mask;
  case Opcode::ExtendS:
    return signedLeft & mask;
  case Opcode::CountOnes:
    return llvm::popcount(left) & mask;
  case Opcode::CountLeadingZeros:
    return (llvm::countl_zero(left) - spare) & mask;
  case Opcode::CountTrailingZeros:
    return (left == 0 ? operandWidth : llvm::countr_zero(left)) & mask;
  case Opcode::ReverseBits:
    return (llvm::reverseBits(left) >> spare) & mask;
  default:
    return std::nullopt;
  }
}
