//===- Fingerprint.cpp - Knowing a finding again in a later run -----------===//

#include "gpu-validation/Report/Fingerprint.h"
#include "gpu-validation/Report/Variants.h"
#include "gpu-validation/Support/Paths.h"
#include "gpu-validation/Support/RuleTable.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using namespace mlir::gpu_validation;

std::string Fingerprinter::hash(const Finding &finding, const Result &result,
                                StringRef code) const {
  Variant variant = result.variant;
  sort(variant.defines);
  sort(variant.spec);
  bool isAboutProject = getFamily(finding.rule) == Family::Project;
  std::string key = join_items(
      '\n', getName(finding.rule),
      isAboutProject ? finding.message : getRelativePath(result.file, root),
      formatVariant(variant), result.module, result.kernel.value_or(""),
      result.device, finding.axis ? std::to_string(*finding.axis) : "",
      finding.feature, finding.vuid, code);
  return utohexstr(xxh3_64bits(key), /*LowerCase=*/true, 16);
}

std::string Fingerprinter::get(const Finding &finding,
                               const Result &result) const {
  constexpr size_t maxLineBytes = 400;
  std::string code;
  if (is_contained({Family::Structure, Family::Hazards, Family::Memory},
                   getFamily(finding.rule)) ||
      finding.rule == Rule::SubgroupSize)
    code = lines.getLine(finding.location, maxLineBytes).split("//").first;
  erase_if(code, isSpace);
  return hash(finding, result, code);
}
