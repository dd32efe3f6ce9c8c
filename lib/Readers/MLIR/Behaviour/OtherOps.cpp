//===- OtherOps.cpp - Ops that are known only by their interfaces ---------===//

#include "KernelReader.h"
#include "OpTreatments.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using program::NodeId;
using program::Opcode;
using readers::DataType;
using readers::Scalars;
using Cause = KernelReader::Cause;

/// Records what `op` itself may do to memory, and returns whether that is
/// nothing.
static bool readEffects(KernelReader &reader, Operation *op) {
  auto known = dyn_cast<MemoryEffectOpInterface>(op);
  if (!known && op->hasTrait<OpTrait::HasRecursiveMemoryEffects>())
    return true;
  SmallVector<MemoryEffects::EffectInstance> effects;
  if (known)
    known.getEffects(effects);
  if (known && effects.empty())
    return true;

  Scalars inputs = reader.getInputs(op->getOperands());
  bool touchesAll = !known;
  for (const MemoryEffects::EffectInstance &effect : effects) {
    if (!isa<MemoryEffects::Read, MemoryEffects::Write>(effect.getEffect()))
      continue;
    Value value = effect.getValue();
    if (value && isa<MemRefType>(value.getType()) &&
        value.getDefiningOp() != op)
      reader.touchUnread(reader.getView(value), Cause::UnknownOperation, inputs,
                         op->getName().getStringRef());
    else
      touchesAll = true;
  }
  if (!touchesAll) {
    reader.builder.add(Opcode::Use, 0, inputs);
    return false;
  }
  // Private memory is out of its reach, unless it is handed some.
  reader.expose(op->getOperands());
  bool touchesPrivate = llvm::any_of(op->getOperands(), [&](Value operand) {
    const Meaning &meaning = reader.get(operand);
    return meaning.view ? !meaning.view->object ||
                              meaning.view->space == program::Space::Private
                        : !meaning.type->holdsNumbers ||
                              reader.pointers.holdsPointers(operand.getType());
  });
  reader.builder.unread(
      {Cause::UnknownOperation,
       op->getName().getStringRef().str(),
       {/*workgroup=*/true, /*buffers=*/true, /*images=*/true},
       touchesPrivate,
       /*mayHoldHazards=*/!known},
      inputs);
  return false;
}

void KernelReader::skipOp(Operation *op, Cause cause) {
  op->walk([&](Operation *inner) {
    for (Value operand : inner->getOperands())
      if (meanings.contains(operand))
        expose(operand);
  });
  Scalars inputs = getInputs(op->getOperands());
  builder.unread({cause, op->getName().getStringRef().str()}, inputs);
  for (Value result : op->getResults())
    define(result,
           readers::getUnknown(builder, getType(result.getType()), inputs));
}

/// Records what an op that nobody has described does itself, and returns
/// whether its results follow from its operands.
static bool readUndescribed(KernelReader &reader, Operation *op) {
  program::Builder &builder = reader.builder;
  OpTreatment treatment = getTreatment(op->getName());
  // Memory that the op passes on may be reached in ways that are not followed.
  reader.expose(op->getOperands());
  if (isVendorMatrixOp(op->getName()))
    builder.cooperate(program::Scope::Subgroup);
  if (treatment == OpTreatment::Harmless && !isMemoryEffectFree(op)) {
    if (op->getNumResults() == 0 && op->getNumOperands() != 0)
      builder.add(Opcode::Use, 0, reader.getInputs(op->getOperands()));
    return false;
  }
  if (!readEffects(reader, op))
    return false;
  // It has no effects, but nothing says that all operands suit it.
  if (treatment == OpTreatment::Unread && op->getNumRegions() == 0)
    readers::touchUnread(builder, program::Space::Private,
                         Cause::UnknownOperation,
                         reader.getInputs(op->getOperands()),
                         op->getName().getStringRef().str());
  return !mayReadOtherLanes(op->getName());
}

/// Whether it is known which invocations run the regions of `op`, or whether
/// that does not matter.
static bool explainsRegions(Operation *op) {
  return isa<RegionBranchOpInterface, LoopLikeOpInterface>(op) ||
         isMemoryEffectFree(op);
}

