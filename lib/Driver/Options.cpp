//===- Options.cpp - The command line -------------------------------------===//

#include "Options.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace mlir;
using namespace mlir::gpu_validation;
namespace cl = llvm::cl;

Commands &gpu_validation::getCommands() {
  static Commands commands;
  return commands;
}

static Commands &commands = getCommands();
static const cl::cat ours(commands.category);
static cl::SubCommandGroup judging{&commands.check, &commands.header,
                                   &commands.compile, &commands.require};
static cl::SubCommandGroup reading{&commands.check,   &commands.header,
                                   &commands.compile, &commands.require,
                                   &commands.advise,  &commands.import};
static cl::SubCommandGroup withProject{&commands.check, &commands.header,
                                       &commands.require, &commands.advise};
static cl::SubCommandGroup readingGLSL{&commands.check, &commands.header,
                                       &commands.require, &commands.advise,
                                       &commands.import};
static cl::SubCommandGroup reporting{&commands.check, &commands.compile};
static cl::SubCommandGroup withDevice{&commands.check, &commands.compile,
                                      &commands.advise, &commands.devices};

static cl::list<std::string> files(cl::Positional, cl::desc("FILE..."),
                                   cl::sub(reading), ours);
static cl::list<std::string> deviceOperands(cl::Positional,
                                            cl::desc("[DEVICE...]"),
                                            cl::sub(commands.devices), ours);
static cl::list<std::string> folderOperands(cl::Positional,
                                            cl::desc("FOLDER[#FILTER]"),
                                            cl::sub(commands.condense), ours);
static cl::list<std::string> ruleOperands(cl::Positional, cl::desc("[RULE...]"),
                                          cl::sub(commands.rules), ours);

static cl::list<std::string> devices(
    "device", cl::value_desc("D"), cl::sub(withDevice),
    cl::sub(commands.header), ours,
    cl::desc("A profile, FILE.json, FILE.json#PROFILE or 'all'; may repeat.\n"
             "A folder of device files is a fleet, which a filter may follow,\n"
             "as in reports/#android,arm,1.1"));
static cl::list<std::string> overrides(
    "set", cl::value_desc("FIELD=VALUE"), cl::sub(withDevice),
    cl::sub(commands.header), ours,
    cl::desc("Override a field of the device, as in shaderFloat64=false"));
static cl::list<std::string>
    specs("spec", cl::value_desc("ID=VALUE"), cl::sub(reading), ours,
          cl::desc("Set a specialization constant or override, by number or "
                   "name.\nA list, as in 0=64,128, makes variants, "
                   "and\n'subgroup-size' tries each size of the device"));

static SingleFlag<std::string> projectFile(
    "project", cl::value_desc("FILE"), cl::sub(withProject), ours,
    cl::desc("The project file (default, with no input: gpu-validation.yaml)"));
static cl::opt<bool> wholeProject(
    "whole-project", cl::sub(withProject), ours,
    cl::desc("Take the project's inputs as well as those that are named"));
static cl::opt<bool> changedFiles(
    "changed", cl::sub(commands.check), ours,
    cl::desc("Check what the project has that rests on the named files"));
static SingleFlag<std::string>
    cacheFolder("cache", cl::value_desc("FOLDER"), cl::sub(readingGLSL), ours,
                cl::desc("Keep builds and results there for later runs"));
static SingleFlag<std::string> cachePolicy(
    "cache-policy", cl::value_desc("POLICY"), cl::sub(readingGLSL), ours,
    cl::desc(
        "Limits for the cache, as in cache_size_bytes=500m:prune_after=24h"));
static SingleFlag<std::string> generatedFolder(
    "generated", cl::value_desc("FOLDER"), cl::sub(withProject), ours,
    cl::desc("Where to find the project's files that a build generates"));
static cl::list<std::string>
    defines("D", cl::Prefix, cl::value_desc("NAME=VALUE"), cl::sub(readingGLSL),
            ours,
            cl::desc("Define a macro for GLSL; several values make variants"));
static cl::list<std::string>
    includes("I", cl::Prefix, cl::value_desc("FOLDER"), cl::sub(readingGLSL),
             ours,
             cl::desc("A folder in which GLSL's #include looks; may repeat"));
