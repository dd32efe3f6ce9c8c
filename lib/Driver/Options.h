//===- Options.h - The command line ---------------------------------------===//

#ifndef GPU_VALIDATION_LIB_DRIVER_OPTIONS_H
#define GPU_VALIDATION_LIB_DRIVER_OPTIONS_H

#include "gpu-validation/Tooling/Plan.h"
#include "llvm/Support/CommandLine.h"

namespace mlir::gpu_validation {

enum class Format : uint8_t { Text, JSON, SARIF };

/// The subcommands, and the category of all our options.
struct Commands {
  llvm::cl::OptionCategory category{"Options"};
  llvm::cl::SubCommand check{
      "check", "Check MLIR, SPIR-V, WGSL or GLSL files against devices"};
  llvm::cl::SubCommand compile{
      "compile", "Check an MLIR file, then write its SPIR-V and a manifest"};
  llvm::cl::SubCommand header{
      "header", "Write the kernels' conditions and layouts as a header for C"};
  llvm::cl::SubCommand devices{"devices",
                               "List the built-in profiles, or show a device"};
  llvm::cl::SubCommand condense{
      "condense", "Write a folder of device files as one small fleet"};
  llvm::cl::SubCommand rules{"rules", "List the rules, or explain one"};
  llvm::cl::SubCommand require{
      "require", "Write the weakest device that runs the kernels"};
  llvm::cl::SubCommand advise{"advise", "Choose a workgroup size"};
  llvm::cl::SubCommand import{
      "import", "Print the interface of a SPIR-V or WGSL shader as MLIR"};
  llvm::cl::SubCommand lsp{"lsp",
                           "Serve an editor on standard input and output"};
};
Commands &getCommands();

/// A flag with one value. Where `llvm::cl` would keep the last of two, this
/// refuses them.
template <typename Value>
class SingleFlag : public llvm::cl::opt<Value> {
public:
  using llvm::cl::opt<Value>::opt;

  bool addOccurrence(unsigned position, StringRef name, StringRef value,
                     bool isExtra) override {
    if (this->getNumOccurrences() != 0 && value != given)
      return this->error("it takes one value, but is given both '" + given +
                         "' and '" + value + "'");
    given = value;
    return llvm::cl::opt<Value>::addOccurrence(position, name, value, isExtra);
  }

private:
  std::string given;
};

/// The parsed options that the commands share.
struct Options {
  Request request;
  /// The operands of `rules`.
  std::vector<std::string> rules;
  Format format = Format::Text;
  std::string output;
  std::string depfile;
  bool quiet = false;
  bool verbose = false;
  bool fit = false;
  unsigned threads = 0;
};

/// Interprets the flags once `llvm::cl` has parsed them.
llvm::Expected<Options> getOptions();

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_DRIVER_OPTIONS_H
