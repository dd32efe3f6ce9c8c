//===- Cache.h - Work that is kept between runs ---------------------------===//

#ifndef GPU_VALIDATION_TOOLING_CACHE_H
#define GPU_VALIDATION_TOOLING_CACHE_H

#include "gpu-validation/Kernel/Archive.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/CachePruning.h"

#include <atomic>
#include <mutex>

namespace mlir::gpu_validation {

/// A folder of values, each under a digest of all that it rests on. Several
/// threads and several runs may use it at once. An entry that cannot be read is
/// a miss, and one that cannot be written is left out.
class Cache {
public:
  /// Makes the folder if it is missing. `policy` is in the syntax of LLVM's
  /// `parseCachePruningPolicy`.
  static llvm::Expected<std::unique_ptr<Cache>> open(llvm::StringRef folder,
                                                     llvm::StringRef policy);
  /// Prunes the folder, if anything was stored.
  ~Cache();

  /// Whether `name` is one that a cache gives to its files.
  static bool ownsFile(llvm::StringRef name) {
    return name.starts_with("llvmcache");
  }

  /// A key for what this very build of the program makes of `inputs`. `kind`
  /// tells the types of values apart.
  template <typename... Inputs>
  Digest getKey(llvm::StringRef kind, const Inputs &...inputs) const {
    return getDigest(toBytes(ownBuild, kind, inputs...));
  }

  template <typename Value>
  std::optional<Value> load(const Digest &key) const {
    Value value;
    bool isWhole = false;
    loadBytes(key, [&](llvm::StringRef bytes) {
      ArchiveReader reader(bytes);
      reader(value);
      isWhole = reader.isDone();
    });
    return isWhole ? std::optional(std::move(value)) : std::nullopt;
  }
  template <typename Value>
  void store(const Digest &key, const Value &value) {
    storeBytes(key, toBytes(value));
  }

  /// The digest of a file as it is now, or nothing if it cannot be read.
  static std::optional<Digest> hashFile(llvm::StringRef path);
  /// The same, as the file was when this run first asked.
  std::optional<Digest> hashFileOnce(llvm::StringRef path);

private:
  Cache() = default;
  void loadBytes(const Digest &key,
                 llvm::function_ref<void(llvm::StringRef)> use) const;
  void storeBytes(const Digest &key, llvm::StringRef bytes);

  std::string folder;
  /// The open folder, if `folder` is a path through it.
  int descriptor = -1;
  llvm::CachePruningPolicy policy;
  Digest ownBuild = {};
  std::atomic<bool> hasGrown = false;
  std::mutex filesMutex;
  llvm::StringMap<std::optional<Digest>> files;
};

} // namespace mlir::gpu_validation

#endif // GPU_VALIDATION_TOOLING_CACHE_H
