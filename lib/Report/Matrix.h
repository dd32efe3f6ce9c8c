//===- Matrix.h - Kernels against devices ---------------------------------===//

#ifndef GPU_VALIDATION_LIB_REPORT_MATRIX_H
#define GPU_VALIDATION_LIB_REPORT_MATRIX_H

#include "Causes.h"

namespace mlir::gpu_validation {

/// The results of one kernel of one variant, in the order of their devices.
using Row = llvm::ArrayRef<Result>;
std::vector<Row> findRows(llvm::ArrayRef<Result> results);

/// A table with the limiting rule in each cell that does not pass. If that is
/// too wide, letters stand for the rules and numbers for the devices.
void printMatrix(llvm::ArrayRef<Row> rows, const Names &names, size_t width,
                 llvm::raw_ostream &os);
/// For each group, the devices that choose each variant.
void printChoices(llvm::ArrayRef<Choice> choices, const Names &names,
                  size_t width, llvm::raw_ostream &os);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_REPORT_MATRIX_H
