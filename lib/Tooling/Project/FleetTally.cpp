//===- FleetTally.cpp - Counting what a fleet runs ------------------------===//

#include "FleetCheck.h"
#include "gpu-validation/Device/Fleet.h"
#include "gpu-validation/Report/FleetReport.h"
#include "llvm/ADT/MapVector.h"

#include <map>

using namespace mlir;
using namespace mlir::gpu_validation;

using Share = FleetReport::Share;

static constexpr size_t maxExamples = 3;
static constexpr size_t maxGains = 3;

namespace {
/// A cause is the same in every kernel: a rule, and its limit or feature.
using CauseKey =
    std::tuple<bool, Rule, std::string, std::optional<unsigned>, std::string>;

/// The devices that one cause keeps from passing.
struct Losses {
  const Finding *finding = nullptr;
  std::vector<const Fleet::Member *> alone, all;
  /// How many of those in `alone` have each limit, from the highest down.
  std::map<int64_t, size_t, std::greater<>> byLimit;
};

/// Jobs of which a device needs one: a `one-of` group, or a job on its own.
using Alternatives = std::vector<const Outcome *>;

class Tally {
public:
  Tally(const Fleet &fleet, ArrayRef<Outcome> outcomes);
  std::shared_ptr<const FleetReport>
  finish(std::vector<ProjectFinding> &findings);

private:
  void addDevice(size_t index);
  void addCauses(size_t index, ArrayRef<const Outcome *> chosen,
                 Verdict verdict);

  const Fleet &fleet;
  std::vector<Alternatives> needs;
  Share all;
  std::map<std::string, Share> systems, vendors;
  std::map<CauseKey, Losses> causes;
  llvm::DenseMap<const Outcome *, size_t> timesChosen;
  llvm::DenseSet<const FleetOutcome::Example *> inForce;
};
} // namespace

Tally::Tally(const Fleet &fleet, ArrayRef<Outcome> outcomes) : fleet(fleet) {
  llvm::StringMap<size_t> positions;
  for (const Outcome &outcome : outcomes) {
    if (!outcome.fleet)
      continue;
    StringRef group = outcome.job->group;
    size_t position =
        group.empty()
            ? needs.size()
            : positions.try_emplace(group, needs.size()).first->second;
    (position == needs.size() ? needs.emplace_back() : needs[position])
        .push_back(&outcome);
  }
  for (size_t index = 0; index != fleet.members.size(); ++index)
    addDevice(index);
}

/// The first variant with the best verdict. If all fail, it is the last, whose
/// needs are taken to be the most modest.
static const Outcome *choose(const Alternatives &variants, size_t device) {
  auto getVerdict = [&](const Outcome *outcome) {
    return outcome->fleet->devices[device].verdict;
  };
  const Outcome *best =
      *llvm::min_element(variants, [&](const Outcome *a, const Outcome *b) {
        return getVerdict(a) < getVerdict(b);
      });
  return getVerdict(best) == Verdict::Fail ? variants.back() : best;
}

void Tally::addDevice(size_t index) {
  Verdict verdict = Verdict::Pass;
  SmallVector<const Outcome *> chosen;
  for (const Alternatives &variants : needs) {
    const Outcome *outcome = chosen.emplace_back(choose(variants, index));
    Verdict own = outcome->fleet->devices[index].verdict;
    verdict = std::max(verdict, own);
    timesChosen[outcome] += own != Verdict::Fail;
  }
  const Fleet::Member &member = fleet.members[index];
  for (Share *share :
       {&all, &systems[member.system], &vendors[member.getVendor()]})
    ++(verdict == Verdict::Pass   ? share->pass
       : verdict == Verdict::Fail ? share->fail
                                  : share->undecided);
  addCauses(index, chosen, verdict);
}

void Tally::addCauses(size_t index, ArrayRef<const Outcome *> chosen,
                      Verdict verdict) {
  // The lowest limit that the device has for each of its causes.
  llvm::SmallMapVector<Losses *, int64_t, 4> limits;
  for (const Outcome *outcome : chosen) {
    for (auto [position, limit] : outcome->fleet->devices[index].hits) {
      const FleetOutcome::Example &example = outcome->fleet->findings[position];
      const Finding &finding = example.finding;
      inForce.insert(&example);
      if (verdict == Verdict::Fail ? finding.severity != Severity::Error
                                   : !finding.undecided)
        continue;
      Losses &losses =
          causes[{verdict != Verdict::Fail, finding.rule, finding.limitName,
                  finding.axis, finding.feature}];
      if (!losses.finding || losses.finding->actual < finding.actual)
        losses.finding = &finding;
      int64_t &lowest = limits.try_emplace(&losses, limit).first->second;
      lowest = std::min(lowest, limit);
    }
  }
  for (auto [losses, limit] : limits) {
    losses->all.push_back(&fleet.members[index]);
    if (limits.size() != 1)
      continue;
    losses->alone.push_back(&fleet.members[index]);
    ++losses->byLimit[limit];
  }
}

