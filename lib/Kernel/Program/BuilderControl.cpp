//===- BuilderControl.cpp - How readers make control flow -----------------===//

#include "BuilderState.h"

using namespace mlir::gpu_validation::program;

void Builder::State::closeInnermost() {
  OpenBody body = open.pop_back_val();
  if (body.branch)
    close(*body.branch, body.region);
  const Region &region = draft.regions[body.region];
  if (body.region != 0 && region.entries.empty())
    draft.remove(region.begin);
  else
    close(body.region, body.region);
}

static void noteMalformedControl(Builder &builder) {
  builder.unread({Unread::Cause::Malformed});
}

void Builder::beginIf(NodeId condition) {
  condition = state->orUnknown(condition, 1);
  beginBlock();
  state->open.back().branch = state->begin(Opcode::If, condition);
}

void Builder::beginElse() {
  State::OpenBody &body = state->open.back();
  if (!body.branch)
    return noteMalformedControl(*this);
  state->close(*body.branch, body.region);
  body.branch.reset();
}

Builder::Label Builder::beginBlock() {
  state->open.push_back({state->begin(Opcode::Block)});
  return {state->draft.regions.back().begin};
}

Builder::Label Builder::beginLoop() {
  state->open.push_back({state->begin(Opcode::Loop)});
  Region &loop = state->draft.regions.back();
  loop.entries.push_back(loop.begin);
  return {loop.begin};
}

void Builder::end() {
  if (state->open.size() == 1)
    return noteMalformedControl(*this);
  state->closeInnermost();
}

void Builder::exit(Label target) {
  const Draft &draft = state->draft;
  const Node &node = draft[target.node < draft.size() ? target.node : noNode];
  if ((node.opcode != Opcode::Block && node.opcode != Opcode::Loop) ||
      draft.regions[node.datum].end != noNode)
    return noteMalformedControl(*this);
  state->exit(node.datum);
}

void Builder::exitIf(NodeId condition, Label target) {
  beginIf(condition);
  exit(target);
  end();
}

Builder::Label Builder::getBody() const {
  return {state->draft.regions[0].begin};
}

Program Builder::finish() && {
  while (!state->open.empty())
    state->closeInnermost();
  return finishDraft(state->draft);
}
