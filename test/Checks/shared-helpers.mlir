// RUN: expect-exit 1 gpu-validate check %s 2>&1 | FileCheck %s

// Kernels that share helpers each get the calls that lead to a need, once.

gpu.module @m {
  func.func @wide(%x: f32) {
    %y = arith.extf %x : f32 to f64
    return
  }
  func.func @left(%x: f32) {
    func.call @wide(%x) : (f32) -> ()
    return
  }
  func.func @right(%x: f32) {
    func.call @wide(%x) : (f32) -> ()
    return
  }
  func.func @both(%x: f32) {
    func.call @left(%x) : (f32) -> ()
    func.call @right(%x) : (f32) -> ()
    return
  }

  // CHECK: :7:10: error: kernel 'first' needs shaderFloat64
  // CHECK: :11:5: note: called from here
  // CHECK: :19:5: note: called from here
  // CHECK: :[[#@LINE+2]]:5: note: called from here
  gpu.func @first(%x: f32) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    func.call @both(%x) : (f32) -> ()
    gpu.return
  }

  // CHECK: :7:10: error: kernel 'second' needs shaderFloat64
  // CHECK: :15:5: note: called from here
  // CHECK: :[[#@LINE+3]]:5: note: called from here
  // CHECK-NOT: called from here
  gpu.func @second(%x: f32) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    func.call @right(%x) : (f32) -> ()
    func.call @both(%x) : (f32) -> ()
    gpu.return
  }
}
