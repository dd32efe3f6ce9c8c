//===- Study.cpp - A trace whose premises hold ----------------------------===//

#include "Study.h"
#include "Engine/Budgets.h"
#include "Engine/Prove/Contents.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::engine;

/// The influence of unwritten values, and of the `reads` of shared memory.
static Influence getInfluenceOfReads(const Survey &survey,
                                     const llvm::BitVector &reads) {
  const Program &program = survey.program;
  return {survey, [&](NodeId id) -> Influence::Set {
            const Node &node = program[id];
            if (node.opcode == Opcode::Undefined)
              return node.datum >= 0;
            if (node.opcode != Opcode::Access || !reads.test(id))
              return 0;
            ObjectId object = program.getAccess(node).object;
            if (program.objects[object].space == Space::Private)
              return !program.objects[object].isZeroed;
            return survey.mayChange(object) ? Influence::getBit(object + 1) : 0;
          }};
}

Study::Study(Survey &survey, const Dispatch &dispatch, Detail detail,
             llvm::BitVector assumingNodes, bool mayLimit)
    : mayAssume(std::move(assumingNodes)), mayLimit(mayLimit) {
  bool dependsOnSubgroupSize = false;
  for (unsigned round = 1;; ++round) {
    premises.reset();
    interpret(survey, trace.emplace(survey, dispatch, detail), mayAssume);
    boundContents(*trace);
    premises.emplace(*trace, mayLimit);
    dependsOnSubgroupSize = trace->dependsOnSubgroupSize |=
        dependsOnSubgroupSize;
    if (premises->failed.empty())
      break;
    assert(round <= budget::wrappingRounds &&
           "a run with no premise cannot fail");
    for (NodeId node : premises->failed)
      mayAssume.reset(node);
    if (round == budget::wrappingRounds)
      mayAssume.reset();
  }
  ownReads = getInfluenceOfReads(survey, trace->repeatedReads);
  sharedReads = getInfluenceOfReads(survey, trace->sharedReads);
}

const ObjectBounds &Study::getBounds(ObjectId object) {
  Property property = getBoundsProperty(trace->program.objects[object].space);
  std::vector<ObjectBounds> &objects =
      bounds[property == Property::BufferBounds];
  if (objects.empty())
    objects = checkBounds(*trace, property);
  return objects[object];
}
