//===- LLVMValues.cpp - Arithmetic and aggregates of the LLVM dialect -----===//

#include "Chips.h"
#include "gpu-validation/Readers/MLIR/Layout.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/BuiltinOps.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using program::FloatFunction;
using program::NodeId;
using program::Opcode;
using readers::Comparison;
using readers::DataType;
using readers::Scalars;

static void readLLVMComparison(KernelReader &reader, LLVM::ICmpOp op) {
  program::Builder &builder = reader.builder;
  StringRef name = stringifyEnum(op.getPredicate());
  Comparison comparison = llvm::StringSwitch<Comparison>(name.take_back(2))
                              .Case("eq", Comparison::Equal)
                              .Case("ne", Comparison::NotEqual)
                              .Case("lt", Comparison::Less)
                              .Case("le", Comparison::LessOrEqual)
                              .Case("gt", Comparison::Greater)
                              .Default(Comparison::GreaterOrEqual);
  auto compare = [&](NodeId left, NodeId right, bool isSigned) {
    return readers::compare(builder, comparison, left, right, isSigned);
  };
  bool isSigned = name.starts_with("s");
  if (!isa<LLVM::LLVMPointerType>(op.getLhs().getType()))
    return reader.mapElements(
        op, [&](const Scalars &in) { return compare(in[0], in[1], isSigned); });

  // Two pointers into one object compare as their offsets do.
  Scalars left = reader.getScalars(op.getLhs());
  Scalars right = reader.getScalars(op.getRhs());
  NodeId tag = left[Pointers::Tag];
  NodeId isOneObject = builder.binary(
      Opcode::And, builder.binary(Opcode::Equal, tag, right[Pointers::Tag]),
      readers::isNonZero(builder, tag));
  reader.define(op, builder.select(
                        isOneObject,
                        compare(left[Pointers::Offset], right[Pointers::Offset],
                                /*isSigned=*/true),
                        compare(reader.pointers.getAddress(left),
                                reader.pointers.getAddress(right), isSigned)));
}

static void readLLVMBitcast(KernelReader &reader, LLVM::BitcastOp op) {
  Scalars scalars = reader.getScalars(op.getArg());
  if (!reader.pointers.holdsPointers(op.getType()))
    scalars = readers::repack(reader.builder, scalars,
                              reader.getType(op.getType()).widths.front());
  reader.define(op, std::move(scalars));
}

/// A scalar is what an optimizer leaves of a variable that was never written.
/// Any other value is the start from which its parts are set.
static void readLLVMUndefined(KernelReader &reader, Operation *op) {
  Value result = op->getResult(0);
  const DataType &type = reader.getType(result.getType());
  reader.define(result, result.getType().isIntOrFloat()
                            ? readers::getUnwritten(reader.builder, type)
                            : readers::getUndefined(reader.builder, type));
}

/// The type of the attribute may differ from that of the result.
static void readLLVMConstant(KernelReader &reader, LLVM::ConstantOp op) {
  const DataType &type = reader.getType(op.getType());
  auto integer = dyn_cast<IntegerAttr>(op.getValue());
  if (!integer || type.kind != DataType::Kind::Integer)
    return reader.define(op, reader.getConstant(op.getValue(), type));
  unsigned width = type.widths.front();
  APInt bits = integer.getType().isUnsignedInteger()
                   ? integer.getValue().zextOrTrunc(width)
                   : integer.getValue().sextOrTrunc(width);
  reader.define(op, reader.builder.constant(bits.getZExtValue(), width));
}

/// Where the scalars of the part at `position` start.
static size_t findPart(const DataType *type, ArrayRef<int64_t> position) {
  size_t first = 0;
  for (int64_t index : position) {
    first += type->getFirstScalar(index);
    type = type->getPart(index);
  }
  return first;
}

static void readExtractValue(KernelReader &reader, LLVM::ExtractValueOp op) {
  const Meaning &whole = reader.get(op.getContainer());
  reader.define(
      op, Scalars(ArrayRef(whole.scalars)
                      .slice(findPart(whole.type, op.getPosition()),
                             reader.getType(op.getType()).widths.size())));
}

static void readInsertValue(KernelReader &reader, LLVM::InsertValueOp op) {
  Scalars whole = reader.getScalars(op.getContainer());
  llvm::copy(reader.getScalars(op.getValue()),
             whole.begin() +
                 findPart(&reader.getType(op.getType()), op.getPosition()));
  reader.define(op, std::move(whole));
}

