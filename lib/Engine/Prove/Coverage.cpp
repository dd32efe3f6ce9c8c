//===- Coverage.cpp - Which cells of an object are surely written ---------===//

#include "Coverage.h"
#include "Engine/Budgets.h"
#include "Engine/Policy.h"
#include "Overlap.h"
#include "llvm/ADT/Sequence.h"

using namespace mlir::gpu_validation::engine;

Coverage::Coverage(Trace &trace, ObjectId object, int64_t cellBytes)
    : trace(trace), algebra(trace.algebra),
      isPrivate(trace.program.objects[object].space == Space::Private),
      cellBytes(cellBytes) {
  std::optional<Expr> size = trace.sizes[object];
  int64_t count =
      size ? algebra.getRange(*size).high / cellBytes : budget::cells;
  cells.resize(std::clamp<int64_t>(count, 1, budget::cells));
  certain.resize(cells.size());
  coveredUnder.resize(cells.size());
}

bool Coverage::isFull() const {
  return certainCount == cells.size() && cells.size() != budget::cells;
}

void Coverage::clear() {
  llvm::fill(cells, nullptr);
  llvm::fill(coveredUnder, nullptr);
  certain.reset();
  certainCount = 0;
  symbolicWrites.clear();
  prefixes.clear();
}

/// `condition` without the parts that are settled in `lane`.
static Expr simplify(Algebra &algebra, Expr condition, unsigned lane,
                     unsigned depth = 0) {
  LaneRange range = algebra.getLaneRange(condition);
  if (range.low[lane] == range.high[lane])
    return range.low[lane];
  auto [symbol, holds] = Algebra::getLiteral(condition);
  if (!symbol || symbol->kind != Symbol::Kind::Both ||
      depth == budget::simplificationDepth)
    return condition;
  Expr both =
      algebra.both(simplify(algebra, symbol->operands[0], lane, depth + 1),
                   simplify(algebra, symbol->operands[1], lane, depth + 1));
  return holds ? both : algebra.negate(both);
}

/// What the write of `entry` needs besides `base`.
Expr Coverage::getCondition(const Entry &entry, const Fact *base) {
  Expr condition = 1;
  for (Expr fact : getConditions(entry.guard.facts, base))
    condition = algebra.both(condition, simplify(algebra, fact, entry.lane));
  return condition;
}

/// Widens `entry` if it and `other` are the two sides of a branch.
bool Coverage::merge(Entry &entry, const Entry &other) {
  const Fact *base = getCommonFacts(entry.guard.facts, other.guard.facts);
  Guard outer = {algebra.lanes.unite(entry.guard.mask, other.guard.mask), base};
  auto isNear = [&](const Fact *facts) {
    return !facts ||
           facts->depth <= (base ? base->depth : 0) + budget::mergedFacts;
  };
  if (entry.guard == outer || !isNear(entry.guard.facts) ||
      !isNear(other.guard.facts))
    return false;
  // The newest tests of the two sides must be of one thing.
  if (entry.guard.facts != other.guard.facts &&
      (entry.guard.facts == base || other.guard.facts == base))
    return false;
  // Most pairs of guards fail alike in all their cells.
  unsigned &failures = failedMerges[{entry.guard.facts, other.guard.facts}];
  if (failures > budget::failedMerges)
    return false;
  ++failures;
  if (isPrivate) {
    if (entry.guard.facts != other.guard.facts &&
        trace.guards.getCondition(entry.guard, outer) !=
            algebra.negate(trace.guards.getCondition(other.guard, outer)))
      return false;
  } else {
    Expr condition = getCondition(entry, base);
    if ((entry.lane != other.lane && !condition.isUniform()) ||
        condition != algebra.negate(getCondition(other, base)))
      return false;
  }
  failures = 0;
  entry.guard = outer;
  entry.team = std::min(entry.team, other.team);
  return true;
}

void Coverage::add(const Entry *&list, Entry entry) {
  for (bool isWidened = true; isWidened;) {
    while (!isPrivate && entry.guard.facts &&
           algebra.getLaneRange(entry.guard.facts->condition).low[entry.lane] >
               0)
      entry.guard.facts = entry.guard.facts->previous;
    isWidened = false;
    unsigned read = 0;
    for (const Entry *other = list; other && read++ != budget::writesToCell;
         other = other->next) {
      trace.steps += 4;
      if (((other->lane == entry.lane && other->team >= entry.team) ||
           other->guard.hasUniformFacts()) &&
          getCommonFacts(other->guard.facts, entry.guard.facts) ==
              other->guard.facts &&
          algebra.lanes.contains(other->guard.mask, entry.guard.mask))
        return;
      isWidened |= merge(entry, *other);
    }
  }
  entry.next = list;
  list = new (algebra.allocator) Entry(entry);
}

