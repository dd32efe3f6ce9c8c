//===- HostValues.cpp - The names of host values --------------------------===//

#include "Draft.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"

#include <array>

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::program;

/// What follows the name of a buffer in the name of one of its extents.
static std::string getExtentSuffix(const HostValue &extent) {
  switch (extent.measure) {
  case HostValue::Measure::Length:
    return ".dim" + std::to_string(extent.dimension);
  case HostValue::Measure::Stride:
    return ".stride" + std::to_string(extent.dimension);
  case HostValue::Measure::Offset:
    return ".offset";
  case HostValue::Measure::Descriptors:
    return ".length";
  case HostValue::Measure::Texels:
    return std::array{".width", ".height", ".depth"}[extent.dimension];
  }
  llvm_unreachable("unknown measure");
}

llvm::SmallVector<std::string, 3> HostValue::getNames() const {
  llvm::SmallVector<std::string, 3> names;
  if (kind == Kind::Bytes)
    return names;
  auto add = [&](std::string spelling) {
    if (kind == Kind::Extent)
      spelling += getExtentSuffix(*this);
    if (!llvm::is_contained(names, spelling))
      names.push_back(std::move(spelling));
  };
  if (!name.empty())
    add(name);
  if (!block.empty())
    add(block + "." + name);
  if (argument)
    add("arg" + std::to_string(*argument));
  return names;
}

void program::nameHostValues(llvm::MutableArrayRef<HostValue> values) {
  llvm::StringMap<unsigned> uses;
  for (const HostValue &value : values)
    for (const std::string &name : value.getNames())
      ++uses[name];
  auto findName = [&](HostValue &value, unsigned allowedUses) {
    for (std::string &name : value.getNames()) {
      if (uses.lookup(name) == allowedUses) {
        value.uniqueName = std::move(name);
        return true;
      }
    }
    return false;
  };
  // The last number that was given to the blocks of each member.
  llvm::StringMap<unsigned> numbers;
  for (HostValue &value : values) {
    if (value.kind == HostValue::Kind::Bytes || findName(value, 1))
      continue;
    std::string stem = value.block.empty() ? "block" : value.block;
    do
      value.block =
          stem + "_" + std::to_string(++numbers[stem + "." + value.name]);
    while (!findName(value, 0));
    ++uses[value.uniqueName];
  }
}
