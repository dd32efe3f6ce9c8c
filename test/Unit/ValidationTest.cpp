//===- ValidationTest.cpp - The C++ interface -----------------------------===//

#include "gpu-validation/Validation.h"
#include "gpu-validation/Checks/LeastDevice.h"
#include "gpu-validation/Device/Description.h"
#include "gpu-validation/Dialect/Dialect.h"
#include "gpu-validation/Report/Report.h"
#include "gpu-validation/Tooling/Validate.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/FormatVariadic.h"
#include "gtest/gtest.h"

#include <random>

using namespace mlir;
using namespace mlir::gpu_validation;
using llvm::cantFail;

static constexpr StringLiteral transpose = R"(
gpu.module @m {
  gpu.func @k(%in: memref<64x64xf32>, %out: memref<64x64xf32>) kernel
      attributes {known_block_size = array<i32: 16, 16, 1>} {
    %x = gpu.global_id x
    %y = gpu.global_id y
    %value = memref.load %in[%y, %x] : memref<64x64xf32>
    memref.store %value, %out[%x, %y] : memref<64x64xf32>
    gpu.return
  }
})";

static Device getProfile(StringRef name) {
  return cantFail(Device::getProfile(name));
}

static std::string toJSON(const Report &report) {
  std::string text;
  llvm::raw_string_ostream os(text);
  writeJSON(report, os);
  return text;
}

namespace {
class Validation : public testing::Test {
protected:
  Validation() {
    context.loadDialect<arith::ArithDialect, gpu::GPUDialect,
                        memref::MemRefDialect, GPUValidationDialect>();
  }

  /// Parses `text` into `module`, and returns its last kernel.
  Operation *parse(StringRef text) {
    module = parseSourceString<ModuleOp>(text, &context, "in.mlir");
    Operation *kernel = nullptr;
    module->walk([&](gpu::GPUFuncOp function) { kernel = function; });
    return kernel;
  }

  int64_t pick(std::initializer_list<int64_t> choices) {
    return choices.begin()[random() % choices.size()];
  }

