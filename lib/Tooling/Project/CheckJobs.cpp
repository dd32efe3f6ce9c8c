//===- CheckJobs.cpp - Checking each job of a workload --------------------===//

#include "Tooling/Cache/Results.h"
#include "Unit.h"
#include "gpu-validation/Checks/AssessmentCache.h"
#include "llvm/Support/BuryPointer.h"

using namespace mlir;
using namespace mlir::gpu_validation;

/// Checks `job` on the devices and the fleet of its entry. `input` is left as
/// it was last loaded.
static llvm::Expected<JobRecord> checkJob(const Job &job, Workload::LoadFn load,
                                          const CheckOptions &checks,
                                          std::unique_ptr<Input> &input) {
  Specialization loadedValues;
  auto specialize =
      [&](const Specialization &values) -> llvm::Expected<SpecializedInput> {
    if (!input || values != loadedValues) {
      input.reset();
      llvm::Expected<Input> loaded = load(values);
      if (!loaded)
        return loaded.takeError();
      input = std::make_unique<Input>(std::move(*loaded));
      loadedValues = values;
    }
    return SpecializedInput{*input->module, &input->constants,
                            input->shaders ? &*input->shaders : nullptr};
  };
  const Entry &entry = *job.entry;
  std::vector<DeviceSelector> devices = entry.devices;
  JobRecord record;
  if (llvm::Error error =
          checkSpecialized(specialize, job.getSpecialization(), devices,
                           entry.settings.getAnalysisOptions(), checks,
                           record.names)
              .moveInto(record.results))
    return error;
  if (entry.fleet)
    if (llvm::Error error =
            checkOnFleet(specialize, job, checks).moveInto(record.fleet))
      return error;
  record.constants = input->constants;
  return record;
}

/// Gives `job` what `record` says of it, and returns the rest.
static Outcome toOutcome(JobRecord record, Job &job, const Workload &workload) {
  job.constants = std::move(record.constants);
  job.names = std::move(record.names);
  Outcome outcome{&job, std::move(record.results)};
  workload.label(job, outcome.results);
  ArrayRef<unsigned> devices = job.entry->deviceIndices;
  for (auto [index, result] : llvm::enumerate(outcome.results))
    result.deviceIndex = devices[index % devices.size()];
  if (!record.fleet)
    return outcome;
  for (FleetOutcome::Example &example : record.fleet->findings)
    example.finding.forEachLocation(
        [&](SourceLocation &location) { job.unit->relocate(location); });
  outcome.fleet =
      std::make_shared<const FleetOutcome>(std::move(*record.fleet));
  return outcome;
}

std::vector<Outcome> gpu_validation::checkJobs(Workload &workload,
                                               bool listRequirements,
                                               InspectFn inspect) {
  const Plan &plan = workload.getPlan();
  MutableArrayRef<Job> jobs = workload.getJobs();
  std::vector<Outcome> outcomes;
  for (const Job &job : jobs)
    outcomes.push_back({&job, {}});
  std::optional<JobKeys> keys;
  if (plan.cache)
    keys.emplace(plan, listRequirements);
  std::vector<std::unique_ptr<JobEntry>> entries(jobs.size());
  AssessmentCache assessments;

  auto recall = [&](Job &job) {
    size_t index = &job - jobs.data();
    std::optional<Digest> key = keys ? keys->get(job) : std::nullopt;
    if (!key)
      return false;
    auto entry = std::make_unique<JobEntry>(job, *plan.cache, *key);
    std::optional<JobRecord> record = entry->load();
    if (record)
      outcomes[index] = toOutcome(std::move(*record), job, workload);
    else
      entries[index] = std::move(entry);
    return record.has_value();
  };
  workload.forEachJob(
      recall, [&](Job &job, Workload::LoadFn load) -> llvm::Error {
        size_t index = &job - jobs.data();
        std::unique_ptr<JobEntry> entry = std::move(entries[index]);
        CheckOptions checks = workload.getCheckOptions(job);
        checks.listRequirements = listRequirements;
        checks.assessments = &assessments;
        if (entry)
          entry->watch(checks);
        std::unique_ptr<Input> input;
        llvm::Expected<JobRecord> record = checkJob(job, load, checks, input);
        if (!record)
          return record.takeError();
        if (entry)
          entry->store(*record);
        outcomes[index] = toOutcome(std::move(*record), job, workload);
        if (inspect)
          inspect(job, *input);
        // Freeing a large module takes longer than checking it.
        if (jobs.size() == 1)
          llvm::BuryPointer(std::move(input));
        return llvm::Error::success();
      });
  return outcomes;
}
