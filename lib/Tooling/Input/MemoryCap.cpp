//===- MemoryCap.cpp - A passing limit on the process's memory ------------===//

#include "MemoryCap.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/MemoryBuffer.h"

#include <cstdlib>

using namespace mlir::gpu_validation;

/// The number that follows `key` in the text of /proc/self/status, or zero.
static uint64_t findNumber(llvm::StringRef status, llvm::StringRef key) {
  uint64_t number = 0;
  return status.split(key).second.ltrim().consumeInteger(10, number) ? 0
                                                                     : number;
}

MemoryCap::MemoryCap(size_t extraBytes) {
  auto file = llvm::MemoryBuffer::getFileAsStream("/proc/self/status");
  llvm::StringRef status = file ? (*file)->getBuffer() : "";
  rlimit limit = {};
  if (findNumber(status, "\nThreads:") != 1 ||
      getrlimit(RLIMIT_DATA, &limit) != 0)
    return;
  oldLimit = limit;
  uint64_t usedBytes = 1024 * findNumber(status, "\nVmData:");
  limit.rlim_cur = std::min<rlim_t>(limit.rlim_cur, usedBytes + extraBytes);
  setrlimit(RLIMIT_DATA, &limit);
  oldHandler = std::set_new_handler([] { std::abort(); });
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { std::abort(); });
}

MemoryCap::~MemoryCap() {
  if (!oldLimit)
    return;
  llvm::remove_bad_alloc_error_handler();
  std::set_new_handler(oldHandler);
  setrlimit(RLIMIT_DATA, &*oldLimit);
}
