//===- SPIRVModules.cpp - Entry points and variables of a spirv.module ----===//

#include "EntryAttributes.h"
#include "SPIRVFacts.h"
#include "SPIRVLimits.h"
#include "gpu-validation/Dialect/Dialect.h"
#include "gpu-validation/Vulkan/Stages.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using spirv::StorageClass;

static Binding::Kind getBindingKind(Type type, StorageClass storage) {
  using Kind = Binding::Kind;
  if (auto image = dyn_cast<spirv::ImageType>(type)) {
    bool isStorage =
        image.getSamplerUseInfo() == spirv::ImageSamplerUseInfo::NoSampler;
    if (image.getDim() == spirv::Dim::SubpassData)
      return Kind::InputAttachment;
    if (image.getDim() == spirv::Dim::Buffer)
      return isStorage ? Kind::StorageTexelBuffer : Kind::UniformTexelBuffer;
    return isStorage ? Kind::StorageImage : Kind::SampledImage;
  }
  if (isa<spirv::SampledImageType>(type))
    return Kind::CombinedImageSampler;
  auto record = dyn_cast<spirv::StructType>(type);
  if (storage == StorageClass::Uniform &&
      !(record && record.hasDecoration(spirv::Decoration::BufferBlock)))
    return Kind::UniformBuffer;
  return Kind::StorageBuffer;
}

static Binding makeBinding(Type type, StorageClass storage, Location location,
                           uint32_t set, uint32_t number, StringRef name) {
  Quantity count = Quantity::known(1);
  if (isa<spirv::ArrayType, spirv::RuntimeArrayType>(type)) {
    auto array = dyn_cast<spirv::ArrayType>(type);
    count =
        array ? Quantity::known(array.getNumElements()) : Quantity::unknown();
    type = cast<spirv::CompositeType>(type).getElementType(0);
  }
  Quantity bytes = storage == StorageClass::UniformConstant
                       ? Quantity::known(0)
                       : getSPIRVSize(type).explicitBytes;
  return {getBindingKind(type, storage),
          location,
          set,
          number,
          name.str(),
          count,
          bytes};
}

void gpu_validation::addSPIRVGlobal(Operation *op, Location use, Needs &needs) {
  auto global = cast<spirv::GlobalVariableOp>(op);
  Type type = cast<spirv::PointerType>(global.getType()).getPointeeType();
  Location location = global.getLoc();
  std::string name = global.getSymName().str();
  std::optional<uint32_t> builtIn = getSPIRVBuiltIn(op);
  if (builtIn)
    needs.requireBuiltIn(*builtIn, use);

  switch (global.storageClass()) {
  case StorageClass::Workgroup: {
    auto [layout, explicitBytes] = getSPIRVSize(type);
    bool isBlock = getSPIRVBlockStorage(global.getType()).has_value();
    if (isBlock)
      layout.packedBytes = layout.bytes = explicitBytes;
    needs.workgroupVariables.push_back({location, name, layout.packedBytes,
                                        layout.bytes, layout.alignment,
                                        isBlock});
    needs.require(vulkan::restrictWorkgroupMemory(), use);
    return;
  }
  case StorageClass::Private:
    return addSPIRVPrivateVariable(op, needs);
  case StorageClass::PushConstant:
    needs.pushConstants.push_back({location, getSPIRVSize(type).explicitBytes});
    return;
  case StorageClass::StorageBuffer:
  case StorageClass::Uniform:
  case StorageClass::UniformConstant:
    if (global.getDescriptorSet() && global.getBinding())
      needs.bindings.push_back(makeBinding(type, global.storageClass(),
                                           location, *global.getDescriptorSet(),
                                           *global.getBinding(), name));
    else
      needs.faults.push_back(
          {Rule::EntrySignature,
           location,
           "variable '" + name +
               "' has no set and binding; add bind(SET, BINDING)",
           {},
           Fault::Certainty::Certain,
           "VUID-StandaloneSpirv-UniformConstant-06677"});
    return;
  case StorageClass::Input:
  case StorageClass::Output:
    if (!builtIn)
      needs.stageUses.push_back({~vulkan::maskOf(Stage::Compute), use,
                                 "the stage input or output '" + name + "'"});
    return;
  default:
    return;
  }
}

