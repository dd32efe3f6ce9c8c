//===- Parser.cpp - The declarations of a WGSL file -----------------------===//
//
// The first error is kept, and moves the parser to the end of the file, where
// every loop stops.
//
//===----------------------------------------------------------------------===//

#include "Limits.h"
#include "ShaderBuilder.h"
#include "WGSL/Syntax.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::import;

const Annotation *Named::find(StringRef attribute) const {
  const auto *found = llvm::find_if(attributes, [&](const Annotation &other) {
    return other.name == attribute;
  });
  return found == attributes.end() ? nullptr : found;
}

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
      .Cases({"+", "-"}, 6)
      .Cases({"*", "/", "%"}, 7)
      .Default(0);
}

namespace {
class Parser {
public:
  Parser(const Source &source, ArrayRef<Token> tokens)
      : source(source), next(tokens.begin()), end(&tokens.back()) {}

  llvm::Expected<TranslationUnit> run();

private:
  using Kind = Declaration::Kind;
  using Operands = SmallVector<ExpressionId, 2>;

  StringRef take() { return (next == end ? next : next++)->text; }
  bool consume(StringRef spelling) {
    return next->is(spelling) && (take(), true);
  }
  bool consume(Token::Kind kind) {
    return next->kind == kind && (take(), true);
  }
  void expect(StringRef spelling);
  StringRef expectName();
  void fail(StringRef place, const Twine &message);
  void failExpecting(const Twine &what);
  ArrayRef<Token> skipBrackets(StringRef open, StringRef close);
  /// Parses items with commas between, and perhaps after, up to `close`.
  template <typename Close, typename Fn>
  void parseList(Close close, Fn parseItem);

  void parseTopLevel();
  void parseDeclaration();
  void parseAttributes(Named &target);
  void parseMembers(StringRef open, StringRef close);
  void parseValueDeclaration();
  void parseFunction();

  ExpressionId add(Expression::Kind kind, StringRef text, Operands operands);
  ExpressionId parseExpression(int leastPrecedence = 1);
  ExpressionId parseUnary();
  ExpressionId parsePrimary();
  ExpressionId parseName();

  const Source &source;
  const Token *next, *end;
  StringRef errorPlace;
  std::string errorMessage;
  unsigned depth = 0;
  TranslationUnit unit;
  Declaration current;
};
} // namespace

llvm::Expected<TranslationUnit> Parser::run() {
  while (next != end)
    parseTopLevel();
  if (!errorMessage.empty())
    return source.refuse(errorPlace, errorMessage);
  return std::move(unit);
}

void Parser::fail(StringRef place, const Twine &message) {
  if (errorMessage.empty()) {
    errorPlace = place;
    errorMessage = message.str();
  }
  next = end;
}

void Parser::failExpecting(const Twine &what) {
  if (next == end)
    return fail(next->text, "expected " + what + ", but the file ends");
  bool isTemplate = (next->is("{") && (next[1].is("{") || next[1].is("%"))) ||
                    next->is("import") || next->is("%");
  if (isTemplate)
    return fail(next->text,
                "'" + next->text + "' is not WGSL here: " + preprocessorAdvice);
  fail(next->text,
       "expected " + what + ", but found '" + abbreviate(next->text) + "'");
}

void Parser::expect(StringRef spelling) {
  if (!consume(spelling))
    failExpecting("'" + spelling + "'");
}

StringRef Parser::expectName() {
  if (next->kind != Token::Kind::Identifier)
    failExpecting("a name");
  return take();
}

ArrayRef<Token> Parser::skipBrackets(StringRef open, StringRef close) {
  const Token *first = next;
  expect(open);
  for (size_t unclosed = 1; unclosed != 0 && next != end; ++next)
    unclosed += next->is(open) - next->is(close);
  return {first, next};
}

template <typename Close, typename Fn>
void Parser::parseList(Close close, Fn parseItem) {
  while (!consume(close)) {
    parseItem();
    if (consume(close))
      return;
    if (!consume(","))
      return failExpecting("',' or the end of the list");
  }
}

void Parser::parseTopLevel() {
  current = {};
  if (consume("enable")) {
    parseList(";", [&] { unit.enables.push_back(expectName()); });
  } else if (consume("requires")) {
    parseList(";", [&] { unit.requirements.push_back(expectName()); });
  } else if (consume("diagnostic")) {
    (void)skipBrackets("(", ")");
    expect(";");
  } else if (consume("const_assert")) {
    parseExpression();
    expect(";");
  } else if (!consume(";")) {
    parseDeclaration();
    unit.declarations.push_back(std::move(current));
  }
}

void Parser::parseDeclaration() {
  parseAttributes(current);
  auto kind = llvm::StringSwitch<std::optional<Kind>>(next->text)
                  .Case("const", Kind::Const)
                  .Case("override", Kind::Override)
                  .Case("var", Kind::Var)
                  .Case("alias", Kind::Alias)
                  .Case("struct", Kind::Struct)
                  .Case("fn", Kind::Function)
                  .Default(std::nullopt);
  if (!kind)
    return failExpecting("a declaration");
  take();
  current.kind = *kind;
  if (kind == Kind::Var && consume(Token::Kind::TemplateStart))
    parseList(Token::Kind::TemplateEnd, [&] {
      StringRef word = expectName();
      if (current.addressSpace.empty())
        current.addressSpace = word;
    });
  current.name = expectName();

  if (kind == Kind::Function) {
    parseFunction();
  } else if (kind == Kind::Struct) {
    parseMembers("{", "}");
  } else if (kind == Kind::Alias) {
    expect("=");
    current.type = parseName();
    expect(";");
  } else {
    parseValueDeclaration();
  }
}

