//===- Build.cpp - Running a program that makes an input ------------------===//

#include "Workspace.h"
#include "gpu-validation/Support/Files.h"
#include "gpu-validation/Tooling/Paths.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;
using namespace mlir::gpu_validation;

Expected<Source> mlir::gpu_validation::readProduct(StringRef product,
                                                   StringRef input,
                                                   StringRef program) {
  sys::fs::file_status status;
  if (sys::fs::status(product, status) || !sys::fs::is_regular_file(status) ||
      status.getSize() == 0)
    return createStringError(input + ": '" + program +
                             "' succeeded, but wrote no output");
  Expected<std::unique_ptr<MemoryBuffer>> bytes = readFile(product);
  if (!bytes)
    return createFileError(input, bytes.takeError());
  return identifySource(
      MemoryBuffer::getMemBufferCopy((*bytes)->getBuffer(), input));
}

std::vector<std::string>
mlir::gpu_validation::getDefineFlags(const BuildOptions &options) {
  std::vector<std::string> flags;
  for (const auto &[name, value] : options.defines)
    flags.push_back("-D" + name + (value.empty() ? "" : "=") + value);
  return flags;
}

std::string mlir::gpu_validation::substitute(
    StringRef text, const StringMap<std::string> &values, StringSet<> &used) {
  std::string result;
  while (!text.empty()) {
    size_t end =
        text.starts_with("{") ? text.find_first_of("{}", 1) : StringRef::npos;
    auto value = end != StringRef::npos && text[end] == '}'
                     ? values.find(text.slice(1, end))
                     : values.end();
    if (value == values.end()) {
      result += text.front();
      text = text.drop_front();
      continue;
    }
    result += value->second;
    used.insert(value->first());
    text = text.drop_front(end + 1);
  }
  return result;
}

Expected<Product>
mlir::gpu_validation::runBuildCommand(StringRef path,
                                      const BuildOptions &stated) {
  Workspace workspace;
  if (Error error = workspace.create())
    return error;
  BuildOptions options = stated;
  CopyPaths copies;
  if (!stated.copies.empty())
    if (Error error =
            workspace.writeCopies(path, stated.copies.front().second, options)
                .moveInto(copies))
      return error;
  std::string output = workspace.getPath("output.spv");
  StringMap<std::string> values;
  for (const auto &[name, value] : options.defines)
    values[name] = value;
  // An absolute path holds in any folder, and is never taken for a flag.
  values["input"] = copies.input.empty() ? getAbsolutePath(path) : copies.input;
  values["output"] = output;

  std::vector<std::string> arguments;
  StringSet<> used;
  for (StringRef word : options.command) {
    if (word == "{defines}" && !arguments.empty())
      append_range(arguments, getDefineFlags(options));
    else if (word == "{includes}" && !arguments.empty())
      for (StringRef folder : options.includes)
        arguments.push_back("-I" + getAbsolutePath(folder));
    else
      arguments.push_back(substitute(word, values, used));
  }
  if (Error error =
          workspace.run(arguments, options.folder,
                        used.contains("output") ? StringRef() : output))
    return createStringError(
        path + ": " + nameOriginals(toString(std::move(error)), copies, path));
  Product product{{}, copies};
  if (Error error =
          readProduct(output, path, arguments.front()).moveInto(product.source))
    return error;
  return product;
}
