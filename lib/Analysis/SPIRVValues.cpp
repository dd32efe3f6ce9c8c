//===- SPIRVValues.cpp - Values of the spirv dialect ----------------------===//

#include "SPIRVFacts.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/Utils/InferIntRangeCommon.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using spirv::BuiltIn;

bool gpu_validation::isSPIRVOp(Operation *op) {
  return isa_and_present<spirv::SPIRVDialect>(op->getDialect());
}

Operation *gpu_validation::getSPIRVGlobal(Operation *op,
                                          SymbolTableCollection &symbols) {
  auto address = dyn_cast_if_present<spirv::AddressOfOp>(op);
  if (!address)
    return nullptr;
  return symbols.lookupNearestSymbolFrom<spirv::GlobalVariableOp>(
      op, address.getVariableAttr());
}

std::optional<uint32_t> gpu_validation::getSPIRVBuiltIn(Operation *global) {
  // The attribute goes by either name.
  for (StringRef name : {"built_in", "builtin"})
    if (auto value = global->getAttrOfType<StringAttr>(name))
      if (std::optional<BuiltIn> builtIn = spirv::symbolizeBuiltIn(value))
        return llvm::to_underlying(*builtIn);
  return std::nullopt;
}

bool gpu_validation::isSPIRVSubgroupShape(Operation *global) {
  std::optional<uint32_t> builtIn = getSPIRVBuiltIn(global);
  return builtIn == llvm::to_underlying(BuiltIn::SubgroupSize) ||
         builtIn == llvm::to_underlying(BuiltIn::NumSubgroups);
}

static std::optional<BuiltIn> getBuiltIn(Value pointer,
                                         SymbolTableCollection &symbols) {
  Operation *global = getSPIRVGlobal(pointer.getDefiningOp(), symbols);
  std::optional<uint32_t> number =
      global ? getSPIRVBuiltIn(global) : std::nullopt;
  return number ? spirv::symbolizeBuiltIn(*number) : std::nullopt;
}

std::optional<Position>
gpu_validation::matchSPIRVPosition(Operation *op,
                                   SymbolTableCollection &symbols) {
  if (!isa<spirv::CompositeExtractOp, spirv::LoadOp>(op) ||
      !op->getResult(0).getType().isInteger())
    return std::nullopt;
  APInt axis(32, 0);
  if (auto extract = dyn_cast<spirv::CompositeExtractOp>(op)) {
    axis = cast<IntegerAttr>(extract.getIndices()[0]).getValue();
    op = extract.getComposite().getDefiningOp();
  }
  auto load = dyn_cast_if_present<spirv::LoadOp>(op);
  if (!load)
    return std::nullopt;
  Value pointer = load.getPtr();
  if (auto chain = pointer.getDefiningOp<spirv::AccessChainOp>()) {
    if (chain.getIndices().size() != 1 ||
        !matchPattern(chain.getIndices()[0], m_ConstantInt(&axis)))
      return std::nullopt;
    pointer = chain.getBasePtr();
  }
  std::optional<BuiltIn> builtIn = getBuiltIn(pointer, symbols);
  if (!builtIn || axis.uge(3))
    return std::nullopt;

  using Kind = Position::Kind;
  static constexpr std::pair<BuiltIn, Kind> kinds[] = {
      {BuiltIn::LocalInvocationId, Kind::LocalId},
      {BuiltIn::LocalInvocationIndex, Kind::LocalIndex},
      {BuiltIn::GlobalInvocationId, Kind::GlobalId},
      {BuiltIn::WorkgroupId, Kind::GroupId},
      {BuiltIn::WorkgroupSize, Kind::WorkgroupSize},
      {BuiltIn::NumWorkgroups, Kind::GroupCount},
      {BuiltIn::SubgroupSize, Kind::SubgroupSize},
      {BuiltIn::NumSubgroups, Kind::SubgroupCount},
      {BuiltIn::SubgroupLocalInvocationId, Kind::Lane}};
  for (auto [candidate, kind] : kinds)
    if (candidate == *builtIn)
      return Position{kind, static_cast<unsigned>(axis.getZExtValue())};
  return std::nullopt;
}

