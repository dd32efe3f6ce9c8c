//===- Emitter.cpp - A builder for the code that rewrites emit ------------===//

#include "Emitter.h"
#include "gpu-validation/Readers/MLIR/Layout.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::gpu_validation;

Type gpu_validation::narrowIndex(Type type) {
  if (type.isIndex())
    return IntegerType::get(type.getContext(), indexBits);
  if (auto vector = dyn_cast<VectorType>(type))
    return vector.clone(narrowIndex(vector.getElementType()));
  return type;
}

static Type lowerMatrixType(gpu::MMAMatrixType type) {
  using Use = spirv::CooperativeMatrixUseKHR;
  Type element = type.getElementType();
  // Unsigned and signless integers are one type in a binary.
  if (element.isUnsignedInteger())
    element =
        IntegerType::get(type.getContext(), element.getIntOrFloatBitWidth());
  return spirv::CooperativeMatrixType::get(
      element, type.getShape()[0], type.getShape()[1], spirv::Scope::Subgroup,
      llvm::StringSwitch<Use>(type.getOperand())
          .Case("AOp", Use::MatrixA)
          .Case("BOp", Use::MatrixB)
          .Default(Use::MatrixAcc));
}

Type gpu_validation::lowerType(Type type) {
  type = narrowIndex(type);
  if (auto matrix = dyn_cast<gpu::MMAMatrixType>(type))
    return lowerMatrixType(matrix);
  if (auto vector = dyn_cast<VectorType>(type); vector && !isNativeVector(type))
    return spirv::ArrayType::get(vector.getElementType(),
                                 vector.getNumElements());
  return type;
}

void gpu_validation::forEachPosition(ArrayRef<int64_t> shape,
                                     function_ref<void(Coordinates)> visit) {
  SmallVector<int64_t, 4> position(shape.size(), 0);
  for (int64_t left = ShapedType::getNumElements(shape); left > 0; --left) {
    visit(position);
    for (size_t axis : llvm::reverse(llvm::seq(shape.size()))) {
      position[axis] = (position[axis] + 1) % shape[axis];
      if (position[axis] != 0)
        break;
    }
  }
}

Value Emitter::constant(TypedAttr value) {
  if (value.getType().isIndex())
    return integer(cast<IntegerAttr>(value).getInt());
  return emit<spirv::ConstantOp>(value.getType(), value);
}

Value Emitter::integer(int64_t value, Type type) {
  if (!type)
    type = getI32Type();
  return constant(getIntegerAttr(
      type, APInt(64, value).trunc(type.getIntOrFloatBitWidth())));
}

Value Emitter::real(double value, Type type) {
  return constant(getFloatAttr(type, value));
}

Value Emitter::materialize(OpFoldResult index) {
  if (auto value = dyn_cast<Value>(index))
    return value;
  return integer(*getConstantIntValue(index));
}

Value Emitter::add(Value a, Value b) {
  std::optional<int64_t> x = getConstantIntValue(a), y = getConstantIntValue(b);
  if (x == 0 || y == 0)
    return x == 0 ? b : a;
  if (x && y)
    return integer(uint64_t(*x) + *y, a.getType());
  return emit<arith::AddIOp>(a, b);
}

Value Emitter::multiply(Value a, Value b) {
  std::optional<int64_t> x = getConstantIntValue(a), y = getConstantIntValue(b);
  if (x == 1 || y == 0)
    return b;
  if (y == 1 || x == 0)
    return a;
  if (x && y)
    return integer(uint64_t(*x) * *y, a.getType());
  return emit<arith::MulIOp>(a, b);
}

Value Emitter::both(Value a, Value b) {
  if (!a || !b)
    return a ? a : b;
  return emit<arith::AndIOp>(a, b);
}

Value Emitter::resize(Value value, Type type, bool isSigned) {
  unsigned from = getScalarBits(value.getType()), to = getScalarBits(type);
  if (from == to)
    return value;
  if (isa<FloatType>(getElementTypeOrSelf(type)))
    return from < to ? emit<arith::ExtFOp>(type, value)
                     : emit<arith::TruncFOp>(type, value);
  if (from > to)
    return emit<arith::TruncIOp>(type, value);
  return isSigned ? emit<arith::ExtSIOp>(type, value)
                  : emit<arith::ExtUIOp>(type, value);
}

