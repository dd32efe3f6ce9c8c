//===- Binary.cpp - A SPIR-V binary, split into instructions --------------===//

#include "Binary.h"
#include "Readers/Common/Limits.h"
#include "gpu-validation/Readers/SPIRV/ReadSPIRV.h"
#include "spirv/unified1/NonSemanticShaderDebugInfo100.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::spirv_reader;
using spv::Decoration;

static constexpr size_t headerWords = 5;
static constexpr size_t boundWord = 3;

static constexpr Decoration keptDecorations[] = {
    Decoration::SpecId,   Decoration::Block,        Decoration::BufferBlock,
    Decoration::RowMajor, Decoration::ArrayStride,  Decoration::MatrixStride,
    Decoration::BuiltIn,  Decoration::Binding,      Decoration::DescriptorSet,
    Decoration::Offset,   Decoration::Coherent,     Decoration::Volatile,
    Decoration::Restrict, Decoration::NonWritable,  Decoration::Location,
    Decoration::Patch,    Decoration::PerVertexKHR, Decoration::ColMajor};

bool gpu_validation::isSPIRV(StringRef bytes) {
  using namespace llvm::support::endian;
  return bytes.size() >= 4 && (read32le(bytes.data()) == spv::MagicNumber ||
                               read32be(bytes.data()) == spv::MagicNumber);
}

llvm::Error Binary::refuse(const Instruction &instruction,
                           const Twine &message) const {
  return makeError(file, "at byte 0x" +
                             llvm::utohexstr(instruction.offset * 4, true) +
                             ": " + message);
}

llvm::Error Binary::read(llvm::MemoryBufferRef buffer) {
  file = buffer.getBufferIdentifier();
  if (llvm::Error error = readHeader(buffer.getBuffer()))
    return error;
  if (llvm::Error error = split())
    return error;
  if (llvm::Error error = findFunctions())
    return error;
  if (llvm::none_of(getGlobals(), [](const Instruction &instruction) {
        return instruction.opcode == Opcode::OpMemoryModel;
      }))
    return makeError(file, "the binary is truncated or damaged: it has no "
                           "OpMemoryModel");
  for (const Instruction &instruction : getGlobals())
    indexGlobal(instruction);
  findReferences();
  return llvm::Error::success();
}

void Binary::assemble(ArrayRef<Instruction> code, Id bound) {
  words.resize(headerWords);
  words[boundWord] = bound;
  instructions.emplace_back();
  for (const Instruction &instruction : code)
    llvm::cantFail(append(instruction));
  llvm::cantFail(findFunctions());
  for (const Instruction &instruction : getGlobals())
    indexGlobal(instruction);
  findReferences();
}

llvm::Error Binary::readHeader(StringRef bytes) {
  if (!isSPIRV(bytes))
    return makeError(file,
                     "the file does not start with SPIR-V's magic number");
  if (bytes.size() > maxSPIRVBytes)
    return makeError(file, "the binary is larger than the limit of " +
                               Twine(maxSPIRVBytes >> 20) + " MiB");
  if (bytes.size() < headerWords * 4)
    return makeError(file, "the binary is truncated within its header");
  if (bytes.size() % 4 != 0)
    return makeError(file,
                     "the binary is truncated or was saved as text: its " +
                         Twine(bytes.size()) +
                         " bytes are not a whole number of words");
  words.resize(bytes.size() / 4);
  std::memcpy(words.data(), bytes.data(), bytes.size());
  if (words.front() != spv::MagicNumber)
    for (uint32_t &word : words)
      word = llvm::byteswap(word);
  if (getMajorVersion() == 0)
    return makeError(file, "the binary's header gives no version of SPIR-V");
  if (words[boundWord] > maxIdBound)
    return makeError(file, "the binary's id bound of " +
                               Twine(words[boundWord]) +
                               " is over the limit of " + Twine(maxIdBound));
  return llvm::Error::success();
}

