//===- Lexer.h - WGSL text as tokens --------------------------------------===//

#ifndef GPU_VALIDATION_LIB_READERS_WGSL_LEXER_H
#define GPU_VALIDATION_LIB_READERS_WGSL_LEXER_H

#include "mlir/IR/Location.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

#include <functional>
#include <memory>
#include <vector>

namespace mlir::gpu_validation::wgsl {

struct Token {
  enum class Kind : uint8_t {
    /// Keywords too.
    Identifier,
    Number,
    Symbol,
    TemplateStart,
    TemplateEnd,
    End
  };
  /// Whether it is this word or symbol. Template brackets are not symbols.
  bool is(StringRef spelling) const {
    return kind <= Kind::Symbol && text == spelling;
  }

  Kind kind;
  /// Points into the source.
  StringRef text;
};

/// A WGSL file, and the places in it.
class Source {
public:
  explicit Source(llvm::MemoryBufferRef buffer);

  StringRef getText() const { return buffer.getBuffer(); }
  /// `place` is a part of the text. Columns count bytes.
  Location locate(StringRef place, MLIRContext &context) const;
  Location locate(uint32_t offset, MLIRContext &context) const {
    return locate(getText().substr(offset), context);
  }
  /// Locates an offset, even once the text is gone.
  std::function<Location(uint64_t)> getLocator(MLIRContext &context) const;
  uint32_t getOffset(StringRef place) const {
    return place.data() - getText().data();
  }
  llvm::Error refuse(StringRef place, const Twine &message) const;

private:
  llvm::MemoryBufferRef buffer;
  std::shared_ptr<std::vector<uint32_t>> lineStarts;
};

/// What to tell the user of a file that may be a template.
constexpr StringLiteral preprocessorAdvice =
    "the file needs a preprocessor; run that first and check its output";

/// The tokens of `source`, the last of which is `End`. Their brackets match and
/// nest within the limit, and their template lists have been found.
llvm::Expected<std::vector<Token>> tokenize(const Source &source);

} // namespace mlir::gpu_validation::wgsl

#endif // GPU_VALIDATION_LIB_READERS_WGSL_LEXER_H
