//===- HostValues.cpp - A dispatch that keeps the conditions --------------===//

#include "HostValues.h"
#include "Engine/Budgets.h"
#include "Engine/Policy.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

int64_t HostValues::get(const Formula &term) const {
  if (auto found = numbers.find(term); found != numbers.end())
    return found->second;
  // Buffers lie apart, are aligned and have room for a few structs. Images and
  // arrays of descriptors have room for any workgroup, and one workgroup runs.
  Formula::Kind kind = term.getKind();
  int64_t number = kind == Formula::Kind::Value ? usual : 1;
  if (kind == Formula::Kind::Bytes || terms.isAddress(term))
    number = 256 * usual;
  else if (kind == Formula::Kind::Length ||
           (kind >= Formula::Kind::Width && kind <= Formula::Kind::Depth))
    number = policy::getModestSize(term);
  Range range = terms.getRange(term);
  return std::clamp(number, range.low, range.high);
}

void HostValues::fix(const Formula &term, int64_t number) {
  set(term, number);
  fixed.insert(term);
}

std::optional<int64_t> HostValues::evaluate(const Formula &formula) const {
  std::optional<llvm::DynamicAPInt> value = formula.evaluate(
      [&](const Formula &term) { return llvm::DynamicAPInt(get(term)); });
  if (!value || *value < -largestNumber || *value > largestNumber)
    return std::nullopt;
  return int64_t(*value);
}

/// The division that `claim` asks for, in the modes that need it.
static std::optional<FastDivision> findDivision(const Formula &claim) {
  return FastDivision::match(claim.getKind() == Formula::Kind::Or
                                 ? claim.getOperands().back()
                                 : claim);
}

/// Gives `formula` the value `number`, if it is a term or a field of bits in
/// one.
void HostValues::assign(const Formula &formula, int64_t number) {
  ArrayRef<Formula> operands = formula.getOperands();
  if (formula.isTerm() && fixed.count(formula) == 0)
    set(formula,
        terms.getRange(formula).low == INT32_MIN ? int32_t(number) : number);
  if (operands.size() != 2 || operands[1].getNumber() <= 0)
    return;
  int64_t whole = evaluate(operands[0]).value_or(0);
  int64_t radix = operands[1].getNumber();
  if (formula.getKind() == Formula::Kind::Remainder)
    assign(operands[0], whole - llvm::mod(whole, radix) + number);
  else if (formula.getKind() == Formula::Kind::Divide)
    assign(operands[0], number * radix + whole % radix);
}

/// Chooses the multiplier and the shift as a host would.
void HostValues::prepare(const FastDivision &division) {
  int64_t divisor = evaluate(division.divisor).value_or(0);
  if (divisor < 1 || divisor > INT32_MAX)
    return;
  int64_t shift = llvm::Log2_64_Ceil(divisor) - (division.addsDividend ? 0 : 1);
  assign(division.shift, std::max<int64_t>(shift, 0));
  assign(division.multiplier,
         uint32_t(llvm::divideCeil(uint64_t(1) << (32 + shift), divisor)));
}

const Formula *HostValues::keep(ArrayRef<Formula> claims) {
  if (const Formula *broken = keepLimits(claims))
    return broken;
  for (const Formula &claim : claims)
    if (std::optional<FastDivision> division = findDivision(claim))
      prepare(*division);
  const Formula *broken = llvm::find_if_not(
      claims, [&](const Formula &claim) { return holds(claim); });
  return broken == claims.end() ? nullptr : broken;
}

static bool hasProduct(const Formula &formula) {
  return (formula.getKind() == Formula::Kind::Multiply &&
          llvm::none_of(formula.getOperands(),
                        [](const Formula &factor) {
                          return factor.getKind() == Formula::Kind::Number;
                        })) ||
         llvm::any_of(formula.getOperands(), hasProduct);
}

/// It leaves out the claims of fast divisions, which no search would solve.
const Formula *HostValues::keepLimits(ArrayRef<Formula> claims) {
  auto isBroken = [&](const Formula &claim) {
    return !holds(claim) && !findDivision(claim);
  };
  std::set<std::pair<Formula, int64_t>> tried;
  for (unsigned changes = 0;; ++changes) {
    const Formula *broken = llvm::find_if(claims, isBroken);
    if (broken == claims.end())
      return nullptr;
    // Of the changes that mend this claim, take one that breaks fewest others.
    std::optional<std::pair<Formula, int64_t>> best;
    ptrdiff_t fewest = PTRDIFF_MAX;
    // Two orders of the same strides can both hold only if a size is one.
    int64_t least = !mayFlatten && hasProduct(*broken) ? 2 : 1;
    broken->forEachTerm([&](const Formula &term) {
      if (fixed.count(term) != 0 || fewest == 0)
        return;
      int64_t before = get(term);
      Range range = terms.getRange(term);
      // A buffer holds whole elements.
      if (term.getKind() == Formula::Kind::Bytes && !range.isPoint())
        range.high -= range.high % 16;
      auto mends = [&](int64_t number) {
        set(term, number);
        if (tried.count({term, number}) != 0 || !holds(*broken))
          return false;
        if (ptrdiff_t count = llvm::count_if(claims, isBroken); count < fewest)
          std::tie(best, fewest) = std::pair(std::pair(term, number), count);
        return true;
      };
      for (int64_t number = std::max<int64_t>(before, 1);
           number < range.high;) {
        number = std::min(2 * number, range.high);
        if (mends(number))
          break;
      }
      for (int64_t number = before / 2; number >= std::max(range.low, least);
           number /= 2)
        if (mends(number))
          break;
      set(term, before);
    });
    if (!best || changes == budget::hostChanges)
      return broken;
    set(best->first, best->second);
    tried.insert(std::move(*best));
  }
}
