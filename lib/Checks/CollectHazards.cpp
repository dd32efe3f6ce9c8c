//===- CollectHazards.cpp - Hazards over launches and subgroup sizes ------===//

#include "Judge.h"
#include "gpu-validation/Checks/AssessmentCache.h"
#include "gpu-validation/Device/Chips.h"
#include "gpu-validation/Engine/Engine.h"
#include "gpu-validation/Kernel/Behaviour.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using engine::Hazard;

/// A finding shows no more of the calls that lead to it than this.
static constexpr size_t maxCallsShown = 30;

namespace {
/// A hazard as the engine gave it for one launch and one subgroup size.
struct Sighting {
  const Hazard *hazard;
  const AssessedLaunch *launch;
  bool dependsOnSubgroupSize;
};

/// The sightings at one place that read the same.
struct SightingGroup {
  Sighting first;
  uint32_t sizes = 0;
  bool sharesWitness = true;
};
} // namespace

static Location locateWithCalls(const Behaviour &behaviour,
                                program::Origin origin) {
  Location location = behaviour.locate(origin.place);
  SmallVector<Location> callers;
  while (origin.call != 0 && callers.size() < maxCallsShown) {
    origin = behaviour.program.calls[origin.call - 1].origin;
    callers.push_back(behaviour.locate(origin.place));
  }
  return callers.empty() ? location : CallSiteLoc::get(location, callers);
}

static Fault::Certainty toFaultCertainty(Hazard::Certainty certainty) {
  switch (certainty) {
  case Hazard::Certainty::Certain:
    return Fault::Certainty::Certain;
  case Hazard::Certainty::Possible:
    return Fault::Certainty::Undecided;
  case Hazard::Certainty::Tolerated:
    return Fault::Certainty::Likely;
  case Hazard::Certainty::Noteworthy:
    return Fault::Certainty::Remark;
  }
  llvm_unreachable("every certainty is handled");
}

static LaneUse::Kind toLaneKind(std::optional<program::LaneClaim> claim) {
  if (!claim)
    return LaneUse::Kind::LaneIndex;
  switch (*claim) {
  case program::LaneClaim::ShuffleWidth:
    return LaneUse::Kind::ShuffleWidth;
  case program::LaneClaim::RotateWidth:
    return LaneUse::Kind::RotateWidth;
  case program::LaneClaim::ClusterSize:
    return LaneUse::Kind::ClusterSize;
  }
  llvm_unreachable("every claim is handled");
}

/// Whether `hazard` reads a lane that is unknown, or that a subgroup of `size`
/// has room for. Comparing such a lane with a device's sizes shows nothing.
static bool readsEmptyLane(const Hazard &hazard, uint32_t size) {
  return !hazard.lanes->claim && hazard.lanes->value.value_or(0) < size;
}

static bool belongsTo(const SightingGroup &group, const Hazard &hazard,
                      uint32_t size) {
  const Hazard &first = *group.first.hazard;
  if (first.certainty != hazard.certainty ||
      first.lanes.has_value() != hazard.lanes.has_value())
    return false;
  if (!hazard.lanes)
    return first.message == hazard.message;
  return first.lanes->claim == hazard.lanes->claim &&
         first.lanes->value == hazard.lanes->value &&
         readsEmptyLane(first, getSmallestSize(group.sizes)) ==
             readsEmptyLane(hazard, size);
}

