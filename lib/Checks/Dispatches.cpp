//===- Dispatches.cpp - What is stated about the launches of a kernel -----===//
//
// The most specific statement of a number holds: that of a launch in the IR,
// then that of a dispatch op or a flag, and then the kernel's own attribute.
//
//===----------------------------------------------------------------------===//

#include "Dispatches.h"
#include "gpu-validation/Kernel/Behaviour.h"
#include "gpu-validation/Kernel/Opcodes.h"
#include "mlir/IR/BuiltinTypes.h"

#include <set>

using namespace mlir;
using namespace mlir::gpu_validation;
using engine::Dispatch;
using program::HostValue;

using GroupCounts = std::array<std::optional<int64_t>, 3>;

bool gpu_validation::isSameLaunch(const Dispatch &left, const Dispatch &right) {
  return left.groups == right.groups && left.hostValues == right.hostValues &&
         left.workgroupSize == right.workgroupSize &&
         left.sizeDefaults == right.sizeDefaults &&
         left.definesNegativeRemainders == right.definesNegativeRemainders;
}

engine::Range gpu_validation::getRange(const HostValue &value) {
  engine::Range range{
      0, int64_t(llvm::maxUIntN(std::min<unsigned>(value.width, 63)))};
  if (value.kind != HostValue::Kind::Scalar || value.width == 1)
    return range;
  // An argument in MLIR is signless, so either reading of its bits serves.
  if (value.isSigned || value.argument)
    range.low = llvm::minIntN(value.width);
  if (value.isSigned)
    range.high = llvm::maxIntN(value.width);
  return range;
}

static const Assumption *findLast(ArrayRef<Assumption> assumptions,
                                  ArrayRef<std::string> names) {
  for (const Assumption &assumption : llvm::reverse(assumptions))
    if (llvm::is_contained(names, assumption.name))
      return &assumption;
  return nullptr;
}

const Assumption *
gpu_validation::findStatedSize(const program::Object &object,
                               const Kernel &kernel,
                               const Assumptions &assumptions) {
  if (assumptions.bufferBytes.empty())
    return nullptr;
  return findLast(assumptions.bufferBytes, getNames(object, kernel));
}

/// The dynamic dimension that follows from the size of the memref with that
/// `extent`, if the memref is dense and has no other dynamic dimension.
static std::optional<int64_t> deriveExtent(const HostValue &extent,
                                           const Kernel &kernel,
                                           const Assumptions &assumptions) {
  auto buffer = llvm::find_if(kernel.arguments, [&](const Argument &argument) {
    return argument.kind == Argument::Kind::Buffer &&
           argument.index == extent.argument;
  });
  auto type = buffer == kernel.arguments.end()
                  ? nullptr
                  : dyn_cast<MemRefType>(buffer->type);
  if (!type || type.getNumDynamicDims() != 1 || !type.getLayout().isIdentity())
    return std::nullopt;
  for (const program::Object &object : kernel.behaviour->program.objects) {
    if (object.binding != std::pair(buffer->set, buffer->binding))
      continue;
    const Assumption *stated = findStatedSize(object, kernel, assumptions);
    if (!stated)
      break;
    int64_t count = stated->low / std::max<int64_t>(buffer->elementBytes, 1);
    for (int64_t size : type.getShape())
      count /= std::max<int64_t>(size, 1);
    return count;
  }
  return std::nullopt;
}

static void addAssumptions(Dispatch &dispatch, const Kernel &kernel,
                           const Assumptions &assumptions) {
  const program::Program &program = kernel.behaviour->program;
  auto setSize = [&](program::HostValueId id, int64_t size) {
    size = std::min(size, getRange(program.hostValues[id]).high);
    dispatch.hostValues[id] = {size, size};
  };
  for (const program::Object &object : program.objects) {
    const Assumption *stated = findStatedSize(object, kernel, assumptions);
    const program::Node &size = program[object.bytes];
    if (stated && size.opcode == program::Opcode::HostValue)
      setSize(size.datum, stated->low);
  }
  for (auto [id, value] : llvm::enumerate(program.hostValues)) {
    if (value.kind == HostValue::Kind::Extent)
      if (std::optional<int64_t> count =
              deriveExtent(value, kernel, assumptions))
        setSize(id, *count);
    const Assumption *stated = findLast(assumptions.values, getNames(value));
    engine::Range type = getRange(value);
    // One that does not fit is refused, once all the kernels have been read.
    if (stated && type.low <= stated->low && stated->high <= type.high)
      dispatch.hostValues[id] = {stated->low, stated->high};
  }
}