/// Follows `if (i < n) cells[i] = ...`, where `i` counts through the lanes and
/// then perhaps on through the iterations of a loop.
void Coverage::addPrefix(const Event &write) {
  const Access &access = trace.getAccess(write);
  int64_t bytes = int64_t(access.parts) * access.partBytes;
  int64_t round = bytes * algebra.lanes.size();
  Lanes steps =
      algebra.lanes.generate([&](int64_t lane) { return lane * bytes; });
  // Only the newest test may leave lanes out.
  if (isPrivate || !write.guard.facts ||
      write.value.rest.shape != steps.shape ||
      write.guard.mask !=
          trace.guards.assume({}, write.guard.facts->condition).mask)
    return;
  bool isEndless = !write.value.isConcrete();
  if (isEndless && (!write.iteration ||
                    Expr(write.value.sum, 0) !=
                        algebra.multiply(write.iteration->counter, round) ||
                    write.iteration->next.facts != write.guard.facts))
    return;
  SmallVector<Expr> room;
  algebra.addInequalities(write.guard.facts->condition, room);
  Expr last = algebra.add(algebra.multiply(room.empty() ? 0 : room[0], bytes),
                          write.value.plus(bytes - 1));
  if (room.size() != 1 || !last.isUniform() ||
      (isEndless &&
       last.getTraits().birth >= write.iteration->counter.getSymbol()->id))
    return;

  // The tests of earlier iterations follow from this one's.
  const Fact *facts = write.guard.facts->previous;
  int64_t start = write.value.rest.offset;
  for (Prefix &prefix : prefixes) {
    if (prefix.last == last && prefix.bytes == start && facts &&
        facts == prefix.newest) {
      prefix.bytes = isEndless ? unbounded : start + round;
      prefix.newest = write.guard.facts;
      return;
    }
  }
  if (start == 0 && !isEndless && Guard{1, facts}.hasUniformFacts())
    prefixes.push_back({last, facts, write.guard.facts, round});
}

void Coverage::addToCell(int64_t cell, Entry entry) {
  if (!(entry.guard == Guard()))
    add(cells[cell], entry);
  if (entry.guard == Guard() || cells[cell]->guard == Guard()) {
    certainCount += !certain[cell];
    certain.set(cell);
  } else if (holdsForAll(*cells[cell])) {
    coveredUnder[cell] = cells[cell]->guard.facts;
  }
}

/// Whether a `cell` of private memory is written in all lanes of `guard`.
bool Coverage::isWrittenUnder(int64_t cell, Guard guard) {
  for (const Entry *entry = cells[cell]; entry;
       entry = entry->next, ++trace.steps)
    if (algebra.lanes.contains(entry->guard.mask, guard.mask) &&
        isImplied(guard.facts, entry->guard.facts))
      return true;
  return certain[cell] || guard.isEmpty();
}

bool Coverage::addCopy(const Event &write, Coverage &source,
                       const Event &read) {
  const Access &access = trace.getAccess(write);
  int64_t count = int64_t(access.parts) * access.partBytes / cellBytes;
  int64_t first = write.value.rest.offset / cellBytes,
          from = read.value.rest.offset / cellBytes;
  if (!isPrivate || !source.isPrivate || &source == this ||
      source.cellBytes != cellBytes || !write.value.isConstant() ||
      !read.value.isConstant() || !symbolicWrites.empty() ||
      std::min(first, from) < 0 || first + count > int64_t(cells.size()) ||
      from + count > int64_t(source.cells.size()))
    return false;
  auto whereCopied = [&](Guard written) {
    Guard both = {algebra.lanes.intersect(write.guard.mask, written.mask),
                  write.guard.facts};
    for (Expr test : getConditions(written.facts,
                                   getCommonFacts(written.facts, both.facts)))
      both = trace.guards.assume(both, test);
    return both;
  };
  for (int64_t cell : llvm::seq(count)) {
    if (certain[first + cell] &&
        !source.isWrittenUnder(from + cell, write.guard))
      return false;
    for (const Entry *old = cells[first + cell]; old; old = old->next)
      if (!source.isWrittenUnder(from + cell, whereCopied(old->guard)))
        return false;
  }
  for (int64_t cell : llvm::seq(count)) {
    if (source.certain[from + cell])
      addToCell(first + cell, {write.guard});
    for (const Entry *entry = source.cells[from + cell]; entry;
         entry = entry->next)
      if (Guard both = whereCopied(entry->guard);
          !both.isEmpty() && !isWrittenUnder(first + cell, both))
        addToCell(first + cell, {both});
  }
  return true;
}

