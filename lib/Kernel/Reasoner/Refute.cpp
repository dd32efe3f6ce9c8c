//===- Refute.cpp - Proving that facts cannot all hold --------------------===//
//
// Each monomial is taken for a variable of its own, and the simplex method asks
// whether rational numbers keep the inequalities. What products mean comes in
// as lemmas: an inequality times a factor that is not negative, as in
// Handelman's representation. A proof must cancel each monomial of the
// question, so only facts and lemmas that cancel one are tried.
//
//===----------------------------------------------------------------------===//

#include "Simplex.h"
#include "System.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

#include <set>

namespace mlir::gpu_validation::reasoner {

/// One case has no more than this, so that others get some of the budget.
static constexpr size_t maxInequalities = 500;
/// How deeply cases may nest: those of `||`, and those of a rounded quotient.
static constexpr unsigned maxCaseDepth = 24, maxRoundingDepth = 4;

/// Pivots multiply the numbers that they meet, and wide numbers are slow. So an
/// inequality is left out if it has a number of more bits than the second of
/// these, and a lemma if more than the first.
static constexpr unsigned smallNumberBits = 24, largestNumberBits = 70;

static bool hasNumberAbove(const Polynomial &value, unsigned bits) {
  Integer limit = raiseTwo(bits);
  return llvm::any_of(llvm::make_second_range(value.terms),
                      [&](const Integer &each) { return abs(each) > limit; });
}

static size_t getDegree(const Polynomial &value) {
  size_t degree = 0;
  for (const Monomial &monomial : llvm::make_first_range(value.terms))
    degree = std::max(degree, monomial.size());
  return degree;
}

/// Where `n == 64 * q` is known, `64 * g <= n + 63` rounds to `g <= q`.
/// Rational numbers do not show that, so this adds it.
static void addRoundedFacts(std::vector<Polynomial> &known, Budget &budget) {
  std::set<Polynomial> facts(known.begin(), known.end());
  for (const Polynomial &zero : facts) {
    auto unit = llvm::find_if(zero.terms, [](const auto &term) {
      return !term.first.empty() && term.second == 1;
    });
    if (unit == zero.terms.end() || facts.count(0 - zero) == 0)
      continue;
    for (const Polynomial &fact : facts) {
      auto own = fact.terms.find(unit->first);
      if (!budget.spend() || own == fact.terms.end())
        continue;
      Polynomial rest = fact - zero * own->second;
      if (Integer content = rest.getContent(); content > 1)
        known.push_back(rest.divideEach(content));
    }
  }
}

namespace {
/// The inequalities of one case, as a linear program.
class Relaxation {
public:
  Relaxation(const System &system, const Knowledge &knowledge, Budget &budget);
  bool isRefuted();

  /// The atoms that bear on the question, the nearest first.
  llvm::SetVector<unsigned> reached;

private:
  /// A monomial, and whether it is needed with a positive factor.
  using Need = std::pair<Monomial, bool>;

  bool isOver() const {
    return simplex.isEmpty() || budget.isSpent() ||
           added.size() >= maxInequalities;
  }
  void add(const Polynomial &notNegative);
  void meet(const Need &need, bool withLemmas);
  bool hasNoWholeQuotients(const Simplex &relaxed, unsigned depth);

