//===- UninitializedRead.cpp - Values that nothing has written ------------===//
//
// Reading such a value is harmless as long as it is dropped. It is a fault once
// it reaches a store to a buffer, an address or a branch.
//
//===----------------------------------------------------------------------===//

#include "Engine/Prove/Coverage.h"
#include "Inquiry.h"
#include "llvm/ADT/MapVector.h"

#include <numeric>

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

constexpr Property property = Property::Initialization;
/// After this many findings in one kernel, the search for more ends.
constexpr unsigned mostFindings = 4;
/// For telling which reads find nothing written in one case, and which are
/// covered in all.
constexpr size_t workForReads = 150'000, workForCoverage = 1'200'000;

static bool isUnwritten(const Program &program, NodeId value) {
  return program[value].opcode == Opcode::Undefined &&
         program[value].datum >= 0;
}

/// The reads of memory that may not have been written, with their lanes.
static SmallVector<std::pair<const Event *, Mask>>
findUncoveredReads(Inquiry &inquiry) {
  const Program &program = inquiry.program;
  std::vector<int64_t> cellBytes(program.objects.size());
  for (const Access &access : program.accesses)
    cellBytes[access.object] =
        std::gcd<int64_t, int64_t>(cellBytes[access.object], access.partBytes);

  SmallVector<std::pair<const Event *, Mask>> reads;
  size_t lastWork = inquiry.trace.getWork() + workForCoverage;
  std::vector<std::optional<Coverage>> coverages(program.objects.size());
  for (const Event &event : inquiry.getEvents(Event::Kind::Access)) {
    const Access &access = inquiry.trace.getAccess(event);
    const program::Object &object = program.objects[access.object];
    if (object.isZeroed || object.space == Space::Buffer ||
        object.space == Space::Constant)
      continue;
    std::optional<Coverage> &coverage = coverages[access.object];
    if (!coverage)
      coverage.emplace(inquiry.trace, access.object, cellBytes[access.object]);
    const Node &node = program[event.node];
    if (!access.reads()) {
      if (isReset(program, node))
        coverage->clear();
      else if (inquiry.trace.getWork() <= lastWork)
        coverage->addWrite(event);
      continue;
    }
    inquiry.addDefaults(property, event.node,
                        inquiry.defaults.ofExecution(event.node));
    if (program[event.node + 1].opcode == Opcode::Part)
      if (Mask lanes = inquiry.trace.getWork() > lastWork
                           ? event.guard.mask
                           : coverage->getUncoveredLanes(event);
          lanes != 0)
        reads.emplace_back(&event, lanes);
    // The others are looked for in the trace that has all values.
    if (!reads.empty() && !inquiry.trace.hasValues)
      break;
    if (access.overwrites())
      coverage->addWrite(event);
  }
  return reads;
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

/// The part of `garbage` that surely was not written in `scenario`.
static Garbage
keepUnwritten(Scenario &scenario, const Garbage &garbage,
              const llvm::MapVector<const Symbol *, const Event *> &readOf) {
  Trace &trace = scenario.getTrace();
  Garbage unwritten = garbage;
  // What else the scenario is asked is no part of the witness.
  Scenario copy = scenario;
  size_t lastWork = trace.getWork() + workForReads;
  for (auto [load, read] : readOf) {
    Mask lanes = garbage.symbols.lookup(load);
    auto isUnwritten = [&, load = load, read = read](unsigned lane) {
      return lanes[lane] && copy.runs(*read, lane) > Truth::Unknown &&
             copy.findWriter(*load, lane).truth == Truth::No &&
             !copy.isOutOfBounds(*read, lane);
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

static StringRef describeUse(const Program &program, const Arrival &arrival) {
  if (program[arrival.use->node].opcode == Opcode::If)
    return "the value decides this branch";
  return arrival.isInAddress ? "the value reaches this address"
                             : "the value reaches this store";
}

void engine::findUninitializedRead(Inquiry &inquiry) {
  const Program &program = inquiry.program;
  Trace &trace = inquiry.trace;
  auto reads = findUncoveredReads(inquiry);
  if ((reads.empty() && !hasUnwrittenVariable(program)) ||
      !inquiry.requireValues())
    return;

  Garbage garbage;
  garbage.isOnlyIfUnwritten = true;
  llvm::MapVector<const Symbol *, const Event *> readOf;
  Arrival arrival;
  auto test = [&](Scenario &scenario) {
    Garbage unwritten = keepUnwritten(scenario, garbage, readOf);
    arrival = unwritten.symbols.empty() ? Arrival()
                                        : findArrival(scenario, unwritten);
    return arrival.truth;
  };
  Suspicion suspicion = {{}, test};
  llvm::BitVector isSuspect(program.objects.size());
  for (auto [read, lanes] : reads) {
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
      suspicion.hints.push_back(event.guard);
    else if (event.kind == Event::Kind::Use && !event.operands.empty() &&
             program[event.node].opcode == Opcode::If && reads.empty())
      suspicion.hints.push_back(trace.guards.assume({}, event.operands[0]));

  for (unsigned count = 0; count != mostFindings; ++count) {
    Scenario anyCase(trace, Scenario::Sizes::Unknown);
    Arrival doubt = findArrival(anyCase, garbage, Truth::Unknown);
    if (doubt.truth == Truth::No)
      return;
    auto getNode = [&](const Symbol *source) -> NodeId {
      const Event *read = readOf.lookup(source);
      return read ? read->node : source ? source->datum : noNode;
    };
    auto getObject = [&](const Symbol &source) -> const program::Object & {
      return program.objects[source.kind == Symbol::Kind::Load
                                 ? source.datum
                                 : program[source.datum].datum];
    };
    std::optional<Witness> witness;
    if (trace.isWholeWorkgroup())
      witness = inquiry.findWitness(noNode, suspicion);
    if (witness && trace.hasPlaceholderSize() &&
        getObject(*arrival.source).space == Space::Workgroup)
      return inquiry.addGap(property, getNode(arrival.source),
                            "the workgroup size is only a default; give the "
                            "host's value with --spec");
    if (!witness)
      return inquiry.addGap(property, getNode(doubt.source),
                            "it is not known whether all that is used of " +
                                (doubt.source
                                     ? formatObject(getObject(*doubt.source))
                                     : "its memory") +
                                " was written first");

    const Symbol &source = *arrival.source;
    Scenario &scenario = witness->scenario;
    const Event *read = readOf.lookup(&source);
    NodeId use = arrival.use->node, node = getNode(&source);
    const program::Object &object = getObject(source);
    Inquiry::Finding finding = {
        node, formatInvocation(scenario, arrival.sourceLane), property};
    // A variable that became a value may have no read with a place of its own.
    if (program[node].origin.place == 0 ||
        program[node].origin == object.origin) {
      finding.node = use;
      finding.message += " uses a value from " + formatObject(object) +
                         " that nothing has written";
      if (!object.name.empty())
        finding.notes = {{object.origin, "the variable is declared here"}};
    } else {
      finding.message +=
          " reads " +
          (read ? formatElement(scenario, *read, arrival.sourceLane)
                : formatObject(object)) +
          ", which nothing has written";
      finding.notes = {inquiry.makeNote(use, describeUse(program, arrival))};
    }
    finding.defaults =
        inquiry.defaults.ofExecution(use) | inquiry.defaults.ofWorkgroupSize();
    inquiry.report(std::move(finding), *witness);
    // One finding is enough for each variable.
    for (auto &[symbol, lanes] : garbage.symbols)
      if (&getObject(*symbol) == &object)
        lanes = 0;
  }
}
