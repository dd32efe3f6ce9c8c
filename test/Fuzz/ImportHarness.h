//===- ImportHarness.h - What the fuzzers of both importers check ---------===//

#ifndef GPU_VALIDATION_TEST_FUZZ_IMPORTHARNESS_H
#define GPU_VALIDATION_TEST_FUZZ_IMPORTHARNESS_H

#include "gpu-validation/Dialect/Dialect.h"
#include "gpu-validation/Kernel/Behaviour.h"
#include "gpu-validation/Tooling/Validate.h"
#include "mlir/IR/Verifier.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace mlir::gpu_validation {

/// Whatever `parse` accepts must be stored as ops that verify and read back.
/// Its programs must verify too, and each of their places must have a location.
inline void fuzzReader(
    function_ref<llvm::Expected<ParsedShaders>(llvm::MemoryBufferRef)> parse,
    ArrayRef<uint8_t> input) {
  // A context keeps every attribute, so it is replaced now and then.
  static std::unique_ptr<MLIRContext> context;
  static unsigned runs = 0;
  if (runs++ % 4096 == 0) {
    context = std::make_unique<MLIRContext>(MLIRContext::Threading::DISABLED);
    context->loadDialect<GPUValidationDialect>();
  }
  static const Specialization specializations[] = {
      {}, {{"0", "8"}, {"1", "0"}, {"2", "1"}}, {{"0", "4294967295"}}};
  llvm::Expected<ParsedShaders> parsed =
      parse({llvm::toStringRef(input), "input"});
  if (!parsed)
    return llvm::consumeError(parsed.takeError());
  llvm::Expected<ShaderFile> shaders = (*parsed)(
      specializations[input.size() % std::size(specializations)], *context);
  if (!shaders)
    return llvm::consumeError(shaders.takeError());
  CheckOptions options;
  options.findHazards = false;
  OwningOpRef<ModuleOp> stored = storeShaders(*shaders, options);
  if (failed(verify(*stored)) ||
      Kernels(*stored).getKernels().size() != shaders->kernels.size())
    llvm::report_fatal_error("the stored shaders do not read back");
  for (const Kernel &kernel : shaders->kernels) {
    const Behaviour *behaviour = kernel.behaviour.get();
    if (!behaviour)
      continue;
    if (llvm::Error error = program::verify(behaviour->program))
      llvm::report_fatal_error(std::move(error));
    for (const program::Node &node : behaviour->program.nodes)
      behaviour->locate(node.origin.place);
  }
}

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_TEST_FUZZ_IMPORTHARNESS_H
