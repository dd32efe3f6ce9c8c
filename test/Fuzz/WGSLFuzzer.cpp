//===- WGSLFuzzer.cpp - Fuzzes the WGSL importer --------------------------===//
//
// utils/fuzz builds, seeds and runs it.
//
//===----------------------------------------------------------------------===//

#include "ImportHarness.h"
#include "gpu-validation/Readers/WGSL/ReadWGSL.h"

#include <random>

using namespace mlir::gpu_validation;
using llvm::StringRef;

// NOLINTBEGIN(readability-identifier-naming): libFuzzer gives these names.
extern "C" size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t maxSize);

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  fuzzReader(parseWGSL, {data, size});
  return 0;
}

/// The stretch of `text` around `position` that holds none of `borders`.
static StringRef getPiece(StringRef text, size_t position, StringRef borders) {
  return text.slice(text.find_last_of(borders, position) + 1,
                    text.find_first_of(borders, position));
}

/// A change of bytes mostly leaves a body unread, and so never reaches its
/// translation. Most changes therefore put a word, an operand or a statement in
/// the place of another.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size,
                                          size_t maxSize, unsigned seed) {
  static constexpr StringRef kinds[] = {" \n\t()[]{}<>,;:.=+-*/&!@",
                                        "()[]{},;=", "{};"};
  std::mt19937 random(seed);
  size_t kind = random() % (std::size(kinds) + 1);
  if (kind == std::size(kinds) || size == 0)
    return LLVMFuzzerMutate(data, size, maxSize);
  StringRef text = llvm::toStringRef({data, size});
  StringRef from = getPiece(text, random() % size, kinds[kind]);
  StringRef to = getPiece(text, random() % size, kinds[kind]);
  std::string changed = text.str();
  changed.replace(to.data() - text.data(), to.size(), from.str());
  changed.resize(std::min(changed.size(), maxSize));
  llvm::copy(changed, data);
  return changed.size();
}
// NOLINTEND(readability-identifier-naming)
