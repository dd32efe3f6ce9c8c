//===- Flight.h - When an asynchronous access is complete -----------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_TIME_FLIGHT_H
#define GPU_VALIDATION_LIB_ENGINE_TIME_FLIGHT_H

#include "gpu-validation/Kernel/Program.h"
#include "llvm/ADT/STLExtras.h"

namespace mlir::gpu_validation::engine {

/// What may be taken to order two accesses.
enum class Trust : uint8_t {
  /// What a document promises. A proof uses no more.
  Promises,
  /// Also whatever real hardware may do. An error must stand in spite of it.
  Hardware,
};

/// `barrier` with all that hardware may do for `space` at it.
inline program::Barrier trustHardware(program::Barrier barrier,
                                      program::Space space) {
  if (barrier.mayOrder.contains(space)) {
    barrier.orders = barrier.mayOrder;
    barrier.releases = barrier.acquires = true;
    barrier.visibleTo = std::max(barrier.visibleTo, barrier.waitsFor);
  }
  return barrier;
}

/// Follows an access through the later steps of its own invocation.
class Flight {
public:
  Flight(program::Queue queue, Trust trust) : queue(queue), trust(trust) {}

  /// Returns whether the access is complete after `step`. To leave a step out
  /// can only delay that.
  bool pass(const program::Sync &step, int64_t number) {
    if (step.queue != queue)
      return false;
    groups += step.kind == program::Sync::Kind::Commit;
    if (step.kind != program::Sync::Kind::Await)
      return false;
    if (trust == Trust::Promises)
      return step.isPromised && number >= 0 && groups > number;
    // AMD's counter also counts plain loads, which push older ones out.
    return groups > number || queue == program::Queue::Loads;
  }

private:
  program::Queue queue;
  Trust trust;
  /// The access's own group, and those that are newer.
  int64_t groups = 0;
};

/// Whether a proxy fence must lie between the two (PTX, "Async proxy"). No
/// document settles whether a plain read needs one, and NVIDIA's own pipelines
/// have none there.
inline bool needsProxyFence(const program::Access &earlier,
                            const program::Access &later) {
  return earlier.writes() && !earlier.usesAsyncProxy && later.usesAsyncProxy;
}

/// A barrier that counts can order two accesses against the order in which the
/// program has them, as when the consumer's branch comes first.
inline bool hasCountingBarriers(const program::Program &program) {
  return llvm::any_of(program.syncs, std::mem_fn(&program::Sync::usesBarrier));
}

/// Whether the order of two accesses may depend on more than plain barriers.
inline bool isTimed(const program::Program &program) {
  return hasCountingBarriers(program) ||
         llvm::any_of(program.accesses, [](const program::Access &access) {
           return access.isAsynchronous() || access.usesAsyncProxy;
         });
}

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_TIME_FLIGHT_H
