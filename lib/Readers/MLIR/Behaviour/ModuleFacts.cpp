//===- ModuleFacts.cpp - What the kernels of a module share ---------------===//

#include "ModuleFacts.h"
#include "KernelReader.h"
#include "OpTreatments.h"
#include "Readers/MLIR/OwnOps.h"
#include "Readers/MLIR/SPIRV/Operands.h"
#include "gpu-validation/Readers/MLIR/Layout.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using program::Space;
using readers::FunctionEffects;

std::optional<Space> gpu_validation::getSpace(Type type) {
  if (auto pointer = dyn_cast<spirv::PointerType>(type))
    return readers::getSPIRVSpace(
        llvm::to_underlying(pointer.getStorageClass()));
  auto memref = dyn_cast<BaseMemRefType>(type);
  if (!memref)
    return std::nullopt;
  MemorySpace space = getMemorySpace(memref);
  return space == MemorySpace::Workgroup ? Space::Workgroup
         : space == MemorySpace::Private ? Space::Private
                                         : Space::Buffer;
}

std::optional<OpMeaning> ModuleFacts::getMeaning(Operation *op) const {
  return findMeaning(op, lookupPolicy(op, policy));
}

FunctionOpInterface ModuleFacts::getCallee(Operation *call) {
  auto callee = dyn_cast_if_present<FunctionOpInterface>(
      cast<CallOpInterface>(call).resolveCallableInTable(&symbols));
  return callee && !callee.isExternal() ? callee : nullptr;
}

static std::optional<program::Barrier> getBarrier(Operation *op) {
  if (auto barrier = dyn_cast<spirv::ControlBarrierOp>(op)) {
    auto module = op->getParentOfType<spirv::ModuleOp>();
    return readers::getSPIRVBarrier(
        llvm::to_underlying(barrier.getExecutionScope()),
        llvm::to_underlying(barrier.getMemoryScope()),
        llvm::to_underlying(barrier.getMemorySemantics()),
        module && module.getMemoryModel() == spirv::MemoryModel::Vulkan);
  }
  if (std::optional<program::Barrier> barrier = getAssemblyBarrier(op))
    return barrier;
  if (std::optional<program::Barrier> barrier = getForallBarrier(op))
    return barrier;
  return getGPUBarrier(op);
}

static void addMemory(Value value, FunctionEffects &effects) {
  std::optional<Space> space = getSpace(value.getType());
  if (!space || isa_and_present<memref::AllocaOp, spirv::VariableOp>(
                    value.getDefiningOp()))
    return;
  effects.addAccess(*space);
  // A memref in the default space may be a caller's `memref.alloca`.
  effects.touchesPrivate |=
      space == Space::Buffer && isa<BaseMemRefType>(value.getType());
}

static void addOwnEffects(Operation *op, FunctionEffects &effects) {
  ++effects.size;
  effects.branches |= op->getNumRegions() != 0 || op->getNumSuccessors() > 1;
  for (Value result : op->getResults())
    if (op->getNumOperands() == 0)
      addMemory(result, effects);
  if (isa<gpu::ShuffleOp, gpu::RotateOp, gpu::SubgroupReduceOp,
          gpu::SubgroupBroadcastOp, gpu::SubgroupMmaLoadMatrixOp,
          gpu::SubgroupMmaComputeOp, gpu::SubgroupMmaStoreMatrixOp>(op) ||
      isVendorMatrixOp(op->getName()) ||
      readers::isSPIRVSubgroupOperation(getSPIRVOpcode(op->getName()).first))
    effects.usesSubgroup = true;
  bool isSource = op->getNumOperands() == 0 && op->getNumResults() != 0 &&
                  op->getNumRegions() == 0 && !isa<CallOpInterface>(op);
  effects.varies |=
      isSource && !op->hasTrait<OpTrait::ConstantLike>() &&
      !isa<gpu::BlockIdOp, gpu::BlockDimOp, gpu::GridDimOp, gpu::SubgroupSizeOp,
           gpu::NumSubgroupsOp, memref::AllocaOp, spirv::VariableOp,
           spirv::ReferenceOfOp>(op);
}

