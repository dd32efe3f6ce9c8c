//===- Formula.cpp - Building, comparing and evaluating formulas ----------===//

#include "gpu-validation/Kernel/Formula.h"
#include "llvm/ADT/APInt.h"
#include "llvm/ADT/STLExtras.h"

using namespace mlir::gpu_validation;
using llvm::DynamicAPInt;

Formula Formula::getTerm(Kind kind, std::vector<std::string> names) {
  Formula term;
  term.kind = kind;
  term.names = std::move(names);
  assert(term.isTerm() && !term.names.empty() && "expected a term with a name");
  return term;
}

Formula Formula::getGroups(unsigned axis) {
  assert(axis < 3 && "a dispatch has three axes");
  Formula term(axis);
  term.kind = Kind::Groups;
  return term;
}

Formula Formula::get(Kind operation, std::vector<Formula> operands) {
  assert(operation >= Kind::Negate && !operands.empty() &&
         "expected an operation with operands");
  if (operation == Kind::Negate && operands[0].kind == Kind::Number &&
      operands[0].number != INT64_MIN)
    return -operands[0].number;

  Formula result;
  result.kind = operation;
  if (operation != Kind::And && operation != Kind::Or) {
    result.operands = std::move(operands);
    return result;
  }
  if (operands.size() == 1)
    return std::move(operands[0]);
  for (Formula &operand : operands) {
    if (operand.kind != operation)
      result.operands.push_back(std::move(operand));
    else if (result.operands.empty())
      result.operands = std::move(operand.operands);
    else
      llvm::move(operand.operands, std::back_inserter(result.operands));
  }
  return result;
}

Formula::Precedence Formula::getPrecedence(Kind kind) {
  switch (kind) {
  case Kind::Or:
    return Precedence::Or;
  case Kind::And:
    return Precedence::And;
  case Kind::ShiftLeft:
    return Precedence::Shift;
  case Kind::Add:
  case Kind::Subtract:
    return Precedence::Sum;
  case Kind::Multiply:
  case Kind::Divide:
  case Kind::Remainder:
    return Precedence::Product;
  case Kind::Negate:
  case Kind::Not:
    return Precedence::Prefix;
  default:
    return kind >= Kind::Less ? Precedence::Comparison : Precedence::Primary;
  }
}

bool Formula::isClaim() const {
  return kind >= Kind::Less || (kind >= Kind::Distinct && kind <= Kind::Same);
}

void Formula::forEachTerm(
    llvm::function_ref<void(const Formula &)> visit) const {
  if (isTerm())
    visit(*this);
  for (const Formula &operand : operands)
    operand.forEachTerm(visit);
}

/// Negative, zero or positive, as `left` comes before, with or after `right`.
static int compareFormulas(const Formula &left, const Formula &right) {
  auto getKey = [](const Formula &formula) {
    llvm::ArrayRef<std::string> names = formula.getNames();
    bool hasSecond =
        names.size() > 1 && formula.getKind() != Formula::Kind::Spec;
    return std::tuple(formula.getKind(), formula.getNumber(),
                      names.empty() ? "" : llvm::StringRef(names[0]),
                      hasSecond ? llvm::StringRef(names[1]) : "",
                      formula.getOperands().size());
  };
  if (auto first = getKey(left), second = getKey(right); first != second)
    return first < second ? -1 : 1;
  for (auto [a, b] : llvm::zip(left.getOperands(), right.getOperands()))
    if (int order = compareFormulas(a, b))
      return order;
  return 0;
}

bool Formula::operator==(const Formula &other) const {
  return compareFormulas(*this, other) == 0;
}

bool Formula::operator<(const Formula &other) const {
  return compareFormulas(*this, other) < 0;
}

static DynamicAPInt getPowerOfTwo(unsigned exponent) {
  return DynamicAPInt(
      llvm::APInt::getOneBitSet(std::max(exponent + 2, 64U), exponent));
}

static std::optional<DynamicAPInt>
applyBinary(Formula::Kind kind, const DynamicAPInt &a, const DynamicAPInt &b) {
  using Kind = Formula::Kind;
  if (b == 0 && (kind == Kind::Divide || kind == Kind::Remainder ||
                 kind == Kind::CeilDivide))
    return std::nullopt;
  switch (kind) {
  case Kind::Add:
    return a + b;
  case Kind::Subtract:
    return a - b;
  case Kind::Multiply:
    return a * b;
  case Kind::Divide:
    return floorDiv(a, b);
  case Kind::Remainder:
    return a - floorDiv(a, b) * b;
  case Kind::CeilDivide:
    return ceilDiv(a, b);
  case Kind::ShiftLeft:
    if (b < 0 || b > Formula::maxBits)
      return std::nullopt;
    return a * getPowerOfTwo(int64_t(b));
  case Kind::Minimum:
    return std::min(a, b);
  case Kind::Maximum:
    return std::max(a, b);
  case Kind::Less:
    return DynamicAPInt(a < b);
  case Kind::AtMost:
    return DynamicAPInt(a <= b);
  case Kind::Greater:
    return DynamicAPInt(a > b);
  case Kind::AtLeast:
    return DynamicAPInt(a >= b);
  case Kind::Equal:
    return DynamicAPInt(a == b);
  case Kind::Unequal:
    return DynamicAPInt(a != b);
  default:
    llvm_unreachable("expected an operation with two operands");
  }
}

std::optional<DynamicAPInt> Formula::evaluate(Lookup lookup) const {
  if (kind == Kind::Number)
    return DynamicAPInt(number);
  if (isTerm())
    return lookup(*this);
  if (kind == Kind::And || kind == Kind::Or) {
    bool settling = kind == Kind::Or;
    for (const Formula &operand : operands) {
      std::optional<DynamicAPInt> value = operand.evaluate(lookup);
      if (!value)
        return std::nullopt;
      if ((*value != 0) == settling)
        return DynamicAPInt(settling);
    }
    return DynamicAPInt(!settling);
  }

  std::optional<DynamicAPInt> left = operands[0].evaluate(lookup);
  if (!left)
    return std::nullopt;
  if (kind == Kind::Negate)
    return -*left;
  if (kind == Kind::Not)
    return DynamicAPInt(*left == 0);
  std::optional<DynamicAPInt> right = operands[1].evaluate(lookup);
  if (!right)
    return std::nullopt;
  std::optional<DynamicAPInt> result = applyBinary(kind, *left, *right);
  // Most results are small, and need no comparison with a wide number.
  if (result && abs(*result) > INT64_MAX &&
      abs(*result) >= getPowerOfTwo(maxBits))
    return std::nullopt;
  return result;
}
