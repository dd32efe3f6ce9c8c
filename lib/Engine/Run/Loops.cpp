//===- Loops.cpp - Unrolling and summarizing loops ------------------------===//
//
// A loop is unrolled while its tests are known. What remains is run once, as an
// iteration whose number is a symbol. Guesses.cpp tells what the loop's
// variables are in such an iteration.
//
//===----------------------------------------------------------------------===//

#include "Engine/Budgets.h"
#include "Engine/Policy.h"
#include "Interpreter.h"

using namespace mlir::gpu_validation::engine;
using Kind = Symbol::Kind;

std::optional<Interpreter::Edge> Interpreter::runIteration(NodeId loop,
                                                           const Edge &start) {
  size_t firstEdge = edges.size();
  setParts(loop + 1, start.values);
  runBody(loop + 1, start.guard);
  return join(loop, start.guard, firstEdge);
}

/// Returns whether the iteration from `before` to `after` left all that ends
/// the loop as it was.
Expr Interpreter::checkProgress(const Summarized &loop, const Edge &before,
                                const Edge &after, bool isFirst) {
  Expr isStalled = loop.survey.isSelfContained;
  SmallVector<Expr, 4> changes(loop.survey.parts.size());
  for (auto [part, change] : llvm::zip_equal(loop.survey.parts, changes)) {
    const Node &node = program[part.node];
    if (!part.isTested || (isStalled == 0 && !isFirst))
      continue;
    change =
        algebra.subtract(after.values[node.datum], before.values[node.datum]);
    if (change.isConcrete())
      change = algebra.wrap(change, node.width, /*isSigned=*/node.width != 1);
    isStalled = algebra.both(isStalled, algebra.isZero(change));
  }
  if (isFirst || (isStalled != 0 && isStalled.isConcrete()))
    record(Event::Kind::Stall, loop.loop, after.guard, isStalled).operands =
        keep(changes);
  return isStalled;
}

/// How many iterations to unroll from the first whose test was not known. The
/// guard may show that it has only a few, as in `min(rows, 4)`.
unsigned Interpreter::countBoundedTurns(Guard entry, Guard afterFirst) {
  SmallVector<Expr> rooms;
  for (Expr test : getConditions(afterFirst.facts, entry.facts))
    if (const Symbol *symbol = Algebra::getLiteral(test).first;
        symbol && symbol->kind == Kind::AtLeastZero && symbol->isLoopTest)
      algebra.addInequalities(test, rooms);
  for (Expr room : rooms)
    if (int64_t most =
            trace.prover.getUpperBound(room, entry, budget::boundedTurns);
        most <= budget::boundedTurns)
      return std::max<int64_t>(most, 0) + 2;
  return 1;
}

/// Whether `part` matters, and changes in some other way than by a step.
static bool isOtherPart(const Survey &survey, const LoopSurvey::Part &part) {
  return survey.slice.getCore()[part.node] && part.step == noNode;
}

/// After how many iterations a ring of buffers is back at its start. It is zero
/// while the states in `starts` do not tell.
unsigned Interpreter::findPeriod(const LoopSurvey &loop,
                                 ArrayRef<Edge> starts) {
  if (!loop.hasBarrier || loop.ring != 0)
    return loop.hasBarrier ? loop.ring : 1;
  unsigned turns = starts.size() - 1;
  bool mayReturn = false;
  for (const LoopSurvey::Part &part : loop.parts) {
    size_t index = program[part.node].datum;
    Expr first = starts.front().values[index], second = starts[1].values[index];
    Expr last = starts.back().values[index];
    if (!isOtherPart(survey, part) || first == second ||
        second.dependsOn(FromData | FromLocal | FromUnknown))
      continue;
    if (last == first)
      return turns;
    mayReturn |=
        turns == 1 || (turns < loop.longestPeriod && last.isConstant());
  }
  return mayReturn ? 0 : 1;
}

/// Takes back all that has happened from `firstEvent` and `firstEdge` on.
void Interpreter::rewind(size_t firstEvent, size_t firstEdge) {
  trace.events.resize(firstEvent, {Event::Kind::Forget, noNode, {}});
  edges.resize(firstEdge);
  for (auto &runs : llvm::make_second_range(quietRuns))
    while (!runs.empty() && runs.back().firstEvent >= firstEvent)
      runs.pop_back();
  for (std::vector<uint32_t> &history : trace.histories)
    while (!history.empty() && history.back() >= firstEvent)
      history.pop_back();
}

