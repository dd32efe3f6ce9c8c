//===- Grammar.h - SPIR-V's numbers and operands --------------------------===//

#ifndef GPU_VALIDATION_LIB_READERS_SPIRV_GRAMMAR_H
#define GPU_VALIDATION_LIB_READERS_SPIRV_GRAMMAR_H

#include "gpu-validation/Device/Vocabulary.h"
#include "mlir/Support/LLVM.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#define SPV_ENABLE_UTILITY_CODE
#include "spirv/unified1/spirv.hpp11"

namespace mlir::gpu_validation::spirv_reader {

using Id = uint32_t;
using Opcode = spv::Op;

/// Numbers that SPIRV-Headers 1.3.239 lacks, from spirv.core.grammar.json in
/// KhronosGroup/SPIRV-Headers at 0d25db97cb9b. Other opcodes that the headers
/// lack need no entry: the reader treats them as opaque.
namespace newer {
constexpr Opcode typeUntypedPointer{4417};
constexpr Opcode untypedVariable{4418};
constexpr Opcode extInstWithForwardRefs{4433};
constexpr Opcode typeCooperativeMatrix{4456};
constexpr Opcode cooperativeMatrixLoad{4457};
constexpr Opcode cooperativeMatrixStore{4458};
constexpr Opcode cooperativeMatrixMulAdd{4459};
constexpr Opcode cooperativeMatrixLength{4460};
constexpr Opcode constantCompositeReplicate{4461};
constexpr Opcode specConstantCompositeReplicate{4462};
constexpr Opcode quadAll{5110};
constexpr Opcode quadAny{5111};
constexpr Opcode typeVectorId{5288};
constexpr Opcode cooperativeMatrixReduce{5366};
constexpr Opcode cooperativeMatrixPerElement{5369};
constexpr spv::Capability untypedPointers{4473};
enum MatrixUse : uint8_t { MatrixA, MatrixB, MatrixAccumulator };
enum FloatEncoding : uint16_t { BFloat16 = 0, E4M3 = 4214, E5M2 = 4215 };
} // namespace newer

/// One instruction of a binary. Reading past its end gives 0, which is no id.
struct Instruction {
  uint32_t operator[](size_t index) const {
    return index < operands.size() ? operands[index] : 0;
  }
  /// The operand as a value of one of SPIR-V's enums.
  template <typename Enum>
  Enum get(size_t index) const {
    return static_cast<Enum>((*this)[index]);
  }
  /// The operands from `index` on.
  ArrayRef<uint32_t> from(size_t index) const {
    return operands.drop_front(std::min(index, operands.size()));
  }
  /// The string that starts at operand `index`.
  StringRef getString(size_t index) const;
  /// Calls `visit` on the operands of an instruction in a function that are
  /// values. It may leave out optional ones, but never a pointer. For an opcode
  /// that the reader does not know, some may be literals.
  void forEachValue(function_ref<void(Id)> visit) const;

  template <typename... Opcodes>
  bool isAnyOf(Opcodes... opcodes) const {
    return ((opcode == opcodes) || ...);
  }
  /// For defining a predicate on a family that SPIR-V numbers in one run.
  bool isBetween(Opcode first, Opcode last) const {
    return first <= opcode && opcode <= last;
  }
  /// Whether it is numbered after all the instructions of SPIR-V's core.
  bool isFromExtension() const { return opcode > Opcode::OpPtrDiff; }
  bool isVariable() const {
    return opcode == Opcode::OpVariable || opcode == newer::untypedVariable;
  }
  bool isCall() const {
    return isAnyOf(Opcode::OpFunctionCall, newer::cooperativeMatrixPerElement,
                   newer::cooperativeMatrixReduce);
  }
  /// The function of an instruction that `isCall`.
  Id getCallee() const {
    return (*this)[opcode == Opcode::OpFunctionCall           ? 0
                   : opcode == newer::cooperativeMatrixReduce ? 2
                                                              : 1];
  }
  bool isAtomic() const;
  bool isAccessChain() const {
    return isAnyOf(Opcode::OpAccessChain, Opcode::OpInBoundsAccessChain);
  }
  bool isBarrier() const {
    return isAnyOf(Opcode::OpControlBarrier, Opcode::OpMemoryBarrier);
  }
  /// Whether it writes through its first operand, a pointer or an image.
  bool isWrite() const {
    return isAnyOf(Opcode::OpStore, Opcode::OpCopyMemory,
                   Opcode::OpCopyMemorySized, Opcode::OpImageWrite) ||
           (isAtomic() && opcode != Opcode::OpAtomicLoad);
  }
  /// Whether it inserts, extracts, reverses or counts bits.
  bool isBitFieldOperation() const {
    return isAnyOf(Opcode::OpBitFieldInsert, Opcode::OpBitFieldSExtract,
                   Opcode::OpBitFieldUExtract, Opcode::OpBitReverse,
                   Opcode::OpBitCount);
  }
  /// Whether it is a constant that the host may set.
  bool isSpecConstant() const {
    return isAnyOf(Opcode::OpSpecConstantTrue, Opcode::OpSpecConstantFalse,
                   Opcode::OpSpecConstant);
  }
  bool isNumberType() const {
    return isAnyOf(Opcode::OpTypeInt, Opcode::OpTypeFloat);
  }
  bool isArrayType() const {
    return isAnyOf(Opcode::OpTypeArray, Opcode::OpTypeRuntimeArray);
  }
  bool isAggregateType() const {
    return isArrayType() || opcode == Opcode::OpTypeStruct;
  }
  bool isDivision() const {
    return isAnyOf(Opcode::OpUDiv, Opcode::OpSDiv, Opcode::OpUMod,
                   Opcode::OpSRem, Opcode::OpSMod);
  }

  Opcode opcode = Opcode::OpNop;
  Id type = 0;
  Id result = 0;
  /// In words from the start of the file.
  uint32_t offset = 0;
  /// The index of the instruction that gives the source line, or 0.
  uint32_t line = 0;
  /// The words after the type and the result.
  ArrayRef<uint32_t> operands;
};

/// The class of a subgroup operation, or nullopt for any other.
std::optional<SubgroupFeature> getSubgroupClass(const Instruction &instruction);

/// Such as "OpIAdd", or "opcode 9999" if the headers lack it.
std::string getName(Opcode opcode);
/// The same in single quotes, for messages.
inline std::string quote(Opcode opcode) { return "'" + getName(opcode) + "'"; }
/// Empty if the headers lack it.
StringRef getName(spv::BuiltIn builtIn);
StringRef getName(spv::Capability capability);

} // namespace mlir::gpu_validation::spirv_reader

#endif // GPU_VALIDATION_LIB_READERS_SPIRV_GRAMMAR_H
