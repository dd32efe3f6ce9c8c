//===- Compile.cpp - Kernels to SPIR-V ------------------------------------===//

#include "BinaryRepairs.h"
#include "Declarations.h"
#include "DialectRepairs.h"
#include "Lowering.h"
#include "Manifest.h"
#include "SPIRVModules.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Threading.h"
#include "mlir/Target/SPIRV/Serialization.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::gpu_validation;

void gpu_validation::registerTargetDialects(DialectRegistry &registry) {
  registry.insert<arith::ArithDialect, gpu::GPUDialect, math::MathDialect,
                  memref::MemRefDialect, scf::SCFDialect, spirv::SPIRVDialect,
                  ub::UBDialect, vector::VectorDialect>();
}

/// Fails for a kernel that no binary could stand for, which `--report-only`
/// lets through.
static LogicalResult verifyLowerable(const Kernel &kernel) {
  for (const Finding &fault : kernel.needs.faults)
    if (fault.getCertainty() == Certainty::Certain &&
        llvm::is_contained({Rule::SPIRVVersion, Rule::EntrySignature,
                            Rule::Recursion, Rule::StageOp},
                           fault.rule))
      return emitError(toLocation(fault.location, kernel.location.getContext()),
                       fault.message);
  if (!hasWorkgroups(kernel.stage))
    return success();
  auto size = getValues(kernel.getWorkgroupSize().size);
  if (!size)
    return emitError(kernel.location, "its workgroup size is not known");
  if (*llvm::min_element(*size) <= 0 ||
      kernel.getInvocations().getMax() > INT32_MAX)
    return emitError(kernel.location, "no device has its workgroup size");
  return success();
}

/// The extensions for narrow storage and variable pointers bring the storage
/// class with them.
static bool needsBufferBlocks(const CompileJob &job, spirv::ModuleOp module) {
  return !job.device->isWebGPU() &&
         !llvm::is_contained(getFeatures(job),
                             Feature::VK_KHR_storage_buffer_storage_class) &&
         job.device->getVulkanVersion() < Version{1, 1} &&
         module.getVceTriple()->getVersion() < spirv::Version::V_1_3 &&
         llvm::none_of(
             module.getVceTriple()->getExtensions(),
             [](spirv::Extension e) {
               return e == spirv::Extension::SPV_KHR_8bit_storage ||
                      e == spirv::Extension::SPV_KHR_16bit_storage ||
                      e == spirv::Extension::SPV_KHR_variable_pointers;
             });
}

static LogicalResult build(Binary &binary, const SharedPatterns &shared) {
  for (const CompileJob &job : binary.jobs)
    if (failed(verifyLowerable(*job.kernel)))
      return failure();
  const CompileJob &first = binary.jobs.front();
  const Kernel &kernel = *first.kernel;
  OwningOpRef<spirv::ModuleOp> module;
  if (kernel.form == Kernel::Form::SPIRVDialect)
    module = copySPIRVModule(binary.jobs);
  else if (kernel.form == Kernel::Form::Source &&
           kernel.stage == Stage::Compute)
    module = Lowering(first, shared).run();
  else
    emitError(kernel.location, "only compute kernels in MLIR are compiled");
  if (!module)
    return failure();

  repairSPIRVOps(*module);
  completeDeclarations(*module, binary.jobs);
  binary.declarations = module->getVceTripleAttr();
  SmallVector<uint32_t, 0> words;
  if (failed(spirv::serialize(*module, words)))
    return failure();
  repairBroadcasts(words);
  if (needsBufferBlocks(first, *module))
    useBufferBlocks(words);
  binary.words.assign(words.begin(), words.end());
  return success();
}

/// The first error of each binary that could not be built.
static std::vector<std::optional<Clue>>
buildAll(MutableArrayRef<Binary> binaries, MLIRContext *context) {
  static thread_local std::optional<Clue> *current = nullptr;
  ScopedDiagnosticHandler handler(context, [](Diagnostic &diagnostic) {
    if (current && !*current &&
        diagnostic.getSeverity() == DiagnosticSeverity::Error)
      *current = Clue{diagnostic.getLocation(), diagnostic.str()};
    return success(current != nullptr);
  });

  SharedPatterns shared(context);
  std::vector<std::optional<Clue>> errors(binaries.size());
  std::atomic<size_t> next = 0;
  // `parallelFor` would install a handler that holds diagnostics back.
  auto work = [&] {
    for (size_t index = next++; index < binaries.size(); index = next++) {
      llvm::SaveAndRestore scope(current, &errors[index]);
      if (succeeded(build(binaries[index], shared)))
        errors[index].reset();
      else if (!errors[index])
        errors[index] = Clue{binaries[index].jobs.front().kernel->location,
                             "MLIR's serializer failed"};
    }
  };
  if (!context->isMultithreadingEnabled() || binaries.size() == 1) {
    work();
    return errors;
  }
  llvm::ThreadPoolTaskGroup workers(context->getThreadPool());
  for (size_t count =
           std::min<size_t>(context->getNumThreads(), binaries.size());
       count > 0; --count)
    workers.async(work);
  workers.wait();
  return errors;
}

Compilation gpu_validation::compileKernels(ArrayRef<CompileJob> jobs) {
  if (jobs.empty())
    return {};
  MLIRContext *context = jobs.front().kernel->location.getContext();
  DialectRegistry registry;
  registerTargetDialects(registry);
  // A pass has them loaded, and may not change the registry.
  if (!registry.isSubsetOf(context->getDialectRegistry()))
    context->appendDialectRegistry(registry);
  for (StringRef name : registry.getDialectNames())
    context->getOrLoadDialect(name);

  std::vector<Binary> binaries;
  DenseMap<Operation *, size_t> units;
  for (const CompileJob &job : jobs) {
    auto [unit, isNew] =
        units.try_emplace(getUnit(*job.kernel), binaries.size());
    if (isNew)
      binaries.emplace_back();
    binaries[unit->second].jobs.push_back(job);
  }
  chooseFileNames(binaries);

  Compilation compilation;
  for (auto [binary, error] :
       llvm::zip_equal(binaries, buildAll(binaries, context))) {
    if (!error) {
      compilation.binaries.push_back(std::move(binary));
      continue;
    }
    for (const CompileJob &job : binary.jobs)
      compilation.failures.emplace_back(job, *error);
  }
  return compilation;
}
