//===- Specializer.h - The user's values for a file's constants -----------===//

#ifndef GPU_VALIDATION_LIB_READERS_COMMON_SPECIALIZER_H
#define GPU_VALIDATION_LIB_READERS_COMMON_SPECIALIZER_H

#include "Limits.h"
#include "gpu-validation/Support/Specialization.h"
#include "gpu-validation/Vulkan/MemoryLayout.h"
#include "mlir/IR/Location.h"

#include <set>

namespace mlir::gpu_validation {

/// Such as "the defaults of A (id 0) and B (id 1)".
std::string describe(const Defaults &defaults);

/// The float of IEEE 754 that has these bits, in the fewest digits that give it
/// again.
std::string spellFloat(uint64_t bits, unsigned width);

/// Matches the specialization constants or overrides of one file with the
/// values that the user gave.
class Specializer {
public:
  explicit Specializer(const Specialization &values) : values(values) {}

  /// Registers a constant, which has a name, an id or both, and returns its
  /// index. An error does not say where in the file it arose.
  llvm::Expected<unsigned> declare(StringRef name, std::optional<uint32_t> id);

  bool isSet(unsigned index) const { return texts[index]; }

  /// Notes the default of a constant that is not set, and returns the set that
  /// holds only this constant. A float gives its bits and their number.
  Defaults keepDefault(unsigned index, int64_t value, unsigned floatWidth = 0);

  /// These read the value of a constant that is set.
  llvm::Expected<bool> readBool(unsigned index) const;
  llvm::Expected<double> readFloat(unsigned index) const;
  /// The result is in two's complement.
  llvm::Expected<uint64_t> readInteger(unsigned index, unsigned width,
                                       Signedness signedness) const;
  llvm::Expected<uint64_t> readInteger(unsigned index, unsigned width,
                                       bool isSigned) const {
    return readInteger(index, width,
                       isSigned ? Signedness::Signed : Signedness::Unsigned);
  }

  FoundConstants getConstants() const;

private:
  /// Words an error of the parser as one about this constant.
  template <typename Value>
  llvm::Expected<Value> explain(unsigned index,
                                llvm::Expected<Value> value) const;

  const Specialization &values;
  std::shared_ptr<Defaults::List> constants =
      std::make_shared<Defaults::List>();
  /// The value of each constant that is set.
  std::vector<const std::string *> texts;
  std::vector<std::string> usedKeys;
  std::set<unsigned> withDefaults;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_READERS_COMMON_SPECIALIZER_H
