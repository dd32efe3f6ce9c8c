//===- FleetCommands.cpp - gpu-validate condense, and fleets --------------===//

#include "Commands.h"
#include "gpu-validation/Device/Description.h"
#include "gpu-validation/Device/Fleet.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::gpu_validation;

llvm::Error gpu_validation::prepareFleet(Session &session) {
  Commands &commands = getCommands();
  Plan &plan = session.plan;
  if (plan.fleetDescription.empty())
    return llvm::Error::success();
  // `require` finds a device, and so has no use for those of the project.
  if (commands.require) {
    StringRef description = plan.fleetDescription;
    session.console.getGuard().protect(description);
    session.console.getGuard().protect(description.rsplit('#').first);
    return llvm::Error::success();
  }
  if (!commands.check && !commands.condense && !commands.devices)
    return llvm::createStringError(
        plan.fleetDescription +
        ": this is a fleet, which only 'check' takes; name a profile or a "
        "device file with --device");
  return loadFleet(plan, session.loader, session.console);
}

static void warnOfUnreadable(const Fleet &fleet, Console &console) {
  for (const std::string &message : fleet.unreadable)
    console.warn(message);
}

ExitStatus gpu_validation::listFleet(Session &session) {
  const Plan &plan = session.plan;
  if (!plan.devices.empty())
    return session.console.fail("devices lists a fleet only on its own");
  warnOfUnreadable(*plan.fleet, session.console);
  return session.console.writeTo("", [&](raw_ostream &os) {
    if (session.options.format == Format::JSON)
      return printDevicesAsJSON(*plan.entries.back().fleet, os);
    constexpr const char *row = "{0,-9}{1,-13}{2,-5}{3,5}  {4}\n";
    os << llvm::formatv(row, "system", "vendor", "API", "files", "model");
    for (const Fleet::Member &member : plan.fleet->members)
      os << llvm::formatv(row, member.system, member.getVendor(),
                          member.device.getVulkanVersion().str(),
                          member.fileCount, makePrintable(member.model));
  });
}

ExitStatus gpu_validation::runCondense(Session &session) {
  const Plan &plan = session.plan;
  if (!plan.fleet || session.options.request.devices.size() != 1)
    return session.console.fail("condense needs one folder of device files");
  warnOfUnreadable(*plan.fleet, session.console);
  return session.console.writeTo(
      session.options.output, [&](raw_ostream &os) { plan.fleet->write(os); });
}
