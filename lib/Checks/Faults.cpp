//===- Faults.cpp - Faults as findings ------------------------------------===//

#include "Judge.h"

using namespace mlir;
using namespace mlir::gpu_validation;

Finding gpu_validation::makeFinding(const Fault &fault) {
  Finding finding = makeFinding(fault.rule, fault.location, fault.message);
  finding.vuid = fault.vuid;
  for (const Clue &clue : fault.clues)
    addNote(finding, clue.location, clue.message);
  if (fault.certainty == Fault::Certainty::Likely)
    finding.severity = Severity::Warning;
  else if (fault.certainty == Fault::Certainty::Undecided)
    markUndecided(finding);
  else if (fault.certainty == Fault::Certainty::Remark)
    finding.severity = Severity::Remark;
  return finding;
}

void gpu_validation::reportFaults(Judge &judge) {
  for (const Fault &fault : judge.kernel.needs.faults) {
    uint32_t breaking = fault.subgroupSizes & judge.subgroups.sizes;
    if (fault.subgroupSizes != 0 && breaking == 0)
      continue;
    Finding &finding = judge.findings.emplace_back(makeFinding(fault));
    if (breaking != 0)
      finding.message += " at " + formatSubgroupSizes(breaking) + " of " +
                         judge.getDeviceName();
    if (breaking != 0 && breaking != judge.subgroups.sizes)
      markUndecided(finding);
  }
}
