//===- Types.h - WGSL's types and their sizes -----------------------------===//

#ifndef GPU_VALIDATION_LIB_READERS_WGSL_TYPES_H
#define GPU_VALIDATION_LIB_READERS_WGSL_TYPES_H

#include "Tree.h"
#include "llvm/Support/Allocator.h"

namespace mlir::gpu_validation::wgsl {

/// A member of a struct, before it has an offset.
struct MemberDeclaration {
  StringRef name;
  const DataType *type;
  /// That of its type, as `@align` and `@size` change it.
  vulkan::MemoryLayout layout = type->layout;
  StringRef builtIn = {};
};

/// Makes and owns types. Equal ones are one object, unless they have a length
/// that rests on a default or is unknown.
class TypeTable {
public:
  /// `None` gives a type that is not usable. It stands for an element that is
  /// left to be inferred, or that could not be worked out.
  const DataType *getScalar(ScalarType scalar);
  /// A length of 1 gives the scalar.
  const DataType *getVector(ScalarType scalar, int64_t length);
  const DataType *getMatrix(ScalarType scalar, int64_t columns, int64_t rows);
  /// With no `length`, these are runtime-sized.
  const DataType *getArray(const DataType *element,
                           const std::optional<Quantity> &length);
  const DataType *getBuffer(const std::optional<Quantity> &length);
  const DataType *getDescriptorArray(const DataType *element,
                                     const std::optional<Quantity> &length);
  const DataType *getPointer(AddressSpace space, const DataType *element);
  /// Null unless `name` is that of a texture or a sampler.
  const DataType *getHandle(StringRef name, ScalarType texel, bool isReadWrite);
  const DataType *getSubgroupMatrix(StringRef name, const DataType *element,
                                    int64_t columns, int64_t rows,
                                    bool holdsBytes = false);
  const DataType *makeStruct(StringRef name,
                             ArrayRef<MemberDeclaration> members);
  /// The result of `frexp`, `modf` or `atomicCompareExchangeWeak` for `value`.
  const DataType *getResultStruct(StringRef function, const DataType *value);

  /// The type of the same shape that holds `scalar`. If there is none, `type`.
  const DataType *withScalar(const DataType *type, ScalarType scalar);

private:
  const DataType *add(DataType type);
  const DataType *intern(DataType type, int64_t number);
  const DataType *getList(DataType::Kind kind, const DataType *element,
                          const std::optional<Quantity> &length);

  llvm::SpecificBumpPtrAllocator<DataType> allocator;
  /// By kind, element, name, and a number that tells the rest apart.
  DenseMap<std::tuple<DataType::Kind, const DataType *, StringRef, int64_t>,
           const DataType *>
      interned;
  /// The scalars and vectors, which are asked for all the time.
  const DataType *vectors[static_cast<size_t>(ScalarType::F64) + 1][4] = {};
};

/// Whether a value of type `from` can stand where one of type `to` is needed.
bool isCompatible(const DataType *from, const DataType *to);
/// As WGSL spells it, for messages.
std::string describe(const DataType *type);
/// The scalar type of this name, or `None`.
ScalarType findScalar(StringRef name);

} // namespace mlir::gpu_validation::wgsl

#endif // GPU_VALIDATION_LIB_READERS_WGSL_TYPES_H
