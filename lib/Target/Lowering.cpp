//===- Lowering.cpp - A kernel in the gpu dialect to a spirv.module -------===//

#include "Lowering.h"
#include "Manifest.h"
#include "gpu-validation/Readers/MLIR/Layout.h"
#include "gpu-validation/Readers/MLIR/Signature.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ArithToSPIRV/ArithToSPIRV.h"
#include "mlir/Conversion/MathToSPIRV/MathToSPIRV.h"
#include "mlir/Dialect/Affine/Transforms/Transforms.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Iterators.h"
#include "mlir/Rewrite/PatternApplicator.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

using namespace mlir;
using namespace mlir::gpu_validation;

/// Bounds the copies of helpers, of which each choice of memories makes one.
constexpr size_t maxHelpers = 1 << 17;

/// The checks have settled what the device has. Offered less, upstream would
/// emulate narrow types, with other results.
static spirv::TargetEnvAttr getPermissiveTarget(MLIRContext *context) {
  using spirv::Capability;
  return spirv::TargetEnvAttr::get(
      spirv::VerCapExtAttr::get(spirv::Version::V_1_0,
                                {Capability::Shader, Capability::Int8,
                                 Capability::Int16, Capability::Int64,
                                 Capability::Float16, Capability::Float64,
                                 Capability::BFloat16TypeKHR},
                                spirv::Extension::SPV_KHR_bfloat16, context),
      spirv::getDefaultResourceLimits(context));
}

SharedPatterns::SharedPatterns(MLIRContext *context)
    : catalog(context), types(getPermissiveTarget(context)), target(*context) {
  // Upstream offers OpenCL's instructions first, wherever they are legal.
  target.addIllegalOp<spirv::OrderedOp, spirv::UnorderedOp>();
  target.addDynamicallyLegalDialect<spirv::SPIRVDialect>([](Operation *op) {
    return !op->getName().getStringRef().starts_with("spirv.CL.");
  });

  RewritePatternSet fromAffine(context), expanded(context), toSPIRV(context);
  populateAffineToStdConversionPatterns(fromAffine);
  populateAffineToVectorConversionPatterns(fromAffine);
  affine::populateAffineExpandIndexOpsPatterns(fromAffine);
  arith::populateCeilFloorDivExpandOpsPatterns(expanded);
  populatePolynomialApproximateErfPattern(expanded);
  populatePolynomialApproximateErfcPattern(expanded);
  arith::populateArithToSPIRVPatterns(types, toSPIRV);
  populateMathToSPIRVPatterns(types, toSPIRV);
  affine = std::move(fromAffine);
  expansions = std::move(expanded);
  conversions = std::move(toSPIRV);
}

Lowering::Lowering(const CompileJob &job, const SharedPatterns &shared)
    : Emitter(job.kernel->location, job.kernel->location.getContext()),
      job(job), workgroupSize(*getValues(job.kernel->getWorkgroupSize().size)),
      usesVulkanMemoryModel(
          llvm::is_contained(getFeatures(job), Feature::cooperativeMatrix)),
      noContraction(
          getDictionaryAttr(getNamedAttr("no_contraction", getUnitAttr()))),
      variables(getContext(), getEntryPointName(*job.kernel)), shared(shared) {}

bool Lowering::replace(Operation *op, ValueRange values) {
  for (auto [result, value] : llvm::zip(op->getResults(), values))
    if (value)
      result.replaceAllUsesWith(value);
  if (llvm::none_of(op->getResultTypes(), llvm::IsaPred<MemRefType>)) {
    op->erase();
    return true;
  }
  op->dropAllReferences();
  op->moveBefore(&retired, retired.end());
  return true;
}

bool Lowering::expand(Operation *op) {
  PatternApplicator applicator(shared.expansions);
  applicator.applyDefaultCostModel();
  PatternRewriter rewriter(getContext());
  return succeeded(applicator.matchAndRewrite(op, rewriter));
}

