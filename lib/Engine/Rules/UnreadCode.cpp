//===- UnreadCode.cpp - What the trace does not show ----------------------===//

#include "Inquiry.h"

#include <set>

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

/// Whether code that was not followed could break `property`.
static bool endangers(const program::Unread &code, Property property) {
  switch (property) {
  case Property::Barriers:
    return code.mayHoldHazards;
  case Property::WorkgroupRaces:
    return code.touches.workgroup;
  case Property::BufferRaces:
  case Property::BufferBounds:
    return code.touches.buffers || code.touches.images;
  case Property::LocalBounds:
  case Property::Initialization:
    return code.touches.workgroup || code.touchesPrivate;
  }
  llvm_unreachable("unknown property");
}

void engine::findUnreadCode(Inquiry &inquiry) {
  const Program &program = inquiry.program;
  llvm::DenseSet<NodeId> reached;
  // One warning is enough for each kind of op, and one for all deep calls.
  std::set<std::pair<program::Unread::Cause, StringRef>> reported;
  for (const Event &event : inquiry.trace.getEvents(Event::Kind::Unread))
    reached.insert(event.node);
  for (auto [id, node] : llvm::enumerate(program.nodes)) {
    if (node.opcode != Opcode::Unread)
      continue;
    const program::Unread &code = program.unread[node.datum];
    bool runs = reached.contains(id) || !inquiry.trace.isComplete,
         isHarmful = false;
    for (Property property : allProperties) {
      if (!endangers(code, property))
        continue;
      isHarmful = true;
      Goal goal = {property, code.cause == program::Unread::Cause::Image
                                 ? Goal::elsewhere
                                 : Goal::everything};
      Gap gap = {Gap::Reason::NotFollowed};
      gap.code = code;
      if (runs)
        inquiry.addGap(goal, id, std::move(gap));
      else
        inquiry.restOn(goal, id);
    }
    bool isCall = code.cause == program::Unread::Cause::TooManyCalls;
    if (runs && isHarmful && code.isCode() &&
        reported.emplace(code.cause, isCall ? StringRef() : code.subject)
            .second) {
      Witness witness = {Witness::Kind::UnreadCode};
      witness.code = code;
      inquiry.report({NodeId(id), std::move(witness)}, Certainty::Possible);
    }
  }
}
