//===- Proofs.cpp - What is proved over launches and subgroup sizes -------===//

#include "Judge.h"
#include "gpu-validation/Engine/Engine.h"
#include "gpu-validation/Kernel/Behaviour.h"
#include "llvm/ADT/MapVector.h"

#include <set>

using namespace mlir;
using namespace mlir::gpu_validation;

/// Completes "kernel 'k' ...".
static StringRef describe(Property property) {
  switch (property) {
  case Property::Barriers:
    return "reaches each barrier with its whole workgroup";
  case Property::WorkgroupRaces:
    return "has no race in workgroup memory";
  case Property::BufferRaces:
    return "has no race in its buffers";
  case Property::LocalBounds:
    return "stays within its workgroup and private memory";
  case Property::BufferBounds:
    return "stays within its buffers";
  case Property::Initialization:
    return "uses no memory before it is written";
  }
  llvm_unreachable("every property is handled");
}

/// Keeps the first of the caveats that say the same of the same property.
static void removeRepeats(std::vector<Caveat> &caveats) {
  std::set<std::pair<Property, std::string>> seen;
  llvm::erase_if(caveats, [&](const Caveat &caveat) {
    return !seen.emplace(caveat.property, caveat.message).second;
  });
}

void gpu_validation::mergeProofs(ArrayRef<std::pair<uint32_t, Proofs>> bySize,
                                 const SourceLocation &kernel, Result &result) {
  for (Property property : allProperties) {
    uint32_t all = 0, violating = 0;
    for (const auto &[size, proofs] : bySize) {
      all |= size;
      violating |= proofs[property] == Proof::Violated ? size : 0;
      result.proofs->weaken(property,
                            std::min(proofs[property], Proof::Unproved));
    }
    if (violating == 0)
      continue;
    if (violating == all)
      result.proofs->weaken(property, Proof::Violated);
    else
      result.gaps.push_back(
          {property, "it has a fault at " + formatSubgroupSizes(violating),
           kernel});
  }
  removeRepeats(result.conditions);
  removeRepeats(result.gaps);
}

void gpu_validation::addProofs(const Judge &judge, Result &result) {
  const Kernel &kernel = judge.kernel;
  const KernelAssessment &assessment = judge.assessment;
  SourceLocation atKernel = getSourceLocation(kernel.location);
  auto append = [&](std::vector<Caveat> &caveats,
                    ArrayRef<engine::Reservation> reservations) {
    for (const auto &[property, origin, message] : reservations) {
      SourceLocation location =
          getSourceLocation(kernel.behaviour->locate(origin.place));
      caveats.push_back(
          {property, message, location.file.empty() ? atKernel : location});
    }
  };

  result.proofs.emplace();
  for (const AssessedLaunch &launch : assessment.launches) {
    SmallVector<std::pair<uint32_t, Proofs>> bySize;
    const engine::Assessment *previous = nullptr;
    for (const auto &[size, assessed] : launch.bySize) {
      if ((judge.subgroups.sizes & size) == 0)
        continue;
      bySize.emplace_back(size, assessed->proofs);
      if (std::exchange(previous, assessed.get()) == assessed.get())
        continue;
      append(result.conditions, assessed->conditions);
      append(result.gaps, assessed->gaps);
    }
    mergeProofs(bySize, atKernel, result);
  }

  auto addGap = [&](Property property, const std::string &message) {
    result.proofs->weaken(property, Proof::Unproved);
    result.gaps.push_back({property, message, atKernel});
  };
  for (const Clue &buffer : assessment.shortBuffers)
    addGap(Property::BufferBounds, buffer.message);
  if (!assessment.obstacle.empty())
    for (Property property : allProperties)
      addGap(property, assessment.obstacle);
  // Whatever is unproved has a gap, so that `--prove` never passes it.
  for (Property property : allProperties)
    if ((*result.proofs)[property] == Proof::Unproved &&
        llvm::none_of(result.gaps, [&](const Caveat &gap) {
          return gap.property == property;
        }))
      addGap(property,
             "the fault in its warning was neither confirmed nor ruled out");
}

/// Calls `report` once for the caveats that differ only in their property, with
/// a phrase for those properties, which is empty if they are all that there
/// are.
static void forEachCause(
    ArrayRef<Caveat> caveats,
    llvm::function_ref<void(const Caveat &, const std::string &)> report) {
  llvm::MapVector<StringRef, SmallVector<const Caveat *, 1>> causes;
  for (const Caveat &caveat : caveats)
    causes[caveat.message].push_back(&caveat);
  for (ArrayRef<const Caveat *> same : llvm::make_second_range(causes)) {
    SmallVector<std::string> phrases;
    if (same.size() != allProperties.size())
      for (const Caveat *caveat : same)
        phrases.push_back(describe(caveat->property).str());
    report(*same.front(), formatList(phrases, "and"));
  }
}

void gpu_validation::reportCaveats(Result &result) {
  std::string subject = "kernel '" + result.kernel.value_or("") + "'";
  forEachCause(result.conditions, [&](const Caveat &condition,
                                      const std::string &properties) {
    result.findings.push_back(
        {Rule::Unproved, Severity::Remark, /*undecided=*/false,
         subject + " " + (properties.empty() ? "is correct" : properties) +
             " as long as " + condition.message,
         condition.location});
  });
  forEachCause(
      result.gaps, [&](const Caveat &gap, const std::string &properties) {
        result.findings.push_back(
            {Rule::Unproved, Severity::Warning, /*undecided=*/true,
             (properties.empty()
                  ? "cannot prove anything about " + subject
                  : "cannot prove that " + subject + " " + properties) +
                 ", because " + gap.message,
             gap.location});
      });
}
