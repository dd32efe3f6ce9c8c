//===- KernelReader.cpp - One MLIR kernel as a program --------------------===//

#include "KernelReader.h"
#include "ReadBehaviour.h"
#include "gpu-validation/Kernel/Behaviour.h"
#include "gpu-validation/Readers/MLIR/Layout.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using program::NodeId;
using readers::DataType;
using readers::Scalars;

/// A type that is nested more deeply is not looked into.
static constexpr unsigned maxTypeDepth = 1024;
/// The functions of SPIR-V, whose ops a kernel may hold too, are below this.
static constexpr int64_t firstFunction = int64_t{1} << 32;

void OpTable::addEntry(TypeID id, Entry entry) {
  entries[id] = std::move(entry);
}

const OpTable::Entry *OpTable::find(OperationName name) {
  static const OpTable table = [] {
    OpTable all;
    for (auto *add : {addAffineOps, addAllocationOps, addArithmeticOps,
                      addChipOps, addControlOps, addFloatOps, addGPUOps,
                      addDemands, addLinalgOps, addLoweredOps, addMappedOps,
                      addMemoryOps, addSPIRVOps, addVectorOps, addViewOps})
      add(all);
    return all;
  }();
  if (auto found = table.entries.find(name.getTypeID());
      found != table.entries.end())
    return &found->second;
  auto named = table.namedEntries.find(name.getStringRef());
  return named == table.namedEntries.end() ? nullptr : &named->second;
}

//===----------------------------------------------------------------------===//
// Places and types
//===----------------------------------------------------------------------===//

uint64_t KernelReader::addPlace(Location location, Operation *op) {
  places.push_back(location);
  ops.push_back(op);
  return places.size() - 1;
}

uint64_t KernelReader::getPlace(Operation *op) {
  auto [entry, isNew] = knownPlaces.try_emplace(op);
  if (isNew)
    entry->second = addPlace(op->getLoc(), op);
  return entry->second;
}

void KernelReader::setPlace(Location location) {
  builder.setPlace(addPlace(location, nullptr));
}

void KernelReader::setPlace(Operation *op) {
  builder.setPlace(inliner.isInCall() || op->getNumRegions() != 0
                       ? getPlace(op)
                       : addPlace(op->getLoc(), op));
}

const DataType &KernelReader::convertType(Type type) {
  if (type.isIndex())
    return types.addInteger(indexBits, /*isSigned=*/true);
  if (type.isIntOrFloat()) {
    unsigned width = type.getIntOrFloatBitWidth();
    if (width == 0 || width > 64)
      return types.addHandle();
    return isa<FloatType>(type)
               ? types.addFloat(width,
                                APFloat::SemanticsToEnum(
                                    cast<FloatType>(type).getFloatSemantics()))
               : types.addInteger(width,
                                  width > 1 && !type.isUnsignedInteger());
  }
  if (auto vector = dyn_cast<VectorType>(type)) {
    if (vector.isScalable() || !vector.getElementType().isIntOrIndexOrFloat())
      return types.addHandle();
    uint64_t count = 1;
    for (int64_t size : vector.getShape())
      count = llvm::SaturatingMultiply<uint64_t>(count, size);
    return types.addVector(getType(vector.getElementType()), count);
  }
  if (auto matrix = dyn_cast<gpu::MMAMatrixType>(type))
    return types.addSharedMatrix(getType(matrix.getElementType()),
                                 matrix.getShape()[0], matrix.getShape()[1]);
  if (isa<MemRefType>(type))
    return types.getVoid();
  if (depth >= maxTypeDepth)
    return types.addHandle();
  llvm::SaveAndRestore deeper(depth, depth + 1);
  const DataType *lowered = pointers.convertType(type);
  return lowered ? *lowered : convertSPIRVType(type);
}

const DataType &KernelReader::getType(Type type) {
  if (const DataType *known = convertedTypes.lookup(type))
    return *known;
  const DataType &converted = convertType(type);
  convertedTypes[type] = &converted;
  return converted;
}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

Meaning KernelReader::makeValue(Type type, Scalars scalars) {
  const DataType &converted = getType(type);
  Meaning meaning{
      {&converted, readers::conform(builder, converted, std::move(scalars))}};
  if (auto memref = dyn_cast<MemRefType>(type))
    meaning.view =
        &views.emplace_back(makeUntrackedView(memref, *getSpace(memref)));
  return meaning;
}

const Meaning &KernelReader::get(Value value) {
  auto found = meanings.find(value);
  if (found != meanings.end())
    return found->second;
  Meaning unknown = makeValue(value.getType(), {});
  return meanings[value] = std::move(unknown);
}

Meanings KernelReader::getAll(ValueRange values) {
  Meanings all;
  for (Value value : values)
    all.push_back(get(value));
  return all;
}

NodeId KernelReader::getScalar(Value value) {
  return translator.getScalar(get(value));
}

Scalars KernelReader::getIndices(ValueRange values) {
  Scalars indices;
  for (Value value : values)
    indices.push_back(getScalar(value));
  return indices;
}

