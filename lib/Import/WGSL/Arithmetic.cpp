//===- Arithmetic.cpp - WGSL's scalar arithmetic --------------------------===//

#include "WGSL/Value.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/CheckedArithmetic.h"

#include <cmath>

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::import;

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
  APFloat number(value);
  bool isInexact = false;
  if (type == ScalarType::F16 || type == ScalarType::F32)
    number.convert(type == ScalarType::F16 ? APFloat::IEEEhalf()
                                           : APFloat::IEEEsingle(),
                   APFloat::rmNearestTiesToEven, &isInexact);
  return number.isFinite() ? Constant{type, 0, number.convertToDouble()}
                           : Constant();
}

Constant Constant::convert(ScalarType target) const {
  if (!isKnown() || target == ScalarType::None || target == type)
    return *this;
  if (target == ScalarType::Bool)
    return ofBool(asFloat() != 0);
  if (Constant{target}.isFloat())
    return ofFloat(target, asFloat());
  if (isFloat()) {
    // The conversion saturates.
    bool isNarrow = target == ScalarType::I32 || target == ScalarType::U32;
    llvm::APSInt whole(isNarrow ? 32 : 64,
                       target == ScalarType::U32 || target == ScalarType::U64);
    bool isExact = false;
    APFloat(real).convertToInteger(whole, APFloat::rmTowardZero, &isExact);
    return ofInteger(target, whole.getZExtValue());
  }
  Constant result = ofInteger(target, integer);
  bool fits = type != ScalarType::AbstractInt || result.integer == integer;
  return fits ? result : Constant();
}

Constant import::parseLiteral(StringRef text) {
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
          .Default(nullptr);
  if (!function)
    return {};
  return Constant::ofFloat(x.isFloat() ? x.type : ScalarType::AbstractFloat,
                           function(x.asFloat()));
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
    return apply("-", {Constant{x.type}, x});
  if (name == "abs")
    return x;
  if (name == "sign")
    return Constant{ScalarType::AbstractInt,
                    (x.asFloat() > 0) - (x.asFloat() < 0)}
        .convert(x.type);
  Constant result = applyFloatFunction(name, x);
  return result.isKnown() || !x.isInteger() ? result
                                            : applyBitFunction(name, x);
}

static Constant applyShift(StringRef name, Constant x, Constant y) {
  bool isNarrow = x.type == ScalarType::I32 || x.type == ScalarType::U32;
  if (!x.isInteger() || !y.isInteger() || y.integer < 0 ||
      y.integer >= (isNarrow ? 32 : 64))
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
  return Constant::ofFloat(type, llvm::StringSwitch<double>(name)
                                     .Case("+", x + y)
                                     .Case("-", x - y)
                                     .Case("*", x * y)
                                     .Case("min", std::min(x, y))
                                     .Case("max", std::max(x, y))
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
  ScalarType type = std::max(x.type, y.type);
  if (name == "pow")
    return Constant::ofFloat(std::max(type, ScalarType::AbstractFloat),
                             std::pow(x.asFloat(), y.asFloat()))
        .convert(type == ScalarType::AbstractInt ? ScalarType::None : type);
  x = x.convert(type);
  y = y.convert(type);
  if (!x.isKnown() || !y.isKnown())
    return {};
  return x.isFloat() ? applyToFloats(name, type, x.real, y.real)
                     : applyToIntegers(name, type, x.integer, y.integer);
}

Constant import::apply(StringRef name, ArrayRef<Constant> operands) {
  if (!llvm::all_of(operands, std::mem_fn(&Constant::isKnown)))
    return {};
  if (operands.size() == 1)
    return applyUnary(name, operands[0]);
  if (operands.size() == 2)
    return applyBinary(name, operands[0], operands[1]);
  if (operands.size() == 3 && name == "clamp")
    return apply("min", {apply("max", operands.take_front(2)), operands[2]});
  if (operands.size() == 3 && name == "select")
    return operands[operands[2].integer != 0].convert(
        std::max(operands[0].type, operands[1].type));
  return {};
}
