//===- Types.cpp - The types that compile, and what they need -------------===//

#include "Types.h"
#include "gpu-validation/Readers/MLIR/Allocations.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVTypes.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"

using namespace mlir;
using namespace mlir::gpu_validation;

std::string gpu_validation::quote(Type type) {
  std::string text;
  llvm::raw_string_ostream(text) << '\'' << type << '\'';
  return text;
}

static Refusal refuseScalarType(Type type) {
  if (isa<IndexType, BFloat16Type, Float16Type, Float32Type, Float64Type>(type))
    return std::nullopt;
  if (auto integer = dyn_cast<IntegerType>(type)) {
    if (type.isSignlessInteger(1) ||
        llvm::is_contained({8u, 16u, 32u, 64u}, integer.getWidth()))
      return std::nullopt;
    return "SPIR-V has no type " + quote(type) +
           "; use an integer of 8, 16, 32 or 64 bits";
  }
  if (isa<FloatType>(type))
    return quote(type) +
           " is never emulated; use f16, bf16, f32 or f64, or keep "
           "its bits in an integer";
  if (isa<TensorType>(type))
    return quote(type) + " is a tensor; bufferize it first";
  return "type " + quote(type) +
         " has no SPIR-V form; use integers, floats or vectors of them";
}

static Refusal refuseVectorType(VectorType type) {
  if (type.isScalable())
    return quote(type) + " is scalable; use a vector of fixed size";
  uint64_t elements = 1;
  for (int64_t size : type.getShape())
    elements = llvm::SaturatingMultiply<uint64_t>(elements, size);
  if (elements > maxVectorElements)
    return quote(type) + " has more than " + std::to_string(maxVectorElements) +
           " elements; loop over smaller vectors";
  if (type.getElementType().isUnsignedInteger())
    return quote(type) + " has unsigned elements; use signless ones";
  return refuseScalarType(type.getElementType());
}

Refusal gpu_validation::refuseValueType(Type type, bool opaque) {
  if (auto vector = dyn_cast<VectorType>(type))
    return refuseVectorType(vector);
  if (isa<BaseMemRefType, spirv::PointerType>(type))
    return "Vulkan cannot choose or return memory at run time, as " +
           quote(type) + " would need; carry an index into it instead";
  if (opaque && isa<gpu::MMAMatrixType, spirv::ArrayType, spirv::StructType,
                    spirv::MatrixType, spirv::CooperativeMatrixType>(type))
    return std::nullopt;
  return refuseScalarType(type);
}

Refusal gpu_validation::refuseIndex(const APInt &value) {
  if (value.isSignedIntN(indexBits) || value.isIntN(indexBits))
    return std::nullopt;
  return std::to_string(value.getSExtValue()) +
         " does not fit 'index', which has 32 bits; use i64";
}

Refusal gpu_validation::refuseIndices(DenseElementsAttr values) {
  if (values.getElementType().isIndex())
    for (const APInt &element : values.getValues<APInt>())
      if (Refusal refusal = refuseIndex(element))
        return refusal;
  return std::nullopt;
}

Refusal gpu_validation::refuseMemRefType(BaseMemRefType type) {
  auto ranked = dyn_cast<MemRefType>(type);
  if (!ranked)
    return quote(type) + " has no rank; give it one";
  if (getMemorySpace(type) == MemorySpace::Unsupported)
    return "the memory space of " + quote(type) +
           " is not supported; use the global, workgroup or private one";
  if (!ranked.getLayout().isIdentity() && !ranked.isStrided())
    return "the layout of " + quote(type) +
           " is not strided; normalize the memref first";
  return refuseValueType(type.getElementType());
}

Refusal gpu_validation::refuseWholeElement(Type element) {
  if (!isStoredAsScalars(element))
    return std::nullopt;
  return "memory holds only vectors of 2 to 4 numbers, not " + quote(element) +
         "; use a memref of scalars with 'vector.load'";
}

