// RUN: glslangValidator -V -g %s -o %t.spv
// RUN: gpu-validate check --print-program %t.spv | FileCheck %s --match-full-lines
#version 450
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint N = 64;
layout(push_constant) uniform Push { uint rows; ivec2 size; float scale; } push;
layout(binding = 0) buffer Data { float sums[]; };
shared float tile[N][2];

uint twice(uint x) {
  if (x > 7)
    return 0;
  barrier();
  return x * 2;
}

void main() {
  uint t = gl_LocalInvocationID.x;
  for (uint i = 0; i < push.rows; ++i) {
    if (i == t)
      continue;
    if (i == 9)
      break;
    tile[twice(t)][1] = sums[gl_GlobalInvocationID.x] * push.scale;
  }
  switch (push.size.y) {
  case 0:
    t++;
  case 1:
    t += 2;
    break;
  default:
    t = sums.length();
  }
  sums[t] = tile[0][1];
}

// CHECK: kernel 'main'
// CHECK-NEXT: constant @push, 20 bytes
// CHECK-NEXT: workgroup @tile, 512 bytes
// CHECK-NEXT: buffer @sums, host(sums) bytes, binding 0:0, may alias
// CHECK-NEXT: private @t, 4 bytes
// CHECK-NEXT: private @i, 4 bytes
// CHECK-NEXT: private @x, 4 bytes
// CHECK-NEXT: %0 = block
// CHECK-NEXT:   %1 = block
// CHECK-NEXT:     %2 = loop (0)
// CHECK-NEXT:       %3 = part %2, 0
// CHECK-NEXT:       %4 = block
// CHECK-NEXT:         %5 = less_u %3, host(rows)
// CHECK-NEXT:         if %5
// CHECK-NEXT:           %6 = equal %3, local.x
// CHECK-NEXT:           if %6
// CHECK-NEXT:             exit %4
// CHECK-NEXT:           end
// CHECK-NEXT:           %7 = equal %3, 9
// CHECK-NEXT:           if %7
// CHECK-NEXT:             exit %1
// CHECK-NEXT:           end
// CHECK-NEXT:           %8 = block
// CHECK-NEXT:             %9 = less_u 7, local.x
// CHECK-NEXT:             if %9
// CHECK-NEXT:               exit %8 (0)
// CHECK-NEXT:             end
// CHECK-NEXT:             barrier.workgroup, orders workgroup
// CHECK-NEXT:             %10 = mul local.x, 2
// CHECK-NEXT:             exit %8 (%10)
// CHECK-NEXT:           end
// CHECK-NEXT:           %11 = part %8, 0
// CHECK-NEXT:           %12 = mul group.x, size.x
// CHECK-NEXT:           %13 = add %12, local.x
// CHECK-NEXT:           %14 = read @sums[unsigned %13 by 4], not coherent
// CHECK-NEXT:           %15 = part %14, 0
// CHECK-NEXT:           %16 = read @push + 16
// CHECK-NEXT:           %17 = part %16, 0
// CHECK-NEXT:           %18 = opaque.{{-?[0-9]+}} %15, %17
// CHECK-NEXT:           write @tile[unsigned %11 of default(N (id 1) = 64) by 8][1 of 2 by 4] (%18)
// CHECK-NEXT:           exit %4
// CHECK-NEXT:         end
// CHECK-NEXT:         exit %1
// CHECK-NEXT:       end
// CHECK-NEXT:       %19 = add %3, 1
// CHECK-NEXT:       exit %2 (%19)
// CHECK-NEXT:     end
// CHECK-NEXT:     exit %0
// CHECK-NEXT:   end
// CHECK-NEXT:   %20 = block
// CHECK-NEXT:     %21 = block
// CHECK-NEXT:       %22 = equal host(size.y), 0
// CHECK-NEXT:       if %22
// CHECK-NEXT:         %23 = add local.x, 1
// CHECK-NEXT:         exit %21 (%23)
// CHECK-NEXT:       end
// CHECK-NEXT:       %24 = equal host(size.y), 1
// CHECK-NEXT:       if %24
// CHECK-NEXT:         exit %21 (local.x)
// CHECK-NEXT:       end
// CHECK-NEXT:       %25 = div_u host(sums), 4
// CHECK-NEXT:       exit %20 (%25)
// CHECK-NEXT:     end
// CHECK-NEXT:     %26 = part %21, 0
// CHECK-NEXT:     %27 = add %26, 2
// CHECK-NEXT:     exit %20 (%27)
// CHECK-NEXT:   end
// CHECK-NEXT:   %28 = part %20, 0
// CHECK-NEXT:   %29 = read @tile[0 of default(N (id 1) = 64) by 8][1 of 2 by 4]
// CHECK-NEXT:   %30 = part %29, 0
// CHECK-NEXT:   write @sums[unsigned %28 by 4], not coherent (%30)
// CHECK-NEXT:   exit %0
// CHECK-NEXT: end
// CHECK-NEXT: loop at loc("{{.*}}control-flow.comp":19:1)
// CHECK-NEXT: barrier at loc("{{.*}}control-flow.comp":13:1) in 'twice', called at loc("{{.*}}control-flow.comp":24:1)
// CHECK-NEXT: access at loc("{{.*}}control-flow.comp":24:1)
// CHECK-NEXT: access at loc("{{.*}}control-flow.comp":24:1)
// CHECK-NEXT: access at loc("{{.*}}control-flow.comp":24:1)
// CHECK-NEXT: access at loc("{{.*}}control-flow.comp":35:1)
// CHECK-NEXT: access at loc("{{.*}}control-flow.comp":35:1)
