//===- Emitter.h - A builder for the code that rewrites emit --------------===//

#ifndef GPU_VALIDATION_LIB_TARGET_EMITTER_H
#define GPU_VALIDATION_LIB_TARGET_EMITTER_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Builders.h"

namespace mlir::gpu_validation {

using IntPredicate = arith::CmpIPredicate;
using FloatPredicate = arith::CmpFPredicate;
using Values = SmallVector<Value, 4>;
/// A place in a vector, with one number for each dimension.
using Coordinates = ArrayRef<int64_t>;

/// `type` with `i32` for `index`.
Type narrowIndex(Type type);
/// The SPIR-V type of a value. A vector that SPIR-V lacks is a flat array.
Type lowerType(Type type);

/// Visits the positions of `shape` in row-major order.
void forEachPosition(ArrayRef<int64_t> shape,
                     function_ref<void(Coordinates)> visit);

class Emitter : public ImplicitLocOpBuilder {
public:
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;

  template <typename Op, typename... Args>
  Value emit(Args &&...args) {
    return Op::create(*this, std::forward<Args>(args)...)->getResult(0);
  }

  /// A scalar constant, whose attribute may have type `index`.
  Value constant(TypedAttr value);
  /// An `i32` unless a type is given. Wraps.
  Value integer(int64_t value, Type type = {});
  Value real(double value, Type type);
  Value materialize(OpFoldResult index);

  /// Integer arithmetic that folds, since addresses are mostly constant.
  Value add(Value a, Value b);
  Value multiply(Value a, Value b);

  Value compare(IntPredicate predicate, Value a, Value b) {
    return emit<arith::CmpIOp>(predicate, a, b);
  }
  Value compare(IntPredicate predicate, Value a, int64_t b) {
    return compare(predicate, a, integer(b, a.getType()));
  }
  Value compare(FloatPredicate predicate, Value a, Value b) {
    return emit<arith::CmpFOp>(predicate, a, b);
  }
  Value compare(FloatPredicate predicate, Value a, double b) {
    return compare(predicate, a, real(b, a.getType()));
  }
  Value select(Value condition, Value a, Value b) {
    return emit<arith::SelectOp>(condition, a, b);
  }
  /// Logical and, for which null stands for true.
  Value both(Value a, Value b);
  Value either(Value a, Value b) { return emit<arith::OrIOp>(a, b); }
  /// Extends or truncates an integer or a float to `type`.
  Value resize(Value value, Type type, bool isSigned = false);
  /// Whether the sign bit of a float is set.
  Value hasSignBit(Value value);

  /// These count the elements of a vector in row-major order, and take a scalar
  /// as a vector whose every element it is.
  Value element(Value vector, int64_t index);
  Value element(Value vector, Coordinates position);
  Values elements(Value vector);
  Value assemble(Type type, ValueRange elements);
  Value generate(Type type, function_ref<Value(Coordinates)> element);

  /// Runs `body` if `condition` holds or is null.
  void when(Value condition, function_ref<void()> body);
  /// The results of `body` if `condition` holds or is null, else `otherwise`.
  Values when(Value condition, function_ref<Values()> body,
              ValueRange otherwise);
  /// Applies `step` to the state while `proceed` holds, and gives the last one.
  Values loop(ValueRange initial, function_ref<Value(ValueRange)> proceed,
              function_ref<Values(ValueRange)> step);
  /// Applies `step` to `initial` until a value stays the same, and gives that.
  Value settle(Value initial, function_ref<Value(Value)> step);
  /// Moves the ops of `block` here, and gives what its terminator was passed.
  Values inlineBlock(Block &block, ValueRange arguments = {});

  /// Makes a `spirv.func` a compute entry point that lists no variables yet.
  void declareEntryPoint(Operation *function, ArrayRef<int64_t> workgroupSize);
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_TARGET_EMITTER_H
