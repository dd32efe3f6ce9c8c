//===- Specialization.h - The user's values for constants -----------------===//

#ifndef GPU_VALIDATION_SUPPORT_SPECIALIZATION_H
#define GPU_VALIDATION_SUPPORT_SPECIALIZATION_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <map>
#include <string>
#include <vector>

namespace mlir::gpu_validation {

/// Values for specialization constants and overrides, as the user wrote them,
/// keyed by number or name.
using Specialization = std::map<std::string, std::string>;

/// Reads `ID=VALUE` settings, of which the last for each key holds. An error
/// says that they came from `option`.
llvm::Expected<Specialization>
parseSpecialization(llvm::ArrayRef<std::string> settings,
                    llvm::StringRef option);

/// Which integers of a width are values of a type. A signless type, as MLIR
/// has, takes those of both signs.
enum class Signedness : uint8_t { Signed, Unsigned, Signless };

/// These read one value of a specialization. The message of an error names what
/// they take, such as "true or false".
llvm::Expected<bool> parseBoolValue(llvm::StringRef text);
llvm::Expected<double> parseFloatValue(llvm::StringRef text);
/// Takes decimal or `0x` digits, and a suffix `u` or `i`. The result is in
/// two's complement. `width` is from 1 to 64.
llvm::Expected<uint64_t> parseIntegerValue(llvm::StringRef text, unsigned width,
                                           Signedness signedness);

/// The keys whose value is `subgroup-size`, which stands for each subgroup size
/// of the device in turn.
std::vector<std::string> getSubgroupSizeKeys(const Specialization &values);

/// What specializing one or more inputs found in them.
struct FoundConstants {
  void append(const FoundConstants &other);
  /// Fails if a key of `values`, which came from `option`, named no constant.
  llvm::Error verifyKeys(const Specialization &values,
                         llvm::StringRef option) const;

  /// The keys of the specialization that named a constant.
  std::vector<std::string> usedKeys;
  /// All the constants, as messages show them: "ROWS (id 0)".
  std::vector<std::string> labels;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_SUPPORT_SPECIALIZATION_H
