//===- Hazards.cpp - Divergent barriers, zero steps and lanes -------------===//

#include "Hazards.h"
#include "CallTree.h"
#include "Divergence.h"
#include "SPIRVFacts.h"
#include "Uniformity.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <deque>

using namespace mlir;
using namespace mlir::gpu_validation;

/// The values that are evaluated for one kernel, which take about a second.
static constexpr size_t maxSteps = 8'000'000;

namespace {
/// One way into a function.
struct Context : Frame {
  Operation *function;
  const Context *parent;
  ArgumentMask varying;
  Path path;
};

/// Follows the calls from a kernel to its barriers, divisors and lane sites.
class HazardWalk {
public:
  HazardWalk(Kernel &kernel, const Summaries &summaries,
             SymbolTableCollection &symbols);
  void run(ArrayRef<Operation *> functions);

private:
  bool mayDiverge(ArrayRef<Operation *> functions);
  void visit(const Context &context);
  std::optional<Path> getPath(Operation *op, const Context &context);
  std::optional<Guards> getVaryingGuards(Operation *op, const Context &context);
  void judgeBarrier(Operation *barrier, const Path &path,
                    const Context &context);
  void judgeDivisor(const Summary::Divisor &divisor, const Context &context);
  void trace(const Guard &guard, std::vector<Clue> &clues);
  Guards getEnclosingGuards(Operation *op, const Context &context);
  void addLaneUses(const LaneSite &site, const Context &context);
  void addFault(Operation *op, const Context &context, Fault fault);

  ControlFlow &getControlFlow(const Context &context) {
    auto &flow = controlFlows[context.function];
    if (!flow)
      flow = std::make_unique<ControlFlow>(context.function);
    return *flow;
  }

  Kernel &kernel;
  const Summaries &summaries;
  SymbolTableCollection &symbols;
  size_t steps = maxSteps;
  Scenario dispatch;
  Evaluator whole;
  /// Whether a spirv.func reads the size or the number of subgroups.
  bool readsSubgroupShape = false;
  std::optional<Uniformity> uniformity;
  DenseMap<Operation *, std::unique_ptr<ControlFlow>> controlFlows;
  DenseSet<Operation *> reachBarrier;
  /// The functions that reach a divisor or a lane site.
  DenseSet<Operation *> reachValue;
  std::deque<Context> contexts;
  DenseSet<std::tuple<Operation *, ArgumentMask, unsigned>> enteredCalls;
  /// The index of the fault at each op.
  DenseMap<Operation *, size_t> reported;
};
} // namespace

/// Past this many contexts, a call is entered again only if more varies.
static constexpr size_t maxContexts = 1024;
/// A path keeps no more guards than this.
static constexpr size_t maxGuards = 32;
/// Guards are sought around no more calls than this.
static constexpr size_t maxCallers = 32;

static const Frame *getFrame(const Context &context) {
  return context.parent ? &context : nullptr;
}

static Scenario getDispatch(const Kernel &kernel, size_t &steps) {
  Extent groups = kernel.groups ? kernel.groups->size : Extent();
  if (std::optional<std::array<int64_t, 3>> constant =
          kernel.getConstantGroups())
    groups = makeExtent(*constant);
  Scenario dispatch = Scenario::whole(kernel.getWorkgroupSize().size, groups);
  dispatch.steps = &steps;
  return dispatch;
}

HazardWalk::HazardWalk(Kernel &kernel, const Summaries &summaries,
                       SymbolTableCollection &symbols)
    : kernel(kernel), summaries(summaries), symbols(symbols),
      dispatch(getDispatch(kernel, steps)), whole(symbols, dispatch) {}

/// Keeps the most certain fault at each op.
void HazardWalk::addFault(Operation *op, const Context &context, Fault fault) {
  unsigned shown = 0;
  for (const Context *inner = &context;
       inner->parent && shown++ < maxCallsShown; inner = inner->parent)
    fault.clues.push_back({inner->call->getLoc(), "called from here"});
  std::vector<Fault> &faults = kernel.needs.faults;
  auto [entry, isNew] = reported.try_emplace(op, faults.size());
  if (isNew)
    faults.push_back(std::move(fault));
  else if (fault.certainty < faults[entry->second].certainty)
    faults[entry->second] = std::move(fault);
}

