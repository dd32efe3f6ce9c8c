//===- OutOfBounds.cpp - Accesses outside their array or buffer -----------===//

#include "Inquiry.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;
using llvm::formatv;

namespace {

/// A claim that `span` units from some start lie within `extent`.
struct Claim {
  const Event &event;
  /// The index that is the start. Without one, the start is the first byte.
  std::optional<size_t> position;
  int64_t span;
  Expr extent;
};

class BoundsCheck {
public:
  explicit BoundsCheck(Inquiry &inquiry)
      : inquiry(inquiry), trace(inquiry.trace), algebra(inquiry.algebra) {}
  void check(const Event &event);

private:
  Expr getStart(const Claim &claim, Reading reading);
  /// The values that are at most zero if the claim holds.
  std::array<Expr, 2> getExcesses(const Claim &claim, Reading reading);
  void check(const Claim &claim);
  bool isOfUse(const Claim &claim, const Limits &limits);
  bool report(const Claim &claim, Expr excess);
  std::string describe(const Claim &claim, Scenario &scenario, unsigned lane);

  Inquiry &inquiry;
  Trace &trace;
  Algebra &algebra;
  Property property = Property::LocalBounds;
  /// The objects for which a proof has failed.
  llvm::DenseSet<ObjectId> failed;
  /// The work that is left for each of the two properties.
  size_t localWork = 2'000'000, bufferWork = 400'000;
};

} // namespace

Expr BoundsCheck::getStart(const Claim &claim, Reading reading) {
  if (claim.position)
    return trace.getIndex(claim.event, *claim.position, reading);
  return reading == Reading::Plain ? claim.event.value
                                   : trace.getAddress(claim.event, reading);
}

std::array<Expr, 2> BoundsCheck::getExcesses(const Claim &claim,
                                             Reading reading) {
  Expr start = getStart(claim, reading);
  return {algebra.multiply(start, -1),
          algebra.subtract(start.plus(claim.span), claim.extent)};
}

/// Whether `limits` leave the host a problem that is worth running.
bool BoundsCheck::isOfUse(const Claim &claim, const Limits &limits) {
  if (claim.extent.dependsOn(FromHost))
    return true;
  if (limits.isRestrictive)
    return false;
  bool movesWithHost = getStart(claim, Reading::Plain).dependsOn(FromHost) &&
                       !getStart(claim, Reading::Plain).dependsOn(FromGroup);
  return llvm::all_of(limits.excesses, [&](Expr excess) {
    ArrayRef<Term> terms = excess.getTerms();
    if (terms.size() != 1 || terms.front().factor.offset < 0)
      return true;
    int64_t most = -excess.rest.offset / terms.front().factor.offset;
    // A kernel that tells its workgroups apart is meant for several.
    const Symbol &symbol = *terms.front().symbol;
    if (symbol.kind == Symbol::Kind::GroupCount)
      return most > (inquiry.survey.namesGroup(symbol.datum) &&
                     property == Property::LocalBounds);
    return most > 0 || movesWithHost;
  });
}

std::string BoundsCheck::describe(const Claim &claim, Scenario &scenario,
                                  unsigned lane) {
  const Access &access = trace.getAccess(claim.event);
  std::string text = formatv("{0} {1} ", formatInvocation(scenario, lane),
                             access.writes() ? "writes" : "reads");
  std::string object = formatObject(trace.getObject(claim.event));
  int64_t start =
      scenario.evaluate(getStart(claim, Reading::Plain), lane).number;
  Evaluation extent = scenario.evaluate(claim.extent, lane);
  if (!claim.position) {
    text += formatElement(scenario, claim.event, lane);
    if (start < 0)
      return text + ", which lies before its start";
    return text + formatv(", which ends at byte {0}, but {1} has {2} bytes",
                          start + claim.span, object, extent.number)
                      .str();
  }
  bool isPlain = access.indices.size() == 1 && claim.span == 1 &&
                 !access.indices.front().isCheckOnly;
  text +=
      formatElement(scenario, claim.event, lane,
                    start < 0 ? 0 : int64_t(access.parts) * access.partBytes);
  if (start < 0 && isPlain)
    return text + ", which lies before its start";
  if (start < 0)
    return text + formatv(", but the index {0} is negative", start).str();
  if (isPlain)
    return text + formatv(", which has {0} element{1}", extent.number,
                          extent.number == 1 ? "" : "s")
                      .str();
  return text + formatv(", but the index {0} is not below its extent of {1}",
                        start + claim.span - 1, extent.number)
                    .str();
}

/// Whether a case in which `excess` is positive would be the kernel's fault,
/// and not that of the host or the data.
static bool mayHaveWitness(Expr excess) {
  return !excess.dependsOn(FromData | FromAtomic | FromUnknown) &&
         llvm::none_of(excess.getTerms(), [](const Term &term) {
           return (term.symbol->traits.sources & FromHost) != 0 &&
                  term.symbol->kind != Symbol::Kind::Group;
         });
}

