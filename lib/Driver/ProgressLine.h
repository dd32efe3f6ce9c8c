//===- ProgressLine.h - How far a long run is -----------------------------===//

#ifndef GPU_VALIDATION_LIB_DRIVER_PROGRESSLINE_H
#define GPU_VALIDATION_LIB_DRIVER_PROGRESSLINE_H

#include "llvm/Support/raw_ostream.h"

#include <chrono>
#include <mutex>

namespace mlir::gpu_validation {

/// A line on a terminal that counts what is done. It appears once a run
/// has lasted a while, and never in a file or a pipe.
class ProgressLine {
public:
  explicit ProgressLine(llvm::raw_ostream &os);

  /// This may be called from any thread.
  void show(llvm::StringRef verb, size_t done, size_t total,
            llvm::StringRef noun);
  /// Erases the line, so that other text can follow.
  void clear();

private:
  llvm::raw_ostream &os;
  std::mutex lock;
  std::chrono::steady_clock::time_point nextUpdate;
  bool isShown = false;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_DRIVER_PROGRESSLINE_H
