//===- FleetCheck.cpp - Checking one job on a fleet -----------------------===//

#include "FleetCheck.h"
#include "gpu-validation/Device/Fleet.h"

#include <map>

using namespace mlir;
using namespace mlir::gpu_validation;

/// A job is checked on only so many devices at a time that it has no more
/// results than this.
static constexpr size_t maxResultsHeld = 50000;

static llvm::Expected<std::vector<Device>>
getDevices(const Fleet &fleet, ArrayRef<std::string> overrides) {
  std::vector<Device> devices;
  for (const Fleet::Member &member : fleet.members)
    if (llvm::Error error = DeviceSelector::applyOverrides(
            overrides, devices.emplace_back(member.device)))
      return error;
  return devices;
}

llvm::Error gpu_validation::loadFleet(Plan &plan, Loader &loader,
                                      Observer &observer) {
  // A mistaken override should not wait for thousands of files to be read.
  for (const Entry &entry : plan.entries)
    if (entry.fleetOverrides)
      if (llvm::Error error =
              DeviceSelector::create("", *entry.fleetOverrides).takeError())
        return error;

  auto forEach = [&](size_t count, function_ref<void(size_t)> read) {
    std::atomic<size_t> done = 0;
    loader.forEach(count, [&](size_t index) {
      read(index);
      observer.showProgress("read", ++done, count, "device files");
    });
  };
  llvm::Expected<Fleet> fleet = Fleet::load(plan.fleetDescription, forEach);
  if (!fleet)
    return fleet.takeError();
  llvm::append_range(plan.readFiles, fleet->files);
  (fleet->files.empty() ? plan.readFiles : plan.listedFolders)
      .push_back(fleet->path);
  plan.fleet = std::make_shared<const Fleet>(std::move(*fleet));

  std::map<std::vector<std::string>, std::shared_ptr<const std::vector<Device>>>
      built;
  for (Entry &entry : plan.entries) {
    if (!entry.fleetOverrides)
      continue;
    auto &devices = built[*entry.fleetOverrides];
    if (!devices)
      devices = std::make_shared<const std::vector<Device>>(
          llvm::cantFail(getDevices(*plan.fleet, *entry.fleetOverrides)));
    entry.fleet = devices;
  }
  return llvm::Error::success();
}

static int64_t getLimit(const Finding &finding) {
  const auto *limit = std::get_if<int64_t>(&finding.limit);
  return limit ? *limit : 0;
}

/// A workgroup that is too large is often too long as well. That is one cause,
/// and a workgroup within the lower of the two limits is rid of both.
static void mergeSizeErrors(Result &result) {
  auto total = llvm::find_if(result.findings, [](const Finding &finding) {
    return finding.rule == Rule::WorkgroupInvocations;
  });
  if (total == result.findings.end())
    return;
  auto isAxis = [isUndecided = total->undecided](const Finding &finding) {
    return finding.rule == Rule::WorkgroupDimension &&
           finding.undecided == isUndecided;
  };
  int64_t limit = getLimit(*total);
  for (const Finding &finding :
       llvm::make_filter_range(result.findings, isAxis))
    limit = std::min(limit, getLimit(finding));
  total->limit = limit;
  llvm::erase_if(result.findings, isAxis);
}

namespace {
/// Reduces results to a `FleetOutcome`.
class Reducer {
public:
  explicit Reducer(FleetOutcome &outcome) : outcome(outcome) {}
  void add(Result &result, FleetOutcome::Device &device);

private:
  using Key =
      std::tuple<std::optional<std::string>, Rule, Severity, bool, std::string,
                 std::string, std::string, unsigned, unsigned, Figure>;
  FleetOutcome &outcome;
  std::map<Key, unsigned> positions;
};
} // namespace

void Reducer::add(Result &result, FleetOutcome::Device &device) {
  device.verdict = std::max(device.verdict, result.verdict);
  mergeSizeErrors(result);
  for (const Finding &finding : result.findings) {
    if (finding.severity == Severity::Remark)
      continue;
    const SourceLocation &at = finding.location;
    auto [position, isNew] =
        positions.try_emplace({result.kernel, finding.rule, finding.severity,
                               finding.undecided, finding.unit, finding.feature,
                               at.file, at.line, at.column, finding.actual},
                              outcome.findings.size());
    if (isNew)
      outcome.findings.push_back({finding, result.device});
    device.hits.push_back({position->second, getLimit(finding)});
  }
}

llvm::Expected<FleetOutcome>
gpu_validation::checkOnFleet(SpecializeFn specialize, const Job &job,
                             CheckOptions options) {
  options.listRequirements = options.suggestSizes = options.reportOnly = false;
  auto check = [&](ArrayRef<Device> devices, bool findHazards) {
    std::vector<DeviceSelector> selectors;
    for (const Device &device : devices)
      selectors.emplace_back(device);
    HostNames unused;
    options.findHazards = findHazards;
    return checkSpecialized(specialize, job.getSpecialization(), selectors,
                            job.entry->settings.getAnalysisOptions(), options,
                            unused);
  };
  ArrayRef<Device> fleet = *job.entry->fleet;
  std::vector<Result> results;
  if (llvm::Error error =
          check(fleet.front(), /*findHazards=*/false).moveInto(results))
    return error;
  size_t step =
      llvm::divideCeil(maxResultsHeld, std::max<size_t>(results.size(), 1));

  FleetOutcome outcome;
  outcome.devices.resize(fleet.size());
  Reducer reducer(outcome);
  for (size_t first = 0; first < fleet.size(); first += step) {
    ArrayRef<Device> part = fleet.drop_front(first).take_front(step);
    if (llvm::Error error = check(part, /*findHazards=*/true).moveInto(results))
      return error;
    for (auto [index, result] : llvm::enumerate(results))
      reducer.add(result, outcome.devices[first + (index % part.size())]);
  }
  return outcome;
}
