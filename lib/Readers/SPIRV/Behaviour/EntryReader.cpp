//===- EntryReader.cpp - One entry point of a binary as a program ---------===//

#include "EntryReader.h"
#include "gpu-validation/Kernel/Behaviour.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::spirv_reader;
using program::NodeId;
using readers::DataType;
using readers::Scalars;
using readers::Term;

/// A constant that nests more deeply has an unknown value.
static constexpr unsigned maxConstantDepth = 16;

EntryReader::EntryReader(const BinaryCode &code)
    : code(code), binary(code.module.binary) {
  translator.usesVulkanMemoryModel = code.usesVulkanMemoryModel;
  translator.hasRelaxedPrecision = code.hasRelaxedPrecision;
}

NodeId EntryReader::getConstant(const Scalar &scalar, unsigned width) {
  if (!scalar.bits.isKnown())
    return builder.undefined(width);
  uint64_t bits = scalar.bits.value & llvm::maxUIntN(width);
  return builder.defaultOf(scalar.defaults, bits, width);
}

void EntryReader::checkDivisions(Id constant) {
  for (const Scalar &scalar : code.module.constants.getComponents(constant)) {
    if (!scalar.zeroDivision)
      continue;
    builder.useIfPartial(
        builder.binary(program::Opcode::DivU, builder.constant(1),
                       getConstant({Bits::get(0, 32), scalar.defaults}, 32)));
  }
}

/// The type of which `constant` is the length, or 0. glslang asks for that
/// length in a constant, and adds zero to change its sign.
static Id findMeasuredMatrix(const Module &module,
                             const Instruction *constant) {
  auto computes = [&](auto... opcodes) {
    return constant->opcode == Opcode::OpSpecConstantOp &&
           ((constant->get<Opcode>(0) == opcodes) || ...);
  };
  if (computes(Opcode::OpIAdd)) {
    Scalar addend = module.constants.get((*constant)[2]);
    if (addend.bits.is(0) && addend.defaults.none())
      constant = &module.binary.get((*constant)[1]);
  }
  return computes(Opcode::OpCooperativeMatrixLengthNV,
                  newer::cooperativeMatrixLength)
             ? (*constant)[1]
             : 0;
}

void EntryReader::appendConstant(Id id, unsigned depth, Scalars &scalars) {
  const Instruction &constant = binary.get(id);
  const DataType &type = code.types.get(constant.type);
  ArrayRef<Scalar> components = code.module.constants.getComponents(id);
  bool isReplicated = constant.opcode == newer::constantCompositeReplicate ||
                      constant.opcode == newer::specConstantCompositeReplicate;
  bool isComposite = isReplicated ||
                     constant.opcode == Opcode::OpConstantComposite ||
                     constant.opcode == Opcode::OpSpecConstantComposite;
  size_t end = scalars.size() + type.widths.size();

  if (constant.opcode == Opcode::OpUndef) {
    scalars.append(readers::getUnwritten(builder, type));
  } else if (constant.opcode == Opcode::OpConstantNull) {
    scalars.append(readers::getZeros(builder, type));
  } else if (components.size() == type.widths.size() &&
             llvm::all_of(components, [](const Scalar &scalar) {
               return scalar.bits.isKnown() || scalar.zeroDivision;
             })) {
    for (auto [scalar, width] : llvm::zip(components, type.widths))
      scalars.push_back(getConstant(scalar, width));
  } else if (Id matrix = findMeasuredMatrix(code.module, &constant)) {
    scalars.push_back(
        readers::getMatrixLength(builder, code.types.get(matrix)));
  } else if (isComposite && !type.isLarge && type.depth < depth &&
             type.depth != 0) {
    for (size_t part = 0; scalars.size() < end && type.getPart(part); ++part)
      appendConstant(constant[isReplicated ? 0 : part], type.depth, scalars);
  } else {
    // The negative numbers below those of `reading` are free.
    scalars.append(
        readers::getOpaque(builder, type, -(int64_t{1} << 41) - id, {}));
  }
}

const Term &EntryReader::getGlobal(Id id) {
  std::optional<Term> &term = globals[binary.getIndex(id)];
  const Instruction &global = binary.get(id);
  if (term && (term->pointee || global.isVariable() ||
               llvm::all_of(term->scalars, [&](NodeId scalar) {
                 return builder.getConstant(scalar).has_value();
               })))
    return *term;
  if (global.isVariable())
    return term.emplace(declare(global));
  // A value that is no leaf is made again for each use, which it dominates.
  const DataType &type = code.types.get(global.type);
  Scalars scalars;
  appendConstant(id, maxConstantDepth, scalars);
  return term.emplace(
      Term{&type, readers::conform(builder, type, std::move(scalars))});
}

Term EntryReader::declare(const Instruction &variable) {
  builder.setPlace(code.getPlace(variable));
  return translator.declare(code.types.describe(variable));
}

void EntryReader::declareGlobal(const Instruction &variable) {
  const Term &pointer = getGlobal(variable.result);
  Id initializer = BinaryTypes::getInitializer(variable);
  if (initializer != 0 && binary.isGlobal(initializer))
    translator.initialize(pointer, &getGlobal(initializer));
}

program::Program EntryReader::read(const EntryPoint &entry) && {
  globals.resize(binary.getGlobals().size());
  translator.hasWorkgroups = entry.hasWorkgroups();
  translator.writesTaskPayload = entry.stage == Stage::Task;
  for (const Quantity &size : entry.size)
    builder.addConstants(size.defaults);
  for (const Instruction *variable : entry.variables)
    declareGlobal(*variable);
  // The user may state the host values of a block that the code never reads.
  if (code.entryCount == 1)
    for (const Instruction &global : binary.getGlobals())
      if (global.isVariable() &&
          llvm::is_contained({spv::StorageClass::PushConstant,
                              spv::StorageClass::Uniform,
                              spv::StorageClass::StorageBuffer},
                             global.get<spv::StorageClass>(0)))
        getGlobal(global.result);
  readFunction(*this, code.get(entry.function), {});
  if (exposesGlobals)
    for (const Instruction *variable : entry.variables)
      readers::expose(builder, getGlobal(variable->result));
  return std::move(builder).finish();
}

std::shared_ptr<const Behaviour>
spirv_reader::readBehaviour(std::shared_ptr<const Module> module,
                            BinaryCode &code, const EntryPoint &entry) {
  if (entry.recursiveCall)
    return nullptr;
  code.add(entry);
  auto locate = [module = std::move(module),
                 fallback = entry.location](uint64_t place) {
    ArrayRef<Instruction> instructions = module->binary.getInstructions();
    return place == 0 || place >= instructions.size()
               ? fallback
               : module->locate(instructions[place]);
  };
  return std::make_shared<Behaviour>(
      Behaviour{EntryReader(code).read(entry), std::move(locate)});
}
