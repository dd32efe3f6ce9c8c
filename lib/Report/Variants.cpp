//===- Variants.cpp - What variants are called ----------------------------===//

#include "gpu-validation/Report/Variants.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace mlir::gpu_validation;

std::string mlir::gpu_validation::formatVariant(const Variant &variant) {
  std::string text;
  for (const Variant::Values *values : {&variant.defines, &variant.spec})
    for (const auto &[name, value] : *values)
      text +=
          (text.empty() ? "" : " ") + name + (value.empty() ? "" : "=") + value;
  return text;
}

VariantNames::VariantNames(ArrayRef<Result> results) {
  for (const Result &result : results)
    add(result.file, result.variant);
}

static void addDifferences(const Variant::Values &left,
                           const Variant::Values &right, StringSet<> &names) {
  if (left == right)
    return;
  for (auto [one, other] : {std::pair(&left, &right), {&right, &left}})
    for (const auto &value : *one)
      if (!is_contained(*other, value))
        names.insert(value.first);
}

void VariantNames::add(StringRef path, const Variant &variant) {
  auto [position, isNew] = files.try_emplace(path);
  File &file = position->second;
  if (isNew)
    file.first = variant;
  addDifferences(file.first.defines, variant.defines, file.defines);
  addDifferences(file.first.spec, variant.spec, file.spec);
}

std::string VariantNames::getSuffix(StringRef path,
                                    const Variant &variant) const {
  auto found = files.find(path);
  if (found == files.end() ||
      (found->second.defines.empty() && found->second.spec.empty()))
    return "";
  Variant shown = variant;
  erase_if(shown.defines, [&](const auto &value) {
    return !found->second.defines.contains(value.first);
  });
  erase_if(shown.spec, [&](const auto &value) {
    return !found->second.spec.contains(value.first);
  });
  return " [" + (shown.empty() ? "plain" : formatVariant(shown)) + "]";
}
