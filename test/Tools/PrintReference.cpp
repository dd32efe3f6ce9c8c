//===- PrintReference.cpp - Reference pages from tables -------------------===//

#include "gpu-validation/Device/Description.h"
#include "gpu-validation/Readers/MLIR/Catalog.h"
#include "gpu-validation/Report/Rules.h"
#include "llvm/Support/raw_ostream.h"

using namespace mlir::gpu_validation;

int main(int argc, char **argv) {
  llvm::StringRef page = argc == 2 ? argv[1] : "";
  if (page == "rules") {
    printRuleReference(llvm::outs());
  } else if (page == "profiles") {
    printProfileReference(llvm::outs());
  } else if (page == "supported-ops") {
    Catalog::printReference(llvm::outs());
  } else {
    llvm::errs() << "usage: print-reference rules|profiles|supported-ops\n";
    return 2;
  }
  return 0;
}
