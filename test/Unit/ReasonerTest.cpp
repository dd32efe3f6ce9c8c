//===- ReasonerTest.cpp - What follows from formulas ----------------------===//

#include "gpu-validation/Kernel/Reasoner.h"
#include "llvm/ADT/Sequence.h"
#include "gtest/gtest.h"

#include <random>

using namespace mlir::gpu_validation;
using Answer = Reasoner::Answer;

static Formula readClaim(llvm::StringRef text) {
  return cantFail(Formula::parse(text));
}

using Questions = std::initializer_list<std::pair<std::string, const char *>>;

static void expectAnswers(Answer expected, Questions questions) {
  for (const auto &[premises, text] : questions) {
    Formula given = readClaim(premises), claim = readClaim(text);
    Reasoner::Judgement judgement = Reasoner(given).judge(claim);
    EXPECT_EQ(judgement.answer, expected) << premises << " => " << text;
    if (judgement.answer != Answer::Contradicted)
      continue;
    EXPECT_TRUE(holds(given, judgement.example)) << premises;
    EXPECT_FALSE(holds(claim, judgement.example)) << text;
  }
}

static const std::string tensor =
    "a >= 1 && b >= 1 && c >= 1 && d >= 1 && n == a * b * c * d && s1 >= a && "
    "s2 >= s1 * b && s3 >= s2 * c && bytes(t) >= 4 * s3 * d";

TEST(Reasoner, Proves) {
  expectAnswers(
      Answer::Follows,
      {{"bytes(w) == 4 * n", "bytes(w) / 4 >= n"},
       {"groups.x == ceil_div(n, 64)", "64 * groups.x >= n && n >= 1"},
       {"groups.x == ceil_div(n, 64)", "groups.x == (n + 63) / 64"},
       {"groups.x == ceil_div(n, 64)", "16 * groups.x >= ceil_div(n, 4)"},
       {"groups.x == ceil_div(n, 64) && n % 128 == 0", "64 * groups.x <= n"},
       {"n % k == 0 && k >= 1", "n / k * k == n"},
       {"r == n % 64 && r == 0", "64 * ceil_div(n, 64) <= n"},
       {"n % 8 == 0", "n % 4 == 0"},
       {"n >= 0", "n / 4 / 8 == n / 32"},
       {"0 <= a && a <= b && 0 <= c && c <= d", "a * c <= b * d"},
       {"a * b <= c * b && b >= 1", "a <= c"},
       {"a >= 0 && b >= 0 && a * b >= 1", "a != 0"},
       {"w >= 1 && h >= 1 && p >= w && bytes(x) >= 4 * p * h",
        "bytes(x) >= 4 * w * h"},
       {"d >= 1 && k >= 0 && 0 <= n && n <= k * d", "n / d <= k"},
       {"d >= 1 && n >= 0", "n / d <= n && n % d < d"},
       {"d >= 1 && n >= 1 && groups.x == ceil_div(n, d)", "groups.x * d >= n"},
       {tensor, "bytes(t) >= 4 * (a + (b - 1) * s1 + (c - 1) * s2 + "
                "(d - 1) * s3)"},
       {tensor, "bytes(t) >= 4 * n"},
       {tensor, "(n - 1) / (a * b * c) < d"},
       {tensor + " && bytes(t) <= 1073741824", "(a * b) % 4294967296 == a * b"},
       {"a >= 0 && w == a / 2 + 1 && n % w == 0", "w + w * ((n - 1) / w) <= n"},
       {"a >= 1 && b >= 1 && c >= 1 && d >= 1 && n == a * b && n == c * d",
        "(n - 1) / c < d"},
       {"a <= 5 || b <= 5", "min(a, b) <= 5"},
       {"max(a, b) <= n", "a + b <= 2 * n"},
       {"m == 0 || bytes(b) >= 8 * n && n >= 0", "m == 0 || bytes(b) >= 4 * n"},
       {"same(a, b)", "apart(a, b) || same(a, b)"},
       {"0 <= s && s <= 5 && n == 1 << s", "n <= 32 && 32 % n == 0"},
       {"n >= 0", "n == 0 || 7 / n <= 7"},
       {"a < b", "(a < b) + (a != b) == 2"},
       {"n <= 4294967295 && n >= 0", "n * n < 1 << 64"}});
}

