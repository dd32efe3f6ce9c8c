//===- Proofs.cpp - What is proved over launches and subgroup sizes -------===//

#include "Judge.h"
#include "gpu-validation/Device/Chips.h"
#include "gpu-validation/Kernel/Behaviour.h"
#include "llvm/ADT/SmallSet.h"

#include <set>

using namespace mlir::gpu_validation;
using namespace mlir;

static std::optional<uint64_t> getLargestBuffer(const Device &device) {
  if (isChip(device) || !device.isCertain(Limit::maxStorageBufferRange))
    return std::nullopt;
  return device.get(Limit::maxStorageBufferRange);
}

std::optional<uint64_t> gpu_validation::getLargest(const Formula &number,
                                                   const Device &device) {
  using Kind = Formula::Kind;
  if (number.getKind() == Kind::Number && number.getNumber() >= 0)
    return number.getNumber();
  if (number.getKind() == Kind::Groups &&
      device.isCertain(Limit::maxComputeWorkGroupCount))
    return device.get(Limit::maxComputeWorkGroupCount, number.getNumber());
  if (number.getKind() == Kind::Bytes)
    return getLargestBuffer(device);
  if (number.getKind() != Kind::Add && number.getKind() != Kind::Multiply)
    return std::nullopt;
  std::optional<uint64_t> left = getLargest(number.getOperands()[0], device);
  std::optional<uint64_t> right = getLargest(number.getOperands()[1], device);
  if (!left || !right)
    return std::nullopt;
  return number.getKind() == Kind::Add
             ? llvm::SaturatingAdd(*left, *right)
             : llvm::SaturatingMultiply(*left, *right);
}

static bool followsFromLimits(const Formula &claim, const Device &device) {
  ArrayRef<Formula> operands = claim.getOperands();
  if (claim.getKind() == Formula::Kind::Or)
    return llvm::any_of(operands, [&](const Formula &way) {
      return followsFromLimits(way, device);
    });
  if (claim.getKind() != Formula::Kind::AtMost ||
      operands[1].getKind() != Formula::Kind::Number)
    return false;
  std::optional<uint64_t> largest = getLargest(operands[0], device);
  return largest && operands[1].getNumber() >= 0 &&
         *largest <= uint64_t(operands[1].getNumber());
}

/// The bytes that a binding has at least for each unit of `term`, which is zero
/// unless `term` measures a binding. Memory behind a device address is none.
static int64_t getBytesPerUnit(const Formula &term, const Kernel &kernel) {
  const program::Program &program = kernel.behaviour->program;
  if (term.getKind() == Formula::Kind::Bytes)
    return llvm::none_of(program.objects, [&](const program::Object &object) {
      return object.address && object.name == term.getNames().front();
    });
  for (const program::HostValue &value : program.hostValues)
    for (const Argument &argument : kernel.arguments)
      if (value.isMemrefLength() && argument.kind == Argument::Kind::Buffer &&
          argument.index == value.argument &&
          term == Formula::getTerm(Formula::Kind::Value, {value.uniqueName}))
        return argument.elementBytes;
  return 0;
}

static std::optional<int64_t> findValue(const Witness &problem,
                                        const Formula &term) {
  for (const auto &[named, number] : problem.values)
    if (named == term)
      return number;
  return std::nullopt;
}

/// Whether the values that `problem` names are enough to make `claim` false.
static bool rulesOut(const Witness &problem, const Formula &claim) {
  bool namesAll = true;
  std::optional<llvm::DynamicAPInt> holds =
      claim.evaluate([&](const Formula &term) {
        std::optional<int64_t> number = findValue(problem, term);
        namesAll &= number.has_value();
        return llvm::DynamicAPInt(number.value_or(1));
      });
  return namesAll && holds == llvm::DynamicAPInt(0);
}

bool gpu_validation::needsTooManyBytes(const Formula &claim,
                                       const Kernel &kernel,
                                       const Device &device,
                                       const Witness &problem) {
  if (claim.getKind() == Formula::Kind::And)
    return llvm::any_of(claim.getOperands(), [&](const Formula &part) {
      return needsTooManyBytes(part, kernel, device, problem);
    });
  if (claim.getKind() == Formula::Kind::Or)
    return llvm::all_of(claim.getOperands(), [&](const Formula &way) {
      return rulesOut(problem, way) ||
             needsTooManyBytes(way, kernel, device, problem);
    });
  std::optional<uint64_t> largest = getLargestBuffer(device);
  if (claim.getKind() != Formula::Kind::AtLeast || !largest)
    return false;
  ArrayRef<Formula> sides = claim.getOperands();
  std::optional<llvm::DynamicAPInt> units =
      sides[1].evaluate([&](const Formula &term) {
        return llvm::DynamicAPInt(findValue(problem, term).value_or(1));
      });
  return units &&
         *units * getBytesPerUnit(sides[0], kernel) > int64_t(*largest);
}

