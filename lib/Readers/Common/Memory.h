//===- Memory.h - Variables, and references into them ---------------------===//

#ifndef GPU_VALIDATION_LIB_READERS_COMMON_MEMORY_H
#define GPU_VALIDATION_LIB_READERS_COMMON_MEMORY_H

#include "DataType.h"

#include <array>
#include <map>

namespace mlir::gpu_validation::readers {

/// What a pointer or a reference of the source points at.
struct Reference {
  enum class Kind : uint8_t {
    /// The memory at `address`.
    Object,
    /// Memory in `space` whose object is chosen at run time.
    Untracked,
    /// A buffer's memory, at the `base` of `address`.
    Physical,
    /// An input, an output or the like, in which no hazard is sought.
    External,
    /// Images or samplers, which are the same for a whole dispatch. For an
    /// image, `space` says so, and `address` leads to its object.
    Resource,
  };

  bool isFollowed() const {
    return kind == Kind::Object || kind == Kind::Physical;
  }

  Kind kind = Kind::External;
  const DataType *type = nullptr;
  program::Address address = {};
  program::Space space = program::Space::Private;
  /// What chooses the memory, unless it is followed. It may be none.
  NodeId selector = noNode;
  /// If the next index chooses among descriptors, their number; else none.
  NodeId descriptorCount = noNode;
  /// For images or samplers in an array, the object that checks its index.
  std::optional<program::ObjectId> descriptors = {};
  /// The host values for the width, the height and the depth of an image that
  /// is in no array. An axis that it lacks has none.
  std::array<NodeId, 3> texels = {};
  /// If it is an element of the cooperative matrix at `address`, that matrix.
  const DataType *matrix = nullptr;
  // These are as in `program::Access`.
  bool isCoherent = true;
  bool isPrivate = false;
  program::Scope scope = program::Scope::Device;
  uint32_t vectorBytes = 0;
  uint32_t alignmentBytes = 0;
  /// In a buffer, what a formula calls the numbers at such places.
  std::string member = {};
  /// It is a whole block, for which the name of its only member is left out.
  bool isBlock = false;
};

/// A variable of the source.
struct Declaration {
  program::Object object;
  const DataType *type = nullptr;
  /// What qualifies the names of the host values among its members.
  std::string block = {};
  /// It shares its memory with all the other such workgroup variables.
  bool isOverlaid = false;
};

/// Turns variables into objects, with their sizes and host values.
class ObjectTable {
public:
  explicit ObjectTable(Builder &builder) : builder(builder) {}
  Reference declare(Declaration declaration);
  /// Declares an image or a sampler, or an array of them. The space of `object`
  /// is left to this function.
  Reference declareResource(program::Object object, const DataType &type);

private:
  program::ObjectId findOrAdd(const Declaration &declaration);
  uint32_t findVariable(program::ObjectId object, const std::string &name);
  void declareImage(Reference &image, program::Object object,
                    const ImageShape &shape);
  NodeId countDescriptors(program::ObjectId object, const DataType &array);
  void setSize(program::ObjectId object, const Declaration &declaration);

  Builder &builder;
  /// By space, by set and binding, and by whether it is an array of buffers.
  std::map<std::tuple<program::Space, std::pair<uint32_t, uint32_t>, bool>,
           program::ObjectId>
      shared;
  /// The extents of each image.
  std::map<program::ObjectId, std::array<NodeId, 3>> texels;
  /// The lengths that the host chooses for arrays of descriptors.
  std::map<program::ObjectId, NodeId> descriptorCounts;
  unsigned resourceCount = 0;
};

/// A constant for a number of bytes or elements, of 64 bits if it needs them.
NodeId getSizeConstant(Builder &builder, uint64_t size);
/// The length of a vector or an array, or none if it is unbounded.
NodeId getExtent(Builder &builder, const DataType &type);

/// The `type` that lies at a device address of 64 bits.
Reference referToAddress(NodeId address, const DataType &type);
/// The device address of a `Physical` reference.
NodeId getDeviceAddress(Builder &builder, const Reference &reference);

/// These move `reference` to one of its parts, which its type must have.
void selectMember(Builder &builder, Reference &reference, unsigned index);
void selectElement(Builder &builder, Reference &reference, NodeId index,
                   bool isSigned);

/// Checks the index by which `resource` was chosen from an array, if it was.
void checkDescriptor(Builder &builder, const Reference &resource);

Scalars load(Builder &builder, const Reference &reference);
/// The values that choose the memory of `reference`.
Scalars getAddressInputs(const Reference &reference);
/// `scalars` must conform to the reference's type.
void store(Builder &builder, const Reference &reference,
           llvm::ArrayRef<NodeId> scalars);
/// Makes the atomic access that the kind, scope and order of `form` describe.
/// Returns what it reads.
Scalars accessAtomically(Builder &builder, const Reference &reference,
                         const program::Access &form,
                         llvm::ArrayRef<NodeId> values);
/// The length of an unbounded array, in 32 bits.
NodeId getArrayLength(Builder &builder, const Reference &array);
/// Records that code which is not followed may touch `space`.
void touchUnread(Builder &builder, program::Space space,
                 program::Unread::Cause cause,
                 llvm::ArrayRef<NodeId> inputs = {}, std::string subject = {});

/// How many elements of a cooperative matrix each invocation holds.
NodeId getMatrixLength(Builder &builder, const DataType &matrix);
/// The cooperative matrix `old` with some of its elements set to `values`.
NodeId replaceMatrixElement(Builder &builder, NodeId old,
                            llvm::ArrayRef<NodeId> values);

/// Where a cooperative matrix lies in memory.
struct MatrixAddress {
  /// Its first element. The path must not be empty.
  Reference start;
  /// Each row or column adds `step` to this index of the path.
  size_t steppedIndex = 0;
  NodeId step = noNode;
  /// The index of the path along which a row or a column lies.
  size_t spannedIndex = 0;
  bool isColumnMajor = false;
};

/// Stores `value`, or loads and returns a matrix if that is none.
NodeId accessMatrix(Builder &builder, const DataType &matrix,
                    MatrixAddress address, NodeId value = noNode);

} // namespace mlir::gpu_validation::readers

#endif // GPU_VALIDATION_LIB_READERS_COMMON_MEMORY_H
