// Every statement and kind of expression. A body that is read lists its variables, and the size of
// each shows the type that was inferred for it.
// RUN: gpu-validate import %s | sed 's/ loc(.*//' | FileCheck %s
enable f16, subgroups;
diagnostic(off, derivative_uniformity);

struct Particle { place: vec3f, @size(20) mass: f32, links: array<u32, 3> }
struct List { count: atomic<u32>, items: array<Particle> }
struct Ids { @builtin(local_invocation_id) local: vec3u, @builtin(workgroup_id) group: vec3u }
alias Row = array<i32, WIDTH>;
const WIDTH = 4;
const TABLE = array(vec2(1, 2), vec2(3, 4.5));
override STEP = 2u;

@group(0) @binding(0) var<storage, read_write> list: List;
@group(0) @binding(1) var picture: texture_2d<u32>;
@group(0) @binding(2) var depths: texture_depth_2d;
@group(0) @binding(3) var volume: texture_storage_3d<rgba8sint, write>;
@group(0) @binding(4) var nearest: sampler;
var<workgroup> tile: array<u32, STEP * 32>;
// CHECK: private_variable "seed" bytes 12{{$}}
var<private> seed = vec3(1, 2, 3);

fn bump(row: ptr<function, Row>, by: i32) -> i32 {
  (*row)[by] += 1;
  row[0]--;
  return row[1];
}

// CHECK:      "row" bytes 16 in "statements"
// CHECK-NEXT: "i" bytes 4
// CHECK-NEXT: "i" bytes 2
// CHECK-NEXT: "v" bytes 16
fn statements(n: u32) {
  var row = Row();
  const_assert WIDTH < 5;
  for (var i = 0u; i < n; i += STEP) {
    if i == 1 { continue; } else if (i > 9) { break; } else { row[bump(&row, 1)] <<= 1; }
    var<function> i: f16;
  }
  for (;;) { break; }
  @diagnostic(off, subgroup_uniformity) while (row[0] < 3 && n > 2) || false { row[0]++; }
  loop {
    let last = row[1]--1;
    continuing { bump(&row, 2); break if last >= 0; }
  }
  switch n {
    case 0, 1,: { return; }
    case WIDTH, default { ; }
    case 2u: { { break; } }
  }
  var v = vec4u();
  v.zx = vec2(n, 1);
  v.wzy.xy += vec2(1u);
  v.yx[n] = 2;
  _ = &tile;
  _ = 1 + 2;
}

// CHECK-NEXT: "half" bytes 6 in "expressions"
// CHECK-NEXT: "shifted" bytes 8
// CHECK-NEXT: "compared" bytes 12
// CHECK-NEXT: "entry" bytes 8
// CHECK-NEXT: "halves" bytes 6
// CHECK-NEXT: "product" bytes 64
// CHECK-NEXT: "row" bytes 8
// CHECK-NEXT: "particle" bytes 48
// CHECK-NEXT: "bits" bytes 8
fn expressions(n: u32) {
  const one = 1;
  var half = vec3(one, 2.5, 1h) * 2;
  var shifted = vec2(1) << vec2(n);
  var compared = -seed < ~vec3(i32(n));
  var entry = TABLE[n];
  var halves = array(1, 2.0, half.x);
  var product = mat2x3f() * 2 * transpose(mat2x4(1, 2, 3, 4, 5, 6, 7, f32(n)));
  var row = vec3f(1) * mat2x3f();
  let item = &list.items[arrayLength(&list.items) - 1];
  var particle = Particle(item.place.zyx, (*item).mass, array(1, 2, n));
  var bits = bitcast<vec4h>(shifted);
}

// CHECK-NEXT: "split" bytes 32 in "builtins"
// CHECK-NEXT: "parts" bytes 4
// CHECK-NEXT: "swapped" bytes 8
// CHECK-NEXT: "picked" bytes 8
// CHECK-NEXT: "mixed" bytes 6
// CHECK-NEXT: "texel" bytes 16
// CHECK-NEXT: "depth" bytes 4
// CHECK-NEXT: "size" bytes 12
// CHECK-NEXT: "ballot" bytes 16
// CHECK-NEXT: "shuffled" bytes 6
fn builtins(n: u32) {
  var split = frexp(vec3f(seed));
  var parts = modf(f16(n));
  var swapped = atomicCompareExchangeWeak(&list.count, 0, workgroupUniformLoad(&tile[0]));
  var picked = select(vec2(1), vec2(2), swapped.exchanged);
  var mixed = mix(vec3(0), vec3(parts.whole), 0.5);
  var texel = textureLoad(picture, picked, 0) | vec4(n);
  var depth = textureSampleLevel(depths, nearest, split.fract.xy, 0);
  var size = textureDimensions(volume);
  textureStore(volume, size, vec4(split.exp, 1));
  var ballot = subgroupBallot(subgroupElect());
  var shuffled = quadSwapX(subgroupShuffleXor(mixed, 1));
  atomicAdd(&list.count, extractBits(dot(texel, ballot), 1, n));
}

// CHECK-NEXT: "index" bytes 4 in "main"
@compute @workgroup_size(64) fn main(ids: Ids) {
  var index = ids.local.x;
  builtins(index);
  expressions(ids.group[0]);
  statements(index);
}
