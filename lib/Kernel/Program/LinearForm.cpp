//===- LinearForm.cpp - Values as sums of other values --------------------===//

#include "gpu-validation/Kernel/LinearForm.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::program;

/// Without a limit, a chain of additions would take quadratic time.
constexpr size_t maxTerms = 16;

LinearForm LinearForm::plus(const LinearForm &other, int64_t factor) const {
  auto accumulate = [&](int64_t &sum, int64_t addend) {
    sum = int64_t(uint64_t(sum) + uint64_t(factor) * uint64_t(addend));
  };
  LinearForm sum = *this;
  accumulate(sum.constant, other.constant);
  for (Term added : other.terms) {
    Term *term = llvm::partition_point(
        sum.terms, [&](Term term) { return term.atom < added.atom; });
    if (term == sum.terms.end() || term->atom != added.atom)
      term = sum.terms.insert(term, {added.atom, 0});
    accumulate(term->coefficient, added.coefficient);
  }
  llvm::erase_if(sum.terms, [](Term term) { return term.coefficient == 0; });
  return sum;
}

/// Whether `form`, of `width` bits, is taken to stay the same when extended.
static bool survivesExtension(const Program &program, const LinearForm &form,
                              unsigned width) {
  return width >= 32 && form.constant == 0 && form.terms.size() == 1 &&
         form.terms[0].coefficient > 0 &&
         program[form.terms[0].atom].width <= width;
}

/// The form of `node`, given those of earlier nodes, unless it is an atom.
static std::optional<LinearForm> match(const Program &program, const Node &node,
                                       llvm::ArrayRef<LinearForm> forms) {
  if (node.opcode == Opcode::Constant)
    return LinearForm{{}, llvm::SignExtend64(node.datum, node.width)};
  if (node.operands.empty())
    return std::nullopt;
  const LinearForm &left = forms[node.operands.front()];
  const LinearForm &right = forms[node.operands.back()];
  switch (node.opcode) {
  case Opcode::Add:
    return left.plus(right);
  case Opcode::Sub:
    return left.plus(right, -1);
  case Opcode::Mul:
    if (right.terms.empty())
      return LinearForm().plus(left, right.constant);
    if (left.terms.empty())
      return LinearForm().plus(right, left.constant);
    return std::nullopt;
  case Opcode::Shl:
    if (right.terms.empty() && uint64_t(right.constant) < node.width)
      return LinearForm().plus(left, int64_t(uint64_t(1) << right.constant));
    return std::nullopt;
  case Opcode::ExtendU:
  case Opcode::ExtendS:
    if (survivesExtension(program, left, program[node.operands[0]].width))
      return left;
    return std::nullopt;
  case Opcode::Truncate:
    return left;
  default:
    return std::nullopt;
  }
}

std::vector<LinearForm> program::matchLinearForms(const Program &program) {
  std::vector<LinearForm> forms(program.nodes.size());
  for (NodeId id = 1; id < program.nodes.size(); ++id) {
    std::optional<LinearForm> form = match(program, program[id], forms);
    if (form && form->terms.size() <= maxTerms)
      forms[id] = std::move(*form);
    else
      forms[id].terms.push_back({id, 1});
  }
  return forms;
}
