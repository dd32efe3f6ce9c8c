//===- Slice.h - The part of a program that most proofs need ----*- C++ -*-===//

#ifndef GPU_VALIDATION_LIB_ENGINE_RUN_SLICE_H
#define GPU_VALIDATION_LIB_ENGINE_RUN_SLICE_H

#include "gpu-validation/Kernel/Program.h"
#include "llvm/ADT/BitVector.h"

namespace mlir::gpu_validation::engine {

class Survey;

class Slice {
public:
  Slice() = default;
  explicit Slice(const Survey &survey);

  /// The nodes that addresses, barriers, lanes and divisors depend on.
  const llvm::BitVector &getCore() const { return core; }
  /// Whether `node` is in the core, or gives a value that the slice reads back
  /// from workgroup memory. A witness needs those too.
  bool contains(program::NodeId node) const { return nodes[node]; }
  /// Whether the slice has what is stored in `object`.
  bool follows(program::ObjectId object) const { return followed[object]; }
  /// Whether the slice has each use of what the access `read` gives.
  bool hasAllUses(const Survey &survey, program::NodeId read);

private:
  void add(const Survey &survey, llvm::SmallVector<program::NodeId> pending,
           bool followsWorkgroup);
  void findEscapes(const Survey &survey);

  llvm::BitVector core, nodes, followed;
  /// The values that reach something outside the slice. It is filled on demand.
  llvm::BitVector escapes;
};

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_RUN_SLICE_H
