//===- Launches.cpp - How hosts start kernels -----------------------------===//

#include "HostRelations.h"
#include "Inventory.h"
#include "Readers/MLIR/Catalog/Types.h"
#include "gpu-validation/Dialect/Dialect.h"
#include "gpu-validation/Readers/MLIR/Layout.h"
#include "gpu-validation/Readers/MLIR/Signature.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::gpu_validation;

namespace {
/// Finds the run-time size from which a group count follows by additions and
/// divisions of constants.
class CountMatcher {
public:
  explicit CountMatcher(HostRanges &ranges) : ranges(ranges) {}
  /// The count may also be scaled at the end, as fitting a kernel leaves it.
  RuntimeCount matchScaled(Value count);

private:
  RuntimeCount match(Value count, unsigned depth = 0);
  std::optional<RuntimeCount> matchAffine(AffineExpr expression,
                                          affine::AffineApplyOp apply,
                                          unsigned depth);
  std::optional<int64_t> getSmallConstant(Value value);

  HostRanges &ranges;
};
} // namespace

/// With these bounds no sum or product below overflows.
static constexpr unsigned maxSteps = 16;
static bool isSmall(int64_t value) { return llvm::isInt<28>(value); }

static RuntimeCount add(RuntimeCount count, int64_t addend) {
  count.bias += addend * count.divisor;
  return count;
}

static std::optional<RuntimeCount> divide(RuntimeCount count, int64_t divisor,
                                          bool roundUp) {
  if (divisor <= 0 || !isSmall(divisor * count.divisor))
    return std::nullopt;
  count = add(count, roundUp ? divisor - 1 : 0);
  count.divisor *= divisor;
  return count;
}

std::optional<int64_t> CountMatcher::getSmallConstant(Value value) {
  std::optional<int64_t> constant = ranges.getQuantity(value).getValue();
  return constant && isSmall(*constant) ? constant : std::nullopt;
}

std::optional<RuntimeCount>
CountMatcher::matchAffine(AffineExpr expression, affine::AffineApplyOp apply,
                          unsigned depth) {
  if (auto dimension = dyn_cast<AffineDimExpr>(expression))
    return match(apply.getDimOperands()[dimension.getPosition()], depth + 1);
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expression))
    return match(apply.getSymbolOperands()[symbol.getPosition()], depth + 1);
  auto binary = dyn_cast<AffineBinaryOpExpr>(expression);
  auto constant =
      binary ? dyn_cast<AffineConstantExpr>(binary.getRHS()) : nullptr;
  if (!constant || !isSmall(constant.getValue()) || depth >= maxSteps)
    return std::nullopt;
  std::optional<RuntimeCount> inner =
      matchAffine(binary.getLHS(), apply, depth + 1);
  if (inner && binary.getKind() == AffineExprKind::Add)
    return add(*inner, constant.getValue());
  if (inner && (binary.getKind() == AffineExprKind::CeilDiv ||
                binary.getKind() == AffineExprKind::FloorDiv))
    return divide(*inner, constant.getValue(),
                  binary.getKind() == AffineExprKind::CeilDiv);
  return std::nullopt;
}

RuntimeCount CountMatcher::match(Value count, unsigned depth) {
  RuntimeCount itself{1, 0, count.getLoc()};
  Operation *op = count.getDefiningOp();
  if (!op || depth >= maxSteps)
    return itself;
  if (isa<arith::IndexCastOp, arith::IndexCastUIOp, arith::ExtUIOp,
          arith::ExtSIOp, index::CastSOp, index::CastUOp>(op))
    return match(op->getOperand(0), depth + 1);
  if (auto apply = dyn_cast<affine::AffineApplyOp>(op))
    return matchAffine(apply.getAffineMap().getResult(0), apply, depth)
        .value_or(itself);
  if (op->getNumOperands() != 2)
    return itself;

  Value inner = op->getOperand(0);
  std::optional<int64_t> constant = getSmallConstant(op->getOperand(1));
  bool isSum = isa<arith::AddIOp, index::AddOp>(op);
  if (isSum && !constant) {
    constant = getSmallConstant(inner);
    inner = op->getOperand(1);
  }
  if (!constant)
    return itself;
  if (isSum || isa<arith::SubIOp, index::SubOp>(op))
    return add(match(inner, depth + 1), isSum ? *constant : -*constant);
  if (isa<arith::ShRUIOp, arith::ShRSIOp, index::ShrUOp, index::ShrSOp>(op) &&
      *constant >= 0 && *constant < 27)
    return divide(match(inner, depth + 1), int64_t(1) << *constant,
                  /*roundUp=*/false)
        .value_or(itself);
  bool roundUp = isa<arith::CeilDivUIOp, arith::CeilDivSIOp, index::CeilDivUOp,
                     index::CeilDivSOp>(op);
  if (roundUp || isa<arith::DivUIOp, arith::DivSIOp, arith::FloorDivSIOp,
                     index::DivUOp, index::DivSOp, index::FloorDivSOp>(op))
    return divide(match(inner, depth + 1), *constant, roundUp).value_or(itself);
  return itself;
}

