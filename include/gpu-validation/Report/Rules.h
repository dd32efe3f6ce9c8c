//===- Rules.h - The manual of rules --------------------------------------===//

#ifndef GPU_VALIDATION_REPORT_RULES_H
#define GPU_VALIDATION_REPORT_RULES_H

#include "gpu-validation/Support/RuleTable.h"
#include "llvm/Support/raw_ostream.h"

namespace mlir::gpu_validation {

struct RuleGuide {
  Rule rule;
  llvm::StringRef explanation;
  /// The options of `check`, and an input, that raise the rule.
  llvm::StringRef options;
  llvm::StringRef example;
  /// Replacing the one by the other, in both of those, makes them pass.
  llvm::StringRef fault;
  llvm::StringRef mend;
  llvm::StringRef language = "mlir";
};

const RuleGuide &getGuide(Rule rule);

/// A line for each rule.
void printRuleList(llvm::raw_ostream &os);
/// The explanation with both examples, in Markdown.
void printRule(Rule rule, llvm::raw_ostream &os);
void printRulesAsJSON(llvm::ArrayRef<Rule> rules, llvm::raw_ostream &os);
/// The reference page.
void printRuleReference(llvm::raw_ostream &os);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_REPORT_RULES_H
