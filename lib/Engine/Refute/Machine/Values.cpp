//===- Values.cpp - Leaves and arithmetic ---------------------------------===//

#include "Interpreter.h"
#include "gpu-validation/Kernel/Opcodes.h"
#include "llvm/ADT/STLExtras.h"

namespace mlir::gpu_validation::engine::machine {

int64_t Interpreter::getPosition(program::Position position,
                                 unsigned lane) const {
  using program::Position;
  const std::array<int64_t, 3> &size = experiment.workgroupSize;
  unsigned axis = unsigned(position) % 3;
  if (position <= Position::LocalZ) {
    for (unsigned lower = 0; lower != axis; ++lower)
      lane /= unsigned(size[lower]);
    return lane % unsigned(size[axis]);
  }
  if (position <= Position::GroupZ)
    return experiment.groups[group][axis];
  if (position <= Position::GroupCountZ)
    return experiment.groupCounts[axis];
  if (position <= Position::SizeZ)
    return size[axis];
  if (position == Position::Subgroup)
    return lane / experiment.subgroupSize;
  if (position == Position::SubgroupCount)
    return llvm::divideCeil(laneCount, experiment.subgroupSize);
  return position == Position::Lane ? lane % experiment.subgroupSize
                                    : experiment.subgroupSize;
}

void Interpreter::runLeaf(NodeId id) {
  const Node &node = program[id];
  Value &shared = rows[id][0];
  switch (node.opcode) {
  case Opcode::Constant:
    // A subtraction may be written as the sum with a negative constant.
    shared = node.isIndex
                 ? Value{node.datum}
                 : Value::fromBits(node.datum, node.width, /*isSigned=*/true);
    return;
  case Opcode::Default:
    shared = rows[node.operands[0]][0];
    return;
  case Opcode::HostValue: {
    int64_t number = experiment.hostValues[node.datum];
    shared =
        node.width == 32 ? Value{number} : Value::fromBits(number, node.width);
    return;
  }
  case Opcode::Undefined:
    shared = {};
    if (node.datum < 0)
      shared.basis = onGuess;
    else
      shared.mark = ledger.spoil(
          makeIncident(Kind::Uninitialized, id, active.front(), 0));
    return;
  default:
    for (unsigned lane :
         Lanes(active).take_front(isSharedLeaf(node) ? 1 : active.size()))
      rows[id][lane] = {getPosition(program::Position(node.datum), lane)};
  }
}

/// A hash that is the same in every run, with the constant of Knuth's
/// multiplicative hashing.
static uint64_t mixHash(uint64_t hash, uint64_t more) {
  hash = (hash + more + 1) * 0x9e3779b97f4a7c15;
  return hash ^ (hash >> 32);
}

Value Interpreter::invent(uint64_t counted, unsigned width, Basis basis) const {
  using Data = Experiment::Data;
  Value value = Value::fromBits(experiment.data == Data::Counting
                                    ? counted
                                    : uint64_t(experiment.data == Data::Ones),
                                width);
  value.basis = basis;
  return value;
}

void Interpreter::runFunction(NodeId id) {
  const Node &node = program[id];
  // The results of code that was not read are such nodes too.
  Basis own = onGuess | (hasRunUnreadCode ? onDoubt : 0);
  uint64_t seed = mixHash(0, node.opcode == Opcode::Opaque ? node.datum : id);
  // A matrix has hundreds of operands, so each is read for all lanes in turn.
  Row results = rows[id];
  for (unsigned lane : active)
    results[lane] = {int64_t(seed), 0, own};
  for (NodeId operand : node.operands) {
    Row inputs = rows[operand];
    unsigned width = program[operand].width;
    for (unsigned lane : active) {
      Value &result = results[lane];
      result.number = mixHash(result.number, inputs[lane].getBits(width));
      result.basis |= inputs[lane].basis;
      result.mark = ledger.unite(result.mark, inputs[lane].mark);
    }
  }
  for (unsigned lane : active) {
    Value &result = results[lane];
    Mark mark = result.mark;
    result = invent(result.number, node.width, result.basis);
    result.mark = mark;
  }
}

void Interpreter::runSelect(NodeId id) {
  const Node &node = program[id];
  Row conditions = rows[node.operands[0]], results = rows[id];
  Row ifTrue = rows[node.operands[1]], ifFalse = rows[node.operands[2]];
  for (unsigned lane : active) {
    const Value &condition = conditions[lane];
    Value &result = results[lane];
    result = condition.number != 0 ? ifTrue[lane] : ifFalse[lane];
    result.basis |= condition.basis;
    if ((result.mark | condition.mark) != 0)
      result.mark = ledger.unite(
          condition.mark, ledger.qualify(result.mark, condition.getBasis()));
  }
}

/// Whether `value` is good, and gives the result whatever the other operand is.
static bool absorbs(Opcode opcode, unsigned width, const Value &value) {
  if (value.getBasis() & onDoubt)
    return false;
  if (opcode == Opcode::Or)
    return value.getSigned(width) == -1;
  return (opcode == Opcode::And || opcode == Opcode::Mul) &&
         value.getBits(width) == 0;
}

static bool readsSign(Opcode opcode) {
  return llvm::is_contained({Opcode::DivS, Opcode::RemS, Opcode::ModS,
                             Opcode::ShrS, Opcode::MinS, Opcode::MaxS,
                             Opcode::LessS, Opcode::ExtendS},
                            opcode);
}

Value Interpreter::apply(Opcode opcode, unsigned width, unsigned operandWidth,
                         const Value &left, const Value &right) {
  Value result;
  if (opcode == Opcode::Opaque) {
    result = invent(mixHash(left.getBits(width), right.getBits(width)), width,
                    onGuess);
  } else if (std::optional<uint64_t> bits = program::fold(
                 opcode, width, operandWidth, left.number, right.number)) {
    result = Value::fromBits(*bits, width);
    result.isInexact = result.isInexact && !readsSign(opcode);
  } else {
    result.basis = onDoubt;
  }
  if ((left.getBasis() | right.getBasis()) == 0)
    return result;
  for (const Value *operand : {&left, &right})
    if (absorbs(opcode, width, *operand)) {
      result.basis = operand->basis;
      return result;
    }
  result.basis |= left.basis | right.basis;
  result.mark = ledger.unite(left.mark, right.mark);
  return result;
}

/// The exact result. Past 64 bits the high half saturates, and the low half
/// stays right.
static int64_t computeExactly(Opcode opcode, int64_t left, int64_t right) {
  int64_t result = 0;
  bool isNegative = left < 0, overflows = false;
  if (opcode == Opcode::Add) {
    overflows = llvm::AddOverflow(left, right, result) != 0;
  } else if (opcode == Opcode::Sub) {
    overflows = llvm::SubOverflow(left, right, result) != 0;
  } else {
    overflows = llvm::MulOverflow(left, right, result) != 0;
    isNegative ^= right < 0;
  }
  if (!overflows)
    return result;
  return llvm::Make_64(isNegative ? INT32_MIN : INT32_MAX, result);
}

void Interpreter::runExactArithmetic(NodeId id) {
  const Node &node = program[id];
  Opcode opcode = node.opcode;
  // A global id is an `index`, though it is read as arithmetic on positions.
  bool wrapsInSource =
      !node.isIndex && llvm::none_of(node.operands, [&](NodeId operand) {
        return program[operand].opcode == Opcode::Position;
      });
  Row lefts = rows[node.operands[0]], rights = rows[node.operands[1]];
  Row results = rows[id];
  for (unsigned lane : active) {
    const Value &left = lefts[lane], &right = rights[lane];
    Value &result = results[lane];
    int64_t operand = right.number;
    if (opcode == Opcode::Shl) {
      if (right.getBits(32) >= 32) {
        result = apply(opcode, 32, 32, left, right);
        continue;
      }
      operand = int64_t(1) << right.getBits(32);
    }
    int64_t number = computeExactly(opcode, left.number, operand);
    if (opcode == Opcode::Mul && uint32_t(number) == 0 &&
        (left.getBasis() | right.getBasis()) != 0) {
      result = apply(opcode, 32, 32, left, right);
    } else {
      result.mark = ledger.unite(left.mark, right.mark);
      result.basis = left.basis | right.basis;
    }
    result.number = number;
    result.isInexact = left.isInexact || right.isInexact;
    result.isWrappedInSource = left.isWrappedInSource ||
                               right.isWrappedInSource ||
                               (wrapsInSource && !llvm::isInt<32>(number));
  }
}

/// Whether the low 32 bits of the operands of `node` would not do.
static bool dependsOnHighBits(const Program &program, const Node &node) {
  if (node.opcode == Opcode::RemU || node.opcode == Opcode::ModS) {
    const Node &divisor = program[node.operands[1]];
    return divisor.opcode != Opcode::Constant ||
           !llvm::isPowerOf2_64(divisor.datum);
  }
  return isDivision(node.opcode) || node.opcode == Opcode::ExtendU ||
         node.opcode == Opcode::ExtendS ||
         (node.opcode >= Opcode::ShrU && node.opcode <= Opcode::LessS);
}

void Interpreter::checkWideOperands(NodeId id) {
  const Node &node = program[id];
  int64_t largest = readsSign(node.opcode) ? int64_t(INT32_MAX) : UINT32_MAX;
  for (NodeId operand : node.operands) {
    if (!program[operand].isIndex || program[operand].width != 32 ||
        !dependsOnHighBits(program, node))
      continue;
    for (unsigned lane : active) {
      const Value &value = rows[operand][lane];
      if ((value.number >= INT32_MIN && value.number <= largest) ||
          value.isInexact || value.isWrappedInSource)
        continue;
      Occurrence overflow =
          makeIncident(Kind::IndexOverflow, operand, lane, value.getBasis(),
                       value.number, largest);
      overflow.incident.other = {id, lane, group};
      ledger.report(overflow);
    }
  }
}

Value Interpreter::divide(NodeId id, unsigned lane, Value left, Value right) {
  const Node &node = program[id];
  Value result = apply(node.opcode, node.width, node.width, left, right);
  auto spoil = [&](Kind kind, const Value &cause) {
    // The number of a bad value means nothing, and its mark is already there.
    Mark mark = cause.mark != 0
                    ? 0
                    : ledger.spoil(makeIncident(kind, id, lane,
                                                cause.basis | right.basis,
                                                cause.getSigned(node.width)));
    return Value{0, ledger.unite(result.mark, mark),
                 Basis(left.basis | right.basis)};
  };
  if (right.getBits(node.width) == 0)
    return spoil(Kind::ZeroDivisor, right);
  if ((node.opcode == Opcode::RemS || node.opcode == Opcode::ModS) &&
      node.datum == int64_t(program::NegativeOperands::PoisonInVulkan) &&
      !experiment.definesNegativeRemainders)
    for (const Value &operand : {left, right})
      if (operand.getSigned(node.width) < 0)
        return spoil(Kind::NegativeRemainder, operand);
  return result;
}

void Interpreter::runArithmetic(NodeId id) {
  checkWideOperands(id);
  const Node &node = program[id];
  unsigned operandWidth = program[node.operands.front()].width;
  Row lefts = rows[node.operands.front()], rights = rows[node.operands.back()];
  Row results = rows[id];
  bool divides = isDivision(node.opcode);
  for (unsigned lane : active)
    results[lane] = divides ? divide(id, lane, lefts[lane], rights[lane])
                            : apply(node.opcode, node.width, operandWidth,
                                    lefts[lane], rights[lane]);
}

} // namespace mlir::gpu_validation::engine::machine
