//===- ReadStatements.cpp - WGSL's statements in a program ----------------===//

#include "EntryReader.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::wgsl;
using program::Opcode;

void EntryReader::readVar(const Statement &statement) {
  spendOn(code.lower(statement.variable->type));
  Scalars value = statement.value ? evaluate(*statement.value) : Scalars();
  Pointer pointer = declare(*statement.variable);
  if (statement.value)
    readers::store(builder, pointer, value);
  else if (isInLoop)
    builder.reset(pointer.address.object);
  bindings[statement.variable] = {{}, std::move(pointer)};
}

void EntryReader::readIf(const Statement &statement) {
  NodeId condition = evaluateScalar(*statement.value);
  Statements first = statement.body, second = statement.otherwise;
  builder.setPlace(statement.offset);
  if (first.empty()) {
    condition = builder.invert(condition);
    std::swap(first, second);
  }
  builder.beginIf(condition);
  read(first);
  if (!second.empty()) {
    builder.beginElse();
    read(second);
  }
  builder.end();
}

void EntryReader::readSwitch(const Statement &statement) {
  NodeId value = evaluateScalar(*statement.value);
  llvm::SaveAndRestore inSwitch(targets.breakTo, builder.beginBlock());
  for (const SwitchCase &choice : statement.cases.drop_back()) {
    if (!code.budget.spend(choice.selectors.size()))
      break;
    builder.setPlace(statement.offset);
    Scalars matches;
    for (uint64_t selector : choice.selectors)
      matches.push_back(
          readers::combineWith(builder, Opcode::Equal, value, selector));
    builder.beginIf(readers::combineAll(builder, Opcode::Or, matches));
    read(choice.body);
    builder.exit(targets.breakTo);
    builder.end();
  }
  read(statement.cases.back().body);
  builder.end();
}

void EntryReader::readLoop(const Statement &statement) {
  llvm::SaveAndRestore inLoop(isInLoop, true);
  llvm::SaveAndRestore outer(targets);
  targets.breakTo = builder.beginBlock();
  builder.beginLoop();
  targets.continueTo = builder.beginBlock();
  read(statement.body);
  builder.end();
  read(statement.continuing);
  builder.setPlace(statement.offset);
  builder.end();
  builder.end();
}

void EntryReader::readReturn(const Statement &statement) {
  Scalars value = statement.value ? evaluate(*statement.value) : Scalars();
  builder.setPlace(statement.offset);
  if (targets.result)
    targets.result->set(builder, value);
  else if (!value.empty())
    builder.add(Opcode::Use, 0, value);
  builder.exit(targets.returnTo);
}

void EntryReader::read(const Statement &statement) {
  builder.setPlace(statement.offset);
  switch (statement.kind) {
  case Statement::Kind::Let:
    bindings.insert_or_assign(statement.variable, bind(*statement.value));
    return;
  case Statement::Kind::Var:
    return readVar(statement);
  case Statement::Kind::Store: {
    Pointer target = locate(*statement.target);
    Scalars value = evaluate(*statement.value);
    builder.setPlace(statement.offset);
    return readers::store(builder, target, value);
  }
  case Statement::Kind::Evaluate:
    evaluate(*statement.value);
    return;
  case Statement::Kind::If:
    return readIf(statement);
  case Statement::Kind::Switch:
    return readSwitch(statement);
  case Statement::Kind::Loop:
    return readLoop(statement);
  case Statement::Kind::Break:
    return builder.exit(targets.breakTo);
  case Statement::Kind::Continue:
    return builder.exit(targets.continueTo);
  case Statement::Kind::Return:
    return readReturn(statement);
  // The invocation runs on as a helper, whose writes have no effect.
  case Statement::Kind::Discard:
    return builder.exit(builder.getBody());
  }
}

void EntryReader::read(Statements statements) {
  for (const Statement *statement : statements) {
    if (!code.budget.spend())
      return;
    read(*statement);
  }
}
