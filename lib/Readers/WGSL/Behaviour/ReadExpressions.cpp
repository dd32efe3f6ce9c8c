//===- ReadExpressions.cpp - WGSL's values and pointers in a program ------===//

#include "EntryReader.h"
#include "Readers/Common/Limits.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::wgsl;
using program::Opcode;
using program::Space;
using Kind = Expression::Kind;

static bool isPointer(const Expression &expression) {
  return expression.type && expression.type->kind == DataType::Kind::Pointer;
}

static bool isHandle(const Expression &expression) {
  return expression.type && expression.type->kind == DataType::Kind::Handle;
}

//===----------------------------------------------------------------------===//
// Pointers
//===----------------------------------------------------------------------===//

/// Moves `pointer` to the part that a `Member` or an `Index` names.
void EntryReader::selectPart(Pointer &pointer, const Expression &access) {
  const readers::DataType &whole = *pointer.type;
  if (whole.kind == readers::DataType::Kind::Struct)
    return readers::selectMember(builder, pointer, access.positions.front());
  // WGSL, "Component Reference from Vector Memory View".
  if (whole.kind == readers::DataType::Kind::Vector &&
      pointer.space != Space::Private)
    pointer.vectorBytes = whole.bytes;
  if (access.kind == Kind::Member)
    return readers::selectElement(builder, pointer,
                                  builder.constant(access.positions.front()),
                                  /*isSigned=*/false);
  const Expression &index = *access.operands.back();
  readers::selectElement(builder, pointer, evaluateScalar(index),
                         isSigned(index.type->scalar));
  if (whole.isUnbounded && pointer.viewLength != program::noNode)
    pointer.address.path.back().extent = pointer.viewLength;
}

EntryReader::Pointer EntryReader::locate(const Expression &pointer) {
  Pointer result;
  if (pointer.kind == Kind::Named || pointer.kind == Kind::Address) {
    result = bindings[pointer.variable].pointer;
  } else if (pointer.kind == Kind::BuiltinCall) {
    result = readView(pointer);
  } else {
    result = locate(*pointer.operands.front());
    selectPart(result, pointer);
  }
  code.budget.spend(1 + result.address.path.size());
  // Only a pointer that the entry point takes, which is not valid, has no type.
  if (!result.type)
    result.type = &code.lower(pointer.type->element);
  return result;
}

EntryReader::Binding EntryReader::bind(const Expression &expression) {
  if (isPointer(expression))
    return {{}, locate(expression)};
  if (isHandle(expression))
    return {{}, locateHandle(expression)};
  return {evaluate(expression)};
}

/// A copy of `value` in private memory, where an index has bounds to keep.
EntryReader::Pointer EntryReader::putInMemory(const Expression &value) {
  if (value.kind == Kind::Member || value.kind == Kind::Index) {
    Pointer pointer = putInMemory(*value.operands.front());
    selectPart(pointer, value);
    return pointer;
  }
  Scalars scalars = evaluate(value);
  StringRef name = value.isConstant() ? value.name : "";
  if (value.kind == Kind::Named)
    name = value.variable->name;
  Pointer pointer = declare({name, value.offset, value.type});
  readers::store(builder, pointer, scalars);
  return pointer;
}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

/// Calls `visit` with the bits, if any, and the width of each scalar of
/// `value`.
static void
forEachScalar(const ConstantValue &value, const readers::DataType &type,
              function_ref<void(std::optional<uint64_t>, unsigned)> visit) {
  if (value.parts.empty()) {
    for (unsigned width : type.widths)
      visit(value.bits, width);
    return;
  }
  for (auto [index, part] : llvm::enumerate(value.parts))
    if (const readers::DataType *partType = type.getPart(index);
        partType && !partType->widths.empty())
      forEachScalar(part, *partType, visit);
}

Scalars EntryReader::getConstant(const Expression &constant) {
  const readers::DataType &type = code.lower(constant.type);
  if (type.isLarge)
    return constant.value.bits == 0U ? readers::getZeros(builder, type)
                                     : readers::getUnknown(builder, type);
  code.budget.spend(constant.defaults.count() * type.widths.size());
  Scalars scalars;
  auto append = [&](std::optional<uint64_t> bits, unsigned width) {
    if (!bits) {
      int64_t number =
          unknownConstants.try_emplace(&constant, unknownConstants.size())
              .first->second;
      scalars.push_back(builder.add(Opcode::Opaque, width, {},
                                    llvm::Make_64(scalars.size(), number)));
    } else {
      scalars.push_back(builder.defaultOf(constant.defaults, *bits, width));
    }
  };
  forEachScalar(constant.value, type, append);
  return scalars;
}