/// Runs one iteration only to see the steps, and then summarizes all of them.
void Interpreter::rollUp(Summarized &loop, const Edge &first) {
  size_t firstEvent = trace.events.size(), firstEdge = edges.size();
  std::optional<Edge> next = runIteration(loop.loop, first);
  if (!next)
    return;
  rewind(firstEvent, firstEdge);
  for (auto [after, before] : llvm::zip_equal(next->values, first.values))
    loop.steps.push_back(algebra.subtract(after, before));
  summarize(loop, first);
}

/// The products of a tile touch the same registers in each step of the depth.
/// A loop that would add nothing to the trace is left out.
void Interpreter::runLoop(NodeId id, Guard guard) {
  const LoopSurvey &loop = survey.getLoop(id);
  if (trace.hasValues || !loop.isQuiet)
    return unroll(id, guard);
  QuietRun run = {trace.events.size(), {}, {}};
  for (NodeId input : loop.inputs)
    run.inputs.push_back(values[input]);
  for (const auto &[firstEvent, inputs, exit] :
       llvm::reverse(ArrayRef(quietRuns[id]).take_back(budget::quietRuns))) {
    if (inputs == run.inputs && lanes.contains(exit.guard.mask, guard.mask) &&
        getCommonFacts(exit.guard.facts, guard.facts) == exit.guard.facts &&
        llvm::all_of(loop.scratch, [&, first = firstEvent](ObjectId object) {
          return memory[object].lastReset <= first;
        }))
      return edges.push_back({exit.target, guard, exit.values});
  }
  size_t firstEdge = edges.size();
  unroll(id, guard);
  if (edges.size() == firstEdge + 1 && edges.back().guard == guard &&
      !(iteration && iteration->isEcho)) {
    run.exit = edges.back();
    quietRuns[id].push_back(std::move(run));
  }
}

void Interpreter::unroll(NodeId id, Guard guard) {
  Summarized loop = {id, survey.getLoop(id)};
  steps += (program[id].datum - id) / 16;
  record(Event::Kind::Loop, id, guard);
  bool hasOtherParts = llvm::any_of(
      loop.survey.parts, [&](auto &part) { return isOtherPart(survey, part); });
  unsigned mostKnownTurns = loop.survey.isLocal ? budget::localTurns
                            : hasOtherParts     ? 2 * budget::openTurns
                                                : budget::plainTurns;

  SmallVector<Edge, 3> starts = {{id, guard, getOperands(program[id])}};
  if (trace.isRolled && !hasOtherParts && loop.survey.ring == 0 &&
      llvm::none_of(loop.survey.written,
                    [&](ObjectId object) { return hasCells(object); }))
    return rollUp(loop, starts.front());
  size_t lastWork =
      std::min(trace.getWork() + budget::oneLoop, budget::unrolling);
  unsigned mostUnknownTurns = 0;
  for (unsigned turns = 1; turns > 1 || trace.getWork() < budget::unrolling;
       ++turns) {
    isCounted[id] = false;
    std::optional<Edge> next = runIteration(id, starts.back());
    if (!next)
      return;
    Expr isStalled = checkProgress(loop, starts.back(), *next, turns == 1);
    starts.push_back(std::move(*next));
    if (turns == 1 || loop.period == 0)
      loop.period = findPeriod(loop.survey, starts);
    if (loop.period != 0 && starts.size() > loop.period + 1)
      starts.erase(starts.begin(), starts.end() - loop.period - 1);

    const Guard &now = starts.back().guard;
    if (mostUnknownTurns == 0 && now.facts != guard.facts)
      mostUnknownTurns = turns - 1 + countBoundedTurns(guard, now);
    unsigned most = now.facts == guard.facts ? mostKnownTurns
                    : isCounted[id]
                        ? std::min(budget::openTurns, mostKnownTurns)
                        : mostUnknownTurns;
    if (loop.period != 0 && turns >= loop.period &&
        (turns >= most || trace.getWork() > lastWork ||
         algebra.getRange(isStalled, now.mask).low == 1))
      break;
  }
  if (starts.size() > 1)
    for (auto [after, before] :
         llvm::zip_equal(starts.back().values, starts.front().values))
      loop.steps.push_back(algebra.subtract(after, before));
  summarize(loop, starts.back());
}

