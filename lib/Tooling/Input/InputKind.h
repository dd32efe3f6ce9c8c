//===- InputKind.h - What a file holds ------------------------------------===//

#ifndef GPU_VALIDATION_LIB_TOOLING_INPUT_INPUTKIND_H
#define GPU_VALIDATION_LIB_TOOLING_INPUT_INPUTKIND_H

#include "gpu-validation/Tooling/Source.h"

namespace mlir::gpu_validation {

/// Tells by its content, and failing that by its name, what `text` is. What we
/// cannot read is refused with the way to convert it.
llvm::Expected<Source::Kind> identifyText(llvm::MemoryBufferRef text);

/// MLIR may nest regions, attributes and types this deep.
constexpr unsigned maxMLIRNesting = 1024;

/// Refuses MLIR text on which the parser or the printer would recurse too deep,
/// or whose aliases expand beyond reason.
llvm::Error checkMLIRNesting(llvm::MemoryBufferRef text);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_TOOLING_INPUT_INPUTKIND_H
