//===- EvaluateFormulas.cpp - Formula's evaluator, for tests --------------===//
//
// Prints the value of each line of its input, or "none" if it has no value.
//
//===----------------------------------------------------------------------===//

#include "gpu-validation/Kernel/Formula.h"
#include "llvm/Support/LineIterator.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;
using mlir::gpu_validation::Formula;

int main() {
  ExitOnError check("evaluate-formulas: ");
  auto input = check(errorOrToExpected(MemoryBuffer::getSTDIN()));
  for (line_iterator line(*input); !line.is_at_end(); ++line) {
    std::optional<DynamicAPInt> value =
        check(Formula::parse(*line)).evaluate([](const Formula &) {
          return std::nullopt;
        });
    (value ? outs() << *value : outs() << "none") << '\n';
  }
}
