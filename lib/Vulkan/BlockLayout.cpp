//===- BlockLayout.cpp - The layout rules that a block keeps --------------===//
//
// Where the specification leaves room, this reads it as spirv-val does.
//
//===----------------------------------------------------------------------===//

#include "gpu-validation/Vulkan/BlockLayout.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"

using namespace llvm;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::vulkan;

static uint32_t getVectorAlignment(uint32_t scalarBytes, uint32_t length) {
  return scalarBytes * (length == 2 ? 2 : 4);
}

/// The starts at which a vector does not "improperly straddle" 16 bytes.
static uint16_t getVectorStarts(int64_t bytes) {
  return maskTrailingOnes<uint16_t>(17 - std::clamp<int64_t>(bytes, 1, 16));
}

/// The starts that suit a whole, given those that suit its part at `offset`.
static uint16_t shift(uint16_t starts, uint32_t offset) {
  return rotr(starts, static_cast<int>(offset % 16));
}

static bool isScalarSize(uint32_t bytes) {
  return isPowerOf2_32(bytes) && bytes <= 8;
}

/// Sets the base alignments, and the extended ones that follow from them.
void BlockLayout::setAlignments(uint32_t columnMajor, uint32_t rowMajor) {
  uint32_t least = shape == Shape::Scalar || shape == Shape::Vector ? 1 : 16;
  fits[Base].alignments = {columnMajor, rowMajor};
  fits[Extended].alignments = {std::max(columnMajor, least),
                               std::max(rowMajor, least)};
}

BlockLayout BlockLayout::boolean() {
  BlockLayout result;
  result.defect = Defect::Boolean;
  return result;
}

BlockLayout BlockLayout::scalar(uint32_t bytes) {
  BlockLayout result;
  if (!isScalarSize(bytes))
    return result;
  result.scalarBytes = bytes;
  result.elementBytes = bytes;
  result.setAlignments(bytes, bytes);
  return result;
}

BlockLayout BlockLayout::vector(uint32_t scalarBytes, uint32_t length) {
  BlockLayout result = scalar(scalarBytes);
  if (!isScalarSize(scalarBytes))
    return result;
  result.shape = Shape::Vector;
  result.elementBytes = result.elementBytes * length;
  uint32_t alignment = getVectorAlignment(scalarBytes, length);
  result.setAlignments(alignment, alignment);
  return result;
}

BlockLayout BlockLayout::matrix(uint32_t scalarBytes, uint32_t columns,
                                uint32_t rows) {
  BlockLayout result;
  if (!isScalarSize(scalarBytes) || columns == 0 || rows == 0)
    return result;
  result.shape = Shape::Matrix;
  result.scalarBytes = scalarBytes;
  result.matrixColumns = columns;
  result.matrixRows = rows;
  result.setAlignments(getVectorAlignment(scalarBytes, rows),
                       getVectorAlignment(scalarBytes, columns));
  return result;
}

BlockLayout BlockLayout::array(const BlockLayout &element, uint32_t stride,
                               const Quantity &length) {
  BlockLayout result = element;
  result.shape = Shape::Array;
  auto [columnMajor, rowMajor] = element.fits[Base].alignments;
  result.setAlignments(columnMajor, rowMajor);
  // Only the first element is sure to exist if the host may set the length.
  bool isFixed = length.isKnown() && length.getMin() > 0;
  int64_t count = isFixed ? length.getMin() : 1;
  for (auto [fit, part] : zip_equal(result.fits, element.fits)) {
    // Which of the two holds is up to the member, so it checks the stride.
    for (auto [isBad, alignment] : zip_equal(fit.hasBadStride, fit.alignments))
      isBad |= stride % alignment != 0;
    for (uint32_t i = 1; i < count && i < 16; ++i)
      fit.starts &= shift(part.starts, i * (stride % 16));
  }
  result.lastStart = isFixed
                         ? (Quantity(stride) * (count - 1)) + element.lastStart
                         : Quantity();
  result.room =
      std::min(element.room, stride - element.lastStart.value.value_or(0));
  if (stride == 0)
    result.note(Defect::NoArrayStride);
  if (stride % element.scalarBytes != 0)
    result.note(Defect::BadStride);
  return result;
}

BlockLayout BlockLayout::runtimeArray(const BlockLayout &element,
                                      uint32_t stride) {
  BlockLayout result = array(element, stride, Quantity());
  result.shape = Shape::RuntimeArray;
  return result;
}

/// The size of a member, or of its innermost element if it is an array.
Quantity BlockLayout::getElementBytes(const Member &member) {
  const BlockLayout &type = *member.type;
  if (type.matrixColumns == 0 || member.matrixStride == 0)
    return type.elementBytes;
  Quantity stride = member.matrixStride;
  return member.isRowMajor
             ? (stride * (type.matrixRows - 1)) +
                   (Quantity(type.scalarBytes) * type.matrixColumns)
             : stride * type.matrixColumns;
}

