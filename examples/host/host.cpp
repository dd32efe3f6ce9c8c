// Runs a compiled kernel on the first Vulkan 1.3 device, knowing only its
// manifest:
//
//   host FOLDER KERNEL GROUPS FILE...
//
// Each FILE holds the bytes of one of the manifest's "arguments", in order, and
// a buffer's file gets the result. GROUPS counts workgroups along x where the
// manifest gives no count. Vulkan's objects are left for the exit to free.

#include "llvm/Support/JSON.h"
#include <vulkan/vulkan.hpp>

#include <fstream>
#include <map>

static std::string readFile(const std::string &path) {
  std::ifstream file(path, std::ios::binary);
  if (!file)
    throw std::runtime_error("cannot read " + path);
  return {std::istreambuf_iterator<char>(file), {}};
}

static llvm::json::Object findKernel(const std::string &folder,
                                     llvm::StringRef name) {
  auto manifest =
      llvm::cantFail(llvm::json::parse(readFile(folder + "/manifest.json")));
  for (auto &kernel : *manifest.getAsObject()->getArray("kernels"))
    if (kernel.getAsObject()->getString("name") == name)
      return *kernel.getAsObject();
  throw std::runtime_error("no such kernel");
}

/// Enables every core feature that the GPU has, and so the manifest's.
static vk::Device createDevice(vk::PhysicalDevice gpu, uint32_t &family) {
  auto families = gpu.getQueueFamilyProperties();
  while (!(families.at(family).queueFlags & vk::QueueFlagBits::eCompute))
    ++family;
  auto features = gpu.getFeatures2<
      vk::PhysicalDeviceFeatures2, vk::PhysicalDeviceVulkan11Features,
      vk::PhysicalDeviceVulkan12Features, vk::PhysicalDeviceVulkan13Features>();
  float priority = 1;
  vk::DeviceQueueCreateInfo queue({}, family, 1, &priority);
  return gpu.createDevice(vk::DeviceCreateInfo({}, queue).setPNext(
      &features.get<vk::PhysicalDeviceFeatures2>()));
}

/// A storage buffer that holds `bytes`, and where the host sees it.
static std::pair<vk::Buffer, char *> createBuffer(vk::PhysicalDevice gpu,
                                                  vk::Device device,
                                                  const std::string &bytes) {
  vk::Buffer buffer = device.createBuffer(
      {{}, bytes.size() / 4 * 4 + 4, vk::BufferUsageFlagBits::eStorageBuffer});
  vk::MemoryRequirements needs = device.getBufferMemoryRequirements(buffer);
  uint32_t type = 0;
  while (!(needs.memoryTypeBits >> type & 1) ||
         !(gpu.getMemoryProperties().memoryTypes[type].propertyFlags &
           vk::MemoryPropertyFlagBits::eHostCoherent))
    ++type;
  vk::DeviceMemory memory = device.allocateMemory({needs.size, type});
  device.bindBufferMemory(buffer, memory, 0);
  auto *mapped =
      static_cast<char *>(device.mapMemory(memory, 0, VK_WHOLE_SIZE));
  bytes.copy(mapped, bytes.size());
  return {buffer, mapped};
}