void Coverage::addWrite(const Event &write) {
  if (certainCount == cells.size())
    return;
  addPrefix(write);
  const Access &access = trace.getAccess(write);
  Range range = algebra.getRange(write.value, write.guard.mask);
  if (!write.value.isConcrete() || (isPrivate && !range.isPoint())) {
    if (symbolicWrites.size() == budget::symbolicWrites)
      symbolicWrites.erase(symbolicWrites.begin());
    symbolicWrites.push_back(&write);
    return;
  }
  int64_t count = int64_t(access.parts) * access.partBytes / cellBytes;
  auto addCells = [&](int64_t address, Entry entry) {
    int64_t first = address / cellBytes;
    for (int64_t cell = std::max<int64_t>(first, 0),
                 end = std::min<int64_t>(first + count, cells.size());
         cell < end; ++cell)
      if (!isCoveredForAll(cell, write))
        addToCell(cell, entry);
  };
  if (isPrivate)
    return addCells(range.low, {write.guard});
  unsigned team = access.isCooperative() &&
                          trace.keepsSubgroupsWhole(write.guard.mask) &&
                          trace.keepsSubgroupsWhole(write.guard.facts) &&
                          trace.keepsSubgroupsWhole(write.value.rest)
                      ? trace.getSubgroupSize()
                      : 1;
  for (unsigned lane = 0; lane < algebra.lanes.size(); lane += team)
    if (write.guard.mask[lane])
      addCells(write.value.rest[lane], {{1, write.guard.facts}, lane, team});
}

/// Whether `needed` is not negative in the lane `writer`, whenever `lane` runs
/// `read` at `address`. In a transposition, the two compare the same sums.
bool Coverage::holdsForWriter(Expr needed, unsigned writer, const Event &read,
                              unsigned lane, int64_t address) {
  if (algebra.getLaneRange(needed).low[writer] >= 0)
    return true;
  Expr symbols = {needed.sum, 0};
  if (const Symbol *least = symbols.getSymbol();
      least && least->kind == Symbol::Kind::Minimum && !symbols.isUniform())
    return llvm::all_of(least->operands, [&](Expr side) {
      return holdsForWriter(algebra.add(side, needed.rest), writer, read, lane,
                            address);
    });
  if (!symbols.sum || !symbols.isUniform())
    return false;
  // The address tells the value of what it is computed from.
  const Sum *sum = read.value.sum;
  auto isScaled = [&](const Term &own, const Term &other) {
    return own.symbol == other.symbol &&
           own.factor == multiplyBounds(other.factor.offset, sum->divisor);
  };
  if (sum && llvm::equal(sum->terms, symbols.getTerms(), isScaled) &&
      (address - read.value.rest[lane]) / sum->divisor + needed.rest[writer] >=
          0)
    return true;
  return llvm::any_of(trace.prover.getInequalities(read.guard.facts),
                      [&](Expr known) {
                        return known.sum == needed.sum &&
                               known.rest[lane] <= needed.rest[writer];
                      });
}

/// Whether the lane of `write` passes its tests whenever `lane` runs `read` at
/// `address`.
bool Coverage::followsFrom(const Entry &write, const Event &read, unsigned lane,
                           int64_t address) {
  Guard all = {1, read.guard.facts};
  for (const Fact *fact = write.guard.facts; fact; fact = fact->previous) {
    trace.steps += 2;
    if (fact->traits.level != Level::Lane)
      return trace.guards.implies(all, fact);
    if (fact->condition.isUniform()) {
      if (trace.guards.decide(all, fact->condition) != true)
        return false;
      continue;
    }
    auto [test, holds] = Algebra::getLiteral(fact->condition);
    if (!test || test->kind != Symbol::Kind::AtLeastZero ||
        !holdsForWriter(holds ? test->operands[0]
                              : algebra.subtract(-1, test->operands[0]),
                        write.lane, read, lane, address))
      return false;
  }
  return true;
}

