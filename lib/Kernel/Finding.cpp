//===- Finding.cpp - A fault, a condition or a gap ------------------------===//

#include "gpu-validation/Kernel/Finding.h"
#include "llvm/ADT/STLExtras.h"

using namespace mlir::gpu_validation;
using llvm::StringLiteral;
using llvm::StringRef;

static constexpr StringLiteral gapReasons[] = {"index",
                                               "overlap",
                                               "overlap-of-groups",
                                               "size",
                                               "alignment",
                                               "unwritten",
                                               "idle-lane",
                                               "partial-cooperation",
                                               "unknown-phases",
                                               "unordered-phases",
                                               "premise",
                                               "no-fair-condition",
                                               "placeholder-size",
                                               "not-followed",
                                               "open-warning",
                                               "fault-at-some-sizes",
                                               "short-buffer",
                                               "wide-index",
                                               "ruled-out-fault",
                                               "broken-condition",
                                               "too-large",
                                               "too-many-pairs",
                                               "too-many-accesses",
                                               "too-many-conditions",
                                               "too-many-launches",
                                               "stored-import",
                                               "unreadable",
                                               "invalid-workgroup",
                                               "huge-workgroup"};
static_assert(std::size(gapReasons) == size_t(Gap::Reason::HugeWorkgroup) + 1);

StringRef mlir::gpu_validation::getName(Severity severity) {
  static constexpr StringLiteral names[] = {"remark", "warning", "error"};
  return names[llvm::to_underlying(severity)];
}

StringRef mlir::gpu_validation::getName(Gap::Reason reason) {
  return gapReasons[llvm::to_underlying(reason)];
}

std::optional<Gap::Reason>
mlir::gpu_validation::parseGapReason(StringRef name) {
  const StringLiteral *found = llvm::find(gapReasons, name);
  if (found == std::end(gapReasons))
    return std::nullopt;
  return Gap::Reason(found - gapReasons);
}

StringRef mlir::gpu_validation::getName(Witness::Kind kind) {
  static constexpr StringLiteral names[] = {"race",
                                            "unordered-atomic",
                                            "unchecked-exchange",
                                            "misaligned",
                                            "crowding",
                                            "out-of-bounds",
                                            "short-buffer",
                                            "index-overflow",
                                            "uninitialized",
                                            "unwritten-value",
                                            "divergent-barrier",
                                            "unfollowed-barrier",
                                            "partial-cooperation",
                                            "spin-wait",
                                            "missing-arrivals",
                                            "missing-bytes",
                                            "shuffle-width",
                                            "rotate-width",
                                            "cluster-size",
                                            "lane-index",
                                            "partial-subgroup",
                                            "empty-lane",
                                            "inactive-lane",
                                            "lost-vote",
                                            "wide-shift",
                                            "vanishing-count",
                                            "zero-divisor",
                                            "negative-remainder",
                                            "endless-loop",
                                            "idle-counter",
                                            "negative-step",
                                            "default-steps",
                                            "broken-condition",
                                            "unread-code"};
  static_assert(std::size(names) == size_t(Witness::Kind::UnreadCode) + 1);
  return names[llvm::to_underlying(kind)];
}

StringRef mlir::gpu_validation::getName(Party::Action action) {
  static constexpr StringLiteral names[] = {"run", "read", "write", "wait",
                                            "skip"};
  return names[llvm::to_underlying(action)];
}

static bool isSameCode(const std::optional<program::Unread> &left,
                       const std::optional<program::Unread> &right) {
  if (!left || !right)
    return !left && !right;
  return left->cause == right->cause && left->subject == right->subject;
}

bool Gap::operator==(const Gap &other) const {
  auto getFields = [](const Gap &gap) {
    return std::tie(gap.reason, gap.variable, gap.obstacle, gap.number,
                    gap.limit, gap.premise);
  };
  return getFields(*this) == getFields(other) && isSameCode(code, other.code);
}

bool Witness::isSameCase(const Witness &other) const {
  auto getFields = [](const Witness &witness) {
    return std::tie(witness.kind, witness.values, witness.needsData,
                    witness.variable, witness.element, witness.number,
                    witness.limit, witness.excuse);
  };
  auto isSameParty = [](const Party &left, const Party &right) {
    return std::tie(left.action, left.invocation, left.workgroup) ==
               std::tie(right.action, right.invocation, right.workgroup) &&
           (left.invocation || left.lane == right.lane);
  };
  return getFields(*this) == getFields(other) &&
         llvm::equal(parties, other.parties, isSameParty);
}

Certainty Finding::getCertainty() const {
  if (severity == Severity::Error)
    return Certainty::Certain;
  if (undecided)
    return Certainty::Possible;
  return severity == Severity::Warning ? Certainty::Tolerated
                                       : Certainty::Noteworthy;
}

void Finding::setCertainty(Certainty certainty) {
  undecided = certainty == Certainty::Possible;
  severity = certainty == Certainty::Certain      ? Severity::Error
             : certainty == Certainty::Noteworthy ? Severity::Remark
                                                  : Severity::Warning;
}

void Finding::forEachLocation(
    llvm::function_ref<void(SourceLocation &)> change) {
  change(location);
  for (Note &note : notes)
    change(note.location);
  for (Caveat &caveat : caveats)
    change(caveat.location);
  if (!witness)
    return;
  Witness copy = *witness;
  for (Party &party : copy.parties)
    change(party.location);
  for (Hint &hint : copy.hints)
    change(hint.location);
  witness = std::make_shared<const Witness>(std::move(copy));
}
