//===- ProgramTest.cpp - What the builder makes of a reader's calls -------===//

#include "gpu-validation/Kernel/Builder.h"
#include "gpu-validation/Kernel/LinearForm.h"
#include "llvm/Support/raw_ostream.h"
#include "gtest/gtest.h"

using namespace mlir::gpu_validation::program;

namespace {
class ProgramTest : public testing::Test {
protected:
  NodeId number(uint64_t bits) { return b.constant(bits); }
  NodeId below(uint64_t bound) {
    return b.binary(Opcode::LessU, x, number(bound));
  }
  void use(llvm::ArrayRef<NodeId> values) { b.add(Opcode::Use, 0, values); }

  ObjectId addPrivate(const char *name, uint64_t bytes) {
    return b.addObject({Space::Private, name, {}, number(bytes)});
  }
  Address element(ObjectId array, NodeId index) {
    return {array, {{index, number(4), number(4)}}};
  }
  NodeId load(const Address &address, unsigned width = 32) {
    Access form;
    form.partBytes = width / 8;
    return b.access(address, form, width)[0];
  }
  void store(const Address &address, NodeId value) {
    b.access(address, {Access::Kind::Write}, 32, value);
  }

  void finish() {
    program = std::move(b).finish();
    ASSERT_EQ(llvm::toString(verify(program)), "");
  }
  /// The text of the finished program's body, after a line break.
  std::string getBody() {
    finish();
    std::string text, body = "\n";
    llvm::raw_string_ostream out(text);
    print(program, out);
    llvm::StringRef rest = llvm::StringRef(text).split("%0 = block\n").second;
    while (rest.consume_front("  ")) {
      auto [line, others] = rest.split('\n');
      body += line.str() + "\n";
      rest = others;
    }
    return body;
  }
  size_t count(Opcode opcode) const {
    return llvm::count_if(
        program.nodes, [&](const Node &node) { return node.opcode == opcode; });
  }

  Builder b;
  NodeId x = b.position(Position::LocalX);
  Program program;
};
} // namespace

TEST_F(ProgramTest, GivesPartsOnlyToVariablesThatDiffer) {
  auto differs = b.addVariable(32), same = b.addVariable(32);
  auto unused = b.addVariable(32);
  b.beginIf(below(4));
  b.set(differs, number(1));
  b.set(same, x);
  b.set(unused, number(1));
  b.beginElse();
  b.set(differs, number(2));
  b.set(same, x);
  b.end();
  use({b.get(differs), b.get(same)});
  EXPECT_EQ(getBody(), R"(
%1 = less_u local.x, 4
%2 = block
  if %1
    exit %2 (1)
  end
  exit %2 (2)
end
%3 = part %2, 0
use %3, local.x
exit %0
)");
}

TEST_F(ProgramTest, CarriesValuesOutOfLoops) {
  auto counter = b.addVariable(32), fixed = b.addVariable(32);
  auto idle = b.addVariable(32);
  b.set(counter, number(0));
  b.set(fixed, number(3));
  auto after = b.beginBlock();
  b.beginLoop();
  b.set(idle, b.binary(Opcode::Add, b.get(idle), x));
  b.set(fixed, b.get(fixed));
  NodeId step = b.binary(Opcode::Add, b.get(fixed), number(1));
  NodeId next = b.binary(Opcode::Add, b.get(counter), step);
  b.exitIf(b.binary(Opcode::LessU, x, next), after);
  b.set(counter, next);
  b.end();
  b.end();
  use(next);
  EXPECT_EQ(getBody(), R"(
%1 = block
  %2 = loop (0)
    %3 = part %2, 0
    %4 = add %3, 4
    %5 = less_u local.x, %4
    if %5
      exit %1 (%4)
    end
    exit %2 (%4)
  end
  exit %0
end
%6 = part %1, 0
use %6
exit %0
)");
}

TEST_F(ProgramTest, DissolvesCallsAndSharesTheirValues) {
  auto result = b.addVariable(32);
  b.enterCall("twice");
  auto call = b.beginBlock();
  b.beginBlock();
  b.set(result, b.binary(Opcode::Mul, number(2), x));
  b.exit(call);
  b.barrier({});
  b.end();
  b.end();
  b.leaveCall();
  b.exitIf(below(4), b.getBody());
  use({b.get(result), b.binary(Opcode::Mul, x, number(2))});
  EXPECT_EQ(getBody(), R"(
%1 = mul local.x, 2
%2 = less_u local.x, 4
if %2
  exit %0
end
use %1, %1
exit %0
)");
}