Quantity BlockLayout::getEnd(const Member &member) {
  return member.type->lastStart + member.offset.value_or(0) +
         getElementBytes(member);
}

void BlockLayout::addMember(const Member &member) {
  const BlockLayout &type = *member.type;
  uint32_t offset = member.offset.value_or(0);
  bool isMatrix = type.matrixColumns != 0;
  uint32_t matrixStride = isMatrix ? member.matrixStride : 0;
  for (auto [fit, part] : zip_equal(fits, type.fits)) {
    uint32_t needed = part.alignments[member.isRowMajor];
    fit.alignments.fill(std::max(fit.alignments[0], needed));
    fit.starts &= shift(part.starts, offset);
    if (type.shape == Shape::Vector) {
      isRelaxed |= offset % needed != 0;
      fit.starts &= shift(getVectorStarts(type.elementBytes.getMin()), offset);
      needed = type.scalarBytes;
    }
    if (offset % needed != 0 || matrixStride % needed != 0 ||
        part.hasBadStride[member.isRowMajor])
      fit.starts = 0;
  }
  isRelaxed |= type.isRelaxed;
  scalarBytes = std::max(scalarBytes, type.scalarBytes);
  elementBytes = Quantity::larger(elementBytes, getEnd(member));

  note(type.defect);
  if (isMatrix &&
      (matrixStride == 0 || (!member.isRowMajor && !member.isColumnMajor)))
    note(Defect::NoMatrixStride);
  int64_t vectorBytes =
      int64_t{type.scalarBytes} *
      (member.isRowMajor ? type.matrixColumns : type.matrixRows);
  if (getElementBytes(member).getMin() > type.room ||
      matrixStride % type.scalarBytes != 0 || matrixStride < vectorBytes)
    note(Defect::BadStride);
  if (offset % type.scalarBytes != 0)
    note(Defect::BadOffset);
}

/// Checks the space between `member` and the one that follows it.
void BlockLayout::checkGap(const Member &member, uint32_t nextOffset) {
  const BlockLayout &type = *member.type;
  if (type.shape == Shape::RuntimeArray)
    note(Defect::RuntimeArrayNotLast);
  Quantity end = getEnd(member);
  if (!end.value)
    return;
  if (nextOffset < *end.value)
    return note(Defect::BadOffset);
  if (type.shape == Shape::Scalar || type.shape == Shape::Vector)
    return;
  // Nothing may lie in the padding after a struct, an array or a matrix.
  for (auto [fit, part] : zip_equal(fits, type.fits))
    if (nextOffset < end.alignTo(part.alignments[member.isRowMajor]).getMin())
      fit.starts = 0;
}

BlockLayout BlockLayout::structure(ArrayRef<Member> members) {
  BlockLayout result;
  if (!all_of(members,
              [](const Member &member) { return member.offset.has_value(); })) {
    result.defect = Defect::NoOffset;
    return result;
  }
  result.shape = Shape::Struct;
  result.elementBytes = 0;
  result.setAlignments(1, 1);
  SmallVector<Member> sorted(members);
  llvm::sort(sorted, [](const Member &a, const Member &b) {
    return a.offset < b.offset;
  });
  for (auto [index, member] : enumerate(sorted)) {
    result.addMember(member);
    if (index + 1 != sorted.size())
      result.checkGap(member, sorted[index + 1].offset.value_or(0));
  }
  return result;
}

SmallVector<FeatureRequirement, 2>
BlockLayout::getRequirements(Storage storage) const {
  Feature scalarLayout =
      storage == Storage::Workgroup
          ? Feature::workgroupMemoryExplicitLayoutScalarBlockLayout
          : Feature::scalarBlockLayout;
  SmallVector<FeatureRequirement, 2> requirements;
  auto require = [&](SmallVector<Feature, 2> anyOf) {
    requirements.push_back(
        {std::move(anyOf),
         ("the offsets and strides in " + describeBlock(storage)).str(),
         "VUID-VkShaderModuleCreateInfo-pCode-08737"});
  };
  auto keeps = [&](Rules rules) { return fits[rules].starts & 1; };
  if (!keeps(Base)) {
    require({scalarLayout});
    return requirements;
  }
  if (storage == Storage::UniformBuffer && !keeps(Extended))
    require({Feature::uniformBufferStandardLayout, scalarLayout});
  if (isRelaxed)
    require({Feature::VK_KHR_relaxed_block_layout, scalarLayout});
  return requirements;
}
