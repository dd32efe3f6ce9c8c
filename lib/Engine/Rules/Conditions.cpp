//===- Conditions.cpp - From limits and bases to conditions ---------------===//

#include "Engine/Budgets.h"
#include "Engine/Policy.h"
#include "Inquiry.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

Inquiry::Basis &Inquiry::getBasis(Goal goal, NodeId node) {
  return bases.try_emplace(goal, Basis{node}).first->second;
}

void Inquiry::restOn(Goal goal, NodeId node, bool usesReads) {
  addBasis(goal, node, usesReads, [&](const Influence &influence) {
    return program[node].opcode == Opcode::Access
               ? influence.ofAddress(program, node)
               : influence.ofExecution(node);
  });
  // An access itself takes it that a coordinate or an offset does not wrap.
  if (Influence::Set own = study.premises->causes.lookup(node))
    getBasis(goal, node).premises |= own;
}

void Inquiry::restOnPath(Goal goal, NodeId node) {
  addBasis(goal, node, /*usesReads=*/true,
           [&](const Influence &influence) { return influence.ofPath(node); });
}

void Inquiry::addBasis(
    Goal goal, NodeId node, bool usesReads,
    llvm::function_ref<Influence::Set(const Influence &)> getCauses) {
  bool isOfOneInvocation = goal.property == Property::LocalBounds ||
                           goal.property == Property::BufferBounds;
  Basis more = {node, getCauses(influences.defaults),
                getCauses(study.premises->influence),
                usesReads ? getCauses(isOfOneInvocation ? study.ownReads
                                                        : study.sharedReads)
                          : 0};
  more.reads |= getCauses(influences.bufferScalars);
  if ((more.defaults | more.premises | more.reads) == 0)
    return;
  Basis &basis = getBasis(goal, node);
  basis.defaults |= more.defaults;
  basis.premises |= more.premises;
  basis.reads |= more.reads;
}

void Inquiry::restOnEach(Goal goal, Opcode opcode) {
  for (auto [id, node] : llvm::enumerate(program.nodes))
    if (node.opcode == opcode)
      restOn(goal, id);
}

void Inquiry::leanOnBounds(Goal goal, ObjectId object, NodeId node,
                           const llvm::DenseSet<NodeId> *only) {
  const ObjectBounds &bounds = study.getBounds(object);
  auto isNeeded = [&](const Event &event) {
    return !only || only->contains(event.node);
  };
  if (bounds.hold() || (only && llvm::all_of(*only, [&](NodeId each) {
                          return bounds.holdAt(each);
                        }))) {
    // A robust image needs no limit.
    Expr robust = trace.getTerm(Formula::Kind::Robust, object).value_or(0);
    for (const auto &[event, more] : bounds.limits)
      if (isNeeded(*event))
        addLimits({goal}, event->node,
                  trace.guards.assume(event->guard, algebra.negate(robust)),
                  more);
    return;
  }
  Gap gap = {Gap::Reason::Premise, getVariable(program.objects[object])};
  gap.premise = getBoundsProperty(program.objects[object].space);
  addGap(goal, node, std::move(gap));
}

/// The tests of `guard` by which the host alone decides whether code runs, as
/// in `if (hasBias)`. Where one fails, `excess` need not be kept.
SmallVector<Expr, 1> Inquiry::getModes(Guard guard, Expr excess) {
  SmallVector<Expr, 1> modes;
  if (!guard.dependsOn(FromHost))
    return modes;
  for (Expr test : getConditions(guard.facts)) {
    const Symbol *symbol = Algebra::getLiteral(test).first;
    if (!symbol || (symbol->isLoopTest && !policy::startsTail(*symbol)) ||
        test.getTraits().level != Level::Dispatch)
      continue;
    // `rank == 3` says all that `rank != 2` does.
    SmallVector<Expr, 1> others = modes;
    if (symbol->kind == Symbol::Kind::AtLeastZero || test == symbol->expr)
      llvm::erase_if(others, [&](Expr mode) {
        return trace.guards.decide(trace.guards.assume({}, test), mode) == true;
      });
    if (others.size() == budget::modesNamed ||
        !hasFewerSymbols(test, 2 * budget::symbolsInCondition) ||
        !terms.toClaim(algebra, test) ||
        trace.prover.provesAtMost(
            excess, 0, trace.guards.assume({}, algebra.negate(test))))
      continue;
    modes = std::move(others);
    modes.push_back(test);
  }
  return modes;
}

