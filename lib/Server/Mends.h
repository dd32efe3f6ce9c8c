//===- Mends.h - Barriers that mend races ---------------------------------===//

#ifndef GPU_VALIDATION_LIB_SERVER_MENDS_H
#define GPU_VALIDATION_LIB_SERVER_MENDS_H

#include "Analysis.h"

namespace mlir::gpu_validation::server {

struct Mend {
  /// The position of the race that it mends.
  size_t race = 0;
  std::string title;
  /// Each is an offset into the file, and what goes there.
  std::map<size_t, std::string> insertions = {};
};

/// For each of the `races` that the task's document has, the barriers that mend
/// it, if some in the file of that race do. Each edited text has been checked:
/// it lacks the race, and has no fault that is new.
std::vector<Mend> findMends(const Task &task, ArrayRef<Problem> races);

} // namespace mlir::gpu_validation::server

#endif // GPU_VALIDATION_LIB_SERVER_MENDS_H
