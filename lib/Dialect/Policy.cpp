//===- Policy.cpp - A project's own rules ---------------------------------===//

#include "gpu-validation/Dialect/Policy.h"
#include "gpu-validation/Dialect/Dialect.h"
#include "gpu-validation/Support/RuleTable.h"

using namespace mlir;
using namespace mlir::gpu_validation;

void Policy::merge(const Policy &other) {
  strictHelpers |= other.strictHelpers;
  for (auto list :
       {&Policy::allowedOps, &Policy::deniedOps, &Policy::reservedLabels,
        &Policy::reservedSuffixes, &Policy::silencedRules, &Policy::raisedRules,
        &Policy::describedOps})
    llvm::append_range(this->*list, other.*list);
}

static bool matches(StringRef pattern, StringRef opName) {
  return pattern.consume_back("*") ? opName.starts_with(pattern)
                                   : opName == pattern;
}

static bool matches(ArrayRef<std::string> patterns, StringRef opName) {
  return llvm::any_of(
      patterns, [&](StringRef pattern) { return matches(pattern, opName); });
}

bool Policy::allows(StringRef opName) const {
  return (matches(allowedOps, opName) || getMeaning(opName)) && !denies(opName);
}

std::optional<OpMeaning> Policy::getMeaning(StringRef opName) const {
  std::optional<OpMeaning> ofDialect;
  for (StringRef description : describedOps) {
    auto [pattern, meaning] = description.split('=');
    if (pattern == opName)
      return OpMeaning::parse(meaning);
    if (!ofDialect && matches(pattern, opName))
      ofDialect = OpMeaning::parse(meaning);
  }
  return ofDialect;
}

llvm::Error Policy::verify() const {
  if (llvm::is_contained(reservedSuffixes, ""))
    return llvm::createStringError("a reserved suffix cannot be empty");
  for (StringRef entry :
       llvm::concat<const std::string>(silencedRules, raisedRules))
    if (llvm::Error error = verifyRuleId(entry.split('@').first))
      return error;
  for (StringRef description : describedOps)
    if (llvm::Error error = verifyOpDescription(description))
      return error;
  return llvm::Error::success();
}

bool Policy::denies(StringRef opName) const {
  return matches(deniedOps, opName);
}

static void append(std::vector<std::string> &list, ArrayAttr names) {
  if (!names)
    return;
  for (StringRef name : names.getAsValueRange<StringAttr>())
    list.push_back(name.str());
}

Policy gpu_validation::lookupPolicy(Operation *op, Policy base) {
  for (; op; op = op->getParentOp()) {
    auto policy = dyn_cast_if_present<PolicyAttr>(
        op->getDiscardableAttr(GPUValidationDialect::policyAttrName));
    if (!policy)
      continue;
    base.strictHelpers |= policy.getStrictHelpers();
    append(base.allowedOps, policy.getAllowOps());
    append(base.deniedOps, policy.getDenyOps());
    append(base.reservedLabels, policy.getReservedLabels());
    append(base.reservedSuffixes, policy.getReservedSuffixes());
    append(base.silencedRules, policy.getSilence());
    append(base.raisedRules, policy.getRaise());
    append(base.describedOps, policy.getDescribeOps());
  }
  return base;
}
