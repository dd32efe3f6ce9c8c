//===- Inventory.h - Entry points and hosts in a module -------------------===//

#ifndef GPU_VALIDATION_LIB_READERS_MLIR_INVENTORY_H
#define GPU_VALIDATION_LIB_READERS_MLIR_INVENTORY_H

#include "HostRanges.h"
#include "gpu-validation/Readers/MLIR/Kernels.h"

namespace mlir::gpu_validation {

/// What a walk over everything but device functions finds.
struct Inventory {
  /// With their declared sizes, but no launches or needs of their bodies.
  std::vector<Kernel> kernels;
  /// `gpu.launch_func` and dispatch ops.
  std::vector<Operation *> launches;
  Callers hostCallers;
  std::vector<StrayFinding> faults;
};

Inventory takeInventory(Operation *root, const Policy &policy,
                        SymbolTableCollection &symbols);

/// A kernel for each entry point in the SPIR-V of the `gpu.binary` `op`. Each
/// object of `op` that cannot be checked adds a fault.
std::vector<Kernel> readGPUBinary(Operation *op,
                                  std::vector<StrayFinding> &faults);

/// The kernel that `op` stores, if it is a `gpu_validation.shader`. Its
/// launches and its module's name are left to the caller.
std::optional<Kernel> readStoredShader(Operation *op);

/// The fault of an input at `location` that holds no kernel.
Finding makeNoEntryPointFault(Location location);

/// Gives each kernel of `inventory` its launches.
void addLaunches(Inventory &inventory, SymbolTableCollection &symbols);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_READERS_MLIR_INVENTORY_H
