//===- Baseline.cpp - The findings of an earlier run ----------------------===//

#include "Baseline.h"
#include "gpu-validation/Support/Files.h"
#include "gpu-validation/Tooling/Check.h"

using namespace mlir;
using namespace mlir::gpu_validation;

static int64_t getAmount(const Finding &finding) {
  const auto *amount = std::get_if<int64_t>(&finding.actual);
  const auto *limit = std::get_if<int64_t>(&finding.limit);
  return amount && limit && *amount > *limit ? *amount : 0;
}

/// `--report-only` writes an error as a warning, and leaves the verdict.
static Severity getTrueSeverity(const Finding &finding, const Result &result) {
  bool isLowered = result.verdict == Verdict::Fail && !finding.undecided &&
                   finding.severity == Severity::Warning &&
                   llvm::none_of(result.findings, [](const Finding &other) {
                     return other.severity == Severity::Error;
                   });
  return isLowered ? Severity::Error : finding.severity;
}

Baseline::Baseline(const Report &earlier, const Fingerprinter &fingerprinter)
    : fingerprinter(fingerprinter) {
  for (const Result &result :
       llvm::concat<const Result>(earlier.results, earlier.project))
    for (const Finding &finding : result.findings)
      findings[finding.fingerprint.empty()
                   ? fingerprinter.getWithoutLine(finding, result)
                   : finding.fingerprint]
          .push_back(
              {getTrueSeverity(finding, result), getAmount(finding),
               finding.severity != Severity::Remark && !result.isPassedOver});
  // The mildest that answers for a finding is taken first.
  for (auto &entry : findings)
    llvm::sort(entry.second, [](const Old &a, const Old &b) {
      return std::tie(a.severity, a.amount) > std::tie(b.severity, b.amount);
    });
}

bool Baseline::take(StringRef fingerprint, const Finding &finding) {
  auto found = findings.find(fingerprint);
  if (found == findings.end())
    return false;
  for (Old &old : llvm::reverse(found->second)) {
    if (old.severity >= finding.severity && old.amount >= getAmount(finding)) {
      found->second.erase(&old);
      return true;
    }
  }
  return false;
}

bool Baseline::take(const Finding &finding, const Result &result) {
  // A report of release 0.1 has no fingerprints.
  return take(finding.fingerprint, finding) ||
         take(fingerprinter.getWithoutLine(finding, result), finding);
}

size_t Baseline::countGone() const {
  size_t count = 0;
  for (const auto &entry : findings)
    count += llvm::count_if(entry.second,
                            [](const Old &old) { return old.counted; });
  return count;
}

llvm::Expected<Report> gpu_validation::readBaseline(StringRef path) {
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> text = readTextFile(path);
  if (!text)
    return llvm::createStringError(
        toString(text.takeError()) +
        "; write the baseline with 'check --format=json -o " + path + "'");
  llvm::Expected<Report> report = readJSON((*text)->getBuffer());
  if (!report)
    return llvm::createStringError(
        path + ": the baseline is not a report of 'check --format=json': " +
        toString(report.takeError()));
  return report;
}
