//===- SourceLines.cpp - The text that findings point at ------------------===//

#include "gpu-validation/Report/SourceLines.h"
#include "gpu-validation/Support/Files.h"
#include "gpu-validation/Support/Paths.h"
#include "llvm/ADT/STLExtras.h"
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

static std::vector<const char *> findSurplusBytes(StringRef text) {
  std::vector<const char *> surplus;
  for (const UTF8 *next = text.bytes_begin(); next != text.bytes_end();) {
    unsigned bytes =
        *next < 0x80
            ? 1
            : std::max(getUTF8SequenceSize(next, text.bytes_end()), 1U);
    surplus.insert(surplus.end(), bytes - (bytes == 4 ? 2 : 1),
                   reinterpret_cast<const char *>(next));
    next += bytes;
  }
  return surplus;
}

unsigned SourceLines::getUTF16Column(const SourceLocation &location) {
  if (location.column <= 1)
    return 1;
  const char *start = getLine(location, 0).data();
  if (!start)
    return location.column;
  File &file = getFile(location.file);
  StringRef text = sources.getMemoryBuffer(file.buffer)->getBuffer();
  if (!file.surplus)
    file.surplus = findSurplusBytes(text);
  const char *next =
      sources.FindLocForLineAndColumn(file.buffer, location.line + 1, 0)
          .getPointer();
  const char *end =
      start +
      std::min<size_t>(location.column - 1, (next ? next : text.end()) - start);
  size_t dropped =
      lower_bound(*file.surplus, end) - lower_bound(*file.surplus, start);
  return location.column - std::min<size_t>(dropped, location.column - 1);
}
