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
  if (texts.size() == maxConstants)
    return llvm::createStringError("the file has over " + Twine(maxConstants) +
                                   " specialization constants, which is the "
                                   "limit");
  std::string number = id ? std::to_string(*id) : "";
  std::string label = name.str();
  const std::string *text = nullptr;
  if (id)
    label = name.empty() ? "id " + number : name.str() + " (id " + number + ")";
  for (const std::string &key : {name.str(), number}) {
    auto found = values.find(key);
    if (key.empty() || found == values.end())
      continue;
    if (text && *text != found->second)
      return llvm::createStringError("constant " + label + " is set to both '" +
                                     *text + "' and '" + found->second + "'");
    text = &found->second;
    usedKeys.push_back(key);
  }
  labels->push_back(std::move(label));
  texts.push_back(text);
  return texts.size() - 1;
}

llvm::Error Specializer::refuse(unsigned index, const Twine &expected) const {
  return llvm::createStringError("constant " + (*labels)[index] + " takes " +
                                 expected + ", not '" + *texts[index] + "'");
}

llvm::Expected<bool> Specializer::readBool(unsigned index) const {
  StringRef text = *texts[index];
  if (text == "1" || text.equals_insensitive("true"))
    return true;
  if (text == "0" || text.equals_insensitive("false"))
    return false;
  return refuse(index, "true or false");
}

llvm::Expected<double> Specializer::readFloat(unsigned index) const {
  double value = 0;
  if (StringRef(*texts[index]).getAsDouble(value) || !std::isfinite(value))
    return refuse(index, "a number");
  return value;
}

llvm::Expected<uint64_t>
Specializer::readInteger(unsigned index, unsigned width, bool isSigned) const {
  StringRef text = *texts[index];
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

ImportedShaders Specializer::finish(OwningOpRef<ModuleOp> module) const {
  return {std::move(module), {usedKeys, *labels}};
}
