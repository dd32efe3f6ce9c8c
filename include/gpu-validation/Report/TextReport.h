//===- TextReport.h - A whole run, for people to read ---------------------===//

#ifndef GPU_VALIDATION_REPORT_TEXTREPORT_H
#define GPU_VALIDATION_REPORT_TEXTREPORT_H

#include "gpu-validation/Report/Terminal.h"

namespace mlir::gpu_validation {

struct TextOptions {
  /// The columns that a table may fill.
  size_t width = 100;
  /// Leave nothing out of a long report.
  bool verbose = false;
  /// Say how to see the conditions and gaps of the proofs.
  bool offersProve = false;
};

/// Prints a report in three parts, which are meant to be read in this order.
class TextReport {
public:
  /// `report` must outlive this object.
  TextReport(const Report &report, const TextOptions &options);
  ~TextReport();

  /// The summary by cause, if the report is longer than a screenful.
  void printOverview(llvm::raw_ostream &os) const;
  /// Each cause once, with the inputs and devices that share it.
  void printDiagnostics(DiagnosticPrinter &printer) const;
  /// The table of kernels against devices, the choices and the totals.
  void printTables(llvm::raw_ostream &os) const;

private:
  struct Contents;
  std::unique_ptr<const Contents> contents;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_REPORT_TEXTREPORT_H
