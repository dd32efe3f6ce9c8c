//===- Tree.h - WGSL functions, resolved and typed ------------------------===//
//
// What the bodies of WGSL's functions mean, with the language's conveniences
// taken out. `Resolver::resolveEntryPoint` makes the tree, and owns it.
//
//  - Names are resolved. Constants, overrides and aliases leave no trace.
//  - Every expression has a concrete type, and its operands have the types that
//    the comments below state. A body for which that fails is unread.
//  - A reference is a pointer, so `&` and `*` leave no trace either. Memory is
//    touched only by `Load`, `Store`, `Var` and builtins. `atomic<T>` is `T`.
//  - Operands are evaluated in order, and a statement's target before its
//    value.
//  - Calls are never recursive. A walk over statements, expressions and the
//    functions that they call nests no deeper than `maxTreeDepth`, and a walk
//    over a type no deeper than `maxNesting`.
//  - An `offset` counts bytes of the source, for `Source::locate`.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_READERS_WGSL_TREE_H
#define GPU_VALIDATION_LIB_READERS_WGSL_TREE_H

#include "gpu-validation/Kernel/Needs.h"
#include "gpu-validation/Vulkan/MemoryLayout.h"
#include "mlir/Support/LLVM.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace mlir::gpu_validation::wgsl {

/// An operation on two of these has the later one's type.
enum class ScalarType : uint8_t {
  None,
  Bool,
  /// No function's body holds an abstract type.
  AbstractInt,
  AbstractFloat,
  I32,
  U32,
  /// The 64-bit types are an extension in wgpu.
  I64,
  U64,
  F16,
  F32,
  F64
};

inline bool isAbstract(ScalarType type) {
  return type == ScalarType::AbstractInt || type == ScalarType::AbstractFloat;
}
inline bool isFloat(ScalarType type) {
  return type == ScalarType::AbstractFloat || type >= ScalarType::F16;
}
inline bool isInteger(ScalarType type) {
  return type > ScalarType::Bool && !isFloat(type);
}
inline bool isSigned(ScalarType type) {
  return isInteger(type) && type != ScalarType::U32 && type != ScalarType::U64;
}
/// In bits. A boolean has one, though it takes four bytes of memory.
unsigned getWidth(ScalarType type);

enum class AddressSpace : uint8_t {
  Function,
  Private,
  Workgroup,
  Storage,
  Uniform,
  /// WebGPU's push constants.
  Immediate
};

struct DataType {
  enum class Kind : uint8_t {
    Scalar,
    // These three have `length` parts of the type `element`. Those of a matrix
    // are its columns.
    Vector,
    Matrix,
    Array,
    Struct,
    /// Points at an `element` in `space`.
    Pointer,
    /// `length` bytes with no type, which only a pointer can point at.
    Buffer,
    /// A texture, a sampler, or an array of them. It holds no scalars.
    Handle,
    /// `rows` by `columns` of `element`, shared out among a subgroup in a way
    /// that is not specified. It counts as holding no scalars.
    SubgroupMatrix
  };
  struct Member {
    StringRef name;
    const DataType *type;
    int64_t offsetBytes;
    /// What its `@builtin` attribute names, if it has one.
    StringRef builtIn = {};
  };

  /// The size. It is absent if it rests on an override that has no value, and
  /// leaves out an array whose length the host chooses.
  std::optional<int64_t> getBytes() const;
  /// Absent for an override that has no value, or if the host chooses it.
  std::optional<int64_t> getLength() const;
  /// The bytes from one part of a vector, a matrix or an array to the next.
  int64_t getStride() const;
  /// These take a vector, a matrix, an array or a struct.
  const DataType &getPart(size_t position) const {
    return kind == Kind::Struct ? *members[position].type : *element;
  }
  int64_t getOffset(size_t position) const {
    return kind == Kind::Struct ? members[position].offsetBytes
                                : position * getStride();
  }
  bool isScalarOrVector() const { return kind <= Kind::Vector; }

