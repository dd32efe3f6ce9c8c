//===- Binary.h - A SPIR-V binary, split into instructions ----------------===//
//
// The reader checks the framing of a binary, not its validity. Every look-up
// has an answer for an id that is undefined or of the wrong kind.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_READERS_SPIRV_BINARY_H
#define GPU_VALIDATION_LIB_READERS_SPIRV_BINARY_H

#include "Grammar.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

#include <vector>

namespace mlir::gpu_validation::spirv_reader {

/// A function, with what it refers to. Each list is in the order of first use.
struct Function {
  const Instruction &getHeader() const { return body.front(); }

  /// From `OpFunction` to `OpFunctionEnd`.
  ArrayRef<Instruction> body;
  /// The first call to each callee.
  SmallVector<const Instruction *, 4> calls;
  /// The module-scope variables that it names.
  SmallVector<const Instruction *, 8> variables;
};

class Binary {
public:
  /// Reads `buffer`, which need not outlive this object.
  llvm::Error read(llvm::MemoryBufferRef buffer);
  /// Takes instructions that come from no file, and so have no header. Their
  /// operands must outlive this object, their offsets rise, and their ids are
  /// below `bound`.
  void assemble(ArrayRef<Instruction> code, Id bound);

  unsigned getMajorVersion() const { return (words[1] >> 16) & 0xFF; }
  unsigned getMinorVersion() const { return (words[1] >> 8) & 0xFF; }
  /// Whether MLIR wrote it, which has the number 22 among SPIR-V's generators.
  bool isFromMLIR() const { return words[2] >> 16 == 22; }
  /// All but those that only carry debug information.
  ArrayRef<Instruction> getInstructions() const { return instructions; }
  /// Those before the first function.
  ArrayRef<Instruction> getGlobals() const {
    return getInstructions().take_front(globalCount);
  }
  ArrayRef<Function> getFunctions() const { return functions; }
  /// The execution modes of an entry point's function.
  ArrayRef<const Instruction *> getModes(Id function) const;

  /// The position of the instruction that defines `id`, or 0, where there is
  /// an `OpNop`.
  uint32_t getIndex(Id id) const {
    return id < definitions.size() ? definitions[id] : 0;
  }
  const Instruction &get(Id id) const { return instructions[getIndex(id)]; }
  const Instruction &getTypeOf(Id id) const { return get(get(id).type); }
  /// `type`, or the component type if it is a vector.
  const Instruction &getScalarType(Id type) const;
  /// The type that a variable holds.
  Id getPointee(const Instruction &variable) const;
  bool isGlobal(Id id) const { return getIndex(id) < globalCount; }
  /// Null if `id` is not a function.
  const Function *getFunction(Id id) const;
  /// The function that holds `instruction`, or null.
  const Function *getParent(const Instruction &instruction) const;

  StringRef getName(Id id) const { return names.lookup(id); }
  static constexpr uint32_t noMember = UINT32_MAX;
  /// The decoration's first operand, or 0 if it has none. Only the kinds that
  /// the reader uses are kept.
  std::optional<uint32_t> getDecoration(Id id, spv::Decoration kind,
                                        uint32_t member = noMember) const;

  /// The `OpLine` or `DebugLine` that an `Instruction::line` stands for.
  const Instruction &getLine(uint32_t line) const { return lines[line]; }
  /// An error at `instruction`.
  llvm::Error refuse(const Instruction &instruction,
                     const Twine &message) const;

private:
  llvm::Error readHeader(StringRef bytes);
  llvm::Error split();
  void findResult(Instruction &instruction) const;
  bool takeDebugInformation(const Instruction &instruction);
  llvm::Error append(const Instruction &instruction);
  void indexGlobal(const Instruction &instruction);
  void decorate(Id target, uint32_t member, uint32_t kind, uint32_t value);
  void applyGroup(Id group, Id target, uint32_t member);
  llvm::Error findFunctions();
  void findReferences();

  StringRef file;
  std::vector<uint32_t> words;
  std::vector<Instruction> instructions;
  size_t globalCount = 0;
  std::vector<uint32_t> definitions;
  std::vector<Function> functions;
  /// `OpLine` and its kin, after an unused one.
  std::vector<Instruction> lines = {Instruction()};
  uint32_t currentLine = 0;

  // Keys are wider than ids, so that no id is one of the map's reserved keys.
  DenseMap<uint64_t, StringRef> names;
  DenseMap<uint64_t, SmallVector<const Instruction *, 2>> modes;
  DenseMap<std::pair<uint64_t, uint64_t>, uint32_t> decorations;
};

} // namespace mlir::gpu_validation::spirv_reader

#endif // GPU_VALIDATION_LIB_READERS_SPIRV_BINARY_H