TEST(Reasoner, FindsExamples) {
  expectAnswers(
      Answer::Contradicted,
      {{"bytes(w) == 4 * n", "bytes(w) >= 4 * n + 4"},
       {"groups.x == ceil_div(n, 64)", "64 * groups.x <= n"},
       {"groups.x == ceil_div(n, 64) && n % 32 == 0", "64 * groups.x <= n"},
       {"n > 8", "n <= 4000000000"},
       {"n >= 0", "7 / n <= 7"},
       {"n <= 0", "1 << n <= 1"},
       {"a <= b && c <= d", "a * c <= b * d"},
       {"a <= 10 && b <= 10 && c <= 10 && a >= 0 && b >= 0 && c >= 0",
        "a * b * c < 1000"},
       {tensor, "bytes(t) >= 4 * (a + b * s1 + (c - 1) * s2 + (d - 1) * s3)"},
       {"!apart(a, b)", "apart(a, b) || same(a, b)"}});
  Reasoner::Judgement least =
      Reasoner(readClaim("n >= 1")).judge(readClaim("n <= 256"));
  EXPECT_EQ(least.example.at(readClaim("n")), 257);
}

TEST(Reasoner, SaysWhatItDoesNotKnow) {
  // This is true, but not for any reason that the method has.
  expectAnswers(Answer::Unknown, {{"a >= 1 && b >= 1 && c >= 1",
                                   "a * a * a + b * b * b != c * c * c"}});
}

TEST(Reasoner, FindsContradictions) {
  for (const char *text :
       {"n > 8 && n < 4", "a < b && b < c && c < a", "2 * a == 2 * b + 1",
        "groups.x == 0", "n / 0 == 1", "a == b + 1 && b == a + 1",
        "n % 4 == 0 && n % 2 == 1", "robust(a) && !robust(a)"})
    EXPECT_TRUE(Reasoner(readClaim(text)).isContradictory()) << text;
  EXPECT_FALSE(Reasoner(readClaim("a == b && b == a")).isContradictory());
}

TEST(Reasoner, StaysWithinItsBudget) {
  std::string squares = "v0 >= 2", choices = "v0 >= 0";
  for (unsigned index : llvm::seq(1, 600)) {
    std::string own = "v" + std::to_string(index);
    std::string last = "v" + std::to_string(index - 1);
    squares += " && " + own + " == " + last + " * " + last + " + 1";
    choices +=
        " && (" + own + " > " + last + " || " + own + " > 2 * " + last + ")";
  }
  EXPECT_NE(Reasoner(readClaim(squares)).judge(readClaim("v599 < 0")).answer,
            Answer::Follows);
  EXPECT_NE(Reasoner(readClaim(choices)).judge(readClaim("v599 > v0")).answer,
            Answer::Contradicted);
}

static const Formula unknowns[] = {
    Formula::getTerm(Formula::Kind::Value, {"a"}),
    Formula::getTerm(Formula::Kind::Value, {"b"}),
    Formula::getTerm(Formula::Kind::Bytes, {"c"})};

static Formula makeSmallFormula(std::mt19937 &random, bool isClaim,
                                unsigned depth) {
  using Kind = Formula::Kind;
  if (!isClaim && (depth == 0 || random() % 3 == 0))
    return random() % 3 == 0 ? Formula(int64_t(random() % 8) - 2)
                             : unknowns[random() % 3];
  Kind first = isClaim ? Kind::Less : Kind::Negate;
  Kind last = !isClaim    ? Kind::CeilDivide
              : depth < 2 ? Kind::Unequal
                          : Kind::Or;
  auto kind = Kind(int(first) + random() % (int(last) - int(first) + 1));
  std::vector<Formula> operands(kind == Kind::Negate || kind == Kind::Not ? 1
                                                                          : 2);
  for (Formula &operand : operands)
    operand = makeSmallFormula(
        random, kind >= Kind::Not || (depth > 1 && random() % 16 == 0),
        std::max(depth, 1U) - 1);
  return Formula::get(kind, operands);
}

TEST(Reasoner, AgreesWithTheEvaluator) {
  unsigned proofs = 0, examples = 0;
  constexpr unsigned questions = 200;
  for (unsigned seed : llvm::seq(questions)) {
    std::mt19937 random(seed);
    Formula given = Formula::get(
        Formula::Kind::And,
        {makeSmallFormula(random, true, 2), makeSmallFormula(random, true, 2),
         readClaim(seed % 2 ? "a >= 0 && b >= 0 && a <= 6 && b <= 6"
                            : "a <= 6 && b <= 6")});
    Formula claim = makeSmallFormula(random, true, 3);
    Answer answer = Reasoner(given).judge(claim).answer;
    examples += answer == Answer::Contradicted;
    if (answer != Answer::Follows)
      continue;
    ++proofs;
    for (int64_t code : llvm::seq(13 * 13 * 7)) {
      Example point = {{unknowns[0], (code % 13) - 6},
                       {unknowns[1], (code / 13 % 13) - 6},
                       {unknowns[2], code / 169}};
      ASSERT_TRUE(!holds(given, point) || holds(claim, point))
          << given.str() << " => " << claim.str() << " at " << code;
    }
  }
  EXPECT_GT(proofs, questions / 8);
  EXPECT_GT(proofs + examples, questions * 9 / 10);
}
