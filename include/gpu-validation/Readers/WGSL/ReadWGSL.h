//===- ReadWGSL.h - The reader of WGSL ------------------------------------===//

#ifndef GPU_VALIDATION_READERS_WGSL_READWGSL_H
#define GPU_VALIDATION_READERS_WGSL_READWGSL_H

#include "gpu-validation/Readers/Common/ShaderFile.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace mlir::gpu_validation {

/// `text` is UTF-8 with no byte-order mark.
llvm::Expected<ParsedShaders> parseWGSL(llvm::MemoryBufferRef text);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_READERS_WGSL_READWGSL_H
