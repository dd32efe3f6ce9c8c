//===- Program.h - What a kernel does -------------------------------------===//
//
// The one form of a kernel's behaviour, whatever language it was written in. A
// program is a flat list of nodes over scalars, with calls inlined. Its control
// flow is structured as WebAssembly's is. This sets `x` to `c ? a : b`:
//
//   %1 = block
//     if %c
//       exit %1 (%a)
//     end
//     exit %1 (%b)
//   end
//   %x = part %1, 0
//
// The body of every `if`, `block` and `loop` ends with an `exit`, so control
// never falls out of one. A node that is defined in a body is used only there.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_KERNEL_PROGRAM_H
#define GPU_VALIDATION_KERNEL_PROGRAM_H

#include "gpu-validation/Support/SpecConstant.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace mlir::gpu_validation::program {

using gpu_validation::SpecConstant;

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
  /// as for a product of cooperative matrices. Datum: the `Scope`.
  Cooperate,

  /// (value, extent and stride of each index; then the values to store).
  /// Datum: an index into `Program::accesses`. What it reads are its parts.
  Access,
  /// Datum: an index into `Program::barriers`.
  Barrier,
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

enum class Space : uint8_t {
  Private,
  Workgroup,
  Buffer,
  /// Uniform blocks and push constants, which no invocation writes.
  Constant,
};

/// A set of spaces.
struct Spaces {
  bool workgroup = false;
  bool buffers = false;

  bool contains(Space space) const {
    return space == Space::Workgroup ? workgroup
                                     : space == Space::Buffer && buffers;
  }
};

/// A number that the host chooses, which is the same for a whole dispatch.
struct HostValue {
  enum class Kind : uint8_t {
    /// A member of a uniform or push-constant block, or a scalar argument.
    Scalar,
    /// A dynamic number in the shape of a buffer, which `measure` tells.
    Extent,
    /// The size of an object in bytes.
    Bytes,
  };
  Kind kind = Kind::Scalar;
  /// As the user writes it: "rows", "size.x", "arg2". For an extent and for a
  /// size, it is the object's name.
  std::string name;
  /// The name of the block that holds a member, which may qualify its name.
  std::string block = {};
  uint8_t width = 32;
  bool isSigned = false;
  /// The kernel's argument that gives a scalar or has the extent, if any.
  std::optional<unsigned> argument = {};
  /// The dimension whose length or stride an extent gives.
  unsigned dimension = 0;
  /// The first three are in elements. The last is the number of descriptors in
  /// an array whose length the host chooses.
  enum class Measure : uint8_t { Length, Stride, Offset, Descriptors };
  Measure measure = Measure::Length;

  /// What `--assume` may call it: "rows", "params.rows", "arg0.dim1",
  /// "input.stride0", "input.offset", "textures.length". A size has none.
  llvm::SmallVector<std::string, 3> getNames() const;
  /// The first of those that no other host value of the kernel has.
  /// `Builder::finish` sets it, and changes `block` where there is no such
  /// name.
  std::string uniqueName = {};
};

/// A variable or a buffer. Variables that share their memory are one object.
struct Object {
  Space space = Space::Private;
  std::string name;
  Origin origin = {};
  /// The size, which is a `Constant`, a `HostValue`, or none if it is unknown.
  NodeId bytes = noNode;
  /// Workgroup or private memory that starts as zeros.
  bool isZeroed = false;
  /// Code that was not read may write it, so it does not become values.
  bool isExposed = false;
  /// The language lets the host bind the same memory to another object too.
  bool mayAlias = false;
  /// The set and the binding of a buffer.
  std::optional<std::pair<uint32_t, uint32_t>> binding = {};
  /// The byte offsets in `Space::Constant` at which host values lie.
  std::vector<std::pair<int64_t, HostValueId>> members = {};
  /// The names of the other variables that share its memory.
  std::vector<std::string> aliases = {};
  /// It is an array of descriptors, which the first index of each access
  /// chooses among. No robustness covers that index. If the object `mayAlias`,
  /// the host may bind the same memory to two of its elements.
  bool isDescriptorArray = false;
};

/// How an access reads one of its indices.
struct IndexForm {
  bool isSigned = true;
  /// How many elements it covers, from the index on. A vector load has several.
  uint32_t span = 1;
  /// It only checks the index against the extent of a view, and has no stride.
  bool isCheckOnly = false;
};

/// It touches `parts` consecutive scalars, from the byte at `offsetBytes` plus
/// each index times its stride. An index must be below its extent, and one
/// without an extent must keep the access within the object.
struct Access {
  enum class Kind : uint8_t {
    Read,
    Write,
    AtomicRead,
    AtomicWrite,
    /// Reads, and writes some function of what it read and of its one value.
    AtomicUpdate,
    /// Reads, and writes its one value.
    AtomicExchange,
    /// Its values are the new value and the expected one.
    AtomicCompareExchange,
  };
  Kind kind = Kind::Read;
  ObjectId object = 0;
  llvm::SmallVector<IndexForm, 2> indices = {};
  int64_t offsetBytes = 0;
  uint32_t partBytes = 4;
  /// A write has one value for each part, or a single value for all of them.
  uint32_t parts = 1;
  /// If not zero, a write may touch the whole vector of this many bytes that
  /// holds it, as in WGSL. The vector is aligned to its size, rounded up to a
  /// power of two.
  uint32_t vectorBytes = 0;
  /// Unspecified invocations of this scope make the access for all of it, as
  /// for a row of a cooperative matrix.
  Scope madeBy = Scope::Invocation;
  /// It is the first row or column of a cooperative matrix. The others follow.
  bool startsMatrix = false;
  /// A write makes itself available, and a read makes itself visible. Any other
  /// access needs a barrier that does so (Vulkan, "Availability and
  /// Visibility").
  bool isCoherent = true;
  /// No barrier orders it against another invocation (Vulkan, "Private vs.
  /// Non-Private").
  bool isPrivate = false;
  /// For an atomic: the invocations against which it is atomic, and the memory
  /// that it releases or acquires.
  Scope scope = Scope::Device;
  Spaces orders = {};
  /// The variable that it goes through: zero for the object's own name, or one
  /// more than an index into `Object::aliases`.
  uint32_t variable = 0;

