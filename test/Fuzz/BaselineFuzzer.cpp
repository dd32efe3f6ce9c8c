//===- BaselineFuzzer.cpp - Fuzzes baselines ------------------------------===//
//
// Whatever is read must serve as a baseline, and be written as a report that
// reads back. Seeds: the JSON reports of the tests.
//
//===----------------------------------------------------------------------===//

#include "Tooling/Project/Baseline.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace mlir::gpu_validation;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  std::optional<Report> report =
      expectedToOptional(readJSON(toStringRef(ArrayRef(data, size))));
  if (!report)
    return 0;
  SourceLines lines;
  Fingerprinter fingerprinter("/", lines);
  Baseline baseline(*report, fingerprinter);
  size_t count = baseline.countGone();
  for (const Result &result :
       concat<const Result>(report->results, report->project))
    for (const Finding &finding : result.findings)
      baseline.take(finding, result);
  if (baseline.countGone() > count)
    report_fatal_error("taking findings adds to those that are gone");

  std::string written;
  raw_string_ostream os(written);
  writeJSON(*report, os);
  if (errorToBool(readJSON(written).takeError()))
    report_fatal_error("the report does not read back");
  return 0;
}
