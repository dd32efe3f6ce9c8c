//===- DebugFiles.cpp - The sources that a binary names -------------------===//

#include "DebugFiles.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using namespace mlir::gpu_validation;

DebugFiles::DebugFiles(const Source &source) {
  constexpr size_t headerBytes = 20;
  constexpr uint32_t opSource = 3, opString = 7;
  if (source.kind != Source::Kind::SPIRV)
    return;
  StringRef rest = source.bytes->getBuffer().substr(headerBytes);
  auto getWord = [&](size_t index) {
    return rest.size() / 4 > index
               ? support::endian::read32le(rest.data() + (4 * index))
               : 0;
  };
  while (!rest.empty()) {
    uint32_t opcode = getWord(0) & 0xffff,
             words = std::max(getWord(0) >> 16, 1U);
    if (opcode == opString)
      strings[getWord(1)] = rest.slice(8, 4 * words).split('\0').first;
    else if (opcode == opSource && words > 3)
      opened.push_back(strings[getWord(3)]);
    rest = rest.substr(4 * words);
  }
}

std::string mlir::gpu_validation::restorePath(StringRef name,
                                              ArrayRef<std::string> paths) {
  StringRef found;
  for (StringRef path : paths) {
    if (path == found || !all_of_zip(name, path, [](char stated, char real) {
          return stated == real || stated == '\xff';
        }))
      continue;
    if (!found.empty())
      return name.str();
    found = path;
  }
  return (found.empty() ? name : found).str();
}
