//===- Evaluator.h - The values and types of WGSL declarations ------------===//

#ifndef GPU_VALIDATION_LIB_IMPORT_WGSL_EVALUATOR_H
#define GPU_VALIDATION_LIB_IMPORT_WGSL_EVALUATOR_H

#include "Specializer.h"
#include "WGSL/Syntax.h"
#include "WGSL/Value.h"

#include <deque>

namespace mlir::gpu_validation::import {

/// Works out every expression outside the bodies of functions. Declarations are
/// taken in the order of their dependencies, and expressions in that of their
/// operands, so nothing recurses.
class Evaluator {
public:
  Evaluator(const Source &source, const TranslationUnit &unit,
            Specializer &specializer)
      : source(source), unit(unit), specializer(specializer),
        results(unit.declarations.size()) {}

  llvm::Error run();

  /// The value of a constant or an override, and the type of any other.
  const Entity &get(const Declaration &declaration) const {
    return results[unit.getIndex(declaration)].entity;
  }
  /// The arguments of one of the declaration's attributes, if it has that.
  ArrayRef<Entity> getArguments(const Declaration &declaration,
                                StringRef attribute) const;

private:
  llvm::Error evaluate(const Declaration &declaration);
  llvm::Error specialize(const Declaration &declaration, Entity &value);
  llvm::Expected<Constant> readOverride(unsigned index, ScalarType type) const;

  Entity evaluate(const Expression &expression);
  Entity evaluateName(StringRef name, ArrayRef<Entity> arguments);
  Entity evaluateCall(StringRef name, ArrayRef<Entity> arguments);
  Entity applyToComponents(StringRef name, ArrayRef<Entity> operands);
  Entity construct(const DataType &type, ArrayRef<Entity> arguments);
  Entity convert(Entity value, const DataType *type);
  Entity getPart(const Entity &whole, int64_t index);
  Entity getMember(const Entity &whole, StringRef name);
  Entity makeComposite(std::vector<Entity> parts, bool isVector);
  Entity makeProblem(Problem problem);

  // These are in Types.cpp.
  Entity makeType(DataType type);
  std::optional<Entity> findBuiltInType(StringRef name,
                                        ArrayRef<Entity> arguments);
  Entity makeVector(const DataType *element, int64_t length);
  Entity makeMatrix(const DataType *element, int64_t columns, int64_t rows);
  Entity makeArray(StringRef name, ArrayRef<Entity> arguments);
  Entity makeStruct(const Declaration &declaration);

  struct Result {
    Entity entity;
    SmallVector<std::pair<StringRef, SmallVector<Entity, 0>>, 0> attributes;
  };
  const Source &source;
  const TranslationUnit &unit;
  Specializer &specializer;
  std::vector<Result> results;
  /// Those of the expressions of the current declaration.
  std::vector<Entity> values;

  // Entities point into these.
  std::deque<DataType> types;
  std::deque<std::vector<Entity>> composites;
  std::deque<Problem> problems;
};

} // namespace mlir::gpu_validation::import

#endif // GPU_VALIDATION_LIB_IMPORT_WGSL_EVALUATOR_H