/// Narrows the integer results of `op` to the ranges that it infers.
static void applyRanges(KernelReader &reader, InferIntRangeInterface op) {
  program::Builder &builder = reader.builder;
  SmallVector<IntegerValueRange> operands;
  for (Value operand : op->getOperands()) {
    APInt constant;
    operands.push_back(operand.getType().isIntOrIndex() &&
                               matchPattern(operand, m_ConstantInt(&constant))
                           ? ConstantIntRanges::constant(constant)
                           : IntegerValueRange::getMaxRange(operand));
  }
  op.inferResultRangesFromOptional(
      operands, [&](Value result, const IntegerValueRange &range) {
        if (range.isUninitialized() || result.getDefiningOp() != op ||
            reader.getType(result.getType()).kind != DataType::Kind::Integer)
          return;
        NodeId value = reader.getScalar(result);
        const APInt &low = range.getValue().umin();
        const APInt &high = range.getValue().umax();
        unsigned width = builder.getWidth(value);
        if (!high.isIntN(width))
          return;
        NodeId least = builder.constant(low.getZExtValue(), width);
        NodeId most = builder.constant(high.getZExtValue(), width);
        reader.define(result, low == high
                                  ? least
                                  : readers::clamp(builder, value, least, most,
                                                   /*isSigned=*/false));
      });
}

/// The region that `op` runs exactly once and nothing else, if it says so.
static std::optional<RegionSuccessor> getOnlyRegion(Operation *op) {
  auto branch = dyn_cast<RegionBranchOpInterface>(op);
  if (!branch || op->getNumRegions() != 1 || branch.hasLoop())
    return std::nullopt;
  SmallVector<RegionSuccessor> entered;
  branch.getSuccessorRegions(RegionBranchPoint::parent(), entered);
  if (entered.size() != 1 || entered.front().isParent())
    return std::nullopt;
  return entered.front();
}

/// The operands of `op` decide whether and how often each region runs.
void KernelReader::readUnknownRegions(Operation *op) {
  auto branch = dyn_cast<RegionBranchOpInterface>(op);
  auto loop = dyn_cast<LoopLikeOpInterface>(op);
  bool repeats = loop || (branch && branch.hasLoop());
  Scalars inputs = getInputs(op->getOperands());
  Scalars controls =
      getInputs(op->getOperands().drop_back(loop ? loop.getInits().size() : 0));
  // All that the regions have yielded so far, in one scalar.
  program::Builder::Variable state = builder.addVariable(64);
  program::Builder::Variable counter = builder.addVariable(32);
  builder.set(state, builder.add(Opcode::Opaque, 64, inputs, addFunction()));
  builder.set(counter, builder.constant(0));
  auto decide = [&] {
    controls.push_back(builder.get(counter));
    NodeId decision = builder.add(Opcode::Opaque, 1, controls, addFunction());
    controls.pop_back();
    return decision;
  };
  auto derive = [&](ValueRange values) {
    Meanings derived;
    Scalars sources{builder.get(state), builder.get(counter)};
    for (Type type : values.getTypes())
      derived.push_back(
          makeValue(type, readers::getOpaque(builder, getType(type),
                                             addFunction(), sources)));
    return derived;
  };

  program::Builder::Label after = builder.beginBlock();
  if (repeats) {
    builder.beginLoop();
    builder.exitIf(decide(), after);
  }
  for (Region &region : op->getRegions()) {
    builder.beginIf(decide());
    Scalars yielded{builder.get(state)};
    for (const Meaning &value :
         readRegion(region, derive(region.getArguments()), {}))
      yielded.append(value.scalars);
    // A terminator may combine the values in regions, as `scf.reduce` does.
    for (Block &block : region)
      if (!block.empty())
        visitUsedValuesDefinedAbove(
            block.back().getRegions(),
            [&](OpOperand *use) { yielded.append(get(use->get()).scalars); });
    setPlace(op);
    builder.set(state, builder.add(Opcode::Opaque, 64, yielded, addFunction()));
    builder.end();
  }
  if (repeats) {
    builder.set(counter, readers::combineWith(builder, Opcode::Add,
                                              builder.get(counter), 1));
    builder.end();
  }
  builder.end();
  define(op->getResults(), derive(op->getResults()));
}

