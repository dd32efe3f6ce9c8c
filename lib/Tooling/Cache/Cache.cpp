//===- Cache.cpp - Work that is kept between runs -------------------------===//

#include "gpu-validation/Tooling/Cache.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Caching.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/xxhash.h"

#include <csignal>
#include <link.h>
#include <unistd.h>

using namespace llvm;
using namespace mlir::gpu_validation;

static constexpr StringLiteral defaultPolicy =
    "cache_size_bytes=2g:prune_after=720h:prune_interval=0s";

std::optional<Digest> Cache::hashFile(StringRef path) {
  auto file = MemoryBuffer::getFile(path, /*IsText=*/false,
                                    /*RequiresNullTerminator=*/false,
                                    /*IsVolatile=*/true);
  return file ? std::optional(getDigest((*file)->getBuffer())) : std::nullopt;
}

std::optional<Digest> Cache::hashFileOnce(StringRef path) {
  std::scoped_lock lock(filesMutex);
  auto [file, isNew] = files.try_emplace(path);
  if (isNew)
    file->second = hashFile(path);
  return file->second;
}

/// The hash of its contents that a linker has left in a loaded file, or "".
static StringRef findBuildID(const dl_phdr_info &file) {
  for (const ElfW(Phdr) &segment : ArrayRef(file.dlpi_phdr, file.dlpi_phnum)) {
    if (segment.p_type != PT_NOTE)
      continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives numbers.
    StringRef notes(reinterpret_cast<char *>(file.dlpi_addr + segment.p_vaddr),
                    segment.p_memsz);
    uint64_t alignment = std::max<uint64_t>(segment.p_align, 4);
    for (ElfW(Nhdr) note; notes.size() >= sizeof(note);) {
      std::memcpy(&note, notes.data(), sizeof(note));
      size_t start = alignTo(sizeof(note) + note.n_namesz, alignment);
      if (note.n_type == NT_GNU_BUILD_ID &&
          notes.substr(sizeof(note)).starts_with("GNU"))
        return notes.substr(start, note.n_descsz);
      notes = notes.substr(alignTo(start + note.n_descsz, alignment));
    }
  }
  return "";
}

/// A digest of this program, and of each library that it has loaded.
static Digest hashOwnBuild() {
  ArchiveWriter parts;
  dl_iterate_phdr(
      [](dl_phdr_info *file, size_t, void *context) {
        ArchiveWriter &parts = *static_cast<ArchiveWriter *>(context);
        StringRef path = *file->dlpi_name ? file->dlpi_name : "/proc/self/exe";
        // The kernel's own library has no path.
        if (!path.contains('/'))
          return 0;
        if (StringRef id = findBuildID(*file); !id.empty())
          parts(id);
        else
          parts(Cache::hashFile(path));
        return 0;
      },
      &parts);
  return getDigest(parts.bytes);
}

/// LLVM's first temporary file takes over the signals, even those that the user
/// has set aside with `nohup`. This has it do so now, and takes them back. A
/// file that a signal leaves behind is pruned like an entry.
static void keepSignals() {
  static constexpr int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
  struct sigaction actions[std::size(signals)];
  for (auto [signal, action] : zip_equal(signals, actions))
    sigaction(signal, nullptr, &action);
  sys::SetInterruptFunction(nullptr);
  for (auto [signal, action] : zip_equal(signals, actions))
    sigaction(signal, &action, nullptr);
}

Expected<std::unique_ptr<Cache>> Cache::open(StringRef folder,
                                             StringRef policy) {
  std::unique_ptr<Cache> cache(new Cache());
  if (Error error =
          parseCachePruningPolicy((defaultPolicy + ":" + policy).str())
              .moveInto(cache->policy))
    return createStringError("the cache policy '" + policy +
                             "' is not valid: " + toString(std::move(error)));
  std::error_code error = sys::fs::create_directories(folder);
  if (!error && !sys::fs::is_directory(folder))
    error = make_error_code(std::errc::not_a_directory);
  // LLVM would take each '%' in the path of a temporary file for a digit.
  if (!error && folder.contains('%'))
    error = sys::fs::openFileForRead(folder, cache->descriptor);
  if (error)
    return createStringError("cannot keep a cache in " + folder + ": " +
                             error.message());
  cache->folder = cache->descriptor < 0
                      ? folder.str()
                      : "/proc/self/fd/" + itostr(cache->descriptor);
  cache->ownBuild = hashOwnBuild();
  keepSignals();
  return cache;
}

Cache::~Cache() {
  if (hasGrown)
    pruneCache(folder, policy);
  if (descriptor >= 0)
    close(descriptor);
}

/// What an entry starts with. It has the key, so that an entry under another's
/// name counts as damaged.
static std::string getSeal(const Digest &key, StringRef bytes) {
  return toHex(key) + utohexstr(xxh3_64bits(bytes), false, /*Width=*/16);
}

/// Hands the entry of `key` to `use`, or else gives the way to write one.
static AddStreamFn lookUpEntry(StringRef folder, const Digest &key,
                               function_ref<void(StringRef)> use) {
  FileCache cache = cantFail(localCache(
      "gpu-validation", "llvmcache-draft", folder,
      [=](size_t, const Twine &, std::unique_ptr<MemoryBuffer> entry) {
        if (use)
          use(entry->getBuffer());
      }));
  return expectedToOptional(cache(0, toHex(key), "")).value_or(nullptr);
}

void Cache::loadBytes(const Digest &key,
                      function_ref<void(StringRef)> use) const {
  lookUpEntry(folder, key, [&](StringRef entry) {
    StringRef bytes = entry.substr(getSeal(key, "").size());
    if (entry.starts_with(getSeal(key, bytes)))
      use(bytes);
  });
}

void Cache::storeBytes(const Digest &key, StringRef bytes) {
  // LLVM writes only where there is no entry, and the old one may be damaged.
  std::ignore = sys::fs::remove(folder + "/llvmcache-" + toHex(key));
  AddStreamFn addStream = lookUpEntry(folder, key, nullptr);
  std::unique_ptr<CachedFileStream> stream;
  if (!addStream || errorToBool(addStream(0, "").moveInto(stream)))
    return;
  auto &file = static_cast<raw_fd_ostream &>(*stream->OS);
  file << getSeal(key, bytes) << bytes;
  // A full disk must not end the run. It leaves a damaged entry.
  file.flush();
  file.clear_error();
  consumeError(stream->commit());
  hasGrown = true;
}
