//===- ContractChecks.cpp - Agreement between host and kernel -------------===//

#include "Judge.h"
#include "Statements.h"
#include "gpu-validation/Device/Chips.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::gpu_validation;

void gpu_validation::checkAgreement(Judge &judge, StringRef what,
                                    const SizeDeclaration &declared,
                                    const SizeDeclaration &other,
                                    bool mustBeKnown) {
  bool differs = false;
  bool isOpen = false;
  Quantity basis = Quantity::known(0);
  for (auto [a, b] : llvm::zip_equal(declared.size, other.size)) {
    bool isApart = a.getMax() < b.getMin() || b.getMax() < a.getMin();
    isOpen |= a.getValue() && !b.getValue();
    // One axis that differs for certain is enough.
    if (isApart && (!differs || basis.isDefault()))
      basis = a.getValue() ? a : basis;
    differs |= isApart;
  }
  if (!differs && !(isOpen && mustBeKnown))
    return;

  Finding &finding =
      judge.report(Rule::WorkgroupSizeMismatch, other.location,
                   other.origin + " gives " + judge.getSubject() + " " + what +
                       " of " + format(other.size) +
                       (differs ? ", but " : ", which may differ from what ") +
                       declared.origin + " gives" + (differs ? " " : ": ") +
                       format(declared.size));
  addNote(finding, declared.location,
          format(declared.size) + " is stated here");
  if (std::optional<std::array<int64_t, 3>> values = getValues(other.size))
    finding.actual = *values;
  if (std::optional<std::array<int64_t, 3>> values = getValues(declared.size))
    finding.limit = *values;
  if (!differs)
    markUndecided(finding);
  markIfDefault(finding, basis);
}

static void checkSizes(Judge &judge) {
  const Kernel &kernel = judge.kernel;
  SizeDeclaration built = kernel.getWorkgroupSize();
  for (const SizeDeclaration &other :
       llvm::drop_begin(kernel.sizes, kernel.sizes.empty() ? 0 : 1))
    checkAgreement(judge, "a workgroup size", built, other,
                   /*mustBeKnown=*/false);
  if (kernel.sizes.empty())
    built.origin = "another launch";
  // A chip takes its size from each launch.
  bool isFree = kernel.sizes.empty() && isChip(judge.device);
  bool hasProblemSize = llvm::any_of(kernel.launches, [](const Launch &launch) {
    return launch.problemSize.has_value();
  });
  for (const Launch &launch : kernel.launches) {
    size_t before = judge.findings.size();
    if (launch.workgroupSize && (!isFree || hasProblemSize))
      checkAgreement(judge, "a workgroup size", built,
                     {*launch.workgroupSize, launch.location, "the launch"},
                     !kernel.sizes.empty());
    if (judge.findings.size() != before && isFree) {
      judge.findings.back().message +=
          ", and the problem size was held only against that size";
      markUndecided(judge.findings.back());
    }
    if (launch.groups && kernel.groups)
      checkAgreement(judge, "a group count", *kernel.groups,
                     {*launch.groups, launch.location, "the launch"},
                     /*mustBeKnown=*/true);
  }
}

static void checkLabels(Judge &judge, const Launch &launch) {
  const Policy &policy = judge.options.policy;
  llvm::StringSet<> seen;
  for (StringRef label : *launch.bufferLabels) {
    auto report = [&](const Twine &problem, const Twine &target) {
      judge.report(Rule::BufferLabel, launch.location,
                   "buffer label '" + label + "' " + problem +
                       ": a binding of that name would resolve to " + target +
                       "; rename the buffer");
    };
    auto suffix = llvm::find_if(policy.reservedSuffixes, [&](StringRef ending) {
      return label.ends_with(ending);
    });
    if (!seen.insert(label).second)
      report("repeats", "the first buffer with that label");
    else if (llvm::is_contained(policy.reservedLabels, label))
      report("is reserved", "the host's own '" + label + "'");
    else if (suffix != policy.reservedSuffixes.end())
      report("ends in the reserved suffix '" + *suffix + "'",
             "a buffer labelled '" + label.drop_back(suffix->size()) + "'");
  }
}

static void checkBindingNames(Judge &judge, ArrayRef<std::string> labels) {
  const Policy &policy = judge.options.policy;
  for (const Binding &binding : judge.kernel.needs.bindings) {
    StringRef name = binding.name;
    if (name.empty() || llvm::is_contained(policy.reservedLabels, name))
      continue;
    SmallVector<StringRef> stems;
    for (StringRef suffix : policy.reservedSuffixes)
      if (name.ends_with(suffix))
        stems.push_back(name.drop_back(suffix.size()));
    if (stems.empty())
      stems.push_back(name);
    if (llvm::any_of(stems, [&](StringRef stem) {
          return llvm::is_contained(labels, stem);
        }))
      continue;
    judge.report(Rule::BindingUnresolved, binding.location,
                 "binding '" + name + "' of " + judge.getSubject() +
                     " needs a buffer labelled '" + stems.front() +
                     "', but the host has " +
                     (labels.empty()
                          ? "none"
                          : "only '" + llvm::join(labels, "', '") + "'"));
  }
}

/// A statement tells what the host does, and gives no constant its value.
static void checkStatedConstants(Judge &judge) {
  const Assumptions &assumptions = judge.options.assumptions;
  if (!judge.kernel.behaviour || assumptions.relations.empty())
    return;
  HostScope scope(judge.kernel, assumptions.constants);
  Formulas stated = getFormulas(bindRelations(scope, assumptions));
  for (const Formula &term : getTerms(stated)) {
    std::optional<int64_t> number = scope.findDefault(term);
    if (number &&
        Reasoner(stated + Formula::get(Formula::Kind::Equal, {term, *number}))
            .isContradictory())
      markUndecided(judge.report(
          Rule::SpecializationDefault, judge.kernel.location,
          judge.getSubject() + " was checked with the default " +
              Twine(*number) + " of " + term.str() +
              ", which a statement rules out; give the host's value with "
              "--spec=" +
              term.getNames().front() + "=VALUE"));
  }
}

void gpu_validation::checkContracts(Judge &judge) {
  checkStatedConstants(judge);
  checkSizes(judge);
  checkCoverage(judge);
  for (const Launch &launch : judge.kernel.launches) {
    if (launch.bufferLabels) {
      checkLabels(judge, launch);
      checkBindingNames(judge, *launch.bufferLabels);
    }
  }
}
