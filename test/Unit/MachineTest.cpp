//===- MachineTest.cpp - Each incident, and its harmless twin -------------===//

#include "Engine/Refute/Machine.h"
#include "gpu-validation/Kernel/Builder.h"
#include "gtest/gtest.h"

using namespace mlir::gpu_validation::program;
using mlir::gpu_validation::engine::Experiment;
using mlir::gpu_validation::engine::Incident;

namespace {
/// A kernel of eight invocations in two subgroups, with a few objects.
struct Trial {
  Trial() {
    experiment.workgroupSize = {8, 1, 1};
    experiment.subgroupSize = 4;
    experiment.steps = 1000000;
  }

  NodeId number(int64_t value) { return b.constant(uint32_t(value)); }
  NodeId apply(Opcode opcode, NodeId left, int64_t right) {
    return b.binary(opcode, left, number(right));
  }
  NodeId host(int64_t value) {
    HostValue declared;
    declared.name = "n" + std::to_string(experiment.hostValues.size());
    experiment.hostValues.push_back(value);
    return b.hostValue(b.addHostValue(declared));
  }
  Address at(ObjectId object, NodeId index) {
    return {object, {{index, object == out ? noNode : number(8), number(4)}}};
  }
  NodeId load(ObjectId object, NodeId index, Access form = {}) {
    return b.access(at(object, index), std::move(form), 32)[0];
  }
  void store(ObjectId object, NodeId index, NodeId value,
             Access form = {Access::Kind::Write}) {
    b.access(at(object, index), std::move(form), 32, value);
  }
  void use(NodeId value) { b.add(Opcode::Use, 0, value); }
  void when(NodeId condition, llvm::function_ref<void()> body) {
    b.beginIf(condition);
    body();
    b.end();
  }
  void whenBelow(int64_t bound, llvm::function_ref<void()> body) {
    when(apply(Opcode::LessU, x, bound), body);
  }
  void repeat(NodeId count, NodeId step,
              llvm::function_ref<void(NodeId)> body) {
    Builder::Variable counter = b.addVariable(32);
    b.set(counter, number(0));
    Builder::Label done = b.beginBlock();
    b.beginLoop();
    NodeId index = b.get(counter);
    b.exitIf(b.invert(b.binary(Opcode::LessU, index, count)), done);
    body(index);
    b.set(counter, b.binary(Opcode::Add, index, step));
    b.end();
    b.end();
  }
  void runTwoGroups() {
    experiment.groupCounts = {2, 1, 1};
    experiment.groups.push_back({1, 0, 0});
  }

  /// The incidents in words. Each is its kind, and then "!" if its value is
  /// used, "=" for the same value, and "?" if it is doubtful.
  std::string run() {
    const char *kinds[] = {"race",      "bounds",  "overflow", "misaligned",
                           "unwritten", "barrier", "partial",  "missing",
                           "inactive",  "count",   "zero",     "negative",
                           "step",      "endless"};
    program = std::move(b).finish();
    EXPECT_EQ(llvm::toString(verify(program)), "");
    auto result = execute(program, experiment);
    incidents = result.incidents;
    std::string text = result.isComplete ? "" : "cut";
    for (const Incident &incident : incidents)
      text += std::string(text.empty() ? "" : " ") + kinds[int(incident.kind)] +
              (incident.use != noNode ? "!" : "") +
              (incident.storesSameValue ? "=" : "") +
              (incident.isDoubtful ? "?" : "");
    return text;
  }

  Builder b;
  NodeId x = b.position(Position::LocalX);
  NodeId partner = apply(Opcode::Xor, x, 1);
  ObjectId tile = b.addObject({Space::Workgroup, "tile", {}, number(32)});
  ObjectId local = b.addObject({Space::Private, "local", {}, number(32)});
  ObjectId in = b.addObject({Space::Buffer, "in", {}, number(32)});
  ObjectId out = b.addObject({Space::Buffer, "out", {}, number(64)});
  Experiment experiment;
  Program program;
  std::vector<Incident> incidents;
};
} // namespace

