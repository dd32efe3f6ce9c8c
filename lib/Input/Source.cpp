//===- Source.cpp - The bytes of an input ---------------------------------===//

#include "gpu-validation/Input/Source.h"
#include "InputKind.h"
#include "gpu-validation/Import/Import.h"
#include "gpu-validation/Support/Files.h"
#include "mlir/Bytecode/BytecodeReader.h"

using namespace mlir;
using namespace mlir::gpu_validation;

char LocatedError::ID;

void LocatedError::log(raw_ostream &os) const {
  const SourceLocation &at = messages.front().location;
  os << at.file;
  if (at.line != 0)
    os << ':' << at.line << ':' << at.column;
  os << (at.file.empty() ? "" : ": ") << messages.front().message;
}

llvm::Error gpu_validation::makeErrorAt(const SourceLocation &location,
                                        const Twine &message) {
  return llvm::make_error<LocatedError>(
      std::vector<Note>{{location, message.str()}});
}

std::vector<Note> gpu_validation::takeMessages(llvm::Error error) {
  std::vector<Note> messages;
  llvm::handleAllErrors(
      std::move(error),
      [&](const LocatedError &located) {
        llvm::append_range(messages, located.messages);
      },
      [&](const llvm::ErrorInfoBase &other) {
        messages.push_back({{}, other.message()});
      });
  return messages;
}

llvm::Expected<Source>
gpu_validation::identifySource(std::unique_ptr<llvm::MemoryBuffer> bytes) {
  if (isSPIRV(bytes->getBuffer()))
    return Source{Source::Kind::SPIRV, std::move(bytes)};
  if (isBytecode(*bytes))
    return Source{Source::Kind::MLIRBytecode, std::move(bytes)};
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> text =
      decodeText(std::move(bytes));
  if (!text)
    return text.takeError();
  llvm::Expected<Source::Kind> kind = identifyText(**text);
  if (!kind)
    return kind.takeError();
  return Source{*kind, std::move(*text)};
}

llvm::Expected<Source> gpu_validation::readSource(StringRef path) {
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> bytes = readFile(path);
  if (!bytes)
    return bytes.takeError();
  return identifySource(std::move(*bytes));
}
