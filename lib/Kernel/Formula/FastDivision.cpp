//===- FastDivision.cpp - Division by a multiplier and a shift ------------===//

#include "gpu-validation/Kernel/FastDivision.h"

using namespace mlir::gpu_validation;

Formula FastDivision::getClaim() const {
  auto apply = [](Formula::Kind operation, Formula left, Formula right) {
    return Formula::get(operation, {std::move(left), std::move(right)});
  };
  using Kind = Formula::Kind;
  Formula whole = addsDividend ? apply(Kind::Add, multiplier, int64_t(1) << 32)
                               : multiplier;
  Formula excess = apply(Kind::Subtract, apply(Kind::Multiply, whole, divisor),
                         apply(Kind::ShiftLeft, int64_t(1) << 32, shift));
  Formula room = apply(Kind::Add, apply(Kind::ShiftLeft, 1, shift), 1);
  return apply(Kind::Equal, apply(Kind::Divide, excess, room), 0);
}

std::optional<FastDivision> FastDivision::match(const Formula &claim) {
  auto follow = [&](std::initializer_list<size_t> path) {
    const Formula *part = &claim;
    for (size_t index : path) {
      if (index >= part->getOperands().size())
        return Formula();
      part = &part->getOperands()[index];
    }
    return *part;
  };
  if (claim.getKind() != Formula::Kind::Equal)
    return std::nullopt;
  for (bool addsDividend : {true, false})
    if (FastDivision division = {addsDividend ? follow({0, 0, 0, 0, 0})
                                              : follow({0, 0, 0, 0}),
                                 follow({0, 0, 1, 1}), follow({0, 0, 0, 1}),
                                 addsDividend};
        division.getClaim() == claim)
      return division;
  return std::nullopt;
}
