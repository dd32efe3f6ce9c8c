//===- SPIRVLayouts.cpp - The offsets and strides of a block --------------===//

#include "SPIRVFacts.h"
#include "Vocabulary.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVTypes.h"
#include "mlir/Dialect/SPIRV/Utils/LayoutUtils.h"

#include <unordered_map>

using namespace mlir;
using namespace mlir::gpu_validation;
using vulkan::BlockLayout;

namespace {
/// Reads each type once, since aliases let a small text hold a large tree.
class BlockReader {
public:
  const BlockLayout &get(Type type) {
    auto [entry, isNew] = layouts.try_emplace(type.getAsOpaquePointer());
    BlockLayout &layout = entry->second;
    if (isNew)
      layout = read(type);
    return layout;
  }

private:
  BlockLayout read(Type type);

  /// References into this kind of map stay valid as it grows.
  std::unordered_map<const void *, BlockLayout> layouts;
};
} // namespace

BlockLayout BlockReader::read(Type type) {
  if (auto record = dyn_cast<spirv::StructType>(type)) {
    SmallVector<BlockLayout::Member> members;
    for (unsigned index : llvm::seq(record.getNumElements()))
      members.emplace_back(getSPIRVMember(record, index)).type =
          &get(record.getElementType(index));
    return BlockLayout::structure(members);
  }
  if (auto array = dyn_cast<spirv::ArrayType>(type))
    return BlockLayout::array(get(array.getElementType()),
                              array.getArrayStride(), array.getNumElements());
  if (auto array = dyn_cast<spirv::RuntimeArrayType>(type))
    return BlockLayout::runtimeArray(get(array.getElementType()),
                                     array.getArrayStride());
  if (auto matrix = dyn_cast<spirv::MatrixType>(type))
    return BlockLayout::matrix(getNumberType(matrix.getColumnType()).bits / 8,
                               matrix.getNumColumns(), matrix.getNumRows());
  if (isa<spirv::PointerType>(type))
    return BlockLayout::scalar(8);
  unsigned bits = getNumberType(type).bits;
  if (bits == 1)
    return BlockLayout::boolean();
  auto vector = dyn_cast<VectorType>(type);
  return vector ? BlockLayout::vector(bits / 8, vector.getNumElements())
                : BlockLayout::scalar(bits / 8);
}

/// Says how to mend `defect` in the dialect's syntax. Empty for none.
static StringRef describe(BlockLayout::Defect defect) {
  using Defect = BlockLayout::Defect;
  switch (defect) {
  case Defect::None:
    return "";
  case Defect::Boolean:
    return "a block cannot hold a boolean; use an i32";
  case Defect::NoOffset:
    return "a struct in a block needs offsets, as in '!spirv.struct<(f32 "
           "[0])>', "
           "and holds no boolean";
  case Defect::BadOffset:
    return "the offsets must keep the members aligned and apart";
  case Defect::NoArrayStride:
    return "an array in a block needs a stride, as in "
           "'!spirv.rtarray<f32, stride=4>'";
  case Defect::NoMatrixStride:
    return "a matrix in a block needs MatrixStride, and ColMajor or RowMajor";
  case Defect::BadStride:
    return "a stride must keep the elements aligned and apart";
  case Defect::RuntimeArrayNotLast:
    return "only the last member can be a runtime array";
  }
  llvm_unreachable("every defect has a case");
}

StringRef gpu_validation::addSPIRVLayoutNeeds(Type pointer, Location location,
                                              Needs &needs) {
  std::optional<vulkan::Storage> storage = getSPIRVBlockStorage(pointer);
  if (!storage)
    return "";
  // An array of blocks is an array of descriptors.
  Type block = cast<spirv::PointerType>(pointer).getPointeeType();
  bool isArray = isa<spirv::ArrayType, spirv::RuntimeArrayType>(block);
  if (isArray)
    block = cast<spirv::CompositeType>(block).getElementType(0);
  auto record = dyn_cast<spirv::StructType>(block);
  if (!record)
    return "a buffer or push constant is a struct; put this type in one";
  // `compile` lays out a struct that has no offsets.
  if (!record.hasOffset() && !isArray && record.getNumElements() != 0)
    if (spirv::StructType laidOut = VulkanLayoutUtils::decorateType(record))
      block = laidOut;
  BlockLayout layout = BlockReader().get(block);
  if (layout.getDefect() == BlockLayout::Defect::None)
    for (const auto &requirement : layout.getRequirements(*storage))
      needs.require(requirement, location);
  return describe(layout.getDefect());
}