static void addGroup(KernelHazards &found, const SightingGroup &group,
                     const Kernel &kernel, const KernelAssessment &assessment) {
  const Behaviour &behaviour = *kernel.behaviour;
  const Hazard &hazard = *group.first.hazard;
  uint32_t smallest = getSmallestSize(group.sizes);
  Fault fault{hazard.rule, locateWithCalls(behaviour, hazard.origin),
              hazard.message};
  fault.certainty = toFaultCertainty(hazard.certainty);
  if (hazard.lanes && !hazard.message.empty())
    fault.clues.push_back(
        {fault.location,
         hazard.message + (group.sharesWitness
                               ? ""
                               : " at " + formatSubgroupSizes(smallest))});
  for (const engine::Remark &note : hazard.notes)
    fault.clues.push_back({behaviour.locate(note.origin.place), note.message});
  // No witness can be found for a barrier behind a value of unknown meaning.
  if (hazard.rule == Rule::DivergentBarrier && kernel.needs.unexplainedValue &&
      fault.certainty == Fault::Certainty::Likely) {
    fault.certainty = Fault::Certainty::Undecided;
    fault.clues.push_back(*kernel.needs.unexplainedValue);
  }
  if (assessment.launches.size() > 1 && group.first.launch->location)
    fault.clues.push_back(
        {group.first.launch->location, "it happens in this launch"});

  if (hazard.lanes) {
    std::optional<int64_t> value = hazard.lanes->value;
    LaneUse use{toLaneKind(hazard.lanes->claim),
                value ? Quantity::known(*value) : Quantity(), fault.location,
                group.sizes};
    if (!readsEmptyLane(hazard, smallest)) {
      found.lanes.push_back({use, fault.certainty, std::move(fault.clues)});
      return;
    }
    fault.message =
        describe(kernel, use) + (value ? ", which no invocation fills"
                                       : ", which no invocation may fill");
  }
  // What reads the same at each of several sizes does not depend on the size.
  bool isEverywhere =
      group.sizes == assessment.sizes &&
      !(llvm::has_single_bit(group.sizes) &&
        (hazard.involvesSubgroups || hazard.rule == Rule::SubgroupSize));
  if (group.first.dependsOnSubgroupSize && !isEverywhere)
    fault.subgroupSizes = group.sizes;
  found.faults.push_back(std::move(fault));
}

KernelHazards
gpu_validation::collectHazards(const Kernel &kernel,
                               const KernelAssessment &assessment) {
  // At each place and size, the launch with the most certain hazard is shown.
  std::map<std::pair<uint64_t, Rule>, std::map<uint32_t, Sighting>> places;
  for (const AssessedLaunch &launch : assessment.launches) {
    for (const auto &[size, assessed] : launch.bySize) {
      for (const Hazard &hazard : assessed->hazards) {
        // WGSL defines a division by zero, so a default needs no remark there.
        if (hazard.certainty == Hazard::Certainty::Noteworthy &&
            kernel.form == Kernel::Form::WGSL)
          continue;
        Sighting sighting{&hazard, &launch, assessed->dependsOnSubgroupSize};
        Sighting &shown = places[{hazard.origin.place, hazard.rule}]
                              .try_emplace(size, sighting)
                              .first->second;
        if (hazard.certainty < shown.hazard->certainty)
          shown = sighting;
      }
    }
  }

  KernelHazards found;
  for (const auto &bySize : llvm::make_second_range(places)) {
    SmallVector<SightingGroup> groups;
    for (const auto &entry : bySize) {
      const auto &[size, sighting] = entry;
      SightingGroup *group = llvm::find_if(groups, [&](const auto &candidate) {
        return belongsTo(candidate, *entry.second.hazard, entry.first);
      });
      if (group == groups.end())
        group = &groups.emplace_back(SightingGroup{sighting});
      group->sizes |= size;
      group->sharesWitness &=
          sighting.hazard->message == group->first.hazard->message;
    }
    for (SightingGroup &group : groups) {
      // Another launch may have taken its place at some of the sizes.
      group.first.dependsOnSubgroupSize |= groups.size() > 1;
      addGroup(found, group, kernel, assessment);
    }
  }
  for (const Clue &buffer : assessment.shortBuffers)
    found.faults.push_back({Rule::OutOfBounds,
                            buffer.location,
                            buffer.message,
                            {},
                            Fault::Certainty::Undecided});
  return found;
}

KernelHazards gpu_validation::withStatedHazards(const Kernel &kernel,
                                                const Device &device,
                                                const CheckOptions &options,
                                                KernelHazards hazards) {
  llvm::copy_if(kernel.needs.faults, std::back_inserter(hazards.faults),
                [&](const Fault &fault) { return holdsOn(fault, device); });
  if (kernel.behaviour && !isChip(device))
    llvm::append_range(
        hazards.faults,
        options.assessments
            ? options.assessments->getMisalignedMatrices(kernel.behaviour)
            : findMisalignedMatrices(*kernel.behaviour));
  for (const LaneUse &use : kernel.needs.lanes) {
    LaneHazard &lane = hazards.lanes.emplace_back(LaneHazard{use});
    if (!use.isCertain)
      lane.certainty = Fault::Certainty::Undecided;
  }
  return hazards;
}
