//===- OutputGuard.h - Keeping outputs off the files that are read --------===//

#ifndef GPU_VALIDATION_SUPPORT_OUTPUTGUARD_H
#define GPU_VALIDATION_SUPPORT_OUTPUTGUARD_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Error.h"

namespace mlir::gpu_validation {

/// The files that a run reads, which none of its outputs may replace.
class OutputGuard {
public:
  /// "-" is standard input. A path that leads to no file is harmless.
  void protect(llvm::StringRef path) { inputs.insert(path); }
  void protectAll(llvm::ArrayRef<std::string> paths) {
    inputs.insert_range(paths);
  }

  /// Fails if `output` is one of those files by any name. The message calls the
  /// output `subject`, such as "-o".
  llvm::Error verify(llvm::StringRef output, llvm::StringRef subject) const;
  /// The same, and it fails for any source file, binary or project file too,
  /// unless that has one of the `suffixes` of what is written.
  llvm::Error verifyKind(llvm::StringRef output, llvm::StringRef subject,
                         llvm::ArrayRef<llvm::StringRef> suffixes = {}) const;

private:
  llvm::StringSet<> inputs;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_SUPPORT_OUTPUTGUARD_H
