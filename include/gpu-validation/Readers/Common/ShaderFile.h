//===- ShaderFile.h - The kernels of a SPIR-V or WGSL file ----------------===//

#ifndef GPU_VALIDATION_READERS_COMMON_SHADERFILE_H
#define GPU_VALIDATION_READERS_COMMON_SHADERFILE_H

#include "gpu-validation/Kernel/Kernel.h"
#include "gpu-validation/Support/Specialization.h"

#include <functional>

namespace mlir::gpu_validation {

/// What a reader finds in a file, for one set of values of its constants.
struct ShaderFile {
  LocationAttr location;
  /// One for each entry point, with its program. They have no op, and are not
  /// yet settled.
  std::vector<Kernel> kernels = {};
  FoundConstants constants = {};
};

/// A parsed file, which gives its kernels for any values of its constants.
/// Several threads may call it at once, with one context. The file's bytes must
/// outlive it. An error's message starts with the place in the file.
using ParsedShaders = std::function<llvm::Expected<ShaderFile>(
    const Specialization &, MLIRContext &)>;

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_READERS_COMMON_SHADERFILE_H
