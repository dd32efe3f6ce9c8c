//===- KernelInputs.cpp - What a kernel starts with -----------------------===//

#include "KernelReader.h"
#include "gpu-validation/Dialect/Dialect.h"
#include "gpu-validation/Readers/MLIR/Signature.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using program::HostValue;
using program::NodeId;
using program::Position;
using program::Space;
using readers::DataType;
using readers::Scalars;

namespace {
/// One argument of a function, or a value that a launch captures.
class ArgumentReader {
public:
  ArgumentReader(KernelReader &reader, Value value, unsigned index)
      : reader(reader), builder(reader.builder), value(value), index(index) {
    auto given = getAttribute<StringAttr>(GPUValidationDialect::nameAttrName);
    name = given ? given.str() : "arg" + std::to_string(index);
  }
  void read();

private:
  template <typename Attr>
  Attr getAttribute(StringRef key) const {
    auto function = dyn_cast<FunctionOpInterface>(reader.kernel.op);
    return function ? function.getArgAttrOfType<Attr>(index, key) : nullptr;
  }
  void readBuffer(MemRefType type);
  void readPointer(spirv::PointerType type);

  KernelReader &reader;
  program::Builder &builder;
  Value value;
  unsigned index;
  std::string name;
};
} // namespace

void ArgumentReader::readBuffer(MemRefType type) {
  program::Object object{*getSpace(type), name};
  object.mayAlias = !getAttribute<UnitAttr>("llvm.noalias");
  for (const Argument &argument : reader.kernel.arguments)
    if (argument.kind == Argument::Kind::Buffer && argument.index == index)
      object.binding = {argument.set, argument.binding};
  if (object.space != Space::Buffer)
    return reader.define(value, reader.makeUntrackedView(type, object.space));

  reader.define(value, reader.allocate(std::move(object), type, {}, index));
}

void ArgumentReader::readPointer(spirv::PointerType type) {
  readers::SPIRVVariable variable{llvm::to_underlying(type.getStorageClass()),
                                  &reader.getType(type),
                                  &reader.getType(type.getPointeeType()), name};
  variable.block = name;
  if (auto abi = getAttribute<spirv::InterfaceVarABIAttr>(
          spirv::getInterfaceVarABIAttrName()))
    variable.binding = {abi.getDescriptorSet(), abi.getBinding()};
  reader.define(ValueRange(value),
                Meaning{reader.translator.declare(variable)});
}

void ArgumentReader::read() {
  reader.setPlace(value.getLoc());
  if (auto memref = dyn_cast<MemRefType>(value.getType()))
    return readBuffer(memref);
  if (auto pointer = dyn_cast<spirv::PointerType>(value.getType()))
    return readPointer(pointer);
  auto function = dyn_cast<FunctionOpInterface>(reader.kernel.op);
  if (readLLVMArgument(reader, value, name,
                       function ? function.getArgAttrDict(index) : nullptr))
    return;
  const DataType &type = reader.getType(value.getType());
  if (type.kind != DataType::Kind::Integer)
    return reader.define(
        value, readers::getOpaque(builder, type, reader.addFunction(), {}));
  HostValue scalar{HostValue::Kind::Scalar, name};
  scalar.width = type.widths.front();
  scalar.isSigned = type.isSigned;
  scalar.argument = index;
  reader.define(value,
                builder.hostValue(builder.addHostValue(std::move(scalar))));
}

static void readAttributions(KernelReader &reader,
                             ArrayRef<BlockArgument> attributions,
                             Space space) {
  auto function = dyn_cast<gpu::GPUFuncOp>(reader.kernel.op);
  for (auto [index, attribution] : llvm::enumerate(attributions)) {
    StringRef key = GPUValidationDialect::nameAttrName;
    auto given = dyn_cast_if_present<StringAttr>(
        !function ? nullptr
        : space == Space::Workgroup
            ? function.getWorkgroupAttributionAttr(index, key)
            : function.getPrivateAttributionAttr(index, key));
    std::string name =
        given ? given.str()
              : reader.getName(attribution, space == Space::Workgroup
                                                ? "workgroup"
                                                : "private");
    reader.setPlace(attribution.getLoc());
    if (auto type = dyn_cast<MemRefType>(attribution.getType()))
      reader.define(attribution,
                    reader.allocate({space, std::move(name)}, type, {}));
  }
}

/// The body of a launch starts with its ids and sizes.
static void readLaunchArguments(KernelReader &reader, gpu::LaunchOp launch) {
  auto define = [&](gpu::KernelDim3 values, Position x) {
    for (auto [axis, value] :
         llvm::enumerate(std::array{values.x, values.y, values.z}))
      reader.define(value, reader.builder.position(static_cast<Position>(
                               llvm::to_underlying(x) + axis)));
  };
  define(launch.getBlockIds(), Position::GroupX);
  define(launch.getThreadIds(), Position::LocalX);
  define(launch.getGridSize(), Position::GroupCountX);
  define(launch.getBlockSize(), Position::SizeX);
}

void KernelReader::readInputs() {
  KernelInputs inputs(kernel.op);
  if (auto launch = dyn_cast<gpu::LaunchOp>(kernel.op))
    readLaunchArguments(*this, launch);
  if (auto module =
          dyn_cast_if_present<spirv::ModuleOp>(kernel.op->getParentOp())) {
    translator.usesVulkanMemoryModel =
        module.getMemoryModel() == spirv::MemoryModel::Vulkan;
    // Their first values must be written before anything can read them.
    for (Operation *global : facts.getInitializedGlobals(module))
      getGlobal(global);
  }
  for (Value constant : inputs.constants)
    readOp(constant.getDefiningOp());
  for (Operation *allocation : inputs.allocations)
    readOp(allocation);
  for (auto [index, argument] : llvm::enumerate(inputs.arguments))
    ArgumentReader(*this, argument, index).read();
  readAttributions(*this, inputs.workgroup, Space::Workgroup);
  readAttributions(*this, inputs.privates, Space::Private);
}
