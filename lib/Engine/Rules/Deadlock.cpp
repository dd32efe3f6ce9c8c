//===- Deadlock.cpp - Barriers whose phase never ends ---------------------===//

#include "Inquiry.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

void engine::findDeadlock(Inquiry &inquiry) {
  for (const Event &event : inquiry.trace.getEvents(Event::Kind::Sync))
    for (Property property : allProperties)
      inquiry.addGap({property}, event.node, {Gap::Reason::UnknownPhases});
}
