// RUN: gpu-validate check --print-program %s | FileCheck %s --match-full-lines
enable subgroups;
enable chromium_experimental_subgroup_matrix;
@group(0) @binding(0) var<storage, read_write> o: array<i32>;
var<workgroup> tile: array<f32, 64>;
var<workgroup> bytes: array<u32, 16>;

struct Ids {
  @builtin(subgroup_invocation_id) lane: u32,
  @builtin(subgroup_size) size: u32,
  @builtin(subgroup_id) subgroup: u32,
  @builtin(num_subgroups) count: u32,
  @builtin(workgroup_index) group: u32,
}

@compute @workgroup_size(8) fn lanes(ids: Ids) {
  let x = o[ids.group];
  o[ids.size] = subgroupShuffleXor(vec2(x, 1), 16).x;
  o[ids.subgroup] = subgroupShuffleDown(x, ids.lane) + subgroupBroadcast(x, 3) + subgroupBroadcastFirst(x);
  o[ids.count] = subgroupMin(x) + subgroupExclusiveAdd(x) + i32(subgroupAdd(f32(x)));
  if subgroupAny(subgroupElect()) { o[subgroupBallot(x < 0).y] = quadBroadcast(x, 2) + quadSwapY(x); }
}

@compute @workgroup_size(32) fn matrices() {
  let loaded = subgroupMatrixLoad<subgroup_matrix_result<f32, 3, 2>>(&tile, 4, false, 8);
  subgroupMatrixStore(&tile, 32, loaded, true, 4);
  _ = subgroupMatrixLoad<subgroup_matrix_left<u8, 8, 2>, row_major>(&bytes, 1, 3);
  _ = subgroupMatrixLoad<subgroup_matrix_left<u8, 8, 2>>(&bytes, 4, false, 12);
}

// CHECK-LABEL: kernel 'lanes'
// CHECK-NEXT: buffer @o, host(o) bytes, binding 0:0
// CHECK-NEXT: %0 = block
// CHECK-NEXT:   %1 = mul group.z, groups.y
// CHECK-NEXT:   %2 = add %1, group.y
// CHECK-NEXT:   %3 = mul %2, groups.x
// CHECK-NEXT:   %4 = add %3, group.x
// CHECK-NEXT:   %5 = read @o[unsigned %4 by 4], as signed o
// CHECK-NEXT:   %6 = part %5, 0
// CHECK-NEXT:   %7 = shuffle.xor %6, 16
// CHECK-NEXT:   %8 = shuffle.xor 1, 16
// CHECK-NEXT:   write @o[unsigned subgroup_size by 4] (%7)
// CHECK-NEXT:   %9 = shuffle.down %6, lane
// CHECK-NEXT:   %10 = shuffle.index %6, 3
// CHECK-NEXT:   %11 = add %9, %10
// CHECK-NEXT:   %12 = broadcast_first %6
// CHECK-NEXT:   %13 = add %11, %12
// CHECK-NEXT:   write @o[unsigned subgroup by 4] (%13)
// CHECK-NEXT:   %14 = reduce.min_s.whole.subgroup %6, none
// CHECK-NEXT:   %15 = reduce.add.exclusive.subgroup %6, none
// CHECK-NEXT:   %16 = add %14, %15
// CHECK-NEXT:   %17 = opaque.{{[0-9]+}} %6
// CHECK-NEXT:   %18 = reduce.opaque.whole.subgroup %17, none
// CHECK-NEXT:   %19 = opaque.{{[0-9]+}} %18
// CHECK-NEXT:   %20 = add %16, %19
// CHECK-NEXT:   write @o[unsigned subgroups by 4] (%20)
// CHECK-NEXT:   %21 = elect : i1
// CHECK-NEXT:   %22 = reduce.or.whole.subgroup %21, none : i1
// CHECK-NEXT:   %23 = block
// CHECK-NEXT:     if %22
// CHECK-NEXT:       %24 = less_s %6, 0
// CHECK-NEXT:       %25 = ballot.1 %24
// CHECK-NEXT:       %26 = and lane, 4294967292
// CHECK-NEXT:       %27 = add %26, 2
// CHECK-NEXT:       %28 = shuffle.index %6, %27
// CHECK-NEXT:       %29 = shuffle.xor %6, 2
// CHECK-NEXT:       %30 = add %28, %29
// CHECK-NEXT:       write @o[unsigned %25 by 4] (%30)
// CHECK-NEXT:       exit %23
// CHECK-NEXT:     end
// CHECK-NEXT:     exit %23
// CHECK-NEXT:   end
// CHECK-NEXT:   exit %0
// CHECK-NEXT: end

// CHECK-LABEL: kernel 'matrices'
// CHECK-NEXT: workgroup @tile, 256 bytes, zeroed
// CHECK-NEXT: workgroup @bytes, 64 bytes, zeroed
// CHECK-NEXT: %0 = block
// CHECK-NEXT:   cooperate.subgroup
// CHECK-NEXT:   %1 = read @tile[unsigned 4 span 3 of 64 by 4], 3 x 4 bytes, by subgroup
// CHECK-NEXT:   %2 = part %1, 0
// CHECK-NEXT:   %3 = part %1, 1
// CHECK-NEXT:   %4 = part %1, 2
// CHECK-NEXT:   %5 = read @tile[unsigned 12 span 3 of 64 by 4], 3 x 4 bytes, by subgroup
// CHECK-NEXT:   %6 = part %5, 0
// CHECK-NEXT:   %7 = part %5, 1
// CHECK-NEXT:   %8 = part %5, 2
// CHECK-NEXT:   %9 = unknown %2, %3, %4, %6, %7, %8
// CHECK-NEXT:   cooperate.subgroup
// CHECK-NEXT:   %10 = unknown %9
// CHECK-NEXT:   write @tile[unsigned 32 span 2 of 64 by 4], 2 x 4 bytes, by subgroup (%10)
// CHECK-NEXT:   write @tile[unsigned 36 span 2 of 64 by 4], 2 x 4 bytes, by subgroup (%10)
// CHECK-NEXT:   write @tile[unsigned 40 span 2 of 64 by 4], 2 x 4 bytes, by subgroup (%10)
// CHECK-NEXT:   cooperate.subgroup
// CHECK-NEXT:   {{.*}} = read @bytes[unsigned 1 span 2 of 16 by 4], 8 x 1 bytes, by subgroup
// CHECK:        {{.*}} = read @bytes[unsigned 4 span 2 of 16 by 4], 8 x 1 bytes, by subgroup
// CHECK:        {{.*}} = read @bytes[unsigned 1 span 2 of 16 by 4], 8 x 1 bytes, by subgroup
// CHECK:        {{.*}} = read @bytes[unsigned 4 span 2 of 16 by 4], 8 x 1 bytes, by subgroup
