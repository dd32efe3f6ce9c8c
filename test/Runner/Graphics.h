//===- Graphics.h - A graphics pipeline that draws nothing ----------------===//

#ifndef GPU_VALIDATION_TEST_RUNNER_GRAPHICS_H
#define GPU_VALIDATION_TEST_RUNNER_GRAPHICS_H

#include <vulkan/vulkan.h>

#include <optional>
#include <vector>

namespace runner {

/// Makes a pipeline of triangles with no attachments, so that the validation
/// layer judges its `stages`. `attribute` is the location of a vertex input.
VkResult
makeGraphicsPipeline(VkDevice device, VkPipelineLayout layout,
                     const std::vector<VkPipelineShaderStageCreateInfo> &stages,
                     std::optional<uint32_t> attribute, VkPipeline &pipeline);

} // namespace runner

#endif // GPU_VALIDATION_TEST_RUNNER_GRAPHICS_H
