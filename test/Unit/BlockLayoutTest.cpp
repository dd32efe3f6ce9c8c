//===- BlockLayoutTest.cpp - The layout rules that a block keeps ----------===//

#include "gpu-validation/Vulkan/BlockLayout.h"
#include "gtest/gtest.h"

using namespace mlir::gpu_validation;
using vulkan::BlockLayout;
using vulkan::Storage;
using Defect = BlockLayout::Defect;

/// The first feature of each requirement, with a space after it.
static std::string getFeatures(const BlockLayout &block, Storage storage) {
  std::string names;
  for (const vulkan::FeatureRequirement &each : block.getRequirements(storage))
    names += getName(each.anyOf.front()).str() + " ";
  return names;
}

/// A struct of `first`, and a float at `offset`.
static BlockLayout followWithFloat(BlockLayout::Member first, uint32_t offset) {
  BlockLayout number = BlockLayout::scalar(4);
  return BlockLayout::structure({first, {&number, offset}});
}

TEST(BlockLayout, NeedsTheScalarLayoutToFillPadding) {
  BlockLayout vectors = BlockLayout::array(BlockLayout::vector(4, 3), 16, 2);
  EXPECT_EQ(
      getFeatures(followWithFloat({&vectors, 0}, 32), Storage::StorageBuffer),
      "");
  BlockLayout tight = followWithFloat({&vectors, 0}, 28);
  EXPECT_EQ(getFeatures(tight, Storage::StorageBuffer), "scalarBlockLayout ");
  EXPECT_EQ(tight.getDefect(), Defect::None);
  EXPECT_EQ(followWithFloat({&vectors, 0}, 24).getDefect(), Defect::BadOffset);
}

TEST(BlockLayout, NamesEachFeatureThatAUniformBufferNeeds) {
  BlockLayout numbers = BlockLayout::array(BlockLayout::scalar(4), 4, 1);
  BlockLayout pair = BlockLayout::vector(4, 2);
  BlockLayout block = BlockLayout::structure({{&numbers, 0}, {&pair, 4}});
  EXPECT_EQ(getFeatures(block, Storage::UniformBuffer),
            "uniformBufferStandardLayout VK_KHR_relaxed_block_layout ");
  EXPECT_EQ(getFeatures(block, Storage::PushConstants),
            "VK_KHR_relaxed_block_layout ");
}

TEST(BlockLayout, SizesAnArrayOfMatricesByItsMember) {
  BlockLayout matrices =
      BlockLayout::array(BlockLayout::matrix(4, 4, 2), 32, 2);
  auto getDefect = [&](uint32_t stride) {
    return BlockLayout::structure({{&matrices, 0, stride, /*isRowMajor=*/false,
                                    /*isColumnMajor=*/true}})
        .getDefect();
  };
  EXPECT_EQ(getDefect(0), Defect::NoMatrixStride);
  EXPECT_EQ(getDefect(4), Defect::BadStride);
  EXPECT_EQ(getDefect(8), Defect::None);
  EXPECT_EQ(getDefect(12), Defect::BadStride);
}

TEST(BlockLayout, SaturatesASizeThatOverflows) {
  BlockLayout huge =
      BlockLayout::array(BlockLayout::scalar(4), 1U << 31, int64_t{1} << 40);
  EXPECT_EQ(followWithFloat({&huge, 0}, 1U << 31).getDefect(),
            Defect::BadOffset);
}
