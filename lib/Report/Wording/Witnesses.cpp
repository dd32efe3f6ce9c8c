//===- Witnesses.cpp - Witnesses in English -------------------------------===//

#include "Phrases.h"
#include "gpu-validation/Report/Wording.h"
#include "gpu-validation/Support/Prose.h"
#include "gpu-validation/Support/SubgroupSizes.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir::gpu_validation;
using namespace mlir;
using llvm::formatv;
using llvm::StringRef;
using Action = Party::Action;

/// Such as "invocation (3, 0, 0)". It names any workgroup but the first, and
/// the first too if the witness has two.
static std::string describeParty(const Witness &witness, size_t index = 0) {
  const Party &party = witness.parties[index];
  if (!party.invocation)
    return formatv("the invocation in lane {0}", party.lane);
  auto spell = [](const std::array<int64_t, 3> &id) {
    return formatv("({0}, {1}, {2})", id[0], id[1], id[2]).str();
  };
  bool namesGroup = llvm::any_of(witness.parties, [](const Party &each) {
    return each.workgroup != std::array<int64_t, 3>();
  });
  return "invocation " + spell(*party.invocation) +
         (namesGroup ? " of workgroup " + spell(party.workgroup) : "");
}

/// Such as "invocation (3, 0, 0) reads element [2, 5] of 'tile'".
static std::string describeAccess(const Witness &witness) {
  std::string text =
      describeParty(witness) +
      (witness.parties[0].action == Action::Write ? " writes " : " reads ");
  if (!witness.element)
    text += "an element of ";
  else if (!witness.element->empty())
    text +=
        formatv("element [{0}] of ", llvm::make_range(witness.element->begin(),
                                                      witness.element->end()));
  return text + describe(*witness.variable);
}

static std::string describeOverrun(const Witness &witness) {
  int64_t number = *witness.number;
  if (witness.measure == Witness::Measure::Index)
    return number < 0
               ? formatv(", but the index {0} is negative", number).str()
               : formatv(", but the index {0} is not below its extent of {1}",
                         number, witness.limit)
                     .str();
  if (number < 0)
    return ", which lies before its start";
  if (witness.measure == Witness::Measure::Bytes)
    return formatv(", which ends at byte {0}, but {1} has {2} bytes",
                   number + 1, describe(*witness.variable), witness.limit);
  return formatv(", which has {0} element{1}", witness.limit,
                 witness.limit == 1 ? "" : "s");
}

static std::string describeDefaults(const Witness &witness) {
  std::vector<std::string> names;
  for (const SpecConstant &constant : witness.defaults)
    names.push_back(constant.spell());
  return (names.size() == 1 ? "the default of " : "the defaults of ") +
         formatList(names);
}

static std::string describeUnreadCode(const program::Unread &code) {
  bool isOp = code.cause == program::Unread::Cause::UnknownOperation &&
              StringRef(code.subject).contains('.');
  return "this code is not checked, because " + describe(code) + "; " +
         (isOp ? "say what it does with --describe-op, or " : "") +
         "accept it with --silence=unread-code";
}

