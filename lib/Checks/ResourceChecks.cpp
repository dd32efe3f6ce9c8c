//===- ResourceChecks.cpp - Memory, bindings and push constants -----------===//

#include "Judge.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::gpu_validation;

void gpu_validation::noteAllocation(Finding &finding, Location location,
                                    StringRef name, const Quantity &bytes) {
  addNote(finding, location,
          (bytes.value ? std::to_string(*bytes.value) + " bytes are"
                       : "an unknown number of bytes is") +
              " allocated here" +
              (name.empty() ? "" : " for '" + name.str() + "'"));
}

/// Notes the largest variables: each that holds a tenth of the total or more.
static void noteVariables(Finding &finding, const Judge &judge,
                          Quantity WorkgroupVariable::*size,
                          const Quantity &total) {
  constexpr size_t maxNotes = 10;
  for (const WorkgroupVariable &variable :
       judge.kernel.needs.workgroupVariables) {
    Quantity bytes =
        variable.*size * (variable.perInvocation ? judge.kernel.getInvocations()
                                                 : Quantity::known(1));
    if (finding.notes.size() == maxNotes)
      return;
    if (!bytes.value || *bytes.value >= total.getMin() / 10)
      noteAllocation(finding, variable.location, variable.name, bytes);
  }
}

static void checkWorkgroupMemory(Judge &judge) {
  const Kernel &kernel = judge.kernel;
  if (kernel.stage != Stage::Compute || kernel.needs.workgroupVariables.empty())
    return;
  bool isWebGPU = judge.device.isWebGPU();
  Demand demand{Rule::WorkgroupMemory,
                kernel.location,
                isWebGPU ? kernel.memory.webgpuBytes
                         : kernel.memory.packedBytes,
                Limit::maxComputeSharedMemorySize,
                "bytes of workgroup memory",
                "VUID-RuntimeSpirv-Workgroup-06530"};
  Finding *excess = judge.check(demand);
  if (excess)
    noteVariables(*excess, judge,
                  isWebGPU ? &WorkgroupVariable::std430Bytes
                           : &WorkgroupVariable::packedBytes,
                  demand.amount);
  if (isWebGPU || (excess && !judge.demands))
    return;

  // Whether a driver pads is up to it.
  demand.amount = kernel.memory.std430Bytes;
  demand.notesDefaults = false;
  demand.unit = "bytes of workgroup memory if the driver pads it as std430";
  if (Finding *finding = judge.check(demand)) {
    finding->severity = Severity::Warning;
    noteVariables(*finding, judge, &WorkgroupVariable::std430Bytes,
                  demand.amount);
  }
}

namespace {
/// One of the limits on descriptors, and how many of it each kind takes.
struct DescriptorLimit {
  Limit limit;
  StringLiteral unit;
  StringLiteral vuid;
  int64_t (*weigh)(Binding::Kind);
};
} // namespace

using Kind = Binding::Kind;

template <Kind... kinds>
static int64_t isOneOf(Kind kind) {
  return ((kind == kinds) || ...) ? 1 : 0;
}

// WebGPU counts an external texture as four textures, a sampler and a uniform
// buffer.
static constexpr DescriptorLimit descriptorLimits[] = {
    {Limit::maxPerStageDescriptorStorageBuffers, "storage buffers",
     "VUID-VkPipelineLayoutCreateInfo-descriptorType-03018",
     isOneOf<Kind::StorageBuffer>},
    {Limit::maxPerStageDescriptorUniformBuffers, "uniform buffers",
     "VUID-VkPipelineLayoutCreateInfo-descriptorType-03017",
     isOneOf<Kind::UniformBuffer, Kind::ExternalTexture>},
    {Limit::maxPerStageDescriptorStorageImages, "storage images",
     "VUID-VkPipelineLayoutCreateInfo-descriptorType-03020",
     isOneOf<Kind::StorageImage, Kind::StorageTexelBuffer>},
    {Limit::maxPerStageDescriptorSampledImages, "sampled images",
     "VUID-VkPipelineLayoutCreateInfo-descriptorType-06939",
     [](Kind kind) {
       return isOneOf<Kind::SampledImage, Kind::CombinedImageSampler,
                      Kind::UniformTexelBuffer>(kind) +
              (4 * isOneOf<Kind::ExternalTexture>(kind));
     }},
    {Limit::maxPerStageDescriptorSamplers, "samplers",
     "VUID-VkPipelineLayoutCreateInfo-descriptorType-03016",
     isOneOf<Kind::Sampler, Kind::CombinedImageSampler, Kind::ExternalTexture>},
    {Limit::maxPerStageResources, "resources",
     "VUID-VkComputePipelineCreateInfo-layout-01687",
     [](Kind kind) {
       return 1 - isOneOf<Kind::Sampler, Kind::AccelerationStructure>(kind);
     }},
};

