//===- FunctionReader.cpp - One call of a binary's function ---------------===//

#include "EntryReader.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::spirv_reader;
using program::NodeId;
using readers::Carrier;
using readers::DataType;
using readers::SPIRVOperation;
using readers::Term;

/// Numbers that SPIRV-Headers 1.3.239 lacks, as in Grammar.h.
static constexpr Opcode untypedAccessChain{4419}, untypedInBoundsChain{4420};
static constexpr Opcode untypedPtrChain{4423}, untypedInBoundsPtrChain{4424};
static constexpr Opcode untypedArrayLength{4425};
static constexpr Opcode matrixLoadTensor{5367};

namespace {
class FunctionReader final : public readers::BlockEmitter {
public:
  FunctionReader(EntryReader &reader, const FunctionCode &function)
      : reader(reader), builder(reader.builder), translator(reader.translator),
        types(reader.code.types), function(function),
        firstPlace(reader.code.getPlace(function.function->getHeader())),
        terms(function.function->body.size()) {}

  Term read(ArrayRef<Term> arguments);

private:
  void placeLoop(uint32_t block) override;
  void emitBlock(uint32_t block) override;
  NodeId getCondition(uint32_t block, unsigned position) override;
  void emitEdge(uint32_t block, unsigned position) override;
  void emitSkipped() override {
    readers::addSkippedBarrier(builder, function.effects);
  }

  void place(const Instruction &instruction) {
    builder.setPlace(reader.code.getPlace(instruction));
  }
  const Term &get(Id id);
  void define(const Instruction &instruction, Term term);
  const Carrier &getCarrier(const Instruction &phi);
  void emit(const Instruction &instruction);
  void emitUnknown(const Instruction &instruction);
  void emitVariable(const Instruction &variable);
  void nameCopy(Id variable, StringRef temporary, Id original);
  void emitEnd(const Instruction &terminator);
  Term emitCall(const Instruction &call);
  bool emitPerElement(const Instruction &call);
  SPIRVOperation decode(const Instruction &instruction);
  void checkDivisions(const Instruction &instruction);

  EntryReader &reader;
  program::Builder &builder;
  readers::SPIRVTranslator &translator;
  const BinaryTypes &types;
  const FunctionCode &function;
  uint64_t firstPlace;
  /// By the position of the instruction in the function.
  std::vector<Term> terms;
  /// What stands for an id that is no value here.
  Term missing{&types.get(0)};
  DenseMap<const Instruction *, Carrier> phis;
  Carrier result;
  program::Builder::Label end;
};
} // namespace

const Term &FunctionReader::get(Id id) {
  if (reader.binary.isGlobal(id))
    return reader.getGlobal(id);
  size_t position = reader.binary.getIndex(id) - firstPlace;
  return position < terms.size() && terms[position].type ? terms[position]
                                                         : missing;
}

void FunctionReader::define(const Instruction &instruction, Term term) {
  terms[reader.code.getPlace(instruction) - firstPlace] = std::move(term);
}

//===----------------------------------------------------------------------===//
// Instructions
//===----------------------------------------------------------------------===//

/// The position of the mask of image operands, after which more ids follow.
static std::optional<size_t> findImageMask(Opcode opcode) {
  switch (opcode) {
  case Opcode::OpImageSampleImplicitLod:
  case Opcode::OpImageSampleExplicitLod:
  case Opcode::OpImageSampleProjImplicitLod:
  case Opcode::OpImageSampleProjExplicitLod:
  case Opcode::OpImageFetch:
  case Opcode::OpImageRead:
  case Opcode::OpImageSparseSampleImplicitLod:
  case Opcode::OpImageSparseSampleExplicitLod:
  case Opcode::OpImageSparseFetch:
  case Opcode::OpImageSparseRead:
    return 2;
  case Opcode::OpImageSampleDrefImplicitLod:
  case Opcode::OpImageSampleDrefExplicitLod:
  case Opcode::OpImageSampleProjDrefImplicitLod:
  case Opcode::OpImageSampleProjDrefExplicitLod:
  case Opcode::OpImageGather:
  case Opcode::OpImageDrefGather:
  case Opcode::OpImageWrite:
  case Opcode::OpImageSparseSampleDrefImplicitLod:
  case Opcode::OpImageSparseSampleDrefExplicitLod:
  case Opcode::OpImageSparseGather:
  case Opcode::OpImageSparseDrefGather:
    return 3;
  default:
    return std::nullopt;
  }
}

