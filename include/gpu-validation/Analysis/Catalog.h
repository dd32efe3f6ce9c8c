//===- Catalog.h - The ops that compile -----------------------------------===//

#ifndef GPU_VALIDATION_ANALYSIS_CATALOG_H
#define GPU_VALIDATION_ANALYSIS_CATALOG_H

#include "gpu-validation/Analysis/Needs.h"

namespace mlir {
class Operation;
} // namespace mlir

namespace llvm {
class raw_ostream;
} // namespace llvm

namespace mlir::gpu_validation {

/// The ops that `compile` lowers, and what each needs once it is lowered. It
/// may be used from several threads at once.
class Catalog {
public:
  explicit Catalog(MLIRContext *context);

  /// Why `op` cannot be compiled and what to write instead, or nullopt if it
  /// can. The ops in its regions, and the function that it calls, are not
  /// judged.
  std::optional<std::string> refuse(Operation *op) const;

  /// Adds what an op outside the spirv dialect needs: features for its types,
  /// subgroup classes, lanes, matrices, stages and workgroup variables. It is
  /// also asked about ops that `refuse` turns down.
  void addNeeds(Operation *op, Needs &needs) const;

  /// Writes the list of supported ops as Markdown.
  static void printReference(llvm::raw_ostream &os);
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_ANALYSIS_CATALOG_H
