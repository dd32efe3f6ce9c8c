//===- DataType.h - Types, and values as lists of scalars -----------------===//

#ifndef GPU_VALIDATION_LIB_READERS_COMMON_DATATYPE_H
#define GPU_VALIDATION_LIB_READERS_COMMON_DATATYPE_H

#include "Idioms.h"
#include "gpu-validation/Support/Quantity.h"

#include <deque>

namespace mlir::gpu_validation::readers {

/// How the texels of an image or a texel buffer are laid out.
struct ImageShape {
  /// Whether a coordinate follows x and y: a depth, a layer or a face.
  bool hasThirdAxis() const { return axes == 3 || isArrayed || isCube; }
  unsigned countCoordinates() const { return axes + (isArrayed || isCube); }

  /// Without the layers. A cube has two.
  unsigned axes = 2;
  bool isArrayed = false;
  bool isCube = false;
  bool isMultisampled = false;
  /// How many components of a texel are stored, or zero if the host decides.
  unsigned components = 4;
};

/// A type of any language, with its layout in memory. A matrix is an array of
/// its columns. Only `DataTypes` makes one.
struct DataType {
  enum class Kind : uint8_t {
    Void,
    /// A boolean is an integer of one bit.
    Integer,
    Float,
    /// An image, a sampler, a ray query or the like. It is one scalar.
    Handle,
    /// A cooperative matrix, which is one scalar too.
    SharedMatrix,
    Pointer,
    Vector,
    Array,
    Struct,
  };

  struct Member {
    std::string name;
    const DataType *type = nullptr;
    /// If this is absent, the member follows the one before it.
    std::optional<int64_t> offsetBytes = {};
    bool isCoherent = false;
    unsigned firstScalar = 0;
  };

  /// Scalars of one width that lie next to each other.
  struct Run {
    int64_t offsetBytes;
    uint32_t count;
    uint8_t width;
    uint32_t scalarBytes;
  };

  bool isSequence() const {
    return kind == Kind::Vector || kind == Kind::Array;
  }
  /// Whether a value must be written before it is used. A handle is set by
  /// instructions that are no stores.
  bool startsUnwritten() const { return holdsNumbers || holdsMatrices; }
  /// The type of the member or the element at `index`, or null.
  const DataType *getPart(uint64_t index) const;
  /// The position of that part's first scalar, unless the type `isLarge`.
  size_t getFirstScalar(uint64_t index) const;

  Kind kind = Kind::Void;
  /// The invocations that hold a shared matrix together.
  program::Scope sharedBy = program::Scope::Subgroup;
  /// These describe the innermost elements of a vector or an array too.
  bool isSigned = false;
  /// Any number that tells apart the floats of one width.
  uint8_t encoding = 0;
  bool holdsNumbers = false;
  bool holdsIntegers = false;
  bool holdsMatrices = false;
  bool holdsAddresses = false;
  /// A value has too many scalars to follow, and one stands for all.
  bool isLarge = false;
  /// It is or ends in an array whose length the host chooses.
  bool isUnbounded = false;
  /// How deeply types nest within it.
  unsigned depth = 0;
  /// The size, in which an unbounded array counts as empty. It saturates.
  int64_t bytes = 0;
  /// The width of each scalar of a value.
  llvm::SmallVector<uint8_t, 4> widths;
  /// Where those scalars lie. A large type has one run over all its bytes.
  llvm::SmallVector<Run, 1> runs;

  /// Of a sequence, a matrix or a pointer. An untyped pointer has none.
  const DataType *element = nullptr;
  /// The number of elements, or of a cooperative matrix's rows; 0 if unknown.
  uint64_t length = 0;
  /// The specialization constants on whose defaults the length rests.
  Defaults lengthDefaults;
  int64_t strideBytes = 0;
  uint64_t columns = 0;
  /// It differs for each type of cooperative matrix.
  uint32_t serial = 0;
  std::vector<Member> members;
  /// A struct's name in the source, if it has one.
  std::string name;
  /// What a pointer points into. It is absent for inputs, outputs and handles.
  std::optional<program::Space> space;
  /// A pointer is an address in a buffer of the host's choice.
  bool isPhysical = false;
  /// Of a handle that is an image, with or without a sampler.
  std::optional<ImageShape> image;
};

/// Makes and owns types.
class DataTypes {
public:
  const DataType &getVoid() const { return types.front(); }
  const DataType &addInteger(unsigned width, bool isSigned);
  const DataType &addFloat(unsigned width, uint8_t encoding = 0);
  const DataType &addHandle(std::optional<ImageShape> image = {});
  const DataType &
  addSharedMatrix(const DataType &element, uint64_t rows, uint64_t columns,
                  program::Scope sharedBy = program::Scope::Subgroup);
  /// The caller sets the pointee, which may come later or hold the pointer.
  DataType &addPointer(std::optional<program::Space> space, bool isPhysical);
  /// Without a stride, the elements are packed.
  const DataType &addVector(const DataType &element, uint64_t length,
                            std::optional<int64_t> strideBytes = {});
  /// An array of length 0 is unbounded.
  const DataType &addArray(const DataType &element, uint64_t length,
                           std::optional<int64_t> strideBytes = {},
                           Defaults lengthDefaults = {});
  /// A matrix, or an array of them, with the layout that a struct gives it.
  const DataType &layOutMatrices(const DataType &type, int64_t strideBytes,
                                 bool isRowMajor);
  /// `bytes` gives padding at the end.
  const DataType &addStruct(std::vector<DataType::Member> members,
                            int64_t bytes = 0, llvm::StringRef name = {});

private:
  DataType &addScalar(DataType::Kind kind, unsigned width);
  DataType &addSequence(DataType::Kind kind, const DataType &element,
                        uint64_t length, std::optional<int64_t> strideBytes);

  uint32_t matrixCount = 0;
  std::deque<DataType> types = {DataType()};
};

Scalars getZeros(Builder &builder, const DataType &type);
Scalars getUndefined(Builder &builder, const DataType &type);
Scalars getUnwritten(Builder &builder, const DataType &type);
/// A value that may differ for each invocation and execution.
Scalars getUnknown(Builder &builder, const DataType &type,
                   llvm::ArrayRef<NodeId> inputs = {});
/// The result of the pure `function`, a number below 2^48, of all `inputs`.
Scalars getOpaque(Builder &builder, const DataType &type, int64_t function,
                  llvm::ArrayRef<NodeId> inputs);
/// `scalars` if they are a value of `type`, and otherwise an unknown one.
Scalars conform(Builder &builder, const DataType &type, Scalars scalars);

/// The member or element `index`, which `type` must have, of a value.
Scalars extractPart(Builder &builder, const DataType &type,
                    llvm::ArrayRef<NodeId> scalars, uint64_t index);
/// The same for a sequence and an index that is known only at run time.
Scalars pickElement(Builder &builder, const DataType &type,
                    llvm::ArrayRef<NodeId> scalars, NodeId index);

/// Variables that hold one value, such as a phi or the result of a call.
class Carrier {
public:
  Carrier() = default;
  Carrier(Builder &builder, const DataType &type);
  /// `scalars` must conform to the type.
  void set(Builder &builder, llvm::ArrayRef<NodeId> scalars) const;
  Scalars get(Builder &builder) const;

private:
  llvm::SmallVector<Builder::Variable, 4> variables;
};

} // namespace mlir::gpu_validation::readers

#endif // GPU_VALIDATION_LIB_READERS_COMMON_DATATYPE_H
