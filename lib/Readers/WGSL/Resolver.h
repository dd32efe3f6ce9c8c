//===- Resolver.h - What the declarations of a WGSL file mean -------------===//

#ifndef GPU_VALIDATION_LIB_READERS_WGSL_RESOLVER_H
#define GPU_VALIDATION_LIB_READERS_WGSL_RESOLVER_H

#include "Readers/Common/Specializer.h"
#include "Terms.h"

namespace mlir::gpu_validation::wgsl {

/// Gives a file's declarations their types and values, and owns the tree. They
/// are taken in the order of their dependencies, so that nothing recurses.
class Resolver {
public:
  Resolver(const Source &source, const TranslationUnit &unit,
           Specializer &specializer)
      : source(source), unit(unit), specializer(specializer),
        typer(source.getText()), meanings(unit.declarations.size()),
        terms(typer, unit, meanings), results(unit.declarations.size()) {}

  /// Resolves all but the bodies of functions.
  llvm::Error run();
  /// Reads the bodies that `function` reaches, unless they have been read.
  /// `reach` is what `findDependencies` gives for it.
  EntryPoint resolveEntryPoint(const Declaration &function,
                               const Dependencies &reach);

  /// The value of a constant or an override, and the type of a variable, an
  /// alias or a struct. For a function that was read, only a zero divisor.
  const Entity &get(const Declaration &declaration) const {
    return results[unit.getIndex(declaration)].entity;
  }
  /// The arguments of one of the declaration's attributes, if it has that.
  ArrayRef<Entity> getArguments(const Declaration &declaration,
                                StringRef attribute) const;
  /// The `@location` of a member, a parameter or a result, if it has one.
  std::optional<Quantity> getLocation(const Named &named) const {
    auto found = locations.find(&named);
    return found == locations.end() ? std::nullopt
                                    : std::optional(found->second);
  }

private:
  void resolveLocation(const Named &named);
  llvm::Error resolve(const Declaration &declaration);
  Entity resolveType(TermId id);
  Entity resolveValue(const Declaration &declaration);
  Entity resolveStruct(const Declaration &declaration);
  Entity resolveVariable(const Declaration &declaration);
  void resolveSignature(const Declaration &declaration);
  llvm::Error specialize(const Declaration &declaration, Entity &value);
  llvm::Expected<Constant> readOverride(unsigned index, ScalarType type) const;

  struct Result {
    Entity entity;
    SmallVector<std::pair<StringRef, SmallVector<Entity, 0>>, 0> attributes;
    Function *function = nullptr;
  };
  const Source &source;
  const TranslationUnit &unit;
  Specializer &specializer;
  Typer typer;
  /// What the name of each declaration stands for.
  std::vector<Meaning> meanings;
  TermResolver terms;
  std::vector<Result> results;
  std::deque<Function> functions;
  DenseMap<const Named *, Quantity> locations;
  /// Holds variables and statements.
  llvm::BumpPtrAllocator allocator;
};

/// Fills in the body of `function`, or says why it is unread. Returns the first
/// division of a constant by zero, or null. This is in Statements.cpp.
const Problem *readBody(const Source &source, ArrayRef<Token> body,
                        Function &function, TermResolver &resolver,
                        llvm::BumpPtrAllocator &allocator);

} // namespace mlir::gpu_validation::wgsl

#endif // GPU_VALIDATION_LIB_READERS_WGSL_RESOLVER_H
