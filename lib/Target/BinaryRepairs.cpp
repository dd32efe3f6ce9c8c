//===- BinaryRepairs.cpp - What the spirv dialect cannot say --------------===//

#include "BinaryRepairs.h"
#include "mlir/Target/SPIRV/SPIRVBinaryUtils.h"
#include "llvm/ADT/DenseSet.h"

using namespace mlir;
using spirv::Opcode;

/// Lets `edit` change the opcode and operands of each instruction, and drop
/// operands from its end. It returns false to drop the instruction.
static void editInstructions(
    SmallVectorImpl<uint32_t> &words,
    function_ref<bool(Opcode &, MutableArrayRef<uint32_t> &)> edit) {
  uint32_t *out = words.begin() + spirv::kHeaderWordCount;
  for (uint32_t *next = out; next != words.end();) {
    auto opcode = Opcode(*next & 0xffff);
    MutableArrayRef<uint32_t> operands(next + 1, (*next >> 16) - 1);
    next = operands.end();
    if (!edit(opcode, operands))
      continue;
    *out++ = spirv::getPrefixedOpcode(operands.size() + 1, opcode);
    for (uint32_t operand : operands)
      *out++ = operand;
  }
  words.truncate(out - words.begin());
}

void gpu_validation::repairBroadcasts(SmallVectorImpl<uint32_t> &words) {
  constexpr uint32_t opBroadcastFirst = 338;
  llvm::DenseSet<uint32_t> undefined;
  editInstructions(words,
                   [&](Opcode &opcode, MutableArrayRef<uint32_t> &operands) {
                     if (opcode == Opcode::OpUndef)
                       undefined.insert(operands[1]);
                     if (opcode == Opcode::OpGroupNonUniformBroadcast &&
                         undefined.contains(operands.back())) {
                       opcode = Opcode(opBroadcastFirst);
                       operands = operands.drop_back();
                     }
                     return true;
                   });
}

void gpu_validation::useBufferBlocks(SmallVectorImpl<uint32_t> &words) {
  auto toUniform = [](uint32_t &storage) {
    if (storage != uint32_t(spirv::StorageClass::StorageBuffer))
      return false;
    storage = uint32_t(spirv::StorageClass::Uniform);
    return true;
  };
  llvm::DenseSet<uint32_t> buffers;
  editInstructions(
      words, [&](Opcode &opcode, MutableArrayRef<uint32_t> &operands) {
        if (opcode == Opcode::OpVariable)
          toUniform(operands[2]);
        if (opcode == Opcode::OpTypePointer && toUniform(operands[1]))
          buffers.insert(operands[2]);
        unsigned start = 0;
        return opcode != Opcode::OpExtension ||
               spirv::decodeStringLiteral(operands, start) !=
                   "SPV_KHR_storage_buffer_storage_class";
      });
  editInstructions(
      words, [&](Opcode &opcode, MutableArrayRef<uint32_t> &operands) {
        if (opcode == Opcode::OpDecorate && buffers.contains(operands[0]) &&
            operands[1] == uint32_t(spirv::Decoration::Block))
          operands[1] = uint32_t(spirv::Decoration::BufferBlock);
        return true;
      });
}