/// Nullopt if `op` never runs.
std::optional<Guards> HazardWalk::getVaryingGuards(Operation *op,
                                                   const Context &context) {
  Guards varying;
  for (Guard &guard : getControlFlow(context).getGuards(op)) {
    guard.frame = getFrame(context);
    if (guard.countRuns(whole) == 0U)
      return std::nullopt;
    if (uniformity && llvm::any_of(guard.controls, [&](Value control) {
          return uniformity->get(control).holdsFor(context.varying);
        }))
      varying.push_back(std::move(guard));
  }
  return varying;
}

/// Nullopt if `op` never runs.
std::optional<Path> HazardWalk::getPath(Operation *op, const Context &context) {
  std::optional<Guards> guards = getVaryingGuards(op, context);
  if (!guards)
    return std::nullopt;
  Path path = context.path;
  path.guards.insert(path.guards.begin(), guards->begin(), guards->end());
  for (Operation *exit : summaries[context.function].earlyReturns)
    if (getControlFlow(context).follows(op, exit))
      if (std::optional<Guards> taken = getVaryingGuards(exit, context);
          taken && !taken->empty())
        path.exits.push_back({exit, std::move(*taken)});
  if (path.guards.size() + path.exits.size() > maxGuards) {
    path.guards.truncate(std::min(path.guards.size(), maxGuards));
    path.exits.resize(maxGuards - path.guards.size());
    path.isPartial = true;
  }
  return path;
}

/// Adds the way from an invocation's own value to `guard`.
void HazardWalk::trace(const Guard &guard, std::vector<Clue> &clues) {
  const auto *context = guard.frame ? static_cast<const Context *>(guard.frame)
                                    : &contexts.front();
  Value value = *llvm::find_if(guard.controls, [&](Value control) {
    return uniformity->get(control).holdsFor(context->varying);
  });
  SmallVector<Value> way;
  for (; value; context = context->parent) {
    SmallVector<Value> part = uniformity->trace(value, context->varying);
    way.append(part.rbegin(), part.rend());
    auto argument = dyn_cast<BlockArgument>(way.back());
    bool wasPassed =
        context->parent && argument &&
        argument.getOwner() == &context->function->getRegion(0).front() &&
        argument.getArgNumber() <
            CallOpInterface(context->call).getArgOperands().size();
    value = wasPassed ? CallOpInterface(context->call)
                            .getArgOperands()[argument.getArgNumber()]
                      : Value();
  }
  constexpr size_t maxStepsShown = 4;
  clues.push_back(
      {way.pop_back_val().getLoc(), "this value differs between invocations"});
  for (Value step : llvm::reverse(ArrayRef(way).take_front(maxStepsShown)))
    clues.push_back({step.getLoc(), "so this value may differ"});
  clues.push_back(
      {guard.op->getLoc(),
       ("and '" + guard.op->getName().getStringRef() + "' depends on it")
           .str()});
}

static std::string format(std::array<int64_t, 3> id) {
  return llvm::formatv("({0}, {1}, {2})", id[0], id[1], id[2]);
}

