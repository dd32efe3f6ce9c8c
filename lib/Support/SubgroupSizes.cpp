//===- SubgroupSizes.cpp - Sets of subgroup sizes -------------------------===//

#include "gpu-validation/Support/SubgroupSizes.h"
#include "gpu-validation/Support/Prose.h"

using namespace mlir::gpu_validation;
using namespace mlir;
using namespace llvm;

uint32_t gpu_validation::getSizesWhere(function_ref<bool(int64_t)> predicate) {
  uint32_t sizes = 0;
  for (uint32_t size = 1; size <= largestSubgroupSize; size *= 2)
    sizes |= predicate(size) ? size : 0;
  return sizes;
}

std::string gpu_validation::formatSizes(uint32_t sizes, StringRef conjunction) {
  SmallVector<std::string> numbers;
  for (; sizes != 0; sizes &= sizes - 1)
    numbers.push_back(std::to_string(getSmallestSize(sizes)));
  return formatList(numbers, conjunction);
}

std::string gpu_validation::formatSubgroupSizes(uint32_t sizes) {
  return (llvm::has_single_bit(sizes) ? "subgroup size " : "subgroup sizes ") +
         formatSizes(sizes, "and");
}
