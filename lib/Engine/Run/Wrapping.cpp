//===- Wrapping.cpp - From polynomials to numbers of a fixed width --------===//
//
// A polynomial equals a value only modulo two to its width. It is the number
// itself if its range or a proof shows that, or under a premise. Otherwise the
// value wraps as it really does.
//
//===----------------------------------------------------------------------===//

#include "Engine/Budgets.h"
#include "Engine/Policy.h"
#include "Interpreter.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using Kind = Symbol::Kind;

/// The numbers of a type, as far as a premise can speak of them.
static Range getFollowedRange(unsigned width, bool isSigned) {
  LaneRange range = Algebra::getRangeOfWidth(width, isSigned);
  return {std::max(range.low.offset, -policy::largestLimit / 2),
          std::min(range.high.offset, policy::largestLimit / 2)};
}

/// Takes it that `excess` is at most zero.
void Interpreter::assume(Expr excess, Guard guard) {
  assert(mayAssume() && "this node must wrap as it really does");
  // A summary stands for the iterations that its echo shows again.
  if (algebra.getRange(excess, guard.mask).high > 0 &&
      !(iteration && iteration->isEcho))
    record(Event::Kind::Premise, current, guard, excess);
}

/// Whether `value` is what a loop has left to do, which it is meant to use up.
static bool countsDown(Expr value) {
  const Term &last = value.getTerms().back();
  return last.symbol->kind == Kind::Counter && last.factor.getHigh() < 0;
}

Expr Interpreter::read(Expr value, unsigned width, bool isSigned, Guard guard) {
  ++readCount;
  value = trace.respell(value, width, guard);
  if (algebra.fits(value, width, isSigned, guard.mask))
    return value;
  if (value.isConcrete())
    return algebra.wrap(value, width, isSigned);

  Range target = getFollowedRange(width, isSigned);
  Range range = algebra.getRange(value, guard.mask);
  Expr below = algebra.subtract(target.low, value);
  Expr above = value.plus(-target.high);
  bool assumesAbove =
      mayAssume() && isMeantToFit(value, width, isSigned, guard);
  // An unsigned difference, such as `id - 1`, is often meant to wrap. A buffer
  // is meant to hold what comes before its run-time array, and `n - 1` is meant
  // for the last of `n`.
  SmallVector<Expr> signedValues;
  bool assumesBelow =
      assumesAbove &&
      (isSigned || countsDown(value) ||
       (Expr(value.sum, 0).getSymbol() &&
        (value.getTraits().readsSize ||
         (value.rest == -1 && Prover::isSettledByHost(value)))) ||
       trace.prover.isPositiveForSizes(value, guard.mask, signedValues));
  unsigned &failures = failedReads[{current, readCount}];
  auto proves = [&](Expr excess) {
    return failures < budget::failedReads &&
           trace.prover.provesAtMost(excess, 0, guard);
  };
  if (!(assumesBelow || range.low >= target.low || proves(below)) ||
      !(assumesAbove || range.high <= target.high ||
        (guard.facts && proves(above)))) {
    ++failures;
    return algebra.wrap(value, width, isSigned);
  }
  if (assumesBelow)
    assume(below, guard);
  if (assumesAbove)
    assume(above, guard);
  return value;
}

bool Interpreter::gaveNumber(NodeId operand, bool isSigned) const {
  const Node &node = program[operand];
  Expr value = values[operand];
  if (node.opcode == Opcode::Select && value == values[node.operands[1]])
    return gaveNumber(node.operands[1], isSigned);
  // These read their own operands as numbers, and cannot outgrow them.
  bool keepsRange = isDivision(node.opcode) || (node.opcode >= Opcode::ShrU &&
                                                node.opcode <= Opcode::MaxS);
  return keepsRange && engine::isSigned(node.opcode) == isSigned &&
         !node.isIndex && node.width == 32 && !value.isConcrete() &&
         !value.dependsOn(FromUnknown) &&
         !(value.getSymbol() && value.getSymbol()->kind == Kind::Bits);
}

Expr Interpreter::readOperand(NodeId operand, Expr value, bool isSigned,
                              Guard guard) {
  return gaveNumber(operand, isSigned)
             ? value
             : read(value, program[operand].width, isSigned, guard);
}

bool Interpreter::isNotNegative(Expr value, Guard guard) {
  SmallVector<Expr> signedValues;
  if (!mayAssume() ||
      !trace.prover.isPositiveForSizes(value, guard.mask, signedValues))
    return trace.prover.provesAtMost(0, value, guard);
  assume(algebra.multiply(value, -1), guard);
  return true;
}

bool Interpreter::isAtLeastOne(Expr divisor, Guard guard) {
  if (!mayAssume() || !divisor.dependsOn(FromHost) ||
      !Prover::isSettledByHost(divisor))
    return trace.prover.provesAtMost(1, divisor, guard);
  assume(algebra.subtract(1, divisor), guard);
  return true;
}

bool Interpreter::assumeDefined(const Node &select, Guard guard) {
  const Node &otherwise = program[select.operands[2]];
  auto [test, holds] = Algebra::getLiteral(values[select.operands[0]]);
  if (otherwise.opcode != Opcode::Unknown || !otherwise.operands.empty() ||
      !mayAssume() || !test || test->kind != Kind::AtLeastZero)
    return false;
  Expr room = test->operands[0];
  assume(holds ? algebra.multiply(room, -1) : room.plus(1), guard);
  return true;
}

