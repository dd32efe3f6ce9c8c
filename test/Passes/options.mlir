// The passes take the driver's options.

// RUN: not gpu-validation-opt %s --allow-unregistered-dialect -o /dev/null \
// RUN:   --gpu-validation-pipeline='device=desktop,android15 describe-op=my.id=thread_id.x report=%t.json' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SEVERAL
// SEVERAL: error: kernel 'k' needs 256 x 1 x 1 = 256 invocations, but 'android15' allows 128
// RUN: FileCheck %s --check-prefix=JSON < %t.json
// JSON: "device": "desktop",
// JSON-NEXT: "verdict": "pass",
// JSON: "device": "android15",
// JSON-NEXT: "verdict": "fail",

// DEFINE: %{check} = gpu-validation-opt %s --allow-unregistered-dialect -o /dev/null --gpu-validation-pipeline
// RUN: %{check}='device=desktop allow-op=my.* report=%t.sarif'
// RUN: FileCheck %s --check-prefix=SARIF < %t.sarif
// SARIF: "ruleId": "divergent-barrier"
// RUN: not %{check}='device=desktop allow-op=my.* strict=true silence=unread-code'
// RUN: not %{check}='device=desktop allow-op=my.* strict=true silence=divergent-barrier'
// RUN: not %{check}='device=desktop allow-op=my.* raise=divergent-barrier'
// RUN: %{check}='device=desktop allow-op=my.* strict=true silence=divergent-barrier@k,unread-code'
// RUN: not %{check}='device=desktop allow-op=my.* deny-op=scf.if' 2>&1 | FileCheck %s --check-prefix=DENIED
// DENIED: error: the policy denies 'scf.if' [unsupported-op]
// RUN: not %{check}='silence=data-rase' 2>&1 | FileCheck %s --check-prefix=TYPO
// TYPO: error: unknown rule 'data-rase'; did you mean 'data-race'?
// RUN: not %{check}='report=%s' 2>&1 | FileCheck %s --check-prefix=INPUT
// INPUT: error: the report would overwrite the input

gpu.module @m {
  gpu.func @k() kernel attributes {known_block_size = array<i32: 256, 1, 1>} {
    %id = "my.id"() : () -> index
    %size = arith.constant 256 : index
    %inside = arith.cmpi ult, %id, %size : index
    scf.if %inside { gpu.barrier }
    gpu.return
  }
}
