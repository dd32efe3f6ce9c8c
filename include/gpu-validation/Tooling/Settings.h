//===- Settings.h - How some files are to be checked ----------------------===//

#ifndef GPU_VALIDATION_TOOLING_SETTINGS_H
#define GPU_VALIDATION_TOOLING_SETTINGS_H

#include "gpu-validation/Checks/Checks.h"
#include "gpu-validation/Readers/MLIR/Kernels.h"
#include "gpu-validation/Tooling/Exception.h"
#include "gpu-validation/Tooling/Loader.h"

namespace mlir::gpu_validation {

/// The most variants that one run may have, over all its files.
constexpr uint64_t maxVariants = 100000;

/// Sets of values for macros, or for constants.
struct Combinations {
  /// One name, and the values that it takes in turn.
  struct Axis {
    std::string name;
    std::vector<std::string> values;
    SourceLocation location = {};
  };
  /// Stands for each combination of its axes, of which the last varies fastest.
  using Grid = std::vector<Axis>;

  /// Adds a value from the command line.
  void add(StringRef name, StringRef value);
  /// Combines these with the `later` ones, whose values hold for shared names.
  void merge(const Combinations &later);
  /// The first axis of each name.
  std::vector<const Axis *> getAxes() const;
  /// At least as many as `expand` gives. It saturates.
  uint64_t count() const;
  /// Each combination once, in order.
  std::vector<Variant::Values> expand() const;

  /// These follow one another. There is at least one.
  std::vector<Grid> grids = {Grid()};
};

/// What the flags, the top of a project file or one of its entries say.
struct Settings {
  /// Adds the lists of `later`, and takes its single values.
  void merge(const Settings &later);
  /// Whether `build` hands any macro to its program.
  bool passesDefines() const;
  AnalysisOptions getAnalysisOptions() const;
  /// These leave out the exceptions that name a file or a line.
  CheckOptions getCheckOptions() const;
  /// Whether `finding` makes the run fail, if it counts at all.
  bool failsOn(const Finding &finding) const;

  Combinations defines;
  Combinations spec;
  /// The `one-of` group. In braces, `input` stands for a file's path, and the
  /// name of a macro or a constant for its value.
  std::string group;

  std::vector<std::string> includes;
  std::string targetEnv;
  std::vector<std::string> build;

  /// "FIELD=VALUE", for each device.
  std::vector<std::string> deviceOverrides;
  HostOptions host;
  Assumptions assumptions;
  std::optional<ScalarArguments> scalarArguments;

  /// It silences nothing: `exceptions` do that.
  Policy policy;
  ExceptionList exceptions;
  std::optional<bool> strict, prove, reportOnly, splitsInput;
};

/// These check the value of a flag or a key, whose name in a message is `key`.
/// A size is "16", "16,16" or "16x16x1", with no axis below `least`.
llvm::Error parseSize(StringRef text, const Twine &key, int64_t least,
                      SmallVectorImpl<int64_t> &axes);
llvm::Error verifyMacroName(StringRef name, const Twine &key);
llvm::Error verifyTargetEnv(StringRef name, const Twine &key);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_TOOLING_SETTINGS_H
