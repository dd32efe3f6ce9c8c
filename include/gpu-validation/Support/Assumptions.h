//===- Assumptions.h - What the user states of the host's numbers ---------===//

#ifndef GPU_VALIDATION_SUPPORT_ASSUMPTIONS_H
#define GPU_VALIDATION_SUPPORT_ASSUMPTIONS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace mlir::gpu_validation {

/// The statement that a number which the host chooses lies from `low` to
/// `high`, with both.
struct Assumption {
  /// As the user wrote it: "rows", "params.rows", "0:1".
  std::string name;
  int64_t low = 0;
  int64_t high = 0;
  /// The option and its value, for messages: "--assume=rows=1..256".
  std::string spelling;
};

/// Where two statements are about the same number, the later one holds.
struct Assumptions {
  /// Reads `NAME=VALUE` or `NAME=LOW..HIGH` from each of `assume`, and
  /// `BINDING=BYTES` from each of `bufferSizes`. Messages write `dashes` before
  /// the names of the options.
  static llvm::Expected<Assumptions>
  parse(llvm::ArrayRef<std::string> assume,
        llvm::ArrayRef<std::string> bufferSizes, llvm::StringRef dashes = "");

  bool empty() const { return values.empty() && bufferBytes.empty(); }

  /// Scalar arguments, and members of push-constant and uniform blocks.
  std::vector<Assumption> values;
  std::vector<Assumption> bufferBytes;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_SUPPORT_ASSUMPTIONS_H
