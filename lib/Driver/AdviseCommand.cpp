//===- AdviseCommand.cpp - gpu-validate advise ----------------------------===//

#include "Commands.h"

using namespace mlir;
using namespace mlir::gpu_validation;

ExitStatus gpu_validation::runAdvise(Session &session) {
  return session.console.fail("advise is not available yet");
}
