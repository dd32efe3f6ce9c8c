//===- Types.cpp - The sizes of a binary's types --------------------------===//
//
// Types are measured in the order of the binary, each from those before it, so
// neither deep nesting nor a cycle makes the reader recurse.
//
//===----------------------------------------------------------------------===//

#include "Types.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::spirv_reader;
using spv::Decoration;

/// A larger composite is one value to the hazard analysis.
static constexpr int64_t maxCells = 32;

static void split(TypeFacts &facts, const Quantity &cellCount) {
  facts.isSplit = cellCount.value > 0 && cellCount.value <= maxCells &&
                  cellCount.defaults.none();
  facts.cellCount = facts.isSplit ? *cellCount.value : 1;
}

void Types::measure() {
  slots.reserve(binary.getGlobals().size());
  for (const Instruction &type : binary.getGlobals()) {
    bool isType = type.result && !type.type;
    if (isType)
      facts.push_back(measure(type));
    slots.push_back(isType ? facts.size() - 1 : 0);
  }
}

const TypeFacts &Types::get(Id type) const {
  size_t index = binary.getIndex(type);
  if (index < slots.size())
    return facts[slots[index]];
  // A struct may name a pointer type that is defined after it.
  static const TypeFacts pointer{vulkan::MemoryLayout::scalar(8), 8};
  return binary.get(type).opcode == Opcode::OpTypePointer ? pointer
                                                          : facts.front();
}

TypeFacts Types::measure(const Instruction &type) const {
  if (type.opcode == Opcode::OpTypeStruct)
    return measureStruct(type);
  if (llvm::is_contained({Opcode::OpTypeVector, newer::typeVectorId,
                          Opcode::OpTypeMatrix, Opcode::OpTypeArray,
                          Opcode::OpTypeRuntimeArray},
                         type.opcode))
    return measureSequence(type);

  TypeFacts result;
  result.element = type.result;
  unsigned width = getWidth(type);
  if (type.opcode == Opcode::OpTypePointer ||
      type.opcode == newer::typeUntypedPointer)
    width = 64;
  if (type.opcode == Opcode::OpTypeBool)
    result.layout = vulkan::MemoryLayout::boolean();
  else if (width != 0)
    result.layout = vulkan::MemoryLayout::scalar(llvm::divideCeil(width, 8));
  result.explicitBytes = result.layout.bytes;
  return result;
}

Quantity Types::getLength(const Instruction &type) const {
  if (type.opcode == Opcode::OpTypeRuntimeArray)
    return {};
  if (type.isAnyOf(Opcode::OpTypeVector, Opcode::OpTypeMatrix))
    return type[1];
  Quantity length = constants.getNumber(type[1]);
  if (length.value < 0)
    length.value.reset();
  return length;
}

TypeFacts Types::measureSequence(const Instruction &type) const {
  const TypeFacts &part = get(type[0]);
  Quantity length = getLength(type);
  TypeFacts result = part;
  bool isVector =
      type.opcode == Opcode::OpTypeVector || type.opcode == newer::typeVectorId;
  result.layout = isVector && length.value && length.defaults.none()
                      ? part.layout.vector(*length.value)
                      : part.layout.array(length);
  std::optional<uint32_t> stride =
      binary.getDecoration(type.result, Decoration::ArrayStride);
  result.explicitBytes = type.opcode == Opcode::OpTypeRuntimeArray
                             ? 0
                             : (stride ? *stride : part.explicitBytes) * length;

  bool isArray = type.isArrayType();
  result.element = isArray ? part.element : type.result;
  result.elementCount = isArray ? part.elementCount * length : 1;
  // Floats are never folded, so there is little to gain from their parts.
  bool holdsFloats =
      binary.getScalarType(type[0]).opcode == Opcode::OpTypeFloat;
  split(result, holdsFloats ? 0 : length * part.cellCount);
  return result;
}

Quantity Types::getMemberBytes(const Instruction &type, uint32_t member) const {
  const Instruction &matrix = binary.get(type[member]);
  std::optional<uint32_t> stride =
      binary.getDecoration(type.result, Decoration::MatrixStride, member);
  if (matrix.opcode != Opcode::OpTypeMatrix || !stride)
    return get(type[member]).explicitBytes;
  bool isRowMajor =
      binary.getDecoration(type.result, Decoration::RowMajor, member)
          .has_value();
  return Quantity(*stride) *
         (isRowMajor ? binary.get(matrix[0])[1] : matrix[1]);
}

TypeFacts Types::measureStruct(const Instruction &type) const {
  TypeFacts result{vulkan::MemoryLayout::emptyStruct(), 0, type.result};
  int64_t cellCount = 0;
  for (auto [index, id] : llvm::enumerate(type.operands)) {
    const TypeFacts &member = get(id);
    result.layout.addMember(member.layout);
    std::optional<uint32_t> offset =
        binary.getDecoration(type.result, Decoration::Offset, index);
    Quantity end =
        (offset ? *offset : result.explicitBytes) + getMemberBytes(type, index);
    result.explicitBytes = Quantity::larger(result.explicitBytes, end);
    // A member that is defined later has no final count of cells yet.
    cellCount +=
        binary.getIndex(id) < slots.size() ? member.cellCount : maxCells + 1;
  }
  result.layout.pad();
  split(result, cellCount);
  return result;
}

Id Types::getPartType(Id type, uint64_t index) const {
  const Instruction &composite = binary.get(type);
  return composite[composite.opcode == Opcode::OpTypeStruct ? index : 0];
}

std::optional<unsigned> Types::getCellOffset(Id type, uint64_t index) const {
  const TypeFacts &whole = get(type);
  if (!whole.isSplit || index >= whole.cellCount)
    return std::nullopt;
  unsigned offset = 0;
  for (uint64_t before = 0; before < index; ++before)
    offset += get(getPartType(type, before)).cellCount;
  if (offset + get(getPartType(type, index)).cellCount > whole.cellCount)
    return std::nullopt;
  return offset;
}
