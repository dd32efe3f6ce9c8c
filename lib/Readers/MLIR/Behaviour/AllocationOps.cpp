//===- AllocationOps.cpp - Allocations and globals as objects -------------===//

#include "KernelReader.h"
#include "gpu-validation/Readers/MLIR/Layout.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using program::HostValue;
using program::NodeId;
using program::noNode;
using program::Opcode;
using program::Space;
using readers::Scalars;
using Measure = HostValue::Measure;

/// The values of a constant table of integers are kept up to this size.
static constexpr int64_t maxTableElements = 256;

MemRefView
KernelReader::makeUntrackedView(MemRefType type, Space space,
                                std::optional<int64_t> elementBytes) {
  auto getUnknown = [&](auto...) {
    return builder.add(Opcode::Unknown, indexBits, {});
  };
  MemRefView view{std::nullopt, space,
                  elementBytes.value_or(getElementBytes(type))};
  layOut(builder, view, type, getSizes(builder, type, getUnknown), getUnknown);
  return view;
}

/// Names each integer of a dense buffer by its position in memory.
static void describeElements(program::Builder &builder, const MemRefView &view,
                             const readers::DataType &element, bool isArray) {
  HostValue whole{HostValue::Kind::Scalar, builder.getObject(*view.object).name,
                  /*block=*/{}, element.widths.front(), element.isSigned};
  builder.describeScalars(*view.object,
                          [whole, isArray, bytes = view.elementBytes](
                              int64_t offset) -> std::optional<HostValue> {
                            if (offset % bytes != 0)
                              return std::nullopt;
                            HostValue value = whole;
                            if (isArray)
                              value.name +=
                                  "[" + std::to_string(offset / bytes) + "]";
                            return value;
                          });
}

MemRefView KernelReader::allocate(program::Object object, MemRefType type,
                                  ArrayRef<NodeId> dynamicSizes,
                                  std::optional<unsigned> argument) {
  auto addExtent = [&](Measure measure, unsigned dimension) {
    HostValue extent{HostValue::Kind::Extent, object.name};
    extent.argument = argument;
    extent.dimension = dimension;
    extent.measure = measure;
    return builder.hostValue(builder.addHostValue(std::move(extent)));
  };
  auto dynamic = llvm::filter_to_vector(
      llvm::seq<unsigned>(type.getRank()),
      [&](unsigned dimension) { return type.isDynamicDim(dimension); });
  Scalars sizes = getSizes(builder, type, [&](unsigned position) {
    return position < dynamicSizes.size()
               ? dynamicSizes[position]
               : addExtent(Measure::Length, dynamic[position]);
  });
  MemRefView view{std::nullopt, object.space, getElementBytes(type)};
  layOut(builder, view, type, sizes, addExtent);
  std::optional<uint64_t> count = getSpan(type);
  if (!count && view.capacity != noNode)
    count = builder.getConstant(view.capacity);
  if (count)
    object.bytes = readers::getSizeConstant(
        builder, std::min<uint64_t>(llvm::SaturatingMultiply<uint64_t>(
                                        *count, view.elementBytes),
                                    INT64_MAX));
  view.object = builder.addObject(std::move(object));
  const readers::DataType &element = getType(type.getElementType());
  if (view.space == Space::Buffer && type.getLayout().isIdentity() &&
      element.kind == readers::DataType::Kind::Integer)
    describeElements(builder, view, element, type.getRank() != 0);
  return view;
}

std::string KernelReader::getName(Value value, StringRef prefix) {
  if (Operation *op = value.getDefiningOp())
    if (auto name = op->getAttrOfType<StringAttr>("gpu_validation.name"))
      return name.str();
  if (auto named = dyn_cast<NameLoc>(value.getLoc()))
    return named.getName().str();
  return (prefix + Twine(unnamedCount++)).str();
}

/// Defines the result of `op` as the one view of the memory with `identity`.
static void defineStatic(KernelReader &reader, Operation *op,
                         const void *identity,
                         function_ref<MemRefView()> make) {
  const MemRefView *known = reader.staticViews.lookup(identity);
  reader.define(op->getResult(0), known ? *known : make());
  reader.staticViews[identity] = &reader.getView(op->getResult(0));
}

void KernelReader::readAllocation(Value memref, ValueRange dynamicSizes) {
  auto type = cast<MemRefType>(memref.getType());
  bool isShared = getSpace(type) == Space::Workgroup;
  define(memref, allocate({isShared ? Space::Workgroup : Space::Private,
                           getName(memref, isShared ? "workgroup" : "private")},
                          type, getIndices(dynamicSizes)));
  if (!isShared)
    builder.reset(*getView(memref).object);
}

