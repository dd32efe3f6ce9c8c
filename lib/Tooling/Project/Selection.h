//===- Selection.h - The files that named inputs stand for ----------------===//

#ifndef GPU_VALIDATION_LIB_TOOLING_PROJECT_SELECTION_H
#define GPU_VALIDATION_LIB_TOOLING_PROJECT_SELECTION_H

#include "ProjectFile.h"
#include "gpu-validation/Tooling/Plan.h"

namespace mlir::gpu_validation {

/// Leaves in `files`, which has a list for each entry of `project`, those that
/// `request` selects with its `inputs`. Leaves in `inputs` those that are to be
/// checked apart from any entry.
void selectFiles(const Request &request, const ProjectFile &project,
                 MutableArrayRef<std::vector<std::string>> files,
                 std::vector<std::string> &inputs);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_TOOLING_PROJECT_SELECTION_H
