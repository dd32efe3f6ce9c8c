//===- Input.cpp - Files as modules ---------------------------------------===//

#include "Input.h"
#include "InputKind.h"
#include "gpu-validation/Device/Text.h"
#include "gpu-validation/Dialect/Dialect.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"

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

static bool isKernelFile(StringRef path) {
  if (!llvm::sys::fs::is_regular_file(path))
    return false;
  if (llvm::is_contained({".spv", ".wgsl", ".mlir", ".mlirbc"},
                         llvm::sys::path::extension(path).lower()))
    return true;
  auto start =
      llvm::MemoryBuffer::getFileSlice(path, /*MapSize=*/4, /*Offset=*/0);
  return start && isSPIRV((*start)->getBuffer());
}

llvm::Expected<std::vector<std::string>>
gpu_validation::expandFolders(ArrayRef<std::string> paths) {
  std::vector<std::string> files;
  for (const std::string &path : paths) {
    if (!llvm::sys::fs::is_directory(path)) {
      files.push_back(path);
      continue;
    }
    size_t first = files.size();
    std::error_code error;
    for (llvm::sys::fs::recursive_directory_iterator
             entry(path, error, /*follow_symlinks=*/false),
         end;
         entry != end && !error; entry.increment(error))
      if (isKernelFile(entry->path()))
        files.push_back(entry->path());
    if (error)
      return llvm::createStringError(path + ": " + error.message());
    if (files.size() == first)
      return llvm::createStringError(
          path + ": the folder holds no SPIR-V, WGSL or MLIR file");
    llvm::sort(files.begin() + first, files.end());
  }
  return files;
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

std::unique_ptr<MLIRContext>
Loader::createContext(const DialectRegistry &dialects) {
  auto context =
      std::make_unique<MLIRContext>(dialects, MLIRContext::Threading::DISABLED);
  if (pool.getMaxConcurrency() > 1)
    context->setThreadPool(pool);
  context->printOpOnDiagnostic(false);
  // A compiler's own ops, in generic form, are for the policy to judge.
  context->allowUnregisteredDialects();
  context->loadDialect<GPUValidationDialect>();
  return context;
}

/// Bytecode is read without recursion, but the verifier recurses.
static bool isTooDeep(Operation *root) {
  SmallVector<std::pair<Operation *, unsigned>> pending{{root, 0}};
  while (!pending.empty()) {
    auto [op, depth] = pending.pop_back_val();
    if (depth > maxMLIRNesting)
      return true;
    for (Region &region : op->getRegions())
      for (Operation &inner : region.getOps())
        if (inner.getNumRegions() != 0)
          pending.emplace_back(&inner, depth + 1);
  }
  return false;
}

/// Upstream's reader trusts parts of its input, and can crash on a damaged
/// file.
static llvm::Error readBytecode(const llvm::SourceMgr &sources, StringRef path,
                                Input &input) {
  llvm::CrashRecoveryContext::Enable();
  bool isDeep = false;
  bool survived = llvm::CrashRecoveryContext().RunSafely([&] {
    OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(
        sources, ParserConfig(input.context.get(), /*verifyAfterParse=*/false));
    isDeep = module && isTooDeep(*module);
    if (isDeep)
      llvm::BuryPointer(module.release().getOperation());
    else if (module && succeeded(verify(*module)))
      input.module = std::move(module);
  });
  if (survived && !isDeep)
    return llvm::Error::success();
  llvm::BuryPointer(input.context.release());
  if (isDeep)
    return llvm::createStringError(path + ": the input is nested more than " +
                                   Twine(maxMLIRNesting) +
                                   " deep, which is the limit");
  return llvm::createStringError(path + ": the MLIR bytecode is damaged");
}

llvm::Expected<Input> Loader::loadMLIR(const Source &source,
                                       const Specialization &specialization) {
  StringRef path = source.bytes->getBufferIdentifier();
  if (source.isText())
    if (llvm::Error error = checkMLIRNesting(*source.bytes))
      return error;

  Input input{createContext(registry)};
  std::vector<Note> messages;
  {
    ScopedDiagnosticHandler handler(
        input.context.get(), [&](Diagnostic &diagnostic) {
          if (!messages.empty() ||
              diagnostic.getSeverity() != DiagnosticSeverity::Error)
            return;
          messages.push_back(
              {getSourceLocation(diagnostic.getLocation()), diagnostic.str()});
          for (Diagnostic &note : diagnostic.getNotes())
            messages.push_back(
                {getSourceLocation(note.getLocation()), note.str()});
        });
    llvm::SourceMgr sources;
    sources.AddNewSourceBuffer(
        llvm::MemoryBuffer::getMemBuffer(*source.bytes, source.isText()),
        SMLoc());
    if (source.isText())
      input.module = parseSourceFile<ModuleOp>(sources, input.context.get());
    else if (llvm::Error error = readBytecode(sources, path, input))
      return error;
  }

  if (!input.module) {
    if (messages.empty())
      messages.push_back({{}, "this is not valid MLIR"});
    if (messages.front().location.file.empty())
      messages.front().location.file = path;
    return llvm::make_error<LocatedError>(std::move(messages));
  }
  if (llvm::Error error = specializeMLIR(input, specialization))
    return llvm::createStringError(path + ": " + toString(std::move(error)));
  return input;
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
    std::call_once(shaderContextCreated,
                   [&] { shaderContext = createContext(DialectRegistry()); });
    auto import = source.kind == Source::Kind::SPIRV ? importSPIRV : importWGSL;
    llvm::Expected<ImportedShaders> shaders =
        import(*source.bytes, specialization, *shaderContext);
    if (!shaders)
      return shaders.takeError();
    input = {nullptr, std::move(shaders->module), std::move(shaders->usedKeys),
             std::move(shaders->constants)};
  } else if (llvm::Error error =
                 loadMLIR(source, specialization).moveInto(input)) {
    return error;
  }
  addDispatch(*input.module, options.host);
  return input;
}
