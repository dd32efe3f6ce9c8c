//===- Typer.h - WGSL's rules for the types of expressions ----------------===//

#ifndef GPU_VALIDATION_LIB_READERS_WGSL_TYPER_H
#define GPU_VALIDATION_LIB_READERS_WGSL_TYPER_H

#include "Folder.h"
#include "Types.h"

#include <deque>

namespace mlir::gpu_validation::wgsl {

/// Why a value or a type could not be worked out.
struct Problem {
  enum class Kind : uint8_t {
    /// The file is refused if an entry point needs the value as a size.
    Invalid,
    /// The value is unknown, and the division is a finding.
    ZeroDivisor,
    /// It breaks a rule of types, or is not understood. A size is then unknown.
    Untyped
  };
  /// Whichever matters more, or else `first`. Either may be null.
  static const Problem *choose(const Problem *first, const Problem *second) {
    return !first || (second && first->kind == Kind::Untyped &&
                      second->kind != Kind::Untyped)
               ? second
               : first;
  }

  Kind kind;
  StringRef place;
  std::string message;
  /// Those that it rests on.
  Defaults defaults = {};
};

/// What stands between the angle brackets of a call to a builtin function.
struct TemplateArguments {
  /// The first, if it is a type.
  const DataType *type = nullptr;
  /// The text of the last.
  StringRef word;
};

/// Makes and owns typed expressions, and folds those that are constant. Each
/// function returns null if it notes a problem that leaves no expression, or if
/// an operand is null.
class Typer {
public:
  using Operands = ArrayRef<const Expression *>;

  explicit Typer(StringRef text) : text(text) {}

  /// The part of the text that the next expressions and problems stand for.
  void setPlace(StringRef newPlace) { place = newPlace; }
  std::nullptr_t fail(const Twine &message,
                      Problem::Kind kind = Problem::Kind::Untyped);
  /// The chief problem since the last call, or null.
  const Problem *takeProblem() { return std::exchange(problem, nullptr); }

  const Expression *makeConstant(const DataType *type, ConstantValue value,
                                 Defaults defaults = {}, StringRef name = {});
  const Expression *makeConstant(Constant constant);
  /// The value of a `let` or a parameter, and a pointer to a `var`.
  const Expression *makeNamed(const Variable &variable);
  const Expression *makeAddress(const Variable &variable);
  const Expression *load(const Expression *pointer);
  /// These take a value or a pointer. A swizzle of a pointer is a pointer,
  /// which may only be loaded, or taken apart further.
  const Expression *accessMember(const Expression *whole, StringRef name);
  const Expression *accessComponents(const Expression *whole,
                                     ArrayRef<unsigned> positions);
  const Expression *accessIndex(const Expression *whole,
                                const Expression *index);

  /// The conversions that WGSL makes unasked: to `type`, to the same shape with
  /// `scalar`, and from an abstract type to `i32` or `f32`.
  const Expression *coerce(const Expression *value, const DataType *type);
  const Expression *coerce(const Expression *value, ScalarType scalar);
  const Expression *concretize(const Expression *value);

  // These are in Operators.cpp.
  const Expression *applyUnary(StringRef symbol, const Expression *value);
  const Expression *applyBinary(StringRef symbol, const Expression *left,
                                const Expression *right);
  /// The element of `type` may be left to be inferred.
  const Expression *construct(const DataType *type, Operands arguments);

  // These are in Builtins.cpp.
  const Expression *call(const Function &function, Operands arguments);
  const Expression *callBuiltin(StringRef name, TemplateArguments templates,
                                Operands arguments);

  TypeTable types;
  /// No function's body is being read. Only sizes then rest on the types, so a
  /// constant may stand for one of another scalar type.
  bool isAtModuleScope = true;

private:
  const Expression *add(Expression expression, Operands operands,
                        bool isFoldable = true);
  const Expression *splat(const Expression *value, const DataType *shape);
  const Expression *multiplyMatrix(const Expression *left,
                                   const Expression *right);
  const Expression *constructFromScalars(const DataType *type,
                                         Operands arguments);
  const Expression *callListed(StringRef name, Builtin builtin,
                               StringRef signature, Operands arguments);
  const DataType *getListedType(char letter, const DataType *common,
                                Operands arguments, StringRef name);
  const Expression *callTexture(StringRef name, Operands arguments);
  const Expression *castBits(const DataType *type, const Expression *value);
  const Expression *callTemplate(StringRef name, const DataType *type,
                                 Operands arguments);
  const Expression *callSubgroupMatrix(StringRef name,
                                       TemplateArguments templates,
                                       Operands arguments);
  const Expression *addBuiltin(Builtin builtin, StringRef name,
                               const DataType *result, Operands arguments,
                               bool isFoldable = false);
  std::nullptr_t failOn(StringRef name, Operands operands);

  StringRef text, place;
  const Problem *problem = nullptr;
  std::deque<Problem> problems;
  Folder folder;
  llvm::SpecificBumpPtrAllocator<Expression> expressions;
  llvm::BumpPtrAllocator lists;
};

bool areConstant(Typer::Operands operands);
/// `i32` or `f32` for an abstract type, and any other as it is.
ScalarType getConcrete(ScalarType scalar);
/// The scalar type to which `operands` are converted when they are combined. It
/// is abstract only if they all are.
ScalarType getCommonScalar(Typer::Operands operands);

} // namespace mlir::gpu_validation::wgsl

#endif // GPU_VALIDATION_LIB_READERS_WGSL_TYPER_H
