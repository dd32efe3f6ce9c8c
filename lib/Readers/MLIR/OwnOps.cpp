//===- OwnOps.cpp - Ops that the catalog does not list --------------------===//
//
// These are a compiler's own ops, and those of NVIDIA's and AMD's dialects.
//
//===----------------------------------------------------------------------===//

#include "OwnOps.h"
#include "Readers/MLIR/Behaviour/OpTreatments.h"
#include "Readers/MLIR/Catalog/Types.h"
#include "Vocabulary.h"
#include "gpu-validation/Readers/MLIR/Allocations.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

using namespace mlir;
using namespace mlir::gpu_validation;

static std::optional<OpMeaning> getVendorMeaning(Operation *op) {
  // A name that ends in a full stop is followed by an axis.
  static constexpr std::pair<StringLiteral, StringLiteral> vendorOps[] = {
      {"amdgpu.lds_barrier", "workgroup_barrier"},
      {"nvvm.barrier", "barrier"},
      {"nvvm.barrier0", "barrier"},
      {"nvvm.read.ptx.sreg.ctaid.", "block_id."},
      {"nvvm.read.ptx.sreg.laneid", "lane_id"},
      {"nvvm.read.ptx.sreg.nctaid.", "grid_dim."},
      {"nvvm.read.ptx.sreg.ntid.", "block_dim."},
      {"nvvm.read.ptx.sreg.tid.", "thread_id."},
      {"nvvm.read.ptx.sreg.warpsize", "subgroup_size"},
      {"rocdl.barrier", "barrier"},
      {"rocdl.grid.dim.", "grid_dim."},
      {"rocdl.wavefrontsize", "subgroup_size"},
      {"rocdl.workgroup.dim.", "block_dim."},
      {"rocdl.workgroup.id.", "block_id."},
      {"rocdl.workitem.id.", "thread_id."}};
  // A barrier with operands may be for only some of the invocations.
  if (op->getNumOperands() != 0)
    return std::nullopt;
  for (auto [prefix, meaning] : vendorOps)
    if (StringRef axis = op->getName().getStringRef();
        axis.consume_front(prefix) && (axis.empty() || prefix.ends_with(".")))
      return OpMeaning::parse((meaning + axis).str());
  return std::nullopt;
}

static bool suits(OpMeaning meaning, Operation *op) {
  if (op->getNumRegions() != 0)
    return meaning.kind == OpMeaning::Kind::Pure;
  if (meaning.isBarrier())
    return op->getNumResults() == 0;
  if (meaning.kind >= OpMeaning::Kind::Reads)
    return llvm::none_of(op->getResultTypes(), llvm::IsaPred<BaseMemRefType>);
  Type type = op->getNumResults() == 1 ? op->getResult(0).getType() : Type();
  if (meaning.isId())
    return type && type.isIntOrIndex() && getScalarBits(type) != 0 &&
           getScalarBits(type) <= 64;
  return meaning.kind == OpMeaning::Kind::Pure ||
         isa_and_present<MemRefType>(type);
}

std::optional<OpMeaning> gpu_validation::findMeaning(Operation *op,
                                                     const Policy &policy) {
  std::optional<OpMeaning> meaning =
      policy.getMeaning(op->getName().getStringRef());
  if (!meaning)
    meaning = getVendorMeaning(op);
  if (!meaning && hasSingleEffect<MemoryEffects::Allocate>(op))
    meaning = OpMeaning{OpMeaning::Kind::Allocation};
  return meaning && suits(*meaning, op) ? meaning : std::nullopt;
}

const void *gpu_validation::getBindingIdentity(Operation *op) {
  DictionaryAttr attributes = op->getAttrDictionary();
  return attributes.empty() ? op : attributes.getAsOpaquePointer();
}

static std::optional<uint32_t> getNumber(Operation *op, StringRef name) {
  auto number = op->getAttrOfType<IntegerAttr>(name);
  if (!number)
    return std::nullopt;
  return number.getValue().getLimitedValue(INT32_MAX);
}

static Binding describeBinding(Operation *op) {
  auto type = cast<MemRefType>(op->getResult(0).getType());
  std::optional<uint32_t> number = getNumber(op, "binding");
  Binding binding{Binding::Kind::StorageBuffer, op->getLoc(),
                  getNumber(op, "set").value_or(0), number.value_or(0)};
  binding.bytes = Quantity(getSpan(type).value_or(0)) *
                  getStrideBytes(type.getElementType());
  binding.identity = getBindingIdentity(op);
  binding.isNumbered = number.has_value();
  return binding;
}

/// After lowering to LLVM, workgroup memory is a global in address space 3. One
/// with no elements stands for the memory that a launch asks for.
static void addLLVMGlobal(Operation *op, SymbolTableCollection &symbols,
                          Needs &needs) {
  auto name = op->getAttrOfType<FlatSymbolRefAttr>("global_name");
  Operation *global =
      name ? symbols.lookupNearestSymbolFrom(op, name) : nullptr;
  auto type = global ? global->getAttrOfType<TypeAttr>("global_type") : nullptr;
  if (!type || getNumber(global, "addr_space") != 3U)
    return;
  Quantity bytes = getChipBytes(type.getValue());
  WorkgroupVariable variable{op->getLoc(), name.getValue().str(), bytes, bytes};
  variable.chipBytes = bytes;
  variable.sizedByLaunch = bytes.getValue() == 0;
  variable.identity =
      variable.sizedByLaunch ? op->getName().getAsOpaquePointer() : global;
  needs.workgroupVariables.push_back(std::move(variable));
}