static NodeId getElementIndex(KernelReader &reader, Value index, size_t count) {
  NodeId value = reader.getScalar(index);
  reader.builder.checkIndex({value, reader.builder.constant(count)});
  return value;
}

static void readExtractElement(KernelReader &reader,
                               LLVM::ExtractElementOp op) {
  Scalars elements = reader.getScalars(op.getVector());
  reader.define(op, readers::pick(reader.builder, elements,
                                  getElementIndex(reader, op.getPosition(),
                                                  elements.size())));
}

static void readInsertElement(KernelReader &reader, LLVM::InsertElementOp op) {
  program::Builder &builder = reader.builder;
  Scalars elements = reader.getScalars(op.getVector());
  NodeId index = getElementIndex(reader, op.getPosition(), elements.size());
  for (auto [position, element] : llvm::enumerate(elements))
    element = builder.select(
        readers::combineWith(builder, Opcode::Equal, index, position),
        reader.getScalar(op.getValue()), element);
  reader.define(op, std::move(elements));
}

static void readShuffleVector(KernelReader &reader, LLVM::ShuffleVectorOp op) {
  Scalars both = reader.getInputs(op->getOperands()), chosen;
  for (uint32_t index : op.getMask())
    chosen.push_back(
        index < both.size()
            ? both[index]
            : reader.builder.undefined(reader.builder.getWidth(both.front())));
  reader.define(op, std::move(chosen));
}

static bool isDescriptor(Type type) {
  auto record = dyn_cast<LLVM::LLVMStructType>(type);
  ArrayRef<Type> fields = record ? record.getBody() : ArrayRef<Type>();
  return fields.size() >= 3 && isa<LLVM::LLVMPointerType>(fields[0]) &&
         fields[1] == fields[0] && fields[2].isInteger();
}

/// The descriptor that a memref is lowered to: two pointers, the offset, the
/// sizes and the strides.
static Scalars describeMemRef(KernelReader &reader, const MemRefView &view,
                              Type type) {
  program::Builder &builder = reader.builder;
  if (!view.object || view.windowBytes != program::noNode)
    return {};
  Pointers::Place start{reader.pointers.pointAt(*view.object)};
  start.address.path.append(view.prefix);
  start.base[Pointers::Offset] = reader.pointers.getOffset(start);
  Scalars fields = start.base, numbers{view.getOffset(builder)};
  fields.append(start.base);
  for (const MemRefView::Dimension &dimension : view.dimensions)
    numbers.push_back(dimension.size);
  for (size_t dimension : llvm::seq(view.dimensions.size()))
    numbers.push_back(view.getStride(builder, dimension));
  for (NodeId number : numbers)
    fields.push_back(builder.resize(number, reader.getType(type).widths.back(),
                                    /*isSigned=*/true));
  return fields;
}

/// The memref that such a descriptor stands for, if its object is known.
static std::optional<MemRefView>
readDescriptor(KernelReader &reader, ArrayRef<NodeId> fields, MemRefType type) {
  constexpr size_t pointerScalars = Pointers::Offset + 1;
  program::Builder &builder = reader.builder;
  size_t rank = type.getRank();
  if (fields.size() != (2 * pointerScalars) + 1 + (2 * rank))
    return std::nullopt;
  ArrayRef<NodeId> pointer = fields.slice(pointerScalars, pointerScalars);
  uint64_t tag = builder.getLiteral(pointer[Pointers::Tag]).value_or(0);
  if (tag == 0)
    return std::nullopt;
  auto getNumber = [&](size_t index) {
    return builder.add(Opcode::Truncate, indexBits,
                       fields[(2 * pointerScalars) + index], 0,
                       /*isIndex=*/true);
  };
  MemRefView view{tag - 1, builder.getObject(tag - 1).space,
                  getElementBytes(type)};
  view.prefix.push_back(
      {pointer[Pointers::Offset], program::noNode, builder.constant(1)});
  Scalars sizes;
  for (auto [axis, size] : llvm::enumerate(type.getShape()))
    sizes.push_back(ShapedType::isStatic(size) ? builder.indexConstant(size)
                                               : getNumber(1 + axis));
  layOut(builder, view, type, sizes,
         [&](program::HostValue::Measure measure, unsigned axis) {
           return getNumber(measure == program::HostValue::Measure::Offset
                                ? 0
                                : 1 + rank + axis);
         });
  return view;
}

