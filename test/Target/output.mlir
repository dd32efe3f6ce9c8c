// RUN: rm -rf %t && split-file %s %t && cd %t

// No name leaves the folder, hides a file, or takes another kernel's.
// RUN: %judge names.mlir out
// RUN: FileCheck %s --check-prefix=NAMES < out/manifest.json
// RUN: ls -A out | count 10
// NAMES: "binary": "_.._.._escape.spv"
// NAMES: "binary": "a.same.spv"
// NAMES: "binary": "a.Same.2.spv"
// NAMES: "binary": "_nul.spv"
// NAMES: "binary": "_-rf.spv"
// NAMES: "name": "quote\"\u0000\n"
// NAMES-NEXT: "binary": "quote___.spv"
// NAMES-NEXT: "entry_point": "main"
// NAMES: "binary": "gr____e.spv"
// NAMES-NEXT: "entry_point": "größe"
// NAMES: "binary": "arg0.spv"
// NAMES: "binary": "b.same.spv"

// A run that fails, in its checks or in writing, leaves the output as it was.
// RUN: cp -r out before
// RUN: expect-exit 1 gpu-validate compile errors.mlir -o out
// RUN: diff -r before out
// RUN: (ulimit -f 1; trap '' XFSZ; expect-exit 2 gpu-validate compile names.mlir -o out --scalar-arguments=push-constants) 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FULL
// RUN: diff -r before out
// FULL: cannot write 'out/manifest.json': File too large
// RUN: mkdir -p blocked/b.same.spv
// RUN: expect-exit 2 gpu-validate compile names.mlir -o blocked
// RUN: ls -A blocked | count 1

// A link in the folder is replaced, not followed.
// RUN: echo mine > victim && ln -sf ../victim out/arg0.spv
// RUN: gpu-validate compile names.mlir -o out
// RUN: grep mine victim && diff -r before out

// RUN: gpu-validate compile errors.mlir -o partial --report-only 2>&1 | FileCheck %s --check-prefix=PARTIAL
// RUN: ls partial | tr '\n' ' ' | grep -x 'manifest.json wide.spv '
// RUN: spirv-val --target-env vulkan1.1 partial/wide.spv
// PARTIAL: kernel 'empty' was not compiled: no device has its workgroup size
// PARTIAL: kernel 'unsized' was not compiled: its workgroup size is not known
// PARTIAL: kernel 'prints' was not compiled: 'gpu.printf' cannot be compiled
// PARTIAL: kernel 'unbound' was not compiled: argument 0
// PARTIAL: kernel 'blocks' was not compiled: a region has several blocks
// PARTIAL: kernel 'calls' was not compiled: the function has no body

//--- names.mlir
#one = array<i32: 1, 1, 1>
gpu.module @a {
  gpu.func @"../../escape"() kernel attributes {known_block_size = #one} { gpu.return }
  gpu.func @same() kernel attributes {known_block_size = #one} { gpu.return }
  gpu.func @Same() kernel attributes {known_block_size = #one} { gpu.return }
  gpu.func @nul() kernel attributes {known_block_size = #one} { gpu.return }
  gpu.func @"-rf"() kernel attributes {known_block_size = #one} { gpu.return }
  gpu.func @"quote\22\00\n"() kernel attributes {known_block_size = #one} { gpu.return }
  gpu.func @"größe"() kernel attributes {known_block_size = #one} { gpu.return }
  gpu.func @arg0(%x: f32) kernel attributes {known_block_size = #one} { gpu.return }
}
gpu.module @b {
  gpu.func @same() kernel attributes {known_block_size = #one} { gpu.return }
}

//--- errors.mlir
#one = array<i32: 1, 1, 1>
gpu.module @m {
  gpu.func @wide() kernel attributes {known_block_size = array<i32: 2048, 1, 1>} { gpu.return }
  gpu.func @empty() kernel attributes {known_block_size = array<i32: 0, 1, 1>} { gpu.return }
  gpu.func @unsized() kernel { gpu.return }
  gpu.func @prints() kernel attributes {known_block_size = #one} {
    gpu.printf "hello"
    gpu.return
  }
  gpu.func @unbound(%x: memref<*xf32>) kernel attributes {known_block_size = #one} { gpu.return }
  gpu.func @blocks() kernel attributes {known_block_size = #one} {
    cf.br ^end
  ^end:
    gpu.return
  }
  func.func private @elsewhere()
  gpu.func @calls() kernel attributes {known_block_size = #one} {
    func.call @elsewhere() : () -> ()
    gpu.return
  }
}
