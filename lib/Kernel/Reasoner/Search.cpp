//===- Search.cpp - Finding small values that keep facts ------------------===//
//
// A local search: it starts from small numbers, and mends one broken fact at a
// time by moving one atom no further than it must. Its random numbers are the
// same in every run.
//
//===----------------------------------------------------------------------===//

#include "System.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include <random>

namespace mlir::gpu_validation::reasoner {

/// The attempts take turns to start from numbers up to each of these. After
/// the first round, some of those are negative.
static constexpr int64_t startingSizes[] = {1, 8, 70, 600};
static constexpr unsigned maxAttempts = 40;
/// An atom moves by no more than this.
static constexpr int64_t longestMove = int64_t{1} << 61;

namespace {
class LocalSearch {
public:
  LocalSearch(const System &system, Knowledge narrowed, unsigned seed,
              Budget budget);
  bool attempt(int64_t size);
  /// Moves each atom of a solution towards one, as far as it stays a solution.
  void shrink();
  bool isSpent() const { return budget.isSpent(); }

  std::vector<Integer> values;

private:
  using Atoms = llvm::SmallSetVector<unsigned, 8>;

  void set(unsigned atom, const Integer &value);
  bool keeps(size_t fact) {
    budget.spend(knowledge.facts[fact].claim->size);
    return knowledge.facts[fact].claim->evaluate(values);
  }
  ptrdiff_t countBroken(unsigned atom) {
    return llvm::count_if(users[atom],
                          [&](size_t fact) { return !keeps(fact); });
  }
  Integer pick(unsigned atom, int64_t size) {
    int64_t number = 1 + int64_t(random() % size);
    bool isNegative = attempts > std::size(startingSizes) && random() % 4 == 0;
    return knowledge.bounds[atom].clamp(Integer(isNegative ? -number : number));
  }
  std::optional<Integer> findNearest(size_t fact, unsigned atom, int direction);
  /// Returns the atom that it moved, which is not `last` if it can help it.
  unsigned mend(size_t fact, unsigned last, int64_t size);

