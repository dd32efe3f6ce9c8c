//===- DebugFiles.h - The sources that a binary names ---------------------===//

#ifndef GPU_VALIDATION_LIB_TOOLING_INPUT_DEBUGFILES_H
#define GPU_VALIDATION_LIB_TOOLING_INPUT_DEBUGFILES_H

#include "gpu-validation/Tooling/Source.h"

#include <map>

namespace mlir::gpu_validation {

/// What the debug information of a SPIR-V binary says of its sources.
struct DebugFiles {
  explicit DebugFiles(const Source &source);

  /// The text of each `OpString`, among which are the paths of the sources.
  std::map<uint32_t, llvm::StringRef> strings;
  /// The paths of those that the compiler opened. A `#line` adds none to these.
  std::vector<llvm::StringRef> opened;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_TOOLING_INPUT_DEBUGFILES_H
