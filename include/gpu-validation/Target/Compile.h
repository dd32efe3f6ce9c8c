//===- Compile.h - Kernels to SPIR-V and a manifest -----------------------===//

#ifndef GPU_VALIDATION_TARGET_COMPILE_H
#define GPU_VALIDATION_TARGET_COMPILE_H

#include "gpu-validation/Checks/Finding.h"
#include "gpu-validation/Device/Device.h"
#include "gpu-validation/Kernel/Kernel.h"
#include "llvm/Support/Error.h"

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace mlir::gpu_validation {

/// A compute kernel to compile, or an entry point of a `spirv.module`.
struct CompileJob {
  const Kernel *kernel;
  const Device *device;
  std::optional<uint32_t> requiredSubgroupSize = {};
  /// The workgroup size before the kernel was fitted to the device.
  std::optional<std::array<int64_t, 3>> resizedFrom = {};
  /// What the host must keep for the kernel to be correct.
  std::vector<Caveat> conditions = {};
};

struct Binary {
  StringRef getBytes() const {
    return {reinterpret_cast<const char *>(words.data()),
            words.size() * sizeof(uint32_t)};
  }

  /// Safe to use inside a folder, and unique whatever the letter case.
  std::string fileName;
  std::vector<uint32_t> words;
  /// The entry points that it holds.
  std::vector<CompileJob> jobs;
  /// The `#spirv.vce` with its version, capabilities and extensions.
  Attribute declarations = {};
};

struct Compilation {
  /// In the order of their first jobs.
  std::vector<Binary> binaries;
  /// Why the other jobs gave no binary.
  std::vector<std::pair<CompileJob, Clue>> failures;
};

/// Adds the dialects that lowering creates ops of.
void registerTargetDialects(DialectRegistry &registry);

/// Lowers and serializes in parallel. The input IR stays as it is, and nothing
/// is printed.
Compilation compileKernels(ArrayRef<CompileJob> jobs);

/// The kernel's name, or "main" where Vulkan could not be given that.
StringRef getEntryPointName(const Kernel &kernel);
void printManifest(ArrayRef<Binary> binaries, raw_ostream &os);
/// The object of the manifest's `kernels` for `job`, on one line.
std::string getManifestEntry(const CompileJob &job, const Binary &binary);

/// The files that `writeOutput` writes, of which the manifest is the last.
std::vector<std::string> getOutputPaths(ArrayRef<Binary> binaries,
                                        StringRef directory);
/// Writes the binaries and `manifest.json`. However it ends, `directory` holds
/// no partial file and no manifest that names a missing or stale binary. Runs
/// that write to the same folder take turns.
llvm::Error writeOutput(ArrayRef<Binary> binaries, StringRef directory);
/// Whether `path` is where `writeOutput` keeps files until they are complete.
bool isStagingFolder(StringRef path);

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_TARGET_COMPILE_H
