//===- ControlFlow.cpp - Branches, loops and calls ------------------------===//
//
// Upstream stores the results of `scf.for` only in its body, so a loop that
// runs zero times gives an uninitialized value, and its counter may wrap.
// It lowers no `scf.index_switch`, and no function with several results or with
// a view among its arguments.
//
// Values cross the edges of a construct in variables, which drivers remove.
//
//===----------------------------------------------------------------------===//

#include "Target/Lowering.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::gpu_validation;

namespace {
/// A function variable for each of some types.
class Slots {
public:
  Slots(TypeRange types, Emitter &b) : b(b), types(types) {
    constexpr auto storage = spirv::StorageClass::Function;
    for (Type type : types)
      pointers.push_back(b.emit<spirv::VariableOp>(
          spirv::PointerType::get(lowerType(type), storage), storage, nullptr));
  }
  void store(ValueRange values) {
    for (auto [pointer, value] : llvm::zip_equal(pointers, values))
      spirv::StoreOp::create(b, pointer, value);
  }
  Values load() {
    Values values;
    for (auto [pointer, type] : llvm::zip_equal(pointers, types))
      values.push_back(b.emit<spirv::LoadOp>(type, pointer, nullptr, nullptr));
    return values;
  }

private:
  Emitter &b;
  TypeRange types;
  Values pointers;
};
} // namespace

static Values lowerIf(scf::IfOp op, Emitter &b) {
  Slots results(op->getResultTypes(), b);
  Region &region =
      spirv::SelectionOp::create(b, spirv::SelectionControl::None).getBody();
  Block *header = b.createBlock(&region);
  Block *merge = b.createBlock(&region, region.end());
  spirv::MergeOp::create(b);
  auto lowerArm = [&](Region &arm) {
    if (arm.empty())
      return merge;
    Block *block = b.createBlock(merge);
    results.store(b.inlineBlock(arm.front()));
    spirv::BranchOp::create(b, merge);
    return block;
  };
  Block *ifTrue = lowerArm(op.getThenRegion());
  Block *ifFalse = lowerArm(op.getElseRegion());
  b.setInsertionPointToEnd(header);
  spirv::BranchConditionalOp::create(b, op.getCondition(), ifTrue, ValueRange(),
                                     ifFalse, ValueRange());
  b.setInsertionPoint(op);
  return results.load();
}

static Values lowerWhile(scf::WhileOp op, Emitter &b) {
  Slots carried(op->getOperandTypes(), b), results(op->getResultTypes(), b);
  carried.store(op.getInits());
  Region &region = spirv::LoopOp::create(b, spirv::LoopControl::None).getBody();
  std::array<Block *, 6> blocks;
  for (Block *&block : blocks)
    block = &region.emplaceBlock();
  auto [entry, header, before, after, latch, merge] = blocks;

  b.setInsertionPointToEnd(before);
  Values passed = b.inlineBlock(*op.getBeforeBody(), carried.load());
  results.store(ArrayRef(passed).drop_front());
  spirv::BranchConditionalOp::create(b, passed.front(), after, ValueRange(),
                                     merge, ValueRange());
  b.setInsertionPointToEnd(after);
  carried.store(b.inlineBlock(*op.getAfterBody(), results.load()));
  for (auto [from, to] : {std::pair(entry, header), std::pair(header, before),
                          std::pair(after, latch), std::pair(latch, header)}) {
    b.setInsertionPointToEnd(from);
    spirv::BranchOp::create(b, to);
  }
  b.setInsertionPointToEnd(merge);
  spirv::MergeOp::create(b);
  b.setInsertionPoint(op);
  return results.load();
}

/// Whether adding the step may take the counter past the end of its type.
static bool mayWrap(scf::ForOp op) {
  APInt step, end;
  if (!matchPattern(op.getStep(), m_ConstantInt(&step)))
    return true;
  bool wraps = !step.isOne();
  if (wraps && matchPattern(op.getUpperBound(), m_ConstantInt(&end)))
    std::ignore = op.getUnsignedCmp() ? end.uadd_ov(step, wraps)
                                      : end.sadd_ov(step, wraps);
  return wraps;
}

