//===- NVIDIABarriers.cpp - Named barriers, mbarriers and fences ----------===//

#include "Chips.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using program::NodeId;
using program::Opcode;
using program::Queue;
using program::Scope;
using program::Sync;
using Place = Pointers::Place;

//===----------------------------------------------------------------------===//
// Named barriers
//===----------------------------------------------------------------------===//

/// Barrier 0 with no count is the workgroup's own, unless warps may reach it in
/// different places.
void gpu_validation::meetAtBarrier(KernelReader &reader, Sync::Kind kind,
                                   NodeId id, NodeId count, bool isAligned) {
  if (isAligned && count == program::noNode &&
      reader.builder.getLiteral(id) == 0U)
    reader.builder.barrier({Scope::Workgroup, chipMemory});
  else
    reader.builder.sync({kind}, count, id);
}

/// `id` and `count` may be null.
static void readNamedBarrier(KernelReader &reader, Sync::Kind kind, Value id,
                             Value count, bool isAligned = true) {
  meetAtBarrier(reader, kind,
                id ? reader.getScalar(id) : reader.builder.constant(0),
                count ? reader.getScalar(count) : program::noNode, isAligned);
}

/// The workgroup's barrier, which also combines a predicate of each invocation.
static void readCountingBarrier(KernelReader &reader, Operation *op,
                                NVVM::BarrierReduction kind, Value predicate) {
  program::Builder &builder = reader.builder;
  builder.barrier({Scope::Workgroup, chipMemory});
  program::Reduction reduction{
      kind == NVVM::BarrierReduction::POPC  ? Opcode::Add
      : kind == NVVM::BarrierReduction::AND ? Opcode::And
                                            : Opcode::Or};
  reduction.scope = Scope::Workgroup;
  NodeId bit = readers::isNonZero(builder, reader.getScalar(predicate));
  defineResized(
      reader, op,
      builder.reduce(reduction, builder.resize(bit, 32, /*isSigned=*/false)));
}

static bool isFirstBarrier(KernelReader &reader, Value id) {
  return !id || reader.builder.getLiteral(reader.getScalar(id)) == 0U;
}

static void readNVVMBarrier(KernelReader &reader, NVVM::BarrierOp op) {
  if (op->getNumResults() == 0)
    return readNamedBarrier(reader, Sync::Kind::Meet, op.getBarrierId(),
                            op.getNumberOfThreads());
  if (!op.getReductionOp() || !op.getReductionPredicate() ||
      op.getNumberOfThreads() || !isFirstBarrier(reader, op.getBarrierId()))
    return reader.skipOp(op);
  readCountingBarrier(reader, op, *op.getReductionOp(),
                      op.getReductionPredicate());
}

static void addMemoryFence(KernelReader &reader, bool isForWorkgroup) {
  reader.builder.barrier({Scope::Invocation, chipMemory,
                          isForWorkgroup ? Scope::Workgroup : Scope::Device});
}

bool gpu_validation::readNVIDIABarrierCall(KernelReader &reader,
                                           Operation *call, StringRef name) {
  if (name.consume_front("membar.") && hasSignature(call, "")) {
    addMemoryFence(reader, name == "cta");
    return true;
  }
  if (!name.consume_front("barrier.cta."))
    return false;
  bool isArrival = name.starts_with("arrive.");
  if (isArrival || name.starts_with("sync.")) {
    bool hasCount = isArrival || name.ends_with(".count");
    if (!hasSignature(call, hasCount ? "ii" : "i"))
      return false;
    readNamedBarrier(reader, isArrival ? Sync::Kind::Signal : Sync::Kind::Meet,
                     call->getOperand(0),
                     hasCount ? call->getOperand(1) : Value(),
                     name.contains("aligned"));
    return true;
  }
  std::optional<NVVM::BarrierReduction> kind;
  if (name.consume_front("red.") && name.ends_with(".all"))
    kind = NVVM::symbolizeBarrierReduction(name.split('.').first);
  if (!kind || !hasSignature(call, "ii", "i") ||
      !isFirstBarrier(reader, call->getOperand(0)))
    return false;
  readCountingBarrier(reader, call, *kind, call->getOperand(1));
  return true;
}

//===----------------------------------------------------------------------===//
// Mbarriers
//===----------------------------------------------------------------------===//

