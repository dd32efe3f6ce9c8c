//===- IndexOverflow.cpp - Addresses that need more than 32 bits ----------===//
//
// A value overflows if it fits neither a signed nor an unsigned number. A hash
// is masked before it becomes an index, and so never comes here.
//
//===----------------------------------------------------------------------===//

#include "Engine/Policy.h"
#include "Inquiry.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

/// Whether the source computes `id` in 32 bits on any target. A global id is an
/// `index`, although it is read as plain arithmetic on positions.
static bool isSurelyNarrow(const Program &program, NodeId id) {
  const Node &node = program[id];
  return !node.isIndex &&
         llvm::is_contained(
             {Opcode::Add, Opcode::Sub, Opcode::Mul, Opcode::Shl},
             node.opcode) &&
         llvm::none_of(node.operands, [&](NodeId operand) {
           return program[operand].opcode == Opcode::Position;
         });
}

static void checkWidth(Inquiry &inquiry, const Event &event, NodeId node,
                       Expr value, int64_t largest, Goal goal) {
  // What nobody stated is not held against the kernel.
  if (value.getTypical() <= largest || inquiry.program[node].width != 32 ||
      value.dependsOn(~(FromRange | FromGroup | FromCounter)))
    return;
  // A hash may also be tested once it has wrapped.
  bool isTested = false;
  walkSymbols(getConditions(event.guard.facts), [&](const Symbol &symbol) {
    isTested |= symbol.kind == Symbol::Kind::Wrapped &&
                symbol.operands.front() == value &&
                value.getMagnitude() > policy::largestStride;
    return symbol.isFunction();
  });
  if (isTested)
    return;
  Algebra &algebra = inquiry.algebra;
  Expr above = value.plus(-largest - 1);
  Expr below = algebra.subtract(-int64_t(UINT32_MAX) - 1, value);
  Expr overflows =
      algebra.either(algebra.atLeastZero(above), algebra.atLeastZero(below));
  if (inquiry.trace.guards.assume(event.guard, overflows).isEmpty() ||
      inquiry.isSettled(event.node))
    return;
  unsigned lane = 0;
  auto test = [&](Scenario &scenario) {
    for (auto [count, id] :
         llvm::zip_equal(inquiry.trace.dispatch.groups, scenario.getGroup()))
      if (!count && id != 0)
        return Truth::No;
    return inquiry.findLane(scenario, event, overflows, lane);
  };
  std::optional<Example> example =
      inquiry.findExample(event.node, {{&event}, test, {above, below}});
  if (!example)
    return;
  // A constant has no place of its own.
  NodeId place = event.node;
  if (isLeaf(inquiry.program[place].opcode))
    while (!llvm::is_contained(inquiry.program[place].operands, event.node) ||
           !readsHighBits(inquiry.program, inquiry.program[place]))
      ++place;
  Witness witness = {Witness::Kind::IndexOverflow,
                     {makeParty(example->scenario, place, lane)}};
  witness.number = example->scenario.evaluate(value, lane).number;
  witness.limit = largest;
  witness.restsOnIndexWidth = !isSurelyNarrow(inquiry.program, node);
  if (event.kind == Event::Kind::Access)
    witness.variable =
        getVariable(inquiry.program, inquiry.trace.getAccess(event));
  inquiry.report({place, std::move(witness), goal, {Gap::Reason::WideIndex}},
                 *example);
}

void engine::findIndexOverflow(Inquiry &inquiry) {
  Trace &trace = inquiry.trace;
  for (const Event &event : trace.getEvents(Event::Kind::WideIndex))
    checkWidth(inquiry, event, event.node, event.value,
               event.operands.front().rest.offset, {Property::BufferBounds});
  for (const Event &event : trace.getEvents(Event::Kind::Access)) {
    const Access &access = trace.getAccess(event);
    for (size_t position = 0; position != access.indices.size(); ++position) {
      Expr index = event.operands[3 * position];
      // The trace has already wrapped the offset from a device address.
      if (const Symbol *symbol = index.getSymbol();
          symbol && symbol->kind == Symbol::Kind::Wrapped &&
          trace.getObject(event).address)
        index = symbol->operands.front();
      if (index.getTypical() > INT32_MAX)
        checkWidth(
            inquiry, event, inquiry.program[event.node].operands[3 * position],
            index, trace.getLargestIndex(event, position),
            {getBoundsProperty(trace.getObject(event).space), access.object});
    }
  }
}
