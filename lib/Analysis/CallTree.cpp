//===- CallTree.cpp - The functions that an entry point reaches -----------===//

#include "CallTree.h"
#include "SPIRVFacts.h"

using namespace mlir;
using namespace mlir::gpu_validation;

/// A message shows no more calls than this.
static constexpr unsigned maxCallsShown = 8;

CallTree::CallTree(Operation *entry, const FunctionSummaries &summaries)
    : summaries(summaries) {
  struct Visit {
    unsigned node;
    bool finished = false;
  };
  llvm::SmallDenseMap<Operation *, Visit> visits{{entry, {0}}};
  nodes.push_back({entry, nullptr, 0, 0});
  SmallVector<std::pair<unsigned, ArrayRef<FunctionSummary::Call>>> stack{
      {0, summaries[entry].calls}};
  while (!stack.empty()) {
    unsigned caller = stack.back().first;
    if (stack.back().second.empty()) {
      visits[nodes[caller].function].finished = true;
      stack.pop_back();
      continue;
    }
    FunctionSummary::Call call = stack.back().second.consume_front();
    unsigned next = nodes.size();
    auto [visit, isNew] = visits.try_emplace(call.callee, Visit{next});
    if (isNew) {
      nodes.push_back({call.callee, call.op, caller,
                       caller == 0 ? next : nodes[caller].outermost});
      stack.emplace_back(next, summaries[call.callee].calls);
    } else if (!visit->second.finished) {
      addCycle(caller, visit->second.node, call.op);
    }
  }
}

/// Records that `call`, in the node `caller`, leads back to its ancestor
/// `callee`.
void CallTree::addCycle(unsigned caller, unsigned callee, Operation *call) {
  std::string first = getFunctionName(nodes[callee].function).str();
  std::string cycle = first;
  std::vector<Clue> clues;
  unsigned node = caller;
  for (; node != callee && clues.size() < maxCallsShown;
       node = nodes[node].parent) {
    StringRef name = getFunctionName(nodes[node].function);
    cycle.insert(0, (name + " -> ").str());
    clues.push_back(
        {nodes[node].call->getLoc(),
         ("'" + getFunctionName(nodes[nodes[node].parent].function) +
          "' calls '" + name + "' here")
             .str()});
  }
  std::reverse(clues.begin(), clues.end());
  cycles.push_back({Rule::Recursion, call->getLoc(),
                    "'" + first + "' is recursive (" + first +
                        (node == callee ? " -> " : " -> ... -> ") + cycle +
                        "), which Vulkan does not allow; write it as a loop",
                    std::move(clues), Fault::Certainty::Certain,
                    "VUID-StandaloneSpirv-None-04634"});
}

/// The innermost calls that lead to `node`, and the outermost one.
LocationAttr CallTree::getCalls(unsigned node) const {
  if (node == 0)
    return {};
  SmallVector<Location> calls;
  for (; node != 0;
       node = calls.size() + 1 == maxCallsShown && nodes[node].parent
                  ? nodes[node].outermost
                  : nodes[node].parent)
    calls.push_back(nodes[node].call->getLoc());
  if (calls.size() == 1)
    return calls.front();
  return CallSiteLoc::get(calls.front(), ArrayRef(calls).drop_front());
}

void CallTree::addNeeds(Needs &needs) const {
  llvm::SmallDenseSet<Operation *> globals;
  for (auto [index, node] : llvm::enumerate(nodes)) {
    const FunctionSummary &summary = summaries[node.function];
    if (summary.needs.empty() && summary.helperNeeds.empty() &&
        summary.globals.empty())
      continue;
    LocationAttr calls = getCalls(index);
    if (node.call)
      needs.merge(summary.helperNeeds, calls);
    needs.merge(summary.needs, calls);
    for (auto [global, use] : summary.globals)
      if (globals.insert(global).second)
        addSPIRVGlobal(global,
                       calls ? CallSiteLoc::get(use->getLoc(), calls)
                             : use->getLoc(),
                       needs);
  }
  llvm::append_range(needs.faults, cycles);
}
