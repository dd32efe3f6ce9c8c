//===- FitRewrite.cpp - Resizing a kernel and its launches ----------------===//

#include "Positions.h"
#include "Resizing.h"
#include "gpu-validation/Dialect/Dialect.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::gpu_validation;

static Value createConstant(ImplicitLocOpBuilder &builder, Type type,
                            uint64_t value) {
  return arith::ConstantOp::create(
      builder, builder.getIntegerAttr(type, int64_t(value)));
}

//===----------------------------------------------------------------------===//
// The body
//===----------------------------------------------------------------------===//

/// Replaces the arithmetic that uses `replaced` where it has become trivial, as
/// in `0 * 64 + x`, and erases the constants that this leaves unused.
static void foldUsers(Block &body, const DenseSet<Value> &replaced) {
  body.walk([&](Operation *op) {
    if (!isa<arith::AddIOp, arith::MulIOp>(op))
      return;
    for (unsigned side : {0, 1}) {
      Value result = op->getOperand(isa<arith::MulIOp>(op) ? side : 1 - side);
      // Moving the use of another value could reorder what a launch captures.
      if (!replaced.contains(result) ||
          !matchPattern(op->getOperand(side), m_Zero()))
        continue;
      op->getResult(0).replaceAllUsesWith(result);
      op->erase();
      return;
    }
  });
  for (Value value : replaced)
    if (value.use_empty())
      value.getDefiningOp()->erase();
}

std::array<bool, 3> gpu_validation::findRewrittenAxes(const Kernel &kernel,
                                                      WorkgroupSize size) {
  std::array<bool, 3> axes = findReadAxes(findCallees(kernel.op));
  for (auto [axis, length] : llvm::zip_equal(axes, size.axes))
    axis = !axis && length != 1;
  return axes;
}

/// Makes the body read global indices only. Since it is proved to use nothing
/// but `group id * old size + local id`, a group id of 0 and a local id that is
/// the global index give the same.
static void useGlobalIds(const Kernel &kernel, WorkgroupSize oldSize) {
  using Kind = PositionRead::Kind;
  Block &body = kernel.op->getRegion(0).front();
  std::array<bool, 3> isRewritten = findRewrittenAxes(kernel, oldSize);
  DenseSet<Value> replacements;
  for (PositionRead read : findPositionReads(kernel.op)) {
    Operation *op = read.value.getDefiningOp();
    if (!isRewritten[read.axis]) {
      if (auto id = dyn_cast_if_present<gpu::BlockIdOp>(op);
          id && oldSize[read.axis] != 1)
        id.removeUpperBoundAttr();
      continue;
    }
    ImplicitLocOpBuilder builder(read.value.getLoc(), &body, body.begin());
    Value replacement =
        read.kind == Kind::LocalId
            ? gpu::GlobalIdOp::create(builder, gpu::Dimension(read.axis))
            : createConstant(builder, builder.getIndexType(),
                             read.kind == Kind::GroupId ? 0
                                                        : oldSize[read.axis]);
    read.value.replaceAllUsesWith(replacement);
    replacements.insert(replacement);
    if (op)
      op->erase();
  }
  foldUsers(body, replacements);
}

/// Whether this invocation lies within the dispatch as it was before `resize`.
static Value createIsInside(ImplicitLocOpBuilder &builder, const Resize &resize,
                            unsigned axis) {
  // The new dispatch exceeds the old by less than one old workgroup, so
  // rounding down gives the old extent, and the kernel needs no further
  // argument.
  Type index = builder.getIndexType();
  Value from = createConstant(builder, index, resize.from[axis]);
  Value to = createConstant(builder, index, resize.to[axis]);
  Value count = gpu::GridDimOp::create(builder, gpu::Dimension(axis));
  Value launched = arith::MulIOp::create(builder, count, to);
  Value surplus = arith::RemUIOp::create(builder, launched, from);
  Value extent = arith::SubIOp::create(builder, launched, surplus);
  Value id = gpu::GlobalIdOp::create(builder, gpu::Dimension(axis));
  return arith::CmpIOp::create(builder, arith::CmpIPredicate::ult, id, extent);
}

static void addGuard(Operation *kernel, const Resize &resize) {
  Block &body = kernel->getRegion(0).front();
  // Private memory is allocated at the top of a function.
  SmallVector<Operation *> guarded;
  for (Operation &op : body.without_terminator())
    if (op.getName().getStringRef() != "memref.alloca" ||
        op.getNumOperands() != 0)
      guarded.push_back(&op);

  ImplicitLocOpBuilder builder(kernel->getLoc(), body.getTerminator());
  Value inside;
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (resize.from[axis] % resize.to[axis] == 0)
      continue;
    Value onAxis = createIsInside(builder, resize, axis);
    inside = inside ? arith::AndIOp::create(builder, inside, onAxis) : onAxis;
  }
  auto guard = scf::IfOp::create(builder, inside, /*withElseRegion=*/false);
  for (Operation *op : guarded)
    op->moveBefore(guard.thenYield());
}

bool gpu_validation::canGuard(const Kernel &kernel) {
  // Affine loops and accesses may rely on values being at a function's top
  // level.
  Region &body = kernel.op->getRegion(0);
  WalkResult result = body.walk([](Operation *op) {
    bool isScoped = op->getName().getDialectNamespace() == "affine" &&
                    (op->getNumRegions() != 0 || !isPure(op));
    return isScoped ? WalkResult::interrupt() : WalkResult::advance();
  });
  return !result.wasInterrupted() &&
         body.front().getTerminator()->getNumOperands() == 0;
}