/// Such casts stand between the parts of a kernel that is half lowered.
static void readConversion(KernelReader &reader,
                           UnrealizedConversionCastOp op) {
  if (op->getNumOperands() != 1 || op->getNumResults() != 1 ||
      !reader.isFollowed(op))
    return reader.readOtherOp(op);
  Value from = op.getOperand(0), to = op.getResult(0);
  if ((from.getType().isIndex() && to.getType().isInteger()) ||
      (from.getType().isInteger() && to.getType().isIndex()))
    return readResizeOp(reader, op, /*isSigned=*/true);
  if (hasWholeBytes(from) && isDescriptor(to.getType())) {
    reader.expose(from);
    return reader.define(
        to, describeMemRef(reader, reader.getView(from), to.getType()));
  }
  if (isDescriptor(from.getType()) && hasWholeBytes(to))
    if (std::optional<MemRefView> view = readDescriptor(
            reader, reader.getScalars(from), cast<MemRefType>(to.getType())))
      return reader.define(to, std::move(*view));
  reader.readOtherOp(op);
}

static void readLLVMFloatOp(KernelReader &reader, Operation *op,
                            FloatFunction function) {
  using Flags = LLVM::FastmathFlags;
  auto fast = dyn_cast<LLVM::FastmathFlagsInterface>(op);
  readFloatOp(
      reader, op, function,
      !fast || !fast.getFastmathAttr() ||
          !bitEnumContainsAny(fast.getFastmathAttr().getValue(),
                              Flags::reassoc | Flags::arcp | Flags::afn));
}

static void addLLVMFloats(OpTable &table) {
  auto as = [](FloatFunction function) {
    return readWith(readLLVMFloatOp, function);
  };
  table.addPlain<LLVM::FAddOp>(as(FloatFunction::Add));
  table.addPlain<LLVM::FSubOp>(as(FloatFunction::Sub));
  table.addPlain<LLVM::FMulOp>(as(FloatFunction::Mul));
  table.addPlain<LLVM::FDivOp>(as(FloatFunction::Div));
  table.addPlain<LLVM::FMAOp>(as(FloatFunction::MulAdd));
  table.addPlain<LLVM::FNegOp>(as(FloatFunction::Negate));
  table.addPlain<LLVM::FAbsOp>(as(FloatFunction::Abs));
  table.addPlain<LLVM::MinNumOp>(as(FloatFunction::Min));
  table.addPlain<LLVM::MaxNumOp>(as(FloatFunction::Max));
  table.addPlain<LLVM::MinimumOp>(as(FloatFunction::Minimum));
  table.addPlain<LLVM::MaximumOp>(as(FloatFunction::Maximum));
  table.addPlain<LLVM::FFloorOp>(as(FloatFunction::Floor));
  table.addPlain<LLVM::FCeilOp>(as(FloatFunction::Ceil));
  table.addPlain<LLVM::FTruncOp>(as(FloatFunction::Truncate));
  table.addPlain<LLVM::RoundOp, LLVM::RoundEvenOp>(as(FloatFunction::Round));
  table.addPlain<LLVM::FPExtOp, LLVM::FPTruncOp>(as(FloatFunction::Convert));
  table.addPlain<LLVM::SIToFPOp>(as(FloatFunction::FromSigned));
  table.addPlain<LLVM::UIToFPOp>(as(FloatFunction::FromUnsigned));
  table.addPlain<LLVM::FPToSIOp>(as(FloatFunction::ToSigned));
  table.addPlain<LLVM::FPToUIOp>(as(FloatFunction::ToUnsigned));
  table.add<LLVM::FCmpOp>([](KernelReader &reader, LLVM::FCmpOp op) {
    if (auto function = getFloatComparison(stringifyEnum(op.getPredicate())))
      readFloatOp(reader, op, *function, /*isExact=*/true);
    else
      reader.readOtherOp(op);
  });
}

