//===- SPIRVMemory.cpp - SPIR-V's variables, pointers and accesses --------===//

#include "SPIRVNumbers.h"
#include "SPIRVTranslator.h"
#include "llvm/ADT/STLExtras.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::readers;
using llvm::ArrayRef;
using program::Opcode;
using program::Space;
using spv::StorageClass;

std::optional<Space> readers::getSPIRVSpace(uint32_t storageClass) {
  switch (StorageClass{storageClass}) {
  case StorageClass::Function:
  case StorageClass::Private:
    return Space::Private;
  case StorageClass::Workgroup:
    return Space::Workgroup;
  // Before SPIR-V 1.3, storage buffers were in the class `Uniform`.
  case StorageClass::Uniform:
  case StorageClass::StorageBuffer:
  case StorageClass::PhysicalStorageBuffer:
  case StorageClass::CrossWorkgroup:
    return Space::Buffer;
  case StorageClass::PushConstant:
    return Space::Constant;
  default:
    return std::nullopt;
  }
}

DataType &readers::addSPIRVPointer(DataTypes &types, uint32_t storageClass) {
  return types.addPointer(getSPIRVSpace(storageClass),
                          StorageClass{storageClass} ==
                              StorageClass::PhysicalStorageBuffer);
}

//===----------------------------------------------------------------------===//
// Variables and pointers
//===----------------------------------------------------------------------===//

Term SPIRVTranslator::makePointer(const DataType &type, Pointee pointee) {
  if (type.kind != DataType::Kind::Pointer)
    return {&type, getUnknown(builder, type)};
  Term pointer{&type};
  if (pointee.kind == Reference::Kind::Physical)
    pointer.scalars = {getDeviceAddress(builder, pointee)};
  pointer.pointee = &pointees.emplace_back(std::move(pointee));
  return pointer;
}

Term SPIRVTranslator::declare(const SPIRVVariable &variable) {
  StorageClass storage{variable.storageClass};
  std::optional<Space> space = getSPIRVSpace(variable.storageClass);
  if (storage == StorageClass::TaskPayloadWorkgroupEXT && writesTaskPayload)
    space = Space::Workgroup;
  if (!space) {
    Pointee pointee{{Reference::Kind::External, variable.type}};
    if (storage == StorageClass::Input)
      pointee.builtIn = variable.builtIn;
    if (storage == StorageClass::UniformConstant) {
      program::Object object{Space::Image, variable.name};
      object.mayAlias = !variable.isRestrict;
      object.binding = variable.binding;
      pointee = {objects.declareResource(std::move(object), *variable.type)};
      pointee.isCoherent = variable.isCoherent;
    }
    return makePointer(*variable.pointerType, std::move(pointee));
  }

  if (storage == StorageClass::Uniform && !variable.isBufferBlock)
    space = Space::Constant;
  Declaration declaration{{*space, variable.name}, variable.type};
  declaration.block = variable.block;
  declaration.object.mayAlias =
      (space == Space::Buffer || storage == StorageClass::Uniform) &&
      !variable.isRestrict;
  if (space == Space::Workgroup) {
    // Vulkan allows workgroup memory no initializer but zeros.
    declaration.object.isZeroed = variable.hasInitializer;
    declaration.isOverlaid = variable.isBlock;
  } else if (space != Space::Private) {
    declaration.object.binding = variable.binding;
    declaration.object.isDescriptorArray =
        variable.type->kind == DataType::Kind::Array;
  }
  Pointee pointee{objects.declare(std::move(declaration))};
  pointee.isCoherent = variable.isCoherent || space != Space::Buffer;
  return makePointer(*variable.pointerType, std::move(pointee));
}

void SPIRVTranslator::initialize(const Term &pointer, const Term *value) {
  Pointee pointee = getPointee(pointer);
  if (pointee.kind != Reference::Kind::Object ||
      pointee.space != Space::Private)
    return;
  if (value)
    store(builder, pointee, getScalars(*value, *pointee.type));
  else
    builder.reset(pointee.address.object);
}

