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

#include "gpu-validation/Kernel/Node.h"
#include "gpu-validation/Kernel/Sync.h"
#include "gpu-validation/Support/SpecConstant.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace mlir::gpu_validation {
struct DataBlock;
} // namespace mlir::gpu_validation

namespace mlir::gpu_validation::program {

using gpu_validation::SpecConstant;

enum class Space : uint8_t {
  Private,
  Workgroup,
  Buffer,
  /// Uniform blocks and push constants, which no invocation writes.
  Constant,
  /// Images and texel buffers.
  Image,
};

/// Whether the host binds the memory, which all workgroups share and may write.
constexpr bool isResource(Space space) {
  return space == Space::Buffer || space == Space::Image;
}

/// An access to an image has an index for each coordinate, with x last, and its
/// extent is that of the image. The strides only keep the texels apart: they
/// are those of an image whose rows and layers are longer than on any device.
constexpr int64_t texelStrideBytes[3] = {32, int64_t(32) << 20,
                                         int64_t(32) << 40};

/// A set of spaces.
struct Spaces {
  bool workgroup = false;
  bool buffers = false;
  bool images = false;

  bool contains(Space space) const {
    return (space == Space::Workgroup && workgroup) ||
           (space == Space::Buffer && buffers) ||
           (space == Space::Image && images);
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
  enum class Measure : uint8_t {
    // In elements.
    Length,
    Stride,
    Offset,
    /// The number of descriptors in an array whose length the host chooses.
    Descriptors,
    /// The texels of an image along the axis `dimension`. Layers are the third
    /// axis.
    Texels,
  };
  Measure measure = Measure::Length;
  /// The buffer or the block from which a scalar is read.
  std::optional<ObjectId> buffer = {};

  bool isMemrefLength() const {
    return kind == Kind::Extent && measure == Measure::Length;
  }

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
  /// A float there that may bound an integer, with two host values that tell of
  /// it.
  struct Float {
    int64_t offset;
    /// Its ceiling, or else what the kernel converts it to. A float that has no
    /// ceiling of 32 bits, such as NaN, has the largest.
    HostValueId integer;
    /// One if the float is just that integer, and otherwise zero.
    HostValueId isWhole;
    bool isConverted;
  };
  std::vector<Float> floats = {};
  /// The names of the other variables that share its memory.
  std::vector<std::string> aliases = {};
  /// It is an array of descriptors, which the first index of each access
  /// chooses among. No robustness covers that index. If the object `mayAlias`,
  /// the host may bind the same memory to two of its elements.
  bool isDescriptorArray = false;
  /// One element of such an array. Its index is `offset` plus any `base`.
  struct Element {
    ObjectId array;
    std::optional<HostValueId> base;
    int64_t offset;
  };
  std::optional<Element> element = {};
  /// The language says what an access past the edge of this image does, so the
  /// host need not prevent such an access.
  bool isRobust = false;
  /// The host may point into the middle of its memory, so an access before the
  /// start is not known to be a fault.
  bool mayStartEarlier = false;
  /// The host value that holds the device address at which the object starts.
  std::optional<HostValueId> address = {};
  /// If the host fills it: its layout, as each of its variables has it.
  std::vector<std::shared_ptr<const DataBlock>> blocks = {};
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
  bool releases = true, acquires = true;
  /// For an `AtomicUpdate`: how it combines the two, as in `Reduction`.
  Opcode combiner = Opcode::Opaque;
  /// An `AtomicCompareExchange` that may fail although the values are equal.
  /// Its second part tells whether it succeeded.
  bool isWeak = false;
  /// If not zero, it claims that its address is a multiple of this.
  uint32_t alignmentBytes = 0;
  /// If it reads integers from a buffer: what a formula calls them, as in
  /// "ids" or "nodes.left", and whether their type has a sign.
  std::string member = {};
  bool isMemberSigned = false;
  /// The variable that it goes through: zero for the object's own name, or one
  /// more than an index into `Object::aliases`.
  uint32_t variable = 0;

  Queue queue = Queue::None;
  /// A barrier orders it after a plain write only with a `Sync::ProxyFence`.
  bool usesAsyncProxy = false;
  /// `HostValue` nodes stand for the integers that it reads.
  bool givesHostValues = false;

  bool reads() const {
    return kind != Kind::Write && kind != Kind::AtomicWrite;
  }
  bool writes() const { return kind != Kind::Read && kind != Kind::AtomicRead; }
  /// Whether it writes a value that does not depend on what was there.
  bool overwrites() const { return !reads() || kind == Kind::AtomicExchange; }
  bool isAsynchronous() const { return queue != Queue::None; }
  /// Whether what it reads is used although no `Part` node shows that.
  bool hasHiddenUse() const {
    return givesHostValues || (isAsynchronous() && reads());
  }
  bool isCooperative() const { return madeBy != Scope::Invocation; }
  /// Whether this stores the first line of a matrix, and `later` a further one.
  /// Nothing orders the lines of one store.
  bool mayShareStore(const Access &later) const {
    return startsMatrix && writes() && later.isCooperative() &&
           later.writes() && !later.startsMatrix;
  }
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
  /// Hardware seems to order these too, but no document promises it. That
  /// serves no proof, but excuses a race.
  Spaces mayOrder = {};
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
  Spaces touches = {true, true, true};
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
  std::vector<Sync> syncs;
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
  /// The least byte that `access` may touch. A negative index into a run-time
  /// array must not reach the members before that array.
  int64_t getFloor(const Access &access) const {
    const Object &object = objects[access.object];
    return object.blocks.empty() || object.address
               ? 0
               : std::max<int64_t>(access.offsetBytes, 0);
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
