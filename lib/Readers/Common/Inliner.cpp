//===- Inliner.cpp - Which calls are inlined ------------------------------===//

#include "Inliner.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/DJB.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::readers;
using program::Opcode;
using program::Space;

/// The readers recurse on calls, so this also bounds their stacks.
static constexpr unsigned maxDepth = 64;
/// The instructions that inlining may add to a kernel, and to all of an input.
static constexpr size_t leastRoom = 2'000, mostRoom = 200'000;
static constexpr size_t sharedRoom = 4'000'000;

void FunctionEffects::addCallee(const FunctionEffects &callee) {
  touches.workgroup |= callee.touches.workgroup;
  touches.buffers |= callee.touches.buffers;
  touches.images |= callee.touches.images;
  touchesPrivate |= callee.touchesPrivate;
  varies |= callee.varies;
  branches |= callee.branches;
  usesSubgroup |= callee.usesSubgroup;
  if (callee.barrier)
    addBarrier(*callee.barrier, callee.barrierPlace);
}

void FunctionEffects::addAccess(Space space) {
  touches.workgroup |= space == Space::Workgroup;
  touches.buffers |= space == Space::Buffer;
  touches.images |= space == Space::Image;
  touchesPrivate |= space == Space::Private;
  varies |= space != Space::Constant;
}

void FunctionEffects::addUnread() {
  for (Space space :
       {Space::Private, Space::Workgroup, Space::Buffer, Space::Image})
    addAccess(space);
  usesSubgroup = true;
}

void FunctionEffects::addBarrier(const program::Barrier &found,
                                 uint64_t place) {
  if (barrier || found.waitsFor != program::Scope::Workgroup)
    return;
  barrier = found;
  barrierPlace = place;
}

void readers::addSkippedBarrier(Builder &builder,
                                const FunctionEffects &effects) {
  if (!effects.barrier)
    return;
  builder.beginIf(builder.add(Opcode::Unknown, 1, {}));
  builder.setPlace(effects.barrierPlace);
  builder.barrier(*effects.barrier);
  builder.end();
}

Inliner::Inliner(Builder &builder, size_t kernelCount)
    : builder(builder),
      room(std::clamp(sharedRoom / std::max<size_t>(kernelCount, 1), leastRoom,
                      mostRoom)) {}

bool Inliner::enter(llvm::StringRef callee, const FunctionEffects &effects) {
  if (depth == maxDepth || effects.size >= room || builder.isFull())
    return false;
  room -= effects.size + 1;
  ++depth;
  builder.enterCall(callee);
  return true;
}

void Inliner::leave() {
  builder.leaveCall();
  --depth;
}

NodeId Inliner::summarize(llvm::StringRef callee,
                          const FunctionEffects &effects,
                          llvm::ArrayRef<NodeId> arguments) {
  bool varies = effects.varies || effects.usesSubgroup;
  NodeId summary = varies ? builder.add(Opcode::Unknown, 64, arguments)
                          : builder.add(Opcode::Opaque, 64, arguments,
                                        llvm::djbHash(callee));
  bool hasEffects = effects.touches.workgroup || effects.touches.buffers ||
                    effects.touches.images || effects.touchesPrivate ||
                    effects.usesSubgroup;
  // Even a function with no effects may misuse its own variables.
  builder.unread({program::Unread::Cause::TooManyCalls, callee.str(),
                  effects.touches, /*touchesPrivate=*/true,
                  /*mayHoldHazards=*/effects.usesSubgroup},
                 hasEffects ? arguments : llvm::ArrayRef<NodeId>());
  if (!effects.barrier)
    return summary;

  if (effects.branches)
    builder.beginIf(builder.add(Opcode::Opaque, 1, summary));
  builder.enterCall(callee);
  builder.setPlace(effects.barrierPlace);
  builder.barrier(*effects.barrier);
  builder.leaveCall();
  if (effects.branches)
    builder.end();
  return summary;
}

Scalars Inliner::getResult(NodeId summary, const DataType &type,
                           unsigned index) {
  return getOpaque(builder, type, index + 1, summary);
}
