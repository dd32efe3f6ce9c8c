//===- SPIRVValues.cpp - SPIR-V's arithmetic and composites ---------------===//

#include "SPIRVArithmetic.h"
#include "SPIRVNumbers.h"
#include "SPIRVTranslator.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::readers;
using llvm::ArrayRef;
using program::Opcode;

/// `result`, if `count` bits from `offset` on lie within its width.
static NodeId checkField(Builder &builder, NodeId result, NodeId offset,
                         NodeId count) {
  NodeId end = builder.binary(Opcode::Add,
                              builder.resize(offset, 64, /*isSigned=*/false),
                              builder.resize(count, 64, /*isSigned=*/false));
  NodeId width = builder.constant(builder.getWidth(result), 64);
  return leaveUndefinedIf(builder, builder.binary(Opcode::LessU, width, end),
                          result);
}

NodeId SPIRVTranslator::getScalar(const Term &term) {
  if (term.scalars.empty())
    return builder.add(Opcode::Unknown, 32, {});
  return term.scalars.front();
}

Scalars SPIRVTranslator::getScalars(const Term &term, const DataType &type) {
  return conform(builder, type, term.scalars);
}

NodeId SPIRVTranslator::getOperand(const SPIRVOperation &operation,
                                   size_t position) {
  if (position < operation.operands.size())
    return getScalar(operation.operands[position]);
  return getScalar({});
}

uint32_t SPIRVTranslator::getEnumerator(const SPIRVOperation &operation,
                                        size_t position) {
  return builder.getConstant(getOperand(operation, position)).value_or(0);
}

Scalars SPIRVTranslator::mapComponents(
    const SPIRVOperation &operation, size_t count,
    llvm::function_ref<NodeId(const Scalars &)> function, size_t first) {
  ArrayRef<uint8_t> widths = operation.type->widths;
  ArrayRef<Term> operands = operation.operands;
  auto fits = [&](const Term &operand) {
    return operand.scalars.size() == 1 ||
           operand.scalars.size() == widths.size();
  };
  if (operands.size() < first + count ||
      !llvm::all_of(operands.slice(first, count), fits))
    return getUnknown(builder, *operation.type);
  operands = operands.slice(first, count);
  Scalars results, components;
  for (auto [index, width] : llvm::enumerate(widths)) {
    components.clear();
    for (const Term &operand : operands)
      components.push_back(
          operand.scalars[operand.scalars.size() == 1 ? 0 : index]);
    results.push_back(
        builder.resize(function(components), width, /*isSigned=*/false));
  }
  return results;
}

int64_t SPIRVTranslator::getFunction(const SPIRVOperation &operation) {
  uint32_t literal = operation.literals.empty() ? 0 : operation.literals[0];
  int64_t encodings = operation.type->encoding << 8;
  if (!operation.operands.empty())
    encodings |= operation.operands.front().type->encoding;
  return (operation.opcode + (int64_t{operation.extended ^ literal} << 16)) ^
         (encodings << 32);
}

/// The result is a struct of the low and the high halves.
Scalars SPIRVTranslator::translateWide(const SPIRVOperation &operation) {
  Op opcode{operation.opcode};
  if (operation.operands.size() != 2)
    return {};
  Scalars lows, highs;
  for (auto [left, right] : llvm::zip(operation.operands[0].scalars,
                                      operation.operands[1].scalars)) {
    NodeId high = noNode;
    if (opcode == Op::OpIAddCarry) {
      lows.push_back(combine(builder, Opcode::Add, left, right));
      high = compare(builder, Comparison::Less, lows.back(), left);
    } else if (opcode == Op::OpISubBorrow) {
      lows.push_back(combine(builder, Opcode::Sub, left, right));
      high = compare(builder, Comparison::Less, left, right);
    } else {
      lows.push_back(combine(builder, Opcode::Mul, left, right));
      high = multiplyHigh(builder, left, right, opcode == Op::OpSMulExtended);
    }
    highs.push_back(
        builder.resize(high, builder.getWidth(left), /*isSigned=*/false));
  }
  lows.append(highs);
  return lows;
}

