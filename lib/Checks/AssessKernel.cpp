//===- AssessKernel.cpp - Running the engine on a kernel ------------------===//

#include "Host.h"
#include "Judge.h"
#include "gpu-validation/Checks/AssessmentCache.h"
#include "gpu-validation/Device/Chips.h"
#include "gpu-validation/Kernel/Behaviour.h"

using namespace mlir;
using namespace mlir::gpu_validation;

/// No device allows a larger workgroup.
static constexpr int64_t maxAssessedInvocations = 2048;
/// A finding shows no more of the calls that lead to it than this.
static constexpr size_t maxCallsShown = 30;

bool gpu_validation::isStoredImport(const Kernel &kernel) {
  return !kernel.behaviour && (kernel.form == Kernel::Form::SPIRVBinary ||
                               kernel.form == Kernel::Form::WGSL);
}

static bool needsEngine(const CheckOptions &options) {
  static constexpr Family families[] = {
#define HAZARD(name, id, family, summary) Family::family,
#include "gpu-validation/Support/Rules.def"
  };
  return options.findHazards &&
         (!options.family || llvm::is_contained(families, *options.family));
}

std::optional<Gap> gpu_validation::findSizeObstacle(const Kernel &kernel) {
  for (const Extent &size : getWorkgroupSizes(kernel)) {
    std::optional<std::array<int64_t, 3>> values = getValues(size);
    if (values && *llvm::min_element(*values) < 1)
      return Gap{Gap::Reason::InvalidWorkgroup};
    if (values &&
        (size[0] * size[1] * size[2]).getMin() > maxAssessedInvocations) {
      Gap gap = {Gap::Reason::HugeWorkgroup};
      gap.limit = maxAssessedInvocations;
      return gap;
    }
  }
  return std::nullopt;
}

/// Why the engine cannot run on `kernel`, if it cannot.
static std::optional<Gap> findObstacle(const Kernel &kernel) {
  if (!kernel.behaviour)
    return Gap{isStoredImport(kernel) ? Gap::Reason::StoredImport
                                      : Gap::Reason::Unreadable};
  return findSizeObstacle(kernel);
}

/// Leaves `properties` unproved in every launch.
static void addGap(CodeFindings &found, const Kernel &kernel, uint32_t sizes,
                   ArrayRef<Property> properties, const Gap &gap) {
  SizedProofs &proofs =
      found.proofs.emplace_back(SizedProofs{sizes, maxDispatches, {}});
  for (Property property : properties) {
    proofs.proofs.weaken(property, Proof::Unproved);
    proofs.gaps.push_back(
        {property, {}, getSourceLocation(kernel.location), {}, gap});
  }
}

/// The engine takes a buffer of a fixed size to be as large as its type.
static void addShortBuffers(CodeFindings &found, const Kernel &kernel,
                            uint32_t sizes, const Assumptions &assumptions) {
  const program::Program &program = kernel.behaviour->program;
  for (const program::Object &object : program.objects) {
    const Assumption *stated = findStatedSize(object, kernel, assumptions);
    const program::Node &size = program[object.bytes];
    if (!stated || size.opcode != program::Opcode::Constant ||
        stated->low >= size.datum)
      continue;
    Witness witness = {Witness::Kind::ShortBuffer};
    witness.variable = {object.name, object.space, object.binding};
    witness.number = size.datum;
    witness.limit = stated->low;
    addGap(found, kernel, sizes, Property::BufferBounds,
           {Gap::Reason::ShortBuffer,
            witness.variable,
            {},
            size.datum,
            stated->low});
    found.findings.push_back(makeFinding(
        Rule::OutOfBounds, kernel.behaviour->locate(object.origin.place), "",
        Certainty::Possible));
    found.findings.back().witness =
        std::make_shared<const Witness>(std::move(witness));
  }
}

