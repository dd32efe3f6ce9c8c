//===- MatrixChecks.cpp - Shapes of cooperative matrices ------------------===//

#include "Judge.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::gpu_validation;

static bool matchesType(StringRef used, StringRef offered) {
  bool isSignless = used.starts_with("i");
  return used.empty() || used == offered ||
         (isSignless && used == offered.drop_front());
}

static bool matches(const MatrixShape &used, const MatrixShape &offered) {
  auto matchesSize = [](uint32_t size, uint32_t other) {
    return size == 0 || size == other;
  };
  // A lone accumulator may serve as either C or the result.
  bool accumulates =
      matchesType(used.c, offered.c) ||
      (used.result.empty() && matchesType(used.c, offered.result));
  return matchesSize(used.m, offered.m) && matchesSize(used.n, offered.n) &&
         matchesSize(used.k, offered.k) && matchesType(used.a, offered.a) &&
         matchesType(used.b, offered.b) && accumulates &&
         matchesType(used.result, offered.result);
}

/// As the `cooperativeMatrixShapes` field spells it, with "*" for what is open.
static std::string formatShape(const MatrixShape &shape) {
  auto size = [](uint32_t value) {
    return value ? std::to_string(value) : "*";
  };
  std::string text = size(shape.m) + "x" + size(shape.n) + "x" + size(shape.k);
  for (const std::string &type : {shape.a, shape.b, shape.c, shape.result})
    text += ":" + (type.empty() ? "*" : type);
  return text;
}

void gpu_validation::checkMatrices(Judge &judge) {
  ArrayRef<MatrixShape> offered = judge.device.getMatrixShapes();
  if (judge.device.supports(Feature::cooperativeMatrix) == Support::No)
    return;
  // A product speaks for the types of its operands.
  const std::vector<MatrixUse> &uses = judge.kernel.needs.matrices;
  auto isCovered = [&](const MatrixUse &use) {
    return use.shape.result.empty() &&
           llvm::any_of(uses, [&](const MatrixUse &other) {
             return !other.shape.result.empty() &&
                    matches(use.shape, other.shape);
           });
  };

  llvm::StringSet<> seen;
  for (const MatrixUse &use : uses) {
    std::string shape = formatShape(use.shape);
    if (!seen.insert(shape).second || isCovered(use))
      continue;
    bool isListed = !offered.empty() && !use.workgroupScope;
    if (isListed && llvm::any_of(offered, [&](const MatrixShape &candidate) {
          return matches(use.shape, candidate);
        }))
      continue;
    std::string offer = " lists no shapes for it; state those of subgroup "
                        "scope with --set=cooperativeMatrixShapes=...";
    if (isListed)
      offer = " has only " +
              llvm::join(llvm::map_range(offered, formatShape), ", ");
    Finding &finding = judge.report(
        Rule::CooperativeMatrixShape, use.location,
        judge.getSubject() + " needs the cooperative matrix shape " + shape +
            ", but " + judge.getDeviceName() + offer);
    finding.vuid = use.shape.result.empty()
                       ? "VUID-RuntimeSpirv-OpTypeCooperativeMatrixKHR-10163"
                       : "VUID-RuntimeSpirv-OpCooperativeMatrixMulAddKHR-10060";
    if (!isListed)
      markUndecided(finding);
    markIfDefault(finding, Quantity::byDefault(0, use.constants));
  }
}
