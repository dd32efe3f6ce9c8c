//===- Trace.cpp - What one workgroup does --------------------------------===//

#include "Trace.h"
#include "Engine/Policy.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallPtrSet.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

static unsigned countLanes(const Dispatch &dispatch) {
  if (!dispatch.workgroupSize)
    return dispatch.subgroupSize;
  auto [x, y, z] = *dispatch.workgroupSize;
  return x * y * z;
}

LaneRange engine::getRangeOfType(const Survey &survey,
                                 program::HostValueId id) {
  const Program &program = survey.program;
  const program::HostValue &value = program.hostValues[id];
  // No binding limits the memory behind a pointer.
  if (value.kind == program::HostValue::Kind::Bytes)
    for (auto [index, object] : llvm::enumerate(program.objects))
      if (survey.isBehindPointer(index) && program[object.bytes].datum == id)
        return {0, largestNumber};
  if (value.measure == program::HostValue::Measure::Texels)
    return {1, INT32_MAX};
  // An extent is passed as a signed number, and is not negative.
  if (value.kind == program::HostValue::Kind::Extent)
    return Algebra::getRangeOfWidth(value.width - 1);
  return Algebra::getRangeOfWidth(
      value.width, value.kind == program::HostValue::Kind::Scalar &&
                       value.isSigned && value.width != 1);
}

Trace::Trace(const Survey &survey, const Dispatch &dispatch, Detail detail)
    : survey(survey), program(survey.program), dispatch(dispatch),
      algebra(countLanes(dispatch)), guards(algebra), prover(algebra, guards),
      histories(program.objects.size()), sizes(program.objects.size()),
      repeatedReads(program.nodes.size()), sharedReads(program.nodes.size()),
      hasValues(detail == Detail::AllValues),
      isRolled(detail == Detail::Rolled) {}

const Event &Trace::getFirstRun(const Event &event) {
  if (firstRuns.empty())
    for (const Event &each : events)
      firstRuns.try_emplace({each.node, each.kind}, &each);
  return *firstRuns.lookup_or({event.node, event.kind}, &event);
}

bool Trace::hasPlaceholderSize() const {
  return isWholeWorkgroup() && dispatch.workgroupSize->front() == 1 &&
         llvm::any_of(dispatch.sizeDefaults, [&](uint32_t constant) {
           return program.constants[constant].value == 1;
         });
}

bool Trace::keepsSubgroupsWhole(Lanes numbers) {
  if (numbers.isUniform())
    return true;
  unsigned size = getSubgroupSize();
  return llvm::all_of(llvm::seq(algebra.lanes.size()), [&](unsigned lane) {
    return numbers[lane] == numbers[lane - lane % size];
  });
}

bool Trace::keepsSubgroupsWhole(const Fact *facts) {
  if (Guard{1, facts}.hasUniformFacts())
    return true;
  if (auto known = wholeFacts.find(facts); known != wholeFacts.end())
    return known->second;
  bool isWhole = true;
  SmallVector<Expr> pending = getConditions(facts);
  llvm::SmallPtrSet<const Symbol *, 16> seen;
  while (isWhole && !pending.empty()) {
    Expr value = pending.pop_back_val();
    isWhole &= keepsSubgroupsWhole(value.rest);
    for (const auto &[symbol, factor] : value.getTerms()) {
      isWhole &= keepsSubgroupsWhole(factor);
      if (symbol->traits.level != Level::Lane || !seen.insert(symbol).second)
        continue;
      if (symbol->kind == Symbol::Kind::Collective)
        isWhole &= symbol->datum >= getSubgroupSize();
      else if (symbol->kind == Symbol::Kind::Shuffled)
        pending.push_back(symbol->operands[1]);
      else if (symbol->isFunction() || symbol->isSharedLoad)
        llvm::append_range(pending, symbol->operands);
      else
        isWhole = false;
    }
  }
  return wholeFacts[facts] = isWhole;
}

bool Trace::splitsSubgroups(const Iteration &loop) {
  return loop.isUneven && (!keepsSubgroupsWhole(loop.next.facts) ||
                           !keepsSubgroupsWhole(loop.next.mask));
}

Expr Trace::getGroupCount(unsigned axis) {
  if (std::optional<int64_t> count = dispatch.groups[axis])
    return std::clamp<int64_t>(*count, 1, UINT32_MAX);
  return algebra.getSymbol(Symbol::Kind::GroupCount, axis, {}, {1, UINT32_MAX},
                           {Level::Dispatch, FromHost}, policy::typicalSize);
}

Expr Trace::getGroup(unsigned axis) {
  Expr count = getGroupCount(axis);
  if (count == 1)
    return 0;
  return algebra.getSymbol(Symbol::Kind::Group, axis, count,
                           {0, algebra.getRange(count).high - 1},
                           {Level::Workgroup, FromGroup}, count.getTypical());
}

Lanes Trace::getLocalId(unsigned axis) {
  const std::array<int64_t, 3> &size = *dispatch.workgroupSize;
  if (size[axis] == 1)
    return 0;
  Lanes rest = algebra.lanes.generate([](unsigned lane) { return lane; });
  for (unsigned lower = 0; lower != axis; ++lower)
    rest = algebra.lanes.divide(rest, size[lower]);
  return algebra.lanes.modulo(rest, size[axis]);
}

std::optional<Expr> Trace::getTerm(Formula::Kind kind, ObjectId object,
                                   StringRef member) {
  std::optional<int64_t> datum = survey.data.findTerm(kind, object, member);
  if (!datum)
    return std::nullopt;
  Range range = survey.data.getTerm(*datum)->range;
  return algebra.getSymbol(Symbol::Kind::Host, *datum, {},
                           {range.low, range.high}, {Level::Dispatch, FromHost},
                           policy::typicalSize);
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
  if (reading == Reading::Tested && width >= 32)
    return respell(index, width, access.guard, /*takesAny=*/true);
  // The two readings agree within any array, unless the index is narrow.
  if (reading != Reading::Plain && width >= 32)
    return algebra.wrap(index, width, reading == Reading::Signed);
  if (index.isConstant() && index.rest.offset >= 0 && index.rest.offset < 128)
    return index;
  if (index.isConcrete() || width < 32 || policy::isHash(index))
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
