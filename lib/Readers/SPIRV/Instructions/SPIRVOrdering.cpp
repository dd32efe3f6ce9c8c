//===- SPIRVOrdering.cpp - SPIR-V's atomics, barriers and coherence -------===//
//
// Follows the appendix "Memory Model" of the Vulkan specification.
//
//===----------------------------------------------------------------------===//

#include "SPIRVNumbers.h"
#include "SPIRVTranslator.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::readers;
using program::Access;
using program::Barrier;
using program::Opcode;
using program::Scope;
using Semantics = spv::MemorySemanticsMask;

static Scope getScope(uint32_t scope) {
  switch (spv::Scope{scope}) {
  case spv::Scope::CrossDevice:
  case spv::Scope::Device:
  case spv::Scope::QueueFamily:
    return Scope::Device;
  case spv::Scope::Workgroup:
    return Scope::Workgroup;
  case spv::Scope::Subgroup:
    return Scope::Subgroup;
  default:
    return Scope::Invocation;
  }
}

template <typename Mask>
static bool has(uint32_t mask, Mask bits) {
  return (mask & llvm::to_underlying(bits)) != 0;
}

static program::Spaces getSpaces(uint32_t semantics) {
  return {has(semantics, Semantics::WorkgroupMemory),
          has(semantics, Semantics::UniformMemory),
          has(semantics, Semantics::ImageMemory)};
}

static bool releases(uint32_t semantics) {
  return has(semantics, Semantics::Release | Semantics::AcquireRelease |
                            Semantics::SequentiallyConsistent);
}

static bool acquires(uint32_t semantics) {
  return has(semantics, Semantics::Acquire | Semantics::AcquireRelease |
                            Semantics::SequentiallyConsistent);
}

void SPIRVTranslator::applyVisibility(Reference &reference, bool isNonPrivate,
                                      std::optional<uint32_t> scope) {
  if (scope)
    reference.scope = getScope(*scope);
  reference.isPrivate = !isNonPrivate;
  reference.isCoherent = scope && reference.scope >= Scope::Workgroup;
}

void SPIRVTranslator::applyMemoryOperands(Pointee &pointee,
                                          const SPIRVOperation &operation,
                                          bool writes, size_t position) const {
  using Mask = spv::MemoryAccessMask;
  // A single mask serves both pointers of a copy.
  MemoryOperand operand;
  if (size_t count = operation.memoryOperands.size())
    operand = operation.memoryOperands[std::min(position, count - 1)];
  if (pointee.kind == Reference::Kind::Physical) {
    pointee.alignmentBytes = operand.alignmentBytes;
    pointee.isCoherent |= has(operand.mask, Mask::Volatile);
  }
  if (!usesVulkanMemoryModel)
    return;
  std::optional<uint32_t> scope;
  if (has(operand.mask,
          writes ? Mask::MakePointerAvailable : Mask::MakePointerVisible))
    scope = writes ? operand.availableTo : operand.visibleFrom;
  applyVisibility(pointee, has(operand.mask, Mask::NonPrivatePointer), scope);
}

/// How an update combines its two values, or nothing for another instruction.
static std::optional<Opcode> getAtomicCombiner(Op opcode) {
  switch (opcode) {
  case Op::OpAtomicIIncrement:
  case Op::OpAtomicIDecrement:
  case Op::OpAtomicIAdd:
  case Op::OpAtomicISub:
    return Opcode::Add;
  case Op::OpAtomicSMin:
    return Opcode::MinS;
  case Op::OpAtomicUMin:
    return Opcode::MinU;
  case Op::OpAtomicSMax:
    return Opcode::MaxS;
  case Op::OpAtomicUMax:
    return Opcode::MaxU;
  case Op::OpAtomicAnd:
    return Opcode::And;
  case Op::OpAtomicOr:
    return Opcode::Or;
  case Op::OpAtomicXor:
    return Opcode::Xor;
  case Op::OpAtomicFAddEXT:
  case Op::OpAtomicFMinEXT:
  case Op::OpAtomicFMaxEXT:
    return Opcode::Opaque;
  default:
    return std::nullopt;
  }
}

