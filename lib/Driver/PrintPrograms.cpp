//===- PrintPrograms.cpp - gpu-validate check --print-program -------------===//

#include "Commands.h"
#include "gpu-validation/Checks/CodeFindings.h"
#include "gpu-validation/Kernel/Behaviour.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using program::Opcode;

static llvm::cl::opt<bool> printProgram(
    "print-program", llvm::cl::Hidden, llvm::cl::sub(getCommands().check),
    llvm::cl::desc(
        "Print and verify each kernel's program, and check nothing"));

static llvm::cl::opt<bool>
    printTrace("print-trace", llvm::cl::Hidden,
               llvm::cl::sub(getCommands().check),
               llvm::cl::desc("Print the engine's trace of each kernel and the "
                              "work of each rule, and check nothing"));

/// Lists where the nodes are at which findings are reported.
static void printPlaces(const Behaviour &behaviour, raw_ostream &out) {
  static constexpr std::pair<Opcode, StringLiteral> kinds[] = {
      {Opcode::Access, "access"},
      {Opcode::Barrier, "barrier"},
      {Opcode::Loop, "loop"},
      {Opcode::Unread, "unread code"}};
  const program::Program &program = behaviour.program;
  for (const program::Node &node : program.nodes) {
    for (auto [opcode, name] : kinds) {
      if (node.opcode != opcode)
        continue;
      out << name << " at " << behaviour.locate(node.origin.place);
      if (node.origin.call != 0) {
        const program::Call &call = program.calls[node.origin.call - 1];
        out << " in '" << call.callee << "', called at "
            << behaviour.locate(call.origin.place);
      }
      out << "\n";
    }
  }
}

static llvm::Error printKernel(const Kernel &kernel, raw_ostream &out) {
  out << "kernel '" << kernel.name << "'"
      << (kernel.behaviour ? "\n" : " has no program\n");
  if (!kernel.behaviour)
    return llvm::Error::success();
  program::print(kernel.behaviour->program, out);
  printPlaces(*kernel.behaviour, out);
  return program::verify(kernel.behaviour->program);
}

static llvm::Error printKernelTrace(const Kernel &kernel, const Job &job,
                                    const Workload &workload,
                                    raw_ostream &out) {
  for (DeviceSelector selector : job.entry->devices) {
    llvm::Expected<Device> device = selector.select(kernel.op);
    if (!device)
      return device.takeError();
    out << "kernel '" << kernel.name << "' on '" << device->getName() << "'\n";
    printTraces(kernel, *device, workload.getCheckOptions(job), out);
  }
  return llvm::Error::success();
}

std::optional<ExitStatus> gpu_validation::printPrograms(Session &session,
                                                        Workload &workload) {
  if (!printProgram && !printTrace)
    return std::nullopt;
  std::optional<std::deque<LoadedJob>> jobs = session.load(workload);
  if (!jobs)
    return ExitStatus::Unusable;
  for (const LoadedJob &loaded : *jobs) {
    for (const Kernel &kernel : loaded.kernels.getKernels()) {
      std::string text;
      llvm::raw_string_ostream os(text);
      llvm::Error error =
          printProgram ? printKernel(kernel, os) : llvm::Error::success();
      if (printTrace && !error)
        error = printKernelTrace(kernel, loaded.job, workload, os);
      llvm::outs() << makePrintable(text, /*keepNewlines=*/true);
      if (error)
        return session.console.fail(
            llvm::createFileError(loaded.job.file, std::move(error)));
    }
  }
  return ExitStatus::Success;
}
