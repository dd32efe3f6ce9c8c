//===- Advice.h - Choosing a workgroup size -------------------------------===//

#ifndef GPU_VALIDATION_ADVISOR_ADVICE_H
#define GPU_VALIDATION_ADVISOR_ADVICE_H

#include "gpu-validation/Advisor/Sizes.h"

namespace mlir::gpu_validation {

struct Kernel;

/// A kind of work, for advice without a kernel.
enum class OpClass : uint8_t {
  Buffer1D,
  ColorConversion,
  AlphaBlend,
  ToneMapping,
  Image2D,
  MotionEstimation,
  Convolution,
};

/// Such as "buffer-1d", in the order of the enumeration.
llvm::ArrayRef<llvm::StringRef> getOpClassNames();
std::optional<OpClass> parseOpClass(llvm::StringRef name);

/// What is known of the work. The first of `workgroupSize`, `opClass` and
/// `kernel` that is set decides; with none, the problem's shape does.
struct AdviceRequest {
  /// A size to give estimates for, in place of choosing one.
  std::optional<WorkgroupSize> workgroupSize;
  std::optional<OpClass> opClass;
  const Kernel *kernel = nullptr;
  /// The invocations needed. A kernel's launches supply the default.
  std::optional<Size> problemSize;
};

/// A workgroup size and what follows from it. With several devices, each figure
/// rests on the tightest of their limits.
struct Advice {
  WorkgroupSize workgroupSize;
  /// Whether the size passes the checks that depend on it. A chosen size fails
  /// only where the kernel leaves none that passes.
  bool fits = true;
  /// Why it was chosen. Lower case, no full stop.
  std::string reason;

  /// Invocations over the most that the device allows, capped at 1.
  double invocationShare = 0;
  /// The part of the lanes of the workgroup's subgroups that have an
  /// invocation.
  double laneShare = 0;
  /// How many workgroups fit in `maxComputeSharedMemorySize`, if the kernel
  /// uses a known amount of workgroup memory.
  std::optional<uint64_t> workgroupsByMemory;

  /// The rest is set where the problem size is known.
  std::optional<Size> problemSize;
  std::optional<DispatchSize> groups;
  /// Set where `groups` is over a limit and a fold mends that.
  std::optional<DispatchSize> foldedGroups;
  /// All that `groups` launches. It saturates.
  std::optional<uint64_t> totalInvocations;
  /// The part of the launched invocations that lies inside the problem.
  std::optional<double> usefulShare;
};

/// One workgroup size for all of `devices`, of which there is at least one.
Advice advise(const AdviceRequest &request, llvm::ArrayRef<Device> devices);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_ADVISOR_ADVICE_H
