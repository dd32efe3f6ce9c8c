//===- Number.h - Sizes that may rest on defaults -------------------------===//

#ifndef GPU_VALIDATION_LIB_IMPORT_NUMBER_H
#define GPU_VALIDATION_LIB_IMPORT_NUMBER_H

#include "gpu-validation/Vulkan/MemoryLayout.h"

namespace mlir::gpu_validation::import {

/// The former names of these types in this folder.
using Number = Quantity;
using Layout = vulkan::MemoryLayout;

} // namespace mlir::gpu_validation::import

#endif // GPU_VALIDATION_LIB_IMPORT_NUMBER_H
