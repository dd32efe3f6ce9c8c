//===- Divergence.cpp - Whether invocations really part ways --------------===//

#include "Divergence.h"

using namespace mlir;
using namespace mlir::gpu_validation;

namespace {
/// Halves ranges of workgroups, and then of invocations, until the guards are
/// constant over each part.
class Search {
public:
  Search(const Path &path, SymbolTableCollection &symbols)
      : path(path), symbols(symbols) {}
  Divergence searchWorkgroups(const Scenario &scenario);

private:
  std::optional<uint64_t> countRuns(const Scenario &scenario);
  bool areControlsConstant(const Scenario &scenario);
  Divergence searchInvocations(const Scenario &workgroup);

  const Path &path;
  SymbolTableCollection &symbols;
  SmallVector<std::string, 0> defaults;
  /// Enough to visit every invocation of the largest workgroup twice over.
  int64_t budget = 8192;
};
} // namespace

/// The product of the guards' counts. One that is zero settles it.
static std::optional<uint64_t> multiply(const Guards &guards,
                                        Evaluator &evaluator) {
  std::optional<uint64_t> product = 1;
  for (const Guard &guard : guards) {
    std::optional<uint64_t> count = guard.countRuns(evaluator);
    if (count == 0U)
      return 0;
    product = product && count
                  ? std::optional(llvm::SaturatingMultiply(*product, *count))
                  : std::nullopt;
  }
  return product;
}

/// How often the op runs, if that is the same throughout `scenario`.
std::optional<uint64_t> Search::countRuns(const Scenario &scenario) {
  --budget;
  Evaluator evaluator(symbols, scenario);
  std::optional<uint64_t> runs = multiply(path.guards, evaluator);
  for (const Path::Exit &exit : path.exits) {
    std::optional<uint64_t> taken = multiply(exit.guards, evaluator);
    if (taken > 0U)
      runs = 0;
    else if (!taken && runs != 0U)
      runs.reset();
  }
  if (evaluator.getDefaults().size() > defaults.size())
    defaults = llvm::to_vector<0>(evaluator.getDefaults());
  return runs;
}

bool Search::areControlsConstant(const Scenario &scenario) {
  Evaluator evaluator(symbols, scenario);
  auto isConstant = [&](const Guard &guard) {
    return llvm::all_of(guard.controls, [&](Value control) {
      return evaluator.getConstant(control, guard.frame).has_value();
    });
  };
  return llvm::all_of(path.getAllGuards(), isConstant);
}

/// Pushes the upper and then the lower half of `scenario` along the widest axis
/// of `ids`. Fails if it holds a single id.
static bool split(const Scenario &scenario, Extent Scenario::*ids,
                  SmallVectorImpl<Scenario> &stack) {
  auto width = [](const Quantity &range) {
    return range.getMax() - range.getMin();
  };
  const Extent &ranges = scenario.*ids;
  const Quantity *widest =
      llvm::max_element(ranges, [&](const Quantity &a, const Quantity &b) {
        return width(a) < width(b);
      });
  if (width(*widest) == 0)
    return false;
  int64_t middle = widest->getMin() + (width(*widest) / 2);
  for (const Quantity &half : {Quantity::bounded(middle + 1, widest->getMax()),
                               Quantity::bounded(widest->getMin(), middle)})
    (stack.emplace_back(scenario).*ids)[widest - ranges.data()] = half;
  return true;
}

static std::array<int64_t, 3> getFirst(const Extent &ids) {
  return {ids[0].getMin(), ids[1].getMin(), ids[2].getMin()};
}

/// Whether the invocation or workgroup `ids` is sure to exist.
static bool exists(const Extent &ids, const Extent &counts) {
  return llvm::all_of_zip(ids, counts,
                          [](const Quantity &id, const Quantity &count) {
                            return id.getMin() < count.getMin();
                          });
}

Divergence Search::searchInvocations(const Scenario &workgroup) {
  Divergence found{Divergence::Kind::None, getFirst(workgroup.groupId)};
  std::optional<uint64_t> firstRuns;
  SmallVector<Scenario, 0> stack{workgroup};
  while (!stack.empty()) {
    Scenario part = stack.pop_back_val();
    std::optional<uint64_t> runs = countRuns(part);
    if (budget < 0 || part.isSpent())
      return {Divergence::Kind::Possible};
    if (!runs) {
      if (!split(part, &Scenario::localId, stack))
        found.kind = Divergence::Kind::Possible;
    } else if (!firstRuns) {
      firstRuns = runs;
      found.often = getFirst(part.localId);
    } else if (runs != firstRuns) {
      if (!exists(part.localId, part.workgroupSize) ||
          !exists(part.groupId, part.groupCount))
        return {Divergence::Kind::Possible};
      found.kind = Divergence::Kind::Certain;
      found.seldom = getFirst(part.localId);
      if (runs > firstRuns)
        std::swap(found.often, found.seldom);
      found.defaults = defaults;
      break;
    }
  }
  return found;
}

Divergence Search::searchWorkgroups(const Scenario &scenario) {
  SmallVector<Scenario, 0> stack{scenario};
  while (!stack.empty()) {
    Scenario part = stack.pop_back_val();
    if (countRuns(part) || areControlsConstant(part))
      continue;
    if (budget < 0 || part.isSpent())
      return {Divergence::Kind::Possible};
    // Only an axis that the guards read is worth halving.
    Evaluator probe(symbols, part);
    for (const Guard &guard : path.getAllGuards())
      for (Value control : guard.controls)
        probe.getRange(control, guard.frame);
    for (unsigned axis = 0; axis < 3; ++axis)
      if (!probe.hasReadGroupId(axis))
        part.groupId[axis] = Quantity::known(0);
    if (split(part, &Scenario::groupId, stack))
      continue;
    if (Divergence found = searchInvocations(part);
        found.kind != Divergence::Kind::None)
      return found;
  }
  return {Divergence::Kind::None};
}

Guards Path::getAllGuards() const {
  Guards all = guards;
  for (const Exit &exit : exits)
    llvm::append_range(all, exit.guards);
  return all;
}

Divergence gpu_validation::findDivergence(const Path &path,
                                          const Scenario &dispatch,
                                          SymbolTableCollection &symbols) {
  Divergence found = Search(path, symbols).searchWorkgroups(dispatch);
  if (found.kind != Divergence::Kind::Possible)
    return found;
  // Invocations that part ways in the first iteration certainly do.
  Scenario start = dispatch;
  start.firstIteration = true;
  Divergence early = Search(path, symbols).searchWorkgroups(start);
  return early.kind == Divergence::Kind::Certain ? early : found;
}
