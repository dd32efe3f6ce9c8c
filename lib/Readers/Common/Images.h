//===- Images.h - Accesses to the texels of images ------------------------===//
//
// These functions take a reference to an image. It is a `Resource` in
// `Space::Image`, or else the image is not known and what is done to it is left
// unread.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_READERS_COMMON_IMAGES_H
#define GPU_VALIDATION_LIB_READERS_COMMON_IMAGES_H

#include "Memory.h"

namespace mlir::gpu_validation::readers {

/// Where a texel lies in its image.
struct TexelPlace {
  /// With x first, and the layer or the face last. Any more are ignored.
  Scalars coordinates = {};
  // These two may be none.
  NodeId level = noNode;
  NodeId sample = noNode;
};

/// An extent of an image, which has no name yet.
program::HostValue getTexelExtent(unsigned axis);

/// The extents of a level along the image's axes, and then its layers if it is
/// an array. The level may be none.
Scalars getImageSize(Builder &builder, const Reference &image, NodeId level);
NodeId countLevels(Builder &builder, const Reference &image);
NodeId countSamples(Builder &builder, const Reference &image);

/// A texel as a value of `type`, which an atomic operation may then take.
Reference locateTexel(Builder &builder, const Reference &image,
                      const TexelPlace &place, const DataType &type,
                      bool writes);
Scalars readTexel(Builder &builder, const Reference &image,
                  const TexelPlace &place, const DataType &type);
void writeTexel(Builder &builder, const Reference &image,
                const TexelPlace &place, const DataType &type,
                llvm::ArrayRef<NodeId> values);
/// Records that a sampler reads some texels, which are always in the image.
void sampleImage(Builder &builder, const Reference &image);

} // namespace mlir::gpu_validation::readers

#endif // GPU_VALIDATION_LIB_READERS_COMMON_IMAGES_H
