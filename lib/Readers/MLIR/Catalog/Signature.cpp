//===- Signature.cpp - What entry points and helpers take -----------------===//

#include "gpu-validation/Readers/MLIR/Signature.h"
#include "Extents.h"
#include "Readers/MLIR/FunctionSummary.h"
#include "Readers/MLIR/SPIRVLimits.h"
#include "Types.h"
#include "gpu-validation/Readers/MLIR/Layout.h"
#include "gpu-validation/Vulkan/Features.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::gpu_validation;

static Refusal refuseBuffer(BaseMemRefType type) {
  if (Refusal refusal = refuseMemRefType(type))
    return refusal;
  if (getMemorySpace(type) != MemorySpace::Default)
    return "a host can supply only global memory, which " + quote(type) +
           " is not; make it an attribution or allocate it in the kernel";
  if (Refusal refusal = refuseWholeElement(type.getElementType()))
    return refusal;
  auto memref = cast<MemRefType>(type);
  if (memref.getLayout().isIdentity())
    return std::nullopt;
  auto [strides, offset] = memref.getStridesAndOffset();
  strides.push_back(offset);
  llvm::erase_if(strides, ShapedType::isDynamic);
  if (llvm::all_of(strides, llvm::isUInt<indexBits>))
    return std::nullopt;
  return "the constant offset and strides of " + quote(type) +
         " are not all from 0 to 2^32; pass the whole buffer and "
         "take the view in the kernel";
}

static Refusal refuseArgument(Type type) {
  if (auto memref = dyn_cast<BaseMemRefType>(type))
    return refuseBuffer(memref);
  if (isa<VectorType>(type) &&
      (!isNativeVector(type) || getScalarBits(type) == 1))
    return quote(type) + " is not a vector of 2 to 4 numbers; pass a memref";
  return refuseValueType(type);
}

static void addStorageNeeds(Type element, bool pushed, Location location,
                            Needs &needs) {
  addWideTypeNeeds(element, location, needs);
  unsigned bits = getScalarBits(element);
  if (bits > 16)
    return;
  // A boolean takes a byte.
  vulkan::FeatureRequirement requirement = vulkan::forNarrowStorage(
      pushed ? vulkan::Storage::PushConstants : vulkan::Storage::StorageBuffer,
      bits == 16 ? 16 : 8);
  requirement.purpose =
      quote(element) + (pushed ? " in a push constant" : " in a buffer");
  needs.require(requirement, location);
}

/// The least range that a host must bind for `type`.
static Quantity getBufferBytes(MemRefType type) {
  Quantity stride = Quantity::known(getStrideBytes(type.getElementType()));
  return stride * Quantity::known(getSpan(type).value_or(0));
}

namespace {
/// Gives each argument of a kernel its binding or its push-constant offset.
class Binder {
public:
  Binder(Kernel &kernel, ScalarArguments scalars)
      : kernel(kernel),
        pushesScalars(scalars == ScalarArguments::PushConstants) {}

  void addArgument(unsigned index, Value value);
  /// Adds an extent, an offset or a stride of `buffer`. It must follow all
  /// calls of `addArgument`.
  void addPart(Argument::Kind kind, const Argument &buffer,
               unsigned dimension = 0);
  void fail(Location location, const Twine &message) {
    kernel.needs.faults.push_back(
        makeFinding(Rule::EntrySignature, location, message));
  }

private:
  template <typename Attr>
  Attr getAttribute(unsigned index, StringRef name) const {
    auto function = dyn_cast<FunctionOpInterface>(kernel.op);
    return function ? function.getArgAttrOfType<Attr>(index, name) : nullptr;
  }
  void failArgument(const Argument &argument, const Twine &reason) {
    fail(argument.location, "argument " + Twine(argument.index) + " of '" +
                                kernel.name + "' cannot be bound: " + reason);
  }
  void bind(const Argument &argument, StringAttr name);
  void push(Argument argument);

  Kernel &kernel;
  bool pushesScalars;
  /// The argument at each set and binding.
  llvm::SmallDenseMap<std::pair<uint64_t, uint64_t>, unsigned, 8> owners;
  uint32_t nextBinding = 0;
  uint32_t pushedBytes = 0;
};
} // namespace

