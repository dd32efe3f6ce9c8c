//===- Arithmetic.cpp - WGSL's scalar arithmetic --------------------------===//

#include "Arithmetic.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/CheckedArithmetic.h"

#include <cmath>

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::wgsl;

unsigned wgsl::getWidth(ScalarType type) {
  switch (type) {
  case ScalarType::Bool:
    return 1;
  case ScalarType::F16:
    return 16;
  case ScalarType::I32:
  case ScalarType::U32:
  case ScalarType::F32:
    return 32;
  default:
    return 64;
  }
}

static const llvm::fltSemantics &getSemantics(ScalarType type) {
  if (type == ScalarType::F16)
    return APFloat::IEEEhalf();
  return type == ScalarType::F32 ? APFloat::IEEEsingle()
                                 : APFloat::IEEEdouble();
}

static APFloat roundTo(ScalarType type, double value) {
  APFloat number(value);
  bool isInexact = false;
  number.convert(getSemantics(type), APFloat::rmNearestTiesToEven, &isInexact);
  return number;
}

Constant Constant::ofInteger(ScalarType type, uint64_t value) {
  if (type == ScalarType::I32)
    return {type, llvm::SignExtend64<32>(value)};
  if (type == ScalarType::U32)
    return {type, llvm::Lo_32(value)};
  // No size needs the upper half of u64.
  if (type == ScalarType::U64 && value > INT64_MAX)
    return {};
  return {type, static_cast<int64_t>(value)};
}

Constant Constant::ofFloat(ScalarType type, double value) {
  APFloat number = roundTo(type, value);
  return number.isFinite() ? Constant{type, 0, number.convertToDouble()}
                           : Constant();
}

Constant Constant::ofBits(ScalarType type, std::optional<uint64_t> bits) {
  if (!bits)
    return {};
  if (!wgsl::isFloat(type))
    return ofInteger(type, *bits);
  APFloat number(getSemantics(type), APInt(getWidth(type), *bits));
  return ofFloat(type, number.convertToDouble());
}

std::optional<uint64_t> Constant::getBits() const {
  if (!isKnown())
    return std::nullopt;
  if (isFloat())
    return roundTo(type, real).bitcastToAPInt().getZExtValue();
  return integer & llvm::maxUIntN(getWidth(type));
}

Constant Constant::convert(ScalarType target) const {
  if (!isKnown() || target == ScalarType::None || target == type)
    return *this;
  if (target == ScalarType::Bool)
    return ofBool(asFloat() != 0);
  if (wgsl::isFloat(target))
    return ofFloat(target, asFloat());
  if (isFloat()) {
    // The conversion saturates.
    llvm::APSInt whole(getWidth(target), !isSigned(target));
    bool isExact = false;
    APFloat number = roundTo(type, real);
    number.convertToInteger(whole, APFloat::rmTowardZero, &isExact);
    // It stops at the last integer that the float's type can hold too.
    number.convertFromAPInt(whole, whole.isSigned(), APFloat::rmTowardZero);
    number.convertToInteger(whole, APFloat::rmTowardZero, &isExact);
    return ofInteger(target, whole.getZExtValue());
  }
  Constant result = ofInteger(target, integer);
  bool fits = type != ScalarType::AbstractInt || result.integer == integer;
  return fits ? result : Constant();
}

Constant wgsl::parseLiteral(StringRef text) {
  if (text == "true" || text == "false")
    return Constant::ofBool(text == "true");
  bool isHex = text.starts_with_insensitive("0x");
  bool hasExponent = text.contains_insensitive(isHex ? 'p' : 'e');
  static constexpr std::pair<StringLiteral, ScalarType> suffixes[] = {
      {"li", ScalarType::I64}, {"lu", ScalarType::U64}, {"lf", ScalarType::F64},
      {"i", ScalarType::I32},  {"u", ScalarType::U32},  {"f", ScalarType::F32},
      {"h", ScalarType::F16}};
  Constant suffix;
  for (auto [letters, type] : suffixes)
    if (!suffix.isKnown() && (letters != "f" || !isHex || hasExponent) &&
        text.consume_back(letters))
      suffix.type = type;

  if (hasExponent || text.contains('.') || suffix.isFloat()) {
    // No real literal is this long, and LLVM's parser is quadratic.
    constexpr size_t maxLength = 1024;
    double value = 0;
    std::string digits = text.str() + (isHex && !hasExponent ? "p0" : "");
    if (suffix.isInteger() || text.size() > maxLength ||
        !llvm::to_float(digits, value))
      return {};
    return Constant::ofFloat(ScalarType::AbstractFloat, value)
        .convert(suffix.type);
  }
  int64_t value = 0;
  if ((!isHex && text.size() > 1 && text.front() == '0') ||
      text.drop_front(isHex ? 2 : 0).getAsInteger(isHex ? 16 : 10, value))
    return {};
  return Constant{ScalarType::AbstractInt, value}.convert(suffix.type);
}

