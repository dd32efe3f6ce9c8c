//===- ProverTest.cpp - What follows from what, as formulas ---------------===//

#include "Engine/Prove/Formulas.h"
#include "gtest/gtest.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

/// Whether `claim` follows from `facts`, in which each name is a 32-bit value
/// that is unsigned, or signed if the name begins with an `s`.
static Answer ask(llvm::ArrayRef<llvm::StringRef> facts,
                  llvm::StringRef claim) {
  Algebra algebra(/*laneCount=*/1);
  Guards guards(algebra);
  Prover prover(algebra, guards);
  FormulaReader reader(algebra, [](const Formula &term) {
    return term.str().front() == 's' ? Range{INT32_MIN, INT32_MAX}
                                     : Range{0, UINT32_MAX};
  });
  auto read = [&](llvm::StringRef text) {
    return reader.read(llvm::cantFail(Formula::parse(text)));
  };
  Guard guard;
  for (llvm::StringRef fact : facts)
    guard = guards.assume(guard, read(fact));
  return prover.ask(read(claim), guard);
}

TEST(Prover, ChainsInequalities) {
  EXPECT_EQ(ask({"i < n", "n <= 256"}, "i <= 255"), Answer::Yes);
  EXPECT_EQ(ask({"i < n", "n <= 256"}, "i <= 254"), Answer::Unknown);
  EXPECT_EQ(ask({"i < n", "n <= 256"}, "i >= 256"), Answer::No);
  EXPECT_EQ(ask({"i < n"}, "i <= 255"), Answer::Unknown);
}

TEST(Prover, KnowsTheRangeOfAType) {
  EXPECT_EQ(ask({}, "n >= 0"), Answer::Yes);
  EXPECT_EQ(ask({}, "sn >= 0"), Answer::Unknown);
  EXPECT_EQ(ask({}, "n <= 4294967295"), Answer::Yes);
  EXPECT_EQ(ask({}, "n <= 2147483647"), Answer::Unknown);
  EXPECT_EQ(ask({}, "n + 1 <= 4294967295"), Answer::Unknown);
}

TEST(Prover, BoundsAnIndexIntoRows) {
  EXPECT_EQ(ask({"x < w", "y < h"}, "y * w + x < w * h"), Answer::Yes);
  EXPECT_EQ(ask({"x <= w", "y < h"}, "y * w + x < w * h"), Answer::Unknown);
}

TEST(Prover, KeepsTheSignOfAFactorOpen) {
  EXPECT_EQ(ask({"a <= b"}, "a * n <= b * n"), Answer::Yes);
  EXPECT_EQ(ask({"a <= b"}, "a * sn <= b * sn"), Answer::Unknown);
}

TEST(Prover, BoundsQuotientsAndRemainders) {
  EXPECT_EQ(ask({}, "n % 64 <= 63"), Answer::Yes);
  EXPECT_EQ(ask({}, "n % 64 <= 62"), Answer::Unknown);
  EXPECT_EQ(ask({"n / 4 > i"}, "4 * i + 3 < n"), Answer::Yes);
  EXPECT_EQ(ask({"n / 4 > i"}, "4 * i + 4 < n"), Answer::Unknown);
}

TEST(Prover, SurvivesNumbersPastSixtyFourBits) {
  EXPECT_EQ(ask({}, "a * b * c <= 4294967295"), Answer::Unknown);
  EXPECT_NE(ask({}, "4294967296 * a * b <= 4611686018427387904"), Answer::Yes);
}
