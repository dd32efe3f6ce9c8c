//===- SPIRVOps.cpp - The spirv dialect -----------------------------------===//
//
// Most ops are turned into the instructions that they stand for, whose meaning
// `SPIRVTranslator` knows.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "KernelReader.h"
#include "Readers/Common/Specializer.h"
#include "Readers/MLIR/SPIRV/Operands.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using readers::DataType;
using readers::Scalars;
using readers::Term;
using spirv::Decoration;

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

static const DataType &convertStruct(KernelReader &reader,
                                     spirv::StructType type) {
  std::vector<DataType::Member> members;
  for (unsigned index : llvm::seq(type.getNumElements())) {
    DataType::Member member{"member" + std::to_string(index),
                            &reader.getType(type.getElementType(index))};
    if (type.hasOffset())
      member.offsetBytes = type.getMemberOffset(index);
    SmallVector<spirv::StructType::MemberDecorationInfo> decorations;
    type.getMemberDecorations(index, decorations);
    IntegerAttr stride;
    bool isRowMajor = false;
    for (const auto &[_, decoration, value] : decorations) {
      member.isCoherent |= decoration == Decoration::Coherent ||
                           decoration == Decoration::Volatile;
      isRowMajor |= decoration == Decoration::RowMajor;
      if (decoration == Decoration::MatrixStride)
        stride = dyn_cast<IntegerAttr>(value);
    }
    if (stride)
      member.type = &reader.types.layOutMatrices(
          *member.type, stride.getValue().getLimitedValue(UINT32_MAX),
          isRowMajor);
    members.push_back(std::move(member));
  }
  return reader.types.addStruct(std::move(members));
}

const DataType &KernelReader::convertSPIRVType(Type type) {
  auto getStride = [](auto array) {
    unsigned stride = array.getArrayStride();
    return stride ? std::optional<int64_t>(stride) : std::nullopt;
  };
  if (auto pointer = dyn_cast<spirv::PointerType>(type)) {
    DataType &converted = readers::addSPIRVPointer(
        types, llvm::to_underlying(pointer.getStorageClass()));
    // The pointee may hold this very pointer.
    convertedTypes[type] = &converted;
    converted.element = &getType(pointer.getPointeeType());
    return converted;
  }
  if (auto array = dyn_cast<spirv::ArrayType>(type))
    return types.addArray(getType(array.getElementType()),
                          array.getNumElements(), getStride(array));
  if (auto array = dyn_cast<spirv::RuntimeArrayType>(type))
    return types.addArray(getType(array.getElementType()), 0, getStride(array));
  if (auto matrix = dyn_cast<spirv::MatrixType>(type))
    return types.addArray(getType(matrix.getColumnType()),
                          matrix.getNumColumns());
  if (auto matrix = dyn_cast<spirv::CooperativeMatrixType>(type))
    return types.addSharedMatrix(getType(matrix.getElementType()),
                                 matrix.getRows(), matrix.getColumns(),
                                 matrix.getScope() == spirv::Scope::Subgroup
                                     ? program::Scope::Subgroup
                                     : program::Scope::Workgroup);
  if (auto record = dyn_cast<spirv::StructType>(type))
    return convertStruct(*this, record);
  if (auto sampled = dyn_cast<spirv::SampledImageType>(type))
    type = sampled.getImageType();
  if (auto image = dyn_cast<spirv::ImageType>(type))
    return types.addHandle(readers::getSPIRVImageShape(
        llvm::to_underlying(image.getDim()),
        llvm::to_underlying(image.getImageFormat()),
        image.getArrayedInfo() == spirv::ImageArrayedInfo::Arrayed,
        image.getSamplingInfo() == spirv::ImageSamplingInfo::MultiSampled));
  return types.addHandle();
}

//===----------------------------------------------------------------------===//
// Constants and variables
//===----------------------------------------------------------------------===//