/// The typed instruction that an untyped one is, once its base is given the
/// type that is its first operand.
static std::optional<Opcode> getTypedOpcode(Opcode opcode) {
  if (opcode == untypedAccessChain || opcode == untypedInBoundsChain)
    return Opcode::OpAccessChain;
  if (opcode == untypedPtrChain || opcode == untypedInBoundsPtrChain)
    return Opcode::OpPtrAccessChain;
  if (opcode == untypedArrayLength)
    return Opcode::OpArrayLength;
  return std::nullopt;
}

/// Each mask in `words` is followed by the operands that its bits call for.
static void decodeMemoryOperands(const Constants &constants,
                                 ArrayRef<uint32_t> words,
                                 SPIRVOperation &operation) {
  using Mask = spv::MemoryAccessMask;
  while (!words.empty() && operation.memoryOperands.size() < 2) {
    uint32_t mask = words.consume_front();
    auto take = [&](Mask bit) {
      bool isPresent = (mask & llvm::to_underlying(bit)) != 0 && !words.empty();
      return isPresent ? words.consume_front() : 0;
    };
    uint32_t alignment = take(Mask::Aligned);
    uint32_t available =
        constants.get(take(Mask::MakePointerAvailable)).bits.value;
    uint32_t visible = constants.get(take(Mask::MakePointerVisible)).bits.value;
    take(Mask::AliasScopeINTELMask);
    take(Mask::NoAliasINTELMask);
    operation.memoryOperands.push_back({mask, available, visible, alignment});
  }
}

SPIRVOperation FunctionReader::decode(const Instruction &instruction) {
  if (std::optional<Opcode> opcode = getTypedOpcode(instruction.opcode)) {
    Instruction typed = instruction;
    typed.opcode = *opcode;
    typed.operands = instruction.from(1);
    SPIRVOperation operation = decode(typed);
    if (!operation.operands.empty())
      operation.operands[0] =
          translator.retype(operation.operands[0], types.get(instruction[0]));
    return operation;
  }

  SPIRVOperation operation{llvm::to_underlying(instruction.opcode)};
  operation.type = &types.get(instruction.type);
  if (instruction.isAnyOf(newer::cooperativeMatrixLength,
                          Opcode::OpCooperativeMatrixLengthNV)) {
    operation.operands.push_back({&types.get(instruction[0])});
    return operation;
  }
  operation.takesFunction = instruction.opcode == matrixLoadTensor &&
                            llvm::any_of(instruction.from(5), [&](Id id) {
                              return reader.binary.getFunction(id) != nullptr;
                            });
  auto add = [&](Id id) { operation.operands.push_back(get(id)); };
  std::optional<size_t> literal = findImageMask(instruction.opcode);
  if (readers::takesSPIRVGroupOperation(operation.opcode))
    literal = 1;
  if (literal) {
    llvm::for_each(instruction.operands.take_front(*literal), add);
    llvm::for_each(instruction.from(*literal + 1), add);
    operation.literals = instruction.from(*literal).take_front(1);
    return operation;
  }
  instruction.forEachValue(add);
  if (instruction.opcode != Opcode::OpExtInst)
    operation.literals = instruction.from(operation.operands.size());
  else if (reader.binary.get(instruction[0]).getString(0) == "GLSL.std.450")
    operation.extended = instruction[1];
  if (instruction.isAnyOf(
          Opcode::OpLoad, Opcode::OpStore, Opcode::OpCopyMemory,
          Opcode::OpCooperativeMatrixLoadNV, Opcode::OpCooperativeMatrixStoreNV,
          newer::cooperativeMatrixLoad, newer::cooperativeMatrixStore))
    decodeMemoryOperands(reader.code.module.constants, operation.literals,
                         operation);
  return operation;
}

void FunctionReader::checkDivisions(const Instruction &instruction) {
  // These may leave an undefined operand aside.
  if (instruction.opcode == Opcode::OpSelect ||
      instruction.opcode == Opcode::OpPhi)
    return;
  instruction.forEachValue([&](Id id) { reader.checkDivisions(id); });
}

void FunctionReader::emitUnknown(const Instruction &instruction) {
  readers::Scalars inputs;
  instruction.forEachValue([&](Id id) { inputs.append(get(id).scalars); });
  const DataType &type = types.get(instruction.type);
  define(instruction, {&type, readers::getUnknown(builder, type, inputs)});
}

