//===- Text.cpp - Text as people save it ----------------------------------===//

#include "gpu-validation/Device/Text.h"

#include "Fields.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"

using namespace llvm;
using namespace mlir;
using namespace mlir::gpu_validation;

using Buffer = std::unique_ptr<MemoryBuffer>;

static Error makeTooLarge(uint64_t maxBytes) {
  return makeError("the file has more than " + Twine(maxBytes) + " bytes");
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
    return makeError("this is a folder, not a file");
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
    return makeError(path + ": " + toString(file.takeError()));
  if ((*file)->getBufferSize() == 0)
    return makeError(path + ": the file is empty");
  return file;
}

/// The byte order of `bytes` if they are UTF-16, whose byte-order mark is then
/// dropped. Without a mark, two leading ASCII characters tell.
static std::optional<endianness> consumeUTF16Mark(StringRef &bytes) {
  if (bytes.consume_front("\xff\xfe"))
    return endianness::little;
  if (bytes.consume_front("\xfe\xff"))
    return endianness::big;
  if (bytes.size() >= 4 && bytes[0] && !bytes[1] && bytes[2] && !bytes[3])
    return endianness::little;
  if (bytes.size() >= 4 && !bytes[0] && bytes[1] && !bytes[2] && bytes[3])
    return endianness::big;
  return std::nullopt;
}

static bool convertUTF16(StringRef bytes, endianness order, std::string &text) {
  // The leading mark keeps the converter from taking the text's start for one.
  SmallVector<UTF16, 0> units = {UNI_UTF16_BYTE_ORDER_MARK_NATIVE};
  for (size_t at = 0; at + 1 < bytes.size(); at += 2)
    units.push_back(support::endian::read16(bytes.data() + at, order));
  return bytes.size() % 2 == 0 && convertUTF16ToUTF8String(units, text);
}

Expected<Buffer> gpu_validation::decodeText(Buffer file) {
  StringRef bytes = file->getBuffer();
  StringRef name = file->getBufferIdentifier();
  if (bytes.starts_with(StringRef("\xff\xfe\0\0", 4)) ||
      bytes.starts_with(StringRef("\0\0\xfe\xff", 4)))
    return makeError(name + ": the file is UTF-32; save it as UTF-8");

  std::string converted;
  if (std::optional<endianness> order = consumeUTF16Mark(bytes)) {
    if (!convertUTF16(bytes, *order, converted))
      return makeError(name + ": the file is truncated or damaged UTF-16");
    bytes = converted;
  } else if (!bytes.consume_front("\xef\xbb\xbf")) {
    return file;
  }
  if (bytes.empty())
    return makeError(name + ": the file is empty");
  return MemoryBuffer::getMemBufferCopy(bytes, name);
}
