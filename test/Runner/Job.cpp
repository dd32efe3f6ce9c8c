//===- Job.cpp - One dispatch of one kernel -------------------------------===//

#include "Job.h"
#include "Graphics.h"

#include <algorithm>
#include <cstring>
#include <fstream>
#include <iterator>

using namespace runner;

static std::vector<char> readFile(const std::string &path) {
  std::ifstream file(path, std::ios::binary);
  if (!file)
    throw std::runtime_error("cannot read " + path);
  return {std::istreambuf_iterator<char>(file), {}};
}

namespace {
/// A buffer in device-local memory, with a mapped twin if it has a file.
struct DeviceBuffer {
  const Buffer &description;
  VkDeviceSize bytes = 0;
  VkBuffer local = VK_NULL_HANDLE;
  VkBuffer staging = VK_NULL_HANDLE;
  void *mapped = nullptr;
};

/// The Vulkan objects of one job.
class Execution {
public:
  Execution(Context &context, const Job &job)
      : context(context), device(context.device), job(job) {}

  std::optional<double> run();

private:
  /// Calls a `vkCreate` function, and arranges to call its `vkDestroy`.
  template <typename Info, typename Handle, typename Destroy>
  Handle create(VkResult (*make)(VkDevice, const Info *,
                                 const VkAllocationCallbacks *, Handle *),
                Destroy destroy, const Info &info, const char *what) {
    Handle handle = VK_NULL_HANDLE;
    VkResult result = make(device, &info, nullptr, &handle);
    if (result == VK_SUCCESS)
      cleanup.add([=] { destroy(device, handle, nullptr); });
    context.check(result, what);
    return handle;
  }

  void createLayout();
  VkShaderModule createModule(const std::string &path);
  void createPipeline();
  void createGraphicsPipeline();
  VkBuffer allocate(VkDeviceSize bytes, void **mapped);
  void createBuffers();
  void createDescriptorSets();
  void beginCommands();
  void recordBarrier();
  void recordDispatches();
  void record();
  void submit();
  double readMedianTime();

  Context &context;
  VkDevice device;
  const Job &job;
  Cleanup cleanup;
  std::vector<char> pushConstants;
  std::vector<VkDescriptorSetLayout> setLayouts;
  std::vector<VkDescriptorSet> sets;
  std::vector<DeviceBuffer> buffers;
  VkPipelineLayout layout = VK_NULL_HANDLE;
  VkPipeline pipeline = VK_NULL_HANDLE;
  VkCommandBuffer commands = VK_NULL_HANDLE;
  VkQueryPool timestamps = VK_NULL_HANDLE;
};
} // namespace

void Execution::createLayout() {
  std::vector<std::vector<VkDescriptorSetLayoutBinding>> bindings;
  if (!job.unbound.empty())
    bindings.push_back(job.unbound);
  for (const Buffer &buffer : job.buffers) {
    bindings.resize(std::max<size_t>(bindings.size(), buffer.set + size_t(1)));
    bindings[buffer.set].push_back(
        {buffer.binding, buffer.type, 1, VK_SHADER_STAGE_COMPUTE_BIT});
  }
  for (const auto &set : bindings) {
    VkDescriptorSetLayoutCreateInfo info = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0,
        uint32_t(set.size()), set.data()};
    setLayouts.push_back(create(vkCreateDescriptorSetLayout,
                                vkDestroyDescriptorSetLayout, info,
                                "vkCreateDescriptorSetLayout"));
  }

  if (!job.pushConstantsPath.empty())
    pushConstants = readFile(job.pushConstantsPath);
  VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0,
                               uint32_t(pushConstants.size())};
  VkPipelineLayoutCreateInfo info = {
      VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
      nullptr,
      0,
      uint32_t(setLayouts.size()),
      setLayouts.data(),
      !pushConstants.empty(),
      &range};
  layout = create(vkCreatePipelineLayout, vkDestroyPipelineLayout, info,
                  "vkCreatePipelineLayout");
}

VkShaderModule Execution::createModule(const std::string &path) {
  std::vector<char> code = readFile(path);
  VkShaderModuleCreateInfo module = {
      VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, code.size(),
      reinterpret_cast<const uint32_t *>(code.data())};
  return create(vkCreateShaderModule, vkDestroyShaderModule, module,
                "vkCreateShaderModule");
}

void Execution::createGraphicsPipeline() {
  std::vector<VkPipelineShaderStageCreateInfo> stages;
  stages.reserve(job.stages.size());
  for (const auto &[stage, path] : job.stages)
    stages.push_back({VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                      nullptr, 0, stage, createModule(path),
                      job.entryPoint.c_str()});
  VkResult result =
      makeGraphicsPipeline(device, layout, stages, job.attribute, pipeline);
  if (result == VK_SUCCESS)
    cleanup.add([this] { vkDestroyPipeline(device, pipeline, nullptr); });
  context.check(result, "vkCreateGraphicsPipelines");
}

