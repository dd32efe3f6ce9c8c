//===- Interpreter.h - One pass over an experiment ------------------------===//
//
// The invocations of a workgroup step together. Those that take another path
// wait in the frame of the body at whose end they go on.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_REFUTE_MACHINE_INTERPRETER_H
#define GPU_VALIDATION_LIB_ENGINE_REFUTE_MACHINE_INTERPRETER_H

#include "Races.h"

namespace mlir::gpu_validation::engine::machine {

/// Races in which the read came first, by the serial of that read. Only a later
/// pass can follow what such a read gave. A racing read keeps the number that
/// it found, so both passes take the same path.
using Foresight = llvm::DenseMap<uint32_t, llvm::SmallVector<Occurrence, 0>>;

/// Memory of any size, of which only the pages in use take room.
class PageTable {
public:
  static constexpr unsigned pageBytes = 64;
  struct Byte {
    uint8_t bits = 0;
    Basis basis = 0;
    bool isWritten = false;
    Mark mark = 0;
  };
  struct Page {
    std::array<Byte, pageBytes> bytes = {};
    std::array<RaceDetector::History, pageBytes / 4> words = {};
  };

  /// The page that holds `offset`. An owner is an object, or an invocation's
  /// copy of a private object.
  Page &get(uint64_t owner, uint64_t offset, Meter &meter) {
    Key key = {owner, offset / pageBytes};
    return lastPage && key == lastKey ? *lastPage : find(key, meter);
  }

private:
  using Key = std::pair<uint64_t, uint64_t>;
  Page &find(Key key, Meter &meter);

  llvm::DenseMap<Key, std::unique_ptr<Page>> pages;
  Key lastKey;
  Page *lastPage = nullptr;
};

/// The timeline of one workgroup. It needs a pass of its own, since an access
/// may be ordered by steps that the other invocation has yet to take.
struct Schedule {
  Timeline timeline;
  /// What its steps rest on, and whether those are all that the workgroup
  /// takes.
  Basis basis;
  bool isComplete;
};

class Interpreter {
public:
  /// In a timed program, it adds the schedule of each workgroup that has none,
  /// and finds no races there.
  Interpreter(const Plan &plan, const Experiment &experiment,
              unsigned laneCount, std::deque<Schedule> &schedules);

  /// Takes over the races that a finished pass has found.
  void learnFrom(Interpreter &first);
  Run run();
  bool needsSecondPass() const { return !lateRaces.empty(); }

private:
  using Kind = Incident::Kind;
  using Lanes = llvm::ArrayRef<unsigned>;

  /// The values of a node. A shared leaf has one, and so a mask of zero.
  struct Row {
    Value *values = nullptr;
    unsigned mask = 0;
    Value &operator[](unsigned lane) const { return values[lane & mask]; }
  };
  struct Frame {
    NodeId owner = noNode;
    std::vector<unsigned> waiting;
  };
  /// What an invocation's path rests on, and for each bit the `End` at which it
  /// no longer does.
  struct Path {
    Basis basis = 0;
    std::array<NodeId, basisBits> ends = {};
  };
  /// One invocation's access.
  struct Request {
    NodeId id;
    const Access &access;
    unsigned lane;
    uint64_t offset = 0;
    /// What the address rests on.
    Basis basis = 0;
  };

  // Interpreter.cpp
  void runGroup();
  void runNode(NodeId id);
  void runBarrier(NodeId id);
  void runUnread(const program::Unread &code);
  void runForwardStep(NodeId id);
  Basis getBasis(unsigned lane) const { return paths[lane].basis | ambient; }
  Occurrence makeIncident(Kind kind, NodeId id, unsigned lane, Basis basis,
                          int64_t number = 0, int64_t limit = 0) const;
  /// An incident of `lane` with `absent`, which does not run the node.
  Occurrence makeAbsence(Kind kind, NodeId id, unsigned lane,
                         unsigned absent) const;
  void use(const Value &value, NodeId id, unsigned lane) {
    if (value.mark)
      ledger.use(value.mark, id, lane, getBasis(lane));
  }

  // Schedules.cpp
  bool isScouting() const { return plan.isTimed && group == schedules.size(); }
  void beginSchedule();
  void runSync(NodeId id);
  void noteStep(NodeId id);
  void endSchedule();

