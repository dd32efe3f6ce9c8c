//===- SPIRVArithmetic.h - SPIR-V's operations on two integers ------------===//

#ifndef GPU_VALIDATION_LIB_READERS_SPIRV_INSTRUCTIONS_SPIRVARITHMETIC_H
#define GPU_VALIDATION_LIB_READERS_SPIRV_INSTRUCTIONS_SPIRVARITHMETIC_H

#include "Readers/Common/Idioms.h"

namespace mlir::gpu_validation::readers {

/// The program's opcode for an instruction on two integers or booleans, unless
/// it is a comparison.
std::optional<program::Opcode> getSPIRVBinaryOpcode(uint32_t opcode);
/// The comparison that an instruction makes, and whether it is signed.
std::optional<std::pair<Comparison, bool>> getSPIRVComparison(uint32_t opcode);

/// The result of either kind of instruction on two constants, which are
/// extended with zeros. It is absent where SPIR-V leaves it undefined.
std::optional<uint64_t> foldSPIRVBinary(uint32_t opcode, unsigned operandWidth,
                                        uint64_t left, uint64_t right);

} // namespace mlir::gpu_validation::readers

#endif // GPU_VALIDATION_LIB_READERS_SPIRV_INSTRUCTIONS_SPIRVARITHMETIC_H
