//===- Node.h - One step of a program -------------------------------------===//

#ifndef GPU_VALIDATION_KERNEL_NODE_H
#define GPU_VALIDATION_KERNEL_NODE_H

#include "llvm/ADT/SmallVector.h"

#include <cstdint>

namespace mlir::gpu_validation::program {

using NodeId = uint32_t;
using ObjectId = uint32_t;
using HostValueId = uint32_t;

/// The first node of every program, which stands for an absent operand.
constexpr NodeId noNode = 0;

/// A place in the input. Only the reader can turn it into a location.
struct Origin {
  uint64_t place = 0;
  /// The inlined call that holds the place: one more than an index into
  /// `Program::calls`, or zero in the entry point itself.
  uint32_t call = 0;

  bool operator==(const Origin &other) const {
    return place == other.place && call == other.call;
  }
};

/// Values are bit patterns of `Node::width` bits. A boolean has one bit, and a
/// float is its bits. The comments give the operands, and then `Node::datum`.
enum class Opcode : uint8_t {
  None,

  /// Datum: the bits, extended with zeros.
  Constant,
  /// (constant). The default of a specialization constant that nobody set.
  /// Datum: an index into `Program::defaults`.
  Default,
  /// Datum: a `Position`.
  Position,
  /// Datum: a `HostValueId`.
  HostValue,
  /// Any value serves, so it may be taken to be the same in all invocations.
  /// Datum: the `ObjectId` of the variable that was never written, or -1.
  Undefined,
  /// (inputs...). A value that may differ for each invocation and execution.
  /// It may depend on the inputs of other lanes. Datum: zero or `wholeMatrix`.
  Unknown,
  /// (inputs...). A pure function that is not followed, such as a sum of
  /// floats. Datum: a number that tells the functions apart. From
  /// `partialFunction` up, a part of its result may ignore some inputs.
  Opaque,

  // (left, right). Division by zero, and a shift by the width or more, give an
  // undefined value. `ModS` has the sign of the divisor. The datum of `RemS`
  // and `ModS` is a `NegativeOperands`.
  Add,
  Sub,
  Mul,
  DivU,
  DivS,
  RemU,
  RemS,
  ModS,
  And,
  Or,
  Xor,
  Shl,
  ShrU,
  ShrS,
  MinU,
  MinS,
  MaxU,
  MaxS,
  // (left, right), with a result of one bit.
  Equal,
  LessU,
  LessS,
  /// (condition, if true, if false).
  Select,
  // (value). The counts of zeros give the width for zero.
  ExtendU,
  ExtendS,
  Truncate,
  CountOnes,
  CountLeadingZeros,
  CountTrailingZeros,
  ReverseBits,

  /// True in the lowest active lane of each subgroup.
  Elect,
  /// (predicate). Datum: which of the four words of 32 bits.
  Ballot,
  /// (value, amount). Datum: a `ShuffleKind`.
  Shuffle,
  /// (value). The value of the lowest active lane.
  BroadcastFirst,
  /// (value, cluster size or none). Datum: an index into `Program::reductions`.
  Reduce,
  /// (number). The code is right only if a subgroup has that many lanes.
  /// Datum: a `LaneClaim`.
  ClaimLanes,
  /// All invocations of a scope must run the operation that follows together,
  /// as for a product of cooperative matrices. Datum: the `Scope`. With an
  /// operand, only a team of them must, and perhaps from different places: the
  /// lanes of a subgroup that a mask names, or each run of so many invocations
  /// of a workgroup.
  Cooperate,

  /// (value, extent and stride of each index; then the values to store).
  /// Datum: an index into `Program::accesses`. What it reads are its parts.
  Access,
  /// Datum: an index into `Program::barriers`.
  Barrier,
  /// (barrier or none, number or none). Datum: an index into `Program::syncs`.
  Sync,
  /// (values...). The values leave the kernel in a way that is no access to an
  /// object, such as a write to an image.
  Use,
  /// (step). The step of the loop that follows must not be negative.
  ForwardStep,
  /// (inputs...). Code that the reader could not translate. Datum: an index
  /// into `Program::unread`.
  Unread,

  /// (condition). Datum: the `End`. Those for whom it is false go on after it.
  If,
  /// Datum: the `End`. An exit to a block goes on after its `End`, where the
  /// exit's values are the block's parts.
  Block,
  /// (first values...). Datum: the `End`. The values are the loop's parts,
  /// which start its body. An exit to a loop starts the next iteration.
  Loop,
  /// (values...). Datum: the enclosing `Block` or `Loop` to go to.
  Exit,
  /// Datum: the node that it closes.
  End,
  /// (owner). Datum: which value of an `Access`, a `Block` or a `Loop`. The
  /// parts follow the access, the block's `End`, or the `Loop` directly. A
  /// part of an access that nothing uses has no node.
  Part,
};

/// Each has 32 bits.
enum class Position : uint8_t {
  LocalX,
  LocalY,
  LocalZ,
  GroupX,
  GroupY,
  GroupZ,
  GroupCountX,
  GroupCountY,
  GroupCountZ,
  SizeX,
  SizeY,
  SizeZ,
  Subgroup,
  SubgroupCount,
  SubgroupSize,
  Lane,
};

/// How the amount of a shuffle names the lane that is read.
enum class ShuffleKind : uint8_t { Index, Xor, Up, Down, Rotate };

enum class LaneClaim : uint8_t { ShuffleWidth, RotateWidth, ClusterSize };

/// What a signed remainder gives if an operand is negative.
enum class NegativeOperands : uint8_t {
  Defined,
  /// Poison, unless the device has `maintenance8` (Vulkan, "Precision and
  /// Operation of SPIR-V Instructions").
  PoisonInVulkan,
};

enum class Scope : uint8_t { Invocation, Subgroup, Workgroup, Device };

struct Reduction {
  /// `Add`, `Mul`, `And`, `Or`, `Xor`, a minimum or a maximum; else `Opaque`.
  Opcode combiner = Opcode::Opaque;
  enum class Kind : uint8_t { Whole, InclusiveScan, ExclusiveScan };
  Kind kind = Kind::Whole;
  /// A reduction over the workgroup also needs a `Barrier` before it.
  Scope scope = Scope::Subgroup;
};

struct Node {
  Opcode opcode = Opcode::None;
  /// In bits, at most 64. Zero if the node has no value.
  uint8_t width = 0;
  /// The source means a 64-bit `index`, of which only 32 bits are compiled. A
  /// `Constant` then keeps all the bits that the source gave it in its datum.
  bool isIndex = false;
  llvm::SmallVector<NodeId, 2> operands = {};
  int64_t datum = 0;
  Origin origin = {};
};

constexpr int64_t partialFunction = int64_t(1) << 62;
/// The value is a cooperative matrix, and the inputs are its elements.
constexpr int64_t wholeMatrix = -1;

} // namespace mlir::gpu_validation::program

#endif // GPU_VALIDATION_KERNEL_NODE_H
