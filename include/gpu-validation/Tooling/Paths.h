//===- Paths.h - The files that a folder or a pattern stands for ----------===//

#ifndef GPU_VALIDATION_TOOLING_PATHS_H
#define GPU_VALIDATION_TOOLING_PATHS_H

#include "gpu-validation/Report/Report.h"
#include "gpu-validation/Support/Paths.h"
#include "llvm/Support/GlobPattern.h"

#include <memory>

namespace mlir::gpu_validation {

struct FoundFiles {
  /// In the order of their paths.
  std::vector<std::string> files;
  /// The folders that were listed.
  std::vector<std::string> folders;
  /// Whatever might hold a kernel and could not be read.
  std::vector<InputError> errors;
};

/// The SPIR-V, WGSL and MLIR files under `folder`, and the GLSL files whose
/// names give a stage.
FoundFiles findKernelFiles(llvm::StringRef folder);

/// A path whose parts may hold `*`, `?`, `[a-z]` and `{a,b}`. The part `**`
/// stands for any number of folders.
class PathPattern {
public:
  static llvm::Expected<PathPattern> create(llvm::StringRef text);

  llvm::StringRef str() const { return *text; }
  /// Whether the last parts of `path` match.
  bool matchesEnd(llvm::StringRef path) const;
  /// The files that match, if the pattern is relative to `folder`. Wildcards
  /// skip hidden names, and `**` follows no link. Where a part that has no
  /// wildcard is missing, `nearest` gets the path that is most like it.
  FoundFiles expand(llvm::StringRef folder, std::string &nearest) const;

private:
  struct Part {
    bool isAnyFolders() const { return text == "**"; }
    bool matches(llvm::StringRef name) const {
      return name == text || (glob && glob->match(name));
    }

    llvm::StringRef text;
    /// Absent if `text` has no wildcard.
    std::optional<llvm::GlobPattern> glob;
  };

  /// The parts point into this.
  std::shared_ptr<const std::string> text;
  std::vector<Part> parts;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_TOOLING_PATHS_H
