//===- Specialization.cpp - The user's values for constants ---------------===//

#include "gpu-validation/Support/Specialization.h"
#include "llvm/ADT/StringExtras.h"

#include <cmath>

using namespace llvm;
using namespace mlir;
using namespace mlir::gpu_validation;

Expected<Specialization>
gpu_validation::parseSpecialization(ArrayRef<std::string> settings,
                                    StringRef option) {
  Specialization values;
  for (StringRef setting : settings) {
    auto [key, value] = setting.split('=');
    if (key.trim().empty() || value.trim().empty())
      return createStringError(option + " takes ID=VALUE, not '" + setting +
                               "'");
    values[key.trim().str()] = value.trim();
  }
  return values;
}

Expected<bool> gpu_validation::parseBoolValue(StringRef text) {
  if (text == "1" || text.equals_insensitive("true"))
    return true;
  if (text == "0" || text.equals_insensitive("false"))
    return false;
  return createStringError("true or false");
}

Expected<double> gpu_validation::parseFloatValue(StringRef text) {
  double value = 0;
  if (text.getAsDouble(value) || !std::isfinite(value))
    return createStringError("a number");
  return value;
}

Expected<uint64_t> gpu_validation::parseIntegerValue(StringRef text,
                                                     unsigned width,
                                                     Signedness signedness) {
  // MLIR's booleans are signless integers.
  if (signedness == Signedness::Signless)
    if (std::optional<bool> truth = expectedToOptional(parseBoolValue(text)))
      return *truth;
  bool negative = text.consume_front("-");
  // A leading zero does not mean octal.
  unsigned radix = text.consume_front_insensitive("0x") ? 16 : 10;
  if (!text.consume_back("u"))
    text.consume_back("i");
  int64_t min = signedness == Signedness::Unsigned ? 0 : minIntN(width);
  uint64_t max =
      signedness == Signedness::Signed ? maxIntN(width) : maxUIntN(width);
  uint64_t magnitude = 0;
  if (text.getAsInteger(radix, magnitude) ||
      magnitude > (negative ? -static_cast<uint64_t>(min) : max))
    return createStringError("an integer from " + Twine(min) + " to " +
                             Twine(max));
  return negative ? -magnitude : magnitude;
}

std::vector<std::string>
gpu_validation::getSubgroupSizeKeys(const Specialization &values) {
  std::vector<std::string> keys;
  for (const auto &[key, value] : values)
    if (value == "subgroup-size")
      keys.push_back(key);
  return keys;
}

void FoundConstants::append(const FoundConstants &other) {
  append_range(usedKeys, other.usedKeys);
  append_range(labels, other.labels);
}

Error FoundConstants::verifyKeys(const Specialization &values,
                                 StringRef option) const {
  constexpr size_t maxShown = 20;
  for (const std::string &key : make_first_range(values)) {
    if (is_contained(usedKeys, key))
      continue;
    std::string known = labels.empty()
                            ? "none"
                            : join(ArrayRef(labels).take_front(maxShown), ", ");
    return createStringError(
        option + " names the unknown specialization constant or override '" +
        key + "'; the input has " + known +
        (labels.size() > maxShown ? " and more" : ""));
  }
  return Error::success();
}
