//===- SourceLines.h - The text that findings point at --------------------===//

#ifndef GPU_VALIDATION_REPORT_SOURCELINES_H
#define GPU_VALIDATION_REPORT_SOURCELINES_H

#include "gpu-validation/Report/Report.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::gpu_validation {

class SourceLines {
public:
  /// Supplies the text of a file, which is otherwise read when first needed.
  void add(std::unique_ptr<llvm::MemoryBuffer> text);
  /// The line of `location`, or its first `maxBytes`. It is empty if the file
  /// cannot be read.
  llvm::StringRef getLine(const SourceLocation &location, size_t maxBytes);
  /// The column of `location`, which counts bytes, in code units of UTF-16.
  unsigned getUTF16Column(const SourceLocation &location);

private:
  struct File {
    /// Zero for a file that cannot be read.
    unsigned buffer = 0;
    std::optional<bool> isASCII;
  };
  File &getFile(llvm::StringRef path);

  llvm::SourceMgr sources;
  llvm::StringMap<File> files;
};

/// As the other `writeSARIF`, for a caller that has read the inputs already.
void writeSARIF(const Report &report, llvm::StringRef root, SourceLines &lines,
                llvm::raw_ostream &os);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_REPORT_SOURCELINES_H