/// The limits at which the most devices come back, each with all that are back
/// by then.
static std::vector<FleetReport::Gain> findGains(const Losses &losses) {
  const Finding &finding = *losses.finding;
  if (finding.limitName.empty() ||
      !std::holds_alternative<int64_t>(finding.actual))
    return {};
  std::vector<std::pair<size_t, FleetReport::Gain>> steps;
  size_t total = 0;
  for (auto [limit, devices] : losses.byLimit)
    steps.push_back({devices, {limit, total += devices}});
  llvm::sort(steps, [](const auto &a, const auto &b) {
    return std::pair(a.first, b.second.amount) >
           std::pair(b.first, a.second.amount);
  });
  std::vector<FleetReport::Gain> gains;
  for (const auto &step : ArrayRef(steps).take_front(maxGains))
    gains.push_back(step.second);
  llvm::sort(gains,
             [](const auto &a, const auto &b) { return a.amount > b.amount; });
  return gains;
}

static FleetReport::Cause describeCause(const Losses &losses) {
  FleetReport::Cause cause{*losses.finding, losses.alone.size(),
                           losses.all.size()};
  std::vector<const Fleet::Member *> members =
      losses.alone.empty() ? losses.all : losses.alone;
  llvm::sort(members, [](const auto *a, const auto *b) {
    return std::pair(a->fileCount, b) > std::pair(b->fileCount, a);
  });
  for (const Fleet::Member *member : ArrayRef(members).take_front(maxExamples))
    cause.examples.push_back(member->device.getName().str());
  cause.gains = findGains(losses);
  return cause;
}

static std::vector<Share>
listShares(const std::map<std::string, Share> &byName) {
  std::vector<Share> shares;
  for (const auto &[name, share] : byName)
    shares.emplace_back(share).name = name;
  llvm::sort(shares, [](const Share &a, const Share &b) {
    return std::pair(a.getTotal(), b.name) > std::pair(b.getTotal(), a.name);
  });
  return shares;
}

std::shared_ptr<const FleetReport>
Tally::finish(std::vector<ProjectFinding> &findings) {
  auto report = std::make_shared<FleetReport>();
  report->path = fleet.path;
  for (const Fleet::Member &member : fleet.members)
    report->fileCount += member.fileCount;
  report->unreadable = fleet.unreadable;
  report->all = all;
  report->systems = listShares(systems);
  report->vendors = listShares(vendors);
  // Causes that lose as many stay in the order of their keys.
  std::multimap<std::pair<size_t, size_t>, const Losses *, std::greater<>>
      ranked;
  for (const Losses &losses : llvm::make_second_range(causes))
    ranked.insert({{losses.alone.size(), losses.all.size()}, &losses});
  for (const Losses *losses : llvm::make_second_range(ranked))
    report->causes.push_back(describeCause(*losses));

  for (const Alternatives &variants : needs) {
    for (const Outcome *outcome : variants) {
      if (const Job &job = *outcome->job; !job.group.empty())
        report->choices.push_back(
            {job.group, job.file, job.variant, timesChosen.lookup(outcome)});
      for (const FleetOutcome::Example &example : outcome->fleet->findings)
        if (inForce.contains(&example))
          findings.push_back({example.finding, &outcome->job->entry->settings,
                              example.device});
    }
  }
  return report;
}

std::shared_ptr<const FleetReport>
gpu_validation::tallyFleet(const Fleet &fleet, ArrayRef<Outcome> outcomes,
                           std::vector<ProjectFinding> &findings) {
  // A share says nothing unless each input was checked.
  if (llvm::any_of(outcomes,
                   [](const Outcome &outcome) {
                     return outcome.job->entry->fleet && !outcome.fleet;
                   }) ||
      llvm::none_of(outcomes,
                    [](const Outcome &outcome) { return bool(outcome.fleet); }))
    return nullptr;
  return Tally(fleet, outcomes).finish(findings);
}