  Kind kind;
  vulkan::MemoryLayout layout = {};
  /// Of a scalar, or of all the scalars in a vector, a matrix or an array.
  ScalarType scalar = ScalarType::None;
  const DataType *element = nullptr;
  Quantity length = 1;
  /// The host chooses the length of this array or buffer.
  bool isRuntimeSized = false;
  /// How many scalars a value holds, which may be billions. Absent if no value
  /// has this type, as for a pointer or an array with no known length.
  std::optional<int64_t> scalarCount = {};
  std::vector<Member> members = {};
  AddressSpace space = AddressSpace::Function;
  int64_t rows = 0, columns = 0;
  /// The `u32` or `i32` elements of a subgroup matrix take one byte in memory.
  bool holdsBytes = false;
  /// Of a struct, a handle or a subgroup matrix, without template arguments.
  StringRef name = {};

  // The rest serves only to make the tree.
  DenseMap<StringRef, unsigned> memberIndices = DenseMap<StringRef, unsigned>();
  /// Of a texture or a sampler.
  std::optional<Binding::Kind> descriptorKind = {};
  /// A storage texture that the shader may both read and write.
  bool isReadWrite = false;
  /// A `binding_array`, which is an extension in wgpu.
  bool isDescriptorArray = false;
  /// Its parts and their offsets are known, and it is within the limits.
  bool isUsable = true;
  unsigned depth = 0;
};

/// A constant, whose type is that of its expression.
struct ConstantValue {
  const ConstantValue &getPart(size_t position) const {
    return parts.empty() ? *this : parts[position];
  }

  /// The bits of a scalar, extended with zeros. In a composite with no `parts`,
  /// those of every scalar. Absent if there is no value, as for an override
  /// that nobody set and that has no default; all invocations still agree on
  /// it.
  std::optional<uint64_t> bits = {};
  ArrayRef<ConstantValue> parts = {};
};

enum class Operator : uint8_t {
  Negate,
  /// `!` and `~`.
  Not,
  Add,
  Subtract,
  Multiply,
  /// For integers, `x / 0` is `x` and `x % 0` is 0, and so for the lowest
  /// signed number and -1. A remainder has the sign of `x`.
  Divide,
  Remainder,
  And,
  Or,
  Xor,
  /// The amount is a `u32`, and is taken modulo the width of what is shifted.
  ShiftLeft,
  ShiftRight,
  Equal,
  NotEqual,
  Less,
  LessOrEqual,
  Greater,
  GreaterOrEqual
};

/// Most stand for the WGSL function of their name, and take its operands. Where
/// that mixes scalars with vectors, as `select` may, the scalars are splatted.
enum class Builtin : uint8_t {
  /// A pure function that is not worth following: one of floats, a product with
  /// a matrix, or an element of an array of textures. `Expression::name` tells
  /// them apart.
  Opaque,
  /// Its result may differ each time, as for whatever needs a derivative.
  Varying,
  /// It has no result.
  Print,

  /// The sizes of a texture, and the number of its levels or samples.
  TextureQuery,
  /// Samples or gathers.
  TextureSample,
  // (texture, coordinates, layer if it has any, ...).
  TextureLoad,
  TextureStore,
  /// An extension in wgpu, which has no result.
  TextureAtomic,

  // These five and `Select` also take floats.
  Abs,
  Sign,
  Min,
  Max,
  Clamp,
  /// (if false, if true, condition).
  Select,
  All,
  Any,
  /// Also takes floats.
  Dot,
  CountOneBits,
  CountLeadingZeros,
  CountTrailingZeros,
  ReverseBits,
  FirstLeadingBit,
  FirstTrailingBit,
  /// The offset and the count, which come last, are always scalars.
  ExtractBits,
  InsertBits,
  // These four are signed if their vector or, failing that, their result is.
  Dot4x8Packed,
  Pack4x8,
  Pack4x8Clamp,
  Unpack4x8,