static Barrier makeBarrier(Scope waitsFor, Spaces orders) {
  return {waitsFor, orders,
          waitsFor == Scope::Subgroup ? Scope::Subgroup : Scope::Workgroup};
}

static const Barrier tileBarrier = makeBarrier(Scope::Workgroup, {true, false});

/// Each invocation writes its element, and reads another's after `barriers`.
static std::string exchange(Space space, int64_t distance,
                            llvm::ArrayRef<Barrier> barriers,
                            bool isPrivate = false) {
  Trial t;
  t.b.getObject(t.tile).space = space;
  t.store(t.tile, t.x, t.x);
  for (const Barrier &barrier : barriers)
    t.b.barrier(barrier);
  Access read;
  read.isPrivate = isPrivate;
  t.use(t.load(t.tile, t.apply(Opcode::Xor, t.x, distance), read));
  return t.run();
}

TEST(Machine, OrdersByReleaseMeetingAndAcquire) {
  Space tile = Space::Workgroup, buffer = Space::Buffer;
  EXPECT_EQ(exchange(tile, 0, {}), "");
  EXPECT_EQ(exchange(tile, 1, {}), "race!");
  EXPECT_EQ(exchange(tile, 4, {tileBarrier}), "");
  EXPECT_EQ(exchange(tile, 4, {tileBarrier}, /*isPrivate=*/true), "race!");

  Barrier subgroup = makeBarrier(Scope::Subgroup, {true, true});
  EXPECT_EQ(exchange(tile, 1, {subgroup}), "");
  EXPECT_EQ(exchange(tile, 4, {subgroup}), "race!");

  Barrier fence = makeBarrier(Scope::Invocation, {false, true});
  Barrier release = fence, acquire = fence;
  release.acquires = acquire.releases = false;
  EXPECT_EQ(exchange(buffer, 4, {tileBarrier}), "race!");
  EXPECT_EQ(exchange(buffer, 4, {fence}), "race!");
  EXPECT_EQ(exchange(buffer, 4, {fence, tileBarrier}), "");
  EXPECT_EQ(exchange(buffer, 4, {tileBarrier, fence}), "race!");
  EXPECT_EQ(exchange(buffer, 4, {release, tileBarrier}), "race!");
  EXPECT_EQ(exchange(buffer, 4, {release, tileBarrier, acquire}), "");

  Barrier arrival = tileBarrier, wait = tileBarrier;
  arrival.half = Barrier::Half::Arrival;
  wait.half = Barrier::Half::Wait;
  EXPECT_EQ(exchange(tile, 4, {arrival, wait}), "");
  EXPECT_EQ(exchange(tile, 4, {arrival}), "race!");
  EXPECT_EQ(exchange(tile, 4, {wait, arrival}), "race!");
}

TEST(Machine, FollowsAReadThatRacesWithALaterWrite) {
  for (int64_t users : {0, 8}) {
    Trial t;
    NodeId value = t.load(t.in, t.partner);
    t.store(t.in, t.x, t.x);
    t.when(t.b.binary(Opcode::Equal, t.x, t.host(users - 3)),
           [&] { t.use(value); });
    ASSERT_EQ(t.run(), users == 0 ? "race" : "race!");
    EXPECT_EQ(t.incidents[0].other.lane, users == 0 ? 1U : 5U);
    EXPECT_EQ(t.incidents[0].element[0], t.incidents[0].actor.lane);
  }
  Trial t;
  NodeId zero = t.number(0);
  t.when(t.apply(Opcode::Equal, t.load(t.in, zero), 0),
         [&] { t.store(t.in, zero, t.number(1)); });
  EXPECT_EQ(t.run(), "race= race!");
}

TEST(Machine, FindsARaceWithTheNextIteration) {
  for (bool isClosed : {false, true}) {
    Trial t;
    t.repeat(t.host(20), t.number(1), [&](NodeId index) {
      t.store(t.tile, t.x, index);
      t.b.barrier(tileBarrier);
      t.use(t.load(t.tile, t.partner));
      if (isClosed)
        t.b.barrier(tileBarrier);
    });
    EXPECT_EQ(t.run(), isClosed ? "" : "race!");
  }
}

