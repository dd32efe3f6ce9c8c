//===- PrintReference.cpp - Reference pages from tables -------------------===//

#include "Device/Profiles.h"
#include "gpu-validation/Device/Chips.h"
#include "gpu-validation/Device/Description.h"
#include "gpu-validation/Readers/MLIR/Catalog.h"
#include "gpu-validation/Report/Rules.h"
#include "gpu-validation/Report/Wording.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/raw_ostream.h"

#include <map>

using namespace llvm;
using namespace mlir::gpu_validation;

/// The cells that follow a chip's name in its row.
static std::string formatChip(const Device &chip) {
  auto formatAxes = [&](Limit limit) -> std::string {
    return formatv("{0} x {1} x {2}", chip.get(limit, 0), chip.get(limit, 1),
                   chip.get(limit, 2));
  };
  ChipLimits limits = getChipLimits(chip);
  return formatv("{0} | {1} | {2} | {3} | {4} | {5} | {6} | {7} | {8}",
                 formatAxes(Limit::maxComputeWorkGroupSize),
                 chip.get(Limit::maxComputeWorkGroupInvocations),
                 formatAxes(Limit::maxComputeWorkGroupCount),
                 chip.get(Limit::maxComputeSharedMemorySize),
                 getStaticMemoryLimit(chip), limits.stackBytes,
                 chip.getSubgroupRange().max, limits.portableClusterGroups,
                 limits.clusterGroups ? itostr(*limits.clusterGroups)
                                      : "unknown");
}

static void printChipReference(raw_ostream &os) {
  MapVector<std::string, SmallVector<StringRef>,
            std::map<std::string, unsigned>>
      rows;
  SetVector<StringRef> sources;
  for (const Profile &profile : getChips()) {
    Device chip = cantFail(Device::getProfile(profile.name));
    if (!isUnknownChip(chip))
      rows[formatChip(chip)].push_back(profile.name);
    sources.insert(profile.source);
  }
  os << "# CUDA and ROCm chips\n\n"
        "Memory is in bytes, and clusters are in workgroups. "
        "[Devices](../devices.md#cuda-and-rocm) says how the limits apply.\n\n"
        "| Chips | Workgroup size | Invocations | Group count | Workgroup "
        "memory | Of that, static | Stack | Lanes | Cluster | Cluster if the "
        "host opts in |\n|---|---|--:|---|--:|--:|--:|--:|--:|--:|\n";
  for (const auto &[cells, names] : rows)
    os << "| `" << join(names, "`, `") << "` | " << cells << " |\n";
  os << "\nThe sources are:\n\n";
  for (StringRef source : sources)
    os << "- " << source << '\n';
}

template <typename Enum>
static auto getValuesUpTo(Enum last) {
  return enum_seq_inclusive(Enum{}, last, force_iteration_on_noniterable_enum);
}

static void printGapReference(raw_ostream &os) {
  constexpr int64_t anyNumber = 64;
  Gap gap{Gap::Reason::Index, NamedObject{"NAME"}, Gap::Obstacle::Data,
          anyNumber, anyNumber};
  os << "# Gaps\n\n"
        "A gap says why a property is "
        "[unproved](../memory.md#what-stays-unproved).\n\n"
        "| `reason` | Example of its message |\n|---|---|\n";
  for (Gap::Reason reason : getValuesUpTo(Gap::Reason::HugeWorkgroup)) {
    gap.reason = reason;
    os << "| `" << getName(reason) << "` | "
       << join(split(describe(gap), itostr(anyNumber)), "N") << " |\n";
  }
  gap.reason = Gap::Reason::NotFollowed;
  os << "\n`" << getName(gap.reason) << "` has one of these causes:\n\n";
  gap.code.emplace();
  gap.code->subject = "NAME";
  gap.code->complaint = "REASON";
  for (auto cause : getValuesUpTo(program::Unread::Cause::UnknownSize)) {
    gap.code->cause = cause;
    os << "- " << describe(gap) << '\n';
  }
}

int main(int argc, char **argv) {
  const std::map<StringRef, void (*)(raw_ostream &)> printers = {
      {"chips", printChipReference},
      {"gaps", printGapReference},
      {"profiles", printProfileReference},
      {"rules", printRuleReference},
      {"supported-ops", Catalog::printReference}};
  auto found = printers.find(argc == 2 ? argv[1] : "");
  if (found == printers.end()) {
    errs() << "usage: print-reference " << join(make_first_range(printers), "|")
           << '\n';
    return 2;
  }
  found->second(outs());
  return 0;
}