Pointee SPIRVTranslator::getPointee(const Term &pointer) {
  static const DataType nothing;
  const DataType *type = pointer.type;
  if (!type || type->kind != DataType::Kind::Pointer)
    return {{Reference::Kind::External, &nothing}};
  if (pointer.pointee)
    return *pointer.pointee;
  const DataType &target = type->element ? *type->element : nothing;
  if (type->isPhysical)
    return {referToAddress(getScalar(pointer), target)};
  Pointee pointee{{Reference::Kind::External, &target}};
  pointee.selector = getScalar(pointer);
  if (type->space) {
    pointee.kind = Reference::Kind::Untracked;
    pointee.space = *type->space;
  }
  return pointee;
}

Pointee SPIRVTranslator::getPointee(const SPIRVOperation &operation,
                                    size_t position) {
  if (position < operation.operands.size())
    return getPointee(operation.operands[position]);
  return getPointee(Term());
}

Term SPIRVTranslator::retype(const Term &pointer, const DataType &type) {
  Pointee pointee = getPointee(pointer);
  pointee.type = &type;
  if (type.kind != DataType::Kind::Array)
    pointee.descriptorCount = noNode;
  return makePointer(*pointer.type, std::move(pointee));
}

/// Moves `pointee` by `count` of the elements that it lies among.
static void step(Builder &builder, Pointee &pointee, NodeId count,
                 int64_t strideBytes) {
  if (builder.getConstant(count) == 0U)
    return;
  if (pointee.kind == Reference::Kind::Physical) {
    pointee = {
        referToAddress(getDeviceAddress(builder, pointee), *pointee.type)};
    pointee.address.path.push_back(
        {count, noNode,
         getSizeConstant(builder, strideBytes != 0 ? strideBytes
                                                   : pointee.type->bytes)});
  } else if (pointee.kind == Reference::Kind::Object) {
    if (pointee.address.path.empty()) {
      pointee.kind = Reference::Kind::Untracked;
      return;
    }
    NodeId &index = pointee.address.path.back().value;
    index = builder.binary(
        Opcode::Add, index,
        builder.resize(count, builder.getWidth(index), /*isSigned=*/true));
  }
}

Term SPIRVTranslator::translateChain(const SPIRVOperation &operation,
                                     bool hasElement) {
  Pointee pointee = getPointee(operation, 0);
  if (hasElement && !operation.operands.empty())
    step(builder, pointee, getOperand(operation, 1),
         operation.operands[0].type->strideBytes);
  for (size_t next = hasElement ? 2 : 1; next < operation.operands.size();
       ++next) {
    const Term &operand = operation.operands[next];
    NodeId index = getScalar(operand);
    if (pointee.type->kind == DataType::Kind::Struct) {
      uint64_t member = builder.getConstant(index).value_or(UINT64_MAX);
      if (!pointee.type->getPart(member))
        return {operation.type, getUnknown(builder, *operation.type)};
      selectMember(builder, pointee, member);
    } else if (pointee.type->element &&
               pointee.type->kind != DataType::Kind::Pointer) {
      pointee.component = index;
      if (pointee.builtIn && pointee.type->kind == DataType::Kind::Vector)
        checkComponent(operand, pointee.type->length);
      selectElement(builder, pointee, index, operand.type->isSigned);
    } else {
      return {operation.type, getUnknown(builder, *operation.type)};
    }
  }
  return makePointer(*operation.type, std::move(pointee));
}

//===----------------------------------------------------------------------===//
// Accesses
//===----------------------------------------------------------------------===//

void SPIRVTranslator::applyType(Pointee &pointee,
                                const SPIRVOperation &operation,
                                const DataType &type) {
  if (!operation.operands.empty() && !operation.operands[0].type->element)
    pointee.type = &type;
}

Term SPIRVTranslator::translateLoad(const SPIRVOperation &operation) {
  Pointee pointee = getPointee(operation, 0);
  applyType(pointee, operation, *operation.type);
  applyMemoryOperands(pointee, operation, /*writes=*/false);
  Scalars scalars =
      pointee.builtIn ? loadBuiltIn(pointee) : load(builder, pointee);
  Term value{operation.type,
             conform(builder, *operation.type, std::move(scalars))};
  if (pointee.kind == Reference::Kind::Resource &&
      operation.type->kind == DataType::Kind::Handle)
    value.pointee = operation.operands[0].pointee;
  return value;
}