static SingleFlag<std::string>
    targetEnv("target-env", cl::value_desc("vulkan1.N"), cl::sub(readingGLSL),
              ours,
              cl::desc("The version of Vulkan that GLSL is compiled for"));
static SingleFlag<std::string>
    group("one-of", cl::value_desc("NAME"), cl::sub(commands.check),
          cl::sub(commands.require), ours,
          cl::desc("A device need run only one of the files and variants"));
static SingleFlag<std::string>
    baseline("baseline", cl::value_desc("REPORT.json"), cl::sub(commands.check),
             ours, cl::desc("Let the findings of an earlier JSON report pass"));
static cl::opt<bool> splitInput(
    "split-input-file", cl::sub(commands.check), cl::sub(commands.require),
    ours, cl::desc("Split MLIR files at '// -----', and read each part alone"));
static SingleFlag<std::string>
    depfile("depfile", cl::value_desc("TARGET.d"), cl::sub(commands.check),
            cl::sub(commands.header), ours,
            cl::desc("Write a Make rule that lists the files that were read"));

static SingleFlag<std::string>
    workgroupSize("workgroup-size", cl::value_desc("X,Y,Z"), cl::sub(reading),
                  ours,
                  cl::desc("The workgroup size that the host dispatches"));
static SingleFlag<std::string>
    groups("groups", cl::value_desc("X,Y,Z"), cl::sub(judging), ours,
           cl::desc("The group count that the host dispatches"));
static SingleFlag<std::string>
    problemSize("problem-size", cl::value_desc("X,Y,Z"), cl::sub(reading), ours,
                cl::desc("The number of invocations needed"));
static cl::list<std::string> assumedValues(
    "assume", cl::value_desc("NAME=VALUE"), cl::sub(judging),
    cl::sub(commands.import), ours,
    cl::desc("The value, or the range LOW..HIGH, that the host gives to a\n"
             "scalar argument, a push constant or a uniform; or a formula,\n"
             "such as 'bytes(words) == 4 * count'; may repeat"));
static cl::list<std::string> bufferSizes(
    "buffer-size", cl::value_desc("BINDING=BYTES"), cl::sub(judging),
    cl::sub(commands.import), ours,
    cl::desc("The size of a buffer, by name or as SET:BINDING; may repeat"));
static cl::list<std::string>
    bufferLabels("buffer-label", cl::value_desc("L"), cl::sub(judging), ours,
                 cl::desc("A buffer of the host; may repeat"));

static cl::list<std::string> reservedLabels(
    "reserved-label", cl::value_desc("L"), cl::sub(judging), ours,
    cl::desc("A binding name that the host resolves itself; may repeat"));
static cl::list<std::string> reservedSuffixes(
    "reserved-suffix", cl::value_desc("S"), cl::sub(judging), ours,
    cl::desc("A suffix that the host strips from binding names; may repeat"));
static cl::opt<bool>
    strictHelpers("strict-helpers", cl::sub(judging), ours,
                  cl::desc("Allow a called function one result and no gpu op"));
static cl::list<std::string>
    allowedOps("allow-op", cl::value_desc("OP"), cl::CommaSeparated,
               cl::sub(judging), ours,
               cl::desc("Take an op, or 'dialect.*', as supported"));
static cl::list<std::string>
    deniedOps("deny-op", cl::value_desc("OP"), cl::CommaSeparated,
              cl::sub(judging), ours, cl::desc("Refuse an op, or 'dialect.*'"));
static cl::list<std::string> describedOps(
    "describe-op", cl::value_desc("OP=MEANING"), cl::CommaSeparated,
    cl::sub(judging), ours,
    cl::desc("Allow an op, and say what it is: an id such as thread_id.x,\n"
             "barrier, binding, allocation, pure, reads or writes"));
static cl::list<std::string>
    silenced("silence", cl::value_desc("RULE[@WHERE]"), cl::CommaSeparated,
             cl::sub(judging), ours,
             cl::desc("Drop a rule's findings, everywhere or for one\nKERNEL, "
                      "FILE or FILE:LINE"));