RuntimeCount CountMatcher::matchScaled(Value count) {
  auto quotient = count.getDefiningOp<arith::CeilDivUIOp>();
  auto product =
      (quotient ? quotient.getLhs() : count).getDefiningOp<arith::MulIOp>();
  int64_t numerator =
      product ? getSmallConstant(product.getRhs()).value_or(0) : 0;
  int64_t denominator =
      quotient ? getSmallConstant(quotient.getRhs()).value_or(0) : 1;
  if (denominator <= 0 || numerator < denominator)
    return match(count);
  RuntimeCount scaled = match(product.getLhs());
  scaled.numerator = numerator;
  scaled.denominator = denominator;
  return scaled;
}

/// Whether the host is sure to skip `op`.
static bool isSkipped(Operation *op, HostRanges &ranges) {
  for (Region *region = op->getParentRegion(); region;
       region = region->getParentRegion()) {
    auto branch = dyn_cast_if_present<scf::IfOp>(region->getParentOp());
    if (!branch)
      continue;
    std::optional<APInt> taken = ranges.getConstant(branch.getCondition());
    if (taken && taken->isZero() == (region == &branch.getThenRegion()))
      return true;
  }
  return false;
}

static std::vector<LaunchConstant> findConstants(ValueRange arguments,
                                                 HostRanges &ranges) {
  std::vector<LaunchConstant> constants;
  for (auto [index, argument] : llvm::enumerate(arguments)) {
    Type type = argument.getType();
    if (auto memref = dyn_cast<MemRefType>(type))
      for (unsigned dimension : llvm::seq<unsigned>(memref.getRank()))
        if (memref.isDynamicDim(dimension))
          if (auto extent = ranges.getExtent(argument, dimension))
            constants.push_back({unsigned(index), dimension, *extent});
    std::optional<APInt> value =
        type.isIntOrIndex() ? ranges.getConstant(argument) : std::nullopt;
    if (!value || value->getBitWidth() > 64 ||
        (type.isIndex() && !value->isSignedIntN(indexBits)))
      continue;
    bool isSigned = !type.isUnsignedInteger() && !type.isInteger(1);
    constants.push_back(
        {unsigned(index), std::nullopt,
         isSigned ? value->getSExtValue() : int64_t(value->getZExtValue())});
  }
  return constants;
}

/// Tells a launch of a kernel that has been lowered what its `operands` are.
/// Each memref has become a bare pointer, or two pointers, an offset, sizes and
/// strides.
static void addLoweredArguments(Launch &launch, ValueRange operands,
                                size_t argumentCount, HostRanges &ranges) {
  bool isBare = operands.size() == argumentCount;
  std::vector<LaunchConstant> constants;
  std::vector<Formula> sizes;
  unsigned next = 0;
  for (Value operand : operands) {
    auto type = dyn_cast<MemRefType>(operand.getType());
    if (!type) {
      for (LaunchConstant constant : findConstants(operand, ranges))
        constants.push_back({next, std::nullopt, constant.value});
      ++next;
      continue;
    }
    std::string pointer = "arg" + std::to_string(isBare ? next : next + 1);
    if (std::optional<int64_t> span = getSpan(type);
        span && type.getLayout().isIdentity())
      if (auto bytes = (getChipBytes(type.getElementType()) * *span).getValue())
        sizes.push_back(Formula::get(
            Formula::Kind::Equal,
            {Formula::getTerm(Formula::Kind::Bytes, {pointer}), *bytes}));
    for (unsigned axis = 0; !isBare && axis != type.getRank(); ++axis)
      if (std::optional<int64_t> extent = ranges.getExtent(operand, axis))
        constants.push_back({next + 3 + axis, std::nullopt, *extent});
    next += isBare ? 1 : 3 + (2 * type.getRank());
  }
  launch.hasAllRelations = false;
  if (next != argumentCount)
    return;
  launch.constants = std::move(constants);
  llvm::append_range(launch.relations, sizes);
}

static SmallVector<Value> getArguments(gpu::LaunchOp op) {
  return KernelInputs(op).arguments;
}

static SmallVector<Value> getArguments(gpu::LaunchFuncOp op) {
  return op.getKernelOperands();
}

