//===- Fit.cpp - Fitting a kernel to a device -----------------------------===//
//
// Decides whether a kernel is resized, and to what.
//
//===----------------------------------------------------------------------===//

#include "gpu-validation/Advisor/Fit.h"

#include "Positions.h"
#include "Resizing.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::gpu_validation;

/// Every statement of the group count of `kernel`.
static SmallVector<SizeDeclaration, 1> getCounts(const Kernel &kernel) {
  SmallVector<SizeDeclaration, 1> counts;
  for (const Launch &launch : kernel.launches)
    if (launch.groups)
      counts.push_back({*launch.groups, launch.location, "the launch"});
  if (kernel.groups)
    counts.push_back(*kernel.groups);
  return counts;
}

/// What keeps the declarations and launches of `kernel` from being rewritten.
static std::optional<Clue> findLaunchObstacle(const Kernel &kernel,
                                              WorkgroupSize size) {
  for (const SizeDeclaration &declared : kernel.sizes)
    if (getKnownSize<WorkgroupSize>(declared.size) != size)
      return Clue{
          declared.location,
          (declared.origin + " gives another size than " + size.str()).str()};
  for (const Launch &launch : kernel.launches) {
    if (launch.workgroupSize &&
        getKnownSize<WorkgroupSize>(*launch.workgroupSize) != size)
      return Clue{launch.location,
                  "this launch is not known to have the size " + size.str()};
    if ((launch.workgroupSize || launch.groups) &&
        (!launch.op || isSharedDispatch(launch.op, kernel)))
      return Clue{
          launch.location,
          "this size or count does not belong to this kernel alone; state "
          "it in a gpu_validation.dispatch that names the kernel"};
  }
  for (const SizeDeclaration &count : getCounts(kernel))
    if (llvm::any_of(count.size,
                     [](const Quantity &axis) { return axis.getMax() < 0; }))
      return Clue{count.location, "this group count is negative"};
  return std::nullopt;
}

/// The first of `counts` that resizing is sure to take over the device's limit.
static const SizeDeclaration *findOverflow(ArrayRef<SizeDeclaration> counts,
                                           const Resize &resize,
                                           const Device &device) {
  for (const SizeDeclaration &count : counts) {
    for (unsigned axis = 0; axis < 3; ++axis) {
      uint64_t least = std::max<int64_t>(count.size[axis].getMin(), 0);
      // Counts are also held in signed 32-bit attributes and operands.
      uint64_t limit = std::min<uint64_t>(
          device.get(Limit::maxComputeWorkGroupCount, axis), INT32_MAX);
      if (resize.to[axis] != resize.from[axis] &&
          scaleCount(least, resize.from[axis], resize.to[axis]) > limit)
        return &count;
    }
  }
  return nullptr;
}

/// The divisors of `number`, which has at most 32 bits, up to `limit`.
static SmallVector<uint64_t> getDivisors(uint64_t number, uint64_t limit) {
  SmallVector<uint64_t> divisors;
  for (uint64_t low = 1; low * low <= number && low <= limit; ++low)
    if (number % low == 0)
      divisors.append({low, number / low});
  llvm::erase_if(divisors, [&](uint64_t divisor) { return divisor > limit; });
  llvm::sort(divisors);
  return divisors;
}

/// The largest size that divides `from`, fits and keeps `counts` within their
/// limits. Among equals the widest wins, since x usually runs along memory.
static std::optional<WorkgroupSize>
findLargestDivisor(WorkgroupSize from, ArrayRef<SizeDeclaration> counts,
                   const Device &device) {
  uint64_t invocations = device.get(Limit::maxComputeWorkGroupInvocations);
  std::array<SmallVector<uint64_t>, 3> divisors;
  for (unsigned axis = 0; axis < 3; ++axis) {
    divisors[axis] = getDivisors(
        from[axis], device.get(Limit::maxComputeWorkGroupSize, axis));
    llvm::erase_if(divisors[axis], [&](uint64_t divisor) {
      Resize resize = {from, from};
      resize.to[axis] = divisor;
      return findOverflow(counts, resize, device);
    });
  }
  std::optional<WorkgroupSize> best;
  for (uint64_t x : divisors[0]) {
    for (uint64_t y : divisors[1]) {
      auto *end = llvm::upper_bound(divisors[2], invocations / x / y);
      if (end != divisors[2].begin() &&
          (!best || x * y * end[-1] >= best->getTotal()))
        best = WorkgroupSize(x, y, end[-1]);
    }
  }
  return best;
}

