//===- Finding.h - The findings of one kernel on one device ---------------===//

#ifndef GPU_VALIDATION_CHECKS_FINDING_H
#define GPU_VALIDATION_CHECKS_FINDING_H

#include "gpu-validation/Kernel/Finding.h"

#include <map>

namespace mlir::gpu_validation {

enum class Verdict : uint8_t { Pass, Undecided, Fail };
llvm::StringRef getName(Verdict verdict);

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
  /// The subgroup sizes at which it was judged, as a mask.
  uint32_t subgroupSizes = 0;

  /// In source order.
  std::vector<Finding> findings;

  /// Present for a compute kernel, if the rules of the memory family ran.
  std::optional<Proofs> proofs = {};
  /// What the host must keep, such as "'entries' is at most 256".
  std::vector<Caveat> conditions = {};
  /// Why a property is unproved.
  std::vector<Caveat> gaps = {};
  /// What was stated of this kernel's host, on which the proofs rest too. It is
  /// absent in the report of release 0.1.
  std::optional<std::vector<Formula>> statements = {};
  /// The type of each host value in those formulas, such as "u32".
  std::map<std::string, std::string> valueTypes = {};

  /// The driver fills in the rest.
  Variant variant = {};
  /// The `one-of` group in which the variant is an alternative, if any.
  std::string group = {};
  /// The device does not use this variant, so its findings do not count.
  bool isPassedOver = false;
  /// The position of the device among those of the run.
  unsigned deviceIndex = 0;
  /// Identifies the kernel, its variant and its device from one run to the
  /// next.
  std::string fingerprint = {};
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_CHECKS_FINDING_H
