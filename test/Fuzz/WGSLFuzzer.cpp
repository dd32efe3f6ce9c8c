//===- WGSLFuzzer.cpp - Fuzzes the WGSL importer --------------------------===//
//
// utils/fuzz builds, seeds and runs it.
//
//===----------------------------------------------------------------------===//

#include "ImportHarness.h"

using namespace mlir::gpu_validation;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  fuzzImporter(importWGSL, {data, size});
  return 0;
}
