//===- SPIRVNumbers.h - SPIR-V's enumerations -----------------------------===//

#ifndef GPU_VALIDATION_LIB_READERS_SPIRV_INSTRUCTIONS_SPIRVNUMBERS_H
#define GPU_VALIDATION_LIB_READERS_SPIRV_INSTRUCTIONS_SPIRVNUMBERS_H

#include "Readers/SPIRV/Grammar.h"

#include "spirv/unified1/GLSL.std.450.h"

/// Numbers that SPIRV-Headers 1.3.239 lacks, from spirv.core.grammar.json in
/// KhronosGroup/SPIRV-Headers at 0d25db97cb9b.
namespace mlir::gpu_validation::readers {
/// This hides MLIR's class of the same name.
using spv::Op;

inline bool isBetween(Op opcode, Op first, Op last) {
  return first <= opcode && opcode <= last;
}
} // namespace mlir::gpu_validation::readers

namespace mlir::gpu_validation::readers::newer {
constexpr spv::Op cooperativeMatrixLoad{4457};
constexpr spv::Op cooperativeMatrixStore{4458};
constexpr spv::Op cooperativeMatrixMulAdd{4459};
constexpr spv::Op cooperativeMatrixLength{4460};
constexpr spv::Op compositeConstructReplicate{4463};
constexpr spv::Op cooperativeMatrixConvert{5293};
constexpr spv::Op cooperativeMatrixReduce{5366};
constexpr spv::Op cooperativeMatrixLoadTensor{5367};
constexpr spv::Op cooperativeMatrixStoreTensor{5368};
constexpr spv::Op cooperativeMatrixPerElement{5369};
constexpr spv::Op cooperativeMatrixTranspose{5390};
constexpr uint32_t columnMajorLayout = 1;
} // namespace mlir::gpu_validation::readers::newer

#endif // GPU_VALIDATION_LIB_READERS_SPIRV_INSTRUCTIONS_SPIRVNUMBERS_H
