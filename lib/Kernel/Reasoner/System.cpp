//===- System.cpp - Formulas as inequalities of polynomials ---------------===//

#include "System.h"
#include "llvm/ADT/STLExtras.h"

#include <set>

namespace mlir::gpu_validation::reasoner {

using llvm::ArrayRef;
using Operation = Formula::Kind;

/// A number whose polynomial would be larger becomes one free atom.
static constexpr size_t maxPolynomialTerms = 64, maxDegree = 12;
/// A shift by an amount up to this is split into a case for each amount.
static constexpr int64_t maxShiftCases = 64;
/// Later equations stay facts, which bounds the work of ordering them.
static constexpr size_t maxDefinitions = 512;

/// What every dispatch keeps of a term.
static Interval getOwnRange(const Formula &term) {
  if (term.isClaim())
    return {Integer(0), Integer(1)};
  if (term.getKind() == Operation::Groups)
    return {Integer(1), std::nullopt};
  if (term.getKind() >= Operation::Bytes && term.getKind() <= Operation::Length)
    return {Integer(0), std::nullopt};
  return {};
}

static std::optional<Integer> evaluateConstant(const Formula &number) {
  return number.evaluate([](const Formula &) { return std::nullopt; });
}

void System::readRange(const Formula &premise) {
  Operation kind = premise.getKind();
  if (kind < Operation::Less || kind > Operation::Equal)
    return;
  bool isMirrored = !premise.getOperands()[0].isTerm();
  const Formula &term = premise.getOperands()[isMirrored ? 1 : 0];
  std::optional<Integer> number =
      evaluateConstant(premise.getOperands()[isMirrored ? 0 : 1]);
  if (!term.isTerm() || !number)
    return;
  int64_t gap = kind == Operation::Less || kind == Operation::Greater ? 1 : 0;
  bool isBelow = (kind <= Operation::AtMost) != isMirrored;
  if (kind == Operation::Equal || !isBelow)
    ranges[term].narrow({*number + gap, std::nullopt});
  if (kind == Operation::Equal || isBelow)
    ranges[term].narrow({std::nullopt, *number - gap});
}

void System::readDefinitions(ArrayRef<Formula> premises) {
  struct Definition {
    const Formula *term, *value;
    /// The term is only some multiple of the value.
    bool isMultiple;
  };
  std::vector<Definition> pending;
  std::set<Formula> undefined;
  auto propose = [&](const Formula &term, const Formula &value,
                     bool isMultiple = false) {
    if (!term.isTerm() || pending.size() == maxDefinitions ||
        ranges[term].isPoint() || !undefined.insert(term).second)
      return false;
    pending.push_back({&term, &value, isMultiple});
    return true;
  };
  auto equations = llvm::make_filter_range(premises, [](const Formula &each) {
    return each.getKind() == Operation::Equal;
  });
  for (const Formula &equation : equations)
    if (ArrayRef<Formula> sides = equation.getOperands();
        !propose(sides[0], sides[1]))
      propose(sides[1], sides[0]);
  for (const Formula &equation : equations)
    if (ArrayRef<Formula> sides = equation.getOperands();
        sides[0].getKind() == Operation::Remainder && sides[1] == 0)
      propose(sides[0].getOperands()[0], sides[0].getOperands()[1], true);

  while (!pending.empty()) {
    auto next = llvm::find_if(pending, [&](const Definition &definition) {
      bool isReady = true;
      definition.value->forEachTerm(
          [&](const Formula &term) { isReady &= undefined.count(term) == 0; });
      return isReady;
    });
    if (next == pending.end()) {
      // They define one another, so the last term stays free.
      --next;
    } else {
      Polynomial value = readNumber(*next->value);
      if (next->isMultiple)
        value = value * addAtom({});
      if (std::optional<Integer> low = getOwnRange(*next->term).low)
        knowledge.add(Claim::notNegative(value - *low), /*isAsked=*/false);
      values.emplace(*next->term, std::move(value));
    }
    undefined.erase(*next->term);
    pending.erase(next);
  }
}

System::System(ArrayRef<Formula> premises) {
  for (const Formula &premise : premises)
    readRange(premise);
  readDefinitions(premises);
  for (const Formula &premise : premises)
    knowledge.add(
        Claim::all({readClaim(premise), readLackOfValue(premise)->negate()}),
        /*isAsked=*/false);
  Budget unlimited(SIZE_MAX);
  if (!knowledge.propagate(atoms, unlimited))
    knowledge.facts = {{Claim::any({}), false}};
  for (Knowledge::Fact &fact : knowledge.facts)
    fact.isAsked = false;
}

void System::deny(const Formula &claim) {
  knowledge.add(
      Claim::any({readClaim(claim)->negate(), readLackOfValue(claim)}),
      /*isAsked=*/true);
}

Polynomial System::addAtom(Atom atom, const Interval &bounds) {
  Interval own = atom.getBounds(knowledge.bounds);
  own.narrow(bounds);
  if (own.isPoint())
    return *own.low;
  knowledge.bounds.emplace_back().narrow(own);
  atoms.push_back(std::move(atom));
  return Polynomial::ofAtom(atoms.size() - 1);
}

/// The claim that `own` is the result of an operation.
static ClaimRef defineAtom(const Polynomial &own, const Atom &atom,
                           ArrayRef<Interval> bounds) {
  auto atLeast = [](const Polynomial &a, const Polynomial &b) {
    return Claim::notNegative(a - b);
  };
  const Polynomial &left = atom.left, &right = atom.right;
  if (atom.kind == Atom::Kind::Quotient) {
    Polynomial rest = left - own * right;
    return Claim::any({Claim::all({atLeast(right, 1), atLeast(rest, 0),
                                   atLeast(right - 1, rest)}),
                       Claim::all({atLeast(-1, right), atLeast(0, rest),
                                   atLeast(rest, right + 1)}),
                       Claim::zero(right)});
  }
  if (atom.kind == Atom::Kind::Minimum)
    return Claim::all({atLeast(left, own), atLeast(right, own),
                       Claim::any({atLeast(own, left), atLeast(own, right)})});
  Interval amount = left.getBounds(bounds);
  if (!amount.isAtLeast(0) || !amount.isAtMost(maxShiftCases))
    return Claim::all({});
  std::vector<ClaimRef> cases;
  for (auto each = int64_t(*amount.low); each <= *amount.high; ++each)
    cases.push_back(Claim::all(
        {Claim::zero(left - each), Claim::zero(own - raiseTwo(each))}));
  return Claim::any(cases);
}

Polynomial System::getAtom(Atom::Kind kind, const Polynomial &left,
                           const Polynomial &right) {
  auto [entry, isNew] = derived.try_emplace({kind, left, right});
  if (isNew) {
    Atom atom{kind, left, right};
    entry->second = addAtom(atom);
    if (!entry->second.getConstant())
      knowledge.add(defineAtom(entry->second, atom, knowledge.bounds),
                    /*isAsked=*/false);
  }
  return entry->second;
}

/// The quotient of a long division, if it leaves fewer terms than it was given.
/// Otherwise zero.
static Polynomial divideLong(const Polynomial &dividend,
                             const Polynomial &divisor) {
  auto getLeading = [](const Polynomial &value) {
    // With atoms in rising order, this is a graded order of monomials.
    return *llvm::max_element(value.terms, [](auto &left, auto &right) {
      return left.first.size() != right.first.size()
                 ? left.first.size() < right.first.size()
                 : left.first < right.first;
    });
  };
  auto [part, scale] = getLeading(divisor);
  Polynomial whole, rest = dividend;
  while (!rest.terms.empty() && whole.terms.size() != maxPolynomialTerms) {
    auto [monomial, factor] = getLeading(rest);
    std::optional<Monomial> cofactor = getCofactor(monomial, part);
    if (!cofactor || factor % scale != 0)
      break;
    whole.add(factor / scale, *cofactor);
    rest = rest - divisor * Polynomial(factor / scale, *cofactor);
  }
  return rest.terms.size() < dividend.terms.size() ? whole : 0;
}

/// Takes out what divides evenly, so that equal quotients get one atom.
Polynomial System::divide(Polynomial dividend, Polynomial divisor) {
  Polynomial whole;
  if (divisor.terms.size() > 1) {
    whole = divideLong(dividend, divisor);
    dividend = dividend - whole * divisor;
  } else if (divisor.terms.size() == 1) {
    auto [part, scale] = *divisor.terms.begin();
    for (const auto &[monomial, factor] : dividend.terms)
      if (std::optional<Monomial> rest = getCofactor(monomial, part))
        whole.add(monomial.empty() ? floorDiv(factor, scale) : factor / scale,
                  *rest);
    dividend = dividend - whole * divisor;
    if (part.empty()) {
      if (scale < 0)
        return whole + divide(0 - dividend, -scale);
      Integer common = gcd(dividend.getContent(), scale);
      dividend = dividend.divideEach(common);
      divisor = scale / common;
    }
  }
  if (dividend.terms.empty())
    return whole;
  return whole + getAtom(Atom::Kind::Quotient, dividend, divisor);
}

Polynomial System::readLeaf(const Formula &leaf) {
  auto [entry, isNew] = values.try_emplace(leaf);
  if (isNew) {
    Interval range = getOwnRange(leaf);
    range.narrow(ranges[leaf]);
    entry->second = addAtom({}, range);
  }
  return entry->second;
}

Polynomial System::readOperation(const Formula &number) {
  Polynomial a = readNumber(number.getOperands().front());
  if (number.getKind() == Operation::Negate)
    return 0 - a;
  Polynomial b = readNumber(number.getOperands().back());
  auto getMinimum = [&](const Polynomial &left, const Polynomial &right) {
    Interval excess = (left - right).getBounds(knowledge.bounds);
    if (excess.isAtLeast(0) || excess.isAtMost(0))
      return excess.isAtMost(0) ? left : right;
    return getAtom(Atom::Kind::Minimum, std::min(left, right),
                   std::max(left, right));
  };
  switch (number.getKind()) {
  case Operation::Add:
    return a + b;
  case Operation::Subtract:
    return a - b;
  case Operation::Multiply:
    return a * b;
  case Operation::Divide:
    return divide(a, b);
  case Operation::Remainder:
    return a - divide(a, b) * b;
  case Operation::CeilDivide:
    // The engine writes the first form.
    return b.getBounds(knowledge.bounds).isAtLeast(0) ? divide(a + b - 1, b)
                                                      : 0 - divide(0 - a, b);
  case Operation::ShiftLeft:
    return a * getAtom(Atom::Kind::Power, b);
  case Operation::Minimum:
    return getMinimum(a, b);
  case Operation::Maximum:
    return 0 - getMinimum(0 - a, 0 - b);
  default:
    llvm_unreachable("expected an operation on numbers");
  }
}

Polynomial System::readTruth(const ClaimRef &test) {
  Polynomial truth = addAtom({Atom::Kind::Truth, {}, {}, test});
  knowledge.add(Claim::any({Claim::all({Claim::zero(truth - 1), test}),
                            Claim::all({Claim::zero(truth), test->negate()})}),
                /*isAsked=*/false);
  return truth;
}

Polynomial System::readNumber(const Formula &number) {
  if (number.getKind() == Operation::Number)
    return number.getNumber();
  if (number.isTerm())
    return readLeaf(number);
  if (number.isClaim()) {
    if (auto known = values.find(number); known != values.end())
      return known->second;
    Polynomial truth = readTruth(readClaim(number));
    return values[number] = truth;
  }
  Polynomial value = readOperation(number);
  bool isLarge = value.terms.size() > maxPolynomialTerms ||
                 llvm::any_of(value.terms, [](const auto &term) {
                   return term.first.size() > maxDegree || isHuge(term.second);
                 });
  return isLarge ? readLeaf(number) : value;
}

ClaimRef System::readClaim(const Formula &claim) {
  Operation kind = claim.getKind();
  ArrayRef<Formula> operands = claim.getOperands();
  if (kind < Operation::Less)
    return Claim::notZero(readNumber(claim));
  if (kind == Operation::Not)
    return readClaim(operands[0])->negate();
  if (kind == Operation::And || kind == Operation::Or) {
    std::vector<ClaimRef> parts;
    for (const Formula &operand : operands)
      parts.push_back(readClaim(operand));
    return kind == Operation::And ? Claim::all(parts) : Claim::any(parts);
  }
  Polynomial excess = readNumber(operands[0]);
  excess = excess - readNumber(operands[1]);
  switch (kind) {
  case Operation::Less:
    return Claim::notNegative(-1 - excess);
  case Operation::AtMost:
    return Claim::notNegative(0 - excess);
  case Operation::Greater:
    return Claim::notNegative(excess - 1);
  case Operation::AtLeast:
    return Claim::notNegative(excess);
  case Operation::Equal:
    return Claim::zero(excess);
  default:
    return Claim::notZero(excess);
  }
}

static bool isDivision(Operation kind) {
  return kind == Operation::Divide || kind == Operation::Remainder ||
         kind == Operation::CeilDivide;
}

static bool isTotal(const Formula &formula) {
  return !isDivision(formula.getKind()) &&
         formula.getKind() != Operation::ShiftLeft &&
         llvm::all_of(formula.getOperands(), isTotal);
}

/// The claim that `formula` divides by zero or shifts by a bad amount, in a
/// part that `&&` and `||` do not skip.
ClaimRef System::readLackOfValue(const Formula &formula) {
  if (isTotal(formula))
    return Claim::any({});
  Operation kind = formula.getKind();
  ArrayRef<Formula> operands = formula.getOperands();
  ClaimRef lack = Claim::any({});
  if (isDivision(kind)) {
    lack = Claim::zero(readNumber(operands[1]));
  } else if (kind == Operation::ShiftLeft) {
    Polynomial amount = readNumber(operands[1]);
    lack = Claim::any({Claim::notNegative(-1 - amount),
                       Claim::notNegative(amount - Atom::maxExponent - 1)});
  }
  std::vector<ClaimRef> ways = {lack};
  ClaimRef isReached = Claim::all({});
  for (const Formula &operand : operands) {
    ways.push_back(Claim::all({readLackOfValue(operand), isReached}));
    if (kind != Operation::And && kind != Operation::Or)
      continue;
    // Past this size an atom stands for the tests, so that no claim is long.
    if (isReached->size > maxPolynomialTerms)
      isReached = Claim::notNegative(readTruth(isReached) - 1);
    ClaimRef test = readClaim(operand);
    isReached =
        Claim::all({isReached, kind == Operation::And ? test : test->negate()});
  }
  return Claim::any(ways);
}

} // namespace mlir::gpu_validation::reasoner
