//===- Idioms.h - Operations that are composed of several opcodes ---------===//
//
// The readers of all languages share this folder. Its functions accept operands
// of any width, so that an ill-typed input still gives a well-formed program.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_READERS_COMMON_IDIOMS_H
#define GPU_VALIDATION_LIB_READERS_COMMON_IDIOMS_H

#include "gpu-validation/Kernel/Builder.h"

namespace mlir::gpu_validation::readers {

using program::Builder;
using program::NodeId;
using program::noNode;

/// The scalars of one value, in the order of its members and elements.
using Scalars = llvm::SmallVector<NodeId, 4>;

/// `Builder::binary`, with `right` first brought to the width of `left`.
NodeId combine(Builder &builder, program::Opcode opcode, NodeId left,
               NodeId right);
/// The same with a constant on the right.
NodeId combineWith(Builder &builder, program::Opcode opcode, NodeId left,
                   uint64_t right);
/// Combines all of `values`, of which there is at least one.
NodeId combineAll(Builder &builder, program::Opcode opcode,
                  llvm::ArrayRef<NodeId> values);

enum class Comparison : uint8_t {
  Equal,
  NotEqual,
  Less,
  LessOrEqual,
  Greater,
  GreaterOrEqual,
};
NodeId compare(Builder &builder, Comparison comparison, NodeId left,
               NodeId right, bool isSigned = false);
/// `value`, or any value at all where `isUndefined` holds.
NodeId leaveUndefinedIf(Builder &builder, NodeId isUndefined, NodeId value);
/// One value for all of `inputs`, of which it may drop any part.
NodeId blend(Builder &builder, llvm::ArrayRef<NodeId> inputs);
NodeId isNonZero(Builder &builder, NodeId value);
NodeId isNegative(Builder &builder, NodeId value);

NodeId negate(Builder &builder, NodeId value);
NodeId absolute(Builder &builder, NodeId value);
/// -1, 0 or 1.
NodeId signOf(Builder &builder, NodeId value);
NodeId clamp(Builder &builder, NodeId value, NodeId low, NodeId high,
             bool isSigned);
NodeId divideRoundingUp(Builder &builder, NodeId left, NodeId right,
                        bool isSigned, bool isIndex = false);
/// The operands are signed.
NodeId divideRoundingDown(Builder &builder, NodeId left, NodeId right,
                          bool isIndex = false);
/// The upper half of the full product.
NodeId multiplyHigh(Builder &builder, NodeId left, NodeId right, bool isSigned);

/// These give a bit's position, or -1 if there is none. The highest bit of a
/// signed value is the highest that differs from its sign.
NodeId findLowestBit(Builder &builder, NodeId value);
NodeId findHighestBit(Builder &builder, NodeId value, bool isSigned);
/// The field must lie within the value, and may be empty.
NodeId extractBits(Builder &builder, NodeId value, NodeId offset, NodeId count,
                   bool isSigned);
NodeId insertBits(Builder &builder, NodeId value, NodeId field, NodeId offset,
                  NodeId count);
/// The same bits in scalars of `width` bits, with the lowest first.
Scalars repack(Builder &builder, llvm::ArrayRef<NodeId> values, unsigned width);
/// A word of 32 bits with an equal field for each float, which the pure
/// `function` makes of that float alone; and the other way round.
Scalars packFloats(Builder &builder, llvm::ArrayRef<NodeId> floats,
                   int64_t function);
Scalars unpackFloats(Builder &builder, NodeId word, unsigned count,
                     int64_t function);
/// The one of `values` at `index`, or the last if there is none.
NodeId pick(Builder &builder, llvm::ArrayRef<NodeId> values, NodeId index);

/// A set of lanes is four words of 32 bits.
constexpr unsigned laneSetWords = 4;
Scalars ballot(Builder &builder, NodeId predicate);
/// The set of the lanes whose numbers are less than `count`.
Scalars getLanesBelow(Builder &builder, NodeId count);
NodeId containsLane(Builder &builder, llvm::ArrayRef<NodeId> set, NodeId lane);
/// How many of the lanes below `limit` are in `set`.
NodeId countLanes(Builder &builder, llvm::ArrayRef<NodeId> set, NodeId limit);
/// The lowest or the highest lane of the subgroup that is in `set`.
NodeId findLane(Builder &builder, llvm::ArrayRef<NodeId> set, bool isHighest);
/// Whether `predicate` holds in all active lanes, or in any.
NodeId vote(Builder &builder, NodeId predicate, bool needsAll);
NodeId shuffle(Builder &builder, program::ShuffleKind kind, NodeId value,
               NodeId amount);
/// The `value` of some lane of the subgroup, which need not be active.
NodeId takeFromAnyLane(Builder &builder, NodeId value);
/// The `value` of `lane`, which all invocations must agree on.
NodeId broadcast(Builder &builder, NodeId value, NodeId lane);
/// The value of lane `index` of the four lanes that this one is among.
NodeId broadcastInQuad(Builder &builder, NodeId value, NodeId index);
/// Rotates within each run of `width` lanes, which is a power of two.
NodeId rotateWithin(Builder &builder, NodeId value, NodeId amount,
                    NodeId width);
void claimLanes(Builder &builder, program::LaneClaim claim, NodeId lanes);

} // namespace mlir::gpu_validation::readers

#endif // GPU_VALIDATION_LIB_READERS_COMMON_IDIOMS_H
