//===- OpMeaning.cpp - What a compiler's own op is ------------------------===//

#include "gpu-validation/Dialect/OpMeaning.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace mlir::gpu_validation;
using Kind = OpMeaning::Kind;

static constexpr std::pair<StringLiteral, Kind> meaningNames[] = {
    {"thread_id", Kind::ThreadId},
    {"block_id", Kind::BlockId},
    {"block_dim", Kind::BlockDim},
    {"grid_dim", Kind::GridDim},
    {"global_id", Kind::GlobalId},
    {"lane_id", Kind::LaneId},
    {"subgroup_id", Kind::SubgroupId},
    {"subgroup_size", Kind::SubgroupSize},
    {"num_subgroups", Kind::NumSubgroups},
    {"barrier", Kind::Barrier},
    {"workgroup_barrier", Kind::WorkgroupBarrier},
    {"binding", Kind::Binding},
    {"allocation", Kind::Allocation},
    {"pure", Kind::Pure},
    {"reads", Kind::Reads},
    {"writes", Kind::Writes}};

std::optional<OpMeaning> OpMeaning::parse(StringRef name) {
  auto [stem, axis] = name.split('.');
  for (auto [known, kind] : meaningNames) {
    if (kind > Kind::GlobalId && name == known)
      return OpMeaning{kind};
    if (kind <= Kind::GlobalId && stem == known &&
        is_contained({"x", "y", "z"}, axis))
      return OpMeaning{kind, unsigned(axis.front() - 'x')};
  }
  return std::nullopt;
}

Error mlir::gpu_validation::verifyOpDescription(StringRef description) {
  auto [op, meaning] = description.split('=');
  if (!op.empty() && OpMeaning::parse(meaning))
    return Error::success();
  return createStringError(
      "an op is described as in 'my.id=thread_id.x', not as '" + description +
      "'; the meanings are " + join(make_first_range(meaningNames), ", ") +
      ", and the first five end in .x, .y or .z");
}