  const System &system;
  const Knowledge &knowledge;
  Budget &budget;
  /// Each is known not to be negative.
  std::vector<Polynomial> known;
  /// The highest among those. Lemmas of lemmas would raise it without end.
  size_t degree = 1;
  Simplex simplex{budget};
  std::set<Polynomial> added;
  llvm::SetVector<Need, std::vector<Need>, std::set<Need>> needs;
};
} // namespace

Relaxation::Relaxation(const System &system, const Knowledge &knowledge,
                       Budget &budget)
    : system(system), knowledge(knowledge), budget(budget) {
  for (const Knowledge::Fact &fact : knowledge.facts)
    if (fact.claim->kind == Claim::Kind::NotNegative)
      known.push_back(fact.claim->value);
  addRoundedFacts(known, budget);
  for (const Polynomial &fact : known)
    degree = std::max(degree, getDegree(fact));
  for (auto [atom, bounds] : llvm::enumerate(knowledge.bounds)) {
    if (bounds.low)
      known.push_back(Polynomial::ofAtom(atom) - *bounds.low);
    if (bounds.high)
      known.push_back(*bounds.high - Polynomial::ofAtom(atom));
  }
}

void Relaxation::add(const Polynomial &notNegative) {
  if (isOver() || hasNumberAbove(notNegative, largestNumberBits) ||
      !added.insert(notNegative).second)
    return;
  simplex.addInequality(notNegative);
  for (const auto &[monomial, factor] : notNegative.terms) {
    if (!monomial.empty())
      needs.insert({monomial, factor < 0});
    reached.insert_range(monomial);
  }
}

void Relaxation::meet(const Need &need, bool withLemmas) {
  const auto &[wanted, isPositive] = need;
  for (const Polynomial &fact : known) {
    budget.spend();
    for (const auto &[monomial, factor] : fact.terms) {
      if (monomial.empty() || (factor > 0) != isPositive)
        continue;
      if (!withLemmas) {
        if (monomial == wanted)
          add(fact);
      } else if (getCofactor(monomial, wanted)) {
        // A multiple of what needs this monomial may cancel the fact.
        add(fact);
      } else if (std::optional<Monomial> rest = getCofactor(wanted, monomial)) {
        Interval bounds = getBounds(*rest, knowledge.bounds);
        if (!bounds.isAtLeast(0) || isOver())
          continue;
        Polynomial lemma = fact * (Polynomial(Integer(1), *rest) - *bounds.low);
        if (getDegree(lemma) <= degree + 1 &&
            !hasNumberAbove(lemma, smallNumberBits))
          add(lemma);
      }
    }
  }
  if (withLemmas || wanted.size() == 1)
    return;
  Interval bounds = getBounds(wanted, knowledge.bounds);
  Polynomial product(Integer(1), wanted);
  if (const std::optional<Integer> &end = isPositive ? bounds.low : bounds.high;
      end && toInt64(*end))
    add(isPositive ? product - *end : *end - product);
}

/// Branches on a quotient that the rational solution does not round.
bool Relaxation::hasNoWholeQuotients(const Simplex &relaxed, unsigned depth) {
  if (relaxed.isEmpty() || depth == maxRoundingDepth ||
      !budget.spend(4 * added.size()))
    return relaxed.isEmpty();
  for (unsigned atom : reached) {
    std::optional<Integer> below = relaxed.findFraction({atom});
    if (!below || system.atoms[atom].kind != Atom::Kind::Quotient)
      continue;
    Polynomial excess = Polynomial::ofAtom(atom) - *below;
    return llvm::all_of(std::array{0 - excess, excess - 1},
                        [&](const Polynomial &side) {
                          Simplex half = relaxed;
                          half.addInequality(side);
                          return hasNoWholeQuotients(half, depth + 1);
                        });
  }
  return false;
}

bool Relaxation::isRefuted() {
  for (const auto &[claim, isAsked] : knowledge.facts)
    if (isAsked && claim->kind == Claim::Kind::NotNegative)
      add(claim->value);
  // Lemmas are many, so every need first gets the facts as they are.
  for (size_t plain = 0, lemmas = 0; lemmas != needs.size() && !isOver();) {
    bool withLemmas = plain == needs.size();
    meet(Need(needs[withLemmas ? lemmas++ : plain++]), withLemmas);
  }
  return hasNoWholeQuotients(simplex, 0);
}

/// The position of the alternatives that lie nearest to the question.
static std::optional<size_t> findNearestChoice(const Knowledge &knowledge,
                                               llvm::ArrayRef<unsigned> near) {
  std::optional<size_t> nearest;
  for (auto [index, fact] : llvm::enumerate(knowledge.facts)) {
    if (fact.claim->kind != Claim::Kind::Any)
      continue;
    fact.claim->forEachAtom([&, index = index](unsigned atom) {
      if (const unsigned *place = llvm::find(near, atom); place != near.end()) {
        nearest = index;
        near = near.take_front(place - near.begin());
      }
    });
  }
  return nearest;
}

static bool refuteCase(const System &system, Knowledge knowledge,
                       Budget &budget, unsigned depth) {
  if (budget.isSpent())
    return false;
  if (!knowledge.propagate(system.atoms, budget))
    return true;

  Relaxation relaxation(system, knowledge, budget);
  if (relaxation.isRefuted())
    return true;
  auto choice = llvm::find_if(knowledge.facts, [](const auto &fact) {
    return fact.isAsked && fact.claim->kind == Claim::Kind::Any;
  });
  if (choice == knowledge.facts.end())
    if (std::optional<size_t> nearest =
            findNearestChoice(knowledge, relaxation.reached.getArrayRef()))
      choice = knowledge.facts.begin() + ptrdiff_t(*nearest);
  if (choice == knowledge.facts.end() || depth == maxCaseDepth)
    return false;
  ClaimRef alternatives = choice->claim;
  knowledge.facts.erase(choice);
  return llvm::all_of(alternatives->parts, [&](const ClaimRef &alternative) {
    Knowledge inCase = knowledge;
    inCase.add(alternative, /*isAsked=*/true);
    return refuteCase(system, std::move(inCase), budget, depth + 1);
  });
}

bool refute(const System &system, Budget budget) {
  return refuteCase(system, system.knowledge, budget, 0);
}

} // namespace mlir::gpu_validation::reasoner
