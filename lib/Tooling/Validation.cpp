//===- Validation.cpp - The calls of the C++ interface --------------------===//

#include "gpu-validation/Validation.h"
#include "gpu-validation/Readers/SPIRV/ReadSPIRV.h"
#include "gpu-validation/Readers/WGSL/ReadWGSL.h"
#include "gpu-validation/Support/Files.h"
#include "gpu-validation/Tooling/Compiler.h"
#include "gpu-validation/Tooling/Specialize.h"

using namespace mlir;
using namespace mlir::gpu_validation;

AnalysisOptions
gpu_validation::getAnalysisOptions(const ValidationOptions &options) {
  return {options.pushConstants ? ScalarArguments::PushConstants
                                : ScalarArguments::Buffers};
}

llvm::Expected<CheckOptions>
gpu_validation::getCheckOptions(const ValidationOptions &options) {
  CheckOptions checks;
  checks.reportOnly = options.reportOnly;
  checks.prove = options.prove;
  std::vector<std::string> statements = toSettings(options.assume);
  llvm::append_range(statements, options.relations);
  if (llvm::Error error =
          Assumptions::parse(statements, toSettings(options.bufferSizes))
              .moveInto(checks.assumptions))
    return error;
  checks.assumptions.constants = options.spec;
  return checks;
}

static void setFile(MutableArrayRef<Result> results, StringRef file) {
  for (Result &result : results)
    result.file = file;
}

llvm::Expected<std::vector<Result>>
gpu_validation::validate(Operation *root, const ValidationOptions &options) {
  llvm::Expected<CheckOptions> checks = getCheckOptions(options);
  if (!checks)
    return checks.takeError();
  DeviceSelector device(options.device);
  llvm::Expected<std::vector<Result>> results = checkSpecializedCopy(
      root, options.spec, device, getAnalysisOptions(options), *checks);
  if (results)
    setFile(*results, getSourceLocation(root->getLoc()).file);
  return results;
}

llvm::Expected<std::vector<Result>>
gpu_validation::validateShader(llvm::MemoryBufferRef shader,
                               const ValidationOptions &options) {
  llvm::Expected<CheckOptions> checks = getCheckOptions(options);
  if (!checks)
    return checks.takeError();
  bool isBinary = isSPIRV(shader.getBuffer());
  auto bytes = llvm::MemoryBuffer::getMemBufferCopy(
      shader.getBuffer(), shader.getBufferIdentifier());
  if (!isBinary)
    if (llvm::Error error = decodeText(std::move(bytes)).moveInto(bytes))
      return error;
  llvm::Expected<ParsedShaders> parsed =
      (isBinary ? parseSPIRV : parseWGSL)(*bytes);
  if (!parsed)
    return parsed.takeError();

  MLIRContext context(MLIRContext::Threading::DISABLED);
  ShaderFile shaders;
  auto specialize =
      [&](const Specialization &values) -> llvm::Expected<SpecializedInput> {
    if (llvm::Error error = (*parsed)(values, context).moveInto(shaders))
      return error;
    if (llvm::Error error = shaders.constants.verifyKeys(values, "spec"))
      return error;
    return SpecializedInput{nullptr, &shaders.constants, &shaders};
  };
  DeviceSelector device(options.device);
  HostNames names;
  llvm::Expected<std::vector<Result>> results =
      checkSpecialized(specialize, options.spec, device, {}, *checks, names);
  if (!results)
    return results;
  if (llvm::Error error = names.verify(checks->assumptions))
    return error;
  setFile(*results, shader.getBufferIdentifier());
  return results;
}

llvm::Expected<CompiledKernels>
gpu_validation::compile(Operation *root, const ValidationOptions &options) {
  llvm::Expected<CheckOptions> checks = getCheckOptions(options);
  if (!checks)
    return checks.takeError();
  OwningOpRef<Operation *> owner;
  if (!options.spec.empty()) {
    root = copyInContext(root, owner);
    if (llvm::Error error = specializeForCompiling(root, options.spec))
      return error;
  }
  Kernels kernels(root, getAnalysisOptions(options));
  if (llvm::Error error =
          verifyAssumptions(checks->assumptions, kernels.getKernels()))
    return error;
  Compiler compiler(root, kernels, DeviceSelector(options.device),
                    getAnalysisOptions(options), std::move(*checks));
  if (llvm::Error error = compiler.run(/*fit=*/false))
    return error;

  CompiledKernels compiled;
  if (!compiler.hasFailed()) {
    llvm::raw_string_ostream os(compiled.manifest);
    printManifest(compiler.binaries, os);
  }
  for (Binary &binary : compiler.binaries)
    compiled.binaries[binary.fileName] = std::move(binary.words);
  compiled.results = std::move(compiler.results);
  setFile(compiled.results, getSourceLocation(root->getLoc()).file);
  return compiled;
}

/// An analysis that holds `kernel` alone.
static llvm::Expected<Kernels>
analyzeKernel(Operation *kernel,
              std::optional<std::array<int64_t, 3>> workgroupSize) {
  AnalysisOptions options;
  options.isWanted = [&](const Kernel &each) { return each.op == kernel; };
  options.workgroupSize = workgroupSize;
  // A spirv.func is an entry point by the word of its module.
  bool inBinary =
      kernel->getName().getStringRef() == "spirv.func" && kernel->getParentOp();
  Kernels kernels(inBinary ? kernel->getParentOp() : kernel, options);
  if (kernels.getKernels().empty())
    return llvm::createStringError("'" + kernel->getName().getStringRef() +
                                   "' is no entry point");
  return kernels;
}

llvm::Expected<Result> gpu_validation::validateKernel(
    Operation *kernel, const Device &device,
    std::optional<std::array<int64_t, 3>> workgroupSize) {
  llvm::Expected<Kernels> kernels = analyzeKernel(kernel, workgroupSize);
  if (!kernels)
    return kernels.takeError();
  Result result = checkAndAdvise(kernels->getKernels().front(), device, {});
  result.file = getSourceLocation(kernel->getLoc()).file;
  return result;
}

llvm::Expected<Advice>
gpu_validation::adviseKernel(Operation *kernel, ArrayRef<Device> devices,
                             std::optional<Size> problemSize) {
  llvm::Expected<Kernels> kernels = analyzeKernel(kernel, std::nullopt);
  if (!kernels)
    return kernels.takeError();
  AdviceRequest request;
  request.kernel = &kernels->getKernels().front();
  request.problemSize = problemSize;
  return advise(request, devices);
}
