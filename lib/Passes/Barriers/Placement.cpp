//===- Placement.cpp - Inserting and removing barriers --------------------===//
//
// Barriers are first inserted and then removed. Each step edits all the kernels
// that it concerns, checks them again, and undoes what that check does not bear
// out. So an edit rests on the ordinary proofs, and on nothing else.
//
//===----------------------------------------------------------------------===//

#include "Placement.h"
#include "Checks/Dispatches.h"
#include "Choice.h"
#include "Sites.h"
#include "gpu-validation/Checks/AssessmentCache.h"
#include "gpu-validation/Checks/HostNames.h"
#include "gpu-validation/Kernel/Behaviour.h"
#include "gpu-validation/Kernel/Locations.h"
#include "gpu-validation/Report/Terminal.h"
#include "gpu-validation/Report/Wording.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Threading.h"

#include <deque>
#include <set>

using namespace mlir;
using namespace mlir::gpu_validation;

namespace {
/// A kernel as it was read at some time, and what is proved of it then on each
/// device.
struct Reading {
  Kernel kernel;
  std::vector<CodeFindings> found = {};
};

/// The work on one kernel.
struct Task {
  Reading current;
  SmallVector<Device, 1> devices;
  /// The step in hand: the barriers to choose among, what was chosen, and the
  /// kernel with the edits that are on trial.
  SmallVector<Operation *> candidates = {};
  std::vector<BarrierChoice> choices = {};
  std::optional<Reading> trial = {};
  /// The edits that stand. The removed ops are in no block.
  std::vector<BarrierChoice> inserted = {}, removed = {};
  /// Why a step left the kernel alone.
  std::string obstacle = {};
};
using Tasks = SmallVector<Task *>;

class Placement {
public:
  Placement(Operation *root, const PlacementOptions &options)
      : root(root), options(options), checks(options.checks), sites(root) {
    checks.assessments = &assessments;
    checks.family = Family::Memory;
  }
  llvm::Expected<std::vector<Result>>
  run(MutableArrayRef<DeviceSelector> devices);

private:
  void assess(Reading &reading, ArrayRef<Device> devices);
  void readTrials(ArrayRef<Task *> tasks);
  void assessTrials(ArrayRef<Task *> tasks);
  void choose(ArrayRef<Task *> tasks, bool areProposed);
  void insert(Tasks tasks);
  void remove(Tasks tasks);

  Operation *root;
  const PlacementOptions &options;
  CheckOptions checks;
  AssessmentCache assessments;
  BarrierSites sites;
};
} // namespace

//===----------------------------------------------------------------------===//
// Proofs
//===----------------------------------------------------------------------===//

static bool isDecided(Proof proof) { return proof <= Proof::Conditional; }

/// One of `properties` that is not decided in some launch or at some size.
static std::optional<Property> findUndecided(const Reading &reading,
                                             ArrayRef<Property> properties) {
  for (Property property : properties)
    for (const CodeFindings &found : reading.found)
      for (const SizedProofs &each : found.proofs)
        if (!isDecided(each.proofs[property]))
          return property;
  return std::nullopt;
}

static std::optional<Property> findOpenRaces(const Reading &reading) {
  return findUndecided(reading,
                       {Property::WorkgroupRaces, Property::BufferRaces});
}

/// Whether races in workgroup memory are ruled out only under a condition,
/// which a barrier may lift.
static bool asksHostForOrder(const Reading &reading) {
  return llvm::any_of(reading.found, [](const CodeFindings &found) {
    return llvm::any_of(found.proofs, [](const SizedProofs &each) {
      return each.proofs[Property::WorkgroupRaces] == Proof::Conditional;
    });
  });
}

static std::set<Formula> getClaims(const SizedProofs &proofs) {
  std::set<Formula> claims;
  for (const Caveat &condition : proofs.conditions) {
    ArrayRef<Formula> parts = *condition.formula;
    if (condition.formula->getKind() == Formula::Kind::And)
      parts = condition.formula->getOperands();
    claims.insert(parts.begin(), parts.end());
  }
  return claims;
}

/// Says what `after` has lost in some launch at some size, if anything.
static std::string findLoss(const Reading &before, const Reading &after,
                            bool mayAddConditions) {
  for (auto [earlier, later] : llvm::zip_equal(before.found, after.found)) {
    for (const SizedProofs &old : earlier.proofs) {
      std::set<Formula> known = getClaims(old);
      for (const SizedProofs &now : later.proofs) {
        if (old.launch != now.launch || (old.sizes & now.sizes) == 0)
          continue;
        for (Property property : allProperties)
          if (isDecided(old.proofs[property]) &&
              !isDecided(now.proofs[property]))
            return ("the edit would lose the proof of " + getName(property))
                .str();
        for (const Formula &claim : getClaims(now))
          if (!mayAddConditions && known.count(claim) == 0)
            return "the edit would be right only if " + describe(claim);
      }
    }
  }
  return "";
}

void Placement::assess(Reading &reading, ArrayRef<Device> devices) {
  for (const Device &device : devices)
    reading.found.push_back(assessKernel(
        reading.kernel, getPossibleSubgroupSizes(reading.kernel, device),
        &device, checks));
}

