//===- ForConditions.cpp - Guesses at what a host would keep --------------===//

#include "Engine/Policy.h"
#include "Engine/Run/Trace.h"

#include <cmath>

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using Kind = Symbol::Kind;

bool policy::isMeantToFit(Expr value, unsigned width, bool isSigned) {
  int64_t most = std::min(
      largestNumber, Algebra::getRangeOfWidth(width, isSigned).high.offset);
  int64_t typical = value.getTypical();
  // A flat id goes on into the third axis only once the other two are full.
  for (const auto &[symbol, factor] : value.getTerms())
    if (typical > most && isBounded(typical) && symbol->kind == Kind::Group &&
        symbol->datum == 2 && !symbol->operands.front().isConstant() &&
        factor.getMagnitude() < most / 8)
      typical -= symbol->typical * factor.getMagnitude();
  return width >= 32 && typical <= most;
}

bool policy::isHash(Expr index) {
  return index.sum && index.sum->magnitude > largestStride &&
         index.getTypical() > INT32_MAX;
}

int64_t policy::findWeight(LaneTable &lanes, Lanes numbers, Lanes room,
                           Mask mask) {
  if (numbers.isUniform() || room.isUniform())
    return 0;
  double count = 0, sum = 0, ofRoom = 0, products = 0, squares = 0;
  for (unsigned lane = 0; lane != lanes.size(); ++lane) {
    if (!mask[lane])
      continue;
    double number = numbers.shape->numbers[lane],
           at = room.shape->numbers[lane];
    count += 1;
    sum += number;
    ofRoom += at;
    products += number * at;
    squares += at * at;
  }
  double spread = count * squares - ofRoom * ofRoom;
  double slope = spread > 0 ? (sum * ofRoom - count * products) / spread : 0;
  return std::llround(std::clamp<double>(slope, 0, widestUsefulRange));
}

/// A number that the kernel skips, as in `next != -1`, does occur in its
/// buffer. This gives what follows for the highest and the lowest there.
static Guard assumeSentinels(Trace &trace, Guard guard) {
  Guard known;
  for (Expr condition : getConditions(guard.facts)) {
    auto [test, holds] = Algebra::getLiteral(condition);
    if (!test || holds || test->kind != Kind::IsZero)
      continue;
    Expr difference = test->operands.front();
    const Symbol *load = Expr(difference.sum, 0).getSymbol();
    if (!load || load->kind != Kind::Load || !difference.rest.isUniform())
      continue;
    for (Expr room : load->axioms)
      if (auto [factor, rest] = trace.algebra.factorOut(room, *load);
          factor.isConstant() && Prover::isSettledByHost(rest))
        known = trace.guards.assume(
            known, trace.algebra.atLeastZero(rest.plus(
                       -factor.rest.offset * difference.rest.offset)));
  }
  return known.isEmpty() ? Guard() : known;
}

/// A value that chooses the element or the descriptor, as in `pair[side]`, is
/// no size.
static bool isChoice(Trace &trace, const Event &event, const Symbol &symbol) {
  if (event.kind != Event::Kind::Access)
    return false;
  if (const auto &element = trace.getObject(event).element;
      element && element->base == symbol.datum)
    return true;
  return event.value.isUniform() && event.value.getTerms().size() == 1 &&
         event.value.getTerms().front().symbol == &symbol;
}

bool policy::isFair(Trace &trace, const Event &event, const Limits &limits) {
  return llvm::none_of(limits.excesses, [&](Expr excess) {
    // The bits that are left of a packed index say nothing of a buffer's size.
    if (event.value.dependsOn(FromData | FromAtomic) &&
        excess.getTraits().readsSize && excess.rest.offset > largestTableBytes)
      return true;
    Guard ordinary = event.guard.dependsOn(FromData)
                         ? assumeSentinels(trace, event.guard)
                         : Guard();
    walkSymbols(excess, [&](const Symbol &symbol) {
      // A size that must make room for itself may do so only while it is tiny.
      bool boundsItself =
          symbol.traits.readsSize &&
          llvm::count_if(excess.getTerms(), [&](const Term &term) {
            return mentions(term.symbol->expr, symbol);
          }) > 1;
      int64_t least = boundsItself                     ? 4 * typicalSize
                      : isChoice(trace, event, symbol) ? 1
                                                       : leastOrdinarySize;
      if (symbol.kind == Kind::Host && symbol.range.high.offset > least)
        if (Guard larger = trace.guards.assume(
                ordinary, trace.algebra.less(least - 1, symbol.expr));
            !larger.isEmpty())
          ordinary = larger;
      return true;
    });
    return trace.prover.provesAtMost(1, excess, ordinary) ||
           trace.prover.provesAtMost(1, excess, trace.getFirstRun(event).guard);
  });
}

bool policy::suitsPremise(Expr excess, const Limits &limits) {
  auto isTight = [](Expr limit) {
    ArrayRef<Term> terms = limit.getTerms();
    return terms.size() == 1 && terms.front().symbol->kind == Kind::Host &&
           terms.front().factor.offset > 0 &&
           -limit.rest.offset / terms.front().factor.offset < 16 * typicalSize;
  };
  return excess.rest.getHigh() > -largestStride ||
         llvm::none_of(limits.excesses, isTight);
}

