//===- ProgramRandomTest.cpp - Finishing a program keeps its meaning ------===//
//
// Random calls to the builder are also written down as plain steps with jumps.
// Running those must use the same values as running the finished program.
//
//===----------------------------------------------------------------------===//

#include "gpu-validation/Kernel/Builder.h"
#include "gpu-validation/Kernel/Opcodes.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/raw_ostream.h"
#include "gtest/gtest.h"

#include <deque>
#include <functional>
#include <random>

using namespace mlir::gpu_validation::program;

constexpr unsigned numVariables = 4, numArrays = 3, arrayLength = 4;
/// What both runs take for an undefined value.
constexpr uint64_t garbage = 7;
/// Each iteration of a loop uses a value, so this also ends endless loops.
constexpr size_t maxUses = 60;

namespace {
struct Machine {
  explicit Machine(uint64_t localId) : localId(localId) {
    variables.fill(garbage);
    for (unsigned array = 0; array < numArrays; ++array)
      reset(array);
  }
  /// Only the first array is zeroed.
  void reset(unsigned array) { arrays[array].fill(array == 0 ? 0 : garbage); }

  uint64_t localId;
  std::array<uint64_t, numVariables> variables;
  std::array<std::array<uint64_t, arrayLength>, numArrays> arrays;
  std::vector<uint64_t> values, uses;
  size_t next = 0;
};

class RandomKernel {
public:
  explicit RandomKernel(unsigned seed);
  Program finish() { return std::move(b).finish(); }
  std::vector<uint64_t> run(uint64_t localId) const;

private:
  /// An index into `nodes` and into `Machine::values`.
  using Slot = size_t;
  /// The slots whose definitions dominate, in order. Absent in dead code.
  using Scope = std::optional<std::vector<Slot>>;
  struct Target {
    Builder::Label label;
    size_t jump;
    Scope scope = {};
  };

  unsigned below(unsigned bound) { return random() % bound; }
  Slot define(NodeId node, std::function<uint64_t(Machine &)> compute);
  Slot constant(uint64_t bits);
  Slot binary(Opcode opcode, Slot left, Slot right);
  Slot pick();
  Slot pickCondition();
  Target makeTarget(Builder::Label label = {});
  void jump(Target &target, std::optional<Slot> unless = {});
  void arrive(const Target &target);
  void use(Slot slot);
  void addAccess();
  void addControl(unsigned depth);
  void addBody(unsigned depth);

  std::mt19937 random;
  Builder b;
  std::vector<NodeId> nodes;
  std::vector<std::function<void(Machine &)>> steps;
  std::vector<size_t> jumps;
  std::deque<Target> open;
  Scope scope = std::vector<Slot>();
};
} // namespace

RandomKernel::Slot
RandomKernel::define(NodeId node, std::function<uint64_t(Machine &)> compute) {
  Slot slot = nodes.size();
  nodes.push_back(node);
  steps.emplace_back([=](Machine &m) { m.values[slot] = compute(m); });
  if (scope)
    scope->push_back(slot);
  return slot;
}

RandomKernel::Slot RandomKernel::constant(uint64_t bits) {
  return define(b.constant(bits), [=](Machine &) { return bits; });
}

RandomKernel::Slot RandomKernel::binary(Opcode opcode, Slot left, Slot right) {
  NodeId node = b.binary(opcode, nodes[left], nodes[right]);
  unsigned width = b.getWidth(node);
  return define(node, [=](Machine &m) {
    return fold(opcode, width, 32, m.values[left], m.values[right])
        .value_or(garbage);
  });
}

/// A value of 32 bits.
RandomKernel::Slot RandomKernel::pick() {
  unsigned choice = below(10), variable = below(numVariables);
  if (choice < 3)
    return define(b.get({variable}),
                  [=](Machine &m) { return m.variables[variable]; });
  if (choice < 5 || !scope)
    return constant(below(8) == 0 ? UINT32_MAX : below(4));
  Slot slot = (*scope)[choice == 5 ? 0 : below(scope->size())];
  return define(b.resize(nodes[slot], 32, /*isSigned=*/false),
                [=](Machine &m) { return m.values[slot]; });
}

RandomKernel::Slot RandomKernel::pickCondition() {
  Slot left = pick(), right = pick();
  Slot test = binary(Opcode(uint8_t(Opcode::Equal) + below(3)), left, right);
  if (below(2))
    return test;
  return define(b.invert(nodes[test]),
                [=](Machine &m) { return m.values[test] ^ 1; });
}

RandomKernel::Target RandomKernel::makeTarget(Builder::Label label) {
  jumps.push_back(steps.size());
  return {label, jumps.size() - 1};
}

void RandomKernel::jump(Target &target, std::optional<Slot> unless) {
  steps.emplace_back([this, unless, jump = target.jump](Machine &m) {
    if (!unless || !m.values[*unless])
      m.next = jumps[jump];
  });
  if (scope && target.scope)
    llvm::erase_if(*target.scope, [&](Slot slot) {
      return !llvm::binary_search(*scope, slot);
    });
  else if (scope)
    target.scope = scope;
  if (!unless)
    scope.reset();
}

