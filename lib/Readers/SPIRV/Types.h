//===- Types.h - The sizes of a binary's types ----------------------------===//

#ifndef GPU_VALIDATION_LIB_READERS_SPIRV_TYPES_H
#define GPU_VALIDATION_LIB_READERS_SPIRV_TYPES_H

#include "Constants.h"

namespace mlir::gpu_validation::spirv_reader {

struct TypeFacts {
  vulkan::MemoryLayout layout;
  /// The size by the offsets and strides that the binary states. A runtime
  /// array counts as empty.
  Quantity explicitBytes;
  /// For an array, or an array of arrays, the innermost element type and how
  /// many there are. For another type, itself and 1.
  Id element = 0;
  Quantity elementCount = 1;
  /// How many values the hazard analysis keeps for one of this type, and
  /// whether they are those of its parts or a single one for the whole.
  unsigned cellCount = 1;
  bool isSplit = false;
};

class Types {
public:
  Types(const Binary &binary, const Constants &constants)
      : binary(binary), constants(constants) {}

  /// Measures every type, once the constants are specialized.
  void measure();
  /// A type that the reader does not know has an unknown size.
  const TypeFacts &get(Id type) const;

  /// The type of part `index` of a composite.
  Id getPartType(Id type, uint64_t index) const;
  /// Where the cells of part `index` start, if `type` is split and has one.
  std::optional<unsigned> getCellOffset(Id type, uint64_t index) const;

private:
  TypeFacts measure(const Instruction &type) const;
  TypeFacts measureSequence(const Instruction &type) const;
  TypeFacts measureStruct(const Instruction &type) const;
  Quantity getLength(const Instruction &type) const;
  Quantity getMemberBytes(const Instruction &type, uint32_t member) const;

  const Binary &binary;
  const Constants &constants;
  /// The first stands for every unknown type.
  std::vector<TypeFacts> facts = {TypeFacts()};
  /// The index in `facts`, by the position of the type's instruction.
  std::vector<uint32_t> slots;
};

} // namespace mlir::gpu_validation::spirv_reader

#endif // GPU_VALIDATION_LIB_READERS_SPIRV_TYPES_H