bool policy::leavesUsefulProblem(Trace &trace, const Event &access,
                                 const Limits &limits) {
  bool isLocal = trace.getObject(access).space == Space::Private ||
                 trace.getObject(access).space == Space::Workgroup;
  // A kernel that tells its workgroups apart is meant for several.
  auto allowsOneGroupOnly = [&](Expr excess) {
    ArrayRef<Term> terms = excess.getTerms();
    return terms.size() == 1 && terms[0].symbol->kind == Kind::GroupCount &&
           terms[0].factor.offset > 0 &&
           -excess.rest.offset / terms[0].factor.offset <= 1 &&
           trace.survey.namesGroup(terms[0].symbol->datum);
  };
  return !limits.isRestrictive &&
         !(isLocal && llvm::any_of(limits.excesses, allowsOneGroupOnly));
}

/// Whether `limit` bounds the workgroups along an axis whose id `guard` already
/// holds against `stride`. The kernel's own test is then meant to be enough.
static bool overridesTest(Expr limit, Guard guard, const Symbol &stride) {
  // A test of `x + y * width` says nothing of `x`.
  auto isFlat = [&](Expr test) {
    const Symbol *symbol = Algebra::getLiteral(test).first;
    return symbol && symbol->isTest() &&
           llvm::any_of(symbol->operands.front().getTerms(),
                        [&](const Term &term) {
                          return term.symbol->expr.dependsOn(FromGroup) &&
                                 llvm::is_contained(term.symbol->getFactors(),
                                                    stride.expr);
                        });
  };
  bool overrides = false;
  for (Expr test : getConditions(guard.facts))
    if (test.dependsOn(FromGroup) && mentions(test, stride) && !isFlat(test))
      walkSymbols(test, [&](const Symbol &symbol) {
        const Symbol *count = symbol.kind == Kind::Group
                                  ? symbol.operands.front().getSymbol()
                                  : nullptr;
        overrides |= count && mentions(limit, *count);
        return symbol.expr.dependsOn(FromGroup);
      });
  return overrides;
}

bool policy::isPlausibleForDigit(Expr limit, const Event &event,
                                 const Symbol *stride) {
  ArrayRef<Term> terms = limit.getTerms();
  if (terms.size() == 1 && limit.rest == 0 && terms.front().factor == -1)
    return true;
  if (!stride) {
    const auto &[size, factor] = terms.front();
    return terms.size() == 1 && factor.offset > 0 &&
           (size->kind == Kind::GroupCount
                ? factor.offset + limit.rest.offset <= 0
                : size->kind != Kind::Product &&
                      !mentions(event.value, *size) &&
                      2 * factor.offset + limit.rest.offset <= 0);
  }
  // The stride must stand alone, on the larger side.
  int64_t multiple = 0;
  for (const auto &[symbol, factor] : terms) {
    if (symbol == stride)
      multiple = -factor.offset;
    else if (mentions(symbol->expr, *stride))
      return false;
  }
  // A constant is too much if tests may leave some of the lanes idle.
  return multiple > 0 &&
         (terms.size() > 1 || event.guard.hasUniformFacts() ||
          limit.rest.offset <= 4 * multiple) &&
         !overridesTest(limit, event.guard, *stride);
}

std::tuple<int64_t, size_t, uint32_t> policy::getStrideRank(Expr stride) {
  const Symbol *product = stride.getSymbol();
  if (!product)
    return {-1, 0, 0};
  int64_t last = -1;
  walkSymbols(stride, [&](const Symbol &symbol) {
    if (symbol.kind == Kind::Host)
      last = std::max(last, symbol.datum);
    return true;
  });
  return {last, product->getFactors().size(), product->id};
}

bool policy::isPlausibleForStride(Algebra &algebra, Expr limit, Expr stride) {
  Expr multiple = limit;
  for (Expr factor : stride.getSymbol()->getFactors())
    multiple = algebra.factorOut(multiple, *factor.getSymbol()).first;
  return multiple.isConstant() && multiple.rest.offset < 0;
}

bool policy::isPlausibleForHalves(Expr limit, bool areSeparate) {
  SmallVector<const Symbol *> needs, rooms;
  for (const auto &[symbol, factor] : limit.getTerms())
    (factor.offset > 0 ? needs : rooms).push_back(symbol);
  // A value that stands on both sides, as in `rows * pitch <= pitch`, gives no
  // room. Between two tensors it may, if another value gives room as well, as
  // `offset` does in `rows * pitch <= pitch + offset`.
  size_t own = llvm::count_if(rooms, [&](const Symbol *room) {
    return llvm::any_of(
        needs, [&](const Symbol *need) { return mentions(need->expr, *room); });
  });
  return !needs.empty() && own < rooms.size() && (own == 0 || areSeparate);
}

