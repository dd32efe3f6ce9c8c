//===- Faults.cpp - Faults as findings ------------------------------------===//

#include "Judge.h"

using namespace mlir;
using namespace mlir::gpu_validation;

void gpu_validation::setCertainty(Finding &finding,
                                  Fault::Certainty certainty) {
  if (certainty == Fault::Certainty::Likely)
    finding.severity = Severity::Warning;
  else if (certainty == Fault::Certainty::Undecided)
    markUndecided(finding);
  else if (certainty == Fault::Certainty::Remark)
    finding.severity = Severity::Remark;
}

Finding gpu_validation::makeFinding(const Fault &fault) {
  Finding finding = makeFinding(fault.rule, fault.location, fault.message);
  finding.vuid = fault.vuid;
  for (const Clue &clue : fault.clues)
    addNote(finding, clue.location, clue.message);
  setCertainty(finding, fault.certainty);
  return finding;
}

void FaultySizes::add(uint32_t sizes, Fault::Certainty certainty) {
  all |= sizes;
  if (isHarmful(certainty))
    harmful |= sizes;
  if (certainty == Fault::Certainty::Certain)
    certain |= sizes;
}

bool FaultySizes::isShown(uint32_t sizes) const {
  return (sizes & getSmallestSize(certain != 0 ? certain : getNamed())) != 0;
}

void gpu_validation::reportFaults(Judge &judge) {
  uint32_t planned = judge.subgroups.sizes;
  auto getPlace = [](const Fault &fault) {
    return std::pair(fault.location, unsigned(fault.rule));
  };
  DenseMap<std::pair<Location, unsigned>, FaultySizes> places;
  for (const Fault &fault : judge.hazards.faults)
    if (fault.subgroupSizes != 0)
      places[getPlace(fault)].add(fault.subgroupSizes & planned,
                                  fault.certainty);

  for (const Fault &fault : judge.hazards.faults) {
    if (fault.subgroupSizes == 0) {
      judge.findings.push_back(makeFinding(fault));
      continue;
    }
    const FaultySizes &place = places[getPlace(fault)];
    uint32_t sizes = fault.subgroupSizes & planned;
    if (!place.isShown(sizes))
      continue;
    Finding &finding = judge.findings.emplace_back(makeFinding(fault));
    finding.message = "at " + formatSubgroupSizes(sizes) + " of " +
                      judge.getDeviceName() + ", " + finding.message;
    if (uint32_t others = place.getNamed() & ~sizes)
      finding.message += "; the like happens at " + formatSubgroupSizes(others);
    if (finding.severity == Severity::Error && place.certain != planned)
      markUndecided(finding);
  }
}
