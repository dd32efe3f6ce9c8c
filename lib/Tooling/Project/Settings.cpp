//===- Settings.cpp - How some files are to be checked --------------------===//

#include "gpu-validation/Tooling/Settings.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::gpu_validation;

static Combinations::Axis *findAxis(Combinations::Grid &grid, StringRef name) {
  for (Combinations::Axis &axis : grid)
    if (axis.name == name)
      return &axis;
  return nullptr;
}

void Combinations::add(StringRef name, StringRef value) {
  if (Axis *axis = findAxis(grids.front(), name))
    axis->values.push_back(value.str());
  else
    grids.front().push_back({name.str(), {value.str()}});
}

void Combinations::merge(const Combinations &later) {
  std::vector<Grid> merged;
  for (const Grid &outer : grids) {
    for (const Grid &inner : later.grids) {
      // The run is refused for these already.
      if (merged.size() > maxVariants)
        break;
      Grid &grid = merged.emplace_back(outer);
      for (const Axis &axis : inner) {
        if (Axis *same = findAxis(grid, axis.name))
          *same = axis;
        else
          grid.push_back(axis);
      }
    }
  }
  grids = std::move(merged);
}

std::vector<const Combinations::Axis *> Combinations::getAxes() const {
  std::vector<const Axis *> axes;
  llvm::StringSet<> names;
  for (const Grid &grid : grids)
    for (const Axis &axis : grid)
      if (names.insert(axis.name).second)
        axes.push_back(&axis);
  return axes;
}

uint64_t Combinations::count() const {
  uint64_t total = 0;
  for (const Grid &grid : grids) {
    uint64_t product = 1;
    for (const Axis &axis : grid)
      product = llvm::SaturatingMultiply<uint64_t>(product, axis.values.size());
    total = llvm::SaturatingAdd(total, product);
  }
  return total;
}

std::vector<Variant::Values> Combinations::expand() const {
  std::vector<Variant::Values> all;
  llvm::StringSet<> seen;
  for (const Grid &grid : grids) {
    for (uint64_t index = 0, rest = 0;; rest = ++index) {
      Variant::Values values(grid.size());
      std::string key;
      for (size_t axis = grid.size(); axis-- != 0;) {
        const auto &[name, choices, location] = grid[axis];
        values[axis] = {name, choices[rest % choices.size()]};
        rest /= choices.size();
        key += name + '=' + values[axis].second + '\0';
      }
      if (rest != 0)
        break;
      if (seen.insert(key).second)
        all.push_back(std::move(values));
    }
  }
  return all;
}

template <typename Value>
static void takeIfGiven(Value &value, const Value &later) {
  if (later != Value())
    value = later;
}

void Settings::merge(const Settings &later) {
  defines.merge(later.defines);
  spec.merge(later.spec);
  takeIfGiven(group, later.group);
  // A compiler takes a header from the first folder that has it.
  includes.insert(includes.begin(), later.includes.begin(),
                  later.includes.end());
  takeIfGiven(targetEnv, later.targetEnv);
  takeIfGiven(build, later.build);
  llvm::append_range(deviceOverrides, later.deviceOverrides);
  takeIfGiven(host.workgroupSize, later.host.workgroupSize);
  takeIfGiven(host.groups, later.host.groups);
  takeIfGiven(host.problemSize, later.host.problemSize);
  llvm::append_range(host.bufferLabels, later.host.bufferLabels);
  llvm::append_range(assumptions.values, later.assumptions.values);
  llvm::append_range(assumptions.relations, later.assumptions.relations);
  llvm::append_range(assumptions.bufferBytes, later.assumptions.bufferBytes);
  takeIfGiven(scalarArguments, later.scalarArguments);
  policy.merge(later.policy);
  exceptions.append(later.exceptions);
  takeIfGiven(strict, later.strict);
  takeIfGiven(splitsInput, later.splitsInput);
  takeIfGiven(prove, later.prove);
  takeIfGiven(reportOnly, later.reportOnly);
}

bool Settings::passesDefines() const {
  std::string command = llvm::join(build, " ");
  return llvm::is_contained(build, "{defines}") ||
         llvm::any_of(defines.getAxes(), [&](const Combinations::Axis *axis) {
           return StringRef(command).contains("{" + axis->name + "}");
         });
}

AnalysisOptions Settings::getAnalysisOptions() const {
  return {scalarArguments.value_or(ScalarArguments::Buffers), policy};
}

CheckOptions Settings::getCheckOptions() const {
  CheckOptions options;
  options.reportOnly = reportOnly.value_or(false);
  options.strict = strict.value_or(false);
  options.prove = prove.value_or(false);
  options.policy = policy;
  options.assumptions = assumptions;
  options.isExcepted = [this](const Result &result, const Finding &finding) {
    return exceptions.covers(finding.rule, result.kernel.value_or(""));
  };
  return options;
}

bool Settings::failsOn(const Finding &finding) const {
  return failsRun(finding, strict.value_or(false), reportOnly.value_or(false));
}

llvm::Error gpu_validation::parseSize(StringRef text, const Twine &key,
                                      int64_t least,
                                      SmallVectorImpl<int64_t> &axes) {
  std::string plain = text.lower();
  llvm::replace(plain, 'x', ',');
  for (StringRef axis : llvm::split(plain, ',')) {
    if (axis.trim().getAsInteger(10, axes.emplace_back()) ||
        axes.back() < least || axes.size() > 3)
      return llvm::createStringError(
          key + " takes one to three whole numbers" +
          (least == 0 ? " that are not negative" : "") +
          ", as in 16,16 or 16x16, not '" + text + "'");
  }
  if (axes.empty())
    return llvm::createStringError(key + " needs a size, such as 16x16");
  return llvm::Error::success();
}

llvm::Error gpu_validation::verifyMacroName(StringRef name, const Twine &key) {
  // A macro may have parameters.
  StringRef word = name.split('(').first;
  if (!word.empty() && !llvm::isDigit(word.front()) &&
      llvm::all_of(word, [](char letter) {
        return llvm::isAlnum(letter) || letter == '_';
      }))
    return llvm::Error::success();
  return llvm::createStringError(key + " takes the name of a macro, not '" +
                                 name + "'");
}

llvm::Error gpu_validation::verifyTargetEnv(StringRef name, const Twine &key) {
  if (StringRef minor = name; minor.consume_front("vulkan1.") &&
                              minor.size() == 1 && llvm::isDigit(minor.front()))
    return llvm::Error::success();
  return llvm::createStringError(
      key + " takes a version such as vulkan1.2, not '" + name + "'");
}