/// Whether `op` computes one float from its operands and does nothing else.
static bool isFloatArithmetic(Operation *op) {
  return op->getNumResults() == 1 && op->getNumOperands() != 0 &&
         op->getNumRegions() == 0 &&
         isa<FloatType>(op->getResult(0).getType()) &&
         op->hasTrait<OpTrait::Elementwise>() && isMemoryEffectFree(op);
}

static bool fetchesInactiveLanes(Operation *op) {
  return op->getName().getStringRef().contains(".permlane") &&
         llvm::any_of(std::array{"fi", "fetch_inactive"}, [&](StringRef name) {
           auto flag = op->getAttrOfType<BoolAttr>(name);
           return flag && flag.getValue();
         });
}

void KernelReader::readOtherOp(Operation *op) {
  // Most ops of most kernels are of this kind, and need none of the rest.
  if (isFloatArithmetic(op)) {
    const DataType &type = getType(op->getResult(0).getType());
    NodeId value = builder.add(Opcode::Opaque, type.widths.front(),
                               getInputs(op->getOperands()), getFunction(op));
    meanings[op->getResult(0)] = {{&type, {value}}};
    return;
  }
  if (isa<CallOpInterface>(op))
    return readCall(op);
  if (Attribute value; op->getNumResults() == 1 &&
                       op->hasTrait<OpTrait::ConstantLike>() &&
                       matchPattern(op, m_Constant(&value)))
    return define(op->getResult(0),
                  getConstant(value, getType(op->getResult(0).getType())));

  std::optional<OpMeaning> meaning = facts.getMeaning(op);
  if (meaning && meaning->kind != OpMeaning::Kind::Pure)
    return readDescribedOp(op, *meaning);

  bool isPure = meaning || readUndescribed(*this, op);
  if (std::optional<RegionSuccessor> only = getOnlyRegion(op)) {
    Region &region = *only->getSuccessor();
    Meanings arguments = getAll(
        cast<RegionBranchOpInterface>(op).getEntrySuccessorOperands(*only));
    if (arguments.size() != region.getNumArguments())
      arguments.clear();
    return define(op->getResults(),
                  readRegion(region, arguments, op->getResultTypes()));
  }
  // A mask changes what the op in its region does.
  if (isa<vector::MaskOp>(op) || (op->getNumRegions() != 0 &&
                                  op->hasTrait<OpTrait::IsIsolatedFromAbove>()))
    return skipOp(op);
  if (op->getNumRegions() != 0) {
    // An op with effects of its own is unread already.
    if (!meaning && isPure && !explainsRegions(op))
      builder.unread(
          {Cause::UnknownOperation, op->getName().getStringRef().str()});
    return readUnknownRegions(op);
  }

  // An op with no operand, such as an id, may differ between invocations.
  isPure &= meaning || op->getNumOperands() != 0;
  // No scalar stands for a memref, so two of them would look alike.
  isPure &= llvm::none_of(op->getOperandTypes(), llvm::IsaPred<BaseMemRefType>);
  Scalars inputs = getInputs(op->getOperands());
  if (fetchesInactiveLanes(op))
    for (NodeId &input : inputs)
      input = readers::takeFromAnyLane(builder, input);
  if (!isPure && !inputs.empty())
    inputs = {readers::blend(builder, inputs)};
  for (OpResult result : op->getResults()) {
    const DataType &type = getType(result.getType());
    int64_t function =
        getFunction(op) + (int64_t{result.getResultNumber()} << 40);
    if (!isPure)
      define(result, readers::getUnknown(builder, type, inputs));
    else if (op->hasTrait<OpTrait::Elementwise>() && !type.isLarge)
      mapElements(
          op,
          [&](const Scalars &in) {
            return builder.add(Opcode::Opaque, type.widths.front(), in,
                               function);
          },
          result.getResultNumber());
    else
      define(result, readers::getOpaque(builder, type, function, inputs));
  }
  if (auto view = dyn_cast<ViewLikeOpInterface>(op))
    if (auto type = dyn_cast<MemRefType>(view.getViewDest().getType()))
      if (const MemRefView *source = get(view.getViewSource()).view)
        define(view.getViewDest(), makeUntrackedView(type, source->space));
  if (auto ranged = dyn_cast<InferIntRangeInterface>(op))
    applyRanges(*this, ranged);
}
