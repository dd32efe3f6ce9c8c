//===- Reporting.cpp - The report and the exit status of a run ------------===//

#include "Commands.h"
#include "gpu-validation/Support/Files.h"

using namespace mlir;
using namespace mlir::gpu_validation;

void gpu_validation::setFile(MutableArrayRef<Result> results, StringRef file) {
  auto place = [&](SourceLocation &location) {
    if (location.file.empty())
      location.file = file;
  };
  for (Result &result : results) {
    result.file = file;
    for (Finding &finding : result.findings) {
      place(finding.location);
      for (Note &note : finding.notes)
        place(note.location);
    }
    for (Caveat &caveat : llvm::concat<Caveat>(result.conditions, result.gaps))
      place(caveat.location);
  }
}

bool gpu_validation::isFailure(ArrayRef<Result> results,
                               const Options &options) {
  Severity least = options.strict ? Severity::Warning : Severity::Error;
  return !options.checks.reportOnly &&
         llvm::any_of(results, [&](const Result &result) {
           return llvm::any_of(result.findings, [&](const Finding &finding) {
             return finding.severity >= least;
           });
         });
}

static void writeReport(const Report &report, const Options &options,
                        SourceLines &lines, raw_ostream &os) {
  size_t devices = options.devices.size();
  if (options.format == Format::JSON) {
    writeJSON(report, os);
  } else if (options.format == Format::SARIF) {
    writeSARIF(report, findRepositoryRoot(), lines, os);
  } else if (!options.quiet && !report.results.empty()) {
    if (devices > 1)
      printMatrix(report.results, devices, os);
    printSummary(report.results, devices, os);
    printProofSummary(report.results, !options.checks.prove, os);
  }
}

ExitStatus Session::report(std::vector<Result> results, StringRef path) {
  Report report{std::move(results), console.takeInputErrors()};
  ExitStatus status = ExitStatus::Success;
  if (!report.errors.empty())
    status = ExitStatus::Unusable;
  else if (isFailure(report.results, options))
    status = ExitStatus::Findings;
  if (options.format == Format::Text)
    console.diagnose(report.results);
  auto write = [&](raw_ostream &os) {
    writeReport(report, options, console.getSources(), os);
  };
  return std::max(status, console.writeTo(path, write));
}
