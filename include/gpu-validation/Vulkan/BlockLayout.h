//===- BlockLayout.h - The layout rules that a block keeps ----------------===//

#ifndef GPU_VALIDATION_VULKAN_BLOCKLAYOUT_H
#define GPU_VALIDATION_VULKAN_BLOCKLAYOUT_H

#include "gpu-validation/Support/Quantity.h"
#include "gpu-validation/Vulkan/Features.h"

namespace mlir::gpu_validation::vulkan {

/// How the offsets and strides of a type keep Vulkan's "Offset and Stride
/// Assignment". A reader builds each from those of the type's parts, so neither
/// deep nesting nor a type that is used many times costs more than its text.
class BlockLayout {
public:
  /// A struct's member, with its decorations.
  struct Member {
    const BlockLayout *type;
    std::optional<uint32_t> offset;
    /// These apply to a matrix, also within arrays.
    uint32_t matrixStride = 0;
    bool isRowMajor = false;
    bool isColumnMajor = false;
  };

  /// A type that the reader does not know, which breaks no rule.
  BlockLayout() = default;
  static BlockLayout boolean();
  static BlockLayout scalar(uint32_t bytes);
  static BlockLayout vector(uint32_t scalarBytes, uint32_t length);
  static BlockLayout matrix(uint32_t scalarBytes, uint32_t columns,
                            uint32_t rows);
  /// A stride of zero says that the type states none.
  static BlockLayout array(const BlockLayout &element, uint32_t stride,
                           const Quantity &length);
  static BlockLayout runtimeArray(const BlockLayout &element, uint32_t stride);
  static BlockLayout structure(llvm::ArrayRef<Member> members);

  /// What a block of this type needs in `storage`.
  llvm::SmallVector<FeatureRequirement, 2>
  getRequirements(Storage storage) const;

  /// What keeps a block from having even the scalar layout, which is the most
  /// lenient one.
  enum class Defect : uint8_t {
    None,
    Boolean,
    NoOffset,
    BadOffset,
    NoArrayStride,
    NoMatrixStride,
    BadStride,
    RuntimeArrayNotLast
  };
  Defect getDefect() const { return defect; }

private:
  enum class Shape : uint8_t {
    Scalar,
    Vector,
    Matrix,
    Array,
    RuntimeArray,
    Struct
  };
  /// A uniform buffer has the extended alignment, and other blocks the base.
  enum Rules : uint8_t { Base, Extended };
  /// How the type keeps one set of rules, with the relaxed block layout.
  struct Fit {
    /// As a matrix is column-major, and row-major. Powers of two.
    std::array<uint32_t, 2> alignments = {1, 1};
    /// Whether an array's stride is no multiple of each of the alignments.
    std::array<bool, 2> hasBadStride = {};
    /// Bit n says that the type keeps the rules at an offset of n modulo 16.
    uint16_t starts = UINT16_MAX;
  };

  void setAlignments(uint32_t columnMajor, uint32_t rowMajor);
  void note(Defect found) { defect = defect == Defect::None ? found : defect; }
  void addMember(const Member &member);
  void checkGap(const Member &member, uint32_t nextOffset);
  static Quantity getElementBytes(const Member &member);
  static Quantity getEnd(const Member &member);

  Shape shape = Shape::Scalar;
  std::array<Fit, 2> fits;
  Defect defect = Defect::None;
  /// Whether it has a vector that only the relaxed block layout allows.
  bool isRelaxed = false;
  /// The size of its largest scalar.
  uint32_t scalarBytes = 1;

  // The rest describe the innermost element of an array, and any other type
  // itself. A matrix has no size until a member gives its stride.
  Quantity elementBytes;
  uint32_t matrixColumns = 0, matrixRows = 0;
  /// Where the last such element starts.
  Quantity lastStart = 0;
  /// The largest size at which such elements do not overlap.
  int64_t room = Quantity::highest;
};

} // namespace mlir::gpu_validation::vulkan

#endif // GPU_VALIDATION_VULKAN_BLOCKLAYOUT_H