bool policy::areSeparateRegions(const Event &left, const Event &right) {
  auto isOffset = [](const Term &term) {
    return Prover::isSettledByHost(term.symbol->expr);
  };
  auto areAlike = [&](const Term &one, const Term &other) {
    return one.factor == other.factor && !isOffset(one) && !isOffset(other) &&
           llvm::any_of(one.symbol->getFactors(), [&](Expr factor) {
             return llvm::is_contained(other.symbol->getFactors(), factor);
           });
  };
  ArrayRef<Term> ones = left.value.getTerms(), others = right.value.getTerms();
  if (!left.value.dependsOn(FromGroup) || !right.value.dependsOn(FromGroup) ||
      (llvm::none_of(ones, isOffset) && llvm::none_of(others, isOffset)))
    return false;
  // An offset from a single id cannot be one within a row.
  auto isFlat = [&](ArrayRef<Term> terms) {
    return llvm::count_if(terms, std::not_fn(isOffset)) == 1 &&
           llvm::find_if_not(terms, isOffset)->symbol->kind == Kind::Group;
  };
  return (isFlat(ones) && isFlat(others)) ||
         llvm::none_of(ones, [&](const Term &one) {
           return llvm::any_of(
               others, [&](const Term &other) { return areAlike(one, other); });
         });
}

const Symbol *policy::findRivalAxis(Expr address, bool isEager) {
  for (const Term &term : address.getTerms()) {
    const Symbol &group = *term.symbol;
    if (group.kind == Kind::Group && !group.operands.front().isConstant() &&
        llvm::any_of(address.getTerms(), [&](const Term &other) {
          return other.symbol->kind == Kind::Group &&
                 other.symbol->datum > group.datum &&
                 (other.factor == term.factor ||
                  (isEager &&
                   other.factor.getHigh() <= 8 * term.factor.getLow()));
        }))
      return &group;
  }
  return nullptr;
}

bool policy::isInMode(const Event &event) {
  return llvm::any_of(getConditions(event.guard.facts), [](Expr condition) {
    const Symbol *test = condition.getSymbol();
    return test && test->kind == Kind::IsZero &&
           Prover::isSettledByHost(test->operands.front());
  });
}

bool policy::mayBeAlone(Trace &trace, unsigned axis, const Event &write) {
  if (trace.dispatch.groups[axis] || trace.survey.namesGroup(axis))
    return false;
  // A kernel that adds to one place what it has read by its global id is
  // meant to gather that from several workgroups.
  const Symbol *group = trace.getGroup(axis).getSymbol();
  auto accesses = trace.getEvents(Event::Kind::Access);
  auto readsSamePlace = [&](const Event &event) {
    return trace.getAccess(event).reads() && event.value == write.value &&
           &trace.getObject(event) == &trace.getObject(write);
  };
  return !group || !write.value.isConstant() ||
         llvm::none_of(accesses, readsSamePlace) ||
         llvm::none_of(accesses, [&](const Event &event) {
           return mentions(event.value, *group);
         });
}

bool policy::drawsPlaces(const Trace &trace) {
  return llvm::any_of(llvm::enumerate(trace.program.objects), [&](auto object) {
    return isResource(object.value().space) &&
           trace.survey.data.holdsIndices(object.index());
  });
}

const Symbol *policy::findLoneAxis(Trace &trace, const Event &access) {
  ArrayRef<Term> terms = access.value.getTerms();
  for (const Term &term : terms)
    if (const Symbol *group = term.symbol;
        group->kind == Kind::Group &&
        llvm::any_of(terms,
                     [&](const Term &step) {
                       return step.symbol->kind == Kind::Counter &&
                              step.factor == term.factor;
                     }) &&
        trace.getAccess(access).writes() &&
        mayBeAlone(trace, group->datum, access))
      return group;
  return nullptr;
}

bool policy::isPackedRow(const Symbol &symbol, Expr pitch) {
  bool isField = symbol.kind == Kind::Bits || (symbol.kind == Kind::Remainder &&
                                               symbol.operands[1].isConstant());
  return isField && symbol.expr.dependsOn(FromData) &&
         pitch.dependsOn(FromHost) && symbol.range.high.getHigh() > UINT8_MAX;
}

bool policy::isPlainerSize(Expr size, Expr other) {
  auto followsGrid = [](Expr value) {
    bool found = false;
    walkSymbols(value, [&](const Symbol &symbol) {
      found |= symbol.kind == Kind::GroupCount;
      return !found;
    });
    return found;
  };
  return !size.isConstant() && !followsGrid(size) && followsGrid(other);
}

bool policy::startsTail(const Symbol &test) {
  if (test.kind != Kind::AtLeastZero && test.kind != Kind::IsZero)
    return false;
  ArrayRef<Term> terms = test.operands.front().getTerms();
  return llvm::any_of(terms, [&](const Term &term) {
    return term.symbol->kind == Kind::Remainder ||
           (term.symbol->kind == Kind::Quotient && terms.size() > 1 &&
            llvm::any_of(terms, [&](const Term &other) {
              return &other != &term &&
                     mentions(term.symbol->expr, *other.symbol);
            }));
  });
}