bool Coverage::isImplied(const Fact *known, const Fact *needed) {
  // The cells of one read were mostly written under one guard.
  if (lastImplication.first != std::pair(known, needed)) {
    auto [entry, isNew] = implications.try_emplace({known, needed});
    if (isNew)
      entry->second = trace.guards.implies({1, known}, needed);
    lastImplication = *entry;
  }
  return lastImplication.second;
}

bool Coverage::isCoveredForAll(int64_t cell, const Event &read) {
  return cell >= 0 && cell < int64_t(cells.size()) &&
         (certain[cell] || (coveredUnder[cell] &&
                            isImplied(read.guard.facts, coveredUnder[cell])));
}

bool Coverage::isCovered(int64_t cell, const Event &read, unsigned lane,
                         int64_t address) {
  // An access beyond the object is for another rule.
  if (cell < 0 || cell >= int64_t(cells.size()))
    return cells.size() != budget::cells || cell < 0;
  if (isCoveredForAll(cell, read))
    return true;
  unsigned count = 0;
  for (const Entry *entry = cells[cell];
       entry && count++ != budget::writesToCell; entry = entry->next) {
    if (!entry->guard.mask[lane])
      continue;
    if (!isPrivate && !entry->guard.hasUniformFacts() &&
        followsFrom(*entry, read, lane, address))
      return true;
    if (!isPrivate && lane - entry->lane >= entry->team &&
        !entry->guard.hasUniformFacts())
      continue;
    ++trace.steps;
    if (!isImplied(read.guard.facts, entry->guard.facts))
      continue;
    if (holdsForAll(*entry))
      coveredUnder[cell] = entry->guard.facts;
    return true;
  }
  return false;
}

bool Coverage::isInPrefix(const Event &read) {
  const Access &access = trace.getAccess(read);
  Expr end = read.value.plus(int64_t(access.parts) * access.partBytes - 1);
  return llvm::any_of(prefixes, [&](const Prefix &prefix) {
    return trace.guards.implies(read.guard, prefix.facts) &&
           trace.prover.provesAtMost(end, prefix.last, read.guard) &&
           (prefix.bytes >= int64_t(cells.size()) * cellBytes ||
            trace.prover.provesAtMost(end, prefix.bytes - 1, read.guard));
  });
}

std::optional<Limits> Coverage::findPrefixLimits(const Event &read) {
  Expr end = read.value.plus(getStretch(trace, read).bytes - 1);
  for (const Prefix &prefix : prefixes) {
    if (prefix.bytes < int64_t(cells.size()) * cellBytes ||
        !trace.guards.implies(read.guard, prefix.facts))
      continue;
    std::optional<Limits> limits =
        trace.prover.findLimits(algebra.subtract(end, prefix.last), read.guard);
    if (limits && !limits->isRestrictive &&
        policy::isFair(trace, read, *limits))
      return limits;
  }
  return std::nullopt;
}

/// Whether `number` is below `count`, which a test may have clamped first.
static bool isBelow(Trace &trace, Expr number, Expr count, Guard guard) {
  SmallVector<Expr, 2> ends = {count};
  for (Expr room : trace.prover.getInequalities(guard.facts))
    for (const Term &term : room.getTerms())
      if (term.symbol->kind == Symbol::Kind::Minimum &&
          llvm::is_contained(term.symbol->operands, count))
        ends.push_back(term.symbol->expr);
  return llvm::any_of(ends, [&](Expr end) {
    return trace.prover.provesAtMost(number.plus(1), end, guard);
  });
}

bool Coverage::isInFilledList(const Event &read) {
  const Access &access = trace.getAccess(read);
  return llvm::any_of(trace.filledLists, [&](const FilledList &list) {
    if (list.object != access.object || list.lastWrite > &read)
      return false;
    auto [number, within] =
        algebra.factorOut(read.value.plus(-list.offset), list.stride);
    return within.isConstant() &&
           within.rest.offset + int64_t(access.parts) * access.partBytes <=
               list.bytes &&
           trace.prover.provesAtMost(0, number, read.guard) &&
           isBelow(trace, number, list.count, read.guard);
  });
}

