//===- SPIRVRules.cpp - What the spirv dialect allows and Vulkan does not -===//
//
// The dialect also serves OpenCL, and its verifiers know little of Vulkan's
// "Standalone SPIR-V Validation". What `compile` can repair is not listed here.
//
//===----------------------------------------------------------------------===//

#include "SPIRVFacts.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using spirv::StorageClass;

static void refuse(Operation *op, const Twine &reason, Needs &needs,
                   StringRef vuid = {}) {
  needs.faults.push_back({Rule::UnsupportedOp,
                          op->getLoc(),
                          ("'" + op->getName().getStringRef() +
                           "' is not valid in Vulkan: " + reason)
                              .str(),
                          {},
                          Fault::Certainty::Certain,
                          vuid});
}

static std::optional<StorageClass> getStorage(Type type) {
  auto pointer = dyn_cast<spirv::PointerType>(type);
  return pointer ? std::optional(pointer.getStorageClass()) : std::nullopt;
}

static bool isLogicalPointer(Type type) {
  return getStorage(type).value_or(StorageClass::PhysicalStorageBuffer) !=
         StorageClass::PhysicalStorageBuffer;
}

static void checkScopes(Operation *op, Needs &needs) {
  if (auto barrier = dyn_cast<spirv::ControlBarrierOp>(op);
      barrier && barrier.getExecutionScope() != spirv::Scope::Workgroup &&
      barrier.getExecutionScope() != spirv::Scope::Subgroup)
    refuse(op, "only a workgroup or a subgroup can wait for its members", needs,
           "VUID-StandaloneSpirv-None-04636");
  auto scope = op->getAttrOfType<spirv::ScopeAttr>("memory_scope");
  if (!scope)
    return;
  if (scope.getValue() == spirv::Scope::CrossDevice)
    refuse(op, "there is no CrossDevice scope; use Device", needs,
           "VUID-StandaloneSpirv-None-04638");
  auto module = op->getParentOfType<spirv::ModuleOp>();
  bool hasMemoryModel =
      module && module.getMemoryModel() == spirv::MemoryModel::Vulkan;
  if (scope.getValue() == spirv::Scope::QueueFamily && !hasMemoryModel)
    refuse(op, "QueueFamily scope needs the Vulkan memory model; use Device",
           needs);
  else
    needs.require(vulkan::forMemoryScope(llvm::to_underlying(scope.getValue()),
                                         hasMemoryModel),
                  op->getLoc());
}

/// For a pointer that is chosen at run time, or is passed to a function.
static void requireVariablePointer(Operation *op, Type type, Needs &needs) {
  constexpr StringLiteral purpose = "a pointer that is passed on or chosen";
  if (getStorage(type) == StorageClass::StorageBuffer)
    needs.require(Feature::variablePointersStorageBuffer, op->getLoc(),
                  purpose);
  else if (getStorage(type) == StorageClass::Workgroup)
    needs.require(Feature::variablePointers, op->getLoc(), purpose);
  else if (isLogicalPointer(type))
    refuse(op,
           "this pointer cannot be passed on or chosen; use its value, or an "
           "index",
           needs);
}

static void checkPointers(Operation *op, Needs &needs) {
  if (isa<spirv::BitcastOp>(op) &&
      (isLogicalPointer(op->getOperand(0).getType()) ||
       isLogicalPointer(op->getResult(0).getType())))
    refuse(op,
           "a pointer cannot be cast; access the elements one by one, or "
           "compile from the gpu dialect",
           needs);
  if (isa<spirv::SelectOp, spirv::BranchOp, spirv::BranchConditionalOp,
          spirv::ReturnValueOp>(op))
    for (Type type : op->getOperandTypes())
      requireVariablePointer(op, type, needs);
  if (!isa<spirv::FunctionCallOp>(op))
    return;
  for (Value argument : op->getOperands()) {
    std::optional<StorageClass> storage = getStorage(argument.getType());
    bool isWholeVariable =
        !argument.getDefiningOp<spirv::AccessChainOp>() &&
        llvm::is_contained({StorageClass::Function, StorageClass::Private,
                            StorageClass::Workgroup},
                           storage);
    if (!isWholeVariable && storage != StorageClass::UniformConstant)
      requireVariablePointer(op, argument.getType(), needs);
  }
}

static bool isBlockStorage(StorageClass storage) {
  return llvm::is_contained({StorageClass::StorageBuffer, StorageClass::Uniform,
                             StorageClass::PushConstant},
                            storage);
}

