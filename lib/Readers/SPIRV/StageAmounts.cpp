//===- StageAmounts.cpp - What an entry point uses of its stage -----------===//

#include "Facts.h"
#include "Readers/Common/TexelOffsets.h"
#include "gpu-validation/Vulkan/Interfaces.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::spirv_reader;
using spv::Decoration;
using spv::StorageClass;

//===----------------------------------------------------------------------===//
// Locations
//===----------------------------------------------------------------------===//

StageAmounts::StageAmounts(const Module &module) : module(module) {
  if (llvm::any_of(module.binary.getGlobals(), [](const Instruction &global) {
        return (global.opcode == Opcode::OpDecorate &&
                global.get<Decoration>(1) == Decoration::Location) ||
               (global.opcode == Opcode::OpMemberDecorate &&
                global.get<Decoration>(2) == Decoration::Location);
      }))
    measureTypes();
}

Quantity StageAmounts::getLocations(Id type) const {
  return locations.lookup(type);
}

/// Measures each type from those before it, so that nothing recurses.
void StageAmounts::measureTypes() {
  const Binary &binary = module.binary;
  for (const Instruction &type : binary.getGlobals()) {
    Quantity count = 1;
    if (type.opcode == Opcode::OpTypeVector) {
      count = vulkan::countLocations(binary.get(type[0])[0], type[1]);
    } else if (type.opcode == Opcode::OpTypeMatrix) {
      count = getLocations(type[0]) * Quantity(type[1]);
    } else if (type.isArrayType()) {
      count = getLocations(type[0]) * module.constants.getNumber(type[1]);
    } else if (type.opcode == Opcode::OpTypeStruct) {
      count = 0;
      std::optional<Quantity> next;
      for (auto [index, member] : llvm::enumerate(type.operands)) {
        count = count + getLocations(member);
        if (auto first =
                binary.getDecoration(type.result, Decoration::Location, index))
          next = Quantity(*first);
        if (!next)
          continue;
        next = *next + getLocations(member);
        Quantity &end = blockEnds.try_emplace(type.result, 0).first->second;
        end = Quantity::larger(end, *next);
      }
    }
    if (type.result && !type.type)
      locations[type.result] = count;
  }
}

/// One more than the highest location of `variable`, or zero if it has none.
Quantity StageAmounts::findEnd(const Instruction &variable, Stage stage) const {
  const Binary &binary = module.binary;
  Id type = binary.getPointee(variable);
  Id block = module.types.get(type).element;
  if (auto found = blockEnds.find(block); found != blockEnds.end())
    return found->second;
  std::optional<uint32_t> first =
      binary.getDecoration(variable.result, Decoration::Location);
  if (!first)
    return 0;

  bool isInput = variable.get<StorageClass>(0) == StorageClass::Input;
  bool isPatch = binary.getDecoration(variable.result, Decoration::Patch) ||
                 binary.getDecoration(block, Decoration::Patch, 0);
  bool isArrayed =
      (vulkan::hasArrayedInterface(stage, isInput) && !isPatch) ||
      binary.getDecoration(variable.result, Decoration::PerVertexKHR) ||
      binary.getDecoration(block, Decoration::PerVertexKHR, 0);
  if (isArrayed && binary.get(type).isArrayType())
    type = binary.get(type)[0];
  return Quantity(*first) + getLocations(type);
}

void StageAmounts::addLocations(const EntryPoint &entry, StorageClass storage,
                                Kernel &kernel) const {
  Quantity end = 0;
  const Instruction *last = nullptr;
  for (const Instruction *variable : entry.interface) {
    if (variable->get<StorageClass>(0) != storage)
      continue;
    Quantity own = findEnd(*variable, entry.stage);
    if (own.getMax() > end.getMax())
      last = variable;
    end = Quantity::larger(end, own);
  }
  if (last)
    kernel.needs.amounts.push_back({storage == StorageClass::Input
                                        ? StageAmount::Kind::InputLocations
                                        : StageAmount::Kind::OutputLocations,
                                    end, module.locate(*last)});
}

//===----------------------------------------------------------------------===//
// Mesh shading
//===----------------------------------------------------------------------===//

