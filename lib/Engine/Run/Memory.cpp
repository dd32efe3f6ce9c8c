//===- Memory.cpp - Reading and writing objects ---------------------------===//
//
// Private memory keeps its values where addresses are constant, as they are in
// an unrolled loop. Any other read gives a symbol that names the address and
// the writes before it, which a witness can look up.
//
//===----------------------------------------------------------------------===//

#include "Engine/Budgets.h"
#include "Engine/Policy.h"
#include "Interpreter.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

bool Interpreter::hasCells(ObjectId object) const {
  return program.objects[object].space == Space::Private &&
         survey.getPartBytes(object) != 0 &&
         (trace.hasValues || survey.slice.follows(object));
}

void Interpreter::forget(ObjectId object) {
  Contents &contents = memory[object];
  contents.forgotten = contents.version = ++lastVersion;
  contents.background = nullptr;
}

void Interpreter::forgetHistory(ObjectId object, NodeId node, Guard guard) {
  forget(object);
  memory[object].table.reset();
  trace.histories[object].push_back(trace.events.size());
  record(Event::Kind::Forget, node, guard);
}

std::optional<Expr> Interpreter::findStored(const Contents &contents,
                                            int64_t address, Guard guard) {
  SmallVector<const Cell *, budget::alternatives> alternatives;
  const Cell *cell = contents.cells.lookup(address);
  auto getCondition = [&](const Cell &stored) {
    Guard outer = {guard.mask, getCommonFacts(guard.facts, stored.guard.facts)};
    return trace.guards.getCondition(stored.guard, outer);
  };
  // Those who have met none of the newer writes.
  Guard others = guard;
  while (true) {
    if (!cell || cell->version < contents.forgotten)
      cell = contents.background;
    if (!cell || alternatives.size() == budget::alternatives)
      return std::nullopt;
    if (lanes.contains(cell->guard.mask, others.mask) &&
        trace.guards.implies(others, cell->guard.facts))
      break;
    if (cell == contents.background)
      return std::nullopt;
    alternatives.push_back(cell);
    others = trace.guards.assume(others, algebra.negate(getCondition(*cell)));
    if (others.isEmpty()) {
      alternatives.pop_back();
      break;
    }
    cell = cell->older;
  }
  Expr value = cell->value;
  for (const Cell *newer : llvm::reverse(alternatives))
    value = algebra.choose(getCondition(*newer), newer->value, value);
  return value;
}

/// If the host chooses the index of `event` among the few cells of a private
/// object: each cell, with the test under which it is meant.
SmallVector<std::pair<int64_t, Expr>>
Interpreter::getChosenCells(const Event &event) {
  const Access &access = trace.getAccess(event);
  if (!mayAssume() || access.indices.size() != 1 || access.parts != 1)
    return {};
  Expr index = event.operands[0], stride = event.operands[2];
  Expr extent = trace.getExtent(event, 0).value_or(0);
  if (!index.sum || index.dependsOn(~FromHost) ||
      index.getTraits().level != Level::Dispatch || !stride.isConstant() ||
      !extent.isConstant() || extent.rest.offset > budget::chosenCells)
    return {};
  assume(algebra.multiply(index, -1), event.guard);
  assume(index.plus(1 - extent.rest.offset), event.guard);
  SmallVector<std::pair<int64_t, Expr>> cells;
  for (int64_t number = 0; number != extent.rest.offset; ++number)
    cells.emplace_back(access.offsetBytes + number * stride.rest.offset,
                       algebra.isZero(index.plus(-number)));
  return cells;
}

/// What was stored at `address` of a private object, if that is known.
std::optional<Expr> Interpreter::loadCell(const Event &event, Expr address) {
  ObjectId object = trace.getAccess(event).object;
  auto find = [&](int64_t cell) {
    return findStored(memory[object], cell, event.guard);
  };
  if (!address.isConcrete()) {
    std::optional<Expr> value;
    auto chosen = getChosenCells(event);
    for (auto [cell, isMeant] : llvm::reverse(chosen)) {
      std::optional<Expr> stored = find(cell);
      if (!stored)
        return std::nullopt;
      value = algebra.choose(isMeant, *stored, value.value_or(*stored));
    }
    return value;
  }
  Range range = lanes.getRange(address.rest, event.guard.mask);
  Expr size = trace.sizes[object].value_or(0);
  if (range.low < 0 || !size.isConstant() || range.high >= size.rest.offset)
    return std::nullopt;
  if (range.isPoint())
    return find(range.low);
  // Each lane may look up its own number in a table.
  std::vector<int64_t> numbers(lanes.size());
  for (auto [lane, number] : llvm::enumerate(numbers)) {
    std::optional<Expr> stored =
        event.guard.mask[lane] ? find(address.rest[lane]) : 0;
    if (!stored || !stored->isConcrete())
      return std::nullopt;
    number = stored->rest[lane];
  }
  return lanes.generate([&](unsigned lane) { return numbers[lane]; });
}

