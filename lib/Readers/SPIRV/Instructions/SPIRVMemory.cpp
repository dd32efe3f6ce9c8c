//===- SPIRVMemory.cpp - SPIR-V's variables, accesses and barriers --------===//

#include "SPIRVNumbers.h"
#include "gpu-validation/Readers/SPIRV/SPIRVTranslator.h"
#include "llvm/ADT/STLExtras.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::reading;
using llvm::ArrayRef;
using program::Access;
using program::Opcode;
using program::Scope;
using program::Space;
using spv::StorageClass;

std::optional<Space> reading::getSPIRVSpace(uint32_t storageClass) {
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

DataType &reading::addSPIRVPointer(DataTypes &types, uint32_t storageClass) {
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
    pointer.scalars = {
        builder.resize(pointee.selector, 64, /*isSigned=*/false)};
  pointer.pointee = &pointees.emplace_back(std::move(pointee));
  return pointer;
}

Term SPIRVTranslator::declare(const SPIRVVariable &variable) {
  StorageClass storage{variable.storageClass};
  std::optional<Space> space = getSPIRVSpace(variable.storageClass);
  if (!space) {
    Pointee pointee{{Reference::Kind::External, variable.type}};
    if (storage == StorageClass::Input)
      pointee.builtIn = variable.builtIn;
    if (storage == StorageClass::UniformConstant) {
      pointee.kind = Reference::Kind::Resource;
      pointee.selector = builder.constant(pointees.size());
      pointee.isReadOnly = variable.isReadOnly;
    }
    return makePointer(*variable.pointerType, std::move(pointee));
  }

  if (storage == StorageClass::Uniform && !variable.isBufferBlock)
    space = Space::Constant;
  Declaration declaration{{*space, variable.name}, variable.type};
  declaration.block = variable.block;
  declaration.object.mayAlias = space == Space::Buffer && !variable.isRestrict;
  if (space == Space::Workgroup) {
    // Vulkan allows workgroup memory no initializer but zeros.
    declaration.object.isZeroed = variable.hasInitializer;
    declaration.isOverlaid = variable.isBlock;
  } else if (space != Space::Private) {
    declaration.object.binding = variable.binding;
    declaration.isDescriptorArray =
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
  Pointee pointee{
      {Reference::Kind::External, type->element ? type->element : &nothing}};
  pointee.selector = getScalar(pointer);
  if (type->space) {
    pointee.kind = type->isPhysical ? Reference::Kind::Physical
                                    : Reference::Kind::Untracked;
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
  pointee.isDescriptorArray &= type.kind == DataType::Kind::Array;
  return makePointer(*pointer.type, std::move(pointee));
}

/// Moves `pointee` by `count` of the elements that it lies among.
static void step(Builder &builder, Pointee &pointee, NodeId count) {
  if (builder.getConstant(count) == 0U)
    return;
  if (pointee.kind == Reference::Kind::Physical) {
    pointee.selector =
        builder.add(Opcode::Opaque, 64, {pointee.selector, count},
                    llvm::to_underlying(Op::OpPtrAccessChain));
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
  if (hasElement)
    step(builder, pointee, getOperand(operation, 1));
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

void SPIRVTranslator::applyMemoryOperands(Pointee &pointee,
                                          ArrayRef<uint32_t> literals) const {
  constexpr auto nonPrivate =
      llvm::to_underlying(spv::MemoryAccessMask::NonPrivatePointer);
  if (usesVulkanMemoryModel)
    pointee.isCoherent = !literals.empty() && (literals[0] & nonPrivate) != 0;
}

/// An untyped pointer points at whatever is loaded or stored through it.
static void applyType(Pointee &pointee, const SPIRVOperation &operation,
                      const DataType &type) {
  if (!operation.operands.empty() && !operation.operands[0].type->element)
    pointee.type = &type;
}

Term SPIRVTranslator::translateLoad(const SPIRVOperation &operation) {
  Pointee pointee = getPointee(operation, 0);
  applyType(pointee, operation, *operation.type);
  applyMemoryOperands(pointee, operation.literals);
  Scalars scalars =
      pointee.builtIn ? loadBuiltIn(pointee) : load(builder, pointee);
  Term value{operation.type,
             conform(builder, *operation.type, std::move(scalars))};
  if (pointee.kind == Reference::Kind::Resource &&
      operation.type->kind == DataType::Kind::Handle)
    value.pointee = operation.operands[0].pointee;
  return value;
}

static Scope getScope(uint32_t scope) {
  switch (spv::Scope{scope}) {
  case spv::Scope::CrossDevice:
  case spv::Scope::Device:
  case spv::Scope::QueueFamily:
    return Scope::Device;
  case spv::Scope::Workgroup:
    return Scope::Workgroup;
  case spv::Scope::Subgroup:
    return Scope::Subgroup;
  default:
    return Scope::Invocation;
  }
}

static bool has(uint32_t semantics, spv::MemorySemanticsMask bits) {
  return (semantics & llvm::to_underlying(bits)) != 0;
}

static program::Spaces getSpaces(uint32_t semantics) {
  return {has(semantics, spv::MemorySemanticsMask::WorkgroupMemory),
          has(semantics, spv::MemorySemanticsMask::UniformMemory)};
}

static std::optional<Access::Kind> getAtomicKind(Op opcode) {
  switch (opcode) {
  case Op::OpAtomicLoad:
    return Access::Kind::AtomicRead;
  case Op::OpAtomicStore:
    return Access::Kind::AtomicWrite;
  case Op::OpAtomicCompareExchange:
  case Op::OpAtomicCompareExchangeWeak:
    return Access::Kind::AtomicCompareExchange;
  case Op::OpAtomicExchange:
    return Access::Kind::AtomicExchange;
  case Op::OpAtomicIIncrement:
  case Op::OpAtomicIDecrement:
  case Op::OpAtomicIAdd:
  case Op::OpAtomicISub:
  case Op::OpAtomicSMin:
  case Op::OpAtomicUMin:
  case Op::OpAtomicSMax:
  case Op::OpAtomicUMax:
  case Op::OpAtomicAnd:
  case Op::OpAtomicOr:
  case Op::OpAtomicXor:
  case Op::OpAtomicFAddEXT:
  case Op::OpAtomicFMinEXT:
  case Op::OpAtomicFMaxEXT:
    return Access::Kind::AtomicUpdate;
  default:
    return std::nullopt;
  }
}

Scalars SPIRVTranslator::translateAtomic(const SPIRVOperation &operation) {
  using Mask = spv::MemorySemanticsMask;
  Access form{*getAtomicKind(Op{operation.opcode})};
  form.scope = getScope(getEnumerator(operation, 1));
  uint32_t semantics = getEnumerator(operation, 2);
  if (has(semantics, Mask::Acquire | Mask::Release | Mask::AcquireRelease |
                         Mask::SequentiallyConsistent))
    form.orders = getSpaces(semantics);

  Pointee pointee = getPointee(operation, 0);
  applyType(pointee, operation,
            form.reads() || operation.operands.empty()
                ? *operation.type
                : *operation.operands.back().type);
  Scalars values;
  if (form.kind == Access::Kind::AtomicCompareExchange)
    values = {getOperand(operation, 4), getOperand(operation, 5)};
  else if (form.writes())
    values = {operation.operands.size() > 3 ? getOperand(operation, 3)
                                            : builder.constant(1)};
  return accessAtomically(builder, pointee, form, values);
}

NodeId SPIRVTranslator::translateMatrixAccess(const SPIRVOperation &operation,
                                              bool isStore, bool isNV) {
  size_t layout = isStore + (isNV ? 2 : 1), stride = isStore + (isNV ? 1 : 2);
  const DataType &matrix = isStore && operation.operands.size() > 1
                               ? *operation.operands[1].type
                               : *operation.type;
  Pointee pointee = getPointee(operation, 0);
  applyMemoryOperands(pointee, operation.literals);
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

program::Barrier reading::getSPIRVBarrier(uint32_t executionScope,
                                          uint32_t memoryScope,
                                          uint32_t semantics) {
  return {std::min(getScope(executionScope), Scope::Workgroup),
          getSpaces(semantics), getScope(memoryScope)};
}

void SPIRVTranslator::translateBarrier(const SPIRVOperation &operation,
                                       bool waits) {
  program::Barrier barrier = getSPIRVBarrier(
      waits ? getEnumerator(operation, 0)
            : llvm::to_underlying(spv::Scope::Invocation),
      getEnumerator(operation, waits), getEnumerator(operation, waits + 1));
  if (!hasWorkgroups && barrier.waitsFor == Scope::Workgroup)
    barrier.waitsFor = Scope::Invocation;
  builder.barrier(std::move(barrier));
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
      return std::nullopt;
    Pointee target = getPointee(operation, 0);
    applyMemoryOperands(target, operation.literals);
    Scalars scalars = operands[1].scalars;
    if (opcode == Op::OpCopyMemory) {
      Pointee source = getPointee(operation, 1);
      applyMemoryOperands(source, operation.literals);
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
  case Op::OpImageTexelPointer:
    return makePointer(
        type, {{Reference::Kind::Texel, type.element ? type.element : &type}});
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
  case Op::OpControlBarrier:
  case Op::OpMemoryBarrier:
    translateBarrier(operation, opcode == Op::OpControlBarrier);
    return makeValue({});
  case Op::OpLifetimeStart:
  case Op::OpLifetimeStop:
  case Op::OpAssumeTrueKHR:
    return makeValue({});
  default:
    break;
  }
  if (getAtomicKind(opcode))
    return makeValue(translateAtomic(operation));
  bool isNV = opcode == Op::OpCooperativeMatrixLoadNV ||
              opcode == Op::OpCooperativeMatrixStoreNV;
  bool isStore = opcode == Op::OpCooperativeMatrixStoreNV ||
                 opcode == newer::cooperativeMatrixStore;
  if (isNV || isStore || opcode == newer::cooperativeMatrixLoad)
    return makeValue({translateMatrixAccess(operation, isStore, isNV)});
  return std::nullopt;
}
