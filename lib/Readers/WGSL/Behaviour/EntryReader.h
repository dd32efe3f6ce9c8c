//===- EntryReader.h - One WGSL entry point as a program ------------------===//

#ifndef GPU_VALIDATION_LIB_READERS_WGSL_BEHAVIOUR_ENTRYREADER_H
#define GPU_VALIDATION_LIB_READERS_WGSL_BEHAVIOUR_ENTRYREADER_H

#include "FileCode.h"
#include "Readers/Common/Memory.h"

namespace mlir::gpu_validation::wgsl {

using readers::NodeId;
using readers::Scalars;

/// Walks the tree of an entry point, and of each call that is inlined. The
/// places of the program are offsets into the source.
class EntryReader {
public:
  EntryReader(FileCode &code, const EntryPoint &entry, bool hasWorkgroups)
      : code(code), entry(entry), hasWorkgroups(hasWorkgroups) {}
  program::Program read() &&;

private:
  struct Pointer : readers::Reference {
    /// The length of the unbounded array in a view of a buffer, or none.
    NodeId viewLength = program::noNode;
  };
  /// What a `let`, a parameter or the name of a `var` stands for.
  struct Binding {
    Scalars scalars = {};
    Pointer pointer = {};
  };
  using Label = program::Builder::Label;
  /// Where the jumps in the function that is being read lead.
  struct Targets {
    Label breakTo = {}, continueTo = {}, returnTo = {};
    /// Null in the entry point.
    const readers::Carrier *result = nullptr;
  };

  // Variables and calls are in EntryReader.cpp.
  bool spendOn(const readers::DataType &type);
  Pointer declare(const Variable &variable);
  void declareGlobal(const Variable &variable);
  Scalars getInput(const DataType &type, StringRef builtIn);
  Scalars readCall(const Expression &call);
  void readBody(const Function &function);
  void forgetPrivate(ArrayRef<Binding> arguments);

  // These are in ReadStatements.cpp.
  void read(Statements statements);
  void read(const Statement &statement);
  void readVar(const Statement &statement);
  void readIf(const Statement &statement);
  void readSwitch(const Statement &statement);
  void readLoop(const Statement &statement);
  void readReturn(const Statement &statement);

  // These are in ReadExpressions.cpp.
  /// The result conforms to the expression's type.
  Scalars evaluate(const Expression &expression);
  NodeId evaluateScalar(const Expression &expression) {
    return evaluate(expression).front();
  }
  Pointer locate(const Expression &pointer);
  Binding bind(const Expression &expression);
  Scalars compute(const Expression &expression);
  Scalars getConstant(const Expression &constant);
  Scalars readPart(const Expression &access);
  Pointer putInMemory(const Expression &value);
  void selectPart(Pointer &pointer, const Expression &access);
  NodeId readShortCircuit(const Expression &expression);

  // These are in ReadTextures.cpp.
  Pointer locateHandle(const Expression &handle);
  Scalars readTextureBuiltin(const Expression &call);
  Scalars readTextureQuery(const Expression &call, const Pointer &texture,
                           NodeId level);

  // These are in ReadBuiltins.cpp.
  Scalars readMemoryBuiltin(const Expression &call);
  void addBarrier(Builtin builtin);
  NodeId getLength(const Pointer &array);
  Pointer readView(const Expression &call);
  Scalars readAtomic(const Expression &call, const Pointer &pointer,
                     ArrayRef<Scalars> values);
  NodeId readMatrixAccess(const Expression &call, Pointer array,
                          ArrayRef<Scalars> values);

  FileCode &code;
  const EntryPoint &entry;
  bool hasWorkgroups;
  program::Builder builder;
  readers::ObjectTable objects{builder};
  readers::Inliner inliner{builder, code.entryCount};
  /// No function is recursive, so each name has one meaning at a time.
  DenseMap<const Variable *, Binding> bindings;
  /// A number for each constant that has no value.
  DenseMap<const Expression *, int64_t> unknownConstants;
  /// The textures, the samplers and the arrays of them, by name.
  DenseMap<StringRef, readers::Reference> resources;
  Targets targets;
  bool isInLoop = false;
};

/// The form of the update that the atomic builtin `name` makes to a `type`.
/// This is in ReadBuiltins.cpp.
program::Access getAtomicUpdate(StringRef name, const readers::DataType &type);

/// The result of a conversion, an operator, or a builtin that touches no
/// memory, on the values of its operands. This is in Computations.cpp.
Scalars applyOperation(program::Builder &builder, const Expression &operation,
                       const readers::DataType &result,
                       ArrayRef<Scalars> operands);

} // namespace mlir::gpu_validation::wgsl

#endif // GPU_VALIDATION_LIB_READERS_WGSL_BEHAVIOUR_ENTRYREADER_H
