//===- Contents.h - The numbers that shared memory can hold ---------------===//
//
// A read of workgroup memory finds what some write has stored, so the largest
// such number bounds it. That follows an index through a list, and a counter's
// ticket from the one invocation that draws it to the whole workgroup.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_PROVE_CONTENTS_H
#define GPU_VALIDATION_LIB_ENGINE_PROVE_CONTENTS_H

#include "Engine/Run/Trace.h"

namespace mlir::gpu_validation::engine {

/// Bounds the tickets of counters and the indices that are read from workgroup
/// memory, and fills `Trace::tickets`. All of that holds only while those
/// objects are in bounds, free of races, and written before they are used.
void boundContents(Trace &trace);

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_PROVE_CONTENTS_H