//===----------------------------------------------------------------------===//
// Declarations and launches
//===----------------------------------------------------------------------===//

/// The three counts that replace `counts`, whose missing axes are 1.
template <typename Int>
static SmallVector<Int, 3> scaleCounts(ArrayRef<Int> counts,
                                       const Resize &resize) {
  SmallVector<Int, 3> scaled(counts);
  scaled.resize(3, 1);
  for (auto [axis, count] : llvm::enumerate(scaled))
    count = Int(scaleCount(count, resize.from[axis], resize.to[axis]));
  return scaled;
}

static void updateAttributes(Operation *function, const Resize &resize) {
  MLIRContext *context = function->getContext();
  auto size = DenseI32ArrayAttr::get(
      context, llvm::to_vector_of<int32_t>(resize.to.axes));
  StringRef abiName = spirv::getEntryPointABIAttrName();
  if (auto abi = function->getAttrOfType<spirv::EntryPointABIAttr>(abiName))
    function->setAttr(abiName, spirv::EntryPointABIAttr::get(
                                   context, size, abi.getSubgroupSize(),
                                   abi.getTargetWidth()));
  for (StringRef name : {"known_block_size", "gpu.known_block_size"})
    if (function->getAttr(name))
      function->setAttr(name, size);
  for (StringRef name : {"known_grid_size", "gpu.known_grid_size"})
    if (auto counts = function->getAttrOfType<DenseI32ArrayAttr>(name))
      function->setAttr(name,
                        DenseI32ArrayAttr::get(
                            context, scaleCounts(counts.asArrayRef(), resize)));
}

static Value createScaledCount(ImplicitLocOpBuilder &builder, Value count,
                               uint64_t from, uint64_t to) {
  Type type = count.getType();
  if (std::optional<int64_t> constant = getConstantIntValue(count))
    return createConstant(builder, type, scaleCount(*constant, from, to));
  bool divides = from % to == 0;
  Value product = arith::MulIOp::create(
      builder, count,
      createConstant(builder, type, divides ? from / to : from));
  return divides ? product
                 : arith::CeilDivUIOp::create(
                       builder, product, createConstant(builder, type, to));
}

/// Updates a `gpu.launch` or a `gpu.launch_func`.
template <typename LaunchOp>
static void updateLaunch(LaunchOp launch, const Resize &resize) {
  ImplicitLocOpBuilder builder(launch.getLoc(), launch);
  OpOperand *counts[] = {&launch.getGridSizeXMutable(),
                         &launch.getGridSizeYMutable(),
                         &launch.getGridSizeZMutable()};
  OpOperand *sizes[] = {&launch.getBlockSizeXMutable(),
                        &launch.getBlockSizeYMutable(),
                        &launch.getBlockSizeZMutable()};
  for (auto [count, size, from, to] :
       llvm::zip(counts, sizes, resize.from.axes, resize.to.axes)) {
    if (from == to)
      continue;
    count->set(createScaledCount(builder, count->get(), from, to));
    size->set(createConstant(builder, size->get().getType(), to));
  }
}

static void updateDispatch(DispatchOp dispatch, const Resize &resize) {
  if (dispatch.getWorkgroupSize())
    dispatch.setWorkgroupSize(llvm::to_vector_of<int64_t>(resize.to.axes));
  if (std::optional<ArrayRef<int64_t>> counts = dispatch.getGroups())
    dispatch.setGroups(scaleCounts(*counts, resize));
}

bool gpu_validation::isSharedDispatch(Operation *op, const Kernel &kernel) {
  auto dispatch = dyn_cast<DispatchOp>(op);
  if (!dispatch || dispatch.getKernelAttr())
    return false;
  WalkResult result =
      SymbolTable::getNearestSymbolTable(op)->walk([&](Operation *other) {
        StringRef name = other->getName().getStringRef();
        bool isKernel =
            isa<gpu::LaunchOp>(other) || gpu::GPUDialect::isKernel(other) ||
            other->hasAttr(spirv::getEntryPointABIAttrName()) ||
            name == "spirv.EntryPoint" || name == "gpu_validation.shader";
        return isKernel && other != kernel.op ? WalkResult::interrupt()
                                              : WalkResult::advance();
      });
  return result.wasInterrupted();
}

void gpu_validation::applyResize(const Kernel &kernel, const Resize &resize) {
  kernel.op->getContext()
      ->loadDialect<arith::ArithDialect, gpu::GPUDialect, scf::SCFDialect>();
  useGlobalIds(kernel, resize.from);
  if (resize.guarded)
    addGuard(kernel.op, resize);
  updateAttributes(kernel.op, resize);
  for (const Launch &launch : kernel.launches) {
    if (auto op = dyn_cast_if_present<gpu::LaunchOp>(launch.op))
      updateLaunch(op, resize);
    if (auto op = dyn_cast_if_present<gpu::LaunchFuncOp>(launch.op))
      updateLaunch(op, resize);
    if (auto op = dyn_cast_if_present<DispatchOp>(launch.op))
      updateDispatch(op, resize);
  }
}
