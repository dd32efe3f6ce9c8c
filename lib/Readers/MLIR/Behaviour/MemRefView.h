//===- MemRefView.h - Memrefs as views of objects -------------------------===//

#ifndef GPU_VALIDATION_LIB_READERS_MLIR_BEHAVIOUR_MEMREFVIEW_H
#define GPU_VALIDATION_LIB_READERS_MLIR_BEHAVIOUR_MEMREFVIEW_H

#include "Readers/Common/DataType.h"
#include "mlir/IR/BuiltinTypes.h"

namespace mlir::gpu_validation {

/// Which elements of an object a memref holds. A view keeps the indices of the
/// memref that it was taken from for as long as it can, so that messages name
/// elements as the source declares them.
struct MemRefView {
  using NodeId = program::NodeId;

  /// An index of the memref that was allocated or passed in.
  struct Axis {
    /// Its value where all the view's own indices are zero.
    NodeId start;
    /// It may be none.
    NodeId extent;
    /// In elements, and in bytes.
    NodeId stride;
    NodeId strideBytes;
  };

  /// An index of the view.
  struct Dimension {
    NodeId size;
    /// Each step along it adds `scale` to this axis.
    unsigned axis;
    NodeId scale;
    /// It is its axis, whose extent then checks it.
    bool isWholeAxis;
  };

  NodeId getStride(program::Builder &builder, size_t dimension) const;
  /// In elements.
  NodeId getOffset(program::Builder &builder) const;
  /// Leaves one axis, along which the elements lie from `offset` on, and no
  /// dimension.
  void flatten(program::Builder &builder, NodeId offset);
  /// The address of `count` elements that lie next to each other along the last
  /// dimension. Its path starts with `prefix`, and then has the axes in order.
  program::Address getAddress(program::Builder &builder,
                              llvm::ArrayRef<NodeId> indices,
                              uint32_t count = 1) const;

  /// Absent if the memory is chosen at run time, or by an op that is not known.
  std::optional<program::ObjectId> object;
  program::Space space;
  int64_t elementBytes;
  /// The bytes that a `memref.view` skips.
  llvm::SmallVector<program::Index, 0> prefix = {};
  /// The elements before the first one of the axes.
  int64_t offset = 0;
  /// How many elements the memory holds, or none.
  NodeId capacity = program::noNode;
  /// For one of AMD's buffers, the bytes after the prefix beyond which an
  /// access does nothing. It has 64 bits, or is none.
  NodeId windowBytes = program::noNode;
  llvm::SmallVector<Axis, 2> axes = {};
  llvm::SmallVector<Dimension, 2> dimensions = {};
};

/// The distance between two elements in a shader, and on a chip, where an
/// `index` has 64 bits and every vector is padded to a power of two.
int64_t getElementBytes(MemRefType type);
int64_t getChipElementBytes(MemRefType type);
/// `getDynamic` is asked for each dynamic size, by its position among those.
readers::Scalars getSizes(program::Builder &builder, MemRefType type,
                          function_ref<program::NodeId(unsigned)> getDynamic);
/// Gives `view` an axis for each dimension of `type`. `getDynamic` is asked for
/// the strides and the offset that the type's layout leaves open.
void layOut(program::Builder &builder, MemRefView &view, MemRefType type,
            ArrayRef<program::NodeId> sizes,
            function_ref<program::NodeId(program::HostValue::Measure, unsigned)>
                getDynamic);

/// Arithmetic on values of `index`.
program::NodeId addIndices(program::Builder &builder, program::NodeId left,
                           program::NodeId right);
program::NodeId multiplyIndices(program::Builder &builder, program::NodeId left,
                                program::NodeId right);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_READERS_MLIR_BEHAVIOUR_MEMREFVIEW_H
