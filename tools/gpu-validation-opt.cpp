//===- gpu-validation-opt.cpp - mlir-opt with our passes ------------------===//

#include "Passes/OptionText.h"
#include "gpu-validation/Validation.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Support/FileUtilities.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/ToolOutputFile.h"

using namespace mlir;
namespace cl = llvm::cl;

/// Does what `MlirOptMain` does, whose pass manager only a caller that opens
/// the files itself can reach.
static LogicalResult runWithChecks(StringRef inputPath, StringRef outputPath,
                                   StringRef optionText,
                                   DialectRegistry &registry) {
  llvm::ExitOnError check("gpu-validation-opt: ", /*DefaultErrorExitCode=*/2);
  gpu_validation::ValidationOptions options =
      check(gpu_validation::parseValidationOptions(optionText));
  MlirOptMainConfig stock = MlirOptMainConfig::createFromCLOptions();
  MlirOptMainConfig config = stock;
  config.setPassPipelineSetupFn([&](PassManager &manager) {
    check(gpu_validation::enableValidationAfterEach(manager, options));
    return stock.setupPassPipeline(manager);
  });

  std::string problem;
  std::unique_ptr<llvm::MemoryBuffer> input =
      openInputFile(inputPath, &problem);
  std::unique_ptr<llvm::ToolOutputFile> output =
      input ? openOutputFile(outputPath, &problem) : nullptr;
  if (!output) {
    llvm::errs() << problem << "\n";
    return failure();
  }
  if (failed(MlirOptMain(output->os(), std::move(input), registry, config)))
    return failure();
  output->keep();
  return success();
}

int main(int argc, char **argv) {
  registerAllPasses();
  gpu_validation::registerPasses();
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  gpu_validation::registerDialect(registry);

  cl::opt<std::string> afterEach(
      "gpu-validation-after-each", cl::ValueOptional, cl::value_desc("options"),
      cl::desc("Check each kernel that a pass changes, and name the pass that "
               "brings a finding"));
  auto [input, output] = registerAndParseCLIOptions(
      argc, argv, "mlir-opt with the gpu-validation passes\n", registry);
  if (afterEach.getNumOccurrences() == 0)
    return asMainReturnCode(MlirOptMain(argc, argv, input, output, registry));
  llvm::InitLLVM handlers(argc, argv);
  return asMainReturnCode(runWithChecks(input, output, afterEach, registry));
}
