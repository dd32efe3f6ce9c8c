//===- BinaryTypes.cpp - A binary's types, for reading its code -----------===//

#include "BinaryTypes.h"
#include "Readers/Common/Limits.h"
#include "llvm/ADT/Sequence.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::spirv_reader;
using readers::DataType;
using spv::Decoration;

BinaryTypes::BinaryTypes(const Module &module)
    : module(module), binary(module.binary),
      converted(binary.getGlobals().size()) {
  // Pointers come first, since a struct may hold one that is defined after it.
  SmallVector<std::pair<DataType *, Id>> pointers;
  for (auto [index, global] : llvm::enumerate(binary.getGlobals())) {
    if (global.opcode == Opcode::OpMemberName)
      memberNames[{global[0], global[1]}] = abbreviate(global.getString(2));
    if (global.opcode != Opcode::OpTypePointer &&
        global.opcode != newer::typeUntypedPointer)
      continue;
    DataType &pointer = readers::addSPIRVPointer(types, global[0]);
    pointer.strideBytes =
        binary.getDecoration(global.result, Decoration::ArrayStride)
            .value_or(0);
    converted[index] = &pointer;
    if (global.opcode == Opcode::OpTypePointer)
      pointers.emplace_back(&pointer, global[1]);
  }
  for (auto [index, global] : llvm::enumerate(binary.getGlobals()))
    if (global.result && !global.type && !converted[index])
      converted[index] = &convert(global);
  for (auto [pointer, pointee] : pointers)
    pointer->element = &get(pointee);
}

const DataType &BinaryTypes::get(Id type) const {
  size_t index = binary.getIndex(type);
  return index < converted.size() && converted[index] ? *converted[index]
                                                      : types.getVoid();
}

/// Zero if it is unknown or not positive.
uint64_t BinaryTypes::getLength(Id constant) const {
  return std::max<int64_t>(
      module.constants.getNumber(constant).value.value_or(0), 0);
}

const DataType &BinaryTypes::convertMatrix(const Instruction &type) {
  return types.addSharedMatrix(
      get(type[0]), getLength(type[2]), getLength(type[3]),
      module.constants.is(type[1], spv::Scope::Subgroup)
          ? program::Scope::Subgroup
          : program::Scope::Workgroup);
}

const DataType &BinaryTypes::convert(const Instruction &type) {
  if (type.opcode == newer::typeCooperativeMatrix)
    return convertMatrix(type);
  if (type.opcode == newer::typeVectorId)
    return types.addVector(get(type[0]), getLength(type[1]));
  auto getStride = [&] {
    return binary.getDecoration(type.result, Decoration::ArrayStride);
  };
  switch (type.opcode) {
  case Opcode::OpTypeVoid:
  case Opcode::OpTypeFunction:
  case Opcode::OpString:
  case Opcode::OpExtInstImport:
  case Opcode::OpDecorationGroup:
    return types.getVoid();
  case Opcode::OpTypeBool:
    return types.addInteger(1, /*isSigned=*/false);
  case Opcode::OpTypeInt:
    return types.addInteger(type[0], type[1] != 0);
  case Opcode::OpTypeFloat:
    return types.addFloat(type[0], type.operands.size() > 1 ? type[1] + 1 : 0);
  case Opcode::OpTypeVector:
    return types.addVector(get(type[0]), type[1]);
  case Opcode::OpTypeMatrix:
    return types.addArray(get(type[0]), type[1]);
  case Opcode::OpTypeArray:
    return types.addArray(get(type[0]), getLength(type[1]), getStride(),
                          module.constants.get(type[1]).defaults);
  case Opcode::OpTypeRuntimeArray:
    return types.addArray(get(type[0]), 0, getStride());
  case Opcode::OpTypeStruct:
    return convertStruct(type);
  case Opcode::OpTypeCooperativeMatrixNV:
    return convertMatrix(type);
  case Opcode::OpTypeImage:
    return types.addHandle(readers::getSPIRVImageShape(
        type[1], type[6], /*isArrayed=*/type[3] != 0,
        /*isMultisampled=*/type[4] != 0));
  case Opcode::OpTypeSampledImage:
    return types.addHandle(get(type[0]).image);
  default:
    return types.addHandle();
  }
}

const DataType &BinaryTypes::convertStruct(const Instruction &type) {
  std::vector<DataType::Member> members;
  for (uint32_t index = 0; index != type.operands.size(); ++index) {
    auto find = [&](Decoration kind) {
      return binary.getDecoration(type.result, kind, index);
    };
    StringRef name = memberNames.lookup({type.result, index});
    DataType::Member member{
        name.empty() ? "member" + std::to_string(index) : name.str(),
        &get(type[index]), find(Decoration::Offset),
        find(Decoration::Coherent) || find(Decoration::Volatile)};
    if (std::optional<uint32_t> stride = find(Decoration::MatrixStride))
      member.type = &types.layOutMatrices(
          *member.type, *stride, find(Decoration::RowMajor).has_value());
    members.push_back(std::move(member));
  }
  return types.addStruct(std::move(members), /*bytes=*/0,
                         abbreviate(binary.getName(type.result)));
}

/// Whether the variable has the decoration, or each member of its block does.
bool BinaryTypes::hasDecoration(Id variable, Id block, Decoration kind) const {
  size_t count = get(block).members.size();
  return binary.getDecoration(variable, kind) ||
         (count != 0 && llvm::all_of(llvm::seq(count), [&](size_t member) {
            return binary.getDecoration(block, kind, member).has_value();
          }));
}

Id BinaryTypes::getInitializer(const Instruction &variable) {
  return variable[variable.opcode == newer::untypedVariable ? 2 : 1];
}

readers::SPIRVVariable
BinaryTypes::describe(const Instruction &variable) const {
  Id id = variable.result, pointee = binary.getPointee(variable);
  readers::SPIRVVariable result{variable[0], &get(variable.type), &get(pointee),
                                binary.getName(id).str()};
  result.hasInitializer = getInitializer(variable) != 0;
  if (variable.get<spv::StorageClass>(0) != spv::StorageClass::Function) {
    Id block = module.types.get(pointee).element;
    auto find = [&](Decoration kind) { return binary.getDecoration(id, kind); };
    result.builtIn = find(Decoration::BuiltIn);
    if (std::optional<uint32_t> binding = find(Decoration::Binding))
      result.binding = {find(Decoration::DescriptorSet).value_or(0), *binding};
    result.isBlock = binary.getDecoration(block, Decoration::Block).has_value();
    result.isBufferBlock =
        binary.getDecoration(block, Decoration::BufferBlock).has_value();
    result.isCoherent =
        find(Decoration::Coherent) || find(Decoration::Volatile);
    result.isRestrict = hasDecoration(id, block, Decoration::Restrict);
    result.block = module.getVariableName(variable).str();
    // The source names a block that has no name of its own by its members.
    if (result.name.empty() && get(block).members.size() == 1)
      result.name = memberNames.lookup({block, 0}).str();
    if (result.name.empty())
      result.name = result.block;
  }
  if (result.name.empty())
    result.name = "%" + std::to_string(id);
  return result;
}