  // ControlFlow.cpp. Those that return a node return the next one to run.
  Frame &open(NodeId id);
  NodeId runIf(NodeId id);
  void runExit(NodeId id);
  NodeId runEnd(NodeId id);
  void passParts(const Node &from, NodeId firstPart);
  void endEndlessLanes(const Node &exit);
  void restPathOn(unsigned lane, Basis basis, NodeId end);
  void restEffectsOn(NodeId block, Basis basis);

  // Values.cpp
  void runLeaf(NodeId id);
  int64_t getPosition(program::Position position, unsigned lane) const;
  void runFunction(NodeId id);
  void runSelect(NodeId id);
  void runExactArithmetic(NodeId id);
  void runArithmetic(NodeId id);
  Value divide(NodeId id, unsigned lane, Value left, Value right);
  void checkWideOperands(NodeId id);
  /// The result of any opcode that `fold` takes, or of `Opaque`.
  Value apply(Opcode opcode, unsigned width, unsigned operandWidth,
              const Value &left, const Value &right);
  /// `counted` is what `Data::Counting` gives.
  Value invent(uint64_t counted, unsigned width, Basis basis) const;
  /// Notes that a choice which rests on `basis` let `value` through.
  void restOn(Value &value, Basis basis) {
    if (basis == 0)
      return;
    value.basis |= basis;
    value.mark = ledger.qualify(value.mark, basis);
  }

  // Memory.cpp
  void runAccess(NodeId id);
  void serve(Request &request);
  bool locate(Request &request);
  Occurrence makeIncident(Kind kind, const Request &request, Basis basis,
                          int64_t number = 0, int64_t limit = 0) const;
  std::optional<int64_t> getSize(const program::Object &object) const;
  Value getInitial(const Access &access, uint64_t offset) const;
  Value load(const Request &request, uint64_t offset);
  std::optional<Value> getValueToStore(const Request &request, uint32_t part,
                                       const Value &old);
  void store(const Request &request, uint64_t offset, const Value &value);
  Mark findRaces(const Request &request, uint64_t offset, Value *stored,
                 bool isTaken);
  PageTable::Page &getPage(const Request &request, uint64_t offset);

  // Subgroups.cpp
  /// Calls `visit` with the active invocations of each instance of `scope`, and
  /// with the range of all that it has.
  void forEachTeam(
      Scope scope,
      llvm::function_ref<void(Lanes team, unsigned begin, unsigned end)> visit);
  /// The first invocation from `begin` on that is not in `team`.
  static unsigned findAbsent(Lanes team, unsigned begin);
  void checkCooperation(NodeId id, Scope scope);
  void runClaim(NodeId id);
  void runSubgroupOperation(NodeId id);
  void runShuffle(NodeId id, Lanes team, unsigned begin, unsigned end);
  void runReduce(NodeId id, Lanes team, unsigned begin);

  const Plan &plan;
  const Program &program;
  const Experiment &experiment;
  const unsigned laneCount;
  Meter meter;
  Ledger ledger;
  unsigned group = 0;

  std::vector<Value> values;
  std::vector<Row> rows;
  /// The invocations that run the current node, in ascending order.
  std::vector<unsigned> active, scratch;
  /// The first `depth` frames are open. The others only keep their storage.
  std::vector<Frame> frames;
  size_t depth = 0;
  std::vector<Path> paths;
  /// What any path of the workgroup has rested on.
  Basis pathsBasis = 0;
  /// What everything rests on from now on.
  Basis ambient = 0;
  bool hasRunUnreadCode = false;
  /// For each block, what `restEffectsOn` has already spread from it.
  std::vector<Basis> spread;
  llvm::DenseMap<NodeId, std::optional<llvm::SmallVector<unsigned>>> loops;

  std::deque<Schedule> &schedules;
  std::vector<Step> steps;
  Basis stepsBasis = 0;

  PageTable buffers, variables;
  /// One for each space that invocations share.
  std::array<RaceDetector, 3> detectors;
  /// What the contents of each object rest on, and those of each space.
  std::vector<Basis> contents;
  std::array<Basis, 5> spaces = {};
  uint32_t lastSerial = 0;
  Foresight lateRaces, foreseen;
  bool isSecondPass = false;
};

} // namespace mlir::gpu_validation::engine::machine

#endif // GPU_VALIDATION_LIB_ENGINE_REFUTE_MACHINE_INTERPRETER_H