void Binder::bind(const Argument &argument, StringAttr name) {
  auto [owner, isNew] =
      owners.try_emplace({argument.set, argument.binding}, argument.index);
  if (!isNew)
    return failArgument(argument,
                        "argument " + Twine(owner->second) +
                            " has the same set and binding; give each its own");
  if (argument.set == 0)
    nextBinding = std::max(nextBinding, argument.binding + 1);

  auto type = dyn_cast<MemRefType>(argument.type);
  if (!type)
    type = MemRefType::get({}, getHostType(argument.type));
  addStorageNeeds(type.getElementType(), /*pushed=*/false, argument.location,
                  kernel.needs);
  kernel.needs.bindings.push_back({Binding::Kind::StorageBuffer,
                                   argument.location, argument.set,
                                   argument.binding, name ? name.str() : "",
                                   Quantity::known(1), getBufferBytes(type)});
  kernel.arguments.push_back(argument);
}

void Binder::push(Argument argument) {
  Type type = getHostType(argument.type);
  addStorageNeeds(type, /*pushed=*/true, argument.location, kernel.needs);
  int64_t bytes = getStrideBytes(type);
  argument.offset = llvm::alignTo(pushedBytes, bytes);
  pushedBytes = *argument.offset + bytes;
  // A push-constant range is a multiple of four bytes.
  kernel.needs.pushConstants = {
      {argument.location, Quantity::known(llvm::alignTo(pushedBytes, 4))}};
  kernel.arguments.push_back(argument);
}

void Binder::addArgument(unsigned index, Value value) {
  bool isBuffer = isa<BaseMemRefType>(value.getType());
  Argument argument{isBuffer ? Argument::Kind::Buffer : Argument::Kind::Scalar,
                    index, value.getType(), value.getLoc()};
  if (isBuffer)
    argument.elementBytes =
        getStrideBytes(cast<BaseMemRefType>(value.getType()).getElementType());
  if (Refusal refusal = refuseArgument(value.getType()))
    return failArgument(argument, *refusal);

  auto abi = getAttribute<spirv::InterfaceVarABIAttr>(
      index, spirv::getInterfaceVarABIAttrName());
  std::optional<spirv::StorageClass> storage =
      abi ? abi.getStorageClass() : std::nullopt;
  if (!isBuffer &&
      (pushesScalars || storage == spirv::StorageClass::PushConstant))
    return push(argument);
  if (storage && storage != spirv::StorageClass::StorageBuffer)
    return failArgument(argument, "its storage class is not supported; use "
                                  "StorageBuffer or PushConstant");
  argument.set = abi ? abi.getDescriptorSet() : 0;
  argument.binding = abi ? abi.getBinding() : index;
  bind(argument, getAttribute<StringAttr>(index, "gpu_validation.name"));
}

void Binder::addPart(Argument::Kind kind, const Argument &buffer,
                     unsigned dimension) {
  Argument part{kind, buffer.index, IndexType::get(buffer.type.getContext()),
                buffer.location, dimension};
  if (pushesScalars)
    return push(part);
  part.binding = nextBinding;
  bind(part, nullptr);
}

/// Adds the offset and the strides that the layout of `buffer` leaves open.
static void addLayout(const Argument &buffer, MemRefType type, Binder &binder) {
  if (type.getLayout().isIdentity())
    return;
  auto [strides, offset] = type.getStridesAndOffset();
  if (ShapedType::isDynamic(offset))
    binder.addPart(Argument::Kind::Offset, buffer);
  for (auto [dimension, stride] : llvm::enumerate(strides))
    if (ShapedType::isDynamic(stride))
      binder.addPart(Argument::Kind::Stride, buffer, dimension);
}

static void addAttributions(const KernelInputs &inputs, Kernel &kernel,
                            Binder &binder) {
  auto add = [&](BlockArgument attribution, MemorySpace space) {
    auto type = cast<MemRefType>(attribution.getType());
    // The clause that declares an attribution settles its space.
    if (space == MemorySpace::Workgroup)
      type =
          MemRefType::Builder(type).setMemorySpace(gpu::AddressSpaceAttr::get(
              type.getContext(), gpu::AddressSpace::Workgroup));
    else
      type = MemRefType::Builder(type).setMemorySpace(nullptr);
    if (Refusal refusal = refuseAllocation(type))
      binder.fail(attribution.getLoc(),
                  "an attribution of '" + kernel.name +
                      "' cannot be compiled: " + *refusal);
    addAllocationNeeds(attribution, space == MemorySpace::Workgroup,
                       attribution.getAsOpaquePointer(), kernel.needs);
    if (space == MemorySpace::Private)
      addPrivateArray(attribution, kernel.needs, getFunctionName(kernel.op));
  };
  for (BlockArgument attribution : inputs.workgroup)
    add(attribution, MemorySpace::Workgroup);
  for (BlockArgument attribution : inputs.privates)
    add(attribution, MemorySpace::Private);
}

