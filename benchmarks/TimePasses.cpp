//===- TimePasses.cpp - The verifier passes beside MLIR's own -------------===//
//
// `time-passes FILE` prints the least seconds, over several runs, that a bare
// walk, MLIR's verifier and our six verifier passes take on the module.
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

using namespace mlir;

static double measure(function_ref<LogicalResult()> work) {
  constexpr unsigned runs = 5;
  auto least = std::chrono::duration<double>::max();
  for (unsigned run = 0; run != runs; ++run) {
    auto start = std::chrono::steady_clock::now();
    if (failed(work()))
      llvm::reportFatalUsageError("the module must pass every check");
    least = std::min<decltype(least)>(least,
                                      std::chrono::steady_clock::now() - start);
  }
  return least.count();
}

int main(int argc, char **argv) {
  if (argc != 2)
    llvm::reportFatalUsageError("usage: time-passes FILE");
  DialectRegistry registry;
  registerAllDialects(registry);
  gpu_validation::registerDialect(registry);
  gpu_validation::registerPasses();
  MLIRContext context(registry);
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(argv[1], &context);
  if (!module)
    return 2;

  PassManager passes(&context);
  passes.enableVerifier(false);
  for (StringRef family : {"structure", "workgroups", "subgroups", "resources",
                           "contracts", "hazards"})
    if (failed(parsePassPipeline(("gpu-validation-verify-" + family).str(),
                                 passes)))
      return 2;

  double walk = measure([&] {
    size_t ops = 0;
    module->walk([&](Operation *) { ++ops; });
    return success(ops != 0);
  });
  double verifier = measure([&] { return verify(*module); });
  double ours = measure([&] { return passes.run(*module); });
  llvm::outs() << llvm::formatv("{0:F6} {1:F6} {2:F6}\n", walk, verifier, ours);
  return 0;
}