  // The first operand of these is a pointer.
  ArrayLength,
  BufferLength,
  /// (buffer, offset in bytes), and (buffer, offset, size in bytes). The result
  /// points into the buffer. The offset is rounded down to its alignment.
  BufferView,
  BufferArrayView,
  AtomicLoad,
  AtomicStore,
  /// (pointer, value): `atomicAdd`, `atomicExchange` and the like. There is no
  /// result for `atomicStoreMin` and `atomicStoreMax`, which take a vector.
  AtomicUpdate,
  /// (pointer, expected, new). The result holds the old value and a boolean.
  AtomicCompareExchange,
  /// A workgroup barrier, a load, and another barrier.
  WorkgroupUniformLoad,

  WorkgroupBarrier,
  StorageBarrier,
  TextureBarrier,
  SubgroupBarrier,

  SubgroupElect,
  SubgroupBallot,
  SubgroupBroadcastFirst,
  /// (value, lane). Also `subgroupBroadcast`. The lane of these is a scalar.
  SubgroupShuffle,
  SubgroupShuffleXor,
  SubgroupShuffleUp,
  SubgroupShuffleDown,
  SubgroupAdd,
  SubgroupInclusiveAdd,
  SubgroupExclusiveAdd,
  SubgroupMul,
  SubgroupInclusiveMul,
  SubgroupExclusiveMul,
  SubgroupMin,
  SubgroupMax,
  /// Also `subgroupAll`.
  SubgroupAnd,
  /// Also `subgroupAny`.
  SubgroupOr,
  SubgroupXor,
  /// (value, lane within the quad).
  QuadBroadcast,
  // These read the lane whose number differs by an xor with 1, 2 and 3.
  QuadSwapX,
  QuadSwapY,
  QuadSwapDiagonal,

  /// (pointer to an array, offset, stride). Both count the array's elements.
  /// `Expression::isColumnMajor` gives the order.
  SubgroupMatrixLoad,
  /// (pointer to an array, offset, matrix, stride).
  SubgroupMatrixStore,
  /// Fills, multiplies or scales subgroup matrices.
  SubgroupMatrixArithmetic
};

inline bool accessesTexels(Builtin builtin) {
  return builtin >= Builtin::TextureSample && builtin <= Builtin::TextureAtomic;
}

/// Whether `builtin` takes a pointer, or is a barrier.
inline bool touchesMemory(Builtin builtin) {
  return (builtin >= Builtin::ArrayLength &&
          builtin <= Builtin::SubgroupBarrier) ||
         builtin == Builtin::SubgroupMatrixLoad ||
         builtin == Builtin::SubgroupMatrixStore;
}

struct Expression;
struct Function;

/// A `var`, a `let` or a parameter.
struct Variable {
  StringRef name;
  uint32_t offset = 0;
  /// Of the value that it holds.
  const DataType *type = nullptr;
  /// Of a `var`. The first three spaces start as zeros.
  AddressSpace space = AddressSpace::Function;
  /// Of a private variable: a `Constant`, or null.
  const Expression *initializer = nullptr;
  /// The group and the binding of a buffer.
  std::optional<std::pair<uint32_t, uint32_t>> binding = {};
  /// A buffer that the shader may write.
  bool isWritable = false;
  /// What the `@builtin` attribute of a parameter names, if it has one.
  StringRef builtIn = {};
};

struct Expression {
  enum class Kind : uint8_t {
    /// `value`. A texture or a sampler is a constant with no value.
    Constant,
    /// The value of `variable`, which is a `let` or a parameter.
    Named,
    /// A pointer to `variable`, which is a `var`.
    Address,
    /// (pointer).
    Load,
    /// (whole). The part at `positions[0]` of a struct or a vector. A pointer
    /// to the whole gives a pointer to the part.
    Member,
    /// (whole, index). The same for a vector, a matrix or an array. The index
    /// is an integer, which may be out of bounds even if it is constant.
    Index,
    /// (vector). Its components at two to four `positions`. Never a pointer.
    Swizzle,
    /// (parts...). Their scalars, in order, are those of the result.
    Construct,
    /// (scalar). A vector or a matrix that is filled with it.
    Splat,
    /// (value). Converts each scalar. A number is true if it is not zero.
    Convert,
    /// (value). Keeps the bits. The two types may have scalars of other widths.
    Bitcast,
    /// (value). Applies `op` to each scalar.
    Unary,
    /// (left, right). Applies `op` to each pair of scalars. The operands have
    /// the same type, or the same shape for a shift.
    Binary,
    /// (left, right). `op` is `And` or `Or`, on two booleans. The right one is
    /// evaluated only if the left one does not settle the result.
    ShortCircuit,
    /// (arguments...). Calls `function`.
    Call,
    /// (arguments...). Calls `builtin`.
    BuiltinCall
  };
  bool isConstant() const { return kind == Kind::Constant; }

