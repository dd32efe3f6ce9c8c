//===- Specializer.cpp - The user's values for a file's constants ---------===//

#include "Specializer.h"
#include "Limits.h"
#include "llvm/ADT/StringExtras.h"

#include <cmath>

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::import;

llvm::Error import::makeError(const Twine &place, const Twine &message) {
  return llvm::createStringError(place + ": " + message);
}

llvm::Expected<unsigned> Specializer::declare(StringRef name,
                                              std::optional<uint32_t> id) {
  if (constants.size() == maxConstants)
    return llvm::createStringError("the file has over " + Twine(maxConstants) +
                                   " specialization constants, which is the "
                                   "limit");
  std::string number = id ? std::to_string(*id) : "";
  Constant constant{name.str()};
  if (id)
    constant.label =
        name.empty() ? "id " + number : name.str() + " (id " + number + ")";
  for (const std::string &key : {name.str(), number}) {
    auto found = values.find(key);
    if (key.empty() || found == values.end())
      continue;
    if (constant.text && *constant.text != found->second)
      return llvm::createStringError("constant " + constant.label +
                                     " is set to both '" + *constant.text +
                                     "' and '" + found->second + "'");
    constant.text = &found->second;
    usedKeys.push_back(key);
  }
  constants.push_back(std::move(constant));
  return constants.size() - 1;
}

Defaults Specializer::getDefault(unsigned index) {
  Defaults defaults(index + 1);
  defaults.set(index);
  return defaults;
}

llvm::Error Specializer::refuse(unsigned index, const Twine &expected) const {
  return llvm::createStringError("constant " + constants[index].label +
                                 " takes " + expected + ", not '" +
                                 *constants[index].text + "'");
}

llvm::Expected<bool> Specializer::readBool(unsigned index) const {
  StringRef text = *constants[index].text;
  if (text == "1" || text.equals_insensitive("true"))
    return true;
  if (text == "0" || text.equals_insensitive("false"))
    return false;
  return refuse(index, "true or false");
}

llvm::Expected<double> Specializer::readFloat(unsigned index) const {
  double value = 0;
  if (StringRef(*constants[index].text).getAsDouble(value) ||
      !std::isfinite(value))
    return refuse(index, "a number");
  return value;
}

llvm::Expected<uint64_t>
Specializer::readInteger(unsigned index, unsigned width, bool isSigned) const {
  StringRef text = *constants[index].text;
  bool negative = text.consume_front("-");
  // A leading zero does not mean octal.
  unsigned radix = text.consume_front_insensitive("0x") ? 16 : 10;
  if (!text.consume_back("u"))
    text.consume_back("i");
  int64_t min = isSigned ? llvm::minIntN(width) : 0;
  uint64_t max = isSigned ? llvm::maxIntN(width) : llvm::maxUIntN(width);
  uint64_t magnitude = 0;
  if (text.getAsInteger(radix, magnitude) ||
      magnitude > (negative ? -static_cast<uint64_t>(min) : max))
    return refuse(index, "an integer from " + Twine(min) + " to " + Twine(max));
  return negative ? -magnitude : magnitude;
}

std::vector<std::string> Specializer::getNames(const Defaults &defaults) const {
  std::vector<std::string> names;
  for (unsigned index : defaults.set_bits())
    names.push_back(constants[index].label);
  return names;
}

ImportedShaders Specializer::finish(OwningOpRef<ModuleOp> module) const {
  return {std::move(module),
          {usedKeys, getNames(Defaults(constants.size(), true))}};
}
