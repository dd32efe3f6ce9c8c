// RUN: gpu-validate import %s | FileCheck %s --check-prefix=UNSET
// UNSET: workgroup_size x ? unless ["WIDTH (id 7)"] y 2 unless ["ROWS", "TALL"] z 1
// UNSET: workgroup_variable "tile" packed ? std430 ? unless ["WIDTH (id 7)", "ROWS", "PARTS"]

// RUN: gpu-validate import %s --spec=7=0x10 --spec=TALL=true --spec=ROWS=3 --spec=PARTS=2 | FileCheck %s --check-prefix=SET
// RUN: gpu-validate import %s --spec=WIDTH=16 --spec=TALL=1 --spec=ROWS=3 --spec=PARTS=2 | FileCheck %s --check-prefix=SET
// SET: workgroup_size x 16 y 6 z 1
// SET: workgroup_variable "tile" packed 96 std430 96 align 4

// RUN: expect-exit 1 gpu-validate check %s --device=webgpu --spec=7=1 --spec=PARTS=0 2>&1 | FileCheck %s --check-prefix=ZERO
// RUN: expect-exit 2 gpu-validate check %s --spec=7=-1 2>&1 | FileCheck %s --check-prefix=RANGE
// RANGE: constant WIDTH (id 7) takes an integer from 0 to 4294967295, not '-1'
// RUN: expect-exit 2 gpu-validate check %s --spec=7=1 --spec=WIDTH=2 2>&1 | FileCheck %s --check-prefix=BOTH
// BOTH: constant WIDTH (id 7) is set to both '2' and '1'
// RUN: expect-exit 2 gpu-validate check %s --spec=HEIGHT=1 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: HEIGHT

@id(7) override WIDTH: u32;
override ROWS = 2u;
override TALL = false;
override PARTS = 1u;
// ZERO: overrides.wgsl:[[@LINE+1]]:46: error: {{.*}}the divisor is zero [zero-step]
var<workgroup> tile: array<f32, WIDTH * ROWS / PARTS>;

@compute @workgroup_size(WIDTH, select(ROWS, ROWS * 2, TALL))
fn main() { tile[0] = 1; }