llvm::Error Binary::split() {
  instructions.reserve((words.size() / 4) + 1);
  instructions.emplace_back();
  for (size_t offset = headerWords; offset < words.size();) {
    Instruction instruction;
    instruction.opcode = static_cast<Opcode>(words[offset] & spv::OpCodeMask);
    instruction.offset = offset;
    instruction.line = currentLine;
    size_t length = words[offset] >> spv::WordCountShift;
    if (length == 0)
      return refuse(instruction, "an instruction has a length of zero words");
    if (length > words.size() - offset)
      return refuse(instruction, "the binary is truncated: " +
                                     spirv_reader::getName(instruction.opcode) +
                                     " has " + Twine(length) +
                                     " words, but only " +
                                     Twine(words.size() - offset) + " remain");
    instruction.operands = ArrayRef(words).slice(offset + 1, length - 1);
    offset += length;
    findResult(instruction);
    if (takeDebugInformation(instruction))
      continue;
    if (llvm::Error error = append(instruction))
      return error;
  }
  return llvm::Error::success();
}

/// Moves the type and the result out of the operands.
void Binary::findResult(Instruction &instruction) const {
  bool hasResult = false, hasType = false;
  spv::HasResultAndType(instruction.opcode, &hasResult, &hasType);
  if (!hasResult && instruction.isFromExtension()) {
    // An opcode from an extension that the headers may lack. Only a result can
    // be an id that is not yet defined, and only a result's type can come first
    // and be a type.
    auto isNew = [&](Id id) {
      return id != 0 && id < words[boundWord] && getIndex(id) == 0;
    };
    const Instruction &first = get(instruction[0]);
    hasType = first.result && !first.type && first.opcode != Opcode::OpLabel &&
              isNew(instruction[1]);
    hasResult = hasType || instruction.opcode == newer::typeUntypedPointer ||
                instruction.opcode == newer::typeCooperativeMatrix ||
                instruction.opcode == newer::typeVectorId;
  }
  instruction.type = hasType ? instruction[0] : 0;
  instruction.result = hasResult ? instruction[hasType] : 0;
  instruction.operands = instruction.from(hasType + hasResult);
}

/// Follows the current source line. Returns whether `instruction` has no other
/// use.
bool Binary::takeDebugInformation(const Instruction &instruction) {
  auto setLine = [&] {
    currentLine = lines.size();
    lines.push_back(instruction);
  };
  switch (instruction.opcode) {
  case Opcode::OpLine:
    setLine();
    return true;
  case Opcode::OpNoLine:
    currentLine = 0;
    return true;
  case Opcode::OpFunctionEnd:
    currentLine = 0;
    return false;
  case Opcode::OpNop:
    return true;
  default:
    break;
  }
  if (instruction.opcode != Opcode::OpExtInst &&
      instruction.opcode != newer::extInstWithForwardRefs)
    return false;
  if (!get(instruction[0]).getString(0).starts_with("NonSemantic.Shader.Debug"))
    return false;
  if (instruction[1] == NonSemanticShaderDebugInfo100DebugLine)
    setLine();
  else if (instruction[1] == NonSemanticShaderDebugInfo100DebugNoLine)
    currentLine = 0;
  return instruction[1] != NonSemanticShaderDebugInfo100DebugSource &&
         instruction[1] != NonSemanticShaderDebugInfo100DebugGlobalVariable;
}

llvm::Error Binary::append(const Instruction &instruction) {
  if (Id id = instruction.result) {
    if (id >= words[boundWord])
      return refuse(instruction, "id " + Twine(id) +
                                     " is not below the header's bound of " +
                                     Twine(words[boundWord]));
    if (getIndex(id) != 0)
      return refuse(instruction, "id " + Twine(id) + " is defined twice");
    if (id >= definitions.size())
      definitions.resize(std::min<size_t>(words[boundWord], (id * 2) + 1024));
    definitions[id] = instructions.size();
  }
  instructions.push_back(instruction);
  return llvm::Error::success();
}

llvm::Error Binary::findFunctions() {
  ArrayRef<Instruction> rest = instructions;
  auto isNot = [](Opcode opcode) {
    return [=](const Instruction &other) { return other.opcode != opcode; };
  };
  globalCount = rest.take_while(isNot(Opcode::OpFunction)).size();
  while (!(rest = rest.drop_while(isNot(Opcode::OpFunction))).empty()) {
    size_t length = rest.take_while(isNot(Opcode::OpFunctionEnd)).size();
    if (length == rest.size() ||
        !llvm::all_of(rest.slice(1, length), isNot(Opcode::OpFunction)))
      return refuse(rest.front(),
                    "the binary is truncated: a function has no end");
    functions.push_back({rest.take_front(length + 1)});
    rest = rest.drop_front(length + 1);
  }
  return llvm::Error::success();
}

