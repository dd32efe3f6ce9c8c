//===- MemoryCost.h - What a kernel's accesses cost a subgroup ------------===//

#ifndef GPU_VALIDATION_LIB_ADVISOR_MEMORYCOST_H
#define GPU_VALIDATION_LIB_ADVISOR_MEMORYCOST_H

#include "AccessPattern.h"

namespace mlir::gpu_validation {

/// The subgroup size for which shapes are compared.
constexpr uint64_t usualLanes = 32;

/// The shape of a subgroup in which the accesses of `pattern` touch the
/// fewest cache lines. Among equals, the one that is longest on x and then on y
/// wins. `pattern` uses at least one axis.
Size findCheapestSubgroupShape(const AccessPattern &pattern);

/// The axis along which most of the reads, or of the writes, go from one
/// element to the next; nullopt if there is none.
std::optional<unsigned> findContiguousAxis(const AccessPattern &pattern,
                                           bool ofWrites);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_ADVISOR_MEMORYCOST_H
