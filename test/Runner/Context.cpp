//===- Context.cpp - A Vulkan device to run kernels on --------------------===//

#include "Context.h"

#include <algorithm>
#include <cstring>
#include <list>

using namespace runner;

namespace {
/// Has room for any structure of features. The runner passes back what the
/// driver filled in, so it needs no header that declares the members.
struct AnyFeatures {
  uint32_t type = 0;
  void *next = nullptr;
  VkBool32 members[64] = {};
};

struct Extension {
  const char *name;
  /// The `VkStructureType` of its features, if it has any.
  uint32_t featuresType = 0;
};
} // namespace

/// Its second member asks for bounds checks.
static constexpr uint32_t cooperativeMatrixFeatures = 1000506000;
/// Its fourth member needs an extension that is not enabled.
static constexpr uint32_t meshShaderFeatures = 1000328000;

/// The extensions for shaders that are not part of Vulkan 1.3.
static constexpr Extension shaderExtensions[] = {
    {"VK_KHR_compute_shader_derivatives", 1000201000},
    {"VK_KHR_cooperative_matrix", cooperativeMatrixFeatures},
    {"VK_KHR_maintenance8", 1000574000},
    {"VK_KHR_maintenance9", 1000584000},
    {"VK_KHR_shader_bfloat16", 1000141000},
    {"VK_KHR_shader_clock", 1000181000},
    {"VK_KHR_shader_expect_assume", 1000544000},
    {"VK_KHR_shader_float_controls2", 1000528000},
    {"VK_KHR_shader_maximal_reconvergence", 1000434000},
    {"VK_KHR_shader_quad_control", 1000235000},
    {"VK_KHR_shader_subgroup_rotate", 1000416000},
    {"VK_KHR_shader_subgroup_uniform_control_flow", 1000323000},
    {"VK_KHR_workgroup_memory_explicit_layout", 1000336000},
    {"VK_EXT_mesh_shader", meshShaderFeatures},
    {"VK_EXT_shader_atomic_float", 1000260000},
    {"VK_EXT_shader_atomic_float2", 1000273000},
    {"VK_EXT_shader_float8", 1000567000},
    {"VK_EXT_shader_replicated_composites", 1000564000},
    {"VK_EXT_shader_subgroup_ballot"},
    {"VK_EXT_shader_subgroup_vote"},
};

/// The list that a Vulkan call of the form `(args..., &count, items)` gives.
template <typename Item, typename Fn, typename... Args>
static std::vector<Item> enumerate(Fn fn, Args... args) {
  uint32_t count = 0;
  fn(args..., &count, nullptr);
  std::vector<Item> items(count);
  fn(args..., &count, items.data());
  items.resize(count);
  return items;
}

/// Records an error, and keeps the faulty call from reaching the driver.
static VKAPI_ATTR VkBool32 VKAPI_CALL recordMessage(
    VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT,
    const VkDebugUtilsMessengerCallbackDataEXT *message, void *context) {
  const char *id = message->pMessageIdName;
  static_cast<Context *>(context)->complaints.push_back(
      {id ? id : "", message->pMessage});
  return VK_TRUE;
}

void Context::check(VkResult result, const char *call) {
  if (result != VK_SUCCESS && complaints.empty())
    complaints.push_back(
        {call, "failed with VkResult " + std::to_string(result)});
  if (!complaints.empty())
    throw Refusal();
}

void Context::createInstance(bool validate) {
  VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO};
  application.apiVersion = VK_API_VERSION_1_3;
  const char *layer = "VK_LAYER_KHRONOS_validation";
  const char *extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
  VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
  info.pApplicationInfo = &application;
  info.enabledLayerCount = info.enabledExtensionCount = validate;
  info.ppEnabledLayerNames = &layer;
  info.ppEnabledExtensionNames = &extension;
  VkResult result = vkCreateInstance(&info, nullptr, &instance);
  if (result == VK_ERROR_LAYER_NOT_PRESENT)
    throw std::runtime_error("the Khronos validation layer is not installed");
  check(result, "vkCreateInstance");
  cleanup.add([this] { vkDestroyInstance(instance, nullptr); });
  if (!validate)
    return;

  VkDebugUtilsMessengerCreateInfoEXT listener = {
      VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT};
  listener.messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT;
  listener.messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT;
  listener.pfnUserCallback = recordMessage;
  listener.pUserData = this;
  auto create = reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(
      vkGetInstanceProcAddr(instance, "vkCreateDebugUtilsMessengerEXT"));
  auto destroy = reinterpret_cast<PFN_vkDestroyDebugUtilsMessengerEXT>(
      vkGetInstanceProcAddr(instance, "vkDestroyDebugUtilsMessengerEXT"));
  VkDebugUtilsMessengerEXT messenger = VK_NULL_HANDLE;
  check(create(instance, &listener, nullptr, &messenger),
        "vkCreateDebugUtilsMessengerEXT");
  cleanup.add([=] { destroy(instance, messenger, nullptr); });
}