TEST(Machine, TellsStoresOfOneValue) {
  for (bool isSame : {false, true}) {
    Trial t;
    t.store(t.tile, t.number(0), isSame ? t.number(7) : t.x);
    t.use(t.load(t.tile, t.number(0)));
    EXPECT_EQ(t.run(), isSame ? "race= race!=" : "race race!");
  }
}

TEST(Machine, NeverOrdersTwoWorkgroups) {
  for (bool isGlobal : {false, true}) {
    Trial t;
    t.runTwoGroups();
    t.store(t.tile, t.x, t.x);
    t.store(t.out, isGlobal ? t.b.globalId(0) : t.x, t.b.globalId(0));
    t.b.barrier(makeBarrier(Scope::Workgroup, {true, true}));
    EXPECT_EQ(t.run(), isGlobal ? "" : "race");
  }
}

TEST(Machine, KnowsTheScopesOfAtomics) {
  for (Scope scope : {Scope::Subgroup, Scope::Workgroup, Scope::Device})
    for (bool hasTwoGroups : {false, true}) {
      Trial t;
      if (hasTwoGroups)
        t.runTwoGroups();
      Access update = {Access::Kind::AtomicUpdate};
      update.scope = scope;
      t.store(t.out, t.number(0), t.x, update);
      Scope needed = hasTwoGroups ? Scope::Device : Scope::Workgroup;
      EXPECT_EQ(t.run(), scope >= needed ? "" : "race");
    }
}

TEST(Machine, DoubtsWhatAtomicsMayOrder) {
  for (bool acquires : {false, true}) {
    Trial t;
    Access read = {Access::Kind::AtomicRead};
    read.orders.buffers = acquires;
    t.use(t.load(t.in, t.number(0), read));
    t.store(t.out, t.number(0), t.x);
    EXPECT_EQ(t.run(), acquires ? "race?" : "race");
  }
  // The function of an update is not known, so neither is this index.
  Trial t;
  t.store(t.in,
          t.b.access(t.at(t.out, t.number(0)), {Access::Kind::AtomicUpdate}, 32,
                     t.number(2))[0],
          t.x);
  EXPECT_EQ(t.run(), "bounds?");
}

TEST(Machine, LetsAWriteTouchItsVector) {
  for (uint32_t vectorBytes : {0, 8}) {
    Trial t;
    Access write = {Access::Kind::Write};
    write.vectorBytes = vectorBytes;
    t.store(t.tile, t.x, t.number(1), write);
    EXPECT_EQ(t.run(), vectorBytes == 0 ? "" : "race");
  }
  Trial t;
  Access write = {Access::Kind::Write};
  write.partBytes = 1;
  t.b.access({t.tile, {{t.x, noNode, t.number(1)}}}, write, 8,
             t.b.resize(t.x, 8, false));
  t.b.barrier(tileBarrier);
  t.use(t.load(t.out, t.load(t.tile, t.number(1))));
  ASSERT_EQ(t.run(), "bounds!");
  EXPECT_EQ(t.incidents[0].element[0], 0x07060504);
}

TEST(Machine, TakesASubgroupAsOneMakerOfMatrices) {
  for (Scope reader : {Scope::Invocation, Scope::Subgroup}) {
    Trial t;
    NodeId row = t.b.position(Position::Subgroup);
    Access write = {Access::Kind::Write}, read;
    write.madeBy = Scope::Subgroup;
    read.madeBy = reader;
    t.store(t.tile, row, row, write);
    t.load(t.tile, row, read);
    ASSERT_EQ(t.run(), reader == Scope::Subgroup ? "" : "race");
    for (const Incident &race : t.incidents)
      EXPECT_NE(race.actor.lane, race.other.lane);
  }
  for (int64_t lanes : {4, 5}) {
    Trial t;
    t.whenBelow(lanes, [&] {
      t.b.add(Opcode::Cooperate, 0, {}, int64_t(Scope::Subgroup));
    });
    EXPECT_EQ(t.run(), lanes == 4 ? "" : "partial");
  }
}