/// The largest size that fits and exceeds `from` on no axis, in whole subgroups
/// where x can hold them.
static WorkgroupSize clampToDevice(WorkgroupSize from, const Device &device) {
  uint64_t room = device.get(Limit::maxComputeWorkGroupInvocations);
  uint64_t lanes = getPreferredMultiple(device);
  WorkgroupSize size;
  for (unsigned axis = 0; axis < 3; ++axis) {
    size[axis] = std::min(
        {from[axis], room, device.get(Limit::maxComputeWorkGroupSize, axis)});
    if (axis == 0 && size[0] < from[0] && size[0] >= lanes)
      size[0] = llvm::alignDown(size[0], lanes);
    room /= size[axis];
  }
  return size;
}

static std::string describe(const Kernel &kernel, const Resize &resize,
                            const Device &device) {
  std::string remark = llvm::formatv(
      "kernel '{0}' is resized from {1} to {2} to fit '{3}'", kernel.name,
      resize.from.str(), resize.to.str(), device.getName());
  if (resize.guarded)
    remark += ", with a guard that skips the surplus invocations";
  if (!getCounts(kernel).empty())
    return remark + "; its group counts are scaled to match";
  remark += "; where the host dispatched n workgroups, it must now dispatch";
  StringRef separator = " ";
  for (auto [name, from, to] :
       llvm::zip(StringRef("xyz"), resize.from.axes, resize.to.axes)) {
    if (from == to)
      continue;
    remark += from % to == 0 ? llvm::formatv("{0}{1} * n on {2}", separator,
                                             from / to, name)
                                   .str()
                             : llvm::formatv("{0}ceil({1} * n / {2}) on {3}",
                                             separator, from, to, name)
                                   .str();
    separator = " and ";
  }
  return remark;
}

FitOutcome gpu_validation::fitWorkgroup(const Kernel &kernel,
                                        const Device &device) {
  SizeDeclaration declared = kernel.getWorkgroupSize();
  std::optional<WorkgroupSize> from =
      getKnownSize<WorkgroupSize>(declared.size);
  if (kernel.stage != Stage::Compute || !from || from->getTotal() == 0 ||
      from->fits(device))
    return {};
  auto refuse = [&](const Clue &clue) {
    return FitOutcome{
        std::nullopt,
        Clue{clue.location, "kernel '" + kernel.name +
                                "' cannot be resized: " + clue.message}};
  };
  if (*llvm::max_element(from->axes) > UINT32_MAX)
    return refuse(
        {declared.location, "its global indices do not fit in 32 bits"});
  if (std::optional<Clue> clue = findBodyObstacle(kernel, *from))
    return refuse(*clue);
  if (std::optional<Clue> clue = findLaunchObstacle(kernel, *from))
    return refuse(*clue);

  SmallVector<SizeDeclaration, 1> counts = getCounts(kernel);
  std::optional<WorkgroupSize> divisor =
      findLargestDivisor(*from, counts, device);
  Resize resize = {*from, clampToDevice(*from, device)};
  const SizeDeclaration *overflow = findOverflow(counts, resize, device);
  bool isPoor =
      !divisor || divisor->getTotal() < std::min(getPreferredMultiple(device),
                                                 resize.to.getTotal());
  if (isPoor && !overflow && canGuard(kernel))
    resize.guarded = true;
  else if (divisor)
    resize.to = *divisor;
  else
    return refuse(
        {overflow ? overflow->location : counts.front().location,
         ("smaller workgroups would take this group count over the limit of '" +
          device.getName() + "'")
             .str()});

  resize.remark = describe(kernel, resize, device);
  applyResize(kernel, resize);
  return {std::move(resize), std::nullopt};
}
