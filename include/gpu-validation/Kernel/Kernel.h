//===- Kernel.h - An entry point and its launches -------------------------===//

#ifndef GPU_VALIDATION_KERNEL_KERNEL_H
#define GPU_VALIDATION_KERNEL_KERNEL_H

#include "gpu-validation/Kernel/Needs.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Types.h"
#include "llvm/ADT/DenseSet.h"

#include <memory>

namespace mlir {
class Operation;
} // namespace mlir

namespace mlir::gpu_validation {

struct Behaviour;

/// One statement of a workgroup size or a group count.
struct SizeDeclaration {
  Extent size;
  Location location;
  /// Such as "known_block_size".
  llvm::StringRef origin;
};

/// A group count that is `ceildiv(n, divisor)` or the like, for a size `n` that
/// is known only at run time: the count is `(n + bias) / divisor` rounded down.
struct RuntimeCount {
  int64_t divisor = 1;
  int64_t bias = 0;
  Location sizeLocation;
  /// That is then multiplied by this fraction, and rounded up.
  int64_t numerator = 1, denominator = 1;
};

/// A number that a launch is known to give to a kernel. It is the value of the
/// `program::HostValue` with the same argument and dimension.
struct LaunchConstant {
  /// The position among the kernel's own arguments.
  unsigned argument = 0;
  /// The dynamic dimension whose extent it is. Absent for a scalar.
  std::optional<unsigned> dimension = {};
  int64_t value = 0;
};

/// One way in which a host starts a kernel. What it does not say is absent.
struct Launch {
  Location location;
  /// The op that says so: `gpu.launch`, `gpu.launch_func` or a dispatch op.
  /// Null if a flag says so of a shader.
  Operation *op = nullptr;
  std::optional<Extent> workgroupSize = {};
  std::optional<Extent> groups = {};
  std::array<std::optional<RuntimeCount>, 3> runtimeCounts = {};
  std::optional<Extent> problemSize = {};
  std::optional<std::vector<std::string>> bufferLabels = {};
  /// `dynamic_shared_memory_size`, if the launch has that operand.
  std::optional<Quantity> dynamicMemoryBytes = {};
  std::vector<LaunchConstant> constants = {};
  /// The workgroups in a cluster, if the launch has clusters.
  std::optional<Extent> clusterSize = {};
  /// A dispatch op or a flag tells of it, and no code of the host makes it.
  bool isStated = false;
  /// What the host's code shows of the group counts and of the kernel's
  /// arguments, which are called `arg0` and so on. A value whose name starts
  /// with '%' is the host's own.
  std::vector<Formula> relations = {};
  /// No code that was not read could keep the host from a dispatch that the
  /// relations allow.
  bool hasAllRelations = true;
};

/// How `compile` passes scalar arguments and extents.
enum class ScalarArguments : uint8_t { Buffers, PushConstants };

/// Something that a host supplies to a compiled kernel.
struct Argument {
  enum class Kind : uint8_t { Buffer, Scalar, Extent, Offset, Stride };
  Kind kind;
  /// The position among the kernel's own arguments.
  unsigned index;
  /// The type of a buffer or scalar in the source; `index` for the others.
  Type type;
  /// The argument, or the value that a `gpu.launch` captures.
  Location location;
  /// The dimension whose extent or stride it is.
  unsigned dimension = 0;
  uint32_t set = 0;
  uint32_t binding = 0;
  /// Set for a push constant, which has no set or binding.
  std::optional<uint32_t> offset = {};
  /// The distance between the elements of a buffer.
  int64_t elementBytes = 0;
};

/// Workgroup memory, counted in each of the ways that devices count it.
struct WorkgroupMemory {
  Quantity packedBytes = Quantity::known(0);
  /// An upper bound on the std430 size of any order of the variables.
  Quantity std430Bytes = Quantity::known(0);
  Quantity webgpuBytes = Quantity::known(0);
};

/// What the compiler of CUDA or ROCm is told of a kernel's workgroup size.
struct LaunchBound {
  /// Such as "nvvm.maxntid". Empty for what holds when nothing is stated.
  llvm::StringRef origin;
  bool isForCUDA;
  int64_t leastInvocations = 1;
  int64_t mostInvocations = Quantity::highest;
  std::optional<Extent> exactSize = {};
};

/// What a kernel states of the clusters of workgroups that it runs in.
struct ClusterDeclaration {
  /// The workgroups in a cluster.
  std::optional<SizeDeclaration> size;
  std::optional<int64_t> mostGroups;
  /// A launch counts clusters, and not workgroups.
  bool isGridOfClusters = false;
};

/// Something that SPIR-V declares. Vulkan's tables say what it needs.
struct SPIRVDeclaration {
  enum class Kind : uint8_t { BuiltIn, Capability, Extension };
  Kind kind;
  Location location;
  /// A number identifies a builtin or a capability, whose name may be empty.
  std::string name;
  uint32_t number = 0;
};

/// An entry point of any stage, with all that it needs.
struct Kernel {
  enum class Form : uint8_t {
    /// The gpu dialect and its kin, which `compile` lowers.
    Source,
    /// An entry point of a `spirv.module`.
    SPIRVDialect,
    SPIRVBinary,
    WGSL,
  };

  /// A function, a `gpu.launch`, a `gpu.binary` or a shader op. Null for a
  /// kernel from a SPIR-V or WGSL file.
  Operation *op;
  Location location;
  Form form;
  Stage stage;
  std::string name;
  /// The symbol of the enclosing module, or empty.
  std::string moduleName = {};

  /// The sizes that the kernel itself declares. The first is the one built.
  std::vector<SizeDeclaration> sizes = {};
  /// `known_grid_size`.
  std::optional<SizeDeclaration> groups = {};
  std::vector<Launch> launches = {};
  /// The subgroup size that the kernel asks for.
  std::optional<Quantity> requiredSubgroupSize = {};
  std::vector<LaunchBound> bounds = {};
  ClusterDeclaration clusters = {};

  /// The `spirv.EntryPoint` that declares it, if one does.
  Operation *entryPoint = nullptr;

  std::vector<Argument> arguments = {};
  std::vector<SPIRVDeclaration> declarations = {};
  Needs needs = {};
  WorkgroupMemory memory = {};
  /// The functions that allocate workgroup memory, or call one that does.
  DenseSet<Operation *> allocatingFunctions = DenseSet<Operation *>();
  /// What the kernel does. Null for a stored import, and for a kernel that
  /// cannot be read at all, such as a recursive one.
  std::shared_ptr<const Behaviour> behaviour = {};

  /// The size that the kernel runs with: its first declaration, or else that
  /// of the first launch that gives one in full.
  SizeDeclaration getWorkgroupSize() const;
  Quantity getInvocations() const;
  /// The group count, if there are launches and all have the same constant one.
  std::optional<std::array<int64_t, 3>> getConstantGroups() const;
  /// Derives the rest from what a reader found: it adds what the declarations
  /// need to `needs`, and counts `memory`. `Kernels` does this, once.
  void settle();
  /// Counts `memory` from the variables and the workgroup size.
  void countWorkgroupMemory();
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_KERNEL_KERNEL_H