/// Reads a `gpu.launch` or a `gpu.launch_func`.
template <typename LaunchOp>
static void addLaunch(LaunchOp op, HostRanges &ranges, Kernel &kernel) {
  auto evaluate = [&](gpu::KernelDim3 size) {
    return Extent{ranges.getQuantity(size.x), ranges.getQuantity(size.y),
                  ranges.getQuantity(size.z)};
  };
  gpu::KernelDim3 grid = op.getGridSizeOperandValues();
  Launch launch{op.getLoc(), op, evaluate(op.getBlockSizeOperandValues()),
                evaluate(grid)};
  for (auto [axis, count] : llvm::enumerate(std::array{grid.x, grid.y, grid.z}))
    if (!(*launch.groups)[axis].isKnown())
      launch.runtimeCounts[axis] = CountMatcher(ranges).matchScaled(count);
  if (Value bytes = op.getDynamicSharedMemorySize())
    launch.dynamicMemoryBytes = ranges.getQuantity(bytes);
  if (op.hasClusterSize())
    launch.clusterSize = evaluate(
        {op.getClusterSizeX(), op.getClusterSizeY(), op.getClusterSizeZ()});
  SmallVector<Value> arguments = getArguments(op);
  auto function = dyn_cast<FunctionOpInterface>(kernel.op);
  if (function && !llvm::equal(function.getArgumentTypes(),
                               ValueRange(arguments).getTypes())) {
    addRelations(launch, {grid.x, grid.y, grid.z}, {}, ranges);
    addLoweredArguments(launch, arguments, function.getNumArguments(), ranges);
  } else {
    launch.constants = findConstants(arguments, ranges);
    addRelations(launch, {grid.x, grid.y, grid.z}, arguments, ranges);
  }
  if (isSkipped(op, ranges))
    launch.groups.reset();
  kernel.launches.push_back(std::move(launch));
  if (op.hasClusterSize())
    kernel.needs.faults.push_back(makeFinding(
        Rule::UnsupportedOp, op.getLoc(),
        "Vulkan has no clusters of workgroups; launch without 'clusters'"));
}

static Launch readDispatch(DispatchOp op) {
  auto extent = [](std::optional<ArrayRef<int64_t>> values) {
    return values ? std::optional(makeExtent(*values)) : std::nullopt;
  };
  Launch launch{op.getLoc(), op, extent(op.getWorkgroupSize()),
                extent(op.getGroups())};
  launch.isStated = true;
  launch.problemSize = extent(op.getProblemSize());
  if (ArrayAttr labels = op.getBuffersAttr()) {
    launch.bufferLabels.emplace();
    for (StringRef label : labels.getAsValueRange<StringAttr>())
      launch.bufferLabels->push_back(label.str());
  }
  return launch;
}

void gpu_validation::addLaunches(Inventory &inventory,
                                 SymbolTableCollection &symbols) {
  HostRanges ranges(symbols, inventory.hostCallers);
  DenseMap<Operation *, SmallVector<Kernel *, 1>> kernelsOf;
  for (Kernel &kernel : inventory.kernels) {
    kernelsOf[kernel.op].push_back(&kernel);
    if (auto launch = dyn_cast<gpu::LaunchOp>(kernel.op))
      addLaunch(launch, ranges, kernel);
  }

  for (Operation *op : inventory.launches) {
    auto named = [&](SymbolRefAttr symbol) {
      if (Operation *kernel = symbols.lookupNearestSymbolFrom(op, symbol))
        return kernelsOf.lookup(kernel);
      // The kernels of a gpu.binary are no symbols.
      ArrayRef<FlatSymbolRefAttr> path = symbol.getNestedReferences();
      Operation *binary = symbols.lookupNearestSymbolFrom(
          op, SymbolRefAttr::get(symbol.getRootReference(),
                                 path.drop_back(!path.empty())));
      SmallVector<Kernel *, 1> kernels = kernelsOf.lookup(binary);
      llvm::erase_if(kernels, [&](const Kernel *kernel) {
        return kernel->name != symbol.getLeafReference().getValue();
      });
      return kernels;
    };
    if (auto launch = dyn_cast<gpu::LaunchFuncOp>(op)) {
      for (Kernel *kernel : named(launch.getKernel()))
        addLaunch(launch, ranges, *kernel);
      continue;
    }
    auto dispatch = cast<DispatchOp>(op);
    if (SymbolRefAttr symbol = dispatch.getKernelAttr()) {
      SmallVector<Kernel *, 1> kernels = named(symbol);
      if (kernels.empty())
        inventory.faults.push_back({makeFinding(
            Rule::NoEntryPoint, op->getLoc(),
            "the dispatch names '" + symbol.getLeafReference().getValue() +
                "', which is no entry point")});
      for (Kernel *kernel : kernels)
        kernel->launches.push_back(readDispatch(dispatch));
      continue;
    }
    Operation *scope = SymbolTable::getNearestSymbolTable(op);
    for (Kernel &kernel : inventory.kernels)
      if (kernel.stage == Stage::Compute && scope &&
          scope->isAncestor(kernel.op))
        kernel.launches.push_back(readDispatch(dispatch));
  }
}
