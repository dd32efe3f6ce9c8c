//===- EncodeOps.cpp - Variables and ops as instructions ------------------===//

#include "Encoder.h"
#include "Operands.h"
#include "gpu-validation/Vulkan/Features.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "mlir/Dialect/SPIRV/Utils/LayoutUtils.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::spirv_reader;
using llvm::to_underlying;

Id Encoder::emit(Section &section, Opcode opcode, Id type, Id result,
                 ArrayRef<uint32_t> operands) {
  section.instructions.push_back(
      {opcode, type, result, 0, 0, operands.copy(operandWords)});
  section.origins.push_back(current);
  return result;
}

void Encoder::decorate(Id target, spv::Decoration kind, uint32_t value) {
  emit(globals, Opcode::OpDecorate, 0, 0, {target, to_underlying(kind), value});
}

void Encoder::finish(Binary &binary) {
  std::vector<Instruction> code = std::move(globals.instructions);
  llvm::append_range(code, std::exchange(functions.instructions, {}));
  origins = std::move(globals.origins);
  llvm::append_range(origins, std::exchange(functions.origins, {}));
  for (auto [offset, instruction] : llvm::enumerate(code))
    instruction.offset = offset;
  binary.assemble(code, bound);
}

//===----------------------------------------------------------------------===//
// Variables
//===----------------------------------------------------------------------===//

Id Encoder::addVariable(Type type, Id initializer) {
  auto pointer = cast<spirv::PointerType>(type);
  spirv::StorageClass storage = pointer.getStorageClass();
  // `compile` lays out a block that has no offsets.
  if (auto block = dyn_cast<spirv::StructType>(pointer.getPointeeType());
      block && !block.hasOffset() && block.getNumElements() != 0 &&
      vulkan::getBlockStorage(to_underlying(storage),
                              block.hasDecoration(spirv::Decoration::Block),
                              /*isBufferBlock=*/false))
    if (spirv::StructType laidOut = VulkanLayoutUtils::decorateType(block))
      pointer = spirv::PointerType::get(laidOut, storage);
  Id typeId = getType(pointer);
  return emit(globals, Opcode::OpVariable, typeId, newId(),
              {to_underlying(storage), initializer});
}

Id Encoder::getGlobal(Operation *global) {
  if (Id id = lookup(global))
    return id;
  auto variable = cast<spirv::GlobalVariableOp>(global);
  Origin user = std::exchange(current, {global});
  Id id = addVariable(variable.getType(),
                      variable.getInitializer() ? getNumber(0) : 0);
  for (auto [kind, value] :
       {std::pair(spv::Decoration::BuiltIn, getSPIRVBuiltIn(global)),
        {spv::Decoration::DescriptorSet, variable.getDescriptorSet()},
        {spv::Decoration::Binding, variable.getBinding()},
        {spv::Decoration::Location, variable.getLocation()}})
    if (value)
      decorate(id, kind, *value);
  if (global->hasAttr("patch"))
    decorate(id, spv::Decoration::Patch);
  current = user;
  return symbolIds[global] = id;
}

void Encoder::addGlobals(Operation *op) {
  auto module = cast<spirv::ModuleOp>(op);
  current = {op};
  emit(globals, Opcode::OpMemoryModel, 0, 0,
       {to_underlying(module.getAddressingModel()),
        to_underlying(module.getMemoryModel())});
  for (auto variable : module.getOps<spirv::GlobalVariableOp>())
    getGlobal(variable);
}

void Encoder::addModes(Operation *module) {
  for (auto mode : module->getRegion(0).getOps<spirv::ExecutionModeOp>()) {
    current = {mode};
    SmallVector<uint32_t> operands{
        lookup(symbols.lookupSymbolIn(module, mode.getFnAttr())),
        to_underlying(mode.getExecutionMode())};
    for (const APInt &value : mode.getValues().getAsValueRange<IntegerAttr>())
      operands.push_back(value.getZExtValue());
    emit(globals, Opcode::OpExecutionMode, 0, 0, operands);
  }
}

