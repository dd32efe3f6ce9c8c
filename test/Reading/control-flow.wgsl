// RUN: gpu-validate check --print-program %s | FileCheck %s --match-full-lines
@group(0) @binding(0) var<storage, read_write> o: array<u32, 64>;
override STEP = 2u;
override UNSET: u32;
var<private> calls = 5u;

@compute @workgroup_size(8) fn loops(@builtin(local_invocation_id) id: vec3u) {
  var i = 0u;
  loop {
    let next = i + STEP;
    var fresh: u32;
    if i == id.x { continue; }
    fresh += 1;
    o[i] = fresh;
    continuing {
      i = next;
      break if i >= UNSET;
    }
  }
}

@compute @workgroup_size(8) fn switches(@builtin(local_invocation_id) id: vec3u) {
  while o[0] != 0 {
    switch id.x {
      case 1, 2: { continue; }
      default, 3 { o[1] = 1; }
      case 4 { if o[2] == 0 { break; } return; }
    }
    o[3] = 3;
  }
}

fn count(sum: ptr<function, u32>) -> bool {
  calls++;
  *sum += calls;
  return true;
}

// Only `select` evaluates both sides.
@compute @workgroup_size(8) fn sides(@builtin(local_invocation_id) id: vec3u) {
  var sum = 0u;
  if id.x > 0 && id.y < 2 { o[0] = select(0, o[id.x - 1], id.x > 1); }
  if id.x == 0 || o[id.x - 1] == 0 { _ = count(&sum) && count(&sum); }
  o[1] = sum;
}

@fragment fn discards(@builtin(position) at: vec4f) -> @location(0) f32 {
  if at.x < 1 { discard; }
  return at.y;
}

// CHECK-LABEL: kernel 'loops'
// CHECK-NEXT: buffer @o, 256 bytes, binding 0:0
// CHECK-NEXT: private @i, 4 bytes, zeroed
// CHECK-NEXT: private @fresh, 4 bytes, zeroed
// CHECK-NEXT: %0 = block
// CHECK-NEXT:   %1 = block
// CHECK-NEXT:     %2 = loop (0)
// CHECK-NEXT:       %3 = part %2, 0
// CHECK-NEXT:       %4 = block
// CHECK-NEXT:         %5 = add %3, default(STEP = 2)
// CHECK-NEXT:         %6 = equal %3, local.x
// CHECK-NEXT:         if %6
// CHECK-NEXT:           exit %4 (%5)
// CHECK-NEXT:         end
// CHECK-NEXT:         write @o[unsigned %3 of 64 by 4] (1)
// CHECK-NEXT:         exit %4 (%5)
// CHECK-NEXT:       end
// CHECK-NEXT:       %7 = part %4, 0
// CHECK-NEXT:       %8 = opaque.0
// CHECK-NEXT:       %9 = less_u %7, %8
// CHECK-NEXT:       %10 = xor %9, true : i1
// CHECK-NEXT:       if %10
// CHECK-NEXT:         exit %1
// CHECK-NEXT:       end
// CHECK-NEXT:       exit %2 (%7)
// CHECK-NEXT:     end
// CHECK-NEXT:     exit %0
// CHECK-NEXT:   end
// CHECK-NEXT:   exit %0
// CHECK-NEXT: end

