//===- Folder.cpp - The values of WGSL's constant expressions -------------===//

#include "Folder.h"
#include "llvm/ADT/APInt.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::wgsl;

Constant wgsl::getConstant(const Expression *expression) {
  if (!expression || !expression->isConstant() ||
      expression->type->kind != DataType::Kind::Scalar)
    return {};
  return Constant::ofBits(expression->type->scalar, expression->value.bits);
}

static void flatten(const ConstantValue &value, const DataType &type,
                    Components &scalars) {
  if (type.kind == DataType::Kind::Scalar)
    return scalars.push_back(Constant::ofBits(type.scalar, value.bits));
  for (int64_t i = 0; i < *type.getLength(); ++i)
    flatten(value.getPart(i), *type.element, scalars);
}

static Components flatten(const Expression *constant) {
  Components scalars;
  flatten(constant->value, *constant->type, scalars);
  return scalars;
}

/// The inverse of `flatten`, which takes what it needs from `scalars`.
ConstantValue Folder::assemble(const DataType &type,
                               ArrayRef<Constant> &scalars) {
  if (scalars.empty())
    return {};
  if (type.kind == DataType::Kind::Scalar)
    return {scalars.consume_front().convert(type.scalar).getBits()};
  size_t count = type.element ? *type.getLength() : type.members.size();
  SmallVector<ConstantValue, 4> parts;
  for (size_t i = 0; i < count; ++i)
    parts.push_back(assemble(type.getPart(i), scalars));
  return makeList(parts);
}

ConstantValue Folder::convert(const ConstantValue &value, const DataType &from,
                              const DataType &to) {
  if (value.parts.empty())
    return {
        Constant::ofBits(from.scalar, value.bits).convert(to.scalar).getBits()};
  std::pair key(value.parts.data(), &to);
  if (auto found = conversions.find(key); found != conversions.end())
    return found->second;
  SmallVector<ConstantValue, 4> parts;
  for (auto [i, part] : llvm::enumerate(value.parts))
    parts.push_back(convert(part, from.getPart(i), to.getPart(i)));
  return conversions[key] = makeList(parts);
}

ConstantValue Folder::castBits(const Expression &operand, const DataType &to) {
  unsigned width = getWidth(operand.type->scalar);
  APInt bits(width * *operand.type->scalarCount, 0);
  for (int64_t i = 0; i < *operand.type->scalarCount; ++i) {
    std::optional<uint64_t> part = operand.value.getPart(i).bits;
    if (!part)
      return {};
    bits.insertBits(*part, i * width, width);
  }
  width = getWidth(to.scalar);
  SmallVector<ConstantValue, 4> parts;
  for (int64_t i = 0; i < *to.scalarCount; ++i)
    parts.push_back({bits.extractBitsAsZExtValue(width, i * width)});
  return parts.size() == 1 ? parts.front() : makeList(parts);
}

bool Folder::dividesByZero(const Expression &expression) {
  if (expression.kind != Expression::Kind::Binary ||
      (expression.op != Operator::Divide &&
       expression.op != Operator::Remainder))
    return false;
  return llvm::any_of(flatten(expression.operands[1]), [](Constant divisor) {
    return divisor.isInteger() && divisor.integer == 0;
  });
}

ConstantValue Folder::fold(const Expression &expression) {
  const DataType &type = *expression.type;
  const Expression &first = *expression.operands.front();
  SmallVector<ConstantValue, 4> parts;
  Components scalars;
  switch (expression.kind) {
  case Expression::Kind::Member:
    return first.value.getPart(expression.positions.front());
  case Expression::Kind::Index: {
    Constant index = getConstant(expression.operands[1]);
    if (!index.isKnown() || index.integer < 0 ||
        index.integer >= first.type->getLength().value_or(0))
      return {};
    return first.value.getPart(index.integer);
  }
  case Expression::Kind::Swizzle:
    for (unsigned position : expression.positions)
      parts.push_back(first.value.getPart(position));
    return makeList(parts);
  case Expression::Kind::Splat:
    return first.value;
  case Expression::Kind::Convert:
    return convert(first.value, *first.type, type);
  case Expression::Kind::Bitcast:
    return castBits(first, type);
  case Expression::Kind::Construct:
    for (const Expression *operand : expression.operands) {
      if (type.kind <= DataType::Kind::Matrix)
        scalars.append(flatten(operand));
      else
        parts.push_back(operand->value);
    }
    if (!parts.empty())
      return makeList(parts);
    break;
  default:
    scalars = applyToComponents(
        expression, llvm::map_to_vector<3>(expression.operands,
                                           [](const Expression *operand) {
                                             return flatten(operand);
                                           }));
  }
  ArrayRef<Constant> rest = scalars;
  return assemble(type, rest);
}
