//===- Specializer.cpp - The user's values for a file's constants ---------===//

#include "Specializer.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::gpu_validation;

std::string gpu_validation::describe(const Defaults &defaults) {
  constexpr size_t maxShown = 8;
  std::vector<std::string> names = defaults.getNames();
  if (names.size() == 1)
    return "the default of " + names.front();
  std::string last = names.size() > maxShown
                         ? std::to_string(names.size() - maxShown + 1) + " more"
                         : names.back();
  names.resize(std::min(names.size(), maxShown) - 1);
  return "the defaults of " + llvm::join(names, ", ") + " and " + last;
}

std::string gpu_validation::spellFloat(uint64_t bits, unsigned width) {
  using llvm::APFloat;
  if (width != 16 && width != 32 && width != 64)
    return "";
  const llvm::fltSemantics &format = width == 16   ? APFloat::IEEEhalf()
                                     : width == 32 ? APFloat::IEEEsingle()
                                                   : APFloat::IEEEdouble();
  APFloat value(format, llvm::APInt(width, bits & llvm::maxUIntN(width)));
  llvm::SmallString<32> text;
  constexpr unsigned maxDigits = 17, maxPadding = 9;
  for (unsigned digits = 1; digits <= maxDigits; ++digits) {
    text.clear();
    value.toString(text, digits, maxPadding);
    if (!value.isFinite() || (!text.str().contains("E+") &&
                              APFloat(format, text).bitwiseIsEqual(value)))
      break;
  }
  return text.str().str();
}

Defaults Specializer::keepDefault(unsigned index, int64_t value,
                                  unsigned floatWidth) {
  // Constants that share an id may differ in their defaults. No one value that
  // the host sets is then the same as setting none.
  if (!withDefaults.insert(index).second &&
      (*constants)[index].value != value) {
    constants->push_back((*constants)[index]);
    texts.push_back(nullptr);
    index = constants->size() - 1;
  }
  (*constants)[index].value = value;
  (*constants)[index].floatValue = spellFloat(value, floatWidth);
  return {constants, index};
}

llvm::Expected<unsigned> Specializer::declare(StringRef name,
                                              std::optional<uint32_t> id) {
  if (texts.size() == maxConstants)
    return llvm::createStringError("the file has over " + Twine(maxConstants) +
                                   " specialization constants, which is the "
                                   "limit");
  std::string number = id ? std::to_string(*id) : "";
  SpecConstant constant{name.str(), id};
  const std::string *text = nullptr;
  for (const std::string &key : {name.str(), number}) {
    auto found = values.find(key);
    if (key.empty() || found == values.end())
      continue;
    if (text && *text != found->second)
      return llvm::createStringError("constant " + constant.spell() +
                                     " is set to both '" + *text + "' and '" +
                                     found->second + "'");
    text = &found->second;
    usedKeys.push_back(key);
  }
  constants->push_back(std::move(constant));
  texts.push_back(text);
  return texts.size() - 1;
}

template <typename Value>
llvm::Expected<Value> Specializer::explain(unsigned index,
                                           llvm::Expected<Value> value) const {
  if (value)
    return value;
  return llvm::createStringError("constant " + (*constants)[index].spell() +
                                 " takes " + toString(value.takeError()) +
                                 ", not '" + *texts[index] + "'");
}

llvm::Expected<bool> Specializer::readBool(unsigned index) const {
  return explain(index, parseBoolValue(*texts[index]));
}

llvm::Expected<double> Specializer::readFloat(unsigned index) const {
  return explain(index, parseFloatValue(*texts[index]));
}

llvm::Expected<uint64_t> Specializer::readInteger(unsigned index,
                                                  unsigned width,
                                                  Signedness signedness) const {
  return explain(index, parseIntegerValue(*texts[index], width, signedness));
}

FoundConstants Specializer::getConstants() const {
  std::vector<std::string> labels;
  for (const SpecConstant &constant : *constants)
    labels.push_back(constant.spell());
  return {usedKeys, std::move(labels)};
}
