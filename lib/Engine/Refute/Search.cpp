//===- Search.cpp - Looking for a case in which a fault happens -----------===//
//
// A fault is certain if it needs no unstated value, or if it shows both when
// all sizes are large and round and when they are large and ragged. Any other
// case that is found makes it possible only.
//
//===----------------------------------------------------------------------===//

#include "Search.h"
#include "Engine/Budgets.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using Kind = Symbol::Kind;

namespace {

class Search {
public:
  Search(Trace &trace, const Suspicion &suspicion, size_t work);
  std::optional<Example> run(llvm::function_ref<bool(const Example &)> isTold);

private:
  /// A value whose sign decides something in the lanes of a mask.
  struct Boundary {
    Expr value;
    Mask mask;
  };

  void addBoundaries(Guard guard);
  llvm::SmallSetVector<int64_t, 8> getRoots(const Scenario &scenario,
                                            const Symbol &variable);
  Scenario begin(Scenario::Sizes sizes);
  std::optional<Example> place(const Scenario &scenario);
  bool place(const Scenario &scenario, size_t next,
             std::optional<Example> &best);
  Truth test(Scenario &scenario);
  bool needsUnstatedGroups(Scenario &scenario);
  void shrink(Example &witness);
  bool isSpent() const { return trace.getWork() > lastWork; }

  Trace &trace;
  const Suspicion &suspicion;
  size_t lastWork;
  SmallVector<Boundary> boundaries;
  /// Stated ranges, workgroup ids and counters.
  llvm::SmallSetVector<const Symbol *, 4> positions;
  llvm::SmallSetVector<const Symbol *, 4> unstated;
  unsigned triesLeft = 0;
};

} // namespace

void Search::addBoundaries(Guard guard) {
  walkSymbols(getConditions(guard.facts), [&](const Symbol &symbol) {
    // An id or a remainder that is zero or one is its own test.
    bool isBit = symbol.kind == Kind::Group || symbol.kind == Kind::Remainder;
    if (isBit || symbol.kind == Kind::AtLeastZero ||
        symbol.kind == Kind::IsZero) {
      Expr value = isBit ? symbol.expr : symbol.operands.front();
      if (boundaries.size() < budget::boundaries &&
          llvm::none_of(boundaries, [&](const Boundary &known) {
            return known.value == value;
          }))
        boundaries.push_back({value, guard.mask});
    }
    return symbol.kind == Kind::Both || symbol.kind == Kind::Choice;
  });
}

Search::Search(Trace &trace, const Suspicion &suspicion, size_t work)
    : trace(trace), suspicion(suspicion), lastWork(trace.getWork() + work) {
  for (Expr goal : suspicion.goals)
    boundaries.push_back({goal, suspicion.events.empty()
                                    ? 1
                                    : suspicion.events.front()->guard.mask});
  for (const Event *event : suspicion.events)
    addBoundaries(event->guard);
  // An address that is clamped stops moving at some point.
  for (const Event *event : suspicion.events)
    for (const Term &term : event->value.getTerms())
      if (const Symbol &symbol = *term.symbol;
          symbol.kind == Kind::Minimum || symbol.kind == Kind::Maximum)
        boundaries.push_back(
            {trace.algebra.subtract(symbol.operands[0], symbol.operands[1]),
             event->guard.mask});
  for (Guard guard : suspicion.hints)
    addBoundaries(guard);
  SmallVector<Expr> values;
  for (const Boundary &boundary : boundaries)
    values.push_back(boundary.value);
  walkSymbols(values, [&](const Symbol &symbol) {
    if (symbol.kind == Kind::Host && (symbol.traits.sources & FromHost) != 0)
      unstated.insert(&symbol);
    else if (symbol.kind == Kind::Host || symbol.kind == Kind::Group)
      positions.insert(&symbol);
    return symbol.isFunction() || symbol.kind == Kind::Carried;
  });
  for (const Event *event : suspicion.events)
    for (const Iteration *loop = event->iteration; loop; loop = loop->outer)
      positions.insert(loop->counter.getSymbol());
}

