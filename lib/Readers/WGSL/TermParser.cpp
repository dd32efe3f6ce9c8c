//===- TermParser.cpp - WGSL's grammar of expressions and types -----------===//

#include "TermParser.h"
#include "Readers/Common/Limits.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::wgsl;

/// How tightly a binary operator binds, or 0 if `token` is not one. WGSL wants
/// parentheses in every mixture that it does not order as C does.
static int getPrecedence(const Token &token) {
  if (token.kind != Token::Kind::Symbol)
    return 0;
  return llvm::StringSwitch<int>(token.text)
      .Case("||", 1)
      .Case("&&", 2)
      .Cases({"|", "^", "&"}, 3)
      .Cases({"==", "!=", "<", "<=", ">", ">="}, 4)
      .Cases({"<<", ">>"}, 5)
      .Cases({"+", "-", "--"}, 6)
      .Cases({"*", "/", "%"}, 7)
      .Default(0);
}

void TermParser::fail(StringRef place, const Twine &message) {
  if (errorMessage.empty()) {
    errorPlace = place;
    errorMessage = message.str();
  }
  next = end;
}

void TermParser::failExpecting(const Twine &what) {
  if (next == end)
    return fail(peek().text, "expected " + what + ", but the file ends");
  bool isTemplate = (peek().is("{") && (next[1].is("{") || next[1].is("%"))) ||
                    peek().is("import") || peek().is("%");
  if (isTemplate)
    return fail(peek().text, "'" + peek().text +
                                 "' is not WGSL here: " + preprocessorAdvice);
  fail(peek().text,
       "expected " + what + ", but found '" + abbreviate(peek().text) + "'");
}

void TermParser::expect(StringRef spelling) {
  if (!consume(spelling))
    failExpecting("'" + spelling + "'");
}

StringRef TermParser::expectName() {
  if (peek().kind != Token::Kind::Identifier)
    failExpecting("a name");
  return take();
}

ArrayRef<Token> TermParser::skipBrackets(StringRef open, StringRef close) {
  const Token *first = next;
  expect(open);
  for (size_t unclosed = 1; unclosed != 0 && next != end; ++next)
    unclosed += peek().is(open) - peek().is(close);
  return {first, next};
}

TermId TermParser::add(Term::Kind kind, StringRef text, Operands operands) {
  terms.push_back({kind, text, std::move(operands)});
  return terms.size() - 1;
}

TermId TermParser::parseExpression(int leastPrecedence) {
  TermId left = parseUnary();
  for (int precedence = getPrecedence(peek()); precedence >= leastPrecedence;
       precedence = getPrecedence(peek())) {
    StringRef symbol = take();
    TermId right = parseExpression(precedence + 1);
    // Between two operands, "--" subtracts a negation.
    if (symbol == "--") {
      right = add(Term::Kind::Operator, symbol.drop_front(), {right});
      symbol = symbol.take_front();
    }
    left = add(Term::Kind::Operator, symbol, {left, right});
  }
  return left;
}

/// Every cycle of the parser's calls passes through here.
TermId TermParser::parseUnary() {
  llvm::SaveAndRestore nesting(depth, depth + 1);
  if (depth > maxNesting + 1)
    fail(peek().text,
         "expressions nest deeper than the limit of " + Twine(maxNesting));
  if (peek().is("-") || peek().is("!") || peek().is("~") || peek().is("&") ||
      peek().is("*")) {
    StringRef symbol = take();
    return add(Term::Kind::Operator, symbol, {parseUnary()});
  }
  // In an expression, "--" negates twice.
  if (consume("--"))
    return parseUnary();
  TermId value = parsePrimary();
  while (peek().is(".") || peek().is("[")) {
    StringRef symbol = take();
    if (symbol == ".") {
      value = add(Term::Kind::Member, expectName(), {value});
      continue;
    }
    value = add(Term::Kind::Index, symbol, {value, parseExpression()});
    expect("]");
  }
  return value;
}

TermId TermParser::parsePrimary() {
  if (peek().kind == Token::Kind::Number || peek().is("true") ||
      peek().is("false"))
    return add(Term::Kind::Literal, take(), {});
  if (consume("(")) {
    TermId inner = parseExpression();
    expect(")");
    return inner;
  }
  if (peek().kind != Token::Kind::Identifier)
    failExpecting("an expression");
  StringRef name = peek().text;
  Operands operands{parseName()};
  if (!consume("("))
    return operands.front();
  parseList(")", [&] { operands.push_back(parseExpression()); });
  return add(Term::Kind::Call, name, operands);
}

TermId TermParser::parseName() {
  StringRef name = expectName();
  Operands arguments;
  if (consume(Token::Kind::TemplateStart))
    parseList(Token::Kind::TemplateEnd,
              [&] { arguments.push_back(parseExpression()); });
  return add(Term::Kind::Name, name, arguments);
}
