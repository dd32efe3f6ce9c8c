//===- Session.cpp - What the commands share ------------------------------===//

#include "Commands.h"

using namespace mlir;
using namespace mlir::gpu_validation;

std::optional<Input> Session::read(StringRef path) {
  if (!getSubgroupSizeKeys(options.specialization).empty()) {
    console.fail(
        "only check can try a constant at each subgroup size; give a number");
    return std::nullopt;
  }
  llvm::Expected<Source> source = readSource(path);
  if (!source) {
    console.failInput(path, source.takeError());
    return std::nullopt;
  }
  llvm::Expected<Input> input = loader.load(*source, options.specialization);
  console.addSource(std::move(*source));
  if (!input) {
    console.failInput(path, input.takeError());
    return std::nullopt;
  }
  return std::move(*input);
}

std::optional<Input> Session::open(StringRef path) {
  std::optional<Input> input = read(path);
  if (!input)
    return std::nullopt;
  if (llvm::Error error =
          input->constants.verifyKeys(options.specialization, "--spec")) {
    console.fail(std::move(error));
    return std::nullopt;
  }
  return input;
}