static bool isChosen(const std::string &choice, size_t index,
                     const VkPhysicalDeviceProperties &properties) {
  if (choice == "cpu" || choice == "gpu")
    return (choice == "cpu") ==
           (properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU);
  if (choice.size() == 1)
    return choice == std::to_string(index);
  return std::strstr(properties.deviceName, choice.c_str()) != nullptr;
}

void Context::choosePhysicalDevice(const std::string &choice) {
  std::string names;
  size_t index = 0;
  for (VkPhysicalDevice candidate :
       enumerate<VkPhysicalDevice>(vkEnumeratePhysicalDevices, instance)) {
    vkGetPhysicalDeviceProperties(candidate, &properties);
    if (isChosen(choice, index, properties)) {
      physical = candidate;
      break;
    }
    names += "\n  " + std::to_string(index++) + ": " + properties.deviceName;
  }
  if (!physical)
    throw std::runtime_error("no Vulkan device matches '" + choice + "'" +
                             names);
  vkGetPhysicalDeviceMemoryProperties(physical, &memory);
  if (properties.apiVersion < VK_API_VERSION_1_1)
    return;
  VkPhysicalDeviceSubgroupProperties subgroups = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
  VkPhysicalDeviceProperties2 all = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &subgroups};
  vkGetPhysicalDeviceProperties2(physical, &all);
  subgroupSize = subgroups.subgroupSize;
}

void Context::chooseQueueFamily() {
  for (const auto &family : enumerate<VkQueueFamilyProperties>(
           vkGetPhysicalDeviceQueueFamilyProperties, physical)) {
    timestampBits = family.timestampValidBits;
    if (family.queueFlags & VK_QUEUE_COMPUTE_BIT)
      return;
    ++queueFamily;
  }
  throw std::runtime_error("the device has no compute queue");
}

void Context::createDevice() {
  VkPhysicalDeviceFeatures2 features = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  std::list<AnyFeatures> structures;
  auto chain = [&](uint32_t type) {
    features.pNext =
        &structures.emplace_back(AnyFeatures{type, features.pNext});
  };
  if (properties.apiVersion >= VK_API_VERSION_1_2) {
    chain(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
    chain(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
  }
  if (properties.apiVersion >= VK_API_VERSION_1_3)
    chain(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES);

  std::vector<const char *> extensions;
  for (const auto &offered : enumerate<VkExtensionProperties>(
           vkEnumerateDeviceExtensionProperties, physical, nullptr)) {
    for (const Extension &extension : shaderExtensions) {
      if (std::strcmp(offered.extensionName, extension.name) != 0)
        continue;
      extensions.push_back(extension.name);
      if (extension.featuresType)
        chain(extension.featuresType);
    }
  }
  vkGetPhysicalDeviceFeatures2(physical, &features);

  float priority = 1;
  VkDeviceQueueCreateInfo queues = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                    nullptr,
                                    0,
                                    queueFamily,
                                    1,
                                    &priority};
  VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features, 0,
                             1, &queues};
  info.enabledExtensionCount = extensions.size();
  info.ppEnabledExtensionNames = extensions.data();
  // Bounds checks would hide a kernel's faults and distort its timing.
  features.features.robustBufferAccess = VK_FALSE;
  for (AnyFeatures &structure : structures) {
    if (structure.type == cooperativeMatrixFeatures)
      structure.members[1] = VK_FALSE;
    if (structure.type == meshShaderFeatures)
      structure.members[3] = VK_FALSE;
  }
  check(vkCreateDevice(physical, &info, nullptr, &device), "vkCreateDevice");
  cleanup.add([this] { vkDestroyDevice(device, nullptr); });
  vkGetDeviceQueue(device, queueFamily, 0, &queue);
}

void Context::open(const std::string &choice, bool validate) {
  createInstance(validate);
  choosePhysicalDevice(choice);
  chooseQueueFamily();
  createDevice();
}