void Encoder::addArguments(Operation *op) {
  auto function = dyn_cast<spirv::FuncOp>(op);
  if (!function || function.isExternal())
    return;
  for (BlockArgument argument : function.getArguments()) {
    Type type = getSPIRVArgumentVariable(argument);
    if (!type)
      continue;
    current = {op, argument};
    auto abi = function.getArgAttrOfType<spirv::InterfaceVarABIAttr>(
        argument.getArgNumber(), spirv::getInterfaceVarABIAttrName());
    Id id = argumentIds[argument] = addVariable(type, 0);
    decorate(id, spv::Decoration::DescriptorSet, abi.getDescriptorSet());
    decorate(id, spv::Decoration::Binding, abi.getBinding());
    if (type == argument.getType())
      valueIds[argument] = id;
  }
}

//===----------------------------------------------------------------------===//
// Code
//===----------------------------------------------------------------------===//

/// What no instruction defines, such as a block's argument or the result of an
/// op of another dialect, is a value of which only the type is known.
Id Encoder::getValue(Value value) {
  if (Id id = valueIds.lookup(value))
    return id;
  Operation *op = value.getDefiningOp();
  Id id = 0;
  if (Operation *global = getSPIRVGlobal(op, symbols))
    id = getGlobal(global);
  else if (isa_and_present<spirv::ConstantOp, spirv::ReferenceOfOp>(op))
    id = getConstant(value.getType(), op->getAttr("value"));
  else
    id =
        emit(functions, Opcode::OpUndef, getType(value.getType()), newId(), {});
  return valueIds[value] = id;
}

SmallVector<uint32_t> Encoder::getOperands(Operation *op, Opcode opcode) {
  SmallVector<uint32_t> operands;
  if (opcode == Opcode::OpVariable)
    operands.push_back(to_underlying(spv::StorageClass::Function));
  for (Value operand : op->getOperands())
    operands.push_back(getValue(operand));
  if (opcode == Opcode::OpNop || op->getPropertiesStorageSize() == 0)
    return operands;

  size_t position = getScopePosition(op);
  auto insert = [&](uint32_t word) {
    operands.insert(operands.begin() + std::min(position++, operands.size()),
                    word);
  };
  for (uint32_t number : getScopesAndSemantics(op))
    insert(getNumber(number));
  if (auto kind =
          op->getAttrOfType<spirv::GroupOperationAttr>("group_operation"))
    insert(to_underlying(kind.getValue()));
  if (auto mask =
          op->getAttrOfType<spirv::ImageOperandsAttr>("image_operands")) {
    // The mask follows the image, the coordinate, and a depth or a texel.
    position = 2 + (op->getName().getStringRef().contains("Dref") ||
                    opcode == Opcode::OpImageWrite);
    insert(to_underlying(mask.getValue()));
  }
  if (auto signs = op->getAttrOfType<spirv::CooperativeMatrixOperandsKHRAttr>(
          "matrix_operands"))
    operands.push_back(to_underlying(signs.getValue()));
  return operands;
}

/// An op of control flow, a call or an extended instruction is an `OpNop` that
/// uses its operands, since no need tells those apart.
static Opcode findOpcode(OperationName name) {
  Instruction instruction{Opcode{getSPIRVOpcode(name).first}};
  return name.hasTrait<OpTrait::IsTerminator>() ||
                 instruction.isAnyOf(Opcode::OpExtInst, Opcode::OpFunctionCall)
             ? Opcode::OpNop
             : instruction.opcode;
}

void Encoder::addOp(Operation *op) {
  current = {op};
  if (isa<spirv::AddressOfOp>(op))
    getValue(op->getResult(0));
  if (isa<spirv::AddressOfOp, spirv::ConstantOp, spirv::ReferenceOfOp>(op))
    return;
  auto [entry, isNew] = opcodes.try_emplace(op->getName());
  if (isNew)
    entry->second = findOpcode(op->getName());
  SmallVector<uint32_t> operands = getOperands(op, entry->second);
  Id type = 0, result = 0;
  if (op->getNumResults() == 1) {
    type = getType(op->getResult(0).getType());
    result = valueIds[op->getResult(0)] = newId();
  }
  emit(functions, entry->second, type, result, operands);
}

void Encoder::addFunction(const SPIRVCode &code) {
  valueIds.clear();
  addArguments(code.function);
  current = {code.function};
  symbolIds[code.function] =
      emit(functions, Opcode::OpFunction, 0, newId(), {});
  for (Operation *op : code.ops)
    addOp(op);
  emit(functions, Opcode::OpFunctionEnd, 0, 0, {});
}
