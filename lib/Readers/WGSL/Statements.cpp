//===- Statements.cpp - The bodies of WGSL's functions --------------------===//
//
// A local name is declared before it is used, so one pass parses and resolves.
// Follows "Statements" in the WGSL specification. The syntax has been checked,
// so what fails here is not understood, and leaves the body unread.
//
//===----------------------------------------------------------------------===//

#include "Readers/Common/Limits.h"
#include "Resolver.h"
#include "TermParser.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::wgsl;

using StatementKind = Statement::Kind;

namespace {
class BodyReader : TermParser {
public:
  BodyReader(const Source &source, ArrayRef<Token> body, Function &function,
             TermResolver &resolver, llvm::BumpPtrAllocator &allocator)
      : TermParser(body), source(source), function(function),
        resolver(resolver), typer(resolver.typer), allocator(allocator) {}

  const Problem *run();

private:
  using Scope = TermResolver::Locals::ScopeTy;

  TermId resolve(TermId parsed);
  const Expression *readValue(const DataType *type = nullptr);
  const Expression *readCondition() {
    return readValue(typer.types.getScalar(ScalarType::Bool));
  }
  bool checkProblems();
  void add(Statement statement, StringRef place);
  template <typename Fn>
  Statements collect(Fn read);
  const Variable *makeVariable(StringRef name, const DataType *type);
  const Expression *evaluateOnce(const Expression *value, StringRef place);
  void breakIf(const Expression *condition, bool holds, StringRef place);

  void skipAttributes();
  Statements readBlock();
  void readStatement();
  void readSimpleStatement();
  void readDeclaration(StringRef keyword);
  void readAssignment(TermId left, StringRef place);
  void readJump(StringRef keyword);
  void readIf(StringRef keyword);
  void readSwitch(StringRef keyword);
  void readLoop(StringRef keyword);
  Statements readContinuing();
  void readForOrWhile(StringRef keyword);

  const Source &source;
  Function &function;
  TermResolver &resolver;
  Typer &typer;
  llvm::BumpPtrAllocator &allocator;
  /// The statements so far of all the lists that are open.
  SmallVector<const Statement *> pending;
  unsigned nesting = 0;
  bool mayBreak = false, mayContinue = false;
  const Problem *zeroDivisor = nullptr;
};
} // namespace

const Problem *BodyReader::run() {
  Scope scope(resolver.locals);
  for (const Variable *parameter : function.parameters)
    resolver.locals.insert(parameter->name, {{}, parameter});
  function.body = readBlock();
  if (checkProblems())
    return zeroDivisor;
  function.unread = {source.getOffset(errorPlace), errorMessage};
  function.body = {};
  function.depth = 0;
  return nullptr;
}

/// Whether all is well so far, so that no expression is null for a problem.
bool BodyReader::checkProblems() {
  const Problem *problem = resolver.takeProblem();
  if (problem && problem->kind != Problem::Kind::ZeroDivisor)
    fail(problem->place, problem->message);
  else if (!zeroDivisor)
    zeroDivisor = problem;
  return errorMessage.empty();
}

/// Resolves the terms that were just `parsed`, in place of the earlier ones.
TermId BodyReader::resolve(TermId parsed) {
  // What follows an error is not well formed.
  if (!errorMessage.empty()) {
    terms.assign(1, {Term::Kind::Literal, errorPlace, {}});
    parsed = 0;
  }
  resolver.resolve(terms);
  return parsed;
}

/// Reads an expression, and converts it to `type` if that is not null.
const Expression *BodyReader::readValue(const DataType *type) {
  StringRef place = peek().text;
  terms.clear();
  const Expression *value = resolver.getValue(resolve(parseExpression()));
  typer.setPlace(place);
  if (type)
    value = typer.coerce(value, type);
  if (checkProblems() && !value)
    fail(place, "this expression has no value");
  return value;
}

void BodyReader::add(Statement statement, StringRef place) {
  if (!checkProblems())
    return;
  for (const Expression *part : {statement.value, statement.target})
    function.depth =
        std::max(function.depth, nesting + (part ? part->depth : 0));
  if (function.depth > maxTreeDepth)
    return fail(place, "statements, expressions and calls nest deeper than "
                       "the limit of " +
                           Twine(maxTreeDepth));
  statement.offset = source.getOffset(place);
  pending.push_back(new (allocator) Statement(statement));
}

/// The statements that `read` adds, one level further in.
template <typename Fn>
Statements BodyReader::collect(Fn read) {
  llvm::SaveAndRestore deeper(nesting, nesting + 1);
  // The lexer limits brackets, but not a chain of `else if`.
  if (nesting > maxTreeDepth)
    add({StatementKind::Discard}, peek().text);
  size_t first = pending.size();
  read();
  Statements statements = Statements(pending).drop_front(first).copy(allocator);
  pending.truncate(first);
  return statements;
}

const Variable *BodyReader::makeVariable(StringRef name, const DataType *type) {
  return new (allocator) Variable{name, source.getOffset(name), type};
}