/// Reads a `Member` or an `Index` of a value.
Scalars EntryReader::readPart(const Expression &access) {
  const Expression &whole = *access.operands.front();
  const Expression &last = *access.operands.back();
  const readers::DataType &type = code.lower(whole.type);
  std::optional<uint64_t> position;
  if (access.kind == Kind::Member)
    position = access.positions.front();
  else if (last.isConstant() && last.defaults.none())
    position = last.value.bits;
  if (position && type.getPart(*position))
    return readers::extractPart(builder, type, evaluate(whole), *position);
  Pointer pointer = putInMemory(access);
  builder.setPlace(access.offset);
  return readers::load(builder, pointer);
}

/// Whether it makes no difference to any rule if `expression` is evaluated.
static bool isHarmless(const Expression &expression) {
  switch (expression.kind) {
  case Kind::Index:
  case Kind::Call:
    return false;
  case Kind::Load: {
    const Expression *pointer = expression.operands.front();
    while (pointer->kind == Kind::Member)
      pointer = pointer->operands.front();
    Space space = getSpace(pointer->type->space);
    return pointer->kind == Kind::Address &&
           (space == Space::Private || space == Space::Constant);
  }
  case Kind::BuiltinCall:
    if (isHandle(expression) || accessesTexels(expression.builtin) ||
        expression.builtin == Builtin::Print ||
        expression.builtin >= Builtin::AtomicLoad)
      return false;
    [[fallthrough]];
  default:
    return llvm::all_of(llvm::make_pointee_range(expression.operands),
                        isHarmless);
  }
}

/// The result is always an `And` or an `Or`, which the engine can take apart.
NodeId EntryReader::readShortCircuit(const Expression &expression) {
  bool isAnd = expression.op == Operator::And;
  const Expression &second = *expression.operands.back();
  NodeId left = evaluateScalar(*expression.operands.front());
  NodeId right = program::noNode;
  if (isHarmless(second)) {
    right = evaluateScalar(second);
  } else {
    program::Builder::Variable result = builder.addVariable(1);
    builder.set(result, builder.constant(0, 1));
    builder.setPlace(expression.offset);
    builder.beginIf(isAnd ? left : builder.invert(left));
    builder.set(result, evaluateScalar(second));
    builder.end();
    right = builder.get(result);
  }
  builder.setPlace(expression.offset);
  return builder.binary(isAnd ? Opcode::And : Opcode::Or, left, right);
}

Scalars EntryReader::compute(const Expression &expression) {
  switch (expression.kind) {
  case Kind::Constant:
    return getConstant(expression);
  case Kind::Named:
    return bindings[expression.variable].scalars;
  case Kind::Load: {
    Pointer pointer = locate(*expression.operands.front());
    builder.setPlace(expression.offset);
    return readers::load(builder, pointer);
  }
  case Kind::Member:
  case Kind::Index:
    return readPart(expression);
  case Kind::ShortCircuit:
    return {readShortCircuit(expression)};
  case Kind::Call:
    return readCall(expression);
  case Kind::BuiltinCall:
    if (touchesMemory(expression.builtin))
      return readMemoryBuiltin(expression);
    if (accessesTexels(expression.builtin) ||
        expression.builtin == Builtin::TextureQuery)
      return readTextureBuiltin(expression);
    [[fallthrough]];
  default:
    SmallVector<Scalars, 3> operands;
    for (const Expression *operand : expression.operands) {
      operands.push_back(evaluate(*operand));
      if (code.budget.isSpent())
        return {};
    }
    builder.setPlace(expression.offset);
    return applyOperation(builder, expression, code.lower(expression.type),
                          operands);
  }
}

Scalars EntryReader::evaluate(const Expression &expression) {
  const readers::DataType &type = code.lower(expression.type);
  if (!spendOn(type))
    return readers::getUndefined(builder, type);
  if (!isPointer(expression) && !isHandle(expression))
    return readers::conform(builder, type, compute(expression));
  bind(expression);
  return readers::getUndefined(builder, type);
}
