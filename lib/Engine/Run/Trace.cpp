//===- Trace.cpp - What one workgroup does --------------------------------===//

#include "Trace.h"

using namespace mlir::gpu_validation::engine;

static unsigned countLanes(const Dispatch &dispatch) {
  if (!dispatch.workgroupSize)
    return dispatch.subgroupSize;
  auto [x, y, z] = *dispatch.workgroupSize;
  return x * y * z;
}

Trace::Trace(const Survey &survey, const Dispatch &dispatch, bool hasValues)
    : program(survey.program), dispatch(dispatch),
      algebra(countLanes(dispatch)), guards(algebra), prover(algebra, guards),
      histories(program.objects.size()), sizes(program.objects.size()),
      hasValues(hasValues) {}

Expr Trace::getGroupCount(unsigned axis) {
  if (std::optional<int64_t> count = dispatch.groups[axis])
    return std::clamp<int64_t>(*count, 1, UINT32_MAX);
  return algebra.getSymbol(Symbol::Kind::GroupCount, axis, {}, {1, INT32_MAX},
                           {Level::Dispatch, FromHost}, modestSize);
}

Expr Trace::getGroup(unsigned axis) {
  Expr count = getGroupCount(axis);
  if (count == 1)
    return 0;
  return algebra.getSymbol(Symbol::Kind::Group, axis, count,
                           {0, algebra.getRange(count).high - 1},
                           {Level::Workgroup, FromGroup}, count.getTypical());
}

Expr Trace::getUndefined(NodeId id) {
  const Node &node = program[id];
  return algebra.getSymbol(
      Symbol::Kind::Undefined, id, {}, Algebra::getRangeOfWidth(node.width),
      {Level::Workgroup, node.datum < 0 ? FromUnknown : FromUndefined});
}

Expr Trace::getIndex(const Event &access, size_t position, Reading reading) {
  Expr index = access.operands[3 * position];
  unsigned width = program[program[access.node].operands[3 * position]].width;
  if (reading != Reading::Plain)
    return algebra.wrap(index, width, reading == Reading::Signed);
  if (index.isConstant() && index.rest.offset >= 0 && index.rest.offset < 128)
    return index;
  if (index.isConcrete() || width < 32 ||
      (index.sum->magnitude > largestStride && index.getTypical() > INT32_MAX))
    return algebra.wrap(index, width,
                        getAccess(access).indices[position].isSigned);
  return index;
}

int64_t Trace::getLargestIndex(const Event &access, size_t position) const {
  const Node &index = program[program[access.node].operands[3 * position]];
  if (index.width != 32)
    return unbounded;
  return index.isIndex && getAccess(access).indices[position].isSigned
             ? INT32_MAX
             : UINT32_MAX;
}

std::optional<Expr> Trace::getExtent(const Event &access, size_t position) {
  if (program[access.node].operands[3 * position + 1] == noNode)
    return std::nullopt;
  Expr extent = access.operands[3 * position + 1];
  // A constant of 32 bits arrives as a signed number.
  if (extent.isConstant() && extent.rest.offset < 0)
    return algebra.wrap(extent, 32, /*isSigned=*/false);
  return extent;
}

Expr Trace::getAddress(const Event &event, Reading reading) {
  const Access &access = getAccess(event);
  Expr address = access.offsetBytes;
  for (auto [position, form] : llvm::enumerate(access.indices))
    if (!form.isCheckOnly)
      address = algebra.add(address,
                            algebra.multiply(getIndex(event, position, reading),
                                             event.operands[3 * position + 2]));
  return address;
}

Expr Trace::getStored(const Event &event, size_t part) const {
  const Access &access = getAccess(event);
  ArrayRef<Expr> values = event.operands.drop_front(3 * access.indices.size());
  if (values.empty())
    return 0;
  return values[access.isAtomic() || values.size() == 1 ? 0 : part];
}
