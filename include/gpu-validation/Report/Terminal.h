//===- Terminal.h - Results for people to read ----------------------------===//

#ifndef GPU_VALIDATION_REPORT_TERMINAL_H
#define GPU_VALIDATION_REPORT_TERMINAL_H

#include "gpu-validation/Report/SourceLines.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::gpu_validation {

/// `text` with '?' for invalid UTF-8 and for controls, those of text direction
/// too, so that it cannot steer a terminal. Tabs and, if asked, newlines stay.
std::string makePrintable(llvm::StringRef text, bool keepNewlines = false);

/// The message with its rule, as diagnostics show it.
std::string formatMessage(const Finding &finding);

/// Passes each finding once, however many kernels or devices share it.
class FindingFilter {
public:
  bool isNew(const Finding &finding);

private:
  llvm::StringSet<> seen;
};

/// Prints findings as a compiler does, each with its source line. It uses
/// colour if the stream has it enabled.
class DiagnosticPrinter {
public:
  explicit DiagnosticPrinter(llvm::raw_ostream &os) : os(os) {}

  SourceLines &getSources() { return sources; }
  void print(const Finding &finding);
  void print(const SourceLocation &location, llvm::SourceMgr::DiagKind kind,
             llvm::StringRef message);

private:
  llvm::raw_ostream &os;
  SourceLines sources;
};

/// The finding that decides the verdict of `result`, or null if it passes.
const Finding *findLimitingFinding(const Result &result);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_REPORT_TERMINAL_H
