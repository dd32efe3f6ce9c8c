//===- Choice.h - The size that suits some work, and those near it --------===//

#ifndef GPU_VALIDATION_LIB_ADVISOR_CHOICE_H
#define GPU_VALIDATION_LIB_ADVISOR_CHOICE_H

#include "AccessPattern.h"
#include "gpu-validation/Advisor/Advice.h"

#include <vector>

namespace mlir::gpu_validation {

/// The size that some work would have on a large device and a large problem.
struct Ideal {
  WorkgroupSize size;
  /// The axes that may be larger than 1.
  std::array<bool, 3> usesAxis;
  std::string reason;
  /// No larger size is correct.
  WorkgroupSize largestSize = AccessPattern().largestSize;
  /// The work is likely to keep its tile and a border in workgroup memory.
  bool stagesTile = false;
};

Ideal getIdeal(OpClass opClass);
/// `pattern` uses at least one axis.
Ideal getIdeal(const AccessPattern &pattern);

/// Enlarges `ideal` for a kernel of which only `workgroups` fit in workgroup
/// memory at a time.
void adaptToMemory(Ideal &ideal, uint64_t workgroups);

/// Shrinks `ideal` for a kernel whose invocations run for long, if `problem`
/// has too few of them to fill a device with workgroups of that size.
void adaptToProblem(Ideal &ideal, const AccessPattern &pattern, Size problem);

/// Whether several tiles of `size` with their borders fit in workgroup memory.
bool hasRoomForTiles(WorkgroupSize size, llvm::ArrayRef<Device> devices);

/// The sizes within the limits of `devices`, the most suitable first. The list
/// always holds 1x1x1.
std::vector<WorkgroupSize> rankSizes(const Ideal &ideal,
                                     std::optional<Size> problem,
                                     llvm::ArrayRef<Device> devices);

/// The part of the invocations that covering `problem` launches which lies
/// inside it; 1 for an empty problem, which wastes none.
double getUsefulShare(Size problem, WorkgroupSize size);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_ADVISOR_CHOICE_H
