//===- BinaryTypes.h - A binary's types, for reading its code -------------===//

#ifndef GPU_VALIDATION_LIB_READERS_SPIRV_BEHAVIOUR_BINARYTYPES_H
#define GPU_VALIDATION_LIB_READERS_SPIRV_BEHAVIOUR_BINARYTYPES_H

#include "Readers/SPIRV/Instructions/SPIRVTranslator.h"
#include "Readers/SPIRV/Module.h"

namespace mlir::gpu_validation::spirv_reader {

class BinaryTypes {
public:
  explicit BinaryTypes(const Module &module);

  /// It is void if `type` is no type.
  const readers::DataType &get(Id type) const;
  /// Describes an `OpVariable` or an `OpUntypedVariableKHR`.
  readers::SPIRVVariable describe(const Instruction &variable) const;
  /// The id of a variable's initializer, or 0.
  static Id getInitializer(const Instruction &variable);

private:
  const readers::DataType &convert(const Instruction &type);
  const readers::DataType &convertStruct(const Instruction &type);
  const readers::DataType &convertMatrix(const Instruction &type);
  uint64_t getLength(Id constant) const;
  bool hasDecoration(Id variable, Id block, spv::Decoration kind) const;

  const Module &module;
  const Binary &binary;
  readers::DataTypes types;
  /// By the position of the type's instruction.
  std::vector<const readers::DataType *> converted;
  /// By struct and member.
  DenseMap<std::pair<uint64_t, uint64_t>, StringRef> memberNames;
};

} // namespace mlir::gpu_validation::spirv_reader

#endif // GPU_VALIDATION_LIB_READERS_SPIRV_BEHAVIOUR_BINARYTYPES_H