/// Each invocation gets its own copy of a small table, with the values.
static void readTable(KernelReader &reader, memref::GetGlobalOp op,
                      DenseIntElementsAttr values) {
  MemRefType type = op.getType();
  MemRefView view =
      reader.allocate({Space::Private, op.getName().str()}, type, {});
  const readers::DataType &element = reader.getType(type.getElementType());
  program::Access form{program::Access::Kind::Write};
  form.partBytes = view.elementBytes;
  form.parts = values.size();
  reader.builder.access(
      {*view.object}, form, element.widths.front(),
      reader.getConstant(values, reader.types.addVector(element, form.parts)));
  reader.define(op, std::move(view));
}

/// The size of dynamic workgroup memory, if all launches agree on it.
static std::optional<int64_t> getLaunchedBytes(const Kernel &kernel) {
  std::optional<int64_t> common;
  for (const Launch &launch : kernel.launches) {
    std::optional<int64_t> bytes =
        launch.dynamicMemoryBytes.value_or(Quantity::unknown()).getValue();
    if (!launch.workgroupSize || !launch.groups)
      continue;
    if (!bytes || *bytes < 0 || (common && common != bytes))
      return std::nullopt;
    common = bytes;
  }
  return common;
}

program::ObjectId KernelReader::getDynamicMemory(StringRef name) {
  if (dynamicMemory)
    return *dynamicMemory;
  program::Object object{Space::Workgroup, name.str()};
  std::optional<int64_t> bytes = getLaunchedBytes(kernel);
  object.bytes = bytes ? builder.indexConstant(*bytes)
                       : builder.hostValue(builder.addHostValue(
                             {HostValue::Kind::Bytes, object.name}));
  return dynamicMemory.emplace(builder.addObject(std::move(object)));
}

static void readDynamicMemory(KernelReader &reader,
                              gpu::DynamicSharedMemoryOp op) {
  MemRefView view{reader.getDynamicMemory("dynamic_shared_memory"),
                  Space::Workgroup, /*elementBytes=*/1};
  NodeId bytes = reader.builder.getObject(*view.object).bytes;
  layOut(reader.builder, view, op.getType(), bytes, [&](auto...) {
    return reader.builder.add(Opcode::Unknown, indexBits, {});
  });
  reader.define(op, std::move(view));
}

/// On a chip, a shared global with no elements is CUDA's `extern __shared__`.
/// Only the size of the dynamic memory bounds its first dimension.
static void readExternShared(KernelReader &reader, memref::GetGlobalOp op) {
  MemRefView view = reader.makeUntrackedView(op.getType(), Space::Workgroup,
                                             getChipElementBytes(op.getType()));
  view.object = reader.getDynamicMemory(op.getName());
  view.axes.front().extent = view.capacity = noNode;
  reader.define(op, std::move(view));
}

static void readGlobal(KernelReader &reader, memref::GetGlobalOp op) {
  auto global = reader.facts.symbols.lookupNearestSymbolFrom<memref::GlobalOp>(
      op, op.getNameAttr());
  if (!global)
    return reader.define(op, Scalars());
  Space space = *getSpace(op.getType());
  if (space == Space::Workgroup && op.getType().getRank() != 0 &&
      op.getType().getDimSize(0) == 0)
    return readExternShared(reader, op);
  auto values = dyn_cast_if_present<DenseIntElementsAttr>(
      getDenseElements(global.getConstantInitValue()));
  if (values && !values.empty() && values.size() <= maxTableElements &&
      op.getType().getLayout().isIdentity())
    return readTable(reader, op, values);
  if (global.getConstant())
    space = Space::Constant;
  else if (space != Space::Buffer && !global.isExternal() &&
           !global.isUninitialized())
    return reader.define(op, Scalars());
  defineStatic(reader, op, global, [&] {
    reader.setPlace(global.getLoc());
    program::Object object{space, op.getName().str()};
    // The host can ask for the address of a variable, and pass it.
    object.mayAlias = space == Space::Buffer;
    return reader.allocate(std::move(object), op.getType(), {});
  });
}

void gpu_validation::addAllocationOps(OpTable &table) {
  table.add<memref::AllocOp, memref::AllocaOp>(
      [](KernelReader &reader, auto op) {
        reader.readAllocation(op, op.getDynamicSizes());
      });
  table.add<memref::GetGlobalOp>(readGlobal);
  table.add<gpu::DynamicSharedMemoryOp>(readDynamicMemory);
  table.addPlain<memref::DeallocOp, memref::PrefetchOp>(
      [](KernelReader &, Operation *) {});
}
