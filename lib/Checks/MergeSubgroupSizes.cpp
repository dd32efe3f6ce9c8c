//===- MergeSubgroupSizes.cpp - One result for all subgroup sizes ---------===//

#include "Judge.h"

#include <map>

using namespace mlir;
using namespace mlir::gpu_validation;

static void mergeProofsOf(ArrayRef<std::pair<uint32_t, Result>> results,
                          const SourceLocation &kernel, Result &merged) {
  merged.proofs.emplace();
  merged.conditions.clear();
  merged.gaps.clear();
  SmallVector<std::pair<uint32_t, Proofs>> bySize;
  for (const auto &[size, result] : results) {
    bySize.emplace_back(size, result.proofs.value_or(Proofs()));
    llvm::append_range(merged.conditions, result.conditions);
    llvm::append_range(merged.gaps, result.gaps);
  }
  mergeProofs(bySize, kernel, merged);
}

Result gpu_validation::mergeSubgroupSizes(
    ArrayRef<std::pair<uint32_t, Result>> everySize, uint32_t unasked,
    const Device &device, const SourceLocation &kernel, CheckOptions options) {
  // The results hold only the wanted family, but any family may pass only at a
  // size that the host must require.
  options.family.reset();
  auto getKey = [](const Finding &finding) {
    const SourceLocation &at = finding.location;
    return std::tuple(finding.rule, finding.severity, finding.axis,
                      finding.feature, at.file, at.line, at.column, at.name);
  };
  std::map<decltype(getKey(std::declval<Finding>())), uint32_t> sizesOf;
  std::vector<std::pair<uint32_t, Result>> results;
  uint32_t all = 0, passing = 0;
  for (const auto &[size, result] : everySize) {
    passing |= result.verdict == Verdict::Pass ? size : 0;
    if ((size & unasked) == 0)
      continue;
    all |= size;
    results.emplace_back(size, result);
    for (const Finding &finding : result.findings)
      sizesOf[getKey(finding)] |= size;
  }

  if (passing != 0 && (all & ~passing) != 0 && canChooseSubgroupSize(device)) {
    uint32_t size = llvm::bit_floor(passing);
    Result chosen = llvm::find_if(everySize, [&](const auto &entry) {
                      return entry.first == size;
                    })->second;
    chosen.requiredSubgroupSize = size;
    chosen.findings.push_back({Rule::SubgroupSize, Severity::Remark, false,
                               "the host must require " +
                                   formatSubgroupSizes(size) + " for kernel '" +
                                   chosen.kernel.value_or("") + "', as '" +
                                   chosen.device + "' allows",
                               kernel});
    if (options.prove)
      reportCaveats(chosen);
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
  if (merged.proofs)
    mergeProofsOf(results, kernel, merged);
  if (options.prove)
    reportCaveats(merged);
  conclude(merged, options);
  return merged;
}
