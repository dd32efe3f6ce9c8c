//===- Checks.cpp - Judging kernels against devices -----------------------===//

#include "Judge.h"
#include "llvm/ADT/StringExtras.h"

#include <map>

using namespace mlir;
using namespace mlir::gpu_validation;

Finding gpu_validation::makeFinding(const Fault &fault) {
  Finding finding = makeFinding(fault.rule, fault.location, fault.message);
  finding.vuid = fault.vuid;
  for (const Clue &clue : fault.clues)
    addNote(finding, clue.location, clue.message);
  if (fault.certainty == Fault::Certainty::Likely)
    finding.severity = Severity::Warning;
  else if (fault.certainty == Fault::Certainty::Undecided)
    markUndecided(finding);
  else if (fault.certainty == Fault::Certainty::Remark)
    finding.severity = Severity::Remark;
  return finding;
}

static void reportFaults(Judge &judge) {
  for (const Fault &fault : judge.kernel.needs.faults) {
    uint32_t breaking = fault.subgroupSizes & judge.subgroups.sizes;
    if (fault.subgroupSizes != 0 && breaking == 0)
      continue;
    Finding &finding = judge.findings.emplace_back(makeFinding(fault));
    if (breaking != 0)
      finding.message += " at " + formatSubgroupSizes(breaking) + " of " +
                         judge.getDeviceName();
    if (breaking != 0 && breaking != judge.subgroups.sizes)
      markUndecided(finding);
  }
}

static void checkStages(Judge &judge) {
  Stage stage = judge.kernel.stage;
  for (const StageUse &use : judge.kernel.needs.stageUses) {
    if (use.stages & llvm::to_underlying(stage))
      continue;
    SmallVector<StringRef> allowed;
    for (Stage other : {Stage::Compute, Stage::Vertex, Stage::Fragment})
      if (use.stages & llvm::to_underlying(other))
        allowed.push_back(getName(other));
    std::string home =
        allowed.empty() ? "a stage that has it"
                        : "a " + llvm::join(allowed, " or ") + " entry point";
    judge
        .report(Rule::StageOp, use.location,
                judge.getSubject() + " uses " + use.subject + ", which the " +
                    getName(stage) + " stage does not have; move it to " + home)
        .vuid = use.vuid;
  }
}

/// Applies the policy, orders the findings and sets the verdict.
static void conclude(Result &result, const CheckOptions &options) {
  const Policy &policy = options.policy;
  std::vector<Finding> &findings = result.findings;
  auto isNamed = [&](ArrayRef<std::string> entries, Rule rule) {
    return llvm::any_of(entries, [&](StringRef entry) {
      auto [id, kernel] = entry.split('@');
      return id == getName(rule) && (kernel.empty() || kernel == result.kernel);
    });
  };
  llvm::erase_if(findings, [&](const Finding &finding) {
    // Any family may rest on a default.
    bool isWanted = !options.family ||
                    getFamily(finding.rule) == options.family ||
                    finding.rule == Rule::SpecializationDefault;
    return !isWanted || isNamed(policy.silencedRules, finding.rule);
  });
  auto getOrder = [](const Finding &finding) {
    const SourceLocation &at = finding.location;
    return std::tie(at.file, at.line, at.column, finding.rule, finding.axis,
                    finding.message, at.name);
  };
  llvm::sort(findings, [&](const Finding &a, const Finding &b) {
    return getOrder(a) < getOrder(b);
  });
  result.verdict = Verdict::Pass;
  for (Finding &finding : findings) {
    bool canRise = finding.severity == Severity::Warning ||
                   finding.rule == Rule::SpecializationDefault;
    if (canRise && isNamed(policy.raisedRules, finding.rule))
      finding.severity = Severity::Error;
    if (finding.severity == Severity::Error)
      result.verdict = Verdict::Fail;
    else if (finding.undecided)
      result.verdict = std::max(result.verdict, Verdict::Undecided);
    if (options.reportOnly)
      finding.severity = std::min(finding.severity, Severity::Warning);
  }
}

