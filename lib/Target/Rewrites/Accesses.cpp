//===- Accesses.cpp - Loads, stores and atomics ---------------------------===//
//
// Upstream loads a vector from a memref of scalars through a pointer cast,
// which Vulkan forbids. Its atomics ask for an ordering but name no storage
// class for it, and it has none for floats.
//
//===----------------------------------------------------------------------===//

#include "Target/Lowering.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using spirv::MemorySemantics;
using spirv::StorageClass;

/// `start` plus each of `indices` times its stride in `view`.
static Value addSteps(Value start, const View &view, ValueRange indices,
                      Emitter &b) {
  for (auto [step, stride] : llvm::zip(indices, view.strides))
    start = b.add(start, b.multiply(step, stride));
  return start;
}

Value Lowering::address(const View &view, ValueRange indices) {
  Value start = view.base ? add(view.base, view.offset) : view.offset;
  return Variables::address(*this, *view.memory,
                            addSteps(start, view, indices, *this));
}

/// If the memory of `view` keeps vectors of `type` as scalars, a view of the
/// scalars of the vector at `indices`.
static std::optional<View> viewScalars(const View &view, ValueRange indices,
                                       Type type, Emitter &b) {
  auto vector = dyn_cast<VectorType>(type);
  if (!vector || isa<VectorType>(view.memory->element))
    return std::nullopt;
  Value count = b.integer(vector.getNumElements());
  Value index = addSteps(view.offset, view, indices, b);
  return View{view.memory,
              view.base,
              b.multiply(index, count),
              {count},
              {b.integer(1)}};
}

spirv::MemoryAccessAttr Lowering::getMemoryAccess(const Memory &memory) {
  if (!usesVulkanMemoryModel || memory.storage == StorageClass::Private)
    return nullptr;
  return getAttr<spirv::MemoryAccessAttr>(
      spirv::MemoryAccess::NonPrivatePointer);
}

MemorySemantics Lowering::synchronize(MemorySemantics storage) {
  synchronizes = true;
  if (usesVulkanMemoryModel)
    storage =
        storage | MemorySemantics::MakeAvailable | MemorySemantics::MakeVisible;
  return storage | MemorySemantics::AcquireRelease;
}

/// A buffer keeps an `i1` in a byte.
static bool isByteFlag(Type type, const View &view) {
  return type.isInteger(1) && view.memory->element != type;
}

Value Lowering::load(const View &view, ValueRange indices, Type type) {
  if (std::optional<View> scalars = viewScalars(view, indices, type, *this)) {
    int64_t next = 0;
    return generate(type, [&](Coordinates) {
      return load(*scalars, integer(next++), getElementTypeOrSelf(type));
    });
  }
  if (isByteFlag(type, view))
    return compare(IntPredicate::ne,
                   resize(load(view, indices, getI8Type()), getI32Type()), 0);
  return emit<spirv::LoadOp>(type, address(view, indices),
                             getMemoryAccess(*view.memory), nullptr);
}

void Lowering::store(Value value, const View &view, ValueRange indices) {
  if (auto scalars = viewScalars(view, indices, value.getType(), *this)) {
    for (auto [index, scalar] : llvm::enumerate(elements(value)))
      store(scalar, *scalars, integer(index));
    return;
  }
  if (isByteFlag(value.getType(), view))
    value = resize(resize(value, getI32Type()), getI8Type());
  view.memory->isWritten = true;
  spirv::StoreOp::create(*this, address(view, indices), value,
                         getMemoryAccess(*view.memory), nullptr);
}

/// Copies the elements that start with `indices`.
static void copy(const View &from, const View &to, Type type, Values indices,
                 Lowering &b) {
  if (indices.size() == from.sizes.size())
    return b.store(b.load(from, indices, type), to, indices);
  Value size = from.sizes[indices.size()];
  b.loop(
      b.integer(0),
      [&](ValueRange index) {
        return b.compare(IntPredicate::ult, index[0], size);
      },
      [&](ValueRange index) {
        indices.push_back(index[0]);
        copy(from, to, type, indices, b);
        return Values{b.add(index[0], b.integer(1))};
      });
}

//===----------------------------------------------------------------------===//
// Atomics
//===----------------------------------------------------------------------===//

namespace {
/// One element, and how atomics reach it.
class Atomic {
public:
  Atomic(Value memref, ValueRange indices, Lowering &b)
      : b(b), view(b.views.lookup(memref)), indices(indices),
        type(narrowIndex(getElementTypeOrSelf(memref))),
        bits(b.getIntegerType(type.getIntOrFloatBitWidth())) {}

