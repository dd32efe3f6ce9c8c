//===- Parser.cpp - Reading a formula -------------------------------------===//

#include "Syntax.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir::gpu_validation;
using llvm::StringRef;

StringRef syntax::takeBareName(StringRef text, Kind term) {
  auto isLetter = [](char c) { return llvm::isAlnum(c) || c == '_'; };
  StringRef rest = text;
  // Takes a run of characters between two marks, or else takes nothing.
  auto take = [&](StringRef open, llvm::function_ref<bool(char)> belongs,
                  StringRef close = "") {
    StringRef after = rest;
    if (!after.consume_front(open) || after.empty() || !belongs(after[0]))
      return false;
    after = after.drop_while(belongs);
    if (!after.consume_front(close))
      return false;
    rest = after;
    return true;
  };

  bool isResource = term != Kind::Value && term != Kind::Spec;
  if (take("", llvm::isDigit)) {
    if (term == Kind::Spec)
      return text.drop_back(rest.size());
    if (!isResource || !take(":", llvm::isDigit))
      return "";
  } else if (!take("", isLetter)) {
    return "";
  }
  while (take(".", isLetter) || (isResource && take("[", llvm::isDigit, "]")))
    continue;
  return text.drop_back(rest.size());
}

namespace {

/// Climbs the precedences. After the first error, every method gives nothing.
class FormulaParser {
  using Kind = Formula::Kind;
  using Precedence = Formula::Precedence;

public:
  explicit FormulaParser(StringRef text) : text(text), rest(text) {}

  llvm::Expected<Formula> parse() {
    Result result = text.size() > Formula::maxBytes
                        ? fail(Formula::maxBytes,
                               "a formula may have at most " +
                                   llvm::Twine(Formula::maxBytes) + " bytes")
                        : parseInfix(Precedence::Or);
    if (result && skipSpace() != text.size())
      result = fail(skipSpace(), rest.starts_with("=")
                                     ? "expected '==' instead of '='"
                                     : "expected an operator");
    if (!result)
      return llvm::createStringError(error);
    return std::move(result->formula);
  }

private:
  struct Piece {
    Formula formula;
    size_t start;
    unsigned depth = 1;
    bool isParenthesized = false;
  };
  using Result = std::optional<Piece>;

  std::nullopt_t fail(size_t position, const llvm::Twine &message) {
    error = ("column " + llvm::Twine(position + 1) + ": " + message).str();
    return std::nullopt;
  }

  std::nullopt_t failTooDeep(size_t position) {
    return fail(position, "a formula may nest at most " +
                              llvm::Twine(Formula::maxDepth) + " levels deep");
  }

  /// Returns the position of what follows the space.
  size_t skipSpace() {
    rest = rest.ltrim();
    return text.size() - rest.size();
  }

  bool consume(StringRef token) {
    skipSpace();
    return rest.consume_front(token);
  }

  bool expect(StringRef token) {
    if (consume(token))
      return true;
    fail(skipSpace(), "expected '" + token + "'");
    return false;
  }

  /// Checks the types of the operands, and the depth of the result.
  Result combine(Kind kind, size_t start, Piece first, Result second = {}) {
    bool isChain = kind == Kind::And || kind == Kind::Or;
    std::vector<Formula> operands;
    unsigned depth = 0;
    for (Piece *piece : {&first, second ? &*second : nullptr}) {
      if (!piece)
        continue;
      if (isChain || kind == Kind::Not) {
        if (!piece->formula.isClaim())
          return fail(piece->start, "expected a claim, but found a number");
      } else if (piece->formula.isClaim() && !piece->isParenthesized) {
        return fail(piece->start, "expected a number, but found a claim");
      }
      bool isTakenIn = isChain && piece->formula.getKind() == kind;
      depth = std::max(depth, piece->depth + (isTakenIn ? 0 : 1));
      operands.push_back(std::move(piece->formula));
    }
    if (depth > Formula::maxDepth)
      return failTooDeep(start);
    return Piece{Formula::get(kind, std::move(operands)), start, depth};
  }

