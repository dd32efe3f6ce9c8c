//===- Specialization.cpp - The user's values for constants ---------------===//

#include "gpu-validation/Support/Specialization.h"
#include "llvm/ADT/StringExtras.h"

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
