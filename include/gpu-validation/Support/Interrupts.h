//===- Interrupts.h - Tidying up before a signal ends the process ---------===//

#ifndef GPU_VALIDATION_SUPPORT_INTERRUPTS_H
#define GPU_VALIDATION_SUPPORT_INTERRUPTS_H

namespace mlir::gpu_validation {

/// Holds back SIGINT, SIGTERM, SIGHUP and SIGQUIT while there is something to
/// tidy up. When the last such object of any thread goes, a signal that came
/// meanwhile takes its usual course. A signal that is ignored stays so.
class InterruptHold {
public:
  InterruptHold();
  InterruptHold(const InterruptHold &) = delete;
  InterruptHold &operator=(const InterruptHold &) = delete;
  /// If a signal is held, this waits for the other threads to tidy up.
  ~InterruptHold();

  /// The signal that is held, or zero. Long work should then be given up.
  int getSignal() const;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_SUPPORT_INTERRUPTS_H
