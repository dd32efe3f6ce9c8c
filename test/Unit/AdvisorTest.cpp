//===- AdvisorTest.cpp - Dispatch arithmetic and advice by class ----------===//

#include "gpu-validation/Advisor/Advice.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "gtest/gtest.h"

#include <random>

using namespace llvm;
using namespace mlir::gpu_validation;

static Device make(StringRef profile, StringRef field = "",
                   StringRef value = "") {
  Device device = cantFail(Device::getProfile(profile));
  if (!field.empty())
    cantFail(device.set(field, value));
  return device;
}

static std::string choose(OpClass opClass, ArrayRef<Device> devices,
                          std::optional<Size> problem = {}) {
  return advise({std::nullopt, opClass, nullptr, problem}, devices)
      .workgroupSize.str();
}

static Advice estimate(WorkgroupSize size, Size problem,
                       StringRef profile = "desktop") {
  return advise({size, std::nullopt, nullptr, problem}, make(profile));
}

TEST(Sizes, Print) {
  EXPECT_EQ(WorkgroupSize(256).str(), "256");
  EXPECT_EQ(WorkgroupSize(16, 16).str(), "16x16");
  EXPECT_EQ(WorkgroupSize(8, 8, 4).str(), "8x8x4");
  EXPECT_EQ(WorkgroupSize(8, 1, 4).str(), "8x1x4");
  EXPECT_EQ(DispatchSize(3, 4).str(), "dispatch(3x4x1)");
}

TEST(Sizes, TotalsDoNotWrap) {
  EXPECT_EQ(WorkgroupSize(65536, 65536).getTotal(), uint64_t(1) << 32);
  EXPECT_EQ(DispatchSize(1u << 31, 1u << 31, 4).getTotal(), UINT64_MAX);
  EXPECT_EQ(DispatchSize(UINT64_MAX, UINT64_MAX, 0).getTotal(), 0u);
}

TEST(Sizes, FitUpToTheLimit) {
  Device device = make("vulkan1.1");
  EXPECT_TRUE(WorkgroupSize(16, 8).fits(device));
  EXPECT_FALSE(WorkgroupSize(43, 3).fits(device));
  EXPECT_TRUE(WorkgroupSize(1, 1, 64).fits(device));
  EXPECT_FALSE(WorkgroupSize(1, 1, 65).fits(device));
  EXPECT_FALSE(WorkgroupSize(8, 0).fits(device));
  EXPECT_TRUE(DispatchSize(65535, 0).fits(device));
  EXPECT_FALSE(DispatchSize(1, 65536).fits(device));
  EXPECT_FALSE(WorkgroupSize(256).fits({make("desktop"), device}));
}

TEST(Sizes, CoverAProblem) {
  EXPECT_EQ(getCoveringGroups(1000, 256), DispatchSize(4));
  EXPECT_EQ(getCoveringGroups({1920, 1080}, {16, 16}), DispatchSize(120, 68));
  EXPECT_EQ(getCoveringGroups(0, 64), DispatchSize(0));
  EXPECT_EQ(getCoveringGroups(UINT64_MAX, 2), DispatchSize(uint64_t(1) << 63));
  EXPECT_FALSE(getCoveringGroups(1000, 0));
}

TEST(Sizes, FoldOntoTheNextAxis) {
  Device device = make("vulkan1.1");
  EXPECT_EQ(DispatchSize(65535).fold(device), DispatchSize(65535));
  EXPECT_EQ(DispatchSize(65536).fold(device), DispatchSize(32768, 2));
  EXPECT_EQ(DispatchSize(70001, 40000).fold(device),
            DispatchSize(35001, 40000, 2));
  EXPECT_FALSE(DispatchSize(1, 1, 65536).fold(device));
  EXPECT_FALSE(DispatchSize(UINT64_MAX, UINT64_MAX).fold(device));
}

TEST(Sizes, PreferWholeSubgroups) {
  EXPECT_EQ(getPreferredMultiple(make("lavapipe")), 8u);
  EXPECT_EQ(getPreferredMultiple(make("vulkan1.1")), 32u);
  EXPECT_EQ(getPreferredMultiple(make("vulkan1.1", "vendorID", "0x1002")), 64u);
  EXPECT_EQ(getPreferredMultiple({make("lavapipe"), make("adreno740")}), 128u);
}

TEST(Advice, Estimates) {
  EXPECT_EQ(estimate(512, 512).invocationShare, 0.5);
  EXPECT_EQ(estimate(2048, 512).invocationShare, 1);
  EXPECT_FALSE(estimate(2048, 512).fits);
  EXPECT_EQ(estimate(256, 1000).usefulShare, 1000.0 / 1024);
  EXPECT_EQ(estimate({16, 16}, {1920, 1080}).totalInvocations, 2088960u);
  EXPECT_EQ(estimate(48, 48).laneShare, 0.75);
  EXPECT_EQ(estimate(48, 48, "lavapipe").laneShare, 1);
  EXPECT_EQ(estimate(64, 0).totalInvocations, 0u);
  EXPECT_FALSE(estimate(0, 64).fits);
  EXPECT_FALSE(estimate(0, 64).groups);
  EXPECT_EQ(estimate(1, 65536).foldedGroups, DispatchSize(32768, 2));
}

