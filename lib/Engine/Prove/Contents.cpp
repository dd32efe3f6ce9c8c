//===- Contents.cpp - The numbers that shared memory can hold -------------===//

#include "Contents.h"
#include "Engine/Budgets.h"
#include "Engine/Time/Flight.h"
#include "Ordering.h"
#include "Tickets.h"
#include "llvm/ADT/Sequence.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

namespace {
/// One scalar that a write stores.
struct Stored {
  const Event *write;
  unsigned part;
};

class ContentFinder {
public:
  explicit ContentFinder(Trace &trace);
  void run();

private:
  bool mayCoincide(const Event &read, Expr address, Stored stored);
  std::optional<Expr> findMostOf(Stored stored);
  void addBound(const Event &read, const Symbol &load,
                ArrayRef<Stored> sources);
  void addFinalCount(const Event &read, const Symbol &load,
                     ArrayRef<Stored> sources);
  bool addSharedTicket(const Event &read, const Symbol &load,
                       ArrayRef<Stored> sources);
  void addShares(Event &access);
  SmallVector<FilledList> findEntries(const Event &draw, Expr count);
  void addFilledLists(const Symbol &count, ArrayRef<Stored> sources);
  void addRead(const Event &read, const Symbol &load);

  Trace &trace;
  Algebra &algebra;
  Ordering ordering;
  /// For each object whose values the trace has, its writes in their order.
  std::vector<SmallVector<const Event *, 0>> writes;
  DenseMap<std::pair<const Event *, unsigned>, std::optional<Expr>> mosts;
  /// The reads of counters that find all sums made, and so agree in all lanes.
  SmallVector<const Symbol *> finalCounts;
};
} // namespace

ContentFinder::ContentFinder(Trace &trace)
    : trace(trace), algebra(trace.algebra), ordering(trace, Space::Workgroup),
      writes(trace.histories.size()) {
  for (auto [object, history] : llvm::enumerate(trace.histories))
    if (trace.survey.data.holdsIndices(object))
      for (uint32_t index : history)
        if (trace.events[index].kind == Event::Kind::Access)
          writes[object].push_back(&trace.events[index]);
}

/// Whether `stored` may lie at the `address` of `read`.
bool ContentFinder::mayCoincide(const Event &read, Expr address,
                                Stored stored) {
  const Event &write = *stored.write;
  Expr place =
      write.value.plus(int64_t(stored.part) * trace.getAccess(write).partBytes);
  Range one = algebra.getRange(address, read.guard.mask);
  Range other = algebra.getRange(place, write.guard.mask);
  ++trace.steps;
  // Addresses that wrap keep only their remainders by powers of two.
  bool mayWrap = std::min(one.low, other.low) < 0 ||
                 std::max(one.high, other.high) > INT32_MAX;
  int64_t step = std::gcd(address.getStep(), place.getStep());
  if (mayWrap)
    step = std::gcd(step, int64_t(1) << 32);
  return (mayWrap || (one.low <= other.high && other.low <= one.high)) &&
         (step == 0 || (address.rest.offset - place.rest.offset) % step == 0);
}

/// The most that a write leaves in its scalar, or that a sum adds to it.
std::optional<Expr> ContentFinder::findMostOf(Stored stored) {
  auto [entry, isNew] = mosts.try_emplace({stored.write, stored.part});
  if (!isNew)
    return entry->second;
  const Event &write = *stored.write;
  const Access &access = trace.getAccess(write);
  if (drawsTicket(access))
    return entry->second = findTotal(trace, write);
  bool keepsOneOfTwo =
      access.kind != Access::Kind::AtomicUpdate ||
      (access.combiner >= Opcode::MinU && access.combiner <= Opcode::MaxS);
  Expr value = trace.getStored(write, stored.part);
  if (keepsOneOfTwo && trace.prover.provesAtMost(0, value, write.guard))
    entry->second = findMost(trace, value, write);
  return entry->second;
}

