//===- ParseMLIR.h - Reading MLIR text and bytecode -----------------------===//

#ifndef GPU_VALIDATION_LIB_TOOLING_INPUT_PARSEMLIR_H
#define GPU_VALIDATION_LIB_TOOLING_INPUT_PARSEMLIR_H

#include "gpu-validation/Tooling/Loader.h"

namespace mlir::gpu_validation {

/// A context without threads, for an input that may use `dialects`.
std::unique_ptr<MLIRContext> createContext(const DialectRegistry &dialects);

/// Lets a context that was made without threads use those of `pool`.
inline void enableThreads(MLIRContext &context,
                          llvm::ThreadPoolInterface &pool) {
  if (pool.getMaxConcurrency() > 1)
    context.setThreadPool(pool);
}

/// Reads and verifies MLIR text or bytecode into the context of `input`, and
/// then enables its threads, if there is a `pool`: they would slow the parser,
/// which uses one. Damaged bytecode can crash it.
llvm::Error parseMLIR(const Source &source, llvm::ThreadPoolInterface *pool,
                      ParsedSource &input);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_TOOLING_INPUT_PARSEMLIR_H
