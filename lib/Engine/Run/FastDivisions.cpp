//===- FastDivisions.cpp - Quotients from a multiplier and a shift --------===//
//
// `(mulhi(n, m) + n) >> s` is `n / d` if the host chose `m` and `s` for that.
// The kernel names `d` only where it takes the remainder, as `n - q * d`. The
// guess is harmless, since the trace takes it as a premise.
//
//===----------------------------------------------------------------------===//

#include "Engine/Budgets.h"
#include "Interpreter.h"
#include "gpu-validation/Kernel/FastDivision.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

/// The two factors of 32 bits of which `id` is the product's high word.
static std::optional<std::array<NodeId, 2>>
matchHighWord(const Program &program, NodeId id) {
  auto getInput = [&](NodeId node, Opcode opcode) {
    return program[node].opcode == opcode ? program[node].operands.front()
                                          : noNode;
  };
  NodeId shifted = getInput(id, Opcode::Truncate);
  const Node &product = program[getInput(shifted, Opcode::ShrU)];
  if (product.opcode != Opcode::Mul || product.width != 64 ||
      program[program[shifted].operands[1]].opcode != Opcode::Constant ||
      program[program[shifted].operands[1]].datum != 32)
    return std::nullopt;
  std::array<NodeId, 2> factors;
  for (auto [factor, wide] : llvm::zip_equal(factors, product.operands)) {
    bool isSmallConstant = program[wide].opcode == Opcode::Constant &&
                           llvm::isUInt<32>(program[wide].datum);
    factor = isSmallConstant ? wide : getInput(wide, Opcode::ExtendU);
    if (!isSmallConstant && program[factor].width != 32)
      return std::nullopt;
  }
  return factors;
}

/// What `quotient` would be a division of `dividend` by, but for the divisor.
static std::optional<Divider> matchDivider(const Program &program,
                                           NodeId quotient, NodeId dividend) {
  const Node &node = program[quotient];
  if (node.opcode != Opcode::ShrU || node.width != 32)
    return std::nullopt;
  NodeId high = node.operands.front();
  ArrayRef<NodeId> summands = program[high].operands;
  bool adds = program[high].opcode == Opcode::Add &&
              llvm::is_contained(summands, dividend);
  if (adds)
    high = summands[summands[0] == dividend];
  auto factors = matchHighWord(program, high);
  if (!factors || !llvm::is_contained(*factors, dividend))
    return std::nullopt;
  return Divider{dividend, (*factors)[(*factors)[0] == dividend],
                 node.operands[1], adds};
}

void Survey::findDividers() {
  for (const Node &difference : program.nodes) {
    if (difference.opcode != Opcode::Sub)
      continue;
    SmallVector<NodeId, 4> factors = {difference.operands[1]};
    for (size_t next = 0;
         next != factors.size() && factors.size() <= budget::factors;) {
      const Node &factor = program[factors[next]];
      if (factor.opcode != Opcode::Mul) {
        ++next;
        continue;
      }
      factors[next] = factor.operands[0];
      factors.push_back(factor.operands[1]);
    }
    // The divisor must be known by the time of the division.
    NodeId *quotient = llvm::max_element(factors);
    if (std::optional<Divider> divider =
            matchDivider(program, *quotient, difference.operands[0])) {
      NodeId id = *quotient;
      factors.erase(quotient);
      divider->divisors = std::move(factors);
      dividers.try_emplace(id, std::move(*divider));
    }
  }
}

std::optional<Expr> Interpreter::divideByHost(const Divider &divider,
                                              Guard guard) {
  auto getNumber = [&](NodeId id) {
    return read(values[id], 32, /*isSigned=*/false, guard);
  };
  auto isSettled = [&](NodeId id) {
    return Prover::isSettledByHost(values[id]);
  };
  if (!mayAssume() || !isSettled(divider.multiplier) ||
      !isSettled(divider.shift) || !llvm::all_of(divider.divisors, isSettled))
    return std::nullopt;
  Expr divisor = 1;
  for (NodeId factor : divider.divisors)
    divisor = algebra.multiply(divisor, getNumber(factor));
  // A multiplier mostly has its highest bit set, whatever its type says.
  std::array operands = {
      algebra.wrap(values[divider.multiplier], 32, /*isSigned=*/false),
      getNumber(divider.shift), divisor};
  if (!llvm::all_of(operands, Prover::isSettledByHost))
    return std::nullopt;

  Expr divides;
  if (llvm::all_of(operands, std::mem_fn(&Expr::isConstant))) {
    FastDivision numbers = {operands[0].rest[0], operands[1].rest[0],
                            divisor.rest[0], divider.addsDividend};
    auto holds = numbers.getClaim().evaluate(nullptr);
    if (!holds || *holds == 0)
      return std::nullopt;
    divides = 1;
  } else {
    divides = algebra.getSymbol(Symbol::Kind::Divides, divider.addsDividend,
                                operands, {0, 1});
  }
  // The claim also shows that the divisor is not zero.
  assume(algebra.negate(divides), guard);
  assume(operands[1].plus(-31), guard);
  Expr dividend = getNumber(divider.dividend);
  if (divider.addsDividend)
    assume(dividend.plus(-int64_t(INT32_MAX)), guard);
  return algebra.quotient(dividend, divisor);
}

Expr Interpreter::runDivider(NodeId id, const Divider &divider, Guard guard) {
  if (std::optional<Expr> quotient = divideByHost(divider, guard))
    return *quotient;
  // The slice has left out the steps in between.
  auto apply = [&](Opcode opcode, uint8_t width, Expr left, Expr right) {
    return algebra.getSymbol(Symbol::Kind::Bits, int64_t(opcode),
                             {left, right, width, width},
                             Algebra::getRangeOfWidth(width));
  };
  Expr dividend = algebra.wrap(values[divider.dividend], 32, false);
  Expr high = algebra.quotient(
      apply(Opcode::Mul, 64, dividend,
            algebra.wrap(values[divider.multiplier], 32, false)),
      int64_t(1) << 32);
  return apply(Opcode::ShrU, program[id].width,
               divider.addsDividend ? algebra.add(high, dividend) : high,
               values[divider.shift]);
}
