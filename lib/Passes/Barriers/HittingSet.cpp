//===- HittingSet.cpp - The cheapest choice that meets every set ----------===//
//
// The elements are decided in order. All that the choices so far mean for the
// rest is which sets have begun and are not yet met, so only the cheapest way
// to each such state is kept.
//
//===----------------------------------------------------------------------===//

#include "HittingSet.h"
#include "llvm/ADT/STLExtras.h"

#include <map>

using namespace mlir;
using llvm::ArrayRef;
using llvm::BitVector;

/// Only the cheapest states are followed, which keeps the time linear.
static constexpr size_t maxStates = 256;

namespace {
struct Way {
  uint64_t cost = 0;
  /// One more than the index of its last choice, or zero.
  unsigned last = 0;
};
/// By the sets that are not yet met, which are sorted.
using States = std::map<std::vector<unsigned>, Way>;
} // namespace

static void keepCheapest(States &states) {
  if (states.size() <= maxStates)
    return;
  llvm::SmallVector<States::iterator> order;
  for (auto state = states.begin(); state != states.end(); ++state)
    order.push_back(state);
  llvm::sort(order, [](States::iterator left, States::iterator right) {
    return std::forward_as_tuple(left->second.cost, left->first.size(),
                                 left->first) <
           std::forward_as_tuple(right->second.cost, right->first.size(),
                                 right->first);
  });
  for (States::iterator state : llvm::drop_begin(order, maxStates))
    states.erase(state);
}

BitVector gpu_validation::findHittingSet(ArrayRef<uint64_t> costs,
                                         ArrayRef<std::vector<unsigned>> sets) {
  std::vector<std::vector<unsigned>> setsWith(costs.size());
  for (auto [index, set] : llvm::enumerate(sets))
    for (unsigned element : set)
      setsWith[element].push_back(index);

  // Each choice is an element, and the `last` of the way before it.
  std::vector<std::pair<unsigned, unsigned>> choices;
  States states = {{}};
  for (unsigned element = 0; element != costs.size(); ++element) {
    const std::vector<unsigned> &met = setsWith[element];
    States next;
    auto reach = [&](std::vector<unsigned> unmet, Way way) {
      auto [known, isNew] = next.try_emplace(std::move(unmet), way);
      if (!isNew && way.cost < known->second.cost)
        known->second = way;
    };
    // Of two ways that cost the same, the one with the later element stays.
    for (const auto &[unmet, way] : states) {
      std::vector<unsigned> left;
      std::set_difference(unmet.begin(), unmet.end(), met.begin(), met.end(),
                          std::back_inserter(left));
      choices.emplace_back(element, way.last);
      reach(std::move(left),
            {way.cost + costs[element], unsigned(choices.size())});
    }
    for (const auto &[unmet, way] : states) {
      std::vector<unsigned> left = unmet;
      llvm::copy_if(met, std::back_inserter(left),
                    [&](unsigned set) { return sets[set].front() == element; });
      llvm::sort(left);
      if (llvm::none_of(
              left, [&](unsigned set) { return sets[set].back() == element; }))
        reach(std::move(left), way);
    }
    states = std::move(next);
    keepCheapest(states);
  }

  BitVector chosen(costs.size());
  std::vector<unsigned> hits(sets.size());
  for (unsigned last = states.begin()->second.last; last != 0;
       last = choices[last - 1].second) {
    chosen.set(choices[last - 1].first);
    for (unsigned set : setsWith[choices[last - 1].first])
      ++hits[set];
  }
  // Where states were dropped, a choice may have turned out to be needless.
  for (unsigned element = 0; element != costs.size(); ++element) {
    if (!chosen[element] || llvm::any_of(setsWith[element], [&](unsigned set) {
          return hits[set] == 1;
        }))
      continue;
    chosen.reset(element);
    for (unsigned set : setsWith[element])
      --hits[set];
  }
  return chosen;
}
