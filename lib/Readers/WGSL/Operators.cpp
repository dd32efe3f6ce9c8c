//===- Operators.cpp - The types of WGSL's operators and constructors -----===//
//
// Follows "Expressions" and "Constructor Built-in Functions" in the WGSL
// specification.
//
//===----------------------------------------------------------------------===//

#include "Typer.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::wgsl;

using Kind = Expression::Kind;
using TypeKind = DataType::Kind;

const Expression *Typer::applyUnary(StringRef symbol, const Expression *value) {
  if (!value)
    return nullptr;
  ScalarType scalar = value->type->scalar;
  bool isTaken = symbol == "~"
                     ? isInteger(scalar)
                     : (symbol == "!") == (scalar == ScalarType::Bool);
  if (!isTaken || value->type->kind > TypeKind::Matrix)
    return failOn(symbol, value);
  Expression unary{Kind::Unary, value->type};
  unary.op = symbol == "-" ? Operator::Negate : Operator::Not;
  unary.name = symbol;
  return add(std::move(unary), value);
}

static Operator getBinaryOperator(StringRef symbol) {
  return llvm::StringSwitch<Operator>(symbol)
      .Case("+", Operator::Add)
      .Case("-", Operator::Subtract)
      .Case("*", Operator::Multiply)
      .Case("/", Operator::Divide)
      .Case("%", Operator::Remainder)
      .Cases({"&", "&&"}, Operator::And)
      .Cases({"|", "||"}, Operator::Or)
      .Case("^", Operator::Xor)
      .Case("<<", Operator::ShiftLeft)
      .Case(">>", Operator::ShiftRight)
      .Case("==", Operator::Equal)
      .Case("!=", Operator::NotEqual)
      .Case("<", Operator::Less)
      .Case("<=", Operator::LessOrEqual)
      .Case(">", Operator::Greater)
      .Default(Operator::GreaterOrEqual);
}

/// Whether `op` can be applied to each scalar of a `type`.
static bool isApplicable(Operator op, const DataType &type) {
  if (type.kind == TypeKind::Matrix)
    return op <= Operator::Multiply;
  if (op <= Operator::Remainder)
    return type.scalar != ScalarType::Bool;
  if (op <= Operator::Xor)
    return !isFloat(type.scalar);
  return op >= Operator::Equal || isInteger(type.scalar);
}

/// Each operand is a matrix or a vector, and they have the same scalar type.
const Expression *Typer::multiplyMatrix(const Expression *left,
                                        const Expression *right) {
  const DataType &x = *left->type, &y = *right->type;
  // A vector is one row on the left, and one column on the right.
  bool isRow = x.kind == TypeKind::Vector,
       isColumn = y.kind == TypeKind::Vector;
  if (x.getLength() != (isColumn ? y : *y.element).getLength())
    return failOn("*", {left, right});
  int64_t rows = *x.element->getLength(), columns = *y.getLength();
  return addBuiltin(Builtin::Opaque, "*",
                    isRow || isColumn
                        ? types.getVector(x.scalar, isRow ? columns : rows)
                        : types.getMatrix(x.scalar, columns, rows),
                    {left, right}, /*isFoldable=*/true);
}