void ContentFinder::addBound(const Event &read, const Symbol &load,
                             ArrayRef<Stored> sources) {
  Expr largest = 0, added = 0;
  for (Stored stored : sources) {
    // A summary stands for the iterations that its echo shows again.
    if (stored.write->isEcho())
      continue;
    std::optional<Expr> most = findMostOf(stored);
    if (!most)
      return;
    if (drawsTicket(trace.getAccess(*stored.write)))
      added = algebra.add(added, *most);
    else
      largest = algebra.maximum(largest, *most);
  }
  Expr most = algebra.add(largest, added);
  if (!Prover::isSettledByHost(most))
    return;
  algebra.addAxiom(load, algebra.subtract(most, load.expr));
  trace.restOnContents(read);
}

/// The entries that each invocation writes at the one ticket of its `draw`. It
/// may skip those that lie past the end of their list.
SmallVector<FilledList> ContentFinder::findEntries(const Event &draw,
                                                   Expr count) {
  const Symbol *ticket =
      draw.results.empty() ? nullptr : draw.results.front().getSymbol();
  if (!draw.value.isConstant() || !trace.tickets.contains(ticket) ||
      trace.tickets.at(ticket).amount != 1)
    return {};
  SmallVector<FilledList> entries;
  const Event *end = trace.events.data() + trace.events.size();
  for (const Event &write :
       ArrayRef(&draw, end).take_front(budget::eventsAfterDraw)) {
    if (write.kind != Event::Kind::Access)
      continue;
    const Access &access = trace.getAccess(write);
    auto [stride, offset] = algebra.factorOut(write.value, *ticket);
    std::optional<Expr> size = trace.sizes[access.object];
    if (access.reads() || trace.getObject(write).space != Space::Workgroup ||
        write.iteration != draw.iteration || !stride.isConstant() ||
        stride.rest.offset <= 0 || !offset.isConstant() || !size ||
        !size->isConstant())
      continue;
    Guard fitting =
        trace.guards.assume(draw.guard, algebra.less(write.value, *size));
    if (algebra.lanes.contains(write.guard.mask, draw.guard.mask) &&
        trace.guards.implies(fitting, write.guard.facts))
      entries.push_back({access.object, offset.rest.offset, stride.rest.offset,
                         int64_t(access.parts) * access.partBytes, count,
                         &write});
  }
  return entries;
}

/// A counter that starts at zero hands out each number below its final `count`.
/// So a list is full up to there if every draw is followed by its entry.
void ContentFinder::addFilledLists(const Symbol &count,
                                   ArrayRef<Stored> sources) {
  std::optional<SmallVector<FilledList>> lists;

  for (Stored stored : sources) {
    const Event &write = *stored.write;
    if (!drawsTicket(trace.getAccess(write))) {
      if (trace.getStored(write, stored.part) != 0)
        return;
      continue;
    }
    SmallVector<FilledList> entries = findEntries(write, count.expr);
    if (lists)
      llvm::erase_if(entries, [&](const FilledList &entry) {
        return llvm::none_of(*lists, [&](const FilledList &list) {
          return std::tie(list.object, list.offset, list.stride, list.bytes) ==
                 std::tie(entry.object, entry.offset, entry.stride,
                          entry.bytes);
        });
      });
    lists = std::move(entries);
  }
  if (lists)
    llvm::append_range(trace.filledLists, *lists);
}

/// Notes a read that comes after all the sums of a counter that cannot wrap.
void ContentFinder::addFinalCount(const Event &read, const Symbol &load,
                                  ArrayRef<Stored> sources) {
  if (read.iteration ||
      !llvm::any_of(load.axioms,
                    [&](Expr room) {
                      return algebra.fits(algebra.add(room, load.expr), 32,
                                          /*isSigned=*/false);
                    }) ||
      sources.back().write >= ordering.getHorizon(read, /*areCoherent=*/true))
    return;
  if (llvm::is_contained(finalCounts, &load))
    return;
  finalCounts.push_back(&load);
  addFilledLists(load, sources);
}

