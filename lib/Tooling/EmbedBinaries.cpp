//===- EmbedBinaries.cpp - Binaries in the place of kernels ---------------===//

#include "TargetEnv.h"
#include "gpu-validation/Dialect/Dialect.h"
#include "gpu-validation/Readers/MLIR/Layout.h"
#include "gpu-validation/Readers/MLIR/Signature.h"
#include "gpu-validation/Tooling/Compiler.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::gpu_validation;

/// The scalar arguments that the binary of `kernel` reads from buffers.
static auto getBoundScalars(const Kernel &kernel) {
  return llvm::make_filter_range(
      kernel.arguments, [](const Argument &argument) {
        return argument.kind == Argument::Kind::Scalar && !argument.offset;
      });
}

static MemRefType getBufferType(const Argument &scalar) {
  return MemRefType::get({1}, getHostType(scalar.type));
}

/// Has `launch` pass each scalar in the buffer that the binary reads it from.
static void passScalarsInBuffers(gpu::LaunchFuncOp launch,
                                 const Kernel &kernel) {
  Location location = launch.getLoc();
  for (const Argument &scalar : getBoundScalars(kernel)) {
    if (scalar.index >= launch.getNumKernelOperands() ||
        launch.getKernelOperand(scalar.index).getType() != scalar.type)
      continue;
    OpBuilder builder(launch);
    OpOperand &operand = launch.getKernelOperandsMutable()[scalar.index];
    MemRefType type = getBufferType(scalar);
    Value value = operand.get();
    if (getElementTypeOrSelf(value).isIndex())
      value = arith::IndexCastOp::create(builder, location,
                                         type.getElementType(), value);
    else if (value.getType() != type.getElementType())
      value = arith::ExtUIOp::create(builder, location, type.getElementType(),
                                     value);
    // An asynchronous launch may run on, so its buffer lasts for the function.
    bool isAsync = launch.getAsyncToken() != nullptr;
    Value buffer =
        isAsync ? memref::AllocaOp::create(builder, location, type).getResult()
                : memref::AllocOp::create(builder, location, type).getResult();
    Value zero = arith::ConstantIndexOp::create(builder, location, 0);
    memref::StoreOp::create(builder, location, value, buffer, zero);
    operand.set(buffer);
    builder.setInsertionPointAfter(launch);
    if (!isAsync)
      memref::DeallocOp::create(builder, location, buffer);
  }
}

static gpu::KernelMetadataAttr
describeKernel(const CompileJob &job, const Binary &binary, Builder &builder) {
  SmallVector<Value> arguments = KernelInputs(job.kernel->op).arguments;
  SmallVector<Type> types(ValueRange(arguments).getTypes());
  for (const Argument &scalar : getBoundScalars(*job.kernel))
    types[scalar.index] = getBufferType(scalar);
  return gpu::KernelMetadataAttr::get(
      builder.getStringAttr(getEntryPointName(*job.kernel)),
      builder.getFunctionType(types, {}), nullptr,
      builder.getDictionaryAttr(builder.getNamedAttr(
          "gpu_validation.manifest",
          builder.getStringAttr(getManifestEntry(job, binary)))));
}

/// The op belongs to no block yet.
static gpu::BinaryOp createBinary(const Binary &binary, StringRef name) {
  const CompileJob &first = binary.jobs.front();
  OpBuilder builder(first.kernel->op->getContext());
  // The table takes each name once, and a shader may serve several stages.
  llvm::MapVector<StringAttr, gpu::KernelMetadataAttr> entries;
  for (const CompileJob &job : binary.jobs) {
    gpu::KernelMetadataAttr entry = describeKernel(job, binary, builder);
    entries.insert({entry.getName(), entry});
  }
  Attribute object = gpu::ObjectAttr::get(
      makeTargetEnv(binary.declarations, *first.device),
      gpu::CompilationTarget::Binary, builder.getStringAttr(binary.getBytes()),
      nullptr,
      gpu::KernelTableAttr::get(
          builder.getContext(),
          llvm::to_vector(llvm::make_second_range(entries))));
  return gpu::BinaryOp::create(builder, first.kernel->location, name,
                               /*offloadingHandler=*/nullptr, ArrayRef(object));
}

/// How `user` names the entry point `name` of `binary`.
static SymbolRefAttr getPath(Operation *user, gpu::BinaryOp binary,
                             StringRef name) {
  SmallVector<FlatSymbolRefAttr> path{
      FlatSymbolRefAttr::get(binary.getContext(), name)};
  for (Operation *op = binary; !op->isAncestor(user); op = op->getParentOp())
    path.insert(path.begin(), FlatSymbolRefAttr::get(op));
  return SymbolRefAttr::get(path.front().getAttr(),
                            ArrayRef(path).drop_front());
}

/// Adds to `allocations` the ops that allocated the workgroup memory of
/// `launch` outside it.
static gpu::LaunchFuncOp replaceLaunch(gpu::LaunchOp launch,
                                       SymbolRefAttr kernel,
                                       SetVector<Operation *> &allocations) {
  KernelInputs inputs(launch);
  allocations.insert_range(inputs.allocations);
  OpBuilder builder(launch);
  Value token = launch.getAsyncToken();
  auto call = gpu::LaunchFuncOp::create(
      builder, launch.getLoc(), kernel, launch.getGridSizeOperandValues(),
      launch.getBlockSizeOperandValues(), launch.getDynamicSharedMemorySize(),
      inputs.arguments, token ? token.getType() : Type(),
      launch.getAsyncDependencies());
  launch->replaceAllUsesWith(call);
  launch.erase();
  return call;
}

