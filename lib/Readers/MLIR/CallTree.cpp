//===- CallTree.cpp - The functions that an entry point reaches -----------===//

#include "CallTree.h"

using namespace mlir;
using namespace mlir::gpu_validation;

CallTree::CallTree(Operation *entry, const FunctionSummaries &summaries,
                   const CallRoutes &routes)
    : summaries(summaries) {
  struct Visit {
    unsigned node;
    bool finished = false;
  };
  llvm::SmallDenseMap<Operation *, Visit> visits{{entry, {0}}};
  nodes.push_back({entry, nullptr, 0, 0});
  SmallVector<std::pair<unsigned, ArrayRef<CallRoutes::Route>>> stack{
      {0, routes[entry]}};
  while (!stack.empty()) {
    unsigned caller = stack.back().first;
    if (stack.back().second.empty()) {
      visits[nodes[caller].function].finished = true;
      stack.pop_back();
      continue;
    }
    const CallRoutes::Route &route = stack.back().second.consume_front();
    unsigned next = nodes.size();
    auto [visit, isNew] = visits.try_emplace(route.target, Visit{next});
    if (isNew) {
      nodes.push_back({route.target, &route, caller,
                       caller == 0 ? next : nodes[caller].outermost});
      stack.emplace_back(next, routes[route.target]);
    } else if (!visit->second.finished) {
      addCycle(caller, visit->second.node, route.call);
    }
  }
  for (const Node &node : llvm::drop_begin(nodes))
    if (llvm::any_of(summaries[node.function].needs.workgroupVariables,
                     std::mem_fn(&WorkgroupVariable::isPerCall)))
      allocating.insert(node.function);
  if (!allocating.empty() && cycles.empty())
    countCalls();
}

void CallTree::countCalls() {
  Operation *entry = nodes.front().function;
  SmallVector<Operation *> calleesFirst;
  SmallVector<std::pair<Operation *, ArrayRef<FunctionSummary::Call>>> stack{
      {entry, summaries[entry].calls}};
  while (!stack.empty()) {
    if (stack.back().second.empty()) {
      calleesFirst.push_back(stack.pop_back_val().first);
      continue;
    }
    Operation *callee = stack.back().second.consume_front().callee;
    if (chains.try_emplace(callee).second)
      stack.emplace_back(callee, summaries[callee].calls);
  }
  for (Operation *caller : calleesFirst)
    for (const FunctionSummary::Call &call : summaries[caller].calls)
      if (allocating.contains(call.callee))
        allocating.insert(caller);
  chains[entry] = 1;
  for (Operation *caller : llvm::reverse(calleesFirst))
    for (const FunctionSummary::Call &call : summaries[caller].calls)
      chains[call.callee] =
          llvm::SaturatingAdd(chains[call.callee], chains[caller]);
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
        {nodes[node].route->call->getLoc(),
         ("'" + getFunctionName(nodes[nodes[node].parent].function) +
          "' calls '" + name + "' here")
             .str()});
  }
  std::reverse(clues.begin(), clues.end());
  Finding &fault = cycles.emplace_back(
      makeFinding(Rule::Recursion, call->getLoc(),
                  "'" + first + "' is recursive (" + first +
                      (node == callee ? " -> " : " -> ... -> ") + cycle +
                      "), which Vulkan does not allow; write it as a loop",
                  Certainty::Certain, "VUID-StandaloneSpirv-None-04634"));
  for (const Clue &clue : clues)
    addNote(fault, clue.location, clue.message);
}

/// The innermost calls that lead to `node`, and the outermost one.
LocationAttr CallTree::getCalls(unsigned node) const {
  if (node == 0)
    return {};
  SmallVector<Location> calls;
  for (unsigned inner = node; inner != 0 && calls.size() <= maxCallsShown;
       inner = nodes[inner].parent) {
    for (Operation *call : nodes[inner].route->innerCalls)
      calls.push_back(call->getLoc());
    calls.push_back(nodes[inner].route->call->getLoc());
  }
  if (calls.size() > maxCallsShown) {
    calls.truncate(maxCallsShown - 1);
    calls.push_back(nodes[nodes[node].outermost].route->call->getLoc());
  }
  if (calls.size() == 1)
    return calls.front();
  return CallSiteLoc::get(calls.front(), ArrayRef(calls).drop_front());
}

GlobalUses CallTree::addNeeds(Needs &needs) const {
  GlobalUses globals;
  for (auto [index, node] : llvm::enumerate(nodes)) {
    const FunctionSummary &summary = summaries[node.function];
    if (!summary.hasNeeds())
      continue;
    LocationAttr calls = getCalls(index);
    if (node.route)
      needs.merge(summary.helperNeeds, calls);
    size_t earlier = needs.workgroupVariables.size();
    needs.merge(summary.needs, calls);
    for (WorkgroupVariable &variable :
         llvm::drop_begin(needs.workgroupVariables, earlier))
      if (variable.isPerCall)
        variable.copies =
            std::clamp<uint64_t>(chains.lookup(node.function), 1, INT64_MAX);
    for (auto [global, use] : summary.globals)
      if (!globals.contains(global))
        globals[global] =
            calls ? CallSiteLoc::get(use->getLoc(), calls) : use->getLoc();
  }
  llvm::SmallPtrSet<const void *, 8> identities;
  llvm::erase_if(needs.workgroupVariables,
                 [&](const WorkgroupVariable &variable) {
                   return variable.identity &&
                          !identities.insert(variable.identity).second;
                 });
  llvm::append_range(needs.faults, cycles);
  return globals;
}
