//===- OwnCodePlugin.cpp - Keeps clang-tidy out of system headers ---------===//
//
// clang-tidy reports nothing in system headers, yet several of its checks walk
// all of them, and so load the whole of a precompiled header. This Clang plugin
// limits the walk to the project's own declarations, as clangd does.
//
//===----------------------------------------------------------------------===//

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Frontend/FrontendPluginRegistry.h"

using namespace clang;

static bool isInSystemHeader(const Decl *decl) {
  return decl->getASTContext().getSourceManager().isInSystemHeader(
      decl->getLocation());
}

namespace {
class OwnCodeConsumer final : public ASTConsumer {
public:
  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl *decl : group)
      if (!isInSystemHeader(decl))
        ownDecls.push_back(decl);
    return true;
  }

  /// Clang asks this under -skip-function-bodies. Templates keep their bodies,
  /// since the project's code may instantiate them wrongly.
  bool shouldSkipFunctionBody(Decl *decl) override {
    return isInSystemHeader(decl) && !decl->isTemplated();
  }

  void HandleTranslationUnit(ASTContext &context) override {
    context.setTraversalScope(ownDecls);
  }

private:
  std::vector<Decl *> ownDecls;
};

class OwnCodeAction final : public PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &,
                                                 StringRef) override {
    return std::make_unique<OwnCodeConsumer>();
  }

  bool ParseArgs(const CompilerInstance &,
                 const std::vector<std::string> &) override {
    return true;
  }

  ActionType getActionType() override { return AddBeforeMainAction; }
};
} // namespace

static FrontendPluginRegistry::Add<OwnCodeAction>
    registration("own-code", "Keeps clang-tidy out of system headers");
