//===- Options.h - The command line ---------------------------------------===//

#ifndef GPU_VALIDATION_LIB_DRIVER_OPTIONS_H
#define GPU_VALIDATION_LIB_DRIVER_OPTIONS_H

#include "gpu-validation/Import/Import.h"
#include "gpu-validation/Transforms/Validate.h"
#include "llvm/Support/CommandLine.h"

namespace mlir::gpu_validation {

enum class Format : uint8_t { Text, JSON, SARIF };

/// The subcommands, and the category of all our options.
struct Commands {
  llvm::cl::OptionCategory category{"Options"};
  llvm::cl::SubCommand check{
      "check", "Check MLIR, SPIR-V or WGSL files against devices"};
  llvm::cl::SubCommand compile{
      "compile", "Check an MLIR file, then write its SPIR-V and a manifest"};
  llvm::cl::SubCommand devices{"devices",
                               "List the built-in profiles, or show a device"};
  llvm::cl::SubCommand rules{"rules", "List the rules, or explain one"};
  llvm::cl::SubCommand require{
      "require", "Write the weakest device that runs the kernels"};
  llvm::cl::SubCommand advise{"advise", "Choose a workgroup size"};
  llvm::cl::SubCommand import{
      "import", "Print the interface of a SPIR-V or WGSL shader as MLIR"};
};
Commands &getCommands();

/// How a host that is not written in MLIR dispatches the kernels.
struct HostOptions {
  /// Each has one to three axes, or none if it was not given.
  SmallVector<int64_t, 3> workgroupSize, groups, problemSize;
  std::vector<std::string> bufferLabels;
};

/// The parsed options that the commands share.
struct Options {
  /// Files, or what else a command takes without a flag.
  std::vector<std::string> operands;
  /// At least one.
  std::vector<DeviceSelector> devices;
  Specialization specialization;
  HostOptions host;
  AnalysisOptions analysis;
  CheckOptions checks;
  Format format = Format::Text;
  std::string output;
  bool strict = false;
  bool quiet = false;
  bool fit = false;
  unsigned threads = 0;
};

/// Interprets the flags once `llvm::cl` has parsed them.
llvm::Expected<Options> getOptions();

/// Fails if `output` is one of the `inputs`, by whatever name.
llvm::Error refuseToOverwrite(ArrayRef<std::string> inputs, StringRef output);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_LIB_DRIVER_OPTIONS_H
