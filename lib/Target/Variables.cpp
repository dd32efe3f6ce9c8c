//===- Variables.cpp - The global variables of a binary -------------------===//
//
// Upstream declares no variable for an attribution, changes the element type of
// a buffer that the target cannot compute with, and has no push constants.
//
//===----------------------------------------------------------------------===//

#include "Variables.h"
#include "gpu-validation/Readers/MLIR/Layout.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using spirv::StorageClass;

Variables::Variables(MLIRContext *context, StringRef entryName)
    : context(context) {
  names.insert(entryName);
}

StringAttr Variables::makeName(StringRef stem) {
  std::string name = stem.take_front(64).take_while(llvm::isPrint).str();
  while (name.empty() || !names.insert(name).second)
    name += "_" + std::to_string(names.size());
  return StringAttr::get(context, name);
}

Memory &Variables::getMemory(const void *identity, StringRef name,
                             StorageClass storage, Type element,
                             int64_t count) {
  Memory *&memory = identities[identity];
  if (!memory || !identity)
    memory = &memories.emplace_back(
        Memory{makeName(name), storage, narrowIndex(element), count});
  return *memory;
}

static Type getBlockType(ArrayRef<Type> members, ArrayRef<uint32_t> offsets) {
  spirv::StructType::StructDecorationInfo block(
      spirv::Decoration::Block, UnitAttr::get(members.front().getContext()));
  return spirv::StructType::get(members, offsets, {}, block);
}

static Type getPointerType(const Memory &memory) {
  if (memory.storage != StorageClass::StorageBuffer)
    return spirv::PointerType::get(
        spirv::ArrayType::get(memory.element,
                              std::max<int64_t>(memory.count, 1)),
        memory.storage);
  unsigned stride = getStrideBytes(memory.element);
  Type array = spirv::RuntimeArrayType::get(memory.element, stride);
  if (memory.count > 0 && memory.count <= UINT32_MAX / stride)
    array = spirv::ArrayType::get(memory.element, memory.count, stride);
  return spirv::PointerType::get(getBlockType(array, 0), memory.storage);
}

Value Variables::address(Emitter &b, Memory &memory, Value index) {
  Values indices{index};
  if (memory.storage == StorageClass::StorageBuffer)
    indices.insert(indices.begin(), b.integer(0));
  Value variable = b.emit<spirv::AddressOfOp>(getPointerType(memory),
                                              memory.name.getValue());
  return memory.accesses.emplace_back(spirv::AccessChainOp::create(
      b, spirv::PointerType::get(memory.element, memory.storage), variable,
      indices));
}

Value Variables::loadBuiltIn(Emitter &b, spirv::BuiltIn builtIn, Type type) {
  auto &[name, pointer] = builtIns[builtIn];
  if (!name) {
    name = makeName(spirv::stringifyBuiltIn(builtIn));
    pointer = spirv::PointerType::get(type, StorageClass::Input);
  }
  return b.emit<spirv::LoadOp>(
      b.emit<spirv::AddressOfOp>(pointer, name.getValue()));
}

Values Variables::loadPushConstants(Emitter &b, ArrayRef<Argument> arguments) {
  SmallVector<Type> members;
  SmallVector<uint32_t> offsets;
  for (const Argument &argument : arguments) {
    if (!argument.offset)
      continue;
    members.push_back(getHostType(argument.type));
    offsets.push_back(*argument.offset);
  }
  if (members.empty())
    return {};
  pushName = makeName("push_constants");
  pushType = spirv::PointerType::get(getBlockType(members, offsets),
                                     StorageClass::PushConstant);
  Value block = b.emit<spirv::AddressOfOp>(pushType, pushName.getValue());
  Values values;
  for (auto [index, type] : llvm::enumerate(members))
    values.push_back(b.emit<spirv::LoadOp>(b.emit<spirv::AccessChainOp>(
        spirv::PointerType::get(type, StorageClass::PushConstant), block,
        b.integer(index))));
  return values;
}

/// Makes an access agree with the element type that its memory ended up with.
static void settleAccess(spirv::AccessChainOp access, const Memory &memory) {
  access->getOperand(0).setType(getPointerType(memory));
  access->getResult(0).setType(
      spirv::PointerType::get(memory.element, memory.storage));
  for (Operation *user : access->getUsers()) {
    Emitter b(user->getLoc(), user);
    if (isa<spirv::StoreOp>(user) &&
        user->getOperand(1).getType() != memory.element) {
      user->setOperand(
          1, b.emit<spirv::BitcastOp>(memory.element, user->getOperand(1)));
    } else if (isa<spirv::LoadOp>(user) &&
               user->getResult(0).getType() != memory.element) {
      Value loaded = user->getResult(0);
      b.setInsertionPointAfter(user);
      auto cast = spirv::BitcastOp::create(b, loaded.getType(), loaded);
      loaded.replaceAllUsesExcept(cast, cast);
      loaded.setType(memory.element);
    }
  }
}

static void fillTable(Emitter &b, const Memory &memory) {
  SmallVector<Attribute> values;
  for (Attribute value : memory.table.getValues<Attribute>())
    values.push_back(
        memory.table.getElementType().isIndex()
            ? b.getI32IntegerAttr(cast<IntegerAttr>(value).getInt())
            : value);
  auto type = cast<spirv::PointerType>(getPointerType(memory));
  Value contents =
      b.emit<spirv::ConstantOp>(type.getPointeeType(), b.getArrayAttr(values));
  spirv::StoreOp::create(
      b, b.emit<spirv::AddressOfOp>(type, memory.name.getValue()), contents);
}

void Variables::declare(spirv::ModuleOp module, spirv::FuncOp entry,
                        bool coherent) {
  Emitter b(module.getLoc(), module.getBody(), module.getBody()->begin());
  Emitter start(module.getLoc(), &entry.front(), entry.front().begin());
  for (auto &[builtIn, variable] : builtIns)
    spirv::GlobalVariableOp::create(b, variable.second, variable.first,
                                    builtIn);
  if (pushName)
    spirv::GlobalVariableOp::create(b, pushType, pushName.getValue());

  for (const Memory &memory : memories) {
    for (spirv::AccessChainOp access : memory.accesses)
      settleAccess(access, memory);
    if (memory.table && !memory.table.empty())
      fillTable(start, memory);
    auto variable = spirv::GlobalVariableOp::create(b, getPointerType(memory),
                                                    memory.name.getValue());
    if (!memory.argument)
      continue;
    variable.setDescriptorSet(memory.argument->set);
    variable.setBinding(memory.argument->binding);
    // Two memrefs may be the same memory, which SPIR-V does not assume.
    if (memory.argument->kind == Argument::Kind::Buffer)
      variable->setAttr("aliased", b.getUnitAttr());
    if (coherent && memory.isWritten)
      variable->setAttr("coherent", b.getUnitAttr());
  }
}