Operation *Lowering::lookup(StringAttr name) const {
  return shared.catalog.lookup(source, name);
}

StringAttr Lowering::specialize(StringAttr callee, ArrayRef<View> arguments) {
  Operation *function = lookup(callee);
  SmallVector<const void *> key{function};
  for (const View &view : arguments)
    key.push_back(view.memory);
  StringAttr &name = specializations[key];
  // Each call has workgroup memory of its own.
  if (!name || job.kernel->allocatingFunctions.contains(function)) {
    ++helperCount;
    name = variables.makeName(callee);
    helpers.push_back({function, name, llvm::to_vector(arguments)});
  }
  return name;
}

static void retype(Operation *function, function_ref<Type(Type)> convert) {
  function->walk([&](Block *block) {
    for (Value argument : block->getArguments())
      argument.setType(convert(argument.getType()));
    for (Operation &op : *block)
      for (Value result : op.getResults())
        result.setType(convert(result.getType()));
  });
}

/// The checks may have been silenced or overruled, and the rewrites count on
/// what the catalog promises.
static LogicalResult verifySupported(Operation *root, const Catalog &catalog) {
  auto verify = [&](Operation *op) -> WalkResult {
    for (Region &region : op->getRegions())
      if (!region.empty() && !region.hasOneBlock())
        return emitError(op->getLoc(), "a region has several blocks");
    if (op == root)
      return WalkResult::advance();
    if (std::optional<std::string> refusal = catalog.refuse(op))
      return emitError(op->getLoc(), *refusal);
    return WalkResult::advance();
  };
  return failure(root->walk<WalkOrder::PreOrder>(verify).wasInterrupted());
}

spirv::FuncOp Lowering::createFunction(StringRef name) {
  setInsertionPointToEnd(module->getBody());
  auto function = spirv::FuncOp::create(*this, name, getFunctionType({}, {}));
  setInsertionPointToEnd(function.addEntryBlock());
  return function;
}

/// Leaves the copy free of affine ops and of `index`, with the insertion point
/// at its start.
LogicalResult Lowering::copyBody(Operation *from, spirv::FuncOp to,
                                 IRMapping &mapping) {
  source = from;
  if (from->getRegion(0).empty())
    return mlir::emitError(from->getLoc(), "the function has no body");
  if (failed(verifySupported(from, shared.catalog)))
    return failure();
  for (Operation &op : from->getRegion(0).front())
    clone(op, mapping);

  bool hasAffineOps = false;
  origins.clear();
  for (auto [original, copy] : mapping.getOperationMap()) {
    hasAffineOps |= copy->getName().getDialectNamespace() == "affine";
    if (copy->getNumResults() == 1 &&
        isa<MemRefType>(copy->getResultTypes()[0]))
      origins[copy] = original;
  }
  if (hasAffineOps)
    walkAndApplyPatterns(to, shared.affine);
  retype(to, narrowIndex);
  setInsertionPointToStart(&to.front());
  return success();
}

void Lowering::rewriteBlock(Block &block) {
  constexpr bool (*rewrites[])(Operation *, Lowering &) = {
      rewriteVector, rewriteFloat,       rewriteInteger,  rewriteAccess,
      rewriteView,   rewriteControlFlow, rewriteSubgroup, rewriteMatrix};
  Dialect *lowered = module->getOperation()->getDialect();
  for (auto next = block.begin(); next != block.end();) {
    Operation *op = &*next;
    Operation *previous = op->getPrevNode();
    setLoc(op->getLoc());
    setInsertionPoint(op);
    if (op->getDialect() != lowered &&
        llvm::any_of(rewrites,
                     [&](auto rewrite) { return rewrite(op, *this); })) {
      next = previous ? std::next(previous->getIterator()) : block.begin();
      continue;
    }
    for (Region &region : op->getRegions())
      for (Block &nested : region)
        rewriteBlock(nested);
    ++next;
  }
}