TEST(Machine, ChecksExtentsAndSizes) {
  struct Case {
    bool hasExtent;
    int64_t shift, number, limit;
  };
  for (auto [hasExtent, shift, number, limit] :
       {Case{true, 0, 0, 0}, Case{true, 1, 8, 8}, Case{true, -1, -1, 8},
        Case{false, 8, 0, 0}, Case{false, 9, 67, 64},
        Case{false, -1, -4, 64}}) {
    Trial t;
    t.store(hasExtent ? t.tile : t.out, t.apply(Opcode::Add, t.x, shift), t.x);
    ASSERT_EQ(t.run(), limit == 0 ? "" : "bounds");
    for (const Incident &incident : t.incidents)
      EXPECT_EQ(std::pair(incident.number, incident.limit),
                std::pair(number, limit));
  }
}

TEST(Machine, KeepsExactIndices) {
  for (bool isIndex : {false, true})
    for (int64_t excess : {0, 1}) {
      Trial t;
      t.b.getObject(t.out).bytes = noNode;
      int64_t largest = isIndex ? int64_t(INT32_MAX) : UINT32_MAX;
      NodeId index =
          t.b.binary(Opcode::Add, t.host(largest - 7 + excess), t.x, isIndex);
      t.b.access({t.out, {{index, noNode, t.number(4), {isIndex}}}},
                 {Access::Kind::Write}, 32, t.x);
      EXPECT_EQ(t.run().substr(0, 8), excess == 0 ? "" : "overflow");
    }
  for (auto [isIndex, divisor] :
       {std::pair(true, 7), std::pair(true, 8), std::pair(false, 7)}) {
    Trial t;
    NodeId big = t.host(1 << 30);
    NodeId product = t.b.binary(Opcode::Mul, big, big, isIndex);
    NodeId sum = t.b.binary(Opcode::Add, product, t.x, /*isIndex=*/true);
    t.use(t.load(t.in, t.apply(Opcode::RemU, sum, divisor)));
    EXPECT_EQ(t.run(), isIndex && divisor == 7 ? "overflow" : "");
  }
  // The complement of zero is -1 as much as it is 4294967295.
  Trial t;
  t.use(t.load(t.in, t.apply(Opcode::Add, t.b.invert(t.host(0)), 1)));
  EXPECT_EQ(t.run(), "");
}

TEST(Machine, FollowsUnwrittenValuesToTheirUses) {
  auto run = [](llvm::function_ref<NodeId(Trial &, NodeId)> transform) {
    Trial t;
    t.whenBelow(7, [&] { t.store(t.tile, t.x, t.x); });
    t.store(t.out, t.x, transform(t, t.load(t.tile, t.x)));
    return t.run();
  };
  for (Opcode opcode : {Opcode::And, Opcode::Mul, Opcode::Or})
    for (int64_t other : {0, -1})
      EXPECT_EQ(run([&](Trial &t, NodeId value) {
                  return t.b.binary(opcode, value, t.host(other));
                }),
                (opcode == Opcode::Or) == (other == 0) ? "unwritten!" : "");
  for (int64_t bound : {7, 8})
    EXPECT_EQ(run([&](Trial &t, NodeId value) {
                t.store(t.local, t.x, value);
                return t.b.select(t.apply(Opcode::LessU, t.x, bound),
                                  t.load(t.local, t.x), t.x);
              }),
              bound == 7 ? "" : "unwritten!");
  EXPECT_EQ(run([](Trial &t, NodeId value) {
              return t.b.binary(Opcode::Add, value, t.b.unwritten(32));
            }),
            "unwritten! unwritten!");
}

TEST(Machine, ResetsAVariable) {
  for (bool isZeroed : {false, true}) {
    Trial t;
    t.b.getObject(t.local).isZeroed = isZeroed;
    t.store(t.local, t.x, t.x);
    t.b.reset(t.local);
    t.use(t.load(t.local, t.x));
    ASSERT_EQ(t.run(), isZeroed ? "" : "unwritten!");
    for (const Incident &incident : t.incidents)
      EXPECT_EQ(t.program[incident.actor.node].opcode, Opcode::Access);
  }
}

