//===- Text.h - Places in a text, as an editor counts them ----------------===//

#ifndef GPU_VALIDATION_LIB_SERVER_TEXT_H
#define GPU_VALIDATION_LIB_SERVER_TEXT_H

#include "gpu-validation/Kernel/Witness.h"
#include "llvm/Support/LSP/Protocol.h"

namespace mlir::gpu_validation::server {

/// Converts between offsets, our lines and columns, which count bytes from one,
/// and an editor's, which count units of UTF-16 from zero. What lies beyond a
/// line or the text is taken to be its end.
class Text {
public:
  /// `bytes` outlives it.
  explicit Text(llvm::StringRef bytes);

  size_t getOffset(llvm::lsp::Position position) const;
  /// Blanks at the place are skipped. A place with no line is at the first use
  /// of its name.
  size_t getOffset(const SourceLocation &location) const;
  llvm::lsp::Position getPosition(size_t offset) const;
  /// The name or the access at `location`, or else the rest of its line.
  llvm::lsp::Range getRange(const SourceLocation &location) const;
  /// The identifier around `offset`, as a part of the text.
  llvm::StringRef getWord(size_t offset) const;
  /// Without its line break, and as a part of the text.
  llvm::StringRef getLine(size_t index) const;

  const llvm::StringRef bytes;

private:
  std::vector<size_t> lineStarts = {0};
};

} // namespace mlir::gpu_validation::server

#endif // GPU_VALIDATION_LIB_SERVER_TEXT_H
