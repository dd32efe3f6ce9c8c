//===- Job.h - One dispatch of one kernel ---------------------------------===//

#ifndef GPU_VALIDATION_TEST_RUNNER_JOB_H
#define GPU_VALIDATION_TEST_RUNNER_JOB_H

#include "Context.h"

#include <array>
#include <map>
#include <optional>

namespace runner {

struct Buffer {
  uint32_t set = 0;
  uint32_t binding = 0;
  VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  /// The file with its contents. The result goes to the same name plus ".out".
  std::string path;
  /// The size of a buffer that has no file. It is filled with the float 1.
  VkDeviceSize bytes = 0;
};

/// A shader of a graphics pipeline. Its entry point is the job's.
struct GraphicsStage {
  VkShaderStageFlagBits stage;
  std::string path;
};

struct Job {
  /// The last step to take.
  enum class Goal : uint8_t { Layout, Pipeline, Record, Run };

  /// Empty if there are graphics stages, of which only a pipeline is made.
  std::string shaderPath;
  std::vector<GraphicsStage> stages;
  /// The location of a vertex shader's one input.
  std::optional<uint32_t> attribute;
  /// Descriptors of set 0 that the layout has, and to which nothing is bound.
  std::vector<VkDescriptorSetLayoutBinding> unbound;
  std::string entryPoint;
  std::array<uint32_t, 3> groups = {1, 1, 1};
  std::vector<Buffer> buffers;
  std::string pushConstantsPath;
  /// 32-bit specialization constants, by id.
  std::map<uint32_t, uint32_t> constants;
  /// The subgroup size to require, or 0.
  uint32_t subgroupSize = 0;
  bool fullSubgroups = false;
  Goal goal = Goal::Run;
  /// How many dispatches to time, after as many again to warm up.
  uint32_t timedDispatches = 0;
};

/// Takes `job` to its goal, or to the first step that draws a complaint.
/// Returns the median time of a timed dispatch, in microseconds.
std::optional<double> run(Context &context, const Job &job);

} // namespace runner

#endif // GPU_VALIDATION_TEST_RUNNER_JOB_H