static void addLLVMIntegers(OpTable &table) {
  constexpr bool withSign = true;
  auto as = [](Opcode opcode) { return readWith(readBinaryOp, opcode); };
  table.addPlain<LLVM::AddOp>(as(Opcode::Add));
  table.addPlain<LLVM::SubOp>(as(Opcode::Sub));
  table.addPlain<LLVM::MulOp>(as(Opcode::Mul));
  table.addPlain<LLVM::UDivOp>(as(Opcode::DivU));
  table.addPlain<LLVM::SDivOp>(as(Opcode::DivS));
  table.addPlain<LLVM::URemOp>(as(Opcode::RemU));
  table.addPlain<LLVM::SRemOp>(as(Opcode::RemS));
  table.addPlain<LLVM::AndOp>(as(Opcode::And));
  table.addPlain<LLVM::XOrOp>(as(Opcode::Xor));
  table.addPlain<LLVM::ShlOp>(as(Opcode::Shl));
  table.addPlain<LLVM::LShrOp>(as(Opcode::ShrU));
  table.addPlain<LLVM::AShrOp>(as(Opcode::ShrS));
  table.addPlain<LLVM::UMinOp>(as(Opcode::MinU));
  table.addPlain<LLVM::SMinOp>(as(Opcode::MinS));
  table.addPlain<LLVM::UMaxOp>(as(Opcode::MaxU));
  table.addPlain<LLVM::SMaxOp>(as(Opcode::MaxS));
  // An optimizer writes a sum so if it has shown that nothing is carried.
  table.add<LLVM::OrOp>([](KernelReader &reader, LLVM::OrOp op) {
    readBinaryOp(reader, op, op.getIsDisjoint() ? Opcode::Add : Opcode::Or);
  });
  table.addPlain<LLVM::CtPopOp>(readWith(readUnaryOp, Opcode::CountOnes));
  table.addPlain<LLVM::CountLeadingZerosOp>(
      readWith(readUnaryOp, Opcode::CountLeadingZeros));
  table.addPlain<LLVM::CountTrailingZerosOp>(
      readWith(readUnaryOp, Opcode::CountTrailingZeros));
  table.addPlain<LLVM::BitReverseOp>(
      readWith(readUnaryOp, Opcode::ReverseBits));
  table.addPlain<LLVM::AbsOp>([](KernelReader &reader, Operation *op) {
    reader.mapElements(op, [&](const Scalars &in) {
      return readers::absolute(reader.builder, in[0]);
    });
  });
  table.addPlain<LLVM::USubSat>([](KernelReader &reader, Operation *op) {
    program::Builder &builder = reader.builder;
    reader.mapElements(op, [&](const Scalars &in) {
      return builder.binary(Opcode::Sub,
                            builder.binary(Opcode::MaxU, in[0], in[1]), in[1]);
    });
  });
  table.addPlain<LLVM::ZExtOp, LLVM::TruncOp>(
      readWith(readResizeOp, !withSign));
  table.addPlain<LLVM::SExtOp>(readWith(readResizeOp, withSign));
  table.add<LLVM::ICmpOp>(readLLVMComparison);
}

void gpu_validation::addLLVMValues(OpTable &table) {
  constexpr bool anyType = true;
  addLLVMFloats(table);
  addLLVMIntegers(table);
  table.add<LLVM::ConstantOp>(readLLVMConstant);
  table.addPlain<LLVM::UndefOp, LLVM::PoisonOp>(readLLVMUndefined);
  table.add<LLVM::ZeroOp>([](KernelReader &reader, LLVM::ZeroOp op) {
    reader.define(
        op, readers::getZeros(reader.builder, reader.getType(op.getType())));
  });
  table.addPlain<LLVM::SelectOp>(readSelectOp);
  table.add<LLVM::BitcastOp>(readLLVMBitcast);
  table.addPlain<LLVM::FreezeOp, LLVM::ExpectOp, LLVM::ExpectWithProbabilityOp,
                 LLVM::SSACopyOp>([](KernelReader &reader, Operation *op) {
    reader.define(op->getResult(0), reader.getScalars(op->getOperand(0)));
  });
  table.add<LLVM::ExtractValueOp>(readExtractValue);
  table.add<LLVM::InsertValueOp>(readInsertValue);
  table.add<LLVM::ExtractElementOp>(readExtractElement);
  table.add<LLVM::InsertElementOp>(readInsertElement);
  table.add<LLVM::ShuffleVectorOp>(readShuffleVector);
  table.add<UnrealizedConversionCastOp>(readConversion, anyType);
  table.addPlain<LLVM::CallOp>(&KernelReader::readCall, anyType);
  table.addPlain<LLVM::CallIntrinsicOp>(
      [](KernelReader &reader, Operation *op) {
        if (!readLibraryCall(reader, op))
          reader.skipOp(op);
      },
      anyType);
  table.addPlain<LLVM::Trap, LLVM::UBSanTrap>(
      [](KernelReader &reader, Operation *) {
        reader.builder.exit(reader.builder.getBody());
      });
}
