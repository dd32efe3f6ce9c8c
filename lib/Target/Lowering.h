//===- Lowering.h - A kernel in the gpu dialect to a spirv.module ---------===//
//
// A kernel and the functions that it reaches are copied to a module of their
// own. One pass over each function then rewrites what upstream's conversions
// refuse or get wrong, and those conversions lower the arithmetic that is left.
// Types change in place, so the IR does not verify in between.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_TARGET_LOWERING_H
#define GPU_VALIDATION_LIB_TARGET_LOWERING_H

#include "Variables.h"
#include "gpu-validation/Readers/MLIR/Catalog.h"
#include "gpu-validation/Target/Compile.h"
#include "mlir/Dialect/SPIRV/Transforms/SPIRVConversion.h"
#include "mlir/Rewrite/FrozenRewritePatternSet.h"

#include <map>

namespace mlir::gpu_validation {

/// What all kernels share. It may be used from several threads at once.
struct SharedPatterns {
  explicit SharedPatterns(MLIRContext *context);

  Catalog catalog;
  SPIRVTypeConverter types;
  ConversionTarget target;
  /// Upstream's patterns, in the order in which they are applied.
  FrozenRewritePatternSet affine, expansions, conversions;
};

/// The state of lowering one kernel.
class Lowering : public Emitter {
public:
  Lowering(const CompileJob &job, const SharedPatterns &shared);

  /// Null after an error diagnostic.
  OwningOpRef<spirv::ModuleOp> run();

  /// Takes `op` out of the code, with `values` for its results. A null value,
  /// or none, keeps a memref result as a key to `views`. Returns true.
  bool replace(Operation *op, ValueRange values = {});
  /// Replaces `op` by upstream's expansion of it, if there is one.
  bool expand(Operation *op);

  /// The copy of `callee` whose memref arguments view the memories of
  /// `arguments`. It is lowered later.
  StringAttr specialize(StringAttr callee, ArrayRef<View> arguments);
  /// The symbol that the function being lowered means by `name`.
  Operation *lookup(StringAttr name) const;

  /// A view of the whole of `memory`, which has the layout of `type`.
  View makeView(Memory &memory, MemRefType type, ValueRange dynamicSizes);
  /// A view of workgroup or private memory that is set aside for `identity`.
  /// `source` is the allocation in the source, which the checks counted.
  View allocate(const void *identity, StringRef name, Value source,
                bool inWorkgroup, ValueRange dynamicSizes = {});
  /// The parts of `view` that `type` leaves open, which a call must pass.
  static SmallVector<Value *> getDynamicParts(View &view, MemRefType type);

  Value address(const View &view, ValueRange indices);
  Value load(const View &view, ValueRange indices, Type type);
  void store(Value value, const View &view, ValueRange indices);
  /// The operand that an access to `memory` needs under the memory model.
  spirv::MemoryAccessAttr getMemoryAccess(const Memory &memory);
  /// Acquire and release of the given storage classes.
  spirv::MemorySemantics synchronize(spirv::MemorySemantics storage);

  const CompileJob &job;
  const std::array<int64_t, 3> workgroupSize;
  const bool usesVulkanMemoryModel;
  /// The decoration that keeps a driver from fusing float arithmetic.
  const DictionaryAttr noContraction;
  Variables variables;
  DenseMap<Value, View> views;
  /// The op in the source of each allocation in the function being lowered.
  DenseMap<Operation *, Operation *> origins;

private:
  struct Helper {
    Operation *source;
    StringAttr name;
    /// Only their memories, and whether they have a base, count.
    SmallVector<View> arguments;
  };

  spirv::FuncOp createFunction(StringRef name);
  LogicalResult copyBody(Operation *from, spirv::FuncOp to, IRMapping &mapping);
  LogicalResult lowerEntry(spirv::FuncOp entry);
  void bindArguments(ValueRange placeholders);
  LogicalResult lowerHelper(const Helper &helper);
  void rewriteBlock(Block &block);
  void finish(spirv::FuncOp function, unsigned placeholders);

  const SharedPatterns &shared;
  OwningOpRef<spirv::ModuleOp> module;
  /// The function or launch that is being lowered.
  Operation *source = nullptr;
  std::deque<Helper> helpers;
  size_t helperCount = 0;
  std::map<SmallVector<const void *>, StringAttr> specializations;
  /// Replaced ops whose memref results still have users.
  Block retired;
  bool synchronizes = false;
};

/// Each of these replaces `op` and returns true, or leaves it alone. The ops
/// that it emits are rewritten in turn.
bool rewriteAccess(Operation *op, Lowering &b);
bool rewriteControlFlow(Operation *op, Lowering &b);
bool rewriteFloat(Operation *op, Lowering &b);
bool rewriteInteger(Operation *op, Lowering &b);
bool rewriteMatrix(Operation *op, Lowering &b);
bool rewriteSubgroup(Operation *op, Lowering &b);
bool rewriteVector(Operation *op, Lowering &b);
bool rewriteView(Operation *op, Lowering &b);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_TARGET_LOWERING_H
