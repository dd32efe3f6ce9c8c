//===- BinaryTypes.h - A binary's types, for reading its code -------------===//

#ifndef GPU_VALIDATION_LIB_READERS_SPIRV_BEHAVIOUR_BINARYTYPES_H
#define GPU_VALIDATION_LIB_READERS_SPIRV_BEHAVIOUR_BINARYTYPES_H

#include "Readers/SPIRV/Module.h"
#include "gpu-validation/Readers/SPIRV/SPIRVTranslator.h"

namespace mlir::gpu_validation::import {

class BinaryTypes {
public:
  explicit BinaryTypes(const Module &module);

  /// It is void if `type` is no type.
  const reading::DataType &get(Id type) const;
  /// Describes an `OpVariable` or an `OpUntypedVariableKHR`.
  reading::SPIRVVariable describe(const Instruction &variable) const;
  /// The id of a variable's initializer, or 0.
  static Id getInitializer(const Instruction &variable);

private:
  const reading::DataType &convert(const Instruction &type);
  const reading::DataType &convertStruct(const Instruction &type);
  const reading::DataType &convertMatrix(const Instruction &type);
  uint64_t getLength(Id constant) const;
  bool hasDecoration(Id variable, Id block, spv::Decoration kind) const;

  const Module &module;
  const Binary &binary;
  reading::DataTypes types;
  /// By the position of the type's instruction.
  std::vector<const reading::DataType *> converted;
  /// By struct and member.
  DenseMap<std::pair<uint64_t, uint64_t>, StringRef> memberNames;
  bool writesImages = false;
};

} // namespace mlir::gpu_validation::import

#endif // GPU_VALIDATION_LIB_READERS_SPIRV_BEHAVIOUR_BINARYTYPES_H
