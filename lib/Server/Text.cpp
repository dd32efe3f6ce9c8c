//===- Text.cpp - Places in a text, as an editor counts them --------------===//

#include "Text.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::server;

Text::Text(StringRef bytes) : bytes(bytes) {
  for (auto [offset, letter] : enumerate(bytes))
    if (letter == '\n' ||
        (letter == '\r' && !bytes.substr(offset).starts_with("\r\n")))
      lineStarts.push_back(offset + 1);
}

StringRef Text::getLine(size_t index) const {
  if (index >= lineStarts.size())
    return bytes.take_back(0);
  size_t end =
      index + 1 == lineStarts.size() ? bytes.size() : lineStarts[index + 1];
  return bytes.slice(lineStarts[index], end).rtrim("\r\n");
}

/// The units of UTF-16 for the character that `byte` starts, if it starts one.
static int countUnits(uint8_t byte) {
  return (byte & 0xc0) == 0x80 ? 0 : byte >= 0xf0 ? 2 : 1;
}

size_t Text::getOffset(lsp::Position position) const {
  StringRef rest = getLine(std::max(position.line, 0));
  for (int units = 0; !rest.empty(); rest = rest.drop_front()) {
    units += countUnits(rest.front());
    if (units > position.character)
      break;
  }
  return rest.begin() - bytes.begin();
}

lsp::Position Text::getPosition(size_t offset) const {
  size_t line = upper_bound(lineStarts, offset) - lineStarts.begin() - 1;
  int units = 0;
  for (char byte : bytes.slice(lineStarts[line], offset))
    units += countUnits(byte);
  return {int(line), units};
}

static bool isWordByte(char byte) {
  return isAlnum(byte) || byte == '_' || !isASCII(byte);
}

StringRef Text::getWord(size_t offset) const {
  while (offset != 0 && isWordByte(bytes[offset - 1]))
    --offset;
  return bytes.substr(offset).take_while(isWordByte);
}

size_t Text::getOffset(const SourceLocation &location) const {
  if (location.line != 0)
    return getLine(location.line - 1)
               .substr(std::max(location.column, 1U) - 1)
               .ltrim()
               .begin() -
           bytes.begin();
  StringRef name = location.name;
  for (size_t offset = 0;
       !name.empty() &&
       (offset = bytes.find(name, offset)) != StringRef::npos;) {
    StringRef word = getWord(offset);
    if (word == name)
      return offset;
    offset = std::max<size_t>(offset + 1, word.end() - bytes.begin());
  }
  return 0;
}

lsp::Range Text::getRange(const SourceLocation &location) const {
  size_t start = getOffset(location);
  lsp::Position first = getPosition(start);
  StringRef rest =
      bytes.slice(start, getLine(first.line).end() - bytes.begin()).rtrim();
  size_t length = 0;
  // A compiler of GLSL gives the first column for the whole line.
  for (unsigned depth = 0; location.column != 1 && length != rest.size();
       ++length) {
    char byte = rest[length];
    if (byte == '[' || byte == '(')
      ++depth;
    else if (depth != 0)
      depth -= byte == ']' || byte == ')';
    else if (!isWordByte(byte) && !StringRef(".@").contains(byte))
      break;
  }
  bool isWhole = length == 0 || (location.line != 0 && location.column == 0);
  return {first, getPosition(start + (isWhole ? rest.size() : length))};
}
