//===- HittingSetTest.cpp - The choice of barriers ------------------------===//

#include "Passes/Barriers/HittingSet.h"
#include "llvm/ADT/STLExtras.h"
#include "gtest/gtest.h"

#include <random>

using namespace mlir::gpu_validation;
using Sets = std::vector<std::vector<unsigned>>;

template <typename Predicate>
static bool meetsAll(const Sets &sets, Predicate isChosen) {
  return llvm::all_of(sets, [&](const std::vector<unsigned> &set) {
    return llvm::any_of(set, isChosen);
  });
}

static Sets drawSets(std::mt19937 &dice, unsigned count, unsigned elements) {
  Sets sets(count);
  for (std::vector<unsigned> &set : sets)
    while (set.empty())
      for (unsigned element = 0; element != elements; ++element)
        if (dice() % elements < 3)
          set.push_back(element);
  return sets;
}

TEST(HittingSet, IsAsCheapAsTheBestOfAllChoices) {
  constexpr unsigned elements = 9;
  std::mt19937 dice(1);
  for (unsigned round = 0; round != 200; ++round) {
    Sets sets = drawSets(dice, round % 9, elements);
    std::vector<uint64_t> costs(elements);
    for (uint64_t &cost : costs)
      cost = 1 + dice() % 4;
    uint64_t best = UINT64_MAX;
    for (unsigned mask = 0; mask != 1U << elements; ++mask) {
      uint64_t total = 0;
      for (auto [element, cost] : llvm::enumerate(costs))
        total += cost * (mask >> element & 1);
      if (meetsAll(sets, [&](unsigned element) { return mask >> element & 1; }))
        best = std::min(best, total);
    }
    llvm::BitVector chosen = findHittingSet(costs, sets);
    uint64_t total = 0;
    for (unsigned element : chosen.set_bits())
      total += costs[element];
    EXPECT_TRUE(meetsAll(sets, [&](unsigned each) { return chosen[each]; }));
    EXPECT_EQ(total, best);
  }
}

TEST(HittingSet, SparesNothingWhereThereAreTooManyStates) {
  constexpr unsigned elements = 60;
  std::mt19937 dice(2);
  Sets sets = drawSets(dice, 100, elements);
  llvm::BitVector chosen =
      findHittingSet(std::vector<uint64_t>(elements, 1), sets);
  EXPECT_TRUE(meetsAll(sets, [&](unsigned each) { return chosen[each]; }));
  for (unsigned spared : chosen.set_bits())
    EXPECT_FALSE(meetsAll(
        sets, [&](unsigned each) { return each != spared && chosen[each]; }));
}