static Constant applyFloatFunction(StringRef name, Constant x) {
  using Function = double (*)(double);
  Function function =
      llvm::StringSwitch<Function>(name)
          .Case("ceil", [](double v) { return std::ceil(v); })
          .Case("floor", [](double v) { return std::floor(v); })
          .Case("round", [](double v) { return std::nearbyint(v); })
          .Case("trunc", [](double v) { return std::trunc(v); })
          .Case("sqrt", [](double v) { return std::sqrt(v); })
          .Case("exp", [](double v) { return std::exp(v); })
          .Case("exp2", [](double v) { return std::exp2(v); })
          .Case("log", [](double v) { return std::log(v); })
          .Case("log2", [](double v) { return std::log2(v); })
          .Case("sin", [](double v) { return std::sin(v); })
          .Case("cos", [](double v) { return std::cos(v); })
          .Case("tan", [](double v) { return std::tan(v); })
          .Case("asin", [](double v) { return std::asin(v); })
          .Case("acos", [](double v) { return std::acos(v); })
          .Case("atan", [](double v) { return std::atan(v); })
          .Case("sinh", [](double v) { return std::sinh(v); })
          .Case("cosh", [](double v) { return std::cosh(v); })
          .Case("tanh", [](double v) { return std::tanh(v); })
          .Case("asinh", [](double v) { return std::asinh(v); })
          .Case("acosh", [](double v) { return std::acosh(v); })
          .Case("atanh", [](double v) { return std::atanh(v); })
          .Case("inverseSqrt", [](double v) { return 1 / std::sqrt(v); })
          .Case("fract", [](double v) { return v - std::floor(v); })
          .Case("saturate", [](double v) { return std::clamp(v, 0.0, 1.0); })
          .Case("degrees", [](double v) { return v * 180 / llvm::numbers::pi; })
          .Case("radians", [](double v) { return v * llvm::numbers::pi / 180; })
          .Default(nullptr);
  if (name == "quantizeToF16")
    return x.convert(ScalarType::F16).convert(x.type);
  return function ? Constant::ofFloat(x.type, function(x.real)) : Constant();
}

/// These take 32-bit integers.
static Constant applyBitFunction(StringRef name, Constant x) {
  ScalarType type = std::max(x.type, ScalarType::I32);
  if (type > ScalarType::U32)
    return {};
  uint32_t bits = x.integer;
  uint32_t magnitude = x.integer < 0 ? ~bits : bits;
  auto result =
      llvm::StringSwitch<std::optional<int64_t>>(name)
          .Case("countOneBits", llvm::popcount(bits))
          .Case("countLeadingZeros", llvm::countl_zero(bits))
          .Case("countTrailingZeros", llvm::countr_zero(bits))
          .Case("firstLeadingBit", 31 - llvm::countl_zero(magnitude))
          .Case("firstTrailingBit", bits ? llvm::countr_zero(bits) : -1)
          .Case("reverseBits", llvm::reverseBits(bits))
          .Default(std::nullopt);
  return result ? Constant::ofInteger(type, *result) : Constant();
}

static Constant applyUnary(StringRef name, Constant x) {
  if (name == "!")
    return Constant::ofBool(!x.integer);
  if (name == "~")
    return x.isInteger() ? Constant::ofInteger(x.type, ~x.integer) : Constant();
  if (name == "-" || (name == "abs" && x.asFloat() < 0))
    return x.isFloat() ? Constant::ofFloat(x.type, -x.real)
                       : apply("-", {Constant{x.type}, x});
  if (name == "abs")
    return x;
  if (name == "sign")
    return Constant{ScalarType::AbstractInt,
                    (x.asFloat() > 0) - (x.asFloat() < 0)}
        .convert(x.type);
  return x.isFloat() ? applyFloatFunction(name, x) : applyBitFunction(name, x);
}

static Constant applyShift(StringRef name, Constant x, Constant y) {
  // An abstract integer has no width, so it can be shifted by any amount.
  if (x.type == ScalarType::AbstractInt && (name == ">>" || x.integer == 0))
    y.integer = std::min<int64_t>(y.integer, 63);
  if (!x.isInteger() || !y.isInteger() || y.integer < 0 ||
      y.integer >= getWidth(x.type))
    return {};
  if (name == ">>")
    return Constant::ofInteger(x.type, x.integer >> y.integer);
  Constant result = Constant::ofInteger(x.type, static_cast<uint64_t>(x.integer)
                                                    << y.integer);
  // Shifting bits out is an error in a constant.
  return result.integer >> y.integer == x.integer ? result : Constant();
}

