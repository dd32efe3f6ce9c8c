//===- Baseline.h - The findings of an earlier run ------------------------===//

#ifndef GPU_VALIDATION_LIB_TOOLING_PROJECT_BASELINE_H
#define GPU_VALIDATION_LIB_TOOLING_PROJECT_BASELINE_H

#include "gpu-validation/Report/Fingerprint.h"

namespace mlir::gpu_validation {

class Baseline {
public:
  Baseline(const Report &earlier, const Fingerprinter &fingerprinter);

  /// Whether the earlier run had `finding`, which has its fingerprint, and had
  /// it no less badly. Each earlier finding answers for one only.
  bool take(const Finding &finding, const Result &result);
  /// How many errors and warnings were never taken.
  size_t countGone() const;

private:
  struct Old {
    Severity severity;
    /// How much was needed, for a finding about a limit.
    int64_t amount;
    bool counted;
  };
  bool take(llvm::StringRef fingerprint, const Finding &finding);

  const Fingerprinter &fingerprinter;
  llvm::StringMap<llvm::SmallVector<Old, 1>> findings;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_TOOLING_PROJECT_BASELINE_H
