//===- Crowding.cpp - More writers than places ----------------------------===//

#include "RaceWitness.h"
#include "Wording.h"
#include "llvm/Support/FormatVariadic.h"

#include <numeric>

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

bool engine::reportCrowding(Inquiry &inquiry, const Conflict &conflict) {
  Trace &trace = inquiry.trace;
  const Event &write = conflict.later;
  if (&conflict.earlier != &write || conflict.actorSize != 1 ||
      !trace.isWholeWorkgroup() || !write.value.dependsOn(FromData | FromLocal))
    return false;
  Range range = trace.algebra.getRange(write.value, write.guard.mask);
  if (std::optional<Expr> size = trace.sizes[trace.getAccess(write).object];
      size && size->isConstant() && !write.guard.dependsOn(FromHost))
    range = {std::max<int64_t>(range.low, 0),
             std::min(range.high, size->rest.offset - 1)};
  int64_t stride =
      std::gcd(write.value.sum->divisor,
               write.value.rest.shape ? write.value.rest.shape->divisor : 0);
  int64_t places = addBounds(range.high, -range.low) / stride + 1, writers = 0;
  if (places < 1 || places >= trace.algebra.lanes.size())
    return false;
  auto test = [&](Scenario &scenario) {
    writers = 0;
    for (unsigned lane = 0; lane != trace.algebra.lanes.size(); ++lane)
      writers += scenario.runs(write, lane) == Truth::Yes;
    return writers > places ? Truth::Yes : Truth::No;
  };
  std::optional<Witness> witness =
      inquiry.findWitness(write.node, {{&write}, test});
  // Under `lane < n`, the host may well keep the writers few enough.
  if (witness && write.guard.dependsOn(FromHost) &&
      !write.guard.hasUniformFacts() && !write.guard.dependsOn(FromGroup))
    return false;
  if (!witness || !inquiry.requireValues())
    return witness.has_value();
  inquiry.report(
      {write.node,
       llvm::formatv(
           "{0} invocations write {1} at once, each at one of at most "
           "{2} places, so two of them write the same element",
           writers, formatObject(trace.getObject(write)), places),
       conflict.property,
       {inquiry.makeNote(write.node, "an atomic operation here would mend it")},
       trace.getStored(write, 0).isUniform()
           ? "all of them store the same value"
           : "",
       inquiry.defaults.ofWorkgroupSize()},
      *witness);
  return true;
}