void HazardWalk::judgeBarrier(Operation *barrier, const Path &path,
                              const Context &context) {
  Divergence divergence = path.isPartial
                              ? Divergence{Divergence::Kind::Possible}
                              : findDivergence(path, dispatch, symbols);
  if (divergence.kind == Divergence::Kind::None || dispatch.isSpent())
    return;
  Fault fault{Rule::DivergentBarrier, barrier->getLoc(),
              ("every invocation of a workgroup must reach '" +
               barrier->getName().getStringRef() + "', but ")
                  .str()};
  if (divergence.kind == Divergence::Kind::Possible) {
    fault.certainty = Fault::Certainty::Likely;
    fault.message +=
        "whether one does depends on a value that may differ between them";
  } else {
    fault.message += "in workgroup " + format(divergence.workgroup) + " of '" +
                     kernel.name + "' invocation " + format(divergence.often) +
                     " does so more often than invocation " +
                     format(divergence.seldom);
  }
  if (!divergence.defaults.empty()) {
    fault.certainty = Fault::Certainty::Undecided;
    fault.message +=
        ", with the default of " + llvm::join(divergence.defaults, ", ");
  }
  fault.message += "; move it to where control flow is uniform";

  Guards guards = path.getAllGuards();
  const Guard *cause = llvm::find_if(
      guards, [&](const Guard &guard) { return !guard.countRuns(whole); });
  trace(cause == guards.end() ? guards.front() : *cause, fault.clues);
  if (!path.exits.empty())
    fault.clues.push_back({path.exits.front().op->getLoc(),
                           "some invocations may return here first"});
  addFault(barrier, context, std::move(fault));
}

/// The guards around `op`, and around the nearest of the calls that lead to it.
Guards HazardWalk::getEnclosingGuards(Operation *op, const Context &context) {
  Guards guards;
  unsigned depth = 0;
  for (const Context *inner = &context; inner && depth++ < maxCallers;
       op = inner->call, inner = inner->parent) {
    for (Guard &guard : getControlFlow(*inner).getGuards(op)) {
      guard.frame = getFrame(*inner);
      guards.push_back(std::move(guard));
    }
  }
  return guards;
}

void HazardWalk::addLaneUses(const LaneSite &site, const Context &context) {
  Location location = site.op->getLoc();
  unsigned shown = 0;
  for (const Context *inner = &context;
       inner->parent && shown++ < maxCallsShown; inner = inner->parent)
    location = CallSiteLoc::get(location, inner->call->getLoc());
  Guards guards = getEnclosingGuards(site.op, context);
  // A test may reach the site through a variable or a return, unseen.
  bool mayBeTested = readsSubgroupShape &&
                     (!summaries[context.function].earlyReturns.empty() ||
                      llvm::any_of(guards, [&](const Guard &guard) {
                        return !guard.countRuns(whole);
                      }));
  for (LaneUse &use :
       evaluateLaneSite(site, getFrame(context), guards, dispatch, symbols)) {
    use.isCertain &= !mayBeTested;
    use.location = location;
    kernel.needs.lanes.push_back(std::move(use));
  }
}

void HazardWalk::judgeDivisor(const Summary::Divisor &divisor,
                              const Context &context) {
  // Most are settled by what is known already.
  std::optional<APInt> known =
      whole.getConstant(divisor.value, getFrame(context));
  if (!(known && known->isZero()) && whole.getDefaults().empty() &&
      !whole.hasReadSubgroupSize())
    return;
  Fault fault{Rule::ZeroStep, divisor.op->getLoc(),
              ((divisor.isLoopStep ? "the step of '" : "the divisor of '") +
               divisor.op->getName().getStringRef() + "' in '" + kernel.name +
               "' ")
                  .str()};
  auto isZero = [&](Evaluator &evaluator) {
    std::optional<APInt> value =
        evaluator.getConstant(divisor.value, getFrame(context));
    if (!value || !value->isZero() ||
        llvm::any_of(getEnclosingGuards(divisor.op, context),
                     [&](const Guard &guard) {
                       return guard.countRuns(evaluator) == 0U;
                     }))
      return false;
    // A loop that is never entered needs no step.
    return !divisor.isLoopStep ||
           Guard{divisor.op, {}, nullptr, {}, getFrame(context)}.countRuns(
               evaluator) != 0U;
  };

  Evaluator evaluator(symbols, dispatch);
  bool always = isZero(evaluator);
  if (!always && evaluator.hasReadSubgroupSize()) {
    for (uint32_t size = 1; size <= largestSubgroupSize; size *= 2) {
      Scenario scenario = dispatch;
      scenario.subgroupSize = Quantity::known(size);
      Evaluator sized(symbols, scenario);
      fault.subgroupSizes |= isZero(sized) ? size : 0;
    }
  }
  bool fails = always || fault.subgroupSizes != 0;
  std::string defaults = llvm::join(evaluator.getDefaults(), ", ");
  if (!fails && defaults.empty())
    return;
  fault.message += fails ? "is zero" : "is not zero";
  if (!defaults.empty()) {
    fault.certainty =
        fails ? Fault::Certainty::Undecided : Fault::Certainty::Remark;
    fault.message += " with the default of " + defaults;
  }
  if (!fails)
    fault.rule = Rule::SpecializationDefault;
  if (fails && divisor.isLoopStep)
    fault.message += ", so the loop never ends";
  fault.clues.push_back({divisor.value.getLoc(), "the value is computed here"});
  addFault(divisor.op, context, std::move(fault));
}

