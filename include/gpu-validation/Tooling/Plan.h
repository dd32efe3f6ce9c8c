//===- Plan.h - What a run is to check ------------------------------------===//

#ifndef GPU_VALIDATION_TOOLING_PLAN_H
#define GPU_VALIDATION_TOOLING_PLAN_H

#include "gpu-validation/Tooling/DeviceSelector.h"
#include "gpu-validation/Tooling/Settings.h"

namespace mlir::gpu_validation {

class Cache;
struct Fleet;

/// The project file that is read when a command gets no input.
constexpr StringLiteral defaultProjectFile = "gpu-validation.yaml";

/// Which of a project's files are checked, when some inputs are named.
enum class Selection : uint8_t {
  /// All of them, and the inputs too.
  WholeProject,
  /// The inputs, and the files that include one.
  Named,
  /// Those whose results may differ if the inputs have changed. An input that
  /// the project does not use is left out.
  Changed,
  /// The inputs, and the files that may stand in for them in a `one-of` group.
  Edited,
};

/// What the command line or an editor asks for.
struct Request {
  /// Files and folders.
  std::vector<std::string> inputs;
  std::string projectFile;
  Selection selection = Selection::WholeProject;
  /// Where to look for the files of a pattern that matches none beside the
  /// project file.
  std::string generatedFolder;
  /// If there are any, they take the place of the project's devices.
  std::vector<std::string> devices;
  Settings settings;
  /// If present, it takes the place of the project's. It may be empty.
  std::optional<std::string> baseline;
  /// Likewise for the folder of the cache.
  std::optional<std::string> cacheFolder;
  std::string cachePolicy;
  UnsavedFiles unsaved;
};

/// Files that are checked alike.
struct Entry {
  std::vector<std::string> files;
  Settings settings;
  std::vector<DeviceSelector> devices;
  /// The position of each among the devices of the plan.
  std::vector<unsigned> deviceIndices;
  /// Present if it is checked on the plan's fleet: "FIELD=VALUE" for each
  /// member.
  std::optional<std::vector<std::string>> fleetOverrides;
  /// The members with those overrides, once the fleet is loaded.
  std::shared_ptr<const std::vector<Device>> fleet;
  SourceLocation location;
};

/// The flags, the top of the project file or an entry, with the entries that it
/// speaks of. What it names is expected to exist in their files.
struct Statement {
  Settings settings;
  size_t firstEntry = 0;
  size_t endEntry = 0;
  bool isFromFlags = false;
};

/// A request and its project file, with their patterns and devices resolved.
struct Plan {
  static llvm::Expected<Plan> create(const Request &request);

  /// At least one, unless there is a fleet.
  std::vector<DeviceSelector> devices;
  /// As `Fleet::load` takes it, or empty. `loadFleet` then sets `fleet`.
  std::string fleetDescription;
  std::shared_ptr<const Fleet> fleet;
  std::vector<Entry> entries;
  /// What holds for every entry.
  Settings shared;
  std::vector<Statement> statements;
  /// The flags leave out some of the project's files or devices.
  bool isPartial = false;

  /// The folder of the project file, if there is one. The current one is "".
  std::optional<std::string> folder;
  /// The report that the run is compared with, and the one that the project
  /// file names. They differ if a flag says so.
  std::string baseline, projectBaseline;
  /// Null if nothing is kept between runs.
  std::shared_ptr<Cache> cache;
  UnsavedFiles unsaved;
  /// The files that the run reads, apart from the baseline and includes.
  std::vector<std::string> readFiles;
  std::vector<std::string> listedFolders;
  /// What lies in those folders and cannot be read, and the inputs that were
  /// named and are for no device of the run.
  std::vector<InputError> errors;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_TOOLING_PLAN_H
