//===- PrivateMemoryChecks.cpp - The variables of one invocation ----------===//
//
// Neither API lets a host query a limit on private memory, so no description of
// a device holds one.
//
//===----------------------------------------------------------------------===//

#include "Judge.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::gpu_validation;

/// What WGSL guarantees for the variables at module scope that a shader uses,
/// and again for those of each function (WGSL specification, "Limits").
static constexpr int64_t webgpuBytes = 8192;
/// The most that every Vulkan driver we measured takes. docs/devices.md gives
/// the method.
static constexpr int64_t measuredBytes = 15856;

using Variables = SmallVector<const PrivateVariable *>;

/// Reports `variables` if they are or may be over `limit` together. `scope`
/// says where they are declared, and `offer` where the limit comes from.
static Finding *checkTotal(Judge &judge, Variables variables, int64_t limit,
                           const Twine &scope, const Twine &offer) {
  constexpr size_t maxNotes = 10;
  Quantity total = 0;
  for (const PrivateVariable *variable : variables)
    total = total + variable->bytes;
  if (total.getMax() <= limit)
    return nullptr;

  bool isOver = total.getMin() > limit;
  std::string need = "an unknown number of";
  if (isOver)
    need =
        (total.value && total.value != Quantity::highest ? "" : "at least ") +
        std::to_string(total.getMin());
  Finding &finding = judge.report(
      Rule::PrivateMemory, judge.kernel.location,
      judge.getSubject() + " needs " + need + " bytes of private memory " +
          scope + (isOver ? ", but " : ", and ") + offer + " " + Twine(limit));
  finding.limit = limit;
  if (isOver)
    finding.actual = total.getMin();
  else
    markUndecided(finding);
  if (!isOver || total.isDefault())
    markIfDefault(finding, total);

  llvm::sort(variables, [](auto *a, auto *b) {
    return std::pair(-a->bytes.getMax(), a) < std::pair(-b->bytes.getMax(), b);
  });
  for (const PrivateVariable *variable :
       ArrayRef(variables).take_front(maxNotes))
    if (variable->bytes.getMax() >= total.getMin() / 10)
      noteAllocation(finding, variable->location, variable->name,
                     variable->bytes);
  return &finding;
}

void gpu_validation::checkPrivateMemory(Judge &judge) {
  ArrayRef<PrivateVariable> all = judge.kernel.needs.privateVariables;
  if (!judge.device.isWebGPU()) {
    // Drivers inline every call, so the variables of all functions add up.
    if (Finding *finding = checkTotal(
            judge, Variables(llvm::make_pointer_range(all)), measuredBytes,
            "for each invocation", "some drivers fail above"))
      markUndecided(*finding);
    return;
  }
  llvm::MapVector<StringRef, Variables> scopes;
  for (const PrivateVariable &variable : all)
    scopes[variable.function].push_back(&variable);
  for (const auto &[function, variables] : scopes)
    checkTotal(judge, variables, webgpuBytes,
               function.empty() ? "at module scope"
                                : "in function '" + function.str() + "'",
               judge.getDeviceName() + " guarantees only");
}