//===----------------------------------------------------------------------===//
// Edits
//===----------------------------------------------------------------------===//

void Placement::readTrials(ArrayRef<Task *> tasks) {
  if (tasks.empty())
    return;
  DenseMap<Operation *, Task *> taskOf;
  for (Task *task : tasks)
    taskOf[task->current.kernel.op] = task;
  AnalysisOptions analysis = options.analysis;
  analysis.isWanted = [&](const Kernel &kernel) {
    return taskOf.contains(kernel.op);
  };
  Kernels kernels(root, analysis);
  for (const Kernel &kernel : kernels.getKernels())
    taskOf[kernel.op]->trial = {kernel};
}

void Placement::assessTrials(ArrayRef<Task *> tasks) {
  readTrials(tasks);
  parallelForEach(root->getContext(), tasks,
                  [&](Task *task) { assess(*task->trial, task->devices); });
}

void Placement::choose(ArrayRef<Task *> tasks, bool areProposed) {
  parallelForEach(root->getContext(), tasks, [&](Task *task) {
    auto choices = chooseBarriers(
        (areProposed ? *task->trial : task->current).kernel, task->candidates,
        areProposed, task->devices, checks.assumptions);
    if (!choices)
      task->obstacle = "it is too large for all its accesses to be compared";
    task->choices = std::move(choices).value_or(std::vector<BarrierChoice>());
    // What is left are the edits.
    llvm::erase_if(task->choices, [&](const BarrierChoice &choice) {
      return choice.isNeeded != areProposed;
    });
  });
}

static bool hasNoEdit(const Task *task) { return task->choices.empty(); }

void Placement::insert(Tasks tasks) {
  llvm::erase_if(tasks, [](Task *task) {
    return !findOpenRaces(task->current) && !asksHostForOrder(task->current);
  });
  for (Task *task : tasks)
    task->candidates = sites.propose(task->current.kernel);
  readTrials(tasks);
  choose(tasks, /*areProposed=*/true);
  for (Task *task : tasks) {
    llvm::DenseSet<Operation *> chosen;
    for (const BarrierChoice &choice : task->choices)
      chosen.insert(choice.barrier);
    for (Operation *barrier : task->candidates)
      if (!chosen.contains(barrier))
        barrier->erase();
  }

  llvm::erase_if(tasks, hasNoEdit);
  assessTrials(tasks);
  for (Task *task : tasks) {
    // A property that was not decided had no conditions to compare with.
    task->obstacle =
        findLoss(task->current, *task->trial, /*mayAddConditions=*/true);
    if (task->obstacle.empty()) {
      task->current = std::move(*task->trial);
      task->inserted = std::move(task->choices);
      continue;
    }
    for (const BarrierChoice &choice : task->choices)
      choice.barrier->erase();
  }
}

void Placement::remove(Tasks tasks) {
  llvm::erase_if(tasks, [&](Task *task) {
    task->candidates = sites.findRemovable(task->current.kernel);
    // Of those that were inserted, none can be spared.
    if (task->candidates.size() == task->inserted.size())
      return true;
    std::optional<Property> open = findUndecided(
        task->current,
        {Property::Barriers, Property::WorkgroupRaces, Property::BufferRaces});
    if (open && task->obstacle.empty())
      task->obstacle = ("there is no proof of " + getName(*open)).str();
    return open.has_value();
  });
  choose(tasks, /*areProposed=*/false);
  llvm::erase_if(tasks, hasNoEdit);

  // Each barrier, with the op that follows it at the time that it is taken out.
  DenseMap<Operation *, Operation *> followers;
  for (Task *task : tasks) {
    for (const BarrierChoice &choice : task->choices) {
      followers[choice.barrier] = choice.barrier->getNextNode();
      choice.barrier->remove();
    }
  }
  assessTrials(tasks);
  for (Task *task : tasks) {
    task->obstacle =
        findLoss(task->current, *task->trial, /*mayAddConditions=*/false);
    if (task->obstacle.empty()) {
      task->current = std::move(*task->trial);
      task->removed = std::move(task->choices);
      continue;
    }
    for (const BarrierChoice &choice : llvm::reverse(task->choices))
      OpBuilder(followers[choice.barrier]).insert(choice.barrier);
  }
}

//===----------------------------------------------------------------------===//
// Remarks
//===----------------------------------------------------------------------===//

static void remarkOnInsertion(const BarrierChoice &choice) {
  auto getAction = [](const BarrierChoice::Access &access) {
    return access.writes ? "write" : "read";
  };
  InFlightDiagnostic remark = emitRemark(choice.barrier->getLoc());
  remark << "inserted a barrier, since one invocation may "
         << getAction(choice.later) << " an element"
         << (choice.memory.empty()
                 ? ""
                 : makePrintable(" of '" + choice.memory + "'"))
         << " that another has "
         << (choice.earlier.writes ? "written" : "read");
  std::array accesses = {choice.earlier, choice.later};
  std::vector<std::string> texts =
      printCoincidentOps({choice.earlier.op, choice.later.op});
  for (auto [access, order, text] :
       llvm::zip_equal(accesses, std::array{"earlier", "later"}, texts))
    if (access.op)
      remark.attachNote(access.op->getLoc())
          << "the " << order << " " << getAction(access)
          << (text.empty() ? "" : ": ") << makePrintable(text);
}