/// Each op is lowered to a global of its own, with eight bytes for each
/// mbarrier.
static void addBarrierGroup(nvgpu::MBarrierCreateOp op, Needs &needs) {
  Quantity bytes = Quantity::known(int64_t{8} * op.getType().getNumBarriers());
  WorkgroupVariable variable{op.getLoc(), "", bytes, bytes};
  variable.chipBytes = bytes;
  variable.identity = op;
  needs.workgroupVariables.push_back(std::move(variable));
}

/// After lowering to LLVM, private memory is an `llvm.alloca`.
static void addLLVMAlloca(Operation *op, Needs &needs) {
  auto type = op->getAttrOfType<TypeAttr>("elem_type");
  APInt count;
  if (!type || op->getNumOperands() != 1 ||
      !matchPattern(op->getOperand(0), m_ConstantInt(&count)))
    return;
  Quantity bytes =
      getChipBytes(type.getValue()) * int64_t(count.getLimitedValue(INT64_MAX));
  if (bytes.value)
    needs.privateVariables.push_back({op->getLoc(), "", bytes, "", bytes});
}

static bool holdsBarrier(Operation *op, const Policy &policy) {
  return op
      ->walk([&](Operation *inner) {
        std::optional<OpMeaning> meaning = findMeaning(inner, policy);
        return WalkResult(
            failure(isa<gpu::BarrierOp, gpu::AllReduceOp>(inner) ||
                    (meaning && meaning->isBarrier())));
      })
      .wasInterrupted();
}

static bool givesMemory(Operation *op) {
  return llvm::any_of(op->getResultTypes(), llvm::IsaPred<BaseMemRefType>);
}

/// Records what is unknown about an op that no description explains.
static void addDoubts(Operation *op, const Policy &policy, Needs &needs) {
  StringRef name = op->getName().getStringRef();
  auto addDoubt = [&](const Twine &message) {
    Finding &fault = needs.faults.emplace_back(makeFinding(
        Rule::UnsupportedOp, op->getLoc(), message, Certainty::Possible));
    // For a shader, an op that is not allowed is an error already.
    fault.targets = policy.allows(name) ? Targets::All : Targets::Chips;
  };
  bool isPure = policy.getMeaning(name) || isMemoryEffectFree(op);
  bool passesMemory =
      isa<ViewLikeOpInterface>(op) ||
      (isa<UnrealizedConversionCastOp>(op) && op->getNumOperands() != 0) ||
      (isPure &&
       llvm::any_of(op->getOperandTypes(), llvm::IsaPred<BaseMemRefType>));
  if (givesMemory(op) && !passesMemory)
    addDoubt(quote(op) +
             " gives memory that cannot be counted; say what it is with "
             "--describe-op=" +
             name + "=allocation or --describe-op=" + name + "=binding");
  if (op->getNumRegions() != 0 && !isa<RegionBranchOpInterface>(op) &&
      holdsBarrier(op, policy))
    addDoubt(quote(op) + " holds a barrier, and it is not known which "
                         "invocations run its regions; implement "
                         "RegionBranchOpInterface for it, or check the kernel "
                         "after it is lowered");
  bool isExplained = op->hasTrait<OpTrait::ConstantLike>() ||
                     getTreatment(op->getName()) == OpTreatment::Modelled ||
                     (isMemoryEffectFree(op) && op->getNumOperands() != 0);
  if (op->getNumResults() != 0 && !givesMemory(op) && !isExplained &&
      !needs.unexplainedValue)
    needs.unexplainedValue = {
        op->getLoc(),
        ("it may depend on " + quote(op) +
         ", whose meaning is not known; say what it is, as in --describe-op=" +
         name + (op->getNumOperands() == 0 ? "=thread_id.x" : "=pure"))
            .str()};
}

void gpu_validation::addOwnOpNeeds(Operation *op, const Policy &policy,
                                   SymbolTableCollection &symbols,
                                   Needs &needs) {
  if (op->getName().getStringRef() == "llvm.mlir.addressof")
    return addLLVMGlobal(op, symbols, needs);
  if (auto group = dyn_cast<nvgpu::MBarrierCreateOp>(op))
    return addBarrierGroup(group, needs);
  if (op->getName().getStringRef() == "llvm.alloca")
    addLLVMAlloca(op, needs);
  std::optional<OpMeaning> meaning = findMeaning(op, policy);
  // That an op is pure explains neither its regions nor memory that it gives.
  if (!meaning || (meaning->kind == OpMeaning::Kind::Pure &&
                   (op->getNumRegions() != 0 || givesMemory(op))))
    return addDoubts(op, policy, needs);
  if (meaning->kind == OpMeaning::Kind::Binding)
    needs.bindings.push_back(describeBinding(op));
  if (meaning->kind != OpMeaning::Kind::Allocation)
    return;
  Value memory = op->getResult(0);
  bool isShared = isInWorkgroup(memory);
  addAllocationNeeds(memory, isShared, op, needs);
  if (!isShared)
    addPrivateArray(memory, needs);
}

void gpu_validation::settleOwnBindings(Needs &needs) {
  llvm::SmallPtrSet<const void *, 8> seen;
  llvm::erase_if(needs.bindings, [&](const Binding &binding) {
    return binding.identity && !seen.insert(binding.identity).second;
  });
  uint32_t next = 0;
  for (const Binding &binding : needs.bindings)
    if (binding.isNumbered)
      next = std::max(next, binding.binding + 1);
  for (Binding &binding : needs.bindings)
    if (!binding.isNumbered)
      binding.binding = next++;
}
