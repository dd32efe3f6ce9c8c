//===- Driver.h - The gpu-validate command --------------------------------===//

#ifndef GPU_VALIDATION_DRIVER_DRIVER_H
#define GPU_VALIDATION_DRIVER_DRIVER_H

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace mlir::gpu_validation {

/// Adds all of upstream's dialects. Only those that a file uses are loaded.
void registerInputDialects(DialectRegistry &registry);

/// Runs `gpu-validate`, reading MLIR in the dialects of `registry`, and returns
/// its exit status.
int runDriver(int argc, char **argv, const DialectRegistry &registry);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_DRIVER_DRIVER_H
