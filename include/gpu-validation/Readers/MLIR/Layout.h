//===- Layout.h - How values lie in memory --------------------------------===//
//
// The facts that `check` counts with and `compile` builds from, so that the two
// cannot disagree.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_READERS_MLIR_LAYOUT_H
#define GPU_VALIDATION_READERS_MLIR_LAYOUT_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/ValueRange.h"

namespace mlir::gpu_validation {

/// The width of `index`.
constexpr unsigned indexBits = 32;

enum class MemorySpace : uint8_t {
  /// A buffer, unless an allocation or a global says otherwise.
  Default,
  Workgroup,
  /// Memory of one invocation.
  Private,
  Unsupported,
};

/// Knows the gpu dialect's spaces, SPIR-V's storage classes and their numbers.
MemorySpace getMemorySpace(BaseMemRefType type);

/// The width of a scalar or of a vector's elements, or 0 for any other type.
unsigned getScalarBits(Type type);

/// Whether `type` is `bf16`, or a vector of it. SPIR-V moves and converts such
/// values, but has no arithmetic on them.
bool isBrainFloat(Type type);

/// Whether SPIR-V has `type` as a vector: one dimension of 2 to 4 elements.
bool isNativeVector(Type type);

/// The distance between two elements of a buffer. An `i1` takes a byte, and a
/// vector of three as much as one of four.
int64_t getStrideBytes(Type element);

/// The type in which a host passes a scalar argument: `i32` for `i1` and
/// `index`.
Type getHostType(Type scalar);

/// How many elements lie between the start of the memory and the end of a
/// memref, or nullopt if its type and `dynamicSizes` do not say. Saturates.
std::optional<int64_t> getSpan(MemRefType type, ValueRange dynamicSizes = {});

/// The number that `size` is: a constant, or a `memref.dim` of a memref whose
/// type gave that size before a cast.
std::optional<int64_t> getStaticSize(Value size);

/// The elements of a dense or sparse constant, or of a resource whose data is
/// present. It is null for any other attribute.
DenseElementsAttr getDenseElements(Attribute constant);

/// `value` without the index casts that lead to it.
Value skipIndexCasts(Value value);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_READERS_MLIR_LAYOUT_H