void RandomKernel::arrive(const Target &target) {
  jumps[target.jump] = steps.size();
  scope = target.scope;
}

void RandomKernel::use(Slot slot) {
  b.add(Opcode::Use, 0, nodes[slot]);
  steps.emplace_back([=](Machine &m) { m.uses.push_back(m.values[slot]); });
}

void RandomKernel::addAccess() {
  unsigned array = below(numArrays), choice = below(7);
  if (choice == 0) {
    b.reset(array);
    steps.emplace_back([=](Machine &m) { m.reset(array); });
    return;
  }
  Slot index = below(4) ? constant(below(arrayLength)) : pick();
  index = binary(Opcode::RemU, index, constant(arrayLength));
  Address address = {array,
                     {{nodes[index], b.constant(arrayLength), b.constant(4)}}};
  if (choice < 4) {
    define(b.access(address, {}, 32)[0],
           [=](Machine &m) { return m.arrays[array][m.values[index]]; });
    return;
  }
  Slot value = pick();
  b.access(address, {Access::Kind::Write}, 32, nodes[value]);
  steps.emplace_back(
      [=](Machine &m) { m.arrays[array][m.values[index]] = m.values[value]; });
}

void RandomKernel::addControl(unsigned depth) {
  unsigned choice = below(6);
  if (choice < 3) {
    Slot condition = pickCondition();
    Target otherwise = makeTarget(), after = makeTarget();
    b.beginIf(nodes[condition]);
    jump(otherwise, condition);
    addBody(depth);
    jump(after);
    arrive(otherwise);
    if (choice == 0) {
      b.beginElse();
      addBody(depth);
    }
    jump(after);
    b.end();
    return arrive(after);
  }
  open.push_back(makeTarget(b.beginBlock()));
  if (choice == 3) {
    addBody(depth);
  } else {
    open.push_back(makeTarget(b.beginLoop()));
    use(pick());
    addBody(depth);
    jump(open.back());
    open.pop_back();
    b.end();
  }
  jump(open.back());
  b.end();
  arrive(open.back());
  open.pop_back();
}

void RandomKernel::addBody(unsigned depth) {
  for (unsigned count = below(7); count > 0; --count) {
    unsigned choice = below(20), variable = below(numVariables);
    Target &target =
        open[open.size() - 1 - below(open.size()) / (1 + below(2))];
    if (choice < 4) {
      Slot left = pick(), right = pick();
      binary(Opcode(uint8_t(Opcode::Add) + below(18)), left, right);
    } else if (choice < 8) {
      Slot value = below(2) ? pick() : binary(Opcode::Add, pick(), constant(1));
      b.set({variable}, nodes[value]);
      steps.emplace_back(
          [=](Machine &m) { m.variables[variable] = m.values[value]; });
    } else if (choice < 11) {
      addAccess();
    } else if (choice < 13) {
      use(pick());
    } else if (choice < 15) {
      Slot stays = pickCondition();
      b.exitIf(b.invert(nodes[stays]), target.label);
      jump(target, stays);
    } else if (choice == 15 && count < 3) {
      b.exit(target.label);
      jump(target);
    } else if (depth > 0) {
      addControl(depth - 1);
    }
  }
}

RandomKernel::RandomKernel(unsigned seed) : random(seed) {
  for (unsigned variable = 0; variable < numVariables; ++variable)
    b.addVariable(32);
  for (unsigned array = 0; array < numArrays; ++array)
    b.addObject({Space::Private, "a" + std::to_string(array), Origin(),
                 b.constant(4 * arrayLength), array == 0});
  define(b.position(Position::LocalX), [](Machine &m) { return m.localId; });
  open.push_back(makeTarget(b.getBody()));
  for (unsigned part = 0; part < 3; ++part) {
    addControl(4);
    use(pick());
    use(pick());
  }
  arrive(open.back());
}

std::vector<uint64_t> RandomKernel::run(uint64_t localId) const {
  Machine m(localId);
  m.values.resize(nodes.size());
  while (m.next < steps.size() && m.uses.size() < maxUses)
    steps[m.next++](m);
  return m.uses;
}

/// The value of a leaf or of a pure node.
static uint64_t compute(const Program &program, const Node &node,
                        const Machine &m) {
  if (node.opcode == Opcode::Constant)
    return node.datum;
  if (isLeaf(node.opcode))
    return node.opcode == Opcode::Position ? m.localId : garbage;
  EXPECT_TRUE(isPure(node.opcode));
  return fold(node.opcode, node.width, program[node.operands[0]].width,
              m.values[node.operands[0]], m.values[node.operands.back()])
      .value_or(garbage);
}