/// The memory is a global of its own, however often the op runs.
static void readBarrierGroup(KernelReader &reader, nvgpu::MBarrierCreateOp op) {
  const MemRefView *&known = reader.staticViews[op];
  auto type = MemRefType::get(op.getType().getNumBarriers(),
                              IntegerType::get(op.getContext(), 64));
  reader.define(op, known ? *known
                          : reader.allocate({program::Space::Workgroup,
                                             reader.getName(op, "mbarrier")},
                                            type, {}));
  known = &reader.getView(op);
}

Place gpu_validation::locateBarrier(KernelReader &reader, Value group,
                                    Value id) {
  if (const MemRefView *view = reader.get(group).view)
    return reader.pointers.locate(*view, reader.getScalar(id));
  return {{reader.builder.add(Opcode::Unknown, 32, {}),
           reader.builder.constant(0, 64)},
          {},
          SharedSpace};
}

namespace {
/// An op of either dialect, and the mbarrier that it names.
class BarrierUse {
public:
  template <typename Op>
  static BarrierUse inGroup(KernelReader &reader, Op op) {
    return {reader, op,
            locateBarrier(reader, op.getBarriers(), op.getMbarId())};
  }
  template <typename Op>
  static BarrierUse atAddress(KernelReader &reader, Op op) {
    return {reader, op, reader.pointers.locate(op.getAddr())};
  }

  /// Makes `step` where `predicate`, if any, holds. No `number` means one.
  void make(Sync step, Value number, Value predicate = {}) const {
    emitIf(reader, predicate, [&] {
      stepBarrier(reader, op, place, step,
                  number ? reader.getScalar(number)
                         : reader.builder.constant(1));
    });
    defineUnknown(reader, op, {});
  }
  void arriveAndExpect(Sync arrival, Value bytes, Value predicate) const {
    make({Sync::Kind::Expect}, bytes, predicate);
    make(arrival, {}, predicate);
  }

  KernelReader &reader;
  Operation *op;
  Place place;
};
} // namespace

static Sync getArrival(bool releases, bool isPromised = true) {
  Sync step{Sync::Kind::Arrive};
  step.releases = releases;
  step.isPromised = isPromised;
  return step;
}

/// Whether `test` stands in a loop that does nothing but repeat it until its
/// result is true.
static bool isRepeatedUntilTrue(Operation *test) {
  Block *block = test->getBlock();
  if (block->getNumArguments() != 0 ||
      !llvm::all_of(block->without_terminator(), [&](Operation &op) {
        return &op == test || isMemoryEffectFree(&op);
      }))
    return false;
  Operation *branch = &block->back();
  if (branch->getNumOperands() == 0)
    return false;
  Value condition = branch->getOperand(0);
  Operation *negation = condition.getDefiningOp();
  bool isNegated = isa_and_present<arith::XOrIOp, LLVM::XOrOp>(negation) &&
                   matchPattern(negation->getOperand(1), m_One());
  if ((isNegated ? negation->getOperand(0) : condition) != test->getResult(0))
    return false;
  if (auto loop = dyn_cast<scf::WhileOp>(block->getParentOp());
      loop && isa<scf::ConditionOp>(branch))
    return isNegated &&
           llvm::all_of(llvm::make_pointer_range(*loop.getAfterBody()),
                        isMemoryEffectFree);
  return llvm::is_contained({"cf.cond_br", "llvm.cond_br"},
                            branch->getName().getStringRef()) &&
         branch->getSuccessor(isNegated ? 0 : 1) == block;
}

/// A test of a parity that is repeated is a wait. A test of a token, and one
/// that may fail, are not read.
template <typename Op>
static void readBarrierTest(KernelReader &reader, Op op) {
  if (!op.getStateOrPhase().getType().isInteger(32) || op.getRelaxed() ||
      !isRepeatedUntilTrue(op))
    return reader.skipOp(op);
  BarrierUse::atAddress(reader, op)
      .make({Sync::Kind::Wait}, op.getStateOrPhase());
  reader.define(op, reader.builder.constant(1, 1));
}

