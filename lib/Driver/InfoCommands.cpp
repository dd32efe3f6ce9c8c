//===- InfoCommands.cpp - gpu-validate devices, rules and import ----------===//

#include "Commands.h"
#include "gpu-validation/Checks/HostNames.h"
#include "gpu-validation/Device/Description.h"
#include "gpu-validation/Report/Rules.h"

using namespace mlir;
using namespace mlir::gpu_validation;

ExitStatus gpu_validation::runDevices(Session &session) {
  Options &options = session.options;
  bool listsAll = options.operands.empty();
  std::vector<Device> devices;
  if (listsAll)
    for (StringRef name : Device::getProfileNames())
      devices.push_back(llvm::cantFail(Device::getProfile(name)));
  else
    for (DeviceSelector &selector : options.devices)
      devices.push_back(llvm::cantFail(selector.select(nullptr)));

  return session.console.writeTo("", [&](raw_ostream &os) {
    if (options.format == Format::JSON)
      printDevicesAsJSON(devices, os);
    else if (listsAll)
      printProfileList(os);
    else
      llvm::interleave(
          devices, os, [&](const Device &device) { printDevice(device, os); },
          "\n");
  });
}

ExitStatus gpu_validation::runRules(Session &session) {
  std::vector<Rule> rules;
  for (StringRef id : session.options.operands) {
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
  if (session.options.operands.size() != 1)
    return session.console.fail("import needs one file");
  std::optional<Input> input = session.open(session.options.operands.front());
  if (!input)
    return ExitStatus::Unusable;
  const Options &options = session.options;
  Kernels kernels(*input->module,
                  options.analysis.withBehaviours(input->behaviours));
  if (llvm::Error error =
          verifyAssumptions(options.checks.assumptions, kernels.getKernels()))
    return session.console.fail(std::move(error));
  storeHazards(kernels, options.checks);
  return session.console.writeTo(options.output, [&](raw_ostream &os) {
    input->module->print(os,
                         OpPrintingFlags().enableDebugInfo().useLocalScope());
    os << '\n';
  });
}
