//===- Finding.cpp - Names of rules and verdicts --------------------------===//

#include "gpu-validation/Checks/Finding.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace mlir::gpu_validation;

static constexpr StringLiteral ruleIds[] = {
#define RULE(name, id, ...) id,
#include "gpu-validation/Checks/Rules.def"
};

StringRef mlir::gpu_validation::getName(Rule rule) {
  return ruleIds[to_underlying(rule)];
}

std::optional<Rule> mlir::gpu_validation::parseRule(StringRef name) {
  const StringLiteral *found = find(ruleIds, name);
  if (found == std::end(ruleIds))
    return std::nullopt;
  return static_cast<Rule>(found - std::begin(ruleIds));
}

StringRef mlir::gpu_validation::getName(Severity severity) {
  static constexpr StringLiteral names[] = {"remark", "warning", "error"};
  return names[to_underlying(severity)];
}

StringRef mlir::gpu_validation::getName(Verdict verdict) {
  static constexpr StringLiteral names[] = {"pass", "undecided", "fail"};
  return names[to_underlying(verdict)];
}
