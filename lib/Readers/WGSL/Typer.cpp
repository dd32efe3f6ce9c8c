//===- Typer.cpp - Names, accesses and conversions in WGSL ----------------===//

#include "Typer.h"
#include "Readers/Common/Limits.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::wgsl;

using Kind = Expression::Kind;

bool wgsl::areConstant(Typer::Operands operands) {
  return llvm::all_of(operands, std::mem_fn(&Expression::isConstant));
}

ScalarType wgsl::getConcrete(ScalarType scalar) {
  if (!isAbstract(scalar))
    return scalar;
  return isFloat(scalar) ? ScalarType::F32 : ScalarType::I32;
}

ScalarType wgsl::getCommonScalar(Typer::Operands operands) {
  ScalarType common = ScalarType::None;
  for (const Expression *operand : operands)
    common = std::max(common, operand->type->scalar);
  return common;
}

std::nullptr_t Typer::fail(const Twine &message, Problem::Kind kind) {
  problem = Problem::choose(
      problem, &problems.emplace_back(Problem{kind, place, message.str()}));
  return nullptr;
}

std::nullptr_t Typer::failOn(StringRef name, Operands operands) {
  constexpr size_t maxShown = 8;
  SmallVector<std::string> names;
  for (const Expression *operand : operands.take_front(maxShown))
    names.push_back(describe(operand->type));
  return fail("'" + abbreviate(name) + "' does not take (" +
              llvm::join(names, ", ") +
              (operands.size() > maxShown ? ", ...)" : ")"));
}

const Expression *Typer::add(Expression expression, Operands operands,
                             bool isFoldable) {
  if (llvm::is_contained(operands, nullptr))
    return nullptr;
  if (expression.type && !expression.type->isUsable)
    return fail("this type is incomplete, too large or too deeply nested");
  // An access stands where its variable does.
  bool isAccess =
      expression.kind >= Kind::Load && expression.kind <= Kind::Swizzle;
  expression.offset =
      isAccess ? operands.front()->offset : place.data() - text.data();
  expression.operands = operands;

  if (isFoldable && !operands.empty() && areConstant(operands)) {
    Expression constant{Kind::Constant,
                        expression.type,
                        {},
                        expression.offset,
                        folder.fold(expression)};
    for (const Expression *operand : operands)
      constant.defaults |= operand->defaults;
    if (isAccess || expression.kind == Kind::Convert)
      constant.name = operands.front()->name;
    if (Folder::dividesByZero(expression)) {
      fail("the divisor is zero", Problem::Kind::ZeroDivisor);
      problems.back().defaults = operands[1]->defaults;
    }
    return new (expressions.Allocate()) Expression(std::move(constant));
  }
  for (const Expression *operand : operands)
    expression.depth = std::max(expression.depth, operand->depth + 1);
  expression.operands = operands.copy(lists);
  return new (expressions.Allocate()) Expression(std::move(expression));
}

const Expression *Typer::makeConstant(const DataType *type, ConstantValue value,
                                      Defaults defaults, StringRef name) {
  Expression constant{Kind::Constant, type, {}, 0, value, std::move(defaults)};
  constant.name = name;
  return add(std::move(constant), {});
}

const Expression *Typer::makeConstant(Constant constant) {
  return makeConstant(types.getScalar(constant.type), {constant.getBits()});
}

const Expression *Typer::makeNamed(const Variable &variable) {
  Expression named{Kind::Named, variable.type};
  named.variable = &variable;
  return add(std::move(named), {});
}

const Expression *Typer::makeAddress(const Variable &variable) {
  Expression address{Kind::Address,
                     types.getPointer(variable.space, variable.type)};
  address.variable = &variable;
  return add(std::move(address), {});
}

const Expression *Typer::load(const Expression *pointer) {
  if (!pointer)
    return nullptr;
  if (pointer->kind == Kind::Swizzle)
    return accessComponents(load(pointer->operands[0]), pointer->positions);
  if (!pointer->type->element->scalarCount)
    return fail("this has no fixed size, so it cannot be read whole");
  return add({Kind::Load, pointer->type->element}, pointer);
}

/// The type of `whole`, or that at which it points.
static const DataType &getPointee(const Expression *whole) {
  return whole->type->kind == DataType::Kind::Pointer ? *whole->type->element
                                                      : *whole->type;
}

