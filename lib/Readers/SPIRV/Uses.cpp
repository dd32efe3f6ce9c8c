//===- Uses.cpp - Operations that depend on the stage or device -----------===//

#include "Facts.h"
#include "llvm/ADT/SmallSet.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::import;
using spv::StorageClass;

/// Spells the component type of a cooperative matrix. An integer takes its sign
/// from a product, so it has none in a lone type.
static std::string getComponentName(const Instruction &type,
                                    std::optional<bool> isSigned) {
  std::string width = std::to_string(type[0]);
  if (type.opcode == Opcode::OpTypeInt)
    return (!isSigned ? "i" : *isSigned ? "si" : "ui") + width;
  if (type.operands.size() < 2)
    return "f" + width;
  switch (type[1]) {
  case newer::BFloat16:
    return "bf16";
  case newer::E4M3:
    return "f8E4M3FN";
  case newer::E5M2:
    return "f8E5M2";
  default:
    return "f" + width + " in encoding " + std::to_string(type[1]);
  }
}

namespace {
enum MatrixOperand : uint8_t { Component, Scope, Rows, Columns, Use };

/// Writes each kind of use once, at its first place.
class UseWriter {
public:
  UseWriter(const Module &module, const EntryPoint &entry,
            ShaderBuilder &builder)
      : module(module), binary(module.binary), entry(entry), builder(builder) {}

  void visit(const Instruction &instruction);

private:
  bool isFirst(StringRef kind) { return seenKinds.insert(kind).second; }
  void visitSubgroupOperation(const Instruction &operation, StringRef kind);
  void visitBarrier(const Instruction &barrier);
  void restrictStage(const Instruction &use,
                     const vulkan::StageRestriction &restriction);
  void visitWrite(const Instruction &write);
  void visitAccessChain(const Instruction &chain);
  void visitMatrixType(const Instruction &user, const Instruction &type);
  void visitMatrixProduct(const Instruction &product);
  void addMatrix(const Instruction &user, const Instruction &type,
                 const std::array<Id, 3> &shape,
                 const std::array<std::string, 4> &components);

  const Module &module;
  const Binary &binary;
  const EntryPoint &entry;
  ShaderBuilder &builder;
  llvm::SmallSet<StringRef, 8> seenKinds;
  /// The types of a product's operands, or a lone type and zeros.
  llvm::SmallSet<std::array<uint32_t, 5>, 4> seenMatrices;
};
} // namespace

void UseWriter::visit(const Instruction &instruction) {
  if (instruction.opcode == Opcode::OpControlBarrier)
    return visitBarrier(instruction);
  if (instruction.isWrite())
    return visitWrite(instruction);
  if (instruction.isAccessChain())
    return visitAccessChain(instruction);
  if (instruction.opcode == newer::cooperativeMatrixMulAdd)
    return visitMatrixProduct(instruction);
  const Instruction &type = binary.get(instruction.type);
  if (type.opcode == newer::typeCooperativeMatrix)
    return visitMatrixType(instruction, type);
  if (type.opcode == Opcode::OpTypeCooperativeMatrixNV && isFirst("NV matrix"))
    builder.addFault(module.locate(instruction), Rule::DeviceFeature,
                     "undecided",
                     "cannot tell which devices offer this shape of "
                     "SPV_NV_cooperative_matrix");
  if (StringRef kind = getSubgroupClass(instruction); !kind.empty())
    visitSubgroupOperation(instruction, kind);
}

void UseWriter::visitSubgroupOperation(const Instruction &operation,
                                       StringRef kind) {
  if (!isFirst(kind))
    return;
  Location location = module.locate(operation);
  std::string name = quote(operation.opcode);
  builder.add<SubgroupUseOp>(location, kind, name);
  if (kind == "quad")
    builder.addFeature(location, vulkan::forQuadOperation(entry.stage, name));
}

void UseWriter::visitBarrier(const Instruction &barrier) {
  if (module.constants.is(barrier[0], spv::Scope::Subgroup) && isFirst("basic"))
    builder.add<SubgroupUseOp>(module.locate(barrier), "basic",
                               "a subgroup barrier");
  if (module.constants.is(barrier[0], spv::Scope::Workgroup) &&
      isFirst("workgroup barrier"))
    restrictStage(barrier, vulkan::restrictWorkgroupBarrier());
}