  llvm::ArrayRef<Atom> atoms;
  Knowledge knowledge;
  std::mt19937 random;
  Budget budget;
  unsigned attempts = 0;
  /// For each fact, the free atoms that it depends on.
  std::vector<Atoms> sources;
  /// For each free atom, the facts and the other atoms that depend on it.
  std::vector<std::vector<size_t>> users, followers;
};
} // namespace

LocalSearch::LocalSearch(const System &system, Knowledge narrowed,
                         unsigned seed, Budget budget)
    : values(system.atoms.size()), atoms(system.atoms),
      knowledge(std::move(narrowed)), random(seed), budget(budget),
      users(atoms.size()), followers(atoms.size()) {
  std::vector<Atoms> origins(atoms.size());
  auto addOrigins = [&](const Claim &claim, Atoms &found) {
    claim.forEachAtom(
        [&](unsigned atom) { found.insert_range(origins[atom]); });
  };
  for (auto [index, atom] : llvm::enumerate(atoms)) {
    if (atom.kind == Atom::Kind::Free) {
      origins[index].insert(index);
      continue;
    }
    for (const Polynomial &operand : {atom.left, atom.right})
      addOrigins({Claim::Kind::NotNegative, operand}, origins[index]);
    if (atom.test)
      addOrigins(*atom.test, origins[index]);
    for (unsigned origin : origins[index])
      followers[origin].push_back(index);
    // The facts that narrowed these bounds may have been dropped.
    const Interval &bounds = knowledge.bounds[index];
    if (bounds.low)
      knowledge.add(Claim::notNegative(Polynomial::ofAtom(index) - *bounds.low),
                    /*isAsked=*/false);
    if (bounds.high)
      knowledge.add(
          Claim::notNegative(*bounds.high - Polynomial::ofAtom(index)),
          /*isAsked=*/false);
  }
  for (auto [index, fact] : llvm::enumerate(knowledge.facts)) {
    addOrigins(*fact.claim, sources.emplace_back());
    for (unsigned source : sources.back())
      users[source].push_back(index);
  }
}

void LocalSearch::set(unsigned atom, const Integer &value) {
  values[atom] = value;
  budget.spend(1 + (4 * followers[atom].size()));
  for (size_t follower : followers[atom]) {
    values[follower] = atoms[follower].evaluate(values);
    // Such a number makes no example, and its powers would take long.
    if (isHuge(values[follower]))
      values[follower] = 0;
  }
}

/// A value of `atom`, near its present one, that keeps `fact`.
std::optional<Integer> LocalSearch::findNearest(size_t fact, unsigned atom,
                                                int direction) {
  Integer start = values[atom], bad = start;
  std::optional<Integer> good;
  auto tryValue = [&](const Integer &value) {
    set(atom, value);
    if (keeps(fact))
      good = value;
    else
      bad = value;
  };
  for (int64_t move = 1; !good && move <= longestMove;
       move = move < 4 ? move + 1 : move * (move < 1024 ? 2 : 64)) {
    Integer value = knowledge.bounds[atom].clamp(start + (move * direction));
    if (value == bad)
      break;
    tryValue(value);
    if (move > longestMove / 64)
      break;
  }
  while (good && abs(*good - bad) > 1)
    tryValue(floorDiv(*good + bad, Integer(2)));
  set(atom, start);
  return good;
}

unsigned LocalSearch::mend(size_t fact, unsigned last, int64_t size) {
  // The fewest broken facts decide, and then chance.
  std::optional<std::tuple<ptrdiff_t, uint32_t, unsigned, Integer>> best;
  for (unsigned atom : sources[fact]) {
    Integer start = values[atom];
    ptrdiff_t before = countBroken(atom);
    for (int direction : {1, -1}) {
      std::optional<Integer> value = findNearest(fact, atom, direction);
      if (!value)
        continue;
      set(atom, *value);
      // A size of zero mostly gives a dispatch in which nothing happens.
      ptrdiff_t cost = countBroken(atom) - before + (atom == last ? 4 : 0) +
                       (*value < 1 && start >= 1 ? 2 : 0);
      std::tuple move(cost, uint32_t(random()), atom, *value);
      if (!best || move < *best)
        best = move;
      set(atom, start);
    }
  }
  if (best) {
    set(std::get<2>(*best), std::get<3>(*best));
    return std::get<2>(*best);
  }
  // No single move mends it, as when a product needs each factor to be large.
  unsigned atom = sources[fact][random() % sources[fact].size()];
  const Interval &bounds = knowledge.bounds[atom];
  const std::optional<Integer> &end = random() % 2 ? bounds.high : bounds.low;
  set(atom, end && random() % 2 ? *end : pick(atom, 2 * size));
  return atom;
}

bool LocalSearch::attempt(int64_t size) {
  ++attempts;
  for (auto [index, atom] : llvm::enumerate(atoms)) {
    if (atom.kind == Atom::Kind::Free)
      set(index, pick(index, size));
    else if (Integer value = atom.evaluate(values); !isHuge(value))
      values[index] = value;
  }
  size_t count = knowledge.facts.size();
  unsigned last = atoms.size();
  for (size_t moves = 0; moves <= 8 + count && !budget.isSpent(); ++moves) {
    auto broken = llvm::filter_to_vector(
        llvm::seq(count), [&](size_t fact) { return !keeps(fact); });
    if (broken.empty())
      return true;
    size_t fact = broken[random() % broken.size()];
    if (sources[fact].empty())
      return false;
    last = mend(fact, last, size);
  }
  return false;
}

void LocalSearch::shrink() {
  for (auto [index, atom] : llvm::enumerate(atoms)) {
    if (atom.kind != Atom::Kind::Free)
      continue;
    Integer start = values[index];
    for (int64_t small = 1; small < abs(start) && small < longestMove;
         small = small < 4 ? small + 1 : (2 * small) - 1) {
      set(index, knowledge.bounds[index].clamp(Integer(small)));
      if (countBroken(index) == 0)
        break;
      set(index, start);
    }
  }
}

std::optional<std::vector<Integer>> search(const System &system, unsigned seed,
                                           Budget budget) {
  Knowledge knowledge = system.knowledge;
  if (!knowledge.propagate(system.atoms, budget))
    return std::nullopt;
  LocalSearch search(system, std::move(knowledge), seed, budget);
  for (unsigned count = 0; count != maxAttempts && !search.isSpent(); ++count) {
    size_t first =
        seed == 0 ? 0 : 1 + ((seed - 1) % (std::size(startingSizes) - 1));
    if (!search.attempt(
            startingSizes[(first + count) % std::size(startingSizes)]))
      continue;
    if (seed == 0)
      search.shrink();
    return std::move(search.values);
  }
  return std::nullopt;
}

} // namespace mlir::gpu_validation::reasoner
