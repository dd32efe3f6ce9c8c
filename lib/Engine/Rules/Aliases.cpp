//===- Aliases.cpp - Buffers that the host might bind twice ---------------===//

#include "Engine/Budgets.h"
#include "RaceWitness.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

const Event *engine::findWrite(Trace &trace, ArrayRef<const Event *> accesses) {
  const auto *write = llvm::find_if(accesses, [&](const Event *event) {
    return trace.getAccess(*event).writes();
  });
  return write == accesses.end() ? nullptr : *write;
}

static Formula getApart(std::string written, std::string other) {
  return Formula::getTerm(Formula::Kind::Apart,
                          {std::move(written), std::move(other)});
}

/// The elements of an array of descriptors may overlap one another.
static void keepElementsApart(Inquiry &inquiry, Goal goal, NodeId write,
                              ArrayRef<const Event *> accesses) {
  Trace &trace = inquiry.trace;
  Range used = {unbounded, 0};
  for (const Event *event : accesses) {
    Range range = trace.algebra.getRange(
        trace.getIndex(*event, 0, Reading::Plain), event->guard.mask);
    if (std::optional<Expr> extent = trace.getExtent(*event, 0))
      range.high =
          std::min(range.high, trace.algebra.getRange(*extent).high - 1);
    used = {std::min(used.low, std::max<int64_t>(range.low, 0)),
            std::max(used.high, range.high)};
  }
  if (used.high - used.low >= budget::descriptors)
    return inquiry.addGap(goal, write, {Gap::Reason::TooManyConditions});
  auto getElement = [&](int64_t index) {
    return inquiry.terms.getName(goal.object) + "[" + std::to_string(index) +
           "]";
  };
  for (int64_t first = used.low; first < used.high; ++first)
    for (int64_t second = first + 1; second <= used.high; ++second)
      inquiry.addCondition(goal, write,
                           getApart(getElement(first), getElement(second)));
}

/// The claims under which none of `accesses` runs. A host often binds any
/// buffer to a slot that it has switched off.
static std::vector<Formula> getIdleModes(Inquiry &inquiry,
                                         ArrayRef<const Event *> accesses) {
  std::vector<Formula> claims;
  if (accesses.empty())
    return claims;
  for (Expr test : getConditions(accesses.front()->guard.facts)) {
    const Symbol *symbol = Algebra::getLiteral(test).first;
    if (claims.size() == budget::modes || !symbol ||
        symbol->kind == Symbol::Kind::AtLeastZero ||
        !llvm::all_of(accesses, [&](const Event *access) {
          return inquiry.trace.guards.decide(access->guard, test) == true;
        }))
      continue;
    if (auto claim = inquiry.terms.toClaim(inquiry.algebra,
                                           inquiry.algebra.negate(test)))
      claims.push_back(std::move(*claim));
  }
  return claims;
}

void engine::keepBuffersApart(
    Inquiry &inquiry, ArrayRef<SmallVector<const Event *, 0>> accesses) {
  const auto &objects = inquiry.program.objects;
  for (auto [id, events] : llvm::enumerate(accesses)) {
    const Event *write = findWrite(inquiry.trace, events);
    if (!write || !objects[id].mayAlias)
      continue;
    Goal goal = {Property::BufferRaces, ObjectId(id)};
    if (objects[id].isDescriptorArray)
      keepElementsApart(inquiry, goal, write->node, events);
    for (auto [other, otherEvents] : llvm::enumerate(accesses)) {
      // What is read from a uniform block is a value of the host, and no event.
      if (other == id || !objects[other].mayAlias ||
          (otherEvents.empty() && objects[other].space != Space::Constant) ||
          (other < id && findWrite(inquiry.trace, otherEvents)))
        continue;
      Formula apart =
          getApart(inquiry.terms.getName(id), inquiry.terms.getName(other));
      std::vector<Formula> ways = getIdleModes(inquiry, otherEvents);
      ways.push_back(std::move(apart));
      apart = Formula::get(Formula::Kind::Or, std::move(ways));
      inquiry.addCondition(goal, write->node, apart);
      inquiry.addCondition({goal.property, ObjectId(other)}, write->node,
                           apart);
    }
  }
}
