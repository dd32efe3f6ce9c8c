//===- Folding.cpp - SPIR-V's integer and boolean arithmetic --------------===//

#include "SPIRV/Folding.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::import;

using Result = std::optional<uint64_t>;

unsigned import::getWidth(const Instruction &type) {
  if (type.opcode == Opcode::OpTypeBool)
    return 1;
  return type.isNumberType() && type[0] <= 64 ? type[0] : 0;
}

static Result foldUnary(Opcode opcode, Bits a, unsigned width) {
  switch (opcode) {
  case Opcode::OpUConvert:
    return a.value;
  case Opcode::OpSConvert:
    return a.getSigned();
  case Opcode::OpBitcast:
    return a.width == width ? Result(a.value) : std::nullopt;
  case Opcode::OpSNegate:
    return -a.value;
  case Opcode::OpNot:
  case Opcode::OpLogicalNot:
    return ~a.value;
  default:
    return std::nullopt;
  }
}

static Result foldDivision(Opcode opcode, Bits a, Bits b) {
  if (b.value == 0)
    return std::nullopt;
  if (opcode == Opcode::OpUDiv)
    return a.value / b.value;
  if (opcode == Opcode::OpUMod)
    return a.value % b.value;
  int64_t x = a.getSigned(), y = b.getSigned();
  if (y == -1)
    return opcode == Opcode::OpSDiv ? -a.value : 0;
  if (opcode == Opcode::OpSDiv)
    return x / y;
  // OpSRem takes the sign of the dividend, and OpSMod that of the divisor.
  int64_t rest = x % y;
  bool adjust = opcode == Opcode::OpSMod && rest != 0 && (rest < 0) != (y < 0);
  return adjust ? rest + y : rest;
}

static Result foldShift(Opcode opcode, Bits a, Bits b) {
  if (b.value >= a.width)
    return std::nullopt;
  if (opcode == Opcode::OpShiftRightArithmetic)
    return a.getSigned() >> b.value;
  return opcode == Opcode::OpShiftLeftLogical ? a.value << b.value
                                              : a.value >> b.value;
}

static Result foldBinary(Opcode opcode, Bits a, Bits b) {
  switch (opcode) {
  case Opcode::OpIAdd:
    return a.value + b.value;
  case Opcode::OpISub:
    return a.value - b.value;
  case Opcode::OpIMul:
    return a.value * b.value;
  case Opcode::OpUDiv:
  case Opcode::OpSDiv:
  case Opcode::OpUMod:
  case Opcode::OpSRem:
  case Opcode::OpSMod:
    return foldDivision(opcode, a, b);
  case Opcode::OpShiftLeftLogical:
  case Opcode::OpShiftRightLogical:
  case Opcode::OpShiftRightArithmetic:
    return foldShift(opcode, a, b);
  case Opcode::OpBitwiseAnd:
  case Opcode::OpLogicalAnd:
    return a.value & b.value;
  case Opcode::OpBitwiseOr:
  case Opcode::OpLogicalOr:
    return a.value | b.value;
  case Opcode::OpBitwiseXor:
    return a.value ^ b.value;
  case Opcode::OpIEqual:
  case Opcode::OpLogicalEqual:
    return a.value == b.value;
  case Opcode::OpINotEqual:
  case Opcode::OpLogicalNotEqual:
    return a.value != b.value;
  case Opcode::OpULessThan:
    return a.value < b.value;
  case Opcode::OpULessThanEqual:
    return a.value <= b.value;
  case Opcode::OpUGreaterThan:
    return a.value > b.value;
  case Opcode::OpUGreaterThanEqual:
    return a.value >= b.value;
  case Opcode::OpSLessThan:
    return a.getSigned() < b.getSigned();
  case Opcode::OpSLessThanEqual:
    return a.getSigned() <= b.getSigned();
  case Opcode::OpSGreaterThan:
    return a.getSigned() > b.getSigned();
  case Opcode::OpSGreaterThanEqual:
    return a.getSigned() >= b.getSigned();
  default:
    return std::nullopt;
  }
}

/// The result where one operand settles it, whatever the other is.
static Result foldAbsorbing(Opcode opcode, Bits a, Bits b) {
  auto when = [](bool holds, uint64_t value) {
    return holds ? Result(value) : std::nullopt;
  };
  switch (opcode) {
  case Opcode::OpIMul:
  case Opcode::OpBitwiseAnd:
  case Opcode::OpLogicalAnd:
    return when(a.is(0) || b.is(0), 0);
  case Opcode::OpLogicalOr:
    return when(a.is(1) || b.is(1), 1);
  case Opcode::OpUMod:
    return when(b.is(1), 0);
  case Opcode::OpULessThan:
  case Opcode::OpUGreaterThanEqual:
    return when(b.is(0), opcode == Opcode::OpUGreaterThanEqual);
  case Opcode::OpUGreaterThan:
  case Opcode::OpULessThanEqual:
    return when(a.is(0), opcode == Opcode::OpULessThanEqual);
  default:
    return std::nullopt;
  }
}

Bits import::fold(Opcode opcode, ArrayRef<Bits> operands, unsigned width) {
  if (opcode == Opcode::OpSelect && operands.size() == 3) {
    if (operands[0].isKnown())
      return operands[operands[0].value ? 1 : 2];
    return operands[1] == operands[2] ? operands[1] : Bits();
  }
  Result result;
  if (operands.size() == 1 && operands[0].isKnown())
    result = foldUnary(opcode, operands[0], width);
  else if (operands.size() == 2)
    result = operands[0].isKnown() && operands[1].isKnown()
                 ? foldBinary(opcode, operands[0], operands[1])
                 : foldAbsorbing(opcode, operands[0], operands[1]);
  return result ? Bits::get(*result, width) : Bits();
}