/// Adds the text of each op that shares its location with another of the
/// finding's ops. Tiling gives all that it makes the location of one op.
static void tellOpsApart(const Finding &finding, Witness &witness,
                         const Behaviour &behaviour) {
  SmallVector<Operation *> ops = {behaviour.getOp(finding.origin)};
  for (const Hint &hint : witness.hints)
    ops.push_back(behaviour.getOp(hint.origin));
  std::vector<std::string> texts = printCoincidentOps(ops);
  for (auto [hint, text] : llvm::zip(witness.hints, llvm::drop_begin(texts)))
    hint.op = std::move(text);
  if (!texts.front().empty())
    witness.hints.insert(witness.hints.begin(),
                         {Hint::Kind::Subject, finding.origin, finding.location,
                          std::move(texts.front())});
}

/// Gives `finding` its locations. `launch` is null unless it is to be named.
static Finding locate(Finding finding, const Kernel &kernel,
                      LocationAttr launch,
                      std::optional<uint32_t> subgroupSize) {
  const Behaviour &behaviour = *kernel.behaviour;
  auto getLocation = [&](program::Origin origin) {
    return getSourceLocation(behaviour.locate(origin.place));
  };
  finding.location = getLocation(finding.origin);
  program::Origin origin = finding.origin;
  for (size_t shown = 0; origin.call != 0 && shown != maxCallsShown; ++shown) {
    origin = behaviour.program.calls[origin.call - 1].origin;
    addCalls(finding, behaviour.locate(origin.place));
  }

  Witness witness = *finding.witness;
  witness.subgroupSize = subgroupSize;
  for (Party &party : witness.parties)
    party.location = getLocation(party.origin);
  for (Hint &hint : witness.hints)
    hint.location = getLocation(hint.origin);
  tellOpsApart(finding, witness, behaviour);
  if (launch)
    witness.hints.push_back(
        {Hint::Kind::Launch, {}, getSourceLocation(launch)});
  // No witness can be found for a barrier behind a value of unknown meaning.
  if (const std::optional<Clue> &value = kernel.needs.unexplainedValue;
      value && finding.rule == Rule::DivergentBarrier &&
      finding.getCertainty() == Certainty::Tolerated) {
    finding.setCertainty(Certainty::Possible);
    addNote(finding, value->location, value->message);
  }
  finding.witness = std::make_shared<const Witness>(std::move(witness));
  return finding;
}

static std::vector<Caveat> locate(std::vector<Caveat> caveats,
                                  const Kernel &kernel) {
  for (Caveat &caveat : caveats) {
    caveat.location =
        getSourceLocation(kernel.behaviour->locate(caveat.origin.place));
    if (caveat.location.file.empty())
      caveat.location = getSourceLocation(kernel.location);
  }
  return caveats;
}

/// What `assessment` says of a chip, whose `index` has 64 bits.
static std::shared_ptr<const engine::Assessment>
widenIndex(std::shared_ptr<const engine::Assessment> assessment) {
  auto overflow =
      llvm::find_if(assessment->findings, [](const Finding &finding) {
        return finding.witness->restsOnIndexWidth;
      });
  if (overflow == assessment->findings.end())
    return assessment;
  auto wide = std::make_shared<engine::Assessment>(*assessment);
  wide->proofs = {};
  for (Property property : allProperties) {
    if (property != Property::BufferBounds &&
        property != Property::BufferRaces && property != overflow->property) {
      wide->proofs.weaken(property, assessment->proofs[property]);
      continue;
    }
    auto isOfProperty = [&](const auto &each) {
      return each.property == property;
    };
    llvm::erase_if(wide->findings, isOfProperty);
    llvm::erase_if(wide->conditions, isOfProperty);
    llvm::erase_if(wide->gaps, isOfProperty);
    wide->proofs.weaken(property, Proof::Unproved);
    wide->gaps.push_back(
        {property, {}, {}, {}, Gap{Gap::Reason::WideIndex}, overflow->origin});
  }
  return wide;
}

