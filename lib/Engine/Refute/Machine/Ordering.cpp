//===- Ordering.cpp - Releasing, meeting and acquiring --------------------===//

#include "Ordering.h"
#include "llvm/ADT/STLExtras.h"

namespace mlir::gpu_validation::engine::machine {

void Ordering::pass(const program::Barrier &barrier,
                    llvm::ArrayRef<unsigned> active, uint32_t time) {
  using Half = program::Barrier::Half;
  bool covers = barrier.orders.contains(space) && barrier.visibleTo >= scope;
  bool releases = covers && barrier.releases;
  bool acquires = covers && barrier.acquires;
  bool meets = barrier.waitsFor >= scope;
  for (unsigned lane : active) {
    if (releases)
      lanes[lane].released = time;
    if (meets && barrier.half != Half::Wait)
      arrived[lane] = lanes[lane].released;
  }

  llvm::IntrusiveRefCntPtr<Meeting> meeting;
  if (meets && barrier.half != Half::Arrival) {
    meeting = llvm::makeIntrusiveRefCnt<Meeting>();
    meeting->released = arrived;
  }
  size_t informed = 0;
  for (unsigned lane : active) {
    Lane &state = lanes[lane];
    if (meeting)
      state.latest = meeting;
    if (acquires || (meeting && state.isFenced)) {
      state.acquired = state.latest;
      ++informed;
    }
    state.isFenced = !meeting && (state.isFenced || (releases && acquires));
  }
  if (meeting && informed == lanes.size())
    settled = *llvm::min_element(arrived);
}

} // namespace mlir::gpu_validation::engine::machine
