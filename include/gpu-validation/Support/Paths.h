//===- Paths.h - The same file from another folder ------------------------===//

#ifndef GPU_VALIDATION_SUPPORT_PATHS_H
#define GPU_VALIDATION_SUPPORT_PATHS_H

#include "llvm/ADT/StringRef.h"

#include <string>

namespace mlir::gpu_validation {

/// `path` as seen from the current folder, if it is relative to `folder`.
std::string resolvePath(llvm::StringRef folder, llvm::StringRef path);
/// The absolute form of `path`, with no `.` or `..` in it.
std::string getAbsolutePath(llvm::StringRef path);
/// `path`, which is seen from the current folder, as seen from `folder`.
std::string getRelativePath(llvm::StringRef path, llvm::StringRef folder);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_SUPPORT_PATHS_H