bool Inquiry::implies(const Limit &stronger, const Limit &weaker) {
  if (!llvm::all_of(stronger.modes, [&](Expr mode) {
        return trace.guards.decide(weaker.guard, mode) == true;
      }))
    return false;
  if (stronger.excess.sum == weaker.excess.sum)
    return weaker.excess.rest.offset <= stronger.excess.rest.offset;
  // The proof that needs the stronger limit may yet fail, and take it along.
  if (!llvm::all_of(weaker.goals, [&](Goal goal) {
        return llvm::is_contained(stronger.goals, goal);
      }))
    return false;
  // A limit on a buffer's size can follow only from another on the same buffer.
  bool sharesSubject = llvm::any_of(weaker.excess.getTerms(), [&](auto &term) {
    return llvm::is_contained(stronger.excess.getTerms(), term);
  });
  if (!sharesSubject || implicationWork > budget::implications)
    return false;
  size_t before = trace.getWork();
  bool isImplied =
      trace.prover.provesAtMost(weaker.excess, stronger.excess, weaker.guard);
  if (!isImplied)
    implicationWork += trace.getWork() - before;
  return isImplied;
}

/// Makes `stronger` stand for `weaker` too, and so be needed wherever that was.
void Inquiry::absorb(Limit &stronger, const Limit &weaker) {
  addGoals(stronger.goals, weaker.goals);
  llvm::erase_if(stronger.modes, [&](Expr mode) {
    return trace.guards.decide(weaker.guard, mode) != true;
  });
  // The facts that the two share need not have come in the same order.
  Guard both = {algebra.lanes.unite(stronger.guard.mask, weaker.guard.mask),
                getCommonFacts(stronger.guard.facts, weaker.guard.facts)};
  for (Expr fact : getConditions(stronger.guard.facts, both.facts))
    if (fact.isUniform() && trace.guards.decide(weaker.guard, fact) == true)
      both = trace.guards.assume(both, fact);
  stronger.guard = both;
}

/// The two sides of a test of a mode may need the same. A sign that several
/// modes need is asked of all.
bool Inquiry::areTwins(const Limit &left, const Limit &right) {
  auto sharesEarlierModes = [&](const Limit &one, const Limit &other) {
    return llvm::all_of(llvm::drop_end(one.modes), [&](Expr mode) {
      return trace.guards.decide(other.guard, mode) == true;
    });
  };
  return left.excess == right.excess &&
         (algebra.multiply(left.excess, -1).getSymbol() ||
          (!left.modes.empty() && !right.modes.empty() &&
           left.modes.back() == algebra.negate(right.modes.back()) &&
           sharesEarlierModes(left, right) && sharesEarlierModes(right, left)));
}

/// Joins `limit` with its twin, and the result with any twin that it then has.
/// Returns whether there was one.
bool Inquiry::joinTwins(Limit limit) {
  auto findTwin = [&](auto end) {
    return std::find_if(limits.begin(), end,
                        [&](const Limit &old) { return areTwins(old, limit); });
  };
  auto twin = findTwin(limits.end());
  if (twin == limits.end())
    return false;
  while (true) {
    // The longer list of modes has those that the two share.
    if (limit.modes.size() > twin->modes.size()) {
      std::swap(twin->modes, limit.modes);
      std::swap(twin->guard, limit.guard);
    }
    absorb(*twin, limit);
    limit = *twin;
    auto older = findTwin(twin);
    if (older == twin)
      return true;
    limits.erase(std::exchange(twin, older));
  }
}

void Inquiry::addLimits(const Goals &goals, NodeId node, Guard guard,
                        const Limits &more) {
  for (Expr excess : more.excesses) {
    Limit limit = {goals, node, excess, guard, {}};
    auto stronger =
        llvm::find_if(limits, [&](auto &old) { return implies(old, limit); });
    if (stronger != limits.end()) {
      absorb(*stronger, limit);
      continue;
    }
    limit.modes = getModes(guard, excess);
    if (joinTwins(limit))
      continue;
    auto isAlike = [&](const Limit &old) {
      return old.excess.sum == excess.sum;
    };
    if (llvm::count_if(limits, isAlike) == budget::alikeLimits) {
      Limit &last = *llvm::find_if(llvm::reverse(limits), isAlike);
      last.excess.rest = std::max(last.excess.rest.offset, excess.rest.offset);
      absorb(last, limit);
      continue;
    }
    // Each is held against the new limit as it stands, before that widens.
    Limit widened = limit;
    llvm::erase_if(limits, [&](const Limit &old) {
      if (isAlike(old) || !implies(limit, old))
        return false;
      absorb(widened, old);
      return true;
    });
    if (limits.size() != budget::limits)
      limits.push_back(std::move(widened));
    else
      for (Goal goal : widened.goals)
        addGap(goal, node, {Gap::Reason::TooManyConditions});
  }
}