/// Rewrites `function`, whose first arguments stood for the source's values.
void Lowering::finish(spirv::FuncOp function, unsigned placeholders) {
  Block &body = function.front();
  rewriteBlock(body);
  retired.clear();
  views.clear();
  body.eraseArguments(0, placeholders);

  // Most vectors were assembled only to be taken apart again.
  function->walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    if (isa<spirv::CompositeConstructOp, spirv::ConstantOp>(op) &&
        op->use_empty())
      op->erase();
  });
  retype(function, lowerType);
  function.setFunctionType(
      getFunctionType(body.getArgumentTypes(), body.back().getOperandTypes()));
}

void Lowering::bindArguments(ValueRange placeholders) {
  ArrayRef<Argument> arguments = job.kernel->arguments;
  Values pushed = variables.loadPushConstants(*this, arguments);
  const Value *nextPushed = pushed.begin();
  SmallVector<Memory *> buffers(placeholders.size());
  DenseMap<std::pair<unsigned, unsigned>, Value> extents;
  SmallVector<std::pair<const Argument *, Value>> layouts;

  for (const Argument &argument : arguments) {
    auto memref = dyn_cast<MemRefType>(argument.type);
    Type type = memref ? memref.getElementType() : getHostType(argument.type);
    Memory *memory = nullptr;
    if (!argument.offset) {
      memory = &variables.getMemory(&argument,
                                    "arg" + std::to_string(argument.index),
                                    spirv::StorageClass::StorageBuffer,
                                    type.isInteger(1) ? getI8Type() : type,
                                    memref ? getSpan(memref).value_or(0) : 1);
      memory->argument = &argument;
    }
    if (memref) {
      buffers[argument.index] = memory;
      continue;
    }
    Value value =
        memory ? load({memory, {}, integer(0)}, {}, type) : *nextPushed++;
    if (argument.kind == Argument::Kind::Extent)
      extents[{argument.index, argument.dimension}] = value;
    else if (argument.kind != Argument::Kind::Scalar)
      layouts.emplace_back(&argument, value);
    else
      placeholders[argument.index].replaceAllUsesWith(
          argument.type.isInteger(1) ? compare(IntPredicate::ne, value, 0)
                                     : value);
  }

  for (auto [index, memory] : llvm::enumerate(buffers)) {
    if (!memory)
      continue;
    auto type = cast<MemRefType>(placeholders[index].getType());
    Values sizes;
    // A size that the host does not supply is one that nothing reads.
    for (unsigned dimension : llvm::seq(type.getRank()))
      if (type.isDynamicDim(dimension))
        sizes.push_back(extents.lookup_or({index, dimension}, integer(0)));
    views[placeholders[index]] = makeView(*memory, type, sizes);
  }
  for (auto [part, value] : layouts) {
    View &view = views[placeholders[part->index]];
    (part->kind == Argument::Kind::Offset ? view.offset
                                          : view.strides[part->dimension]) =
        value;
  }
}

template <typename Op>
static void mapAxes(Emitter &b, gpu::KernelDim3 axes, IRMapping &mapping) {
  for (auto [axis, value] : llvm::enumerate(std::array{axes.x, axes.y, axes.z}))
    if (!value.use_empty())
      mapping.map(value, b.emit<Op>(gpu::Dimension(axis)));
}

