// A fault in a helper notes the calls that lead to it from the innermost out,
// those that were inlined too, and then its other notes.
// RUN: expect-exit 1 gpu-validate check %s --silence=unread-code 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not="called from"

gpu.module @kernels {
  func.func private @missing() loc("lib.cu":1:1)
  func.func @helper() {
    // CHECK: lib.cu:2:1: error: 'missing' has no body
    // CHECK: lib.cu:3:1: note: called from here
    // CHECK: main.cu:4:1: note: called from here
    // CHECK: lib.cu:1:1: note: it is declared here
    func.call @missing() : () -> () loc(callsite("lib.cu":2:1 at "lib.cu":3:1))
    return
  }
  func.func private @absent() loc("lib.cu":5:1)
  func.func @placeless() {
    // A fault that has no place of its own stands at the call.
    // CHECK: main.cu:6:1: error: 'absent' has no body
    // CHECK: main.cu:6:1: note: called from here
    // CHECK: lib.cu:5:1: note: it is declared here
    func.call @absent() : () -> () loc(unknown)
    return
  }
  gpu.func @main() kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    func.call @helper() : () -> () loc("main.cu":4:1)
    func.call @placeless() : () -> () loc("main.cu":6:1)
    gpu.return
  }
}
