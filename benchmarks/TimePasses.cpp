//===- TimePasses.cpp - The verifier passes beside MLIR's own -------------===//
//
// `time-passes FILE...` prints a line for each file: the least seconds, over
// several rounds, that a bare walk, MLIR's verifier and our six verifier passes
// take on it. Each round times everything, so that noise falls on all alike.
//
//===----------------------------------------------------------------------===//

#include "gpu-validation/Validation.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Verifier.h"
#include "mlir/InitAllDialects.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "llvm/Support/FormatVariadic.h"

#include <chrono>
#include <cmath>

using namespace mlir;

namespace {
struct Subject {
  OwningOpRef<ModuleOp> module;
  double walk = HUGE_VAL, verifier = HUGE_VAL, passes = HUGE_VAL;
};
} // namespace

static void measure(double &least, function_ref<LogicalResult()> work) {
  auto start = std::chrono::steady_clock::now();
  if (failed(work()))
    llvm::reportFatalUsageError("the module must pass every check");
  least = std::min(least, std::chrono::duration<double>(
                              std::chrono::steady_clock::now() - start)
                              .count());
}

int main(int argc, char **argv) {

  DialectRegistry registry;
  registerAllDialects(registry);
  gpu_validation::registerDialect(registry);
  gpu_validation::registerPasses();
  MLIRContext context(registry);
  std::vector<Subject> subjects;
  for (const char *path : ArrayRef(argv, argc).drop_front()) {
    subjects.push_back({parseSourceFile<ModuleOp>(path, &context)});
    if (!subjects.back().module)
      return 2;
  }

  PassManager passes(&context);
  passes.enableVerifier(false);
  for (StringRef family : {"structure", "workgroups", "subgroups", "resources",
                           "contracts", "hazards"})
    if (failed(parsePassPipeline(("gpu-validation-verify-" + family).str(),
                                 passes)))
      return 2;

  constexpr unsigned rounds = 10;
  for (unsigned round = 0; round != rounds; ++round) {
    for (Subject &subject : subjects) {
      ModuleOp module = *subject.module;
      measure(subject.walk, [&] {
        size_t ops = 0;
        module.walk([&](Operation *) { ++ops; });
        return success(ops != 0);
      });
      measure(subject.verifier, [&] { return verify(module); });
      measure(subject.passes, [&] { return passes.run(module); });
    }
  }
  for (const Subject &subject : subjects)
    llvm::outs() << llvm::formatv("{0:F6} {1:F6} {2:F6}\n", subject.walk,
                                  subject.verifier, subject.passes);
  return 0;
}
