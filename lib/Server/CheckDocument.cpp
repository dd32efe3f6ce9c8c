//===- CheckDocument.cpp - Checking a document as its project says --------===//

#include "Analysis.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::server;
namespace path = llvm::sys::path;

namespace {
class FailureCollector final : public Observer {
public:
  explicit FailureCollector(DocumentRun &run) : run(run) {}
  void showProgress(StringRef, size_t, size_t, StringRef) override {}
  void reportUnusable(StringRef, llvm::Error error) override {
    run.failures.push_back(takeMessages(std::move(error)));
  }
  SourceLines &getSources() override { return sources; }

private:
  DocumentRun &run;
  SourceLines sources;
};
} // namespace

/// The client's choice, or the nearest one above the document, or "".
static std::string findProjectFile(const Task &task) {
  if (!task.options.projectFile.empty())
    return task.options.projectFile;
  for (StringRef folder = path::parent_path(task.path); !folder.empty();
       folder = path::parent_path(folder))
    if (std::string file = resolvePath(folder, defaultProjectFile);
        llvm::sys::fs::is_regular_file(file))
      return file;
  return "";
}

/// The user's consent covers the folders that are open, and no project file
/// that someone has left above them.
static bool mayRunCommands(const ClientOptions &options,
                           StringRef projectFile) {
  std::string home = getRealPath(path::parent_path(projectFile)) + "/";
  return options.allowsBuildCommands &&
         (!options.projectFile.empty() ||
          llvm::any_of(options.folders, [&](StringRef folder) {
            return StringRef(home).starts_with(
                StringRef(getRealPath(folder)).rtrim('/').str() + "/");
          }));
}

/// Whether a document that no entry lists can be checked by itself. One in GLSL
/// without `#version` is there to be included.
static bool standsAlone(const Task &task) {
  std::unique_ptr<llvm::MemoryBuffer> file = task.unsaved.readText(task.path);
  StringRef text = file ? file->getBuffer().trim() : "";
  std::string extension = path::extension(task.path).substr(1).lower();
  return text.contains("#version") ||
         (!text.empty() && llvm::any_of(ArrayRef<StringRef>{"wgsl", "mlir"},
                                        [&](StringRef language) {
                                          return language == task.language ||
                                                 language == extension;
                                        }));
}

/// Makes the project's folder the current one, so that messages name files as
/// they do on the command line.
static Request makeRequest(const Task &task, StringRef projectFile) {
  StringRef main = projectFile.empty() ? StringRef(task.path) : projectFile;
  std::ignore = llvm::sys::fs::set_current_path(path::parent_path(main));
  auto shorten = [](StringRef file) {
    return resolvePath(
        "", getRelativePath(resolvePath(getRealPath(path::parent_path(file)),
                                        path::filename(file)),
                            "."));
  };
  Request request;
  request.inputs = {shorten(task.path)};
  request.projectFile = projectFile.empty() ? "" : shorten(projectFile);
  request.selection = Selection::Edited;
  request.generatedFolder = task.options.generatedFolder;
  request.devices = task.options.devices;
  // Half-typed texts are not worth keeping, and opening a folder writes
  // nothing.
  request.cacheFolder = "";
  request.unsaved = task.unsaved;
  return request;
}

static llvm::Error runChecks(const Task &task, InspectFn inspect,
                             DocumentRun &run) {
  std::string projectFile = findProjectFile(task);
  llvm::Expected<Plan> plan = Plan::create(makeRequest(task, projectFile));
  if (!plan)
    return plan.takeError();
  bool runsCommands = mayRunCommands(task.options, projectFile);
  for (Entry &entry : plan->entries) {
    if (entry.location.file.empty() && !standsAlone(task))
      entry.files.clear();
    if (!entry.files.empty() && !entry.settings.build.empty() && !runsCommands)
      return makeErrorAt(
          {},
          "its project file has a 'build' command for it, which runs only if "
          "the "
          "editor sets 'allowBuildCommands' and has the project's folder open");
  }
  if (llvm::all_of(plan->entries,
                   [](const Entry &entry) { return entry.files.empty(); }) &&
      plan->errors.empty())
    return llvm::Error::success();

  FailureCollector observer(run);
  Loader loader(task.registry, /*threads=*/0);
  if (!plan->fleetDescription.empty())
    if (llvm::Error error = loadFleet(*plan, loader, observer))
      return error;
  std::optional<Report> baseline;
  if (!plan->baseline.empty())
    if (llvm::Error error = readBaseline(plan->baseline).moveInto(baseline))
      return error;

  Workload workload(*plan, loader, observer);
  run.dependencies = workload.getDependencies();
  std::vector<Outcome> outcomes =
      checkJobs(workload, /*listRequirements=*/true, inspect);
  workload.reportFailures();
  llvm::Expected<Conclusion> conclusion = concludeRun(
      workload, std::move(outcomes), baseline ? &*baseline : nullptr,
      /*needsFingerprints=*/false);
  if (!conclusion)
    return conclusion.takeError();
  run.report = std::move(conclusion->report);
  llvm::erase_if(run.report.results, [&](const Result &result) {
    return !isSameFile(result.file, task.path);
  });
  return llvm::Error::success();
}

DocumentRun server::checkDocument(const Task &task, InspectFn inspect) {
  DocumentRun run;
  if (llvm::Error error = runChecks(task, inspect, run))
    run.failures.push_back(takeMessages(std::move(error)));
  return run;
}
