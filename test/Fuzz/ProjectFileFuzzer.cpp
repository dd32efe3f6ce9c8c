//===- ProjectFileFuzzer.cpp - Fuzzes the project file --------------------===//
//
// Whatever is read must merge, and expand to no more variants than it counts.
// No file is sought and no build is run. Seeds: the project files of the tests.
//
//===----------------------------------------------------------------------===//

#include "Tooling/Project/ProjectFile.h"
#include "gpu-validation/Support/Files.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::gpu_validation;

static void expand(const Combinations &combinations) {
  constexpr uint64_t maxExpanded = 1000;
  uint64_t count = combinations.count();
  if (count <= maxExpanded && combinations.expand().size() > count)
    llvm::report_fatal_error("there are more variants than were counted");
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  auto text =
      expectedToOptional(decodeText(llvm::MemoryBuffer::getMemBufferCopy(
          llvm::toStringRef(ArrayRef(data, size)),
          "missing/gpu-validation.yaml")));
  if (!text)
    return 0;
  std::optional<ProjectFile> project =
      expectedToOptional(parseProjectFile(**text));
  if (!project)
    return 0;
  for (const ProjectFile::Entry &entry : project->entries) {
    Settings settings = project->settings;
    settings.merge(entry.settings);
    expand(settings.defines);
    expand(settings.spec);
    settings.getCheckOptions();
    for (const auto &[pattern, location] : entry.files)
      pattern.matchesEnd("shaders/common/blur.comp");
  }
  return 0;
}
