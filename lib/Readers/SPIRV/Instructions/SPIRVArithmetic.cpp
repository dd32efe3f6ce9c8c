//===- SPIRVArithmetic.cpp - SPIR-V's operations on two integers ----------===//

#include "SPIRVArithmetic.h"
#include "SPIRVNumbers.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::readers;
using program::Opcode;

std::optional<Opcode> readers::getSPIRVBinaryOpcode(uint32_t opcode) {
  switch (Op{opcode}) {
  case Op::OpIAdd:
    return Opcode::Add;
  case Op::OpISub:
    return Opcode::Sub;
  case Op::OpIMul:
    return Opcode::Mul;
  case Op::OpUDiv:
    return Opcode::DivU;
  case Op::OpSDiv:
    return Opcode::DivS;
  case Op::OpUMod:
    return Opcode::RemU;
  case Op::OpSRem:
    return Opcode::RemS;
  case Op::OpSMod:
    return Opcode::ModS;
  case Op::OpBitwiseAnd:
  case Op::OpLogicalAnd:
    return Opcode::And;
  case Op::OpBitwiseOr:
  case Op::OpLogicalOr:
    return Opcode::Or;
  case Op::OpBitwiseXor:
  case Op::OpLogicalNotEqual:
    return Opcode::Xor;
  case Op::OpShiftLeftLogical:
    return Opcode::Shl;
  case Op::OpShiftRightLogical:
    return Opcode::ShrU;
  case Op::OpShiftRightArithmetic:
    return Opcode::ShrS;
  default:
    return std::nullopt;
  }
}

std::optional<std::pair<Comparison, bool>>
readers::getSPIRVComparison(uint32_t number) {
  Op opcode{number};
  switch (opcode) {
  case Op::OpIEqual:
  case Op::OpLogicalEqual:
    return {{Comparison::Equal, false}};
  case Op::OpINotEqual:
    return {{Comparison::NotEqual, false}};
  case Op::OpULessThan:
  case Op::OpSLessThan:
    return {{Comparison::Less, opcode == Op::OpSLessThan}};
  case Op::OpULessThanEqual:
  case Op::OpSLessThanEqual:
    return {{Comparison::LessOrEqual, opcode == Op::OpSLessThanEqual}};
  case Op::OpUGreaterThan:
  case Op::OpSGreaterThan:
    return {{Comparison::Greater, opcode == Op::OpSGreaterThan}};
  case Op::OpUGreaterThanEqual:
  case Op::OpSGreaterThanEqual:
    return {{Comparison::GreaterOrEqual, opcode == Op::OpSGreaterThanEqual}};
  default:
    return std::nullopt;
  }
}

std::optional<uint64_t> readers::foldSPIRVBinary(uint32_t opcode,
                                                 unsigned operandWidth,
                                                 uint64_t left,
                                                 uint64_t right) {
  if (std::optional<Opcode> binary = getSPIRVBinaryOpcode(opcode))
    return program::fold(*binary, operandWidth, operandWidth, left, right);
  auto comparison = getSPIRVComparison(opcode);
  if (!comparison)
    return std::nullopt;
  Opcode less = comparison->second ? Opcode::LessS : Opcode::LessU;
  bool isLess = program::fold(less, 1, operandWidth, left, right) == 1U;
  switch (comparison->first) {
  case Comparison::Equal:
    return left == right;
  case Comparison::NotEqual:
    return left != right;
  case Comparison::Less:
    return isLess;
  case Comparison::LessOrEqual:
    return isLess || left == right;
  case Comparison::Greater:
    return !isLess && left != right;
  case Comparison::GreaterOrEqual:
    return !isLess;
  }
  llvm_unreachable("unknown comparison");
}