TEST_F(ProgramTest, DropsWhatNoEffectNeeds) {
  auto variable = b.addVariable(32);
  b.beginIf(below(4));
  b.set(variable, b.binary(Opcode::DivU, x, number(3)));
  b.end();
  b.beginIf(b.binary(Opcode::Equal, b.get(variable), x));
  b.add(Opcode::Ballot, 32, below(2));
  b.end();
  b.beginIf(b.constant(0, 1));
  b.barrier({});
  b.beginElse();
  b.add(Opcode::Shuffle, 32, {x, number(1)});
  b.end();
  b.exitIf(below(9), b.getBody());
  EXPECT_EQ(getBody(), R"(
%1 = shuffle.index local.x, 1
exit %0
)");
}

TEST_F(ProgramTest, KeepsAnUnusedDivisionWhoseDivisorMayBeZero) {
  b.binary(Opcode::DivU, number(1), x);
  EXPECT_EQ(getBody(), R"(
%1 = div_u 1, local.x
exit %0
)");
}

TEST_F(ProgramTest, PromotesAnArrayOnceItsIndicesAreConstant) {
  ObjectId index = addPrivate("index", 4), array = addPrivate("array", 16);
  store({index}, number(2));
  store(element(array, load({index})), x);
  b.setPlace(7);
  use({load(element(array, number(2))), load(element(array, number(3)))});
  EXPECT_EQ(getBody(), R"(
use local.x, undefined(array)
exit %0
)");
  for (const Node &node : program.nodes)
    EXPECT_TRUE(node.opcode != Opcode::Undefined || node.origin.place == 7);
  EXPECT_EQ(program[program.objects[array].bytes].datum, 16);
  EXPECT_TRUE(program.accesses.empty());
}

TEST_F(ProgramTest, KeepsInMemoryWhatTheEngineMustJudge) {
  ObjectId past = addPrivate("past", 16), mixed = addPrivate("mixed", 4);
  b.getObject(mixed).isZeroed = true;
  b.reset(past);
  b.reset(mixed);
  store(element(past, number(4)), x);
  store({mixed}, x);
  use(load({mixed, {}, 2}, 16));
  EXPECT_EQ(getBody(), R"(
write @past, 4 x 4 bytes (undefined(past))
write @mixed (0)
write @past[4 of 4 by 4] (local.x)
write @mixed (local.x)
%1 = read @mixed + 2, 1 x 2 bytes
%2 = part %1, 0 : i16
use %2
exit %0
)");
}

TEST_F(ProgramTest, ResetsAPromotedObjectInEachIteration) {
  ObjectId zeroed = addPrivate("zeroed", 4), plain = addPrivate("plain", 4);
  b.getObject(zeroed).isZeroed = true;
  b.beginLoop();
  b.reset(zeroed);
  b.reset(plain);
  use({load({zeroed}), load({plain})});
  store({zeroed}, x);
  store({plain}, x);
  b.end();
  EXPECT_EQ(getBody(), R"(
%1 = loop
  use 0, undefined(plain)
  exit %1
end
exit %0
)");
}

TEST_F(ProgramTest, ReadsMembersAsHostValues) {
  Object block = {Space::Constant, "push", {}, number(12)};
  block.members = {{4, b.addHostValue({HostValue::Kind::Scalar, "rows"})}};
  ObjectId push = b.addObject(block);
  use({load({push, {}, 4}), load({push, {}, 8}), load({push, {}, 4}, 16)});
  EXPECT_EQ(getBody(), R"(
%1 = read @push + 8
%2 = part %1, 0
%3 = read @push + 4, 1 x 2 bytes
%4 = part %3, 0 : i16
use host(rows), %2, %4
exit %0
)");
}

