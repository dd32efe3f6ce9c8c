//===- BlockLayouts.cpp - The layout rules that a block keeps -------------===//
//
// Types are measured in the order of the binary, each from those before it.
// Where the specification leaves room, this reads it as spirv-val does.
//
//===----------------------------------------------------------------------===//

#include "SPIRV/BlockLayouts.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::import;
using spv::Decoration;

static uint32_t getVectorAlignment(uint32_t scalarBytes, uint32_t length) {
  return scalarBytes * (length == 2 ? 2 : 4);
}

/// The starts that suit a whole, given those that suit its part at `offset`.
static uint16_t shift(uint16_t starts, uint32_t offset) {
  return llvm::rotr(starts, static_cast<int>(offset % 16));
}

BlockLayouts::BlockLayouts(const Module &module, Alignment alignment)
    : module(module), binary(module.binary), alignment(alignment) {
  for (const Instruction &type : binary.getGlobals())
    if (type.isBetween(Opcode::OpTypeInt, Opcode::OpTypeStruct))
      facts.insert({binary.getIndex(type.result), measure(type)});
}

const BlockLayouts::Facts &BlockLayouts::get(Id type) const {
  static const Facts unknown, pointer{{8, 8}, UINT16_MAX, false, 8};
  auto found = facts.find(binary.getIndex(type));
  if (found != facts.end())
    return found->second;
  return binary.get(type).opcode == Opcode::OpTypePointer ? pointer : unknown;
}

uint32_t BlockLayouts::extend(uint32_t base) const {
  return alignment == Alignment::Extended ? std::max(base, 16U) : base;
}

BlockLayouts::Facts BlockLayouts::measure(const Instruction &type) const {
  if (type.opcode == Opcode::OpTypeStruct)
    return measureStruct(type);
  if (type.isBetween(Opcode::OpTypeArray, Opcode::OpTypeRuntimeArray))
    return measureArray(type);
  bool isMatrix = type.opcode == Opcode::OpTypeMatrix;
  const Instruction &column = isMatrix ? binary.get(type[0]) : type;
  uint32_t bytes = getWidth(binary.getScalarType(column.result)) / 8;
  Facts result;
  if (!llvm::isPowerOf2_32(bytes) || bytes > 8)
    return result;
  if (isMatrix) {
    result.alignments = {extend(getVectorAlignment(bytes, column[1])),
                         extend(getVectorAlignment(bytes, type[1]))};
  } else if (type.opcode == Opcode::OpTypeVector) {
    result.alignments.fill(getVectorAlignment(bytes, type[1]));
    result.bytes = Number(bytes) * type[1];
  } else {
    result.alignments.fill(bytes);
    result.bytes = bytes;
  }
  return result;
}

BlockLayouts::Facts BlockLayouts::measureArray(const Instruction &type) const {
  const Facts &element = get(type[0]);
  Facts result = element;
  for (uint32_t &base : result.alignments)
    base = extend(base);
  uint32_t stride =
      binary.getDecoration(type.result, Decoration::ArrayStride).value_or(0);
  // Which of the two holds is up to the member, so it checks the stride.
  for (auto [i, base] : llvm::enumerate(result.alignments))
    result.hasBadStride[i] |= stride % base != 0;

  Number length = module.constants.getNumber(type[1]);
  bool isFixed = length.value > 0 && length.defaults.none();
  int64_t count = isFixed ? *length.value : 1;
  for (uint32_t i = 1; i < count && i < 16; ++i)
    result.starts &= shift(element.starts, i * (stride % 16));
  bool isNested = module.types.get(type[0]).element != type[0];
  result.bytes =
      isFixed ? (Number(stride) * (count - 1)) + (isNested ? element.bytes : 0)
              : Number();
  return result;
}

Number BlockLayouts::getMemberBytes(const Instruction &type,
                                    uint32_t member) const {
  Id element = module.types.get(type[member]).element;
  Number bytes = get(element).bytes;
  const Instruction &matrix = binary.get(element);
  std::optional<uint32_t> stride =
      binary.getDecoration(type.result, Decoration::MatrixStride, member);
  if (matrix.opcode == Opcode::OpTypeMatrix && stride) {
    const Instruction &column = binary.get(matrix[0]);
    bytes = binary.getDecoration(type.result, Decoration::RowMajor, member)
                ? (Number(*stride) * (column[1] - 1)) +
                      (get(column[0]).bytes * matrix[1])
                : Number(*stride) * matrix[1];
  }
  return element == type[member] ? bytes : get(type[member]).bytes + bytes;
}

/// The starts at which a vector does not "improperly straddle" 16 bytes.
static uint16_t getVectorStarts(int64_t bytes) {
  return llvm::maskTrailingOnes<uint16_t>(17 -
                                          std::clamp<int64_t>(bytes, 1, 16));
}

BlockLayouts::Facts BlockLayouts::measureStruct(const Instruction &type) const {
  Facts result;
  result.alignments.fill(extend(1));
  result.bytes = 0;
  SmallVector<uint32_t> offsets;
  // The padding after each struct, array and matrix.
  SmallVector<std::pair<int64_t, int64_t>> gaps;
  for (auto [index, id] : llvm::enumerate(type.operands)) {
    auto getDecoration = [&, index = index](Decoration kind) {
      return binary.getDecoration(type.result, kind, index);
    };
    std::optional<uint32_t> offset = getDecoration(Decoration::Offset);
    if (!offset)
      return {};
    const Facts &member = get(id);
    bool isRowMajor = getDecoration(Decoration::RowMajor).has_value();
    uint32_t needed = member.alignments[isRowMajor];
    result.alignments.fill(std::max(result.alignments[0], needed));
    result.starts &= shift(member.starts, *offset);
    result.isRelaxed |= member.isRelaxed;

    const Instruction &part = binary.get(id);
    if (part.opcode == Opcode::OpTypeVector) {
      result.isRelaxed |= *offset % needed != 0;
      result.starts &=
          shift(getVectorStarts(member.bytes.value.value_or(1)), *offset);
      needed = get(part[0]).alignments[0];
    }
    Id element = module.types.get(id).element;
    uint32_t matrixStride =
        binary.get(element).opcode == Opcode::OpTypeMatrix
            ? getDecoration(Decoration::MatrixStride).value_or(0)
            : 0;
    if (*offset % needed != 0 || matrixStride % needed != 0 ||
        member.hasBadStride[isRowMajor])
      result.starts = 0;

    Number end = Number(*offset) + getMemberBytes(type, index);
    result.bytes = Quantity::larger(result.bytes, end);
    offsets.push_back(*offset);
    if (end.value && part.isBetween(Opcode::OpTypeMatrix, Opcode::OpTypeStruct))
      gaps.emplace_back(*end.value, end.alignTo(needed).value.value_or(0));
  }
  llvm::sort(offsets);
  for (auto [begin, end] : gaps) {
    const uint32_t *next = llvm::lower_bound(offsets, begin);
    if (next != offsets.end() && *next < end)
      result.starts = 0;
  }
  return result;
}
