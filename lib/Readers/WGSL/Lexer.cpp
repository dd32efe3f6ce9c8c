//===- Lexer.cpp - WGSL text as tokens ------------------------------------===//
//
// Follows the chapter "Textual Structure" of the WGSL specification.
//
//===----------------------------------------------------------------------===//

#include "Lexer.h"
#include "Readers/Common/Limits.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::wgsl;

/// The length of the line break that `text` starts with, or 0.
static size_t matchLineBreak(StringRef text) {
  if (text.empty() || llvm::isPrint(text.front()))
    return 0;
  for (StringRef end :
       {"\n", "\r\n", "\r", "\v", "\f", "\u0085", "\u2028", "\u2029"})
    if (text.starts_with(end))
      return end.size();
  return 0;
}

static size_t matchBlank(StringRef text) {
  if (text.starts_with(" ") || text.starts_with("\t"))
    return 1;
  // The left-to-right and right-to-left marks.
  if (text.starts_with("\xE2\x80\x8E") || text.starts_with("\xE2\x80\x8F"))
    return 3;
  return matchLineBreak(text);
}

/// Takes every character outside ASCII for a letter, except the blanks.
static size_t matchIdentifier(StringRef text) {
  size_t length = 0;
  for (char c : text) {
    if (llvm::isASCII(c) ? !llvm::isAlnum(c) && c != '_'
                         : matchBlank(text.drop_front(length)) != 0)
      break;
    ++length;
  }
  return length;
}

/// Takes all that could belong to the literal. Its form is checked if its value
/// is needed.
static size_t matchNumber(StringRef text) {
  char exponent = text.starts_with_insensitive("0x") ? 'p' : 'e';
  size_t length = 1;
  for (char c : text.drop_front()) {
    bool isSign =
        (c == '+' || c == '-') && llvm::toLower(text[length - 1]) == exponent;
    if (!llvm::isAlnum(c) && c != '.' && !isSign)
      break;
    ++length;
  }
  return length;
}

static size_t matchSymbol(StringRef text) {
  if (StringRef("()[]{},;:.@~").contains(text.front()))
    return 1;
  for (StringRef symbol :
       {"<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "->",
        "++",  "--",  "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^="})
    if (text.starts_with(symbol))
      return symbol.size();
  return StringRef("<>=!&|^+-*/%").contains(text.front());
}

Source::Source(llvm::MemoryBufferRef buffer)
    : buffer(buffer), lineStarts(std::make_shared<std::vector<uint32_t>>(1)) {
  StringRef text = getText();
  for (size_t offset = 0; offset < text.size();) {
    size_t length = matchLineBreak(text.drop_front(offset));
    offset += std::max<size_t>(length, 1);
    // Places count lines as editors do, which know fewer breaks than WGSL.
    if (text[offset - 1] == '\n' || text[offset - 1] == '\r')
      lineStarts->push_back(offset);
  }
}

static std::pair<unsigned, unsigned>
getLineAndColumn(ArrayRef<uint32_t> lineStarts, uint32_t offset) {
  const auto *next = llvm::upper_bound(lineStarts, offset);
  return {next - lineStarts.begin(), offset - next[-1] + 1};
}

Location Source::locate(StringRef place, MLIRContext &context) const {
  auto [line, column] = getLineAndColumn(*lineStarts, getOffset(place));
  return FileLineColLoc::get(&context, buffer.getBufferIdentifier(), line,
                             column);
}

std::function<Location(uint64_t)>
Source::getLocator(MLIRContext &context) const {
  return [starts = lineStarts,
          file = StringAttr::get(&context, buffer.getBufferIdentifier())](
             uint64_t offset) {
    auto [line, column] = getLineAndColumn(*starts, offset);
    return FileLineColLoc::get(file, line, column);
  };
}

llvm::Error Source::refuse(StringRef place, const Twine &message) const {
  auto [line, column] = getLineAndColumn(*lineStarts, getOffset(place));
  return makeError(buffer.getBufferIdentifier() + ":" + Twine(line) + ":" +
                       Twine(column),
                   message);
}

namespace {
class Lexer {
public:
  explicit Lexer(const Source &source)
      : source(source), rest(source.getText()) {}

  llvm::Expected<std::vector<Token>> run();

private:
  void take(Token::Kind kind, size_t length);
  llvm::Error skipBlockComment();
  llvm::Error takeSymbol();
  llvm::Error refuseCharacter() const;
  llvm::Error matchBracket(StringRef symbol);
  void updateCandidates(StringRef symbol);

  /// A `<` that may start a template list.
  struct Candidate {
    size_t token;
    size_t depth;
  };
  const Source &source;
  StringRef rest;
  std::vector<Token> tokens;
  SmallVector<StringRef> openBrackets;
  SmallVector<Candidate> candidates;
};
} // namespace