static void addBarrierGroups(OpTable &table) {
  constexpr bool anyType = true;
  table.add<nvgpu::MBarrierCreateOp>(readBarrierGroup, anyType);
  table.add<nvgpu::MBarrierInitOp>(
      [](KernelReader &reader, auto op) {
        BarrierUse::inGroup(reader, op)
            .make({Sync::Kind::Initialize}, op.getCount(), op.getPredicate());
      },
      anyType);
  table.add<nvgpu::MBarrierArriveOp>(
      [](KernelReader &reader, auto op) {
        BarrierUse::inGroup(reader, op).make(getArrival(true), {});
      },
      anyType);
  table.add<nvgpu::MBarrierArriveNoCompleteOp>(
      [](KernelReader &reader, auto op) {
        BarrierUse::inGroup(reader, op)
            .make(getArrival(true, /*isPromised=*/false), op.getCount());
      },
      anyType);
  table.add<nvgpu::MBarrierArriveExpectTxOp>(
      [](KernelReader &reader, auto op) {
        BarrierUse::inGroup(reader, op)
            .arriveAndExpect(getArrival(true), op.getTxcount(),
                             op.getPredicate());
      },
      anyType);
  table.add<nvgpu::MBarrierTryWaitParityOp>(
      [](KernelReader &reader, auto op) {
        BarrierUse::inGroup(reader, op)
            .make({Sync::Kind::Wait}, op.getPhaseParity());
      },
      anyType);
}

static void addAddressedBarriers(OpTable &table) {
  table.add<NVVM::MBarrierInitOp>([](KernelReader &reader, auto op) {
    BarrierUse::atAddress(reader, op)
        .make({Sync::Kind::Initialize}, op.getCount(), op.getPredicate());
  });
  table.add<NVVM::MBarrierInvalOp>([](KernelReader &reader, auto op) {
    accessValue(reader, reader.pointers.locate(op.getAddr()),
                IntegerType::get(op.getContext(), 64),
                {program::Access::Kind::Write}, reader.builder.unwritten(64));
  });
  table.add<NVVM::MBarrierArriveOp>([](KernelReader &reader, auto op) {
    BarrierUse::atAddress(reader, op)
        .make(getArrival(!op.getRelaxed()), op.getCount());
  });
  table.add<NVVM::MBarrierArriveNocompleteOp>(
      [](KernelReader &reader, auto op) {
        BarrierUse::atAddress(reader, op)
            .make(getArrival(true, /*isPromised=*/false), op.getCount());
      });
  table.add<NVVM::MBarrierExpectTxOp>([](KernelReader &reader, auto op) {
    BarrierUse::atAddress(reader, op)
        .make({Sync::Kind::Expect}, op.getTxcount());
  });
  table.add<NVVM::MBarrierArriveExpectTxOp>([](KernelReader &reader, auto op) {
    BarrierUse::atAddress(reader, op)
        .arriveAndExpect(getArrival(!op.getRelaxed()), op.getTxcount(),
                         op.getPredicate());
  });
  table.add<NVVM::MBarrierTryWaitParityOp>([](KernelReader &reader, auto op) {
    BarrierUse::atAddress(reader, op).make({Sync::Kind::Wait}, op.getPhase());
  });
  table.add<NVVM::MBarrierTestWaitOp>(
      readBarrierTest<NVVM::MBarrierTestWaitOp>);
  table.add<NVVM::MBarrierTryWaitOp>(readBarrierTest<NVVM::MBarrierTryWaitOp>);
  // Without `noinc` it raises the count for its own arrival, which so counts
  // for nothing.
  table.add<NVVM::CpAsyncMBarrierArriveOp>([](KernelReader &reader, auto op) {
    stepBarrier(reader, op, reader.pointers.locate(op.getAddr()),
                {Sync::Kind::Track, Queue::Copies},
                reader.builder.constant(op.getNoinc()));
  });
}

void gpu_validation::addNVIDIABarriers(OpTable &table) {
  addBarrierGroups(table);
  addAddressedBarriers(table);
  table.add<NVVM::BarrierOp>(readNVVMBarrier);
  table.add<NVVM::BarrierArriveOp>([](KernelReader &reader, auto op) {
    readNamedBarrier(reader, Sync::Kind::Signal, op.getBarrierId(),
                     op.getNumberOfThreads());
  });
  table.add<NVVM::MembarOp>([](KernelReader &reader, auto op) {
    addMemoryFence(reader, op.getScope() == NVVM::MemScopeKind::CTA);
  });
  table.add<NVVM::FenceProxyOp>([](KernelReader &reader, auto op) {
    if (op.getKind() == NVVM::ProxyKind::async ||
        op.getKind() == NVVM::ProxyKind::async_shared)
      addProxyFence(reader, op.getKind() == NVVM::ProxyKind::async);
    else
      reader.skipOp(op);
  });
}
