//===- HittingSet.h - The cheapest choice that meets every set ------------===//

#ifndef GPU_VALIDATION_LIB_PASSES_BARRIERS_HITTINGSET_H
#define GPU_VALIDATION_LIB_PASSES_BARRIERS_HITTINGSET_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/BitVector.h"

#include <vector>

namespace mlir::gpu_validation {

/// Chooses some of the elements, each of which has a positive cost, so that
/// every one of `sets` has a chosen element. A set is sorted and not empty.
///
/// No chosen element can be spared. The total cost is the least possible as
/// long as few sets span any one point in the order of the elements, which
/// holds for the stretches of code between accesses.
llvm::BitVector findHittingSet(llvm::ArrayRef<uint64_t> costs,
                               llvm::ArrayRef<std::vector<unsigned>> sets);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_PASSES_BARRIERS_HITTINGSET_H