LogicalResult Lowering::lowerEntry(spirv::FuncOp entry) {
  KernelInputs inputs(job.kernel->op);
  IRMapping mapping;
  auto standIn = [&](auto values) {
    Values placeholders;
    for (Value value : values) {
      placeholders.push_back(
          entry.front().addArgument(value.getType(), getLoc()));
      mapping.map(value, placeholders.back());
    }
    return placeholders;
  };
  Values arguments = standIn(ArrayRef(inputs.arguments));
  standIn(inputs.workgroup);
  standIn(inputs.privates);
  SmallVector<Operation *> prologue;
  for (Value constant : inputs.constants) {
    if (TypedAttr plain = getPlainConstant(constant))
      mapping.map(constant, emit<arith::ConstantOp>(plain));
    else
      prologue.push_back(constant.getDefiningOp());
  }
  llvm::append_range(prologue, inputs.allocations);
  for (Operation *op : prologue) {
    if (auto refusal = shared.catalog.refuse(op))
      return mlir::emitError(op->getLoc(), *refusal);
    clone(*op, mapping);
  }
  if (auto launch = dyn_cast<gpu::LaunchOp>(job.kernel->op)) {
    mapAxes<gpu::BlockIdOp>(*this, launch.getBlockIds(), mapping);
    mapAxes<gpu::ThreadIdOp>(*this, launch.getThreadIds(), mapping);
    mapAxes<gpu::GridDimOp>(*this, launch.getGridSize(), mapping);
    mapAxes<gpu::BlockDimOp>(*this, launch.getBlockSize(), mapping);
  }
  if (failed(copyBody(job.kernel->op, entry, mapping)))
    return failure();

  bindArguments(arguments);
  for (BlockArgument attribution :
       llvm::concat<const BlockArgument>(inputs.workgroup, inputs.privates))
    views[mapping.lookup(attribution)] =
        allocate(attribution.getAsOpaquePointer(), "attribution", attribution,
                 llvm::is_contained(inputs.workgroup, attribution));
  finish(entry, entry.front().getNumArguments());
  return success();
}

LogicalResult Lowering::lowerHelper(const Helper &helper) {
  Needs signature;
  addHelperSignature(helper.source, signature);
  if (!signature.faults.empty())
    return mlir::emitError(helper.source->getLoc(),
                           signature.faults.front().message);

  setLoc(helper.source->getLoc());
  spirv::FuncOp function = createFunction(helper.name);
  Block &body = function.front();
  IRMapping mapping;
  for (Value argument : helper.source->getRegion(0).getArguments())
    mapping.map(argument, body.addArgument(argument.getType(), getLoc()));
  if (failed(copyBody(helper.source, function, mapping)))
    return failure();

  Values placeholders(body.getArguments());
  const View *passed = helper.arguments.begin();
  for (Value placeholder : placeholders) {
    auto type = dyn_cast<MemRefType>(placeholder.getType());
    if (!type) {
      placeholder.replaceAllUsesWith(
          body.addArgument(placeholder.getType(), getLoc()));
      continue;
    }
    View view = makeView(*passed->memory, type,
                         Values(type.getNumDynamicDims(), integer(0)));
    view.base = passed++->base ? integer(0) : nullptr;
    for (Value *part : getDynamicParts(view, type))
      *part = body.addArgument(getI32Type(), getLoc());
    views[placeholder] = view;
  }
  finish(function, placeholders.size());
  return success();
}

OwningOpRef<spirv::ModuleOp> Lowering::run() {
  module = spirv::ModuleOp::create(*this, spirv::AddressingModel::Logical,
                                   usesVulkanMemoryModel
                                       ? spirv::MemoryModel::Vulkan
                                       : spirv::MemoryModel::GLSL450);
  spirv::FuncOp entry = createFunction(getEntryPointName(*job.kernel));
  if (failed(lowerEntry(entry)))
    return nullptr;
  for (; !helpers.empty(); helpers.pop_front()) {
    if (helperCount > maxHelpers) {
      mlir::emitError(job.kernel->location,
                      "its functions are called with too many different "
                      "memrefs; pass fewer of them");
      return nullptr;
    }
    if (failed(lowerHelper(helpers.front())))
      return nullptr;
  }

  // Folding would only undo the rewrites.
  ConversionConfig config;
  config.foldingMode = DialectConversionFoldingMode::Never;
  if (failed(applyFullConversion(*module, shared.target, shared.conversions,
                                 config)))
    return nullptr;

  variables.declare(*module, entry, synchronizes && !usesVulkanMemoryModel);
  setInsertionPointToEnd(module->getBody());
  declareEntryPoint(entry, workgroupSize);
  return std::move(module);
}
