//===- SPIRVTypes.cpp - Sizes and features of SPIR-V types ----------------===//

#include "mlir/Dialect/SPIRV/IR/SPIRVTypes.h"
#include "SPIRVFacts.h"
#include "SPIRVLimits.h"
#include "Vocabulary.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using spirv::StorageClass;
using vulkan::MemoryLayout;

namespace {
/// Measures each type once, since aliases let a small text hold a large tree.
class TypeSizes {
public:
  SPIRVTypeSize get(Type type);

private:
  SPIRVTypeSize compute(Type type);
  SPIRVTypeSize repeat(Type element, int64_t count, int64_t stride);
  SPIRVTypeSize concatenate(spirv::StructType type);

  DenseMap<Type, SPIRVTypeSize> cache;
};
} // namespace

vulkan::BlockLayout::Member gpu_validation::getSPIRVMember(Type type,
                                                           unsigned index) {
  auto record = cast<spirv::StructType>(type);
  vulkan::BlockLayout::Member member{nullptr, std::nullopt};
  if (record.hasOffset())
    member.offset = record.getMemberOffset(index);
  SmallVector<spirv::StructType::MemberDecorationInfo> decorations;
  record.getMemberDecorations(index, decorations);
  for (const auto &info : decorations) {
    if (auto number = dyn_cast_if_present<IntegerAttr>(info.decorationValue);
        number && info.decoration == spirv::Decoration::MatrixStride)
      member.matrixStride = number.getValue().getLimitedValue(UINT32_MAX);
    member.isRowMajor |= info.decoration == spirv::Decoration::RowMajor;
    member.isColumnMajor |= info.decoration == spirv::Decoration::ColMajor;
  }
  return member;
}

/// The type of a struct's member, with a matrix in it spelled as the array of
/// vectors that the member's decorations make it, if they say.
static Type getMemberType(spirv::StructType record, unsigned index) {
  vulkan::BlockLayout::Member decorations = getSPIRVMember(record, index);
  Type member = record.getElementType(index), inner = member;
  SmallVector<Type> arrays;
  for (; isa<spirv::ArrayType, spirv::RuntimeArrayType>(inner);
       inner = cast<spirv::CompositeType>(inner).getElementType(0))
    arrays.push_back(inner);
  auto matrix = dyn_cast<spirv::MatrixType>(inner);
  if (!matrix || decorations.matrixStride == 0)
    return member;

  unsigned length = matrix.getNumRows(), count = matrix.getNumColumns();
  if (decorations.isRowMajor)
    std::swap(length, count);
  inner =
      spirv::ArrayType::get(VectorType::get(length, matrix.getElementType()),
                            count, decorations.matrixStride);
  for (Type array : llvm::reverse(arrays)) {
    if (auto sized = dyn_cast<spirv::ArrayType>(array))
      inner = spirv::ArrayType::get(inner, sized.getNumElements(),
                                    sized.getArrayStride());
    else
      inner = spirv::RuntimeArrayType::get(
          inner, cast<spirv::RuntimeArrayType>(array).getArrayStride());
  }
  return inner;
}

SPIRVTypeSize TypeSizes::get(Type type) {
  if (auto [entry, isNew] = cache.try_emplace(type); !isNew)
    return entry->second;
  SPIRVTypeSize size = compute(type);
  return cache[type] = size;
}

SPIRVTypeSize TypeSizes::repeat(Type element, int64_t count, int64_t stride) {
  SPIRVTypeSize one = get(element);
  Quantity step =
      stride ? stride : one.layout.bytes.alignTo(one.layout.alignment);
  return {one.layout.array(count),
          count == 0 ? 0 : (step * (count - 1)) + one.explicitBytes};
}

SPIRVTypeSize TypeSizes::concatenate(spirv::StructType type) {
  SPIRVTypeSize size{MemoryLayout::emptyStruct(), 0};
  for (unsigned index : llvm::seq(type.getNumElements())) {
    SPIRVTypeSize member = get(getMemberType(type, index));
    Quantity offset = type.hasOffset()
                          ? Quantity::known(type.getMemberOffset(index))
                          : size.layout.bytes.alignTo(member.layout.alignment);
    size.layout.addMember(member.layout);
    size.explicitBytes =
        Quantity::larger(size.explicitBytes, offset + member.explicitBytes);
  }
  size.layout.pad();
  return size;
}

