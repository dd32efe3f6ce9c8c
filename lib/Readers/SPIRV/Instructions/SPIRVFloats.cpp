//===- SPIRVFloats.cpp - SPIR-V's operations on floats --------------------===//

#include "SPIRVNumbers.h"
#include "SPIRVTranslator.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::readers;
using program::FloatFunction;

static std::optional<FloatFunction> getCoreFloatFunction(Op opcode) {
  switch (opcode) {
  case Op::OpFAdd:
    return FloatFunction::Add;
  case Op::OpFSub:
    return FloatFunction::Sub;
  case Op::OpFMul:
  case Op::OpVectorTimesScalar:
    return FloatFunction::Mul;
  case Op::OpFDiv:
    return FloatFunction::Div;
  case Op::OpFNegate:
    return FloatFunction::Negate;
  case Op::OpFConvert:
    return FloatFunction::Convert;
  case Op::OpConvertSToF:
    return FloatFunction::FromSigned;
  case Op::OpConvertUToF:
    return FloatFunction::FromUnsigned;
  case Op::OpConvertFToS:
    return FloatFunction::ToSigned;
  case Op::OpConvertFToU:
    return FloatFunction::ToUnsigned;
  case Op::OpFOrdEqual:
  case Op::OpFUnordEqual:
    return FloatFunction::Equal;
  case Op::OpFOrdNotEqual:
  case Op::OpFUnordNotEqual:
    return FloatFunction::Unequal;
  case Op::OpFOrdLessThan:
  case Op::OpFUnordLessThan:
    return FloatFunction::Less;
  case Op::OpFOrdLessThanEqual:
  case Op::OpFUnordLessThanEqual:
    return FloatFunction::LessOrEqual;
  case Op::OpFOrdGreaterThan:
  case Op::OpFUnordGreaterThan:
    return FloatFunction::Greater;
  case Op::OpFOrdGreaterThanEqual:
  case Op::OpFUnordGreaterThanEqual:
    return FloatFunction::GreaterOrEqual;
  default:
    return std::nullopt;
  }
}

static std::optional<FloatFunction> getGLSLFloatFunction(uint32_t number) {
  switch (number) {
  case GLSLstd450Fma:
    return FloatFunction::MulAdd;
  case GLSLstd450FAbs:
    return FloatFunction::Abs;
  case GLSLstd450FMin:
  case GLSLstd450NMin:
    return FloatFunction::Min;
  case GLSLstd450FMax:
  case GLSLstd450NMax:
    return FloatFunction::Max;
  case GLSLstd450FClamp:
  case GLSLstd450NClamp:
    return FloatFunction::Clamp;
  case GLSLstd450Floor:
    return FloatFunction::Floor;
  case GLSLstd450Ceil:
    return FloatFunction::Ceil;
  case GLSLstd450Trunc:
    return FloatFunction::Truncate;
  case GLSLstd450Round:
  case GLSLstd450RoundEven:
    return FloatFunction::Round;
  case GLSLstd450Fract:
    return FloatFunction::Fract;
  case GLSLstd450Step:
    return FloatFunction::Step;
  default:
    return std::nullopt;
  }
}

Scalars SPIRVTranslator::mapOpaque(const SPIRVOperation &operation) {
  if (operation.type->kind == DataType::Kind::SharedMatrix)
    return translateOther(operation);
  std::optional<FloatFunction> known =
      operation.extended != 0 ? getGLSLFloatFunction(operation.extended)
                              : getCoreFloatFunction(Op{operation.opcode});
  return mapComponents(
      operation, operation.operands.size(), [&](const Scalars &inputs) {
        unsigned width = operation.type->widths.front();
        if (known && !hasRelaxedPrecision)
          return builder.addFloat({*known, /*assumesNumbers=*/true}, width,
                                  inputs, getFunction(operation));
        return builder.add(program::Opcode::Opaque, width, inputs,
                           getFunction(operation));
      });
}

SPIRVTranslator::Result
SPIRVTranslator::translatePacking(const SPIRVOperation &operation) {
  uint32_t number = operation.extended;
  if (number < GLSLstd450PackSnorm4x8 || number > GLSLstd450UnpackDouble2x32 ||
      operation.operands.size() != 1 || operation.type->widths.empty() ||
      operation.operands[0].scalars.empty())
    return std::nullopt;
  const Scalars &input = operation.operands[0].scalars;
  if (number == GLSLstd450PackDouble2x32 ||
      number == GLSLstd450UnpackDouble2x32)
    return repack(builder, input, operation.type->widths.front());
  if (number < GLSLstd450PackDouble2x32)
    return packFloats(builder, input, getFunction(operation));
  return unpackFloats(builder, input.front(), operation.type->widths.size(),
                      getFunction(operation));
}
