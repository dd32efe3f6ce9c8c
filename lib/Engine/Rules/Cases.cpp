//===- Cases.cpp - A proof for each number of one host value --------------===//

#include "Cases.h"
#include "Engine/Budgets.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

static Formula getSingleGroup(unsigned axis) {
  return Formula::get(Formula::Kind::Equal, {Formula::getGroups(axis), 1});
}

std::optional<Cases> Cases::find(const Ledger &ledger, const Program &program,
                                 const HostTerms &terms) {
  Cases fewest;
  for (const Condition &condition : ledger.conditions) {
    if (llvm::none_of(condition.goals, [](Goal goal) {
          return goal.property == Property::LocalBounds;
        }))
      continue;
    for (unsigned axis = 0; axis != 3; ++axis) {
      if (condition.formula != getSingleGroup(axis))
        continue;
      fewest.singleAxes.push_back(axis);
      fewest.origin = condition.origin;
    }
    ArrayRef<Formula> sides = condition.formula.getOperands();
    if (condition.formula.getKind() != Formula::Kind::AtMost ||
        sides[1].getKind() != Formula::Kind::Number)
      continue;
    int64_t last = sides[1].getNumber();
    for (size_t id = 0; id != program.hostValues.size(); ++id)
      if (terms.getValue(id) == sides[0] && last > 0 &&
          last <= (fewest.value ? fewest.last : budget::lastCase))
        std::tie(fewest.value, fewest.last, fewest.origin) =
            std::tuple(id, last, condition.origin);
  }
  if (!fewest.value && fewest.singleAxes.empty())
    return std::nullopt;
  return fewest;
}

void Cases::state(int64_t number, Dispatch &dispatch) const {
  if (value)
    dispatch.hostValues[*value] = {number, number};
  for (unsigned axis : singleAxes)
    dispatch.groups[axis] = 1;
}

void Cases::add(int64_t number, ArrayRef<Caveat> conditions) {
  for (const Caveat &condition : conditions) {
    ArrayRef<Formula> claims = *condition.formula;
    if (condition.formula->getKind() == Formula::Kind::And)
      claims = condition.formula->getOperands();
    for (const Formula &claim : claims)
      needs[{condition.property, claim}].push_back(number);
  }
}

std::vector<Condition> Cases::getConditions(Property property,
                                            const HostTerms &terms) const {
  std::vector<Condition> conditions;
  auto need = [&](Formula claim) {
    conditions.push_back({std::move(claim), origin, {{property}}});
  };
  auto compare = [&](Formula::Kind relation, int64_t number) {
    return Formula::get(relation, {terms.getValue(*value), number});
  };
  for (unsigned axis : singleAxes)
    need(getSingleGroup(axis));
  if (value)
    need(compare(Formula::Kind::AtMost, last));
  if (value && terms.getRange(terms.getValue(*value)).low < 0)
    need(compare(Formula::Kind::AtLeast, 0));
  for (const auto &[key, numbers] : needs) {
    if (key.first != property)
      continue;
    // What several cases need is asked of all, which keeps the list short.
    need(numbers.size() > 1 || !value
             ? key.second
             : Formula::get(Formula::Kind::Or,
                            {compare(Formula::Kind::Unequal, numbers.front()),
                             key.second}));
  }
  return conditions;
}
