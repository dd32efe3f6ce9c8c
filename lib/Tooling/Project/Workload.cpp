//===- Workload.cpp - The variants of a plan, ready to load ---------------===//

#include "gpu-validation/Tooling/Workload.h"
#include "Unit.h"
#include "gpu-validation/Report/Variants.h"

using namespace mlir;
using namespace mlir::gpu_validation;

Workload::Workload(const Plan &plan, Loader &loader, Observer &observer)
    : plan(plan), loader(loader), observer(observer) {
  llvm::StringMap<Unit *> known;
  readFiles(known);
  for (const Entry &entry : plan.entries)
    addJobs(entry, known);
  buildFiles();
  tryBytecode();
  announceFiles();
}

Workload::~Workload() = default;

void Workload::readFiles(llvm::StringMap<Unit *> &known) {
  for (const Entry &entry : plan.entries) {
    for (const std::string &file : entry.files) {
      if (!entry.settings.build.empty() || known.contains(file))
        continue;
      known[file] = units.emplace_back(std::make_unique<Unit>()).get();
      units.back()->path = file;
    }
  }
  loader.forEach(units.size(), [&](size_t index) {
    Unit &unit = *units[index];
    if (llvm::Error error =
            readSource(unit.path, plan.unsaved).moveInto(unit.source))
      unit.failure = takeMessages(std::move(error));
    else
      unit.path = unit.source.getPath();
  });
  // Diagnostics show these lines, and a pipe cannot be read again.
  for (const std::unique_ptr<Unit> &unit : units) {
    std::unique_ptr<llvm::MemoryBuffer> &bytes = unit->source.bytes;
    if (bytes && unit->source.isText())
      observer.getSources().add(
          std::exchange(bytes, llvm::MemoryBuffer::getMemBuffer(*bytes)));
  }
}

/// The options for the files of `entry`, but for the values of the macros.
static BuildOptions getBuildOptions(const Entry &entry, const Plan &plan) {
  const Settings &settings = entry.settings;
  BuildOptions options{{},
                       settings.includes,
                       settings.targetEnv,
                       settings.targetEnv.empty(),
                       settings.build};
  if (!settings.build.empty())
    options.folder = plan.folder.value_or("");
  if (!options.mayRaiseTarget)
    return options;
  // A target that we choose must not be why a device refuses the shader.
  options.targetEnv = "vulkan1.1";
  std::vector<Device> devices =
      entry.fleet ? *entry.fleet : std::vector<Device>();
  for (DeviceSelector selector : entry.devices)
    devices.push_back(llvm::cantFail(selector.select(nullptr)));
  for (const Device &device : devices)
    if (!device.isWebGPU() && device.getVulkanVersion() < Version{1, 1})
      options.targetEnv = "vulkan1.0";
  return options;
}

/// `pattern` with the path and the variant's values in place of their names.
static std::string getGroup(StringRef pattern, StringRef path,
                            const Variant &variant) {
  if (!pattern.contains('{'))
    return pattern.str();
  llvm::StringMap<std::string> values;
  for (const Variant::Values *each : {&variant.defines, &variant.spec})
    values.insert(each->begin(), each->end());
  values["input"] = path;
  llvm::StringSet<> used;
  return substitute(pattern, values, used);
}

/// The units that are checked for `unit`: itself, or else its parts.
static SmallVector<Unit *, 1> getParts(Unit &unit, const Settings &settings) {
  if (!settings.splitsInput.value_or(false) || !unit.source.bytes ||
      unit.source.kind != Source::Kind::MLIR)
    return {&unit};
  if (unit.parts.empty()) {
    for (Source &source : splitSource(unit.source)) {
      Unit &part = *unit.parts.emplace_back(std::make_unique<Unit>());
      part.path = unit.path;
      part.source = std::move(source);
    }
  }
  if (unit.parts.empty())
    return {&unit};
  return llvm::map_to_vector<1>(
      unit.parts, [](const std::unique_ptr<Unit> &part) { return part.get(); });
}

