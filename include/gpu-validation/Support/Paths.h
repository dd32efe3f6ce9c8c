//===- Paths.h - Other names for a file, and what they tell ---------------===//

#ifndef GPU_VALIDATION_SUPPORT_PATHS_H
#define GPU_VALIDATION_SUPPORT_PATHS_H

#include "llvm/ADT/StringRef.h"

#include <string>

namespace mlir::gpu_validation {

/// `path` as seen from the current folder, if it is relative to `folder`.
std::string resolvePath(llvm::StringRef folder, llvm::StringRef path);
/// The absolute form of `path`, with no `.` or `..` in it.
std::string getAbsolutePath(llvm::StringRef path);
/// The same with no link in it either, if the file exists.
std::string getRealPath(llvm::StringRef path);
/// `path`, which is seen from the current folder, as seen from `folder`.
std::string getRelativePath(llvm::StringRef path, llvm::StringRef folder);
/// The file that a write to `path` reaches, which need not exist. It is still a
/// link if the links go round, or if it stands for an open stream, as
/// `/dev/stdout` does.
std::string followLinks(llvm::StringRef path);
/// Whether two paths lead to one file, which need not exist.
bool isSameFile(llvm::StringRef first, llvm::StringRef second);

/// The stage of a GLSL file by its name, such as "frag" for `a.frag` and
/// `a.frag.glsl`. It is empty if the name does not tell.
llvm::StringRef getGLSLStage(llvm::StringRef path);
/// Whether `path` leads to a regular file whose own name, and not just that of
/// a link to it, has the suffix of a language in which kernels are written.
bool isSourceFile(llvm::StringRef path);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_SUPPORT_PATHS_H
