//===- ForFindings.cpp - Guesses at whose fault a case is -----------------===//

#include "Engine/Policy.h"
#include "Engine/Run/Trace.h"

#include <cmath>

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using Kind = Symbol::Kind;

int64_t policy::getModestSize(const Formula &size) {
  switch (size.getKind()) {
  case Formula::Kind::Length:
    return 16;
  case Formula::Kind::Depth:
    return 256;
  case Formula::Kind::Width:
  case Formula::Kind::Height:
    return 4096;
  case Formula::Kind::Bytes:
    return int64_t(1) << 27;
  default:
    return int64_t(1) << 24;
  }
}

bool policy::isForKernelToKeep(Expr excess) {
  return !excess.dependsOn(FromData | FromAtomic | FromUnknown) &&
         llvm::none_of(excess.getTerms(), [](const Term &term) {
           return (term.symbol->traits.sources & FromHost) != 0 &&
                  term.symbol->kind != Kind::Group;
         });
}

bool policy::isBoundedByData(const Event &access, Expr excess) {
  return llvm::any_of(getConditions(access.guard.facts), [&](Expr test) {
    return test.dependsOn(FromData | FromLocal) &&
           (excess.dependsOn(FromCounter | FromGroup) || !test.isUniform());
  });
}

bool policy::growsWithHost(Trace &trace, const Event &access) {
  auto walksForHost = [&](const Event &event) {
    const Iteration *loop = event.iteration;
    return event.kind == Event::Kind::Access && event.node == access.node &&
           loop && !loop->isEcho &&
           trace.algebra.factorOut(event.value, *loop->counter.getSymbol())
                   .first != 0 &&
           loop->next.dependsOn(FromHost) &&
           loop->next.facts != loop->entry.facts;
  };
  return trace.getFirstRun(access).value != access.value &&
         access.guard.dependsOn(FromHost) &&
         llvm::any_of(trace.events, walksForHost);
}

bool policy::isTestOfSize(const Symbol &test) {
  return test.kind == Kind::AtLeastZero &&
         (test.isLoopTest || test.traits.level != Level::Dispatch);
}

bool policy::testsOnlySizes(Guard guard) {
  return llvm::all_of(getConditions(guard.facts), [](Expr condition) {
    const Symbol *test = Algebra::getLiteral(condition).first;
    return !condition.dependsOn(FromHost) || (test && isTestOfSize(*test));
  });
}

bool policy::isLookup(Trace &trace, const Event &use, const Event &sweep) {
  LaneTable &lanes = trace.algebra.lanes;
  const Access &access = trace.getAccess(use);
  Space space = trace.getObject(use).space;
  // In a buffer, each invocation has the element with its global id.
  auto isId = [](const Term &term) { return term.symbol->kind == Kind::Group; };
  bool isSweep =
      space == Space::Workgroup
          ? (!access.writes() || access.kind == Access::Kind::AtomicUpdate) &&
                sweep.value.isConcrete()
          : space == Space::Buffer && !access.writes() &&
                llvm::all_of(sweep.value.getTerms(), isId) &&
                !sweep.guard.dependsOn(FromData);
  return isSweep &&
         !lanes.getRange(sweep.value.rest, sweep.guard.mask).isPoint() &&
         use.value.dependsOn(FromData | FromLocal) &&
         llvm::all_of(use.value.getTerms(), [&](const Term &term) {
           return term.symbol->expr.dependsOn(FromData | FromLocal) &&
                  term.symbol->range.low.getHigh() <= 0;
         });
}

bool policy::letsDataThrough(Trace &trace, const Event &access, Expr excess,
                             Expr extent) {
  auto isBare = [](const Term &term) {
    return term.symbol->kind == Kind::Load;
  };
  if (!extent.isConstant() || !excess.dependsOn(FromData) ||
      excess.dependsOn(FromAtomic | FromUnknown | FromHost) ||
      (llvm::any_of(excess.getTerms(), isBare) &&
       !access.guard.dependsOn(FromData)))
    return false;
  return trace.prover.provesAtMost(excess, extent, access.guard);
}