SPIRVTranslator::Result
SPIRVTranslator::translateInteger(const SPIRVOperation &operation) {
  Op opcode{operation.opcode};
  if (operation.type->widths.empty() ||
      (operation.type->kind == DataType::Kind::SharedMatrix &&
       opcode != Op::OpSelect))
    return std::nullopt;
  if (std::optional<Opcode> binary = getSPIRVBinaryOpcode(operation.opcode))
    return mapComponents(operation, 2, [&](const Scalars &in) {
      if (binary != Opcode::RemS && binary != Opcode::ModS)
        return combine(builder, *binary, in[0], in[1]);
      unsigned width = builder.getWidth(in[0]);
      return builder.add(
          *binary, width,
          {in[0], builder.resize(in[1], width, /*isSigned=*/true)},
          llvm::to_underlying(program::NegativeOperands::PoisonInVulkan));
    });
  if (auto comparison = getSPIRVComparison(operation.opcode))
    return mapComponents(operation, 2, [&](const Scalars &in) {
      return compare(builder, comparison->first, in[0], in[1],
                     comparison->second);
    });

  unsigned width = operation.type->widths.front();
  switch (opcode) {
  case Op::OpSNegate:
    return mapComponents(operation, 1, [&](const Scalars &in) {
      return negate(builder, in[0]);
    });
  case Op::OpNot:
  case Op::OpLogicalNot:
    return mapComponents(
        operation, 1, [&](const Scalars &in) { return builder.invert(in[0]); });
  case Op::OpUConvert:
  case Op::OpSConvert:
    return mapComponents(operation, 1, [&](const Scalars &in) {
      return builder.resize(in[0], width, opcode == Op::OpSConvert);
    });
  case Op::OpBitCount:
  case Op::OpBitReverse:
    return mapComponents(operation, 1, [&](const Scalars &in) {
      return builder.add(opcode == Op::OpBitCount ? Opcode::CountOnes
                                                  : Opcode::ReverseBits,
                         builder.getWidth(in[0]), in[0]);
    });
  case Op::OpBitFieldUExtract:
  case Op::OpBitFieldSExtract:
    return mapComponents(operation, 3, [&](const Scalars &in) {
      return checkField(builder,
                        extractBits(builder, in[0], in[1], in[2],
                                    opcode == Op::OpBitFieldSExtract),
                        in[1], in[2]);
    });
  case Op::OpBitFieldInsert:
    return mapComponents(operation, 4, [&](const Scalars &in) {
      return checkField(builder,
                        insertBits(builder, in[0], in[1], in[2], in[3]), in[2],
                        in[3]);
    });
  case Op::OpSelect:
    return mapComponents(operation, 3, [&](const Scalars &in) {
      NodeId ifFalse =
          builder.resize(in[2], builder.getWidth(in[1]), /*isSigned=*/false);
      return builder.select(isNonZero(builder, in[0]), in[1], ifFalse);
    });
  case Op::OpIAddCarry:
  case Op::OpISubBorrow:
  case Op::OpUMulExtended:
  case Op::OpSMulExtended:
    return translateWide(operation);
  default:
    return std::nullopt;
  }
}

uint32_t readers::findGLSLInstruction(llvm::StringRef name) {
  static constexpr std::pair<uint32_t, llvm::StringLiteral> names[] = {
#include "GLSLNames.inc"
  };
  for (auto [number, known] : names)
    if (known == name)
      return number;
  return 0;
}