void UseWriter::restrictStage(const Instruction &use,
                              const vulkan::StageRestriction &restriction) {
  if (!restriction.allows(entry.stage))
    builder.addStageUse(module.locate(use), restriction);
}

void UseWriter::visitWrite(const Instruction &write) {
  if (seenKinds.contains("write"))
    return;
  // What is written in the Uniform class is an old-style storage buffer.
  bool isResource =
      write.opcode == Opcode::OpImageWrite ||
      llvm::is_contained({StorageClass::StorageBuffer, StorageClass::Uniform,
                          StorageClass::Image},
                         binary.getTypeOf(write[0]).get<StorageClass>(0));
  if (isResource && isFirst("write"))
    builder.addFeature(module.locate(write),
                       vulkan::forResourceWrite(entry.stage));
}

/// Compilers leave out the capabilities for dynamic indexing of these kinds.
void UseWriter::visitAccessChain(const Instruction &chain) {
  const Instruction &variable = binary.get(chain[0]);
  if (!variable.isVariable() || binary.isGlobal(chain[1]) ||
      !binary.getDecoration(variable.result, spv::Decoration::Binding))
    return;
  Id type = binary.getPointee(variable);
  Id element = module.types.get(type).element;
  if (element == type)
    return;
  using vulkan::DescriptorArray;
  StringRef kind =
      getDescriptorKind(binary, variable.get<StorageClass>(0), element);
  auto array =
      llvm::StringSwitch<std::optional<DescriptorArray>>(kind)
          .Case("uniform_buffer", DescriptorArray::UniformBuffers)
          .Cases({"sampler", "sampled_image", "combined_image_sampler"},
                 DescriptorArray::SampledImages)
          .Case("storage_buffer", DescriptorArray::StorageBuffers)
          .Case("storage_image", DescriptorArray::StorageImages)
          .Default(std::nullopt);
  if (!array)
    return;
  vulkan::FeatureRequirement requirement = vulkan::forDynamicIndex(*array);
  if (isFirst(getName(requirement.anyOf.front())))
    builder.addFeature(module.locate(chain), requirement);
}

void UseWriter::visitMatrixType(const Instruction &user,
                                const Instruction &type) {
  if (!seenMatrices.insert({type.result}).second)
    return;
  std::string name = getComponentName(binary.get(type[Component]), {});
  if (module.constants.is(type[Use], newer::MatrixA))
    addMatrix(user, type, {type[Rows], 0, type[Columns]}, {name});
  else if (module.constants.is(type[Use], newer::MatrixB))
    addMatrix(user, type, {0, type[Columns], type[Rows]}, {"", name});
  else
    addMatrix(user, type, {type[Rows], type[Columns], 0}, {"", "", name});
}

void UseWriter::visitMatrixProduct(const Instruction &product) {
  // Bit n of the last operand says that matrix n has signed components.
  uint32_t signs = product[3];
  std::array<uint32_t, 5> key{binary.get(product[0]).type,
                              binary.get(product[1]).type,
                              binary.get(product[2]).type, product.type, signs};
  if (!seenMatrices.insert(key).second)
    return;
  std::array<std::string, 4> components;
  for (auto [i, name] : llvm::enumerate(components))
    name = getComponentName(binary.get(binary.get(key[i])[Component]),
                            (signs >> i) & 1);
  const Instruction &a = binary.get(key[0]), &b = binary.get(key[1]);
  addMatrix(product, a, {a[Rows], b[Columns], a[Columns]}, components);
}

void UseWriter::addMatrix(const Instruction &user, const Instruction &type,
                          const std::array<Id, 3> &shape,
                          const std::array<std::string, 4> &components) {
  Location location = module.locate(user);
  auto getExtent = [&](size_t i) {
    return module.constants.getNumber(shape[i]);
  };
  builder.addMatrixUse(location, {getExtent(0), getExtent(1), getExtent(2)},
                       llvm::to_vector_of<StringRef>(components),
                       module.constants.is(type[Scope], spv::Scope::Workgroup));
  if (isFirst("matrix"))
    restrictStage(user, vulkan::restrictMatrix());
}

void import::addUses(const Module &module, const EntryPoint &entry,
                     ShaderBuilder &builder) {
  UseWriter writer(module, entry, builder);
  for (const Function *function : llvm::reverse(entry.functions))
    for (const Instruction &instruction : function->body)
      writer.visit(instruction);
}
