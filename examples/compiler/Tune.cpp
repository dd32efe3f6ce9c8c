//===- Tune.cpp - Asking which sizes fit a device -------------------------===//
//
// `tune FILE DEVICE` prints, for each kernel, the largest flat workgroup whose
// size is a power of two and that the device runs.
//
//===----------------------------------------------------------------------===//

#include "gpu-validation/Validation.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"

using namespace mlir;
namespace validation = mlir::gpu_validation;

int main(int argc, char **argv) {
  llvm::ExitOnError check("tune: ");
  if (argc != 3)
    check(llvm::createStringError("usage: tune FILE DEVICE"));
  validation::Device device = check(validation::Device::load(argv[2]));

  DialectRegistry registry;
  registry
      .insert<arith::ArithDialect, gpu::GPUDialect, memref::MemRefDialect>();
  validation::registerDialect(registry);
  MLIRContext context(registry);
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(argv[1], &context);
  if (!module)
    return 1;

  module->walk([&](gpu::GPUFuncOp kernel) {
    if (!kernel.isKernel())
      return;
    for (int64_t size = 1024; size >= 1; size /= 2) {
      validation::Result result =
          check(validation::validateKernel(kernel, device, {{size, 1, 1}}));
      llvm::outs() << kernel.getName() << " at " << size << ": "
                   << getName(result.verdict);
      for (const validation::Finding &finding : result.findings)
        llvm::outs() << ' ' << getName(finding.rule);
      llvm::outs() << '\n';
      if (result.verdict == validation::Verdict::Pass)
        return;
    }
  });
  return 0;
}
