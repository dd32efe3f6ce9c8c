//===- Regions.cpp - Regions, branches and calls --------------------------===//

#include "KernelReader.h"
#include "OpTreatments.h"
#include "Readers/Common/FlowGraph.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using program::NodeId;
using program::Opcode;
using readers::FlowBlock;
using readers::Scalars;

/// Reading recurses on regions, through all the calls that are inlined.
static constexpr unsigned maxRegionDepth = 2048;

Carriers::Carriers(KernelReader &reader, TypeRange types) : reader(reader) {
  for (Type type : types)
    carriers.emplace_back(
        type, readers::Carrier(reader.builder, reader.getType(type)));
}

void Carriers::set(ArrayRef<Meaning> values) const {
  // What comes out is a view of no known object.
  for (const Meaning &value : values)
    if (value.view && value.view->object)
      reader.builder.getObject(*value.view->object).isExposed = true;
  for (auto [value, carrier] : llvm::zip(values, carriers))
    reader.pointers.choose(carrier.first, value.scalars);
  for (auto [index, carrier] : llvm::enumerate(carriers))
    carrier.second.set(
        reader.builder,
        readers::conform(reader.builder, reader.getType(carrier.first),
                         index < values.size() ? values[index].scalars
                                               : Scalars()));
}

Meanings Carriers::get() const {
  Meanings values;
  for (const auto &[type, carrier] : carriers)
    values.push_back(reader.makeValue(type, carrier.get(reader.builder)));
  return values;
}

/// Whether a terminator does more than to pass control and values on. An op
/// that is not registered and is unread covers its own terminators.
static bool hasOwnEffects(Operation *terminator) {
  if (!terminator->isRegistered())
    return terminator->getParentOp()->isRegistered();
  return !isMemoryEffectFree(terminator) &&
         getTreatment(terminator->getName()) != OpTreatment::Modelled;
}

/// Reads the ops of `block`, and returns its terminator unless that is an op
/// that leaves the function by itself.
static Operation *readBlock(KernelReader &reader, Block &block) {
  for (Operation &op : block) {
    bool isTerminator = &op == &block.back() &&
                        op.mightHaveTrait<OpTrait::IsTerminator>() &&
                        !OpTable::find(op.getName());
    if (!isTerminator || hasOwnEffects(&op))
      reader.readOp(&op);
    if (isTerminator)
      return &op;
  }
  return nullptr;
}

/// The values that an op of several ways compares its first operand with. Its
/// first successor is then the default.
static DenseIntElementsAttr getCases(Operation *branch) {
  StringRef name = branch->getName().getStringRef();
  return name == "spirv.Switch"
             ? branch->getAttrOfType<DenseIntElementsAttr>("literals")
         : name == "cf.switch" || name == "llvm.switch"
             ? branch->getAttrOfType<DenseIntElementsAttr>("case_values")
             : nullptr;
}

/// The flow graph has a default last.
static unsigned getSuccessorIndex(Operation *branch, unsigned position) {
  return getCases(branch) ? (position + 1) % branch->getNumSuccessors()
                          : position;
}

namespace {
/// Reads a region of several blocks.
class BlockReader final : public readers::BlockEmitter {
public:
  BlockReader(KernelReader &reader, Region &region, const Carriers &results)
      : reader(reader), builder(reader.builder), region(region),
        results(results) {}
  void read();

private:
  void placeLoop(uint32_t block) override;
  void emitBlock(uint32_t block) override;
  NodeId getCondition(uint32_t block, unsigned position) override;
  void emitEdge(uint32_t block, unsigned position) override;
  void emitSkipped() override { reader.skipRegion(region); }
  void nameMerges(std::vector<FlowBlock> &flow) const;

  KernelReader &reader;
  program::Builder &builder;
  Region &region;
  const Carriers &results;
  program::Builder::Label end;
  SmallVector<Block *> blocks;
  DenseMap<Block *, uint32_t> positions;
  /// The arguments of each block.
  std::vector<Carriers> arguments;
};
} // namespace

void BlockReader::placeLoop(uint32_t block) {
  Operation *parent = region.getParentOp();
  reader.setPlace(isa<spirv::LoopOp>(parent) ? parent : &blocks[block]->back());
}

void BlockReader::emitBlock(uint32_t block) {
  if (block != 0)
    reader.define(blocks[block]->getArguments(), arguments[block].get());
  Operation *terminator = readBlock(reader, *blocks[block]);
  if (terminator && terminator->getNumSuccessors() != 0)
    return reader.setPlace(terminator);
  if (terminator)
    results.set(reader.getAll(terminator->getOperands()));
  builder.exit(end);
}

NodeId BlockReader::getCondition(uint32_t block, unsigned position) {
  Operation *branch = &blocks[block]->back();
  reader.setPlace(branch);
  if (DenseIntElementsAttr cases = getCases(branch))
    return readers::combineWith(
        builder, Opcode::Equal, reader.getScalar(branch->getOperand(0)),
        cases.getValues<APInt>()[position].getLimitedValue());
  if (isa<spirv::BranchConditionalOp>(branch) ||
      llvm::is_contained({"cf.cond_br", "llvm.cond_br"},
                         branch->getName().getStringRef()))
    return reader.getScalar(branch->getOperand(0));
  Scalars inputs = reader.getInputs(branch->getOperands());
  inputs.push_back(builder.constant(position));
  return builder.add(Opcode::Opaque, 1, inputs, reader.getFunction(branch));
}

