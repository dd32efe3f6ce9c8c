//===- SpecializationTest.cpp - Constants in the C++ interface ------------===//

#include "gpu-validation/Validation.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Support/DebugStringHelper.h"
#include "gtest/gtest.h"

using namespace mlir;
using namespace mlir::gpu_validation;

/// The second divisor is zero below 16 rows.
static constexpr StringLiteral dividing = R"(
spirv.module Logical GLSL450 {
  spirv.SpecConstant @rows spec_id(3) = 32 : i32
  spirv.func @k() "None" {
    %side = spirv.Constant 16 : i32
    %rows = spirv.mlir.referenceof @rows : i32
    %step = spirv.UDiv %rows, %side : i32
    %each = spirv.UDiv %side, %step : i32
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @k
  spirv.ExecutionMode @k "LocalSize", 64, 1, 1
})";

namespace {
class Specializing : public testing::Test {
protected:
  Specializing() {
    context.loadDialect<spirv::SPIRVDialect>();
    module = parseSourceString<ModuleOp>(dividing, &context, "in.mlir");
  }
  Result check() { return llvm::cantFail(validate(*module, options)).at(0); }

  MLIRContext context{MLIRContext::Threading::DISABLED};
  OwningOpRef<ModuleOp> module;
  ValidationOptions options;
};
} // namespace

TEST_F(Specializing, JudgesTheGivenValueAndLeavesTheIR) {
  std::string before = debugString(*module);
  options.spec["rows"] = "16";
  EXPECT_TRUE(check().findings.empty());
  options.spec["rows"] = "15";
  Result result = check();
  EXPECT_EQ(result.verdict, Verdict::Fail);
  EXPECT_EQ(result.findings.at(0).rule, Rule::ZeroStep);
  EXPECT_EQ(debugString(*module), before);
}

TEST_F(Specializing, TriesEachSubgroupSize) {
  options.spec["3"] = "subgroup-size";
  options.device = llvm::cantFail(Device::load("lavapipe"));
  EXPECT_EQ(check().verdict, Verdict::Fail);
  options.device = llvm::cantFail(Device::load("intel-a770"));
  EXPECT_EQ(check().verdict, Verdict::Pass);
  EXPECT_EQ(check().requiredSubgroupSize, 32U);
}

TEST_F(Specializing, RefusesAnUnknownKey) {
  options.spec["row"] = "16";
  EXPECT_EQ(toString(validate(*module, options).takeError()),
            "spec names the unknown specialization constant or override "
            "'row'; the input has rows (id 3)");
}

TEST_F(Specializing, ReachesThePipeline) {
  ScopedDiagnosticHandler silence(&context, [](Diagnostic &) {});
  auto passes = [&](const char *rows) {
    options.spec["rows"] = rows;
    PassManager manager(&context);
    addValidationPipeline(manager, options);
    return succeeded(manager.run(*module));
  };
  EXPECT_TRUE(passes("16"));
  EXPECT_FALSE(passes("15"));
}
