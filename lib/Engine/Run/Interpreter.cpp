//===- Interpreter.cpp - Control flow -------------------------------------===//

#include "Interpreter.h"
#include "Engine/Budgets.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

void engine::interpret(Survey &survey, Trace &trace,
                       const llvm::BitVector &mayAssume) {
  Interpreter(survey, trace, mayAssume).run();
}

Interpreter::Interpreter(Survey &survey, Trace &trace,
                         const llvm::BitVector &mayAssume)
    : survey(survey), trace(trace), program(survey.program),
      algebra(trace.algebra), lanes(algebra.lanes), assumingNodes(mayAssume),
      steps(trace.steps), values(program.nodes.size()),
      memory(program.objects.size()) {}

void Interpreter::run() {
  for (auto [id, object] : llvm::enumerate(program.objects)) {
    if (object.isZeroed)
      memory[id].background = new (algebra.allocator) Cell{{}, 0, 0, nullptr};
    if (object.bytes == noNode)
      continue;
    Expr bytes = runLeaf(object.bytes);
    trace.sizes[id] = bytes.isConstant() && bytes.rest.offset < 0
                          ? algebra.wrap(bytes, 32, /*isSigned=*/false)
                          : bytes;
  }
  runBody(noNode + 1, Guard());
  assert((!trace.isComplete || (edges.empty() && !iteration)) &&
         "every exit arrives, and every summary ends");
}

Event &Interpreter::record(Event::Kind kind, NodeId node, Guard guard,
                           Expr value) {
  return trace.events.emplace_back(Event{kind, node, guard, iteration, value});
}

SmallVector<Expr, 4> Interpreter::getOperands(const Node &node) const {
  SmallVector<Expr, 4> operands;
  for (NodeId operand : node.operands)
    operands.push_back(values[operand]);
  return operands;
}

void Interpreter::setParts(NodeId first, ArrayRef<Expr> parts) {
  for (NodeId id = first;
       id != program.nodes.size() && program[id].opcode == Opcode::Part; ++id)
    if (isNeeded(id))
      values[id] = parts[program[id].datum];
}

/// Runs from `id` until no lane is left in the body that holds it.
void Interpreter::runBody(NodeId id, Guard guard) {
  llvm::SaveAndRestore nesting(depth, depth + 1);
  trace.isComplete &= depth != budget::nesting && trace.getWork() < budget::run;
  for (; id != program.nodes.size() && trace.isComplete; ++id) {
    const Node &node = program[id];
    if (!isNeeded(id) && node.opcode != Opcode::Shuffle &&
        node.opcode != Opcode::Ballot) {
      if (node.opcode == Opcode::Block)
        id = node.datum;
      continue;
    }
    ++steps;
    switch (node.opcode) {
    case Opcode::If:
      guard = runIf(id, guard);
      if (guard.isEmpty())
        return;
      id = node.datum;
      break;
    case Opcode::Block: {
      size_t firstEdge = edges.size();
      runBody(id + 1, guard);
      std::optional<Edge> joined = join(id, guard, firstEdge);
      if (!joined)
        return;
      guard = joined->guard;
      id = node.datum;
      setParts(id + 1, joined->values);
      break;
    }
    case Opcode::Loop:
      return runLoop(id, guard);
    case Opcode::Exit:
      edges.push_back({NodeId(node.datum), guard, getOperands(node)});
      return;
    default:
      runNode(id, guard);
    }
  }
}

/// Whether `condition` is the next of a chain of tests for equality, and names
/// the only number that the earlier tests in `guard` leave.
static bool isLastCase(Prover &prover, Expr condition, Guard guard) {
  const Symbol *test = condition.getSymbol();
  const Symbol *earlier =
      guard.facts ? Algebra::getLiteral(guard.facts->condition).first : nullptr;
  return test && earlier && test->kind == Symbol::Kind::IsZero &&
         earlier->kind == test->kind &&
         earlier->operands.front().sum == test->operands.front().sum &&
         prover.ask(condition, guard) == Answer::Yes;
}

/// Returns the guard of those who go on after the `if`.
Guard Interpreter::runIf(NodeId id, Guard guard) {
  Expr condition = values[program[id].operands.front()];
  if (NodeId loop = survey.getTestedLoop(id)) {
    isCounted[loop] |= condition.isConcrete();

    if (!condition.isConcrete())
      walkSymbols(condition, [](const Symbol &symbol) {
        symbol.isLoopTest = true;
        return symbol.kind == Symbol::Kind::Both;
      });
  }
  if (!condition.isConstant())
    record(Event::Kind::Use, id, guard).operands = keep(condition);
  if (isLastCase(trace.prover, condition, guard))
    condition = 1;
  if (Guard taken = trace.guards.assume(guard, condition); !taken.isEmpty())
    runBody(id + 1, taken);
  return trace.guards.assume(guard, algebra.negate(condition));
}

