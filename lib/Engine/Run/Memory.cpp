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
         (trace.hasValues || survey.isFollowed(object));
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
  while (true) {
    if (!cell || cell->version < contents.forgotten)
      cell = contents.background;
    if (!cell || alternatives.size() == budget::alternatives)
      return std::nullopt;
    if (lanes.contains(cell->guard.mask, guard.mask) &&
        trace.guards.implies(guard, cell->guard.facts))
      break;
    if (cell == contents.background)
      return std::nullopt;
    alternatives.push_back(cell);
    cell = cell->older;
  }
  Expr value = cell->value;
  for (const Cell *newer : llvm::reverse(alternatives)) {
    Guard outer = {guard.mask, getCommonFacts(guard.facts, newer->guard.facts)};
    value = algebra.choose(trace.guards.getCondition(newer->guard, outer),
                           newer->value, value);
  }
  return value;
}

/// Ties a read of a buffer that never changes to the terms for its numbers.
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
  if (hasCells(access.object) && address.isConcrete() && !access.isAtomic()) {
    Range range = lanes.getRange(address.rest, event.guard.mask);
    std::optional<Expr> size = trace.sizes[access.object];
    if (range.isPoint() && range.low >= 0 && size && size->isConstant() &&
        range.low < size->rest.offset)
      if (std::optional<Expr> value =
              findStored(contents, range.low, event.guard))
        return *value;
  }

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
  bool hasTerms = survey.data.isIndex(id) && width == 8 * access.partBytes &&
                  survey.data.findTerm(Formula::Kind::Highest, access.object,
                                       access.member);
  bool isTicket = survey.data.isIndex(id) && drawsTicket(access);
  int64_t typical = hasTerms || isTicket ? policy::typicalSize : 0;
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
  if (access.isAtomic())
    return algebra.makeSymbol(Symbol::Kind::Load, access.object, operands,
                              range, own, typical);
  uint32_t firstNew =
      event.iteration ? event.iteration->counter.getSymbol()->id : 0;
  uint32_t nextId = algebra.getNextId();
  Expr value = algebra.getSymbol(Symbol::Kind::Load, access.object, operands,
                                 range, own, typical);
  const Symbol &symbol = *value.getSymbol();
  if (hasTerms && !survey.isWritten(access.object))
    addContents(trace, access, symbol);
  symbol.isSharedLoad = own.level != Level::Lane;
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

/// A test of the host's values that chooses between two forms of an address.
std::optional<Expr> Interpreter::findMode(const Node &node, Guard guard) {
  for (NodeId index :
       AccessOperands(node, program.getAccess(node)).getAddress())
    for (const Term &term :
         trace.guards.refine(guard, values[index]).getTerms())
      if (const Symbol &choice = *term.symbol;
          choice.kind == Symbol::Kind::Choice &&
          choice.traits.level != Level::Dispatch &&
          choice.operands[0].getTraits().level == Level::Dispatch &&
          Algebra::getLiteral(choice.operands[0]).first)
        return choice.operands[0];
  return std::nullopt;
}

void Interpreter::runAccess(NodeId id, Guard guard, unsigned modes) {
  const Node &node = program[id];
  const Access &access = program.getAccess(node);
  // Each form of the address has a proof of its own.
  if (!access.reads() && isResource(program.objects[access.object].space) &&
      modes != budget::modes) {
    if (std::optional<Expr> mode = findMode(node, guard)) {
      for (Expr test : {*mode, algebra.negate(*mode)})
        if (Guard side = trace.guards.assume(guard, test); !side.isEmpty())
          runAccess(id, side, modes + 1);
      return;
    }
  }
  size_t count = trace.hasValues || hasCells(access.object) ||
                         survey.data.hasTickets(access.object)
                     ? node.operands.size()
                     : 3 * access.indices.size();
  auto *operands = algebra.allocator.Allocate<Expr>(count);
  for (size_t index = 0; index != count; ++index)
    new (operands + index)
        Expr(trace.guards.refine(guard, values[node.operands[index]]));
  // Only the size of a bound buffer keeps its indices from wrapping.
  if (program.objects[access.object].space == Space::Image ||
      survey.isBehindPointer(access.object))
    for (auto [position, form] : llvm::enumerate(access.indices))
      if (program[node.operands[3 * position]].width == 32)
        operands[3 * position] =
            read(operands[3 * position], 32, form.isSigned, guard);
  Event &event = record(Event::Kind::Access, id, guard);
  event.operands = {operands, count};
  event.value = trace.getAddress(event, Reading::Plain);
  steps += count;

  SmallVector<Expr, 4> results;
  for (NodeId part = id + 1; program[part].opcode == Opcode::Part; ++part)
    if (isNeeded(part))
      results.push_back(values[part] = load(event, part));
  if (trace.hasValues || (drawsTicket(access) && survey.data.isIndex(id + 1)))
    event.results = keep(results);
  if (access.writes()) {
    trace.histories[access.object].push_back(trace.events.size() - 1);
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