void FunctionReader::emitVariable(const Instruction &variable) {
  Term pointer = reader.declare(variable);
  if (Id initializer = BinaryTypes::getInitializer(variable))
    translator.initialize(pointer, &get(initializer));
  else if (reader.inliner.isInCall())
    translator.initialize(pointer, nullptr);
  define(variable, std::move(pointer));
  if (Id initializer = BinaryTypes::getInitializer(variable))
    nameCopy(variable.result, "indexable", initializer);
}

/// glslang copies each argument to a variable named `param`, and a value that
/// it indexes to one named `indexable`. Such a copy takes the name of the
/// parameter or of the variable that was loaded, or else has none.
void FunctionReader::nameCopy(Id variable, StringRef temporary, Id original) {
  const Binary &binary = reader.binary;
  if (binary.getName(variable) != temporary || binary.isGlobal(variable))
    return;
  auto getObject = [&](Id pointer) -> program::Object * {
    const readers::Pointee *pointee = get(pointer).pointee;
    if (!pointee || pointee->kind != readers::Reference::Kind::Object)
      return nullptr;
    return &builder.getObject(pointee->address.object);
  };
  std::string name = binary.getName(original).str();
  if (const Instruction &source = binary.get(original);
      source.opcode == Opcode::OpLoad)
    if (const program::Object *loaded = getObject(source[0]))
      name = loaded->name;
  if (program::Object *copy = getObject(variable);
      copy && copy->space == program::Space::Private)
    copy->name = std::move(name);
}

Term FunctionReader::emitCall(const Instruction &call) {
  const DataType &type = types.get(call.type);
  const FunctionCode &callee =
      reader.code.get(reader.binary.getFunction(call[0]));
  SmallVector<Term, 4> arguments;
  for (Id argument : call.from(1))
    arguments.push_back(get(argument));
  for (auto [argument, parameter] : llvm::zip(call.from(1), callee.parameters))
    nameCopy(argument, "param", parameter.result);
  if (reader.inliner.enter(callee.name, callee.effects)) {
    Term returned = readFunction(reader, callee, arguments);
    reader.inliner.leave();
    return {&type, translator.getScalars(returned, type)};
  }
  readers::Scalars inputs;
  for (const Term &argument : arguments) {
    inputs.append(argument.scalars);
    readers::expose(builder, argument);
  }
  reader.exposesGlobals |= callee.effects.touchesPrivate;
  NodeId summary =
      reader.inliner.summarize(callee.name, callee.effects, inputs);
  place(call);
  return {&type, reader.inliner.getResult(summary, type)};
}

/// An invocation calls the function any number of times, each with any row and
/// column, or in a reduction with any two elements. Returns false if there is
/// no room to read the function.
bool FunctionReader::emitPerElement(const Instruction &call) {
  const FunctionCode &callee =
      reader.code.get(reader.binary.getFunction(call.getCallee()));
  if (!reader.inliner.enter(callee.name, callee.effects))
    return false;
  const DataType &type = types.get(call.type);
  builder.cooperate(type.sharedBy);
  readers::Scalars matrix = get(call[0]).scalars;
  bool reduces = call.opcode == newer::cooperativeMatrixReduce;

  program::Builder::Label done = builder.beginBlock();
  builder.beginLoop();
  builder.exitIf(builder.add(program::Opcode::Unknown, 1, {}), done);
  SmallVector<Term, 4> arguments;
  for (const Instruction &parameter : callee.parameters.take_front(3)) {
    const DataType &own = types.get(parameter.type);
    bool isElement = reduces || arguments.size() == 2;
    arguments.push_back(
        {&own,
         readers::getUnknown(
             builder, own, isElement ? ArrayRef(matrix) : ArrayRef<NodeId>())});
  }
  readers::Scalars inputs = matrix;
  for (Id argument : call.from(reduces ? 3 : 2)) {
    arguments.push_back(get(argument));
    inputs.append(arguments.back().scalars);
  }
  // What the function returns becomes part of a matrix, which may be stored.
  for (NodeId scalar : readFunction(reader, callee, arguments).scalars)
    builder.add(program::Opcode::Use, 0, scalar);
  place(call);
  builder.end();
  builder.end();
  reader.inliner.leave();
  define(call, {&type, readers::getUnknown(builder, type, inputs)});
  return true;
}

