//===- Limits.h - Limits on what is read ----------------------------------===//
//
// Each is far above real use. docs/limits.md states them for users.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_READERS_COMMON_LIMITS_H
#define GPU_VALIDATION_LIB_READERS_COMMON_LIMITS_H

#include "gpu-validation/Support/Budget.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"

#include <cstddef>
#include <cstdint>

namespace mlir::gpu_validation {

struct Kernel;

constexpr size_t maxSPIRVBytes = size_t{64} << 20;
constexpr size_t maxWGSLBytes = size_t{4} << 20;
/// SPIR-V's own universal limit.
constexpr uint32_t maxIdBound = 4194303;
/// Of brackets, template lists and unary operators in WGSL.
constexpr unsigned maxNesting = 256;
/// Of the statements, expressions and calls that a WGSL function reaches.
constexpr unsigned maxTreeDepth = 1024;
/// A WGSL body that uses a larger type is not read, so offsets never overflow.
constexpr int64_t maxTypeBytes = int64_t{1} << 48;
/// Specialization constants or overrides in one file.
constexpr unsigned maxConstants = 1024;
/// Facts, over all the entry points of one file.
constexpr size_t maxFacts = 500'000;
/// Of those, the variables in WGSL functions that are listed one by one.
constexpr size_t maxFunctionVariables = 100'000;
/// Steps spent on turning the bodies of a WGSL file into programs.
/// The hazards of the entry points that are then left are unproved.
constexpr size_t maxTranslationSteps = 4'000'000;
/// Steps spent on finding what the entry points of one file reach.
constexpr size_t maxReachSteps = 10'000'000;

/// A name from the input, cut short if it is too long for a message.
llvm::StringRef abbreviate(llvm::StringRef name);

/// An error whose message is "`place`: `message`".
llvm::Error makeError(const llvm::Twine &place, const llvm::Twine &message);

/// Keeps the entry points of one file within `maxFacts` and `maxReachSteps`.
class FileLimits {
public:
  /// `reachSteps` are granted on top of `maxReachSteps`.
  explicit FileLimits(llvm::StringRef file, size_t reachSteps = 0)
      : reach(maxReachSteps + reachSteps), file(file) {}
  /// Counts the facts of `kernel`, and fails if the file is now over a limit.
  llvm::Error admit(const Kernel &kernel);

  Budget reach;

private:
  llvm::StringRef file;
  size_t factCount = 0;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_READERS_COMMON_LIMITS_H