static Values lowerFor(scf::ForOp op, Emitter &b) {
  Values initial{op.getLowerBound()};
  llvm::append_range(initial, op.getInitArgs());
  Values last = b.loop(
      initial,
      [&](ValueRange state) {
        return b.compare(op.getUnsignedCmp() ? IntPredicate::ult
                                             : IntPredicate::slt,
                         state[0], op.getUpperBound());
      },
      [&](ValueRange state) {
        Values next = b.inlineBlock(*op.getBody(), state);
        Value step = op.getStep();
        if (mayWrap(op))
          step = b.emit<arith::MinUIOp>(
              step, b.emit<arith::SubIOp>(op.getUpperBound(), state[0]));
        next.insert(next.begin(), b.add(state[0], step));
        return next;
      });
  return Values(ArrayRef(last).drop_front());
}

/// The cases follow one another, since SPIR-V limits nesting.
static Values lowerSwitch(scf::IndexSwitchOp op, Emitter &b) {
  Values results;
  for (Type type : op.getResultTypes())
    results.push_back(b.emit<spirv::UndefOp>(type));
  auto runIf = [&](Value condition, Region &region) {
    results = b.when(
        condition, [&] { return b.inlineBlock(region.front()); }, results);
  };
  Value selector = op->getOperand(0), unmatched;
  for (auto [value, region] : llvm::zip(op.getCases(), op.getCaseRegions())) {
    runIf(b.compare(IntPredicate::eq, selector, value), region);
    unmatched = b.both(unmatched, b.compare(IntPredicate::ne, selector, value));
  }
  runIf(unmatched, op.getDefaultRegion());
  return results;
}

/// Several results travel as a struct.
static Type getStructType(TypeRange types) {
  return spirv::StructType::get(llvm::map_to_vector(types, lowerType));
}

static Values lowerCall(func::CallOp op, Lowering &b) {
  Values arguments;
  SmallVector<View> views;
  for (Value operand : op.getOperands()) {
    auto type = dyn_cast<MemRefType>(operand.getType());
    if (!type) {
      arguments.push_back(operand);
      continue;
    }
    View &view = views.emplace_back(b.views.lookup(operand));
    for (Value *part : Lowering::getDynamicParts(view, type))
      arguments.push_back(*part);
  }
  auto callee =
      FlatSymbolRefAttr::get(b.specialize(op.getCalleeAttr().getAttr(), views));
  if (op.getNumResults() <= 1)
    return spirv::FunctionCallOp::create(
               b, op.getNumResults() ? op.getType(0) : Type(), callee,
               arguments)
        ->getResults();

  Value packed = b.emit<spirv::FunctionCallOp>(
      getStructType(op.getResultTypes()), callee, arguments);
  Values results;
  for (auto [index, type] : llvm::enumerate(op.getResultTypes()))
    results.push_back(b.emit<spirv::CompositeExtractOp>(
        type, packed, b.getI32ArrayAttr(index)));
  return results;
}

static Values lowerReturn(Operation *op, Emitter &b) {
  if (op->getNumOperands() == 0)
    spirv::ReturnOp::create(b);
  else if (op->getNumOperands() == 1)
    spirv::ReturnValueOp::create(b, op->getOperand(0));
  else
    spirv::ReturnValueOp::create(
        b, b.emit<spirv::CompositeConstructOp>(
               getStructType(op->getOperandTypes()), op->getOperands()));
  return {};
}

bool gpu_validation::rewriteControlFlow(Operation *op, Lowering &b) {
  std::optional<Values> results =
      TypeSwitch<Operation *, std::optional<Values>>(op)
          .Case([&](scf::IfOp op) { return lowerIf(op, b); })
          .Case([&](scf::WhileOp op) { return lowerWhile(op, b); })
          .Case([&](scf::ForOp op) { return lowerFor(op, b); })
          .Case([&](scf::IndexSwitchOp op) { return lowerSwitch(op, b); })
          .Case<scf::ExecuteRegionOp, memref::AllocaScopeOp>(
              [&](auto) { return b.inlineBlock(op->getRegion(0).front()); })
          .Case([&](func::CallOp op) { return lowerCall(op, b); })
          .Case<func::ReturnOp, gpu::ReturnOp, gpu::TerminatorOp>(
              [&](auto) { return lowerReturn(op, b); })
          .Default([](Operation *) { return std::nullopt; });
  return results && b.replace(op, *results);
}