/// The numbers for `variable` on both sides of each boundary.
llvm::SmallSetVector<int64_t, 8> Search::getRoots(const Scenario &scenario,
                                                  const Symbol &variable) {
  llvm::SmallSetVector<int64_t, 8> roots;
  int64_t low = variable.range.low.offset, high = variable.range.high.offset;
  // The long stretch keeps a quotient from hiding the slope.
  int64_t from = std::clamp<int64_t>(0, low, high);
  int64_t to = std::min(from + 1024, high);
  Scenario near = scenario.with(variable, from);
  Scenario far = scenario.with(variable, to);
  LaneTable &lanes = trace.algebra.lanes;
  for (const auto &[value, mask] : boundaries) {
    for (unsigned lane : {lanes.getLast(mask), lanes.getFirst(mask)}) {
      Evaluation start = near.evaluate(value, lane);
      Evaluation end = far.evaluate(value, lane);
      if (!start || !end || start.number == end.number)
        continue;
      int64_t root = from + llvm::divideFloorSigned(
                                multiplyBounds(-start.number, to - from),
                                end.number - start.number);
      for (int64_t number : {root, root + 1, root - 1})
        if (number >= low && number <= high)
          roots.insert(number);
    }
  }
  return roots;
}

/// Large sizes, but for the values that must be otherwise for the events to
/// run.
Scenario Search::begin(Scenario::Sizes sizes) {
  Scenario scenario(trace, sizes);
  scenario.leastGroups = suspicion.leastGroups;
  scenario.datum = suspicion.datum;
  scenario.freeTests = suspicion.freeTests;
  for (const Symbol *position : positions)
    if (position->kind == Kind::Counter)
      scenario.set(*position, 0);
  for (const Event *event : suspicion.events) {
    unsigned lane = trace.algebra.lanes.getFirst(event->guard.mask);
    // The dimensions of a tensor cannot all be large.
    scenario.holds(event->guard, lane);
    for (const Symbol *host : scenario.tooLarge.takeVector())
      scenario.set(*host, sizes == Scenario::Sizes::Round ? 4 : 3);
    for (Expr condition : getConditions(event->guard.facts)) {
      if (!condition.dependsOn(FromHost) ||
          condition.getTraits().level != Level::Dispatch)
        continue;
      for (const Symbol *host : unstated) {
        if (scenario.holds(condition, lane) != Truth::No)
          break;
        llvm::SmallSetVector<int64_t, 8> numbers = getRoots(scenario, *host);
        // The test may be of one bit among several flags.
        if (numbers.empty() && mentions(condition, *host))
          for (int64_t bit = 1;
               bit <= std::min<int64_t>(host->range.high.offset, INT32_MAX);
               bit *= 2)
            numbers.insert(bit);
        for (int64_t number : numbers) {
          Scenario other = scenario.with(*host, number);
          if (number >= 0 && other.holds(condition, lane) == Truth::Yes) {
            scenario = std::move(other);
            scenario.avoidsLargeSize = true;
            break;
          }
        }
      }
    }
  }
  return scenario;
}

Truth Search::test(Scenario &scenario) {
  Truth truth = suspicion.test(scenario);
  for (const Symbol *host : llvm::make_first_range(scenario.hostValuesRead))
    if ((host->traits.sources & FromHost) != 0)
      unstated.insert(host);
  return truth;
}

/// Tries numbers for the positions from `next` on. Returns whether to stop.
bool Search::place(const Scenario &scenario, size_t next,
                   std::optional<Example> &best) {
  if (next == positions.size()) {
    Scenario tried = scenario;
    Truth truth = test(tried);
    if (truth == Truth::Yes || (truth == Truth::WithSomeData && !best))
      best = {std::move(tried), false, truth != Truth::Yes};
    return truth >= suspicion.surest || --triesLeft == 0 || isSpent();
  }
  const Symbol &variable = *positions[next];
  llvm::SmallSetVector<int64_t, 8> numbers;
  if (variable.kind == Kind::Host)
    numbers.insert(variable.range.high.offset);
  numbers.insert(variable.range.low.offset);
  // The first case is the usual witness, so it is tried before any other.
  if (place(scenario.with(variable, numbers.front()), next + 1, best))
    return true;
  numbers.insert_range(getRoots(scenario, variable));
  numbers.insert(variable.range.low.offset + 1);
  if (variable.kind == Kind::Group && variable.operands.front().isConstant())
    numbers.insert(variable.range.high.offset);
  return llvm::any_of(llvm::drop_begin(numbers), [&](int64_t number) {
    return place(scenario.with(variable, number), next + 1, best);
  });
}