void FunctionReader::emit(const Instruction &instruction) {
  place(instruction);
  if (reader.code.hasZeroDivision)
    checkDivisions(instruction);
  switch (instruction.opcode) {
  case Opcode::OpLabel:
  case Opcode::OpLoopMerge:
  case Opcode::OpSelectionMerge:
  case Opcode::OpBranch:
  case Opcode::OpBranchConditional:
  case Opcode::OpSwitch:
  case Opcode::OpReturn:
  case Opcode::OpReturnValue:
    return;
  case Opcode::OpPhi:
    return define(instruction, {&types.get(instruction.type),
                                getCarrier(instruction).get(builder)});
  case Opcode::OpFunctionCall:
    return define(instruction, emitCall(instruction));
  case Opcode::OpStore:
    nameCopy(instruction[0], "indexable", instruction[1]);
    break;
  case Opcode::OpExtInst: {
    StringRef set = reader.binary.get(instruction[0]).getString(0);
    if (set.starts_with("NonSemantic.") || set.contains("DebugInfo"))
      return;
    // AMD's sets only compute values, some of them from other lanes.
    if (set.starts_with("SPV_AMD_"))
      return emitUnknown(instruction);
    break;
  }
  default:
    if (instruction.isVariable())
      return emitVariable(instruction);
    if (instruction.isCall() && emitPerElement(instruction))
      return;
  }
  define(instruction, translator.translate(decode(instruction)));
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

const Carrier &FunctionReader::getCarrier(const Instruction &phi) {
  return phis.try_emplace(&phi, builder, types.get(phi.type)).first->second;
}

void FunctionReader::placeLoop(uint32_t block) {
  place(function.blocks[block].instructions.take_back(2).front());
}

void FunctionReader::emitEnd(const Instruction &terminator) {
  if (terminator.opcode == Opcode::OpReturnValue)
    result.set(builder, translator.getScalars(
                            get(terminator[0]),
                            types.get(function.function->getHeader().type)));
  bool returns = terminator.opcode == Opcode::OpReturn ||
                 terminator.opcode == Opcode::OpReturnValue;
  builder.exit(returns ? end : builder.getBody());
}

void FunctionReader::emitBlock(uint32_t block) {
  const FunctionCode::BasicBlock &code = function.blocks[block];
  for (const Instruction &instruction : code.instructions)
    emit(instruction);
  if (code.successors.empty())
    emitEnd(code.instructions.back());
}

NodeId FunctionReader::getCondition(uint32_t block, unsigned position) {
  const Instruction &branch = function.blocks[block].instructions.back();
  place(branch);
  NodeId selector = translator.getScalar(get(branch[0]));
  if (branch.opcode == Opcode::OpBranchConditional)
    return readers::isNonZero(builder, selector);
  size_t words = reader.code.getCaseWords(branch);
  size_t first = 2 + (position * (words + 1));
  return readers::combineWith(
      builder, program::Opcode::Equal, selector,
      llvm::Make_64(words == 2 ? branch[first + 1] : 0, branch[first]));
}

void FunctionReader::emitEdge(uint32_t block, unsigned position) {
  const FunctionCode::BasicBlock &source = function.blocks[block];
  const FunctionCode::BasicBlock &target =
      function.blocks[function.blockOfLabel.at(source.successors[position])];
  place(source.instructions.back());
  for (const Instruction &phi : target.instructions.drop_front()) {
    if (phi.opcode != Opcode::OpPhi)
      break;
    for (size_t pair = 0; pair < phi.operands.size(); pair += 2) {
      if (phi[pair + 1] != source.instructions.front().result)
        continue;
      getCarrier(phi).set(
          builder, translator.getScalars(get(phi[pair]), types.get(phi.type)));
      break;
    }
  }
}

Term FunctionReader::read(ArrayRef<Term> arguments) {
  const Instruction &header = function.function->getHeader();
  const DataType &type = types.get(header.type);
  place(header);
  if (!function.graph) {
    builder.unread({function.blocks.empty()
                        ? program::Unread::Cause::MissingBody
                        : program::Unread::Cause::Malformed,
                    function.name});
    emitSkipped();
    return {&type, readers::getUnknown(builder, type)};
  }
  for (auto [parameter, argument] : llvm::zip(function.parameters, arguments))
    define(parameter, argument);
  result = Carrier(builder, type);
  end = reader.inliner.isInCall() ? builder.beginBlock() : builder.getBody();
  function.graph->emit(builder, *this, end);
  if (!reader.inliner.isInCall())
    return missing;
  builder.end();
  return {&type, result.get(builder)};
}

Term spirv_reader::readFunction(EntryReader &reader,
                                const FunctionCode &function,
                                ArrayRef<Term> arguments) {
  return FunctionReader(reader, function).read(arguments);
}
