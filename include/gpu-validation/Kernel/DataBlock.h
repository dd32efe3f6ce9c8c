//===- DataBlock.h - Where a kernel expects the host's data ---------------===//

#ifndef GPU_VALIDATION_KERNEL_DATABLOCK_H
#define GPU_VALIDATION_KERNEL_DATABLOCK_H

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace mlir::gpu_validation {

struct Kernel;

/// A block, one of its members, or the element of a vector or an array.
struct Field {
  enum class Kind : uint8_t {
    Signed,
    Unsigned,
    Float,
    /// The device address of a buffer.
    Address,
    Vector,
    /// A matrix is an array of its columns, or of its rows if it is row-major.
    Array,
    Struct,
    /// Only its size is known, because it is very large or deeply nested.
    Opaque,
  };

  bool isSequence() const {
    return kind == Kind::Vector || kind == Kind::Array;
  }
  /// Such as "u32", "vec3<f32>" or "array<struct, 4>".
  std::string getTypeName() const;

  Kind kind = Kind::Opaque;
  /// Only a member has a name.
  std::string name = {};
  /// From the start of the struct that holds it.
  int64_t offsetBytes = 0;
  /// An array whose length the host chooses has the length and the size zero.
  int64_t bytes = 0;
  uint64_t length = 0;
  int64_t strideBytes = 0;
  /// The members in order of their offsets, or the one element of a sequence.
  std::vector<Field> parts = {};
  /// What the source calls a struct's type, if it says.
  std::string structName = {};
};

/// A storage buffer, a uniform block or the push constants, as one variable of
/// the source sees it. For an array of descriptors it is one element.
struct DataBlock {
  enum class Kind : uint8_t { Storage, Uniform, PushConstants };
  Kind kind;
  /// What messages call it, and what qualifies the names of its members.
  std::string name, qualifier;
  /// The set and the binding.
  std::optional<std::pair<uint32_t, uint32_t>> binding;
  /// Where it is declared, as `Behaviour::locate` takes it.
  uint64_t place;
  Field type;
};

/// The blocks of `kernel`, which owns them. A memref is none.
std::vector<const DataBlock *> getBlocks(const Kernel &kernel);

/// A line for each member and each stretch of padding, as in "bytes 16 to 19:
/// label, u32". The members of a struct or an element follow it, indented, and
/// count from its start.
std::vector<std::string> describeLayout(const Field &type);
inline std::vector<std::string> describeLayout(const DataBlock &block) {
  return describeLayout(block.type);
}

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_KERNEL_DATABLOCK_H