  /// A kernel whose needs lie on either side of the usual limits.
  Operation *generateKernel() {
    std::string arguments;
    for (int64_t index = pick({0, 4, 5, 40}); index != 0; --index)
      arguments += llvm::formatv(", %b{0}: memref<{1}xf32>", index,
                                 pick({1, 1 << 25, (1 << 25) + 1}));
    StringRef bodies[] = {
        "",
        "%d = arith.extf %x : f32 to f64",
        "%h = arith.truncf %x : f32 to f16",
        "%s = gpu.subgroup_reduce add %x : (f32) -> f32",
        "%s = gpu.subgroup_reduce add %x cluster(size = 16) : (f32) -> f32",
        R"(%w = arith.constant 32 : i32
           %s, %v = gpu.shuffle idx %x, %o, %w : f32)"};
    return parse(llvm::formatv(R"(
      gpu.module @m {{
        gpu.func @k(%x: f32, %o: i32{0})
            workgroup(%t: memref<{1}xf32, #gpu.address_space<workgroup>>) kernel
            attributes {{known_block_size = array<i32: {2}, {3}, {4}>} {{
          {5}
          gpu.return
        }
      }
      gpu_validation.dispatch groups [{6}])",
                               arguments, pick({1, 4096, 4097, 20000}),
                               pick({1, 128, 129, 1025}), pick({1, 1, 2, 129}),
                               pick({1, 1, 64, 65}),
                               bodies[random() % std::size(bodies)],
                               pick({0, 65535, 65536}))
                     .str());
  }

  Device pickProfile() {
    ArrayRef<StringRef> names = Device::getProfileNames();
    return getProfile(names[random() % names.size()]);
  }

  MLIRContext context{MLIRContext::Threading::DISABLED};
  OwningOpRef<ModuleOp> module;
  std::mt19937 random{1};
};
} // namespace

TEST_F(Validation, GivesFindingsAsValuesAndPrintsNothing) {
  parse(transpose);
  ScopedDiagnosticHandler handler(&context, [](Diagnostic &diagnostic) {
    ADD_FAILURE() << diagnostic.str();
  });
  std::vector<Result> results = cantFail(validate(*module));
  ASSERT_EQ(results.size(), 1U);
  const Result &result = results.front();
  EXPECT_EQ(result.file, "in.mlir");
  EXPECT_EQ(result.kernel, "k");
  EXPECT_EQ(result.device, "vulkan1.1");
  EXPECT_EQ(result.verdict, Verdict::Fail);
  EXPECT_EQ(result.requirements.invocations, 256);
  ASSERT_EQ(result.findings.size(), 1U);
  const Finding &finding = result.findings.front();
  EXPECT_EQ(finding.rule, Rule::WorkgroupInvocations);
  EXPECT_EQ(finding.actual, Figure(256));
  EXPECT_EQ(finding.limit, Figure(128));
  EXPECT_EQ(finding.location.line, 3U);
}

TEST_F(Validation, ReportOnlyKeepsTheVerdict) {
  parse(transpose);
  Result result =
      cantFail(validate(*module, {std::nullopt, /*reportOnly=*/true})).front();
  EXPECT_EQ(result.verdict, Verdict::Fail);
  EXPECT_EQ(result.findings.at(0).severity, Severity::Warning);
}

TEST_F(Validation, TriesAnotherSizeOnOneKernel) {
  Operation *kernel = parse(transpose);
  Device core = Device::getDefault();
  EXPECT_EQ(cantFail(validateKernel(kernel, core)).verdict, Verdict::Fail);
  EXPECT_EQ(cantFail(validateKernel(kernel, core, {{16, 8, 1}})).verdict,
            Verdict::Pass);
  EXPECT_EQ(cantFail(validateKernel(kernel, core, {{43, 3, 1}})).verdict,
            Verdict::Fail);
  EXPECT_EQ(cantFail(validateKernel(kernel, core, {{INT64_MAX, INT64_MAX, 4}}))
                .verdict,
            Verdict::Fail);
  EXPECT_EQ(toString(validateKernel(*module, core).takeError()),
            "'builtin.module' is no entry point");
}

TEST_F(Validation, AdvisesFromTheAccesses) {
  Advice advice = cantFail(
      adviseKernel(parse(transpose), getProfile("desktop"), Size(64, 64)));
  EXPECT_EQ(advice.workgroupSize.str(), "8x32");
  EXPECT_EQ(advice.groups->str(), "dispatch(8x2x1)");
}

TEST_F(Validation, ThePipelineEmitsDiagnostics) {
  parse(transpose);
  std::vector<std::string> messages;
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &diagnostic) {
    messages.push_back(diagnostic.str());
  });
  for (auto [profile, passes] :
       {std::pair("desktop", true), std::pair("vulkan1.0", false)}) {
    PassManager manager(&context);
    addValidationPipeline(manager, {getProfile(profile)});
    EXPECT_EQ(succeeded(manager.run(*module)), passes);
  }
  ASSERT_EQ(messages.size(), 1U);
  EXPECT_TRUE(StringRef(messages.front())
                  .ends_with("'vulkan1.0' allows 128 [workgroup-invocations]"));
}

TEST_F(Validation, ReportsAreReadBackTheSame) {
  Report report{{}, {{"a \"b\".wgsl", "line\nbreak"}}};
  for (unsigned round = 0; round != 50; ++round) {
    generateKernel();
    llvm::append_range(report.results,
                       cantFail(validate(*module, {pickProfile()})));
  }
  std::string text = toJSON(report);
  EXPECT_EQ(toJSON(cantFail(readJSON(text))), text);
}

TEST_F(Validation, WitnessesAndFormulasAreReadBack) {
  Formula limit = cantFail(Formula::parse("bytes(sums) >= 4 * `row count`"));
  Witness witness = {Witness::Kind::OutOfBounds, {{Party::Action::Write}}};
  witness.values = {{cantFail(Formula::parse("rows")), -5},
                    {Formula::getGroups(1), 2}};
  witness.variable = NamedObject{""};
  witness.element = {3, 7};

  Report report;
  Result &result = report.results.emplace_back();
  result.proofs.emplace();
  result.conditions = {{Property::BufferBounds, "", {}, limit}};
  result.gaps = {{Property::Barriers, "", {}, {}, Gap{Gap::Reason::TooLarge}}};
  result.findings = {{Rule::OutOfBounds}, {Rule::Unproved}};
  result.findings[0].witness = std::make_shared<const Witness>(witness);
  result.findings[1].caveats = result.conditions;

  Report read = cantFail(readJSON(toJSON(report)));
  ASSERT_EQ(toJSON(read), toJSON(report));
  const Caveat &caveat = read.results[0].findings[1].caveats.front();
  EXPECT_EQ(caveat.property, Property::BufferBounds);
  EXPECT_TRUE(caveat.formula == limit);
}

TEST_F(Validation, BrokenReportsAreRefused) {
  for (const std::string &text :
       {std::string("[]"), std::string(R"({"version": 2, "results": []})"),
        std::string(R"({"version": 1, "results": [{"verdict": 3}]})"),
        std::string(100000, '[')})
    EXPECT_TRUE(errorToBool(readJSON(text).takeError())) << text.substr(0, 80);
}

TEST_F(Validation, DevicesArePrintedAndParsedUnchanged) {
  auto describe = [](const Device &device) {
    std::string text;
    llvm::raw_string_ostream os(text);
    printDevicesAsJSON(device, os);
    return text;
  };
  for (unsigned round = 0; round != 50; ++round) {
    Device device = pickProfile();
    std::vector<FieldValue> others = listFields(pickProfile());
    for (unsigned changes = 0; changes != 8; ++changes) {
      const FieldValue &field = others[random() % others.size()];
      consumeError(device.set(field.name, toSettingText(field.value)));
    }
    std::string text =
        llvm::formatv("module attributes {{gpu_validation.device = {0}} {{}",
                      Attribute(DeviceAttr::get(&context, device)));
    parse(text);
    EXPECT_EQ(describe(module.get()
                           ->getAttrOfType<DeviceAttr>("gpu_validation.device")
                           .getDevice()),
              describe(device))
        << text;
  }
}

TEST_F(Validation, ALargerLimitAddsNoError) {
  static constexpr std::pair<StringLiteral, StringLiteral> raises[] = {
      {"maxComputeWorkGroupSize", "2048,2048,2048"},
      {"maxComputeWorkGroupInvocations", "4294967295"},
      {"maxComputeWorkGroupCount", "4294967295,4294967295,4294967295"},
      {"maxComputeSharedMemorySize", "262144"},
      {"maxPerStageDescriptorStorageBuffers", "4294967295"},
      {"maxStorageBufferRange", "4294967295"}};
  unsigned mended = 0;
  for (unsigned round = 0; round != 300; ++round) {
    generateKernel();
    Device device = pickProfile();
    std::vector<Finding> before =
        cantFail(validate(*module, {device})).front().findings;
    auto [field, value] = raises[random() % std::size(raises)];
    cantFail(device.set(field, value));
    std::vector<Finding> after =
        cantFail(validate(*module, {device})).front().findings;
    mended += after.size() < before.size();
    for (const Finding &finding : after)
      EXPECT_TRUE(finding.severity != Severity::Error ||
                  llvm::any_of(before,
                               [&](const Finding &earlier) {
                                 return earlier.rule == finding.rule &&
                                        earlier.axis == finding.axis &&
                                        earlier.severity == Severity::Error;
                               }))
          << finding.message;
  }
  EXPECT_GT(mended, 30U);
}

TEST_F(Validation, TheLeastDevicePassesItsKernel) {
  for (unsigned round = 0; round != 300; ++round) {
    generateKernel();
    Kernels kernels(*module);
    Device least = findLeastDevice(&kernels.getKernels().front()).device;
    Result result = cantFail(validate(*module, {least})).front();
    EXPECT_EQ(result.verdict, Verdict::Pass) << toJSON({{result}, {}});
  }
}

TEST_F(Validation, AdviceForAKernelFits) {
  for (unsigned round = 0; round != 100; ++round) {
    Operation *kernel = generateKernel();
    Device devices[] = {pickProfile(), pickProfile()};
    EXPECT_TRUE(
        cantFail(adviseKernel(kernel, devices)).workgroupSize.fits(devices));
  }
}

static StringRef getBytes(const std::vector<uint32_t> &words) {
  return {reinterpret_cast<const char *>(words.data()), 4 * words.size()};
}

TEST_F(Validation, CompilesInMemoryAndLeavesTheIR) {
  Operation *kernel = parse(transpose);
  CompiledKernels compiled =
      cantFail(compile(*module, {getProfile("desktop")}));
  EXPECT_EQ(kernel->getParentOfType<ModuleOp>(), *module);
  EXPECT_EQ(compiled.results.front().verdict, Verdict::Pass);
  EXPECT_TRUE(StringRef(compiled.manifest).contains(R"("binary": "k.spv")"));

  llvm::MemoryBufferRef binary(getBytes(compiled.binaries.at("k.spv")),
                               "k.spv");
  EXPECT_EQ(
      cantFail(validateShader(binary, {getProfile("desktop")})).front().verdict,
      Verdict::Pass);
  Result refused = cantFail(validateShader(binary)).front();
  EXPECT_EQ(refused.file, "k.spv");
  EXPECT_EQ(refused.findings.front().rule, Rule::WorkgroupInvocations);
}

TEST_F(Validation, AKernelThatFailsIsNotCompiled) {
  parse(transpose);
  CompiledKernels compiled = cantFail(compile(*module));
  EXPECT_EQ(compiled.results.front().verdict, Verdict::Fail);
  EXPECT_TRUE(compiled.binaries.empty() && compiled.manifest.empty());
}

TEST(Shaders, AreCheckedInMemory) {
  llvm::MemoryBufferRef text(
      "override size = 64; @compute @workgroup_size(size) fn main() {}",
      "a.wgsl");
  ValidationOptions options{getProfile("webgpu")};
  options.spec = {{"size", "256"}};
  EXPECT_EQ(cantFail(validateShader(text, options)).front().verdict,
            Verdict::Pass);
  options.spec = {{"size", "257"}};
  EXPECT_EQ(cantFail(validateShader(text, options)).front().verdict,
            Verdict::Fail);
  options.spec = {{"width", "1"}};
  EXPECT_TRUE(errorToBool(validateShader(text, options).takeError()));
  EXPECT_TRUE(errorToBool(validateShader({"fn (", "b.wgsl"}).takeError()));
}

TEST_F(Validation, EachRunOfAManagerNamesItsOwnGuiltyPass) {
  struct Widen : PassWrapper<Widen, OperationPass<gpu::GPUFuncOp>> {
    MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Widen)
    StringRef getArgument() const override { return "widen"; }
    void runOnOperation() override {
      getOperation().setKnownBlockSize(ArrayRef{32, 16, 1});
    }
  };
  std::vector<std::string> notes;
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &diagnostic) {
    notes.push_back(std::prev(diagnostic.getNotes().end())->str());
  });
  PassManager manager(&context);
  cantFail(enableValidationAfterEach(manager, {getProfile("android16")}));
  manager.nest<gpu::GPUModuleOp>().addNestedPass<gpu::GPUFuncOp>(
      std::make_unique<Widen>());
  for (unsigned run = 0; run != 2; ++run) {
    parse(transpose);
    EXPECT_TRUE(failed(manager.run(*module)));
  }
  EXPECT_EQ(notes, std::vector<std::string>(
                       2, "this first appears after the pass 'widen'"));
}
