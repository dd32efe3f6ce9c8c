//===- Types.h - The types that compile, and what they need ---------------===//

#ifndef GPU_VALIDATION_LIB_READERS_MLIR_CATALOG_TYPES_H
#define GPU_VALIDATION_LIB_READERS_MLIR_CATALOG_TYPES_H

#include "OpGroup.h"
#include "mlir/IR/BuiltinTypes.h"

namespace mlir::gpu_validation {

/// Vectors are unrolled, so their size bounds that of the binary.
constexpr int64_t maxVectorElements = 1024;

/// As the source spells it, in quotes.
std::string quote(Type type);

/// For a value that is not a memref. `opaque` admits matrices and SPIR-V types.
Refusal refuseValueType(Type type, bool opaque = false);
/// For a constant of type `index`.
Refusal refuseIndex(const APInt &value);
/// For a table or a vector, whose elements may have that type.
Refusal refuseIndices(DenseElementsAttr values);
/// For the rank, elements, layout and memory space of a memref.
Refusal refuseMemRefType(BaseMemRefType type);
/// For the elements of a buffer or a global.
Refusal refuseWholeElement(Type element);
/// For a memref that a function or an op must set memory aside for.
Refusal refuseAllocation(MemRefType type, ValueRange dynamicSizes = {});

/// Adds the feature that computing with `type`, or with its elements, needs.
void addArithmeticNeeds(Type type, Location location, Needs &needs);
/// The same, but only for the types that need it even to be moved: those of 64
/// bits, and `bf16`.
void addWideTypeNeeds(Type type, Location location, Needs &needs);

/// Adds the features that an allocation needs, and its memory if that is the
/// workgroup's. `identity` tells one workgroup variable from another.
void addAllocationNeeds(Value allocation, bool inWorkgroup,
                        const void *identity, Needs &needs,
                        StringRef name = {});
/// The distance between two elements of an array on CUDA and ROCm.
Quantity getChipBytes(Type element);
/// A workgroup array of `count` elements.
WorkgroupVariable describeWorkgroupArray(Type element, const Quantity &count,
                                         Location location);

/// Adds an allocation to the private variables.
void addPrivateArray(Value allocation, Needs &needs, StringRef function = {});

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_READERS_MLIR_CATALOG_TYPES_H
