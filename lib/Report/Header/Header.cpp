//===- Header.cpp - Conditions and layouts as a header for C --------------===//

#include "gpu-validation/Report/Header.h"
#include "CSource.h"
#include "Checks/Statements.h"
#include "gpu-validation/Kernel/Behaviour.h"
#include "gpu-validation/Kernel/Reasoner.h"
#include "gpu-validation/Report/Variants.h"
#include "gpu-validation/Report/Wording.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::c_source;

/// That each binding of a fixed size is as large as its type.
static Formulas getLeastSizes(const HostScope &scope) {
  Formulas claims;
  for (auto [id, object] : llvm::enumerate(scope.program.objects))
    if (const program::Node &size = scope.program[object.bytes];
        object.binding && object.space != program::Space::Image &&
        !object.isDescriptorArray && size.opcode == program::Opcode::Constant)
      claims.push_back(Formula::get(Formula::Kind::AtLeast,
                                    {scope.getSize(id), size.datum}));
  return claims;
}

/// The tightest limit that `devices` put on each group count and buffer.
static Formulas getTightestLimits(const HostScope &scope,
                                  ArrayRef<Device> devices) {
  std::set<Formula> terms;
  for (unsigned axis = 0; axis != 3; ++axis)
    terms.insert(Formula::getGroups(axis));
  for (auto [id, object] : llvm::enumerate(scope.program.objects))
    if (object.space == program::Space::Buffer && !object.isDescriptorArray)
      terms.insert(scope.getSize(id));
  Formulas tightest;
  for (const Formula &term : terms) {
    Formulas limits;
    for (const Device &device : devices)
      llvm::append_range(limits, getDeviceLimits(scope, {term}, device));
    if (!limits.empty())
      tightest.push_back(*llvm::min_element(
          limits, [](const Formula &left, const Formula &right) {
            return left.getOperands().back().getNumber() <
                   right.getOperands().back().getNumber();
          }));
  }
  return tightest;
}

/// What the host must keep on any of the devices, each claim with its message.
/// The proofs rest on the statements, on the types of the buffers and on the
/// devices' limits too, so those are tested as well.
static std::vector<std::pair<Formula, std::string>>
getClaims(const HostScope &scope, const HeaderKernel &entry) {
  std::vector<std::pair<Formula, std::string>> claims;
  std::set<Formula> seen;
  auto add = [&](const Formula &formula, const std::string &message) {
    for (const Formula &claim : getConjuncts(formula))
      if (Formula bound = scope.bind(claim); seen.insert(bound).second)
        claims.emplace_back(std::move(bound), message);
  };
  for (const Result &result : entry.results) {
    for (const Caveat &condition : result.conditions)
      add(*condition.formula, condition.message);
    if (result.statements)
      for (const Formula &statement : *result.statements)
        add(statement, describe(statement));
  }
  for (const Formula &size : getLeastSizes(scope))
    add(size, describe(size));
  for (const Formula &limit : getTightestLimits(scope, entry.devices))
    add(limit, describe(limit) + ", which is the device's limit");
  // A member may hold more than the kernel's type does.
  for (auto [id, value] : llvm::enumerate(scope.program.hostValues)) {
    ValueType type(value);
    const Formula &term = scope.getTerm(id);
    if (term.getKind() != Formula::Kind::Value ||
        (type.width >= 8 && llvm::has_single_bit(type.width)))
      continue;
    Formula limit = type.getUpperLimit(term);
    add(type.isSigned ? Formula::get(Formula::Kind::And,
                                     {type.getLowerLimit(term), limit})
                      : limit,
        "'" + term.getNames().front() + "' fits the kernel's type");
  }
  return claims;
}

/// Says what a dispatch that passes the test may still get wrong.
static void writeDoubts(ArrayRef<Result> results, raw_ostream &os) {
  std::set<std::string> doubts;
  for (const Result &result : results) {
    for (const Caveat &gap : result.gaps)
      doubts.insert(("Unproved: " + getName(gap.property) + ", because " +
                     gap.message + ".")
                        .str());
    for (Property property : allProperties)
      if ((*result.proofs)[property] == Proof::Violated)
        doubts.insert(("Violated: " + getName(property) + ".").str());
    if (result.requiredSubgroupSize)
      doubts.insert("On '" + result.device +
                    "', the host must require the subgroup size " +
                    std::to_string(*result.requiredSubgroupSize) + ".");
  }
  for (const std::string &doubt : doubts)
    os << toComment(doubt) << '\n';
}

