//===- Loader.cpp - Files as modules --------------------------------------===//

#include "gpu-validation/Tooling/Loader.h"
#include "ParseMLIR.h"
#include "gpu-validation/Dialect/Dialect.h"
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

static std::unique_ptr<MLIRContext>
createContext(const DialectRegistry &dialects) {
  auto context =
      std::make_unique<MLIRContext>(dialects, MLIRContext::Threading::DISABLED);
  context->printOpOnDiagnostic(false);
  // A compiler's own ops, in generic form, are for the policy to judge.
  context->allowUnregisteredDialects();
  context->loadDialect<GPUValidationDialect>();
  return context;
}

static void addDispatch(ModuleOp module, const HostOptions &host) {
  if (host.workgroupSize.empty() && host.groups.empty() &&
      host.problemSize.empty() && host.bufferLabels.empty())
    return;
  auto builder = OpBuilder::atBlockEnd(module.getBody());
  auto size = [&](ArrayRef<int64_t> axes) {
    return axes.empty() ? nullptr : builder.getDenseI64ArrayAttr(axes);
  };
  ArrayAttr labels =
      host.bufferLabels.empty()
          ? nullptr
          : builder.getStrArrayAttr(
                llvm::to_vector_of<StringRef>(host.bufferLabels));
  DispatchOp::create(builder, builder.getUnknownLoc(), SymbolRefAttr(),
                     size(host.workgroupSize), size(host.groups),
                     size(host.problemSize), labels);
}

llvm::Expected<ParsedSource> Loader::parse(const Source &source) {
  ParsedSource parsed{source.getPath()};
  if (!source.isShader()) {
    parsed.context = createContext(registry);
    if (llvm::Error error = parseMLIR(source, pool, parsed))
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
    llvm::Expected<ImportedShaders> shaders =
        parsed.shaders(values, *input.context);
    if (!shaders)
      return shaders.takeError();
    input.module = std::move(shaders->module);
    input.constants = std::move(shaders->constants);
    input.behaviours = std::move(shaders->behaviours);
  } else {
    input.module = isOnlyUse ? parsed.module.release() : parsed.module->clone();
    if (llvm::Error error =
            specializeMLIR(*input.module, values).moveInto(input.constants))
      return llvm::createStringError(parsed.path + ": " +
                                     toString(std::move(error)));
  }
  addDispatch(*input.module, host);
  return input;
}