static std::optional<Access::Kind> getAtomicKind(Op opcode) {
  if (getAtomicCombiner(opcode))
    return Access::Kind::AtomicUpdate;
  switch (opcode) {
  case Op::OpAtomicLoad:
    return Access::Kind::AtomicRead;
  case Op::OpAtomicStore:
    return Access::Kind::AtomicWrite;
  case Op::OpAtomicCompareExchange:
  case Op::OpAtomicCompareExchangeWeak:
    return Access::Kind::AtomicCompareExchange;
  case Op::OpAtomicExchange:
    return Access::Kind::AtomicExchange;
  default:
    return std::nullopt;
  }
}

Scalars SPIRVTranslator::translateAtomic(const SPIRVOperation &operation,
                                         Access::Kind kind) {
  Op opcode{operation.opcode};
  Access form{kind};
  form.combiner = getAtomicCombiner(opcode).value_or(Opcode::Opaque);
  form.scope = getScope(getEnumerator(operation, 1));
  uint32_t semantics = getEnumerator(operation, 2);
  form.releases = releases(semantics);
  form.acquires = acquires(semantics);
  if (form.releases || form.acquires)
    form.orders = getSpaces(semantics);

  Pointee pointee = getPointee(operation, 0);
  applyType(pointee, operation,
            form.reads() || operation.operands.empty()
                ? *operation.type
                : *operation.operands.back().type);
  Scalars values;
  if (form.kind == Access::Kind::AtomicCompareExchange)
    values = {getOperand(operation, 4), getOperand(operation, 5)};
  else if (form.writes())
    values = {operation.operands.size() > 3 ? getOperand(operation, 3)
                                            : builder.constant(1, 64)};
  if (opcode == Op::OpAtomicISub || opcode == Op::OpAtomicIDecrement)
    values.front() = negate(builder, values.front());
  return accessAtomically(builder, pointee, form, values);
}

Barrier readers::getSPIRVBarrier(uint32_t executionScope, uint32_t memoryScope,
                                 uint32_t semantics,
                                 bool usesVulkanMemoryModel) {
  Barrier barrier{std::min(getScope(executionScope), Scope::Workgroup),
                  getSpaces(semantics), getScope(memoryScope)};
  barrier.releases = releases(semantics);
  barrier.acquires = acquires(semantics);
  if (usesVulkanMemoryModel) {
    barrier.makesAvailable = has(semantics, Semantics::MakeAvailable);
    barrier.makesVisible = has(semantics, Semantics::MakeVisible);
  } else if (barrier.orders.buffers || barrier.orders.images) {
    // Only these can lack coherence here, and a fence does not make up for
    // it.
    barrier.makesAvailable = barrier.makesVisible =
        barrier.waitsFor != Scope::Invocation;
  }
  return barrier;
}

/// The EXT extension gives other names to the numbers of Intel's.
bool readers::isSPIRVSplitBarrier(uint32_t opcode) {
  return Op{opcode} == Op::OpControlBarrierArriveINTEL ||
         Op{opcode} == Op::OpControlBarrierWaitINTEL;
}

void SPIRVTranslator::translateBarrier(const SPIRVOperation &operation) {
  Op opcode{operation.opcode};
  bool isFence = opcode == Op::OpMemoryBarrier;
  size_t memoryScope = isFence ? 0 : 1;
  Barrier barrier = getSPIRVBarrier(
      isFence ? llvm::to_underlying(spv::Scope::Invocation)
              : getEnumerator(operation, 0),
      getEnumerator(operation, memoryScope),
      getEnumerator(operation, memoryScope + 1), usesVulkanMemoryModel);
  if (opcode == Op::OpControlBarrierArriveINTEL) {
    barrier.half = Barrier::Half::Arrival;
    barrier.acquires = false;
  } else if (opcode == Op::OpControlBarrierWaitINTEL) {
    barrier.half = Barrier::Half::Wait;
    barrier.releases = false;
  }
  if (!hasWorkgroups && barrier.waitsFor == Scope::Workgroup)
    barrier.waitsFor = Scope::Invocation;
  builder.barrier(std::move(barrier));
}

std::optional<Term>
SPIRVTranslator::translateOrdering(const SPIRVOperation &operation) {
  Op opcode{operation.opcode};
  Scalars result;
  if (std::optional<Access::Kind> kind = getAtomicKind(opcode))
    result = translateAtomic(operation, *kind);
  else if (opcode == Op::OpControlBarrier || opcode == Op::OpMemoryBarrier ||
           isSPIRVSplitBarrier(operation.opcode))
    translateBarrier(operation);
  else
    return std::nullopt;
  return Term{operation.type,
              conform(builder, *operation.type, std::move(result))};
}
