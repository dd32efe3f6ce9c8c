//===- SubgroupSizes.h - Sets of subgroup sizes ---------------------------===//
//
// Subgroup sizes are powers of two, so a set of them is a mask.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_SUPPORT_SUBGROUPSIZES_H
#define GPU_VALIDATION_SUPPORT_SUBGROUPSIZES_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

#include <string>

namespace mlir::gpu_validation {

/// No device has larger subgroups.
constexpr uint32_t largestSubgroupSize = 128;
constexpr uint32_t allSubgroupSizes = (2 * largestSubgroupSize) - 1;

inline uint32_t getSmallestSize(uint32_t sizes) { return sizes & -sizes; }
uint32_t getSizesWhere(llvm::function_ref<bool(int64_t)> predicate);

/// Such as "4, 8 or 16".
std::string formatSizes(uint32_t sizes, llvm::StringRef conjunction);
/// Such as "subgroup size 8" or "subgroup sizes 4, 8 and 16".
std::string formatSubgroupSizes(uint32_t sizes);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_SUPPORT_SUBGROUPSIZES_H
