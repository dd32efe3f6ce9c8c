//===- Specializer.h - The user's values for a file's constants -----------===//

#ifndef GPU_VALIDATION_LIB_IMPORT_SPECIALIZER_H
#define GPU_VALIDATION_LIB_IMPORT_SPECIALIZER_H

#include "Number.h"
#include "gpu-validation/Import/Import.h"

namespace mlir::gpu_validation::import {

/// An error whose message is "`place`: `message`".
llvm::Error makeError(const Twine &place, const Twine &message);

/// Matches the specialization constants or overrides of one file with the
/// values that the user gave.
class Specializer {
public:
  explicit Specializer(const Specialization &values) : values(values) {}

  /// Registers a constant, which has a name, an id or both, and returns its
  /// index. An error does not say where in the file it arose.
  llvm::Expected<unsigned> declare(StringRef name, std::optional<uint32_t> id);

  bool isSet(unsigned index) const { return constants[index].text; }

  /// The set that holds only this constant.
  static Defaults getDefault(unsigned index);

  /// These read the value of a constant that is set.
  llvm::Expected<bool> readBool(unsigned index) const;
  llvm::Expected<double> readFloat(unsigned index) const;
  /// The result is in two's complement.
  llvm::Expected<uint64_t> readInteger(unsigned index, unsigned width,
                                       bool isSigned) const;

  /// As messages show them: "ROWS (id 0)".
  std::vector<std::string> getNames(const Defaults &defaults) const;
  ImportedShaders finish(OwningOpRef<ModuleOp> module) const;

private:
  llvm::Error refuse(unsigned index, const Twine &expected) const;

  struct Constant {
    std::string label;
    const std::string *text = nullptr;
  };
  const Specialization &values;
  std::vector<Constant> constants;
  std::vector<std::string> usedKeys;
};

} // namespace mlir::gpu_validation::import

#endif // GPU_VALIDATION_LIB_IMPORT_SPECIALIZER_H