/// What happens, apart from the values that it needs.
static std::string describeFault(const Witness &witness) {
  using Kind = Witness::Kind;
  std::string who = witness.parties.empty() ? "" : describeParty(witness);
  std::string variable = witness.variable ? describe(*witness.variable) : "";
  int64_t number = witness.number.value_or(0);
  switch (witness.kind) {
  case Kind::Race:
    return formatv(
        "{0} while {1} may still be {2} it{3}", describeAccess(witness),
        describeParty(witness, 1),
        witness.parties[1].action == Action::Write ? "writing" : "reading",
        witness.touchesVector
            ? ", since a write to a component may touch the whole vector"
            : "");
  case Kind::UnorderedAtomic:
    return formatv(
        "{0} while {1} may still be {2} it; both are atomic, but the "
        "result depends on which comes first",
        describeAccess(witness), describeParty(witness, 1),
        witness.parties[1].action == Action::Write ? "writing" : "reading");
  case Kind::UncheckedExchange:
    return "this weak compare-and-exchange on " + variable +
           " may fail although the values are equal, and nothing tests its "
           "'exchanged' member";
  case Kind::Misaligned:
    return formatv("{0} accesses {1} at {2} bytes past a multiple of {3}, but "
                   "the access claims an alignment of {3} bytes",
                   who, variable, number, witness.limit);
  case Kind::Crowding:
    return formatv(
        "{0} invocations write {1} at once, each at one of at most {2} places, "
        "so two of them write the same element",
        number, variable, witness.limit);
  case Kind::OutOfBounds:
    return describeAccess(witness) + describeOverrun(witness);
  case Kind::ShortBuffer:
    return describe(Gap{
        Gap::Reason::ShortBuffer, witness.variable, {}, number, witness.limit});
  case Kind::IndexOverflow:
    return formatv(
        "{0} computes {1} for {2}, which does not fit in 32 bits{3}", who,
        number, witness.variable ? "an index into " + variable : "an 'index'",
        witness.limit == INT32_MAX ? " with a sign" : "");
  case Kind::Uninitialized:
    return describeAccess(witness) + ", which nothing has written";
  case Kind::UnwrittenValue:
    return who + " uses a value from " + variable + " that nothing has written";
  case Kind::DivergentBarrier:
    if (witness.parties.empty())
      return "whether an invocation reaches this " + witness.operation +
             " depends on a value that may differ between invocations, and "
             "all of a workgroup must reach it together";
    return formatv(
        "{0} waits at this {1}, but {2} does not reach it with the others", who,
        witness.operation, describeParty(witness, 1));
  case Kind::UnfollowedBarrier:
    return "the kernel is too large for its barriers to be followed";
  case Kind::PartialCooperation:
    return formatv(
        "{0} runs this cooperative operation, but {1} does not reach it, "
        "and the two must run it together",
        who, describeParty(witness, 1));
  case Kind::SpinWait:
    return "this loop ends only when another workgroup writes " + variable +
           ", but a device need not run that workgroup while this one waits";
  case Kind::MissingArrivals:
    return formatv("{0} waits here forever, since the phase gets {1} of the "
                   "{2} arrivals that it needs",
                   who, witness.limit - number, witness.limit);
  case Kind::MissingBytes:
    return formatv("{0} waits for a phase that {1}, since the copies bring {2} "
                   "byte{3} {4} than the barrier expects",
                   who, number < 0 ? "ends too early or never" : "never ends",
                   std::abs(number), std::abs(number) == 1 ? "" : "s",
                   number < 0 ? "more" : "less");
  case Kind::ShuffleWidth:
  case Kind::RotateWidth:
  case Kind::ClusterSize:
  case Kind::PartialSubgroup:
    return who + " runs it";
  case Kind::LaneIndex:
    return who + " reads it";
  case Kind::EmptyLane:
    return formatv("{0} reads lane {1}, but its subgroup is partly filled and "
                   "ends with lane {2}",
                   who, number, witness.limit);
  case Kind::InactiveLane:
    return formatv("{0} reads lane {1} of its subgroup, but {2} in that lane "
                   "does not reach this shuffle",
                   who, number, describeParty(witness, 1));
  case Kind::LostVote:
    return formatv("only the first 32 bits of this ballot are read, so the "
                   "vote of {0} in lane {1} is lost",
                   who, number);
  case Kind::WideShift:
    return formatv("{0} shifts a number of {1} bits by {2}, which is undefined",
                   who, witness.limit, number);
  case Kind::VanishingCount:
    return "this division by the subgroup size gives zero, so the loop that it "
           "ends never runs";
  case Kind::ZeroDivisor:
    return who + " divides by zero";
  case Kind::NegativeRemainder:
    return who + " takes a signed remainder with a negative operand, which is "
                 "undefined "
                 "on a device without maintenance8";
  case Kind::EndlessLoop:
    return who + " never leaves this loop, whose step is zero";
  case Kind::IdleCounter:
    return "this loop's step is zero, so its counter never advances";
  case Kind::NegativeStep:
    return formatv(
        "{0} gives this loop the step {1}, but its step must be positive", who,
        number);
  case Kind::DefaultSteps:
    return "no loop step or divisor is zero with " + describeDefaults(witness) +
           "; check other values with --spec";
  case Kind::BrokenCondition:
    return "the host breaks a condition of this code, and a fault was neither "
           "found nor ruled out";
  case Kind::UnreadCode:
    return describeUnreadCode(*witness.code);
  }
  llvm_unreachable("every kind is handled");
}

static StringRef describeExcuse(const Witness &witness) {
  switch (witness.excuse) {
  case Witness::Excuse::SameValue:
    return "; all of them store the same value";
  case Witness::Excuse::UnusedValue:
    return witness.kind == Witness::Kind::Race
               ? "; the value that is read is never used"
           : witness.kind == Witness::Kind::OutOfBounds
               ? "; the value is never used"
               : "; the result is never used";
  case Witness::Excuse::WritesBack:
    return "; the write only stores again what was there";
  case Witness::Excuse::SeedsExchange:
    return "; the read only seeds a compare-and-swap, which fails if the value "
           "is stale";
  case Witness::Excuse::NotCoherent:
    return witness.variable->space == program::Space::Buffer
               ? "; a fence orders only a buffer that is declared coherent"
           : witness.variable->space == program::Space::Image
               ? "; a fence orders only an image that is declared coherent"
               : "; nothing makes the write available and visible to the other "
                 "invocation";
  case Witness::Excuse::Private:
    return "; a barrier orders only accesses that are marked non-private";
  default:
    return "";
  }
}

