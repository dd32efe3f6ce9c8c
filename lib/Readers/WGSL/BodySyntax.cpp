//===- BodySyntax.cpp - The grammar of WGSL's statements ------------------===//
//
// Every body is checked here, whether or not an entry point reaches it and
// whether or not its names and types are understood. Follows "Statements
// Grammar Summary" in the WGSL specification.
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"
#include "Readers/Common/Limits.h"
#include "TermParser.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::wgsl;

namespace {
/// The lexer limits how deeply braces nest, and so how deeply this recurses.
class BodyChecker : TermParser {
public:
  explicit BodyChecker(ArrayRef<Token> body) : TermParser(body) {}
  llvm::Error run(const Source &source);

private:
  void skipAttributes();
  void checkBlock(bool isLoop = false);
  void checkStatement();
  void checkSimpleStatement();
  void checkDeclaration(StringRef keyword);
  void checkIf();
  void checkSwitch();
  void checkFor();
};
} // namespace

/// Whether `token` starts as a number does, but has the form of none. A number
/// that is merely too large for its type has the right form.
static bool isMalformedNumber(const Token &token) {
  if (token.kind != Token::Kind::Number || parseLiteral(token.text).isKnown())
    return false;
  // The "l" is wgpu's, for 64 bits.
  static const llvm::Regex form("^(0x[0-9a-f]*\\.?[0-9a-f]*(p[-+]?[0-9]+)?|"
                                "[0-9]*\\.?[0-9]*(e[-+]?[0-9]+)?)(l?[iuf]|h)?$",
                                llvm::Regex::IgnoreCase);
  return !form.match(token.text);
}

llvm::Error BodyChecker::run(const Source &source) {
  checkBlock();
  if (!errorMessage.empty())
    return source.refuse(errorPlace, errorMessage);
  return llvm::Error::success();
}

void BodyChecker::skipAttributes() {
  while (consume("@")) {
    expectName();
    if (consume("("))
      parseList(")", [&] { parseExpression(); });
  }
}

void BodyChecker::checkBlock(bool isLoop) {
  skipAttributes();
  expect("{");
  while (!isAtEnd() && !consume("}")) {
    if (isLoop && consume("continuing")) {
      checkBlock();
      return expect("}");
    }
    checkStatement();
  }
}

void BodyChecker::checkStatement() {
  terms.clear();
  skipAttributes();
  if (peek().is("{"))
    return checkBlock();
  if (consume("if"))
    return checkIf();
  if (consume("switch"))
    return checkSwitch();
  if (consume("loop"))
    return checkBlock(/*isLoop=*/true);
  if (consume("for"))
    return checkFor();
  if (consume("while")) {
    parseExpression();
    return checkBlock();
  }

  if (consume("break")) {
    if (consume("if"))
      parseExpression();
  } else if (consume("return")) {
    if (!peek().is(";") && !peek().is("}"))
      parseExpression();
  } else if (consume("const_assert")) {
    parseExpression();
  } else if (!consume("continue") && !consume("discard") && !peek().is(";")) {
    checkSimpleStatement();
  }
  expect(";");
}

/// Checks a statement of the kinds that the header of a `for` may hold.
void BodyChecker::checkSimpleStatement() {
  StringRef keyword = peek().text;
  if (consume("let") || consume("var") || consume("const"))
    return checkDeclaration(keyword);
  TermId left = parseUnary();
  if (terms[left].kind == Term::Kind::Call || consume("++") || consume("--"))
    return;
  for (StringRef symbol :
       {"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="}) {
    if (consume(symbol)) {
      parseExpression();
      return;
    }
  }
  failExpecting("an assignment");
}

void BodyChecker::checkDeclaration(StringRef keyword) {
  if (keyword == "var" && consume(Token::Kind::TemplateStart))
    parseList(Token::Kind::TemplateEnd, [&] { parseExpression(); });
  expectName();
  if (consume(":"))
    parseName();
  if (keyword == "var" && !peek().is("="))
    return;
  expect("=");
  parseExpression();
}

void BodyChecker::checkIf() {
  do {
    parseExpression();
    checkBlock();
    if (!consume("else"))
      return;
  } while (consume("if"));
  checkBlock();
}

void BodyChecker::checkSwitch() {
  parseExpression();
  skipAttributes();
  expect("{");
  while (!isAtEnd() && !consume("}")) {
    if (!peek().is("default"))
      expect("case");
    do
      parseExpression();
    while (consume(",") && !peek().is(":") && !peek().is("{") &&
           !peek().is("@"));
    consume(":");
    checkBlock();
  }
}

void BodyChecker::checkFor() {
  expect("(");
  if (!peek().is(";"))
    checkSimpleStatement();
  expect(";");
  if (!peek().is(";"))
    parseExpression();
  expect(";");
  if (!peek().is(")"))
    checkSimpleStatement();
  expect(")");
  checkBlock();
}

llvm::Error wgsl::checkBodySyntax(const Source &source, ArrayRef<Token> body) {
  if (llvm::Error error = BodyChecker(body).run(source))
    return error;
  const Token *number = llvm::find_if(body, isMalformedNumber);
  if (number == body.end())
    return llvm::Error::success();
  return source.refuse(number->text,
                       "'" + abbreviate(number->text) + "' is not a number");
}
