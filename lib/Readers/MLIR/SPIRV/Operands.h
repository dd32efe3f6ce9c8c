//===- Operands.h - The numbers behind spirv ops --------------------------===//

#ifndef GPU_VALIDATION_LIB_READERS_MLIR_SPIRV_OPERANDS_H
#define GPU_VALIDATION_LIB_READERS_MLIR_SPIRV_OPERANDS_H

#include "mlir/IR/Operation.h"

namespace mlir::gpu_validation {

/// The opcode of an op of the spirv dialect, and its number in GLSL.std.450.
/// Each is zero if there is none.
std::pair<uint32_t, uint32_t> getSPIRVOpcode(OperationName name);

/// The number of the enumerator in an attribute of `op`, if it has that.
template <typename Attr>
std::optional<uint32_t> getEnumerator(Operation *op, StringRef name) {
  if (auto attribute = dyn_cast_if_present<Attr>(
          op->getInherentAttr(name).value_or(nullptr)))
    return llvm::to_underlying(attribute.getValue());
  return std::nullopt;
}

/// The attributes that are ids in a binary, in their order.
SmallVector<uint32_t> getScopesAndSemantics(Operation *op);
/// How many of the op's operands come before those ids.
size_t getScopePosition(Operation *op);
/// The attributes that are literals in a binary, but for memory operands.
SmallVector<uint32_t> getLiterals(Operation *op);
/// The number of the builtin that a `spirv.GlobalVariable` is.
std::optional<uint32_t> getSPIRVBuiltIn(Operation *global);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_READERS_MLIR_SPIRV_OPERANDS_H