  Kind kind;
  /// Null for a call that has no result.
  const DataType *type;
  ArrayRef<const Expression *> operands = {};
  uint32_t offset = 0;

  ConstantValue value = {};
  /// The overrides that nobody set and on which a constant rests.
  Defaults defaults = {};
  const Variable *variable = nullptr;
  const Function *function = nullptr;
  ArrayRef<unsigned> positions = {};
  Operator op = Operator::Add;
  Builtin builtin = Builtin::Opaque;
  /// The operator, the builtin or the constant, as the source spells it.
  StringRef name = {};
  bool isColumnMajor = false;
  /// How deeply its operands, and the functions that it calls, nest.
  unsigned depth = 0;
};

struct Statement;
/// Braces that only make a scope leave no trace.
using Statements = ArrayRef<const Statement *>;

struct SwitchCase {
  /// The bits of each selector. The default has none.
  ArrayRef<uint64_t> selectors;
  Statements body;
};

struct Statement {
  enum class Kind : uint8_t {
    /// Gives `variable` its `value`, which may be a pointer.
    Let,
    /// Starts the life of `variable`, with `value`, or with zeros if it is
    /// null.
    Var,
    /// Writes `value` through the pointer `target`. A compound assignment or an
    /// increment is a `Let` of the pointer, and then this.
    Store,
    /// Evaluates `value`, and drops any result.
    Evaluate,
    /// Runs `body` if `value` is true, and else `otherwise`.
    If,
    /// Runs the one of `cases` that `value` selects. The last is the default.
    Switch,
    /// Runs `body` and then `continuing`, for ever. The second may name what
    /// the first declares. `for`, `while` and `break if` are spelled with an
    /// `If`
    /// that holds a `Break`.
    Loop,
    /// Leaves the innermost loop or switch.
    Break,
    /// Goes to the `continuing` of the innermost loop.
    Continue,
    /// `value` is null if the function has no result.
    Return,
    Discard
  };
  Kind kind;
  uint32_t offset = 0;
  const Expression *value = nullptr;
  const Expression *target = nullptr;
  const Variable *variable = nullptr;
  Statements body = {}, otherwise = {}, continuing = {};
  ArrayRef<SwitchCase> cases = {};
};

struct Function {
  /// Why a body could not be read.
  struct Unread {
    uint32_t offset;
    /// A clause, such as "'x' is not declared".
    std::string reason;
  };

  StringRef name;
  uint32_t offset = 0;
  std::vector<const Variable *> parameters = {};
  /// Null if it has no result. It is never a pointer.
  const DataType *result = nullptr;
  /// If this is set, the body is empty, and an entry point may lack parameters.
  /// A function that is called always has its parameters and its result.
  std::optional<Unread> unread = {};
  Statements body = {};
  /// Each `var` in the body, or in as much of it as could be read.
  std::vector<const Variable *> variables = {};
  /// How deeply its body nests, with the functions that it calls.
  unsigned depth = 0;
};

struct EntryPoint {
  const Function *function = nullptr;
  /// The functions that it reaches, itself included, in the order of the
  /// source.
  std::vector<const Function *> functions;
  /// The variables outside functions that those name, in the order of the
  /// source, without textures and samplers.
  std::vector<const Variable *> globals;
  /// The overrides on whose defaults the workgroup size rests.
  Defaults sizeDefaults = {};
};

} // namespace mlir::gpu_validation::wgsl

#endif // GPU_VALIDATION_LIB_READERS_WGSL_TREE_H
