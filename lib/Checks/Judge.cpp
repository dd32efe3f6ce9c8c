//===- Judge.cpp - What the rules share -----------------------------------===//

#include "Judge.h"
#include "gpu-validation/Device/WebGPU.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::gpu_validation;

void gpu_validation::markUndecided(Finding &finding) {
  finding.severity = Severity::Warning;
  finding.undecided = true;
}

void gpu_validation::markIfDefault(Finding &finding, const Quantity &amount) {
  if (amount.getConstants().empty())
    return;
  markUndecided(finding);
  finding.message += (amount.isDefault() ? "; this rests on the default of "
                                         : "; it depends on ") +
                     llvm::join(amount.getConstants(), ", ") +
                     ", which --spec can set";
}

std::string gpu_validation::format(const Extent &extent) {
  return llvm::join(llvm::map_range(extent,
                                    [](const Quantity &axis) {
                                      return axis.getValue()
                                                 ? std::to_string(
                                                       *axis.getValue())
                                                 : "?";
                                    }),
                    " x ");
}

std::string gpu_validation::getSubject(const Kernel &kernel) {
  return ((kernel.stage == Stage::Compute
               ? "kernel '"
               : getName(kernel.stage).str() + " shader '") +
          kernel.name + "'");
}

Finding &Judge::report(Rule rule, Location location, const Twine &message) {
  Finding &finding =
      findings.emplace_back(makeFinding(rule, location, message));
  // What a flag states has no place of its own.
  if (finding.location.file.empty())
    if (SourceLocation own = getSourceLocation(kernel.location);
        !own.file.empty())
      finding.location = own;
  return finding;
}

void Judge::noteDefaults(Location location, const Quantity &amount,
                         const Twine &subject) {
  if (amount.isDefault())
    report(Rule::SpecializationDefault, location,
           getSubject() + " has " + subject + " with the default of " +
               llvm::join(amount.getConstants(), ", ") +
               "; check other values with --spec")
        .severity = Severity::Remark;
}

/// The unit of `demand`, in the words of the device's API.
static StringRef getUnit(const Demand &demand, const Device &device) {
  static constexpr std::pair<StringLiteral, StringLiteral> webgpuUnits[] = {
      {"descriptor sets", "bind groups"},
      {"bytes of push constants", "bytes of immediate data"},
      {"sampled images", "sampled textures"},
      {"storage images", "storage textures"}};
  for (auto [vulkan, webgpu] : webgpuUnits)
    if (device.isWebGPU() && demand.unit == vulkan)
      return webgpu;
  return demand.unit;
}

Finding *Judge::check(const Demand &demand) {
  if (demands)
    demands->push_back(demand);
  const Quantity &amount = demand.amount;
  auto limit =
      static_cast<int64_t>(device.get(demand.limit, demand.axis.value_or(0)));
  StringRef unit = getUnit(demand, device);
  if (amount.getMax() <= limit) {
    if (demand.notesDefaults)
      noteDefaults(demand.location, amount,
                   Twine(amount.getMax()) + " " + unit);
    return nullptr;
  }

  bool isOver = amount.getMin() > limit;
  bool isExact = amount.getValue() && amount.getMin() != Quantity::highest;
  std::string need = "an unknown number of";
  if (isOver)
    need = demand.working + (isExact ? "" : "at least ") +
           std::to_string(amount.getMin());
  std::string where =
      demand.axis ? std::string(" along ") + "xyz"[*demand.axis] : "";
  bool isCertain = device.isCertain(demand.limit);
  std::string offer =
      isCertain ? getDeviceName() + " allows "
                : "the description of " + getDeviceName() +
                      " lacks this limit, and Vulkan guarantees only ";
  Finding &finding =
      report(demand.rule, demand.location,
             getSubject() + " needs " + need + " " + unit + where +
                 (isOver ? ", but " : ", and ") + offer + Twine(limit));
  if (StringRef name = getWebGPUName(demand.limit, demand.axis.value_or(0));
      device.isWebGPU() && !name.empty())
    finding.message += (" (" + name + ")").str();
  finding.limitName = getName(demand.limit);
  finding.unit = unit.str() + where;
  finding.axis = demand.axis;
  finding.limit = limit;
  finding.vuid = device.isWebGPU() ? "" : demand.vuid;
  if (isOver)
    finding.actual = amount.getMin();
  if (!isOver || !isCertain)
    markUndecided(finding);
  if (!isOver || amount.isDefault())
    markIfDefault(finding, amount);
  return &finding;
}

Finding *Judge::check(Rule rule, Location location, Support support,
                      const Twine &what) {
  if (support == Support::Yes)
    return nullptr;
  std::string lack =
      getDeviceName() +
      (device.isPortable() ? " does not guarantee it" : " lacks it");
  if (support == Support::Unknown)
    lack = "the description of " + getDeviceName() +
           " does not say whether it has it";
  Finding &finding =
      report(rule, location, getSubject() + " needs " + what + ", but " + lack);
  if (support == Support::Unknown)
    markUndecided(finding);
  return &finding;
}
