//===- Parser.cpp - The declarations of a WGSL file -----------------------===//

#include "TermParser.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::wgsl;

const Annotation *Named::find(StringRef attribute) const {
  const auto *found = llvm::find_if(attributes, [&](const Annotation &other) {
    return other.name == attribute;
  });
  return found == attributes.end() ? nullptr : found;
}

namespace {
class Parser : TermParser {
public:
  Parser(const Source &source, ArrayRef<Token> tokens)
      : TermParser(tokens.drop_back()), source(source) {}

  llvm::Expected<TranslationUnit> run();

private:
  using Kind = Declaration::Kind;

  void parseTopLevel();
  void parseDeclaration();
  void parseAttributes(Named &target);
  void parseMembers(StringRef open, StringRef close);
  void parseValueDeclaration();
  void parseFunction();

  const Source &source;
  TranslationUnit unit;
  Declaration current;
};
} // namespace

llvm::Expected<TranslationUnit> Parser::run() {
  while (!isAtEnd())
    parseTopLevel();
  // These bodies all come before the error that stopped the parser, if any.
  for (const Declaration &declaration : unit.declarations)
    if (!declaration.body.empty() && declaration.body.front().is("{"))
      if (llvm::Error error = checkBodySyntax(source, declaration.body))
        return error;
  if (!errorMessage.empty())
    return source.refuse(errorPlace, errorMessage);
  return std::move(unit);
}

void Parser::parseTopLevel() {
  current = {};
  terms.clear();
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
    current.terms = std::move(terms);
    unit.declarations.push_back(std::move(current));
  }
}

void Parser::parseDeclaration() {
  parseAttributes(current);
  auto kind = llvm::StringSwitch<std::optional<Kind>>(peek().text)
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
      (current.addressSpace.empty() ? current.addressSpace
                                    : current.accessMode) = expectName();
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
        llvm::is_contained({"align", "binding", "group", "id", "location",
                            "size", "subgroup_size", "workgroup_size"},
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
    } else if (peek().is("(")) {
      ArrayRef<Token> arguments = skipBrackets("(", ")");
      attribute.words = arguments;
      if (name == "builtin" && arguments.size() > 2) {
        target.builtIn = arguments[1].text;
        current.builtInValues.push_back(target.builtIn);
      }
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
  if (consume("->")) {
    parseAttributes(current.result);
    current.type = parseName();
  }
  Named body;
  parseAttributes(body);
  current.body = skipBrackets("{", "}");
}

llvm::Expected<TranslationUnit> wgsl::parse(const Source &source,
                                            ArrayRef<Token> tokens) {
  return Parser(source, tokens).run();
}