void gpu_validation::addSPIRVSignature(Kernel &kernel) {
  auto function = cast<spirv::FuncOp>(kernel.op);
  auto fault = [&](Location location, const Twine &message) {
    kernel.needs.faults.push_back({Rule::EntrySignature,
                                   location,
                                   message.str(),
                                   {},
                                   Fault::Certainty::Certain,
                                   "VUID-StandaloneSpirv-None-04633"});
  };
  if (function.getNumResults() != 0)
    fault(kernel.location, "entry point '" + kernel.name +
                               "' has a result; store it to a buffer");
  if (function.isExternal())
    return;
  for (BlockArgument argument : function.getArguments()) {
    unsigned index = argument.getArgNumber();
    auto abi = function.getArgAttrOfType<spirv::InterfaceVarABIAttr>(
        index, spirv::getInterfaceVarABIAttrName());
    auto pointer = dyn_cast<spirv::PointerType>(argument.getType());
    if (!abi || !spirv::lookupEntryPointABI(function) ||
        (!pointer && !abi.getStorageClass())) {
      fault(argument.getLoc(),
            "argument " + Twine(index) + " of entry point '" + kernel.name +
                "' cannot be bound; use a spirv.GlobalVariable, or "
                "spirv.entry_point_abi with spirv.interface_var_abi");
      continue;
    }
    if (!pointer)
      pointer = spirv::PointerType::get(
          spirv::StructType::get(argument.getType()), *abi.getStorageClass());
    auto name = function.getArgAttrOfType<StringAttr>(
        index, GPUValidationDialect::nameAttrName);
    addSPIRVTypeNeeds(pointer, /*onlyMoved=*/false, argument.getLoc(),
                      kernel.needs);
    if (isa<spirv::StructType>(pointer.getPointeeType()))
      if (StringRef reason =
              addSPIRVLayoutNeeds(pointer, argument.getLoc(), kernel.needs);
          !reason.empty())
        fault(argument.getLoc(), "argument " + Twine(index) +
                                     " of entry point '" + kernel.name +
                                     "' cannot be bound: " + reason);
    kernel.needs.bindings.push_back(makeBinding(
        pointer.getPointeeType(), pointer.getStorageClass(), argument.getLoc(),
        abi.getDescriptorSet(), abi.getBinding(), name ? name.getValue() : ""));
  }
}

static Stage getStage(spirv::ExecutionModel model) {
  return vulkan::getStage(llvm::to_underlying(model)).value_or(Stage::Compute);
}

static void addExecutionMode(spirv::ExecutionModeOp mode, Kernel &kernel) {
  SmallVector<int64_t> values;
  for (const APInt &value : mode.getValues().getAsValueRange<IntegerAttr>())
    values.push_back(value.getSExtValue());
  if (mode.getExecutionMode() == spirv::ExecutionMode::LocalSize) {
    kernel.sizes.push_back({makeExtent(values), mode.getLoc(), "LocalSize"});
    if (values.size() != 3)
      kernel.needs.faults.push_back({Rule::EntrySignature, mode.getLoc(),
                                     "LocalSize needs three values, but has " +
                                         std::to_string(values.size())});
  }
  bool isVertices =
      mode.getExecutionMode() == spirv::ExecutionMode::OutputVertices;
  if (kernel.stage == Stage::Mesh && !values.empty() &&
      (isVertices ||
       mode.getExecutionMode() == spirv::ExecutionMode::OutputPrimitivesEXT))
    kernel.needs.amounts.push_back({isVertices
                                        ? StageAmount::Kind::MeshVertices
                                        : StageAmount::Kind::MeshPrimitives,
                                    values.front(), mode.getLoc()});
  vulkan::FeatureRequirement requirement =
      vulkan::forExecutionMode(llvm::to_underlying(mode.getExecutionMode()),
                               values.empty() ? 0 : values.front());
  if (!requirement.anyOf.empty())
    kernel.needs.require(requirement, mode.getLoc());
  else if (auto capabilities = spirv::getCapabilities(mode.getExecutionMode());
           capabilities && capabilities->size() == 1)
    kernel.needs.requireCapability(llvm::to_underlying(capabilities->front()),
                                   mode.getLoc());
}