void Binary::decorate(Id target, uint32_t member, uint32_t kind,
                      uint32_t value) {
  if (llvm::is_contained(keptDecorations, static_cast<Decoration>(kind)))
    decorations[{llvm::Make_64(target, member), kind}] = value;
}

void Binary::applyGroup(Id group, Id target, uint32_t member) {
  for (Decoration kind : keptDecorations)
    if (std::optional<uint32_t> value = getDecoration(group, kind))
      decorate(target, member, llvm::to_underlying(kind), *value);
}

void Binary::indexGlobal(const Instruction &instruction) {
  switch (instruction.opcode) {
  case Opcode::OpName:
    // glslang names a constant again for each `const` that copies it.
    names.try_emplace(instruction[0], abbreviate(instruction.getString(1)));
    break;
  case Opcode::OpExecutionMode:
  case Opcode::OpExecutionModeId:
    modes[instruction[0]].push_back(&instruction);
    break;
  case Opcode::OpDecorate:
    decorate(instruction[0], noMember, instruction[1], instruction[2]);
    break;
  case Opcode::OpMemberDecorate:
    decorate(instruction[0], instruction[1], instruction[2], instruction[3]);
    break;
  case Opcode::OpGroupDecorate:
    for (Id target : instruction.from(1))
      applyGroup(instruction[0], target, noMember);
    break;
  case Opcode::OpGroupMemberDecorate:
    for (size_t i = 1; i + 1 < instruction.operands.size(); i += 2)
      applyGroup(instruction[0], instruction[i], instruction[i + 1]);
    break;
  default:
    break;
  }
}

void Binary::findReferences() {
  // For each instruction, the last function that referred to it.
  std::vector<const Function *> referrer(instructions.size());
  for (Function &function : functions) {
    auto isFirstUse = [&](Id id) {
      return std::exchange(referrer[getIndex(id)], &function) != &function;
    };
    for (const Instruction &instruction : function.body) {
      // A call to what is no function is kept, so that it is refused.
      if (instruction.isCall() &&
          (get(instruction.getCallee()).opcode != Opcode::OpFunction ||
           isFirstUse(instruction.getCallee())))
        function.calls.push_back(&instruction);
      instruction.forEachValue([&](Id id) {
        if (isGlobal(id) && get(id).isVariable() && isFirstUse(id))
          function.variables.push_back(&get(id));
      });
    }
  }
}

ArrayRef<const Instruction *> Binary::getModes(Id function) const {
  auto found = modes.find(function);
  return found == modes.end() ? ArrayRef<const Instruction *>() : found->second;
}

const Instruction &Binary::getScalarType(Id type) const {
  const Instruction &found = get(type);
  bool isVector = found.opcode == Opcode::OpTypeVector ||
                  found.opcode == newer::typeVectorId;
  return isVector ? get(found[0]) : found;
}

Id Binary::getPointee(const Instruction &variable) const {
  return variable.opcode == newer::untypedVariable ? variable[1]
                                                   : get(variable.type)[1];
}

const Function *Binary::getParent(const Instruction &instruction) const {
  auto found = llvm::partition_point(functions, [&](const Function &function) {
    return function.body.back().offset < instruction.offset;
  });
  if (found == functions.end() ||
      instruction.offset < found->getHeader().offset)
    return nullptr;
  return &*found;
}

const Function *Binary::getFunction(Id id) const {
  return get(id).opcode == Opcode::OpFunction ? getParent(get(id)) : nullptr;
}

std::optional<uint32_t> Binary::getDecoration(Id id, Decoration kind,
                                              uint32_t member) const {
  auto found =
      decorations.find({llvm::Make_64(id, member), llvm::to_underlying(kind)});
  if (found == decorations.end())
    return std::nullopt;
  return found->second;
}
