//===- AssessmentCache.cpp - The engine's work, done once -----------------===//

#include "gpu-validation/Checks/AssessmentCache.h"
#include "gpu-validation/Checks/CodeFindings.h"
#include "gpu-validation/Kernel/Archive.h"
#include "gpu-validation/Kernel/Behaviour.h"
#include "mlir/IR/Threading.h"

#include <atomic>
#include <mutex>

using namespace mlir;
using namespace mlir::gpu_validation;

namespace {
/// A value that the first thread to need it computes, while the others wait.
template <typename Value>
class Once {
public:
  const Value &get(function_ref<Value()> compute) {
    std::call_once(flag, [&] {
      value = compute();
      isSet = true;
    });
    return value;
  }
  const Value *getIfSet() const { return isSet ? &value : nullptr; }

private:
  std::once_flag flag;
  std::atomic<bool> isSet = false;
  Value value;
};

/// A program with the rank of each place for that place. The engine only
/// compares places, and takes zero for none.
struct ProgramShape {
  ProgramShape() = default;
  explicit ProgramShape(const program::Program &program);
  uint64_t getRank(uint64_t place) const {
    return llvm::lower_bound(places, place) - places.begin();
  }

  /// In order, from zero.
  std::vector<uint64_t> places = {0};
  Digest digest = {};
};

using AssessmentPointer = std::shared_ptr<const engine::Assessment>;

/// What is kept while a behaviour lives.
struct LiveProgram {
  Once<ProgramShape> shape;
  Once<std::vector<Finding>> misalignedMatrices;
  /// By the bytes of the dispatch.
  std::map<std::string, Once<AssessmentPointer>> assessments;
};

/// The assessments of one shape in one launch, as bytes with ranks for places.
struct ShapeRuns {
  std::map<uint32_t, Once<std::string>> bySize;
  /// A size whose assessment holds for all, or zero.
  std::atomic<uint32_t> anySize = 0;
};
} // namespace

ProgramShape::ProgramShape(const program::Program &program) {
  std::vector<uint64_t> uses;
  auto setAside = [&](uint64_t place) {
    uses.push_back(place);
    return uint64_t(0);
  };
  ArchiveWriter writer(setAside);
  writer(program);
  llvm::append_range(places, uses);
  llvm::sort(places);
  places.erase(llvm::unique(places), places.end());
  for (uint64_t place : uses)
    writer(getRank(place));
  digest = getDigest(writer.bytes);
}

struct AssessmentCache::State {
  /// The value of `key` in a map that `mutex` guards.
  template <typename Map, typename Key>
  auto &lookUp(Map &map, const Key &key) {
    std::scoped_lock lock(mutex);
    return map[key];
  }
  LiveProgram &getProgram(const std::shared_ptr<const Behaviour> &behaviour);
  AssessmentPointer assess(const program::Program &program,
                           const ProgramShape &shape,
                           const engine::Dispatch &dispatch);

  /// It is never held while the engine runs.
  std::mutex mutex;
  std::map<std::weak_ptr<const Behaviour>, LiveProgram, std::owner_less<>>
      programs;
  /// The number of `programs` at which the dead ones are next dropped.
  size_t sweepCount = 0;
  std::map<std::string, ShapeRuns> shapes;
  std::atomic<size_t> runs = 0;
};

LiveProgram &AssessmentCache::State::getProgram(
    const std::shared_ptr<const Behaviour> &behaviour) {
  std::scoped_lock lock(mutex);
  if (programs.size() > sweepCount) {
    for (auto each = programs.begin(); each != programs.end();)
      each = each->first.expired() ? programs.erase(each) : std::next(each);
    sweepCount = 2 * programs.size();
  }
  return programs[behaviour];
}

static std::string mapPlaces(const engine::Assessment &assessment,
                             PlaceMap map) {
  ArchiveWriter writer(map);
  writer(assessment);
  return std::move(writer.bytes);
}

static engine::Assessment readAssessment(StringRef bytes) {
  engine::Assessment assessment;
  ArchiveReader reader(bytes);
  reader(assessment);
  return assessment;
}

AssessmentPointer
AssessmentCache::State::assess(const program::Program &program,
                               const ProgramShape &shape,
                               const engine::Dispatch &dispatch) {
  engine::Dispatch launch = dispatch;
  launch.subgroupSize = 0;
  ShapeRuns &known = lookUp(shapes, toBytes(shape.digest, launch));
  uint32_t anySize = known.anySize;
  std::optional<engine::Assessment> own;
  const std::string &ranked =
      lookUp(known.bySize, anySize != 0 ? anySize : dispatch.subgroupSize)
          .get([&] {
            ++runs;
            own = engine::assess(program, dispatch);
            return mapPlaces(
                *own, [&](uint64_t place) { return shape.getRank(place); });
          });
  if (!own)
    own = readAssessment(mapPlaces(readAssessment(ranked), [&](uint64_t rank) {
      return shape.places[rank];
    }));
  else if (!own->dependsOnSubgroupSize)
    known.anySize = dispatch.subgroupSize;
  return std::make_shared<const engine::Assessment>(std::move(*own));
}

AssessmentCache::AssessmentCache(Operation *)
    : state(std::make_unique<State>()) {}
AssessmentCache::AssessmentCache(AssessmentCache &&) noexcept = default;
AssessmentCache::~AssessmentCache() = default;

size_t AssessmentCache::countRuns() const { return state->runs; }

std::vector<Finding> AssessmentCache::getMisalignedMatrices(
    const std::shared_ptr<const Behaviour> &behaviour) {
  return state->getProgram(behaviour).misalignedMatrices.get(
      [&] { return findMisalignedMatrices(*behaviour); });
}

AssessmentPointer
AssessmentCache::get(const std::shared_ptr<const Behaviour> &behaviour,
                     const engine::Dispatch &dispatch) {
  const program::Program &program = behaviour->program;
  LiveProgram &live = state->getProgram(behaviour);
  return state->lookUp(live.assessments, toBytes(dispatch)).get([&] {
    return state->assess(program,
                         live.shape.get([&] { return ProgramShape(program); }),
                         dispatch);
  });
}

void AssessmentCache::prepare(const std::shared_ptr<const Behaviour> &behaviour,
                              engine::Dispatch dispatch, uint32_t sizes,
                              MLIRContext *context) {
  LiveProgram &live = state->getProgram(behaviour);
  std::vector<engine::Dispatch> missing;
  for (; sizes != 0; sizes &= sizes - 1) {
    dispatch.subgroupSize = getSmallestSize(sizes);
    if (!state->lookUp(live.assessments, toBytes(dispatch)).getIfSet())
      missing.push_back(dispatch);
  }
  parallelForEach(context, missing,
                  [&](const engine::Dispatch &each) { get(behaviour, each); });
}
