//===- Aliases.cpp - Buffers that the host might bind twice ---------------===//

#include "Engine/Budgets.h"
#include "Engine/Prove/Overlap.h"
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
  auto getIndex = [&](const Event *event) {
    return trace.getIndex(*event, 0, Reading::Plain);
  };
  // A dispatch that picks one element uses no other.
  if (getIndex(accesses.front()).getTraits().level == Level::Dispatch &&
      llvm::all_equal(llvm::map_range(accesses, getIndex)))
    return;
  Range used = {unbounded, 0};
  for (const Event *event : accesses) {
    Range range = trace.algebra.getRange(getIndex(event), event->guard.mask);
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

/// The claims under which `access` does not run, with the tests that they deny.
static SmallVector<std::pair<Expr, Formula>> getIdleModes(Inquiry &inquiry,
                                                          const Event &access) {
  SmallVector<std::pair<Expr, Formula>> modes;
  for (Expr test : getConditions(access.guard.facts))
    if (const Symbol *symbol = Algebra::getLiteral(test).first;
        symbol && symbol->kind != Symbol::Kind::AtLeastZero)
      if (auto claim = inquiry.terms.toClaim(inquiry.algebra,
                                             inquiry.algebra.negate(test)))
        modes.emplace_back(test, std::move(*claim));
  return modes;
}

/// The claims under which none of `accesses` runs. A host often binds any
/// buffer to a slot that it has switched off.
static std::vector<Formula> getIdleModes(Inquiry &inquiry,
                                         ArrayRef<const Event *> accesses) {
  std::vector<Formula> claims;
  if (accesses.empty())
    return claims;
  auto needs = [&](Expr test) {
    return [&, test](const Event *access) {
      return inquiry.trace.guards.decide(access->guard, test) == true;
    };
  };
  for (auto &[test, claim] : getIdleModes(inquiry, *accesses.front()))
    if (claims.size() != budget::modes && llvm::all_of(accesses, needs(test)))
      claims.push_back(std::move(claim));
  if (!claims.empty())
    return claims;

  // Several modes may use the buffer, and then all must be off.
  Guard idle;
  for (SmallVector<const Event *> rest(accesses); !rest.empty();) {
    auto modes = getIdleModes(inquiry, *rest.front());
    if (modes.empty() || claims.size() == budget::modes)
      return {};
    idle = inquiry.trace.guards.assume(
        idle, inquiry.algebra.negate(modes.back().first));
    if (idle.isEmpty())
      return {};
    claims.push_back(std::move(modes.back().second));
    llvm::erase_if(rest, needs(modes.back().first));
  }
  return {Formula::get(Formula::Kind::And, std::move(claims))};
}

/// Whether a test of the host's values lets only `ones` run, or only `others`.
static bool areInOtherModes(Trace &trace, ArrayRef<const Event *> ones,
                            ArrayRef<const Event *> others) {
  return !others.empty() &&
         ones.size() * others.size() <= budget::inPlacePairs &&
         llvm::all_of(ones, [&](const Event *one) {
           return llvm::all_of(others, [&](const Event *other) {
             return excludeEachOther(trace, *one, *other, Level::Dispatch);
           });
         });
}

/// The term of `written` that is `term` but for one value of the host. It adds
/// the claim that those two values are equal.
static const Term *findCounterpart(Inquiry &inquiry, const Term &term,
                                   Expr written, std::vector<Formula> &claims) {
  Algebra &algebra = inquiry.algebra;
  for (const Term &other : written.getTerms()) {
    if (other.factor != term.factor)
      continue;
    for (Expr one : term.symbol->getFactors()) {
      for (Expr twin : other.symbol->getFactors()) {
        if (!Prover::isSettledByHost(one) || !Prover::isSettledByHost(twin) ||
            algebra.factorOut(term.symbol->expr, *one.getSymbol()).first !=
                algebra.factorOut(other.symbol->expr, *twin.getSymbol()).first)
          continue;
        Formula claim =
            Formula::get(Formula::Kind::Equal, {inquiry.terms.toNumber(one),
                                                inquiry.terms.toNumber(twin)});
        if (!llvm::is_contained(claims, claim))
          claims.push_back(std::move(claim));
        return &other;
      }
    }
  }
  return nullptr;
}

/// Whether each invocation that runs `read` also runs `write` on the same
/// bytes, as long as the host keeps what is added to `claims`.
static bool writesWhatItReads(Inquiry &inquiry, const Event &read,
                              const Event &write,
                              std::vector<Formula> &claims) {
  Trace &trace = inquiry.trace;
  const Access &from = trace.getAccess(read), &to = trace.getAccess(write);
  if (!to.writes() || to.isAtomic() || to.isCooperative() ||
      from.isCooperative() || read.value.rest.shape != write.value.rest.shape)
    return false;
  int64_t lead = read.value.rest.offset - write.value.rest.offset;
  if (lead < 0 ||
      lead + int64_t(from.parts) * from.partBytes >
          int64_t(to.parts) * to.partBytes ||
      !trace.algebra.lanes.contains(write.guard.mask, read.guard.mask) ||
      !trace.guards.implies(read.guard, write.guard.facts))
    return false;
  Expr source = read.value, target = write.value;
  cancelSharedTerms(trace.algebra, source, target, Level::Lane);
  std::vector<Formula> more = claims;
  for (const Term &term : source.getTerms()) {
    const Term *other = llvm::is_contained(target.getTerms(), term)
                            ? &term
                            : findCounterpart(inquiry, term, target, more);
    if (!other)
      return false;
    target = trace.algebra.subtract(
        target, trace.algebra.multiply(other->symbol->expr, other->factor));
  }
  if (!target.isConcrete() || more.size() > budget::equalStrides + 1)
    return false;
  claims = std::move(more);
  return true;
}

/// The claim under which a kernel may run in place, with `source` bound to the
/// very range of `target`. No other invocation writes what one writes, so none
/// writes what it reads there.
static std::optional<Formula>
findInPlaceClaim(Inquiry &inquiry, ObjectId target, ObjectId source,
                 ArrayRef<SmallVector<const Event *, 0>> accesses) {
  const Program &program = inquiry.program;
  auto isPlainBuffer = [&](ObjectId id) {
    return program.objects[id].space == Space::Buffer &&
           !program.objects[id].isDescriptorArray;
  };
  // The trace takes what it reads from the source never to change.
  auto steers = [&](NodeId read) {
    bool isNeeded = program[read + 1].opcode != Opcode::Part ||
                    program.getAccess(program[read]).givesHostValues;
    for (NodeId id = read + 1; program[id].opcode == Opcode::Part; ++id)
      isNeeded |= inquiry.survey.slice.getCore()[id];
    return isNeeded;
  };
  if (!isPlainBuffer(target) || !isPlainBuffer(source) ||
      inquiry.survey.isWritten(source) || isTimed(program) ||
      accesses[target].size() * accesses[source].size() >
          budget::inPlacePairs ||
      llvm::any_of(inquiry.survey.getAccesses(source), steers) ||
      llvm::any_of(program.barriers, [](const program::Barrier &barrier) {
        return barrier.orders.buffers;
      }))
    return std::nullopt;
  std::vector<Formula> claims = {
      Formula::getTerm(Formula::Kind::Same, {inquiry.terms.getName(target),
                                             inquiry.terms.getName(source)})};
  for (const Event *read : accesses[source])
    if (llvm::none_of(accesses[target], [&](const Event *write) {
          return writesWhatItReads(inquiry, *read, *write, claims);
        }))
      return std::nullopt;
  return Formula::get(Formula::Kind::And, std::move(claims));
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
    std::vector<Formula> ownModes = getIdleModes(inquiry, events);
    for (auto [other, otherEvents] : llvm::enumerate(accesses)) {
      // What is read from a uniform block is a value of the host, and no event.
      if (other == id || !objects[other].mayAlias ||
          (otherEvents.empty() && objects[other].space != Space::Constant) ||
          (other < id && findWrite(inquiry.trace, otherEvents)))
        continue;
      // Each may be used only in a mode in which the other is not.
      if (areInOtherModes(inquiry.trace, events, otherEvents))
        continue;
      // No host can keep a descriptor apart from itself.
      Formula apart = inquiry.terms.isSameElement(id, other)
                          ? Formula::get(Formula::Kind::Unequal, {0, 0})
                          : getApart(inquiry.terms.getName(id),
                                     inquiry.terms.getName(other));
      std::vector<Formula> ways = getIdleModes(inquiry, otherEvents);
      for (const Formula &mode : ownModes)
        if (!llvm::is_contained(ways, mode))
          ways.push_back(mode);
      ways.push_back(std::move(apart));
      if (auto same = findInPlaceClaim(inquiry, id, other, accesses))
        ways.push_back(std::move(*same));
      apart = Formula::get(Formula::Kind::Or, std::move(ways));
      inquiry.addCondition(goal, write->node, apart);
      inquiry.addCondition({goal.property, ObjectId(other)}, write->node,
                           apart);
    }
  }
}