/// An expression for `value` that can be used several times.
const Expression *BodyReader::evaluateOnce(const Expression *value,
                                           StringRef place) {
  if (!value || value->kind <= Expression::Kind::Address)
    return value;
  const Variable *variable = makeVariable(place.take_front(0), value->type);
  add({StatementKind::Let, 0, value, nullptr, variable}, place);
  typer.setPlace(place);
  return typer.makeNamed(*variable);
}

void BodyReader::breakIf(const Expression *condition, bool holds,
                         StringRef place) {
  Statement test{StatementKind::If, 0, condition};
  (holds ? test.body : test.otherwise) =
      collect([&] { add({StatementKind::Break}, place); });
  add(test, place);
}

/// Only `@diagnostic` goes on a statement, and it changes nothing.
void BodyReader::skipAttributes() {
  while (consume("@")) {
    if (expectName() != "diagnostic")
      fail(peek().text, "only '@diagnostic' is known in a function's body");
    (void)skipBrackets("(", ")");
  }
}

Statements BodyReader::readBlock() {
  return collect([&] {
    Scope scope(resolver.locals);
    skipAttributes();
    expect("{");
    while (!isAtEnd() && !consume("}"))
      readStatement();
  });
}

void BodyReader::readStatement() {
  skipAttributes();
  StringRef keyword = peek().text;
  if (peek().is("{"))
    return llvm::append_range(pending, readBlock());
  if (consume("if"))
    return readIf(keyword);
  if (consume("switch"))
    return readSwitch(keyword);
  if (consume("loop"))
    return readLoop(keyword);
  if (consume("for") || consume("while"))
    return readForOrWhile(keyword);

  if (consume("break") || consume("continue") || consume("return"))
    readJump(keyword);
  else if (consume("discard"))
    add({StatementKind::Discard}, keyword);
  else if (consume("const_assert"))
    parseExpression();
  else if (!peek().is(";"))
    readSimpleStatement();
  expect(";");
}

/// Reads a statement of the kinds that the header of a `for` may hold.
void BodyReader::readSimpleStatement() {
  StringRef place = peek().text;
  if (consume("let") || consume("var") || consume("const"))
    return readDeclaration(place);
  if (consume("_")) {
    expect("=");
    return add({StatementKind::Evaluate, 0, typer.concretize(readValue())},
               place);
  }
  terms.clear();
  TermId left = resolve(parseUnary());
  if (terms[left].kind != Term::Kind::Call)
    return readAssignment(left, place);
  const Expression *call = resolver.get(left).expression;
  // A call that has no result is no value.
  if (!call || call->type)
    call = typer.concretize(resolver.getValue(left));
  else
    resolver.inherit(resolver.get(left).problem);
  if (checkProblems() && !call)
    fail(place, "this call is not understood");
  add({StatementKind::Evaluate, 0, call}, place);
}

void BodyReader::readDeclaration(StringRef keyword) {
  if (keyword == "var" && consume(Token::Kind::TemplateStart))
    parseList(Token::Kind::TemplateEnd, [&] { expect("function"); });
  StringRef name = expectName();
  const DataType *type = nullptr;
  if (consume(":")) {
    terms.clear();
    type = resolver.getType(resolve(parseName()));
  }
  const Expression *value = nullptr;
  if (keyword != "var" || !type || peek().is("=")) {
    expect("=");
    value = readValue(type);
  }
  if (keyword != "const")
    value = typer.concretize(value);
  if (!checkProblems())
    return;

  type = value ? value->type : type;
  if (keyword == "const"
          ? !value->isConstant()
          : keyword == "var" && (!type->isUsable || !type->scalarCount))
    return fail(name, "'" + abbreviate(name) + "' needs " +
                          (keyword == "var" ? "a type of a fixed size"
                                            : "a constant value"));
  if (keyword == "const")
    return resolver.locals.insert(name, {{nullptr, value}});
  const Variable *variable = makeVariable(name, type);
  bool isMutable = keyword == "var";
  if (isMutable)
    function.variables.push_back(variable);
  resolver.locals.insert(name, {{}, variable, isMutable});
  add({isMutable ? StatementKind::Var : StatementKind::Let, 0, value, nullptr,
       variable},
      name);
}

void BodyReader::readAssignment(TermId left, StringRef place) {
  bool isReference = resolver.get(left).isReference;
  const Expression *target = resolver.getExpression(left);
  StringRef symbol = peek().text;
  bool isStep = symbol == "++" || symbol == "--";
  if (!isStep && (!symbol.ends_with("=") ||
                  llvm::is_contained({"==", "!=", "<=", ">="}, symbol)))
    return failExpecting("an assignment");
  take();
  if (!checkProblems())
    return;
  if (!target || !isReference || !target->type->element->scalarCount)
    return fail(place, "this cannot be assigned to");

  // The components of a swizzle are written one by one.
  const DataType *type = target->type->element;
  bool isSwizzle = target->kind == Expression::Kind::Swizzle;
  if (isSwizzle)
    target = typer.accessComponents(evaluateOnce(target->operands[0], place),
                                    target->positions);
  else if (symbol != "=")
    target = evaluateOnce(target, place);

  const Expression *value =
      isStep ? typer.makeConstant({ScalarType::AbstractInt, 1}) : readValue();
  typer.setPlace(symbol);
  if (symbol != "=")
    value = typer.applyBinary(symbol.drop_back(), typer.load(target), value);
  value = typer.coerce(value, type);
  if (!isSwizzle)
    return add({StatementKind::Store, 0, value, target}, place);
  value = evaluateOnce(value, place);
  for (unsigned i = 0; i < type->getLength(); ++i)
    add({StatementKind::Store, 0, typer.accessComponents(value, i),
         typer.accessComponents(target, i)},
        place);
}