void Execution::createPipeline() {
  std::vector<VkSpecializationMapEntry> entries;
  std::vector<uint32_t> values;
  for (auto [id, value] : job.constants) {
    entries.push_back(
        {id, uint32_t(values.size() * sizeof(value)), sizeof(value)});
    values.push_back(value);
  }
  VkSpecializationInfo constants = {uint32_t(entries.size()), entries.data(),
                                    values.size() * sizeof(uint32_t),
                                    values.data()};
  VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroups = {
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
      nullptr, job.subgroupSize};

  VkComputePipelineCreateInfo info = {
      VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO};
  info.layout = layout;
  info.stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
  info.stage.pNext = job.subgroupSize ? &subgroups : nullptr;
  if (job.fullSubgroups)
    info.stage.flags =
        VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
  info.stage.stage = VK_SHADER_STAGE_COMPUTE_BIT;
  info.stage.module = createModule(job.shaderPath);
  info.stage.pName = job.entryPoint.c_str();
  info.stage.pSpecializationInfo = entries.empty() ? nullptr : &constants;
  VkResult result = vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info,
                                             nullptr, &pipeline);
  if (result == VK_SUCCESS)
    cleanup.add([this] { vkDestroyPipeline(device, pipeline, nullptr); });
  context.check(result, "vkCreateComputePipelines");
}

/// A buffer that is mapped if `mapped` is given, and otherwise device-local.
VkBuffer Execution::allocate(VkDeviceSize bytes, void **mapped) {
  VkBufferCreateInfo info = {
      VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, bytes,
      VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
          VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  VkBuffer buffer =
      create(vkCreateBuffer, vkDestroyBuffer, info, "vkCreateBuffer");
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device, buffer, &needs);

  VkMemoryPropertyFlags wanted = mapped
                                     ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                                           VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
                                     : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  // Vulkan guarantees that both kinds of memory exist for any buffer.
  uint32_t type = 0;
  while (!(needs.memoryTypeBits >> type & 1) ||
         (context.memory.memoryTypes[type].propertyFlags & wanted) != wanted)
    ++type;
  VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                     nullptr, needs.size, type};
  VkDeviceMemory memory =
      create(vkAllocateMemory, vkFreeMemory, allocation, "vkAllocateMemory");
  context.check(vkBindBufferMemory(device, buffer, memory, 0),
                "vkBindBufferMemory");
  if (mapped)
    context.check(vkMapMemory(device, memory, 0, bytes, 0, mapped),
                  "vkMapMemory");
  return buffer;
}

void Execution::createBuffers() {
  for (const Buffer &description : job.buffers) {
    DeviceBuffer buffer = {description, description.bytes};
    if (!description.path.empty()) {
      std::vector<char> contents = readFile(description.path);
      buffer.bytes = contents.size();
      buffer.staging = allocate(buffer.bytes, &buffer.mapped);
      std::memcpy(buffer.mapped, contents.data(), contents.size());
    }
    buffer.local = allocate(buffer.bytes, nullptr);
    buffers.push_back(buffer);
  }
}

void Execution::createDescriptorSets() {
  if (buffers.empty())
    return;
  VkDescriptorPoolSize sizes[] = {
      {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, uint32_t(buffers.size())},
      {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, uint32_t(buffers.size())}};
  VkDescriptorPoolCreateInfo pool = {
      VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
      nullptr,
      0,
      uint32_t(setLayouts.size()),
      std::size(sizes),
      sizes};
  VkDescriptorSetAllocateInfo info = {
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
      create(vkCreateDescriptorPool, vkDestroyDescriptorPool, pool,
             "vkCreateDescriptorPool"),
      uint32_t(setLayouts.size()), setLayouts.data()};
  sets.resize(setLayouts.size());
  context.check(vkAllocateDescriptorSets(device, &info, sets.data()),
                "vkAllocateDescriptorSets");

  for (const DeviceBuffer &buffer : buffers) {
    VkDescriptorBufferInfo range = {buffer.local, 0, buffer.bytes};
    VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET};
    write.dstSet = sets[buffer.description.set];
    write.dstBinding = buffer.description.binding;
    write.descriptorCount = 1;
    write.descriptorType = buffer.description.type;
    write.pBufferInfo = &range;
    vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);
  }
  context.check(VK_SUCCESS, "vkUpdateDescriptorSets");
}

void Execution::beginCommands() {
  VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                  nullptr, 0, context.queueFamily};
  VkCommandBufferAllocateInfo info = {
      VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
      create(vkCreateCommandPool, vkDestroyCommandPool, pool,
             "vkCreateCommandPool"),
      VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  context.check(vkAllocateCommandBuffers(device, &info, &commands),
                "vkAllocateCommandBuffers");
  VkCommandBufferBeginInfo begin = {
      VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  context.check(vkBeginCommandBuffer(commands, &begin), "vkBeginCommandBuffer");
}

/// Makes all that follows, and the host, wait for all that went before.
void Execution::recordBarrier() {
  VkMemoryBarrier barrier = {
      VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
      VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT |
          VK_ACCESS_HOST_READ_BIT};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT |
                           VK_PIPELINE_STAGE_HOST_BIT,
                       0, 1, &barrier, 0, nullptr, 0, nullptr);
}

