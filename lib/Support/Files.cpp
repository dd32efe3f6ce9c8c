//===- Files.cpp - Reading and writing files ------------------------------===//

#include "gpu-validation/Support/Files.h"

#include "gpu-validation/Support/Interrupts.h"
#include "gpu-validation/Support/Paths.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"

using namespace llvm;
using namespace mlir;
using namespace mlir::gpu_validation;

using Buffer = std::unique_ptr<MemoryBuffer>;

static Error makeTooLarge(uint64_t maxBytes) {
  return createStringError("the file has more than " + Twine(maxBytes) +
                           " bytes");
}

/// Reads a pipe or device, whose size is not known and may be endless.
static Expected<Buffer> readStream(sys::fs::file_t file, StringRef name,
                                   uint64_t maxBytes) {
  constexpr size_t chunkBytes = 1 << 16;
  SmallVector<char, 0> bytes;
  while (bytes.size() <= maxBytes) {
    size_t size = bytes.size();
    bytes.resize_for_overwrite(size + chunkBytes);
    Expected<size_t> count =
        sys::fs::readNativeFile(file, MutableArrayRef(bytes).drop_front(size));
    if (!count)
      return count.takeError();
    bytes.truncate(size + *count);
    if (*count == 0)
      return std::make_unique<SmallVectorMemoryBuffer>(std::move(bytes), name);
  }
  return makeTooLarge(maxBytes);
}

static Expected<Buffer> readBytes(StringRef path, uint64_t maxBytes) {
  if (path == "-") {
    if (std::error_code error = sys::ChangeStdinToBinary())
      return errorCodeToError(error);
    return readStream(sys::fs::getStdinHandle(), "<stdin>", maxBytes);
  }
  Expected<sys::fs::file_t> file = sys::fs::openNativeFileForRead(path);
  if (!file)
    return file.takeError();
  scope_exit close([&] { std::ignore = sys::fs::closeFile(*file); });

  sys::fs::file_status status;
  if (std::error_code error = sys::fs::status(*file, status))
    return errorCodeToError(error);
  if (sys::fs::is_directory(status))
    return createStringError("this is a folder, not a file");
  if (!sys::fs::is_regular_file(status))
    return readStream(*file, path, maxBytes);
  if (status.getSize() > maxBytes)
    return makeTooLarge(maxBytes);
  return errorOrToExpected(
      MemoryBuffer::getOpenFile(*file, path, status.getSize()));
}

Expected<Buffer> gpu_validation::readFile(StringRef path, uint64_t maxBytes) {
  Expected<Buffer> file = readBytes(path, maxBytes);
  if (!file)
    return createStringError(path + ": " + toString(file.takeError()));
  if ((*file)->getBufferSize() == 0)
    return createStringError(path + ": the file is empty");
  return file;
}

/// The byte-order mark that `bytes` lack, if they start with two ASCII
/// characters in UTF-16. Otherwise it is empty.
static StringRef getMissingUTF16Mark(StringRef bytes) {
  if (bytes.size() >= 4 && bytes[0] && !bytes[1] && bytes[2] && !bytes[3])
    return "\xff\xfe";
  if (bytes.size() >= 4 && !bytes[0] && bytes[1] && !bytes[2] && bytes[3])
    return "\xfe\xff";
  return {};
}

Expected<Buffer> gpu_validation::decodeText(Buffer file) {
  StringRef bytes = file->getBuffer();
  StringRef name = file->getBufferIdentifier();
  if (bytes.starts_with(StringRef("\xff\xfe\0\0", 4)) ||
      bytes.starts_with(StringRef("\0\0\xfe\xff", 4)))
    return createStringError(name + ": the file is UTF-32; save it as UTF-8");

  std::string marked, converted;
  if (StringRef mark = getMissingUTF16Mark(bytes); !mark.empty())
    bytes = marked = (mark + bytes).str();
  if (ArrayRef<char> units(bytes.data(), bytes.size());
      hasUTF16ByteOrderMark(units)) {
    if (!convertUTF16ToUTF8String(units, converted))
      return createStringError(name +
                               ": the file is truncated or damaged UTF-16");
    bytes = converted;
  } else {
    bytes.consume_front("\xef\xbb\xbf");
  }
  if (!bytes.contains('\n') && bytes.contains('\r'))
    bytes = converted = join(split(bytes, '\r'), "\n");
  if (bytes.data() == file->getBufferStart())
    return file;
  if (bytes.empty())
    return createStringError(name + ": the file is empty");
  return MemoryBuffer::getMemBufferCopy(bytes, name);
}

Expected<Buffer> gpu_validation::readTextFile(StringRef path,
                                              uint64_t maxBytes) {
  Expected<Buffer> file = readFile(path, maxBytes);
  if (!file)
    return file;
  return decodeText(std::move(*file));
}

static Error writeInPlace(StringRef path, sys::fs::OpenFlags flags,
                          function_ref<void(raw_ostream &)> write) {
  std::error_code error;
  raw_fd_ostream os(path, error, flags);
  if (error)
    return errorCodeToError(error);
  write(os);
  os.close();
  error = os.error();
  os.clear_error();
  return errorCodeToError(error);
}

Error gpu_validation::replaceFile(StringRef path,
                                  function_ref<void(raw_ostream &)> write) {
  std::string target = followLinks(path);
  sys::fs::file_status old;
  bool exists = !sys::fs::status(target, old, /*Follow=*/false);
  if (exists && !sys::fs::is_regular_file(old))
    return writeInPlace(target, sys::fs::OF_Append, write);

  // `TempFile` and `writeToOutput` would take each '%' in the path for a digit.
  SmallString<256> draft = sys::path::parent_path(target);
  SmallString<32> name;
  sys::fs::createUniquePath(".gpu-validate-%%%%%%%%%%%%.tmp", name,
                            /*MakeAbsolute=*/false);
  sys::path::append(draft, name);
  InterruptHold hold;
  FileRemover remover(draft);
  if (Error error = writeInPlace(draft, sys::fs::OF_None, write))
    return error;
  if (exists)
    std::ignore = sys::fs::setPermissions(draft, old.permissions());
  return errorCodeToError(sys::fs::rename(draft, target));
}

std::string gpu_validation::findRepositoryRoot() {
  SmallString<256> current;
  if (sys::fs::current_path(current))
    return "";
  for (StringRef folder = current; !folder.empty();
       folder = sys::path::parent_path(folder))
    if (sys::fs::exists(folder + "/.git"))
      return folder.str();
  return current.str().str();
}
