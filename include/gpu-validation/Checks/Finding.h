//===- Finding.h - What a check found -------------------------------------===//

#ifndef GPU_VALIDATION_CHECKS_FINDING_H
#define GPU_VALIDATION_CHECKS_FINDING_H

#include "gpu-validation/Support/Proof.h"
#include "gpu-validation/Support/Rule.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace mlir::gpu_validation {

enum class Severity : uint8_t { Remark, Warning, Error };
enum class Verdict : uint8_t { Pass, Undecided, Fail };

llvm::StringRef getName(Severity severity);
llvm::StringRef getName(Verdict verdict);

/// A place in the input. A line of zero is unknown, as in a binary without
/// debug information, where `name` says what is meant instead.
struct SourceLocation {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;
  std::string name;
};

struct Note {
  SourceLocation location;
  std::string message;
};

/// Nothing, a number, or a size with three axes.
using Figure = std::variant<std::monostate, int64_t, std::array<int64_t, 3>>;

struct Finding {
  Rule rule;
  Severity severity = Severity::Error;
  /// The finding rests on something unknown.
  bool undecided = false;
  std::string message;
  SourceLocation location;
  std::vector<Note> notes;

  /// These are absent or empty where they do not apply.
  std::optional<unsigned> axis;
  Figure actual;
  Figure limit;
  std::string feature;
  std::string vuid;
  /// The field of the device that `limit` is, and what it counts:
  /// "maxPushConstantsSize" and "bytes of push constants".
  std::string limitName = {};
  std::string unit = {};

  /// Identifies the finding from one run to the next, also after its line has
  /// moved. The driver fills in these two.
  std::string fingerprint = {};
  bool isInBaseline = false;
};

/// What a kernel needs of any device. What is unknown is absent.
struct Requirements {
  struct Binding {
    uint32_t set = 0;
    uint32_t binding = 0;
    std::string kind;
    std::string name;
  };

  std::array<std::optional<int64_t>, 3> workgroupSize;
  std::optional<int64_t> invocations;
  std::optional<int64_t> workgroupMemoryBytes;
  std::optional<int64_t> pushConstantBytes;
  /// `VkSubgroupFeatureFlags`.
  uint32_t subgroupFeatureMask = 0;
  std::vector<std::string> features;
  std::vector<Binding> bindings;
};

/// Something that the proof of a property rests on, or that stands in its way.
struct Caveat {
  Property property;
  std::string message;
  SourceLocation location;
};

/// The macros and the specialization constants that a file is checked with.
struct Variant {
  using Values = std::vector<std::pair<std::string, std::string>>;

  bool empty() const { return defines.empty() && spec.empty(); }
  bool operator==(const Variant &other) const {
    return defines == other.defines && spec == other.spec;
  }

  Values defines;
  Values spec;
};

/// The outcome of checking one kernel against one device.
struct Result {
  std::string file;
  /// Empty for a module with no symbol.
  std::string module;
  /// Absent for findings that belong to no kernel.
  std::optional<std::string> kernel;
  std::string stage;
  std::string device;
  Verdict verdict = Verdict::Pass;
  Requirements requirements;
  /// The subgroup size that the host must require for the verdict to hold.
  std::optional<uint32_t> requiredSubgroupSize;

  /// In source order.
  std::vector<Finding> findings;

  /// Present for a compute kernel, if the rules of the memory family ran.
  std::optional<Proofs> proofs = {};
  /// What the host must keep, such as "'entries' is at most 256".
  std::vector<Caveat> conditions = {};
  /// Why a property is unproved.
  std::vector<Caveat> gaps = {};

  /// The driver fills in the rest.
  Variant variant = {};
  /// The `one-of` group in which the variant is an alternative, if any.
  std::string group = {};
  /// The device does not use this variant, so its findings do not count.
  bool isPassedOver = false;
  /// The position of the device among those of the run.
  unsigned deviceIndex = 0;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_CHECKS_FINDING_H
