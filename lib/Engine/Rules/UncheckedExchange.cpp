//===- UncheckedExchange.cpp - A weak exchange that is taken to succeed ---===//
//
// WGSL's `atomicCompareExchangeWeak` may fail although the values are equal, so
// only its `exchanged` member tells whether it stored.
//
//===----------------------------------------------------------------------===//

#include "Inquiry.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

void engine::findUncheckedExchange(Inquiry &inquiry) {
  const Program &program = inquiry.program;
  for (const Event &event : inquiry.trace.getEvents(Event::Kind::Access)) {
    const Access &access = inquiry.trace.getAccess(event);
    bool isTested = !access.isWeak;
    for (NodeId id = event.node + 1; program[id].opcode == Opcode::Part; ++id)
      isTested |= program[id].datum == 1;
    if (isTested)
      continue;
    Witness witness = {Witness::Kind::UncheckedExchange};
    witness.variable = getVariable(program, access);
    inquiry.report({event.node, std::move(witness)}, Certainty::Possible);
  }
}