/// Ties a read of memory that never changes to the terms for its numbers.
static void addContents(Trace &trace, const Access &access,
                        const Symbol &load) {
  using Kind = Formula::Kind;
  auto get = [&](Kind kind) {
    return *trace.getTerm(kind, access.object, access.member);
  };
  Algebra &algebra = trace.algebra;
  load.distinct = get(Kind::Distinct).getSymbol();
  algebra.addAxiom(load, algebra.subtract(get(Kind::Highest), load.expr));
  if (!access.isMemberSigned)
    return;
  load.lowest = get(Kind::Lowest).getSymbol();
  algebra.addAxiom(load, algebra.subtract(load.expr, load.lowest->expr));
}

Expr Interpreter::load(const Event &event, NodeId id) {
  unsigned part = program[id].datum, width = program[id].width;
  const Access &access = trace.getAccess(event);
  const Contents &contents = memory[access.object];
  Expr address = event.value.plus(int64_t(part) * access.partBytes);
  if (hasCells(access.object) && !access.isAtomic())
    if (std::optional<Expr> value = loadCell(event, address))
      return *value;
  // An unrolled loop may walk an array of the host's values.
  if (address.isConstant())
    for (auto [offset, host] : trace.getObject(event).members)
      if (offset == address.rest.offset &&
          program.hostValues[host].width == width)
        return getHostValue(host);

  Space space = trace.getObject(event).space;
  bool isLocal = space == Space::Private || space == Space::Workgroup;
  Traits own = {Level::Dispatch, isLocal ? FromLocal : FromData};
  // With counting barriers, two lanes may make one read at different times.
  if (space == Space::Private || access.isAtomic() || access.isCooperative() ||
      (survey.hasCountingBarriers && survey.mayChange(access.object)))
    own.level = Level::Lane;
  else if (isLocal || survey.isWritten(access.object))
    own.level = Level::Workgroup;
  if (access.isAtomic())
    own.sources |= FromAtomic;
  if (own.level != Level::Dispatch && contents.version != 0)
    own.birth = algebra.getNextId();
  std::array<Expr, 4> operands = {
      address, access.partBytes,
      static_cast<int64_t>(trace.histories[access.object].size()),
      contents.version};
  bool hasTerms = (survey.data.isUnchanged(event.node) ||
                   (drawsTicket(access) && survey.data.isIndex(id))) &&
                  width == 8 * access.partBytes &&
                  survey.data.findTerm(Formula::Kind::Highest, access.object,
                                       access.member);
  bool isHandedOn = drawsTicket(access)
                        ? survey.data.isIndex(id)
                        : space == Space::Workgroup &&
                              survey.data.holdsIndices(access.object);
  int64_t typical = hasTerms || isHandedOn ? policy::typicalSize : 0;
  LaneRange range =
      Algebra::getRangeOfWidth(width, hasTerms && access.isMemberSigned);
  auto isWithinObject = [&] {
    std::optional<Expr> size = trace.sizes[access.object];
    return size && trace.prover.provesAtMost(0, address, event.guard) &&
           trace.prover.provesAtMost(address.plus(1), *size, event.guard);
  };
  if (std::optional<Range> table = contents.table;
      table && hasCells(access.object) && table->low <= table->high &&
      isWithinObject()) {
    own.level = Level::Workgroup;
    if (table->low >= 0 && table->high <= range.high.offset)
      range = {trace.getObject(event).isZeroed ? 0 : table->low, table->high};
  }
  bool hasContents = hasTerms && survey.data.isUnchanged(event.node);
  if (access.isAtomic() && !hasContents)
    return algebra.makeSymbol(Symbol::Kind::Load, access.object, operands,
                              range, own, typical);
  uint32_t firstNew =
      event.iteration ? event.iteration->counter.getSymbol()->id : 0;
  uint32_t nextId = algebra.getNextId();
  Expr value = algebra.getSymbol(Symbol::Kind::Load, access.object, operands,
                                 range, own, typical);
  const Symbol &symbol = *value.getSymbol();
  if (hasContents)
    addContents(trace, access, symbol);
  for (auto [offset, integer, isWhole, isConverted] :
       trace.getObject(event).floats)
    if (address == offset && width == 32)
      floats.addHostFloat(value, getHostValue(integer), getHostValue(isWhole),
                          isConverted);
  symbol.isSharedLoad = own.level != Level::Lane;
  // No proof rests on a value that only a witness needs.
  if (!trace.hasValues && !survey.slice.getCore()[id])
    return value;
  bool isRepeated = symbol.id < nextId || symbol.traits.birth < firstNew;
  if (isRepeated)
    trace.repeatedReads.set(event.node);
  if (isRepeated || symbol.traits.level != Level::Lane ||
      (symbol.isSharedLoad && mayCompareLanes))
    trace.sharedReads.set(event.node);
  return value;
}

