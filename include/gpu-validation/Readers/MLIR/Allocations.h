//===- Allocations.h - The memory behind a memref -------------------------===//

#ifndef GPU_VALIDATION_READERS_MLIR_ALLOCATIONS_H
#define GPU_VALIDATION_READERS_MLIR_ALLOCATIONS_H

#include "gpu-validation/Readers/MLIR/Layout.h"

namespace mlir::gpu_validation {

/// The flat array that `compile` declares for an allocation.
struct StoredArray {
  Type element;
  /// Absent if it is known only at run time. It saturates.
  std::optional<int64_t> count;
};

/// `allocation` is an attribution, or the result of an op that allocates. An
/// array of bytes takes the type that it is viewed as, and vectors that SPIR-V
/// cannot keep in memory are kept as their scalars.
StoredArray getStoredArray(Value allocation);

/// Whether `element` is a vector that memory holds only as its scalars.
bool isStoredAsScalars(Type element);

/// The scalar type that an array of bytes is viewed as. It is null unless the
/// array is used only through `memref.view`, with scalars of one width.
Type getViewedElement(Value allocation);

/// Whether the type of `memref` places it in workgroup memory.
bool isInWorkgroup(Value memref);

/// `memref` without the casts that lead to it.
Value skipMemRefCasts(Value memref);

/// The memory that `user` may reach through `memref`, which is followed through
/// views and calls. `Default` stands for a buffer.
llvm::SmallVector<MemorySpace, 2> findMemorySpaces(Value memref,
                                                   Operation *user);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_READERS_MLIR_ALLOCATIONS_H
