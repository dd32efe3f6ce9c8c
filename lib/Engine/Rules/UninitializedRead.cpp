//===- UninitializedRead.cpp - Values that nothing has written ------------===//
//
// Reading such a value is harmless as long as it is dropped. It is a fault once
// it reaches a store to a buffer, an address or a branch.
//
//===----------------------------------------------------------------------===//

#include "Engine/Budgets.h"
#include "Engine/Policy.h"
#include "Engine/Refute/Flow.h"
#include "UncoveredReads.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/Sequence.h"

#include <numeric>

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

constexpr Goal initialization = {Property::Initialization};

static bool isUnwritten(const Program &program, NodeId value) {
  return program[value].opcode == Opcode::Undefined &&
         program[value].datum >= 0;
}

/// Whether a variable that became a value may be read before it is written.
static bool hasUnwrittenVariable(const Program &program) {
  return llvm::any_of(program.nodes, [&](const Node &node) {
    return !isReset(program, node) &&
           llvm::any_of(node.operands, [&](NodeId operand) {
             return isUnwritten(program, operand);
           });
  });
}

/// Whether the host alone leads `load` past an object that the kernel writes.
/// A condition forbids that, and the cells within may all be written.
static bool isLedOutside(Scenario &scenario, const Symbol &load,
                         unsigned lane) {
  Trace &trace = scenario.getTrace();
  auto isWrite = [&](uint32_t index) {
    return !isReset(trace.program, trace.program[trace.events[index].node]);
  };
  return scenario.liesOutside(load, lane) &&
         llvm::any_of(trace.histories[load.datum], isWrite);
}

/// The part of `garbage` that surely was not written in `scenario`.
static Garbage
keepUnwritten(Scenario &scenario, const Garbage &garbage,
              const llvm::MapVector<const Symbol *, const Event *> &readOf) {
  Trace &trace = scenario.getTrace();
  Garbage unwritten = garbage;
  // What else the scenario is asked is no part of the witness.
  Scenario copy = scenario;
  size_t lastWork = trace.getWork() + budget::unwrittenReads;
  for (auto [load, read] : readOf) {
    Mask lanes = garbage.symbols.lookup(load);
    auto isUnwritten = [&, load = load, read = read](unsigned lane) {
      return lanes[lane] && copy.runs(*read, lane) > Truth::Unknown &&
             copy.findWriter(*load, lane).truth == Truth::No &&
             !copy.isOutOfBounds(*read, lane) &&
             !isLedOutside(copy, *load, lane);
    };
    std::vector<bool> isBad(trace.algebra.lanes.size());
    for (unsigned lane = 0; lane != isBad.size() && trace.getWork() < lastWork;
         ++lane)
      isBad[lane] = isUnwritten(lane);
    if (llvm::is_contained(isBad, true))
      unwritten.symbols[load] = trace.algebra.lanes.generate(
          [&](unsigned lane) { return isBad[lane]; });
    else
      unwritten.symbols.erase(load);
  }
  return unwritten;
}

namespace {
/// Follows the values that may be unwritten to their uses.
class UseCheck {
public:
  UseCheck(Inquiry &inquiry, ArrayRef<UncoveredRead> reads);
  void run();

private:
  Arrival findDoubt(const Symbol *symbol = nullptr, int64_t number = 0);
  bool limitCases();
  bool limitReads();
  NodeId getNode(const Symbol *source) const;
  const program::Object &getObject(const Symbol &source) const;
  void report(const Arrival &arrival, Example &example, Gap gap);

  Inquiry &inquiry;
  const Program &program;
  Trace &trace;
  ArrayRef<UncoveredRead> reads;
  Garbage garbage;
  llvm::MapVector<const Symbol *, const Event *> readOf;
  /// The guards whose edges are worth a try.
  SmallVector<Guard, 0> hints;
};
} // namespace

