//===- SourceLines.h - The text that findings point at --------------------===//

#ifndef GPU_VALIDATION_REPORT_SOURCELINES_H
#define GPU_VALIDATION_REPORT_SOURCELINES_H

#include "gpu-validation/Report/Report.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::gpu_validation {

/// A location may name any file, and its line may end up in a public log. So
/// only source files are read, and those that were added or allowed.
class SourceLines {
public:
  /// Supplies the text of a file, which is otherwise read when first needed.
  void add(std::unique_ptr<llvm::MemoryBuffer> text);
  /// Lets a file be read whatever its suffix, since it is an input of the run.
  void allow(llvm::StringRef path) { allowed.insert(path); }
  /// The line of `location`, or its first `maxBytes`. It is empty if the file
  /// cannot be read.
  llvm::StringRef getLine(const SourceLocation &location, size_t maxBytes);
  /// The column of `location`, which counts bytes, in code units of UTF-16.
  unsigned getUTF16Column(const SourceLocation &location);

private:
  struct File {
    /// Zero for a file that cannot be read.
    unsigned buffer = 0;
    /// The bytes for which UTF-16 has no code unit, in order. A minified file
    /// has all its findings on one line, which must not be read for each.
    std::optional<std::vector<const char *>> surplus;
  };
  File &getFile(llvm::StringRef path);

  llvm::SourceMgr sources;
  llvm::StringMap<File> files;
  llvm::StringSet<> allowed;
};

/// As the other `writeSARIF`, for a caller that has read the inputs already. A
/// finding that is about no file is placed at the top of `mainFile`.
void writeSARIF(const Report &report, llvm::StringRef root,
                llvm::StringRef mainFile, SourceLines &lines,
                llvm::raw_ostream &os);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_REPORT_SOURCELINES_H