/// At each place and size, keeps the first launch with the surest finding.
static void keepSurestLaunch(std::vector<Finding> &findings) {
  std::map<std::pair<uint64_t, Rule>, uint32_t> taken;
  for (Certainty certainty : {Certainty::Certain, Certainty::Possible,
                              Certainty::Tolerated, Certainty::Noteworthy}) {
    for (Finding &finding : findings) {
      if (finding.getCertainty() != certainty)
        continue;
      uint32_t &sizes = taken[{finding.origin.place, finding.rule}];
      finding.subgroupSizes &= ~sizes;
      sizes |= finding.subgroupSizes;
    }
  }
  llvm::erase_if(findings, [](const Finding &finding) {
    return finding.subgroupSizes == 0;
  });
  // The finding at the smallest size stands for the others.
  auto getOrder = [](const Finding &finding) {
    return std::tuple(finding.origin.place, finding.rule,
                      getSmallestSize(finding.subgroupSizes));
  };
  llvm::sort(findings, [&](const Finding &left, const Finding &right) {
    return getOrder(left) < getOrder(right);
  });
}

/// A compiler unrolls loops, and turns the store of a struct into a store for
/// each member. This keeps only the surest race between any two places in a
/// shader's source, and the surest overrun of each end of an array at one
/// place.
static void mergeCopies(std::vector<Finding> &findings,
                        const Behaviour &behaviour) {
  auto getKey = [](const Finding &finding) {
    auto getPlace = [](const Party &party) {
      return std::tie(party.location.file, party.location.line,
                      party.location.column);
    };
    const Witness &witness = *finding.witness;
    bool isRace = witness.kind == Witness::Kind::Race;
    return std::tuple(
        witness.kind, getPlace(witness.parties.front()),
        getPlace(witness.parties.back()), StringRef(witness.variable->name),
        finding.subgroupSizes, !isRace && witness.number < 0,
        !isRace && witness.parties.front().action == Party::Action::Read);
  };
  // Of two harmless races, one whose value is used says more.
  auto getRank = [](const Finding &finding) {
    return std::pair(finding.getCertainty(),
                     finding.witness->excuse == Witness::Excuse::UnusedValue);
  };
  std::map<decltype(getKey(findings.front())), Finding *> surest;
  for (Finding &finding : findings) {
    if (!llvm::is_contained({Witness::Kind::Race, Witness::Kind::OutOfBounds},
                            finding.witness->kind) ||
        finding.location.line == 0 || behaviour.getOp(finding.origin))
      continue;
    auto [entry, isNew] = surest.try_emplace(getKey(finding), &finding);
    if (isNew)
      continue;
    Finding *dropped = &finding;
    if (getRank(finding) < getRank(*entry->second))
      std::swap(dropped, entry->second);
    dropped->subgroupSizes = 0;
  }
  llvm::erase_if(findings, [](const Finding &finding) {
    return finding.subgroupSizes == 0;
  });
}

/// Whether the case of `finding` needs a larger buffer or grid than `device`
/// allows.
static bool passesLimits(const Finding &finding,
                         const engine::Assessment &assessment,
                         const Kernel &kernel, const Device &device) {
  auto isTooLarge = [&](const auto &value) {
    std::optional<uint64_t> largest = getLargest(value.first, device);
    return largest && value.second > int64_t(*largest);
  };
  // A race in a buffer is judged at the values of its witness. Other faults may
  // also arise at smaller values, so they are judged at the smallest problem.
  auto cannotBeKept = [&](const Caveat &condition) {
    return finding.property == Property::BufferRaces
               ? needsTooManyBytes(*condition.formula, kernel, device,
                                   *finding.witness)
               : needsTooManyBytes(*condition.formula, kernel, device);
  };
  return llvm::any_of(finding.witness->values, isTooLarge) ||
         (finding.property && finding.property != Property::BufferBounds &&
          llvm::any_of(assessment.conditions, cannotBeKept));
}

/// What `assessment` says of `device`, on which a case that passes a limit is
/// no error.
static std::shared_ptr<const engine::Assessment>
holdToLimits(std::shared_ptr<const engine::Assessment> assessment,
             const Kernel &kernel, const Device &device) {
  auto isImpossible = [&](const Finding &finding) {
    return finding.getCertainty() == Certainty::Certain &&
           passesLimits(finding, *assessment, kernel, device);
  };
  if (llvm::none_of(assessment->findings, isImpossible))
    return assessment;
  auto held = std::make_shared<engine::Assessment>(*assessment);
  for (Finding &finding : llvm::make_filter_range(held->findings, isImpossible))
    markUndecided(finding);
  for (Property property : allProperties)
    if (llvm::none_of(held->findings, [&](const Finding &finding) {
          return finding.property == property &&
                 finding.getCertainty() != Certainty::Possible;
        }))
      held->proofs.doubt(property);
  return held;
}