  bool reads() const {
    return kind != Kind::Write && kind != Kind::AtomicWrite;
  }
  bool writes() const { return kind != Kind::Read && kind != Kind::AtomicRead; }
  /// Whether it writes a value that does not depend on what was there.
  bool overwrites() const { return !reads() || kind == Kind::AtomicExchange; }
  bool isCooperative() const { return madeBy != Scope::Invocation; }
  bool isAtomic() const { return kind != Kind::Read && kind != Kind::Write; }
};

/// The operands of an `Access` node.
class AccessOperands {
public:
  AccessOperands(const Node &node, const Access &access)
      : operands(node.operands), indices(access.indices.size()) {}

  NodeId getIndex(size_t position) const { return operands[3 * position]; }
  /// In elements, or none.
  NodeId getExtent(size_t position) const { return operands[3 * position + 1]; }
  /// In bytes.
  NodeId getStride(size_t position) const { return operands[3 * position + 2]; }
  llvm::ArrayRef<NodeId> getAddress() const {
    return operands.take_front(3 * indices);
  }
  llvm::ArrayRef<NodeId> getValues() const {
    return operands.drop_front(3 * indices);
  }

private:
  llvm::ArrayRef<NodeId> operands;
  size_t indices;
};

struct Barrier {
  /// A fence waits for `Scope::Invocation`, which is nobody else.
  Scope waitsFor = Scope::Workgroup;
  Spaces orders = {};
  /// The invocations to which it makes that memory visible.
  Scope visibleTo = Scope::Workgroup;
  /// What a message calls it: "barrier", "'gpu.all_reduce'".
  std::string name = "barrier";
  /// A barrier orders the accesses before it only if it releases, and those
  /// after it only if it acquires.
  bool releases = true, acquires = true;
  /// It does so for accesses that are not coherent too.
  bool makesAvailable = true, makesVisible = true;
  /// A split barrier is an arrival, at which nobody waits, and a later wait for
  /// all to have arrived.
  enum class Half : uint8_t { Both, Arrival, Wait };
  Half half = Half::Both;
};

/// What code that was not translated may do.
struct Unread {
  /// The comments give the `subject`, where there is one.
  enum class Cause : uint8_t {
    // Code was not read.
    /// The op or the instruction.
    UnknownOperation,
    /// The op.
    InlineAssembly,
    /// The function, which may have no name.
    MissingBody,
    /// The function, whose body parses.
    NotUnderstood,
    /// The function.
    TooManyCalls,
    Malformed,
    Unstructured,
    TooDeep,
    TooLarge,
    TooManyVariables,

    // Code was read, but the memory that it touches is not followed.
    Image,
    DeviceAddress,
    TensorLayout,
    ChosenPointer,
    ChosenMemRef,
    MatrixElements,
    /// The variable.
    UnknownSize,
  };
  bool isCode() const { return cause < Cause::Image; }

  Cause cause = Cause::Malformed;
  std::string subject = {};
  Spaces touches = {true, true};
  bool touchesPrivate = true;
  /// It may hold a barrier, a subgroup operation, a loop or a division.
  bool mayHoldHazards = true;
  /// For `NotUnderstood`, the front end's own complaint.
  std::string complaint = {};
};

/// An inlined call.
struct Call {
  Origin origin;
  std::string callee;
};

struct Program {
  /// The first node is none. The whole body is one `Block`, to which a return
  /// exits. Leaves, such as constants, may also stand before that block.
  std::vector<Node> nodes;
  std::vector<Object> objects;
  /// All that the kernel declares, used or not.
  std::vector<HostValue> hostValues;
  std::vector<Access> accesses;
  std::vector<Barrier> barriers;
  std::vector<Reduction> reductions;
  std::vector<Unread> unread;
  std::vector<Call> calls;
  /// The specialization constants that the kernel leaves at their defaults,
  /// those behind its workgroup size included.
  std::vector<SpecConstant> constants;
  /// For each `Default`, the indices of the constants that it is computed from.
  std::vector<llvm::SmallVector<uint32_t, 2>> defaults;

  const Node &operator[](NodeId id) const { return nodes[id]; }
  const Access &getAccess(const Node &node) const {
    return accesses[node.datum];
  }
  /// The name of the variable that `access` goes through.
  const std::string &getName(const Access &access) const {
    const Object &object = objects[access.object];
    return access.variable == 0 ? object.name
                                : object.aliases[access.variable - 1];
  }
};

/// Fails if `program` breaks a rule of this header, which is a reader's fault.
llvm::Error verify(const Program &program);
void print(const Program &program, llvm::raw_ostream &out);

/// The result of an opcode from `Add` to `ReverseBits`, other than `Select`, on
/// constants of `operandWidth` bits. It is absent where it is undefined.
std::optional<uint64_t> fold(Opcode opcode, unsigned width,
                             unsigned operandWidth, uint64_t left,
                             uint64_t right = 0);

} // namespace mlir::gpu_validation::program

#endif // GPU_VALIDATION_KERNEL_PROGRAM_H
