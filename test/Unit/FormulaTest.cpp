//===- FormulaTest.cpp - The language of conditions -----------------------===//

#include "gpu-validation/Report/Wording.h"
#include "llvm/Support/raw_ostream.h"
#include "gtest/gtest.h"

#include <random>

using namespace mlir::gpu_validation;
using llvm::DynamicAPInt;

/// The formula as it is printed, or the message of the error.
static std::string reprintFormula(llvm::StringRef text) {
  llvm::Expected<Formula> formula = Formula::parse(text);
  return formula ? formula->str() : toString(formula.takeError());
}

/// The value where `n` is 7 and no other term is known.
static std::string evaluateFormula(llvm::StringRef text) {
  std::optional<DynamicAPInt> value =
      cantFail(Formula::parse(text)).evaluate([](const Formula &term) {
        return term.str() == "n" ? std::optional(DynamicAPInt(7))
                                 : std::nullopt;
      });
  if (!value)
    return "none";
  std::string digits;
  llvm::raw_string_ostream(digits) << *value;
  return digits;
}

static std::string repeatText(llvm::StringRef text, size_t times) {
  std::string result;
  while (times-- != 0)
    result += text;
  return result;
}

TEST(Formula, PrintsWhatItReads) {
  for (const char *text :
       {"bytes(0:1) >= 4 * ((rows - 1) * pitch + n)", "a - (b - c) - -5",
        "bytes(B[2]) > highest(nodes.left)", "spec(0) == spec(ROWS)",
        "(b.c < 1 && !apart(a, 0:2)) || !(groups.z == 1)", "(a < b) == (c < d)",
        "(a < b) * 4", "!!apart(a, b)", "1 << n + 1 <= (1 << n) + 1",
        "-(a * b) / -c", "min(a + 1, ceil_div(width, width(image)))",
        "`min` + `groups.x` + `a b` + `a``b` + ``", "bytes(`a, b`)",
        "-9223372036854775808 < 9223372036854775807"})
    EXPECT_EQ(reprintFormula(text), text);
  EXPECT_EQ(reprintFormula(" ((a)+(b*c))<=`d` "), "a + b * c <= d");
  EXPECT_EQ(reprintFormula("a<1&&b<1||(c<1||d<1)"),
            "(a < 1 && b < 1) || c < 1 || d < 1");
}

TEST(Formula, NamesTheColumnOfAnError) {
  for (auto [text, message] :
       std::initializer_list<std::pair<const char *, const char *>>{
           {"", "column 1: expected a number or a name"},
           {"a = 1", "column 3: expected '==' instead of '='"},
           {"4 n", "column 3: expected an operator"},
           {"(a", "column 3: expected ')'"},
           {"apart(a)", "column 8: expected ','"},
           {"bytes(0)", "column 7: expected a name"},
           {"size(a)", "column 1: there is no function 'size'"},
           {"1 + `a", "column 5: this backquote is never closed"},
           {"a < b < c", "column 1: expected a number, but found a claim"},
           {"a < b && c", "column 10: expected a claim, but found a number"},
           {"!a", "column 2: expected a claim, but found a number"},
           {"n < 9223372036854775808",
            "column 5: this number does not fit in 64 signed bits"},
           {"-9223372036854775809",
            "column 1: this number does not fit in 64 signed bits"},
           {"groups.w", "column 1: 'groups.w' is reserved; a host value of "
                        "that name stands in backquotes"}})
    EXPECT_EQ(reprintFormula(text), message);
}

TEST(Formula, LimitsLengthAndNesting) {
  std::string longest(Formula::maxBytes, 'a');
  EXPECT_EQ(reprintFormula(longest), longest);
  EXPECT_EQ(reprintFormula(longest + "a"),
            "column 65537: a formula may have at most 65536 bytes");
  std::string sum = "a" + repeatText(" + a", Formula::maxDepth - 1);
  EXPECT_EQ(reprintFormula(sum), sum);
  EXPECT_EQ(reprintFormula(sum + " + a"),
            "column 1: a formula may nest at most 256 levels deep");
  EXPECT_EQ(reprintFormula(repeatText("(", 255) + "a" + repeatText(")", 255)),
            "a");
  for (const char *opening : {"(", "-", "!"})
    EXPECT_EQ(reprintFormula(repeatText(opening, 60000)),
              "column 257: a formula may nest at most 256 levels deep");
  std::string chain = "a < 1" + repeatText(" && a < 1", 5000);
  EXPECT_EQ(reprintFormula(chain), chain);
}

TEST(Formula, EvaluatesOnUnboundedIntegers) {
  for (auto [text, value] :
       std::initializer_list<std::pair<const char *, const char *>>{
           {"-n / 2", "-4"},
           {"-n % 2", "1"},
           {"n % -2", "-1"},
           {"ceil_div(n, 2) + ceil_div(-n, 2)", "1"},
           {"min(n, 3) * max(n, 3) - 1", "20"},
           {"n << 64", "129127208515966861312"},
           {"-9223372036854775808 / -1", "9223372036854775808"},
           {"(n < 7) + (n <= 7) + (n > 7) + (n >= 7) + (n != 7)", "2"},
           {"n == 7 || 1 / 0 > m", "1"},
           {"!(n == 7) && m > 0", "0"},
           {"n == 7 && m > 0", "none"},
           {"n % 0", "none"},
           {"1 << -1", "none"},
           {"1 << 1023 > 0", "1"},
           {"1 << 1024", "none"},
           {"1 << (1 << 100)", "none"},
           {"(1 << 600) * (-1 << 600)", "none"}})
    EXPECT_EQ(evaluateFormula(text), value) << text;
}

