//===- NegativeRemainder.cpp - Remainders that Vulkan leaves undefined ----===//
//
// The trace has any value for such a remainder, so that no proof rests on it.
//
//===----------------------------------------------------------------------===//

#include "Inquiry.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

void engine::findNegativeRemainder(Inquiry &inquiry) {
  for (const Event &event : inquiry.trace.getEvents(Event::Kind::Poison))
    inquiry.reportUndefined(event, event.value,
                            {Witness::Kind::NegativeRemainder});
}