// CHECK-LABEL: kernel 'switches'
// CHECK-NEXT: buffer @o, 256 bytes, binding 0:0
// CHECK-NEXT: %0 = block
// CHECK-NEXT:   %1 = block
// CHECK-NEXT:     %2 = loop
// CHECK-NEXT:       %3 = block
// CHECK-NEXT:         %4 = read @o[0 of 64 by 4], as o
// CHECK-NEXT:         %5 = part %4, 0
// CHECK-NEXT:         %6 = equal %5, 0
// CHECK-NEXT:         if %6
// CHECK-NEXT:           exit %1
// CHECK-NEXT:         end
// CHECK-NEXT:         %7 = block
// CHECK-NEXT:           %8 = equal local.x, 1
// CHECK-NEXT:           %9 = equal local.x, 2
// CHECK-NEXT:           %10 = or %8, %9 : i1
// CHECK-NEXT:           if %10
// CHECK-NEXT:             exit %3
// CHECK-NEXT:           end
// CHECK-NEXT:           %11 = equal local.x, 4
// CHECK-NEXT:           if %11
// CHECK-NEXT:             %12 = read @o[2 of 64 by 4], as o
// CHECK-NEXT:             %13 = part %12, 0
// CHECK-NEXT:             %14 = equal %13, 0
// CHECK-NEXT:             if %14
// CHECK-NEXT:               exit %7
// CHECK-NEXT:             end
// CHECK-NEXT:             exit %0
// CHECK-NEXT:           end
// CHECK-NEXT:           write @o[1 of 64 by 4] (1)
// CHECK-NEXT:           exit %7
// CHECK-NEXT:         end
// CHECK-NEXT:         write @o[3 of 64 by 4] (3)
// CHECK-NEXT:         exit %3
// CHECK-NEXT:       end
// CHECK-NEXT:       exit %2
// CHECK-NEXT:     end
// CHECK-NEXT:     exit %0
// CHECK-NEXT:   end
// CHECK-NEXT:   exit %0
// CHECK-NEXT: end

// CHECK-LABEL: kernel 'sides'
// CHECK-NEXT: buffer @o, 256 bytes, binding 0:0
// CHECK-NEXT: private @calls, 4 bytes, zeroed
// CHECK-NEXT: private @sum, 4 bytes, zeroed
// CHECK-NEXT: %0 = block
// CHECK-NEXT:   %1 = less_u 0, local.x
// CHECK-NEXT:   %2 = less_u local.y, 2
// CHECK-NEXT:   %3 = and %1, %2 : i1
// CHECK-NEXT:   %4 = block
// CHECK-NEXT:     if %3
// CHECK-NEXT:       %5 = sub local.x, 1
// CHECK-NEXT:       %6 = read @o[unsigned %5 of 64 by 4], as o
// CHECK-NEXT:       %7 = part %6, 0
// CHECK-NEXT:       %8 = less_u 1, local.x
// CHECK-NEXT:       %9 = select %8, %7, 0
// CHECK-NEXT:       write @o[0 of 64 by 4] (%9)
// CHECK-NEXT:       exit %4
// CHECK-NEXT:     end
// CHECK-NEXT:     exit %4
// CHECK-NEXT:   end
// CHECK-NEXT:   %10 = equal local.x, 0
// CHECK-NEXT:   %11 = xor %10, true : i1
// CHECK-NEXT:   %12 = block
// CHECK-NEXT:     if %11
// CHECK-NEXT:       %13 = sub local.x, 1
// CHECK-NEXT:       %14 = read @o[unsigned %13 of 64 by 4], as o
// CHECK-NEXT:       %15 = part %14, 0
// CHECK-NEXT:       %16 = equal %15, 0
// CHECK-NEXT:       exit %12 (%16)
// CHECK-NEXT:     end
// CHECK-NEXT:     exit %12 (false)
// CHECK-NEXT:   end
// CHECK-NEXT:   %17 = part %12, 0 : i1
// CHECK-NEXT:   %18 = or %10, %17 : i1
// CHECK-NEXT:   %19 = block
// CHECK-NEXT:     if %18
// CHECK-NEXT:       exit %19 (13)
// CHECK-NEXT:     end
// CHECK-NEXT:     exit %19 (0)
// CHECK-NEXT:   end
// CHECK-NEXT:   %20 = part %19, 0
// CHECK-NEXT:   write @o[1 of 64 by 4] (%20)
// CHECK-NEXT:   exit %0
// CHECK-NEXT: end

// CHECK-LABEL: kernel 'discards'
// CHECK-NEXT: %0 = block
// CHECK-NEXT:   %1 = unknown
// CHECK-NEXT:   %2 = unknown
// CHECK-NEXT:   %3 = opaque.{{[0-9]+}} %1, 1065353216 : i1
// CHECK-NEXT:   if %3
// CHECK-NEXT:     exit %0
// CHECK-NEXT:   end
// CHECK-NEXT:   use %2
// CHECK-NEXT:   exit %0
// CHECK-NEXT: end
