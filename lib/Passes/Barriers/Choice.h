//===- Choice.h - Which of some barriers a kernel needs -------------------===//

#ifndef GPU_VALIDATION_LIB_PASSES_BARRIERS_CHOICE_H
#define GPU_VALIDATION_LIB_PASSES_BARRIERS_CHOICE_H

#include "gpu-validation/Checks/CodeFindings.h"

namespace mlir::gpu_validation {

/// What becomes of one barrier, and why.
struct BarrierChoice {
  Operation *barrier;
  bool isNeeded = false;
  /// If it is needed: two accesses that only it orders, by their ops, and the
  /// memory that the later one uses.
  struct Access {
    Operation *op = nullptr;
    bool writes = false;
  };
  Access earlier = {}, later = {};
  std::string memory = {};
  /// If it is not: a needed barrier that does some of its work, or null.
  Operation *substitute = nullptr;
};

/// Chooses among `barriers` of `kernel`, for all its launches and subgroup
/// sizes on `devices`. Those that `areProposed` are chosen only to mend races,
/// and in as few loops as can be. Of others, as few are chosen as can be. Gives
/// nothing if the engine cannot tell.
std::optional<std::vector<BarrierChoice>>
chooseBarriers(const Kernel &kernel, ArrayRef<Operation *> barriers,
               bool areProposed, ArrayRef<Device> devices,
               const Assumptions &assumptions);

/// The subgroup sizes at which `kernel` can run on `device`, as a mask.
uint32_t getPossibleSubgroupSizes(const Kernel &kernel, const Device &device);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_PASSES_BARRIERS_CHOICE_H
