//===- SPIRVFuzzer.cpp - Fuzzes the SPIR-V importer -----------------------===//
//
// utils/fuzz builds, seeds and runs it.
//
//===----------------------------------------------------------------------===//

#include "ImportHarness.h"
#include "gpu-validation/Readers/SPIRV/ReadSPIRV.h"

#include <random>

using namespace mlir::gpu_validation;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  fuzzReader(parseSPIRV, {data, size});
  return 0;
}

extern "C" size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t maxSize);

/// Most changes of bytes break a binary's framing and are refused at once.
/// These keep it, and so reach the analyses with wrong ids, types and control
/// flow.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size,
                                          size_t maxSize, unsigned seed) {
  std::vector<uint32_t> words(size / 4);
  std::copy_n(data, words.size() * 4,
              reinterpret_cast<uint8_t *>(words.data()));
  std::vector<llvm::MutableArrayRef<uint32_t>> instructions;
  for (size_t at = 5; at < words.size() && words[at] >> 16 != 0 &&
                      words[at] >> 16 <= words.size() - at;
       at += words[at] >> 16)
    instructions.emplace_back(&words[at], words[at] >> 16);
  std::minstd_rand random(seed);
  if (instructions.empty() || random() % 4 == 0)
    return LLVMFuzzerMutate(data, size, maxSize);

  auto pick = [&](auto &list) -> auto & {
    return list[random() % list.size()];
  };
  auto &target = pick(instructions), &other = pick(instructions);
  switch (random() % 4) {
  case 0:
    target[0] = (target[0] & 0xFFFF0000) | (other[0] & 0xFFFF);
    break;
  case 1:
    std::swap(target, other);
    break;
  default:
    if (target.size() > 1)
      target[1 + (random() % (target.size() - 1))] =
          random() % 2 ? pick(other) : random() % (words[3] | 1);
  }
  uint8_t *out = data + (5 * 4);
  for (llvm::ArrayRef<uint32_t> instruction : instructions)
    out = std::copy_n(reinterpret_cast<const uint8_t *>(instruction.data()),
                      instruction.size() * 4, out);
  return size;
}
