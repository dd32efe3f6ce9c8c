//===- Workload.h - The variants of a plan, ready to load -----------------===//

#ifndef GPU_VALIDATION_TOOLING_WORKLOAD_H
#define GPU_VALIDATION_TOOLING_WORKLOAD_H

#include "gpu-validation/Checks/HostNames.h"
#include "gpu-validation/Report/SourceLines.h"
#include "gpu-validation/Support/OutputGuard.h"
#include "gpu-validation/Tooling/Plan.h"

namespace mlir::gpu_validation {

struct Unit;

/// Who is told how a run goes.
class Observer {
public:
  virtual ~Observer() = default;
  /// Such as "built 3 of 10 files". Any thread may call it.
  virtual void showProgress(StringRef verb, size_t done, size_t total,
                            StringRef noun) = 0;
  virtual void reportUnusable(StringRef file, llvm::Error error) = 0;
  /// This is given the text of each input, and must outlive the workload.
  virtual SourceLines &getSources() = 0;
  /// This is given each file that the run reads.
  OutputGuard &getGuard() { return guard; }

private:
  OutputGuard guard;
};

/// One variant of one file.
struct Job {
  Specialization getSpecialization() const {
    return {variant.spec.begin(), variant.spec.end()};
  }
  /// Whether an exception covers a finding whose place is not yet relocated.
  bool isExcepted(Rule rule, StringRef kernel,
                  const SourceLocation &location) const;

  const Entry *entry;
  std::string file;
  Variant variant;
  /// Its `one-of` group, if any.
  std::string group;
  Unit *unit;

  /// Set once it has been loaded, with what it was found to have.
  bool isLoaded = false;
  FoundConstants constants = {};
  HostNames names = {};
  /// If there are any, it could not be checked.
  std::vector<Note> failure = {};
};

/// A finding about the settings or the variants, and what holds for it.
struct ProjectFinding {
  Finding finding;
  const Settings *settings;
  std::string device = {};
  unsigned deviceIndex = 0;
};

/// Reads and builds the files of a plan, each once however many variants and
/// entries share it.
class Workload {
public:
  Workload(const Plan &plan, Loader &loader, Observer &observer);
  ~Workload();

  /// In the order of the entries, their files and their variants.
  MutableArrayRef<Job> getJobs() { return jobs; }
  ArrayRef<Job> getJobs() const { return jobs; }
  const Plan &getPlan() const { return plan; }
  Observer &getObserver() { return observer; }

  using LoadFn = function_ref<llvm::Expected<Input>(const Specialization &)>;
  /// Calls `work` for each job in parallel, with a function that gives the
  /// job's IR. An error of `work` becomes the job's failure. A job that
  /// `recall` accepts is not even parsed.
  void forEachJob(function_ref<bool(Job &)> recall,
                  function_ref<llvm::Error(Job &, LoadFn)> work);
  /// The IR of `job`, or nullopt if it has a failure.
  std::optional<Input> load(Job &job);
  /// Tells the observer each distinct failure, and returns whether any input
  /// is unusable.
  bool reportFailures();

  /// The options of the job's entry, with all its exceptions.
  CheckOptions getCheckOptions(const Job &job) const;
  /// Says which job `results` are about, and points their places at sources.
  void label(const Job &job, MutableArrayRef<Result> results) const;

  /// Once the jobs have run, fails if a constant or an assumption names nothing
  /// in them. What may harmlessly do so is returned as remarks.
  llvm::Expected<std::vector<ProjectFinding>> audit() const;
  /// The files and folders whose change may change the results, as far as they
  /// are known. Their paths are absolute.
  std::vector<std::string> getDependencies() const;

private:
  /// The files that were read, among paths that may lead nowhere.
  std::vector<std::string> getReadFiles() const;
  /// `known` has the units by their paths, or by the keys of their builds.
  void readFiles(llvm::StringMap<Unit *> &known);
  void addJobs(const Entry &entry, llvm::StringMap<Unit *> &known);
  void buildFiles();
  void tryBytecode();
  /// Tells the observer which files were read, and which may be quoted.
  void announceFiles();
  void loadAndRun(Job &job, function_ref<llvm::Error(Job &, LoadFn)> work);

  const Plan &plan;
  Loader &loader;
  Observer &observer;
  std::vector<std::unique_ptr<Unit>> units;
  std::vector<Job> jobs;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_TOOLING_WORKLOAD_H