Refusal gpu_validation::refuseAllocation(MemRefType type,
                                         ValueRange dynamicSizes) {
  if (Refusal refusal = refuseMemRefType(type))
    return refusal;
  std::optional<int64_t> span = getSpan(type, dynamicSizes);
  if (getMemorySpace(type) != MemorySpace::Workgroup ||
      isStoredAsScalars(type.getElementType())) {
    if (!span)
      return "the size of " + quote(type) +
             " is not constant; allocate the most that can be needed";
    if (*span > INT32_MAX)
      return quote(type) + " is too large for 32-bit indices; use a buffer";
    return std::nullopt;
  }
  // A workgroup array of unknown size gets all the memory that is left, which
  // settles only its outermost dimension.
  if (span || (type.getLayout().isIdentity() &&
               (!dynamicSizes.empty() ||
                !ShapedType::isDynamicShape(type.getShape().drop_front()))))
    return std::nullopt;
  return "the strides of " + quote(type) +
         " are not known, or are negative; allocate a static shape and take a "
         "view of it";
}

void gpu_validation::addArithmeticNeeds(Type type, Location location,
                                        Needs &needs) {
  if (auto matrix = dyn_cast<gpu::MMAMatrixType>(type))
    type = matrix.getElementType();
  else if (auto vector = dyn_cast<VectorType>(type))
    type = vector.getElementType();

  if (type.isF16())
    needs.require(Feature::shaderFloat16, location, "f16 arithmetic");
  else if (type.isBF16())
    needs.require(Feature::shaderBFloat16Type, location, "bf16 values");
  else if (type.isF64())
    needs.require(Feature::shaderFloat64, location, "f64 values");
  else if (type.isInteger(8))
    needs.require(Feature::shaderInt8, location, "i8 arithmetic");
  else if (type.isInteger(16))
    needs.require(Feature::shaderInt16, location, "i16 arithmetic");
  else if (type.isInteger(64))
    needs.require(Feature::shaderInt64, location, "i64 values");
}

void gpu_validation::addWideTypeNeeds(Type type, Location location,
                                      Needs &needs) {
  if (getScalarBits(type) == 64 || isBrainFloat(type))
    addArithmeticNeeds(type, location, needs);
}

Quantity gpu_validation::getChipBytes(Type element) {
  if (!isa<ComplexType, DataLayoutTypeInterface, FloatType, IndexType,
           IntegerType, VectorType>(element))
    return Quantity::unknown();
  DataLayout layout;
  llvm::TypeSize size = layout.getTypeSize(element);
  return size.isScalable()
             ? Quantity::unknown()
             : Quantity::known(llvm::alignTo(
                   size.getFixedValue(), layout.getTypeABIAlignment(element)));
}

WorkgroupVariable gpu_validation::describeWorkgroupArray(Type element,
                                                         const Quantity &count,
                                                         Location location) {
  // A boolean takes four bytes here (Vulkan, "Workgroup" storage size).
  element = getHostType(element);
  int64_t stride = std::max<int64_t>(getStrideBytes(element), 1);
  int64_t packed = stride;
  if (isNativeVector(element))
    packed = getStrideBytes(getElementTypeOrSelf(element)) *
             cast<VectorType>(element).getNumElements();
  return {location, "", count * Quantity::known(packed),
          count * Quantity::known(stride), stride};
}

void gpu_validation::addPrivateArray(Value allocation, Needs &needs,
                                     StringRef function) {
  auto [element, count] = getStoredArray(allocation);
  if (count)
    needs.privateVariables.push_back(
        {allocation.getLoc(), "",
         Quantity(*count) * getStrideBytes(getHostType(element)),
         function.str(),
         Quantity(*count) * (getViewedElement(allocation)
                                 ? Quantity(getStrideBytes(element))
                                 : getChipBytes(element))});
}

void gpu_validation::addAllocationNeeds(Value allocation, bool inWorkgroup,
                                        const void *identity, Needs &needs,
                                        StringRef name) {
  auto [element, count] = getStoredArray(allocation);
  // Only buffers can hold 8- and 16-bit values without arithmetic on them.
  addArithmeticNeeds(element, allocation.getLoc(), needs);
  if (!inWorkgroup)
    return;
  WorkgroupVariable variable = describeWorkgroupArray(
      element, count ? Quantity::known(*count) : Quantity(),
      allocation.getLoc());
  variable.name = name;
  if (count)
    variable.chipBytes =
        Quantity(*count) * (getViewedElement(allocation)
                                ? Quantity(getStrideBytes(element))
                                : getChipBytes(element));
  variable.identity = identity;
  variable.isPerCall = identity == allocation.getDefiningOp();
  needs.workgroupVariables.push_back(std::move(variable));
}
