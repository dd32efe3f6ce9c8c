//===- Simplex.cpp - Linear inequalities over the rationals ---------------===//

#include "Simplex.h"
#include "llvm/ADT/STLExtras.h"

namespace mlir::gpu_validation::reasoner {

/// What a number of more than 64 bits costs, where a smaller one costs a step.
static constexpr size_t costOfWideNumber = 100;

Integer Simplex::Row::get(Variable variable) const {
  auto found = llvm::partition_point(
      terms, [&](const auto &term) { return term.first < variable; });
  return found != terms.end() && found->first == variable ? found->second
                                                          : Integer(0);
}

Simplex::Variable Simplex::addVariable(bool isSlack) {
  areSlack.push_back(isSlack);
  return areSlack.size() - 1;
}

void Simplex::substitute(Row &row, Variable variable, const Row &value) {
  Integer scale = row.get(variable);
  if (scale == 0)
    return;
  Row sum = {{}, row.denominator * value.denominator};
  Integer common = sum.denominator;
  auto own = row.terms.begin();
  auto other = value.terms.begin();
  while (own != row.terms.end() || other != value.terms.end()) {
    Variable ownNext = own == row.terms.end() ? UINT_MAX : own->first;
    Variable otherNext = other == value.terms.end() ? UINT_MAX : other->first;
    Variable next = std::min(ownNext, otherNext);
    Integer factor(0);
    if (ownNext == next)
      factor += (own++)->second * value.denominator;
    if (otherNext == next)
      factor += (other++)->second * scale;
    budget->spend(toInt64(factor) ? 1 : costOfWideNumber);
    if (next == variable || factor == 0)
      continue;
    common = common == 1 ? common : gcd(common, abs(factor));
    sum.terms.emplace_back(next, factor);
  }
  auto reduce = [&](Integer &number) {
    number /= common;
    // A number that was once wide stays slow until it is made anew.
    if (std::optional<int64_t> narrow = toInt64(number))
      number = Integer(*narrow);
    else if (isHuge(number))
      budget->spend(SIZE_MAX);
  };
  llvm::for_each(llvm::make_second_range(sum.terms), reduce);
  reduce(sum.denominator);
  row = std::move(sum);
}

void Simplex::pivot(Variable leaving, Variable entering) {
  Row old = std::move(rows.extract(leaving).mapped());
  Integer own = old.get(entering);
  int64_t sign = own < 0 ? -1 : 1;
  Row value = {{{leaving, old.denominator * sign}}, own * sign};
  for (const auto &[variable, factor] : old.terms)
    if (variable != entering)
      value.terms.emplace_back(variable, factor * -sign);
  llvm::sort(value.terms, llvm::less_first());
  budget->spend(1 + (rows.size() / 4));
  for (Row &row : llvm::make_second_range(rows))
    substitute(row, entering, value);
  rows.emplace(entering, std::move(value));
}

void Simplex::addInequality(const Polynomial &notNegative) {
  Row row;
  for (const auto &[monomial, factor] : notNegative.terms) {
    auto [entry, isNew] = variables.try_emplace(monomial);
    if (isNew)
      entry->second = addVariable(/*isSlack=*/false);
    row.terms.emplace_back(entry->second, factor);
  }
  llvm::sort(row.terms, llvm::less_first());
  for (const Monomial &monomial : llvm::make_first_range(notNegative.terms))
    if (auto basic = rows.find(variables[monomial]); basic != rows.end())
      substitute(row, basic->first, basic->second);
  auto unbounded = llvm::find_if(row.terms, [&](const auto &term) {
    return term.first != 0 && !areSlack[term.first];
  });
  Variable entering = unbounded == row.terms.end() ? 0 : unbounded->first;
  Variable slack = addVariable(/*isSlack=*/true);
  rows.emplace(slack, std::move(row));
  if (entering != 0)
    return pivot(slack, entering);

  // Taking the first variable each time is Bland's rule, which never cycles.
  while (!isInfeasible && !budget->isSpent()) {
    auto broken = llvm::find_if(rows, [&](const auto &each) {
      return areSlack[each.first] && each.second.get(0) < 0;
    });
    if (broken == rows.end())
      return;
    const auto &terms = broken->second.terms;
    auto raising =
        llvm::find_if(terms, [](const auto &term) { return term.second > 0; });
    isInfeasible = raising == terms.end();
    if (!isInfeasible)
      pivot(broken->first, raising->first);
  }
}

std::optional<Integer> Simplex::findFraction(const Monomial &monomial) const {
  auto variable = variables.find(monomial);
  auto basic =
      variable == variables.end() ? rows.end() : rows.find(variable->second);
  if (basic == rows.end() ||
      basic->second.get(0) % basic->second.denominator == 0)
    return std::nullopt;
  return floorDiv(basic->second.get(0), basic->second.denominator);
}

} // namespace mlir::gpu_validation::reasoner