std::optional<Example> Search::place(const Scenario &scenario) {
  std::optional<Example> best;
  triesLeft = budget::positions;
  place(scenario, 0, best);
  return best;
}

bool Search::needsUnstatedGroups(Scenario &scenario) {
  for (auto [count, id, least] : llvm::zip_equal(
           trace.dispatch.groups, scenario.getGroup(), scenario.leastGroups))
    if (!count && (id != 0 || least != 1))
      return true;
  return false;
}

/// Makes each size as small as it can be, so that a reader can follow the case.
void Search::shrink(Example &witness) {
  auto read = witness.scenario.hostValuesRead;
  for (auto [host, number] :
       ArrayRef(read.begin(), read.end()).take_front(budget::valuesShrunk)) {
    // A buffer's size is kept a multiple of its elements.
    for (int64_t smaller = host->traits.readsSize ? 16 : 1;
         smaller < number && !isSpent() &&
         (host->traits.sources & FromHost) != 0;
         smaller *= 2) {
      std::optional<Example> other =
          place(witness.scenario.with(*host, smaller));
      if (other && (witness.needsData || !other->needsData) &&
          !(witness.isCertain && needsUnstatedGroups(other->scenario))) {
        witness.scenario = std::move(other->scenario);
        break;
      }
    }
  }
}

std::optional<Example>
Search::run(llvm::function_ref<bool(const Example &)> isTold) {
  auto isGeneral = [&](Example &witness) {
    return !witness.needsData && !witness.scenario.needsMode() &&
           !needsUnstatedGroups(witness.scenario);
  };
  Scenario round = begin(Scenario::Sizes::Round);
  std::optional<Example> witness = place(round);
  if (witness)
    witness->isCertain = isGeneral(*witness);
  bool readsSizes =
      !witness ||
      llvm::any_of(witness->scenario.hostValuesRead, [](auto &read) {
        return (read.first->traits.sources & FromHost) != 0;
      });
  // A witness earns the work that its severity takes to settle.
  if (witness)
    lastWork = SIZE_MAX;
  if (!unstated.empty() && readsSizes && !isSpent()) {
    std::optional<Example> ragged = place(begin(Scenario::Sizes::Ragged));
    if (suspicion.needsAllSizes && witness.has_value() != ragged.has_value())
      return std::nullopt;
    if (witness)
      witness->isCertain &= ragged && isGeneral(*ragged);
    else
      witness = std::move(ragged);
  }

  // Some stride makes any two addresses equal.
  if (suspicion.needsAllSizes && !witness)
    llvm::erase_if(boundaries, [&](const Boundary &boundary) {
      return llvm::is_contained(suspicion.goals, boundary.value) ||
             llvm::any_of(boundary.value.getTerms(), [](const Term &term) {
               return term.symbol->kind == Kind::Product;
             });
    });
  unsigned sizesLeft = budget::sizes;
  for (size_t next = 0; next != unstated.size() && !witness && !isSpent();
       ++next) {
    for (int64_t number : getRoots(round, *unstated[next])) {
      if (number <= 0 || witness || isSpent() || sizesLeft == 0)
        continue;
      --sizesLeft;
      witness = place(round.with(*unstated[next], number));
    }
  }
  if (!witness)
    return std::nullopt;
  lastWork = trace.getWork() + budget::shrinking;
  if (!suspicion.needsAllSizes && isTold(*witness))
    shrink(*witness);
  suspicion.test(witness->scenario);
  return witness;
}

std::optional<Example>
engine::findExample(Trace &trace, const Suspicion &suspicion, size_t work,
                    llvm::function_ref<bool(const Example &)> isTold) {
  return Search(trace, suspicion, work).run(isTold);
}