Expr Interpreter::compareEqual(const Node &node, Expr left, Expr right,
                               Guard guard) {
  unsigned width = program[node.operands.front()].width;
  Expr difference = algebra.subtract(left, right);
  Range range = algebra.getRange(difference, guard.mask);
  // Two values that differ by less than this have different bits.
  int64_t most = getFollowedRange(width, /*isSigned=*/false).high;
  if (range.low >= -most && range.high <= most)
    return algebra.isZero(difference);
  for (bool isSigned : {false, true}) {
    auto isNumber = [&](NodeId operand) {
      return gaveNumber(operand, isSigned) ||
             algebra.fits(values[operand], width, isSigned, guard.mask);
    };
    if (llvm::all_of(node.operands, isNumber))
      return algebra.isZero(difference);
  }
  auto mayBeNegative = [&](Expr value) {
    return !value.isConcrete() && algebra.getRange(value, guard.mask).low < 0;
  };
  if (mayAssume() && (mayBeNegative(left) || mayBeNegative(right)) &&
      range.low <= 0 && range.high >= 0 &&
      policy::isMeantToFit(difference, width, /*isSigned=*/true)) {
    assume(difference.plus(-most), guard);
    assume(algebra.subtract(-most, difference), guard);
    return algebra.isZero(difference);
  }
  left = read(left, width, /*isSigned=*/false, guard);
  return algebra.isZero(
      algebra.subtract(left, read(right, width, /*isSigned=*/false, guard)));
}

Expr Interpreter::compareUnsigned(const Node &node, Expr left, Expr right,
                                  Guard guard) {
  unsigned width = program[node.operands.front()].width;
  // Such a test may be meant to skip data that is negative.
  const Symbol *clamp = left.getSymbol();
  Expr first =
      left.dependsOn(FromData) && algebra.getRange(left).low < 0 &&
              !(clamp && clamp->kind == Kind::Minimum &&
                clamp->range.low.getLow() == -1)
          ? algebra.wrap(left, width, /*isSigned=*/false)
          : readOperand(node.operands[0], left, /*isSigned=*/false, guard);
  Expr second = readOperand(node.operands[1], right, /*isSigned=*/false, guard);
  if (first == left || left.isConcrete() || second != right || !mayAssume() ||
      !policy::isMeantToFit(left, width, /*isSigned=*/true) ||
      !policy::isMeantToFit(right, width, /*isSigned=*/true))
    return algebra.less(first, second);
  // `x - 1 < n` also says that `x - 1` is not negative, as long as a negative
  // number wraps to one that is at least `n`.
  int64_t most = getFollowedRange(width, /*isSigned=*/false).high;
  assume(left.plus(-most), guard);
  assume(algebra.subtract(right, left).plus(-most - 1), guard);
  return algebra.both(algebra.atLeastZero(left), algebra.less(left, right));
}

/// WGSL divides by one in place of zero. This gives the divisor itself if it is
/// one that the host is meant to keep from being zero.
static Expr dropZeroGuard(Expr divisor) {
  const Symbol *guard = divisor.getSymbol();
  Expr value;
  if (guard && guard->kind == Kind::Maximum && guard->operands[1] == 1)
    value = guard->operands[0];
  else if (guard && guard->kind == Kind::Choice && guard->operands[1] == 1)
    if (const Symbol *test = guard->operands[0].getSymbol();
        test && test->kind == Kind::IsZero &&
        test->operands[0] == guard->operands[2])
      value = guard->operands[2];
  bool isFromHost = value.getTerms().size() == 1 && value.rest == 0 &&
                    !value.dependsOn(FromRange) &&
                    Prover::isSettledByHost(value);
  return isFromHost ? value : divisor;
}

/// The operands are numbers.
Expr Interpreter::divide(const Node &node, Expr left, Expr right, Guard guard) {
  if ((left.isConcrete() && right.isConcrete() && !right.isConstant()) ||
      !isAtLeastOne(right, guard))
    return getBits(node, left, right, guard);
  bool isQuotient = node.opcode == Opcode::DivU || node.opcode == Opcode::DivS;
  auto apply = [&](Expr dividend) {
    return isQuotient ? algebra.quotient(dividend, right)
                      : algebra.remainder(dividend, right);
  };
  if (!isSigned(node.opcode) || node.opcode == Opcode::ModS ||
      isNotNegative(left, guard))
    return apply(left);
  // These round toward zero.
  return algebra.choose(
      algebra.atLeastZero(left), apply(left),
      algebra.multiply(apply(algebra.multiply(left, -1)), -1));
}

Expr Interpreter::runDivision(NodeId id, Expr left, Expr right, Guard guard) {
  const Node &node = program[id];
  if (Expr plain = dropZeroGuard(right); plain != right && mayAssume()) {
    assume(algebra.subtract(1, plain), guard);
    right = plain;
  }
  Expr result = divide(node, left, right, guard);
  if (program[node.operands[1]].opcode != Opcode::Constant || right == 0)
    record(Event::Kind::Division, id, guard, right).results = keep(result);
  if (!needsNonNegativeOperands(node) ||
      trace.dispatch.definesNegativeRemainders ||
      (isNotNegative(left, guard) && isNotNegative(right, guard)))
    return result;
  // A division by zero is another fault.
  Mask dividesByZero = algebra.getLaneRange(algebra.isZero(right)).low;
  Expr isNegative = algebra.both(
      algebra.either(algebra.less(left, 0), algebra.less(right, 0)),
      algebra.negate(dividesByZero));
  Expr poison = algebra.makeSymbol(Kind::Unknown, 0, {left, right},
                                   Algebra::getRangeOfWidth(node.width),
                                   {Level::Lane, FromUnknown});
  record(Event::Kind::Poison, id, guard, isNegative).results = keep(poison);
  return algebra.choose(isNegative, poison, result);
}
