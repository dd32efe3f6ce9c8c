//===- ReadSPIRV.h - The reader of SPIR-V binaries ------------------------===//

#ifndef GPU_VALIDATION_READERS_SPIRV_READSPIRV_H
#define GPU_VALIDATION_READERS_SPIRV_READSPIRV_H

#include "gpu-validation/Readers/Common/ShaderFile.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace mlir::gpu_validation {

/// Whether `bytes` start with SPIR-V's magic number, in either byte order.
bool isSPIRV(StringRef bytes);

llvm::Expected<ParsedShaders> parseSPIRV(llvm::MemoryBufferRef buffer);
/// Parses a binary, and reads it with the defaults of its constants.
llvm::Expected<ShaderFile> readSPIRV(llvm::MemoryBufferRef buffer,
                                     MLIRContext &context);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_READERS_SPIRV_READSPIRV_H
