//===- Input.cpp - Files as modules ---------------------------------------===//

#include "Input.h"
#include "InputKind.h"
#include "gpu-validation/Dialect/Dialect.h"
#include "gpu-validation/Support/Files.h"
#include "gpu-validation/Transforms/Specialize.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace mlir::gpu_validation;

char LocatedError::ID;

void LocatedError::log(raw_ostream &os) const {
  const SourceLocation &at = messages.front().location;
  os << at.file;
  if (at.line != 0)
    os << ':' << at.line << ':' << at.column;
  os << ": " << messages.front().message;
}

llvm::Expected<Source> gpu_validation::readSource(StringRef path) {
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> bytes = readFile(path);
  if (!bytes)
    return bytes.takeError();
  if (isSPIRV((*bytes)->getBuffer()))
    return Source{Source::Kind::SPIRV, std::move(*bytes)};
  if (isBytecode(**bytes))
    return Source{Source::Kind::MLIRBytecode, std::move(*bytes)};
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> text =
      decodeText(std::move(*bytes));
  if (!text)
    return text.takeError();
  llvm::Expected<TextKind> kind = identifyText(**text);
  if (!kind)
    return kind.takeError();
  return Source{*kind == TextKind::MLIR ? Source::Kind::MLIR
                                        : Source::Kind::WGSL,
                std::move(*text)};
}

Loader::Loader(const DialectRegistry &registry, const Options &options)
    : registry(registry), options(options),
      pool(llvm::hardware_concurrency(options.threads)) {}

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

llvm::Expected<Input> Loader::load(const Source &source,
                                   const Specialization &specialization) {
  Input input;
  if (source.isShader()) {
    std::call_once(shaderContextCreated, [&] {
      shaderContext = createContext(DialectRegistry());
      enableThreads(*shaderContext, pool);
    });
    auto import = source.kind == Source::Kind::SPIRV ? importSPIRV : importWGSL;
    llvm::Expected<ImportedShaders> shaders =
        import(*source.bytes, specialization, *shaderContext);
    if (!shaders)
      return shaders.takeError();
    input = {nullptr, std::move(shaders->module), std::move(shaders->constants),
             std::move(shaders->behaviours)};
  } else {
    input.context = createContext(registry);
    if (llvm::Error error = parseMLIR(source, pool, input))
      return error;
    if (llvm::Error error = specializeMLIR(*input.module, specialization)
                                .moveInto(input.constants))
      return llvm::createStringError(source.bytes->getBufferIdentifier() +
                                     ": " + toString(std::move(error)));
  }
  addDispatch(*input.module, options.host);
  return input;
}
