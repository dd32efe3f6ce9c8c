//===- Caveats.cpp - Conditions and gaps in English -----------------------===//

#include "Phrases.h"
#include "gpu-validation/Report/Wording.h"
#include "gpu-validation/Support/Prose.h"
#include "gpu-validation/Support/SubgroupSizes.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir::gpu_validation;
using namespace mlir;
using llvm::formatv;
using llvm::StringRef;
using program::Space;
using program::Unread;

std::string gpu_validation::describe(const NamedObject &variable) {
  if (!variable.name.empty())
    return "'" + variable.name + "'";
  if (variable.binding)
    return formatv("the {0} at binding {1}:{2}",
                   variable.space == Space::Image ? "image" : "buffer",
                   variable.binding->first, variable.binding->second);
  return variable.space == Space::Private     ? "a private variable"
         : variable.space == Space::Workgroup ? "a workgroup variable"
         : variable.space == Space::Image     ? "an image"
                                              : "a buffer";
}

std::string gpu_validation::describe(const Unread &code) {
  std::string subject = "'" + code.subject + "'";
  switch (code.cause) {
  case Unread::Cause::UnknownOperation:
    return "what " + subject + " does is not known";
  case Unread::Cause::InlineAssembly:
    return "the assembly in " + subject + " is not read";
  case Unread::Cause::MissingBody:
    return code.subject.empty() ? "a function that it calls has no body"
                                : "function " + subject + " has no body";
  case Unread::Cause::NotUnderstood:
    return "the body of " + subject + " is not understood: " + code.complaint;
  case Unread::Cause::TooManyCalls:
    return "the calls that lead to " + subject +
           " are too many or too deep to follow";
  case Unread::Cause::Malformed:
    return "its code is malformed";
  case Unread::Cause::Unstructured:
    return "the control flow is not structured";
  case Unread::Cause::TooDeep:
    return "the control flow is nested too deeply to follow";
  case Unread::Cause::TooLarge:
    return "the file has too much code to follow";
  case Unread::Cause::TooManyVariables:
    return "too many variables change in nested control flow";
  case Unread::Cause::Image:
    return "an image is chosen at run time, or one of its samples is written";
  case Unread::Cause::DeviceAddress:
    return "a device address is not one of the host's values plus an offset";
  case Unread::Cause::TensorLayout:
    return code.subject.empty()
               ? "a cooperative matrix is accessed through a tensor layout"
               : "only the host knows the memory behind a " + code.subject;
  case Unread::Cause::ChosenPointer:
    return "a pointer is chosen at run time";
  case Unread::Cause::ChosenMemRef:
    return "a memref is chosen at run time, or by an op that is not known";
  case Unread::Cause::MatrixElements:
    return "the elements of a cooperative matrix cannot be followed";
  case Unread::Cause::UnknownSize:
    return "the size of " + subject + " is not known";
  }
  llvm_unreachable("unknown cause");
}

/// Completes a sentence whose subject is an index or an address.
static StringRef describeObstacle(Gap::Obstacle obstacle) {
  switch (obstacle) {
  case Gap::Obstacle::Atomic:
    return "comes from an atomic operation";
  case Gap::Obstacle::Data:
    return "comes from data";
  case Gap::Obstacle::OtherLanes:
    return "comes from other lanes";
  case Gap::Obstacle::WorkgroupSize:
    return "depends on a workgroup size that is not known";
  case Gap::Obstacle::Host:
    return "depends on values from the host; state them with --assume, "
           "--buffer-size or --groups";
  default:
    return "is computed in a way that cannot be followed";
  }
}

static std::string describeOverlap(const Gap &gap, StringRef variable) {
  std::string reason = "the address " + describeObstacle(gap.obstacle).str();
  if (gap.obstacle == Gap::Obstacle::AtomicOrder)
    reason = "their order rests on atomic operations";
  else if (gap.obstacle == Gap::Obstacle::Timing)
    reason = "no wait, fence or barrier is known to order them";
  else if (gap.obstacle == Gap::Obstacle::ElectedByData)
    reason = "data decides who makes the access";
  return formatv("two {0} may use the same element of {1}, as {2}",
                 gap.reason == Gap::Reason::Overlap ? "invocations"
                                                    : "workgroups",
                 variable, reason);
}

/// Completes "the proof needs ...".
static std::string describePremise(Property premise, StringRef variable) {
  switch (premise) {
  case Property::Barriers:
    return "each barrier to be reached by the whole workgroup";
  case Property::WorkgroupRaces:
  case Property::BufferRaces:
    return (variable + " to be free of races").str();
  case Property::LocalBounds:
  case Property::BufferBounds:
    return ("each access to " + variable + " to be in bounds").str();
  case Property::Initialization:
    return "its variables to be written before they are used";
  }
  llvm_unreachable("every property is handled");
}

