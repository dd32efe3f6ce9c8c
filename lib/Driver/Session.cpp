//===- Session.cpp - What the commands share ------------------------------===//

#include "Commands.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::gpu_validation;

std::optional<Input> Session::read(StringRef path) {
  if (!options.subgroupSizeKeys.empty()) {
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
  if (llvm::Error error = input
                              ? checkSpecKeys(input->usedKeys, input->constants)
                              : llvm::Error::success()) {
    console.fail(std::move(error));
    return std::nullopt;
  }
  return input;
}

llvm::Error Session::checkSpecKeys(ArrayRef<std::string> usedKeys,
                                   ArrayRef<std::string> constants) const {
  constexpr size_t maxShown = 20;
  std::vector<std::string> keys = options.subgroupSizeKeys;
  llvm::append_range(keys, llvm::make_first_range(options.specialization));
  for (const std::string &key : keys) {
    if (llvm::is_contained(usedKeys, key))
      continue;
    std::string known =
        constants.empty()
            ? "the input has none"
            : "the input has " +
                  llvm::join(constants.take_front(maxShown), ", ");
    return llvm::createStringError(
        "--spec names the unknown specialization constant or override '" + key +
        "'; " + known + (constants.size() > maxShown ? " and more" : ""));
  }
  return llvm::Error::success();
}

void gpu_validation::setFile(MutableArrayRef<Result> results, StringRef file) {
  auto place = [&](SourceLocation &location) {
    if (location.file.empty())
      location.file = file;
  };
  for (Result &result : results) {
    result.file = file;
    for (Finding &finding : result.findings) {
      place(finding.location);
      for (Note &note : finding.notes)
        place(note.location);
    }
  }
}
