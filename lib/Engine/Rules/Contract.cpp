//===- Contract.cpp - The conditions that are listed in the end -----------===//

#include "Contract.h"
#include "Engine/Budgets.h"
#include "Engine/Policy.h"
#include "Engine/Refute/HostValues.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

void Contract::add(const Condition &condition, Property property, bool isOwn) {
  auto clause = llvm::find_if(clauses, [&](const Clause &known) {
    return known.condition.formula == condition.formula;
  });
  if (clause == clauses.end())
    clause = clauses.insert(clause, {condition, {}, {}});
  clause->all.set(getIndex(property));
  // What keeps an access in bounds is only borrowed by the other proofs.
  if (isOwn &&
      (property == Property::LocalBounds || property == Property::BufferBounds))
    clause->own.reset(getIndex(Property::WorkgroupRaces))
        .reset(getIndex(Property::BufferRaces));
  clause->own[getIndex(property)] = isOwn;
}

static bool sharesSymbol(Expr left, Expr right) {
  bool shares = false;
  walkSymbols(left, [&](const Symbol &symbol) {
    shares |= symbol.kind == Symbol::Kind::Host && mentions(right, symbol);
    return !shares;
  });
  return shares;
}

/// Whether `weaker` asks for the size of a buffer of which `stronger` says
/// nothing.
static bool asksOtherSize(const Formula &weaker, const Formula &stronger) {
  bool isOther = weaker.getKind() == Formula::Kind::AtLeast &&
                 weaker.getOperands()[0].getKind() == Formula::Kind::Bytes;
  if (isOther)
    stronger.forEachTerm([&](const Formula &term) {
      isOther &= term != weaker.getOperands()[0];
    });
  return isOther;
}

void Contract::dropImplied(const HostTerms &terms) {
  if (clauses.size() < 2)
    return;
  Algebra algebra(/*laneCount=*/1);
  Guards guards(algebra);
  Prover prover(algebra, guards);
  // A default is no statement, and so its range is not taken for known.
  FormulaReader reader(algebra, [&](const Formula &term) {
    return term.getKind() == Formula::Kind::Spec ? Range{-unbounded, unbounded}
                                                 : terms.getRange(term);
  });
  SmallVector<Expr> claims;
  for (const Clause &clause : clauses)
    claims.push_back(reader.read(clause.condition.formula));
  for (size_t weaker = 0;
       weaker != clauses.size() && algebra.getWork() < budget::implications;
       ++weaker) {
    Guard broken;
    for (const Formula &given : clauses[weaker].condition.given)
      broken = guards.assume(broken, reader.read(given));
    broken = guards.assume(broken, algebra.negate(claims[weaker]));
    for (auto [index, stronger] : llvm::enumerate(clauses)) {
      if (index == weaker || stronger.all.none() ||
          asksOtherSize(clauses[weaker].condition.formula,
                        stronger.condition.formula) ||
          !sharesSymbol(claims[weaker], claims[index]) ||
          prover.ask(algebra.negate(claims[index]), broken) != Answer::Yes)
        continue;
      stronger.all |= std::exchange(clauses[weaker].all, {});
      stronger.condition.given.clear();
      break;
    }
  }
  llvm::erase_if(clauses,
                 [](const Clause &clause) { return clause.all.none(); });
}

/// Whether one sentence can say both, as in "'a' and 'b' are not zero".
static bool areAlike(const Formula &left, const Formula &right) {
  if (left.getKind() == Formula::Kind::Apart)
    return right.getKind() == Formula::Kind::Apart;
  auto allowsSame = [](const Formula &claim) {
    return claim.getKind() == Formula::Kind::Or &&
           claim.getOperands().size() == 2 &&
           claim.getOperands()[1].getKind() == Formula::Kind::Same;
  };
  if (allowsSame(left))
    return allowsSame(right);
  ArrayRef<Formula> one = left.getOperands(), other = right.getOperands();
  if (left.getKind() != right.getKind() || one.size() != 2 ||
      other.size() != 2 || one[0].getKind() != other[0].getKind() ||
      one[1].getKind() != Formula::Kind::Number)
    return false;
  return one[0].getKind() == Formula::Kind::Spec ||
         ((one[0].getKind() == Formula::Kind::Value ||
           one[0].getKind() == Formula::Kind::Groups) &&
          one[1] == other[1]);
}

std::optional<Contract::Refusal>
Contract::findRefusal(const HostTerms &terms) const {
  std::vector<Formula> claims;
  size_t sentences = 0;
  for (const Clause &clause : clauses) {
    const Formula &claim = clause.condition.formula;
    sentences += llvm::none_of(
        claims, [&](const Formula &known) { return areAlike(known, claim); });
    if (sentences > budget::conditions)
      return Refusal{clause.all, clause.condition.origin,
                     Gap::Reason::TooManyConditions};
    claims.push_back(claim);
  }
  HostValues values(terms, policy::leastOrdinarySize);
  values.mayFlatten = false;
  const Formula *broken = values.keep(claims);
  if (!broken)
    return std::nullopt;
  const Clause &clause = clauses[broken - claims.data()];
  return Refusal{clause.all, clause.condition.origin,
                 Gap::Reason::NoFairCondition};
}

std::vector<Caveat> Contract::list() const {
  struct Sentence {
    const Clause *first;
    std::vector<Formula> claims;
  };
  std::vector<Sentence> sentences;
  for (const Clause &clause : clauses) {
    const Formula &claim = clause.condition.formula;
    auto sentence = llvm::find_if(sentences, [&](const Sentence &known) {
      return known.first->all == clause.all &&
             areAlike(known.claims.front(), claim);
    });
    if (sentence == sentences.end())
      sentence = sentences.insert(sentence, {&clause, {}});
    sentence->claims.push_back(claim);
  }
  std::vector<Caveat> caveats;
  for (bool isOwn : {true, false}) {
    for (Property property : allProperties) {
      for (auto &[first, claims] : sentences) {
        size_t index = getIndex(property);
        if (!first->all.test(index) || first->own.test(index) != isOwn)
          continue;
        llvm::sort(claims);
        caveats.push_back({property,
                           {},
                           {},
                           Formula::get(Formula::Kind::And, claims),
                           {},
                           first->condition.origin});
      }
    }
  }
  return caveats;
}
