//===- Evaluator.h - Integer ranges on demand -----------------------------===//

#ifndef GPU_VALIDATION_LIB_ANALYSIS_EVALUATOR_H
#define GPU_VALIDATION_LIB_ANALYSIS_EVALUATOR_H

#include "gpu-validation/Support/Quantity.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::gpu_validation {

/// A builtin that tells an invocation where it is.
struct Position {
  enum class Kind : uint8_t {
    LocalId,
    LocalIndex,
    GlobalId,
    GroupId,
    WorkgroupSize,
    GroupCount,
    SubgroupSize,
    SubgroupCount,
    Lane,
  };
  Kind kind;
  unsigned axis = 0;
};

/// The builtin that `value` reads, in the gpu or the spirv dialect.
std::optional<Position> matchPosition(Value value,
                                      SymbolTableCollection &symbols);

/// One call on the way from an entry point to a function.
struct Frame {
  CallOpInterface call;
  const Frame *caller = nullptr;
};

/// The invocations that an evaluation speaks for.
struct Scenario {
  Extent workgroupSize;
  Extent groupCount;
  Extent localId;
  Extent groupId;
  Quantity subgroupSize = Quantity::bounded(1, 128);
  /// Look only at the first iteration of each loop.
  bool firstIteration = false;
  /// If set, the work that all evaluations of this scenario and of its copies
  /// may still do. After that every value is unbounded.
  size_t *steps = nullptr;

  bool isSpent() const { return steps && *steps == 0; }

  /// Every invocation of such a dispatch.
  static Scenario whole(const Extent &workgroupSize, const Extent &groupCount);
};

/// The calls to each private host function.
using Callers = DenseMap<Operation *, SmallVector<CallOpInterface, 1>>;

/// Bounds integers with MLIR's range inference. It works backwards from the
/// value asked for, so that it costs nothing for the rest of a function and can
/// be asked again about single invocations.
class Evaluator {
public:
  /// With `callers`, it reads host code.
  explicit Evaluator(SymbolTableCollection &symbols, Scenario scenario = {},
                     const Callers *callers = nullptr)
      : symbols(symbols), scenario(std::move(scenario)), callers(callers) {}

  /// The range of an integer `value`, in a function reached through `frame`.
  IntegerValueRange getRange(Value value, const Frame *frame = nullptr);
  std::optional<APInt> getConstant(Value value, const Frame *frame = nullptr);
  /// Read as signed. It is a default if any evaluation so far has met one.
  Quantity getQuantity(Value value, const Frame *frame = nullptr);
  /// The range of `expression` over `operands`, dimensions first.
  ConstantIntRanges getRange(AffineExpr expression, unsigned dimensions,
                             ValueRange operands, const Frame *frame);

  /// The specialization constants whose defaults have been used.
  ArrayRef<std::string> getDefaults() const { return defaults; }
  bool hasReadGroupId(unsigned axis) const { return readGroupId[axis]; }
  bool hasReadSubgroupSize() const { return readSubgroupSize; }

private:
  IntegerValueRange compute(Value value, const Frame *frame);
  IntegerValueRange computeArgument(BlockArgument argument, const Frame *frame);
  IntegerValueRange computeResult(OpResult result, const Frame *frame);
  Quantity read(Position position);
  bool isHost() const { return callers != nullptr; }

  SymbolTableCollection &symbols;
  Scenario scenario;
  const Callers *callers;
  DenseMap<std::pair<Value, const Frame *>, IntegerValueRange> cache;
  /// The calls entered to find their results.
  std::vector<std::unique_ptr<Frame>> frames;
  SmallVector<std::string, 0> defaults;
  std::array<bool, 3> readGroupId = {};
  bool readSubgroupSize = false;
  unsigned depth = 0;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_ANALYSIS_EVALUATOR_H
