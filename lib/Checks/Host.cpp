//===- Host.cpp - Where a condition stands, given the host's relations ----===//

#include "Host.h"
#include "gpu-validation/Kernel/Behaviour.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using Term = Formula::Kind;

/// A term that the relations let pass this has no limit from them.
static constexpr int64_t farValue = int64_t{1} << 30;
/// No memory holds more bytes or elements than this.
static constexpr int64_t hugeValue = int64_t{1} << 42;
/// An example keeps within this where no limit is stated.
static constexpr int64_t ordinaryValue = int64_t{1} << 20;

std::unique_ptr<Host> Host::create(const Kernel &kernel,
                                   const LocatedDispatch &launch,
                                   const Device *device,
                                   const Assumptions &assumptions,
                                   AssessmentCache &cache) {
  if (launch.relations.empty() && assumptions.relations.empty())
    return nullptr;
  auto host = std::make_unique<Host>(kernel, launch.dispatch, nullptr,
                                     assumptions.constants, cache);
  Formulas shown, said = getFormulas(bindRelations(host->scope, assumptions));
  for (const Formula &relation : launch.relations)
    shown.push_back(host->scope.bindPositions(relation));
  host->isReadFromCode = !shown.empty();
  host->hasAllRelations = shown.empty() || launch.hasAllRelations;

  // Anything would follow from a contradiction. Of two that clash, a launch
  // holds before a statement, and a statement before the device's limits.
  Formulas numbers = getNumbers(host->scope, launch.dispatch);
  for (const Formulas &relations : {shown + said, shown}) {
    for (const Device *limits :
         {device, static_cast<const Device *>(nullptr)}) {
      host->stated = relations + numbers;
      host->related = getTerms(relations);
      host->device = limits;
      if (!relations.empty() &&
          !Reasoner(host->getPremises({}, {})).isContradictory())
        return host;
    }
  }
  return nullptr;
}

bool Host::hasStatedRange(const Formula &term) const {
  std::optional<program::HostValueId> id = scope.findValue(term);
  return id && dispatch.hostValues.count(*id) != 0;
}

Formulas Host::getPremises(ArrayRef<Formula> more,
                           ArrayRef<Formula> about) const {
  Formulas premises = stated + more;
  std::set<Formula> terms = getTerms(premises + about);
  Formulas meanings = getMeanings(scope, terms, premises);
  terms.merge(getTerms(meanings));
  premises = premises + getMeanings(scope, terms, premises) +
             getTypeLimits(scope, terms);
  return device ? premises + getDeviceLimits(scope, terms, *device) : premises;
}

Formulas Host::getExamplePremises(ArrayRef<Formula> more,
                                  ArrayRef<Formula> about) const {
  Formulas premises = getPremises(more, about);
  Reasoner limits(stated);
  std::set<Formula> asked = getTerms(about);
  for (const Formula &term : getTerms(premises + about)) {
    if (std::optional<int64_t> number = scope.findDefault(term))
      premises.push_back(Formula::get(Term::Equal, {term, *number}));
    if (term.getKind() == Term::Lowest)
      premises.push_back(Formula::get(
          Term::AtMost,
          {term, Formula::getTerm(Term::Highest, term.getNames())}));
    if (term.getKind() >= Term::Width && term.getKind() <= Term::Depth)
      premises.push_back(Formula::get(Term::AtLeast, {term, 1}));
    if (term.getKind() != Term::Value)
      continue;
    auto [low, high] = limits.getBounds(term);
    if (high.value_or(farValue) >= farValue && !hasStatedRange(term) &&
        low.value_or(0) < ordinaryValue / 2 && asked.count(term) != 0)
      premises.push_back(Formula::get(Term::AtMost, {term, ordinaryValue}));
  }
  return premises;
}

Formulas Host::getLargestSizes(const Formula &claim) const {
  Formulas sizes;
  for (const Formula &term : getTerms(claim)) {
    if (term.getKind() != Term::Bytes || isRelated(term) ||
        hasStatedRange(term))
      continue;
    auto high = Reasoner(getPremises({}, term)).getBounds(term).second;
    sizes.push_back(Formula::get(
        Term::Equal, {term, std::min(high.value_or(hugeValue), hugeValue)}));
  }
  return sizes;
}

