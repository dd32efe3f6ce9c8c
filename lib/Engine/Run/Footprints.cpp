//===- Footprints.cpp - The bytes that the type of an access allows -------===//

#include "Footprints.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

std::optional<Footprint> engine::getFootprint(const Program &program,
                                              NodeId id) {
  const Access &access = program.getAccess(program[id]);
  AccessOperands operands(program[id], access);
  auto getNumber = [&](NodeId node) {
    bool isKnown = program[node].opcode == Opcode::Constant &&
                   llvm::isUInt<31>(program[node].datum);
    return isKnown ? program[node].datum : unbounded;
  };
  Footprint footprint = {access.offsetBytes,
                         int64_t(access.parts) * access.partBytes};
  for (size_t position = access.indices.size(); position-- != 0;) {
    footprint = {footprint.first, footprint.getEnd() - footprint.first,
                 getNumber(operands.getStride(position)),
                 getNumber(operands.getExtent(position))};
    if (!isBounded(footprint.bytes) || !isBounded(footprint.stride) ||
        access.indices[position].isCheckOnly)
      return std::nullopt;
  }
  return footprint;
}

bool engine::mayShareBytes(const Program &program, NodeId left, NodeId right) {
  std::optional<Footprint> one = getFootprint(program, left),
                           other = getFootprint(program, right);
  if (!one || !other)
    return true;
  auto liesBefore = [&](const Footprint &lower, const Footprint &upper,
                        NodeId node) {
    return lower.getEnd() <=
           (isBounded(upper.count)
                ? upper.first
                : program.getFloor(program.getAccess(program[node])));
  };
  if (liesBefore(*one, *other, right) || liesBefore(*other, *one, left))
    return false;
  int64_t stride = std::gcd(one->stride, other->stride);
  return stride == 0 ||
         llvm::mod(other->first - one->first, stride) < one->bytes ||
         llvm::mod(one->first - other->first, stride) < other->bytes;
}
