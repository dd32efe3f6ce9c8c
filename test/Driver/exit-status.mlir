// An undecided verdict fails only under --strict, and an error not under --report-only.
// RUN: gpu-validate check %s 2>&1 | FileCheck %s --check-prefix=UNDECIDED
// RUN: expect-exit 1 gpu-validate check %s --strict
// RUN: expect-exit 1 gpu-validate check %s --raise=workgroup-size-unknown
// UNDECIDED: 0 pass, 0 fail, 1 undecided

// RUN: expect-exit 1 gpu-validate check %s --workgroup-size=43x3
// RUN: gpu-validate check %s --workgroup-size=43x3 --report-only 2>&1 | FileCheck %s --check-prefix=REPORTED
// REPORTED: warning: {{.*}} [workgroup-invocations]
// REPORTED: 0 pass, 1 fail, 0 undecided

// RUN: gpu-validate check %s --workgroup-size=43x3 --silence=workgroup-invocations@k --quiet 2>&1 | count 0
// RUN: expect-exit 1 gpu-validate check %s --workgroup-size=43x3 --silence=workgroup-invocations@other

gpu.module @m {
  gpu.func @k() kernel { gpu.return }
}
