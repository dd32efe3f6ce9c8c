//===- Captures.cpp - The values that a kernel starts with ----------------===//

#include "gpu-validation/Readers/MLIR/Layout.h"
#include "gpu-validation/Readers/MLIR/Signature.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::gpu_validation;

TypedAttr gpu_validation::getPlainConstant(Value value) {
  Attribute constant;
  if (!matchPattern(value, m_Constant(&constant)))
    return {};
  if (isa<ElementsAttr>(constant))
    constant = getDenseElements(constant);
  return constant &&
                 arith::ConstantOp::isBuildableWith(constant, value.getType())
             ? cast<TypedAttr>(constant)
             : TypedAttr();
}

/// Whether `value` is a constant that the kernel can hold itself. The host must
/// pass any other value as an argument.
static bool isCompiledIn(Value value) {
  return getPlainConstant(value) ||
         (matchPattern(value, m_Constant()) &&
          llvm::is_contained(
              {"spirv", "ub"},
              value.getDefiningOp()->getName().getDialectNamespace()));
}

/// The ops that lead from an allocation of workgroup memory to `value`, the
/// last first. The list is empty if one of them has a size or an offset that is
/// not a constant.
static SmallVector<Operation *> traceWorkgroupMemory(Value value) {
  auto type = dyn_cast<MemRefType>(value.getType());
  if (!type || getMemorySpace(type) != MemorySpace::Workgroup)
    return {};
  SmallVector<Operation *> chain;
  while (Operation *op = value.getDefiningOp()) {
    chain.push_back(op);
    bool isView = isa<ViewLikeOpInterface>(op);
    if (!llvm::all_of(op->getOperands().drop_front(isView), isCompiledIn))
      break;
    if (isa<memref::AllocOp, memref::AllocaOp, memref::GetGlobalOp>(op))
      return chain;
    if (!isView)
      break;
    value = op->getOperand(0);
  }
  return {};
}

static void addCaptures(gpu::LaunchOp launch, KernelInputs &inputs) {
  SetVector<Value> captured;
  SetVector<Operation *> allocations;
  getUsedValuesDefinedAbove(launch.getBody(), captured);
  for (size_t next = 0; next != captured.size(); ++next) {
    Value value = captured[next];
    SmallVector<Operation *> chain = traceWorkgroupMemory(value);
    if (chain.empty())
      (isCompiledIn(value) ? inputs.constants : inputs.arguments)
          .push_back(value);
    allocations.insert_range(llvm::reverse(chain));
    for (Operation *op : chain)
      captured.insert_range(
          llvm::make_filter_range(op->getOperands(), isCompiledIn));
  }
  inputs.allocations = allocations.takeVector();
}

KernelInputs::KernelInputs(Operation *kernel) {
  if (auto launch = dyn_cast<gpu::LaunchOp>(kernel)) {
    addCaptures(launch, *this);
    workgroup = launch.getWorkgroupAttributions();
    privates = launch.getPrivateAttributions();
    return;
  }
  auto function = cast<FunctionOpInterface>(kernel);
  if (function.isExternal())
    return;
  llvm::append_range(arguments, function.getArguments().take_front(
                                    function.getArgumentTypes().size()));
  if (auto gpuFunction = dyn_cast<gpu::GPUFuncOp>(kernel)) {
    workgroup = gpuFunction.getWorkgroupAttributions();
    privates = gpuFunction.getPrivateAttributions();
  }
}
