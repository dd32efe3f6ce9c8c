//===- VectorArithmetic.cpp - Constant vectors and matrices ---------------===//
//
// Follows "Built-in Functions" in the WGSL specification.
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"
#include "llvm/ADT/APInt.h"

#include <cmath>

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::wgsl;

/// An operand with one component serves for all of them.
static Components map(StringRef name, ArrayRef<Components> operands) {
  size_t size = 0;
  for (const Components &operand : operands)
    size = std::max(size, operand.size());
  Components result;
  for (size_t i = 0; i < size; ++i) {
    Components scalars;
    for (const Components &operand : operands)
      scalars.push_back(operand[i % operand.size()]);
    result.push_back(apply(name, scalars));
  }
  return result;
}

static Components reduce(StringRef name, const Components &vector) {
  Constant result = vector.front();
  for (Constant component : llvm::drop_begin(vector))
    result = apply(name, {result, component});
  return {result};
}

static Components dot(const Components &x, const Components &y) {
  return reduce("+", map("*", {x, y}));
}

static Components getLength(const Components &x) {
  return x.size() == 1 ? map("abs", {x}) : map("sqrt", {dot(x, x)});
}

static Components transpose(const Components &matrix, size_t columns) {
  size_t rows = matrix.size() / columns;
  Components result;
  for (size_t i = 0; i < matrix.size(); ++i)
    result.push_back(matrix[i % columns * rows + i / columns]);
  return result;
}

/// `x` has `inner` columns, and `y` as many rows.
static Components multiply(const Components &x, const Components &y,
                           size_t inner) {
  Components rows = transpose(x, inner), result;
  for (size_t column = 0; column < y.size(); column += inner)
    for (size_t row = 0; row < rows.size(); row += inner)
      result.append(dot(Components(ArrayRef(rows).slice(row, inner)),
                        Components(ArrayRef(y).slice(column, inner))));
  return result;
}

static Constant getDeterminant(const Components &matrix, size_t size) {
  if (size == 1)
    return matrix.front();
  Constant sum{matrix.front().type};
  for (size_t row = 0; row < size; ++row) {
    Components rest;
    for (size_t i = size; i < matrix.size(); ++i)
      if (i % size != row)
        rest.push_back(matrix[i]);
    Constant term = apply("*", {matrix[row], getDeterminant(rest, size - 1)});
    sum = apply(row % 2 ? "-" : "+", {sum, term});
  }
  return sum;
}

static Components cross(const Components &x, const Components &y) {
  if (x.size() != 3)
    return {};
  return map("-", {map("*", {{x[1], x[2], x[0]}, {y[2], y[0], y[1]}}),
                   map("*", {{x[2], x[0], x[1]}, {y[1], y[2], y[0]}})});
}

static Components refract(const Components &incident, const Components &normal,
                          Constant ratio) {
  double cosine = dot(normal, incident).front().real;
  double k = 1 - ratio.real * ratio.real * (1 - cosine * cosine);
  if (k < 0)
    return Components(incident.size(), Constant{ratio.type});
  Constant scale =
      Constant::ofFloat(ratio.type, ratio.real * cosine + std::sqrt(k));
  return map("-", {map("*", {incident, {ratio}}), map("*", {normal, {scale}})});
}

/// The fractions of `x`, and then its exponents.
static Components splitExponents(const Components &x) {
  Components fractions, exponents;
  for (Constant component : x) {
    int exponent = 0;
    fractions.push_back(Constant::ofFloat(
        component.type, std::frexp(component.real, &exponent)));
    exponents.push_back({ScalarType::AbstractInt, exponent});
  }
  fractions.append(exponents);
  return fractions;
}

/// One of the functions from `pack4x8snorm` to `pack4xU8Clamp`.
static Constant pack(StringRef name, const Components &vector) {
  unsigned width = 32 / vector.size();
  bool isSignedField = name.ends_with("snorm") || name.contains('I');
  int64_t low = isSignedField ? llvm::minIntN(width) : 0;
  int64_t high = isSignedField ? llvm::maxIntN(width) : llvm::maxUIntN(width);
  APInt word(32, 0);
  for (auto [i, component] : llvm::enumerate(vector)) {
    std::optional<uint64_t> field = component.integer;
    if (name.ends_with("float"))
      field = component.convert(ScalarType::F16).getBits();
    else if (name.ends_with("Clamp"))
      field = std::clamp(component.integer, low, high);
    else if (name.ends_with("norm"))
      field = static_cast<int64_t>(std::floor(
          0.5 + high * std::clamp(component.real, low ? -1.0 : 0.0, 1.0)));
    if (!field)
      return {};
    word.insertBits(*field, i * width, width);
  }
  return Constant::ofInteger(ScalarType::U32, word.getZExtValue());
}

/// The inverse of `pack`. It also takes the name of a packed dot product.
static Components unpack(StringRef name, Constant word) {
  unsigned width = name.contains("16") ? 16 : 8;
  bool isSignedField = name.ends_with("snorm") || name.contains('I');
  double high = isSignedField ? llvm::maxIntN(width) : llvm::maxUIntN(width);
  Components result;
  for (unsigned offset = 0; offset < 32; offset += width) {
    APInt bits = APInt(32, word.integer).extractBits(width, offset);
    int64_t field = isSignedField ? bits.getSExtValue() : bits.getZExtValue();
    if (name.ends_with("float"))
      result.push_back(Constant::ofBits(ScalarType::F16, field));
    else if (name.ends_with("norm"))
      result.push_back(
          Constant::ofFloat(ScalarType::F32, std::max(field / high, -1.0)));
    else
      result.push_back({ScalarType::AbstractInt, field});
  }
  return result;
}

Components wgsl::applyToComponents(const Expression &call,
                                   ArrayRef<Components> operands) {
  StringRef name = call.name;
  if (call.kind != Expression::Kind::BuiltinCall)
    return map(name, operands);
  for (const Components &operand : operands)
    if (!llvm::all_of(operand, std::mem_fn(&Constant::isKnown)))
      return {};

  const Components &x = operands.front(), &y = operands[operands.size() > 1];
  size_t columns = call.operands.front()->type->getLength().value_or(1);
  if (name == "*")
    return multiply(x, y, columns);
  if (name == "transpose")
    return transpose(x, columns);
  if (name == "determinant")
    return {getDeterminant(x, columns)};
  if (name == "all" || name == "any")
    return reduce(name == "all" ? "&" : "|", x);
  if (name == "dot")
    return dot(x, y);
  if (name == "cross")
    return cross(x, y);
  if (name == "length")
    return getLength(x);
  if (name == "distance")
    return getLength(map("-", operands));
  if (name == "normalize")
    return map("/", {x, getLength(x)});
  if (name == "faceForward")
    return dot(y, operands[2]).front().real < 0 ? x : map("-", {x});
  if (name == "reflect")
    return map("-", {x, map("*", {map("+", {y, y}), dot(x, y)})});
  if (name == "refract")
    return refract(x, y, operands[2].front());
  if (name == "frexp")
    return splitExponents(x);
  if (name == "modf") {
    Components whole = map("trunc", {x}), result = map("-", {x, whole});
    result.append(whole);
    return result;
  }
  if (name.starts_with("pack"))
    return {pack(name, x)};
  if (name.starts_with("unpack"))
    return unpack(name, x.front());
  if (name.starts_with("dot4"))
    return dot(unpack(name, x.front()), unpack(name, y.front()));
  return map(name, operands);
}