static bool isWorthReporting(const Finding &finding, const Kernel &kernel) {
  // WGSL defines a division by zero, so a default needs no remark there.
  if (finding.rule == Rule::SpecializationDefault)
    return kernel.form != Kernel::Form::WGSL;
  // Only a compute kernel has properties that such code could break.
  return finding.rule != Rule::UnreadCode || kernel.stage == Stage::Compute;
}

CodeFindings gpu_validation::assessKernel(const Kernel &kernel, uint32_t sizes,
                                          const Device *device,
                                          const CheckOptions &options) {
  CodeFindings found;
  if (!needsEngine(options))
    return found;
  if (std::optional<Gap> obstacle = findObstacle(kernel)) {
    addGap(found, kernel, sizes, allProperties, *obstacle);
    return found;
  }
  std::vector<LocatedDispatch> dispatches =
      getDispatches(kernel, device, options.assumptions);
  if (dispatches.size() > maxDispatches) {
    dispatches.pop_back();
    Gap gap = {Gap::Reason::TooManyLaunches};
    gap.limit = maxDispatches;
    addGap(found, kernel, sizes, allProperties, gap);
  }

  AssessmentCache own;
  AssessmentCache &cache = options.assessments ? *options.assessments : own;
  for (auto [launch, located] : llvm::enumerate(dispatches)) {
    bool isNamed = dispatches.size() > 1 && !isa<UnknownLoc>(located.location);
    std::unique_ptr<Host> host =
        Host::create(kernel, located, device, options.assumptions, cache);
    for (uint32_t left = sizes; left != 0;) {
      uint32_t size = located.dispatch.subgroupSize = getSmallestSize(left);
      auto assessment = host ? host->assess(size)
                             : cache.get(kernel.behaviour, located.dispatch);
      if (!host && left == sizes && assessment->dependsOnSubgroupSize)
        cache.prepare(kernel.behaviour, located.dispatch, left & ~size,
                      kernel.location.getContext());
      if (device && isChip(*device))
        assessment = widenIndex(assessment);
      if (device)
        assessment = holdToLimits(assessment, kernel, *device);
      uint32_t covered = assessment->dependsOnSubgroupSize ? size : left;
      left &= ~covered;

      for (const Finding &finding : assessment->findings) {
        if (!isWorthReporting(finding, kernel))
          continue;
        found.findings.push_back(
            locate(finding, kernel,
                   isNamed ? LocationAttr(located.location) : LocationAttr(),
                   assessment->dependsOnSubgroupSize ? std::optional(size)
                                                     : std::nullopt));
        found.findings.back().subgroupSizes = covered;
      }
      found.proofs.push_back({covered, unsigned(launch), assessment->proofs,
                              locate(assessment->conditions, kernel),
                              locate(assessment->gaps, kernel)});
      if (device)
        applyDeviceLimits(found.proofs.back(), kernel, *device);
    }
  }
  keepSurestLaunch(found.findings);
  mergeCopies(found.findings, *kernel.behaviour);
  addShortBuffers(found, kernel, sizes, options.assumptions);
  return found;
}

void gpu_validation::printTraces(const Kernel &kernel, const Device &device,
                                 const CheckOptions &options,
                                 raw_ostream &out) {
  if (findObstacle(kernel))
    return;
  for (LocatedDispatch &located :
       getDispatches(kernel, &device, options.assumptions)) {
    located.dispatch.subgroupSize = getAskedSubgroupSize(kernel).value_or(
        llvm::bit_floor(getUnaskedSubgroupSizes(kernel, device)));
    out << "trace at subgroup size " << located.dispatch.subgroupSize << "\n";
    engine::printTrace(kernel.behaviour->program, located.dispatch, out);
  }
}