Dispatch gpu_validation::getStatedValues(const Kernel &kernel,
                                         const Assumptions &assumptions) {
  Dispatch dispatch;
  addAssumptions(dispatch, kernel, assumptions);
  return dispatch;
}

static void addConstants(Dispatch &dispatch, const program::Program &program,
                         ArrayRef<LaunchConstant> constants) {
  for (auto [id, value] : llvm::enumerate(program.hostValues)) {
    for (const LaunchConstant &constant : constants) {
      bool isMeant = constant.dimension
                         ? value.kind == HostValue::Kind::Extent &&
                               value.measure == HostValue::Measure::Length &&
                               value.dimension == *constant.dimension
                         : value.kind == HostValue::Kind::Scalar;
      if (!isMeant || value.argument != constant.argument)
        continue;
      int64_t number = constant.value;
      // The kernel sees only the bits that its argument has.
      if (engine::Range type = getRange(value);
          number < type.low || number > type.high)
        number = value.isSigned ? llvm::SignExtend64(number, value.width)
                                : int64_t(number & llvm::maxUIntN(value.width));
      dispatch.hostValues[id] = {number, number};
    }
  }
}

/// A count that no device takes is left unknown, since other rules report it.
static GroupCounts getCounts(const Extent &groups) {
  GroupCounts counts;
  for (auto [count, quantity] : llvm::zip_equal(counts, groups))
    if (quantity.isKnown() && llvm::isUInt<32>(quantity.getMin()))
      count = quantity.getMin();
  return counts;
}

/// `counts` with its unknown axes taken from `other`, unless the two disagree.
static std::optional<GroupCounts> unify(GroupCounts counts,
                                        const GroupCounts &other) {
  for (auto [count, given] : llvm::zip_equal(counts, other)) {
    if (count && given && count != given)
      return std::nullopt;
    if (!count)
      count = given;
  }
  return counts;
}

static bool takesSizeFromLaunches(const Kernel &kernel) {
  return kernel.sizes.empty() || (kernel.form == Kernel::Form::Source &&
                                  !getValues(kernel.sizes.front().size));
}

/// The distinct sizes that launches give, or that only the stated ones give.
static SmallVector<Extent, 1> getLaunchedSizes(const Kernel &kernel,
                                               bool onlyStated) {
  SmallVector<Extent, 1> sizes;
  std::set<std::optional<std::array<int64_t, 3>>> seen;
  for (const Launch &launch : kernel.launches)
    if (launch.workgroupSize &&
        (launch.isStated || (launch.groups && !onlyStated)) &&
        seen.insert(getValues(*launch.workgroupSize)).second)
      sizes.push_back(*launch.workgroupSize);
  return sizes;
}

SmallVector<Extent, 1> gpu_validation::getWorkgroupSizes(const Kernel &kernel) {
  SmallVector<Extent, 1> sizes;
  if (takesSizeFromLaunches(kernel))
    sizes = getLaunchedSizes(kernel, /*onlyStated=*/false);
  // A statement tells the size that a launch leaves open.
  if (!getLaunchedSizes(kernel, /*onlyStated=*/true).empty())
    llvm::erase_if(sizes, [](const Extent &size) { return !getValues(size); });
  if (sizes.empty())
    sizes.push_back(kernel.getWorkgroupSize().size);
  return sizes;
}

SmallVector<Extent, 1> gpu_validation::getWorkgroupSizes(const Kernel &kernel,
                                                         const Launch &launch) {
  if (!takesSizeFromLaunches(kernel))
    return {kernel.sizes.front().size};
  if (!launch.workgroupSize)
    return getWorkgroupSizes(kernel);
  SmallVector<Extent, 1> sizes;
  if (!getValues(*launch.workgroupSize))
    sizes = getLaunchedSizes(kernel, /*onlyStated=*/true);
  if (sizes.empty())
    sizes.push_back(*launch.workgroupSize);
  return sizes;
}

namespace {
/// Collects the distinct dispatches of one kernel.
class DispatchList {
public:
  DispatchList(const Kernel &kernel, const Device *device,
               const Assumptions &assumptions);
  void add(const GroupCounts &counts, const Launch &launch);
  bool isFull() const { return dispatches.size() > maxDispatches; }

  std::vector<LocatedDispatch> dispatches;

private:
  void addDistinct(Dispatch dispatch, const Launch &launch);

  const Kernel &kernel;
  /// What holds for every launch.
  Dispatch common;
};
} // namespace

