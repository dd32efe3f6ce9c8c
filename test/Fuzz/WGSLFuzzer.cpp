//===- WGSLFuzzer.cpp - Fuzzes the WGSL importer --------------------------===//
//
// test/Fuzz/import-seeds writes the seeds.
//
//===----------------------------------------------------------------------===//

#include "ImportHarness.h"

using namespace mlir::gpu_validation;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  fuzzImporter(importWGSL, {data, size});
  return 0;
}