  Result parseInfix(Precedence loosest) {
    Result left = parseOperand();
    while (left) {
      skipSpace();
      const auto *next = llvm::find_if(syntax::operators, [&](auto &entry) {
        return rest.starts_with(entry.text);
      });
      if (next == std::end(syntax::operators))
        break;
      Precedence precedence = Formula::getPrecedence(next->kind);
      if (precedence < loosest)
        break;
      consume(next->text);
      Result right = parseInfix(Precedence(unsigned(precedence) + 1));
      if (!right)
        return std::nullopt;
      size_t start = left->start;
      left = combine(next->kind, start, std::move(*left), std::move(right));
    }
    return left;
  }

  Result parseOperand() {
    size_t start = skipSpace();
    llvm::SaveAndRestore deeper(nesting, nesting + 1);
    if (nesting > Formula::maxDepth)
      return failTooDeep(start);

    if (consume("(")) {
      Result inner = parseInfix(Precedence::Or);
      if (!inner || !expect(")"))
        return std::nullopt;
      return Piece{std::move(inner->formula), start, inner->depth, true};
    }
    if (StringRef digits = rest.drop_front(rest.starts_with("-") ? 1 : 0);
        !digits.empty() && llvm::isDigit(digits[0])) {
      int64_t number = 0;
      if (rest.consumeInteger(10, number))
        return fail(start, "this number does not fit in 64 signed bits");
      return Piece{number, start};
    }
    if (consume("-") || consume("!")) {
      Result operand = parseOperand();
      if (!operand)
        return std::nullopt;
      return combine(text[start] == '-' ? Kind::Negate : Kind::Not, start,
                     std::move(*operand));
    }
    return parseNamed();
  }

  /// Reads a host value, a group count or a call.
  Result parseNamed() {
    size_t start = skipSpace();
    bool isQuoted = rest.starts_with("`");
    std::optional<std::string> name = parseName(Kind::Value);
    if (!name)
      return std::nullopt;
    if (!isQuoted && consume("("))
      return parseCall(*name, start);
    if (isQuoted || !syntax::isReserved(*name))
      return Piece{Formula::getTerm(Kind::Value, {*name}), start};
    for (unsigned axis = 0; axis != 3; ++axis)
      if (*name == std::string("groups.") + "xyz"[axis])
        return Piece{Formula::getGroups(axis), start};
    return fail(start, "'" + *name +
                           "' is reserved; a host value of that name stands "
                           "in backquotes");
  }

  Result parseCall(StringRef name, size_t start) {
    const auto *function = llvm::find_if(
        syntax::functions, [&](auto &entry) { return entry.text == name; });
    if (function == std::end(syntax::functions))
      return fail(start, "there is no function '" + name + "'");
    Kind kind = function->kind;
    if (kind > Kind::Same) {
      Result first = parseInfix(Precedence::Or);
      if (!first || !expect(","))
        return std::nullopt;
      Result second = parseInfix(Precedence::Or);
      if (!second || !expect(")"))
        return std::nullopt;
      return combine(kind, start, std::move(*first), std::move(second));
    }

    std::vector<std::string> names;
    for (unsigned left = kind >= Kind::Apart ? 2 : 1; left != 0; --left) {
      std::optional<std::string> argument = parseName(kind);
      if (!argument || !expect(left == 1 ? ")" : ","))
        return std::nullopt;
      names.push_back(std::move(*argument));
    }
    return Piece{Formula::getTerm(kind, std::move(names)), start};
  }

  std::optional<std::string> parseName(Kind term) {
    size_t start = skipSpace();
    if (!rest.consume_front("`")) {
      StringRef name = syntax::takeBareName(rest, term);
      if (name.empty())
        return fail(start, term == Kind::Value ? "expected a number or a name"
                                               : "expected a name");
      rest = rest.drop_front(name.size());
      return name.str();
    }
    // Two backquotes in a row stand for one.
    for (std::string name;; name += '`') {
      size_t end = rest.find('`');
      if (end == StringRef::npos)
        return fail(start, "this backquote is never closed");
      name += rest.take_front(end);
      rest = rest.drop_front(end + 1);
      if (!rest.consume_front("`"))
        return name;
    }
  }

  StringRef text, rest;
  unsigned nesting = 0;
  std::string error;
};

} // namespace

llvm::Expected<Formula> Formula::parse(StringRef text) {
  return FormulaParser(text).parse();
}
