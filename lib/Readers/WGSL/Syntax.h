//===- Syntax.h - The declarations of a WGSL file -------------------------===//
//
// Names are parts of the source text, so each also stands for its place.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_READERS_WGSL_SYNTAX_H
#define GPU_VALIDATION_LIB_READERS_WGSL_SYNTAX_H

#include "Lexer.h"
#include "llvm/ADT/DenseMap.h"

namespace mlir::gpu_validation::wgsl {

/// A position in a list of terms.
using TermId = unsigned;

/// A value or a type, which WGSL's grammar does not tell apart.
struct Term {
  enum class Kind : uint8_t {
    Literal,
    /// The operands are its template arguments.
    Name,
    /// The operands are a `Name` and the arguments.
    Call,
    /// Of one or two operands.
    Operator,
    Member,
    Index
  };
  Kind kind;
  /// The literal, name, operator or member.
  StringRef text;
  SmallVector<TermId, 2> operands;
};

struct Annotation {
  StringRef name;
  SmallVector<TermId, 1> arguments = {};
  /// Its tokens, with the brackets, if its arguments are not expressions.
  ArrayRef<Token> words = {};
};

/// What declarations, struct members and parameters have in common.
struct Named {
  /// The attribute of this name, or null.
  const Annotation *find(StringRef attribute) const;

  StringRef name;
  SmallVector<Annotation, 0> attributes;
  /// For a function, that of its result.
  std::optional<TermId> type;
  /// What its `@builtin` attribute names.
  StringRef builtIn;
};

struct Declaration : Named {
  enum class Kind : uint8_t { Const, Override, Var, Alias, Struct, Function };

  Kind kind = Kind::Const;
  /// Of a variable; empty for a texture or a sampler.
  StringRef addressSpace, accessMode;
  std::optional<TermId> initializer;
  /// Of a struct, or the parameters of a function.
  std::vector<Named> members;
  /// The attributes of a function's result.
  Named result;
  /// All those outside a function's body. Operands come before their users.
  std::vector<Term> terms;
  /// A function's body, with its braces.
  ArrayRef<Token> body;
  /// The values that its `@builtin` attributes name.
  SmallVector<StringRef, 0> builtInValues;

  /// The declarations that it names, and the first place where it names each.
  std::vector<std::pair<const Declaration *, StringRef>> references;
  /// The first place of each name that the file does not declare, and of each
  /// f16 literal.
  std::vector<StringRef> otherNames;
};

struct TranslationUnit {
  /// The declaration of this name, or null.
  const Declaration *lookup(StringRef name) const { return scope.lookup(name); }
  size_t getIndex(const Declaration &declaration) const {
    return &declaration - declarations.data();
  }

  /// The extensions that `enable` directives name.
  std::vector<StringRef> enables;
  /// The language extensions that `requires` directives name.
  std::vector<StringRef> requirements;
  std::vector<Declaration> declarations;
  DenseMap<StringRef, const Declaration *> scope;
};

/// Fails at the first syntax error in the `body` of a function.
llvm::Error checkBodySyntax(const Source &source, ArrayRef<Token> body);

/// Parses all but the bodies of functions, of which it only checks the syntax.
llvm::Expected<TranslationUnit> parse(const Source &source,
                                      ArrayRef<Token> tokens);

/// Fills in the scope of `unit`, and what each declaration names.
llvm::Error resolveNames(const Source &source, TranslationUnit &unit);

/// Declarations, with each after those that it names.
struct Dependencies {
  std::vector<const Declaration *> order;
  /// A name that closes a cycle, if there is one.
  StringRef cycle;
};
/// `roots`, and all that they name, directly or not.
Dependencies findDependencies(ArrayRef<const Declaration *> roots);

} // namespace mlir::gpu_validation::wgsl

#endif // GPU_VALIDATION_LIB_READERS_WGSL_SYNTAX_H
