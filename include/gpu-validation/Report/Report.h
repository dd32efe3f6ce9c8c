//===- Report.h - Results as JSON and SARIF -------------------------------===//

#ifndef GPU_VALIDATION_REPORT_REPORT_H
#define GPU_VALIDATION_REPORT_REPORT_H

#include "gpu-validation/Checks/Finding.h"
#include "llvm/Support/Error.h"

namespace mlir::gpu_validation {

/// An input that could not be checked.
struct InputError {
  std::string file;
  std::string message;
};

struct Report {
  std::vector<Result> results;
  std::vector<InputError> errors;
};

/// The format of `gpu-validate check --format=json`.
void writeJSON(const Report &report, llvm::raw_ostream &os);
/// Reads what `writeJSON` wrote. Keys that it does not know are skipped.
llvm::Expected<Report> readJSON(llvm::StringRef text);

/// SARIF 2.1.0. Paths under the folder `root` are written relative to it.
void writeSARIF(const Report &report, llvm::StringRef root,
                llvm::raw_ostream &os);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_REPORT_REPORT_H
