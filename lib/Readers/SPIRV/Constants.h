//===- Constants.h - A binary's constants after specialization ------------===//

#ifndef GPU_VALIDATION_LIB_READERS_SPIRV_CONSTANTS_H
#define GPU_VALIDATION_LIB_READERS_SPIRV_CONSTANTS_H

#include "Binary.h"
#include "Folding.h"
#include "Readers/Common/Specializer.h"

namespace mlir::gpu_validation::spirv_reader {

/// A scalar constant, or one component of a vector.
struct Scalar {
  Bits bits;
  Defaults defaults;
  /// The division by zero that makes the value unknown, if one does.
  const Instruction *zeroDivision = nullptr;
};

class Constants {
public:
  explicit Constants(const Binary &binary) : binary(binary) {}

  /// Applies the user's values and folds every `OpSpecConstantOp`.
  llvm::Error specialize(Specializer &specializer);

  /// The components of a scalar or vector constant, and otherwise none.
  ArrayRef<Scalar> getComponents(Id id) const;
  /// Unknown if `id` is not a constant or has no such component.
  Scalar get(Id id, size_t component = 0) const;
  /// The same, signed or not as its type is.
  Quantity getNumber(Id id, size_t component = 0) const;
  /// The value of a scope or another enum that is given by a constant.
  template <typename Enum>
  bool is(Id id, Enum value) const {
    return get(id).bits.is(llvm::to_underlying(value));
  }

private:
  using Components = SmallVector<Scalar, 1>;

  llvm::Error declare(Specializer &specializer);
  llvm::Error applyValue(const Instruction &constant, Specializer &specializer,
                         Scalar &scalar) const;
  Components evaluate(const Instruction &constant) const;
  Components evaluateOp(const Instruction &constant, size_t count) const;
  Components extract(Id composite, ArrayRef<uint32_t> indices) const;
  Scalar foldComponent(const Instruction &constant, size_t component) const;

  const Binary &binary;
  /// By the position of the constant's instruction.
  std::vector<Components> values;
  /// The specializer's index for each `SpecId`.
  DenseMap<uint64_t, unsigned> indices;
};

} // namespace mlir::gpu_validation::spirv_reader

#endif // GPU_VALIDATION_LIB_READERS_SPIRV_CONSTANTS_H
