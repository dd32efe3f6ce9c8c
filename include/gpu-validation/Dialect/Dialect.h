//===- Dialect.h - The gpu_validation dialect -----------------------------===//

#ifndef GPU_VALIDATION_DIALECT_DIALECT_H
#define GPU_VALIDATION_DIALECT_DIALECT_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/SymbolTable.h"

namespace mlir::gpu_validation {
class Device;
} // namespace mlir::gpu_validation

#include "gpu-validation/Dialect/Dialect.h.inc"

#define GET_ATTRDEF_CLASSES
#include "gpu-validation/Dialect/Attributes.h.inc"

#define GET_OP_CLASSES
#include "gpu-validation/Dialect/Ops.h.inc"

#endif // GPU_VALIDATION_DIALECT_DIALECT_H