static IntegerValueRange inferBinary(Operation *op,
                                     const ConstantIntRanges &lhs,
                                     const ConstantIntRanges &rhs) {
  using namespace intrange;
  SmallVector<ConstantIntRanges, 2> both{lhs, rhs};
  auto with = [&](ConstantIntRanges (*infer)(ArrayRef<ConstantIntRanges>)) {
    return [&both, infer](Operation *) { return infer(both); };
  };
  auto comparing = [&](CmpPredicate predicate) {
    return [&, predicate](Operation *) -> IntegerValueRange {
      if (std::optional<bool> holds = evaluatePred(predicate, lhs, rhs))
        return ConstantIntRanges::constant(APInt(1, *holds ? 1 : 0));
      return IntegerValueRange();
    };
  };
  return llvm::TypeSwitch<Operation *, IntegerValueRange>(op)
      .Case([&](spirv::IAddOp) { return inferAdd(both); })
      .Case([&](spirv::ISubOp) { return inferSub(both); })
      .Case([&](spirv::IMulOp) { return inferMul(both); })
      .Case([&](spirv::ShiftLeftLogicalOp) { return inferShl(both); })
      .Case<spirv::UDivOp>(with(inferDivU))
      .Case<spirv::SDivOp>(with(inferDivS))
      .Case<spirv::UModOp>(with(inferRemU))
      .Case<spirv::SRemOp>(with(inferRemS))
      .Case<spirv::ShiftRightLogicalOp>(with(inferShrU))
      .Case<spirv::ShiftRightArithmeticOp>(with(inferShrS))
      .Case<spirv::BitwiseAndOp, spirv::LogicalAndOp>(with(inferAnd))
      .Case<spirv::BitwiseOrOp, spirv::LogicalOrOp>(with(inferOr))
      .Case<spirv::BitwiseXorOp>(with(inferXor))
      .Case<spirv::GLUMinOp>(with(inferMinU))
      .Case<spirv::GLUMaxOp>(with(inferMaxU))
      .Case<spirv::GLSMinOp>(with(inferMinS))
      .Case<spirv::GLSMaxOp>(with(inferMaxS))
      .Case<spirv::IEqualOp, spirv::LogicalEqualOp>(comparing(CmpPredicate::eq))
      .Case<spirv::INotEqualOp, spirv::LogicalNotEqualOp>(
          comparing(CmpPredicate::ne))
      .Case<spirv::ULessThanOp>(comparing(CmpPredicate::ult))
      .Case<spirv::ULessThanEqualOp>(comparing(CmpPredicate::ule))
      .Case<spirv::UGreaterThanOp>(comparing(CmpPredicate::ugt))
      .Case<spirv::UGreaterThanEqualOp>(comparing(CmpPredicate::uge))
      .Case<spirv::SLessThanOp>(comparing(CmpPredicate::slt))
      .Case<spirv::SLessThanEqualOp>(comparing(CmpPredicate::sle))
      .Case<spirv::SGreaterThanOp>(comparing(CmpPredicate::sgt))
      .Case<spirv::SGreaterThanEqualOp>(comparing(CmpPredicate::sge))
      .Default([](Operation *) { return IntegerValueRange(); });
}

static IntegerValueRange
readSpecConstant(spirv::ReferenceOfOp reference, SymbolTableCollection &symbols,
                 SmallVectorImpl<std::string> &defaults) {
  auto constant = symbols.lookupNearestSymbolFrom<spirv::SpecConstantOp>(
      reference, reference.getSpecConstAttr());
  auto value =
      constant ? dyn_cast<IntegerAttr>(constant.getDefaultValue()) : nullptr;
  if (!value)
    return IntegerValueRange();
  if (auto id = constant->getAttrOfType<IntegerAttr>("spec_id")) {
    std::string name = (constant.getSymName() + " (id " +
                        Twine(id.getValue().getLimitedValue()) + ")")
                           .str();
    if (!llvm::is_contained(defaults, name))
      defaults.push_back(name);
  }
  return ConstantIntRanges::constant(value.getValue());
}