void gpu_validation::applyDeviceLimits(SizedProofs &proofs,
                                       const Kernel &kernel,
                                       const Device &device) {
  for (const Caveat &condition : proofs.conditions) {
    if (!needsTooManyBytes(*condition.formula, kernel, device))
      continue;
    proofs.proofs.weaken(condition.property, Proof::Unproved);
    Caveat &gap = proofs.gaps.emplace_back(condition);
    gap.formula.reset();
    gap.gap = Gap{Gap::Reason::NoFairCondition};
  }
  llvm::erase_if(proofs.conditions, [&](Caveat &condition) {
    std::vector<Formula> claims = {*condition.formula};
    if (condition.formula->getKind() == Formula::Kind::And)
      claims = condition.formula->getOperands();
    llvm::erase_if(claims, [&](const Formula &claim) {
      return followsFromLimits(claim, device);
    });
    if (claims.empty())
      return true;
    condition.formula = Formula::get(Formula::Kind::And, std::move(claims));
    return false;
  });
  updateConditionalProofs(proofs.proofs, proofs.conditions);
}

void gpu_validation::updateConditionalProofs(Proofs &proofs,
                                             ArrayRef<Caveat> conditions) {
  Proofs before = std::exchange(proofs, {});
  for (Property property : allProperties)
    if (before[property] != Proof::Conditional)
      proofs.weaken(property, before[property]);
  for (const Caveat &condition : conditions)
    proofs.weaken(condition.property, Proof::Conditional);
}

static void addNew(std::vector<Caveat> &caveats, const Caveat &caveat) {
  if (llvm::none_of(caveats, [&](const Caveat &known) {
        return known.property == caveat.property && known.hasSameCause(caveat);
      }))
    caveats.push_back(caveat);
}

/// A host keeps all conditions together, so one that several properties need is
/// listed once. A property that would then have none keeps all of its own.
static void listEachOnce(std::vector<Caveat> &conditions) {
  std::set<Formula> seen;
  llvm::SmallSet<Property, 6> hasOwn;
  SmallVector<bool> isRepeat;
  for (const Caveat &condition : conditions) {
    isRepeat.push_back(!seen.insert(*condition.formula).second);
    if (!isRepeat.back())
      hasOwn.insert(condition.property);
  }
  for (auto [condition, repeats] :
       llvm::zip_equal(std::exchange(conditions, {}), isRepeat))
    if (!repeats || !hasOwn.contains(condition.property))
      conditions.push_back(std::move(condition));
}

void gpu_validation::mergeProofs(ArrayRef<SizedProofs> all,
                                 const SourceLocation &kernel, Result &result) {
  Proofs &merged = result.proofs.emplace();
  std::map<std::pair<Property, unsigned>, uint32_t> violations;
  for (const SizedProofs &each : all) {
    uint32_t sizes = each.sizes & result.subgroupSizes;
    if (sizes == 0)
      continue;
    for (Property property : allProperties) {
      merged.weaken(property, std::min(each.proofs[property], Proof::Unproved));
      if (each.proofs[property] == Proof::Violated)
        violations[{property, each.launch}] |= sizes;
    }
    for (const Caveat &condition : each.conditions)
      addNew(result.conditions, condition);
    for (const Caveat &gap : each.gaps)
      addNew(result.gaps, gap);
  }
  for (auto [key, sizes] : violations) {
    Gap gap = {Gap::Reason::FaultAtSomeSizes};
    gap.number = sizes;
    if (sizes == result.subgroupSizes)
      merged.weaken(key.first, Proof::Violated);
    else
      addNew(result.gaps, {key.first, {}, kernel, {}, gap});
  }
  llvm::erase_if(result.conditions, [&](const Caveat &condition) {
    return merged[condition.property] != Proof::Conditional;
  });
  listEachOnce(result.conditions);
  // Whatever is unproved has a gap, so that `--prove` never passes it.
  for (Property property : allProperties)
    if (merged[property] == Proof::Unproved &&
        llvm::none_of(result.gaps, [&](const Caveat &gap) {
          return gap.property == property;
        }))
      result.gaps.push_back(
          {property, {}, kernel, {}, Gap{Gap::Reason::OpenWarning}});
}

void gpu_validation::reportCaveats(Result &result) {
  std::vector<Finding> findings;
  for (const Caveat &caveat :
       llvm::concat<Caveat>(result.conditions, result.gaps)) {
    auto same = llvm::find_if(findings, [&](const Finding &finding) {
      return finding.caveats.front().hasSameCause(caveat);
    });
    if (same == findings.end()) {
      same = findings.insert(same, {Rule::Unproved});
      same->location = caveat.location;
      same->setCertainty(caveat.gap ? Certainty::Possible
                                    : Certainty::Noteworthy);
    }
    same->caveats.push_back(caveat);
  }
  llvm::move(findings, std::back_inserter(result.findings));
}
