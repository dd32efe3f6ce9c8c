//===- Interrupts.cpp - Tidying up before a signal ends the process -------===//

#include "gpu-validation/Support/Interrupts.h"
#include "llvm/ADT/STLExtras.h"

#include <atomic>
#include <condition_variable>
#include <csignal>
#include <mutex>

using namespace mlir::gpu_validation;

static constexpr int interrupts[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

/// These two are all that the handler touches.
static std::atomic<int> heldSignal;
static std::atomic<bool> isHolding;

static thread_local unsigned holdsOfThread;
/// It guards the three variables that follow it.
static std::mutex holdMutex;
static std::condition_variable holdEnded;
static unsigned holdingThreads;
static struct sigaction usualActions[std::size(interrupts)];

static void raiseHeldSignal() {
  if (int signal = heldSignal.exchange(0))
    std::raise(signal);
}

static void holdSignal(int signal) {
  heldSignal = signal;
  // Another thread may have ended the last hold since the signal came.
  if (!isHolding)
    raiseHeldSignal();
}

InterruptHold::InterruptHold() {
  if (holdsOfThread++ != 0)
    return;
  std::scoped_lock lock(holdMutex);
  if (holdingThreads++ != 0)
    return;
  isHolding = true;
  struct sigaction holding = {};
  holding.sa_handler = holdSignal;
  holding.sa_flags = SA_RESTART;
  for (auto [signal, usual] : llvm::zip_equal(interrupts, usualActions))
    if (sigaction(signal, nullptr, &usual) == 0 && usual.sa_handler != SIG_IGN)
      sigaction(signal, &holding, nullptr);
}

InterruptHold::~InterruptHold() {
  if (--holdsOfThread != 0)
    return;
  std::unique_lock lock(holdMutex);
  if (--holdingThreads != 0) {
    holdEnded.wait(lock, [] { return heldSignal == 0; });
    return;
  }
  for (auto [signal, usual] : llvm::zip_equal(interrupts, usualActions))
    sigaction(signal, &usual, nullptr);
  isHolding = false;
  raiseHeldSignal();
  // The program's own handler may let it live.
  holdEnded.notify_all();
}

int InterruptHold::getSignal() const { return heldSignal; }
