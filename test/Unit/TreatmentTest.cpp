//===- TreatmentTest.cpp - Nothing is proved by omission ------------------===//
//
// Each op, instruction and builtin is modelled, harmless or unread. The readers
// list the first two kinds, and this file lists the third. So whatever a newer
// MLIR or newer headers add fails here, until someone has looked at it.
//
//===----------------------------------------------------------------------===//

#include "Readers/MLIR/Behaviour/OpTreatments.h"
#include "Readers/SPIRV/Grammar.h"
#include "Readers/SPIRV/Instructions/SPIRVTranslator.h"
#include "Readers/WGSL/Tree.h"
#include "mlir/IR/MLIRContext.h"
#include "mlir/InitAllDialects.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/GlobPattern.h"
#include "gtest/gtest.h"

using namespace mlir;
using namespace mlir::gpu_validation;

/// Expects that `globs`, which blanks separate, match all the `unread` names,
/// and that each of them matches something.
static void expectListed(StringRef globs, ArrayRef<std::string> unread) {
  SmallVector<StringRef> words;
  llvm::SplitString(globs, words);
  std::vector<std::string> unlisted(unread);
  for (StringRef word : words) {
    llvm::GlobPattern glob = cantFail(llvm::GlobPattern::create(word, 64));
    auto matches = [&](StringRef name) { return glob.match(name); };
    EXPECT_TRUE(llvm::any_of(unread, matches)) << word.str() << " is stale";
    llvm::erase_if(unlisted, matches);
  }
  EXPECT_EQ(llvm::join(unlisted, " "), "");
}

TEST(Treatment, OfEachOpThatMayStandInAKernel) {
  DialectRegistry registry;
  registerAllDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  for (StringRef dialect :
       {"affine", "amdgpu", "arith", "cf", "complex", "func", "gpu", "index",
        "llvm", "math", "memref", "nvgpu", "nvvm", "rocdl", "scf", "spirv",
        "tensor", "ub", "vector"})
    ASSERT_TRUE(context.getOrLoadDialect(dialect)) << dialect.str();
  std::vector<std::string> unread;
  for (RegisteredOperationName name : context.getRegisteredOperations())
    if (getTreatment(name) == OpTreatment::Unread)
      unread.push_back(name.getStringRef().str());
  expectListed(R"(
      affine.{dma_*,parallel} builtin.module func.{call_indirect,func}
      amdgpu.{lds_barrier,tensor_*}
      gpu.{alloc,binary,create_*,dealloc,destroy_*,func,host_*,launch*}
      gpu.{memcpy,memset,module,sddmm*,set_*,sp*,wait}
      linalg.{*pack,softmax,winograd_*}
      llvm.{blocktag,comdat*,func,invoke,landingpad,linker_options}
      llvm.{module_flags,resume,va_arg}
      llvm.intr.{*annotation,invariant.*,debugtrap,coro.*,eh.*,matrix.*}
      llvm.intr.masked.{compressstore,expandload,gather,scatter}
      llvm.intr.{stack*,va*,*vp.*load,*vp.*store,vscale}
      llvm.mlir.{alias,global*,ifunc}
      memref.{dma_*,global,realloc}
      nvgpu.{mbarrier.get,mbarrier.test.wait,tma.create.descriptor}
      nvvm.{barrier0,breakpoint,cluster*,griddepcontrol,mapa,st.bulk,tcgen05.*}
      nvvm.cp.async.bulk.{shared.cluster.shared.cta,tensor.reduce}
      nvvm.{fence.sc.cluster,fence.*sync_restrict}
      nvvm.mbarrier.{arrive_drop*,complete_tx}
      rocdl.{barrier,cluster.load.*,ds.atomic.*,ds.load.*,raw.buffer.*,tensor.*}
      rocdl.global.load.{async.*,tr*} rocdl.s.{get.*,wakeup.barrier}
      rocdl.s.barrier.{init,join,leave,signal.*} rocdl.s.wait.{async,tensor}cnt
      scf.{forall.in_parallel,reduce}
      spirv.{ARM.Graph*,CL.printf,EntryPoint,ExecutionMode,func,module}
      spirv.{*Generic*,GlobalVariable,INTEL.SubgroupBlock*,*SpecConstant*}
      tensor.{dim,extract*,gather,generate,*insert*,pad,scatter}
      vector.{compressstore,expandload}
)",
               unread);
  EXPECT_EQ(getTreatment(OperationName("my.op", &context)),
            OpTreatment::Unread);
}

TEST(Treatment, OfEachInstructionOfSPIRV) {
  std::vector<std::string> unread;
  for (uint32_t opcode = 0; opcode <= UINT16_MAX; ++opcode)
    if (std::string name = spirv_reader::getName(spv::Op{opcode});
        StringRef(name).starts_with("Op") &&
        !readers::isSPIRVInstructionRead(opcode))
      unread.push_back(std::move(name));
  expectListed(R"(
      Op{Source*,*Name,String,Extension,ExtInstImport,ModuleProcessed}
      Op{MemoryModel,EntryPoint,ExecutionMode*,Capability,SamplerImageAddr*}
      Op{Type*,Constant*,SpecConstant*,*Decorat*}
      Op{ExtInst,CopyMemorySized,*Generic*,GroupAsyncCopy,AtomicFlag*}
      Op{*Pipe*,IsValidReserveId,*Event*,Enqueue*,GetKernel*,GetDefaultQueue}
      Op{BuildNDRange,*NamedBarrier*,GroupBitwise*KHR,GroupLogical*KHR}
      Op{Subgroup*,Asm*,Alias*,ArbitraryFloat*,Fixed*,*CrossWorkgroup*}INTEL
      Op{FPGAReg,FunctionPointerCall,LoopControl,*Memory,Variable*,Vme*}INTEL
)",
               unread);
  EXPECT_FALSE(readers::isSPIRVInstructionRead(UINT16_MAX));
}

/// A function that is in no table leaves its caller unread. This checks that
/// the table calls none a mere value that takes memory or involves other lanes.
TEST(Treatment, OfEachBuiltinOfWGSL) {
  using wgsl::Builtin;
  static constexpr struct {
    StringLiteral name;
    Builtin builtin;
    StringLiteral signature;
  } builtins[] = {
#define BUILTIN(name, builtin, signature) {#name, Builtin::builtin, signature},
#include "Readers/WGSL/Builtins.def"
  };
  for (const auto &[name, builtin, signature] : builtins) {
    bool needsMemory = signature.contains('p') || name.ends_with("Barrier");
    bool needsLanes = name.starts_with("subgroup") || name.starts_with("quad");
    EXPECT_EQ(touchesMemory(builtin), needsMemory) << name.str();
    EXPECT_EQ(builtin >= Builtin::SubgroupBarrier, needsLanes) << name.str();
    if (signature.ends_with(":"))
      EXPECT_TRUE(needsMemory || builtin == Builtin::Print) << name.str();
  }
}
