//===- Names.cpp - What each WGSL declaration names -----------------------===//
//
// WGSL's "statically accessed" needs no types and no statements, only scopes.
// So a function's body is scanned as tokens, which also serves for a body that
// cannot be read.
//
//===----------------------------------------------------------------------===//

#include "Readers/Common/Limits.h"
#include "Syntax.h"
#include "llvm/ADT/DenseSet.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::wgsl;

namespace {
/// Finds the names in a function's body that no local declaration hides.
class BodyScanner {
public:
  explicit BodyScanner(function_ref<void(StringRef)> use) : use(use) {}
  void scan(const Declaration &function);

private:
  void declare(StringRef name);
  void closeScope();
  const Token *scanWord(const Token *word, const Token *end);
  void scanSymbol(const Token &symbol);

  struct Scope {
    size_t firstLocal;
    /// That of a `for` header, which ends with the loop's body.
    bool isLoopHeader;
  };
  function_ref<void(StringRef)> use;
  SmallVector<Scope> scopes;
  SmallVector<StringRef> locals;
  /// How many declarations of each name are in scope.
  DenseMap<StringRef, unsigned> hidden;
  /// A name comes into scope after its declaration, so `let a = a;` uses an
  /// outer `a`.
  StringRef pendingLocal;
  bool expectsLocal = false;
};
} // namespace

void BodyScanner::declare(StringRef name) {
  locals.push_back(name);
  ++hidden[name];
}

void BodyScanner::closeScope() {
  size_t firstLocal = scopes.pop_back_val().firstLocal;
  while (locals.size() > firstLocal)
    --hidden[locals.pop_back_val()];
}

void BodyScanner::scan(const Declaration &function) {
  for (const Named &parameter : function.members)
    declare(parameter.name);
  const Token *end = function.body.end();
  for (const Token *token = function.body.begin(); token < end; ++token) {
    if (token->kind == Token::Kind::Identifier)
      token = scanWord(token, end);
    else if (token->kind == Token::Kind::Symbol)
      scanSymbol(*token);
    else if (token->text.ends_with("h"))
      use(token->text); // A literal of type f16.
  }
}

/// Returns the last token that belongs to `word`.
const Token *BodyScanner::scanWord(const Token *word, const Token *end) {
  auto skipTo = [&](auto isLast) {
    return std::find_if(word, end - 1, isLast);
  };
  if (std::exchange(expectsLocal, false)) {
    pendingLocal = word->text;
  } else if (word[-1].is("@") && word[1].is("(")) {
    // Only `@diagnostic` goes on a statement, and it takes no expression.
    return skipTo([](const Token &token) { return token.is(")"); });
  } else if (word->is("let") || word->is("const") || word->is("var")) {
    expectsLocal = true;
    if (word[1].kind == Token::Kind::TemplateStart)
      return skipTo([](const Token &token) {
        return token.kind == Token::Kind::TemplateEnd;
      });
  } else if (word->is("for")) {
    scopes.push_back({locals.size(), /*isLoopHeader=*/true});
  } else if (!word[-1].is(".") && !hidden.lookup(word->text)) {
    use(word->text);
  }
  return word;
}

void BodyScanner::scanSymbol(const Token &symbol) {
  if (symbol.is(";") && !pendingLocal.empty()) {
    declare(std::exchange(pendingLocal, {}));
  } else if (symbol.is("{")) {
    scopes.push_back({locals.size(), /*isLoopHeader=*/false});
  } else if (symbol.is("}")) {
    closeScope();
    while (!scopes.empty() && scopes.back().isLoopHeader)
      closeScope();
  }
}

static void findReferences(const TranslationUnit &unit,
                           Declaration &declaration) {
  llvm::SmallDenseSet<StringRef, 32> seen;
  auto use = [&](StringRef name) {
    if (!seen.insert(name).second)
      return;
    if (const Declaration *target = unit.lookup(name))
      declaration.references.emplace_back(target, name);
    else
      declaration.otherNames.push_back(name);
  };
  for (const Term &term : declaration.terms)
    if (term.kind == Term::Kind::Name)
      use(term.text);
  BodyScanner(use).scan(declaration);
}

llvm::Error wgsl::resolveNames(const Source &source, TranslationUnit &unit) {
  for (const Declaration &declaration : unit.declarations)
    if (!unit.scope.try_emplace(declaration.name, &declaration).second)
      return source.refuse(declaration.name, "'" +
                                                 abbreviate(declaration.name) +
                                                 "' is declared twice");
  for (Declaration &declaration : unit.declarations)
    findReferences(unit, declaration);
  return llvm::Error::success();
}

Dependencies wgsl::findDependencies(ArrayRef<const Declaration *> roots) {
  Dependencies result;
  DenseMap<const Declaration *, bool> isOnStack;
  SmallVector<std::pair<const Declaration *, size_t>> stack;
  for (const Declaration *root : roots) {
    if (isOnStack.try_emplace(root, true).second)
      stack.emplace_back(root, 0);
    while (!stack.empty()) {
      auto &[declaration, next] = stack.back();
      if (next == declaration->references.size()) {
        isOnStack[declaration] = false;
        result.order.push_back(declaration);
        stack.pop_back();
        continue;
      }
      auto [target, place] = declaration->references[next++];
      auto [state, isNew] = isOnStack.try_emplace(target, true);
      if (isNew)
        stack.emplace_back(target, 0);
      else if (state->second && result.cycle.empty())
        result.cycle = place;
    }
  }
  return result;
}
