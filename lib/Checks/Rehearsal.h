//===- Rehearsal.h - One dispatch of the host, run on plain numbers -------===//
//
// The engine's search knows nothing of relations, and its conditions may ask
// for more than the kernel needs. A plain run of a dispatch that keeps the
// relations shows what really happens in it.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_CHECKS_REHEARSAL_H
#define GPU_VALIDATION_LIB_CHECKS_REHEARSAL_H

#include "gpu-validation/Engine/Engine.h"
#include "gpu-validation/Support/Budget.h"
#include "llvm/ADT/BitVector.h"

namespace mlir::gpu_validation {

struct Rehearsal {
  /// The races and overruns that rest on no number but those of the dispatch.
  /// Their witnesses name no values.
  std::vector<Finding> findings;
  /// The properties that held until the run came to its end.
  llvm::SmallVector<Property, 6> kept;
  bool dependsOnSubgroupSize = false;
};

/// Runs the first and the last workgroups of `dispatch`, on buffers of zeros.
/// The `fragileImages` are known not to be robust.
Rehearsal rehearse(const program::Program &program,
                   const engine::Dispatch &dispatch,
                   llvm::ArrayRef<program::ObjectId> fragileImages,
                   Budget &steps);

/// The host values on which the places of `finding` depend, by their ids.
llvm::BitVector findSteeringValues(const program::Program &program,
                                   const Finding &finding);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_CHECKS_REHEARSAL_H
