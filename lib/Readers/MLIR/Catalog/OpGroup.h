//===- OpGroup.h - Rows of the op catalog ---------------------------------===//

#ifndef GPU_VALIDATION_LIB_READERS_MLIR_CATALOG_OPGROUP_H
#define GPU_VALIDATION_LIB_READERS_MLIR_CATALOG_OPGROUP_H

#include "gpu-validation/Readers/MLIR/Catalog.h"

namespace mlir::gpu_validation {

/// Why something cannot be compiled, and the way out.
using Refusal = std::optional<std::string>;

/// Ops of one dialect that compile under the same conditions.
struct OpGroup {
  StringLiteral dialect;
  /// Separated by spaces.
  StringLiteral names;
  /// The conditions, for the reference page.
  StringLiteral note = "";
  /// Completes "'op' cannot be compiled: ...".
  Refusal (*refuse)(Operation *, const Catalog &) = nullptr;
  /// What the op needs beyond arithmetic on its types.
  void (*addNeeds)(Operation *, Needs &, const Catalog &) = nullptr;

  enum Trait : uint8_t {
    None = 0,
    /// It may give a memref.
    GivesMemRef = 1,
    /// It may give a matrix or a value of a SPIR-V type.
    GivesOpaque = 2,
    /// Its 8- and 16-bit values need no arithmetic, unless `addNeeds` says so.
    MovesData = 4,
  };
  unsigned traits = None;
};

ArrayRef<OpGroup> getArithmeticOps();
ArrayRef<OpGroup> getControlOps();
ArrayRef<OpGroup> getMemoryOps();
ArrayRef<OpGroup> getSubgroupOps();
ArrayRef<OpGroup> getVectorOps();

/// For an op that moves a vector from or to a memref of scalars.
Refusal refuseVectorAccess(Operation *op, const Catalog &);
/// For an op that stores one element of a memref.
void addStoreNeeds(Operation *op, Needs &needs, const Catalog &);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_READERS_MLIR_CATALOG_OPGROUP_H