void Execution::recordDispatches() {
  auto dispatch = [&] {
    vkCmdDispatch(commands, job.groups[0], job.groups[1], job.groups[2]);
  };
  uint32_t timed = job.timedDispatches;
  for (uint32_t index = 0; index < std::max(timed, 1u); ++index) {
    dispatch();
    recordBarrier();
  }
  if (!timed)
    return;
  if (!context.timestampBits)
    throw std::runtime_error("the device has no timestamps");
  VkQueryPoolCreateInfo info = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                nullptr, 0, VK_QUERY_TYPE_TIMESTAMP, 2 * timed};
  timestamps =
      create(vkCreateQueryPool, vkDestroyQueryPool, info, "vkCreateQueryPool");
  vkCmdResetQueryPool(commands, timestamps, 0, 2 * timed);
  for (uint32_t index = 0; index < timed; ++index) {
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                        timestamps, 2 * index);
    dispatch();
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                        timestamps, 2 * index + 1);
    recordBarrier();
  }
}

void Execution::record() {
  constexpr uint32_t floatOne = 0x3f800000;
  beginCommands();
  for (const DeviceBuffer &buffer : buffers) {
    VkBufferCopy whole = {0, 0, buffer.bytes};
    if (buffer.staging)
      vkCmdCopyBuffer(commands, buffer.staging, buffer.local, 1, &whole);
    else
      vkCmdFillBuffer(commands, buffer.local, 0, VK_WHOLE_SIZE, floatOne);
  }
  recordBarrier();

  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  if (!sets.empty())
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0,
                            sets.size(), sets.data(), 0, nullptr);
  if (!pushConstants.empty())
    vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                       pushConstants.size(), pushConstants.data());
  recordDispatches();

  for (const DeviceBuffer &buffer : buffers) {
    VkBufferCopy whole = {0, 0, buffer.bytes};
    if (buffer.staging)
      vkCmdCopyBuffer(commands, buffer.local, buffer.staging, 1, &whole);
  }
  recordBarrier();
  context.check(vkEndCommandBuffer(commands), "vkEndCommandBuffer");
}

void Execution::submit() {
  VkSubmitInfo info = {VK_STRUCTURE_TYPE_SUBMIT_INFO};
  info.commandBufferCount = 1;
  info.pCommandBuffers = &commands;
  VkResult submitted = vkQueueSubmit(context.queue, 1, &info, VK_NULL_HANDLE);
  VkResult finished = vkQueueWaitIdle(context.queue);
  context.check(submitted, "vkQueueSubmit");
  context.check(finished, "vkQueueWaitIdle");

  for (const DeviceBuffer &buffer : buffers) {
    if (!buffer.mapped)
      continue;
    std::string path = buffer.description.path + ".out";
    std::ofstream file(path, std::ios::binary);
    if (!file.write(static_cast<const char *>(buffer.mapped), buffer.bytes)
             .flush())
      throw std::runtime_error("cannot write " + path);
  }
}

double Execution::readMedianTime() {
  std::vector<uint64_t> ticks(2 * size_t(job.timedDispatches));
  context.check(
      vkGetQueryPoolResults(device, timestamps, 0, ticks.size(),
                            ticks.size() * sizeof(uint64_t), ticks.data(),
                            sizeof(uint64_t),
                            VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
      "vkGetQueryPoolResults");
  uint64_t validBits = UINT64_MAX >> (64 - context.timestampBits);
  std::vector<uint64_t> spans;
  for (size_t index = 0; index < ticks.size(); index += 2)
    spans.push_back((ticks[index + 1] - ticks[index]) & validBits);
  std::sort(spans.begin(), spans.end());
  uint64_t median = spans[spans.size() / 2];
  return double(median) * context.properties.limits.timestampPeriod / 1000;
}

std::optional<double> Execution::run() {
  createLayout();
  if (job.goal == Job::Goal::Layout)
    return std::nullopt;
  if (!job.stages.empty()) {
    createGraphicsPipeline();
    return std::nullopt;
  }
  createPipeline();
  if (job.goal == Job::Goal::Pipeline)
    return std::nullopt;
  createBuffers();
  createDescriptorSets();
  record();
  if (job.goal == Job::Goal::Record)
    return std::nullopt;
  submit();
  return timestamps ? std::optional(readMedianTime()) : std::nullopt;
}

std::optional<double> runner::run(Context &context, const Job &job) {
  try {
    return Execution(context, job).run();
  } catch (const Refusal &) {
    return std::nullopt;
  }
}
