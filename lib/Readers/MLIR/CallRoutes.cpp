//===- CallRoutes.cpp - The calls that lead to needs ----------------------===//

#include "CallRoutes.h"

using namespace mlir;
using namespace mlir::gpu_validation;

/// Every callee of `function` has been entered.
void CallRoutes::finish(Operation *function,
                        const FunctionSummaries &summaries) {
  Function finished{{}, /*leadsToCycle=*/false};
  llvm::SmallPtrSet<Operation *, 4> targets;
  for (FunctionSummary::Call call : summaries[function].calls) {
    const Function &callee = functions.at(call.callee);
    Route route{call.op, call.callee};
    finished.leadsToCycle |= callee.leadsToCycle;
    if (!callee.leadsToCycle && !summaries[call.callee].hasNeeds()) {
      if (callee.routes.empty())
        continue;
      if (callee.routes.size() == 1) {
        const Route &onward = callee.routes.front();
        route = {call.op, onward.target, onward.innerCalls};
        if (route.innerCalls.size() < maxCallsShown)
          route.innerCalls.push_back(onward.call);
      }
    }
    // Each call that closes a cycle is a fault of its own.
    if (callee.leadsToCycle || targets.insert(route.target).second)
      finished.routes.push_back(std::move(route));
  }
  functions[function] = std::move(finished);
}

CallRoutes::CallRoutes(ArrayRef<Operation *> roots,
                       const FunctionSummaries &summaries) {
  SmallVector<std::pair<Operation *, ArrayRef<FunctionSummary::Call>>> stack;
  auto enter = [&](Operation *function) {
    if (functions.try_emplace(function).second)
      stack.emplace_back(function, summaries[function].calls);
  };
  for (Operation *root : roots) {
    enter(root);
    while (!stack.empty()) {
      if (stack.back().second.empty())
        finish(stack.pop_back_val().first, summaries);
      else
        enter(stack.back().second.consume_front().callee);
    }
  }
}