/// A claim or a number with at most `depth` levels of operations.
static Formula makeRandomFormula(std::mt19937 &random, bool isClaim,
                                 unsigned depth) {
  using Kind = Formula::Kind;
  auto pick = [&](Kind first, Kind last) {
    return Kind(int(first) + random() % (int(last) - int(first) + 1));
  };
  const char *names[] = {"n",   "a.b", "0:1", "B[2]", "groups.x", "min",    "`",
                         "a`b", "",    "7",   "a.",   "bytes",    "f(x, y)"};
  const int64_t numbers[] = {0, 1, -1, 64, INT64_MIN, INT64_MAX};
  if (depth == 0 || random() % 8 == 0) {
    if (!isClaim && random() % 3 == 0)
      return numbers[random() % std::size(numbers)];
    Kind kind = isClaim ? pick(Kind::Distinct, Kind::Same)
                        : pick(Kind::Value, Kind::Stride);
    if (kind == Kind::Groups)
      return Formula::getGroups(random() % 3);
    std::vector<std::string> subjects(kind >= Kind::Apart ? 2 : 1);
    for (std::string &subject : subjects)
      subject = names[random() % std::size(names)];
    return Formula::getTerm(kind, subjects);
  }
  Kind kind = isClaim ? pick(Kind::Less, Kind::Or)
                      : pick(Kind::Negate, Kind::CeilDivide);
  std::vector<Formula> operands(kind == Kind::Negate || kind == Kind::Not ? 1
                                                                          : 2);
  for (Formula &operand : operands)
    operand = makeRandomFormula(random, kind >= Kind::Not || random() % 10 == 0,
                                depth - 1);
  return Formula::get(kind, operands);
}

TEST(Formula, SurvivesARoundTrip) {
  Formula previous;
  for (unsigned seed = 0; seed != 2000; ++seed) {
    std::mt19937 random(seed);
    Formula formula = makeRandomFormula(random, seed % 2 == 0, seed % 6);
    ASSERT_EQ(reprintFormula(formula.str()), formula.str());
    ASSERT_TRUE(cantFail(Formula::parse(formula.str())) == formula)
        << formula.str();
    ASSERT_EQ(formula < previous || previous < formula,
              formula.str() != previous.str());
    ASSERT_FALSE(describe(formula).empty());
    previous = formula;
  }
}

TEST(Formula, ReadsAsEnglish) {
  for (auto [text, english] :
       std::initializer_list<std::pair<const char *, const char *>>{
           {"entries <= 256", "'entries' is at most 256"},
           {"a < b", "'a' is less than b"},
           {"n >= 0", "'n' is not negative"},
           {"n >= 4", "'n' is at least 4"},
           {"rows * pitch <= n", "rows x pitch is at most n"},
           {"n != 0", "'n' is not zero"},
           {"bytes(out) >= 4 * ((rows - 1) * pitch + n)",
            "'out' holds at least 4 x ((rows - 1) x pitch + n) bytes"},
           {"bytes(0:1) >= 256 * groups.x",
            "the buffer at binding 0:1 holds at least 256 x (the group count "
            "along x) bytes"},
           {"n / 4 <= bytes(b) % (2 * m)",
            "(n / 4) is at most ((the size of 'b') % (2 x m))"},
           {"groups.x <= 16", "the dispatch has at most 16 workgroups along x"},
           {"groups.y == 1 && groups.z == 1",
            "the dispatch has one workgroup along y and z"},
           {"rows != 0 && columns != 0", "'rows' and 'columns' are not zero"},
           {"width <= 9 && height <= 9 && n <= 8",
            "'width' and 'height' are at most 9 and 'n' is at most 8"},
           {"apart(a, b)", "no other buffer overlaps 'a'"},
           {"apart(a, b) && apart(a, c) && apart(b, c)",
            "no other buffer overlaps 'a' or 'b'"},
           {"apart(a, b) || same(a, b)",
            "'a' overlaps 'b' only as the very same range"},
           {"(apart(a, b) || same(a, b)) && (apart(a, c) || same(a, c))",
            "'a' overlaps 'b' or 'c' only as the very same range"},
           {"n == 0 || apart(a, b) || same(a, b)",
            "'n' is zero, 'a' and 'b' do not overlap or they are the very same "
            "range"},
           {"base % 4 == 0", "'base' is a multiple of 4"},
           {"n <= width(image) || robust(image)",
            "'n' is at most the width of 'image' or accesses beyond 'image' "
            "are robust"},
           {"lowest(ids) >= 0", "the lowest number in 'ids' is not negative"},
           {"spec(3) == 64 && spec(flag) == 0",
            "constant 3 is 64 and flag is 0"},
           {"mode == 0 || bytes(bias) >= 4 * n",
            "'mode' is zero or 'bias' holds at least 4 x n bytes"},
           {"a > 1 && (b < 1 || !distinct(c))",
            "'a' is more than 1 and ('b' is less than 1 or the numbers in 'c' "
            "are not all different)"}})
    EXPECT_EQ(describe(cantFail(Formula::parse(text))), english);

  Formula named =
      Formula::get(Formula::Kind::Equal,
                   {Formula::getTerm(Formula::Kind::Spec, {"3", "rows"}), 64});
  EXPECT_EQ(describe(named), "rows (id 3) is 64");
  EXPECT_TRUE(named == cantFail(Formula::parse("spec(3) == 64")));
}