/// Returns the op that holds `kernel` and that its binary stands for.
static Operation *getCompiledOp(const Kernel &kernel) {
  auto module = kernel.op->getParentOfType<spirv::ModuleOp>();
  return module ? module : kernel.op;
}

/// Erases the compiled functions, and each `gpu.module` that has no other
/// kernel. A function that the host also calls stays, but is no longer a
/// kernel.
static void eraseKernels(ModuleOp root, const Kernels &kernels,
                         ArrayRef<Binary> binaries) {
  SetVector<Operation *> compiled;
  for (const Binary &binary : binaries)
    compiled.insert(getCompiledOp(*binary.jobs.front().kernel));
  DenseSet<Operation *> keptModules;
  for (const Kernel &kernel : kernels.getKernels())
    if (!compiled.contains(getCompiledOp(kernel)))
      keptModules.insert(kernel.op->getParentOfType<gpu::GPUModuleOp>());

  SymbolTableCollection tables;
  DenseSet<Operation *> called;
  root.walk([&](CallOpInterface call) {
    called.insert(call.resolveCallableInTable(&tables));
  });
  SetVector<Operation *> erased;
  for (Operation *op : compiled) {
    auto module = op->getParentOfType<gpu::GPUModuleOp>();
    if (isa<gpu::LaunchOp>(op))
      continue;
    if (module && !keptModules.contains(module))
      erased.insert(module);
    else if (!called.contains(op))
      erased.insert(op);
    else
      for (StringRef mark : {gpu::GPUDialect::getKernelFuncAttrName(),
                             spirv::getEntryPointABIAttrName(),
                             StringRef(GPUValidationDialect::stageAttrName)})
        op->removeAttr(mark);
  }
  for (Operation *op : erased)
    op->erase();
}

/// A binary is named after its module, or MODULE_KERNEL if the module has
/// several.
static std::vector<std::string> chooseNames(ArrayRef<Binary> binaries) {
  llvm::StringMap<unsigned> counts;
  for (const Binary &binary : binaries)
    ++counts[binary.jobs.front().kernel->moduleName];
  std::vector<std::string> names;
  for (const Binary &binary : binaries) {
    const Kernel &kernel = *binary.jobs.front().kernel;
    const std::string &module = kernel.moduleName;
    names.push_back(module.empty()        ? kernel.name
                    : counts[module] == 1 ? module
                                          : module + "_" + kernel.name);
  }
  return names;
}

void gpu_validation::embedBinaries(ModuleOp root, const Kernels &kernels,
                                   ArrayRef<Binary> binaries) {
  SmallVector<std::pair<gpu::BinaryOp, ModuleOp>> created;
  for (auto [binary, name] : llvm::zip_equal(binaries, chooseNames(binaries)))
    created.emplace_back(
        createBinary(binary, name),
        binary.jobs.front().kernel->op->getParentOfType<ModuleOp>());
  // A dispatch op inside a gpu.module must outlive that module. If it names no
  // kernel, it is copied once for each kernel of the module.
  DenseMap<const Launch *, Operation *> copies;
  for (const Binary &binary : binaries) {
    for (const CompileJob &job : binary.jobs) {
      for (const Launch &launch : job.kernel->launches) {
        if (auto module = launch.op->getParentOfType<gpu::GPUModuleOp>())
          copies[&launch] = OpBuilder(module).clone(*launch.op);
      }
    }
  }
  eraseKernels(root, kernels, binaries);

  SymbolTableCollection tables;
  SetVector<Operation *> allocations;
  for (auto [binary, placed] : llvm::zip_equal(binaries, created)) {
    auto [op, host] = placed;
    tables.getSymbolTable(host).insert(op);
    host->setAttr(gpu::GPUDialect::getContainerModuleAttrName(),
                  UnitAttr::get(host.getContext()));
    for (const CompileJob &job : binary.jobs) {
      for (const Launch &launch : job.kernel->launches) {
        Operation *user = copies.lookup_or(&launch, launch.op);
        SymbolRefAttr path = getPath(user, op, getEntryPointName(*job.kernel));
        if (auto inlined = dyn_cast<gpu::LaunchOp>(user))
          user = replaceLaunch(inlined, path, allocations);
        else if (user != launch.op || user->getAttr("kernel"))
          user->setAttr("kernel", path);
        if (auto call = dyn_cast<gpu::LaunchFuncOp>(user))
          passScalarsInBuffers(call, *job.kernel);
      }
    }
  }
  for (Operation *allocation : llvm::reverse(allocations)) {
    if (!llvm::all_of(allocation->getUsers(), llvm::IsaPred<memref::DeallocOp>))
      continue;
    for (Operation *user : llvm::make_early_inc_range(allocation->getUsers()))
      user->erase();
    allocation->erase();
  }
}
