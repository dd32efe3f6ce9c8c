//===- RaceExcuses.cpp - Why a race may do no harm ------------------------===//

#include "Engine/Budgets.h"
#include "Engine/Policy.h"
#include "Engine/Run/Footprints.h"
#include "Race.h"
#include "llvm/ADT/Sequence.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

/// Whether the workgroups of the conflict write one place, with values that
/// depend on their ids.
bool Race::storesByGroup() {
  if (!conflict.axis || !trace.getAccess(earlier).writes() ||
      !trace.getAccess(later).overwrites())
    return false;
  const Symbol &group = *trace.getGroup(*conflict.axis).getSymbol();
  return !mentions(later.value, group) &&
         llvm::any_of(later.operands.drop_front(
                          3 * trace.getAccess(later).indices.size()),
                      [&](Expr stored) { return mentions(stored, group); });
}

/// Whether two writes store the same bytes at the same place.
bool Race::storeSameValue(Scenario &early, Scenario &late, const Event &left,
                          const Event &right, Pair pair) {
  const Access &one = trace.getAccess(left), &other = trace.getAccess(right);
  if (one.reads() || other.reads() || one.parts != other.parts ||
      one.partBytes != other.partBytes ||
      early.getFingerprint(left.value, pair.first) !=
          late.getFingerprint(right.value, pair.second))
    return false;
  uint64_t mask = llvm::maxUIntN(std::min(64U, 8 * one.partBytes));
  return llvm::all_of(
      llvm::seq(std::min(one.parts, budget::partsCompared)),
      [&](unsigned part) {
        return ((early.getFingerprint(trace.getStored(left, part), pair.first) ^
                 late.getFingerprint(trace.getStored(right, part),
                                     pair.second)) &
                mask) == 0;
      });
}

/// Whether the lanes that share an address also share what they store, whatever
/// the host and the workgroup.
bool Race::alwaysStoreAlike(const Event &left, const Event &right) {
  if (storesByGroup())
    return false;
  auto parts =
      llvm::seq(std::min(trace.getAccess(left).parts, budget::partsCompared));
  // In `out[min(id, n)]`, the lanes alone do not tell who shares an address.
  if (left.value.sum != right.value.sum ||
      !Expr(left.value.sum, 0).isUniform() ||
      (conflict.axis && left.value.dependsOn(FromGroup))) {
    auto areAlike = [&](Overlap::Asking asking) {
      Overlap overlap(trace, left, right,
                      conflict.axis ? Level::Dispatch : Level::Workgroup,
                      asking);
      return llvm::all_of(parts, [&](unsigned part) {
        return overlap.impliesEqual(trace.getStored(left, part),
                                    trace.getStored(right, part));
      });
    };
    return areAlike(Overlap::Asking::Limits) ||
           areAlike(Overlap::Asking::Strides);
  }
  Scenario anyCase(trace, Scenario::Sizes::Unknown);
  for (unsigned part : parts) {
    DenseMap<int64_t, uint64_t> stored;
    for (const Event *write : {&left, &right})
      for (unsigned lane = 0; lane != trace.algebra.lanes.size(); ++lane) {
        if (!write->guard.mask[lane])
          continue;
        uint64_t print =
            anyCase.getFingerprint(trace.getStored(*write, part), lane);
        if (stored.try_emplace(write->value.rest[lane], print).first->second !=
            print)
          return false;
      }
  }
  return true;
}

/// Whether `write` leaves the `bytes` from its byte `first` on as they were, as
/// it does where a struct is read, changed in part, and stored whole.
static bool writesBack(Trace &trace, const Event &write, int64_t first,
                       int64_t bytes) {
  const Access &access = trace.getAccess(write);
  if (first + bytes <= 0 || first >= int64_t(access.parts) * access.partBytes)
    return !access.vectorBytes;
  if (access.isAtomic() || bytes != access.partBytes || first % bytes != 0)
    return false;
  const Symbol *load = trace.getStored(write, first / bytes).getSymbol();
  // Another store may have changed them since the load.
  auto isRival = [&](NodeId other) {
    return other != write.node &&
           mayShareBytes(trace.program, write.node, other);
  };
  return llvm::none_of(trace.survey.getWrites(access.object), isRival) &&
         load && load->kind == Symbol::Kind::Load &&
         load->datum == access.object &&
         load->operands[0] == write.value.plus(first) &&
         load->operands[1] == bytes;
}

/// Why known hardware comes to no harm, if it does not. Otherwise it moves a
/// harmful pair to the front.
Witness::Excuse Race::findExcuse(Scenario &early, Scenario &late) {
  using Excuse = Witness::Excuse;
  if (conflict.weakOrder)
    return conflict.weakness;
  if ((lookup && !isResource(trace.getObject(later).space)) || isUpdate ||
      conflict.isOfAtomics)
    return Excuse::None;
  if (policy::seedsExchange(trace, earlier, later) ||
      policy::seedsExchange(trace, later, earlier))
    return Excuse::SeedsExchange;
  auto isHarmless = [&](Pair pair) {
    if (trace.getAccess(later).writes())
      return storeSameValue(early, late, earlier, later, pair);
    // The reader has stored that value itself.
    return late.runs(earlier, pair.second) >= pair.truth &&
           storeSameValue(early, late, earlier, earlier, pair);
  };
  auto harmful = llvm::find_if_not(pairs, isHarmless);
  if (harmful == pairs.end()) {
    mayHarmElsewhere = !alwaysStoreAlike(
        earlier, trace.getAccess(later).writes() ? later : earlier);
    return Excuse::SameValue;
  }
  if (harmful->truth == pairs.front().truth)
    std::iter_swap(pairs.begin(), harmful);

  bool isLaterRead = !trace.getAccess(later).writes();
  if (!isLaterRead && trace.getAccess(earlier).writes())
    return Excuse::None;
  // Only the parts of the read that the write overlaps may be stale.
  const Event &read = isLaterRead ? later : earlier;
  int64_t written = (isLaterRead ? first : second).bytes;
  int64_t partBytes = trace.getAccess(read).partBytes;
  Excuse excuse = Excuse::UnusedValue;
  for (auto [index, result] : llvm::enumerate(read.results)) {
    int64_t start = inquiry.program[read.node + 1 + index].datum * partBytes;
    std::vector<bool> isReader(trace.algebra.lanes.size());
    for (Pair pair : pairs)
      if (int64_t lead = isLaterRead ? pair.lead : -pair.lead;
          lead < start + partBytes && start < lead + written)
        isReader[isLaterRead ? pair.second : pair.first] = true;
    Mask readers = trace.algebra.lanes.generate(
        [&](unsigned lane) { return isReader[lane]; });
    if (readers == 0)
      continue;
    Scenario &reading = isLaterRead ? late : early;
    if (inquiry.isDropped(reading, read, result, readers)) {
      // The example is small, so a larger problem has more readers.
      auto picksLanes = [](Expr test) {
        return !test.isUniform() && test.dependsOn(FromHost | FromRange);
      };
      bool growsWithHost =
          llvm::any_of(getConditions(earlier.guard.facts), picksLanes) ||
          llvm::any_of(getConditions(later.guard.facts), picksLanes);
      mayHarmElsewhere |= inquiry.mayBeUsed(
          reading, read, result, growsWithHost ? read.guard.mask : readers);
      continue;
    }
    if (!llvm::all_of(pairs, [&](Pair pair) {
          return writesBack(trace, isLaterRead ? earlier : later,
                            start - (isLaterRead ? pair.lead : -pair.lead),
                            partBytes);
        }))
      return Excuse::None;
    excuse = Excuse::WritesBack;
  }
  return excuse;
}