bool Inquiry::hasLimits(Property property) const {
  return llvm::any_of(limits, [&](const Limit &limit) {
    return llvm::any_of(limit.goals,
                        [&](Goal goal) { return goal.property == property; });
  });
}

void Inquiry::concludeBases() {
  for (const Premises::Condition &condition : study.premises->conditions) {
    Goals goals;
    for (const auto &[goal, basis] : bases)
      if ((basis.premises & condition.cause) != 0)
        goals.push_back(goal);
    if (!goals.empty())
      addLimits(goals, condition.event->node, condition.guard,
                condition.limits);
  }
  for (const auto &[goal, basis] : bases) {
    if ((basis.defaults & influences.sizeDefaults) != 0 &&
        trace.hasPlaceholderSize())
      addGap(goal, basis.first, {Gap::Reason::PlaceholderSize});
    for (const SpecConstant &constant : influences.getConstants(basis.defaults))
      addCondition(
          goal, basis.first,
          Formula::get(Formula::Kind::Equal,
                       {HostTerms::getTerm(constant), constant.value}));
    if ((basis.reads & 1) != 0)
      leanOn(goal, {Property::Initialization, Goal::variables}, basis.first);
    for (auto [id, object] : llvm::enumerate(program.objects)) {
      if ((basis.reads & Influence::getBit(id + 1)) == 0)
        continue;
      if (object.space == Space::Constant)
        ledger.addUniform(goal, id);
      if (!survey.mayChange(id))
        continue;
      leanOn(goal, {getRaceProperty(object.space), ObjectId(id)}, basis.first);
      if (!trace.trustedContents.contains(id))
        continue;
      leanOn(goal, {getBoundsProperty(object.space), ObjectId(id)},
             basis.first);
      if (object.space == Space::Workgroup && !object.isZeroed)
        leanOn(goal, getInitialization(program, id), basis.first);
    }
  }
}

/// A read finds one of a buffer's numbers only if it is in bounds, and if
/// nothing changes the buffer.
void Inquiry::leanOnContents(const Limit &limit) {
  walkSymbols(limit.excess, [&](const Symbol &symbol) {
    const ResourceTerm *term = symbol.kind == Symbol::Kind::Host
                                   ? survey.data.getTerm(symbol.datum)
                                   : nullptr;
    if (!term || term->kind == Formula::Kind::Robust)
      return true;
    for (Goal goal : limit.goals) {
      leanOn(goal, {Property::BufferBounds, term->object}, limit.node);
      if (survey.mayChange(term->object))
        leanOn(goal, {Property::BufferRaces, term->object}, limit.node);
      // Two addresses that wrap may be one, and so read one number.
      if (term->kind == Formula::Kind::Distinct &&
          !study.getBounds(term->object).isPlain)
        addGap(goal, limit.node, {Gap::Reason::WideIndex});
    }
    return true;
  });
}

void Inquiry::concludeLimit(const Limit &limit) {
  leanOnContents(limit);
  std::vector<Formula> ways, given;
  for (Expr mode : limit.modes)
    ways.push_back(*terms.toClaim(algebra, algebra.negate(mode)));
  ways.push_back(terms.toLimit(algebra, limit.excess));
  // Under `row < rows`, there is at least one row.
  if (!limit.excess.getTraits().readsSize)
    walkSymbols(getConditions(limit.guard.facts), [&](const Symbol &symbol) {
      if (symbol.kind == Symbol::Kind::Host &&
          !terms.getTerm(symbol).isClaim() &&
          trace.prover.provesAtMost(1, symbol.expr, limit.guard))
        given.push_back(
            Formula::get(Formula::Kind::AtLeast, {terms.getTerm(symbol), 1}));
      return symbol.isFunction();
    });
  ledger.add({Formula::get(Formula::Kind::Or, std::move(ways)),
              program[limit.node].origin, limit.goals, std::move(given)});
}
