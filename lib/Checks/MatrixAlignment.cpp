//===- MatrixAlignment.cpp - Where matrices lie in memory -----------------===//

#include "gpu-validation/Checks/CodeFindings.h"
#include "gpu-validation/Kernel/Behaviour.h"
#include "gpu-validation/Kernel/LinearForm.h"
#include "llvm/ADT/StringExtras.h"

#include <numeric>

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::program;

/// Vulkan asks for the lesser of this and the size of a row or column.
static constexpr int64_t largestAlignment = 16;

namespace {
/// A number of bytes that is `constant` plus some multiple of `granule`.
struct Residue {
  bool breaks(int64_t alignment) const {
    return constant % std::gcd(granule, alignment) != 0;
  }

  int64_t constant = 0;
  int64_t granule = 0;
  /// The specialization constants whose defaults it rests on.
  std::vector<std::string> defaults = {};
};

class AlignmentCheck {
public:
  explicit AlignmentCheck(const Behaviour &behaviour)
      : behaviour(behaviour), program(behaviour.program),
        forms(matchLinearForms(program)) {}
  /// `second` is the access to the next row or column, if there is one.
  void check(const Node &first, const Node *second);

  std::vector<Finding> faults;

private:
  /// The offset of an access in its object, unless a stride is unknown.
  std::optional<LinearForm> getAddress(const Node &node) const;
  Residue getResidue(const LinearForm &form) const;
  void report(const Node &node, const Residue &residue, const Twine &problem,
              int64_t alignment);

  const Behaviour &behaviour;
  const Program &program;
  std::vector<LinearForm> forms;
  DenseSet<uint64_t> reported;
};
} // namespace

std::optional<LinearForm> AlignmentCheck::getAddress(const Node &node) const {
  const Access &access = program.getAccess(node);
  AccessOperands operands(node, access);
  LinearForm address{{}, access.offsetBytes};
  for (auto [position, index] : llvm::enumerate(access.indices)) {
    if (index.isCheckOnly)
      continue;
    const LinearForm &value = forms[operands.getIndex(position)];
    const LinearForm &stride = forms[operands.getStride(position)];
    if (!stride.getConstant() && !value.getConstant())
      return std::nullopt;
    address = stride.getConstant() ? address.plus(value, stride.constant)
                                   : address.plus(stride, value.constant);
  }
  return address;
}

Residue AlignmentCheck::getResidue(const LinearForm &form) const {
  // Addresses wrap at 32 bits, which keeps them aligned or not.
  auto constant = uint32_t(form.constant);
  Residue residue;
  for (auto [atom, coefficient] : form.terms) {
    const Node &node = program[atom];
    if (node.opcode == Opcode::Default) {
      constant += uint32_t(coefficient) *
                  uint32_t(program[node.operands.front()].datum);
      for (uint32_t index : program.defaults[node.datum])
        residue.defaults.push_back(program.constants[index].spell());
    } else {
      residue.granule =
          std::gcd(residue.granule, int64_t{uint32_t(coefficient)});
    }
  }
  residue.constant = int32_t(constant);
  return residue;
}

void AlignmentCheck::report(const Node &node, const Residue &residue,
                            const Twine &problem, int64_t alignment) {
  if (!reported.insert(node.origin.place).second)
    return;
  Finding fault = makeFinding(
      Rule::MatrixAlignment, behaviour.locate(node.origin.place),
      (problem + ", but Vulkan needs a multiple of " + Twine(alignment)));
  fault.vuid = "VUID-RuntimeSpirv-OpCooperativeMatrixLoadKHR-08986";
  if (!residue.defaults.empty()) {
    fault.setCertainty(Certainty::Possible);
    fault.message += "; this rests on the default of " +
                     llvm::join(residue.defaults, ", ") +
                     ", which --spec can set";
  }
  faults.push_back(std::move(fault));
}

static std::string describeBytes(const Residue &bytes, int64_t alignment) {
  if (bytes.granule == 0)
    return std::to_string(bytes.constant) + " bytes";
  int64_t step = std::gcd(bytes.granule, alignment);
  return std::to_string(llvm::mod(bytes.constant, step)) +
         " bytes more than a multiple of " + std::to_string(step);
}

void AlignmentCheck::check(const Node &first, const Node *second) {
  const Access &access = program.getAccess(first);
  int64_t alignment =
      std::min(int64_t{access.parts} * access.partBytes, largestAlignment);
  std::optional<LinearForm> start = getAddress(first);
  if (!start || !llvm::isPowerOf2_64(alignment))
    return;
  if (std::optional<LinearForm> next =
          second ? getAddress(*second) : std::nullopt)
    if (Residue stride = getResidue(next->plus(*start, -1));
        stride.breaks(alignment))
      report(first, stride,
             "the stride of this cooperative matrix is " +
                 describeBytes(stride, alignment),
             alignment);
  if (Residue offset = getResidue(*start); offset.breaks(alignment))
    report(first, offset,
           "the offset of this cooperative matrix in its memory is " +
               describeBytes(offset, alignment),
           alignment);
}

std::vector<Finding>
gpu_validation::findMisalignedMatrices(const Behaviour &behaviour) {
  const Program &program = behaviour.program;
  if (llvm::none_of(program.accesses, std::mem_fn(&Access::startsMatrix)))
    return {};

  // A matrix is one access for each of its rows or columns, in order.
  std::vector<const Node *> lines;
  for (const Node &node : program.nodes)
    if (node.opcode == Opcode::Access &&
        program.getAccess(node).madeBy != Scope::Invocation)
      lines.push_back(&node);
  AlignmentCheck alignment(behaviour);
  for (auto [index, line] : llvm::enumerate(lines)) {
    if (!program.getAccess(*line).startsMatrix)
      continue;
    bool hasSecond = index + 1 != lines.size() &&
                     !program.getAccess(*lines[index + 1]).startsMatrix;
    alignment.check(*line, hasSecond ? lines[index + 1] : nullptr);
  }
  return std::move(alignment.faults);
}
