//===- Paths.h - The files that a folder or a pattern stands for ----------===//

#ifndef GPU_VALIDATION_TOOLING_PATHS_H
#define GPU_VALIDATION_TOOLING_PATHS_H

#include "gpu-validation/Report/Report.h"
#include "gpu-validation/Support/Paths.h"
#include "llvm/Support/GlobPattern.h"

#include <map>
#include <memory>
#include <set>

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

/// Lists each folder once, however many patterns look into it.
class FolderLister {
public:
  /// A folder and those under it, without hidden ones and links.
  struct Tree {
    std::vector<std::string> folders;
    /// Each name in those folders, with the position of one that has it, in
    /// order.
    std::vector<std::pair<llvm::StringRef, size_t>> names;
  };

  /// The names in `folder`, in order. There are none if it is no folder.
  llvm::ArrayRef<std::string> list(const std::string &folder);
  const Tree &getTree(const std::string &root);

  /// The folders that were listed, and what could not be read.
  FoundFiles found;

private:
  std::map<std::string, std::vector<std::string>> listings;
  std::map<std::string, Tree> trees;
};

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
  std::vector<std::string> expand(llvm::StringRef folder, FolderLister &lister,
                                  std::string &nearest) const;
  /// The names that each path which matches has among its parts.
  std::vector<std::string> getPlainParts() const;

private:
  struct Part {
    bool isAnyFolders() const { return text == "**"; }
    bool matches(llvm::StringRef name) const {
      return name == text || (glob && glob->match(name));
    }
    /// What each name that matches starts with.
    llvm::StringRef getPrefix() const {
      return glob ? text.take_front(text.find_first_of("*?[{\\")) : text;
    }

    llvm::StringRef text;
    /// Absent if `text` has no wildcard.
    std::optional<llvm::GlobPattern> glob;
  };

  using Paths = std::set<std::string>;
  /// The folders at any depth under `roots` in which `next` may match.
  static Paths findHolders(const Paths &roots, const Part &next,
                           FolderLister &lister);

  /// The parts point into this.
  std::shared_ptr<const std::string> text;
  std::vector<Part> parts;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_TOOLING_PATHS_H
