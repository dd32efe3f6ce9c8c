//===- Import.h - Shaders as shader ops -----------------------------------===//

#ifndef GPU_VALIDATION_READERS_COMMON_IMPORT_H
#define GPU_VALIDATION_READERS_COMMON_IMPORT_H

#include "gpu-validation/Kernel/Behaviours.h"
#include "gpu-validation/Support/Specialization.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace mlir::gpu_validation {

struct ImportedShaders {
  /// One `gpu_validation.shader` for each entry point.
  OwningOpRef<ModuleOp> module;
  FoundConstants constants;
  /// What each shader does. Pass it on in `AnalysisOptions`.
  Behaviours behaviours = Behaviours();
};

/// Whether `bytes` start with SPIR-V's magic number, in either byte order.
bool isSPIRV(StringRef bytes);

/// These may run on several threads with one context, in which the dialect must
/// be loaded. An error's message starts with the place in the file.
llvm::Expected<ImportedShaders>
importSPIRV(llvm::MemoryBufferRef binary, const Specialization &specialization,
            MLIRContext &context);
/// `text` is UTF-8 with no byte-order mark.
llvm::Expected<ImportedShaders> importWGSL(llvm::MemoryBufferRef text,
                                           const Specialization &specialization,
                                           MLIRContext &context);

/// A parsed file, which gives its shaders for any values of its constants.
/// Several threads may call it at once. The file's bytes must outlive it.
using ParsedShaders = std::function<llvm::Expected<ImportedShaders>(
    const Specialization &, MLIRContext &)>;
llvm::Expected<ParsedShaders> parseSPIRV(llvm::MemoryBufferRef buffer);
llvm::Expected<ParsedShaders> parseWGSL(llvm::MemoryBufferRef text);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_READERS_COMMON_IMPORT_H