IntegerValueRange gpu_validation::inferSPIRVRange(
    Operation *op, function_ref<IntegerValueRange(Value)> rangeOf,
    SymbolTableCollection &symbols, SmallVectorImpl<std::string> &defaults) {
  auto isScalar = [](Type type) { return type.isInteger(); };
  if (!isSPIRVOp(op) || op->getNumResults() != 1 ||
      !isScalar(op->getResult(0).getType()) ||
      !llvm::all_of(op->getOperandTypes(), isScalar))
    return IntegerValueRange();
  if (auto reference = dyn_cast<spirv::ReferenceOfOp>(op))
    return readSpecConstant(reference, symbols, defaults);
  if (auto wrapper = dyn_cast<spirv::SpecConstantOperationOp>(op))
    return rangeOf(wrapper.getBody().front().back().getOperand(0));

  auto operand = [&](unsigned index) {
    return rangeOf(op->getOperand(index)).getValue();
  };
  unsigned width = op->getResult(0).getType().getIntOrFloatBitWidth();
  if (isa<spirv::SelectOp>(op)) {
    if (std::optional<APInt> taken = operand(0).getConstantValue())
      return operand(taken->isZero() ? 2 : 1);
    return operand(1).rangeUnion(operand(2));
  }
  if (isa<spirv::BitcastOp>(op))
    return operand(0);
  if (isa<spirv::LogicalNotOp>(op))
    return intrange::inferXor(
        {operand(0), ConstantIntRanges::constant(APInt(1, 1))});
  if (isa<spirv::UConvertOp, spirv::SConvertOp>(op)) {
    if (op->getOperand(0).getType().getIntOrFloatBitWidth() > width)
      return intrange::truncRange(operand(0), width);
    return isa<spirv::UConvertOp>(op) ? intrange::extUIRange(operand(0), width)
                                      : intrange::extSIRange(operand(0), width);
  }
  if (op->getNumOperands() == 2 &&
      op->getOperand(0).getType().getIntOrFloatBitWidth() ==
          op->getOperand(1).getType().getIntOrFloatBitWidth())
    return inferBinary(op, operand(0), operand(1));
  return IntegerValueRange();
}

Value gpu_validation::getSPIRVLoopInit(BlockArgument argument) {
  auto loop = dyn_cast<spirv::LoopOp>(argument.getOwner()->getParentOp());
  if (!loop || argument.getOwner() != loop.getHeaderBlock())
    return {};
  return loop.getEntryBlock()->getTerminator()->getOperand(
      argument.getArgNumber());
}

bool gpu_validation::isSPIRVPerInvocation(Operation *op,
                                          SymbolTableCollection &symbols) {
  if (!isSPIRVOp(op))
    return false;
  if (auto address = dyn_cast<spirv::AddressOfOp>(op)) {
    auto storage =
        cast<spirv::PointerType>(address.getType()).getStorageClass();
    std::optional<BuiltIn> builtIn = getBuiltIn(address, symbols);
    return storage == spirv::StorageClass::Input &&
           !llvm::is_contained({BuiltIn::WorkgroupId, BuiltIn::WorkgroupSize,
                                BuiltIn::NumWorkgroups, BuiltIn::SubgroupSize,
                                BuiltIn::NumSubgroups},
                               builtIn);
  }
  if (auto kind =
          op->getAttrOfType<spirv::GroupOperationAttr>("group_operation"))
    return kind.getValue() == spirv::GroupOperation::InclusiveScan ||
           kind.getValue() == spirv::GroupOperation::ExclusiveScan;
  return isa<spirv::GroupNonUniformElectOp>(op) ||
         op->getName().getStringRef().contains("Atomic");
}

bool gpu_validation::isSPIRVPrivatePointer(Type type) {
  auto pointer = dyn_cast<spirv::PointerType>(type);
  return pointer && llvm::is_contained({spirv::StorageClass::Function,
                                        spirv::StorageClass::Private},
                                       pointer.getStorageClass());
}

bool gpu_validation::isSPIRVWorkgroupBarrier(Operation *op) {
  auto barrier = dyn_cast<spirv::ControlBarrierOp>(op);
  return barrier && barrier.getExecutionScope() == spirv::Scope::Workgroup;
}

Value gpu_validation::getSPIRVDivisor(Operation *op) {
  return isa<spirv::UDivOp, spirv::SDivOp, spirv::UModOp, spirv::SModOp,
             spirv::SRemOp>(op)
             ? op->getOperand(1)
             : Value();
}
