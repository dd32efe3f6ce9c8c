//===- PrivateMemoryChecks.cpp - The variables of one invocation ----------===//
//
// Neither Vulkan nor WebGPU lets a host query a limit on private memory, so no
// description of a device holds one. A chip limits the stack.
//
//===----------------------------------------------------------------------===//

#include "Judge.h"
#include "gpu-validation/Device/Chips.h"
#include "gpu-validation/Kernel/Behaviour.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::gpu_validation;

/// What WGSL guarantees for the variables at module scope that a shader uses,
/// and again for those of each function (WGSL specification, "Limits").
static constexpr int64_t webgpuBytes = 8192;
/// The most that every Vulkan driver we measured takes. docs/devices.md gives
/// the method.
static constexpr int64_t measuredBytes = 15856;

using Variables = SmallVector<const PrivateVariable *>;

/// Reports `variables` if they are or may be over `limit` together. `scope`
/// says where they are declared, and `offer` where the limit comes from.
static Finding *checkTotal(Judge &judge, Variables variables, int64_t limit,
                           const Twine &scope, const Twine &offer) {
  constexpr size_t maxNotes = 10;
  Quantity total = 0;
  for (const PrivateVariable *variable : variables)
    total = total + variable->bytes;
  if (total.getMax() <= limit)
    return nullptr;

  bool isOver = total.getMin() > limit;
  std::string need = "an unknown number of";
  if (isOver)
    need =
        (total.value && total.value != Quantity::highest ? "" : "at least ") +
        std::to_string(total.getMin());
  Finding &finding = judge.report(
      Rule::PrivateMemory, judge.kernel.location,
      judge.getSubject() + " needs " + need + " bytes of private memory " +
          scope + (isOver ? ", but " : ", and ") + offer + " " + Twine(limit));
  finding.limit = limit;
  if (isOver)
    finding.actual = total.getMin();
  else
    markUndecided(finding);
  if (!isOver || total.isDefault())
    markIfDefault(finding, total);

  llvm::sort(variables, [](auto *a, auto *b) {
    return std::pair(-a->bytes.getMax(), a) < std::pair(-b->bytes.getMax(), b);
  });
  for (const PrivateVariable *variable :
       ArrayRef(variables).take_front(maxNotes))
    if (variable->bytes.getMax() >= total.getMin() / 10)
      noteAllocation(finding, variable->location, variable->name,
                     variable->bytes);
  return &finding;
}

void gpu_validation::checkPrivateMemory(Judge &judge) {
  ArrayRef<PrivateVariable> all = judge.kernel.needs.privateVariables;
  if (!judge.device.isWebGPU()) {
    // Drivers inline every call, so the variables of all functions add up.
    if (Finding *finding = checkTotal(
            judge, Variables(llvm::make_pointer_range(all)), measuredBytes,
            "for each invocation", "some drivers fail above"))
      markUndecided(*finding);
    return;
  }
  llvm::MapVector<StringRef, Variables> scopes;
  for (const PrivateVariable &variable : all)
    scopes[variable.function].push_back(&variable);
  for (const auto &[function, variables] : scopes)
    checkTotal(judge, variables, webgpuBytes,
               function.empty() ? "at module scope"
                                : "in function '" + function.str() + "'",
               judge.getDeviceName() + " guarantees only");
}

/// Whether `program` has a private array of over `limit` bytes that a compiler
/// must keep: it is written, and read at a place that is neither constant nor
/// one of those that were written.
static bool keepsLargerArray(const program::Program &program, int64_t limit) {
  using program::NodeId;
  DenseMap<program::ObjectId, DenseSet<ArrayRef<NodeId>>> written;
  SmallVector<std::pair<program::ObjectId, ArrayRef<NodeId>>> reads;
  auto isVariable = [&](NodeId id) {
    return id != program::noNode &&
           program[id].opcode != program::Opcode::Constant;
  };
  for (const program::Node &node : program.nodes) {
    if (node.opcode != program::Opcode::Access)
      continue;
    const program::Access &access = program.getAccess(node);
    const program::Object &object = program.objects[access.object];
    if (object.space != program::Space::Private ||
        object.bytes == program::noNode || isVariable(object.bytes) ||
        program[object.bytes].datum <= limit)
      continue;
    program::AccessOperands operands(node, access);
    // An allocation counts as a write of what is undefined.
    if (access.writes() && llvm::any_of(operands.getValues(), [&](NodeId id) {
          return program[id].opcode != program::Opcode::Undefined;
        }))
      written[access.object].insert(operands.getAddress());
    if (access.reads() && llvm::any_of(operands.getAddress(), isVariable))
      reads.emplace_back(access.object, operands.getAddress());
  }
  return llvm::any_of(reads, [&](const auto &read) {
    auto found = written.find(read.first);
    return found != written.end() && !found->second.contains(read.second);
  });
}

void gpu_validation::checkStack(Judge &judge) {
  const Kernel &kernel = judge.kernel;
  ChipLimits chip = getChipLimits(judge.device);
  // LLVM keeps one word of an AMD frame for itself.
  int64_t limit = chip.stackBytes - (chip.isROCm ? 4 : 0);
  std::vector<PrivateVariable> variables = kernel.needs.privateVariables;
  for (PrivateVariable &variable : variables)
    if (variable.chipBytes.value)
      variable.bytes = variable.chipBytes;
  Finding *finding =
      checkTotal(judge, Variables(llvm::make_pointer_range(variables)), limit,
                 "for each invocation",
                 "the stack on " + judge.getDeviceName() + " has room for");
  if (!finding ||
      (kernel.behaviour && keepsLargerArray(kernel.behaviour->program, limit) &&
       llvm::any_of(variables, [&](const PrivateVariable &variable) {
         return variable.bytes.getMin() > limit;
       })))
    return;
  finding->message += "; it fits only if the compiler removes or overlaps some";
  markUndecided(*finding);
}
