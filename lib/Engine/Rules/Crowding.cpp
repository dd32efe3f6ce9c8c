//===- Crowding.cpp - More writers than places ----------------------------===//

#include "RaceWitness.h"

#include <numeric>

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

/// Whether `address` is computed from a uniform. The host may choose that so as
/// to put some of the writers out of bounds, where they meet no other.
static bool readsUniform(const Program &program, Expr address) {
  bool reads = false;
  walkSymbols(address, [&](const Symbol &symbol) {
    bool isLoad = symbol.kind == Symbol::Kind::Load;
    reads |= isLoad && program.objects[symbol.datum].space == Space::Constant;
    return !isLoad;
  });
  return reads;
}

bool engine::reportCrowding(Inquiry &inquiry, const Conflict &conflict) {
  Trace &trace = inquiry.trace;
  const Event &write = conflict.later;
  if (&conflict.earlier != &write || conflict.actorSize != 1 ||
      !trace.isWholeWorkgroup() || !write.value.dependsOn(FromData | FromLocal))
    return false;
  Range range = trace.algebra.getRange(write.value, write.guard.mask);
  if (std::optional<Expr> size = trace.sizes[trace.getAccess(write).object];
      size && size->isConstant() && !write.guard.dependsOn(FromHost) &&
      !readsUniform(trace.program, write.value))
    range = {std::max<int64_t>(range.low, 0),
             std::min(range.high, size->rest.offset - 1)};
  int64_t stride = write.value.getStep();
  int64_t places = addBounds(range.high, -range.low) / stride + 1, writers = 0;
  if (places < 1 || places >= trace.algebra.lanes.size())
    return false;
  auto test = [&](Scenario &scenario) {
    writers = 0;
    for (unsigned lane = 0; lane != trace.algebra.lanes.size(); ++lane)
      writers += scenario.runs(write, lane) == Truth::Yes;
    return writers > places ? Truth::Yes : Truth::No;
  };
  std::optional<Example> example =
      inquiry.findExample(write.node, {{&write}, test});
  // Under `lane < n`, the host may well keep the writers few enough.
  if (example && write.guard.dependsOn(FromHost) &&
      !write.guard.hasUniformFacts() && !write.guard.dependsOn(FromGroup))
    return false;
  if (!example || !inquiry.requireValues())
    return example.has_value();
  Witness witness = {Witness::Kind::Crowding};
  witness.variable = getVariable(trace.program, trace.getAccess(write));
  witness.number = writers;
  witness.limit = places;
  witness.hints = {inquiry.makeHint(Hint::Kind::NeedsAtomic, write.node)};
  // The writers of one workgroup may agree, while two workgroups do not.
  Level level = trace.getStored(write, 0).getTraits().level;
  if (level == Level::Workgroup && isResource(trace.getObject(write).space))
    example->isCertain = false;
  else if (level != Level::Lane)
    witness.excuse = Witness::Excuse::SameValue;
  Gap gap = {Gap::Reason::Overlap, witness.variable, Gap::Obstacle::Data};
  inquiry.report({write.node, std::move(witness), conflict.goal, std::move(gap),
                  inquiry.influences.sizeDefaults},
                 *example);
  return true;
}