/// Opens an `Iteration`, and returns the state in which it starts.
Interpreter::Edge Interpreter::beginSummary(const Summarized &loop,
                                            const Edge &first, bool isEcho) {
  Expr counter =
      algebra.makeSymbol(Kind::Counter, 0, {}, {0, unbounded},
                         {Level::Workgroup, FromCounter}, policy::typicalSize);
  iteration = new (algebra.allocator)
      Iteration{counter,
                first.guard,
                {0},
                iteration,
                isEcho || (iteration && iteration->isEcho),
                loop.survey.hasBarrier};
  iteration->isSplit = splitLoops.contains(loop.loop) ||
                       (iteration->outer && iteration->outer->isSplit);
  for (ObjectId object : loop.survey.written)
    forgetHistory(object, loop.loop, first.guard);
  // Others may write what the loop waits for.
  for (NodeId read : loop.survey.testedReads)
    if (ObjectId object = program.getAccess(program[read]).object;
        program.objects[object].space != Space::Private &&
        survey.isWritten(object))
      forget(object);

  Edge start = first;
  for (const LoopSurvey::Part &part : loop.survey.parts) {
    const Node &node = program[part.node];
    if (!isNeeded(part.node))
      continue;
    const Guess &guess = loop.guesses[node.datum];
    Expr &value = start.values[node.datum];
    if (guess.isLinear) {
      value =
          algebra.add(value, algebra.multiply(counter, loop.steps[node.datum]));
      continue;
    }
    LaneRange range = Algebra::getRangeOfWidth(node.width);
    int64_t typical = 0;
    // A symbol with a trend is the sum that has not wrapped.
    if (guess.trend == Symbol::Rising)
      range = {guess.startsNotNegative && algebra.getRange(value).low < 0
                   ? 0
                   : algebra.getLaneRange(value).low,
               unbounded};
    else if (guess.trend == Symbol::NotNegative)
      range.high = unbounded;
    else if (guess.trend == Symbol::Replaced)
      range = {};
    else if (guess.trend == Symbol::Falling)
      range = {-unbounded, algebra.getLaneRange(value).high};
    else if (guess.trend == Symbol::FallingToZero)
      range.high = algebra.getLaneRange(value).high;
    else if (node.width != 1)
      range.low = Algebra::getRangeOfWidth(node.width, /*isSigned=*/true).low;
    if (guess.trend != Symbol::Free)
      typical = std::max(value.getTypical(), policy::typicalSize);
    value = algebra.makeSymbol(
        Kind::Carried, guess.trend, {counter, value}, range,
        {guess.isUniform ? Level::Workgroup : Level::Lane}, typical);
  }
  return start;
}

std::optional<Interpreter::Edge> Interpreter::runPeriod(const Summarized &loop,
                                                        const Edge &start) {
  std::optional<Edge> next = runIteration(loop.loop, start);
  for (unsigned turn = 1; next && turn != loop.period; ++turn)
    next = runIteration(loop.loop, *next);
  if (next)
    iteration->next = next->guard;
  for (const Fact *fact = next ? next->guard.facts : nullptr;
       fact && fact != start.guard.facts; fact = fact->previous)
    iteration->isUneven |= !fact->condition.isUniform();
  iteration->isUneven |= next && next->guard.mask != start.guard.mask;
  return next;
}

