//===- Value.h - What one invocation holds for one node -------------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_REFUTE_MACHINE_VALUE_H
#define GPU_VALIDATION_LIB_ENGINE_REFUTE_MACHINE_VALUE_H

#include "../Machine.h"
#include "llvm/Support/MathExtras.h"

namespace mlir::gpu_validation::engine::machine {

using program::Access;
using program::Node;
using program::NodeId;
using program::noNode;
using program::Opcode;
using program::Program;
using program::Scope;
using program::Space;

/// What a value or a path rests on, besides the program and the host's values.
/// The bits are those of `Incident`.
using Basis = uint8_t;
constexpr Basis onData = 1, onGuess = 2, onDoubt = 4;
constexpr unsigned basisBits = 3;

/// A set of incidents that gave bad values, which the `Ledger` keeps. Zero is
/// the empty set.
using Mark = uint32_t;

struct Value {
  /// The bits, extended with zeros. For a width of 32 it is the exact result of
  /// sums, products and left shifts, whose low half is always the bits.
  int64_t number = 0;
  Mark mark = 0;
  Basis basis = 0;
  /// It comes from 32 bits whose sign is not known, so `number` is not exact.
  bool isInexact = false;
  /// It has passed 31 bits in arithmetic that the source itself means to wrap.
  bool isWrappedInSource = false;

  static Value fromBits(uint64_t bits, unsigned width, bool isSigned = false) {
    bits &= llvm::maskTrailingOnes<uint64_t>(width);
    if (width != 32)
      return {int64_t(bits)};
    return {int32_t(bits), 0, 0, !isSigned && int32_t(bits) < 0};
  }

  uint64_t getBits(unsigned width) const {
    return number & llvm::maskTrailingOnes<uint64_t>(width);
  }
  int64_t getSigned(unsigned width) const {
    return llvm::SignExtend64(number, width);
  }
  /// What a choice rests on if this value makes it.
  Basis getBasis() const { return basis | (mark ? onDoubt : 0); }
};

} // namespace mlir::gpu_validation::engine::machine

#endif // GPU_VALIDATION_LIB_ENGINE_REFUTE_MACHINE_VALUE_H
