//===- Constants.cpp - A binary's constants after specialization ----------===//
//
// Constants are evaluated in the order of the binary, so an operand that is
// defined later, as it is in a cycle, is merely unknown.
//
//===----------------------------------------------------------------------===//

#include "Constants.h"
#include "llvm/ADT/APFloat.h"

#include <map>

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::spirv_reader;

static constexpr size_t maxComponents = 4;

static std::optional<uint32_t> getSpecId(const Binary &binary,
                                         const Instruction &constant) {
  if (!constant.isSpecConstant())
    return std::nullopt;
  return binary.getDecoration(constant.result, spv::Decoration::SpecId);
}

llvm::Error Constants::declare(Specializer &specializer) {
  // Several constants may share an id, and only some of them have a name.
  std::map<uint32_t, const Instruction *> named;
  for (const Instruction &constant : binary.getGlobals()) {
    if (std::optional<uint32_t> id = getSpecId(binary, constant)) {
      const Instruction *&best = named[*id];
      if (!best || binary.getName(best->result).empty())
        best = &constant;
    }
  }
  for (auto [id, constant] : named) {
    auto index = specializer.declare(binary.getName(constant->result), id);
    if (!index)
      return binary.refuse(*constant, toString(index.takeError()));
    indices[id] = *index;
  }
  return llvm::Error::success();
}

llvm::Error Constants::specialize(Specializer &specializer) {
  if (llvm::Error error = declare(specializer))
    return error;
  values.reserve(binary.getGlobals().size());
  for (const Instruction &constant : binary.getGlobals()) {
    Components components = evaluate(constant);
    if (components.size() == 1)
      if (llvm::Error error = applyValue(constant, specializer, components[0]))
        return binary.refuse(constant, toString(std::move(error)));
    values.push_back(std::move(components));
  }
  return llvm::Error::success();
}

/// MLIR writes its signless integers as unsigned ones.
static Signedness getSignedness(const Binary &binary, const Instruction &type) {
  if (type[1] != 0)
    return Signedness::Signed;
  return binary.isFromMLIR() ? Signedness::Signless : Signedness::Unsigned;
}

static llvm::Expected<uint64_t> readValue(const Binary &binary,
                                          const Specializer &specializer,
                                          unsigned index,
                                          const Instruction &type) {
  if (type.opcode == Opcode::OpTypeBool)
    return specializer.readBool(index);
  if (type.opcode == Opcode::OpTypeInt)
    return specializer.readInteger(index, getWidth(type),
                                   getSignedness(binary, type));
  llvm::Expected<double> value = specializer.readFloat(index);
  if (!value)
    return value.takeError();
  APFloat number(*value);
  bool isInexact = false;
  if (getWidth(type) < 64)
    number.convert(getWidth(type) == 32 ? APFloat::IEEEsingle()
                                        : APFloat::IEEEhalf(),
                   APFloat::rmNearestTiesToEven, &isInexact);
  return number.bitcastToAPInt().getZExtValue();
}

llvm::Error Constants::applyValue(const Instruction &constant,
                                  Specializer &specializer,
                                  Scalar &scalar) const {
  std::optional<uint32_t> id = getSpecId(binary, constant);
  if (!id)
    return llvm::Error::success();
  unsigned index = indices.lookup(*id);
  const Instruction &type = binary.getScalarType(constant.type);
  if (!specializer.isSet(index)) {
    bool isSigned = type.opcode == Opcode::OpTypeInt && scalar.bits.isKnown() &&
                    getSignedness(binary, type) != Signedness::Unsigned;
    scalar.defaults = specializer.keepDefault(
        index, isSigned ? scalar.bits.getSigned() : scalar.bits.value,
        type.opcode == Opcode::OpTypeFloat ? type[0] : 0);
    return llvm::Error::success();
  }
  llvm::Expected<uint64_t> value = readValue(binary, specializer, index, type);
  if (!value)
    return value.takeError();
  scalar.bits = Bits::get(*value, getWidth(type));
  return llvm::Error::success();
}