Value Emitter::hasSignBit(Value value) {
  // By way of f32, so that no other integer width is needed.
  Value bits =
      emit<arith::BitcastOp>(getI32Type(), resize(value, getF32Type()));
  return compare(IntPredicate::slt, bits, 0);
}

Value Emitter::element(Value vector, int64_t index) {
  auto type = dyn_cast<VectorType>(vector.getType());
  if (!type)
    return vector;
  if (auto parts = vector.getDefiningOp<spirv::CompositeConstructOp>();
      parts && parts->getNumOperands() == type.getNumElements())
    return parts->getOperand(index);
  return emit<spirv::CompositeExtractOp>(type.getElementType(), vector,
                                         getI32ArrayAttr(index));
}

static ArrayRef<int64_t> getShape(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.getShape() : ArrayRef<int64_t>();
}

Value Emitter::element(Value vector, Coordinates position) {
  int64_t index = 0;
  for (auto [size, step] : llvm::zip(getShape(vector.getType()), position))
    index = index * size + step;
  return element(vector, index);
}

Values Emitter::elements(Value vector) {
  Values all;
  for (int64_t index :
       llvm::seq(ShapedType::getNumElements(getShape(vector.getType()))))
    all.push_back(element(vector, index));
  return all;
}

Value Emitter::assemble(Type type, ValueRange elements) {
  if (!isa<VectorType>(type))
    return elements.front();
  return emit<spirv::CompositeConstructOp>(type, elements);
}

Value Emitter::generate(Type type, function_ref<Value(Coordinates)> element) {
  Values all;
  forEachPosition(getShape(type), [&](Coordinates position) {
    all.push_back(element(position));
  });
  return assemble(type, all);
}

void Emitter::when(Value condition, function_ref<void()> body) {
  when(condition,
       [&] {
         body();
         return Values();
       },
       {});
}

Values Emitter::when(Value condition, function_ref<Values()> body,
                     ValueRange otherwise) {
  if (!condition)
    return body();
  auto branch = scf::IfOp::create(*this, otherwise.getTypes(), condition,
                                  /*addThenBlock=*/true,
                                  /*addElseBlock=*/!otherwise.empty());
  InsertionGuard guard(*this);
  setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(*this, body());
  if (!otherwise.empty()) {
    setInsertionPointToStart(branch.elseBlock());
    scf::YieldOp::create(*this, otherwise);
  }
  return branch.getResults();
}

Values Emitter::loop(ValueRange initial,
                     function_ref<Value(ValueRange)> proceed,
                     function_ref<Values(ValueRange)> step) {
  // The callbacks are given this builder, with its insertion point moved.
  return scf::WhileOp::create(
             *this, initial.getTypes(), initial,
             [&](OpBuilder &, Location, ValueRange state) {
               scf::ConditionOp::create(*this, proceed(state), state);
             },
             [&](OpBuilder &, Location, ValueRange state) {
               scf::YieldOp::create(*this, step(state));
             })
      .getResults();
}

Value Emitter::settle(Value initial, function_ref<Value(Value)> step) {
  return emit<scf::WhileOp>(
      initial.getType(), initial,
      [&](OpBuilder &, Location, ValueRange state) {
        Value next = step(state[0]);
        scf::ConditionOp::create(
            *this, compare(IntPredicate::ne, next, state[0]), next);
      },
      [&](OpBuilder &, Location, ValueRange state) {
        scf::YieldOp::create(*this, state);
      });
}

Values Emitter::inlineBlock(Block &block, ValueRange arguments) {
  for (auto [parameter, argument] : llvm::zip(block.getArguments(), arguments))
    parameter.replaceAllUsesWith(argument);
  Values passed(block.back().getOperands());
  block.back().erase();
  getInsertionBlock()->getOperations().splice(getInsertionPoint(),
                                              block.getOperations());
  return passed;
}

void Emitter::declareEntryPoint(Operation *function,
                                ArrayRef<int64_t> workgroupSize) {
  auto entry = cast<spirv::FuncOp>(function);
  spirv::EntryPointOp::create(*this, spirv::ExecutionModel::GLCompute, entry,
                              ArrayRef<Attribute>());
  spirv::ExecutionModeOp::create(*this, entry, spirv::ExecutionMode::LocalSize,
                                 SmallVector<int32_t, 3>(workgroupSize));
}
