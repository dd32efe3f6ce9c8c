//===- SubgroupSweep.cpp - One result for all subgroup sizes --------------===//

#include "gpu-validation/Checks/SubgroupSweep.h"
#include "Judge.h"
#include "Statements.h"
#include "gpu-validation/Checks/AssessmentCache.h"
#include "gpu-validation/Device/Chips.h"

#include <set>

using namespace mlir::gpu_validation;
using namespace mlir;

/// The findings that compare the needs of `kernel` with `device`.
static std::vector<Finding> judgeNeeds(const Kernel &kernel,
                                       const Device &device,
                                       const CheckOptions &options) {
  static constexpr std::pair<Family, void (*)(Judge &)> families[] = {
      {Family::Workgroups, checkWorkgroups},
      {Family::Subgroups, checkSubgroups},
      {Family::Resources, checkResources},
      {Family::Structure, checkStages},
      {Family::Contracts, checkContracts}};
  Judge judge(kernel, device, options);
  if (isChip(device))
    checkOnChip(judge);
  else
    for (auto [family, check] : families)
      if (!options.family || options.family == family)
        check(judge);
  checkLayouts(judge);
  for (const Finding &fault : kernel.needs.faults)
    if (holdsOn(fault, device))
      judge.findings.push_back(fault);
  if (kernel.behaviour && !isChip(device))
    llvm::append_range(
        judge.findings,
        options.assessments
            ? options.assessments->getMisalignedMatrices(kernel.behaviour)
            : findMisalignedMatrices(*kernel.behaviour));
  return std::move(judge.findings);
}

void SubgroupSweep::add(const Kernel &kernel, uint32_t sizes) {
  isBuiltForEachSize |= sizes != allSubgroupSizes;
  sizes &= getSubgroupSizes(device);
  if (sizes == 0)
    return;
  std::optional<uint32_t> asked = getAskedSubgroupSize(kernel);
  requiresSize |= kernel.requiredSubgroupSize.has_value();
  if (asked)
    sizes = *(result.requiredSubgroupSize = asked);
  unasked |= asked.value_or(sizes & getUnaskedSubgroupSizes(kernel, device));
  requirable |= asked ? 0 : sizes & getRequirableSubgroupSizes(kernel, device);
  // A size that the device neither picks nor lets the host pick costs nothing.
  if (!isBuiltForEachSize && unasked != 0)
    sizes &= unasked | requirable;
  assessed |= sizes;

  result.module = kernel.moduleName;
  result.kernel = kernel.name;
  result.stage = getName(kernel.stage);
  result.device = device.getName();
  location = getSourceLocation(kernel.location);
  hasProofs = kernel.stage == Stage::Compute && options.findHazards &&
              options.family.value_or(Family::Memory) == Family::Memory;
  if (options.listRequirements)
    requirements.emplace_back(sizes, getRequirements(kernel, device));

  CodeFindings code = assessKernel(kernel, sizes, &device, options);
  if (hasProofs)
    listStatements(kernel, options.assumptions, code.proofs, result);
  llvm::move(code.proofs, std::back_inserter(proofs));
  if (!isChip(device))
    llvm::append_range(code.findings, findStatedLaneFaults(kernel));
  llvm::append_range(code.findings, judgeNeeds(kernel, device, options));
  for (Finding &finding : code.findings) {
    bool needsLanes = finding.witness && finding.witness->needsLanes();
    if (needsLanes && !isChip(device) && !hasSubgroupSizes(kernel, device))
      continue;
    if (needsLanes && isUnknownChip(device) &&
        finding.severity == Severity::Error)
      markUndecided(finding);
    if (finding.subgroupSizes == 0 && !isBuiltForEachSize) {
      result.findings.push_back(std::move(finding));
      continue;
    }
    finding.subgroupSizes =
        sizes & (finding.subgroupSizes ? finding.subgroupSizes : sizes);
    if (finding.subgroupSizes != 0)
      result.findings.push_back(std::move(finding));
  }
}