Constants::Components Constants::evaluate(const Instruction &constant) const {
  const Instruction &type = binary.get(constant.type);
  unsigned width = getWidth(binary.getScalarType(constant.type));
  size_t count = type.opcode == Opcode::OpTypeVector ? type[1] : 1;
  if (width == 0 || count > maxComponents)
    return {};
  if (constant.opcode == newer::constantCompositeReplicate ||
      constant.opcode == newer::specConstantCompositeReplicate)
    return Components(count, get(constant[0]));

  switch (constant.opcode) {
  case Opcode::OpConstantTrue:
  case Opcode::OpSpecConstantTrue:
    return {{Bits::get(1, width)}};
  case Opcode::OpConstantFalse:
  case Opcode::OpSpecConstantFalse:
  case Opcode::OpConstantNull:
    return Components(count, {Bits::get(0, width)});
  case Opcode::OpConstant:
  case Opcode::OpSpecConstant:
    return {{Bits::get(llvm::Make_64(constant[1], constant[0]), width)}};
  case Opcode::OpConstantComposite:
  case Opcode::OpSpecConstantComposite: {
    Components components;
    for (size_t i = 0; i < count; ++i)
      components.push_back(get(constant[i]));
    return components;
  }
  case Opcode::OpSpecConstantOp:
    return evaluateOp(constant, count);
  default:
    return {};
  }
}

Constants::Components Constants::evaluateOp(const Instruction &constant,
                                            size_t count) const {
  Opcode opcode = constant.get<Opcode>(0);
  if (opcode == Opcode::OpCompositeExtract)
    return extract(constant[1], constant.from(2));
  Components components;
  for (size_t i = 0; i < count; ++i) {
    if (opcode == Opcode::OpCompositeInsert) {
      components.push_back(i == constant[3] ? get(constant[1])
                                            : get(constant[2], i));
    } else if (opcode == Opcode::OpVectorShuffle) {
      size_t first = binary.getTypeOf(constant[1])[1], index = constant[3 + i];
      components.push_back(index < first ? get(constant[1], index)
                                         : get(constant[2], index - first));
    } else {
      components.push_back(foldComponent(constant, i));
    }
  }
  return components;
}

Constants::Components Constants::extract(Id composite,
                                         ArrayRef<uint32_t> indices) const {
  for (uint32_t index : indices) {
    if (!getComponents(composite).empty())
      return {get(composite, index)};
    const Instruction &aggregate = binary.get(composite);
    if (aggregate.opcode != Opcode::OpConstantComposite &&
        aggregate.opcode != Opcode::OpSpecConstantComposite)
      return {};
    composite = aggregate[index];
  }
  return Components(getComponents(composite));
}

Scalar Constants::foldComponent(const Instruction &constant,
                                size_t component) const {
  Instruction operation{constant.get<Opcode>(0)};
  SmallVector<Scalar, 3> operands;
  for (Id id : constant.from(1).take_front(3))
    operands.push_back(get(id, getComponents(id).size() == 1 ? 0 : component));

  // Nothing rests on the operand that a selection leaves aside.
  if (operation.opcode == Opcode::OpSelect && operands.size() == 3 &&
      operands[0].bits.isKnown()) {
    Scalar chosen = operands[operands[0].bits.value ? 1 : 2];
    chosen.defaults |= operands[0].defaults;
    return chosen;
  }
  if (operation.isDivision() && operands.size() == 2 && operands[1].bits.is(0))
    return {Bits(), operands[1].defaults, &constant};

  Scalar result;
  SmallVector<Bits, 3> bits;
  for (const Scalar &operand : operands) {
    bits.push_back(operand.bits);
    result.defaults |= operand.defaults;
    if (operand.zeroDivision)
      result.zeroDivision = operand.zeroDivision;
  }
  result.bits = fold(operation.opcode, bits,
                     getWidth(binary.getScalarType(constant.type)));
  if (result.bits.isKnown())
    result.zeroDivision = nullptr;
  return result;
}

ArrayRef<Scalar> Constants::getComponents(Id id) const {
  size_t index = binary.getIndex(id);
  return index < values.size() ? ArrayRef(values[index]) : ArrayRef<Scalar>();
}

Scalar Constants::get(Id id, size_t component) const {
  ArrayRef<Scalar> components = getComponents(id);
  return component < components.size() ? components[component] : Scalar();
}

Quantity Constants::getNumber(Id id, size_t component) const {
  Scalar scalar = get(id, component);
  Quantity number(std::nullopt, scalar.defaults);
  const Instruction &type = binary.getScalarType(binary.get(id).type);
  if (scalar.bits.isKnown() && type.opcode == Opcode::OpTypeInt)
    number.value = type[1] ? scalar.bits.getSigned()
                           : std::min<uint64_t>(scalar.bits.value, INT64_MAX);
  return number;
}
