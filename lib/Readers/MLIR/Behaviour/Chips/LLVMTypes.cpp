//===- LLVMTypes.cpp - The scalars and the layout of the lower types ------===//

#include "mlir/Dialect/LLVMIR/LLVMTypes.h"
#include "Chips.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using readers::DataType;

const DataType *Pointers::convertType(Type type) {
  readers::DataTypes &types = reader.types;
  // These stand for a view of workgroup memory, as a memref does.
  if (isa<nvgpu::MBarrierGroupType, nvgpu::WarpgroupMatrixDescriptorType>(type))
    return &types.getVoid();

  std::vector<DataType::Member> members;
  auto convertPart = [&](Type part) {
    if (holdsPointers(part))
      typesWithPointers.insert(type);
    return &reader.getType(part);
  };
  if (auto array = dyn_cast<LLVM::LLVMArrayType>(type))
    return &types.addArray(*convertPart(array.getElementType()),
                           array.getNumElements());
  if (auto record = dyn_cast<LLVM::LLVMStructType>(type)) {
    // A struct with a name may hold itself.
    if (record.isIdentified() && !getBytes(type))
      return &types.addHandle();
    for (Type member : record.getBody())
      members.push_back({"", convertPart(member)});
  } else if (auto pointer = dyn_cast<LLVM::LLVMPointerType>(type)) {
    bool hasWindow = pointer.getAddressSpace() == FatBufferSpace ||
                     pointer.getAddressSpace() == BufferResourceSpace;
    typesWithPointers.insert(type);
    members.push_back({"", &types.addInteger(32, /*isSigned=*/false)});
    members.resize(hasWindow ? WindowBytes + 1 : Offset + 1,
                   {"", &types.addInteger(64, /*isSigned=*/true)});
  } else {
    return nullptr;
  }
  return &types.addStruct(std::move(members));
}

bool Pointers::holdsPointers(Type type) {
  reader.getType(type);
  return typesWithPointers.contains(type);
}

/// Both vendors align a scalar or a vector to its size. MLIR's `DataLayout`
/// does so only in a module that states it, and stops at a type that has no
/// size.
std::optional<Pointers::Layout> Pointers::layOut(Type type, unsigned depth) {
  // With this limit no sum or product overflows.
  constexpr uint64_t maxBytes = uint64_t{1} << 40;
  auto alignToSize = [](uint64_t bits) {
    int64_t bytes = llvm::PowerOf2Ceil(llvm::divideCeil(bits, 8));
    return bytes == 0 ? std::nullopt : std::optional(Layout{bytes, bytes});
  };
  if (type.isIntOrFloat())
    return alignToSize(type.getIntOrFloatBitWidth());
  // The size of a pointer into other memory depends on the back end's flags.
  if (auto pointer = dyn_cast<LLVM::LLVMPointerType>(type);
      pointer && llvm::is_contained({GenericSpace, GlobalSpace, ConstantSpace},
                                    pointer.getAddressSpace()))
    return alignToSize(
        DataLayout::closest(reader.kernel.op).getTypeSizeInBits(type));
  if (auto vector = dyn_cast<VectorType>(type);
      vector && !vector.isScalable() && vector.getRank() == 1 &&
      vector.getElementType().isIntOrFloat() &&
      llvm::isUInt<16>(vector.getDimSize(0)))
    return alignToSize(vector.getDimSize(0) * vector.getElementTypeBitWidth());

  if (auto array = dyn_cast<LLVM::LLVMArrayType>(type)) {
    const auto &element = measure(array.getElementType(), depth + 1);
    if (!element || llvm::SaturatingMultiply<uint64_t>(
                        element->bytes, array.getNumElements()) > maxBytes)
      return std::nullopt;
    return Layout{int64_t(element->bytes * array.getNumElements()),
                  element->alignment};
  }
  auto record = dyn_cast<LLVM::LLVMStructType>(type);
  if (!record || record.isOpaque())
    return std::nullopt;
  Layout whole{0, 1};
  for (Type each : record.getBody()) {
    const auto &member = measure(each, depth + 1);
    if (!member || uint64_t(whole.bytes + member->bytes) > maxBytes)
      return std::nullopt;
    int64_t alignment = record.isPacked() ? 1 : member->alignment;
    whole.offsets.push_back(llvm::alignTo(whole.bytes, alignment));
    whole.bytes = whole.offsets.back() + member->bytes;
    whole.alignment = std::max(whole.alignment, alignment);
  }
  whole.bytes = llvm::alignTo(whole.bytes, whole.alignment);
  return whole;
}

const std::optional<Pointers::Layout> &Pointers::measure(Type type,
                                                         unsigned depth) {
  constexpr unsigned maxDepth = 64;
  auto [entry, isNew] = layouts.try_emplace(type.getAsOpaquePointer());
  if (isNew && depth != maxDepth)
    entry->second = layOut(type, depth);
  return entry->second;
}

std::optional<int64_t> Pointers::getBytes(Type type) {
  const std::optional<Layout> &layout = measure(type);
  return layout ? std::optional(layout->bytes) : std::nullopt;
}

int64_t Pointers::getMemberOffset(Type record, unsigned member) {
  return measure(record)->offsets[member];
}