/// The value of a specialization constant, or nothing if `symbol` is none.
static Scalars readSpecConstant(KernelReader &reader, Operation *symbol) {
  if (auto composite =
          dyn_cast_if_present<spirv::SpecConstantCompositeOp>(symbol)) {
    Scalars scalars;
    for (auto name : composite.getConstituents().getAsRange<SymbolRefAttr>())
      if (auto part =
              reader.facts.symbols
                  .lookupNearestSymbolFrom<spirv::SpecConstantOp>(symbol, name))
        scalars.append(readSpecConstant(reader, part));
    return scalars;
  }
  auto constant = dyn_cast_if_present<spirv::SpecConstantOp>(symbol);
  if (!constant)
    return {};
  TypedAttr value = constant.getDefaultValue();
  Scalars scalars = reader.getConstant(value, reader.getType(value.getType()));
  program::Builder &builder = reader.builder;
  std::optional<uint64_t> bits = builder.getConstant(scalars.front());
  auto id = constant->getAttrOfType<IntegerAttr>("spec_id");
  if (!id || !bits)
    return scalars;
  unsigned width = builder.getWidth(scalars.front());
  auto list = std::make_shared<Defaults::List>();
  list->push_back({constant.getSymName().str(),
                   uint32_t(id.getValue().getLimitedValue()),
                   reader.getType(value.getType()).isSigned
                       ? llvm::SignExtend64(*bits, width)
                       : int64_t(*bits)});
  if (isa<FloatType>(value.getType()) && !value.getType().isBF16())
    list->back().floatValue = spellFloat(*bits, width);
  scalars.front() = builder.defaultOf({std::move(list), 0}, *bits, width);
  return scalars;
}

static readers::SPIRVVariable describeVariable(KernelReader &reader, Type type,
                                               std::string name) {
  auto pointer = cast<spirv::PointerType>(type);
  return {llvm::to_underlying(pointer.getStorageClass()), &reader.getType(type),
          &reader.getType(pointer.getPointeeType()), std::move(name)};
}

const Term &KernelReader::getGlobal(Operation *op) {
  if (auto found = globals.find(op); found != globals.end())
    return found->second;
  auto global = cast<spirv::GlobalVariableOp>(op);
  readers::SPIRVVariable variable =
      describeVariable(*this, global.getType(), global.getSymName().str());
  variable.block = variable.name;
  variable.builtIn = getSPIRVBuiltIn(op);
  if (std::optional<uint32_t> binding = global.getBinding())
    variable.binding = {global.getDescriptorSet().value_or(0), *binding};
  Type block = cast<spirv::PointerType>(global.getType()).getPointeeType();
  if (isa<spirv::ArrayType, spirv::RuntimeArrayType>(block))
    block = cast<spirv::CompositeType>(block).getElementType(0);
  if (auto record = dyn_cast<spirv::StructType>(block)) {
    variable.isBlock = record.hasDecoration(Decoration::Block);
    variable.isBufferBlock = record.hasDecoration(Decoration::BufferBlock);
  }
  variable.isCoherent = op->hasAttr("coherent") || op->hasAttr("volatile");
  variable.isRestrict = op->hasAttr("restrict");
  variable.hasInitializer = global.getInitializer().has_value();

  setPlace(op->getLoc());
  Term pointer = translator.declare(variable);
  if (variable.hasInitializer) {
    Term value{variable.type,
               readSpecConstant(*this, facts.symbols.lookupNearestSymbolFrom(
                                           op, global.getInitializerAttr()))};
    translator.initialize(pointer, &value);
  }
  return globals[op] = std::move(pointer);
}

static void readAddress(KernelReader &reader, spirv::AddressOfOp op) {
  Operation *global =
      reader.facts.symbols.lookupNearestSymbolFrom<spirv::GlobalVariableOp>(
          op, op.getVariableAttr());
  if (!global)
    return reader.define(op, Scalars());
  reader.define(op->getResults(), Meaning{reader.getGlobal(global)});
}

static void readVariable(KernelReader &reader, spirv::VariableOp op) {
  Term pointer = reader.translator.declare(
      describeVariable(reader, op.getType(), reader.getName(op, "private")));
  reader.translator.initialize(pointer, op.getInitializer()
                                            ? &reader.get(op.getInitializer())
                                            : nullptr);
  reader.define(op->getResults(), Meaning{std::move(pointer)});
}

