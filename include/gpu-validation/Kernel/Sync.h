//===- Sync.h - Accesses that take time, and barriers that count ----------===//
//
// An asynchronous access starts at its node and completes at a later `Sync`. A
// barrier that counts has an identity and a phase, and a phase ends when enough
// invocations have arrived (PTX, "Asynchronous copy", "mbarrier" and "bar").
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_KERNEL_SYNC_H
#define GPU_VALIDATION_KERNEL_SYNC_H

#include "gpu-validation/Kernel/Node.h"

namespace mlir::gpu_validation::program {

/// Where an invocation keeps an access until it is complete. Until then the
/// access may happen at any time, even after the invocation's later accesses.
enum class Queue : uint8_t {
  /// The access is complete at once.
  None,
  /// Both sides of a `cp.async`.
  Copies,
  /// The two sides of a bulk copy out of workgroup memory.
  BulkReads,
  BulkWrites,
  /// What a `wgmma` reads.
  Products,
  /// AMD's loads into workgroup memory. Each is a group of its own.
  Loads,
  /// Both sides of a bulk copy into workgroup memory, until its `Deliver`.
  Deliveries,
};
constexpr unsigned queueCount = unsigned(Queue::Deliveries) + 1;

/// Its node has two operands: which barrier is meant, and a number. The
/// comments say what the number is.
struct Sync {
  enum class Kind : uint8_t {
    // These concern only the invocation that runs them, and no barrier.
    /// Closes a group of all that `queue` holds outside one. It may be empty.
    Commit,
    /// Completes all groups of `queue` but the newest. How many those are.
    Await,
    /// Orders its earlier accesses before later ones that `usesAsyncProxy`.
    ProxyFence,

    // The barrier is an id, and is used by whole subgroups. The number counts
    // the invocations that end a phase.
    /// Releases, and does not wait.
    Signal,
    /// Releases, waits for the phase to end, and acquires.
    Meet,

    // The barrier is an mbarrier, at an offset in bytes into `object`. A phase
    // ends when it lacks neither arrivals nor bytes.
    /// Starts phase 0. The arrivals that each phase needs.
    Initialize,
    /// How many arrivals it counts for.
    Arrive,
    /// The bytes that the phase must also wait for.
    Expect,
    /// All that `queue` holds is complete when the phase ends. The bytes that
    /// this brings.
    Deliver,
    /// All that `queue` holds is complete when the phase ends. The arrivals
    /// that this counts for, which release nothing else.
    Track,
    /// Waits until the current phase does not have this parity, and acquires.
    Wait,
  };
  Kind kind;
  Queue queue = Queue::None;
  ObjectId object = 0;
  /// An `Arrive` hands its earlier accesses to those who wait for the phase.
  bool releases = true;
  /// If this is false, no document promises that an `Await` completes anything,
  /// or that an `Arrive` releases. It then serves no proof, but excuses a race.
  bool isPromised = true;
  /// A `ProxyFence` may be for workgroup memory alone.
  bool fencesBuffers = false;

  /// Whether it is a `ProxyFence` for a buffer, or else for workgroup memory.
  bool fences(bool isBuffer) const {
    return kind == Kind::ProxyFence && (fencesBuffers || !isBuffer);
  }

  bool usesBarrier() const { return kind >= Kind::Signal; }
  bool usesMemory() const { return kind >= Kind::Initialize; }
  bool waits() const { return kind == Kind::Meet || kind == Kind::Wait; }
};

} // namespace mlir::gpu_validation::program

#endif // GPU_VALIDATION_KERNEL_SYNC_H
