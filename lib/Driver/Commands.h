//===- Commands.h - The subcommands ---------------------------------------===//

#ifndef GPU_VALIDATION_LIB_DRIVER_COMMANDS_H
#define GPU_VALIDATION_LIB_DRIVER_COMMANDS_H

#include "Console.h"
#include "Options.h"
#include "gpu-validation/Tooling/Check.h"

#include <deque>

namespace mlir::gpu_validation {

/// A job whose IR stays in memory.
struct LoadedJob {
  Job &job;
  Input input;
  Kernels kernels;
};

/// What a command works with.
struct Session {
  const Options &options;
  Plan &plan;
  Loader &loader;
  Console &console;

  bool hasInputs() const {
    return !options.request.inputs.empty() ||
           !options.request.projectFile.empty();
  }
  /// Whether `-o` is to write the project's baseline anew.
  bool refreshesBaseline() const;
  /// Fails if `-o` or `--depfile` would replace the other, or a file that is
  /// known so far to be read.
  llvm::Error verifyOutputs();
  /// Whether the file `path` must stay as it is because `workload` has checked
  /// nothing. If so, a warning says that.
  bool keepsFile(StringRef path, const Workload &workload);
  /// Loads the jobs that `isWanted` accepts, or all. Nullopt after an error,
  /// which has been printed.
  std::optional<std::deque<LoadedJob>>
  load(Workload &workload, function_ref<bool(const Job &)> isWanted = nullptr);
  /// The same for a `command` that takes one variant of one file.
  std::optional<LoadedJob> loadOnly(Workload &workload, StringRef command);
  /// Prints the report on `outcomes` in the chosen format, and gives the status
  /// that they and the unusable inputs call for.
  ExitStatus report(Workload &workload, std::vector<Outcome> outcomes,
                    StringRef path, const Report *baseline = nullptr);
};

ExitStatus runCheck(Session &session);
/// Does the work of `check --print-program`, if that flag was given.
std::optional<ExitStatus> printPrograms(Session &session, Workload &workload);
ExitStatus runCompile(Session &session);
ExitStatus runHeader(Session &session);
ExitStatus runRequire(Session &session);
ExitStatus runAdvise(Session &session);
ExitStatus runDevices(Session &session);
ExitStatus runCondense(Session &session);
ExitStatus runRules(Session &session);
ExitStatus runImport(Session &session);

/// Loads the plan's fleet, if it has one and the command has a use for it.
llvm::Error prepareFleet(Session &session);
/// Does the work of `devices` for a fleet.
ExitStatus listFleet(Session &session);

/// Writes the Make rule of `--depfile`. Its target is `path` without its
/// extension.
ExitStatus writeDepfile(Session &session, const Workload &workload,
                        StringRef path);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_DRIVER_COMMANDS_H
