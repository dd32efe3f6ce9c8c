//===- Number.cpp - Sizes that may rest on defaults -----------------------===//

#include "Number.h"

using namespace mlir::gpu_validation::import;

Layout Layout::vector(int64_t length) const {
  // Longer vectors than four are laid out as arrays.
  if (length < 2 || length > 4)
    return array(length);
  return {packedBytes * length, bytes * length,
          *(Number(alignment) * (length == 2 ? 2 : 4)).value};
}

Layout Layout::array(const Number &length) const {
  return {packedBytes * length, bytes.alignTo(alignment) * length, alignment};
}

void Layout::addMember(const Layout &member) {
  packedBytes = packedBytes + member.packedBytes;
  bytes = bytes.alignTo(member.alignment) + member.bytes;
  alignment = std::max(alignment, member.alignment);
}
