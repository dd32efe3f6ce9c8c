//===- LaneChecks.cpp - Operations that need a number of lanes ------------===//

#include "Judge.h"

using namespace mlir;
using namespace mlir::gpu_validation;

uint32_t gpu_validation::getOverrunSizes(const LaneUse &use) {
  int64_t least = use.value.getMin();
  return use.sizes & getSizesWhere([&](int64_t size) {
           return use.kind == LaneUse::Kind::LaneIndex ? least >= size
                                                       : least > size;
         });
}

uint32_t gpu_validation::getUnderrunSizes(const LaneUse &use,
                                          const Kernel &kernel) {
  std::optional<int64_t> width = use.value.getValue();
  if (use.kind != LaneUse::Kind::ShuffleWidth || !width ||
      kernel.getInvocations().getMax() <= *width)
    return 0;
  return use.sizes & getSizesWhere([&](int64_t size) { return size > *width; });
}

/// Such as "a shuffle of width 16".
static std::string describeOperation(const LaneUse &use) {
  static constexpr std::pair<StringLiteral, StringLiteral> phrases[] = {
      {"a shuffle of width ", "a shuffle whose width is"},
      {"a rotation of width ", "a rotation whose width is"},
      {"clusters of size ", "clusters whose size is"},
      {"lane ", "a lane that is"}};
  auto [known, unknown] = phrases[llvm::to_underlying(use.kind)];
  if (use.value.getValue() || getOverrunSizes(use) != 0)
    return (known + Twine(use.value.getMin())).str();
  return (unknown + " known only at run time").str();
}

std::string gpu_validation::describe(const Kernel &kernel, const LaneUse &use) {
  return getSubject(kernel) +
         (use.kind == LaneUse::Kind::LaneIndex ? " reads " : " uses ") +
         describeOperation(use);
}

static Finding &report(Judge &judge, const LaneHazard &hazard,
                       const Twine &rest) {
  Finding &finding = judge.report(Rule::SubgroupSize, hazard.use.location,
                                  describe(judge.kernel, hazard.use) + rest);
  for (const Clue &clue : hazard.clues)
    addNote(finding, clue.location, clue.message);
  return finding;
}

/// `place` has the sizes at which the same operation overruns, by any amount.
static void reportOverrun(Judge &judge, const LaneHazard &hazard,
                          const FaultySizes &place) {
  const LaneUse &use = hazard.use;
  uint32_t sizes = judge.subgroups.sizes & getOverrunSizes(use);
  Finding &finding =
      report(judge, hazard, ", but " + judge.describeLanes(sizes, "only "));
  finding.actual = use.value.getMin();
  finding.limit = int64_t(llvm::bit_floor(sizes));
  setCertainty(finding, hazard.certainty);
  if (finding.severity == Severity::Error &&
      place.certain != judge.subgroups.sizes)
    markUndecided(finding);
  markIfDefault(finding, use.value);
  if (!use.isCertain)
    finding.message += "; a test around it may prevent that";
  if (uint32_t others = place.getNamed() & ~sizes)
    addNote(finding, use.location,
            "it also needs too many lanes at " + formatSubgroupSizes(others));
}

/// Reports a use that overruns at none of the sizes, if it is doubtful.
static void checkFittingUse(Judge &judge, const LaneHazard &hazard) {
  const LaneUse &use = hazard.use;
  uint32_t sizes = judge.subgroups.sizes & use.sizes;
  if (!use.value.getValue()) {
    if (use.kind != LaneUse::Kind::LaneIndex &&
        use.value.getMax() > getSmallestSize(sizes))
      markUndecided(report(judge, hazard,
                           ", and " + judge.describeLanes(sizes, "only ")));
    return;
  }
  if (uint32_t wider = sizes & getUnderrunSizes(use, judge.kernel)) {
    Finding &finding = report(judge, hazard,
                              ", but " + judge.describeLanes(wider) +
                                  ", so it leaves some invocations out");
    finding.severity = Severity::Warning;
    finding.actual = use.value.getMin();
    finding.limit = int64_t(getSmallestSize(wider));
  }
  judge.noteDefaults(use.location, use.value, describeOperation(use));
}

void gpu_validation::checkLanes(Judge &judge) {
  uint32_t sizes = judge.subgroups.sizes;
  auto getPlace = [](const LaneUse &use) {
    return std::pair(use.location, unsigned(use.kind));
  };
  DenseMap<std::pair<Location, unsigned>, FaultySizes> places;
  for (const LaneHazard &hazard : judge.hazards.lanes)
    places[getPlace(hazard.use)].add(sizes & getOverrunSizes(hazard.use),
                                     hazard.certainty);

  // Of the operations that go wrong in the same way, only the first is shown.
  llvm::SmallDenseSet<std::tuple<unsigned, int64_t, uint32_t, unsigned>> seen;
  for (const LaneHazard &hazard : judge.hazards.lanes) {
    const LaneUse &use = hazard.use;
    const FaultySizes &place = places[getPlace(use)];
    uint32_t overrun = sizes & getOverrunSizes(use);
    if ((sizes & use.sizes) == 0 || (overrun != 0 && !place.isShown(overrun)))
      continue;
    if (!seen.insert({unsigned(use.kind), use.value.getMin(),
                      overrun != 0 ? place.getNamed() : use.sizes,
                      unsigned(hazard.certainty)})
             .second)
      continue;
    if (overrun != 0)
      reportOverrun(judge, hazard, place);
    else
      checkFittingUse(judge, hazard);
  }
}