UseCheck::UseCheck(Inquiry &inquiry, ArrayRef<UncoveredRead> reads)
    : inquiry(inquiry), program(inquiry.program), trace(inquiry.trace),
      reads(reads) {
  garbage.isOnlyIfUnwritten = true;
  llvm::BitVector isSuspect(program.objects.size());
  for (const auto &[read, lanes, limits] : reads) {
    isSuspect.set(trace.getAccess(*read).object);
    for (Expr result : read->results) {
      const Symbol *load = result.getSymbol();
      if (!load || load->kind != Symbol::Kind::Load ||
          load->datum != trace.getAccess(*read).object)
        continue;
      garbage.symbols[load] =
          inquiry.algebra.lanes.unite(garbage.symbols.lookup(load), lanes);
      readOf.try_emplace(load, read);
    }
  }
  for (NodeId id = 0; id != program.nodes.size(); ++id)
    if (isUnwritten(program, id))
      garbage.symbols[trace.getUndefined(id).getSymbol()] = 1;
  for (const Event &event : trace.events)
    if (event.kind == Event::Kind::Access && event.guard.facts &&
        isSuspect[trace.getAccess(event).object])
      hints.push_back(event.guard);
    else if (event.kind == Event::Kind::Use && !event.operands.empty() &&
             program[event.node].opcode == Opcode::If && reads.empty())
      hints.push_back(trace.guards.assume({}, event.operands[0]));
}

/// An arrival that cannot be ruled out, while `symbol` is `number`.
Arrival UseCheck::findDoubt(const Symbol *symbol, int64_t number) {
  Scenario anyCase(trace, Scenario::Sizes::Unknown);
  if (symbol)
    anyCase.set(*symbol, number);
  return findArrival(anyCase, garbage, Truth::Unknown);
}

/// A `switch` over a mode or a workgroup id may write a variable in each of its
/// cases. Asks the host to keep to those, and returns whether that is enough.
bool UseCheck::limitCases() {
  llvm::SmallSetVector<const Symbol *, 2> selectors;
  for (const Event &branch : trace.getEvents(Event::Kind::Use)) {
    if (program[branch.node].opcode != Opcode::If ||
        selectors.size() == budget::modes)
      continue;
    const Symbol *test = Algebra::getLiteral(branch.operands[0]).first;
    if (test && test->kind == Symbol::Kind::IsZero &&
        test->operands[0].isUniform())
      if (const Symbol *selector = Expr(test->operands[0].sum, 0).getSymbol();
          selector && selector->expr.dependsOn(FromHost | FromGroup) &&
          (selector->kind == Symbol::Kind::Host ||
           (selector->kind == Symbol::Kind::Group &&
            !selector->operands[0].isConstant())))
        selectors.insert(selector);
  }
  for (const Symbol *selector : selectors) {
    int64_t cases = 0;
    while (cases != budget::enumeratedCases &&
           findDoubt(selector, cases).truth == Truth::No)
      ++cases;
    if (cases <= policy::leastOrdinarySize || cases == budget::enumeratedCases)
      continue;
    Expr count = selector->kind == Symbol::Kind::Group ? selector->operands[0]
                                                       : selector->expr.plus(1);
    Limits limits = {{count.plus(-cases)}};
    if (selector->range.low.offset < 0)
      limits.excesses.push_back(trace.algebra.multiply(selector->expr, -1));
    inquiry.addLimits(initialization,
                      {Event::Kind::Use, findDoubt().use->node, {}}, limits);
    return true;
  }
  return false;
}

/// Asks the host to keep each read within the part that was filled, and returns
/// whether that is enough.
bool UseCheck::limitReads() {
  if (hasUnwrittenVariable(program) ||
      !llvm::all_of(reads, [](const UncoveredRead &read) {
        return read.limits.has_value();
      }))
    return false;
  for (const UncoveredRead &read : reads)
    inquiry.addLimits(initialization, *read.event, *read.limits);
  return true;
}

NodeId UseCheck::getNode(const Symbol *source) const {
  const Event *read = readOf.lookup(source);
  return read ? read->node : source ? source->datum : noNode;
}

const program::Object &UseCheck::getObject(const Symbol &source) const {
  return program
      .objects[source.kind == Symbol::Kind::Load ? source.datum
                                                 : program[source.datum].datum];
}

