//===- Builds.cpp - Compiled GLSL in the cache ----------------------------===//

#include "Tooling/Input/DebugFiles.h"
#include "Tooling/Input/Workspace.h"
#include "gpu-validation/Support/Paths.h"
#include "gpu-validation/Tooling/Cache.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/Program.h"

using namespace llvm;
using namespace mlir::gpu_validation;

namespace {
struct StoredBuild {
  std::string binary;
  CopyPaths copies;
};
} // namespace

/// A digest of the compiler's file and of its version, which also speaks for
/// its libraries, and for the program behind a script.
static std::optional<Digest> hashCompiler() {
  StringRef name = findGLSLCompiler();
  Workspace workspace;
  if (name.empty() || errorToBool(workspace.create()))
    return std::nullopt;
  ErrorOr<std::string> path = sys::findProgramByName(name);
  std::string version = workspace.getPath("version");
  if (!path || errorToBool(workspace.run({*path, "--version"}, "", version)))
    return std::nullopt;
  return getDigest(
      toBytes(name, Cache::hashFile(*path), Cache::hashFile(version)));
}

/// Whether `product` was made of `source` and `includes` as the key has them. A
/// file may be saved while the compiler runs, and the compiler may follow a
/// directive that is spelled too oddly for `findIncludes`.
static bool restsOnlyOn(const Product &product, const Source &source,
                        ArrayRef<std::string> includes, Cache &cache) {
  StringRef path = source.getPath();
  if (product.copies.input.empty() &&
      Cache::hashFile(path) != getDigest(source.bytes->getBuffer()))
    return false;
  StringSet<> known{getRealPath(product.copies.input), getRealPath(path)};
  for (StringRef include : includes) {
    if (Cache::hashFile(include) != cache.hashFileOnce(include))
      return false;
    known.insert(getRealPath(include));
  }
  std::vector<std::string> names = includes.vec();
  append_values(names, path.str(), product.copies.input);
  DebugFiles debug(product.source);
  return !debug.opened.empty() && all_of(debug.opened, [&](StringRef file) {
    return known.contains(getRealPath(restorePath(file, names)));
  });
}

Expected<Product> mlir::gpu_validation::compileGLSL(
    const Source &source, const BuildOptions &options,
    ArrayRef<std::string> includes, Cache &cache) {
  static const std::optional<Digest> compiler = hashCompiler();
  if (!compiler)
    return compileGLSL(source, options);
  auto contents = map_to_vector(
      includes, [&](StringRef include) { return cache.hashFileOnce(include); });
  Digest key =
      cache.getKey("build", compiler, source.getPath(),
                   source.bytes->getBuffer(), options, includes, contents);
  if (std::optional<StoredBuild> stored = cache.load<StoredBuild>(key))
    return Product{{Source::Kind::SPIRV, MemoryBuffer::getMemBufferCopy(
                                             stored->binary, source.getPath())},
                   stored->copies};

  Expected<Product> product = compileGLSL(source, options);
  if (product && restsOnlyOn(*product, source, includes, cache))
    cache.store(key, StoredBuild{product->source.bytes->getBuffer().str(),
                                 product->copies});
  return product;
}