/// Takes the edges from `firstEdge` on that go to `target`, and makes them one.
/// All of them started under `entry`.
std::optional<Interpreter::Edge> Interpreter::join(NodeId target, Guard entry,
                                                   size_t firstEdge) {
  SmallVector<Edge, 2> arrived;
  size_t kept = firstEdge;
  for (size_t index = firstEdge; index != edges.size(); ++index) {
    if (edges[index].target == target)
      arrived.push_back(std::move(edges[index]));
    else if (kept++ != index)
      edges[kept - 1] = std::move(edges[index]);
  }
  steps += (edges.size() - firstEdge) / 16 + arrived.size();
  edges.resize(kept);
  if (arrived.empty())
    return std::nullopt;

  Edge joined = arrived.pop_back_val();
  if (arrived.empty() && kept != firstEdge)
    return joined;
  Guard common = joined.guard;
  for (const Edge &edge : arrived)
    common = {lanes.unite(common.mask, edge.guard.mask),
              getCommonFacts(common.facts, edge.guard.facts)};
  // `a && b` hands on `a` itself where `a` has failed, and that is zero there.
  auto settle = [&](size_t part, Expr value, Guard guard) -> Expr {
    std::optional<bool> known;
    if (const Symbol *test = Algebra::getLiteral(value).first;
        test && test->isTest())
      known = trace.guards.decide(guard, value);
    NodeId source = program[survey.getExits(target).front()].operands[part];
    return known ? Expr(*known)
                 : trace.respell(value, program[source].width, guard);
  };

  for (const Edge &edge : llvm::reverse(arrived)) {
    if (edge.values == joined.values)
      continue;
    Expr condition = trace.guards.getCondition(edge.guard, common);
    for (auto [part, value, other] :
         llvm::enumerate(joined.values, edge.values))
      if (value != other)
        value = algebra.choose(condition, settle(part, other, edge.guard),
                               &edge == &arrived.back()
                                   ? settle(part, value, joined.guard)
                                   : value);
  }
  // In a long `switch`, it is shorter to say who arrives.
  if (kept - firstEdge > std::max<size_t>(arrived.size(), budget::factsRead)) {
    Expr arrives = trace.guards.getCondition(joined.guard, entry);
    for (const Edge &edge : arrived)
      arrives =
          algebra.either(arrives, trace.guards.getCondition(edge.guard, entry));
    joined.guard = trace.guards.assume(entry, arrives);
    return joined.guard.isEmpty() ? std::nullopt : std::optional(joined);
  }

  // Otherwise those arrive who did not go elsewhere. They keep the facts that
  // they share, which rule out the earlier cases of a `switch`.
  joined.guard = {entry.mask, kept == firstEdge ? entry.facts : common.facts};
  for (const Edge &edge : llvm::drop_begin(edges, firstEdge)) {
    steps += edge.guard.facts ? edge.guard.facts->depth : 0;
    joined.guard = trace.guards.assume(
        joined.guard,
        algebra.negate(trace.guards.getCondition(edge.guard, entry)));
    if (joined.guard.isEmpty())
      return std::nullopt;
  }
  return joined;
}

void Interpreter::runNode(NodeId id, Guard guard) {
  const Node &node = program[id];
  assert(!guard.isEmpty() && "code that nobody runs is skipped");
  current = id;
  readCount = 0;
  auto readFirst = [&](bool isSigned) {
    NodeId operand = node.operands.front();
    return read(values[operand], program[operand].width, isSigned, guard);
  };
  switch (node.opcode) {
  case Opcode::Part:
  case Opcode::End:
  case Opcode::None:
    return;
  case Opcode::Constant:
  case Opcode::Default:
  case Opcode::Position:
  case Opcode::HostValue:
  case Opcode::Undefined:
    values[id] = runLeaf(id);
    return;
  case Opcode::Unknown:
    values[id] = algebra.makeSymbol(
        Symbol::Kind::Unknown, node.datum, getOperands(node),
        Algebra::getRangeOfWidth(node.width), {Level::Lane, FromUnknown});
    // A value may come from the inputs of other lanes. A matrix need not be
    // followed there, since all lanes load it from one place.
    if (!node.operands.empty() && node.datum != program::wholeMatrix)
      trace.guardsOfUnknowns[values[id].getSymbol()] = guard;
    return;
  case Opcode::Opaque:
    values[id] = runOpaque(node, guard);
    return;
  case Opcode::Elect:
  case Opcode::Ballot:
  case Opcode::Shuffle:
  case Opcode::BroadcastFirst:
  case Opcode::Reduce:
    values[id] = runSubgroupOperation(id, guard);
    return;
  case Opcode::Access: {
    unsigned splits = budget::modeSplits;
    return runAccessInModes(id, guard, splits);
  }
  case Opcode::Unread:
    return runUnread(id, guard);
  case Opcode::Barrier:
    record(Event::Kind::Barrier, id, guard);
    return;
  case Opcode::Sync:
    return runSync(id, guard);
  case Opcode::ClaimLanes:
    record(Event::Kind::Claim, id, guard, readFirst(/*isSigned=*/true));
    return;
  case Opcode::Cooperate:
    record(Event::Kind::Cooperation, id, guard,
           node.operands.empty() ? 0 : values[node.operands.front()]);
    return;
  case Opcode::ForwardStep:
    record(Event::Kind::Step, id, guard, readFirst(/*isSigned=*/true));
    return;
  case Opcode::Use:
    record(Event::Kind::Use, id, guard).operands = keep(getOperands(node));
    return;
  default:
    values[id] = restoreSign(node, runArithmetic(id, guard), guard);
  }
}
