//===- TargetEnv.cpp - A spirv.target_env as a device ---------------------===//

#include "TargetEnv.h"
#include "gpu-validation/Device/Description.h"
#include "gpu-validation/Vulkan/Capabilities.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Operation.h"
#include "mlir/IR/SymbolTable.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>

using namespace mlir;
using namespace mlir::gpu_validation;

Attribute gpu_validation::getTargetEnv(Operation *op) {
  if (auto env = dyn_cast_if_present<spirv::TargetEnvAttr>(
          op->getDiscardableAttr(spirv::getTargetEnvAttrName())))
    return env;
  if (op->hasTrait<OpTrait::SymbolTable>())
    if (auto targets = op->getAttrOfType<ArrayAttr>("targets"))
      for (Attribute target : targets)
        if (isa<spirv::TargetEnvAttr>(target))
          return target;
  if (auto binary = dyn_cast<gpu::BinaryOp>(op))
    for (auto object : binary.getObjects().getAsRange<gpu::ObjectAttr>())
      if (isa<spirv::TargetEnvAttr>(object.getTarget()))
        return object.getTarget();
  return {};
}

/// The oldest Vulkan that loads each SPIR-V version, 1.4 by an extension.
static StringRef getBaseProfile(spirv::Version version) {
  if (version == spirv::Version::V_1_0)
    return "vulkan1.0";
  if (version <= spirv::Version::V_1_4)
    return "vulkan1.1";
  return version == spirv::Version::V_1_5 ? "vulkan1.2" : "vulkan1.3";
}

static void addFeatures(spirv::TargetEnvAttr attribute, const Device &base,
                        std::vector<TextSetting> &settings) {
  spirv::TargetEnv env(attribute);
  std::map<Feature, bool> features;
  SmallVector<StringRef> classes;
  // A capability that is not listed is absent, unless the version has it.
  for (uint32_t number = 0; number <= spirv::getMaxEnumValForCapability();
       ++number) {
    std::optional<spirv::Capability> capability =
        spirv::symbolizeCapability(number);
    std::optional<Enablers> enablers =
        capability ? lookupCapability(number) : std::nullopt;
    if (!enablers)
      continue;
    bool isListed = env.allows(*capability);
    for (Feature feature : enablers->features)
      features[feature] |= isListed || base.supports(feature) == Support::Yes;
    if (auto kind = enablers->subgroupFeature;
        kind && (isListed || base.supports(*kind) == Support::Yes))
      classes.push_back(getName(*kind));
  }
  for (spirv::Extension extension : attribute.getExtensions())
    if (std::optional<Enablers> enablers =
            lookupExtension(spirv::stringifyExtension(extension)))
      for (Feature feature : enablers->features)
        features[feature] = true;
  if (env.allows(spirv::Capability::GroupNonUniformRotateKHR))
    classes.push_back(getName(SubgroupFeature::RotateClustered));

  settings.emplace_back("subgroupSupportedOperations",
                        llvm::join(classes, ","));
  for (auto [feature, isPresent] : features)
    settings.emplace_back(getName(feature), isPresent ? "true" : "false");
}

static std::string getShapes(ArrayAttr properties) {
  SmallVector<std::string> shapes;
  for (Attribute entry : properties) {
    auto shape = dyn_cast<spirv::CooperativeMatrixPropertiesKHRAttr>(entry);
    if (!shape || shape.getScope().getValue() != spirv::Scope::Subgroup)
      continue;
    std::string &text = shapes.emplace_back(llvm::formatv(
        "{0}x{1}x{2}", shape.getMSize(), shape.getNSize(), shape.getKSize()));
    for (Type type : {shape.getAType(), shape.getBType(), shape.getCType(),
                      shape.getResultType()})
      llvm::raw_string_ostream(text)
          << (type.isSignlessInteger() ? ":s" : ":") << type;
  }
  return llvm::join(shapes, ",");
}

static void addLimits(spirv::ResourceLimitsAttr limits,
                      std::vector<TextSetting> &settings) {
  auto add = [&](Limit limit, int value) {
    settings.emplace_back(getName(limit), std::to_string(value));
  };
  add(Limit::maxComputeSharedMemorySize,
      limits.getMaxComputeSharedMemorySize());
  add(Limit::maxComputeWorkGroupInvocations,
      limits.getMaxComputeWorkgroupInvocations());
  SmallVector<std::string> axes;
  for (Attribute axis : limits.getMaxComputeWorkgroupSize())
    axes.push_back(
        isa<IntegerAttr>(axis)
            ? toString(cast<IntegerAttr>(axis).getValue(), 10, /*Signed=*/true)
            : "?");
  settings.emplace_back(getName(Limit::maxComputeWorkGroupSize),
                        llvm::join(axes, ","));
  if (ArrayAttr properties = limits.getCooperativeMatrixPropertiesKhr())
    settings.emplace_back("cooperativeMatrixShapes", getShapes(properties));

  // A size of 32 cannot be told from the attribute's default.
  std::optional<int> min = limits.getMinSubgroupSize(),
                     max = limits.getMaxSubgroupSize();
  if (limits.getSubgroupSize() != 32 || min || max)
    add(Limit::subgroupSize, limits.getSubgroupSize());
  if (min)
    add(Limit::minSubgroupSize, *min);
  if (max)
    add(Limit::maxSubgroupSize, *max);
}

llvm::Expected<Device> gpu_validation::readTargetEnv(Attribute targetEnv) {
  auto env = cast<spirv::TargetEnvAttr>(targetEnv);
  Device device =
      llvm::cantFail(Device::getProfile(getBaseProfile(env.getVersion())));
  std::vector<TextSetting> settings{
      {"name", "spirv.target_env"},
      {"spirvVersion",
       Version{1, llvm::to_underlying(env.getVersion())}.str()}};
  addFeatures(env, device, settings);
  addLimits(env.getResourceLimits(), settings);
  llvm::cantFail(device.set("portable", "false"));
  if (llvm::Error error = applyUnordered(device, std::move(settings)))
    return llvm::createStringError("spirv.target_env describes no device: " +
                                   toString(std::move(error)));
  return device;
}

Attribute gpu_validation::makeTargetEnv(Attribute triple,
                                        const Device &device) {
  Builder builder(triple.getContext());
  auto get = [&](Limit limit, unsigned axis = 0) {
    return int(std::min<uint64_t>(device.get(limit, axis), INT32_MAX));
  };
  Limit size = Limit::maxComputeWorkGroupSize;
  return spirv::TargetEnvAttr::get(
      cast<spirv::VerCapExtAttr>(triple),
      spirv::ResourceLimitsAttr::get(
          builder.getContext(), get(Limit::maxComputeSharedMemorySize),
          get(Limit::maxComputeWorkGroupInvocations),
          builder.getI32ArrayAttr({get(size, 0), get(size, 1), get(size, 2)}),
          get(Limit::subgroupSize), get(Limit::minSubgroupSize),
          get(Limit::maxSubgroupSize), nullptr, nullptr),
      spirv::ClientAPI::Vulkan);
}
