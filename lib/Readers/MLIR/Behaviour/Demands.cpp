//===- Demands.cpp - Assertions and assumptions ---------------------------===//

#include "KernelReader.h"
#include "OpTreatments.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::gpu_validation;

static bool isSharedId(KernelReader &reader, Operation *op) {
  using Kind = OpMeaning::Kind;
  std::optional<OpMeaning> meaning = reader.facts.getMeaning(op);
  return isa<gpu::BlockIdOp, gpu::BlockDimOp, gpu::GridDimOp>(op) ||
         (meaning &&
          llvm::is_contained({Kind::BlockId, Kind::BlockDim, Kind::GridDim},
                             meaning->kind));
}

/// Whether `value` follows from the kernel's arguments and from what else
/// all the invocations of a workgroup share.
static bool isSharedByWorkgroup(KernelReader &reader, Value value) {
  Operation *kernel = reader.kernel.op;
  constexpr size_t maxValues = 256;
  llvm::SmallSetVector<Value, 16> sources;
  sources.insert(value);
  for (size_t next = 0; next != sources.size(); ++next) {
    Value source = sources[next];
    Operation *op = source.getDefiningOp();
    if (isa<gpu::LaunchOp>(kernel) &&
        source.getParentRegion()->isAncestor(kernel->getParentRegion()))
      continue;
    if (!op && isa<FunctionOpInterface>(kernel) &&
        source.getParentBlock() == &kernel->getRegion(0).front())
      continue;
    if (op && isSharedId(reader, op))
      continue;
    if (!op || next == maxValues || op->getNumRegions() != 0 ||
        !isMemoryEffectFree(op) || mayReadOtherLanes(op->getName()) ||
        (op->getNumOperands() == 0 && !op->hasTrait<OpTrait::ConstantLike>()))
      return false;
    sources.insert_range(op->getOperands());
  }
  return true;
}

/// No invocation goes on if one fails, so none is left waiting. A program can
/// say only that this one leaves, which is the same if all do or none waits.
static void readDemand(KernelReader &reader, Value condition) {
  program::Builder &builder = reader.builder;
  program::NodeId holds = reader.getScalar(condition);
  const ModuleFacts::Callee &kernel = reader.facts.describe(reader.kernel.op);
  if (!kernel.meetsOthers || isSharedByWorkgroup(reader, condition))
    builder.exitIf(builder.invert(holds), builder.getBody());
  else
    builder.add(program::Opcode::Use, 0, holds);
}

/// Whether some launch passes another constant than `value` for `argument`.
static bool isContradicted(KernelReader &reader, BlockArgument argument,
                           program::NodeId value) {
  std::optional<uint64_t> bits = reader.builder.getLiteral(value);
  unsigned width = reader.builder.getWidth(value);
  return bits &&
         llvm::any_of(reader.kernel.launches, [&](const Launch &launch) {
           return llvm::any_of(
               launch.constants, [&](const LaunchConstant &constant) {
                 return constant.argument == argument.getArgNumber() &&
                        (constant.value &
                         llvm::maskTrailingOnes<uint64_t>(width)) != *bits;
               });
         });
}

/// An assumption that a kernel starts with states the value of an argument, as
/// `--assume` would. Any other is a test that what follows may rely on.
static void readClaim(KernelReader &reader, LLVM::AssumeOp op, Value claim) {
  Operation *kernel = reader.kernel.op;
  auto test = claim.getDefiningOp<LLVM::ICmpOp>();
  if (!test || test.getPredicate() != LLVM::ICmpPredicate::eq ||
      !test.getLhs().getType().isInteger() ||
      !isa<FunctionOpInterface>(kernel) ||
      op->getBlock() != &kernel->getRegion(0).front() ||
      !isSharedByWorkgroup(reader, test))
    return readDemand(reader, claim);
  for (auto [side, other] :
       {std::pair<Value, Value>(test.getLhs(), test.getRhs()),
        std::pair<Value, Value>(test.getRhs(), test.getLhs())}) {
    auto argument = dyn_cast<BlockArgument>(side);
    if (!argument)
      continue;
    program::NodeId value = reader.getScalar(other);
    if (isContradicted(reader, argument, value))
      return reader.skipOp(op);
    if (!reader.builder.getLiteral(reader.getScalar(argument)))
      return reader.define(argument, value);
  }
  readDemand(reader, claim);
}

/// Reads each side of an "and" alone, which an optimizer may write as a select.
static void readAssumption(KernelReader &reader, LLVM::AssumeOp op) {
  constexpr size_t maxClaims = 64;
  SmallVector<Value> claims{op.getCond()};
  for (size_t next = 0; next != claims.size(); ++next) {
    // A variable of type `bool` widens a claim and narrows it again.
    if (auto narrow = claims[next].getDefiningOp<LLVM::TruncOp>())
      if (auto wide = narrow.getArg().getDefiningOp<LLVM::ZExtOp>();
          wide && wide.getArg().getType() == narrow.getType())
        claims[next] = wide.getArg();
    Operation *both = claims[next].getDefiningOp();
    if (claims.size() < maxClaims &&
        (isa_and_present<LLVM::AndOp>(both) ||
         (isa_and_present<LLVM::SelectOp>(both) &&
          reader.builder.getLiteral(reader.getScalar(both->getOperand(2))) ==
              0U)))
      llvm::append_range(claims, both->getOperands().take_front(2));
    else
      readClaim(reader, op, claims[next]);
  }
}

void gpu_validation::addDemands(OpTable &table) {
  table.add<cf::AssertOp>([](KernelReader &reader, cf::AssertOp op) {
    readDemand(reader, op.getArg());
  });
  table.add<LLVM::AssumeOp>(readAssumption);
}