void Interpreter::summarize(Summarized &loop, const Edge &first) {
  makeGuesses(loop, first);
  const size_t firstEvent = trace.events.size(), firstEdge = edges.size();
  Iteration *outer = iteration;
  std::optional<Edge> next;
  while (true) {
    Edge start = beginSummary(loop, first, /*isEcho=*/false);
    next = runPeriod(loop, start);
    if (!next)
      break;
    bool isNewlySplit = loop.survey.usesOtherLanes && !iteration->isSplit &&
                        trace.splitsSubgroups(*iteration) &&
                        splitLoops.insert(loop.loop).second;
    if (checkGuesses(loop, start, *next) && !isNewlySplit) {
      SmallVector<std::pair<Expr, Expr>> carried;
      for (auto [before, after] : llvm::zip_equal(start.values, next->values))
        if (const Symbol *symbol = before.getSymbol();
            symbol && symbol->kind == Kind::Carried &&
            symbol->operands[0] == iteration->counter)
          carried.emplace_back(before, after);
      iteration->carried = ArrayRef(carried).copy(algebra.allocator);
      addInvariants(loop, start, *next);
      break;
    }
    iteration = outer;
    rewind(firstEvent, firstEdge);
  }
  lastGuesses[loop.loop] = loop.guesses;
  const Iteration &summary = *iteration;
  if (next)
    record(Event::Kind::Carry, loop.loop, next->guard).operands =
        keep(next->values);

  // Within an echo, the echo of this loop would show nothing new.
  if (next && !summary.isEcho &&
      (loop.survey.writesSharedMemory || loop.survey.hasBarrier)) {
    trace.hasAllEchoes &= trace.getWork() < 2 * budget::unrolling;
    if (trace.hasAllEchoes) {
      size_t edgeCount = edges.size();
      Edge start = beginSummary(loop, *next, /*isEcho=*/true);
      if (std::optional<Edge> later = runPeriod(loop, start))
        addInvariants(loop, start, *later);
      edges.resize(edgeCount);
    }
  }
  iteration = outer;
  for (ObjectId object : loop.survey.written)
    forget(object);
  leaveSummary(loop, summary, firstEdge);
}

/// The counter's value when a lane leaves, if one comparison settles that.
std::optional<Expr> Interpreter::getTripCount(const Iteration &summary) {
  if (summary.next.isEmpty())
    return 0;
  SmallVector<Expr> tests =
      getConditions(summary.next.facts, summary.entry.facts);
  if (tests.size() != 1 ||
      !(trace.guards.assume(summary.entry, tests.front()) == summary.next))
    return std::nullopt;
  const Symbol *test = Algebra::getLiteral(tests.front()).first;
  if (!test || test->kind != Kind::AtLeastZero)
    return std::nullopt;
  SmallVector<Expr, 1> room;
  algebra.addInequalities(tests.front(), room);
  const Symbol &counter = *summary.counter.getSymbol();
  auto [step, atFirst] = algebra.factorOut(room.front(), counter);
  if (!step.isConstant() || step.rest.offset >= 0 ||
      atFirst.getTraits().birth >= counter.id)
    return std::nullopt;
  return algebra.maximum(algebra.quotient(atFirst, -step.rest.offset).plus(1),
                         0);
}

/// Frees the edges that leave a summary of the symbols of its one iteration.
void Interpreter::leaveSummary(const Summarized &loop, const Iteration &summary,
                               size_t firstEdge) {
  const Symbol &counter = *summary.counter.getSymbol();
  Traits own = {summary.isUneven ? Level::Lane : Level::Workgroup};
  std::optional<Expr> trips;
  if (loop.period == 1)
    trips = getTripCount(summary);
  for (Edge &edge : llvm::drop_begin(edges, firstEdge)) {
    for (Expr &value : edge.values) {
      if (value.getTraits().birth < counter.id)
        continue;
      if (trips) {
        auto [step, atFirst] = algebra.factorOut(value, counter);
        value = algebra.add(atFirst, algebra.multiply(step, *trips));
      }
      SmallVector<Term> terms(value.getTerms());
      for (Term &term : terms)
        if (term.symbol->traits.birth >= counter.id)
          term.symbol = escape(*term.symbol, summary).getSymbol();
      value = algebra.makeSum(terms, value.rest);
    }
    // All who start the summary leave it somehow.
    if (edges.size() == firstEdge + 1) {
      edge.guard = summary.entry;
      continue;
    }
    Expr condition = trace.guards.getCondition(edge.guard, summary.entry);
    if (condition.getTraits().birth >= counter.id)
      condition = algebra.getSymbol(Kind::Escaped, 0, condition,
                                    {0, edge.guard.mask}, own);
    edge.guard = trace.guards.assume(summary.entry, condition);
  }
  edges.erase(std::remove_if(edges.begin() + firstEdge, edges.end(),
                             [](Edge &edge) { return edge.guard.isEmpty(); }),
              edges.end());
}