void UseCheck::report(const Arrival &arrival, Example &example, Gap gap) {
  const Event *read = readOf.lookup(arrival.source);
  NodeId use = arrival.use->node, node = getNode(arrival.source);
  const program::Object &object = getObject(*arrival.source);
  Witness witness = {Witness::Kind::Uninitialized};
  witness.variable = getVariable(object);
  // A variable that became a value may have no read with a place of its own.
  if (program[node].origin.place == 0 ||
      program[node].origin == object.origin) {
    node = use;
    witness.kind = Witness::Kind::UnwrittenValue;
    if (!object.name.empty())
      witness.hints = {{Hint::Kind::Declaration, object.origin}};
  } else {
    // A variable of several scalars may have been written in part.
    if (read)
      setElement(witness, example.scenario, *read, arrival.sourceLane,
                 arrival.source->operands[0].rest.offset -
                     read->value.rest.offset);
    else
      witness.element.emplace();
    if (witness.element && witness.element->empty() &&
        (read ? inquiry.trace.getAccess(*read).parts > 1
              : program[object.bytes].datum * 8 >
                    std::max<int>(program[node].width, 32))) {
      witness.kind = Witness::Kind::UnwrittenValue;
      witness.element.reset();
    }
    Hint::Kind kind = program[use].opcode == Opcode::If
                          ? Hint::Kind::ReachesBranch
                      : arrival.isInAddress ? Hint::Kind::ReachesAddress
                                            : Hint::Kind::ReachesStore;
    witness.hints = {inquiry.makeHint(kind, use)};
  }
  witness.parties = {makeParty(example.scenario, node, arrival.sourceLane,
                               Party::Action::Read)};
  inquiry.report({node, std::move(witness), initialization, std::move(gap),
                  inquiry.influences.defaults.ofExecution(use) |
                      inquiry.influences.sizeDefaults},
                 example);
}

void UseCheck::run() {
  Arrival arrival;
  auto test = [&](Scenario &scenario) {
    Garbage unwritten = keepUnwritten(scenario, garbage, readOf);
    arrival = unwritten.symbols.empty() ? Arrival()
                                        : findArrival(scenario, unwritten);
    return arrival.truth;
  };
  for (unsigned count = 0; count != budget::unwrittenVariables; ++count) {
    Arrival doubt = findDoubt();
    if (doubt.truth == Truth::No || (count == 0 && doubt.use && limitCases()))
      return;
    std::optional<Example> example;
    if (trace.isWholeWorkgroup())
      example = inquiry.findExample(noNode, {{}, test, {}, hints});
    const Symbol *source = example ? arrival.source : doubt.source;
    Gap gap = {Gap::Reason::Unwritten};
    if (source)
      gap.variable = getVariable(getObject(*source));
    if (example && trace.hasPlaceholderSize() &&
        getObject(*source).space == Space::Workgroup)
      return inquiry.addGap(initialization, getNode(source),
                            {Gap::Reason::PlaceholderSize});
    if (!example && count == 0 && limitReads())
      return;
    if (!example)
      return inquiry.addGap(initialization, getNode(source), gap);
    report(arrival, *example, gap);
    // One finding is enough for each variable.
    for (auto &[symbol, lanes] : garbage.symbols)
      if (&getObject(*symbol) == &getObject(*source))
        lanes = 0;
  }
}

void engine::findUninitializedRead(Inquiry &inquiry) {
  if (!inquiry.examine(initialization.property))
    return;
  const Program &program = inquiry.program;
  auto reads = findUncoveredReads(inquiry);
  auto hasUses = [&](const UncoveredRead &read) {
    return inquiry.requireUses(*read.event);
  };
  if (hasUnwrittenVariable(program)
          ? !inquiry.requireValues()
          : reads.empty() || !llvm::all_of(reads, hasUses))
    return;
  // Garbage may be followed through any other object.
  for (ObjectId object : llvm::seq<ObjectId>(program.objects.size()))
    inquiry.leanOn(initialization, getInitialization(program, object), noNode);
  inquiry.restOnEach(initialization, Opcode::If);
  inquiry.restOnEach(initialization, Opcode::Select);
  UseCheck(inquiry, reads).run();
}