static cl::list<std::string>
    raised("raise", cl::value_desc("RULE[@KERNEL]"), cl::CommaSeparated,
           cl::sub(judging), ours,
           cl::desc("Turn a rule's warnings into errors"));

static SingleFlag<ScalarArguments> scalarArguments(
    "scalar-arguments", cl::sub(judging), ours,
    cl::desc("How scalars reach a compiled kernel"),
    cl::init(ScalarArguments::Buffers),
    cl::values(clEnumValN(ScalarArguments::Buffers, "buffers",
                          "a storage buffer each (default)"),
               clEnumValN(ScalarArguments::PushConstants, "push-constants",
                          "one block of push constants")));
static cl::opt<bool>
    reportOnly("report-only", cl::sub(reporting), cl::sub(commands.header),
               ours, cl::desc("Turn errors into warnings, and exit with 0"));
static cl::opt<bool>
    strict("strict", cl::sub(reporting), cl::sub(commands.header), ours,
           cl::desc("Fail on warnings and undecided verdicts too"));
static cl::opt<bool>
    prove("prove", cl::sub(reporting), ours,
          cl::desc("Show the conditions of the proofs as remarks, and what\n"
                   "could not be proved as undecided warnings"));
static cl::opt<bool> quiet("quiet", cl::sub(reporting), ours,
                           cl::desc("Print no table or summary"));
static cl::opt<bool> verbose("verbose", cl::sub(reporting), ours,
                             cl::desc("Leave nothing out of a long report"));
static cl::opt<bool>
    fit("fit", cl::sub(commands.compile), ours,
        cl::desc("Resize workgroups that are too large, where that is safe"));
static SingleFlag<Format>
    format("format", cl::sub(withDevice), cl::sub(commands.rules), ours,
           cl::desc("The form of the report"), cl::init(Format::Text),
           cl::values(clEnumValN(Format::Text, "text", "for people (default)"),
                      clEnumValN(Format::JSON, "json", "for scripts"),
                      clEnumValN(Format::SARIF, "sarif",
                                 "SARIF 2.1.0, from check and compile")));
static SingleFlag<std::string>
    output("o", cl::value_desc("PATH"), cl::sub(judging),
           cl::sub(commands.condense), cl::sub(commands.import), ours,
           cl::desc("The folder for compile's output; otherwise a file in "
                    "place of standard output"));
static SingleFlag<unsigned>
    threads("jobs", cl::value_desc("N"), cl::sub(commands.condense),
            cl::sub(judging), ours,
            cl::desc("Use at most N threads (default: one for each core)"));

static llvm::Error parseHost(HostOptions &host) {
  host.bufferLabels = *&bufferLabels;
  for (auto [flag, least, axes] :
       {std::tuple(&workgroupSize, INT64_MIN, &host.workgroupSize),
        {&groups, INT64_MIN, &host.groups},
        {&problemSize, 0, &host.problemSize}})
    if (flag->getNumOccurrences() != 0)
      if (llvm::Error error =
              parseSize(*flag, "--" + flag->ArgStr, least, *axes))
        return error;
  return llvm::Error::success();
}

static llvm::Error parseVariants(Settings &settings) {
  for (StringRef setting : specs) {
    auto [key, values] = setting.split('=');
    SmallVector<StringRef> each;
    values.split(each, ',');
    for (StringRef value : each) {
      if (key.trim().empty() || value.trim().empty())
        return llvm::createStringError("--spec takes ID=VALUE, not '" +
                                       setting + "'");
      settings.spec.add(key.trim(), value.trim());
    }
  }
  for (StringRef setting : defines) {
    auto [name, value] = setting.split('=');
    if (llvm::Error error = verifyMacroName(name, "-D"))
      return error;
    settings.defines.add(name, value);
  }
  if (group.getNumOccurrences() != 0 && group.empty())
    return llvm::createStringError("--one-of needs a name for the group");
  settings.group = group;
  settings.includes = *&includes;
  settings.targetEnv = targetEnv;
  return targetEnv.getNumOccurrences() == 0
             ? llvm::Error::success()
             : verifyTargetEnv(targetEnv, "--target-env");
}