void Workload::addJobs(const Entry &entry, llvm::StringMap<Unit *> &known) {
  if (entry.files.empty())
    return;
  const Settings &settings = entry.settings;
  const std::vector<Variant::Values> none(1),
      macros = settings.defines.expand(), constants = settings.spec.expand();
  BuildOptions options = getBuildOptions(entry, plan);
  bool passesDefines = settings.passesDefines();
  for (const std::string &file : entry.files) {
    Unit *read = settings.build.empty() ? known[file] : nullptr;
    bool isGLSL = read && read->source.kind == Source::Kind::GLSL;
    std::string path = read ? read->path : file;
    auto original = std::make_shared<Original>();
    for (const Variant::Values &defines :
         isGLSL || passesDefines ? macros : none) {
      Unit *unit = read;
      if (isGLSL || !read) {
        options.defines = defines;
        Unit *&built = known['\0' + toBytes(file, options)];
        if (!built) {
          built = units.emplace_back(std::make_unique<Unit>()).get();
          built->path = path;
          built->build = options;
          built->glsl = read;
          built->original = original;
        }
        unit = built;
      }
      for (Unit *part : getParts(*unit, settings)) {
        part->jobCount += constants.size();
        for (const Variant::Values &spec : constants)
          jobs.push_back({&entry,
                          path,
                          {defines, spec},
                          getGroup(settings.group, path, {defines, spec}),
                          part});
      }
    }
  }
}

void Workload::buildFiles() {
  // The files that are only read come first.
  auto built = ArrayRef(units).drop_while(
      [](const std::unique_ptr<Unit> &unit) { return !unit->build; });
  std::atomic<size_t> done = 0;
  loader.forEach(built.size(), [&](size_t index) {
    built[index]->failure =
        takeMessages(built[index]->runBuild(plan.unsaved, plan.cache.get()));
    observer.showProgress("built", ++done, built.size(), "shaders");
  });
}

void Workload::tryBytecode() {
  std::vector<Unit *> tried;
  std::vector<Source *> sources;
  for (const std::unique_ptr<Unit> &unit : units) {
    if (unit->source.kind == Source::Kind::MLIRBytecode) {
      tried.push_back(unit.get());
      sources.push_back(&unit->source);
    }
  }
  loader.tryBytecode(sources, [&](size_t index, llvm::Error error) {
    tried[index]->failure = takeMessages(std::move(error));
  });
}

/// The messages of an error in the text or the binary of `unit`.
static std::vector<Note> explain(llvm::Error error, Unit &unit) {
  std::vector<Note> messages = takeMessages(std::move(error));
  for (Note &note : messages) {
    if (!note.location.file.empty())
      unit.relocate(note.location);
    else if (!StringRef(note.message).starts_with(unit.path))
      note.message = unit.path + ": " + note.message;
    else if (!unit.originalLines.empty())
      note.message += "; this is in the text that its build wrote";
  }
  return messages;
}

void Workload::loadAndRun(Job &job,
                          function_ref<llvm::Error(Job &, LoadFn)> work) {
  Unit &unit = *job.unit;
  std::unique_lock lock(unit.mutex);
  if (unit.failure.empty() && !unit.parsed)
    unit.failure =
        explain(loader.parse(unit.source).moveInto(unit.parsed), unit);
  job.failure = unit.failure;
  if (!job.failure.empty())
    return;

  // The variants of an MLIR file take turns, since they share a context in
  // which an analysis may load a dialect.
  if (unit.source.isShader())
    lock.unlock();
  bool isOnlyUse = unit.jobCount == 1 &&
                   getSubgroupSizeKeys(job.getSpecialization()).empty();
  auto load = [&](const Specialization &values) {
    llvm::Expected<Input> input = loader.specialize(
        *unit.parsed, values, job.entry->settings.host, isOnlyUse);
    if (input)
      job.constants = input->constants;
    return input;
  };
  job.failure = explain(work(job, load), unit);
}

