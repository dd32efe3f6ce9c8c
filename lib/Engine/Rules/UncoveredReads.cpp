//===- UncoveredReads.cpp - Reads that may find nothing written -----------===//

#include "UncoveredReads.h"
#include "Engine/Budgets.h"
#include "Engine/Prove/Coverage.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

static bool startsUnwritten(const program::Object &object) {
  return !object.isZeroed &&
         (object.space == Space::Private || object.space == Space::Workgroup);
}

/// Whether anything is done with what the access `node` reads.
static bool isTaken(const Program &program, NodeId node) {
  const Access &access = program.getAccess(program[node]);
  return program[node + 1].opcode == Opcode::Part || access.hasHiddenUse();
}

namespace {
class ReadCheck {
public:
  explicit ReadCheck(Inquiry &inquiry);
  SmallVector<UncoveredRead> run() &&;

private:
  void addBasis(ObjectId object);
  Coverage &getCoverage(ObjectId object);
  Mask findLanes(const Event &read);
  bool isCopy(const Event &read, const Event &write) const;

  Inquiry &inquiry;
  const Program &program;
  Trace &trace;
  std::vector<int64_t> cellBytes;
  std::vector<std::optional<Coverage>> coverages;
  llvm::BitVector leansOnBounds;
  size_t lastWork = 0;
};
} // namespace

ReadCheck::ReadCheck(Inquiry &inquiry)
    : inquiry(inquiry), program(inquiry.program), trace(inquiry.trace),
      cellBytes(program.objects.size()), coverages(program.objects.size()),
      leansOnBounds(program.objects.size()) {
  for (const Access &access : program.accesses)
    cellBytes[access.object] =
        std::gcd<int64_t, int64_t>(cellBytes[access.object], access.partBytes);
  for (auto [id, object] : llvm::enumerate(program.objects))
    if (startsUnwritten(object))
      addBasis(id);
  lastWork = trace.getWork() + budget::coverage;
}

void ReadCheck::addBasis(ObjectId object) {
  // The work for bounds is not that for coverage.
  inquiry.study.getBounds(object);
  ArrayRef<NodeId> accesses = inquiry.survey.getAccesses(object);
  if (llvm::none_of(accesses,
                    [&](NodeId node) { return isTaken(program, node); }))
    return;
  Goal goal = getInitialization(program, object);
  for (NodeId node : accesses)
    inquiry.restOn(goal, node);
  // A write that comes first in the code need not come first in time.
  if (program.objects[object].space == Space::Workgroup) {
    inquiry.restOnWorkgroupSize(goal, accesses.front());
    inquiry.leanOn(goal, {Property::WorkgroupRaces, object}, accesses.front());
  }
}

Coverage &ReadCheck::getCoverage(ObjectId object) {
  std::optional<Coverage> &coverage = coverages[object];
  return coverage ? *coverage
                  : coverage.emplace(trace, object, cellBytes[object]);
}

/// The lanes in which `read` is not shown to be covered.
Mask ReadCheck::findLanes(const Event &read) {
  ObjectId object = trace.getAccess(read).object;
  if (!isTaken(program, read.node) || getCoverage(object).isFull())
    return 0;
  // Which cells a read touches is known only if it stays in bounds.
  if (!leansOnBounds[object])
    inquiry.leanOnBounds(getInitialization(program, object), object, read.node);
  leansOnBounds.set(object);
  bool isFollowed =
      inquiry.study.getBounds(object).isPlain && trace.getWork() <= lastWork;
  return isFollowed ? getCoverage(object).getUncoveredLanes(read)
                    : read.guard.mask;
}

/// Whether all that is done with the parts of `read` is that `write` stores
/// them, as happens to an array that is passed to a function.
bool ReadCheck::isCopy(const Event &read, const Event &write) const {
  const Access &from = trace.getAccess(read), &to = trace.getAccess(write);
  ArrayRef<NodeId> stored = AccessOperands(program[write.node], to).getValues();
  auto isOwnPart = [&](auto each) {
    return each.value() == read.node + 1 + each.index() &&
           inquiry.survey.isUsedOnce(each.value());
  };
  return from.kind == Access::Kind::Read && to.kind == Access::Kind::Write &&
         startsUnwritten(trace.getObject(write)) && read.guard == write.guard &&
         read.iteration == write.iteration && from.partBytes == to.partBytes &&
         from.parts == to.parts && stored.size() == to.parts &&
         program[read.node + to.parts].opcode == Opcode::Part &&
         program[read.node + to.parts].datum == to.parts - 1 &&
         llvm::all_of(llvm::enumerate(stored), isOwnPart);
}

SmallVector<UncoveredRead> ReadCheck::run() && {
  // A copy hands on which cells are written. It is a suspect only if some other
  // read is, since garbage is followed from the read that first finds it.
  SmallVector<UncoveredRead> reads;
  size_t copies = 0;
  std::vector<const Event *> events = inquiry.study.getPhases().sortAccesses();
  for (auto next = events.begin();
       next != events.end() && !inquiry.lacksValues;) {
    const Event &event = **next++;
    const Access &access = trace.getAccess(event);
    const program::Object &object = program.objects[access.object];
    if (!startsUnwritten(object))
      continue;
    Coverage &coverage = getCoverage(access.object);
    bool hasWork = trace.getWork() <= lastWork;
    if (isReset(program, program[event.node])) {
      coverage.clear();
      continue;
    }
    if (Mask lanes = access.reads() ? findLanes(event) : 0; lanes != 0) {
      // The search for a use follows neither time nor what an engine reads.
      if (object.space == Space::Workgroup &&
          (access.isAsynchronous() || inquiry.survey.hasCountingBarriers)) {
        inquiry.addGap({Property::Initialization}, event.node,
                       {Gap::Reason::Unwritten, getVariable(object)});
        continue;
      }
      reads.push_back({&event, lanes});
      if (hasWork && next != events.end() && isCopy(event, **next) &&
          getCoverage(trace.getAccess(**next).object)
              .addCopy(**next, coverage, event)) {
        ++copies;
        ++next;
      } else if (inquiry.requireUses(event) && hasWork &&
                 inquiry.study.getBounds(access.object).isPlain) {
        reads.back().limits = coverage.findPrefixLimits(event);
      }
    }
    if (access.overwrites() && hasWork)
      coverage.addWrite(event);
  }
  if (reads.size() == copies)
    reads.clear();
  return reads;
}

SmallVector<UncoveredRead> engine::findUncoveredReads(Inquiry &inquiry) {
  return ReadCheck(inquiry).run();
}
