//===- Folding.cpp - SPIR-V's integer and boolean arithmetic --------------===//

#include "Folding.h"
#include "Readers/SPIRV/Instructions/SPIRVArithmetic.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::spirv_reader;

using Result = std::optional<uint64_t>;

unsigned spirv_reader::getWidth(const Instruction &type) {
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

Bits spirv_reader::fold(Opcode opcode, ArrayRef<Bits> operands,
                        unsigned width) {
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
                 ? readers::foldSPIRVBinary(
                       llvm::to_underlying(opcode), operands[0].width,
                       operands[0].value, operands[1].value)
                 : foldAbsorbing(opcode, operands[0], operands[1]);
  return result ? Bits::get(*result, width) : Bits();
}
