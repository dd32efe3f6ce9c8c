//===- Conditions.cpp - What a proof rests on -----------------------------===//

#include "Inquiry.h"
#include "Wording.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

/// No host would check more conditions than this.
constexpr size_t mostLimits = 96, mostConditions = 32;
constexpr llvm::StringLiteral tooManyConditions =
    "the proof would need too many conditions";
constexpr ptrdiff_t mostAlike = 4;

void Inquiry::addCondition(Property property, NodeId node,
                           const Twine &condition) {
  found.proofs.weaken(property, Proof::Conditional);
  std::string message = condition.str();
  if (llvm::none_of(found.conditions, [&](const Reservation &known) {
        return known.property == property && known.message == message;
      }))
    found.conditions.push_back({property, program[node].origin, message});
}

bool Inquiry::implies(const Limit &stronger, const Limit &weaker) {
  if (stronger.property != weaker.property)
    return false;
  if (stronger.excess.sum == weaker.excess.sum)
    return weaker.excess.rest.offset <= stronger.excess.rest.offset;
  // A limit on a buffer's size can follow only from another on the same buffer.
  bool sharesSubject = llvm::any_of(weaker.excess.getTerms(), [&](auto &term) {
    return llvm::any_of(stronger.excess.getTerms(), [&](const Term &other) {
      return other.symbol == term.symbol && other.factor == term.factor;
    });
  });
  return sharesSubject &&
         trace.prover.isAtMost(weaker.excess, stronger.excess, weaker.guard);
}

void Inquiry::addLimits(Property property, const Event &event,
                        const Limits &more) {
  for (Expr excess : more.excesses) {
    Limit limit = {property, &event, excess, event.guard};
    auto isAlike = [&](const Limit &old) {
      return old.property == property && old.excess.sum == excess.sum;
    };
    if (llvm::any_of(limits, [&](auto &old) { return implies(old, limit); }))
      continue;
    // A few limits that differ by a constant stay apart, since a more general
    // limit may yet imply each of them under its own guard.
    if (llvm::count_if(limits, isAlike) == mostAlike) {
      Limit &last = *llvm::find_if(llvm::reverse(limits), isAlike);
      last.excess.rest = std::max(last.excess.rest.offset, excess.rest.offset);
      last.guard = {1, getCommonFacts(last.guard.facts, event.guard.facts)};
      continue;
    }
    llvm::erase_if(limits, [&](auto &old) {
      return !isAlike(old) && implies(limit, old);
    });
    if (limits.size() == mostLimits)
      return addGap(property, event.node, tooManyConditions);
    limits.push_back(limit);
  }
}

void Inquiry::addDefaults(Property property, NodeId node, Defaults::Set set) {
  Premises &known = premises[static_cast<size_t>(property)];
  if (known.defaults == 0 && known.divisors.empty())
    known.first = node;
  known.defaults |= set & Defaults::constants;
}

void Inquiry::addPremises(Property property, const Event &access) {
  addDefaults(property, access.node, defaults.ofExecution(access.node));
  if (!access.value.dependsOn(FromHost) || isLost(property))
    return;
  Premises &known = premises[static_cast<size_t>(property)];
  walkSymbols(access.value, [&](const Symbol &symbol) {
    if (!symbol.expr.dependsOn(FromHost) || !known.seen.insert(&symbol).second)
      return false;
    if (symbol.kind != Symbol::Kind::Quotient &&
        symbol.kind != Symbol::Kind::Remainder)
      return symbol.isFunction();
    if (Expr divisor = symbol.operands[1];
        divisor.getTerms().size() == 1 && divisor.rest == 0)
      for (Expr factor : divisor.getTerms().front().symbol->getFactors())
        if (Prover::isSettledByHost(factor) && algebra.getRange(factor).low < 1)
          known.divisors.insert(factor.getSymbol());
    return true;
  });
}

void Inquiry::wordConditions() {
  // Of the limits that differ by a constant, the last is the strongest.
  for (size_t index = limits.size(); index-- != 0;)
    if (llvm::any_of(llvm::drop_begin(limits, index + 1), [&](auto &later) {
          return later.property == limits[index].property &&
                 later.excess.sum == limits[index].excess.sum;
        }))
      limits.erase(limits.begin() + index);

  // The axes that must have one workgroup share a sentence.
  for (Property property : allProperties) {
    SmallVector<std::string> axes;
    NodeId node = noNode;
    for (auto [axis, name] : llvm::enumerate(StringRef("xyz"))) {
      Expr excess = trace.getGroupCount(axis).plus(-1);
      auto limit = llvm::find_if(limits, [&](const Limit &each) {
        return each.property == property && each.excess == excess;
      });
      if (limit == limits.end())
        continue;
      axes.emplace_back(1, name);
      node = limit->event->node;
      limits.erase(limit);
    }
    if (!axes.empty())
      addCondition(property, node,
                   "the dispatch has one workgroup along " + formatList(axes));
  }
  for (const Limit &limit : limits)
    if (found.conditions.size() >= mostConditions)
      addGap(limit.property, limit.event->node, tooManyConditions);
    else
      addCondition(limit.property, limit.event->node,
                   formatLimit(trace, limit.excess));
  for (auto [property, known] : llvm::zip_equal(allProperties, premises)) {
    if (!known.divisors.empty())
      addCondition(property, known.first,
                   formatNonzero(trace, known.divisors.getArrayRef()));
    if (known.defaults != 0)
      addCondition(property, known.first,
                   "the host keeps " + defaults.describe(known.defaults));
  }
}