void HazardWalk::visit(const Context &context) {
  const Summary &summary = summaries[context.function];
  for (const Summary::Divisor &divisor : summary.divisors)
    judgeDivisor(divisor, context);
  for (const LaneSite &site : summary.laneSites)
    addLaneUses(site, context);
  if (uniformity)
    for (Operation *barrier : summary.barriers)
      if (std::optional<Path> path =
              dispatch.isSpent() ? std::nullopt : getPath(barrier, context);
          path && !path->empty())
        judgeBarrier(barrier, *path, context);

  for (Summary::Call call : summary.calls) {
    if (!reachValue.contains(call.callee) &&
        !(uniformity && reachBarrier.contains(call.callee)))
      continue;
    std::optional<Path> path = getPath(call.op, context);
    if (!path)
      continue;
    ArgumentMask varying = 0;
    for (auto [number, operand] : llvm::enumerate(call.op.getArgOperands()))
      if (uniformity && uniformity->get(operand).holdsFor(context.varying))
        varying |= getArgumentBit(number);
    bool isNew =
        enteredCalls.insert({call.op, llvm::popcount(varying), path->empty()})
            .second;
    if (isNew || contexts.size() < maxContexts)
      contexts.push_back({{call.op, getFrame(context)},
                          call.callee,
                          &context,
                          varying,
                          std::move(*path)});
  }
}

/// Notes what each function reaches, and tells whether a barrier has a guard.
bool HazardWalk::mayDiverge(ArrayRef<Operation *> functions) {
  bool guarded = false;
  for (Operation *function : functions) {
    const Summary &summary = summaries[function];
    auto addBarrier = [&](Operation *op) {
      reachBarrier.insert(function);
      guarded |= op->getParentOp() != function ||
                 !function->getRegion(0).hasOneBlock() ||
                 !summary.earlyReturns.empty();
    };
    llvm::for_each(summary.barriers, addBarrier);
    for (Operation *global : llvm::make_first_range(summary.globals))
      readsSubgroupShape |= isSPIRVSubgroupShape(global);
    if (!summary.divisors.empty() || !summary.laneSites.empty())
      reachValue.insert(function);
    for (const Summary::Call &call : summary.calls) {
      if (reachBarrier.contains(call.callee))
        addBarrier(call.op);
      if (reachValue.contains(call.callee))
        reachValue.insert(function);
    }
  }
  return guarded;
}

void HazardWalk::run(ArrayRef<Operation *> functions) {
  if (mayDiverge(functions) && hasWorkgroups(kernel.stage)) {
    uniformity.emplace(whole, symbols);
    for (Operation *function : functions)
      uniformity->solve(function);
  }
  contexts.push_back({{}, kernel.op, nullptr, 0, {}});
  for (size_t next = 0; next != contexts.size() && !dispatch.isSpent(); ++next)
    visit(contexts[next]);
  if (dispatch.isSpent())
    kernel.needs.faults.push_back(
        {uniformity ? Rule::DivergentBarrier : Rule::ZeroStep,
         kernel.location,
         "'" + kernel.name +
             "' is too large for all its barriers, divisors and lanes to be "
             "followed",
         {},
         Fault::Certainty::Undecided});
}

void gpu_validation::addHazards(Kernel &kernel, ArrayRef<Operation *> functions,
                                const Summaries &summaries,
                                SymbolTableCollection &symbols) {
  HazardWalk(kernel, summaries, symbols).run(functions);
}
