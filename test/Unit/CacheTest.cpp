//===- CacheTest.cpp - Archives, and the work that kernels share ----------===//

#include "gpu-validation/Checks/AssessmentCache.h"
#include "gpu-validation/Checks/Checks.h"
#include "gpu-validation/Kernel/Archive.h"
#include "gpu-validation/Readers/MLIR/Kernels.h"
#include "gpu-validation/Readers/WGSL/ReadWGSL.h"
#include "mlir/IR/MLIRContext.h"
#include "gtest/gtest.h"

using namespace mlir;
using namespace mlir::gpu_validation;

namespace {
class CacheTest : public testing::Test {
protected:
  Result check(const std::string &body, AssessmentCache *cache,
               StringRef device = "vulkan1.1") {
    std::string text =
        "enable subgroups;\n"
        "@group(0) @binding(0) var<storage, read_write> words: array<u32>;\n"
        "var<workgroup> tile: array<u32, 64>;\n"
        "@compute @workgroup_size(64)\n"
        "fn main(@builtin(local_invocation_index) id: u32) {\n" +
        body + "}";
    ParsedShaders parsed = llvm::cantFail(parseWGSL({text, "a.wgsl"}));
    Kernels kernels(llvm::cantFail(parsed({}, context)));
    CheckOptions options;
    options.assessments = cache;
    return checkKernel(kernels.getKernels().front(),
                       llvm::cantFail(Device::getProfile(device)), options);
  }

  MLIRContext context;
  AssessmentCache cache;
  const std::string racy = "tile[id] = id;\nwords[id] = tile[63 - id];\n";
};
} // namespace

TEST_F(CacheTest, AResultIsReadBackWhole) {
  Result result = check(racy, nullptr), copy;
  std::string bytes = toBytes(result);
  ArchiveReader reader(bytes);
  reader(copy);
  ASSERT_TRUE(reader.isDone());
  EXPECT_EQ(toBytes(copy), bytes);
  ASSERT_EQ(copy.findings.size(), 1U);
  EXPECT_TRUE(
      copy.findings[0].witness->isSameCase(*result.findings[0].witness));
  ASSERT_FALSE(copy.conditions.empty());
  EXPECT_TRUE(copy.conditions[0].hasSameCause(result.conditions[0]));

  for (size_t size = 0; size != bytes.size(); ++size) {
    ArchiveReader cut(StringRef(bytes).take_front(size));
    Result part;
    cut(part);
    EXPECT_FALSE(cut.isDone()) << size;
  }
}

TEST_F(CacheTest, BytesDoNotSlipBetweenFields) {
  using Words = std::vector<std::string>;
  EXPECT_NE(toBytes(Words{"ab", "c"}), toBytes(Words{"a", "bc"}));
  EXPECT_NE(toBytes(Words{"a"}, Words{}), toBytes(Words{}, Words{"a"}));
  EXPECT_NE(toBytes(std::optional<int>()), toBytes(std::optional<int>(0)));
}

TEST_F(CacheTest, ProgramsThatDifferInTheirPlacesShareARun) {
  check(racy, &cache);
  std::string moved = "// Another line.\n\n    " + racy;
  Result shared = check(moved, &cache);
  EXPECT_EQ(cache.countRuns(), 1U);
  EXPECT_EQ(toBytes(shared), toBytes(check(moved, nullptr)));

  Result other = check("tile[id] = id;\nwords[id] = tile[id];\n", &cache);
  EXPECT_EQ(cache.countRuns(), 2U);
  EXPECT_TRUE(other.findings.empty());
}

TEST_F(CacheTest, EachSubgroupSizeRunsOnce) {
  std::string body = "words[subgroupShuffleXor(id, 4)] = 1;\n";
  check(body, &cache, "desktop");
  size_t runs = cache.countRuns();
  EXPECT_GT(runs, 1U);
  EXPECT_EQ(toBytes(check("\n" + body, &cache, "desktop")),
            toBytes(check("\n" + body, nullptr, "desktop")));
  EXPECT_EQ(cache.countRuns(), runs);
}