void Interpreter::store(const Event &event) {
  const Access &access = trace.getAccess(event);
  Contents &contents = memory[access.object];
  contents.version = ++lastVersion;
  if (isReset(program, program[event.node]))
    contents.lastReset = trace.events.size();
  if (!hasCells(access.object))
    return;
  if (!event.value.isConstant() || !(event.guard.hasUniformFacts()) ||
      event.guard.mask != 1 || access.isAtomic())
    contents.table.reset();
  for (Expr value : event.operands.drop_front(3 * access.indices.size())) {
    if (value.isConstant() && contents.table)
      contents.table = {std::min(contents.table->low, value.rest.offset),
                        std::max(contents.table->high, value.rest.offset)};
    else if (!isReset(program, program[event.node]))
      contents.table.reset();
  }

  Range range = algebra.getRange(event.value, event.guard.mask);
  bool isFill = access.indices.empty() && event.operands.size() == 1 &&
                trace.sizes[access.object] ==
                    Expr(int64_t(access.parts) * access.partBytes);
  if (!range.isPoint() && !access.isAtomic()) {
    auto chosen = getChosenCells(event);
    for (auto [address, isMeant] : chosen)
      if (Guard guard = trace.guards.assume(event.guard, isMeant);
          !guard.isEmpty())
        contents.cells[address] = new (algebra.allocator)
            Cell{guard, trace.getStored(event, 0), contents.version,
                 contents.cells.lookup(address)};
    if (!chosen.empty())
      return;
  }
  if (isFill || !range.isPoint() || access.isAtomic() ||
      access.parts > budget::cellsWritten) {
    forget(access.object);
    if (isFill && !access.isAtomic())
      contents.background = new (algebra.allocator)
          Cell{event.guard, event.operands.front(), contents.version, nullptr};
    return;
  }
  for (unsigned part = 0; part != access.parts; ++part) {
    const Cell *&cell =
        contents.cells[range.low + int64_t(part) * access.partBytes];
    const Cell *older = cell && cell->guard == event.guard ? cell->older : cell;
    cell = new (algebra.allocator) Cell{
        event.guard, trace.getStored(event, part), contents.version, older};
  }
}

/// Whether the host alone settles which side `choice` takes. The value with
/// which a loop has ended is left whole if a read uses it or `guard` tests it.
static bool isMode(const Symbol &choice, const Access &access, Guard guard) {
  Expr condition = choice.operands[0];
  const Symbol *test = Algebra::getLiteral(condition).first;
  if (!test || !condition.isOfHost())
    return false;
  return !test->isLoopTest ||
         (access.writes() &&
          llvm::none_of(getConditions(guard.facts),
                        [&](Expr fact) { return mentions(fact, choice); }));
}

/// A test of the host's values that chooses between two forms of an address.
std::optional<Expr> Interpreter::findMode(const Node &node, Guard guard) {
  std::optional<Expr> mode;
  for (NodeId index :
       AccessOperands(node, program.getAccess(node)).getAddress()) {
    Expr value = trace.guards.refine(guard, values[index]);
    if (!value.dependsOn(FromHost))
      continue;
    walkSymbols(value, [&](const Symbol &symbol) {
      if (!mode && symbol.kind == Symbol::Kind::Choice &&
          isMode(symbol, program.getAccess(node), guard))
        mode = symbol.operands[0];
      return symbol.kind == Symbol::Kind::Product;
    });
  }
  return mode;
}