/// `count > 8` allows a count of 300, but does not contradict `count <= 256`:
/// it says nothing of how large the count is. So a term is the host's to choose
/// if the relations let it go to an extreme while `claim` stays broken, and the
/// claim's other terms stay as in `example`. Returns whether some choice of
/// those terms may keep the claim.
bool Host::isLeftToHost(const Formula &claim, const Example &example) const {
  std::set<Formula> terms = getTerms(claim);
  auto fix = [&](const Formula &term) {
    return Formula::get(Term::Equal, {term, example.at(term)});
  };
  Formulas unlimited =
      stated + getMeanings(scope, getTerms(stated + claim), stated);
  std::set<Formula> mentioned = getTerms(unlimited);
  // The types would limit `n` in `pitch == 4 * n`. This limit does not, and yet
  // it keeps a launch's arithmetic from wrapping.
  for (const Formula &term : mentioned)
    if (term.getKind() == Term::Value && scope.findValue(term) &&
        isReadFromCode)
      unlimited.push_back(Formula::get(Term::AtMost, {term, hugeValue}));
  auto isLimited = [&](const Formula &term) {
    if (hasStatedRange(term) || scope.findDefault(term))
      return true;
    if (term.isClaim())
      return isRelated(term);
    if (mentioned.count(term) == 0)
      return false;
    std::optional<program::HostValueId> id = scope.findValue(term);
    Formulas others;
    for (const Formula &other : terms)
      if (other != term)
        others.push_back(fix(other));
    // The least number of a narrow type is as far as a term can go.
    int64_t least = term.getKind() == Term::Lowest ? -farValue : 0;
    if (id)
      if (ValueType type(scope.program.hostValues[*id]); type.isSigned)
        least = std::max(-farValue, llvm::minIntN(type.width));
    Formula isWithin =
        Formula::get(Term::And, {Formula::get(Term::Less, {term, farValue}),
                                 Formula::get(Term::Greater, {term, least})});
    return Reasoner(unlimited + others)
               .judge(Formula::get(Term::Or, {isWithin, claim}))
               .answer == Reasoner::Answer::Follows;
  };
  Formulas fixed;
  for (const Formula &term : terms)
    if (isLimited(term))
      fixed.push_back(fix(term));
  return !Reasoner(getPremises(fixed + claim, {})).isContradictory();
}

Host::Standing Host::getStanding(const Formula &claim,
                                 const Formulas &defaults) {
  auto [entry, isNew] =
      standings.try_emplace({claim, defaults}, Standing::Open);
  Standing &standing = entry->second;
  if (!isNew)
    return standing;
  Reasoner::Answer answer =
      Reasoner(getPremises(defaults, claim)).judge(claim).answer;
  if (answer == Reasoner::Answer::Follows)
    return standing = Standing::Follows;
  if (answer == Reasoner::Answer::Unknown)
    return standing;
  if (Reasoner(getPremises(claim, {})).isContradictory())
    return standing = Standing::NeverKept;
  if (!hasAllRelations)
    return standing;
  // The smallest example may be too plain to show what is limited.
  Reasoner examples(getExamplePremises({}, claim));
  for (unsigned seed : {0, 1})
    if (std::optional<Example> example =
            examples.findCounterexample(claim, seed);
        example && !isLeftToHost(claim, *example))
      return standing = Standing::SometimesBroken;
  return standing;
}

engine::Dispatch Host::narrow(bool withRanges) const {
  engine::Dispatch narrowed = dispatch;
  Reasoner reasoner(addOwnFacts(scope, stated));
  for (const Formula &term : related) {
    auto [low, high] = reasoner.getBounds(term);
    if (term.getKind() == Term::Groups && low && low == high)
      narrowed.groups[term.getNumber()] = low;
    std::optional<program::HostValueId> id = scope.findValue(term);
    if (!id)
      continue;
    narrowed.hostValues.erase(*id);
    engine::Range type = getRange(scope.program.hostValues[*id]);
    if (low && high && *high <= type.high &&
        (low == high || (withRanges && *high < farValue)))
      narrowed.hostValues[*id] = {*low, *high};
  }
  return narrowed;
}
