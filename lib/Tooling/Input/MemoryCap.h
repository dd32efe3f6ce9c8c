//===- MemoryCap.h - A passing limit on the process's memory --------------===//

#ifndef GPU_VALIDATION_LIB_TOOLING_INPUT_MEMORYCAP_H
#define GPU_VALIDATION_LIB_TOOLING_INPUT_MEMORYCAP_H

#include <cstddef>
#include <new>
#include <optional>
#include <sys/resource.h>

namespace mlir::gpu_validation {

/// While it lives, the process aborts without a message if its data grows by
/// more than `extraBytes`. The limit is the whole process's, so none is set
/// where another thread could run into it.
class MemoryCap {
public:
  explicit MemoryCap(size_t extraBytes);
  MemoryCap(const MemoryCap &) = delete;
  MemoryCap &operator=(const MemoryCap &) = delete;
  ~MemoryCap();

private:
  /// Set if the limit was lowered.
  std::optional<rlimit> oldLimit;
  std::new_handler oldHandler = nullptr;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_TOOLING_INPUT_MEMORYCAP_H
