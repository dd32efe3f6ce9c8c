//===- Terms.h - What WGSL's terms stand for ------------------------------===//

#ifndef GPU_VALIDATION_LIB_READERS_WGSL_TERMS_H
#define GPU_VALIDATION_LIB_READERS_WGSL_TERMS_H

#include "Syntax.h"
#include "Typer.h"
#include "llvm/ADT/ScopedHashTable.h"

namespace mlir::gpu_validation::wgsl {

/// What a term stands for: a type or an expression. If it has neither, it has a
/// problem or is a word that is not declared, such as `read_write` or `min`.
struct Entity {
  const DataType *type = nullptr;
  const Expression *expression = nullptr;
  /// The expression is a pointer that stands for what it points at.
  bool isReference = false;
  const Problem *problem = nullptr;
};

/// What a name stands for.
struct Meaning {
  /// A type, or a constant. Whatever the name is, it may have a problem.
  Entity entity = {};
  const Variable *variable = nullptr;
  /// The variable is a `var`.
  bool isMutable = false;
  /// A function that may be called, because its body has been dealt with.
  const Function *function = nullptr;
};

/// Resolves terms in the order of their operands, so that nothing recurses.
class TermResolver {
public:
  using Locals = llvm::ScopedHashTable<StringRef, Meaning>;

  TermResolver(Typer &typer, const TranslationUnit &unit,
               const std::vector<Meaning> &globals)
      : typer(typer), unit(unit), globals(globals) {}

  /// Resolves all of `list`, to which the ids that follow then refer.
  void resolve(ArrayRef<Term> list);

  const Entity &get(TermId id) const { return entities[id]; }
  // These add the problem of the term to that which `takeProblem` gives.
  /// Reads a reference. Null if the term is no value.
  const Expression *getValue(TermId id);
  /// The type is not usable if the term is none.
  const DataType *getType(TermId id);
  /// The same as `getValue`, but it leaves a reference as it is.
  const Expression *getExpression(TermId id);
  void inherit(const Problem *other);
  const Problem *takeProblem();

  Typer &typer;
  /// What the body that is being read declares.
  Locals locals;

private:
  Entity resolve(const Term &term);
  Entity resolveName(const Term &name);
  const Expression *resolveCall(const Term &call);
  Entity resolveOperator(const Term &term);
  Entity resolveAccess(const Term &access);
  std::optional<Meaning> lookup(StringRef name) const;
  void failOnTerm(TermId id, StringRef expected);

  // These are in TypeNames.cpp.
  const DataType *findType(const Term &name);
  const DataType *findVectorOrMatrix(const Term &name);
  const DataType *findHandle(const Term &name);
  const DataType *findByteComponent(TermId id);
  const DataType *getSubgroupMatrix(const Term &name);
  const DataType *getElement(const Term &name, size_t position = 0);
  std::optional<Quantity> getLength(const Term &name, size_t position);

  const TranslationUnit &unit;
  const std::vector<Meaning> &globals;
  ArrayRef<Term> terms;
  std::vector<Entity> entities;
  const Problem *problem = nullptr;
};

std::optional<AddressSpace> findAddressSpace(StringRef name);

} // namespace mlir::gpu_validation::wgsl

#endif // GPU_VALIDATION_LIB_READERS_WGSL_TERMS_H