/// The type of an access to `whole` that reaches a `part`.
static const DataType *getAccessType(TypeTable &types, const Expression *whole,
                                     const DataType *part) {
  return whole->type->kind == DataType::Kind::Pointer
             ? types.getPointer(whole->type->space, part)
             : part;
}

const Expression *Typer::accessComponents(const Expression *whole,
                                          ArrayRef<unsigned> positions) {
  if (!whole)
    return nullptr;
  SmallVector<unsigned, 4> inner(positions);
  if (whole->kind == Kind::Swizzle) {
    for (unsigned &position : inner)
      position = whole->positions[position];
    whole = whole->operands[0];
  }
  const DataType &type = getPointee(whole);
  bool isSwizzle = inner.size() > 1;
  Expression access{
      isSwizzle ? Kind::Swizzle : Kind::Member,
      getAccessType(types, whole,
                    isSwizzle ? types.getVector(type.scalar, inner.size())
                              : &type.getPart(inner.front()))};
  access.positions = ArrayRef(inner).copy(lists);
  return add(std::move(access), whole);
}

const Expression *Typer::accessMember(const Expression *whole, StringRef name) {
  if (!whole)
    return nullptr;
  const DataType &type = getPointee(whole);
  if (auto found = type.memberIndices.find(name);
      found != type.memberIndices.end())
    return accessComponents(whole, found->second);

  SmallVector<unsigned, 4> positions;
  if (type.kind == DataType::Kind::Vector && name.size() <= 4)
    for (char letter : name)
      if (size_t i = StringRef("xyzwrgba").find(letter);
          i != StringRef::npos &&
          static_cast<int64_t>(i % 4) < type.getLength())
        positions.push_back(i % 4);
  if (positions.size() != name.size())
    return fail("'" + describe(&type) + "' has no member '" + abbreviate(name) +
                "'");
  return accessComponents(whole, positions);
}

const Expression *Typer::accessIndex(const Expression *whole,
                                     const Expression *index) {
  if (!whole || !index)
    return nullptr;
  const DataType &type = getPointee(whole);
  if (index->type->kind != DataType::Kind::Scalar ||
      !isInteger(index->type->scalar))
    return fail("an index must be an integer");
  if (whole->type->isDescriptorArray)
    return addBuiltin(Builtin::Opaque, "[", type.element,
                      {whole, concretize(index)});
  if (type.kind < DataType::Kind::Vector || type.kind > DataType::Kind::Array)
    return fail("'" + describe(&type) + "' cannot be indexed");
  if (whole->kind == Kind::Swizzle && &type != whole->type) {
    // The index picks one of the swizzle's positions.
    SmallVector<const Expression *, 4> positions;
    for (unsigned position : whole->positions)
      positions.push_back(
          makeConstant(Constant::ofInteger(ScalarType::U32, position)));
    const DataType *list = types.getVector(ScalarType::U32, positions.size());
    return accessIndex(whole->operands[0],
                       accessIndex(construct(list, positions), index));
  }
  if (!areConstant({whole, index})) {
    whole = concretize(whole);
    index = concretize(index);
  }
  return add(
      {Kind::Index, getAccessType(types, whole, getPointee(whole).element)},
      {whole, index});
}

const Expression *Typer::coerce(const Expression *value, const DataType *type) {
  if (!value || isCompatible(value->type, type))
    return value;
  ScalarType from = value->type->scalar, to = type->scalar;
  bool isAutomatic = (from == ScalarType::AbstractInt && to > from) ||
                     (from == ScalarType::AbstractFloat && isFloat(to));
  if ((isAutomatic || isAtModuleScope) &&
      isCompatible(types.withScalar(value->type, to), type))
    return add({Kind::Convert, type}, value);
  return fail("'" + describe(type) + "' is needed here, not '" +
              describe(value->type) + "'");
}

const Expression *Typer::coerce(const Expression *value, ScalarType scalar) {
  return value ? coerce(value, types.withScalar(value->type, scalar)) : nullptr;
}

const Expression *Typer::concretize(const Expression *value) {
  return value ? coerce(value, getConcrete(value->type->scalar)) : nullptr;
}

/// Fills the shape of `shape` with `value`, if that is a scalar.
const Expression *Typer::splat(const Expression *value, const DataType *shape) {
  if (!value || value->type->kind != DataType::Kind::Scalar ||
      shape->kind == DataType::Kind::Scalar)
    return value;
  return add({Kind::Splat, types.withScalar(shape, value->type->scalar)},
             value);
}
