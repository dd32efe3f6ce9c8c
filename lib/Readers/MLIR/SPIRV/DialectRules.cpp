//===- DialectRules.cpp - What the dialect allows and Vulkan does not -----===//
//
// The dialect also serves OpenCL, and its verifiers know little of Vulkan's
// "Standalone SPIR-V Validation". What `compile` can repair is not listed here.
//
//===----------------------------------------------------------------------===//

#include "DialectFacts.h"
#include "Operands.h"
#include "Readers/MLIR/SPIRVLimits.h"
#include "Readers/MLIR/Vocabulary.h"
#include "gpu-validation/Vulkan/Stages.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using spirv::StorageClass;

void gpu_validation::refuseSPIRVOp(Operation *op, const Twine &reason,
                                   Needs &needs, StringRef vuid) {
  needs.faults.push_back(makeFinding(Rule::UnsupportedOp, op->getLoc(),
                                     "'" + op->getName().getStringRef() +
                                         "' is not valid in Vulkan: " + reason,
                                     Certainty::Certain, vuid));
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
    refuseSPIRVOp(op, "only a workgroup or a subgroup can wait for its members",
                  needs, "VUID-StandaloneSpirv-None-04636");
  if (auto scope = op->getAttrOfType<spirv::ScopeAttr>("execution_scope");
      scope && scope.getValue() != spirv::Scope::Subgroup &&
      op->getName().stripDialect().starts_with("GroupNonUniform"))
    needs.faults.push_back(
        makeFinding(Rule::UnsupportedOp, op->getLoc(),
                    quote(op) + " must have Subgroup scope in Vulkan",
                    Certainty::Certain, "VUID-StandaloneSpirv-None-04642"));
  auto scope = op->getAttrOfType<spirv::ScopeAttr>("memory_scope");
  if (!scope)
    return;
  if (scope.getValue() == spirv::Scope::CrossDevice)
    refuseSPIRVOp(op, "there is no CrossDevice scope; use Device", needs,
                  "VUID-StandaloneSpirv-None-04638");
  auto module = op->getParentOfType<spirv::ModuleOp>();
  bool hasMemoryModel =
      module && module.getMemoryModel() == spirv::MemoryModel::Vulkan;
  if (scope.getValue() == spirv::Scope::QueueFamily && !hasMemoryModel)
    refuseSPIRVOp(op,
                  "QueueFamily scope needs the Vulkan memory model; use Device",
                  needs);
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
    refuseSPIRVOp(
        op,
        "this pointer cannot be passed on or chosen; use its value, or an "
        "index",
        needs);
}

static void checkPointers(Operation *op, Needs &needs) {
  if (isa<spirv::BitcastOp>(op) &&
      (isLogicalPointer(op->getOperand(0).getType()) ||
       isLogicalPointer(op->getResult(0).getType())))
    refuseSPIRVOp(
        op,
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
      refuseSPIRVOp(
          op,
          "workgroup memory has no explicit layout; drop the strides and "
          "offsets from this type",
          needs, "VUID-StandaloneSpirv-None-10684");
    if (!hasLayout && isBlockStorage(pointer.getStorageClass()))
      refuseSPIRVOp(
          op,
          "a block has an explicit layout; give this type its strides and "
          "offsets",
          needs);
  }
}

static void checkVariable(spirv::GlobalVariableOp variable, Needs &needs) {
  Type type = cast<spirv::PointerType>(variable.getType()).getPointeeType();
  if (std::optional<uint32_t> builtIn = getSPIRVBuiltIn(variable)) {
    if (builtIn == llvm::to_underlying(spirv::BuiltIn::WorkgroupSize))
      refuseSPIRVOp(variable,
                    "WorkgroupSize cannot be a variable; use a constant", needs,
                    "VUID-WorkgroupSize-WorkgroupSize-04426");
    else if (Type element = getElementTypeOrSelf(type); element.isInteger() &&
                                                        !element.isInteger(1) &&
                                                        !element.isInteger(32))
      refuseSPIRVOp(
          variable,
          "a builtin's integers have 32 bits; convert them after the load",
          needs);
  }
}

static void addStageUse(Operation *op, Needs &needs) {
  auto only = [&](Stage stage) {
    needs.stageUses.push_back({vulkan::maskOf(stage), op->getLoc(), quote(op)});
  };
  auto fence = dyn_cast<spirv::MemoryBarrierOp>(op);
  if (fence && fence.getMemoryScope() == spirv::Scope::Workgroup)
    needs.require(vulkan::restrictWorkgroupScope(quote(op)), op->getLoc());
  else if (isa<spirv::KillOp, spirv::ImageSampleImplicitLodOp,
               spirv::ImageSampleProjDrefImplicitLodOp>(op))
    only(Stage::Fragment);
  else if (isa<spirv::EmitVertexOp, spirv::EndPrimitiveOp>(op))
    only(Stage::Geometry);
  else if (isa<spirv::EXTEmitMeshTasksOp>(op))
    only(Stage::Task);
  else if (isa<spirv::EXTSetMeshOutputsOp>(op))
    only(Stage::Mesh);
}

void gpu_validation::addSPIRVRules(Operation *op, Needs &needs) {
  if (op->getNumSuccessors() > 1 && isa<spirv::FuncOp>(op->getParentOp()))
    refuseSPIRVOp(op,
                  "a branch must be structured; put it in a "
                  "'spirv.mlir.selection' or 'spirv.mlir.loop'",
                  needs);
  checkScopes(op, needs);
  checkPointers(op, needs);
  checkWholeAccess(op, needs);
  addStageUse(op, needs);
}

void gpu_validation::addSPIRVUseRules(Operation *global, Location use,
                                      Needs &needs) {
  auto variable = cast<spirv::GlobalVariableOp>(global);
  std::string name = variable.getSymName().str();
  StorageClass storage = variable.storageClass();
  if (llvm::is_contained({StorageClass::StorageBuffer, StorageClass::Uniform,
                          StorageClass::UniformConstant},
                         storage) &&
      !(variable.getDescriptorSet() && variable.getBinding()))
    needs.faults.push_back(makeFinding(
        Rule::EntrySignature, variable.getLoc(),
        "variable '" + name +
            "' has no set and binding; add bind(SET, BINDING)",
        Certainty::Certain, "VUID-StandaloneSpirv-UniformConstant-06677"));
  if ((storage == StorageClass::Input || storage == StorageClass::Output) &&
      !getSPIRVBuiltIn(global))
    needs.stageUses.push_back({~vulkan::maskOf(Stage::Compute), use,
                               "the stage input or output '" + name + "'"});
}

void gpu_validation::addSPIRVModuleRules(Operation *op, Needs &needs) {
  auto module = cast<spirv::ModuleOp>(op);
  Location location = module.getLoc();
  for (auto variable : module.getOps<spirv::GlobalVariableOp>())
    checkVariable(variable, needs);
  requireAtMost(llvm::range_size(module.getOps<spirv::GlobalVariableOp>()),
                maxGlobalVariables, "the module", "global variables", location,
                needs);
  for (auto function : module.getOps<spirv::FuncOp>()) {
    std::string subject = ("function '" + function.getName() + "'").str();
    requireAtMost(function.getNumArguments(), maxParameters, subject,
                  "parameters", function.getLoc(), needs);
    size_t variables = 0;
    function.walk([&](spirv::VariableOp) { ++variables; });
    requireAtMost(variables, maxLocalVariables, subject, "variables",
                  function.getLoc(), needs);
  }
}
