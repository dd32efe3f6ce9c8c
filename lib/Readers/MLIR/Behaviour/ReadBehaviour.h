//===- ReadBehaviour.h - MLIR kernels as programs -------------------------===//

#ifndef GPU_VALIDATION_LIB_READERS_MLIR_BEHAVIOUR_READBEHAVIOUR_H
#define GPU_VALIDATION_LIB_READERS_MLIR_BEHAVIOUR_READBEHAVIOUR_H

#include "gpu-validation/Kernel/Kernel.h"

namespace mlir {
class SymbolTableCollection;
} // namespace mlir

namespace mlir::gpu_validation {

class ModuleFacts;
struct Policy;

/// Reads the kernels of one module, on any number of threads at once.
class BehaviourReader {
public:
  /// `symbols` is safe to use from several threads.
  BehaviourReader(SymbolTableCollection &symbols, const Policy &policy,
                  size_t kernelCount);
  ~BehaviourReader();

  /// Null if the kernel has no body. Its arguments and launches must be known.
  std::shared_ptr<const Behaviour> read(const Kernel &kernel);

private:
  std::unique_ptr<ModuleFacts> facts;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_READERS_MLIR_BEHAVIOUR_READBEHAVIOUR_H
