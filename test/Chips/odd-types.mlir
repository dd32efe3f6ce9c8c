// Values of types that have no size, no scalars or too many are read without a crash.
// RUN: gpu-validate check %s --device=gfx942 --workgroup-size=64 --report-only 2>&1 | FileCheck %s
// CHECK-DAG: what 'llvm.load' does is not known
// CHECK-DAG: what 'llvm.store' does is not known

!self = !llvm.struct<"self", (struct<"self">)>
!empty = !llvm.array<1000000000 x struct<()>>
!large = !llvm.array<4000 x ptr>
!huge = !llvm.array<4000000000 x array<4000000000 x i64>>

llvm.func amdgpu_kernelcc @arguments(%self: !self, %empty: !empty, %large: !large, %wide: i128,
    %copy: !llvm.ptr {llvm.byval = !huge}, %many: !llvm.ptr {llvm.byval = !large}) {
  %inner = llvm.extractvalue %self[0, 0] : !self
  %none = llvm.extractvalue %empty[7] : !empty
  %p = llvm.extractvalue %large[3999] : !large
  %q = llvm.getelementptr %copy[1, 2, 3] : (!llvm.ptr) -> !llvm.ptr, !huge
  %r = llvm.getelementptr %many[%wide] : (!llvm.ptr, i128) -> !llvm.ptr, i8
  %v = llvm.load %q : !llvm.ptr -> !large
  %w = llvm.load %r : !llvm.ptr -> i32
  llvm.return
}

llvm.func amdgpu_kernelcc @vectors(%p: !llvm.ptr, %indices: vector<2xi32>, %bits: vector<3xi1>, %odd: i24) {
  %both = llvm.getelementptr %p[%indices] : (!llvm.ptr, vector<2xi32>) -> vector<2x!llvm.ptr>, f32
  %same = llvm.icmp "eq" %both, %both : vector<2x!llvm.ptr>
  %packed = llvm.bitcast %bits : vector<3xi1> to i3
  %bytes = llvm.bitcast %odd : i24 to vector<3xi8>
  llvm.store %both, %p : vector<2x!llvm.ptr>, !llvm.ptr
  llvm.return
}

llvm.func amdgpu_kernelcc @atomics(%p: !llvm.ptr, %halves: vector<2xf16>, %size: i64) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %stride = llvm.mlir.constant(0 : i16) : i16
  %old = llvm.atomicrmw fadd %p, %halves monotonic : !llvm.ptr, vector<2xf16>
  %swapped = llvm.atomicrmw xchg %p, %p monotonic : !llvm.ptr, !llvm.ptr
  %buffer = rocdl.make.buffer.rsrc %p, %stride, %size, %zero : !llvm.ptr to !llvm.ptr<8>
  rocdl.raw.ptr.buffer.atomic.fadd %old, %buffer, %zero, %zero, %zero : vector<2xf16>
  llvm.return
}