TEST(Machine, DoubtsWhatABadValueLeadsTo) {
  Trial t;
  NodeId bad = t.load(t.tile, t.x);
  t.when(t.apply(Opcode::Equal, bad, 0), [&] { t.load(t.in, t.number(8)); });
  t.store(t.out, bad, t.x);
  t.load(t.in, t.apply(Opcode::Add, t.x, 1));
  EXPECT_EQ(t.run(), "unwritten! bounds? race? bounds");
}

TEST(Machine, SaysWhatAnIncidentRestsOn) {
  for (bool isOpaque : {false, true}) {
    Trial t;
    t.store(t.out,
            isOpaque ? t.b.add(Opcode::Opaque, 32, t.x) : t.load(t.in, t.x),
            t.x);
    ASSERT_EQ(t.run(), "race");
    EXPECT_EQ(t.incidents[0].restsOnGuess, isOpaque);
    EXPECT_EQ(t.incidents[0].restsOnData, !isOpaque);
  }
  Trial t;
  t.experiment.data = Experiment::Data::Counting;
  t.store(t.out, t.load(t.in, t.x), t.x);
  EXPECT_EQ(t.run(), "");
}

TEST(Machine, DoubtsWhatFollowsUnreadCode) {
  for (Unread::Cause cause :
       {Unread::Cause::InlineAssembly, Unread::Cause::Image}) {
    Trial t;
    t.b.unread({cause});
    t.store(t.out, t.number(0), t.x);
    EXPECT_EQ(t.run(), cause == Unread::Cause::Image ? "race" : "race?");
  }
}

TEST(Machine, MissesThoseWhoReturnedAtABarrier) {
  for (int64_t count : {7, 8}) {
    Trial t;
    t.b.exitIf(t.b.binary(Opcode::Equal, t.x, t.host(count)), t.b.getBody());
    t.b.barrier(tileBarrier);
    t.store(t.tile, t.number(0), t.x);
    ASSERT_EQ(t.run(), count == 8 ? "race" : "barrier race?");
    EXPECT_EQ(t.incidents[0].other.lane, count == 8 ? 0U : 7U);
  }
}

TEST(Machine, ShufflesOnlyFromActiveLanes) {
  auto run = [](int64_t size, int64_t lanes, ShuffleKind kind, int64_t amount) {
    Trial t;
    t.experiment.workgroupSize[0] = size;
    t.whenBelow(lanes, [&] {
      t.use(
          t.b.add(Opcode::Shuffle, 32, {t.x, t.number(amount)}, int64_t(kind)));
    });
    return t.run();
  };
  EXPECT_EQ(run(8, 8, ShuffleKind::Index, 3), "");
  EXPECT_EQ(run(8, 8, ShuffleKind::Index, 4), "missing!");
  EXPECT_EQ(run(7, 8, ShuffleKind::Index, 3), "missing!");
  EXPECT_EQ(run(8, 8, ShuffleKind::Up, 1), "missing!");
  EXPECT_EQ(run(8, 8, ShuffleKind::Rotate, 5), "");
  EXPECT_EQ(run(8, 6, ShuffleKind::Xor, 1), "");
  EXPECT_EQ(run(8, 6, ShuffleKind::Xor, 2), "inactive!");
}

