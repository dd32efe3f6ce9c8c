//===- SPIRVLayouts.cpp - The offsets and strides of a block --------------===//
//
// Follows "Offset and Stride Assignment" in the Vulkan specification.
//
//===----------------------------------------------------------------------===//

#include "SPIRVFacts.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVTypes.h"
#include "mlir/Dialect/SPIRV/Utils/LayoutUtils.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::gpu_validation;

namespace {
/// From the strictest to the most lenient.
enum class Rules : uint8_t { Extended, Base, Scalar };

/// Tells whether types keep one set of rules.
class LayoutCheck {
public:
  LayoutCheck(Rules rules, Type block) : rules(rules) { align(block); }

  /// Why the block does not, or empty.
  StringRef fault;
  /// Whether some vector has only the alignment of its elements.
  bool isRelaxed = false;

private:
  int64_t align(Type type);
  int64_t alignArray(Type element, int64_t stride);
  int64_t alignStruct(spirv::StructType type);
  int64_t extend(int64_t alignment) const {
    return rules == Rules::Extended ? llvm::alignTo(alignment, 16) : alignment;
  }
  void expect(bool holds, StringRef otherwise) {
    if (!holds && fault.empty())
      fault = otherwise;
  }

  Rules rules;
  DenseMap<Type, int64_t> structs;
};
} // namespace

static int64_t getBytes(Type type) {
  return std::clamp<int64_t>(getSPIRVLayout(type).explicitBytes.getMin(), 0,
                             UINT32_MAX);
}

int64_t LayoutCheck::alignArray(Type element, int64_t stride) {
  int64_t alignment = extend(align(element));
  expect(stride != 0, "an array in a block needs a stride, as in "
                      "'!spirv.rtarray<f32, stride=4>'");
  expect(stride % alignment == 0 && stride >= getBytes(element),
         "a stride must keep the elements aligned and apart");
  return alignment;
}

int64_t LayoutCheck::alignStruct(spirv::StructType type) {
  SmallVector<std::pair<int64_t, Type>> members;
  if (type.hasOffset())
    for (unsigned index : llvm::seq(type.getNumElements()))
      members.emplace_back(type.getMemberOffset(index),
                           getSPIRVMemberType(type, index));
  expect(members.size() == type.getNumElements(),
         "a struct in a block needs offsets, as in '!spirv.struct<(f32 [0])>', "
         "and holds no boolean");
  llvm::sort(members, llvm::less_first());

  int64_t largest = 1, end = 0;
  for (auto [offset, member] : members) {
    int64_t alignment = align(member), bytes = getBytes(member);
    largest = std::max(largest, alignment);
    if (auto vector = dyn_cast<VectorType>(member);
        vector && rules != Rules::Scalar) {
      expect(bytes <= 16 ? offset / 16 == (offset + bytes - 1) / 16
                         : offset % 16 == 0,
             "a vector straddles 16 bytes");
      isRelaxed |= offset % alignment != 0;
      alignment = align(vector.getElementType());
    }
    expect(offset >= end && offset % alignment == 0,
           "the offsets must keep the members aligned and apart");
    expect(!isa<spirv::RuntimeArrayType>(member) ||
               offset == members.back().first,
           "only the last member can be a runtime array");
    end = llvm::alignTo(offset + bytes, rules == Rules::Scalar ? 1 : alignment);
  }
  return extend(largest);
}

int64_t LayoutCheck::align(Type type) {
  if (auto record = dyn_cast<spirv::StructType>(type)) {
    if (int64_t known = structs.lookup(type))
      return known;
    int64_t alignment = alignStruct(record);
    return structs[type] = alignment;
  }
  if (auto array = dyn_cast<spirv::ArrayType>(type))
    return alignArray(array.getElementType(), array.getArrayStride());
  if (auto array = dyn_cast<spirv::RuntimeArrayType>(type))
    return alignArray(array.getElementType(), array.getArrayStride());
  expect(!isa<spirv::MatrixType>(type),
         "a matrix in a block needs MatrixStride, and ColMajor or RowMajor");
  expect(!getElementTypeOrSelf(type).isInteger(1),
         "a block cannot hold a boolean; use an i32");
  return std::max<int64_t>(
      getSPIRVLayout(rules == Rules::Scalar ? getElementTypeOrSelf(type) : type)
          .alignment,
      1);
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
  if (LayoutCheck usual(isUniform ? Rules::Extended : Rules::Base, block);
      usual.fault.empty()) {
    if (usual.isRelaxed)
      needs.require(
          {Feature::VK_KHR_relaxed_block_layout, Feature::scalarBlockLayout},
          location, "a vector that is aligned as its elements are");
    return "";
  }
  if (isUniform && LayoutCheck(Rules::Base, block).fault.empty()) {
    needs.require(
        {Feature::uniformBufferStandardLayout, Feature::scalarBlockLayout},
        location, "a uniform buffer that is not laid out as std140");
    return "";
  }
  StringRef fault = LayoutCheck(Rules::Scalar, block).fault;
  if (fault.empty())
    needs.require(Feature::scalarBlockLayout, location,
                  "a block that is not laid out as std430");
  return fault;
}
