//===- Layout.cpp - How values lie in memory ------------------------------===//

#include "gpu-validation/Readers/MLIR/Layout.h"
#include "gpu-validation/Readers/MLIR/Allocations.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVAttributes.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace mlir::gpu_validation;

static MemorySpace getSpace(gpu::AddressSpace space) {
  switch (space) {
  case gpu::AddressSpace::Global:
    return MemorySpace::Default;
  case gpu::AddressSpace::Workgroup:
    return MemorySpace::Workgroup;
  case gpu::AddressSpace::Private:
    return MemorySpace::Private;
  }
  return MemorySpace::Unsupported;
}

static MemorySpace getSpace(spirv::StorageClass storage) {
  switch (storage) {
  case spirv::StorageClass::StorageBuffer:
    return MemorySpace::Default;
  case spirv::StorageClass::Workgroup:
    return MemorySpace::Workgroup;
  case spirv::StorageClass::Function:
  case spirv::StorageClass::Private:
    return MemorySpace::Private;
  default:
    return MemorySpace::Unsupported;
  }
}

/// Upstream's numbers for Vulkan, and 1, which is global memory in LLVM's GPU
/// back ends.
static MemorySpace getSpace(const APInt &number) {
  if (number.ule(1))
    return MemorySpace::Default;
  if (number == 3)
    return MemorySpace::Workgroup;
  return number == 5 || number == 6 ? MemorySpace::Private
                                    : MemorySpace::Unsupported;
}

MemorySpace gpu_validation::getMemorySpace(BaseMemRefType type) {
  Attribute space = type.getMemorySpace();
  if (!space)
    return MemorySpace::Default;
  if (auto named = dyn_cast<gpu::AddressSpaceAttr>(space))
    return getSpace(named.getValue());
  if (auto storage = dyn_cast<spirv::StorageClassAttr>(space))
    return getSpace(storage.getValue());
  if (auto number = dyn_cast<IntegerAttr>(space))
    return getSpace(number.getValue());
  // The attribute is compared as text, so as not to depend on the nvvm dialect.
  if (space.getDialect().getNamespace() == "nvvm" &&
      llvm::to_string(space) == "#nvvm.memory_space<shared>")
    return MemorySpace::Workgroup;
  return MemorySpace::Unsupported;
}

unsigned gpu_validation::getScalarBits(Type type) {
  if (auto vector = dyn_cast<VectorType>(type))
    type = vector.getElementType();
  if (type.isIndex())
    return indexBits;
  return type.isIntOrFloat() ? type.getIntOrFloatBitWidth() : 0;
}

bool gpu_validation::isBrainFloat(Type type) {
  return !isa<BaseMemRefType>(type) && getElementTypeOrSelf(type).isBF16();
}

bool gpu_validation::isNativeVector(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return vector && vector.getRank() == 1 && !vector.isScalable() &&
         vector.getDimSize(0) >= 2 && vector.getDimSize(0) <= 4;
}

int64_t gpu_validation::getStrideBytes(Type element) {
  int64_t bytes = llvm::divideCeil(getScalarBits(element), 8);
  if (isNativeVector(element))
    bytes *= llvm::PowerOf2Ceil(cast<VectorType>(element).getNumElements());
  return bytes;
}

Type gpu_validation::getHostType(Type scalar) {
  Type element = getElementTypeOrSelf(scalar);
  if (!element.isIndex() && !element.isInteger(1))
    return scalar;
  Type word = IntegerType::get(scalar.getContext(), indexBits);
  auto vector = dyn_cast<VectorType>(scalar);
  return vector ? Type(vector.clone(word)) : word;
}

std::optional<int64_t> gpu_validation::getSpan(MemRefType type,
                                               ValueRange dynamicSizes) {
  SmallVector<int64_t, 4> sizes(type.getShape());
  if (llvm::is_contained(sizes, 0))
    return 0;
  for (int64_t &size : sizes) {
    if (ShapedType::isStatic(size))
      continue;
    if (dynamicSizes.empty())
      return std::nullopt;
    size = getStaticSize(dynamicSizes.front()).value_or(-1);
    if (size < 0)
      return std::nullopt;
    dynamicSizes = dynamicSizes.drop_front();
  }

  uint64_t span = 1;
  if (type.getLayout().isIdentity()) {
    for (int64_t size : sizes)
      span = llvm::SaturatingMultiply<uint64_t>(span, size);
  } else {
    SmallVector<int64_t, 4> strides;
    int64_t offset = 0;
    // The mark of a dynamic offset or stride is negative.
    if (failed(type.getStridesAndOffset(strides, offset)) || offset < 0)
      return std::nullopt;
    span += offset;
    for (auto [size, stride] : llvm::zip_equal(sizes, strides)) {
      if (stride < 0)
        return std::nullopt;
      span = llvm::SaturatingMultiplyAdd<uint64_t>(
          std::max<int64_t>(size - 1, 0), stride, span);
    }
  }
  return std::min<uint64_t>(span, INT64_MAX);
}

std::optional<int64_t> gpu_validation::getStaticSize(Value size) {
  auto dim = size.getDefiningOp<memref::DimOp>();
  if (!dim)
    return getConstantIntValue(size);
  auto type = dyn_cast<MemRefType>(skipMemRefCasts(dim.getSource()).getType());
  std::optional<int64_t> axis = dim.getConstantIndex();
  if (!type || !axis || *axis < 0 || *axis >= type.getRank() ||
      type.isDynamicDim(*axis))
    return std::nullopt;
  return type.getDimSize(*axis);
}

DenseElementsAttr gpu_validation::getDenseElements(Attribute constant) {
  // A sparse constant may stand for any number of zeros.
  constexpr int64_t maxSparseElements = 1 << 16;
  if (auto sparse = dyn_cast_if_present<SparseElementsAttr>(constant);
      sparse && sparse.getElementType().isIntOrIndexOrFloat() &&
      sparse.getNumElements() <= maxSparseElements)
    return DenseElementsAttr::get(
        sparse.getType(), llvm::to_vector(sparse.getValues<Attribute>()));
  auto resource = dyn_cast_if_present<DenseResourceElementsAttr>(constant);
  if (!resource)
    return dyn_cast_if_present<DenseElementsAttr>(constant);
  // A resource keeps each boolean in a byte, and a dense attribute in a bit.
  Type element = resource.getElementType();
  ArrayRef<char> data = resource.getData();
  bool isSplat = false;
  if (!element.isIntOrIndexOrFloat() || getScalarBits(element) < 8 ||
      data.empty() ||
      !DenseElementsAttr::isValidRawBuffer(resource.getType(), data, isSplat))
    return {};
  return DenseElementsAttr::getFromRawBuffer(resource.getType(), data);
}

Value gpu_validation::skipIndexCasts(Value value) {
  while (
      isa_and_present<arith::IndexCastOp, arith::IndexCastUIOp, index::CastSOp,
                      index::CastUOp>(value.getDefiningOp()) &&
      getScalarBits(value.getDefiningOp()->getOperand(0).getType()) ==
          getScalarBits(value.getType()))
    value = value.getDefiningOp()->getOperand(0);
  return value;
}
