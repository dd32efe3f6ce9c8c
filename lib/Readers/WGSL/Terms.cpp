//===- Terms.cpp - What WGSL's terms stand for ----------------------------===//

#include "Terms.h"
#include "Readers/Common/Limits.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::wgsl;

void TermResolver::inherit(const Problem *other) {
  problem = Problem::choose(problem, other);
}

const Problem *TermResolver::takeProblem() {
  inherit(typer.takeProblem());
  return std::exchange(problem, nullptr);
}

std::optional<Meaning> TermResolver::lookup(StringRef name) const {
  if (locals.count(name))
    return locals.lookup(name);
  if (const Declaration *declaration = unit.lookup(name))
    return globals[unit.getIndex(*declaration)];
  return std::nullopt;
}

/// Says why a term is not what was `expected`, unless that has been said.
void TermResolver::failOnTerm(TermId id, StringRef expected) {
  const Entity &entity = entities[id];
  if (entity.problem && entity.problem->kind != Problem::Kind::ZeroDivisor)
    return;
  StringRef text = terms[id].text;
  typer.setPlace(text);
  std::string subject = "'" + abbreviate(text).str() + "' ";
  if (entity.type || entity.expression || entity.problem)
    typer.fail(subject + "is not " + expected);
  else if (lookup(text))
    typer.fail(subject + "is not a constant, an override or a type",
               Problem::Kind::Invalid);
  else if (!typer.isAtModuleScope)
    typer.fail(subject + "is not declared");
  else
    typer.fail(subject + "is not declared; if the host adds or replaces it, " +
                   preprocessorAdvice,
               Problem::Kind::Invalid);
  inherit(typer.takeProblem());
}

const Expression *TermResolver::getExpression(TermId id) {
  const Entity &entity = entities[id];
  inherit(entity.problem);
  if (entity.expression && entity.expression->type)
    return entity.expression;
  failOnTerm(id, "a value");
  return nullptr;
}

const Expression *TermResolver::getValue(TermId id) {
  const Expression *expression = getExpression(id);
  return entities[id].isReference ? typer.load(expression) : expression;
}

const DataType *TermResolver::getType(TermId id) {
  inherit(entities[id].problem);
  if (entities[id].type)
    return entities[id].type;
  failOnTerm(id, "a type");
  return typer.types.getScalar(ScalarType::None);
}

void TermResolver::resolve(ArrayRef<Term> list) {
  const Problem *earlier = takeProblem();
  terms = list;
  entities.clear();
  for (const Term &term : terms) {
    typer.setPlace(term.text);
    entities.push_back(resolve(term));
    entities.back().problem = takeProblem();
  }
  problem = earlier;
}

Entity TermResolver::resolve(const Term &term) {
  switch (term.kind) {
  case Term::Kind::Literal:
    if (Constant constant = parseLiteral(term.text); constant.isKnown())
      return {nullptr, typer.makeConstant(constant)};
    return {typer.fail("'" + abbreviate(term.text) +
                           "' is not a number that its type can hold",
                       Problem::Kind::Invalid)};
  case Term::Kind::Name:
    return resolveName(term);
  case Term::Kind::Call:
    return {nullptr, resolveCall(term)};
  case Term::Kind::Operator:
    return resolveOperator(term);
  case Term::Kind::Member:
  case Term::Kind::Index:
    return resolveAccess(term);
  }
  llvm_unreachable("every kind of term is handled");
}

Entity TermResolver::resolveName(const Term &name) {
  std::optional<Meaning> meaning = lookup(name.text);
  if (!meaning)
    return {findType(name)};
  // Outside functions, only constants and types have a meaning.
  bool isVariable = meaning->variable || meaning->isMutable;
  if (isVariable && typer.isAtModuleScope)
    return {};
  inherit(meaning->entity.problem);
  if (const Variable *variable = meaning->variable)
    return {nullptr,
            meaning->isMutable ? typer.makeAddress(*variable)
                               : typer.makeNamed(*variable),
            meaning->isMutable};
  if (const Expression *constant = meaning->entity.expression)
    return {nullptr, typer.makeConstant(constant->type, constant->value,
                                        constant->defaults, name.text)};
  return {meaning->entity.type};
}

const Expression *TermResolver::resolveCall(const Term &call) {
  const Entity &callee = entities[call.operands.front()];
  inherit(callee.problem);
  SmallVector<const Expression *, 4> arguments;
  for (TermId id : llvm::drop_begin(call.operands))
    arguments.push_back(getValue(id));
  if (callee.type)
    return typer.construct(callee.type, arguments);

  std::optional<Meaning> meaning = lookup(call.text);
  if (meaning && meaning->function)
    return typer.call(*meaning->function, arguments);
  if (meaning && !typer.isAtModuleScope && !callee.expression)
    return typer.fail("this call to '" + abbreviate(call.text) +
                      "' is recursive");
  if (meaning) {
    failOnTerm(call.operands.front(), "a function");
    return nullptr;
  }
  TemplateArguments templates;
  if (ArrayRef<TermId> ids = terms[call.operands.front()].operands;
      !ids.empty()) {
    inherit(entities[ids.front()].problem);
    templates = {entities[ids.front()].type, terms[ids.back()].text};
    if (const DataType *word = findByteComponent(ids.front()))
      templates.type = word;
  }
  return typer.callBuiltin(call.text, templates, arguments);
}

static bool isPointer(const Expression *expression) {
  return expression && expression->type->kind == DataType::Kind::Pointer;
}

Entity TermResolver::resolveOperator(const Term &term) {
  StringRef symbol = term.text;
  TermId first = term.operands.front();
  if (term.operands.size() == 1 && symbol == "&") {
    const Expression *pointer = getExpression(first);
    if (pointer && (!entities[first].isReference ||
                    pointer->kind == Expression::Kind::Swizzle))
      return {typer.fail("'&' needs a variable, or a part of one")};
    return {nullptr, pointer};
  }
  const Expression *left = getValue(first);
  if (term.operands.size() == 1 && symbol == "*" && isPointer(left))
    return {nullptr, left, /*isReference=*/true};
  if (term.operands.size() == 1 && symbol == "*")
    return {typer.fail("'*' needs a pointer")};
  if (term.operands.size() == 1)
    return {nullptr, typer.applyUnary(symbol, left)};

  // `&&` and `||` may leave their second operand aside.
  if (Constant known = getConstant(left);
      known.type == ScalarType::Bool && symbol == (known.integer ? "||" : "&&"))
    return {nullptr, left};
  return {nullptr, typer.applyBinary(symbol, left, getValue(term.operands[1]))};
}

Entity TermResolver::resolveAccess(const Term &access) {
  const Expression *whole = getExpression(access.operands.front());
  const Expression *part =
      access.kind == Term::Kind::Member
          ? typer.accessMember(whole, access.text)
          : typer.accessIndex(whole, getValue(access.operands[1]));
  return {nullptr, part, isPointer(part)};
}
