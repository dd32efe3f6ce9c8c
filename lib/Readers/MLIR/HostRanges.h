//===- HostRanges.h - The ranges of integers in host code -----------------===//

#ifndef GPU_VALIDATION_LIB_READERS_MLIR_HOSTRANGES_H
#define GPU_VALIDATION_LIB_READERS_MLIR_HOSTRANGES_H

#include "gpu-validation/Support/Quantity.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"

#include <deque>

namespace mlir::gpu_validation {

/// The calls to each private host function.
using Callers = DenseMap<Operation *, SmallVector<CallOpInterface, 1>>;

/// Bounds the integers of host code with MLIR's range inference. It works
/// backwards from the value asked for, so that the rest of the code costs
/// nothing. Device code is read into a `Program` instead.
class HostRanges {
public:
  HostRanges(SymbolTableCollection &symbols, const Callers &callers)
      : symbols(symbols), callers(callers) {}

  std::optional<APInt> getConstant(Value value) {
    return getConstant(value, nullptr);
  }
  /// The range of `value`, read as signed.
  Quantity getQuantity(Value value);
  /// The size of one dimension of `memref`, if the host's code states it.
  std::optional<int64_t> getExtent(Value memref, uint64_t dimension);

private:
  /// A call that was entered to find its result.
  struct Frame {
    CallOpInterface call;
    const Frame *caller;
  };

  /// The range of an integer `value`, in a function reached through `frame`.
  IntegerValueRange getRange(Value value, const Frame *frame);
  /// The range of `expression` over `operands`, dimensions first.
  ConstantIntRanges getRange(AffineExpr expression, unsigned dimensions,
                             ValueRange operands, const Frame *frame);
  std::optional<APInt> getConstant(Value value, const Frame *frame);
  IntegerValueRange getExtent(Value memref, uint64_t dimension,
                              const Frame *frame);
  IntegerValueRange compute(Value value, const Frame *frame);
  IntegerValueRange computeArgument(BlockArgument argument, const Frame *frame);
  IntegerValueRange computeResult(OpResult result, const Frame *frame);

  SymbolTableCollection &symbols;
  const Callers &callers;
  DenseMap<std::pair<Value, const Frame *>, IntegerValueRange> cache;
  std::deque<Frame> frames;
  unsigned depth = 0;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_READERS_MLIR_HOSTRANGES_H