TEST_F(ProgramTest, GivesEachHostValueItsOwnName) {
  using Kind = HostValue::Kind;
  b.addHostValue({Kind::Scalar, "rows", "a"});
  b.addHostValue({Kind::Scalar, "count", "a"});
  b.addHostValue({Kind::Scalar, "count", "b"});
  b.addHostValue({Kind::Scalar, "count", "b"});
  b.addHostValue({Kind::Scalar, "count", "b_1"});
  HostValue stride{Kind::Extent, "input"};
  stride.dimension = 1;
  stride.measure = HostValue::Measure::Stride;
  b.addHostValue(stride);
  std::vector<std::string> names;
  Program made = std::move(b).finish();
  for (const HostValue &value : made.hostValues)
    names.push_back(value.uniqueName);
  EXPECT_EQ(names, (std::vector<std::string>{"rows", "a.count", "b_2.count",
                                             "b_3.count", "b_1.count",
                                             "input.stride1"}));
}

TEST_F(ProgramTest, ListsEachConstantOnce) {
  using mlir::gpu_validation::Defaults;
  auto list = std::make_shared<Defaults::List>(
      Defaults::List{{"rows", 3, 64}, {"", 4, -1}});
  Defaults rows(list, 0), step(list, 1);
  b.addConstants(step);
  use({b.defaultOf(rows | step, 63, 32), b.defaultOf(rows, 64, 32)});
  Program made = std::move(b).finish();
  ASSERT_EQ(made.constants.size(), 2U);
  EXPECT_EQ(made.constants[0].value, -1);
  EXPECT_EQ(made.constants[1].spell(), "rows (id 3)");
  EXPECT_EQ(made.defaults,
            (std::vector<llvm::SmallVector<uint32_t, 2>>{{1, 0}, {1}}));
}

TEST_F(ProgramTest, FoldsNothingThatTheEngineMustSee) {
  NodeId doubled = b.binary(
      Opcode::Mul,
      b.defaultOf(mlir::gpu_validation::Defaults(std::string("N")), 8, 32),
      number(2));
  EXPECT_EQ(b.getConstant(doubled), 16U);
  auto timesTwo = [&](int64_t value) {
    return b.binary(Opcode::Mul, b.indexConstant(value), b.indexConstant(2),
                    /*isIndex=*/true);
  };
  use({doubled, b.binary(Opcode::DivU, number(1), number(0)),
       timesTwo(INT32_MAX), timesTwo(int64_t(INT32_MAX) + 1), timesTwo(-3)});
  EXPECT_EQ(getBody(), R"(
%1 = mul default(N = 8), 2
%2 = div_u 1, 0
%3 = mul.index 2147483648, 2
use %1, %2, 4294967294, %3, -6
exit %0
)");
}

TEST_F(ProgramTest, FoldsIdentities) {
  use({b.binary(Opcode::Add, number(0), x), b.binary(Opcode::Mul, x, number(1)),
       b.invert(b.invert(x)), b.select(b.constant(1, 1), x, number(5)),
       b.resize(b.resize(x, 64, true), 32, true), b.binary(Opcode::Sub, x, x)});
  EXPECT_EQ(getBody(), R"(
use local.x, local.x, local.x, local.x, local.x, 0
exit %0
)");
}

TEST_F(ProgramTest, ToleratesAConfusedReader) {
  use({b.binary(Opcode::Add, x, b.constant(1, 8)), b.invert(noNode)});
  auto closed = b.beginBlock();
  b.end();
  b.exit(closed);
  b.end();
  b.beginElse();
  b.beginIf(below(4));
  NodeId inner = b.binary(Opcode::Add, x, x);
  b.exit(b.getBody());
  b.end();
  use(inner);
  b.beginLoop();
  finish();
  EXPECT_EQ(count(Opcode::Unknown), 3U);
  EXPECT_EQ(count(Opcode::Unread), 3U);
}

TEST_F(ProgramTest, FinishesDeepNestsAndManyVariables) {
  constexpr unsigned depth = 10'000;
  auto deep = b.addVariable(32);
  NodeId value = x;
  for (unsigned level = 0; level < depth; ++level) {
    b.beginIf(below(level + 1));
    for (unsigned local = 0; local < 10; ++local) {
      auto variable = b.addVariable(32);
      b.set(variable, value);
      value = b.get(variable);
    }
  }
  b.set(deep, value);
  for (unsigned level = 0; level < depth; ++level)
    b.end();
  use(b.get(deep));
  EXPECT_TRUE(b.isFull());
  finish();
  EXPECT_EQ(count(Opcode::Part), depth);
}