Requirements gpu_validation::getRequirements(const Kernel &kernel,
                                             const Device &device) {
  Requirements found;
  Extent size = kernel.getWorkgroupSize().size;
  for (auto [value, length] : llvm::zip_equal(found.workgroupSize, size))
    value = length.getValue();
  found.invocations = kernel.getInvocations().getValue();
  found.workgroupMemoryBytes = (device.isWebGPU() ? kernel.memory.webgpuBytes
                                                  : kernel.memory.packedBytes)
                                   .getValue();
  Quantity pushed = Quantity::known(0);
  for (const PushConstants &block : kernel.needs.pushConstants)
    pushed = Quantity::larger(pushed, block.bytes);
  found.pushConstantBytes = pushed.getValue();
  found.subgroupFeatureMask = kernel.needs.getSubgroupMask();

  for (const FeatureNeed &need : kernel.needs.features) {
    // Of several that would serve, name one that the device has.
    const Feature *offered = llvm::find_if(need.anyOf, [&](Feature feature) {
      return device.supports(feature) == Support::Yes;
    });
    StringRef name =
        getName(offered == need.anyOf.end() ? need.anyOf.front() : *offered);
    if (!llvm::is_contained(found.features, name))
      found.features.push_back(name.str());
  }
  llvm::sort(found.features);
  for (const Binding &binding : kernel.needs.bindings)
    found.bindings.push_back({binding.set, binding.binding,
                              getName(binding.kind).str(), binding.name});
  llvm::sort(found.bindings, [](const auto &a, const auto &b) {
    return std::tie(a.set, a.binding, a.name, a.kind) <
           std::tie(b.set, b.binding, b.name, b.kind);
  });
  return found;
}

Result gpu_validation::checkKernel(const Kernel &kernel, const Device &device,
                                   const CheckOptions &options) {
  static constexpr std::pair<Family, void (*)(Judge &)> families[] = {
      {Family::Workgroups, checkWorkgroups},
      {Family::Subgroups, checkSubgroups},
      {Family::Resources, checkResources},
      {Family::Structure, checkStages},
      {Family::Contracts, checkContracts}};
  Judge judge(kernel, device, options);
  for (auto [family, check] : families)
    if (!options.family || options.family == family)
      check(judge);
  reportFaults(judge);

  Result result;
  result.module = kernel.moduleName;
  result.kernel = kernel.name;
  result.stage = getName(kernel.stage);
  result.device = device.getName();
  if (options.listRequirements)
    result.requirements = getRequirements(kernel, device);
  result.requiredSubgroupSize = judge.subgroups.required;
  result.findings = std::move(judge.findings);
  conclude(result, options);
  return result;
}

Result gpu_validation::checkFaults(ArrayRef<Fault> faults, const Device &device,
                                   const CheckOptions &options) {
  Result result;
  result.device = device.getName();
  for (const Fault &fault : faults)
    result.findings.push_back(makeFinding(fault));
  conclude(result, options);
  return result;
}

Result gpu_validation::mergeSubgroupSizes(
    ArrayRef<std::pair<uint32_t, Result>> results, const Device &device,
    const CheckOptions &options) {
  auto getKey = [](const Finding &finding) {
    const SourceLocation &at = finding.location;
    return std::tuple(finding.rule, finding.severity, finding.axis,
                      finding.feature, at.file, at.line, at.column, at.name);
  };
  std::map<decltype(getKey(std::declval<Finding>())), uint32_t> sizesOf;
  uint32_t all = 0, passing = 0;
  for (const auto &[size, result] : results) {
    all |= size;
    passing |= result.verdict == Verdict::Pass ? size : 0;
    for (const Finding &finding : result.findings)
      sizesOf[getKey(finding)] |= size;
  }

  if (passing != 0 && passing != all &&
      device.canRequireSubgroupSize() == Support::Yes) {
    uint32_t size = llvm::bit_floor(passing);
    Result chosen = llvm::find_if(results, [&](const auto &entry) {
                      return entry.first == size;
                    })->second;
    chosen.requiredSubgroupSize = size;
    chosen.findings.push_back({Rule::SubgroupSize,
                               Severity::Remark,
                               false,
                               "the host must require " +
                                   formatSubgroupSizes(size) + " for kernel '" +
                                   chosen.kernel.value_or("") + "', as '" +
                                   chosen.device + "' allows",
                               {chosen.file}});
    conclude(chosen, options);
    return chosen;
  }

  bool alwaysFails = llvm::all_of(results, [](const auto &entry) {
    return entry.second.verdict == Verdict::Fail;
  });
  Result merged = results.back().second;
  merged.findings.clear();
  for (const auto &[size, result] : results) {
    for (Finding finding : result.findings) {
      uint32_t sizes = sizesOf[getKey(finding)];
      if ((sizes & (size - 1)) != 0)
        continue;
      if (sizes != all)
        finding.message += "; this arises at " + formatSubgroupSizes(sizes) +
                           " of '" + merged.device + "'";
      if (finding.severity == Severity::Error && !alwaysFails)
        markUndecided(finding);
      merged.findings.push_back(std::move(finding));
    }
  }
  conclude(merged, options);
  return merged;
}