static std::vector<uint64_t> run(const Program &program, uint64_t localId) {
  Machine m(localId);
  m.values.resize(program.nodes.size());
  llvm::SmallVector<uint64_t> parts;
  m.next = 1;
  while (m.next < program.nodes.size() && m.uses.size() < maxUses) {
    NodeId id = m.next++;
    const Node &node = program[id];
    auto operands = llvm::map_to_vector(
        node.operands, [&](NodeId operand) { return m.values[operand]; });
    switch (node.opcode) {
    case Opcode::Block:
      break;
    case Opcode::Use:
      m.uses.push_back(operands[0]);
      break;
    case Opcode::If:
      if (!operands[0])
        m.next = node.datum + 1;
      break;
    case Opcode::Exit:
      m.next = 1 + (program[node.datum].opcode == Opcode::Loop
                        ? node.datum
                        : program[node.datum].datum);
      [[fallthrough]];
    case Opcode::Loop:
      parts = operands;
      break;
    case Opcode::Part:
      m.values[id] = parts[node.datum];
      break;
    case Opcode::Access: {
      const Access &access = program.getAccess(node);
      uint64_t *cell = m.arrays[access.object].data() +
                       (access.indices.empty() ? 0 : operands[0]);
      parts = {*cell};
      if (access.writes())
        std::fill_n(cell, access.parts, operands.back());
      break;
    }
    default:
      m.values[id] = compute(program, node, m);
    }
  }
  return m.uses;
}

static std::string getText(const Program &program) {
  std::string text;
  llvm::raw_string_ostream out(text);
  print(program, out);
  return text;
}

/// The first node that `finish` should have removed, or none.
static NodeId findLeftover(const Program &program) {
  std::vector<unsigned> uses(program.nodes.size());
  for (const Node &node : program.nodes) {
    for (NodeId operand : node.operands)
      ++uses[operand];
    if (node.opcode == Opcode::Exit)
      ++uses[node.datum];
  }
  for (NodeId id = 1; id < program.nodes.size(); ++id) {
    const Node &node = program[id];
    // A division stays for the sake of its divisor.
    if (llvm::is_contained({Opcode::DivU, Opcode::DivS, Opcode::RemU,
                            Opcode::RemS, Opcode::ModS},
                           node.opcode))
      continue;
    if (uses[id] == 0 && (isPure(node.opcode) || node.opcode == Opcode::Part ||
                          node.opcode == Opcode::Block))
      return id;
    if (node.opcode == Opcode::If &&
        program[node.operands[0]].opcode == Opcode::Constant)
      return id;
  }
  return noNode;
}

TEST(RandomProgram, UsesTheSameValuesAsItsSource) {
  for (unsigned seed = 0; seed < 500; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    RandomKernel kernel(seed);
    Program program = kernel.finish();
    ASSERT_EQ(llvm::toString(verify(program)), "");
    ASSERT_EQ(findLeftover(program), noNode) << getText(program);
    for (uint64_t localId : {0, 1, 2, 3, 9})
      ASSERT_EQ(run(program, localId), kernel.run(localId)) << getText(program);
  }
}

/// Makes one call whose arguments are all arbitrary.
static void callAtRandom(Builder &b, std::mt19937 &random) {
  auto below = [&](unsigned bound) { return unsigned(random() % bound); };
  auto node = [&] { return NodeId(below(80)); };
  unsigned width = std::array{0U, 1U, 1U, 32U, 32U, 32U, 64U, 288U}[below(8)];
  llvm::SmallVector<NodeId> operands(below(4));
  std::generate(operands.begin(), operands.end(), node);
  Address address = {below(4), {}, int64_t(below(4)) * 2 - 2};
  if (below(3) == 0)
    address.path.push_back({node(), node(), node()});
  Access form = {Access::Kind(below(3) ? below(2) : below(6))};
  form.parts = below(3);
  const std::function<void()> calls[] = {
      [&] { b.add(Opcode(below(60)), width, operands, below(5), below(2)); },
      [&] {
        b.binary(Opcode(uint8_t(Opcode::Add) + below(21)), node(), node());
      },
      [&] { b.constant(below(3), width); },
      [&] {
        b.defaultOf(mlir::gpu_validation::Defaults(std::string("N")), below(2),
                    width);
      },
      [&] { b.addObject({Space(below(4)), "object", Origin(), node()}); },
      [&] { b.access(address, form, width, operands); },
      [&] { b.reset(below(4)); },
      [&] { b.reduce({}, node(), node()); },
      [&] { b.add(Opcode::Use, 0, operands); },
      [&] { b.addVariable(width); },
      [&] { b.get({below(4)}); },
      [&] { b.set({below(4)}, node()); },
      [&] { b.beginIf(node()); },
      [&] { b.beginElse(); },
      [&] { below(2) ? b.beginBlock() : b.beginLoop(); },
      [&] { b.end(); },
      [&] { b.end(); },
      [&] { below(4) ? b.exitIf(node(), {node()}) : b.exit({node()}); },
      [&] { below(2) ? b.enterCall("callee") : b.leaveCall(); }};
  calls[below(std::size(calls))]();
}

TEST(RandomProgram, IsValidWhateverAReaderDoes) {
  for (unsigned seed = 0; seed < 500; ++seed) {
    std::mt19937 random(seed);
    Builder b;
    for (unsigned call = 0; call < 120; ++call)
      callAtRandom(b, random);
    Program program = std::move(b).finish();
    ASSERT_EQ(llvm::toString(verify(program)), "") << "seed " << seed;
    ASSERT_NE(getText(program), "");
  }
}