/// Such as "with rows = 5, invocation (0, 0, 0) divides by zero".
static std::string describeWitness(const Witness &witness) {
  std::vector<std::string> values, facts;
  for (const auto &[term, number] : witness.values)
    if (term.isClaim())
      facts.push_back(describe(
          number != 0 ? term : Formula::get(Formula::Kind::Not, {term})));
    else if (term.getKind() != Formula::Kind::Groups)
      values.push_back(formatv("{0} = {1}", describeTerm(term), number));
    else if (number != 1)
      values.push_back(
          formatv("{0} workgroups along {1}", number, "xyz"[term.getNumber()]));
  std::string text = values.empty() ? "" : "with " + formatList(values) + ", ";
  if (!facts.empty())
    text += "where " + formatList(facts) + ", ";
  if (witness.datum)
    text += formatv("if {0} holds {1}, ", describe(witness.datum->first),
                    witness.datum->second);
  else if (witness.needsData)
    text += "if the data leads there, ";
  text += describeFault(witness) + describeExcuse(witness).str();
  if (!witness.defaults.empty() && witness.kind != Witness::Kind::DefaultSteps)
    text += "; this rests on " + describeDefaults(witness);
  return text;
}

static std::string describeHint(Hint::Kind kind, const Witness &witness) {
  using Kind = Hint::Kind;
  auto space = witness.variable ? witness.variable->space : program::Space();
  StringRef memory = space == program::Space::Buffer  ? "buffers"
                     : space == program::Space::Image ? "images"
                                                      : "workgroup memory";
  switch (kind) {
  case Kind::OtherAccess:
  case Kind::OtherAccessInLastIteration:
    return formatv(
        "the {0}{1}{2}", witness.parties[1].isAtomic ? "atomic " : "",
        getName(witness.parties[1].action),
        kind == Kind::OtherAccess ? "" : ", in the loop's previous iteration");
  case Kind::NeedsBarrier:
    if (!isResource(space))
      return "a barrier here would order them";
    return formatv("a barrier here that orders {0} would order them, but only "
                   "within one workgroup",
                   memory);
  case Kind::NeedsAtomic:
    return "an atomic operation here would mend it";
  case Kind::NeedsAtomicOrOneWriter:
    return "an atomic operation here, or one writer for each element, would "
           "mend it";
  case Kind::NeedsAtomicOrDispatch:
    return "no barrier orders two workgroups; an atomic operation here, or a "
           "second dispatch, would mend it";
  case Kind::NeedsMatchingAtomics:
    return "two atomic operations race unless they have one size, and a scope "
           "that covers both invocations";
  case Kind::NeedsFences:
    return "an atomic operation hands memory to another workgroup only if that "
           "memory is coherent, with a fence before the operation and one "
           "after";
  case Kind::NeedsWait:
    return "this access is asynchronous and still in flight; a barrier does "
           "not complete it, so wait for it first";
  case Kind::NeedsProxyFence:
    return "this access uses the async proxy, so the writer needs a proxy "
           "fence after its write";
  case Kind::OnlyFence:
    return "this fence makes nobody wait; a barrier here would order them";
  case Kind::OnlySubgroup:
    return "this waits only for a subgroup; a barrier for the workgroup here "
           "would order them";
  case Kind::OtherMemory:
    return formatv(
        "this does not order {0}; a barrier here that does would order them",
        memory);
  case Kind::OnlyReleases:
    return "this releases but does not acquire; a barrier here that does both "
           "would order them";
  case Kind::OnlyAcquires:
    return "this acquires but does not release; a barrier here that does both "
           "would order them";
  case Kind::NotOrdering:
    return "this does not order them";
  case Kind::PartingTest:
    return "the two part ways here";
  case Kind::UnevenTest:
    return "this test may differ between invocations";
  case Kind::Declaration:
    return "the variable is declared here";
  case Kind::Divisor:
    return "the divisor is computed here";
  case Kind::Step:
    return "the step is computed here";
  case Kind::ReachesBranch:
    return "the value decides this branch";
  case Kind::ReachesAddress:
    return "the value reaches this address";
  case Kind::ReachesStore:
    return "the value reaches this store";
  case Kind::Poll:
    return "the loop repeats this read; a limit on the tries, with a fallback, "
           "would mend it";
  case Kind::Launch:
    return "it happens in this launch";
  case Kind::Subject:
    return "it happens here";
  }
  llvm_unreachable("every kind is handled");
}

