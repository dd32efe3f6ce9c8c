//===- EncodeTypes.cpp - Types and constants as instructions --------------===//

#include "Encoder.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVTypes.h"
#include "mlir/IR/BuiltinTypes.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::spirv_reader;
using llvm::to_underlying;

Id Encoder::getType(Type type) {
  // The id comes first, since a struct may point to itself.
  auto [entry, isNew] = typeIds.try_emplace(type, bound);
  if (!isNew)
    return entry->second;
  Id id = newId();
  auto [opcode, operands] = encodeType(type, id);
  return emit(globals, opcode, 0, id, operands);
}

static SmallVector<uint32_t> encodeFloat(FloatType type) {
  if (type.isBF16())
    return {type.getWidth(), newer::BFloat16};
  if (isa<Float8E4M3FNType>(type))
    return {type.getWidth(), newer::E4M3};
  if (isa<Float8E5M2Type>(type))
    return {type.getWidth(), newer::E5M2};
  return {type.getWidth()};
}

std::pair<Opcode, SmallVector<uint32_t>> Encoder::encodeType(Type type, Id id) {
  auto addStride = [&](unsigned stride) {
    if (stride != 0)
      decorate(id, spv::Decoration::ArrayStride, stride);
  };
  if (type.isInteger(1))
    return {Opcode::OpTypeBool, {}};
  if (auto integer = dyn_cast<IntegerType>(type))
    return {Opcode::OpTypeInt, {integer.getWidth(), integer.isSigned()}};
  if (auto number = dyn_cast<FloatType>(type))
    return {Opcode::OpTypeFloat, encodeFloat(number)};
  if (auto vector = dyn_cast<VectorType>(type))
    return {
        Opcode::OpTypeVector,
        {getType(vector.getElementType()), uint32_t(vector.getNumElements())}};
  if (auto matrix = dyn_cast<spirv::MatrixType>(type))
    return {Opcode::OpTypeMatrix,
            {getType(matrix.getColumnType()), matrix.getNumColumns()}};
  if (auto array = dyn_cast<spirv::ArrayType>(type)) {
    addStride(array.getArrayStride());
    return {
        Opcode::OpTypeArray,
        {getType(array.getElementType()), getNumber(array.getNumElements())}};
  }
  if (auto array = dyn_cast<spirv::RuntimeArrayType>(type)) {
    addStride(array.getArrayStride());
    return {Opcode::OpTypeRuntimeArray, {getType(array.getElementType())}};
  }
  if (isa<spirv::StructType>(type))
    return {Opcode::OpTypeStruct, encodeStruct(type, id)};
  if (auto pointer = dyn_cast<spirv::PointerType>(type))
    return {Opcode::OpTypePointer,
            {to_underlying(pointer.getStorageClass()),
             getType(pointer.getPointeeType())}};
  if (auto image = dyn_cast<spirv::ImageType>(type))
    return {Opcode::OpTypeImage,
            {getType(image.getElementType()), to_underlying(image.getDim()),
             to_underlying(image.getDepthInfo()),
             to_underlying(image.getArrayedInfo()),
             to_underlying(image.getSamplingInfo()),
             to_underlying(image.getSamplerUseInfo())}};
  if (auto image = dyn_cast<spirv::SampledImageType>(type))
    return {Opcode::OpTypeSampledImage, {getType(image.getImageType())}};
  if (auto matrix = dyn_cast<spirv::CooperativeMatrixType>(type))
    return {newer::typeCooperativeMatrix,
            {getType(matrix.getElementType()),
             getNumber(to_underlying(matrix.getScope())),
             getNumber(matrix.getRows()), getNumber(matrix.getColumns()),
             getNumber(to_underlying(matrix.getUse()))}};
  return {Opcode::OpTypeOpaque, {}};
}

SmallVector<uint32_t> Encoder::encodeStruct(Type type, Id id) {
  auto record = cast<spirv::StructType>(type);
  SmallVector<spirv::StructType::StructDecorationInfo> own;
  record.getStructDecorations(own);
  for (const auto &info : own)
    decorate(id, spv::Decoration{to_underlying(info.decoration)});
  SmallVector<spirv::StructType::MemberDecorationInfo> ofMembers;
  record.getMemberDecorations(ofMembers);
  for (const auto &[member, kind, value] : ofMembers) {
    auto number = dyn_cast_if_present<IntegerAttr>(value);
    emit(
        globals, Opcode::OpMemberDecorate, 0, 0,
        {id, member, to_underlying(kind),
         uint32_t(number ? number.getValue().getLimitedValue(UINT32_MAX) : 0)});
  }
  SmallVector<uint32_t> members;
  for (uint32_t member : llvm::seq(record.getNumElements())) {
    members.push_back(getType(record.getElementType(member)));
    if (record.hasOffset())
      emit(globals, Opcode::OpMemberDecorate, 0, 0,
           {id, member, to_underlying(spv::Decoration::Offset),
            uint32_t(record.getMemberOffset(member))});
  }
  return members;
}

Id Encoder::getNumber(uint32_t value) {
  if (Id id = numberIds.lookup(value))
    return id;
  Id type = getType(IntegerType::get(current.op->getContext(), 32));
  return numberIds[value] =
             emit(globals, Opcode::OpConstant, type, newId(), value);
}

/// Needs depend on the value of only one kind of constant, the offsets of
/// texels. Of any other it matters only that it is defined outside functions.
Id Encoder::getConstant(Type type, Attribute value) {
  Id typeId = getType(type);
  if (auto number = dyn_cast_if_present<IntegerAttr>(value);
      number && type.isInteger(32))
    return emit(globals, Opcode::OpConstant, typeId, newId(),
                uint32_t(number.getValue().getLimitedValue()));
  auto numbers = dyn_cast_if_present<DenseIntElementsAttr>(value);
  if (!numbers || !isa<VectorType>(type) ||
      !numbers.getElementType().isInteger(32))
    return emit(globals, Opcode::OpUndef, typeId, newId(), {});
  SmallVector<uint32_t> components;
  for (const APInt &number : numbers)
    components.push_back(getNumber(number.getZExtValue()));
  return emit(globals, Opcode::OpConstantComposite, typeId, newId(),
              components);
}