DispatchList::DispatchList(const Kernel &kernel, const Device *device,
                           const Assumptions &assumptions)
    : kernel(kernel) {
  const program::Program &program = kernel.behaviour->program;
  Extent size = kernel.getWorkgroupSize().size;
  for (const Quantity &axis : size)
    for (const SpecConstant &constant : axis.defaults.getConstants())
      for (auto [index, known] : llvm::enumerate(program.constants))
        if (known.name == constant.name && known.id == constant.id)
          common.sizeDefaults.push_back(index);
  // Devices share the engine's work on a kernel to which this makes no odds.
  common.definesNegativeRemainders =
      device &&
      llvm::any_of(program.nodes, program::needsNonNegativeOperands) &&
      device->supports(Feature::maintenance8) == Support::Yes;
  if (kernel.groups)
    common.groups = getCounts(kernel.groups->size);
  llvm::replace(common.groups, std::optional<int64_t>(0), {});
  if (!assumptions.empty())
    addAssumptions(common, kernel, assumptions);
}

void DispatchList::add(const GroupCounts &counts, const Launch &launch) {
  // A launch with no workgroups runs nothing.
  if (isFull() || llvm::is_contained(counts, 0))
    return;
  Dispatch dispatch = common;
  dispatch.groups = unify(counts, common.groups).value_or(counts);
  addConstants(dispatch, kernel.behaviour->program, launch.constants);
  for (const Extent &size : getWorkgroupSizes(kernel, launch)) {
    dispatch.workgroupSize = getValues(size);
    if (!isFull())
      addDistinct(dispatch, launch);
  }
}

void DispatchList::addDistinct(Dispatch dispatch, const Launch &launch) {
  for (LocatedDispatch &earlier : dispatches) {
    if (!isSameLaunch(earlier.dispatch, dispatch))
      continue;
    // Where room is short, one with no relations stands for both launches.
    if (earlier.relations != launch.relations) {
      if (dispatches.size() < maxDispatches / 2)
        continue;
      earlier.relations.clear();
    }
    earlier.hasAllRelations |= launch.hasAllRelations;
    return;
  }
  dispatches.push_back({std::move(dispatch), launch.location, launch.relations,
                        launch.hasAllRelations});
}

std::vector<LocatedDispatch>
gpu_validation::getDispatches(const Kernel &kernel, const Device *device,
                              const Assumptions &assumptions) {
  struct StatedCounts {
    GroupCounts counts;
    const Launch *launch;
    bool describesLaunch = false;
  };
  auto getOwnSize = [](const Launch &launch) {
    return launch.workgroupSize ? getValues(*launch.workgroupSize)
                                : std::nullopt;
  };
  std::vector<StatedCounts> statements;
  SmallVector<const Launch *> launches;
  for (const Launch &launch : kernel.launches) {
    // A launch that the host is sure to skip has no count.
    if (!launch.groups)
      continue;
    GroupCounts counts = getCounts(*launch.groups);
    if (!launch.isStated)
      launches.push_back(&launch);
    else if (statements.size() <= maxDispatches &&
             !llvm::is_contained(counts, 0) &&
             llvm::none_of(statements, [&](const StatedCounts &earlier) {
               return earlier.counts == counts &&
                      getOwnSize(*earlier.launch) == getOwnSize(launch);
             }))
      statements.push_back({counts, &launch});
  }

  DispatchList list(kernel, device, assumptions);
  for (const Launch *launch : launches) {
    GroupCounts counts = getCounts(*launch->groups);
    bool isDescribed = false;
    for (StatedCounts &stated : statements) {
      if (std::optional<GroupCounts> both = unify(counts, stated.counts)) {
        list.add(*both, *launch);
        isDescribed = stated.describesLaunch = true;
      }
    }
    if (!isDescribed)
      list.add(counts, *launch);
  }
  for (const StatedCounts &stated : statements)
    if (!stated.describesLaunch)
      list.add(stated.counts, *stated.launch);
  if (list.dispatches.empty())
    list.add({}, {kernel.location});
  // A statement may give a size that no count goes with.
  for (const Launch &launch : kernel.launches)
    if (launch.isStated && getOwnSize(launch) &&
        takesSizeFromLaunches(kernel) &&
        llvm::none_of(list.dispatches, [&](const LocatedDispatch &located) {
          return located.dispatch.workgroupSize == getOwnSize(launch);
        }))
      list.add(getCounts(launch.groups.value_or(Extent())), launch);
  return std::move(list.dispatches);
}
