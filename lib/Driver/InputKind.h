//===- InputKind.h - What a file holds ------------------------------------===//

#ifndef GPU_VALIDATION_LIB_DRIVER_INPUTKIND_H
#define GPU_VALIDATION_LIB_DRIVER_INPUTKIND_H

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace mlir::gpu_validation {

enum class TextKind : uint8_t { MLIR, WGSL };

/// Tells by its content, and failing that by its name, what `text` is. What we
/// cannot read is refused with the way to convert it.
llvm::Expected<TextKind> identifyText(llvm::MemoryBufferRef text);

/// MLIR may nest regions, attributes and types this deep.
constexpr unsigned maxMLIRNesting = 1024;

/// Refuses MLIR text on which the parser or the printer would recurse too deep,
/// or whose aliases expand beyond reason.
llvm::Error checkMLIRNesting(llvm::MemoryBufferRef text);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_DRIVER_INPUTKIND_H
