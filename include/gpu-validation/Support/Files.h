//===- Files.h - Reading and writing files --------------------------------===//

#ifndef GPU_VALIDATION_SUPPORT_FILES_H
#define GPU_VALIDATION_SUPPORT_FILES_H

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::gpu_validation {

/// The largest input of any format.
constexpr uint64_t maxFileBytes = uint64_t(1) << 30;

/// Reads a file, or standard input for "-". A folder, an empty file and one of
/// more than `maxBytes` are refused with a message that starts with the path.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readFile(llvm::StringRef path, uint64_t maxBytes = maxFileBytes);

/// `file` as null-terminated UTF-8 with no byte-order mark. It may be UTF-16 of
/// either byte order. If all its lines end in a lone CR, they get an LF
/// instead.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
decodeText(std::unique_ptr<llvm::MemoryBuffer> file);

/// Reads a file as `readFile` does, and decodes it.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readTextFile(llvm::StringRef path, uint64_t maxBytes = maxFileBytes);

/// Lets `write` fill `path`. A regular file is replaced whole or not at all,
/// also behind a link. A pipe, a device or an open stream is just written to.
llvm::Error replaceFile(llvm::StringRef path,
                        llvm::function_ref<void(llvm::raw_ostream &)> write);

/// The top of the Git work tree around the current folder, or else that folder.
std::string findRepositoryRoot();

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_SUPPORT_FILES_H