  /// These give the old value.
  Value apply(arith::AtomicRMWKind kind, Value operand);
  Value update(function_ref<Value(Value)> compute);

private:
  bool isPrivate() const {
    return view.memory->storage == StorageClass::Private;
  }
  /// `args` follow the pointer, the scope and the semantics.
  template <typename Op, typename... Args>
  Value emit(Args... args);
  Value toBits(Value value) { return b.emit<arith::BitcastOp>(bits, value); }
  Value fromBits(Value value) { return b.emit<arith::BitcastOp>(type, value); }

  Lowering &b;
  View view;
  ValueRange indices;
  Type type, bits;
};
} // namespace

template <typename Op, typename... Args>
Value Atomic::emit(Args... args) {
  // Float atomics are an extension, so the memory is declared as integers.
  view.memory->element = bits;
  view.memory->isWritten = true;
  // Device scope is a feature of its own in the Vulkan memory model.
  spirv::Scope scope = view.memory->storage == StorageClass::Workgroup
                           ? spirv::Scope::Workgroup
                       : b.usesVulkanMemoryModel ? spirv::Scope::QueueFamily
                                                 : spirv::Scope::Device;
  // MLIR promises no ordering, and Mesa 22 loses invocations that meet one in a
  // loop that they leave at different times.
  return b.emit<Op>(bits, b.address(view, indices), scope,
                    MemorySemantics::None, args...);
}

Value Atomic::update(function_ref<Value(Value)> compute) {
  if (isPrivate()) {
    Value old = b.load(view, indices, type);
    b.store(compute(old), view, indices);
    return old;
  }
  Value first = emit<spirv::AtomicIAddOp>(b.integer(0, bits));
  return fromBits(b.settle(first, [&](Value expected) {
    return emit<spirv::AtomicCompareExchangeOp>(
        MemorySemantics::None, toBits(compute(fromBits(expected))), expected);
  }));
}

Value Atomic::apply(arith::AtomicRMWKind kind, Value operand) {
  using Kind = arith::AtomicRMWKind;
  if (!isPrivate()) {
    switch (kind) {
    case Kind::assign:
      return fromBits(emit<spirv::AtomicExchangeOp>(toBits(operand)));
    case Kind::addi:
      return emit<spirv::AtomicIAddOp>(operand);
    case Kind::andi:
      return emit<spirv::AtomicAndOp>(operand);
    case Kind::ori:
      return emit<spirv::AtomicOrOp>(operand);
    case Kind::xori:
      return emit<spirv::AtomicXorOp>(operand);
    case Kind::maxs:
      return emit<spirv::AtomicSMaxOp>(operand);
    case Kind::maxu:
      return emit<spirv::AtomicUMaxOp>(operand);
    case Kind::mins:
      return emit<spirv::AtomicSMinOp>(operand);
    case Kind::minu:
      return emit<spirv::AtomicUMinOp>(operand);
    default:
      break;
    }
  }
  return update([&](Value old) {
    return kind == Kind::assign
               ? operand
               : arith::getReductionOp(kind, b, b.getLoc(), old, operand);
  });
}

//===----------------------------------------------------------------------===//
// Vectors, element by element
//===----------------------------------------------------------------------===//

namespace {
/// Where the elements of a vector lie in a memref.
struct VectorAccess {
  Value memref;
  ValueRange start;
  /// Null, or the elements to access.
  Value mask = {};
  /// For a gather or scatter, how far each element is from `start`.
  Value offsets = {};
  VectorTransferOpInterface transfer = {};

  /// The indices of the element at `position`, and whether to access it.
  std::pair<Values, Value> locate(Coordinates position, Lowering &b);
  Value read(VectorType type, Value otherwise, Lowering &b);
  void write(Value vector, Lowering &b);
};
} // namespace