/// For each finding, a number that it shares with those that stand for it at
/// other subgroup sizes. A line may hold several places.
static SmallVector<unsigned> numberPlaces(ArrayRef<Finding> findings) {
  auto getKey = [](const Finding &finding) {
    const SourceLocation &at = finding.location;
    return std::tie(at.line, at.column, finding.rule, finding.axis,
                    finding.feature, finding.vuid, at.file, at.name);
  };
  struct Place {
    unsigned number;
    uint32_t sizes;
  };
  std::map<decltype(getKey(findings.front())), SmallVector<Place, 1>> places;
  SmallVector<unsigned> numbers;
  for (auto [index, finding] : llvm::enumerate(findings)) {
    numbers.push_back(index);
    if (finding.subgroupSizes == 0)
      continue;
    SmallVector<Place, 1> &here = places[getKey(finding)];
    Place *place =
        llvm::find_if(here, [sizes = finding.subgroupSizes](const Place &each) {
          return (each.sizes & sizes) == 0;
        });
    if (place == here.end())
      place = &here.emplace_back(Place{numbers.back(), 0});
    place->sizes |= finding.subgroupSizes;
    numbers.back() = place->number;
  }
  return numbers;
}

static bool haveSameFigures(const Finding &left, const Finding &right) {
  if (left.getCertainty() != right.getCertainty() ||
      !left.witness != !right.witness)
    return false;
  if (!left.witness)
    return left.actual == right.actual && left.limit == right.limit &&
           getFamily(left.rule) != Family::Memory &&
           getFamily(left.rule) != Family::Hazards;
  if (left.witness->needsLanes())
    return left.witness->kind == right.witness->kind &&
           left.witness->number == right.witness->number;
  return left.witness->isSameCase(*right.witness);
}

void gpu_validation::joinSubgroupSizes(std::vector<Finding> &findings,
                                       uint32_t assessed) {
  SmallVector<unsigned> places = numberPlaces(findings);
  DenseMap<unsigned, SmallVector<size_t, 1>> cases;
  std::vector<Finding> joined;
  for (auto [finding, place] : llvm::zip_equal(findings, places)) {
    SmallVector<size_t, 1> &known = cases[place];
    size_t *same = llvm::find_if(known, [&, &finding = finding](size_t index) {
      return haveSameFigures(joined[index], finding);
    });
    if (same != known.end()) {
      joined[*same].subgroupSizes |= finding.subgroupSizes;
      continue;
    }
    known.push_back(joined.size());
    joined.push_back(std::move(finding));
  }
  findings = std::move(joined);

  for (Finding &finding : findings) {
    const Witness *witness = finding.witness.get();
    // A stored import names sizes only for a fault that depends on them.
    bool involvesSubgroups =
        witness
            ? witness->involvesSubgroups || finding.rule == Rule::SubgroupSize
            : llvm::is_contained({Family::Hazards, Family::Memory},
                                 getFamily(finding.rule));
    if (finding.subgroupSizes == assessed &&
        !(witness && witness->needsLanes()) &&
        !(llvm::has_single_bit(assessed) && involvesSubgroups))
      finding.subgroupSizes = 0;
  }
}

uint32_t gpu_validation::getBreakingSubgroupSizes(ArrayRef<Finding> findings) {
  // A race or a divergent barrier is reported, even if some size avoids it.
  uint32_t sizes = 0;
  for (const Finding &finding : findings)
    if (finding.isHarmful() &&
        (finding.rule == Rule::SubgroupSize ||
         finding.rule == Rule::ZeroStep) &&
        !(finding.witness && finding.witness->needsLanes() &&
          !finding.witness->number))
      sizes |= finding.subgroupSizes;
  return sizes;
}

