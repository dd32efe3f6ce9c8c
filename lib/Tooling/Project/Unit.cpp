//===- Unit.cpp - Building one file with one set of macros ----------------===//

#include "Unit.h"

using namespace mlir;
using namespace mlir::gpu_validation;

/// The `BuildOptions::copies` for a file, of which there are none unless an
/// editor has changed it or an include.
static std::vector<std::pair<std::string, std::string>>
getCopies(StringRef path, const Original &original,
          const UnsavedFiles &unsaved) {
  auto isUnsaved = [&](StringRef file) {
    return unsaved.find(file) != nullptr;
  };
  if (!original.text ||
      (!isUnsaved(path) && llvm::none_of(original.includes, isUnsaved)))
    return {};
  std::vector<std::pair<std::string, std::string>> copies;
  copies.emplace_back(path, original.text->getBuffer());
  for (const std::string &include : original.includes)
    if (std::unique_ptr<llvm::MemoryBuffer> text = unsaved.readText(include))
      copies.emplace_back(include, text->getBuffer());
  return copies;
}

llvm::Error Unit::runBuild(const UnsavedFiles &unsaved, Cache *cache) {
  std::call_once(original->isRead, [&] {
    original->text = glsl
                         ? llvm::MemoryBuffer::getMemBuffer(*glsl->source.bytes)
                         : unsaved.readText(path);
    if (original->text)
      original->includes = findIncludes(path, original->text->getBuffer(),
                                        build->includes, unsaved);
  });
  BuildOptions options = *build;
  options.copies = getCopies(path, *original, unsaved);
  auto take = [&](llvm::Expected<Product> product) {
    if (!product)
      return product.takeError();
    source = std::move(product->source);
    if (!product->copies.root.empty())
      copies.push_back(product->copies);
    return llvm::Error(llvm::Error::success());
  };
  auto compile = [&](const Source &text, ArrayRef<std::string> includes) {
    return take(cache ? compileGLSL(text, options, includes, *cache)
                      : compileGLSL(text, options));
  };
  if (glsl)
    return compile(glsl->source, original->includes);

  // Nothing says what a command reads, so it runs each time.
  if (llvm::Error error = take(runBuildCommand(path, options)))
    return error;
  StringRef built = source.bytes->getBuffer();
  // MLIR that is printed with its locations has the lines of its own source.
  if (source.isText() && !built.contains("\n#loc"))
    alignLines(original->text ? original->text->getBuffer() : "", built);
  if (source.kind != Source::Kind::GLSL)
    return llvm::Error::success();
  return compile(source, findIncludes(path, built, options.includes));
}