NodeId KernelReader::getIndex(OpFoldResult value) {
  if (auto attribute = dyn_cast<Attribute>(value))
    return builder.indexConstant(cast<IntegerAttr>(attribute).getInt());
  return getScalar(cast<Value>(value));
}

Scalars KernelReader::getInputs(ValueRange values) {
  Scalars inputs;
  for (Value value : values)
    inputs.append(get(value).scalars);
  return inputs;
}

void KernelReader::define(Value value, Scalars scalars) {
  Meaning meaning = makeValue(value.getType(), std::move(scalars));
  meanings[value] = std::move(meaning);
}

void KernelReader::define(Value value, MemRefView view) {
  meanings[value] = {{&types.getVoid()}, &views.emplace_back(std::move(view))};
}

void KernelReader::define(ValueRange values, ArrayRef<Meaning> given) {
  for (auto [index, value] : llvm::enumerate(values)) {
    auto memref = dyn_cast<MemRefType>(value.getType());
    if (index >= given.size())
      define(value, Scalars());
    else if (given[index].type == &getType(value.getType()) &&
             (!memref || (given[index].view &&
                          int64_t(given[index].view->dimensions.size()) ==
                              memref.getRank())))
      meanings[value] = given[index];
    else
      define(value, given[index].scalars);
  }
}

int64_t KernelReader::addFunction() { return firstFunction + functionCount++; }

int64_t KernelReader::getFunction(Operation *op) {
  // Types of one width may differ, as f16 and bf16 do.
  llvm::hash_code form = llvm::hash_combine(
      op->hashProperties(), hash_value(TypeRange(op->getOperandTypes())),
      hash_value(TypeRange(op->getResultTypes())));
  int64_t &function =
      functions[{op->getName(), op->getRawDictionaryAttrs(), size_t(form)}];
  if (function == 0)
    function = addFunction();
  return function;
}

void KernelReader::mapElements(Operation *op,
                               function_ref<NodeId(const Scalars &)> function,
                               unsigned result) {
  Value value = op->getResult(result);
  Scalars results, elements;
  for (size_t index : llvm::seq(getType(value.getType()).widths.size())) {
    elements.clear();
    for (Value operand : op->getOperands()) {
      ArrayRef<NodeId> scalars = get(operand).scalars;
      if (!scalars.empty())
        elements.push_back(scalars[index < scalars.size() ? index : 0]);
    }
    results.push_back(function(elements));
  }
  define(value, std::move(results));
}

//===----------------------------------------------------------------------===//
// Ops
//===----------------------------------------------------------------------===//

bool KernelReader::isFollowed(Operation *op) {
  auto isPlain = [&](Type type) {
    auto memref = dyn_cast<MemRefType>(type);
    const DataType &converted =
        getType(memref ? memref.getElementType() : type);
    if (memref && converted.kind > DataType::Kind::Vector)
      return false;
    return converted.holdsNumbers && !converted.isLarge;
  };
  return llvm::all_of(op->getOperandTypes(), isPlain) &&
         llvm::all_of(op->getResultTypes(), isPlain);
}

void KernelReader::readOp(Operation *op) {
  setPlace(op);
  const OpTable::Entry *entry = OpTable::find(op->getName());
  if (entry && (entry->takesAnyType || isFollowed(op)))
    entry->read(*this, op);
  else if (!readSPIRVOp(op))
    readOtherOp(op);
  // An op that no other op uses must still be valid, as in a fragment of IR.
  // A `gpu.shuffle` is valid for any lane, and says whether there was one.
  if (!op->use_empty() || isa<gpu::ShuffleOp>(op))
    return;
  // A cast may only pass its operand on.
  auto operands = getInputs(op->getOperands());
  for (NodeId scalar : getInputs(op->getResults()))
    if (!llvm::is_contained(operands, scalar))
      builder.useIfPartial(scalar);
}

KernelReader::KernelReader(const Kernel &kernel, ModuleFacts &facts)
    : kernel(kernel), facts(facts), places{kernel.location}, ops{nullptr} {
  translator.hasWorkgroups = hasWorkgroups(kernel.stage);
  translator.writesTaskPayload = kernel.stage == Stage::Task;
}

Behaviour KernelReader::read() && {
  readInputs();
  Region &body = kernel.op->getRegion(0);
  readRegion(body, getAll(body.getArguments()), {});
  return {std::move(builder).finish(),
          [places = std::move(places)](uint64_t place) {
            return places[place < places.size() ? place : 0];
          },
          std::move(ops)};
}

BehaviourReader::BehaviourReader(SymbolTableCollection &symbols,
                                 const Policy &policy, size_t kernelCount)
    : facts(std::make_unique<ModuleFacts>(symbols, policy, kernelCount)) {}

BehaviourReader::~BehaviourReader() = default;

std::shared_ptr<const Behaviour> BehaviourReader::read(const Kernel &kernel) {
  if (kernel.op->getRegion(0).empty())
    return nullptr;
  return std::make_shared<Behaviour>(KernelReader(kernel, *facts).read());
}
