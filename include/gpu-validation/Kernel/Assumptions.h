//===- Assumptions.h - What the user states of the host's numbers ---------===//

#ifndef GPU_VALIDATION_KERNEL_ASSUMPTIONS_H
#define GPU_VALIDATION_KERNEL_ASSUMPTIONS_H

#include "gpu-validation/Kernel/Formula.h"
#include "gpu-validation/Support/Specialization.h"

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

/// A claim that the host keeps, such as `bytes(words) == 4 * count`.
struct Relation {
  Formula formula;
  /// As in `Assumption`.
  std::string spelling;
};

/// Where two numbers or ranges are stated for one name, the later one holds.
/// Relations all hold together.
struct Assumptions {
  /// Reads `NAME=VALUE`, `NAME=LOW..HIGH` or a formula from each of `assume`,
  /// and `BINDING=BYTES` from each of `bufferSizes`. Messages write `dashes`
  /// before the names of the options.
  static llvm::Expected<Assumptions>
  parse(llvm::ArrayRef<std::string> assume,
        llvm::ArrayRef<std::string> bufferSizes, llvm::StringRef dashes = "");

  /// Whether `parse` takes `text` for a formula, and not for `NAME=...`.
  static bool isFormula(llvm::StringRef text);

  bool empty() const {
    return values.empty() && bufferBytes.empty() && relations.empty();
  }

  /// Scalar arguments, and members of push-constant and uniform blocks.
  std::vector<Assumption> values;
  std::vector<Assumption> bufferBytes;
  std::vector<Relation> relations;
  /// The constants that are set, which a relation may name too.
  Specialization constants;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_KERNEL_ASSUMPTIONS_H
