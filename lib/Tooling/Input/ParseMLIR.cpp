//===- ParseMLIR.cpp - Reading MLIR text and bytecode ---------------------===//

#include "ParseMLIR.h"
#include "InputKind.h"
#include "Verify.h"
#include "gpu-validation/Checks/Checks.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/BuryPointer.h"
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

/// The reader's own places are within the text of a type or an attribute, and
/// so would not tell which file is at fault.
static llvm::Error readBytecode(const Source &source, MLIRContext *context,
                                OwningOpRef<ModuleOp> &module) {
  std::string reason;
  ScopedDiagnosticHandler handler(context, [&](Diagnostic &diagnostic) {
    if (!reason.empty() ||
        diagnostic.getSeverity() != mlir::DiagnosticSeverity::Error)
      return;
    llvm::raw_string_ostream os(reason);
    // A damaged attribute may print memory that is not its own.
    for (const DiagnosticArgument &part : diagnostic.getArguments())
      if (part.getKind() ==
          DiagnosticArgument::DiagnosticArgumentKind::Attribute)
        os << "an attribute";
      else
        os << part;
    for (const Diagnostic &note : diagnostic.getNotes())
      os << "; " << note;
  });
  module = parseUnverified(source, context);
  if (!module)
    return llvm::createStringError(source.getPath() +
                                   ": the MLIR bytecode cannot be read" +
                                   (reason.empty() ? "" : ": ") + reason);
  if (!isTooDeep(*module))
    return llvm::Error::success();
  // Its destructor would recurse too.
  llvm::BuryPointer(module.release().getOperation());
  return llvm::createStringError(
      source.getPath() + ": the input is nested more than " +
      Twine(maxMLIRNesting) + " deep, which is the limit");
}

/// Leaves `input` without a module after a diagnostic.
static llvm::Error readModule(const Source &source,
                              llvm::ThreadPoolInterface *pool,
                              ParsedSource &input) {
  OwningOpRef<ModuleOp> module;
  if (llvm::Error error =
          source.isText() ? checkMLIRNesting(*source.bytes)
                          : readBytecode(source, input.context.get(), module))
    return error;
  if (source.isText())
    module = parseUnverified(source, input.context.get());
  if (pool)
    enableThreads(*input.context, *pool);
  if (module && succeeded(verifyModule(*module)))
    input.module = std::move(module);
  return llvm::Error::success();
}

llvm::Error gpu_validation::parseMLIR(const Source &source,
                                      llvm::ThreadPoolInterface *pool,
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
  llvm::Error error = readModule(source, pool, input);
  if (error || input.module)
    return error;
  if (messages.empty())
    messages.push_back({{}, "this is not valid MLIR"});
  if (messages.front().location.file.empty())
    messages.front().location.file = source.bytes->getBufferIdentifier();
  return llvm::make_error<LocatedError>(std::move(messages));
}
