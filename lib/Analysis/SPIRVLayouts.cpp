//===- SPIRVLayouts.cpp - The offsets and strides of a block --------------===//
//
// Follows "Offset and Stride Assignment" in the Vulkan specification.
//
//===----------------------------------------------------------------------===//

#include "SPIRVFacts.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVTypes.h"
#include "mlir/Dialect/SPIRV/Utils/LayoutUtils.h"

using namespace mlir;
using namespace mlir::gpu_validation;

namespace {
/// From the strictest to the most lenient.
enum class Rules : uint8_t { Extended, Base, Scalar };

/// Tells whether types keep one set of rules.
class LayoutCheck {
public:
  explicit LayoutCheck(Rules rules) : rules(rules) {}
  /// The alignment of `type`, or 0 if its parts break the rules.
  int64_t align(Type type) {
    if (auto known = alignments.find(type); known != alignments.end())
      return known->second;
    int64_t alignment = compute(type);
    return alignments[type] = alignment;
  }

  /// Whether some vector has only the alignment of its elements.
  bool isRelaxed = false;

private:
  int64_t compute(Type type);
  int64_t alignArray(Type element, int64_t stride);
  int64_t alignStruct(spirv::StructType type);
  int64_t extend(int64_t alignment) const {
    return rules == Rules::Extended ? llvm::alignTo(alignment, 16) : alignment;
  }

  Rules rules;
  DenseMap<Type, int64_t> alignments;
};
} // namespace

static int64_t getBytes(Type type) {
  return std::max<int64_t>(getSPIRVLayout(type).explicitBytes.getMin(), 0);
}

int64_t LayoutCheck::alignArray(Type element, int64_t stride) {
  int64_t alignment = extend(align(element));
  return alignment != 0 && stride != 0 && stride % alignment == 0 &&
                 stride >= getBytes(element)
             ? alignment
             : 0;
}

int64_t LayoutCheck::alignStruct(spirv::StructType type) {
  if (!type.hasOffset() && type.getNumElements() != 0)
    return 0;
  SmallVector<std::pair<int64_t, Type>> members;
  for (auto [index, member] : llvm::enumerate(type.getElementTypes()))
    members.emplace_back(type.getMemberOffset(index), member);
  llvm::sort(members, llvm::less_first());

  int64_t largest = 1, end = 0;
  for (auto [offset, member] : members) {
    int64_t alignment = align(member),
            bytes = std::min<int64_t>(getBytes(member), UINT32_MAX);
    largest = std::max(largest, alignment);
    auto vector = dyn_cast<VectorType>(member);
    if (vector && rules != Rules::Scalar) {
      // A vector need only not straddle 16 bytes improperly.
      if (bytes <= 16 ? offset / 16 != (offset + bytes - 1) / 16
                      : offset % 16 != 0)
        return 0;
      isRelaxed |= alignment != 0 && offset % alignment != 0;
      alignment = align(vector.getElementType());
    }
    if (alignment == 0 || offset < end || offset % alignment != 0)
      return 0;
    end = llvm::alignTo(offset + bytes, rules == Rules::Scalar ? 1 : alignment);
  }
  return extend(largest);
}

int64_t LayoutCheck::compute(Type type) {
  if (auto record = dyn_cast<spirv::StructType>(type))
    return alignStruct(record);
  if (auto array = dyn_cast<spirv::ArrayType>(type))
    return alignArray(array.getElementType(), array.getArrayStride());
  if (auto array = dyn_cast<spirv::RuntimeArrayType>(type))
    return alignArray(array.getElementType(), array.getArrayStride());
  if (auto composite = dyn_cast<spirv::CompositeType>(type);
      composite && rules == Rules::Scalar)
    return align(composite.getElementType(0));
  return type.isInteger(1) ? 0 : getSPIRVLayout(type).alignment;
}

StringRef gpu_validation::addSPIRVLayoutNeeds(Type block,
                                              spirv::StorageClass storage,
                                              Location location, Needs &needs) {
  // An array of blocks is an array of descriptors.
  bool isArray = isa<spirv::ArrayType, spirv::RuntimeArrayType>(block);
  if (isArray)
    block = cast<spirv::CompositeType>(block).getElementType(0);
  auto record = dyn_cast<spirv::StructType>(block);
  if (!record)
    return "a buffer or push constant is a struct; put this type in one";
  bool isUniform = storage == spirv::StorageClass::Uniform &&
                   !record.hasDecoration(spirv::Decoration::BufferBlock);
  // `compile` lays out a struct that has no offsets.
  if (!record.hasOffset() && !isArray && record.getNumElements() != 0)
    if (spirv::StructType laidOut = VulkanLayoutUtils::decorateType(record))
      block = laidOut;
  if (LayoutCheck usual(isUniform ? Rules::Extended : Rules::Base);
      usual.align(block)) {
    if (usual.isRelaxed)
      needs.require(
          {Feature::VK_KHR_relaxed_block_layout, Feature::scalarBlockLayout},
          location, "a vector that is aligned as its elements are");
    return "";
  }
  if (isUniform && LayoutCheck(Rules::Base).align(block))
    needs.require(
        {Feature::uniformBufferStandardLayout, Feature::scalarBlockLayout},
        location, "a uniform buffer that is not laid out as std140");
  else if (LayoutCheck(Rules::Scalar).align(block))
    needs.require(Feature::scalarBlockLayout, location,
                  "a block that is not laid out as std430");
  else
    return "a block holds no boolean, and needs offsets and strides that keep "
           "its parts aligned and apart, as in "
           "'!spirv.struct<(!spirv.rtarray<f32, stride=4> [0])>'";
  return "";
}
