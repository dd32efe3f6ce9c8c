//===- ProgressLine.cpp - How far a long run is ---------------------------===//

#include "ProgressLine.h"

#include <utility>

using namespace mlir::gpu_validation;
using namespace std::chrono_literals;

ProgressLine::ProgressLine(llvm::raw_ostream &os)
    : os(os), nextUpdate(std::chrono::steady_clock::now() + 1s) {}

void ProgressLine::show(llvm::StringRef verb, size_t done, size_t total,
                        llvm::StringRef noun) {
  std::scoped_lock guard(lock);
  auto now = std::chrono::steady_clock::now();
  if (now < nextUpdate || !os.is_displayed())
    return;
  nextUpdate = now + 100ms;
  clear();
  isShown = true;
  (os << verb << ' ' << done << " of " << total << ' ' << noun).flush();
}

void ProgressLine::clear() {
  constexpr unsigned width = 48;
  if (std::exchange(isShown, false))
    (os << '\r').indent(width) << '\r';
}
