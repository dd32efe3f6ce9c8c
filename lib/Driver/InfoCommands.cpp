//===- InfoCommands.cpp - gpu-validate devices, rules and import ----------===//

#include "Commands.h"
#include "gpu-validation/Device/Description.h"
#include "gpu-validation/Report/Rules.h"
#include "gpu-validation/Tooling/Validate.h"

using namespace mlir;
using namespace mlir::gpu_validation;

/// A device has the name of its file.
static std::string describePrintably(const Device &device) {
  std::string text;
  llvm::raw_string_ostream os(text);
  printDevice(device, os);
  return makePrintable(text, /*keepNewlines=*/true);
}

ExitStatus gpu_validation::runDevices(Session &session) {
  if (session.plan.fleet)
    return listFleet(session);
  const Options &options = session.options;
  bool listsAll = options.request.devices.empty();
  std::vector<Device> devices;
  if (listsAll)
    for (StringRef name : Device::getProfileNames())
      devices.push_back(llvm::cantFail(Device::getProfile(name)));
  else
    for (DeviceSelector &selector : session.plan.devices)
      devices.push_back(llvm::cantFail(selector.select(nullptr)));

  return session.console.writeTo("", [&](raw_ostream &os) {
    if (options.format == Format::JSON)
      printDevicesAsJSON(devices, os);
    else if (listsAll)
      printProfileList(os);
    else
      llvm::interleave(
          devices, os,
          [&](const Device &device) { os << describePrintably(device); }, "\n");
  });
}

ExitStatus gpu_validation::runRules(Session &session) {
  std::vector<Rule> rules;
  for (StringRef id : session.options.rules) {
    if (llvm::Error error = verifyRuleId(id))
      return session.console.fail(std::move(error));
    rules.push_back(*parseRule(id));
  }
  return session.console.writeTo("", [&](raw_ostream &os) {
    if (session.options.format == Format::JSON)
      printRulesAsJSON(rules.empty() ? getRules() : ArrayRef(rules), os);
    else if (rules.empty())
      printRuleList(os);
    else
      llvm::interleave(
          rules, os, [&](Rule rule) { printRule(rule, os); }, "\n");
  });
}

ExitStatus gpu_validation::runImport(Session &session) {
  if (session.options.request.inputs.size() != 1)
    return session.console.fail("import needs one file");
  Workload workload(session.plan, session.loader, session.console);
  std::optional<LoadedJob> loaded = session.loadOnly(workload, "import");
  if (!loaded)
    return ExitStatus::Unusable;
  Input &input = loaded->input;
  if (input.shaders) {
    input.module = storeShaders(std::move(*input.shaders),
                                workload.getCheckOptions(loaded->job));
    loaded->job.entry->settings.host.addTo(*input.module);
  }
  return session.console.writeTo(session.options.output, [&](raw_ostream &os) {
    input.module->print(os,
                        OpPrintingFlags().enableDebugInfo().useLocalScope());
    os << '\n';
  });
}
