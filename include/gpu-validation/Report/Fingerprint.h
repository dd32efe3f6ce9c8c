//===- Fingerprint.h - Knowing a finding again in a later run -------------===//

#ifndef GPU_VALIDATION_REPORT_FINGERPRINT_H
#define GPU_VALIDATION_REPORT_FINGERPRINT_H

#include "gpu-validation/Report/SourceLines.h"

namespace mlir::gpu_validation {

/// Hashes what stays the same while a finding's line moves and its wording
/// changes: its rule, file, variant, kernel and device, and what is needed. For
/// a fault in the code, the text of its line counts too.
class Fingerprinter {
public:
  /// Paths count from the folder `root`, so that a checkout may lie anywhere.
  Fingerprinter(std::string root, SourceLines &lines)
      : root(std::move(root)), lines(lines) {}

  std::string get(const Finding &finding, const Result &result) const;
  /// For a finding whose line can no longer be read.
  std::string getWithoutLine(const Finding &finding,
                             const Result &result) const {
    return hash(finding, result, "");
  }
  /// For the kernel of `result`, with its variant and its device.
  std::string get(const Result &result) const {
    return hash({Rule::StrongerCondition}, result, "");
  }

private:
  std::string hash(const Finding &finding, const Result &result,
                   llvm::StringRef code) const;

  std::string root;
  SourceLines &lines;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_REPORT_FINGERPRINT_H
