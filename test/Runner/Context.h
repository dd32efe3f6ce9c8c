//===- Context.h - A Vulkan device to run kernels on ----------------------===//

#ifndef GPU_VALIDATION_TEST_RUNNER_CONTEXT_H
#define GPU_VALIDATION_TEST_RUNNER_CONTEXT_H

#include <vulkan/vulkan.h>

#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace runner {

/// Something that the validation layer or the driver objected to.
struct Complaint {
  /// The VUID, or the name of the call that failed.
  std::string id;
  std::string text;
};

/// A Vulkan call failed or drew a complaint, which the context has recorded.
struct Refusal : std::exception {};

/// Runs clean-up actions in reverse order when it is destroyed.
class Cleanup {
public:
  Cleanup() = default;
  Cleanup(const Cleanup &) = delete;
  Cleanup &operator=(const Cleanup &) = delete;
  ~Cleanup() {
    for (; !actions.empty(); actions.pop_back())
      actions.back()();
  }
  void add(std::function<void()> action) {
    actions.push_back(std::move(action));
  }

private:
  std::vector<std::function<void()>> actions;
};

/// A device with one compute queue and every shader feature that it supports.
class Context {
public:
  /// `choice` is "cpu", "gpu", an index, or a part of a device's name.
  void open(const std::string &choice, bool validate);

  /// Throws a Refusal unless `call` succeeded and nothing has been complained
  /// of.
  void check(VkResult result, const char *call);

  std::vector<Complaint> complaints;
  VkPhysicalDeviceProperties properties = {};
  VkPhysicalDeviceMemoryProperties memory = {};
  uint32_t subgroupSize = 0;
  uint32_t queueFamily = 0;
  uint32_t timestampBits = 0;
  VkDevice device = VK_NULL_HANDLE;
  VkQueue queue = VK_NULL_HANDLE;

private:
  void createInstance(bool validate);
  void choosePhysicalDevice(const std::string &choice);
  void chooseQueueFamily();
  void createDevice();

  VkInstance instance = VK_NULL_HANDLE;
  VkPhysicalDevice physical = VK_NULL_HANDLE;
  Cleanup cleanup;
};

} // namespace runner

#endif // GPU_VALIDATION_TEST_RUNNER_CONTEXT_H