void BlockReader::emitEdge(uint32_t block, unsigned position) {
  Operation *branch = &blocks[block]->back();
  unsigned index = getSuccessorIndex(branch, position);
  Meanings passed;
  if (auto known = dyn_cast<BranchOpInterface>(branch))
    if (SuccessorOperands operands = known.getSuccessorOperands(index);
        operands.getProducedOperandCount() == 0)
      passed = reader.getAll(operands.getForwardedOperands());
  arguments[positions.at(branch->getSuccessor(index))].set(passed);
}

/// The constructs of the spirv dialect keep their parts in a fixed order.
void BlockReader::nameMerges(std::vector<FlowBlock> &flow) const {
  uint32_t last = flow.size() - 1;
  if (isa<spirv::SelectionOp>(region.getParentOp()))
    flow[0].merge = last;
  if (isa<spirv::LoopOp>(region.getParentOp()) && last >= 2) {
    flow[1].merge = last;
    flow[1].continueTarget = last - 1;
  }
}

void BlockReader::read() {
  for (Block &block : region) {
    positions[&block] = blocks.size();
    blocks.push_back(&block);
    arguments.emplace_back(reader, block.getArgumentTypes());
  }
  std::vector<FlowBlock> flow(blocks.size());
  for (auto [block, node] : llvm::zip_equal(blocks, flow))
    for (unsigned position : llvm::seq(block->getNumSuccessors()))
      node.successors.push_back(positions.at(
          block->getSuccessor(getSuccessorIndex(&block->back(), position))));
  nameMerges(flow);
  end = builder.beginBlock();
  readers::FlowGraph(std::move(flow)).emit(builder, *this, end);
  builder.end();
}

readers::FunctionEffects KernelReader::getEffects(Operation *function) {
  const ModuleFacts::Callee &known = facts.describe(function);
  readers::FunctionEffects effects = known.effects;
  if (known.barrier)
    effects.barrierPlace = getPlace(known.barrier);
  return effects;
}

void KernelReader::skipRegion(Region &region) {
  Operation *function = region.getParentOp();
  while (function != kernel.op && !isa<FunctionOpInterface>(function))
    function = function->getParentOp();
  readers::addSkippedBarrier(builder, getEffects(function));
}

Meanings KernelReader::readRegion(Region &region, ArrayRef<Meaning> arguments,
                                  TypeRange resultTypes) {
  if (region.empty())
    return {};
  if (depth >= maxRegionDepth) {
    builder.unread({Cause::TooDeep});
    skipRegion(region);
    return {};
  }
  llvm::SaveAndRestore deeper(depth, depth + 1);
  define(region.getArguments(), arguments);
  if (region.hasOneBlock()) {
    Operation *terminator = readBlock(*this, region.front());
    return terminator ? getAll(terminator->getOperands()) : Meanings();
  }
  Carriers results(*this, resultTypes);
  BlockReader(*this, region, results).read();
  return results.get();
}

void KernelReader::readReturn(ValueRange results) {
  if (frame.results)
    frame.results->set(getAll(results));
  builder.exit(frame.end);
}

void KernelReader::readCall(Operation *call) {
  FunctionOpInterface callee = facts.getCallee(call);
  if (!callee) {
    if (readLibraryCall(*this, call))
      return;
    Scalars inputs = getInputs(call->getOperands());
    expose(call->getOperands());
    auto symbol = dyn_cast_if_present<SymbolRefAttr>(
        cast<CallOpInterface>(call).getCallableForCallee());
    builder.unread(
        {Cause::MissingBody, symbol ? symbol.getLeafReference().str() : ""},
        inputs);
    for (Value result : call->getResults())
      define(result,
             readers::getUnknown(builder, getType(result.getType()), inputs));
    return;
  }

  // A callee gets its own copy of a `byval` argument. Inlining would let it
  // write to the caller's memory.
  for (unsigned index = 0; index != callee.getNumArguments(); ++index)
    if (callee.getArgAttr(index, "llvm.byval") &&
        !callee.getArgAttr(index, "llvm.readonly"))
      return skipOp(call);

  OperandRange operands = cast<CallOpInterface>(call).getArgOperands();
  readers::FunctionEffects effects = getEffects(callee);
  if (!inliner.enter(callee.getName(), effects)) {
    expose(operands);
    if (effects.touchesPrivate)
      for (const readers::Term &global : llvm::make_second_range(globals))
        readers::expose(builder, global);
    NodeId summary =
        inliner.summarize(callee.getName(), effects, getInputs(operands));
    for (OpResult result : call->getResults())
      define(result, inliner.getResult(summary, getType(result.getType()),
                                       result.getResultNumber()));
    return;
  }

  Region &body = callee.getFunctionBody();
  Meanings results;
  if (isa<spirv::FuncOp>(callee)) {
    Carriers returned(*this, call->getResultTypes());
    llvm::SaveAndRestore inner(frame, Frame{builder.beginBlock(), &returned});
    readRegion(body, getAll(operands), {});
    builder.end();
    results = returned.get();
  } else {
    results = readRegion(body, getAll(operands), call->getResultTypes());
  }
  inliner.leave();
  define(call->getResults(), results);
}

void KernelReader::emitLoop(NodeId first, NodeId end, NodeId step,
                            bool isSigned, bool isIndex,
                            function_ref<void(NodeId)> emitBody) {
  program::Builder::Variable counter =
      builder.addVariable(builder.getWidth(first));
  builder.set(counter, first);
  program::Builder::Label after = builder.beginBlock();
  builder.beginLoop();
  NodeId current = builder.get(counter);
  builder.exitIf(readers::compare(builder, readers::Comparison::GreaterOrEqual,
                                  current, end, isSigned),
                 after);
  emitBody(current);
  builder.set(counter, builder.binary(Opcode::Add, current, step, isIndex));
  builder.end();
  builder.end();
}
