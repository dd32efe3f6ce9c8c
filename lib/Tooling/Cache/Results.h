//===- Results.h - The results of jobs in the cache -----------------------===//

#ifndef GPU_VALIDATION_LIB_TOOLING_CACHE_RESULTS_H
#define GPU_VALIDATION_LIB_TOOLING_CACHE_RESULTS_H

#include "Tooling/Project/FleetCheck.h"
#include "gpu-validation/Tooling/Cache.h"

#include <map>

namespace mlir::gpu_validation {

/// All that checking a job gives, before its places are relocated.
struct JobRecord {
  std::vector<Result> results;
  std::optional<FleetOutcome> fleet;
  FoundConstants constants;
  HostNames names;
};

/// The entry of one job in the cache.
///
/// What an exception covers depends on the files on disk, and an exception must
/// learn that it was used. So exceptions are no part of the key. The entry has
/// each question that was put to them, and holds if the answers are the same.
class JobEntry {
public:
  JobEntry(const Job &job, Cache &cache, const Digest &key)
      : job(job), cache(cache), key(key) {}

  std::optional<JobRecord> load() const;
  /// Has `options` note its questions, for `store`.
  void watch(CheckOptions &options);
  void store(const JobRecord &record) const;

private:
  struct Question {
    Rule rule;
    std::string kernel;
    SourceLocation location;
    bool isExcepted;
  };

  const Job &job;
  Cache &cache;
  Digest key;
  std::mutex mutex;
  /// By their bytes, since most are asked once for each device.
  std::map<std::string, Question> questions;
};

/// Makes the keys of a plan's jobs.
class JobKeys {
public:
  /// `plan` has a cache.
  JobKeys(const Plan &plan, bool listRequirements);
  /// Nothing if the job's file could not be read or built.
  std::optional<Digest> get(const Job &job) const;

private:
  const Plan &plan;
  /// What the jobs of each entry share.
  std::vector<Digest> entries;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_TOOLING_CACHE_RESULTS_H
