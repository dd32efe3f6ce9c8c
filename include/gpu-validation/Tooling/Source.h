//===- Source.h - The bytes of an input -----------------------------------===//

#ifndef GPU_VALIDATION_TOOLING_SOURCE_H
#define GPU_VALIDATION_TOOLING_SOURCE_H

#include "gpu-validation/Checks/Finding.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::gpu_validation {

/// The bytes of one file, and what they are.
struct Source {
  enum class Kind : uint8_t { MLIR, MLIRBytecode, SPIRV, WGSL, GLSL };
  Kind kind = Kind::MLIR;
  /// Text is UTF-8, whatever the file's encoding. The identifier is the path.
  std::unique_ptr<llvm::MemoryBuffer> bytes;

  llvm::StringRef getPath() const { return bytes->getBufferIdentifier(); }
  bool isText() const {
    return kind != Kind::MLIRBytecode && kind != Kind::SPIRV;
  }
  bool isShader() const { return kind == Kind::SPIRV || kind == Kind::WGSL; }
};

/// The texts that an editor holds in place of files.
class UnsavedFiles {
public:
  /// The text is dropped if the file has it already.
  void set(llvm::StringRef path, std::string text);
  /// Null unless the file that `path` leads to has such a text.
  const std::string *find(llvm::StringRef path) const;
  bool empty() const { return texts.empty(); }
  /// As `readFile`, for the text if there is one.
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
  read(llvm::StringRef path) const;
  /// The same, decoded. Null if `path` is no regular file or cannot be read.
  std::unique_ptr<llvm::MemoryBuffer> readText(llvm::StringRef path) const;

private:
  llvm::StringMap<std::string> texts;
};

/// The message of an error of these starts with the path.
llvm::Expected<Source> readSource(llvm::StringRef path,
                                  const UnsavedFiles &unsaved = {});
llvm::Expected<Source>
identifySource(std::unique_ptr<llvm::MemoryBuffer> bytes);

/// The parts of MLIR text between lines of `// -----`, but for those that hold
/// only comments. Each keeps the path and the line numbers of `source`.
std::vector<Source> splitSource(const Source &source);

/// An error in the input, at a place whose line can be shown.
class LocatedError : public llvm::ErrorInfo<LocatedError> {
public:
  explicit LocatedError(std::vector<Note> messages)
      : messages(std::move(messages)) {}
  void log(llvm::raw_ostream &os) const override;
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }

  /// The error, then its notes.
  std::vector<Note> messages;
  // NOLINTNEXTLINE(readability-identifier-naming): LLVM's name for it.
  static char ID;
};

/// `location` is empty for what comes from the command line.
llvm::Error makeErrorAt(const SourceLocation &location,
                        const llvm::Twine &message);
/// What `error` says. Only those of a `LocatedError` have places.
std::vector<Note> takeMessages(llvm::Error error);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_TOOLING_SOURCE_H
