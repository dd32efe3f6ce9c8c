//===- ResourceChecks.cpp - Workgroup memory and push constants -----------===//

#include "Judge.h"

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
    Quantity bytes = variable.*size * (variable.perInvocation
                                           ? judge.kernel.getInvocations()
                                           : Quantity::known(variable.copies));
    if (finding.notes.size() == maxNotes)
      return;
    if (!bytes.value || *bytes.value >= total.getMin() / 10)
      noteAllocation(finding, variable.location, variable.name, bytes);
  }
}

static void checkWorkgroupMemory(Judge &judge, const WorkgroupLimits &limits) {
  const Kernel &kernel = judge.kernel;
  if (kernel.needs.workgroupVariables.empty())
    return;
  bool isWebGPU = judge.device.isWebGPU();
  Demand demand{Rule::WorkgroupMemory,
                kernel.location,
                isWebGPU ? kernel.memory.webgpuBytes
                         : kernel.memory.packedBytes,
                limits.memory,
                "bytes of workgroup memory",
                limits.memoryVUID};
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

/// A task payload has a limit, and so has its sum with the workgroup's memory.
static void checkPayload(Judge &judge, const StageAmount &payload) {
  constexpr StringLiteral sum = "bytes of task payload and workgroup memory";
  Quantity total = payload.value + judge.kernel.memory.packedBytes;
  if (judge.kernel.stage == Stage::Mesh)
    judge.check({Rule::WorkgroupMemory, payload.location, total,
                 Limit::maxMeshPayloadAndSharedMemorySize, sum,
                 "VUID-RuntimeSpirv-maxMeshPayloadAndSharedMemorySize-08755"});
  else if (!judge.check({Rule::WorkgroupMemory, payload.location, payload.value,
                         Limit::maxTaskPayloadSize, "bytes of task payload",
                         "VUID-RuntimeSpirv-maxTaskPayloadSize-08758"}) ||
           judge.demands)
    judge.check({Rule::WorkgroupMemory, payload.location, total,
                 Limit::maxTaskPayloadAndSharedMemorySize, sum,
                 "VUID-RuntimeSpirv-maxTaskPayloadAndSharedMemorySize-08760"});
}

void gpu_validation::checkResources(Judge &judge) {
  if (const WorkgroupLimits *limits = getWorkgroupLimits(judge)) {
    checkWorkgroupMemory(judge, *limits);
    for (const StageAmount &amount : judge.kernel.needs.amounts)
      if (amount.kind == StageAmount::Kind::PayloadBytes &&
          judge.kernel.stage != Stage::Compute)
        checkPayload(judge, amount);
  }
  checkPrivateMemory(judge);
  checkBindings(judge);
  checkStageLimits(judge);
  // A range's size is a multiple of four.
  for (const PushConstants &block : judge.kernel.needs.pushConstants)
    judge.check({Rule::PushConstants, block.location, block.bytes.alignTo(4),
                 Limit::maxPushConstantsSize, "bytes of push constants",
                 "VUID-VkPushConstantRange-size-00298"});
  checkDispatchCounts(judge);
  checkFeatures(judge);
}
