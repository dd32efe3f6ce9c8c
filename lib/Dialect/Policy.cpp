//===- Policy.cpp - A project's own rules ---------------------------------===//

#include "gpu-validation/Dialect/Policy.h"
#include "gpu-validation/Dialect/Dialect.h"

using namespace mlir;
using namespace mlir::gpu_validation;

void Policy::merge(const Policy &other) {
  strictHelpers |= other.strictHelpers;
  for (auto list : {&Policy::allowedOps, &Policy::deniedOps,
                    &Policy::reservedLabels, &Policy::reservedSuffixes,
                    &Policy::silencedRules, &Policy::raisedRules})
    llvm::append_range(this->*list, other.*list);
}

static bool matches(ArrayRef<std::string> patterns, StringRef opName) {
  return llvm::any_of(patterns, [&](StringRef pattern) {
    return pattern.consume_back("*") ? opName.starts_with(pattern)
                                     : opName == pattern;
  });
}

bool Policy::allows(StringRef opName) const {
  return matches(allowedOps, opName) && !denies(opName);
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
  }
  return base;
}
