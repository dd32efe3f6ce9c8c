//===- Testimony.h - The parts of a witness -------------------------------===//

#ifndef GPU_VALIDATION_LIB_ENGINE_REFUTE_TESTIMONY_H
#define GPU_VALIDATION_LIB_ENGINE_REFUTE_TESTIMONY_H

#include "Engine/Prove/Formulas.h"
#include "Scenario.h"

namespace mlir::gpu_validation::engine {

/// The invocation with the local index `lane`, at `node`. If that is an access,
/// it reads or writes.
Party makeParty(const Program &program, const Dispatch &dispatch, NodeId node,
                unsigned lane, std::array<int64_t, 3> workgroup,
                Party::Action action = Party::Action::Run);
Party makeParty(Scenario &scenario, NodeId node, unsigned lane,
                Party::Action action = Party::Action::Run);

NamedObject getVariable(const program::Object &object);
/// It has the name that `access` goes through, where a buffer has several.
NamedObject getVariable(const Program &program, const Access &access);

/// Names the variable and the element of `access`. Of an access to several
/// elements, it names the element that lies `bytesIn` from the first.
void setElement(Witness &witness, Scenario &scenario, const Event &access,
                unsigned lane, int64_t bytesIn = 0);
/// Lists the host values that `scenario` has read, and its group counts.
void setValues(Witness &witness, Scenario &scenario, const HostTerms &terms);

} // namespace mlir::gpu_validation::engine

#endif // GPU_VALIDATION_LIB_ENGINE_REFUTE_TESTIMONY_H
