//===- Folding.h - SPIR-V's integer and boolean arithmetic ----------------===//

#ifndef GPU_VALIDATION_LIB_READERS_SPIRV_FOLDING_H
#define GPU_VALIDATION_LIB_READERS_SPIRV_FOLDING_H

#include "Grammar.h"
#include "llvm/Support/MathExtras.h"

namespace mlir::gpu_validation::spirv_reader {

/// A scalar of 1 to 64 bits, if it is known. The bits above its width are zero.
struct Bits {
  static Bits get(uint64_t value, unsigned width) {
    return {value & llvm::maxUIntN(width), static_cast<uint8_t>(width)};
  }
  bool isKnown() const { return width != 0; }
  bool is(uint64_t other) const { return isKnown() && value == other; }
  int64_t getSigned() const { return llvm::SignExtend64(value, width); }
  bool operator==(const Bits &other) const {
    return value == other.value && width == other.width;
  }

  uint64_t value = 0;
  /// Zero if the value is not known.
  uint8_t width = 0;
};

/// The width of an integer, float or boolean type, and otherwise 0.
unsigned getWidth(const Instruction &type);

/// The result, of `width` bits. It can be known where some operands are not, as
/// for a product with zero, and is unknown where SPIR-V leaves it undefined.
Bits fold(Opcode opcode, ArrayRef<Bits> operands, unsigned width);

} // namespace mlir::gpu_validation::spirv_reader

#endif // GPU_VALIDATION_LIB_READERS_SPIRV_FOLDING_H
