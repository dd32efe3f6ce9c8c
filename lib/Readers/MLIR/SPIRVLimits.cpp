//===- SPIRVLimits.cpp - SPIR-V's own limits ------------------------------===//

#include "SPIRVLimits.h"

using namespace mlir;
using namespace mlir::gpu_validation;

void gpu_validation::requireAtMost(uint64_t count, size_t limit,
                                   const Twine &subject, StringRef what,
                                   Location location, Needs &needs) {
  if (count > limit)
    needs.faults.push_back(
        makeFinding(Rule::UnsupportedOp, location,
                    subject + " has " + Twine(count) + " " + what +
                        ", but SPIR-V has room for only " + Twine(limit) +
                        "; merge some of them into arrays"));
}
