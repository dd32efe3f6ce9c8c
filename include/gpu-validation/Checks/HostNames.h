//===- HostNames.h - What assumptions may name ----------------------------===//

#ifndef GPU_VALIDATION_CHECKS_HOSTNAMES_H
#define GPU_VALIDATION_CHECKS_HOSTNAMES_H

#include "gpu-validation/Checks/HostScope.h"

#include <set>

namespace mlir::gpu_validation {

/// The host values and the buffers of all the kernels of a run. It holds no IR.
class HostNames {
public:
  HostNames() = default;
  /// `inForce` has all that is stated of these kernels.
  HostNames(ArrayRef<Kernel> kernels, const Assumptions &inForce);
  void append(const HostNames &other);

  /// Fails if an assumption names nothing, or does not fit the type of
  /// something that it names, or if those in force cannot all hold.
  llvm::Error verify(const Assumptions &assumptions) const;

  /// For `Kernel/Archive.h`. The binding fails if it misses a field.
  template <typename Self>
  static auto getFields(Self &self) {
    auto &[values, buffers, names, applied, conflict, hasStoredImport] = self;
    return std::tie(values, buffers, names, applied, conflict, hasStoredImport);
  }

private:
  struct IntegerName {
    std::string name;
    /// The numbers that its type holds.
    int64_t low;
    int64_t high;

    bool operator<(const IntegerName &other) const {
      return std::tie(name, low, high) <
             std::tie(other.name, other.low, other.high);
    }
  };
  llvm::Error verifyValue(const Assumption &assumption) const;
  llvm::Error verifyClaim(const Formula &claim, StringRef spelling) const;
  void addRelations(const Kernel &kernel, const Assumptions &inForce);

  std::set<IntegerName> values;
  std::set<std::string> buffers;
  /// What a formula may name, and the claims whose names one kernel all has.
  std::set<HostScope::Name> names;
  std::set<std::string> applied;
  /// The first message about relations that cannot all hold.
  std::string conflict;
  bool hasStoredImport = false;
};

/// Verifies `assumptions` for a run that has only these `kernels`.
llvm::Error verifyAssumptions(const Assumptions &assumptions,
                              ArrayRef<Kernel> kernels);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_CHECKS_HOSTNAMES_H