static void remarkOnRemoval(const BarrierChoice &choice) {
  InFlightDiagnostic remark = emitRemark(choice.barrier->getLoc());
  remark << "removed a barrier, since no two invocations rely on it to order "
            "their accesses";
  if (choice.substitute)
    remark.attachNote(choice.substitute->getLoc())
        << "this barrier orders accesses that the removed one ordered too";
}

/// Emits the remarks, and then frees the barriers that were removed.
static void finishTask(Task &task) {
  llvm::DenseSet<Operation *> inserted;
  for (const BarrierChoice &choice : task.inserted) {
    inserted.insert(choice.barrier);
    if (choice.barrier->getBlock())
      remarkOnInsertion(choice);
  }
  for (const BarrierChoice &choice : task.removed) {
    if (!inserted.contains(choice.barrier))
      remarkOnRemoval(choice);
    choice.barrier->erase();
  }
  if (!task.obstacle.empty())
    emitRemark(task.current.kernel.location) << makePrintable(
        "kernel '" + task.current.kernel.name + "' keeps its barriers" +
        (task.inserted.empty() ? " as they are" : "") + ", because " +
        task.obstacle);
}

/// Whether something in `program` starts at one place and ends at another. A
/// barrier then does more than to order two accesses: it may publish what a
/// wait completed, keep an arrival in its phase, or block those who have yet to
/// arrive elsewhere.
static bool hasSplitSteps(const program::Program &program) {
  return llvm::any_of(program.nodes, [&](const program::Node &node) {
    switch (node.opcode) {
    case program::Opcode::Sync:
      return true;
    case program::Opcode::Access:
      return program.getAccess(node).isAsynchronous();
    case program::Opcode::Barrier:
      return program.barriers[node.datum].half != program::Barrier::Half::Both;
    default:
      return false;
    }
  });
}

/// Why nothing can be said about the barriers of `kernel`, if that is so.
static std::string findUnknown(const Kernel &kernel) {
  if (!kernel.behaviour)
    return "its code cannot be read";
  if (const auto &unread = kernel.behaviour->program.unread; !unread.empty()) {
    Gap gap = {Gap::Reason::NotFollowed};
    gap.code = unread.front();
    return describe(gap);
  }
  if (hasSplitSteps(kernel.behaviour->program))
    return "it has asynchronous accesses, or barriers that count arrivals";
  if (std::optional<Gap> gap = findSizeObstacle(kernel))
    return describe(*gap);
  return llvm::all_of(
             getWorkgroupSizes(kernel),
             [](const Extent &size) { return getValues(size).has_value(); })
             ? ""
             : "its workgroup size is not known";
}

llvm::Expected<std::vector<Result>>
Placement::run(MutableArrayRef<DeviceSelector> devices) {
  Kernels kernels(root, options.analysis);
  if (llvm::Error error =
          verifyAssumptions(checks.assumptions, kernels.getKernels()))
    return error;
  std::deque<Task> all;
  Tasks tasks;
  for (const Kernel &kernel : kernels.getKernels()) {
    if (kernel.form != Kernel::Form::Source || kernel.stage != Stage::Compute)
      continue;
    Task &task = all.emplace_back(Task{{kernel}});
    for (DeviceSelector &selector : devices) {
      llvm::Expected<Device> device = selector.select(kernel.op);
      if (!device)
        return device.takeError();
      task.devices.push_back(std::move(*device));
    }
    task.obstacle = findUnknown(kernel);
    if (task.obstacle.empty())
      tasks.push_back(&task);
  }
  parallelForEach(root->getContext(), all,
                  [&](Task &task) { assess(task.current, task.devices); });
  if (options.inserts)
    insert(tasks);
  if (options.removes)
    remove(tasks);

  std::vector<Result> results;
  for (Task &task : all) {
    finishTask(task);
    std::optional<Property> open = findOpenRaces(task.current);
    if (!open)
      continue;
    bool isTold = !task.obstacle.empty();
    for (const Device &device : task.devices) {
      results.push_back(checkAndAdvise(task.current.kernel, device, checks));
      llvm::erase_if(results.back().findings, [](const Finding &finding) {
        return finding.rule != Rule::DataRace;
      });
      isTold |= !results.back().findings.empty();
    }
    if (!isTold)
      emitRemark(task.current.kernel.location) << makePrintable(
          ("kernel '" + task.current.kernel.name +
           "' may still have a race, because there is no proof of " +
           getName(*open))
              .str());
  }
  return results;
}

llvm::Expected<std::vector<Result>>
gpu_validation::placeBarriers(Operation *root,
                              MutableArrayRef<DeviceSelector> devices,
                              const PlacementOptions &options) {
  return Placement(root, options).run(devices);
}