int main(int argc, char **argv) try {
  if (argc < 4)
    throw std::runtime_error("usage: host FOLDER KERNEL GROUPS FILE...");
  std::string folder = argv[1];
  llvm::json::Object kernel = findKernel(folder, argv[2]);
  const llvm::json::Array &arguments = *kernel.getArray("arguments");
  if (arguments.size() != size_t(argc - 4))
    throw std::runtime_error(
        "give one file for each of the kernel's arguments");

  constexpr auto compute = vk::ShaderStageFlagBits::eCompute;
  constexpr auto storage = vk::DescriptorType::eStorageBuffer;
  vk::ApplicationInfo application("host", 1, nullptr, 0, VK_API_VERSION_1_3);
  vk::PhysicalDevice gpu =
      vk::createInstance({{}, &application}).enumeratePhysicalDevices().at(0);
  uint32_t family = 0;
  vk::Device device = createDevice(gpu, family);

  // An argument has either an offset among the push constants, or a binding.
  std::string pushed(*kernel.getInteger("push_constant_bytes"), '\0');
  std::vector<vk::DescriptorSetLayoutBinding> bindings;
  std::vector<vk::DescriptorBufferInfo> buffers;
  std::map<std::string, std::string_view> results;
  for (size_t index = 0; index < arguments.size(); ++index) {
    const llvm::json::Object &argument = *arguments[index].getAsObject();
    std::string bytes = readFile(argv[4 + index]);
    if (auto offset = argument.getInteger("offset")) {
      bytes.copy(&pushed[*offset], pushed.size() - *offset);
      continue;
    }
    if (argument.getInteger("set") != 0)
      throw std::runtime_error("this host binds only set 0");
    auto [buffer, mapped] = createBuffer(gpu, device, bytes);
    bindings.emplace_back(*argument.getInteger("binding"), storage, 1, compute);
    buffers.emplace_back(buffer, 0, VK_WHOLE_SIZE);
    if (argument.getString("kind") == "buffer")
      results[argv[4 + index]] = {mapped, bytes.size()};
  }
  vk::DescriptorSetLayout setLayout =
      device.createDescriptorSetLayout({{}, bindings});
  vk::DescriptorPoolSize poolSize(storage, bindings.size() + 1);
  vk::DescriptorSet set = device.allocateDescriptorSets(
      {device.createDescriptorPool({{}, 1, poolSize}), setLayout})[0];
  for (size_t index = 0; index < bindings.size(); ++index)
    device.updateDescriptorSets({{set, bindings[index].binding, 0, 1, storage,
                                  nullptr, &buffers[index]}},
                                {});

  vk::PushConstantRange range(compute, 0, pushed.size());
  vk::PipelineLayout layout =
      device.createPipelineLayout({{}, 1, &setLayout, !pushed.empty(), &range});
  std::string code = readFile(folder + "/" + kernel.getString("binary")->str());
  std::string entry = kernel.getString("entry_point")->str();
  vk::PipelineShaderStageCreateInfo stage(
      {}, compute,
      device.createShaderModule(
          {{}, code.size(), reinterpret_cast<uint32_t *>(code.data())}),
      entry.c_str());
  vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo lanes;
  lanes.requiredSubgroupSize =
      kernel.getInteger("required_subgroup_size").value_or(0);
  if (lanes.requiredSubgroupSize)
    stage.setPNext(&lanes);
  vk::Pipeline pipeline =
      device.createComputePipeline({}, {{}, stage, layout}).value;

  std::array<uint32_t, 3> groups{uint32_t(std::stoul(argv[3])), 1, 1};
  if (const llvm::json::Array *counts = kernel.getArray("groups"))
    for (size_t axis = 0; axis < 3; ++axis)
      groups[axis] = *(*counts)[axis].getAsInteger();

  vk::CommandBuffer commands =
      device.allocateCommandBuffers({device.createCommandPool({{}, family}),
                                     vk::CommandBufferLevel::ePrimary, 1})[0];
  commands.begin(vk::CommandBufferBeginInfo());
  commands.bindPipeline(vk::PipelineBindPoint::eCompute, pipeline);
  commands.bindDescriptorSets(vk::PipelineBindPoint::eCompute, layout, 0, set,
                              {});
  if (!pushed.empty())
    commands.pushConstants(layout, compute, 0, pushed.size(), pushed.data());
  commands.dispatch(groups[0], groups[1], groups[2]);
  commands.pipelineBarrier(
      vk::PipelineStageFlagBits::eComputeShader,
      vk::PipelineStageFlagBits::eHost, {},
      {{vk::AccessFlagBits::eShaderWrite, vk::AccessFlagBits::eHostRead}}, {},
      {});
  commands.end();
  device.getQueue(family, 0).submit(vk::SubmitInfo({}, {}, commands));
  device.waitIdle();

  for (auto &[path, bytes] : results)
    if (!(std::ofstream(path, std::ios::binary) << bytes << std::flush))
      throw std::runtime_error("cannot write " + path);
  return 0;
} catch (const std::exception &error) {
  fprintf(stderr, "host: %s\n", error.what());
  return 1;
}