TEST(Advice, SuitsTheClass) {
  Device desktop = make("desktop");
  EXPECT_EQ(choose(OpClass::ToneMapping, desktop), "256");
  EXPECT_EQ(choose(OpClass::Image2D, desktop), "64x4");
  EXPECT_EQ(choose(OpClass::Convolution, desktop), "32x8");
  Device tight = make("desktop", "maxComputeSharedMemorySize", "16384");
  EXPECT_EQ(choose(OpClass::Image2D, tight), "64x4");
  EXPECT_EQ(choose(OpClass::Convolution, tight), "16x8");
}

TEST(Advice, SuitsTheProblem) {
  Device desktop = make("desktop");
  EXPECT_EQ(choose(OpClass::Buffer1D, desktop, 10), "32");
  EXPECT_EQ(choose(OpClass::Buffer1D, make("amd-rx9070xt"), 10), "64");
  EXPECT_EQ(choose(OpClass::Image2D, desktop, Size(4, 4096)), "4x64");
  EXPECT_EQ(choose(OpClass::Image2D, desktop, Size(4096, 1)), "256");
  // 256 would need 65536 workgroups, which is one too many.
  EXPECT_EQ(choose(OpClass::Buffer1D, desktop, 1 << 24), "512");
}

TEST(Advice, ShrinksWithTheDevice) {
  const std::pair<StringRef, StringRef> steps[] = {
      {"128", "64x2"}, {"64", "32x2"}, {"32", "32"}, {"3", "2"}, {"1", "1"}};
  for (auto [limit, size] : steps)
    EXPECT_EQ(choose(OpClass::Image2D,
                     make("desktop", "maxComputeWorkGroupInvocations", limit)),
              size);
  EXPECT_EQ(choose(OpClass::Buffer1D, {make("desktop"), make("vulkan1.1")}),
            "128");
}

/// A number from 1 to 2^`bits`, as likely to be small as large.
static uint64_t pickSize(std::mt19937_64 &random, unsigned bits) {
  uint64_t range = uint64_t(1) << random() % (bits + 1);
  return 1 + random() % range;
}

static Device pickDevice(std::mt19937_64 &random) {
  ArrayRef<StringRef> names = Device::getProfileNames();
  Device device = make(names[random() % names.size()]);
  for (StringRef field :
       {"maxComputeWorkGroupSize", "maxComputeWorkGroupCount"})
    if (random() % 2)
      cantFail(
          device.set(field, formatv("{0},{1},{2}", pickSize(random, 11),
                                    pickSize(random, 11), pickSize(random, 11))
                                .str()));
  for (StringRef field :
       {"maxComputeWorkGroupInvocations", "maxComputeSharedMemorySize"})
    if (random() % 2)
      cantFail(device.set(field, utostr(pickSize(random, 16))));
  return device;
}

TEST(Advice, AlwaysFitsAndCovers) {
  std::mt19937_64 random(1);
  for (unsigned trial = 0; trial < 1000; ++trial) {
    std::vector<Device> devices;
    for (uint64_t count = pickSize(random, 2); count > 0; --count)
      devices.push_back(pickDevice(random));
    AdviceRequest request;
    if (random() % 4)
      request.opClass = OpClass(random() % getOpClassNames().size());
    Size problem(pickSize(random, 32) - 1, pickSize(random, 12),
                 pickSize(random, 4));
    request.problemSize = problem;

    Advice advice = advise(request, devices);
    WorkgroupSize size = advice.workgroupSize;
    SCOPED_TRACE("trial " + std::to_string(trial) + ": " + size.str());
    ASSERT_TRUE(advice.fits);
    for (unsigned axis = 0; axis < 3; ++axis) {
      for (const Device &device : devices) {
        ASSERT_LE(size[axis], device.get(Limit::maxComputeWorkGroupSize, axis));
        ASSERT_LE(size.getTotal(),
                  device.get(Limit::maxComputeWorkGroupInvocations));
      }
      uint64_t launched = advice.groups.value()[axis] * size[axis];
      ASSERT_GE(launched, problem[axis]);
      ASSERT_LT(launched, problem[axis] + size[axis]);
    }
    if (advice.foldedGroups) {
      ASSERT_TRUE(advice.foldedGroups->fits(devices));
      ASSERT_GE(advice.foldedGroups->getTotal(), advice.groups->getTotal());
    }
    // A workgroup has whole subgroups wherever the x axis has room for one.
    if (uint64_t lanes = getPreferredMultiple(devices);
        WorkgroupSize(lanes).fits(devices)) {
      ASSERT_EQ(size.getTotal() % lanes, 0u);
    }
  }
}