std::string gpu_validation::describe(const Gap &gap) {
  using Reason = Gap::Reason;
  std::string variable = gap.variable ? describe(*gap.variable) : "its memory";
  switch (gap.reason) {
  case Reason::Index:
    return formatv("an index into {0} {1}", variable,
                   describeObstacle(gap.obstacle));
  case Reason::Overlap:
  case Reason::OverlapOfGroups:
    return describeOverlap(gap, variable);
  case Reason::Size:
    return "the size of " + variable + " is not known";
  case Reason::Alignment:
    return "it is not known whether each address in " + variable +
           " has the alignment that its access claims";
  case Reason::Unwritten:
    return "it is not known whether all that is used of " + variable +
           " was written first";
  case Reason::UnknownPhases:
    return "it is not known whether each phase of this barrier ends as it "
           "should";
  case Reason::UnorderedPhases:
    return "nothing keeps this use of a barrier from falling in another phase";
  case Reason::IdleLane:
    return "a shuffle may read a lane that is missing or not active";
  case Reason::PartialCooperation:
    return "it is not known whether all the lanes of a cooperative operation "
           "reach it";
  case Reason::Premise:
    return "the proof needs " + describePremise(gap.premise, variable) +
           ", which is not proved";
  case Reason::NoFairCondition:
    return "no dispatch of ordinary size keeps the conditions that were found";
  case Reason::PlaceholderSize:
    return "the workgroup size is only a default; give the host's value with "
           "--spec";
  case Reason::NotFollowed:
    return gap.code ? describe(*gap.code) : "part of it is not followed";
  case Reason::OpenWarning:
    return "the fault in its warning was neither confirmed nor ruled out";
  case Reason::FaultAtSomeSizes:
    return "it has a fault at " + formatSubgroupSizes(gap.number);
  case Reason::ShortBuffer:
    return formatv("the type of {0} has {1} bytes, but its buffer is stated to "
                   "have only {2}",
                   variable, gap.number, gap.limit);
  case Reason::WideIndex:
    return "an 'index' needs more than 32 bits, and is followed only that far";
  case Reason::RuledOutFault:
    return "it has a fault for some values, and what is known of the host "
           "rules out only those that were tried";
  case Reason::BrokenCondition:
    return "the host does not keep a condition that the proof needs";
  case Reason::TooLarge:
    return "the kernel is too large to be followed";
  case Reason::TooManyPairs:
    return "the kernel has too many accesses to compare";
  case Reason::TooManyAccesses:
    return "the kernel has too many accesses to check";
  case Reason::TooManyConditions:
    return "the proof would need too many conditions";
  case Reason::TooManyLaunches:
    return formatv("it has more than {0} different launches, and only the "
                   "first {0} were checked",
                   gap.limit);
  case Reason::StoredImport:
    return "a stored import holds no code; check the shader itself";
  case Reason::Unreadable:
    return "its code could not be read";
  case Reason::InvalidWorkgroup:
    return "its workgroup size is not valid";
  case Reason::HugeWorkgroup:
    return formatv("its workgroup has more than {0} invocations", gap.limit);
  }
  llvm_unreachable("every reason is handled");
}

/// Completes "kernel 'k' ...".
static StringRef describeProperty(Property property) {
  switch (property) {
  case Property::Barriers:
    return "reaches each barrier with its whole workgroup";
  case Property::WorkgroupRaces:
    return "has no race in workgroup memory";
  case Property::BufferRaces:
    return "has no race in its buffers";
  case Property::LocalBounds:
    return "stays within its workgroup and private memory";
  case Property::BufferBounds:
    return "stays within its buffers";
  case Property::Initialization:
    return "uses no memory before it is written";
  }
  llvm_unreachable("every property is handled");
}

std::string gpu_validation::describeCaveats(llvm::ArrayRef<Caveat> caveats,
                                            StringRef subject) {
  std::vector<std::string> phrases;
  for (Property property : allProperties)
    if (llvm::any_of(caveats, [&](const Caveat &caveat) {
          return caveat.property == property;
        }))
      phrases.push_back(describeProperty(property).str());
  bool isOfAll = phrases.size() == allProperties.size();
  const Caveat &first = caveats.front();
  if (first.formula)
    return formatv("{0} {1} as long as {2}", subject,
                   isOfAll ? "is correct" : formatList(phrases),
                   describe(*first.formula));
  if (isOfAll)
    return formatv("cannot prove anything about {0}, because {1}", subject,
                   describe(*first.gap));
  return formatv("cannot prove that {0} {1}, because {2}", subject,
                 formatList(phrases), describe(*first.gap));
}