/// Whether `op` may do what `addOwnEffects` and `getBarrier` do not see.
static bool escapesSummary(ModuleFacts &facts, Operation *op) {
  if (isa<CallOpInterface>(op))
    return !facts.getCallee(op);
  OperationName name = op->getName();
  // A summary knows no pointers, and no barriers that count.
  if (llvm::is_contained({"amdgpu", "cf", "llvm", "nvgpu", "nvvm", "rocdl"},
                         name.getDialectNamespace()) &&
      OpTable::find(name) &&
      (!isMemoryEffectFree(op) || name.getStringRef() == "llvm.inline_asm"))
    return !getAssemblyBarrier(op);
  return readers::isSPIRVSplitBarrier(getSPIRVOpcode(name).first) ||
         (getTreatment(name) == OpTreatment::Unread && !facts.getMeaning(op));
}

static bool mayMeetOthers(Operation *op) {
  if (isa<gpu::ReturnOp, gpu::TerminatorOp, gpu::PrintfOp>(op))
    return false;
  return op->getName().getStringRef() == "llvm.call_intrinsic" ||
         (mayReadOtherLanes(op->getName()) &&
          (op->getNumOperands() != 0 || op->getNumResults() == 0));
}

SmallVector<Operation *> ModuleFacts::describeBody(Operation *function,
                                                   Callee &callee) {
  SmallVector<Operation *> called;
  Region &body = function->getRegion(0);
  for (Value argument : body.getArguments())
    addMemory(argument, callee.effects);
  body.walk([&](Operation *op) {
    addOwnEffects(op, callee.effects);
    if (escapesSummary(*this, op))
      callee.effects.addUnread();
    if (std::optional<program::Barrier> barrier = getBarrier(op))
      callee.effects.addBarrier(*barrier, /*place=*/0);
    if (op->getNumResults() == 0 && !OpTable::find(op->getName()))
      if (std::optional<OpMeaning> meaning = getMeaning(op);
          meaning && meaning->isBarrier())
        callee.effects.addBarrier(getDescribedBarrier(*meaning), /*place=*/0);
    if (callee.effects.barrier && !callee.barrier)
      callee.barrier = op;
    StringRef name = op->getName().getStringRef();
    callee.loadsIntoWorkgroup |=
        name == "amdgpu.gather_to_lds" ||
        (name.starts_with("rocdl.") && name.ends_with(".lds"));
    callee.meetsOthers |= callee.effects.barrier || mayMeetOthers(op);
    if (isa<CallOpInterface>(op))
      if (Operation *target = getCallee(op))
        called.push_back(target);
  });
  return called;
}

const ModuleFacts::Callee &ModuleFacts::describe(Operation *function) {
  std::lock_guard lock(mutex);
  struct Visit {
    Callee *callee;
    SmallVector<Operation *> pending;
  };
  SmallVector<Visit> stack;
  auto start = [&](Operation *next) {
    auto [entry, isNew] = callees.try_emplace(next);
    if (isNew)
      stack.push_back({&entry->second, describeBody(next, entry->second)});
    return isNew;
  };
  start(function);
  while (!stack.empty()) {
    if (stack.back().pending.empty()) {
      stack.pop_back();
    } else if (!start(stack.back().pending.back())) {
      Visit &visit = stack.back();
      const Callee &done = callees[visit.pending.pop_back_val()];
      visit.callee->effects.addCallee(done.effects);
      visit.callee->loadsIntoWorkgroup |= done.loadsIntoWorkgroup;
      visit.callee->meetsOthers |= done.meetsOthers;
      if (!visit.callee->barrier)
        visit.callee->barrier = done.barrier;
    }
  }
  return callees[function];
}

ArrayRef<Operation *> ModuleFacts::getInitializedGlobals(Operation *module) {
  std::lock_guard lock(mutex);
  auto [entry, isNew] = initialized.try_emplace(module);
  if (isNew)
    for (auto global : module->getRegion(0).getOps<spirv::GlobalVariableOp>())
      if (global.getInitializer())
        entry->second.push_back(global);
  return entry->second;
}
