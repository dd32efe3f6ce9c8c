//===- Validation.h - Checking kernels from C++ ---------------------------===//
//
// The entry points for compilers built on MLIR. docs/embedding.md has examples.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_VALIDATION_H
#define GPU_VALIDATION_VALIDATION_H

#include "gpu-validation/Advisor/Advice.h"
#include "gpu-validation/Checks/Finding.h"
#include "gpu-validation/Device/Device.h"
#include "llvm/Support/MemoryBufferRef.h"

#include <map>

namespace mlir {
class DialectRegistry;
class OpPassManager;
class Operation;
class PassManager;
} // namespace mlir

namespace mlir::gpu_validation {

void registerDialect(DialectRegistry &registry);
/// Makes the `gpu-validation-*` passes known to textual pipelines and flags.
void registerPasses();

struct ValidationOptions {
  /// Absent, the device comes from the IR, or is `vulkan1.1`.
  std::optional<Device> device;
  /// Errors become warnings, while verdicts stay as they were.
  bool reportOnly = false;
  /// Count scalar arguments as push constants, not as storage buffers.
  bool pushConstants = false;
  /// Values for `spirv.SpecConstant` ops, by id or name, as `--spec` takes
  /// them. The value "subgroup-size" tries each subgroup size of the device. A
  /// key that names no constant is an error.
  std::map<std::string, std::string> spec = {};
  /// The values that the host gives to scalar arguments and to members of
  /// push-constant and uniform blocks, as `--assume` takes them: "256" or
  /// "1..256". A name that no kernel has is an error.
  std::map<std::string, std::string> assume = {};
  /// The sizes of buffers in bytes, by name or as "SET:BINDING". A buffer that
  /// no kernel has is an error.
  std::map<std::string, int64_t> bufferSizes = {};
  /// Report each condition of a proof as a remark, and each gap as an undecided
  /// warning. `Result` lists both in any case.
  bool prove = false;
  /// Formulas that the host keeps, such as "bytes(words) == 4 * count". It is
  /// an error if they cannot all hold, or name what no kernel has.
  std::vector<std::string> relations = {};
};

/// Adds the pass that applies every rule and emits the findings as diagnostics.
void addValidationPipeline(OpPassManager &manager,
                           const ValidationOptions &options = {});

/// Has `manager` check each kernel that a pass has changed, and report each new
/// finding once, with the name of that pass. A new error fails the pass. This
/// turns the context's threads off, since a check reads the whole module. It
/// fails if `options` are malformed or have a `spec`.
llvm::Error enableValidationAfterEach(PassManager &manager,
                                      const ValidationOptions &options = {});

/// A result for each kernel under `root`, in source order, after one for the
/// findings that belong to no kernel if there are any. Nothing is printed, and
/// the IR, which must be verified, is not changed.
llvm::Expected<std::vector<Result>>
validate(Operation *root, const ValidationOptions &options = {});

/// A result for each entry point of a SPIR-V binary or of WGSL text. The
/// buffer's identifier is the file that findings name.
llvm::Expected<std::vector<Result>>
validateShader(llvm::MemoryBufferRef shader,
               const ValidationOptions &options = {});

/// What `gpu-validate compile` would write.
struct CompiledKernels {
  /// As `validate` gives them, with an error for a kernel that did not lower.
  std::vector<Result> results;
  /// The text of manifest.json. It is empty if a finding is an error.
  std::string manifest;
  /// The words of each binary, by the name that the manifest has for it.
  std::map<std::string, std::vector<uint32_t>> binaries;
};

/// Checks the kernels under `root`, and compiles them for Vulkan unless a
/// finding is an error. Nothing is printed or written, and the IR is not
/// changed. It loads dialects, so in a pass use `gpu-validation-compile`.
llvm::Expected<CompiledKernels> compile(Operation *root,
                                        const ValidationOptions &options = {});

/// Whether one kernel, a function or a `gpu.launch`, fits `device`. Only that
/// kernel and what it calls are read, so a `gpu.launch_func` plays no part. A
/// `workgroupSize` is judged in place of the kernel's own. It fails if `kernel`
/// is no entry point.
llvm::Expected<Result>
validateKernel(Operation *kernel, const Device &device,
               std::optional<std::array<int64_t, 3>> workgroupSize = {});

/// A workgroup size for `kernel` that suits its accesses and fits all of
/// `devices`, of which there is at least one. It reads what `validateKernel`
/// reads, and fails in the same way.
llvm::Expected<Advice> adviseKernel(Operation *kernel,
                                    llvm::ArrayRef<Device> devices,
                                    std::optional<Size> problemSize = {});

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_VALIDATION_H