void Lexer::take(Token::Kind kind, size_t length) {
  tokens.push_back({kind, rest.take_front(length)});
  rest = rest.drop_front(length);
}

llvm::Expected<std::vector<Token>> Lexer::run() {
  while (!rest.empty()) {
    if (size_t length = matchBlank(rest)) {
      rest = rest.drop_front(length);
    } else if (rest.starts_with("//")) {
      while (!rest.empty() && !matchLineBreak(rest))
        rest = rest.drop_front();
    } else if (llvm::isDigit(rest.front()) ||
               (rest.size() > 1 && rest[0] == '.' && llvm::isDigit(rest[1]))) {
      take(Token::Kind::Number, matchNumber(rest));
    } else if (size_t length = matchIdentifier(rest)) {
      take(Token::Kind::Identifier, length);
    } else if (llvm::Error error =
                   rest.starts_with("/*") ? skipBlockComment() : takeSymbol()) {
      return error;
    }
  }
  if (!openBrackets.empty())
    return source.refuse(openBrackets.back(),
                         "this '" + openBrackets.back() + "' is never closed");
  take(Token::Kind::End, 0);
  return std::move(tokens);
}

llvm::Error Lexer::skipBlockComment() {
  StringRef start = rest;
  size_t depth = 0;
  while (!rest.empty()) {
    if (rest.consume_front("/*"))
      ++depth;
    else if (!rest.consume_front("*/"))
      rest = rest.drop_front();
    else if (--depth == 0)
      return llvm::Error::success();
  }
  return source.refuse(start, "this comment is never closed");
}

llvm::Error Lexer::takeSymbol() {
  if (rest.front() == '>' && !candidates.empty() &&
      candidates.back().depth == openBrackets.size()) {
    tokens[candidates.pop_back_val().token].kind = Token::Kind::TemplateStart;
    take(Token::Kind::TemplateEnd, 1);
    return llvm::Error::success();
  }
  StringRef symbol = rest.take_front(matchSymbol(rest));
  if (symbol.empty() || rest.starts_with("::"))
    return refuseCharacter();
  // No WGSL has a lone name in braces, but many templates do.
  ArrayRef<Token> last = ArrayRef(tokens).take_back(2);
  if (symbol == "}" && last.size() == 2 && last[0].is("{") &&
      last[1].kind == Token::Kind::Identifier)
    return source.refuse(last[0].text,
                         "'{" + abbreviate(last[1].text) +
                             "}' is not WGSL: " + preprocessorAdvice);
  updateCandidates(symbol);
  take(Token::Kind::Symbol, symbol.size());
  return matchBracket(symbol);
}

llvm::Error Lexer::refuseCharacter() const {
  if (!llvm::isPrint(rest.front()))
    return source.refuse(rest, "the byte 0x" + llvm::toHex(rest.take_front()) +
                                   " cannot appear in WGSL");
  StringRef shown = rest.take_front(
      rest.starts_with("::") ? 2 : 1 + matchIdentifier(rest.substr(1, 32)));
  if (StringRef("#$`:\\").contains(rest.front()))
    return source.refuse(rest,
                         "'" + shown + "' is not WGSL: " + preprocessorAdvice);
  return source.refuse(rest, "'" + shown + "' is not WGSL");
}

llvm::Error Lexer::matchBracket(StringRef symbol) {
  constexpr StringLiteral openers = "([{", closers = ")]}";
  if (openers.contains(symbol)) {
    openBrackets.push_back(symbol);
    if (openBrackets.size() > maxNesting)
      return source.refuse(symbol, "brackets nest deeper than the limit of " +
                                       Twine(maxNesting));
  } else if (size_t kind = closers.find(symbol); kind != StringRef::npos) {
    if (openBrackets.empty() || openBrackets.pop_back_val()[0] != openers[kind])
      return source.refuse(symbol, "this '" + symbol + "' has no matching '" +
                                       Twine(openers[kind]) + "'");
  }
  return llvm::Error::success();
}

void Lexer::updateCandidates(StringRef symbol) {
  bool isComparison = llvm::is_contained({"==", "!=", "<=", ">="}, symbol);
  if (symbol == "<") {
    if (!tokens.empty() && tokens.back().kind == Token::Kind::Identifier)
      candidates.push_back({tokens.size(), openBrackets.size()});
  } else if (llvm::is_contained({";", "{", ":"}, symbol) ||
             (symbol.back() == '=' && !isComparison)) {
    candidates.clear();
  } else if (llvm::is_contained({")", "]", "&&", "||"}, symbol)) {
    while (!candidates.empty() &&
           candidates.back().depth >= openBrackets.size())
      candidates.pop_back();
  }
}

llvm::Expected<std::vector<Token>> wgsl::tokenize(const Source &source) {
  return Lexer(source).run();
}
