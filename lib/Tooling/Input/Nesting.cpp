//===- Nesting.cpp - Limits on the depth of MLIR text ---------------------===//
//
// MLIR's parser recurses on brackets and on the operators of an affine
// expression, and its printer and walkers recurse through aliases too. One scan
// bounds all of these before the parser runs.
//
//===----------------------------------------------------------------------===//

#include "InputKind.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;
using namespace mlir::gpu_validation;

/// An alias may stand for this many others, counted with repeats.
static constexpr uint64_t maxAliasExpansion = 1 << 20;

namespace {
class NestingScan {
public:
  explicit NestingScan(MemoryBufferRef text)
      : text(text), next(text.getBufferStart()), end(text.getBufferEnd()) {}
  Error run();

private:
  struct Alias {
    size_t depth = 0;
    uint64_t expansion = 1;
  };

  /// A word may hold letters, digits and the given `marks`.
  StringRef takeWord(StringRef marks);
  void scanAlias();
  void close(char bracket);
  void scanToken();
  Error refuse(const Twine &reason) const;

  MemoryBufferRef text;
  const char *next, *end;
  SmallVector<char> open;
  /// The operators since the last comma, colon or equals sign.
  size_t operators = 0;
  /// The depth that the latest token reaches.
  size_t depth = 0;
  StringMap<Alias> aliases;
  /// The alias that is being defined.
  Alias *current = nullptr;
};
} // namespace

StringRef NestingScan::takeWord(StringRef marks) {
  const char *start = next - 1;
  while (next != end && (isAlnum(*next) || marks.contains(*next)))
    ++next;
  return {start, size_t(next - start)};
}

void NestingScan::scanAlias() {
  StringRef name = takeWord("_.$-");
  if (open.empty() && StringRef(next, end - next).ltrim().starts_with("=")) {
    current = &aliases[name];
    return;
  }
  auto used = aliases.find(name);
  if (used == aliases.end())
    return;
  depth += used->second.depth;
  if (current)
    current->expansion += used->second.expansion;
}

/// A '<' may be a comparison, which nothing closes.
void NestingScan::close(char bracket) {
  while (bracket != '>' && !open.empty() && open.back() == '<')
    open.pop_back();
  if (!open.empty() && (bracket != '>' || open.back() == '<'))
    open.pop_back();
}

void NestingScan::scanToken() {
  switch (char letter = *next++) {
  case '"':
    for (; next != end && *next != '"' && *next != '\n'; ++next)
      next += *next == '\\' && next + 1 != end;
    next += next != end;
    // An op in generic form ends the definition before it.
    if (open.empty() && StringRef(next, end - next).ltrim().starts_with("("))
      current = nullptr;
    return;
  case '/':
    if (next != end && *next == '/')
      next = std::find_if(
          next, end, [](char other) { return other == '\n' || other == '\r'; });
    return;
  case '<':
  case '>':
    if (next != end && *next == '=')
      return;
    [[fallthrough]];
  case '(':
  case '[':
  case '{':
  case ')':
  case ']':
  case '}':
    if (StringRef("([{<").contains(letter))
      open.push_back(letter);
    else
      close(letter);
    return;
  case '-':
    if (next != end && *next == '>') {
      ++next;
      return;
    }
    [[fallthrough]];
  case '+':
  case '*':
    ++operators;
    return;
  case ',':
  case ':':
  case '=':
    operators = 0;
    return;
  case '#':
  case '!':
    return scanAlias();
  default:
    if (!isAlpha(letter))
      return;
    StringRef word = takeWord("_.$");
    operators += word == "mod" || word == "floordiv" || word == "ceildiv";
    // An op at the top ends the definition before it.
    if (open.empty() && (word == "module" || word.contains('.')))
      current = nullptr;
  }
}

Error NestingScan::refuse(const Twine &reason) const {
  size_t line = std::count(text.getBufferStart(), next, '\n') + 1;
  return createStringError(text.getBufferIdentifier() + ":" + Twine(line) +
                           ": " + reason);
}

Error NestingScan::run() {
  while (next != end) {
    depth = open.size() + operators;
    scanToken();
    if (depth > maxMLIRNesting)
      return refuse("the input is nested more than " + Twine(maxMLIRNesting) +
                    " deep, which is the limit");
    if (!current)
      continue;
    current->depth = std::max(current->depth, depth);
    if (current->expansion > maxAliasExpansion)
      return refuse("nested aliases expand to more than " +
                    Twine(maxAliasExpansion) + " parts, which is the limit");
  }
  return Error::success();
}

Error mlir::gpu_validation::checkMLIRNesting(MemoryBufferRef text) {
  return NestingScan(text).run();
}