TEST_F(ProgramTest, GivesUpOnAQuadraticNumberOfParts) {
  std::vector<Builder::Variable> variables;
  auto block = b.beginBlock();
  for (unsigned index = 0; index < 2000; ++index) {
    variables.push_back(b.addVariable(32));
    b.set(variables.back(), x);
    b.exitIf(below(index + 1), block);
  }
  b.end();
  for (auto variable : variables)
    use(b.get(variable));
  b.barrier({});
  EXPECT_EQ(getBody(), R"(
unread.too_many_variables
%1 = unknown : i1
if %1
  barrier.workgroup
  exit %0
end
exit %0
)");
}

TEST_F(ProgramTest, VerifierNamesTheFault) {
  b.beginIf(below(4));
  use(b.binary(Opcode::Add, x, x));
  b.end();
  use(x);
  finish();
  auto getFault = [&](NodeId id, auto change) {
    Program changed = program;
    change(changed.nodes[id]);
    return llvm::toString(verify(changed));
  };
  ASSERT_EQ(program[7].opcode, Opcode::Add);
  EXPECT_EQ(getFault(7, [](Node &add) { add.width = 8; }),
            "node 7 has the wrong operands, width or datum");
  EXPECT_EQ(getFault(9, [](Node &exit) { exit.datum = 6; }),
            "node 9 exits to no block or loop around it");
  EXPECT_EQ(getFault(13, [](Node &use) { use.operands = {7}; }),
            "node 13 uses a node that is not in scope");
}

TEST(Fold, HandlesTheEdgesOfEachWidth) {
  EXPECT_EQ(fold(Opcode::Add, 8, 8, 255, 2), 1U);
  EXPECT_EQ(fold(Opcode::DivS, 64, 64, INT64_MIN, -1), uint64_t(INT64_MIN));
  EXPECT_EQ(fold(Opcode::RemS, 8, 8, -7, 3), 255U);
  EXPECT_EQ(fold(Opcode::ModS, 8, 8, -7, 3), 2U);
  EXPECT_EQ(fold(Opcode::RemU, 32, 32, 1, 0), std::nullopt);
  EXPECT_EQ(fold(Opcode::ShrS, 16, 16, 0x8000, 15), 0xFFFFU);
  EXPECT_EQ(fold(Opcode::Shl, 16, 16, 1, 16), std::nullopt);
  EXPECT_EQ(fold(Opcode::LessS, 1, 32, 0x80000000, 0), 1U);
  EXPECT_EQ(fold(Opcode::ExtendS, 32, 1, 1), 0xFFFFFFFFU);
  EXPECT_EQ(fold(Opcode::CountLeadingZeros, 32, 16, 0), 16U);
  EXPECT_EQ(fold(Opcode::CountTrailingZeros, 32, 16, 0), 16U);
  EXPECT_EQ(fold(Opcode::ReverseBits, 8, 8, 1), 128U);
}

TEST_F(ProgramTest, MatchesLinearForms) {
  NodeId y = b.position(Position::LocalY);
  NodeId row =
      b.binary(Opcode::Shl, b.binary(Opcode::Sub, y, number(1)), number(4));
  NodeId sum = b.binary(Opcode::Add, b.binary(Opcode::Mul, x, number(-3)), row);
  NodeId scaled = b.binary(Opcode::Mul, x, number(8));
  use({x, y, sum, b.binary(Opcode::Sub, sum, row), b.resize(scaled, 64, false),
       b.resize(row, 64, false), b.binary(Opcode::Mul, x, y)});
  finish();
  std::vector<LinearForm> forms = matchLinearForms(program);
  llvm::ArrayRef<NodeId> used = program.nodes.end()[-3].operands;
  auto describe = [&](NodeId value) {
    std::string text = std::to_string(forms[value].constant);
    for (auto [atom, coefficient] : forms[value].terms)
      text += " + " + std::to_string(coefficient) +
              (atom == used[0]   ? "x"
               : atom == used[1] ? "y"
                                 : "?");
    return text;
  };
  EXPECT_EQ(describe(used[2]), "-16 + 16y + -3x");
  EXPECT_EQ(describe(used[3]), "0 + -3x");
  EXPECT_EQ(describe(used[4]), "0 + 8x");
  // The first wraps where y is zero, and the second is not linear.
  EXPECT_EQ(forms[used[5]].getAtom(), used[5]);
  EXPECT_EQ(forms[used[6]].getAtom(), used[6]);
}