bool policy::walksPastEnd(Trace &trace, const Event &access, Expr excess,
                          Expr extent) {
  if (!excess.isConcrete() || !extent.isConstant() ||
      !access.guard.dependsOn(FromData))
    return false;
  const Event &first = trace.getFirstRun(access);
  // What the loop itself computes from data may run out, as a word's bits do.
  auto isComputed = [&](const Term &term) {
    return term.symbol->isFunction() && term.symbol->expr.dependsOn(FromData) &&
           llvm::none_of(getConditions(first.guard.facts), [&](Expr known) {
             return mentions(known, *term.symbol);
           });
  };
  for (Expr condition :
       getConditions(access.guard.facts,
                     getCommonFacts(access.guard.facts, first.guard.facts))) {
    const Symbol *test = Algebra::getLiteral(condition).first;
    bool isComparison = test && (test->kind == Symbol::Kind::IsZero ||
                                 test->kind == Symbol::Kind::AtLeastZero);
    if (llvm::any_of((isComparison ? test->operands[0] : condition).getTerms(),
                     isComputed))
      return false;
  }
  auto staysKnown = [&](const Event &event) {
    return event.node != access.node || event.value.isConcrete();
  };
  return first.value.isConcrete() &&
         trace.algebra.lanes
                 .getRange(trace.algebra.lanes.subtract(access.value.rest,
                                                        first.value.rest),
                           access.guard.mask)
                 .low > 0 &&
         llvm::all_of(trace.events, staysKnown);
}

bool policy::isFilteredByData(const Event &access, const Symbol &index) {
  return llvm::any_of(getConditions(access.guard.facts), [&](Expr condition) {
    const Symbol *test = Algebra::getLiteral(condition).first;
    return condition.dependsOn(FromData) &&
           !(test && (test->isLoopTest || test->id < index.id));
  });
}

bool policy::updatesThroughIndex(Trace &trace, const Event &left,
                                 const Event &right) {
  if (left.value != right.value || !left.value.rest.isUniform() ||
      left.value.isUniform() ||
      trace.getAccess(left).writes() == trace.getAccess(right).writes())
    return false;
  // Two lanes that read equal data must come to the same address.
  bool isOfData = true;
  auto check = [&](Expr value) {
    isOfData &= value.rest.isUniform() &&
                llvm::all_of(value.getTerms(), [](const Term &term) {
                  return term.factor.isUniform();
                });
  };
  check(left.value);
  walkSymbols(left.value, [&](const Symbol &symbol) {
    if (symbol.traits.level != Level::Lane ||
        (symbol.kind == Kind::Load && symbol.isSharedLoad &&
         trace.program.objects[symbol.datum].space != Space::Workgroup &&
         !trace.survey.isWritten(symbol.datum)))
      return false;
    isOfData &= symbol.isFunction();
    llvm::for_each(symbol.operands, check);
    return true;
  });
  return isOfData;
}

bool policy::setsFlag(Trace &trace, const Event &write) {
  const Access &access = trace.getAccess(write);
  auto isLiteral = [&](NodeId id) { return trace.survey.isConstant(id); };
  // A test for equality, as in `key == wanted`, may well be meant for one.
  auto picksOne = [](Expr condition) {
    const Symbol *test = condition.getSymbol();
    return test && test->kind == Kind::IsZero &&
           !test->operands[0].getSymbol() &&
           condition.dependsOn(FromData | FromLocal);
  };
  return access.kind == Access::Kind::Write &&
         !write.guard.dependsOn(FromAtomic | FromSubgroup) &&
         llvm::none_of(getConditions(write.guard.facts), picksOne) &&
         llvm::all_of(
             AccessOperands(trace.program[write.node], access).getValues(),
             isLiteral);
}

bool policy::toleratesTiming(Trace &trace, const Event &other,
                             const Event &update) {
  if (trace.getAccess(other).writes())
    return other.guard.dependsOn(FromAtomic);
  return &other < &update && (update.guard.dependsOn(FromAtomic) ||
                              trace.getAccess(update).combiner == Opcode::Or);
}

bool policy::seedsExchange(Trace &trace, const Event &read,
                           const Event &exchange) {
  const Program &program = trace.program;
  const Access &access = trace.getAccess(exchange);
  if (access.kind != Access::Kind::AtomicCompareExchange ||
      trace.getAccess(read).kind != Access::Kind::Read ||
      read.value != exchange.value)
    return false;
  // The expected value is the read's, directly or as a loop's first value.
  const Node *expected =
      &program[AccessOperands(program[exchange.node], access).getValues()[1]];
  while (expected->opcode == Opcode::Part &&
         program[expected->operands[0]].opcode == Opcode::Loop)
    expected =
        &program[program[expected->operands[0]].operands[expected->datum]];
  return expected->opcode == Opcode::Part && expected->operands[0] == read.node;
}

bool policy::followsHostSize(Trace &trace, const Event &event, int64_t lane) {
  return llvm::any_of(
      trace.prover.getInequalities(event.guard.facts), [&](Expr room) {
        const Symbol *host = Expr(room.sum, 0).getSymbol();
        int64_t least = -room.rest.offset;
        return host && host->kind == Kind::Host && room.isUniform() &&
               room.dependsOn(FromHost) && least > lane && least > 2 &&
               least <= 128 &&
               (llvm::isPowerOf2_64(least) || llvm::isPowerOf2_64(least - 1));
      });
}
