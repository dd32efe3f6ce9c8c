//===- Manifest.h - What a host is told about a kernel --------------------===//

#ifndef GPU_VALIDATION_LIB_TARGET_MANIFEST_H
#define GPU_VALIDATION_LIB_TARGET_MANIFEST_H

#include "gpu-validation/Target/Compile.h"

namespace mlir::gpu_validation {

/// The features that a host must enable, in the order of their names.
SmallVector<Feature> getFeatures(const CompileJob &job);

/// The size of each workgroup array whose size is known only at run time: an
/// equal share of what the device has left. Nullopt if there is none.
std::optional<int64_t> getDynamicWorkgroupBytes(const CompileJob &job);

/// Gives each binary its `fileName`.
void chooseFileNames(MutableArrayRef<Binary> binaries);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_TARGET_MANIFEST_H
