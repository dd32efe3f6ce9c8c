//===- Grammar.cpp - SPIR-V's numbers and operands ------------------------===//

#include "Grammar.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SwapByteOrder.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::spirv_reader;

StringRef Instruction::getString(size_t index) const {
  static_assert(llvm::sys::IsLittleEndianHost,
                "strings are read in place, from the low byte of each word");
  ArrayRef<uint32_t> words = from(index);
  StringRef bytes(reinterpret_cast<const char *>(words.data()),
                  words.size() * sizeof(uint32_t));
  return bytes.take_front(bytes.find('\0'));
}

bool Instruction::isAtomic() const {
  return isBetween(Opcode::OpAtomicLoad, Opcode::OpAtomicXor) ||
         opcode == Opcode::OpAtomicFAddEXT ||
         opcode == Opcode::OpAtomicFMinEXT || opcode == Opcode::OpAtomicFMaxEXT;
}

/// Whether it is a reduction or a scan over a subgroup.
static bool isSubgroupReduction(const Instruction &instruction) {
  return instruction.isBetween(Opcode::OpGroupNonUniformIAdd,
                               Opcode::OpGroupNonUniformLogicalXor);
}

/// The same, in the forms of OpenCL and of AMD's extension.
static bool isOlderReduction(const Instruction &instruction) {
  return instruction.isBetween(Opcode::OpGroupIAdd, Opcode::OpGroupSMax) ||
         instruction.isBetween(Opcode::OpGroupIAddNonUniformAMD,
                               Opcode::OpGroupSMaxNonUniformAMD);
}

/// Whether it samples, gathers, fetches or reads the texels of an image.
static bool isImageRead(const Instruction &instruction) {
  return instruction.isBetween(Opcode::OpImageSampleImplicitLod,
                               Opcode::OpImageRead) ||
         instruction.isBetween(Opcode::OpImageSparseSampleImplicitLod,
                               Opcode::OpImageSparseDrefGather) ||
         instruction.opcode == Opcode::OpImageSparseRead;
}

/// Whether operand 1 is a GroupOperation.
static bool hasGroupOperation(const Instruction &instruction) {
  return instruction.opcode == Opcode::OpGroupNonUniformBallotBitCount ||
         isSubgroupReduction(instruction) || isOlderReduction(instruction);
}

/// How many of the operands come before the trailing literals and labels.
static size_t countLeadingValues(const Instruction &instruction) {
  switch (instruction.opcode) {
  case Opcode::OpFunction:
  case Opcode::OpSelectionMerge:
  case Opcode::OpLoopMerge:
  case Opcode::OpBranch:
    return 0;
  case Opcode::OpLoad:
  case Opcode::OpArrayLength:
  case Opcode::OpCompositeExtract:
  case Opcode::OpBranchConditional:
  case Opcode::OpSwitch:
    return 1;
  case Opcode::OpStore:
  case Opcode::OpCopyMemory:
  case Opcode::OpCompositeInsert:
  case Opcode::OpVectorShuffle:
    return 2;
  case Opcode::OpCopyMemorySized:
  case Opcode::OpImageWrite:
  case Opcode::OpCooperativeMatrixLoadNV:
    return 3;
  case Opcode::OpCooperativeMatrixStoreNV:
    return 4;
  default:
    break;
  }
  if (isImageRead(instruction) ||
      instruction.isAnyOf(Opcode::OpSDot, Opcode::OpUDot, Opcode::OpSUDot))
    return 2;
  if (instruction.isAnyOf(Opcode::OpSDotAccSat, Opcode::OpUDotAccSat,
                          Opcode::OpSUDotAccSat, newer::cooperativeMatrixLoad,
                          newer::cooperativeMatrixMulAdd))
    return 3;
  if (instruction.opcode == newer::cooperativeMatrixStore)
    return 4;
  return instruction.operands.size();
}

void Instruction::forEachValue(function_ref<void(Id)> visit) const {
  ArrayRef<uint32_t> values = operands.take_front(countLeadingValues(*this));
  if (opcode == Opcode::OpExtInst || opcode == newer::extInstWithForwardRefs ||
      hasGroupOperation(*this))
    values = from(2);
  else if (isVariable() || opcode == Opcode::OpFunctionCall)
    values = from(1);
  llvm::for_each(values, visit);
}

std::optional<SubgroupFeature>
spirv_reader::getSubgroupClass(const Instruction &instruction) {
  // Most instructions are numbered below every subgroup operation.
  if (instruction.opcode < Opcode::OpGroupNonUniformElect)
    return std::nullopt;
  if (isSubgroupReduction(instruction)) {
    auto operation = instruction.get<spv::GroupOperation>(1);
    if (operation == spv::GroupOperation::ClusteredReduce)
      return SubgroupFeature::Clustered;
    return operation > spv::GroupOperation::ClusteredReduce
               ? SubgroupFeature::Partitioned
               : SubgroupFeature::Arithmetic;
  }
  static constexpr struct {
    Opcode first, last;
    SubgroupFeature feature;
  } classes[] = {
      {Opcode::OpGroupNonUniformElect, Opcode::OpGroupNonUniformElect,
       SubgroupFeature::Basic},
      {Opcode::OpGroupNonUniformAll, Opcode::OpGroupNonUniformAllEqual,
       SubgroupFeature::Vote},
      {Opcode::OpGroupNonUniformBroadcast,
       Opcode::OpGroupNonUniformBallotFindMSB, SubgroupFeature::Ballot},
      {Opcode::OpGroupNonUniformShuffle, Opcode::OpGroupNonUniformShuffleXor,
       SubgroupFeature::Shuffle},
      {Opcode::OpGroupNonUniformShuffleUp, Opcode::OpGroupNonUniformShuffleDown,
       SubgroupFeature::ShuffleRelative},
      {Opcode::OpGroupNonUniformQuadBroadcast,
       Opcode::OpGroupNonUniformQuadSwap, SubgroupFeature::Quad},
      {Opcode::OpGroupNonUniformRotateKHR, Opcode::OpGroupNonUniformRotateKHR,
       SubgroupFeature::Rotate},
      {Opcode::OpGroupNonUniformPartitionNV,
       Opcode::OpGroupNonUniformPartitionNV, SubgroupFeature::Partitioned}};
  for (const auto &[first, last, feature] : classes)
    if (instruction.isBetween(first, last))
      return feature;
  return std::nullopt;
}

namespace {
struct NamedNumber {
  uint32_t number;
  const char *name;
};
} // namespace

/// `names` are in the order of their numbers.
template <typename Enum>
static StringRef findName(ArrayRef<NamedNumber> names, Enum value) {
  uint32_t number = llvm::to_underlying(value);
  const NamedNumber *found = llvm::partition_point(
      names, [&](const NamedNumber &entry) { return entry.number < number; });
  return found != names.end() && found->number == number ? found->name : "";
}

std::string spirv_reader::getName(Opcode opcode) {
  static constexpr NamedNumber names[] = {
#include "OpNames.inc"
  };
  StringRef name = findName(names, opcode);
  return name.empty() ? "opcode " + std::to_string(llvm::to_underlying(opcode))
                      : "Op" + name.str();
}

StringRef spirv_reader::getName(spv::BuiltIn builtIn) {
  static constexpr NamedNumber names[] = {
#include "BuiltInNames.inc"
  };
  return findName(names, builtIn);
}

StringRef spirv_reader::getName(spv::Capability capability) {
  static constexpr NamedNumber names[] = {
#include "CapabilityNames.inc"
  };
  return findName(names, capability);
}
