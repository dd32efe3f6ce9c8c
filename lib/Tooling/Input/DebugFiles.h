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

/// Older versions of glslang spoil a path that is not ASCII: they turn each
/// such byte, and the rest of its word, into 0xff. This gives the one of
/// `paths` that `name` stands for, or else `name`.
std::string restorePath(llvm::StringRef name,
                        llvm::ArrayRef<std::string> paths);
inline bool isSpoiledPath(llvm::StringRef name) {
  return name.contains('\xff');
}

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_TOOLING_INPUT_DEBUGFILES_H