static llvm::Error parsePolicy(Settings &settings) {
  settings.policy = {strictHelpers,    *&allowedOps,       *&deniedOps,
                     *&reservedLabels, *&reservedSuffixes, {},
                     *&raised,         *&describedOps};
  if (llvm::is_contained(reservedSuffixes, ""))
    return llvm::createStringError("--reserved-suffix cannot be empty");
  for (StringRef text : silenced) {
    auto exception = Exception::parseFlag(text);
    if (!exception)
      return exception.takeError();
    settings.exceptions.add(std::move(*exception));
  }
  return settings.policy.verify();
}

/// Fails if the `NAME=VALUE` settings of `flag` give one name two values.
static llvm::Error refuseConflicts(const cl::list<std::string> &flag) {
  llvm::StringMap<StringRef> values;
  for (StringRef setting : flag) {
    if (&flag == &assumedValues && Assumptions::isFormula(setting))
      continue;
    auto [name, value] = setting.split('=');
    if (StringRef first = values.try_emplace(name.trim(), value).first->second;
        first != value)
      return llvm::createStringError("--" + flag.ArgStr + " gives '" + name +
                                     "' both '" + first + "' and '" + value +
                                     "'");
  }
  return llvm::Error::success();
}

/// A flag that is not given leaves the project file's value.
template <typename Value>
static std::optional<Value> getIfGiven(const cl::opt<Value> &flag) {
  return flag.getNumOccurrences() == 0 ? std::nullopt
                                       : std::optional<Value>(flag);
}

static llvm::Error parseSettings(Settings &settings) {
  for (const cl::list<std::string> &flag :
       {std::cref(overrides), std::cref(assumedValues), std::cref(bufferSizes)})
    if (llvm::Error error = refuseConflicts(flag))
      return error;
  settings.deviceOverrides = *&overrides;
  settings.scalarArguments = getIfGiven(scalarArguments);
  settings.strict = getIfGiven(strict);
  settings.splitsInput = getIfGiven(splitInput);
  settings.prove = getIfGiven(prove);
  settings.reportOnly = getIfGiven(reportOnly);
  if (llvm::Error error = llvm::joinErrors(
          parseVariants(settings),
          llvm::joinErrors(parseHost(settings.host), parsePolicy(settings))))
    return error;
  return Assumptions::parse(*&assumedValues, *&bufferSizes, "--")
      .moveInto(settings.assumptions);
}

/// Whether the command reads the project file of the current folder.
static bool readsDefaultProject() {
  // With a class of operation, advice is asked for no kernel.
  bool wantsInput =
      commands.check || commands.header || commands.require ||
      (commands.advise &&
       commands.advise.OptionsMap.lookup("op-class")->getNumOccurrences() == 0);
  return changedFiles || (wantsInput && files.empty() &&
                          llvm::sys::fs::exists(defaultProjectFile));
}

llvm::Expected<Options> gpu_validation::getOptions() {
  Options options;
  Request &request = options.request;
  request.inputs = *&files;
  request.projectFile =
      getIfGiven(projectFile)
          .value_or(readsDefaultProject() ? defaultProjectFile.str() : "");
  if (!wholeProject && changedFiles)
    request.selection = Selection::Changed;
  else if (!wholeProject && !files.empty())
    request.selection = Selection::Named;
  request.cacheFolder = getIfGiven(cacheFolder);
  request.cachePolicy = cachePolicy;
  request.generatedFolder = generatedFolder;
  request.baseline = getIfGiven(baseline);
  llvm::append_range(
      request.devices,
      llvm::concat<std::string>(deviceOperands, folderOperands, devices));
  if (llvm::is_contained(request.devices, ""))
    return llvm::createStringError("--device needs a profile's name or a file");
  if (llvm::Error error = parseSettings(request.settings))
    return error;
  if (format == Format::SARIF && !commands.check && !commands.compile)
    return llvm::createStringError("only check and compile write SARIF");

  options.rules = *&ruleOperands;
  options.format = format;
  options.output = output;
  options.depfile = depfile;
  options.quiet = quiet;
  options.verbose = verbose;
  options.fit = fit;
  options.threads = threads;
  return options;
}
