//===- TexelOffsets.h - The extremes of a shader's texel offsets ----------===//

#ifndef GPU_VALIDATION_LIB_READERS_COMMON_TEXELOFFSETS_H
#define GPU_VALIDATION_LIB_READERS_COMMON_TEXELOFFSETS_H

#include "gpu-validation/Kernel/Needs.h"

namespace mlir::gpu_validation {

/// Keeps the lowest and the highest constant offset of gathers, and of the
/// other ways to read an image.
class TexelOffsets {
public:
  /// `offset` must have a value.
  void note(bool isGather, const Quantity &offset,
            function_ref<Location()> locate) {
    bool isLow = offset.value < 0;
    Extreme &extreme = extremes[isGather][isLow];
    if (isLow ? offset.value < extreme.offset.value
              : offset.value > extreme.offset.value)
      extreme = {offset, locate()};
  }

  void addTo(Needs &needs) const {
    for (bool isGather : {false, true})
      for (const Extreme &extreme : extremes[isGather])
        if (extreme.location)
          needs.amounts.push_back({isGather ? StageAmount::Kind::GatherOffset
                                            : StageAmount::Kind::TexelOffset,
                                   extreme.offset, extreme.location});
  }

private:
  struct Extreme {
    Quantity offset = 0;
    LocationAttr location = {};
  };
  Extreme extremes[2][2];
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_READERS_COMMON_TEXELOFFSETS_H
