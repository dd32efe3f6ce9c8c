//===- Check.cpp - From a workload to a report ----------------------------===//

#include "gpu-validation/Tooling/Check.h"
#include "Baseline.h"
#include "Choices.h"
#include "FleetCheck.h"
#include "StrongerConditions.h"
#include "gpu-validation/Support/Files.h"

using namespace mlir;
using namespace mlir::gpu_validation;

void gpu_validation::protectPlaces(ArrayRef<Result> results,
                                   OutputGuard &guard) {
  for (const Result &result : results) {
    for (const Finding &finding : result.findings) {
      guard.protect(finding.location.file);
      for (const Note &note : finding.notes)
        guard.protect(note.location.file);
    }
  }
}

/// `found` as a result of no kernel, under the policy that holds for it.
static Result toResult(ProjectFinding found) {
  const Settings &settings = *found.settings;
  Finding &finding = found.finding;
  if (llvm::is_contained(settings.policy.raisedRules, getName(finding.rule)))
    finding.severity = Severity::Error;
  Result result;
  result.device = found.device;
  result.deviceIndex = found.deviceIndex;
  if (finding.severity == Severity::Error)
    result.verdict = Verdict::Fail;
  if (settings.reportOnly.value_or(false))
    finding.severity = std::min(finding.severity, Severity::Warning);
  result.findings.push_back(std::move(finding));
  return result;
}

llvm::Expected<Conclusion>
gpu_validation::concludeRun(Workload &workload, std::vector<Outcome> outcomes,
                            const Report *earlier, bool needsFingerprints) {
  const Plan &plan = workload.getPlan();
  Conclusion conclusion;
  Report &report = conclusion.report;
  std::vector<ProjectFinding> findings;
  Fingerprinter fingerprinter(plan.folder ? getAbsolutePath(*plan.folder)
                                          : findRepositoryRoot(),
                              workload.getObserver().getSources());
  if (needsFingerprints || earlier)
    for (Outcome &outcome : outcomes)
      for (Result &result : outcome.results)
        if (result.statements)
          result.fingerprint = fingerprinter.get(result);
  if (earlier)
    findStrongerConditions(*earlier, fingerprinter, workload, outcomes);
  report.choices = chooseVariants(outcomes, plan, findings);
  if (plan.fleet)
    report.fleet = tallyFleet(*plan.fleet, outcomes, findings);
  llvm::Expected<std::vector<ProjectFinding>> remarks = workload.audit();
  if (!remarks)
    return remarks.takeError();
  for (const ProjectFinding &remark : *remarks)
    if (!remark.settings->exceptions.covers(remark.finding.rule, ""))
      findings.push_back(remark);

  std::optional<Baseline> baseline;
  if (earlier)
    baseline.emplace(*earlier, fingerprinter);
  auto weigh = [&](Result &result, const Settings &settings) {
    for (Finding &finding : result.findings) {
      if (needsFingerprints || baseline)
        finding.fingerprint = fingerprinter.get(finding, result);
      finding.isInBaseline = baseline && baseline->take(finding, result);
      conclusion.fails |=
          isInForce(finding, result) && settings.failsOn(finding);
    }
  };
  for (Outcome &outcome : outcomes)
    for (Result &result : std::exchange(outcome.results, {}))
      weigh(report.results.emplace_back(std::move(result)),
            outcome.job->entry->settings);
  for (const ProjectFinding &found : findings)
    weigh(report.project.emplace_back(toResult(found)), *found.settings);
  protectPlaces(report.results, workload.getObserver().getGuard());
  protectPlaces(report.project, workload.getObserver().getGuard());
  if (baseline)
    report.goneFromBaseline = plan.isPartial ? 0 : baseline->countGone();
  return conclusion;
}
