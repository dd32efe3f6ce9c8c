//===- Console.h - What the commands print --------------------------------===//

#ifndef GPU_VALIDATION_LIB_DRIVER_CONSOLE_H
#define GPU_VALIDATION_LIB_DRIVER_CONSOLE_H

#include "Input.h"
#include "ProgressLine.h"
#include "gpu-validation/Report/Report.h"
#include "gpu-validation/Report/Terminal.h"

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
  bool hasInputErrors() const { return !inputErrors.empty(); }
  std::vector<InputError> takeInputErrors() { return std::move(inputErrors); }

  /// Lets diagnostics show the lines of `source`.
  void addSource(Source source);
  SourceLines &getSources() { return printer.getSources(); }
  ProgressLine &getProgress() { return progress; }

  /// Calls `write` for standard output, or for a file that is replaced whole.
  ExitStatus writeTo(StringRef path, function_ref<void(raw_ostream &)> write);
  raw_ostream &getErrorStream() { return errors; }
  /// Prints each finding of `results` once.
  void diagnose(ArrayRef<Result> results);

private:
  llvm::raw_fd_ostream errors;
  DiagnosticPrinter printer;
  std::vector<InputError> inputErrors;
  ProgressLine progress;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_DRIVER_CONSOLE_H