static void addMeshAmounts(const Module &module, const EntryPoint &entry,
                           Kernel &kernel) {
  const Binary &binary = module.binary;
  for (const Instruction *mode :
       binary.getModes(entry.function->getHeader().result)) {
    auto kind = mode->get<spv::ExecutionMode>(1);
    if (kind == spv::ExecutionMode::OutputVertices)
      kernel.needs.amounts.push_back({StageAmount::Kind::MeshVertices,
                                      (*mode)[2],
                                      module.locateOr(*mode, entry.location)});
    else if (kind == spv::ExecutionMode::OutputPrimitivesEXT)
      kernel.needs.amounts.push_back({StageAmount::Kind::MeshPrimitives,
                                      (*mode)[2],
                                      module.locateOr(*mode, entry.location)});
  }
  for (const Instruction *variable : entry.interface)
    if (variable->get<StorageClass>(0) == StorageClass::TaskPayloadWorkgroupEXT)
      kernel.needs.amounts.push_back(
          {StageAmount::Kind::PayloadBytes,
           module.types.get(binary.getPointee(*variable)).layout.packedBytes,
           module.locate(*variable)});
}

//===----------------------------------------------------------------------===//
// Texel offsets
//===----------------------------------------------------------------------===//

static bool isGather(const Instruction &access) {
  return access.isAnyOf(Opcode::OpImageGather, Opcode::OpImageDrefGather,
                        Opcode::OpImageSparseGather,
                        Opcode::OpImageSparseDrefGather);
}

/// The position of the mask of image operands in an instruction that samples,
/// fetches or gathers. Zero for any other.
static size_t findImageOperands(const Instruction &access) {
  switch (access.opcode) {
  case Opcode::OpImageFetch:
  case Opcode::OpImageSampleImplicitLod:
  case Opcode::OpImageSampleExplicitLod:
  case Opcode::OpImageSampleProjImplicitLod:
  case Opcode::OpImageSampleProjExplicitLod:
  case Opcode::OpImageSparseFetch:
  case Opcode::OpImageSparseSampleImplicitLod:
  case Opcode::OpImageSparseSampleExplicitLod:
    return 2;
  case Opcode::OpImageSampleDrefImplicitLod:
  case Opcode::OpImageSampleDrefExplicitLod:
  case Opcode::OpImageSampleProjDrefImplicitLod:
  case Opcode::OpImageSampleProjDrefExplicitLod:
  case Opcode::OpImageSparseSampleDrefImplicitLod:
  case Opcode::OpImageSparseSampleDrefExplicitLod:
    return 3;
  default:
    return isGather(access) ? 3 : 0;
  }
}

/// Notes the components of `offset`, which is a vector or, for a gather, an
/// array of four. One that is not constant is the shader's to keep in range.
static void noteOffset(const Module &module, const Instruction &access,
                       Id offset, TexelOffsets &offsets) {
  const Binary &binary = module.binary;
  ArrayRef<Id> vectors(offset);
  if (binary.getTypeOf(offset).isArrayType() && binary.isGlobal(offset))
    vectors = binary.get(offset).operands.take_front(4);
  for (Id vector : vectors)
    for (const Scalar &component : module.constants.getComponents(vector))
      if (component.bits.isKnown())
        offsets.note(isGather(access),
                     {component.bits.getSigned(), component.defaults},
                     [&] { return module.locate(access); });
}

void spirv_reader::addTexelOffsets(const Module &module,
                                   ArrayRef<const Function *> functions,
                                   Needs &needs) {
  using Operand = spv::ImageOperandsShift;
  TexelOffsets offsets;
  const Instruction *variable = nullptr;
  for (const Function *function : llvm::reverse(functions)) {
    for (const Instruction &access : function->body) {
      size_t at = findImageOperands(access);
      auto has = [&, mask = access[at]](Operand operand) {
        return (mask >> llvm::to_underlying(operand)) & 1;
      };
      if (at == 0 || !(has(Operand::ConstOffset) || has(Operand::Offset) ||
                       has(Operand::ConstOffsets)))
        continue;
      at +=
          1 + has(Operand::Bias) + has(Operand::Lod) + (2 * has(Operand::Grad));
      noteOffset(module, access, access[at], offsets);
      if (has(Operand::Offset) && !isGather(access) && !variable)
        variable = &access;
    }
  }
  offsets.addTo(needs);
  if (variable)
    needs.require(vulkan::forVariableTexelOffset(module.quote(*variable)),
                  module.locate(*variable));
}

void StageAmounts::addTo(const EntryPoint &entry, Kernel &kernel) const {
  if (entry.stage <= Stage::Fragment || entry.stage == Stage::Mesh)
    for (StorageClass storage : {StorageClass::Input, StorageClass::Output})
      addLocations(entry, storage, kernel);
  if (entry.stage == Stage::Task || entry.stage == Stage::Mesh)
    addMeshAmounts(module, entry, kernel);
}
