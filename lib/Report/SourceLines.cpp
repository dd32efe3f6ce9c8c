//===- SourceLines.cpp - The text that findings point at ------------------===//

#include "gpu-validation/Report/SourceLines.h"
#include "gpu-validation/Support/Files.h"
#include "gpu-validation/Support/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;
using namespace mlir::gpu_validation;

void SourceLines::add(std::unique_ptr<MemoryBuffer> text) {
  File &file = files[text->getBufferIdentifier()];
  file = {sources.AddNewSourceBuffer(std::move(text), SMLoc()), std::nullopt};
}

SourceLines::File &SourceLines::getFile(StringRef path) {
  bool isNew = files.try_emplace(path).second;
  if (isNew && (allowed.contains(path) ? sys::fs::is_regular_file(path)
                                       : isSourceFile(path)))
    if (auto text =
            expectedToOptional(readTextFile(path, /*maxBytes=*/64 << 20)))
      add(std::move(*text));
  return files[path];
}

StringRef SourceLines::getLine(const SourceLocation &location,
                               size_t maxBytes) {
  unsigned buffer = location.line == 0 ? 0 : getFile(location.file).buffer;
  const char *start =
      buffer ? sources.FindLocForLineAndColumn(buffer, location.line, 0)
                   .getPointer()
             : nullptr;
  if (!start)
    return {};
  StringRef rest(start,
                 sources.getMemoryBuffer(buffer)->getBufferEnd() - start);
  return rest.take_front(maxBytes).take_until(
      [](char letter) { return letter == '\n' || letter == '\r'; });
}

unsigned SourceLines::getUTF16Column(const SourceLocation &location) {
  if (location.column <= 1)
    return 1;
  File &file = getFile(location.file);
  if (!file.isASCII)
    file.isASCII = file.buffer == 0 ||
                   isASCII(sources.getMemoryBuffer(file.buffer)->getBuffer());
  if (*file.isASCII)
    return location.column;
  StringRef before = getLine(location, location.column - 1);
  SmallVector<UTF16, 128> units;
  if (!convertUTF8ToUTF16String(before, units))
    return location.column;
  return location.column - before.size() + units.size();
}