TEST(Machine, ComputesSubgroupOperations) {
  // The first invocation that is out of bounds shows its value.
  auto getValue = [](int64_t lane, llvm::function_ref<NodeId(Trial &)> make) {
    Trial t;
    t.when(t.b.invert(t.apply(Opcode::Equal, t.x, 4)), [&] {
      NodeId index = t.apply(Opcode::Add, make(t), 100);
      t.when(t.apply(Opcode::Equal, t.x, lane), [&] { t.load(t.in, index); });
    });
    return t.run() == "bounds" ? t.incidents[0].number - 100 : -1;
  };
  using Kind = Reduction::Kind;
  for (auto [kind, scope, sum] :
       {std::tuple(Kind::Whole, Scope::Subgroup, 18),
        std::tuple(Kind::InclusiveScan, Scope::Subgroup, 11),
        std::tuple(Kind::ExclusiveScan, Scope::Subgroup, 5),
        std::tuple(Kind::Whole, Scope::Workgroup, 24)}) {
    Reduction reduction = {Opcode::Add, kind, scope};
    EXPECT_EQ(getValue(6, [&](Trial &t) { return t.b.reduce(reduction, t.x); }),
              sum);
  }
  auto cluster = [](Trial &t) {
    return t.b.reduce({Opcode::MinS}, t.x, t.number(2));
  };
  auto ballot = [](Trial &t) {
    return t.b.add(Opcode::Ballot, 32, t.apply(Opcode::LessU, t.x, 7));
  };
  auto first = [](Trial &t) {
    return t.b.add(Opcode::BroadcastFirst, 32, t.x);
  };
  auto elect = [](Trial &t) {
    return t.b.resize(t.b.add(Opcode::Elect, 1, {}), 32, false);
  };
  EXPECT_EQ(getValue(7, cluster), 6);
  EXPECT_EQ(getValue(7, ballot), 0b0110);
  EXPECT_EQ(getValue(7, first), 5);
  EXPECT_EQ(getValue(5, elect), 1);
  EXPECT_EQ(getValue(6, elect), 0);
}

TEST(Machine, ChecksClaimsOfLanes) {
  for (LaneClaim claim : {LaneClaim::ShuffleWidth, LaneClaim::ClusterSize})
    for (int64_t lanes : {2, 4, 8}) {
      Trial t;
      t.b.add(Opcode::ClaimLanes, 0, t.number(lanes), int64_t(claim));
      bool suits = claim == LaneClaim::ClusterSize ? lanes <= 4 : lanes == 4;
      EXPECT_EQ(t.run(), suits ? "" : "count");
    }
}

TEST(Machine, ChecksDivisions) {
  for (bool isDefined : {false, true})
    for (int64_t divisor : {-1, 0, 1}) {
      Trial t;
      t.experiment.definesNegativeRemainders = isDefined;
      t.use(t.b.add(Opcode::RemS, 32, {t.x, t.host(divisor)},
                    int64_t(NegativeOperands::PoisonInVulkan)));
      const char *negative = divisor < 0 && !isDefined ? "negative!" : "";
      EXPECT_EQ(t.run(), divisor == 0 ? "zero!" : negative);
    }
}

TEST(Machine, ShowsALoopNeverToEnd) {
  for (int64_t step : {-1, 0, 1}) {
    Trial t;
    NodeId amount = t.host(step);
    t.b.add(Opcode::ForwardStep, 0, amount);
    t.repeat(t.host(4), amount, [&](NodeId) {
      NodeId sum = t.load(t.out, t.x);
      t.when(t.apply(Opcode::LessU, sum, 9),
             [&] { t.store(t.out, t.x, t.apply(Opcode::Add, sum, 1)); });
    });
    const char *negative = step < 0 ? "step" : "";
    EXPECT_EQ(t.run(), step == 0 ? "endless" : negative);
  }
  // Another invocation could end this wait.
  Trial t;
  Builder::Label done = t.b.beginBlock();
  t.b.beginLoop();
  NodeId flag = t.load(t.out, t.number(0), {Access::Kind::AtomicRead});
  t.b.exitIf(t.apply(Opcode::Equal, flag, 1), done);
  t.b.end();
  t.b.end();
  t.store(t.out, t.number(0), t.number(1), {Access::Kind::AtomicWrite});
  EXPECT_EQ(t.run(), "cut");
}

TEST(Machine, CopesWithDeepNestingAndHugeAccesses) {
  Trial deep;
  constexpr int64_t levels = 3000;
  for (int64_t level = 0; level != levels; ++level)
    deep.b.beginIf(deep.apply(Opcode::LessU, deep.x, levels + 6 - level));
  deep.b.barrier(tileBarrier);
  for (int64_t level = 0; level != levels; ++level)
    deep.b.end();
  EXPECT_EQ(deep.run(), "barrier");

  Trial huge;
  huge.b.getObject(huge.out).bytes = noNode;
  Access fill = {Access::Kind::Write};
  fill.parts = 1 << 30;
  huge.store(huge.out, huge.x, huge.x, fill);
  EXPECT_EQ(huge.run(), "cut");
}