SPIRVTranslator::Result
SPIRVTranslator::translateExtended(const SPIRVOperation &operation) {
  uint32_t number = operation.extended;
  auto mapBinary = [&](Opcode opcode) {
    return mapComponents(operation, 2, [&](const Scalars &in) {
      return combine(builder, opcode, in[0], in[1]);
    });
  };
  auto mapUnary = [&](NodeId (*function)(Builder &, NodeId)) {
    return mapComponents(operation, 1, [&](const Scalars &in) {
      return function(builder, in[0]);
    });
  };
  switch (number) {
  case GLSLstd450UMin:
    return mapBinary(Opcode::MinU);
  case GLSLstd450SMin:
    return mapBinary(Opcode::MinS);
  case GLSLstd450UMax:
    return mapBinary(Opcode::MaxU);
  case GLSLstd450SMax:
    return mapBinary(Opcode::MaxS);
  case GLSLstd450SAbs:
    return mapUnary(absolute);
  case GLSLstd450SSign:
    return mapUnary(signOf);
  case GLSLstd450FindILsb:
    return mapUnary(findLowestBit);
  case GLSLstd450FindUMsb:
  case GLSLstd450FindSMsb:
    return mapComponents(operation, 1, [&](const Scalars &in) {
      return findHighestBit(builder, in[0], number == GLSLstd450FindSMsb);
    });
  case GLSLstd450UClamp:
  case GLSLstd450SClamp:
    return mapComponents(operation, 3, [&](const Scalars &in) {
      bool isSigned = number == GLSLstd450SClamp;
      NodeId high = builder.resize(in[2], builder.getWidth(in[1]), isSigned);
      return leaveUndefinedIf(
          builder,
          builder.binary(isSigned ? Opcode::LessS : Opcode::LessU, high, in[1]),
          clamp(builder, in[0], in[1], in[2], isSigned));
    });
  case GLSLstd450Modf:
  case GLSLstd450Frexp: {
    Pointee second = getPointee(operation, 1);
    Scalars parts = mapComponents(operation, 1, [&](const Scalars &in) {
      return builder.add(Opcode::Unknown, 64, in);
    });
    for (auto [part, width] : llvm::zip(parts, second.type->widths))
      part = builder.add(Opcode::Unknown, width, part);
    store(builder, second, conform(builder, *second.type, std::move(parts)));
    return mapComponents(operation, 1, [&](const Scalars &in) {
      return builder.add(Opcode::Opaque, builder.getWidth(in[0]), in,
                         getFunction(operation));
    });
  }
  default:
    break;
  }
  auto isIn = [&](uint32_t first, uint32_t last) {
    return first <= number && number <= last;
  };
  bool isForEachComponent = isIn(GLSLstd450Round, GLSLstd450InverseSqrt) ||
                            isIn(GLSLstd450FMin, GLSLstd450Fma) ||
                            isIn(GLSLstd450NMin, GLSLstd450NClamp) ||
                            number == GLSLstd450Ldexp;
  if (isForEachComponent)
    return mapOpaque(operation);
  return translatePacking(operation);
}

/// Where the part of `type` at `indices` starts among its scalars. It is absent
/// if the type is large or has no such part.
static std::optional<size_t> findPart(const DataType *type,
                                      ArrayRef<uint32_t> indices) {
  size_t first = 0;
  for (uint32_t index : indices) {
    if (type->isLarge || !type->getPart(index))
      return std::nullopt;
    first += type->getFirstScalar(index);
    type = type->getPart(index);
  }
  return first;
}

void SPIRVTranslator::checkComponent(const Term &index, size_t count) {
  builder.checkIndex({getScalar(index),
                      builder.constant(count),
                      noNode,
                      {index.type->isSigned}});
}

