//===- Commands.h - The subcommands ---------------------------------------===//

#ifndef GPU_VALIDATION_LIB_DRIVER_COMMANDS_H
#define GPU_VALIDATION_LIB_DRIVER_COMMANDS_H

#include "Console.h"

namespace mlir::gpu_validation {

/// What a command works with.
struct Session {
  Options &options;
  Loader &loader;
  Console &console;

  /// The operands, with each folder replaced by the shaders and MLIR files
  /// under it. What cannot be read there is reported as an unusable input. It
  /// fails if the output would overwrite one of the files.
  llvm::Expected<std::vector<std::string>> findInputs();
  /// Reads a file with the specialization of the command line. Nullopt after an
  /// error, which has been printed.
  std::optional<Input> read(StringRef path);
  /// The same for the only file, whose constants are all that `--spec` may
  /// name.
  std::optional<Input> open(StringRef path);
  /// Prints `results` in the chosen format, and gives the status that they and
  /// the unusable inputs call for.
  ExitStatus report(std::vector<Result> results, StringRef path);
};

ExitStatus runCheck(Session &session);
/// Does the work of `check --print-program`, if that flag was given.
std::optional<ExitStatus> printPrograms(Session &session,
                                        ArrayRef<std::string> paths);
ExitStatus runCompile(Session &session);
ExitStatus runRequire(Session &session);
ExitStatus runAdvise(Session &session);
ExitStatus runDevices(Session &session);
ExitStatus runRules(Session &session);
ExitStatus runImport(Session &session);

/// Names `file` in `results`, and in those findings that have no place.
void setFile(MutableArrayRef<Result> results, StringRef file);
/// Whether `results` fail the run under `options`.
bool isFailure(ArrayRef<Result> results, const Options &options);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_DRIVER_COMMANDS_H
