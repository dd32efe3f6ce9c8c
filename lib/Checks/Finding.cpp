//===- Finding.cpp - Names of severities and verdicts ---------------------===//

#include "gpu-validation/Checks/Finding.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace mlir::gpu_validation;

StringRef mlir::gpu_validation::getName(Severity severity) {
  static constexpr StringLiteral names[] = {"remark", "warning", "error"};
  return names[to_underlying(severity)];
}

StringRef mlir::gpu_validation::getName(Verdict verdict) {
  static constexpr StringLiteral names[] = {"pass", "undecided", "fail"};
  return names[to_underlying(verdict)];
}
