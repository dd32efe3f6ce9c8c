//===- Verdict.cpp - From findings to a verdict ---------------------------===//

#include "Judge.h"

using namespace mlir;
using namespace mlir::gpu_validation;

void gpu_validation::conclude(Result &result, const CheckOptions &options) {
  const Policy &policy = options.policy;
  std::vector<Finding> &findings = result.findings;
  auto isNamed = [&](ArrayRef<std::string> entries, Rule rule) {
    return llvm::any_of(entries, [&](StringRef entry) {
      auto [id, kernel] = entry.split('@');
      return id == getName(rule) && (kernel.empty() || kernel == result.kernel);
    });
  };
  llvm::erase_if(findings, [&](const Finding &finding) {
    // Any family may rest on a default, or on a size that the host must
    // require.
    bool isWanted = !options.family ||
                    (finding.rule == Rule::SubgroupSize &&
                     finding.severity == Severity::Remark) ||
                    getFamily(finding.rule) == options.family ||
                    finding.rule == Rule::SpecializationDefault;
    return !isWanted || isNamed(policy.silencedRules, finding.rule) ||
           (options.isExcepted && options.isExcepted(result, finding));
  });
  auto getOrder = [](const Finding &finding) {
    const SourceLocation &at = finding.location;
    // The engine's findings have no message yet.
    const Caveat *caveat =
        finding.caveats.empty() ? nullptr : finding.caveats.data();
    return std::tuple_cat(
        std::tie(at.file, at.line, at.column, finding.rule, finding.axis,
                 finding.message, at.name, finding.origin.place,
                 finding.subgroupSizes),
        std::tuple(caveat ? std::optional(caveat->property) : std::nullopt));
  };
  llvm::sort(findings, [&](const Finding &a, const Finding &b) {
    return getOrder(a) < getOrder(b);
  });
  result.verdict = Verdict::Pass;
  for (Finding &finding : findings) {
    bool canRise = finding.severity == Severity::Warning ||
                   finding.rule == Rule::SpecializationDefault;
    if (canRise && isNamed(policy.raisedRules, finding.rule))
      finding.severity = Severity::Error;
    if (finding.severity == Severity::Error)
      result.verdict = Verdict::Fail;
    else if (finding.undecided)
      result.verdict = std::max(result.verdict, Verdict::Undecided);
    if (options.reportOnly)
      finding.severity = std::min(finding.severity, Severity::Warning);
  }
}

StringRef gpu_validation::getName(Verdict verdict) {
  static constexpr StringLiteral names[] = {"pass", "undecided", "fail"};
  return names[llvm::to_underlying(verdict)];
}