static void suggestPushConstants(Finding &finding, const Kernel &kernel) {
  auto isInBuffer = [](const Argument &argument) {
    return argument.kind != Argument::Kind::Buffer && !argument.offset;
  };
  if (int64_t scalars = llvm::count_if(kernel.arguments, isInBuffer))
    addNote(finding, llvm::find_if(kernel.arguments, isInBuffer)->location,
            "scalars and extents take " + Twine(scalars) +
                " of them; pass those with --scalar-arguments=push-constants");
}

static void checkBindingCounts(Judge &judge) {
  const Kernel &kernel = judge.kernel;
  for (const DescriptorLimit &row : descriptorLimits) {
    // Variables that alias one binding take one descriptor.
    llvm::SmallMapVector<std::pair<int64_t, int64_t>, Quantity, 8> slots;
    for (const Binding &binding : kernel.needs.bindings) {
      if (int64_t weight = row.weigh(binding.kind)) {
        Quantity &taken = slots
                              .try_emplace(std::pair<int64_t, int64_t>(
                                               binding.set, binding.binding),
                                           Quantity::known(0))
                              .first->second;
        taken =
            Quantity::larger(taken, binding.count * Quantity::known(weight));
      }
    }
    Quantity total = Quantity::known(0);
    for (const Quantity &taken : llvm::make_second_range(slots))
      total = total + taken;
    bool saysNothingNew =
        row.limit == Limit::maxPerStageResources &&
        total.getMin() <= int64_t(judge.device.get(row.limit)) &&
        !total.isKnown();
    if (slots.empty() || saysNothingNew)
      continue;
    Finding *finding = judge.check({Rule::BindingCount, kernel.location, total,
                                    row.limit, row.unit, row.vuid});
    if (finding && row.limit == Limit::maxPerStageDescriptorStorageBuffers)
      suggestPushConstants(*finding, kernel);
  }
}

static void checkBindings(Judge &judge) {
  ArrayRef<Binding> bindings = judge.kernel.needs.bindings;
  if (bindings.empty())
    return;
  checkBindingCounts(judge);

  const Binding *last =
      llvm::max_element(bindings, [](const Binding &a, const Binding &b) {
        return a.set < b.set;
      });
  judge.check({Rule::DescriptorSets, last->location,
               Quantity::known(int64_t(last->set) + 1),
               Limit::maxBoundDescriptorSets, "descriptor sets",
               "VUID-VkPipelineLayoutCreateInfo-setLayoutCount-00286"});

  for (const Binding &binding : bindings) {
    if (judge.device.isWebGPU())
      judge.check({Rule::BindingCount, binding.location,
                   Quantity::known(int64_t(binding.binding) + 1),
                   Limit::maxBindingsPerBindGroup,
                   "binding numbers in a group"});
    // What a run-time size adds is the host's to check when it binds.
    Quantity bytes =
        binding.bytes.getValue()
            ? binding.bytes
            : Quantity::known(std::max<int64_t>(binding.bytes.getMin(), 0));
    if (binding.kind == Kind::UniformBuffer)
      judge.check({Rule::BufferRange, binding.location, bytes,
                   Limit::maxUniformBufferRange, "bytes in one uniform buffer",
                   "VUID-VkWriteDescriptorSet-descriptorType-00332"});
    else if (binding.kind == Kind::StorageBuffer)
      judge.check({Rule::BufferRange, binding.location, bytes,
                   Limit::maxStorageBufferRange, "bytes in one storage buffer",
                   "VUID-VkWriteDescriptorSet-descriptorType-00333"});
  }
}

void gpu_validation::checkResources(Judge &judge) {
  checkWorkgroupMemory(judge);
  checkPrivateMemory(judge);
  checkBindings(judge);
  // A range's size is a multiple of four.
  for (const PushConstants &block : judge.kernel.needs.pushConstants)
    judge.check({Rule::PushConstants, block.location, block.bytes.alignTo(4),
                 Limit::maxPushConstantsSize, "bytes of push constants",
                 "VUID-VkPushConstantRange-size-00298"});
  checkDispatchCounts(judge);
  checkFeatures(judge);
}