/// Notes that `job` is done, and frees the parse after the last of its unit.
static void finishJob(Job &job) {
  job.isLoaded = job.failure.empty();
  std::scoped_lock lock(job.unit->mutex);
  if (++job.unit->jobsDone == job.unit->jobCount)
    job.unit->parsed.reset();
}

void Workload::forEachJob(function_ref<bool(Job &)> recall,
                          function_ref<llvm::Error(Job &, LoadFn)> work) {
  std::atomic<size_t> done = 0;
  StringRef noun = jobs.size() > units.size() ? "variants" : "files";
  loader.forEach(jobs.size(), [&](size_t index) {
    Job &job = jobs[index];
    if (!recall(job))
      loadAndRun(job, work);
    finishJob(job);
    observer.showProgress("checked", ++done, jobs.size(), noun);
  });
}

std::optional<Input> Workload::load(Job &job) {
  std::optional<Input> input;
  Specialization values = job.getSpecialization();
  if (!getSubgroupSizeKeys(values).empty())
    job.failure = {
        {{},
         "only check can try a constant at each subgroup size; give a number"}};
  else
    loadAndRun(
        job, [&](Job &, LoadFn load) { return load(values).moveInto(input); });
  finishJob(job);
  return input;
}

bool Workload::reportFailures() {
  for (const auto &[file, message] : plan.errors)
    observer.reportUnusable(file,
                            llvm::createStringError(file + ": " + message));

  llvm::StringMap<size_t> variantCounts, positions;
  std::vector<std::vector<const Job *>> sharers;
  for (const Job &job : jobs) {
    ++variantCounts[job.file];
    if (job.failure.empty())
      continue;
    auto [position, isNew] = positions.try_emplace(
        job.file + '\0' + job.failure.front().message, sharers.size());
    (isNew ? sharers.emplace_back() : sharers[position->second])
        .push_back(&job);
  }
  for (ArrayRef<const Job *> failed : sharers) {
    const Job &first = *failed.front();
    std::vector<Note> messages = first.failure;
    if (failed.size() != variantCounts[first.file] && !first.variant.empty()) {
      std::string variant = " [" + formatVariant(first.variant) + "]";
      if (failed.size() > 1)
        variant += " and " + std::to_string(failed.size() - 1) + " more";
      std::string &text = messages.front().message;
      text.insert(StringRef(text).starts_with(first.file + ": ")
                      ? first.file.size()
                      : text.size(),
                  variant);
    }
    observer.reportUnusable(
        first.file, llvm::make_error<LocatedError>(std::move(messages)));
  }
  return !plan.errors.empty() || !sharers.empty();
}

bool Job::isExcepted(Rule rule, StringRef kernel,
                     const SourceLocation &location) const {
  return entry->settings.exceptions.covers(rule, kernel, [&] {
    Exception::Place place{file, location};
    unit->relocate(place.location);
    place.isIncluded = unit->build && place.location.file != file;
    return place;
  });
}

CheckOptions Workload::getCheckOptions(const Job &job) const {
  CheckOptions options = job.entry->settings.getCheckOptions();
  options.assumptions.constants = job.getSpecialization();
  options.isExcepted = [&](const Result &result, const Finding &finding) {
    return job.isExcepted(finding.rule, result.kernel.value_or(""),
                          finding.location);
  };
  return options;
}

void Workload::label(const Job &job, MutableArrayRef<Result> results) const {
  for (Result &result : results) {
    result.file = job.file;
    result.variant = job.variant;
    result.group = job.group;
    for (Finding &finding : result.findings)
      finding.forEachLocation(
          [&](SourceLocation &location) { job.unit->relocate(location); });
    for (Caveat &caveat : llvm::concat<Caveat>(result.conditions, result.gaps))
      job.unit->relocate(caveat.location);
  }
}
