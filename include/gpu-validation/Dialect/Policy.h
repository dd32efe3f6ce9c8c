//===- Policy.h - A project's own rules -----------------------------------===//

#ifndef GPU_VALIDATION_DIALECT_POLICY_H
#define GPU_VALIDATION_DIALECT_POLICY_H

#include "gpu-validation/Dialect/OpMeaning.h"

#include <string>
#include <vector>

namespace mlir {
class Operation;
} // namespace mlir

namespace mlir::gpu_validation {

/// The contents of a `#gpu_validation.policy`, or of the flags that mirror it.
struct Policy {
  /// Helpers have at most one result and no `gpu.*` op.
  bool strictHelpers = false;
  /// Op names, or `dialect.*`. Denying wins over allowing.
  std::vector<std::string> allowedOps;
  std::vector<std::string> deniedOps;
  std::vector<std::string> reservedLabels;
  std::vector<std::string> reservedSuffixes;
  /// Rule ids whose findings are dropped, and whose warnings become errors.
  /// `RULE@KERNEL` speaks of one kernel.
  std::vector<std::string> silencedRules;
  std::vector<std::string> raisedRules;
  /// Each is `OP=MEANING`, and allows that op too.
  std::vector<std::string> describedOps = {};

  void merge(const Policy &other);
  bool allows(llvm::StringRef opName) const;
  bool denies(llvm::StringRef opName) const;
  /// A description of this very op wins over one of its dialect.
  std::optional<OpMeaning> getMeaning(llvm::StringRef opName) const;
  /// Whether it says anything of ops or helpers, which the analysis must know.
  bool judgesOps() const {
    return strictHelpers || !allowedOps.empty() || !deniedOps.empty() ||
           !describedOps.empty();
  }
  /// Fails for a rule or a description that makes no sense.
  llvm::Error verify() const;
};

/// `base` merged with the policy on `op` and on each op around it.
Policy lookupPolicy(Operation *op, Policy base = {});

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_DIALECT_POLICY_H