/// Each form of an address has a proof of its own, and so an event of its own.
void Interpreter::runAccessInModes(NodeId id, Guard guard, unsigned &splits) {
  const Node &node = program[id];
  const Access &access = program.getAccess(node);
  Space space = program.objects[access.object].space;
  std::optional<Expr> mode;
  if (splits != 0 && !access.isAtomic() && !access.isCooperative() &&
      !access.isAsynchronous() &&
      (isResource(space) || space == Space::Workgroup))
    mode = findMode(node, guard);
  Guard taken = mode ? trace.guards.assume(guard, *mode) : guard;
  Guard other =
      mode ? trace.guards.assume(guard, algebra.negate(*mode)) : guard;
  if (taken == other || taken.isEmpty() || other.isEmpty())
    return runAccess(id, guard);
  --splits;
  runAccessInModes(id, taken, splits);
  SmallVector<Expr, 4> results;
  for (NodeId part = id + 1; program[part].opcode == Opcode::Part; ++part)
    results.push_back(values[part]);
  runAccessInModes(id, other, splits);
  for (auto [value, result] :
       llvm::zip(llvm::MutableArrayRef(values).drop_front(id + 1), results))
    value = algebra.choose(*mode, result, value);
}

void Interpreter::runAccess(NodeId id, Guard guard) {
  const Node &node = program[id];
  const Access &access = program.getAccess(node);
  size_t count = trace.hasValues || survey.slice.follows(access.object) ||
                         survey.data.holdsIndices(access.object)
                     ? node.operands.size()
                     : 3 * access.indices.size();
  auto *operands = algebra.allocator.Allocate<Expr>(count);
  for (size_t index = 0; index != count; ++index)
    new (operands + index)
        Expr(trace.guards.refine(guard, values[node.operands[index]]));
  for (size_t position = 0; position != access.indices.size(); ++position)
    operands[3 * position] = trace.guards.unclamp(
        guard,
        trace.respell(operands[3 * position],
                      program[node.operands[3 * position]].width, guard));
  // Only the size of a bound buffer keeps its indices from wrapping.
  if (program.objects[access.object].space == Space::Image ||
      survey.isBehindPointer(access.object))
    for (auto [position, form] : llvm::enumerate(access.indices))
      if (NodeId index = node.operands[3 * position];
          program[index].width == 32)
        operands[3 * position] =
            readOperand(index, operands[3 * position], form.isSigned, guard);
  // A load or a store may record premises, which moves the events.
  size_t position = trace.events.size();
  Event event = record(Event::Kind::Access, id, guard);
  event.operands = {operands, count};
  event.value = trace.getAddress(event, Reading::Plain);
  trace.events[position] = event;
  steps += count;

  SmallVector<Expr, 4> results;
  for (NodeId part = id + 1; program[part].opcode == Opcode::Part; ++part)
    if (isNeeded(part))
      results.push_back(values[part] = load(event, part));
  trace.events[position].results = keep(results);
  if (access.writes()) {
    trace.histories[access.object].push_back(position);
    store(event);
  }
}

void Interpreter::runSync(NodeId id, Guard guard) {
  SmallVector<Expr, 4> operands = getOperands(program[id]);
  for (Expr &operand : operands)
    operand = trace.guards.refine(guard, operand);
  record(Event::Kind::Sync, id, guard, operands[0]).operands =
      keep(operands[1]);
  // A write that the trace has yet to reach may be what is waited for.
  if (program.syncs[program[id].datum].waits())
    for (ObjectId object = 0; object != program.objects.size(); ++object)
      if (survey.mayChange(object))
        forgetHistory(object, id, guard);
}

void Interpreter::runUnread(NodeId id, Guard guard) {
  const program::Unread &code = program.unread[program[id].datum];
  Event &event = record(Event::Kind::Unread, id, guard);
  if (trace.hasValues)
    event.operands = keep(getOperands(program[id]));
  steps += program.objects.size();
  for (auto [index, object] : llvm::enumerate(program.objects))
    if (object.space == Space::Private ? code.touchesPrivate
                                       : code.touches.contains(object.space))
      forgetHistory(index, id, guard);
}