//===----------------------------------------------------------------------===//
// Instructions
//===----------------------------------------------------------------------===//

/// The dialect has no way to give the scopes that a mask may call for.
static void addMemoryOperands(Operation *op,
                              readers::SPIRVOperation &operation) {
  auto add = [&](uint32_t mask, StringRef alignment) {
    readers::MemoryOperand &operand = operation.memoryOperands.emplace_back();
    operand.mask = mask;
    if (auto bytes = op->getAttrOfType<IntegerAttr>(alignment))
      operand.alignmentBytes = bytes.getValue().getLimitedValue(UINT32_MAX);
  };
  for (StringRef name : {"memory_access", "memory_operand"})
    if (auto bits = getEnumerator<spirv::MemoryAccessAttr>(op, name))
      add(*bits, "alignment");
  if (auto bits =
          getEnumerator<spirv::MemoryAccessAttr>(op, "source_memory_access")) {
    operation.memoryOperands.resize(1);
    add(*bits, "source_alignment");
  }
}

bool KernelReader::readSPIRVOp(Operation *op) {
  if (!isa_and_present<spirv::SPIRVDialect>(op->getDialect()))
    return false;
  auto [entry, isNew] = spirvOpcodes.try_emplace(op->getName());
  if (isNew)
    entry->second = getSPIRVOpcode(op->getName());
  readers::SPIRVOperation operation{entry->second.first, entry->second.second};
  if (operation.opcode == 0 || op->getNumRegions() != 0 ||
      op->getNumResults() > 1)
    return false;

  operation.type = op->getNumResults() == 0
                       ? &types.getVoid()
                       : &getType(op->getResult(0).getType());
  for (Value operand : op->getOperands())
    operation.operands.push_back(get(operand));
  if (auto length = dyn_cast<spirv::KHRCooperativeMatrixLengthOp>(op))
    operation.operands.push_back({&getType(length.getCooperativeMatrixType())});
  size_t position = getScopePosition(op);
  SmallVector<uint32_t> literals;
  if (op->getPropertiesStorageSize() != 0) {
    for (uint32_t number : getScopesAndSemantics(op))
      operation.operands.insert(operation.operands.begin() + position++,
                                {&getType(IndexType::get(op->getContext())),
                                 {builder.constant(number)}});
    literals = getLiterals(op);
    addMemoryOperands(op, operation);
  }
  operation.literals = literals;
  translator.hasRelaxedPrecision |= op->hasAttr("relaxed_precision");
  define(op->getResults(), Meaning{translator.translate(operation)});
  return true;
}

void gpu_validation::addSPIRVOps(OpTable &table) {
  constexpr bool anyType = true;
  table.add<spirv::ConstantOp>(
      [](KernelReader &reader, spirv::ConstantOp op) {
        reader.define(op, reader.getConstant(op.getValue(),
                                             reader.getType(op.getType())));
      },
      anyType);
  table.add<spirv::ReferenceOfOp>(
      [](KernelReader &reader, spirv::ReferenceOfOp op) {
        reader.define(
            op, readSpecConstant(reader,
                                 reader.facts.symbols.lookupNearestSymbolFrom(
                                     op, op.getSpecConstAttr())));
      },
      anyType);
  table.add<spirv::AddressOfOp>(readAddress, anyType);
  table.add<spirv::VariableOp>(readVariable, anyType);
  table.addPlain<spirv::SelectionOp, spirv::LoopOp,
                 spirv::SpecConstantOperationOp>(&KernelReader::readOnce,
                                                 anyType);
  table.addPlain<spirv::FunctionCallOp>(&KernelReader::readCall, anyType);
  table.addPlain<spirv::ReturnOp, spirv::ReturnValueOp>(
      [](KernelReader &reader, Operation *op) {
        reader.readReturn(op->getOperands());
      },
      anyType);
  table.addPlain<spirv::KillOp, spirv::UnreachableOp>(
      [](KernelReader &reader, Operation *) {
        reader.builder.exit(reader.builder.getBody());
      });
}