/// `compile` gives blocks a layout and takes it from workgroup memory, but it
/// leaves the types of values alone.
static void checkWholeAccess(Operation *op, Needs &needs) {
  if (isa<spirv::AccessChainOp, spirv::InBoundsPtrAccessChainOp,
          spirv::PtrAccessChainOp>(op))
    return;
  for (Type type : op->getOperandTypes()) {
    auto pointer = dyn_cast<spirv::PointerType>(type);
    if (!pointer ||
        !isa<spirv::ArrayType, spirv::RuntimeArrayType, spirv::StructType>(
            pointer.getPointeeType()))
      continue;
    bool hasLayout =
        llvm::TypeSwitch<Type, bool>(pointer.getPointeeType())
            .Case([](spirv::StructType record) { return record.hasOffset(); })
            .Case<spirv::ArrayType, spirv::RuntimeArrayType>(
                [](auto array) { return array.getArrayStride() != 0; });
    if (hasLayout && pointer.getStorageClass() == StorageClass::Workgroup &&
        isa<spirv::LoadOp, spirv::StoreOp>(op))
      refuse(op,
             "workgroup memory has no explicit layout; drop the strides and "
             "offsets from this type",
             needs, "VUID-StandaloneSpirv-None-10684");
    if (!hasLayout && isBlockStorage(pointer.getStorageClass()))
      refuse(op,
             "a block has an explicit layout; give this type its strides and "
             "offsets",
             needs);
  }
}

/// The kind of descriptors in the array behind `pointer`, if their indexing has
/// a rule.
static std::optional<vulkan::DescriptorArray>
getDescriptorArray(spirv::PointerType pointer) {
  using vulkan::DescriptorArray;
  std::optional<vulkan::Storage> storage = getSPIRVBlockStorage(pointer);
  if (storage == vulkan::Storage::StorageBuffer)
    return DescriptorArray::StorageBuffers;
  if (storage == vulkan::Storage::UniformBuffer)
    return DescriptorArray::UniformBuffers;
  Type element =
      cast<spirv::CompositeType>(pointer.getPointeeType()).getElementType(0);
  if (isa<spirv::SampledImageType>(element))
    return DescriptorArray::SampledImages;
  auto image = dyn_cast<spirv::ImageType>(element);
  if (!image || image.getDim() == spirv::Dim::Buffer ||
      image.getDim() == spirv::Dim::SubpassData)
    return std::nullopt;
  return image.getSamplerUseInfo() == spirv::ImageSamplerUseInfo::NoSampler
             ? DescriptorArray::StorageImages
             : DescriptorArray::SampledImages;
}

static void checkDescriptorIndex(Operation *op, Needs &needs) {
  auto chain = dyn_cast<spirv::AccessChainOp>(op);
  auto address =
      chain ? chain.getBasePtr().getDefiningOp<spirv::AddressOfOp>() : nullptr;
  if (!address || chain.getIndices().empty() ||
      isa_and_present<spirv::ConstantOp, spirv::ReferenceOfOp>(
          chain.getIndices()[0].getDefiningOp()))
    return;
  auto pointer = cast<spirv::PointerType>(address.getType());
  if (!isa<spirv::ArrayType, spirv::RuntimeArrayType>(pointer.getPointeeType()))
    return;
  if (auto array = getDescriptorArray(pointer))
    needs.require(vulkan::forDynamicIndex(*array), op->getLoc());
}

static void checkVariable(spirv::GlobalVariableOp variable, Needs &needs) {
  Type type = cast<spirv::PointerType>(variable.getType()).getPointeeType();
  if (std::optional<uint32_t> builtIn = getSPIRVBuiltIn(variable)) {
    if (builtIn == llvm::to_underlying(spirv::BuiltIn::WorkgroupSize))
      refuse(variable, "WorkgroupSize cannot be a variable; use a constant",
             needs, "VUID-WorkgroupSize-WorkgroupSize-04426");
    else if (Type element = getElementTypeOrSelf(type); element.isInteger() &&
                                                        !element.isInteger(1) &&
                                                        !element.isInteger(32))
      refuse(variable,
             "a builtin's integers have 32 bits; convert them after the load",
             needs);
  }
  if (variable.storageClass() == StorageClass::Workgroup &&
      variable.getInitializer())
    needs.require(vulkan::forWorkgroupInitializer(), variable.getLoc());
  if (auto block = dyn_cast<spirv::StructType>(type);
      block && block.getNumElements() != 0 &&
      getSPIRVBlockStorage(variable.getType()) ==
          vulkan::Storage::UniformBuffer &&
      isa<spirv::RuntimeArrayType>(
          block.getElementType(block.getNumElements() - 1)))
    needs.require(vulkan::forUnsizedUniformArray(), variable.getLoc());
  if (StringRef fault =
          addSPIRVLayoutNeeds(variable.getType(), variable.getLoc(), needs);
      !fault.empty())
    refuse(variable, fault, needs);
}

void gpu_validation::addSPIRVRules(Operation *op, Needs &needs) {
  if (auto variable = dyn_cast<spirv::GlobalVariableOp>(op))
    return checkVariable(variable, needs);
  if (auto function = dyn_cast<spirv::FuncOp>(op);
      function && function.isExternal())
    return needs.requireCapability(
        llvm::to_underlying(spirv::Capability::Linkage), op->getLoc());
  if (op->getNumSuccessors() > 1 && isa<spirv::FuncOp>(op->getParentOp()))
    refuse(op,
           "a branch must be structured; put it in a 'spirv.mlir.selection' or "
           "'spirv.mlir.loop'",
           needs);
  checkScopes(op, needs);
  checkPointers(op, needs);
  checkWholeAccess(op, needs);
  checkDescriptorIndex(op, needs);
}
