//===- Table.h - Tables that fit a terminal -------------------------------===//

#ifndef GPU_VALIDATION_LIB_REPORT_TABLE_H
#define GPU_VALIDATION_LIB_REPORT_TABLE_H

#include "gpu-validation/Checks/Finding.h"
#include "llvm/Support/raw_ostream.h"

namespace mlir::gpu_validation {

struct Cell {
  /// It is printable.
  std::string text;
  /// This gives it a colour.
  std::optional<Verdict> verdict = {};
};
/// Its rows are equally long.
using Table = std::vector<std::vector<Cell>>;

/// The columns of a terminal that `text` fills.
size_t getWidth(llvm::StringRef text);
size_t getWidth(const Table &table, size_t gap = 2);
Table transpose(const Table &table);

/// Prints `table` with `gap` blanks between its columns. To stay within
/// `width`, it wraps the last column, and gives a long first cell lines of its
/// own.
void printTable(const Table &table, size_t width, llvm::raw_ostream &os,
                size_t gap = 2);
/// Prints `text` from the column `start`, where it breaks lines at blanks, and
/// goes on at the column `indent`. It ends the last line.
void printWrapped(llvm::StringRef text, size_t start, size_t indent,
                  size_t width, llvm::raw_ostream &os);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_REPORT_TABLE_H
