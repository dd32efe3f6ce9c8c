//===- Server.h - The language server -------------------------------------===//

#ifndef GPU_VALIDATION_SERVER_SERVER_H
#define GPU_VALIDATION_SERVER_SERVER_H

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace mlir::gpu_validation {

/// Speaks the Language Server Protocol on standard input and output, and says
/// whether the client shut it down in order. It forks, so the process must have
/// no other thread.
bool runServer(const DialectRegistry &registry);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_SERVER_SERVER_H