std::optional<std::vector<Kernel>>
gpu_validation::readSPIRVEntryPoints(Operation *op) {
  auto module = dyn_cast<spirv::ModuleOp>(op);
  if (!module)
    return std::nullopt;
  DenseMap<Attribute, SmallVector<spirv::EntryPointOp, 1>> entries;
  DenseMap<Attribute, SmallVector<spirv::ExecutionModeOp, 1>> modes;
  for (auto entry : module.getOps<spirv::EntryPointOp>())
    entries[entry.getFnAttr()].push_back(entry);
  for (auto mode : module.getOps<spirv::ExecutionModeOp>())
    modes[mode.getFnAttr()].push_back(mode);

  std::vector<Kernel> kernels;
  for (auto function : module.getOps<spirv::FuncOp>()) {
    auto symbol = FlatSymbolRefAttr::get(function.getSymNameAttr());
    auto add = [&](Stage stage) -> Kernel & {
      kernels.push_back({function, function.getLoc(),
                         Kernel::Form::SPIRVDialect, stage,
                         function.getName().str()});
      for (spirv::ExecutionModeOp mode : modes.lookup(symbol))
        addExecutionMode(mode, kernels.back());
      return kernels.back();
    };
    for (spirv::EntryPointOp entry : entries.lookup(symbol)) {
      Kernel &kernel = add(getStage(entry.getExecutionModel()));
      for (Attribute listed : entry.getInterface())
        if (auto name = dyn_cast<FlatSymbolRefAttr>(listed))
          kernel.listedVariables.push_back(name.getAttr());
      if (entry.getExecutionModel() == spirv::ExecutionModel::Kernel)
        kernel.needs.requireCapability(
            llvm::to_underlying(spirv::Capability::Kernel), entry.getLoc());
      if (kernel.stage == Stage::Compute &&
          llvm::any_of(entries.lookup(symbol), [](spirv::EntryPointOp other) {
            return getStage(other.getExecutionModel()) != Stage::Compute;
          }))
        kernel.needs.faults.push_back(
            {Rule::EntrySignature, entry.getLoc(),
             "'" + kernel.name +
                 "' is both a compute and a graphics entry point; give each "
                 "its own function"});
    }
    if (std::optional<Stage> stage = getMarkedStage(function);
        stage && !entries.contains(symbol))
      add(*stage);
  }
  return kernels;
}

Needs gpu_validation::getSPIRVDeclarations(Operation *op) {
  auto module = cast<spirv::ModuleOp>(op);
  Location location = module.getLoc();
  Needs needs;
  auto declare = [&](spirv::Capability capability) {
    needs.requireCapability(llvm::to_underlying(capability), location);
  };
  for (auto global : module.getOps<spirv::GlobalVariableOp>())
    addSPIRVTypeNeeds(global.getType(), /*onlyMoved=*/false, global.getLoc(),
                      needs);
  for (Operation &member : module.getOps())
    addSPIRVRules(&member, needs);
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
  if (auto capabilities = spirv::getCapabilities(module.getAddressingModel()))
    declare(capabilities->front());
  if (auto capabilities = spirv::getCapabilities(module.getMemoryModel()))
    declare(capabilities->front());

  std::optional<spirv::VerCapExtAttr> declared = module.getVceTriple();
  if (!declared)
    return needs;
  needs.require(Version{1, llvm::to_underlying(declared->getVersion())},
                location, "the module's declared version");
  for (spirv::Capability capability : declared->getCapabilities())
    declare(capability);
  for (spirv::Extension extension : declared->getExtensions())
    needs.requireExtension(spirv::stringifyExtension(extension), location);
  return needs;
}
