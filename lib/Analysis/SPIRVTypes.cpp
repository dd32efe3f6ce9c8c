//===- SPIRVTypes.cpp - Sizes and features of SPIR-V types ----------------===//

#include "mlir/Dialect/SPIRV/IR/SPIRVTypes.h"
#include "SPIRVFacts.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using spirv::StorageClass;

namespace {
/// Lays out each type once, since aliases let a small text hold a large tree.
class Layouts {
public:
  TypeLayout get(Type type);

private:
  TypeLayout compute(Type type);
  TypeLayout repeat(Type element, int64_t count, int64_t stride);
  TypeLayout concatenate(spirv::StructType type);

  DenseMap<Type, TypeLayout> cache;
};
} // namespace

Type gpu_validation::getSPIRVMemberType(Type type, unsigned index) {
  auto record = cast<spirv::StructType>(type);
  SmallVector<spirv::StructType::MemberDecorationInfo> decorations;
  record.getMemberDecorations(index, decorations);
  unsigned stride = 0;
  std::optional<bool> isRowMajor;
  for (const auto &info : decorations) {
    if (auto number = dyn_cast_if_present<IntegerAttr>(info.decorationValue);
        number && info.decoration == spirv::Decoration::MatrixStride)
      stride = number.getValue().getLimitedValue(UINT32_MAX);
    if (info.decoration == spirv::Decoration::RowMajor ||
        info.decoration == spirv::Decoration::ColMajor)
      isRowMajor = info.decoration == spirv::Decoration::RowMajor;
  }
  Type member = record.getElementType(index), inner = member;
  SmallVector<Type> arrays;
  for (; isa<spirv::ArrayType, spirv::RuntimeArrayType>(inner);
       inner = cast<spirv::CompositeType>(inner).getElementType(0))
    arrays.push_back(inner);
  auto matrix = dyn_cast<spirv::MatrixType>(inner);
  if (!matrix || stride == 0 || !isRowMajor)
    return member;

  unsigned length = matrix.getNumRows(), count = matrix.getNumColumns();
  if (*isRowMajor)
    std::swap(length, count);
  inner = spirv::ArrayType::get(
      VectorType::get(length, matrix.getElementType()), count, stride);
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

TypeLayout Layouts::get(Type type) {
  if (auto [entry, isNew] = cache.try_emplace(type); !isNew)
    return entry->second;
  TypeLayout layout = compute(type);
  return cache[type] = layout;
}

TypeLayout Layouts::repeat(Type element, int64_t count, int64_t stride) {
  TypeLayout one = get(element);
  Quantity copies = Quantity::known(count);
  Quantity padded = one.std430Bytes.alignTo(one.alignment);
  Quantity span = Quantity::known(0);
  if (count != 0)
    span = (stride ? Quantity::known(stride) : padded) *
               Quantity::known(count - 1) +
           one.explicitBytes;
  return {one.packedBytes * copies, padded * copies, one.alignment, span};
}

TypeLayout Layouts::concatenate(spirv::StructType type) {
  Quantity zero = Quantity::known(0);
  TypeLayout layout{zero, zero, 1, zero};
  for (unsigned index : llvm::seq(type.getNumElements())) {
    TypeLayout member = get(getSPIRVMemberType(type, index));
    Quantity offset = layout.std430Bytes.alignTo(member.alignment);
    layout.packedBytes = layout.packedBytes + member.packedBytes;
    layout.std430Bytes = offset + member.std430Bytes;
    layout.alignment = std::max(layout.alignment, member.alignment);
    if (type.hasOffset())
      offset = Quantity::known(type.getMemberOffset(index));
    layout.explicitBytes =
        Quantity::larger(layout.explicitBytes, offset + member.explicitBytes);
  }
  layout.std430Bytes = layout.std430Bytes.alignTo(layout.alignment);
  return layout;
}

TypeLayout Layouts::compute(Type type) {
  auto dense = [](int64_t bytes, int64_t alignment) {
    Quantity size = Quantity::known(bytes);
    return TypeLayout{size, size, alignment, size};
  };
  if (type.isIntOrFloat()) {
    int64_t bytes = type.isInteger(1)
                        ? 4
                        : llvm::divideCeil(type.getIntOrFloatBitWidth(), 8);
    return dense(bytes, bytes);
  }
  if (isa<spirv::PointerType>(type))
    return dense(8, 8);
  if (auto vector = dyn_cast<VectorType>(type)) {
    int64_t bytes = get(vector.getElementType()).alignment;
    return dense(bytes * vector.getNumElements(),
                 bytes * (vector.getNumElements() == 2 ? 2 : 4));
  }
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

TypeLayout gpu_validation::getSPIRVLayout(Type type) {
  return Layouts().get(type);
}

/// The feature for keeping a narrow scalar in `storage`, if there is one.
static bool requireStorage(Type scalar, StorageClass storage, Location location,
                           Needs &needs) {
  struct Row {
    StorageClass storage;
    unsigned width;
    Feature feature;
    StringLiteral vuid;
  };
  static constexpr Row rows[] = {
      {StorageClass::StorageBuffer, 8, Feature::storageBuffer8BitAccess,
       "VUID-RuntimeSpirv-storageBuffer8BitAccess-06328"},
      {StorageClass::StorageBuffer, 16, Feature::storageBuffer16BitAccess,
       "VUID-RuntimeSpirv-storageBuffer16BitAccess-11161"},
      {StorageClass::Uniform, 8, Feature::uniformAndStorageBuffer8BitAccess,
       "VUID-RuntimeSpirv-uniformAndStorageBuffer8BitAccess-06329"},
      {StorageClass::Uniform, 16, Feature::uniformAndStorageBuffer16BitAccess,
       "VUID-RuntimeSpirv-uniformAndStorageBuffer16BitAccess-06332"},
      {StorageClass::PushConstant, 8, Feature::storagePushConstant8,
       "VUID-RuntimeSpirv-storagePushConstant8-06330"},
      {StorageClass::PushConstant, 16, Feature::storagePushConstant16,
       "VUID-RuntimeSpirv-storagePushConstant16-06333"}};
  if (storage == StorageClass::PhysicalStorageBuffer)
    storage = StorageClass::StorageBuffer;
  for (const Row &row : rows) {
    if (row.storage != storage || row.width != scalar.getIntOrFloatBitWidth())
      continue;
    needs.require(row.feature, location,
                  Twine(row.width) + "-bit values in " +
                      stringifyStorageClass(storage) + " memory",
                  row.vuid);
    return true;
  }
  return false;
}

static void requireArithmetic(Type scalar, Location location, Needs &needs) {
  unsigned width = scalar.getIntOrFloatBitWidth();
  if (width == 1 || width == 32)
    return;
  using spirv::Capability;
  Capability capability = Capability::Int64;
  if (scalar.isBF16())
    capability = Capability::BFloat16TypeKHR;
  else if (isa<FloatType>(scalar))
    capability = width == 16 ? Capability::Float16 : Capability::Float64;
  else if (width <= 16)
    capability = width == 8 ? Capability::Int8 : Capability::Int16;
  needs.requireCapability(llvm::to_underlying(capability), location);
}

void gpu_validation::addSPIRVTypeNeeds(Type type, bool onlyMoved,
                                       Location location, Needs &needs) {
  if (type.isInteger(1) || type.isInteger(32) || type.isF32())
    return;
  using Item = std::pair<Type, std::optional<StorageClass>>;
  SmallVector<Item> pending{{type, std::nullopt}};
  llvm::SmallDenseSet<Type, 8> seenRecords;
  while (!pending.empty()) {
    auto [next, storage] = pending.pop_back_val();
    if (auto pointer = dyn_cast<spirv::PointerType>(next)) {
      auto record = dyn_cast<spirv::StructType>(pointer.getPointeeType());
      bool isBuffer =
          record && record.hasDecoration(spirv::Decoration::BufferBlock);
      pending.emplace_back(pointer.getPointeeType(),
                           isBuffer ? StorageClass::StorageBuffer
                                    : pointer.getStorageClass());
    } else if (auto record = dyn_cast<spirv::StructType>(next)) {
      if (seenRecords.insert(record).second)
        for (Type member : record.getElementTypes())
          pending.emplace_back(member, storage);
    } else if (auto composite = dyn_cast<spirv::CompositeType>(next)) {
      if (isa<spirv::CooperativeMatrixType>(next))
        needs.requireCapability(
            llvm::to_underlying(spirv::Capability::CooperativeMatrixKHR),
            location);
      if (isa<VectorType>(next) && composite.getNumElements() > 4)
        needs.requireCapability(
            llvm::to_underlying(spirv::Capability::Vector16), location);
      pending.emplace_back(composite.getElementType(0), storage);
    } else if (next.isIntOrFloat()) {
      bool isNarrow = next.getIntOrFloatBitWidth() < 32 && !next.isBF16();
      bool covered =
          storage ? requireStorage(next, *storage, location, needs) : onlyMoved;
      if (!isNarrow || !covered)
        requireArithmetic(next, location, needs);
    }
  }
}