SPIRVTypeSize TypeSizes::compute(Type type) {
  auto dense = [](const MemoryLayout &layout) {
    return SPIRVTypeSize{layout, layout.bytes};
  };
  if (type.isInteger(1))
    return dense(MemoryLayout::boolean());
  if (type.isIntOrFloat())
    return dense(MemoryLayout::scalar(
        llvm::divideCeil(type.getIntOrFloatBitWidth(), 8)));
  if (isa<spirv::PointerType>(type))
    return dense(MemoryLayout::scalar(8));
  if (auto vector = dyn_cast<VectorType>(type))
    return dense(
        get(vector.getElementType()).layout.vector(vector.getNumElements()));
  if (auto matrix = dyn_cast<spirv::MatrixType>(type))
    return repeat(matrix.getColumnType(), matrix.getNumColumns(), 0);
  if (auto array = dyn_cast<spirv::ArrayType>(type))
    return repeat(array.getElementType(), array.getNumElements(),
                  array.getArrayStride());
  if (auto array = dyn_cast<spirv::RuntimeArrayType>(type))
    return repeat(array.getElementType(), 0, 0);
  if (auto record = dyn_cast<spirv::StructType>(type))
    return concatenate(record);
  return {};
}

SPIRVTypeSize gpu_validation::getSPIRVSize(Type type) {
  return TypeSizes().get(type);
}

std::optional<vulkan::Storage> gpu_validation::getSPIRVBlockStorage(Type type) {
  auto pointer = cast<spirv::PointerType>(type);
  // An array of blocks is an array of descriptors.
  Type block = pointer.getPointeeType();
  if (isa<spirv::ArrayType, spirv::RuntimeArrayType>(block))
    block = cast<spirv::CompositeType>(block).getElementType(0);
  auto is = [record = dyn_cast<spirv::StructType>(block)](
                spirv::Decoration decoration) {
    return record && record.hasDecoration(decoration);
  };
  switch (pointer.getStorageClass()) {
  case StorageClass::StorageBuffer:
  case StorageClass::PhysicalStorageBuffer:
  case StorageClass::ShaderRecordBufferKHR:
    return vulkan::Storage::StorageBuffer;
  case StorageClass::Uniform:
    return is(spirv::Decoration::BufferBlock) ? vulkan::Storage::StorageBuffer
                                              : vulkan::Storage::UniformBuffer;
  case StorageClass::PushConstant:
    return vulkan::Storage::PushConstants;
  case StorageClass::Workgroup:
    if (is(spirv::Decoration::Block))
      return vulkan::Storage::Workgroup;
    return std::nullopt;
  default:
    return std::nullopt;
  }
}

static void requireArithmetic(Type scalar, Location location, Needs &needs) {
  if (std::optional<uint32_t> capability =
          scalar.isBF16()
              ? llvm::to_underlying(spirv::Capability::BFloat16TypeKHR)
              : vulkan::getArithmeticCapability(getNumberType(scalar)))
    needs.requireCapability(*capability, location);
}

void gpu_validation::addSPIRVTypeNeeds(Type type, bool onlyMoved,
                                       Location location, Needs &needs) {
  if (type.isInteger(1) || type.isInteger(32) || type.isF32())
    return;
  struct Item {
    Type type;
    /// The kind of block that holds it, if one does.
    std::optional<vulkan::Storage> storage;
    bool isOnlyMoved;
  };
  SmallVector<Item> pending{{type, std::nullopt, onlyMoved}};
  llvm::SmallDenseSet<Type, 8> seenRecords;
  while (!pending.empty()) {
    auto [next, storage, isOnlyMoved] = pending.pop_back_val();
    if (auto pointer = dyn_cast<spirv::PointerType>(next)) {
      pending.push_back({pointer.getPointeeType(),
                         getSPIRVBlockStorage(pointer),
                         /*isOnlyMoved=*/false});
    } else if (auto record = dyn_cast<spirv::StructType>(next)) {
      requireAtMost(record.getNumElements(), maxMembers, "a struct", "members",
                    location, needs);
      if (seenRecords.insert(record).second)
        for (Type member : record.getElementTypes())
          pending.push_back({member, storage, isOnlyMoved});
    } else if (auto composite = dyn_cast<spirv::CompositeType>(next)) {
      if (isa<spirv::CooperativeMatrixType>(next))
        needs.requireCapability(
            llvm::to_underlying(spirv::Capability::CooperativeMatrixKHR),
            location);
      if (isa<VectorType>(next) && composite.getNumElements() > 4)
        needs.requireCapability(
            llvm::to_underlying(spirv::Capability::Vector16), location);
      pending.push_back({composite.getElementType(0), storage, isOnlyMoved});
    } else if (next.isIntOrFloat()) {
      bool isNarrow = next.getIntOrFloatBitWidth() < 32 && !next.isBF16();
      if (storage)
        needs.require(
            vulkan::forNarrowStorage(*storage, next.getIntOrFloatBitWidth()),
            location);
      if (!isNarrow || (!storage && !isOnlyMoved))
        requireArithmetic(next, location, needs);
    }
  }
}
