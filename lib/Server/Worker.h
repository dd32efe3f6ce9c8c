//===- Worker.h - Work in a process of its own ----------------------------===//

#ifndef GPU_VALIDATION_LIB_SERVER_WORKER_H
#define GPU_VALIDATION_LIB_SERVER_WORKER_H

#include "llvm/ADT/FunctionExtras.h"
#include "llvm/Support/Error.h"

#include <sys/types.h>
#include <vector>

namespace mlir::gpu_validation::server {

/// Does one piece of work at a time, each in a fork of the server. So work can
/// be stopped at any point, gives all its memory back, and cannot crash the
/// server.
class Worker {
public:
  using Work = llvm::function_ref<std::string()>;
  /// Gets what the work returned, or why it did not.
  using Done = llvm::unique_function<void(llvm::Expected<std::string>)>;

  Worker() = default;
  Worker(const Worker &) = delete;
  /// Cancels, and waits until the compilers' files are removed.
  ~Worker();

  bool isBusy() const { return output >= 0; }
  void start(Work work, Done whenDone);
  /// Stops the work in hand and its compilers. Its `Done` is not called.
  void cancel();
  /// The descriptor to wait for, or -1.
  int getDescriptor() const { return output; }
  /// Reads from that descriptor, and calls `Done` at its end.
  void receive();

private:
  pid_t child = 0;
  int output = -1;
  std::string bytes;
  Done done;
  /// Those that were cancelled, and may still be tidying up.
  std::vector<pid_t> dying;
};

/// Appends what can be read from `descriptor`, and returns false at its end.
bool readSome(int descriptor, std::string &bytes);

} // namespace mlir::gpu_validation::server

#endif // GPU_VALIDATION_LIB_SERVER_WORKER_H