const Expression *Typer::applyBinary(StringRef symbol, const Expression *left,
                                     const Expression *right) {
  if (!left || !right)
    return nullptr;
  TypeKind widest = std::max(left->type->kind, right->type->kind);
  if (widest > TypeKind::Matrix)
    return failOn(symbol, {left, right});
  Expression binary{Kind::Binary, nullptr};
  binary.op = getBinaryOperator(symbol);
  binary.name = symbol;
  ScalarType leftScalar = getCommonScalar({left, right});
  ScalarType rightScalar = leftScalar;
  if (binary.op == Operator::ShiftLeft || binary.op == Operator::ShiftRight) {
    leftScalar = left->type->scalar;
    rightScalar = ScalarType::U32;
    if (!right->isConstant())
      leftScalar = getConcrete(leftScalar);
  }

  const Expression *x = coerce(left, leftScalar),
                   *y = coerce(right, rightScalar);
  if (!x || !y)
    return nullptr;
  if (binary.op == Operator::Multiply && widest == TypeKind::Matrix &&
      std::min(x->type->kind, y->type->kind) != TypeKind::Scalar)
    return multiplyMatrix(x, y);
  x = splat(x, y->type);
  y = splat(y, x->type);
  if (symbol == "&&" || symbol == "||")
    binary.kind = Kind::ShortCircuit;
  if (types.withScalar(x->type, rightScalar) != y->type ||
      !isApplicable(binary.op, *x->type) ||
      (binary.kind == Kind::ShortCircuit &&
       x->type != types.getScalar(ScalarType::Bool)))
    return failOn(symbol, {left, right});
  binary.type = binary.op >= Operator::Equal
                    ? types.withScalar(x->type, ScalarType::Bool)
                    : x->type;
  return add(std::move(binary), {x, y});
}

/// Makes a scalar, a vector or a matrix.
const Expression *Typer::constructFromScalars(const DataType *type,
                                              Operands arguments) {
  int64_t count = 0;
  for (const Expression *argument : arguments) {
    if (argument->type->kind > type->kind)
      return failOn(describe(type), arguments);
    count += *argument->type->scalarCount;
  }
  const Expression *first = arguments.front();
  if (arguments.size() == 1 && first->type == type)
    return first;
  if (arguments.size() == 1 &&
      types.withScalar(first->type, type->scalar) == type)
    return add({Kind::Convert, type}, first);
  if (count == 1 && type->kind == TypeKind::Vector)
    return splat(coerce(first, type->scalar), type);
  if (count != type->scalarCount)
    return failOn(describe(type), arguments);
  SmallVector<const Expression *, 4> parts;
  for (const Expression *argument : arguments)
    parts.push_back(coerce(argument, type->scalar));
  return add({Kind::Construct, type}, parts);
}

/// Completes a `type` whose element is left to be inferred.
static const DataType *infer(TypeTable &types, const DataType *type,
                             Typer::Operands arguments) {
  ScalarType scalar =
      arguments.empty() ? ScalarType::AbstractInt : getCommonScalar(arguments);
  if (type->kind == TypeKind::Vector)
    return types.getVector(scalar, *type->getLength());
  if (type->kind == TypeKind::Matrix)
    return types.getMatrix(std::max(scalar, ScalarType::AbstractFloat),
                           *type->getLength(), *type->element->getLength());
  if (!type->isRuntimeSized || arguments.empty())
    return type;
  return types.getArray(types.withScalar(arguments.front()->type, scalar),
                        arguments.size());
}

const Expression *Typer::construct(const DataType *type, Operands arguments) {
  if (llvm::is_contained(arguments, nullptr))
    return nullptr;
  if (!type->isUsable && type->element && type->scalar == ScalarType::None)
    type = infer(types, type, arguments);
  if (!type->isUsable || !type->scalarCount || type->kind == TypeKind::Handle ||
      (type->kind == TypeKind::Matrix && !isFloat(type->scalar)))
    return failOn(describe(type), arguments);
  if (arguments.empty())
    return makeConstant(type, {0});
  if (type->kind <= TypeKind::Matrix)
    return constructFromScalars(type, arguments);
  if (type->kind == TypeKind::SubgroupMatrix)
    return addBuiltin(Builtin::SubgroupMatrixArithmetic, type->name, type,
                      concretize(arguments.front()));

  if (arguments.size() != (type->kind == TypeKind::Struct
                               ? type->members.size()
                               : static_cast<size_t>(*type->getLength())))
    return failOn(describe(type), arguments);
  SmallVector<const Expression *> parts;
  for (auto [i, argument] : llvm::enumerate(arguments))
    parts.push_back(coerce(argument, &type->getPart(i)));
  return add({Kind::Construct, type}, parts);
}