NodeId SPIRVTranslator::translateMatrixAccess(const SPIRVOperation &operation,
                                              bool isStore, bool isNV) {
  size_t layout = isStore + (isNV ? 2 : 1), stride = isStore + (isNV ? 1 : 2);
  const DataType &matrix = isStore && operation.operands.size() > 1
                               ? *operation.operands[1].type
                               : *operation.type;
  Pointee pointee = getPointee(operation, 0);
  applyMemoryOperands(pointee, operation, isStore);
  uint32_t order = getEnumerator(operation, layout);
  if (matrix.kind != DataType::Kind::SharedMatrix ||
      order > newer::columnMajorLayout)
    return getScalar({operation.type, translateOther(operation)});
  size_t last = pointee.address.path.size() - 1;
  return accessMatrix(builder, matrix,
                      {std::move(pointee), last, getOperand(operation, stride),
                       last, order == newer::columnMajorLayout},
                      isStore ? getOperand(operation, 1) : noNode);
}

std::optional<Term>
SPIRVTranslator::translateMemory(const SPIRVOperation &operation) {
  Op opcode{operation.opcode};
  const DataType &type = *operation.type;
  ArrayRef<Term> operands = operation.operands;
  auto makeValue = [&](Scalars scalars) {
    return Term{&type, conform(builder, type, std::move(scalars))};
  };
  switch (opcode) {
  case Op::OpLoad:
    return translateLoad(operation);
  case Op::OpStore:
  case Op::OpCopyMemory: {
    if (operands.size() != 2)
      return makeValue(translateUnread(operation));
    Pointee target = getPointee(operation, 0);
    applyMemoryOperands(target, operation, /*writes=*/true);
    Scalars scalars = operands[1].scalars;
    if (opcode == Op::OpCopyMemory) {
      Pointee source = getPointee(operation, 1);
      // An untyped pointer takes the type of the other.
      if (!operands[1].type->element)
        source.type = target.type;
      applyType(target, operation, *source.type);
      applyMemoryOperands(source, operation, /*writes=*/false, /*position=*/1);
      scalars = load(builder, source);
    } else {
      applyType(target, operation, *operands[1].type);
    }
    store(builder, target, conform(builder, *target.type, std::move(scalars)));
    return makeValue({});
  }
  case Op::OpAccessChain:
  case Op::OpInBoundsAccessChain:
    return translateChain(operation, /*hasElement=*/false);
  case Op::OpPtrAccessChain:
  case Op::OpInBoundsPtrAccessChain:
    return translateChain(operation, /*hasElement=*/true);
  case Op::OpArrayLength: {
    Pointee array = getPointee(operation, 0);
    if (operation.literals.empty() ||
        operation.literals[0] >= array.type->members.size())
      return makeValue({});
    selectMember(builder, array, operation.literals[0]);
    return makeValue({builder.resize(getArrayLength(builder, array),
                                     type.widths.empty() ? 32 : type.widths[0],
                                     /*isSigned=*/false)});
  }
  case Op::OpCopyObject:
  case Op::OpCopyLogical:
  case Op::OpExpectKHR:
    if (operands.empty())
      return std::nullopt;
    return operands[0].type == &type ? operands[0]
                                     : makeValue(operands[0].scalars);
  case Op::OpLifetimeStart:
  case Op::OpLifetimeStop:
  case Op::OpAssumeTrueKHR:
    return makeValue({});
  default:
    break;
  }
  bool isNV = opcode == Op::OpCooperativeMatrixLoadNV ||
              opcode == Op::OpCooperativeMatrixStoreNV;
  bool isStore = opcode == Op::OpCooperativeMatrixStoreNV ||
                 opcode == newer::cooperativeMatrixStore;
  if (isNV || isStore || opcode == newer::cooperativeMatrixLoad)
    return makeValue({translateMatrixAccess(operation, isStore, isNV)});
  return translateOrdering(operation);
}
