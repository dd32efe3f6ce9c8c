//===- ParseMLIR.cpp - Reading MLIR text and bytecode ---------------------===//

#include "ParseMLIR.h"
#include "InputKind.h"
#include "MemoryCap.h"
#include "Verify.h"
#include "gpu-validation/Checks/Checks.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace mlir::gpu_validation;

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

static OwningOpRef<ModuleOp> parseUnverified(const Source &source,
                                             MLIRContext *context) {
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBuffer(*source.bytes, source.isText()),
      SMLoc());
  return parseSourceFile<ModuleOp>(
      sources, ParserConfig(context, /*verifyAfterParse=*/false));
}

/// Leaves `input` without a module after a diagnostic.
static llvm::Error readText(const Source &source,
                            llvm::ThreadPoolInterface &pool,
                            ParsedSource &input) {
  if (llvm::Error error = checkMLIRNesting(*source.bytes))
    return error;
  OwningOpRef<ModuleOp> module = parseUnverified(source, input.context.get());
  enableThreads(*input.context, pool);
  if (module && succeeded(verifyModule(*module)))
    input.module = std::move(module);
  return llvm::Error::success();
}

/// Returns whether `read` came to its end. Upstream's reader allocates whatever
/// a count in the file asks for, and it and the verifiers can crash.
static bool survivesBytecode(size_t fileBytes,
                             llvm::function_ref<void()> read) {
  // Far more than the dialects and the ops of a sound file take.
  constexpr size_t fixedBytes = size_t{128} << 20, bytesPerByte = 512;
  MemoryCap cap(fixedBytes + (bytesPerByte * fileBytes));
  llvm::CrashRecoveryContext::Enable();
  return llvm::CrashRecoveryContext().RunSafely(read);
}

/// The same as `readText`, for bytecode, which may be damaged and so stays on
/// this thread.
static llvm::Error readBytecode(const Source &source,
                                llvm::ThreadPoolInterface &pool,
                                ParsedSource &input) {
  bool isDeep = false;
  bool survived = survivesBytecode(source.bytes->getBufferSize(), [&] {
    OwningOpRef<ModuleOp> module = parseUnverified(source, input.context.get());
    isDeep = module && isTooDeep(*module);
    if (isDeep)
      llvm::BuryPointer(module.release().getOperation());
    else if (module && succeeded(verifyModule(*module)))
      input.module = std::move(module);
  });
  if (survived && !isDeep) {
    enableThreads(*input.context, pool);
    return llvm::Error::success();
  }
  llvm::BuryPointer(new std::shared_ptr(input.context));
  StringRef path = source.bytes->getBufferIdentifier();
  if (isDeep)
    return llvm::createStringError(path + ": the input is nested more than " +
                                   Twine(maxMLIRNesting) +
                                   " deep, which is the limit");
  return llvm::createStringError(path + ": the MLIR bytecode is damaged");
}

llvm::Error gpu_validation::parseMLIR(const Source &source,
                                      llvm::ThreadPoolInterface &pool,
                                      ParsedSource &input) {
  std::vector<Note> messages;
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
  llvm::Error error =
      (source.isText() ? readText : readBytecode)(source, pool, input);
  if (error || input.module)
    return error;
  if (messages.empty())
    messages.push_back({{}, "this is not valid MLIR"});
  if (messages.front().location.file.empty())
    messages.front().location.file = source.bytes->getBufferIdentifier();
  return llvm::make_error<LocatedError>(std::move(messages));
}
