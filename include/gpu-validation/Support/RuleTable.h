//===- RuleTable.h - What the table says of each rule ---------------------===//

#ifndef GPU_VALIDATION_SUPPORT_RULETABLE_H
#define GPU_VALIDATION_SUPPORT_RULETABLE_H

#include "gpu-validation/Support/Rule.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace mlir::gpu_validation {

/// A group of rules that one pass applies.
enum class Family : uint8_t {
  Workgroups,
  Subgroups,
  Resources,
  Structure,
  Contracts,
  Hazards,
  Memory,
  /// The driver applies these to a whole run, so they have no pass.
  Project
};

Family getFamily(Rule rule);

/// Such as "workgroups".
std::string getFamilyName(Rule rule);
llvm::StringRef getSummary(Rule rule);
/// All the rules, in the order of the table.
llvm::ArrayRef<Rule> getRules();

/// Fails for what is no rule's id, and offers the nearest one.
llvm::Error verifyRuleId(llvm::StringRef id);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_SUPPORT_RULETABLE_H
