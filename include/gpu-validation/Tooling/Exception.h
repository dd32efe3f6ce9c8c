//===- Exception.h - A rule that the user has silenced --------------------===//

#ifndef GPU_VALIDATION_TOOLING_EXCEPTION_H
#define GPU_VALIDATION_TOOLING_EXCEPTION_H

#include "gpu-validation/Checks/Finding.h"
#include "gpu-validation/Tooling/Paths.h"

#include <atomic>

namespace mlir::gpu_validation {

/// Drops the findings of a rule. What is empty or zero does not narrow it.
class Exception {
public:
  /// Reads `RULE`, `RULE@KERNEL`, `RULE@FILE` or `RULE@FILE:LINE`.
  static llvm::Expected<std::shared_ptr<Exception>>
  parseFlag(llvm::StringRef text);

  /// Where a finding is, once its place points at the user's source.
  struct Place {
    llvm::StringRef input;
    SourceLocation location;
    /// The place is in a file that the input includes.
    bool isIncluded = false;
  };
  /// Whether the exception covers `finding`, which it then remembers. Several
  /// threads may call this at once.
  bool covers(const Result &result, const Finding &finding,
              llvm::function_ref<Place()> getPlace);
  bool isUsed() const { return used; }
  /// Such as "'data-race' in kernel 'sum'".
  std::string describe() const;

  Rule rule = {};
  std::string kernel;
  /// The input, or the source file in which the finding lies.
  std::optional<PathPattern> file;
  unsigned line = 0;
  /// Where the project file states it.
  SourceLocation location;

private:
  /// A flag's word is in both `kernel` and `file`, and either may match.
  bool isAmbiguous = false;
  std::atomic<bool> used = false;
};

/// Whether any of `exceptions` covers `finding`. All that do remember it.
bool isExcepted(llvm::ArrayRef<std::shared_ptr<Exception>> exceptions,
                const Result &result, const Finding &finding,
                llvm::function_ref<Exception::Place()> getPlace);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_TOOLING_EXCEPTION_H
