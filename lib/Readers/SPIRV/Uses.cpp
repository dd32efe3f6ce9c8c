//===- Uses.cpp - Operations that depend on the stage or device -----------===//

#include "Facts.h"
#include "llvm/ADT/SmallSet.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::spirv_reader;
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
  UseWriter(const Module &module, Needs &needs)
      : module(module), binary(module.binary), needs(needs) {}

  void visit(const Instruction &instruction);

private:
  bool isFirst(StringRef kind) { return seenKinds.insert(kind).second; }
  void visitBarrier(const Instruction &barrier);
  void visitWrite(const Instruction &write);
  void visitAccessChain(const Instruction &chain);
  void visitMatrixType(const Instruction &user, const Instruction &type);
  void visitMatrixProduct(const Instruction &product);
  void addMatrix(const Instruction &user, const Instruction &type,
                 const std::array<Id, 3> &shape,
                 const std::array<std::string, 4> &components);

  const Module &module;
  const Binary &binary;
  Needs &needs;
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
    needs.faults.push_back(
        makeFinding(Rule::DeviceFeature, module.locate(instruction),
                    "cannot tell which devices offer this shape of "
                    "SPV_NV_cooperative_matrix",
                    Certainty::Possible));
  if (std::optional<SubgroupFeature> kind = getSubgroupClass(instruction);
      kind && isFirst(getName(*kind)))
    needs.require(*kind, module.locate(instruction), module.quote(instruction));
}

void UseWriter::visitBarrier(const Instruction &barrier) {
  if (module.constants.is(barrier[0], spv::Scope::Subgroup) &&
      isFirst(getName(SubgroupFeature::Basic)))
    needs.require(SubgroupFeature::Basic, module.locate(barrier),
                  "a subgroup barrier");
  if (module.constants.is(barrier[0], spv::Scope::Workgroup) &&
      isFirst("workgroup barrier"))
    needs.require(vulkan::restrictWorkgroupBarrier(), module.locate(barrier));
}

void UseWriter::visitWrite(const Instruction &write) {
  if (needs.resourceWrite)
    return;
  // What is written in the Uniform class is an old-style storage buffer.
  bool isResource =
      write.opcode == Opcode::OpImageWrite ||
      llvm::is_contained({StorageClass::StorageBuffer, StorageClass::Uniform,
                          StorageClass::Image},
                         binary.getTypeOf(write[0]).get<StorageClass>(0));
  if (isResource)
    needs.resourceWrite = module.locate(write);
}

static std::optional<vulkan::DescriptorArray> getArrayKind(Binding::Kind kind) {
  switch (kind) {
  case Binding::Kind::UniformBuffer:
    return vulkan::DescriptorArray::UniformBuffers;
  case Binding::Kind::Sampler:
  case Binding::Kind::SampledImage:
  case Binding::Kind::CombinedImageSampler:
    return vulkan::DescriptorArray::SampledImages;
  case Binding::Kind::StorageBuffer:
    return vulkan::DescriptorArray::StorageBuffers;
  case Binding::Kind::StorageImage:
    return vulkan::DescriptorArray::StorageImages;
  default:
    return std::nullopt;
  }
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
  std::optional<Binding::Kind> kind =
      getDescriptorKind(binary, variable.get<StorageClass>(0), element);
  auto array = kind ? getArrayKind(*kind) : std::nullopt;
  if (!array)
    return;
  vulkan::FeatureRequirement requirement = vulkan::forDynamicIndex(*array);
  if (isFirst(getName(requirement.anyOf.front())))
    needs.require(requirement, module.locate(chain));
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
  Defaults defaults;
  auto getExtent = [&](Id constant) -> uint32_t {
    Quantity extent = module.constants.getNumber(constant);
    defaults |= extent.defaults;
    return std::clamp<int64_t>(extent.value.value_or(0), 0, UINT32_MAX);
  };
  const auto &[a, b, c, result] = components;
  MatrixShape extents{getExtent(shape[0]),
                      getExtent(shape[1]),
                      getExtent(shape[2]),
                      a,
                      b,
                      c,
                      result};
  needs.matrices.push_back(
      {extents, module.locate(user),
       module.constants.is(type[Scope], spv::Scope::Workgroup),
       defaults.getNames()});
  if (isFirst("matrix"))
    needs.require(vulkan::restrictMatrix(), module.locate(user));
}

void spirv_reader::addUses(const Module &module,
                           ArrayRef<const Function *> functions, Needs &needs) {
  UseWriter writer(module, needs);
  for (const Function *function : llvm::reverse(functions))
    for (const Instruction &instruction : function->body)
      writer.visit(instruction);
}
