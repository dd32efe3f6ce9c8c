//===- Ordering.h - The order that barriers give to one space -------------===//
//
// An access is ordered before another invocation's if its own invocation then
// releases the space, both meet at a barrier, and the other acquires the space
// (Vulkan, "Synchronizes-With"). Times count the barriers that have run.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_REFUTE_MACHINE_ORDERING_H
#define GPU_VALIDATION_LIB_ENGINE_REFUTE_MACHINE_ORDERING_H

#include "Value.h"
#include "llvm/ADT/IntrusiveRefCntPtr.h"

namespace mlir::gpu_validation::engine::machine {

/// The order within one workgroup, among invocations that `scope` covers.
class Ordering {
public:
  Ordering(Space space, Scope scope, unsigned laneCount)
      : space(space), scope(scope), lanes(laneCount), arrived(laneCount) {}

  /// Runs a barrier or a fence. The accesses before it have earlier times.
  void pass(const program::Barrier &barrier, llvm::ArrayRef<unsigned> active,
            uint32_t time);

  /// Whether what `earlier` did at `time` comes before what `later` does now.
  bool isOrdered(unsigned earlier, uint32_t time, unsigned later) const {
    const Meeting *known = lanes[later].acquired.get();
    return known && time < known->released[earlier];
  }
  /// All that was done before this time comes before all that is still to come.
  uint32_t getSettledTime() const { return settled; }

private:
  /// When each invocation had last released the space, as a barrier found it.
  struct Meeting : llvm::RefCountedBase<Meeting> {
    std::vector<uint32_t> released;
  };
  struct Lane {
    uint32_t released = 0;
    /// A fence has released and acquired, which serves the next barrier too, as
    /// in GLSL's `memoryBarrierBuffer(); barrier();`.
    bool isFenced = false;
    llvm::IntrusiveRefCntPtr<Meeting> latest, acquired;
  };

  Space space;
  Scope scope;
  std::vector<Lane> lanes;
  std::vector<uint32_t> arrived;
  uint32_t settled = 0;
};

} // namespace mlir::gpu_validation::engine::machine

#endif // GPU_VALIDATION_LIB_ENGINE_REFUTE_MACHINE_ORDERING_H
