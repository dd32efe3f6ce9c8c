//===- OpTreatments.cpp - Which ops are read, by their names --------------===//
//
// In these lists, a name stands for all the ops that start with it.
//
//===----------------------------------------------------------------------===//

#include "OpTreatments.h"
#include "KernelReader.h"
#include "Readers/MLIR/SPIRV/Operands.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;
using namespace mlir::gpu_validation;

// clang-format off
/// Products of matrices that lie in registers.
static constexpr StringLiteral matrixProducts[] = {
    "amdgpu.mfma", "amdgpu.scaled_mfma", "amdgpu.scaled_wmma",
    "amdgpu.sparse_mfma", "amdgpu.wmma", "nvgpu.mma.", "nvvm.mma.",
    "nvvm.wmma.mma", "rocdl.mfma.", "rocdl.smfmac.", "rocdl.wmma."};
static constexpr StringLiteral matrixAccesses[] = {
    "nvgpu.ldmatrix", "nvgpu.warpgroup.mma", "nvvm.ldmatrix", "nvvm.stmatrix",
    "nvvm.wgmma.mma_async", "nvvm.wmma."};

static constexpr StringLiteral harmlessOps[] = {
    // Hints and output.
    "affine.prefetch", "amdgpu.sched_barrier", "llvm.intr.dbg.",
    "llvm.intr.experimental.noalias.", "nvgpu.tma.prefetch.",
    "nvvm.cp.async.bulk.prefetch", "nvvm.cp.async.bulk.tensor.prefetch",
    "nvvm.nanosleep", "nvvm.pmevent", "nvvm.prefetch", "nvvm.setmaxregister",
    "rocdl.flat.prefetch", "rocdl.global.prefetch", "rocdl.iglp.opt",
    "rocdl.s.nop",
    "rocdl.s.setprio", "rocdl.s.sleep", "rocdl.sched.", "vector.print",
    // Fences of what no property covers: a tensor map, the state of an
    // mbarrier in other workgroups, and the registers of a product.
    "nvgpu.tma.fence.descriptor", "nvvm.fence.mbarrier.init",
    "nvvm.fence.proxy.acquire", "nvvm.fence.proxy.release",
    "nvvm.wgmma.fence.aligned",
    // Exchanges between lanes that are defined for any lane.
    "rocdl.ds_", "rocdl.permlane", "rocdl.update.dpp",
    // Registers.
    "nvvm.read.ptx.sreg.", "rocdl.cluster.id.", "rocdl.grid.dim.",
    "rocdl.wavefrontsize", "rocdl.workgroup.",
    "rocdl.workitem.id.",
    // Arithmetic that its dialect does not declare to be pure.
    "nvgpu.warpgroup.mma.init.", "nvvm.convert.", "nvvm.dot.accumulate.",
    "rocdl.cvt."};

/// These are declared to be pure, but have indices that may be out of bounds.
static constexpr StringLiteral indexingOps[] = {
    "tensor.extract", "tensor.gather", "tensor.insert", "tensor.scatter"};
// clang-format on

static bool isListed(OperationName name, ArrayRef<StringLiteral> list) {
  return llvm::any_of(list, [&](StringRef prefix) {
    return name.getStringRef().starts_with(prefix);
  });
}

static bool onlyPassesControl(OperationName name) {
  return name.hasTrait<OpTrait::ZeroRegions>() &&
         !name.hasInterface<CallOpInterface>() &&
         (name.hasTrait<OpTrait::ReturnLike>() ||
          name.hasInterface<BranchOpInterface>() ||
          name.hasInterface<RegionBranchTerminatorOpInterface>());
}

OpTreatment gpu_validation::getTreatment(OperationName name) {
  if (OpTable::find(name) || onlyPassesControl(name))
    return OpTreatment::Modelled;
  if (auto [opcode, extended] = getSPIRVOpcode(name); opcode != 0)
    return readers::isSPIRVInstructionRead(opcode, extended)
               ? OpTreatment::Modelled
               : OpTreatment::Unread;
  if (isListed(name, harmlessOps) || isListed(name, matrixProducts))
    return OpTreatment::Harmless;
  bool isPure = name.hasTrait<OpTrait::AlwaysSpeculatableImplTrait>() &&
                name.hasInterface<MemoryEffectOpInterface>() &&
                name.hasTrait<OpTrait::ZeroRegions>();
  return isPure && !isListed(name, indexingOps) ? OpTreatment::Pure
                                                : OpTreatment::Unread;
}

bool gpu_validation::mayReadOtherLanes(OperationName name) {
  return !name.hasTrait<OpTrait::Elementwise>() &&
         llvm::is_contained(
             {"amdgpu", "gpu", "nvgpu", "nvvm", "rocdl", "xegpu", "xevm"},
             name.getDialectNamespace());
}

bool gpu_validation::isVendorMatrixOp(OperationName name) {
  return isListed(name, matrixProducts) || isListed(name, matrixAccesses);
}
