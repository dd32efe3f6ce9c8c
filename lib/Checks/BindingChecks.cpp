//===- BindingChecks.cpp - Descriptors and their sets ---------------------===//

#include "Judge.h"
#include "Statements.h"
#include "gpu-validation/Device/WebGPU.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::gpu_validation;

namespace {
/// One of the limits on descriptors, and how many of it each kind takes.
struct DescriptorLimit {
  Limit limit;
  /// The limit if the layouts of the sets allow updates after binding.
  Limit bindlessLimit;
  StringLiteral unit;
  StringLiteral vuid, bindlessVUID;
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
    {Limit::maxPerStageDescriptorStorageBuffers,
     Limit::maxPerStageDescriptorUpdateAfterBindStorageBuffers,
     "storage buffers", "VUID-VkPipelineLayoutCreateInfo-descriptorType-03018",
     "VUID-VkPipelineLayoutCreateInfo-descriptorType-03024",
     isOneOf<Kind::StorageBuffer>},
    {Limit::maxPerStageDescriptorUniformBuffers,
     Limit::maxPerStageDescriptorUpdateAfterBindUniformBuffers,
     "uniform buffers", "VUID-VkPipelineLayoutCreateInfo-descriptorType-03017",
     "VUID-VkPipelineLayoutCreateInfo-descriptorType-03023",
     isOneOf<Kind::UniformBuffer, Kind::ExternalTexture>},
    {Limit::maxPerStageDescriptorStorageImages,
     Limit::maxPerStageDescriptorUpdateAfterBindStorageImages, "storage images",
     "VUID-VkPipelineLayoutCreateInfo-descriptorType-03020",
     "VUID-VkPipelineLayoutCreateInfo-descriptorType-03026",
     isOneOf<Kind::StorageImage, Kind::StorageTexelBuffer>},
    {Limit::maxPerStageDescriptorSampledImages,
     Limit::maxPerStageDescriptorUpdateAfterBindSampledImages, "sampled images",
     "VUID-VkPipelineLayoutCreateInfo-descriptorType-06939",
     "VUID-VkPipelineLayoutCreateInfo-descriptorType-03025",
     [](Kind kind) {
       return isOneOf<Kind::SampledImage, Kind::CombinedImageSampler,
                      Kind::UniformTexelBuffer>(kind) +
              (4 * isOneOf<Kind::ExternalTexture>(kind));
     }},
    {Limit::maxPerStageDescriptorSamplers,
     Limit::maxPerStageDescriptorUpdateAfterBindSamplers, "samplers",
     "VUID-VkPipelineLayoutCreateInfo-descriptorType-03016",
     "VUID-VkPipelineLayoutCreateInfo-descriptorType-03022",
     isOneOf<Kind::Sampler, Kind::CombinedImageSampler, Kind::ExternalTexture>},
    {Limit::maxPerStageDescriptorInputAttachments,
     Limit::maxPerStageDescriptorUpdateAfterBindInputAttachments,
     "input attachments",
     "VUID-VkPipelineLayoutCreateInfo-descriptorType-03021",
     "VUID-VkPipelineLayoutCreateInfo-descriptorType-03027",
     isOneOf<Kind::InputAttachment>},
    {Limit::maxPerStageResources, Limit::maxPerStageUpdateAfterBindResources,
     "resources", "VUID-VkComputePipelineCreateInfo-layout-01687", "",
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

static Quantity countDescriptors(const Kernel &kernel,
                                 const DescriptorLimit &row) {
  // Variables that alias one binding take one descriptor.
  llvm::SmallMapVector<std::pair<int64_t, int64_t>, Quantity, 8> slots;
  for (const Binding &binding : kernel.needs.bindings) {
    if (int64_t weight = row.weigh(binding.kind)) {
      Quantity &taken =
          slots.try_emplace({binding.set, binding.binding}, 0).first->second;
      taken = Quantity::larger(taken, binding.count * weight);
    }
  }
  Quantity total = 0;
  for (const Quantity &taken : llvm::make_second_range(slots))
    total = total + taken;
  return total;
}

/// In WebGPU's compatibility mode, two stages have their own limits on storage.
static Limit getLimitInStage(const Judge &judge, Limit limit) {
  Stage stage = judge.kernel.stage;
  if (!isCompatibilityMode(judge.device) ||
      (stage != Stage::Vertex && stage != Stage::Fragment))
    return limit;
  if (limit == Limit::maxPerStageDescriptorStorageBuffers)
    return stage == Stage::Vertex ? Limit::maxStorageBuffersInVertexStage
                                  : Limit::maxStorageBuffersInFragmentStage;
  if (limit == Limit::maxPerStageDescriptorStorageImages)
    return stage == Stage::Vertex ? Limit::maxStorageTexturesInVertexStage
                                  : Limit::maxStorageTexturesInFragmentStage;
  return limit;
}

/// Whether `total` is over the usual limit, and the other limit is or may be
/// higher.
static bool needsBindless(const Device &device, const DescriptorLimit &row,
                          const Quantity &total) {
  // Some drivers state the other limits without the feature that gives them a
  // meaning. From Vulkan 1.2 on, every device counts as having the extension.
  if (device.supports(device.getVulkanVersion() < Version{1, 2}
                          ? Feature::VK_EXT_descriptor_indexing
                          : Feature::descriptorIndexing) != Support::Yes)
    return false;
  uint64_t usual = device.get(row.limit), other = device.get(row.bindlessLimit);
  return total.getMin() > int64_t(usual) &&
         (other > usual ||
          (other != 0 && !device.isCertain(row.bindlessLimit)));
}

static void remarkOnBindless(Judge &judge, const DescriptorLimit &row,
                             const Quantity &total) {
  auto limit = int64_t(judge.device.get(row.limit));
  Finding &finding =
      judge.report(Rule::BindingCount, judge.kernel.location,
                   judge.getSubject() + " needs " + Twine(total.getMin()) +
                       " " + row.unit + ", which is more than the usual " +
                       Twine(limit) + " of " + judge.getDeviceName() +
                       "; the host must create the set's layout with "
                       "UPDATE_AFTER_BIND_POOL");
  finding.severity = Severity::Remark;
  finding.actual = total.getMin();
  finding.limit = limit;
  finding.vuid = row.vuid;
}

static void checkBindingCounts(Judge &judge) {
  const Kernel &kernel = judge.kernel;
  bool isRemarked = false;
  for (const DescriptorLimit &row : descriptorLimits) {
    Quantity total = countDescriptors(kernel, row);
    bool isSum = row.limit == Limit::maxPerStageResources;
    bool isBindless = needsBindless(judge.device, row, total);
    Demand demand{row.limit == Limit::maxPerStageDescriptorInputAttachments
                      ? Rule::StageLimit
                      : Rule::BindingCount,
                  kernel.location,
                  total,
                  isBindless ? row.bindlessLimit
                             : getLimitInStage(judge, row.limit),
                  row.unit,
                  isBindless ? row.bindlessVUID : row.vuid};
    if (isSum && !isBindless && kernel.stage != Stage::Compute)
      demand.vuid = "VUID-VkGraphicsPipelineCreateInfo-layout-01688";
    bool saysNothingNew =
        isSum && !total.isKnown() && judge.fits(total.getMin(), demand.limit);
    if (total.getMax() == 0 || saysNothingNew)
      continue;
    Finding *finding = judge.check(demand);
    if (finding && row.limit == Limit::maxPerStageDescriptorStorageBuffers)
      suggestPushConstants(*finding, kernel);
    if (!finding && isBindless && !std::exchange(isRemarked, true))
      remarkOnBindless(judge, row, total);
  }
}

/// Compatibility mode gives each pair of a texture and a sampler its own unit.
static void checkPairs(Judge &judge) {
  for (const StageAmount &pairs : judge.kernel.needs.amounts) {
    if (pairs.kind != StageAmount::Kind::TextureSamplerPairs)
      continue;
    for (Limit limit : {Limit::maxPerStageDescriptorSampledImages,
                        Limit::maxPerStageDescriptorSamplers})
      judge.check({Rule::BindingCount, pairs.location, pairs.value, limit,
                   "pairs of a texture and a sampler"});
  }
}

/// The least size that the user's statements give each buffer, by its set and
/// binding.
static std::map<std::pair<uint32_t, uint32_t>, int64_t>
getStatedSizes(const Kernel &kernel, const Assumptions &assumptions) {
  std::map<std::pair<uint32_t, uint32_t>, int64_t> sizes;
  if (!kernel.behaviour ||
      (assumptions.relations.empty() && assumptions.bufferBytes.empty()))
    return sizes;
  HostScope scope(kernel, assumptions.constants);
  Formulas stated = getFormulas(bindRelations(scope, assumptions));
  std::set<Formula> terms = getTerms(stated);
  for (auto [id, object] : llvm::enumerate(scope.program.objects)) {
    if (!object.binding)
      continue;
    int64_t &least = sizes[*object.binding];
    if (const Assumption *size = findStatedSize(object, kernel, assumptions))
      least = std::max(least, size->low);
    if (object.space == program::Space::Image ||
        terms.count(scope.getSize(id)) == 0)
      continue;
    for (const LocatedDispatch &located :
         getDispatches(kernel, nullptr, assumptions))
      if (Reasoner reasoner(stated + getNumbers(scope, located.dispatch));
          !reasoner.isContradictory())
        least = std::max(
            least, reasoner.getBounds(scope.getSize(id)).first.value_or(0));
  }
  return sizes;
}

void gpu_validation::checkBindings(Judge &judge) {
  ArrayRef<Binding> bindings = judge.kernel.needs.bindings;
  if (bindings.empty())
    return;
  checkBindingCounts(judge);
  if (isCompatibilityMode(judge.device))
    checkPairs(judge);

  const Binding *last =
      llvm::max_element(bindings, [](const Binding &a, const Binding &b) {
        return a.set < b.set;
      });
  judge.check({Rule::DescriptorSets, last->location,
               Quantity::known(int64_t(last->set) + 1),
               Limit::maxBoundDescriptorSets, "descriptor sets",
               "VUID-VkPipelineLayoutCreateInfo-setLayoutCount-00286"});

  auto stated = getStatedSizes(judge.kernel, judge.options.assumptions);
  for (const Binding &binding : bindings) {
    if (judge.device.isWebGPU())
      judge.check({Rule::BindingCount, binding.location,
                   Quantity::known(int64_t(binding.binding) + 1),
                   Limit::maxBindingsPerBindGroup,
                   "binding numbers in a group"});
    // What a run-time size adds is the host's to check when it binds, unless
    // the size is stated.
    int64_t least = stated[{binding.set, binding.binding}];
    Quantity bytes =
        binding.bytes.getValue() && *binding.bytes.getValue() >= least
            ? binding.bytes
            : Quantity::known(std::max(binding.bytes.getMin(), least));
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
