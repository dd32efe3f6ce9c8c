//===- ImportHarness.h - What the fuzzers of both importers check ---------===//

#ifndef GPU_VALIDATION_TEST_FUZZ_IMPORTHARNESS_H
#define GPU_VALIDATION_TEST_FUZZ_IMPORTHARNESS_H

#include "Readers/MLIR/ShaderFacts.h"
#include "gpu-validation/Dialect/Dialect.h"
#include "gpu-validation/Kernel/Behaviour.h"
#include "gpu-validation/Readers/Common/Import.h"
#include "mlir/IR/Verifier.h"
#include "llvm/ADT/StringExtras.h"

namespace mlir::gpu_validation {

/// Whatever `import` accepts must verify, and must be readable as kernels.
/// Its programs must verify too, and each of their places must have a location.
inline void fuzzImporter(decltype(importSPIRV) &import,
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
  llvm::Expected<ImportedShaders> imported = import(
      llvm::MemoryBufferRef(llvm::toStringRef(input), "input"),
      specializations[input.size() % std::size(specializations)], *context);
  if (!imported)
    return llvm::consumeError(imported.takeError());
  if (failed(verify(*imported->module)))
    llvm::report_fatal_error("the imported module does not verify");
  for (Operation &shader : *imported->module->getBody())
    readShader(&shader).value().countWorkgroupMemory();
  for (const auto &[shader, behaviour] : imported->behaviours) {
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
