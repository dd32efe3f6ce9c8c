//===- TextureUses.cpp - How a WGSL stage uses its textures ---------------===//

#include "Readers/Common/TexelOffsets.h"
#include "StageFacts.h"

#include <map>
#include <set>

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::wgsl;

namespace {
/// Follows textures and samplers from their declarations, through parameters,
/// to the builtins that use them. Each is known by its name.
class TextureWalk {
public:
  explicit TextureWalk(const StageFacts &facts) : facts(facts) {}
  void visit(const Function &function, std::vector<StringRef> handles);
  void finish(Location location);

private:
  struct Texture {
    bool isExternal = false;
    std::set<StringRef> samplers;
  };

  void visit(Statements statements);
  void visit(const Expression &expression);
  void visitBuiltin(const Expression &call);
  /// Empty unless `expression` is a texture or a sampler that can be followed.
  StringRef getHandle(const Expression &expression) const;

  const StageFacts &facts;
  DenseMap<const Variable *, StringRef> variables;
  std::set<std::pair<const Function *, std::vector<StringRef>>> visited;
  std::map<StringRef, Texture> textures;
  TexelOffsets offsets;
  bool misusesDepth = false;
};
} // namespace

StringRef TextureWalk::getHandle(const Expression &expression) const {
  if (!expression.type || expression.type->kind != DataType::Kind::Handle)
    return "";
  return expression.isConstant() ? expression.name
                                 : variables.lookup(expression.variable);
}

void TextureWalk::visit(const Function &function,
                        std::vector<StringRef> handles) {
  for (auto [parameter, handle] : llvm::zip(function.parameters, handles))
    variables[parameter] = handle;
  if (visited.emplace(&function, std::move(handles)).second)
    visit(function.body);
}

void TextureWalk::visit(Statements statements) {
  for (const Statement *statement : statements) {
    if (!facts.budget.spend())
      return;
    for (const Expression *expression : {statement->target, statement->value})
      if (expression)
        visit(*expression);
    if (statement->kind == Statement::Kind::Let)
      if (StringRef handle = getHandle(*statement->value); !handle.empty())
        variables[statement->variable] = handle;
    for (Statements inner :
         {statement->body, statement->otherwise, statement->continuing})
      visit(inner);
    for (const SwitchCase &branch : statement->cases)
      visit(branch.body);
  }
}

void TextureWalk::visit(const Expression &expression) {
  if (!facts.budget.spend())
    return;
  for (const Expression *operand : expression.operands)
    visit(*operand);
  if (expression.kind == Expression::Kind::Call) {
    std::vector<StringRef> handles;
    for (const Expression *operand : expression.operands)
      handles.push_back(getHandle(*operand));
    visit(*expression.function, std::move(handles));
  } else if (expression.kind == Expression::Kind::BuiltinCall &&
             expression.name.starts_with("texture")) {
    visitBuiltin(expression);
  }
}

void TextureWalk::visitBuiltin(const Expression &call) {
  const Expression *texture = nullptr, *sampler = nullptr;
  for (const Expression *operand : call.operands)
    if (operand->type->kind == DataType::Kind::Handle)
      (operand->type->name.starts_with("sampler") ? sampler : texture) =
          operand;
  if (!texture || llvm::is_contained({Binding::Kind::StorageImage,
                                      Binding::Kind::StorageTexelBuffer},
                                     texture->type->descriptorKind))
    return;
  Texture &used = textures[getHandle(*texture)];
  used.isExternal = texture->type->name == "texture_external";
  if (sampler)
    used.samplers.insert(getHandle(*sampler));

  auto locate = [&] { return facts.source.locate(call.offset, facts.context); };
  if (texture->type->name.contains("depth") &&
      (call.name == "textureLoad" ||
       (sampler && sampler->type->name == "sampler")) &&
      !std::exchange(misusesDepth, true))
    facts.requireCore(locate(), "'" + call.name + "' on a depth texture" +
                                    (sampler ? " without a comparison" : ""));

  // Where there is a sampler, only the offset is a vector of integers.
  const Expression &last = *call.operands.back();
  if (!sampler || !last.isConstant() ||
      last.type->kind != DataType::Kind::Vector ||
      last.type->scalar != ScalarType::I32)
    return;
  for (int64_t axis = 0; axis < last.type->getLength(); ++axis)
    if (std::optional<uint64_t> bits = last.value.getPart(axis).bits)
      offsets.note(call.name.starts_with("textureGather"), int32_t(*bits),
                   locate);
}

void TextureWalk::finish(Location location) {
  offsets.addTo(facts.needs);
  int64_t pairs = 0;
  for (const auto &[name, texture] : textures) {
    int64_t own = std::max<int64_t>(texture.samplers.size(), 1);
    pairs += texture.isExternal ? 1 + (3 * own) : own;
  }
  if (pairs != 0)
    facts.needs.amounts.push_back(
        {StageAmount::Kind::TextureSamplerPairs, pairs, location});
}

void StageFacts::addTextureUses(const EntryPoint &entry) const {
  TextureWalk walk(*this);
  walk.visit(*entry.function, {});
  walk.finish(locate(entry.function->name));
}