SPIRVTranslator::Result
SPIRVTranslator::translateComposite(const SPIRVOperation &operation) {
  Op opcode{operation.opcode};
  const DataType &type = *operation.type;
  ArrayRef<Term> operands = operation.operands;
  bool isDynamic = opcode == Op::OpVectorExtractDynamic ||
                   opcode == Op::OpVectorInsertDynamic;
  if (isDynamic && operands.size() > 1)
    checkComponent(operands.back(), operands[0].type->length);
  if (opcode == Op::OpCompositeInsert && operands.size() == 2 &&
      type.kind == DataType::Kind::SharedMatrix)
    return Scalars{replaceMatrixElement(
        builder, getScalars(operands[1], type).front(), operands[0].scalars)};
  if (operands.empty() || operands[0].scalars.empty() || type.widths.empty() ||
      type.isLarge || type.kind == DataType::Kind::SharedMatrix)
    return std::nullopt;
  ArrayRef<NodeId> first = operands[0].scalars;
  Scalars result;
  if (opcode == newer::compositeConstructReplicate) {
    while (result.size() < type.widths.size())
      llvm::append_range(result, first);
    return result;
  }

  switch (opcode) {
  case Op::OpCompositeConstruct:
  case Op::OpVectorShuffle:
    for (const Term &operand : operands)
      result.append(operand.scalars);
    if (opcode == Op::OpCompositeConstruct)
      return result;
    return llvm::map_to_vector<4>(operation.literals, [&](uint32_t index) {
      return index < result.size() ? result[index]
                                   : builder.undefined(type.widths.front());
    });
  case Op::OpCompositeExtract:
    if (auto start = findPart(operands[0].type, operation.literals))
      return Scalars(first.drop_front(*start).take_front(type.widths.size()));
    return std::nullopt;
  case Op::OpCompositeInsert: {
    std::optional<size_t> start = findPart(&type, operation.literals);
    result = getScalars(operands.back(), type);
    if (!start || *start + first.size() > result.size())
      return std::nullopt;
    llvm::copy(first, result.begin() + *start);
    return result;
  }
  case Op::OpVectorExtractDynamic:
    return Scalars{pick(builder, first, getOperand(operation, 1))};
  case Op::OpVectorInsertDynamic:
    for (auto [index, old] : llvm::enumerate(first))
      result.push_back(builder.select(
          combineWith(builder, Opcode::Equal, getOperand(operation, 2), index),
          builder.resize(getOperand(operation, 1), builder.getWidth(old),
                         /*isSigned=*/false),
          old));
    return result;
  case Op::OpTranspose:
    for (size_t column = 0; column < type.length; ++column)
      for (size_t next = column; next < first.size(); next += type.length)
        result.push_back(first[next]);
    return result;
  case Op::OpBitcast:
  case Op::OpConvertPtrToU:
  case Op::OpConvertUToPtr:
    if (first.size() == 1 && type.widths.size() == 1)
      return Scalars{
          builder.resize(first[0], type.widths[0], /*isSigned=*/false)};
    return repack(builder, first, type.widths.front());
  case Op::OpAny:
  case Op::OpAll:
    return Scalars{combineAll(
        builder, opcode == Op::OpAny ? Opcode::Or : Opcode::And, first)};
  default:
    return std::nullopt;
  }
}

/// Whether each component of the result is a function of floats, or of
/// integers to a float, in the same component of the operands.
static bool isFloatForEachComponent(Op opcode) {
  return isBetween(opcode, Op::OpConvertFToU, Op::OpConvertUToF) ||
         isBetween(opcode, Op::OpIsNan, Op::OpUnordered) ||
         isBetween(opcode, Op::OpFOrdEqual, Op::OpFUnordGreaterThanEqual) ||
         llvm::is_contained({Op::OpFAdd, Op::OpFSub, Op::OpFMul, Op::OpFDiv,
                             Op::OpFRem, Op::OpFMod, Op::OpFNegate,
                             Op::OpFConvert, Op::OpQuantizeToF16,
                             Op::OpVectorTimesScalar, Op::OpMatrixTimesScalar},
                            opcode);
}

Term SPIRVTranslator::translate(const SPIRVOperation &operation) {
  Op opcode{operation.opcode};
  const DataType &type = *operation.type;
  if (std::optional<Term> term = translateMemory(operation))
    return std::move(*term);
  if (std::optional<Term> term = translateImage(operation))
    return std::move(*term);

  Result result;
  if (opcode == Op::OpUndef)
    result = getUnwritten(builder, type);
  else if (isFloatForEachComponent(opcode))
    result = mapOpaque(operation);
  else if (opcode == Op::OpExtInst)
    result = translateExtended(operation);
  else if (isSPIRVSubgroupOperation(operation.opcode))
    result = translateGroup(operation);
  else if (Result integer = translateInteger(operation))
    result = std::move(integer);
  else
    result = translateComposite(operation);
  if (!result)
    result = translateOther(operation);
  return {&type, conform(builder, type, std::move(*result))};
}
