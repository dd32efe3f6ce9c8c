//===- Console.h - What the commands print --------------------------------===//

#ifndef GPU_VALIDATION_LIB_DRIVER_CONSOLE_H
#define GPU_VALIDATION_LIB_DRIVER_CONSOLE_H

#include "ProgressLine.h"
#include "gpu-validation/Report/TextReport.h"
#include "gpu-validation/Tooling/Workload.h"

namespace mlir::gpu_validation {

enum class ExitStatus : uint8_t { Success = 0, Findings = 1, Unusable = 2 };

/// Diagnostics on standard error, and the report on standard output or in a
/// file. Colour and progress are for terminals only.
class Console final : public Observer {
public:
  Console();
  ~Console() override;

  ExitStatus fail(llvm::Error error);
  ExitStatus fail(const Twine &message) {
    return fail(llvm::createStringError(message));
  }
  /// Whether `fail` has been called, so that the status will be `Unusable`.
  bool hasFailed() const { return failed; }
  void warn(StringRef message);
  /// Prints why `file` cannot be used, and keeps that for the report.
  void reportUnusable(StringRef file, llvm::Error error) override;
  std::vector<InputError> takeInputErrors() { return std::move(inputErrors); }

  SourceLines &getSources() override { return printer.getSources(); }
  void showProgress(StringRef verb, size_t done, size_t total,
                    StringRef noun) override {
    progress.show(verb, done, total, noun);
  }
  /// The columns that a report may fill, if `writeTo` gets this `path`.
  size_t getWidth(StringRef path) const;

  /// Calls `write` for standard output, or for a file that is replaced whole.
  /// A file that the run reads is refused.
  ExitStatus writeTo(StringRef path, function_ref<void(raw_ostream &)> write);
  raw_ostream &getErrorStream() { return errors; }
  void diagnose(const TextReport &report);

private:
  llvm::raw_fd_ostream errors;
  DiagnosticPrinter printer;
  std::vector<InputError> inputErrors;
  ProgressLine progress;
  bool failed = false;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_DRIVER_CONSOLE_H