std::pair<Values, Value> VectorAccess::locate(Coordinates position,
                                              Lowering &b) {
  Values indices(start);
  if (offsets) {
    indices[0] = b.add(indices[0], b.resize(b.element(offsets, position),
                                            b.getI32Type(), /*isSigned=*/true));
    return {indices, b.element(mask, position)};
  }
  AffineMap map =
      transfer ? transfer.getPermutationMap()
               : AffineMap::getMinorIdentityMap(
                     start.size(), std::min(position.size(), start.size()),
                     b.getContext());
  Value active;
  // A transfer's mask follows the order of the memref's dimensions.
  std::map<unsigned, int64_t> steps;
  for (auto [axis, result] : llvm::enumerate(map.getResults())) {
    auto dimension = dyn_cast<AffineDimExpr>(result);
    if (!dimension)
      continue;
    unsigned to = dimension.getPosition();
    steps[to] = position.take_back(map.getNumResults())[axis];
    indices[to] = b.add(indices[to], b.integer(steps[to]));
    if (transfer && !transfer.isDimInBounds(axis))
      active = b.both(active, b.compare(IntPredicate::ult, indices[to],
                                        b.views[memref].sizes[to]));
  }
  if (mask)
    active = b.both(
        active,
        b.element(mask, llvm::to_vector(llvm::make_second_range(steps))));
  return {indices, active};
}

Value VectorAccess::read(VectorType type, Value otherwise, Lowering &b) {
  return b.generate(type, [&](Coordinates position) {
    std::pair<Values, Value> place = locate(position, b);
    auto load = [&] {
      return Values{
          b.load(b.views[memref], place.first, type.getElementType())};
    };
    return place.second
               ? b.when(place.second, load, b.element(otherwise, position))[0]
               : load()[0];
  });
}

void VectorAccess::write(Value vector, Lowering &b) {
  forEachPosition(
      cast<VectorType>(vector.getType()).getShape(), [&](Coordinates position) {
        std::pair<Values, Value> place = locate(position, b);
        b.when(place.second, [&] {
          b.store(b.element(vector, position), b.views[memref], place.first);
        });
      });
}

static bool rewriteVectorAccess(Operation *op, Lowering &b) {
  auto read = [&](VectorAccess access, Value otherwise) {
    auto type = cast<VectorType>(op->getResult(0).getType());
    return b.replace(op, access.read(type, otherwise, b));
  };
  auto write = [&](VectorAccess access, Value vector) {
    access.write(vector, b);
    return b.replace(op);
  };
  return TypeSwitch<Operation *, bool>(op)
      .Case([&](vector::LoadOp op) {
        return read({op.getBase(), op.getIndices()}, nullptr);
      })
      .Case([&](vector::StoreOp op) {
        return write({op.getBase(), op.getIndices()}, op.getValueToStore());
      })
      .Case([&](vector::MaskedLoadOp op) {
        return read({op.getBase(), op.getIndices(), op.getMask()},
                    op.getPassThru());
      })
      .Case([&](vector::MaskedStoreOp op) {
        return write({op.getBase(), op.getIndices(), op.getMask()},
                     op.getValueToStore());
      })
      .Case([&](vector::GatherOp op) {
        return read(
            {op.getBase(), op.getOffsets(), op.getMask(), op.getIndices()},
            op.getPassThru());
      })
      .Case([&](vector::ScatterOp op) {
        return write(
            {op.getBase(), op.getOffsets(), op.getMask(), op.getIndices()},
            op.getValueToStore());
      })
      .Case([&](vector::TransferReadOp op) {
        return read({op.getBase(), op.getIndices(), op.getMask(), {}, op},
                    op.getPadding());
      })
      .Case([&](vector::TransferWriteOp op) {
        return write({op.getBase(), op.getIndices(), op.getMask(), {}, op},
                     op.getValueToStore());
      })
      .Default(false);
}

bool gpu_validation::rewriteAccess(Operation *op, Lowering &b) {
  return TypeSwitch<Operation *, bool>(op)
      .Case([&](memref::LoadOp load) {
        return b.replace(op, b.load(b.views[load.getMemref()],
                                    load.getIndices(), load.getType()));
      })
      .Case([&](memref::StoreOp store) {
        b.store(store.getValue(), b.views[store.getMemref()],
                store.getIndices());
        return b.replace(op);
      })
      .Case([&](memref::CopyOp op) {
        copy(b.views.lookup(op.getSource()), b.views.lookup(op.getTarget()),
             narrowIndex(getElementTypeOrSelf(op.getSource())), {}, b);
        return b.replace(op);
      })
      .Case([&](memref::AtomicRMWOp op) {
        return b.replace(op, Atomic(op.getMemref(), op.getIndices(), b)
                                 .apply(op.getKind(), op->getOperand(0)));
      })
      .Case([&](memref::GenericAtomicRMWOp op) {
        auto compute = [&](Value old) {
          return b.inlineBlock(op.getRegion().front(), old)[0];
        };
        return b.replace(
            op, Atomic(op.getMemref(), op.getIndices(), b).update(compute));
      })
      .Default([&](Operation *) { return rewriteVectorAccess(op, b); });
}
