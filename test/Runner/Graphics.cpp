//===- Graphics.cpp - A graphics pipeline that draws nothing --------------===//

#include "Graphics.h"

#include <algorithm>

VkResult runner::makeGraphicsPipeline(
    VkDevice device, VkPipelineLayout layout,
    const std::vector<VkPipelineShaderStageCreateInfo> &stages,
    std::optional<uint32_t> attribute, VkPipeline &pipeline) {
  auto has = [&](VkShaderStageFlagBits stage) {
    return std::any_of(stages.begin(), stages.end(),
                       [&](const auto &info) { return info.stage == stage; });
  };
  VkVertexInputBindingDescription binding = {0, 16,
                                             VK_VERTEX_INPUT_RATE_VERTEX};
  VkVertexInputAttributeDescription input = {attribute.value_or(0), 0,
                                             VK_FORMAT_R32G32B32A32_SFLOAT, 0};
  VkPipelineVertexInputStateCreateInfo inputs = {
      VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
      nullptr,
      0,
      attribute.has_value(),
      &binding,
      attribute.has_value(),
      &input};
  VkPipelineInputAssemblyStateCreateInfo assembly = {
      VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, nullptr, 0,
      has(VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT)
          ? VK_PRIMITIVE_TOPOLOGY_PATCH_LIST
          : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
  VkPipelineTessellationStateCreateInfo patches = {
      VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO, nullptr, 0, 3};
  VkViewport viewport = {0, 0, 1, 1, 0, 1};
  VkRect2D scissor = {{0, 0}, {1, 1}};
  VkPipelineViewportStateCreateInfo viewports = {
      VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
      nullptr,
      0,
      1,
      &viewport,
      1,
      &scissor};
  VkPipelineRasterizationStateCreateInfo rasterization = {
      VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO};
  rasterization.rasterizerDiscardEnable = !has(VK_SHADER_STAGE_FRAGMENT_BIT);
  rasterization.lineWidth = 1;
  VkPipelineMultisampleStateCreateInfo samples = {
      VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, nullptr, 0,
      VK_SAMPLE_COUNT_1_BIT};
  VkPipelineDepthStencilStateCreateInfo depth = {
      VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO};
  VkPipelineRenderingCreateInfo rendering = {
      VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO};

  VkGraphicsPipelineCreateInfo info = {
      VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO, &rendering};
  info.stageCount = stages.size();
  info.pStages = stages.data();
  if (has(VK_SHADER_STAGE_VERTEX_BIT)) {
    info.pVertexInputState = &inputs;
    info.pInputAssemblyState = &assembly;
  }
  if (has(VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT))
    info.pTessellationState = &patches;
  info.pViewportState = &viewports;
  info.pRasterizationState = &rasterization;
  info.pMultisampleState = &samples;
  info.pDepthStencilState = &depth;
  info.layout = layout;
  return vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, nullptr,
                                   &pipeline);
}