/// One invocation may draw a ticket for its workgroup, and hand it on. Returns
/// whether `read` finds such a ticket.
bool ContentFinder::addSharedTicket(const Event &read, const Symbol &load,
                                    ArrayRef<Stored> sources) {
  const auto *next = llvm::partition_point(
      sources, [&](Stored stored) { return stored.write < &read; });
  if (next == sources.begin())
    return false;
  auto [write, part] = *std::prev(next);
  auto drawn = trace.tickets.find(trace.getStored(*write, part).getSymbol());
  if (drawn == trace.tickets.end() || !drawn->second.draw->value.isConstant() ||
      trace.getAccess(*write).kind != Access::Kind::Write ||
      trace.getAccess(read).isAtomic() ||
      write->value.plus(int64_t(part) * trace.getAccess(*write).partBytes) !=
          load.operands.front() ||
      write->iteration != read.iteration || !write->guard.hasUniformFacts() ||
      !trace.guards.implies(read.guard, write->guard.facts))
    return false;
  const Symbol &symbol = *drawn->first;
  Ticket ticket = drawn->second;
  // All invocations must know the amount. The read has no sign, so the ticket
  // must have none.
  Expr own = ticket.amount;
  for (const Symbol *count : finalCounts)
    if (auto [factor, rest] = algebra.factorOut(own, *count);
        factor.isConstant())
      own = rest;
  if (!own.isUniform() || symbol.range.low.getLow() < 0)
    return false;
  ticket.isOfWorkgroup = true;
  trace.tickets[&load] = ticket;
  for (Expr room : symbol.axioms)
    if (auto [factor, rest] = algebra.factorOut(room, symbol); factor == -1)
      algebra.addAxiom(load, algebra.subtract(rest, load.expr));
  trace.restOnContents(read);
  return true;
}

/// Adds to the guard of `access` that each ticket in its address ends within
/// the final count of its counter. That holds for all who run it.
void ContentFinder::addShares(Event &access) {
  for (const Symbol *count : finalCounts)
    for (const Term &term : access.value.getTerms())
      if (auto share = trace.tickets.find(term.symbol);
          share != trace.tickets.end() && term.factor.isUniform() &&
          !share->second.isOfWorkgroup && term.symbol->datum == count->datum &&
          share->second.draw->value == count->operands.front())
        if (Guard guard = trace.guards.assume(
                access.guard, algebra.less(algebra.add(term.symbol->expr,
                                                       share->second.amount),
                                           count->expr.plus(1)));
            guard.mask == access.guard.mask)
          access.guard = guard;
}

void ContentFinder::addRead(const Event &read, const Symbol &load) {
  Expr address = load.operands.front();
  int64_t bytes = trace.survey.getPartBytes(load.datum);
  SmallVector<Stored> sources;
  for (const Event *write : writes[load.datum]) {
    if (bytes == 0 || write->value.getDivisor() % bytes != 0 ||
        address.getDivisor() % bytes != 0)
      return;
    for (unsigned part = 0; part != trace.getAccess(*write).parts; ++part)
      if (mayCoincide(read, address, {write, part}))
        sources.push_back({write, part});
  }
  if (address.isConstant() && addSharedTicket(read, load, sources))
    return;
  addBound(read, load, sources);
  if (address.isConstant() && !sources.empty())
    addFinalCount(read, load, sources);
}

/// A bound may serve those of later reads, as a count serves the ticket that is
/// drawn for it.
void ContentFinder::run() {
  std::vector<size_t> spent(writes.size());
  for (Event &event : trace.events) {
    if (event.kind != Event::Kind::Access)
      continue;
    if (isResource(trace.getObject(event).space))
      addShares(event);
    const Access &access = trace.getAccess(event);
    if (!trace.survey.data.holdsIndices(access.object))
      continue;
    for (Expr result : event.results) {
      const Symbol *load = result.getSymbol();
      size_t before = trace.getWork();
      if (!load || load->kind != Symbol::Kind::Load ||
          spent[access.object] > budget::contents)
        continue;
      if (drawsTicket(access) && trace.survey.data.isIndex(event.node + 1))
        addTicket(trace, event, writes[access.object]);
      else if (!access.writes() && !access.isCooperative() &&
               trace.getObject(event).space == Space::Workgroup)
        addRead(event, *load);
      spent[access.object] += trace.getWork() - before;
    }
  }
}

void engine::boundContents(Trace &trace) {
  auto holdsIndices = [&](ObjectId object) {
    return trace.survey.data.holdsIndices(object);
  };
  if (llvm::any_of(llvm::seq<ObjectId>(trace.histories.size()), holdsIndices) &&
      trace.isWholeWorkgroup() && trace.isComplete && trace.hasAllEchoes &&
      !isTimed(trace.program))
    ContentFinder(trace).run();
}
