//===- EntryReader.h - One entry point of a binary as a program -----------===//

#ifndef GPU_VALIDATION_LIB_READERS_SPIRV_BEHAVIOUR_ENTRYREADER_H
#define GPU_VALIDATION_LIB_READERS_SPIRV_BEHAVIOUR_ENTRYREADER_H

#include "BinaryCode.h"
#include "gpu-validation/Kernel/Behaviour.h"

namespace mlir::gpu_validation::spirv_reader {

/// Translates what lies at module scope, and holds what the functions share.
class EntryReader {
public:
  explicit EntryReader(const BinaryCode &code);
  program::Program read(const EntryPoint &entry) &&;

  /// The value of a module-scope variable or constant.
  const readers::Term &getGlobal(Id id);
  /// Emits the division by zero that a specialization constant holds, if any.
  void checkDivisions(Id constant);
  /// Makes a variable at its own place.
  readers::Term declare(const Instruction &variable);

  const BinaryCode &code;
  const Binary &binary;
  program::Builder builder;
  readers::SPIRVTranslator translator{builder};
  readers::Inliner inliner{builder, code.entryCount};
  /// A call that was not followed may write the module's private variables.
  bool exposesGlobals = false;

private:
  void declareGlobal(const Instruction &variable);
  program::NodeId getConstant(const Scalar &scalar, unsigned width);
  void appendConstant(Id id, unsigned depth, readers::Scalars &scalars);

  /// By the position of the instruction, where they do not move.
  std::vector<std::optional<readers::Term>> globals;
};

/// What `entry` does, or null if it is recursive. `code` is that of `module`.
std::shared_ptr<const Behaviour>
readBehaviour(std::shared_ptr<const Module> module, BinaryCode &code,
              const EntryPoint &entry);

/// Emits the body of `function`, and returns its result. In FunctionReader.cpp.
readers::Term readFunction(EntryReader &reader, const FunctionCode &function,
                           ArrayRef<readers::Term> arguments);

} // namespace mlir::gpu_validation::spirv_reader

#endif // GPU_VALIDATION_LIB_READERS_SPIRV_BEHAVIOUR_ENTRYREADER_H
