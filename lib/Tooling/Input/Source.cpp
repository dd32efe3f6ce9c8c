//===- Source.cpp - The bytes of an input ---------------------------------===//

#include "gpu-validation/Tooling/Source.h"
#include "InputKind.h"
#include "gpu-validation/Readers/SPIRV/ReadSPIRV.h"
#include "gpu-validation/Support/Files.h"
#include "gpu-validation/Support/Paths.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Support/ToolUtilities.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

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

void UnsavedFiles::set(StringRef path, std::string text) {
  auto saved = llvm::sys::fs::is_regular_file(path)
                   ? llvm::expectedToOptional(readTextFile(path))
                   : std::nullopt;
  if (saved && (*saved)->getBuffer() == text)
    texts.erase(getRealPath(path));
  else
    texts[getRealPath(path)] = std::move(text);
}

const std::string *UnsavedFiles::find(StringRef path) const {
  auto found = empty() ? texts.end() : texts.find(getRealPath(path));
  return found == texts.end() ? nullptr : &found->second;
}

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
UnsavedFiles::read(StringRef path) const {
  if (const std::string *text = find(path))
    return llvm::MemoryBuffer::getMemBufferCopy(*text, path);
  return readFile(path);
}

std::unique_ptr<llvm::MemoryBuffer>
UnsavedFiles::readText(StringRef path) const {
  std::unique_ptr<llvm::MemoryBuffer> bytes, text;
  if (find(path) || llvm::sys::fs::is_regular_file(path))
    llvm::consumeError(read(path).moveInto(bytes));
  if (bytes)
    llvm::consumeError(decodeText(std::move(bytes)).moveInto(text));
  return text;
}

llvm::Expected<Source> gpu_validation::readSource(StringRef path,
                                                  const UnsavedFiles &unsaved) {
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> bytes =
      unsaved.read(path);
  if (!bytes)
    return bytes.takeError();
  return identifySource(std::move(*bytes));
}

static bool holdsCode(StringRef line) {
  return !line.trim().empty() && !line.ltrim().starts_with("//");
}

std::vector<Source> gpu_validation::splitSource(const Source &source) {
  std::vector<Source> parts;
  size_t earlierLines = 0;
  for (StringRef text :
       llvm::split(source.bytes->getBuffer(), kDefaultSplitMarker)) {
    // The rest of a marker's line is still a comment.
    bool isFirst = text.begin() == source.bytes->getBufferStart();
    std::string part = (isFirst ? "" : "//") + text.str();
    if (llvm::any_of(llvm::split(part, '\n'), holdsCode))
      parts.push_back({source.kind, llvm::MemoryBuffer::getMemBufferCopy(
                                        std::string(earlierLines, '\n') + part,
                                        source.getPath())});
    earlierLines += text.count('\n');
  }
  return parts;
}
