//===- Results.cpp - The results of jobs in the cache ---------------------===//

#include "Results.h"
#include "Tooling/Project/Unit.h"

using namespace mlir;
using namespace mlir::gpu_validation;

std::optional<JobRecord> JobEntry::load() const {
  auto stored = cache.load<std::pair<std::vector<Question>, JobRecord>>(key);
  if (!stored || llvm::any_of(stored->first, [&](const Question &asked) {
        return job.isExcepted(asked.rule, asked.kernel, asked.location) !=
               asked.isExcepted;
      }))
    return std::nullopt;
  return std::move(stored->second);
}

void JobEntry::watch(CheckOptions &options) {
  options.isExcepted = [this, ask = options.isExcepted](
                           const Result &result, const Finding &finding) {
    Question question{finding.rule, result.kernel.value_or(""),
                      finding.location, ask(result, finding)};
    std::scoped_lock lock(mutex);
    questions.try_emplace(toBytes(question), question);
    return question.isExcepted;
  };
}

void JobEntry::store(const JobRecord &record) const {
  auto asked = llvm::to_vector<0>(llvm::make_second_range(questions));
  cache.store(key, std::tie(asked, record));
}

/// A digest of every setting but those named here, so that a new one counts.
static Digest hashSettings(Settings settings) {
  // A job has only one variant, and its key has what the build made.
  settings.defines = settings.spec = {};
  settings.includes = settings.build = {};
  return getDigest(toBytes(settings));
}

JobKeys::JobKeys(const Plan &plan, bool listRequirements) : plan(plan) {
  std::map<const void *, Digest> fleets;
  for (const Entry &entry : plan.entries) {
    auto [fleet, isNew] = fleets.try_emplace(entry.fleet.get());
    if (isNew && entry.fleet) {
      ArchiveWriter members;
      for (const Device &device : *entry.fleet)
        members(DeviceSelector(device).hash());
      fleet->second = getDigest(members.bytes);
    }
    ArchiveWriter writer;
    writer(listRequirements, hashSettings(entry.settings), fleet->second);
    for (const DeviceSelector &device : entry.devices)
      writer(device.hash());
    entries.push_back(getDigest(writer.bytes));
  }
}

std::optional<Digest> JobKeys::get(const Job &job) const {
  Unit &unit = *job.unit;
  std::scoped_lock lock(unit.mutex);
  if (!unit.failure.empty())
    return std::nullopt;
  if (!unit.digest)
    unit.digest = getDigest(unit.source.bytes->getBuffer());
  return plan.cache->getKey("results", entries[job.entry - plan.entries.data()],
                            unit.source.getPath(), unit.source.kind,
                            unit.digest, job.variant.spec);
}
