//===- Demands.h - What the dispatch in an example must keep --------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_REFUTE_DEMANDS_H
#define GPU_VALIDATION_LIB_ENGINE_REFUTE_DEMANDS_H

#include "Engine/Prove/Formulas.h"
#include "HostValues.h"

namespace mlir::gpu_validation::engine {

/// `conditions`, with what they take for granted of any real dispatch.
std::vector<Formula> getDemands(std::vector<Formula> conditions,
                                const Program &program, const HostTerms &terms);

/// `claims`, and that each resource is one that any device can bind.
std::vector<Formula> addModestSizes(std::vector<Formula> claims,
                                    const Program &program,
                                    const HostTerms &terms);

/// `values`, with each size cut to one that any device can bind.
HostValues cutToModestSizes(HostValues values, const Program &program,
                            const HostTerms &terms);

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_REFUTE_DEMANDS_H