/// Whether each lane reads what it has written itself.
bool Coverage::repeatsWrite(const Event &read) {
  auto getBytes = [&](const Event &event) {
    return int64_t(trace.getAccess(event).parts) *
           trace.getAccess(event).partBytes;
  };
  return llvm::any_of(symbolicWrites, [&](const Event *write) {
    int64_t lead = read.value.rest.offset - write->value.rest.offset;
    return write->value.plus(lead) == read.value && lead >= 0 &&
           lead + getBytes(read) <= getBytes(*write) &&
           algebra.lanes.contains(write->guard.mask, read.guard.mask) &&
           trace.guards.implies(read.guard, write->guard.facts);
  });
}

Mask Coverage::getUncoveredLanes(const Event &read, unsigned splits) {
  Mask lanes = findUncoveredCells(read);
  if (lanes == 0 || splits == budget::readSplits)
    return lanes;
  // The side of a double buffer tells which writes have happened.
  for (const auto &[symbol, factor] : llvm::reverse(read.value.getTerms())) {
    bool isChoice = symbol->kind == Symbol::Kind::Choice;
    if (!isChoice && !(algebra.getRange(symbol->expr) == Range{0, 1}))
      continue;
    Expr condition = isChoice ? symbol->operands[0] : symbol->expr;
    Expr others = algebra.factorOut(read.value, *symbol).second;
    Mask uncovered = 0;
    for (bool holds : {true, false}) {
      Event part = read;
      part.guard = trace.guards.assume(
          read.guard, holds ? condition : algebra.negate(condition));
      part.value = algebra.add(
          others, algebra.multiply(isChoice ? symbol->operands[holds ? 1 : 2]
                                            : Expr(holds),
                                   factor));
      if (!part.guard.isEmpty())
        uncovered =
            algebra.lanes.unite(uncovered, getUncoveredLanes(part, splits + 1));
    }
    return algebra.lanes.intersect(lanes, uncovered);
  }
  return lanes;
}

Mask Coverage::findUncoveredCells(const Event &read) {
  if (isFull())
    return 0;
  const Access &access = trace.getAccess(read);
  int64_t count = int64_t(access.parts) * access.partBytes / cellBytes;
  auto isCoveredAt = [&](int64_t lead) {
    int64_t first = (read.value.rest.offset + lead) / cellBytes;
    return llvm::all_of(llvm::seq(first, first + count), [&](int64_t cell) {
      return isCoveredForAll(cell, read);
    });
  };
  if (read.value.isConcrete() &&
      llvm::all_of(algebra.lanes.getDistinct(read.value.rest.shape),
                   isCoveredAt))
    return 0;
  if (repeatsWrite(read) || isInPrefix(read) || isInFilledList(read))
    return 0;

  // The address is the lane's own part, plus some multiple of `stride`.
  Range total = {0, int64_t(cells.size()) * cellBytes}, shared = {0, 0};
  int64_t stride = 1;
  if (Expr symbols = {read.value.sum, 0}; symbols.sum) {
    stride = symbols.sum->divisor;
    shared = {trace.prover.getLowerBound(symbols, read.guard),
              trace.prover.getUpperBound(symbols, read.guard)};
    total = {
        std::max(total.low, trace.prover.getLowerBound(read.value, read.guard)),
        std::min(total.high,
                 trace.prover.getUpperBound(read.value, read.guard))};
  }
  // Lanes often read the same cells, and then mostly with the same result.
  int64_t lastOwn = -unbounded;
  bool wasCertain = false;
  return algebra.lanes.generate([&](unsigned lane) {
    int64_t own = read.value.rest[lane];
    if (!read.guard.mask[lane] || (own == lastOwn && wasCertain))
      return false;
    lastOwn = own;
    wasCertain = false;
    bool isCertain = true;
    int64_t low = std::max(total.low, addBounds(own, shared.low));
    int64_t high = std::min(total.high, addBounds(own, shared.high));
    for (int64_t address = low + llvm::mod(own - low, stride); address <= high;
         address += stride) {
      for (int64_t cell = address / cellBytes, end = cell + count; cell != end;
           ++cell) {
        if (!isCovered(cell, read, lane, address))
          return true;
        isCertain &= isCoveredForAll(cell, read);
      }
    }
    wasCertain = isCertain;
    return false;
  });
}
