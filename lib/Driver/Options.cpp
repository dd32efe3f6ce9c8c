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
static cl::SubCommandGroup judging{&commands.check, &commands.compile,
                                   &commands.require};
static cl::SubCommandGroup reading{&commands.check, &commands.compile,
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
static cl::list<std::string> ruleOperands(cl::Positional, cl::desc("[RULE...]"),
                                          cl::sub(commands.rules), ours);

static cl::list<std::string> devices(
    "device", cl::value_desc("D"), cl::sub(withDevice), ours,
    cl::desc("A profile, FILE.json, FILE.json#PROFILE or 'all'; may repeat"));
static cl::list<std::string> overrides(
    "set", cl::value_desc("FIELD=VALUE"), cl::sub(withDevice), ours,
    cl::desc("Override a field of the device, as in shaderFloat64=false"));
static cl::list<std::string> specs(
    "spec", cl::value_desc("ID=VALUE"), cl::sub(reading), ours,
    cl::desc("Set a specialization constant or override, by number or "
             "name;\nthe value 'subgroup-size' tries each size of the device"));

static cl::opt<std::string>
    workgroupSize("workgroup-size", cl::value_desc("X,Y,Z"), cl::sub(reading),
                  ours,
                  cl::desc("The workgroup size that the host dispatches"));
static cl::opt<std::string>
    groups("groups", cl::value_desc("X,Y,Z"), cl::sub(judging), ours,
           cl::desc("The group count that the host dispatches"));
static cl::opt<std::string>
    problemSize("problem-size", cl::value_desc("X,Y,Z"), cl::sub(reading), ours,
                cl::desc("The number of invocations needed"));
static cl::list<std::string> assumedValues(
    "assume", cl::value_desc("NAME=VALUE"), cl::sub(judging),
    cl::sub(commands.import), ours,
    cl::desc("The value, or the range LOW..HIGH, that the host gives to a\n"
             "scalar argument, a push constant or a uniform; may repeat"));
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
static cl::list<std::string>
    silenced("silence", cl::value_desc("RULE[@KERNEL]"), cl::CommaSeparated,
             cl::sub(judging), ours,
             cl::desc("Drop a rule's findings, everywhere or for one kernel"));
static cl::list<std::string>
    raised("raise", cl::value_desc("RULE[@KERNEL]"), cl::CommaSeparated,
           cl::sub(judging), ours,
           cl::desc("Turn a rule's warnings into errors"));

static cl::opt<ScalarArguments> scalarArguments(
    "scalar-arguments", cl::sub(judging), ours,
    cl::desc("How scalars reach a compiled kernel"),
    cl::init(ScalarArguments::Buffers),
    cl::values(clEnumValN(ScalarArguments::Buffers, "buffers",
                          "a storage buffer each (default)"),
               clEnumValN(ScalarArguments::PushConstants, "push-constants",
                          "one block of push constants")));
static cl::opt<bool>
    reportOnly("report-only", cl::sub(reporting), ours,
               cl::desc("Turn errors into warnings, and exit with 0"));
static cl::opt<bool>
    strict("strict", cl::sub(reporting), ours,
           cl::desc("Fail on warnings and undecided verdicts too"));
static cl::opt<bool>
    prove("prove", cl::sub(reporting), ours,
          cl::desc("Show the conditions of the proofs as remarks, and what\n"
                   "could not be proved as undecided warnings"));
static cl::opt<bool> quiet("quiet", cl::sub(reporting), ours,
                           cl::desc("Print no table or summary"));
static cl::opt<bool>
    fit("fit", cl::sub(commands.compile), ours,
        cl::desc("Resize workgroups that are too large, where that is safe"));
static cl::opt<Format>
    format("format", cl::sub(withDevice), cl::sub(commands.rules), ours,
           cl::desc("The form of the report"), cl::init(Format::Text),
           cl::values(clEnumValN(Format::Text, "text", "for people (default)"),
                      clEnumValN(Format::JSON, "json", "for scripts"),
                      clEnumValN(Format::SARIF, "sarif",
                                 "SARIF 2.1.0, from check and compile")));
static cl::opt<std::string>
    output("o", cl::value_desc("PATH"), cl::sub(judging),
           cl::sub(commands.import), ours,
           cl::desc("The folder for compile's output; otherwise a file in "
                    "place of standard output"));
static cl::opt<unsigned>
    threads("jobs", cl::value_desc("N"), cl::sub(judging), ours,
            cl::desc("Use at most N threads (default: one for each core)"));

/// Reads "16", "16,16" or "16x16x1".
static llvm::Error parseSize(const cl::opt<std::string> &option, int64_t least,
                             SmallVectorImpl<int64_t> &axes) {
  if (option.getNumOccurrences() == 0)
    return llvm::Error::success();
  std::string text = StringRef(option).lower();
  llvm::replace(text, 'x', ',');
  for (StringRef axis : llvm::split(text, ',')) {
    if (axis.trim().getAsInteger(10, axes.emplace_back()) ||
        axes.back() < least || axes.size() > 3)
      return llvm::createStringError(
          "--" + option.ArgStr + " takes one to three whole numbers" +
          (least == 0 ? " that are not negative" : "") +
          ", as in 16,16 or 16x16, not '" + option + "'");
  }
  return llvm::Error::success();
}

static llvm::Error parseHost(HostOptions &host) {
  host.bufferLabels = *&bufferLabels;
  if (llvm::Error error =
          parseSize(workgroupSize, INT64_MIN, host.workgroupSize))
    return error;
  if (llvm::Error error = parseSize(groups, INT64_MIN, host.groups))
    return error;
  return parseSize(problemSize, 0, host.problemSize);
}

static llvm::Error parseDevices(std::vector<DeviceSelector> &selectors) {
  std::vector<std::string> names;
  for (StringRef name : llvm::concat<std::string>(deviceOperands, devices)) {
    if (name.empty())
      return llvm::createStringError(
          "--device needs a profile's name or a file");
    for (StringRef each : name.equals_insensitive("all")
                              ? Device::getProfileNames()
                              : ArrayRef(name))
      if (!llvm::is_contained(names, each))
        names.push_back(each.str());
  }
  if (names.empty())
    names.emplace_back();
  for (const std::string &name : names)
    if (llvm::Error error = DeviceSelector::create(name, *&overrides)
                                .moveInto(selectors.emplace_back()))
      return error;
  return llvm::Error::success();
}

static llvm::Error parsePolicy(Policy &policy) {
  policy = {strictHelpers,      *&allowedOps, *&deniedOps, *&reservedLabels,
            *&reservedSuffixes, *&silenced,   *&raised};
  if (llvm::is_contained(reservedSuffixes, ""))
    return llvm::createStringError("--reserved-suffix cannot be empty");
  for (StringRef rule : llvm::concat<std::string>(silenced, raised))
    if (llvm::Error error = verifyRuleId(rule.split('@').first))
      return error;
  return llvm::Error::success();
}

llvm::Error gpu_validation::refuseToOverwrite(ArrayRef<std::string> inputs,
                                              StringRef output) {
  if (output == "-" || !llvm::sys::fs::is_regular_file(output))
    return llvm::Error::success();
  for (StringRef input : inputs)
    if (llvm::sys::fs::equivalent(input, output))
      return llvm::createStringError("-o would overwrite the input '" + input +
                                     "'");
  return llvm::Error::success();
}

/// Whatever on the command line may be the path of a file that is read.
static std::vector<std::string> getNamedFiles() {
  std::vector<std::string> paths = *&files;
  for (const std::string &device : devices) {
    if (llvm::is_contained(Device::getProfileNames(), device))
      continue;
    paths.push_back(device);
    // Both a folder's name and a profile's may hold a '#'.
    for (auto [index, letter] : llvm::enumerate(device))
      if (letter == '#')
        paths.push_back(device.substr(0, index));
  }
  return paths;
}

llvm::Expected<Options> gpu_validation::getOptions() {
  Options options;
  llvm::append_range(
      options.operands,
      llvm::concat<std::string>(files, deviceOperands, ruleOperands));
  if (commands.devices)
    llvm::append_range(options.operands, devices);
  llvm::Error error =
      llvm::joinErrors(llvm::joinErrors(parseDevices(options.devices),
                                        parseSpecialization(*&specs, "--spec")
                                            .moveInto(options.specialization)),
                       llvm::joinErrors(parseHost(options.host),
                                        parsePolicy(options.analysis.policy)));
  if (error)
    return error;
  if (llvm::Error error =
          Assumptions::parse(*&assumedValues, *&bufferSizes, "--")
              .moveInto(options.checks.assumptions))
    return error;
  if (format == Format::SARIF && !commands.check && !commands.compile)
    return llvm::createStringError("only check and compile write SARIF");
  if (llvm::Error error = refuseToOverwrite(getNamedFiles(), output))
    return error;

  options.analysis.scalarArguments = scalarArguments;
  options.checks.policy = options.analysis.policy;
  options.checks.reportOnly = reportOnly;
  options.checks.prove = prove;
  options.checks.listRequirements = format == Format::JSON;
  options.format = format;
  options.output = output;
  options.strict = strict;
  options.quiet = quiet;
  options.fit = fit;
  options.threads = threads;
  return options;
}
