// SPIR-V moves and converts bf16, so each other op is computed in f32. Debian's
// spirv-val and both versions of lavapipe are older than the type.

// RUN: gpu-validate compile %s -o %t --device=lavapipe --set=shaderBFloat16Type=true
// RUN: FileCheck %s < %t/manifest.json
// RUN: %if judges %{ $GPU_VALIDATION_JUDGES/bin/spirv-val --target-env vulkan1.3 %t/brain.spv %}
// CHECK: "shaderBFloat16Type",
// CHECK-NEXT: "storageBuffer16BitAccess"{{$}}

// RUN: expect-exit 1 gpu-validate check %s --device=desktop 2>&1 | FileCheck %s --check-prefix=LACKS
// LACKS: error: kernel 'brain' needs shaderBFloat16Type for bf16 values, but 'desktop' does not guarantee it [device-feature]

gpu.module @m {
  gpu.func @brain(%data: memref<8x4xbf16>, %out: memref<8xf32>) kernel
      attributes {known_block_size = array<i32: 8, 1, 1>} {
    %c0 = arith.constant 0 : index
    %t = gpu.thread_id x
    %half = arith.constant 0.5 : bf16
    %row = vector.load %data[%t, %c0] : memref<8x4xbf16>, vector<4xbf16>
    %doubled = arith.addf %row, %row : vector<4xbf16>
    %sum = vector.reduction <add>, %doubled : vector<4xbf16> into bf16
    %root = math.sqrt %sum : bf16
    %small = arith.cmpf olt, %root, %half : bf16
    %chosen = arith.select %small, %half, %root : bf16
    %whole = arith.fptosi %chosen : bf16 to i32
    %back = arith.sitofp %whole : i32 to bf16
    %wide = arith.extf %back : bf16 to f32
    vector.store %doubled, %data[%t, %c0] : memref<8x4xbf16>, vector<4xbf16>
    memref.store %wide, %out[%t] : memref<8xf32>
    gpu.return
  }
}
