// RUN: rm -rf %t && mkdir %t
// RUN: mlir-opt %s --load-dialect-plugin=%{plugin} --load-pass-plugin=%{plugin} -o %t/out.mlir \
// RUN:   --pass-pipeline='builtin.module(gpu-validation-compile{device=desktop})'
// RUN: FileCheck %s --implicit-check-not=gpu.module --implicit-check-not='memref<4xf32, 3>' \
// RUN:   --implicit-check-not=spirv.module < %t/out.mlir

// What the pass leaves is checked again, with its launches.
// RUN: gpu-validate check %t/out.mlir --strict | FileCheck %s --check-prefix=AGAIN
// AGAIN: 6 kernels on 'spirv.target_env': 6 pass, 0 fail, 0 undecided
// RUN: expect-exit 1 gpu-validate check %t/out.mlir --device=desktop --set=maxComputeWorkGroupCount=2,2,2 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LAUNCHED
// LAUNCHED-DAG: error: kernel 'first' needs 3 workgroups along x, but 'desktop' allows 2 [dispatch-count]
// LAUNCHED-DAG: error: kernel 'only' needs 5 workgroups along x, but 'desktop' allows 2 [dispatch-count]
// RUN: gpu-validation-opt %t/out.mlir --gpu-validation-compile=device=desktop | diff - %t/out.mlir

// RUN: not gpu-validation-opt %s --gpu-validation-compile 2>&1 | FileCheck %s --check-prefix=FAILS
// FAILS: error: kernel 'second' needs 256 invocations along x, but 'vulkan1.1' allows 128 [workgroup-dimension]
// RUN: not gpu-validation-opt %s --gpu-validation-compile=device=desktop,android15 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SEVERAL
// SEVERAL: error: gpu-validation-compile takes one device; choose the weakest
// RUN: not gpu-validation-opt %s --gpu-validation-compile=device=sm_80 2>&1 | FileCheck %s --check-prefix=CHIP
// CHIP: error: compile makes SPIR-V for Vulkan, which 'sm_80' does not load; name a Vulkan device, or use check

module attributes {gpu.container_module} {
  // CHECK: gpu_validation.dispatch @one::@only groups [5]
  gpu.module @one {
    gpu.func @only() kernel attributes {known_block_size = array<i32: 8, 1, 1>} { gpu.return }
    gpu_validation.dispatch groups [5]
  }
  gpu.module @two {
    gpu.func @first(%x: f32) kernel { gpu.return }
    gpu.func @second() kernel attributes {known_block_size = array<i32: 256, 1, 1>} { gpu.return }
  }
  spirv.module @written Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
    spirv.func @main() "None" { spirv.Return }
    spirv.EntryPoint "GLCompute" @main
    spirv.ExecutionMode @main "LocalSize", 1, 1, 1
  }
  // CHECK: func.func @plain() {
  func.func @plain() attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [4, 1, 1]>} {
    return
  }

  // CHECK: func.func @host(%[[OUT:.*]]: memref<4xf32>, %[[X:.*]]: f32)
  func.func @host(%out: memref<4xf32>, %x: f32) {
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %c4 = arith.constant 4 : index
    call @plain() : () -> ()
    // CHECK: gpu.launch_func @two_first::@first blocks
    gpu.launch_func @two::@first blocks in (%c3, %c1, %c1) threads in (%c4, %c1, %c1) args(%x : f32)
    %tile = memref.alloc() : memref<4xf32, 3>
    // CHECK: %[[XS:.*]] = memref.alloca() : memref<1xf32>
    // CHECK: %[[DONE:.*]] = gpu.launch_func async @host_kernel::@host_kernel blocks {{.*}} args(%[[XS]] : memref<1xf32>, %[[OUT]] : memref<4xf32>)
    // CHECK-NEXT: gpu.wait [%[[DONE]]]
    %done = gpu.launch async blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
                             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
      memref.store %x, %tile[%tx] : memref<4xf32, 3>
      %y = memref.load %tile[%tx] : memref<4xf32, 3>
      memref.store %y, %out[%tx] : memref<4xf32>
      gpu.terminator
    }
    gpu.wait [%done]
    memref.dealloc %tile : memref<4xf32, 3>
    return
  }
}

// CHECK: gpu.binary @one [#gpu.object<#spirv.target_env<#spirv.vce<v1.0, [Shader], []>, api=Vulkan,
// CHECK-SAME: #gpu.kernel_metadata<"only", () -> (), metadata = {gpu_validation.manifest = "{\22module\22:\22one\22,\22name\22:\22only\22,
// CHECK-SAME: bin = "\03\02#\07
// CHECK: gpu.binary @two_first
// CHECK: gpu.binary @two_second
// CHECK: gpu.binary @written
// CHECK: gpu.binary @plain_0
// CHECK: gpu.binary @host_kernel
