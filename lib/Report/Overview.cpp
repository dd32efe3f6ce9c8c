//===- Overview.cpp - The summary by cause --------------------------------===//

#include "Causes.h"
#include "Table.h"
#include "gpu-validation/Report/Terminal.h"
#include "gpu-validation/Support/RuleTable.h"
#include "llvm/ADT/StringExtras.h"

#include <map>

using namespace llvm;
using namespace mlir::gpu_validation;

/// The feature that a finding needs, or the unit of what it needs too much of,
/// such as "invocations". It is empty for any other finding.
static StringRef getNeed(const Cause::Occurrence &occurrence) {
  const Finding &finding = *occurrence.finding;
  if (!finding.feature.empty())
    return finding.feature;
  StringRef clause =
      dropDeviceClause(finding.message, occurrence.result->device);
  if (clause.size() == finding.message.size())
    return "";
  StringRef need = clause.split(" needs ").second;
  if (const auto *amount = std::get_if<int64_t>(&finding.actual))
    return need.rsplit(std::to_string(*amount) + " ").second;
  return need;
}

bool Topic::isFoldable() const {
  const Finding &finding = causes.front()->getFirst();
  return hasNeed || finding.undecided || finding.severity == Severity::Remark;
}

std::vector<Topic> mlir::gpu_validation::findTopics(ArrayRef<Cause> causes) {
  std::vector<Topic> topics;
  std::map<std::tuple<Rule, Severity, bool, StringRef>, size_t> positions;
  for (const Cause &cause : causes) {
    const Finding &finding = cause.getFirst();
    StringRef need = getNeed(cause.occurrences.front());
    auto [position, isNew] = positions.try_emplace(
        {finding.rule, finding.severity, finding.undecided, need},
        topics.size());
    if (isNew)
      topics.push_back({{},
                        (need.empty() ? getSummary(finding.rule) : need).str(),
                        !need.empty()});
    topics[position->second].causes.push_back(&cause);
  }
  return topics;
}

namespace {
/// What the occurrences of a topic add up to.
struct Tally {
  Tally(const Topic &topic, const Names &names);
  std::string describe(const Names &names) const;
  const Finding &getFirst() const { return topic->causes.front()->getFirst(); }

  const Topic *topic;
  size_t kernels = 0;
  std::map<unsigned, std::string> devices;
  int64_t least = INT64_MAX, most = INT64_MIN;
};
} // namespace

Tally::Tally(const Topic &topic, const Names &names) : topic(&topic) {
  StringSet<> seen;
  for (const Cause *cause : topic.causes) {
    for (const auto &[result, finding] : cause->occurrences) {
      if (result->kernel)
        seen.insert(join_items('\n', names.getInput(*result), result->module,
                               *result->kernel));
      if (!result->device.empty())
        devices.try_emplace(result->deviceIndex, result->device);
      if (const auto *amount = std::get_if<int64_t>(&finding->actual)) {
        least = std::min(least, *amount);
        most = std::max(most, *amount);
      }
    }
  }
  kernels = seen.size();
}

std::string Tally::describe(const Names &names) const {
  std::string text = topic->need;
  if (topic->hasNeed && least <= most && getFirst().feature.empty())
    text = std::to_string(least) +
           (least == most ? "" : " to " + std::to_string(most)) + " " + text;
  if (topic->hasNeed)
    text = "Needs " + text;
  if (devices.size() > 2 && devices.size() == names.devices.size())
    return text + ", on every device";
  auto listed = to_vector_of<std::string>(make_second_range(devices));
  return listed.empty() ? text
                        : text + ", on " + formatSome(listed, maxDevicesNamed);
}

void mlir::gpu_validation::printTopics(ArrayRef<Topic> topics,
                                       const Names &names, size_t width,
                                       raw_ostream &os) {
  std::vector<Tally> tallies;
  for (const Topic &topic : topics)
    tallies.emplace_back(topic, names);
  sort(tallies, [](const Tally &a, const Tally &b) {
    return std::tuple(a.getFirst().severity, a.kernels, b.topic) >
           std::tuple(b.getFirst().severity, b.kernels, a.topic);
  });
  Table table{{{"rule"}, {"severity"}, {"kernels"}, {"cause"}}};
  for (const Tally &tally : tallies) {
    const Finding &finding = tally.getFirst();
    Cell severity{getName(finding.severity).str()};
    if (finding.severity != Severity::Remark)
      severity.verdict = finding.severity == Severity::Error
                             ? Verdict::Fail
                             : Verdict::Undecided;
    table.push_back({{getName(finding.rule).str()},
                     severity,
                     {tally.kernels == 0 ? "-" : std::to_string(tally.kernels)},
                     {makePrintable(tally.describe(names))}});
  }
  printTable(table, width, os);
}