/// Completes "kernel 'k' ...", for a witness that needs lanes.
static std::string describeLaneNeed(const Witness &witness) {
  static constexpr std::pair<llvm::StringLiteral, llvm::StringLiteral>
      phrases[] = {
          {"uses a shuffle of width {0}", "uses a shuffle whose width is"},
          {"uses a rotation of width {0}", "uses a rotation whose width is"},
          {"uses clusters of size {0}", "uses clusters whose size is"},
          {"reads lane {0}", "reads a lane that is"},
          {"needs full subgroups and has {0} invocations along x", ""}};
  auto [known, unknown] =
      phrases[size_t(witness.kind) - size_t(Witness::Kind::ShuffleWidth)];
  return witness.number ? formatv(known.str().c_str(), *witness.number).str()
                        : unknown.str() + " known only at run time";
}

/// Completes that need, as ", but subgroups on 'apple-m1' may have only 4
/// lanes".
static std::string describeLaneOffer(const Finding &finding,
                                     const Result &result) {
  const Witness &witness = *finding.witness;
  uint32_t sizes = finding.subgroupSizes;
  bool isNarrower = witness.excuse == Witness::Excuse::Narrower;
  bool isTooFew = !isNarrower && witness.kind != Witness::Kind::PartialSubgroup;
  std::string text = witness.number ? ", but " : ", and ";
  text += result.requiredSubgroupSize
              ? "the subgroups that it requires have "
              : formatv("subgroups on '{0}' {1}have ", result.device,
                        sizes == result.subgroupSizes ? "" : "may ")
                    .str();
  text += (isTooFew ? "only " : "") + formatSizes(sizes, "or") +
          (sizes == 1 ? " lane" : " lanes");
  if (isNarrower)
    text += ", so it leaves some invocations out";
  if (witness.parties.empty() && !witness.defaults.empty())
    text += "; this rests on " + describeDefaults(witness) +
            ", which --spec can set";
  return text;
}

/// `laneOffer` ends the message of a witness that needs lanes.
static void addWitness(Finding &finding, StringRef stage, StringRef kernel,
                       StringRef laneOffer) {
  const Witness &witness = *finding.witness;
  if (!witness.needsLanes()) {
    finding.message = describeWitness(witness);
  } else {
    finding.message =
        formatv("{0} '{1}' {2}{3}",
                stage == "compute" ? "kernel" : stage.str() + " shader", kernel,
                describeLaneNeed(witness), laneOffer);
    if (!witness.parties.empty())
      finding.notes.push_back({finding.location, describeWitness(witness)});
  }
  if (const Formula *condition = finding.getFormula())
    finding.notes.push_back(
        {finding.location, "the condition is that " + describe(*condition)});
  for (const Hint &hint : witness.hints)
    finding.notes.push_back(
        {hint.location, describeHint(hint.kind, witness) +
                            (hint.op.empty() ? "" : ": " + hint.op)});
}

void gpu_validation::addWordingForAnyDevice(Finding &finding, StringRef stage,
                                            StringRef kernel) {
  if (finding.witness)
    addWitness(finding, stage, kernel, ", which may not suit the subgroup");
}

void gpu_validation::addWording(Result &result) {
  for (Caveat &caveat : llvm::concat<Caveat>(result.conditions, result.gaps))
    caveat.message =
        caveat.formula ? describe(*caveat.formula) : describe(*caveat.gap);
  std::string kernel = result.kernel.value_or("");
  for (Finding &finding : result.findings) {
    bool needsLanes = finding.witness && finding.witness->needsLanes();
    if (!finding.witness && !finding.caveats.empty())
      finding.message =
          describeCaveats(finding.caveats, "kernel '" + kernel + "'");
    else if (finding.witness)
      addWitness(finding, result.stage, kernel,
                 needsLanes ? describeLaneOffer(finding, result) : "");
    if (needsLanes && finding.similarSizes != 0)
      finding.notes.push_back(
          {finding.location, "it also needs too many lanes at " +
                                 formatSubgroupSizes(finding.similarSizes)});
    if (needsLanes || finding.subgroupSizes == 0)
      continue;
    finding.message = formatv("at {0} of '{1}', {2}",
                              formatSubgroupSizes(finding.subgroupSizes),
                              result.device, finding.message);
    if (finding.similarSizes != 0)
      finding.message +=
          "; the like happens at " + formatSubgroupSizes(finding.similarSizes);
  }
}