/// Settles at which sizes the kernel will run.
void SubgroupSweep::plan() {
  result.subgroupSizes = unasked;
  uint32_t breaking = getBreakingSubgroupSizes(result.findings), doubtful = 0;
  for (const Finding &finding : result.findings) {
    // A host that passes the size to the kernel has chosen that size.
    if (isBuiltForEachSize && finding.isHarmful())
      breaking |= finding.subgroupSizes;
    if (finding.witness && finding.witness->excuse == Witness::Excuse::Narrower)
      doubtful |= finding.subgroupSizes;
  }
  for (uint32_t avoided : {doubtful | breaking, breaking}) {
    uint32_t serving = requirable & ~avoided;
    if (serving == 0 || (unasked & avoided) == 0)
      continue;
    uint32_t usual = device.get(Limit::subgroupSize);
    result.subgroupSizes = serving & usual ? usual : llvm::bit_floor(serving);
    result.requiredSubgroupSize = result.subgroupSizes;
    return;
  }
}

/// A place may have other figures at each size. Keeps the surest at the
/// smallest size, and names the other sizes with it.
void SubgroupSweep::showOneOfEachPlace() {
  std::vector<Finding> &findings = result.findings;
  llvm::erase_if(findings, [&](Finding &finding) {
    return finding.subgroupSizes != 0 &&
           (finding.subgroupSizes &= result.subgroupSizes) == 0;
  });
  SmallVector<unsigned> places = numberPlaces(findings);
  DenseMap<unsigned, std::array<uint32_t, 4>> byCertainty;
  uint32_t failing = 0;
  for (auto [finding, place] : llvm::zip_equal(findings, places)) {
    if (finding.subgroupSizes == 0)
      continue;
    byCertainty[place][size_t(finding.getCertainty())] |= finding.subgroupSizes;
    failing |= finding.severity == Severity::Error ? finding.subgroupSizes : 0;
  }

  // Of the operations that lack the same lanes, only the first is shown.
  std::set<
      std::tuple<Witness::Kind, std::optional<int64_t>, uint32_t, Certainty>>
      seen;
  std::vector<Finding> shown;
  for (auto [finding, place] : llvm::zip_equal(findings, places)) {
    if (uint32_t sizes = finding.subgroupSizes) {
      auto [certain, possible, tolerated, noteworthy] = byCertainty[place];
      uint32_t named = (certain | possible) != 0 ? certain | possible
                                                 : tolerated | noteworthy;
      const Witness *witness = finding.witness.get();
      bool needsLanes = witness && witness->needsLanes();
      bool isNarrower =
          needsLanes && witness->excuse == Witness::Excuse::Narrower;
      if ((!isNarrower &&
           (sizes & getSmallestSize(certain != 0 ? certain : named)) == 0) ||
          (needsLanes &&
           !seen.emplace(witness->kind, witness->number,
                         isNarrower ? sizes : named, finding.getCertainty())
                .second))
        continue;
      finding.similarSizes = isNarrower ? 0 : named & ~sizes;
      if (finding.severity == Severity::Error &&
          failing != result.subgroupSizes)
        markUndecided(finding);
      if (needsLanes && witness->number) {
        finding.actual = *witness->number;
        finding.limit = int64_t(isNarrower || witness->kind ==
                                                  Witness::Kind::PartialSubgroup
                                    ? getSmallestSize(sizes)
                                    : llvm::bit_floor(sizes));
      }
    }
    shown.push_back(std::move(finding));
  }
  findings = std::move(shown);
}

Result SubgroupSweep::finish() && {
  joinSubgroupSizes(result.findings, assessed);
  plan();
  showOneOfEachPlace();
  if (result.requiredSubgroupSize && !requiresSize)
    result.findings.push_back(
        {Rule::SubgroupSize, Severity::Remark, /*undecided=*/false,
         "the host must require " + formatSubgroupSizes(result.subgroupSizes) +
             " for kernel '" + *result.kernel + "', as '" + result.device +
             "' allows",
         location});
  for (auto &[sizes, needs] : requirements)
    if ((sizes & result.subgroupSizes) != 0)
      result.requirements = std::move(needs);
  if (hasProofs)
    mergeProofs(proofs, location, result);
  if (options.prove)
    reportCaveats(result);
  conclude(result, options);
  return std::move(result);
}
