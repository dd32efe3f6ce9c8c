//===- PrintPrograms.cpp - gpu-validate check --print-program -------------===//

#include "Commands.h"
#include "gpu-validation/Program/Behaviour.h"

using namespace mlir;
using namespace mlir::gpu_validation;
using program::Opcode;

static llvm::cl::opt<bool> printProgram(
    "print-program", llvm::cl::Hidden, llvm::cl::sub(getCommands().check),
    llvm::cl::desc(
        "Print and verify each kernel's program, and check nothing"));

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

std::optional<ExitStatus>
gpu_validation::printPrograms(Session &session, ArrayRef<std::string> paths) {
  if (!printProgram)
    return std::nullopt;
  for (const std::string &path : paths) {
    llvm::Expected<Source> source = readSource(path);
    if (!source)
      return session.console.fail(source.takeError());
    llvm::Expected<Input> input =
        session.loader.load(*source, session.options.specialization);
    if (!input)
      return session.console.fail(input.takeError());
    Kernels kernels(*input->module,
                    session.options.analysis.withBehaviours(input->behaviours));
    for (const Kernel &kernel : kernels.getKernels())
      if (llvm::Error error = printKernel(kernel, llvm::outs()))
        return session.console.fail(
            llvm::createFileError(path, std::move(error)));
  }
  return ExitStatus::Success;
}