template <typename T>
static std::optional<bool> compare(StringRef name, T x, T y) {
  return llvm::StringSwitch<std::optional<bool>>(name)
      .Case("==", x == y)
      .Case("!=", x != y)
      .Case("<", x < y)
      .Case("<=", x <= y)
      .Case(">", x > y)
      .Case(">=", x >= y)
      .Default(std::nullopt);
}

static Constant applyToFloats(StringRef name, ScalarType type, double x,
                              double y) {
  if (std::optional<bool> holds = compare(name, x, y))
    return Constant::ofBool(*holds);
  if ((name == "/" || name == "%") && y != 0)
    return Constant::ofFloat(type, name == "/" ? x / y : std::fmod(x, y));
  if (name == "pow" || name == "atan2")
    return Constant::ofFloat(type,
                             name == "pow" ? std::pow(x, y) : std::atan2(x, y));
  return Constant::ofFloat(type, llvm::StringSwitch<double>(name)
                                     .Case("+", x + y)
                                     .Case("-", x - y)
                                     .Case("*", x * y)
                                     .Case("min", std::min(x, y))
                                     .Case("max", std::max(x, y))
                                     .Case("step", x <= y)
                                     .Default(NAN));
}

static Constant applyToIntegers(StringRef name, ScalarType type, int64_t x,
                                int64_t y) {
  if (std::optional<bool> holds = compare(name, x, y))
    return Constant::ofBool(*holds);
  // Concrete integers wrap. An abstract one that overflows is an error.
  if (name == "*" && type == ScalarType::U32)
    return Constant::ofInteger(type, static_cast<uint64_t>(x) * y);
  if ((name == "/" || name == "%") && y != 0 && (x != INT64_MIN || y != -1))
    return Constant::ofInteger(type, name == "/" ? x / y : x % y);
  auto result = llvm::StringSwitch<std::optional<int64_t>>(name)
                    .Case("+", llvm::checkedAdd(x, y))
                    .Case("-", llvm::checkedSub(x, y))
                    .Case("*", llvm::checkedMul(x, y))
                    .Cases({"&", "&&"}, x & y)
                    .Cases({"|", "||"}, x | y)
                    .Case("^", x ^ y)
                    .Case("min", std::min(x, y))
                    .Case("max", std::max(x, y))
                    .Default(std::nullopt);
  return result ? Constant::ofInteger(type, *result) : Constant();
}

static Constant applyBinary(StringRef name, Constant x, Constant y) {
  if (name == "<<" || name == ">>")
    return applyShift(name, x, y);
  if (name == "ldexp")
    return Constant::ofFloat(
        x.type, std::ldexp(x.real, std::clamp<int64_t>(y.integer, INT16_MIN,
                                                       INT16_MAX)));
  return x.isFloat() ? applyToFloats(name, x.type, x.real, y.real)
                     : applyToIntegers(name, x.type, x.integer, y.integer);
}

/// `extractBits` and `insertBits`, whose last operands are an offset and a
/// count.
static Constant applyToBitField(ArrayRef<Constant> operands) {
  Constant x = operands.front();
  int64_t offset = operands.end()[-2].integer, count = operands.back().integer;
  if (offset + count > getWidth(x.type))
    return {};
  APInt bits(getWidth(x.type), *x.getBits());
  if (count == 0)
    return operands.size() == 4 ? x : Constant{x.type};
  if (operands.size() == 4)
    bits.insertBits(*operands[1].getBits(), offset, count);
  else
    bits = bits.extractBits(count, offset);
  return Constant::ofInteger(x.type, isSigned(x.type) ? bits.getSExtValue()
                                                      : bits.getZExtValue());
}

Constant wgsl::apply(StringRef name, ArrayRef<Constant> operands) {
  if (!llvm::all_of(operands, std::mem_fn(&Constant::isKnown)))
    return {};
  if (operands.size() == 1)
    return applyUnary(name, operands[0]);
  if (operands.size() == 2)
    return applyBinary(name, operands[0], operands[1]);
  if (name == "extractBits" || name == "insertBits")
    return applyToBitField(operands);
  if (name == "clamp")
    return apply("min", {apply("max", operands.take_front(2)), operands[2]});
  if (name == "select")
    return operands[operands[2].integer != 0];

  ScalarType type = operands[0].type;
  double x = operands[0].real, y = operands[1].real, z = operands[2].real;
  if (name == "fma")
    return apply("+", {apply("*", operands.take_front(2)), operands[2]});
  if (name == "mix")
    return Constant::ofFloat(type, x * (1 - z) + y * z);
  if (name != "smoothstep" || x == y)
    return {};
  double t = std::clamp((z - x) / (y - x), 0.0, 1.0);
  return Constant::ofFloat(type, t * t * (3 - 2 * t));
}
