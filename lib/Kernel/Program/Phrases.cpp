//===- Phrases.cpp - A program's parts in words ---------------------------===//

#include "gpu-validation/Kernel/Program.h"

using namespace mlir::gpu_validation;
using namespace mlir::gpu_validation::program;

std::string program::explain(const Unread &code) {
  std::string subject = "'" + code.subject + "'";
  switch (code.cause) {
  case Unread::Cause::UnknownOperation:
    return "what " + subject + " does is not known";
  case Unread::Cause::InlineAssembly:
    return "the assembly in " + subject + " is not read";
  case Unread::Cause::MissingBody:
    return code.subject.empty() ? "a function that it calls has no body"
                                : "function " + subject + " has no body";
  case Unread::Cause::NotUnderstood:
    return "the body of " + subject + " is not understood: " + code.complaint;
  case Unread::Cause::TooManyCalls:
    return "the calls that lead to " + subject +
           " are too many or too deep to follow";
  case Unread::Cause::Malformed:
    return "its code is malformed";
  case Unread::Cause::Unstructured:
    return "the control flow is not structured";
  case Unread::Cause::TooDeep:
    return "the control flow is nested too deeply to follow";
  case Unread::Cause::TooLarge:
    return "the file has too much code to follow";
  case Unread::Cause::TooManyVariables:
    return "too many variables change in nested control flow";
  case Unread::Cause::Image:
    return "it writes an image, and images are not followed";
  case Unread::Cause::DeviceAddress:
    return "a buffer is reached through its device address";
  case Unread::Cause::TensorLayout:
    return "a cooperative matrix is accessed through a tensor layout";
  case Unread::Cause::ChosenPointer:
    return "a pointer is chosen at run time";
  case Unread::Cause::ChosenMemRef:
    return "a memref is chosen at run time, or by an op that is not known";
  case Unread::Cause::MatrixElements:
    return "the elements of a cooperative matrix cannot be followed";
  case Unread::Cause::UnknownSize:
    return "the size of " + subject + " is not known";
  }
  llvm_unreachable("unknown cause");
}