/// Looks for a case in which `excess` is positive, and returns whether it found
/// one.
bool BoundsCheck::report(const Claim &claim, Expr excess) {
  const Event &event = claim.event;
  // An index that is compared with data is for the data to keep in bounds.
  bool isBoundedByData =
      llvm::any_of(getConditions(event.guard.facts),
                   [](Expr condition) {
                     return condition.dependsOn(FromData | FromLocal);
                   }) &&
      (excess.dependsOn(FromCounter | FromGroup) ||
       !event.guard.hasUniformFacts());
  Expr isOutside = algebra.less(0, excess);
  unsigned lane = 0;
  auto test = [&](Scenario &scenario) {
    Truth truth = inquiry.findLane(scenario, event, isOutside, lane);
    // An index that has wrapped is another rule's business.
    Evaluation start = scenario.evaluate(getStart(claim, Reading::Plain), lane);
    if (claim.position &&
        (std::abs(start.number) > UINT32_MAX ||
         scenario.evaluate(event.operands[3 * *claim.position], lane).number >
             trace.getLargestIndex(event, *claim.position)))
      return Truth::No;
    return isBoundedByData && truth != Truth::Yes ? Truth::No : truth;
  };
  std::optional<Witness> witness =
      inquiry.findWitness(event.node, {{&event}, test, {excess}});
  if (!witness)
    return false;
  witness->isCertain &= !inquiry.growsWithHost(event);
  Scenario &scenario = witness->scenario;
  bool isDropped = false;
  if (!trace.getAccess(event).writes() && inquiry.requireValues()) {
    Mask lanes = algebra.lanes.generate([&](unsigned each) {
      return scenario.holds(isOutside, each) != Truth::No;
    });
    isDropped = inquiry.isUsed(scenario, event, lanes) == Truth::No;
  }
  Inquiry::Finding finding = {event.node,
                              describe(claim, scenario, lane),
                              property,
                              {},
                              isDropped ? "the value is never used" : ""};
  // An index this far below zero is most likely one that has wrapped.
  finding.restsOnIndexWidth =
      scenario.evaluate(getStart(claim, Reading::Plain), lane).number <
      INT32_MIN / 2;
  inquiry.report(std::move(finding), *witness);
  return true;
}

void BoundsCheck::check(const Claim &claim) {
  const Event &event = claim.event;
  Expr start = getStart(claim, Reading::Plain);
  if (claim.extent.isConstant()) {
    Range range = algebra.getRange(start, event.guard.mask);
    if (range.low >= 0 && range.high + claim.span <= claim.extent.rest.offset)
      return;
  }
  // Only a test of a size that nobody stated can prove that an access fits.
  const Fact *facts = event.guard.facts;
  bool testsSize =
      start.getTraits().readsSize || (facts && facts->traits.readsSize);
  auto holds = [&](Expr excess) {
    return (testsSize || !excess.getTraits().readsSize) &&
           trace.prover.isAtMost(excess, 0, event.guard);
  };
  // Once the proof has failed, only a witness is still of interest.
  ObjectId object = trace.getAccess(event).object;
  SmallVector<Expr, 2> open;
  for (Expr excess : getExcesses(claim, Reading::Plain))
    if ((!failed.contains(object) ||
         (mayHaveWitness(excess) && inquiry.maySearch(event.node))) &&
        !holds(excess))
      open.push_back(excess);
  if (open.empty())
    return;
  // The guard may speak of the index as it is after wrapping.
  bool mayWrap =
      start.dependsOn(~(FromHost | FromRange | FromGroup | FromCounter));
  for (Reading reading : {Reading::Unsigned, Reading::Signed})
    if (mayWrap && llvm::all_of(getExcesses(claim, reading), holds))
      return;

  for (Expr excess : open) {
    std::optional<Limits> limits;
    if (excess.isConcrete())
      limits = trace.prover.findLimitsToSkip(
          event.guard,
          algebra.lanes.intersect(event.guard.mask,
                                  algebra.less(0, excess).rest),
          /*isOfLanes=*/!inquiry.hasMoved(event));
    else
      limits = trace.prover.findLimits(excess, event.guard);
    // A test of the size that lets too much through leaves no size right.
    bool isFutile =
        limits && testsSize && !llvm::all_of(limits->excesses, [&](Expr limit) {
          return trace.prover.isSatisfiable(limit);
        });
    if (limits && !isFutile && isOfUse(claim, *limits)) {
      inquiry.addLimits(property, event, *limits);
    } else if ((!(isFutile || mayHaveWitness(excess)) ||
                !report(claim, excess)) &&
               failed.insert(object).second) {
      inquiry.addGap(property, event.node,
                     "an index into " + formatObject(trace.getObject(event)) +
                         " " + inquiry.explainUnknown(start));
    }
  }
}

void BoundsCheck::check(const Event &event) {
  const Access &access = trace.getAccess(event);
  property = getBoundsProperty(trace.getObject(event).space);
  inquiry.addPremises(property, event);
  // When the work is spent, what is known in each lane is still checked.
  size_t &work = property == Property::LocalBounds ? localWork : bufferWork;
  size_t before = trace.getWork();
  llvm::scope_exit charge(
      [&] { work -= std::min(work, trace.getWork() - before); });
  if (work == 0 && !event.value.isConcrete()) {
    if (failed.insert(access.object).second)
      inquiry.addGap(property, event.node,
                     "the kernel has too many accesses to check");
    return;
  }
  bool hasAllExtents = true;
  for (auto [position, form] : llvm::enumerate(access.indices)) {
    std::optional<Expr> extent = trace.getExtent(event, position);
    if (extent && !inquiry.isSettled(event.node))
      check({event, position, form.span, *extent});
    hasAllExtents &= extent.has_value();
  }
  std::optional<Expr> size = trace.sizes[access.object];
  if (inquiry.isSettled(event.node) ||
      (hasAllExtents && (!size || size->dependsOn(FromHost))) ||
      (hasAllExtents && property == Property::LocalBounds &&
       !event.value.isConcrete()))
    return;
  if (size)
    check(
        {event, std::nullopt, int64_t(access.parts) * access.partBytes, *size});
  else
    inquiry.addGap(property, event.node,
                   "the size of " + formatObject(trace.getObject(event)) +
                       " is not known");
}

void engine::findOutOfBounds(Inquiry &inquiry) {
  BoundsCheck bounds(inquiry);
  for (const Event &event : inquiry.getEvents(Event::Kind::Access))
    if (!inquiry.lacksValues)
      bounds.check(event);
}