void BodyReader::readJump(StringRef keyword) {
  if (keyword == "return")
    return add({StatementKind::Return, 0,
                function.result ? readValue(function.result) : nullptr},
               keyword);
  bool isBreak = keyword == "break";
  if (isBreak ? !mayBreak : !mayContinue)
    return fail(keyword, "'" + keyword + "' cannot stand here");
  if (isBreak && consume("if"))
    return breakIf(readCondition(), /*holds=*/true, keyword);
  add({isBreak ? StatementKind::Break : StatementKind::Continue}, keyword);
}

void BodyReader::readIf(StringRef keyword) {
  Statement test{StatementKind::If, 0, readCondition()};
  test.body = readBlock();
  if (consume("else")) {
    StringRef next = peek().text;
    test.otherwise =
        consume("if") ? collect([&] { readIf(next); }) : readBlock();
  }
  add(test, keyword);
}

void BodyReader::readSwitch(StringRef keyword) {
  const Expression *value = readValue();
  // The cases give an abstract number its type, which only its size tells here.
  Constant known = getConstant(value);
  if (known.type == ScalarType::AbstractInt && known.integer > INT32_MAX)
    value = typer.coerce(value, ScalarType::U32);
  Statement choice{StatementKind::Switch, 0, typer.concretize(value)};
  if (!checkProblems())
    return;
  if (choice.value->type->kind != DataType::Kind::Scalar ||
      !isInteger(choice.value->type->scalar))
    return fail(keyword, "'switch' needs an integer");
  uint64_t mask = llvm::maxUIntN(getWidth(choice.value->type->scalar));
  llvm::SaveAndRestore canBreak(mayBreak, true);
  skipAttributes();
  expect("{");
  SmallVector<SwitchCase> cases;
  SwitchCase fallback;
  while (!isAtEnd() && !consume("}")) {
    if (!peek().is("default"))
      expect("case");
    SmallVector<uint64_t> selectors;
    bool isDefault = false;
    do {
      StringRef place = peek().text;
      if (consume("default"))
        isDefault = true;
      else if (Constant selector = getConstant(readValue());
               selector.isInteger())
        selectors.push_back(selector.integer & mask);
      else
        fail(place, "a case needs a constant integer");
    } while (consume(",") && !peek().is(":") && !peek().is("{") &&
             !peek().is("@"));
    consume(":");
    if (Statements body = readBlock(); isDefault)
      fallback.body = body;
    else
      cases.push_back({ArrayRef(selectors).copy(allocator), body});
  }
  cases.push_back(fallback);
  choice.cases = ArrayRef(cases).copy(allocator);
  add(choice, keyword);
}

Statements BodyReader::readContinuing() {
  llvm::SaveAndRestore cannotContinue(mayContinue, false);
  return readBlock();
}

void BodyReader::readLoop(StringRef keyword) {
  llvm::SaveAndRestore canBreak(mayBreak, true), canContinue(mayContinue, true);
  Scope scope(resolver.locals);
  Statement loop{StatementKind::Loop};
  skipAttributes();
  expect("{");
  loop.body = collect([&] {
    while (!isAtEnd() && !peek().is("}") && !peek().is("continuing"))
      readStatement();
  });
  if (consume("continuing"))
    loop.continuing = readContinuing();
  expect("}");
  add(loop, keyword);
}

void BodyReader::readForOrWhile(StringRef keyword) {
  Scope scope(resolver.locals);
  Statement loop{StatementKind::Loop};
  bool isFor = keyword == "for";
  if (isFor) {
    expect("(");
    if (!peek().is(";"))
      readSimpleStatement();
    expect(";");
  }
  llvm::SaveAndRestore canBreak(mayBreak, true), canContinue(mayContinue, true);
  loop.body = collect([&] {
    if (StringRef place = peek().text; place != ";")
      breakIf(readCondition(), /*holds=*/false, place);
    if (isFor) {
      expect(";");
      // The body must not name what the last part of the header declares.
      if (Scope inner(resolver.locals); !peek().is(")"))
        loop.continuing = collect([&] { readSimpleStatement(); });
      expect(")");
    }
    llvm::append_range(pending, readBlock());
  });
  add(loop, keyword);
}

const Problem *wgsl::readBody(const Source &source, ArrayRef<Token> body,
                              Function &function, TermResolver &resolver,
                              llvm::BumpPtrAllocator &allocator) {
  return BodyReader(source, body, function, resolver, allocator).run();
}
