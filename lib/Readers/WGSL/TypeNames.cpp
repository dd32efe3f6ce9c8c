//===- TypeNames.cpp - WGSL's predeclared types ---------------------------===//

#include "Terms.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::wgsl;

std::optional<AddressSpace> wgsl::findAddressSpace(StringRef name) {
  return llvm::StringSwitch<std::optional<AddressSpace>>(name)
      .Case("function", AddressSpace::Function)
      .Case("private", AddressSpace::Private)
      .Case("workgroup", AddressSpace::Workgroup)
      .Case("storage", AddressSpace::Storage)
      .Case("uniform", AddressSpace::Uniform)
      .Cases({"immediate", "push_constant"}, AddressSpace::Immediate)
      .Default(std::nullopt);
}

/// A template argument that is a type. One that is left out is to be inferred.
const DataType *TermResolver::getElement(const Term &name, size_t position) {
  return position < name.operands.size()
             ? getType(name.operands[position])
             : typer.types.getScalar(ScalarType::None);
}

/// A template argument that is a length, unless it is left out.
std::optional<Quantity> TermResolver::getLength(const Term &name,
                                                size_t position) {
  if (position >= name.operands.size())
    return std::nullopt;
  const Expression *value = getValue(name.operands[position]);
  if (!value)
    return Quantity();
  Constant count = getConstant(value);
  if (count.isInteger() && count.integer > 0)
    return Quantity(count.integer, value->defaults);
  if (count.isKnown() && value->defaults.none())
    typer.fail("the length of this " +
                   Twine(name.text.ends_with("array") ? "array" : "type") +
                   " is not a positive integer",
               Problem::Kind::Invalid);
  return Quantity(std::nullopt, value->defaults);
}

/// Takes a length of 2, 3 or 4 from the front of `text`, or returns 0.
static int64_t consumeLength(StringRef &text) {
  if (text.empty() || text.front() < '2' || text.front() > '4')
    return 0;
  return std::exchange(text, text.drop_front()).front() - '0';
}

const DataType *TermResolver::findVectorOrMatrix(const Term &name) {
  StringRef rest = name.text;
  bool isMatrix = rest.consume_front("mat");
  if (!isMatrix && !rest.consume_front("vec"))
    return nullptr;
  int64_t length = consumeLength(rest);
  int64_t rows = isMatrix && rest.consume_front("x") ? consumeLength(rest) : 0;
  ScalarType scalar = findScalar(rest == "h" ? "f16" : rest.str() + "32");
  if (length == 0 || isMatrix != (rows != 0) ||
      (scalar == ScalarType::None && !rest.empty()))
    return nullptr;
  if (const DataType *element = getElement(name);
      rest.empty() && element->kind == DataType::Kind::Scalar)
    scalar = element->scalar;
  return isMatrix ? typer.types.getMatrix(scalar, length, rows)
                  : typer.types.getVector(scalar, length);
}

/// The first argument of a texture is a type, or a format such as `rgba8unorm`.
const DataType *TermResolver::findHandle(const Term &name) {
  ScalarType texel = ScalarType::F32;
  if (!name.operands.empty()) {
    StringRef format = terms[name.operands.front()].text;
    const DataType *type = entities[name.operands.front()].type;
    if (type && type->scalar != ScalarType::None)
      texel = type->scalar;
    else if (format.ends_with("int"))
      texel = format.ends_with("uint") ? ScalarType::U32 : ScalarType::I32;
    if (format == "r64uint")
      texel = ScalarType::U64;
  }
  return typer.types.getHandle(name.text, texel,
                               !name.operands.empty() &&
                                   terms[name.operands.back()].text ==
                                       "read_write");
}

/// A subgroup matrix may hold `u8` or `i8`, which shaders see as words.
const DataType *TermResolver::findByteComponent(TermId id) {
  StringRef text = terms[id].text;
  if (entities[id].type || (text != "u8" && text != "i8"))
    return nullptr;
  return typer.types.getScalar(text == "u8" ? ScalarType::U32
                                            : ScalarType::I32);
}

const DataType *TermResolver::getSubgroupMatrix(const Term &name) {
  if (name.operands.size() != 3)
    return nullptr;
  const DataType *word = findByteComponent(name.operands.front());
  const DataType *element = word ? word : getElement(name);
  int64_t columns = getLength(name, 1)->value.value_or(0);
  int64_t rows = getLength(name, 2)->value.value_or(0);
  if (std::min(columns, rows) < 1 || std::max(columns, rows) > UINT16_MAX ||
      element->kind != DataType::Kind::Scalar)
    return typer.fail("this is no matrix of scalars with a known shape");
  return typer.types.getSubgroupMatrix(name.text, element, columns, rows,
                                       /*holdsBytes=*/word != nullptr);
}

/// Null if `name` is not a predeclared type.
const DataType *TermResolver::findType(const Term &name) {
  TypeTable &types = typer.types;
  StringRef text = name.text;
  if (ScalarType scalar = findScalar(text); scalar != ScalarType::None)
    return types.getScalar(scalar);
  if (const DataType *type = findVectorOrMatrix(name))
    return type;
  if (text == "atomic")
    return getElement(name);
  if (text == "array" || text == "binding_array") {
    const DataType *element = getElement(name);
    return text == "array"
               ? types.getArray(element, getLength(name, 1))
               : types.getDescriptorArray(element, getLength(name, 1));
  }
  if (text == "buffer")
    return types.getBuffer(getLength(name, 0));
  if (text == "ptr" && !name.operands.empty())
    if (auto space = findAddressSpace(terms[name.operands.front()].text))
      return types.getPointer(*space, getElement(name, 1));
  if (text.starts_with("subgroup_matrix_"))
    return getSubgroupMatrix(name);
  return findHandle(name);
}
