//===- IndexOverflow.cpp - Addresses that need more than 32 bits ----------===//
//
// A value overflows if it fits neither a signed nor an unsigned number. A hash
// is masked before it becomes an index, and so never comes here.
//
//===----------------------------------------------------------------------===//

#include "Inquiry.h"
#include "llvm/Support/FormatVariadic.h"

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

static void check(Inquiry &inquiry, const Event &event, NodeId node, Expr value,
                  int64_t largest, Property property, const Twine &purpose) {
  // What nobody stated is not held against the kernel.
  if (value.getTypical() <= largest || inquiry.program[node].width != 32 ||
      value.dependsOn(~(FromRange | FromGroup | FromCounter)))
    return;
  // A hash may also be tested once it has wrapped.
  bool isTested = false;
  walkSymbols(getConditions(event.guard.facts), [&](const Symbol &symbol) {
    isTested |= symbol.kind == Symbol::Kind::Wrapped &&
                symbol.operands.front() == value &&
                value.getMagnitude() > largestStride;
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
  std::optional<Witness> witness =
      inquiry.findWitness(event.node, {{&event}, test, {above, below}});
  if (!witness)
    return;
  Inquiry::Finding finding = {
      event.node,
      llvm::formatv(
          "{0} computes {1} for {2}, which does not fit in 32 bits{3}",
          formatInvocation(witness->scenario, lane),
          witness->scenario.evaluate(value, lane).number, purpose.str(),
          largest == INT32_MAX ? " with a sign" : ""),
      property};
  finding.restsOnIndexWidth = !isSurelyNarrow(inquiry.program, node);
  inquiry.report(std::move(finding), *witness);
}

void engine::findIndexOverflow(Inquiry &inquiry) {
  for (const Event &event : inquiry.getEvents(Event::Kind::WideIndex))
    check(inquiry, event, event.node, event.value,
          event.operands.front().rest.offset, Property::BufferBounds,
          "an 'index'");
  Trace &trace = inquiry.trace;
  for (const Event &event : inquiry.getEvents(Event::Kind::Access))
    for (size_t position = 0, count = trace.getAccess(event).indices.size();
         position != count; ++position)
      if (Expr index = event.operands[3 * position];
          index.getTypical() > INT32_MAX)
        check(inquiry, event,
              inquiry.program[event.node].operands[3 * position], index,
              trace.getLargestIndex(event, position),
              getBoundsProperty(trace.getObject(event).space),
              "an index into " + formatObject(trace.getObject(event)));
}
