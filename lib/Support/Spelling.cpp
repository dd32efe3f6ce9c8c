//===- Spelling.cpp - Mending misspelled names ----------------------------===//

#include "gpu-validation/Support/Spelling.h"

using namespace llvm;
using namespace mlir;
using namespace mlir::gpu_validation;

StringRef gpu_validation::findNearestName(StringRef name,
                                          ArrayRef<StringRef> candidates) {
  // No name is this long, and edit distance takes time for each character.
  name = name.take_front(256);
  StringRef nearest;
  // A candidate that holds the whole name ("rtx5090") beats a mere likeness.
  std::pair<bool, unsigned> best = {true, ~0u};
  for (StringRef candidate : candidates) {
    std::pair score = {name.size() < 2 || !candidate.contains_insensitive(name),
                       name.edit_distance_insensitive(candidate)};
    if (score < best) {
      best = score;
      nearest = candidate;
    }
  }
  return nearest;
}
