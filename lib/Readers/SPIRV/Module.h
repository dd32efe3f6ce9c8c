//===- Module.h - A binary, ready to be described -------------------------===//

#ifndef GPU_VALIDATION_LIB_READERS_SPIRV_MODULE_H
#define GPU_VALIDATION_LIB_READERS_SPIRV_MODULE_H

#include "Types.h"

namespace mlir::gpu_validation::spirv_reader {

/// A binary with its constants specialized and its types measured. The
/// virtual methods say how messages speak of it.
class Module {
public:
  Module(std::shared_ptr<const Binary> parsed, MLIRContext &context)
      : binary(*parsed), parsed(std::move(parsed)), context(context) {}
  Module(const Module &) = delete;
  virtual ~Module() = default;

  llvm::Error specialize(StringRef file, Specializer &specializer);

  /// The source line of `instruction`, if the binary has debug information, and
  /// otherwise the name of its variable or function.
  virtual Location locate(const Instruction &instruction) const;
  /// The same, but `otherwise` for a type, a mode or the like, which has no
  /// place.
  virtual Location locateOr(const Instruction &instruction,
                            Location otherwise) const;
  /// The name of the operation in single quotes.
  virtual std::string quote(const Instruction &instruction) const {
    return spirv_reader::quote(instruction.opcode);
  }
  /// Empty if the result has no name.
  virtual StringRef getName(const Instruction &instruction) const {
    return binary.getName(instruction.result);
  }
  /// The source line of `instruction` if there is one, and otherwise `name`.
  Location locate(const Instruction &instruction, const Twine &name) const;
  /// The function's name, or its id if it has none.
  std::string getFunctionName(const Function &function) const;
  /// The variable's name, or that of its block if it has none.
  StringRef getVariableName(const Instruction &variable) const;

  const Binary &binary;
  Constants constants{binary};
  Types types{binary, constants};
  /// The constant that is decorated as the `WorkgroupSize` builtin, or 0.
  Id workgroupSizeConstant = 0;
  /// Whether it declares `SubgroupBallotKHR`, which is older than the classes
  /// of subgroup operations and enables some of the same builtins.
  bool declaresSubgroupBallotKHR = false;

private:
  LocationAttr findLine(const Instruction &instruction) const;
  LocationAttr getLine(Id file, uint64_t line, uint64_t column) const;

  /// Owns `binary`, which the variants of a file share.
  std::shared_ptr<const Binary> parsed;
  MLIRContext &context;
  LocationAttr fileLocation;
  /// The `DebugGlobalVariable` of each variable that has one.
  DenseMap<uint64_t, const Instruction *> debugVariables;
};

} // namespace mlir::gpu_validation::spirv_reader

#endif // GPU_VALIDATION_LIB_READERS_SPIRV_MODULE_H