/// A launch takes the constants that it captures with it.
static void addConstants(ArrayRef<Value> constants, Kernel &kernel,
                         Binder &binder) {
  for (Value constant : constants) {
    Refusal refusal = refuseValueType(constant.getType());
    APInt value;
    if (constant.getType().isIndex() &&
        matchPattern(constant, m_ConstantInt(&value)))
      refusal = refuseIndex(value);
    if (auto dense =
            dyn_cast_if_present<DenseElementsAttr>(getPlainConstant(constant));
        dense && !refusal)
      refusal = refuseIndices(dense);
    if (refusal)
      binder.fail(constant.getLoc(),
                  "'" + kernel.name +
                      "' cannot capture this constant: " + *refusal);
    addArithmeticNeeds(constant.getType(), constant.getLoc(), kernel.needs);
  }
}

void gpu_validation::addSignature(Kernel &kernel, ScalarArguments scalars,
                                  SymbolTableCollection &symbols) {
  KernelInputs inputs(kernel.op);
  Binder binder(kernel, scalars);
  if (auto function = dyn_cast<FunctionOpInterface>(kernel.op);
      function && !function.getResultTypes().empty())
    binder.fail(kernel.location, "entry point '" + kernel.name +
                                     "' has results; store them in a buffer");
  if (auto launch = dyn_cast<gpu::LaunchOp>(kernel.op);
      launch && launch.hasClusterSize())
    binder.fail(
        kernel.location,
        "Vulkan has no clusters of workgroups; drop the 'clusters' clause");

  for (auto [index, value] : llvm::enumerate(inputs.arguments))
    binder.addArgument(index, value);
  for (size_t position : llvm::seq(kernel.arguments.size())) {
    Argument argument = kernel.arguments[position];
    auto type = dyn_cast<MemRefType>(argument.type);
    for (unsigned dimension = 0; type && dimension < type.getRank();
         ++dimension)
      if (type.isDynamicDim(dimension) &&
          needsExtent(inputs.arguments[argument.index], dimension,
                      kernel.op->getRegion(0), symbols))
        binder.addPart(Argument::Kind::Extent, argument, dimension);
    if (type)
      addLayout(argument, type, binder);
  }
  addAttributions(inputs, kernel, binder);
  addConstants(inputs.constants, kernel, binder);
}

void gpu_validation::addHelperSignature(Operation *op, Needs &needs) {
  auto function = cast<FunctionOpInterface>(op);
  auto fail = [&](const Twine &reason) {
    needs.faults.push_back(makeFinding(Rule::HelperFunction, op->getLoc(),
                                       "function '" + function.getName() +
                                           "' cannot be compiled: " + reason));
  };
  auto add = [&](Type type, const Refusal &refusal) {
    if (refusal)
      fail(*refusal);
    addArithmeticNeeds(type, op->getLoc(), needs);
  };

  size_t parameters = 0;
  for (Type type : function.getArgumentTypes()) {
    auto memref = dyn_cast<BaseMemRefType>(type);
    add(type, memref ? refuseMemRefType(memref)
                     : refuseValueType(type, /*opaque=*/true));
    // A memref is passed as its offset, sizes and strides.
    parameters += memref && memref.hasRank() ? 1 + 2 * memref.getRank() : 1;
  }
  for (Type type : function.getResultTypes())
    add(type, refuseValueType(type, /*opaque=*/true));
  if (parameters > maxParameters)
    fail("it needs " + Twine(parameters) + " parameters, but SPIR-V allows " +
         Twine(maxParameters) + "; pass fewer values");
  // Several results travel as a struct.
  if (function.getNumResults() > maxMembers)
    fail("it has " + Twine(function.getNumResults()) +
         " results, but SPIR-V allows " + Twine(maxMembers) +
         "; store them in memory");
}
