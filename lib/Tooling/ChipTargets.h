//===- ChipTargets.h - A module's targets as a device ---------------------===//

#ifndef GPU_VALIDATION_LIB_TOOLING_CHIPTARGETS_H
#define GPU_VALIDATION_LIB_TOOLING_CHIPTARGETS_H

#include "gpu-validation/Device/Device.h"
#include "mlir/IR/BuiltinAttributes.h"

namespace mlir::gpu_validation {

/// The `targets` of a `gpu.module`, if `#nvvm.target` or `#rocdl.target` is
/// among them.
ArrayAttr getChipTargets(Operation *op);

/// A device with the limits that all the chips of `targets` keep.
Device readChipTargets(ArrayAttr targets);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_TOOLING_CHIPTARGETS_H
