//===- Choices.cpp - Which variant each device runs -----------------------===//

#include "Choices.h"
#include "gpu-validation/Report/Terminal.h"
#include "gpu-validation/Report/Variants.h"
#include "llvm/ADT/MapVector.h"

#include <map>

using namespace mlir;
using namespace mlir::gpu_validation;

namespace {
/// The best variant so far on one device.
struct Candidate {
  Outcome *outcome;
  Verdict verdict;
  std::string device;
};

class Group {
public:
  Group(StringRef name, ArrayRef<Outcome *> members,
        std::vector<ProjectFinding> &findings);
  void choose(std::vector<Choice> &choices);
  void remarkOnUnused(const VariantNames &names);

private:
  /// Returns whether the error stands, for which no exception may cover it.
  bool reportNoVariant(unsigned deviceIndex, const Candidate &best);

  StringRef name;
  ArrayRef<Outcome *> members;
  std::vector<ProjectFinding> &findings;
  /// By the index of the device.
  std::map<unsigned, Candidate> candidates;
  SmallPtrSet<const Outcome *, 8> chosen;
  /// A variant that could not be checked might be any device's choice.
  bool isComplete = true;
};
} // namespace

Group::Group(StringRef name, ArrayRef<Outcome *> members,
             std::vector<ProjectFinding> &findings)
    : name(name), members(members), findings(findings) {
  for (Outcome *member : members) {
    isComplete &= member->job->isLoaded;
    // A variant runs if all its kernels do.
    std::map<unsigned, Candidate> own;
    for (const Result &result : member->results) {
      Candidate &worst =
          own.try_emplace(result.deviceIndex,
                          Candidate{member, Verdict::Pass, result.device})
              .first->second;
      worst.verdict = std::max(worst.verdict, result.verdict);
    }
    for (const auto &[index, candidate] : own) {
      Candidate &best = candidates.try_emplace(index, candidate).first->second;
      if (candidate.verdict < best.verdict)
        best = candidate;
    }
  }
}

bool Group::reportNoVariant(unsigned deviceIndex, const Candidate &best) {
  const Job &job = *best.outcome->job;
  Finding finding{
      Rule::NoVariant, Severity::Error, false,
      ("no variant of '" + name + "' runs on '" + best.device + "'").str(),
      job.entry->location};
  if (finding.location.file.empty())
    finding.location.file = job.file;
  if (job.entry->settings.exceptions.covers(
          finding.rule, "", [&] { return Exception::Place{job.file}; }))
    return false;
  findings.push_back(
      {std::move(finding), &job.entry->settings, best.device, deviceIndex});
  return true;
}

void Group::choose(std::vector<Choice> &choices) {
  DenseSet<unsigned> failing;
  for (const auto &[index, best] : candidates) {
    Choice choice{name.str(), best.device};
    if (best.verdict != Verdict::Fail) {
      chosen.insert(best.outcome);
      choice.file = best.outcome->job->file;
      choice.variant = best.outcome->job->variant;
    } else if (!isComplete || reportNoVariant(index, best)) {
      failing.insert(index);
    }
    if (choice.file || isComplete)
      choices.push_back(std::move(choice));
  }
  for (Outcome *member : members) {
    for (Result &result : member->results) {
      const Candidate &best = candidates.at(result.deviceIndex);
      result.isPassedOver =
          !failing.contains(result.deviceIndex) &&
          (best.outcome != member || best.verdict == Verdict::Fail);
    }
  }
}

/// The first finding that keeps `outcome` from passing on any device, if it
/// passes on none.
static const Finding *findObstacle(const Outcome &outcome) {
  std::map<unsigned, const Finding *> obstacles;
  for (const Result &result : outcome.results) {
    const Finding *&obstacle = obstacles[result.deviceIndex];
    if (!obstacle)
      obstacle = findLimitingFinding(result);
  }
  if (obstacles.empty() ||
      llvm::is_contained(llvm::make_second_range(obstacles), nullptr))
    return nullptr;
  return obstacles.begin()->second;
}

void Group::remarkOnUnused(const VariantNames &names) {
  // If nothing runs, the errors say so.
  if (!isComplete || chosen.empty())
    return;
  for (const Outcome *member : members) {
    if (chosen.contains(member))
      continue;
    const Job &job = *member->job;
    Finding finding{Rule::UnusedVariant, Severity::Remark, false,
                    ("no device chooses " + names.get(job.file, job.variant) +
                     " for '" + name + "'")
                        .str(),
                    job.entry->location};
    if (finding.location.file.empty())
      finding.location.file = job.file;
    if (const Finding *obstacle = findObstacle(*member)) {
      finding.message += ", since it passes on none";
      finding.notes.push_back({obstacle->location, obstacle->message});
    } else {
      finding.message += ", since each that runs it takes an earlier variant";
    }
    if (!job.entry->settings.exceptions.covers(
            finding.rule, "", [&] { return Exception::Place{job.file}; }))
      findings.push_back({std::move(finding), &job.entry->settings});
  }
}

std::vector<Choice>
gpu_validation::chooseVariants(MutableArrayRef<Outcome> outcomes,
                               const Plan &plan,
                               std::vector<ProjectFinding> &findings) {
  llvm::MapVector<StringRef, std::vector<Outcome *>> groups;
  VariantNames names;
  for (Outcome &outcome : outcomes) {
    if (outcome.job->group.empty())
      continue;
    groups[outcome.job->group].push_back(&outcome);
    names.add(outcome.job->file, outcome.job->variant);
  }
  std::vector<Choice> choices;
  for (const auto &[name, members] : groups) {
    Group group(name, members, findings);
    group.choose(choices);
    if (!plan.isPartial && !plan.fleet)
      group.remarkOnUnused(names);
  }
  return choices;
}