static std::string getDeclarations(const HeaderKernel &entry, StringRef prefix,
                                   Identifiers &identifiers) {
  std::string text;
  llvm::raw_string_ostream os(text);
  const Kernel &kernel = *entry.kernel;
  bool hasProofs = entry.results.front().proofs.has_value();
  std::string dispatch = identifiers.add((prefix + "_dispatch").str());
  std::string check = identifiers.add((prefix + "_check").str());
  for (const DataBlock *block : getBlocks(kernel))
    if (block->kind != DataBlock::Kind::Storage)
      writeStruct(
          *block,
          identifiers.add(
              (prefix + "_" +
               (block->qualifier.empty() ? block->name : block->qualifier))
                  .str()),
          os);
  if (!hasProofs)
    return text;
  if (!kernel.behaviour) {
    writeDoubts(entry.results, os);
    return text + "\n";
  }

  HostScope scope(kernel);
  auto claims = getClaims(scope, entry);
  std::map<Formula, Operand> operands = writeDispatch(
      scope, getTerms(llvm::to_vector(llvm::make_first_range(claims))),
      dispatch, os);
  os << "/* The message of the first condition that the dispatch breaks, or "
        "null. */\n";
  writeDoubts(entry.results, os);
  os << "static inline const char *" << check << "(const struct " << dispatch
     << " *dispatch) {\n  (void)dispatch;\n";
  for (const auto &[claim, message] : claims)
    writeTest(claim, message, operands, os);
  os << "  return 0;\n}\n\n";
  return text;
}

/// Writes the variants of one kernel, or only one if they are all alike.
static void writeVariants(ArrayRef<const HeaderKernel *> variants,
                          Identifiers &prefixes, Identifiers &identifiers,
                          raw_ostream &os) {
  VariantNames names;
  std::set<std::string> forms;
  for (const HeaderKernel *variant : variants) {
    names.add("", variant->results.front().variant);
    if (Identifiers own; variants.size() > 1)
      forms.insert(getDeclarations(*variant, "k", own));
  }
  for (const HeaderKernel *variant :
       forms.size() > 1 ? variants : variants.take_front()) {
    const Result &result = variant->results.front();
    std::string suffix =
        forms.size() > 1 ? names.getSuffix("", result.variant) : "";
    os << toComment("'" + *result.kernel + "' of " +
                    llvm::sys::path::filename(result.file).str() + suffix)
       << "\n\n"
       << getDeclarations(
              *variant,
              prefixes.add(llvm::sys::path::stem(result.file).str() + "_" +
                           *result.kernel + suffix),
              identifiers);
  }
}

void gpu_validation::writeHeader(ArrayRef<HeaderKernel> kernels,
                                 raw_ostream &os) {
  // Kernels of one name in one module, such as launches, count by position.
  using Key = std::tuple<std::string, std::string, std::string, unsigned>;
  llvm::MapVector<Key, SmallVector<const HeaderKernel *, 1>,
                  std::map<Key, unsigned>>
      groups;
  for (const HeaderKernel &kernel : kernels) {
    const Result &result = kernel.results.front();
    Key key = {result.file, result.module, *result.kernel, 0};
    while (llvm::any_of(groups[key], [&](const HeaderKernel *other) {
      return other->results.front().variant == result.variant;
    }))
      ++std::get<unsigned>(key);
    groups[key].push_back(&kernel);
  }

  std::string body;
  llvm::raw_string_ostream bodyStream(body);
  Identifiers prefixes, identifiers;
  for (const auto &variants : llvm::make_second_range(groups))
    writeVariants(variants, prefixes, identifiers, bodyStream);
  std::string guard =
      "GPU_VALIDATION_HEADER_" + llvm::utohexstr(llvm::xxh3_64bits(body));
  os << "/* Written by gpu-validate header. Do not edit it. */\n\n#ifndef "
     << guard << "\n#define " << guard << '\n'
     << prelude << '\n'
     << body << "#endif /* " << guard << " */\n";
}
