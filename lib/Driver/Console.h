//===- Console.h - What the commands print --------------------------------===//

#ifndef GPU_VALIDATION_LIB_DRIVER_CONSOLE_H
#define GPU_VALIDATION_LIB_DRIVER_CONSOLE_H

#include "Input.h"
#include "gpu-validation/Report/Report.h"
#include "gpu-validation/Report/Terminal.h"

#include <chrono>

namespace mlir::gpu_validation {

enum class ExitStatus : uint8_t { Success = 0, Findings = 1, Unusable = 2 };

/// Diagnostics on standard error, and the report on standard output or in a
/// file. Colour and progress are for terminals only.
class Console {
public:
  Console();
  ~Console();

  ExitStatus fail(llvm::Error error);
  ExitStatus fail(const Twine &message) {
    return fail(llvm::createStringError(message));
  }
  /// Prints why `file` cannot be used, and keeps that for the report.
  ExitStatus failInput(StringRef file, llvm::Error error);

  /// Lets diagnostics show the lines of `source`.
  void addSource(Source source);
  /// Shows, once a run has lasted a while, how far it is. Safe from any thread.
  void showProgress(size_t done, size_t total);

  /// Calls `write` for standard output, or for a file that is replaced whole.
  ExitStatus writeTo(StringRef path, function_ref<void(raw_ostream &)> write);
  raw_ostream &getErrorStream() { return errors; }
  /// Prints each finding of `results` once.
  void diagnose(ArrayRef<Result> results);
  /// Prints `results` in the chosen format, and gives the status that they and
  /// the unusable inputs call for.
  ExitStatus report(std::vector<Result> results, const Options &options,
                    StringRef path);

private:
  void clearProgress();

  llvm::raw_fd_ostream errors;
  DiagnosticPrinter printer;
  std::vector<InputError> inputErrors;
  std::mutex progressLock;
  std::chrono::steady_clock::time_point nextProgress;
  bool isProgressShown = false;
};

/// Whether `results` fail the run under `options`.
bool isFailure(ArrayRef<Result> results, const Options &options);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_DRIVER_CONSOLE_H
