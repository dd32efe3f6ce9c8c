//===- Loader.cpp - Files as IR or as shaders -----------------------------===//

#include "gpu-validation/Tooling/Loader.h"
#include "ParseMLIR.h"
#include "gpu-validation/Dialect/Dialect.h"
#include "gpu-validation/Readers/SPIRV/ReadSPIRV.h"
#include "gpu-validation/Readers/WGSL/ReadWGSL.h"
#include "gpu-validation/Tooling/Specialize.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace mlir::gpu_validation;

Loader::Loader(const DialectRegistry &registry, unsigned threads)
    : registry(registry), pool(llvm::hardware_concurrency(threads)) {}

void Loader::forEach(size_t count, function_ref<void(size_t)> task) {
  std::atomic<size_t> next = 0;
  auto work = [&] {
    for (size_t index = next++; index < count; index = next++)
      task(index);
  };
  llvm::ThreadPoolTaskGroup group(pool);
  for (size_t helper = 1;
       helper < std::min<size_t>(count, pool.getMaxConcurrency()); ++helper)
    group.async(work);
  work();
}

std::unique_ptr<MLIRContext>
gpu_validation::createContext(const DialectRegistry &dialects) {
  auto context =
      std::make_unique<MLIRContext>(dialects, MLIRContext::Threading::DISABLED);
  context->printOpOnDiagnostic(false);
  // A compiler's own ops, in generic form, are for the policy to judge.
  context->allowUnregisteredDialects();
  context->loadDialect<GPUValidationDialect>();
  return context;
}

void HostOptions::addTo(ModuleOp module) const {
  if (empty())
    return;
  auto builder = OpBuilder::atBlockEnd(module.getBody());
  auto size = [&](ArrayRef<int64_t> axes) {
    return axes.empty() ? nullptr : builder.getDenseI64ArrayAttr(axes);
  };
  ArrayAttr labels = bufferLabels.empty()
                         ? nullptr
                         : builder.getStrArrayAttr(
                               llvm::to_vector_of<StringRef>(bufferLabels));
  DispatchOp::create(builder, builder.getUnknownLoc(), SymbolRefAttr(),
                     size(workgroupSize), size(groups), size(problemSize),
                     labels);
}

void HostOptions::addTo(ShaderFile &shaders) const {
  if (empty())
    return;
  auto size = [](ArrayRef<int64_t> axes) {
    return axes.empty() ? std::nullopt : std::optional(makeExtent(axes));
  };
  Launch launch{UnknownLoc::get(shaders.location.getContext()), nullptr,
                size(workgroupSize), size(groups)};
  launch.problemSize = size(problemSize);
  if (!bufferLabels.empty())
    launch.bufferLabels = bufferLabels;
  launch.isStated = true;
  for (Kernel &kernel : shaders.kernels)
    if (kernel.stage == Stage::Compute)
      kernel.launches.push_back(launch);
}

llvm::Expected<ParsedSource> Loader::parse(const Source &source) {
  ParsedSource parsed{source.getPath()};
  if (!source.isShader()) {
    parsed.context = createContext(registry);
    if (llvm::Error error = parseMLIR(source, &pool, parsed))
      return error;
    return parsed;
  }
  std::call_once(shaderContextCreated, [&] {
    shaderContext = createContext(DialectRegistry());
    enableThreads(*shaderContext, pool);
  });
  parsed.context = shaderContext;
  auto read = source.kind == Source::Kind::SPIRV ? parseSPIRV : parseWGSL;
  if (llvm::Error error = read(*source.bytes).moveInto(parsed.shaders))
    return error;
  return parsed;
}

llvm::Expected<Input> Loader::specialize(ParsedSource &parsed,
                                         const Specialization &values,
                                         const HostOptions &host,
                                         bool isOnlyUse) {
  Input input{parsed.context};
  if (parsed.shaders) {
    llvm::Expected<ShaderFile> shaders = parsed.shaders(values, *input.context);
    if (!shaders)
      return shaders.takeError();
    host.addTo(*shaders);
    input.constants = shaders->constants;
    input.shaders = std::move(*shaders);
    return input;
  }
  input.module = isOnlyUse ? parsed.module.release() : parsed.module->clone();
  if (llvm::Error error =
          specializeMLIR(*input.module, values).moveInto(input.constants))
    return llvm::createStringError(parsed.path + ": " +
                                   toString(std::move(error)));
  host.addTo(*input.module);
  return input;
}