void Parser::parseAttributes(Named &target) {
  while (consume("@")) {
    Annotation attribute{expectName()};
    StringRef name = attribute.name;
    if (name == "if" || name == "elif" || name == "else")
      return fail(name, "'@" + name + "' is not WGSL: " + preprocessorAdvice);
    // The arguments of the others are not expressions, or do not matter.
    bool isNeeded =
        llvm::is_contained({"align", "binding", "group", "id", "size",
                            "subgroup_size", "workgroup_size"},
                           name);
    if (isNeeded) {
      expect("(");
      parseList(")", [&] { attribute.arguments.push_back(parseExpression()); });
      bool isSize = name == "workgroup_size";
      if (attribute.arguments.empty() ||
          attribute.arguments.size() > (isSize ? 3 : 1))
        return fail(name,
                    "'@" + name + "' takes " +
                        (isSize ? "one to three arguments" : "one argument"));
      if (target.find(name))
        return fail(name, "'@" + name + "' appears twice");
    } else if (next->is("(")) {
      ArrayRef<Token> arguments = skipBrackets("(", ")");
      if (name == "builtin" && arguments.size() > 2)
        current.builtInValues.push_back(arguments[1].text);
    }
    target.attributes.push_back(std::move(attribute));
  }
}

void Parser::parseMembers(StringRef open, StringRef close) {
  expect(open);
  parseList(close, [&] {
    Named member;
    parseAttributes(member);
    member.name = expectName();
    expect(":");
    member.type = parseName();
    current.members.push_back(std::move(member));
  });
}

void Parser::parseValueDeclaration() {
  if (consume(":"))
    current.type = parseName();
  if (consume("="))
    current.initializer = parseExpression();
  else if (!current.type || current.kind == Kind::Const)
    failExpecting(current.kind == Kind::Const ? "'='" : "':' or '='");
  expect(";");
}

void Parser::parseFunction() {
  parseMembers("(", ")");
  Named result;
  if (consume("->")) {
    parseAttributes(result);
    parseName();
  }
  parseAttributes(result);
  current.body = skipBrackets("{", "}");
}

ExpressionId Parser::add(Expression::Kind kind, StringRef text,
                         Operands operands) {
  current.expressions.push_back({kind, text, std::move(operands)});
  return current.expressions.size() - 1;
}

ExpressionId Parser::parseExpression(int leastPrecedence) {
  ExpressionId left = parseUnary();
  for (int precedence = getPrecedence(*next); precedence >= leastPrecedence;
       precedence = getPrecedence(*next)) {
    StringRef symbol = take();
    ExpressionId right = parseExpression(precedence + 1);
    left = add(Expression::Kind::Operator, symbol, {left, right});
  }
  return left;
}

/// Every cycle of the parser's calls passes through here.
ExpressionId Parser::parseUnary() {
  llvm::SaveAndRestore nesting(depth, depth + 1);
  if (depth > maxNesting + 1)
    fail(next->text,
         "expressions nest deeper than the limit of " + Twine(maxNesting));
  if (next->is("-") || next->is("!") || next->is("~")) {
    StringRef symbol = take();
    return add(Expression::Kind::Operator, symbol, {parseUnary()});
  }
  ExpressionId value = parsePrimary();
  while (next->is(".") || next->is("[")) {
    StringRef symbol = take();
    if (symbol == ".") {
      value = add(Expression::Kind::Member, expectName(), {value});
      continue;
    }
    value = add(Expression::Kind::Index, symbol, {value, parseExpression()});
    expect("]");
  }
  return value;
}

ExpressionId Parser::parsePrimary() {
  if (next->kind == Token::Kind::Number || next->is("true") ||
      next->is("false"))
    return add(Expression::Kind::Literal, take(), {});
  if (consume("(")) {
    ExpressionId inner = parseExpression();
    expect(")");
    return inner;
  }
  if (next->kind != Token::Kind::Identifier)
    failExpecting("an expression");
  StringRef name = next->text;
  Operands operands{parseName()};
  if (!consume("("))
    return operands.front();
  parseList(")", [&] { operands.push_back(parseExpression()); });
  return add(Expression::Kind::Call, name, operands);
}

ExpressionId Parser::parseName() {
  StringRef name = expectName();
  Operands arguments;
  if (consume(Token::Kind::TemplateStart))
    parseList(Token::Kind::TemplateEnd,
              [&] { arguments.push_back(parseExpression()); });
  return add(Expression::Kind::Name, name, arguments);
}

llvm::Expected<TranslationUnit> import::parse(const Source &source,
                                              ArrayRef<Token> tokens) {
  return Parser(source, tokens).run();
}
