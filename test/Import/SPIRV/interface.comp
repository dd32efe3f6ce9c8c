#version 450
// RUN: glslangValidator -V --target-env vulkan1.1 %s -o %t.spv
// RUN: gpu-validate import %t.spv > %t.mlir
// RUN: FileCheck %s --implicit-check-not=unused < %t.mlir

// The other byte order reads the same.
// RUN: %python %S/../Inputs/generate.py swap %t.spv > %t.swapped.spv
// RUN: gpu-validate import %t.swapped.spv | FileCheck %s

// A constant keeps its own name when another copies it.
// RUN: gpu-validate import %t.spv --spec=ROWS=100 --spec=0=48 | FileCheck %s --check-prefix=SET
// SET: workgroup_size x 48 y 2 z 1 by
// SET: workgroup_variable "tile" packed 1212 std430 1616 align 16

// Vulkan 1.3 gets LocalSizeId, and two constants with one id.
// RUN: glslangValidator -V --target-env vulkan1.3 %s -o %t.13.spv
// RUN: gpu-validate import %t.13.spv --spec=ROWS=100 --spec=0=48 | FileCheck %s --check-prefixes=SET,ID
// ID: feature ["maintenance4"] for "the LocalSizeId execution mode" vuid "VUID-RuntimeSpirv-LocalSizeId-06434"
#extension GL_EXT_nonuniform_qualifier : require

// CHECK: workgroup_size x 1 unless ["id 0"] y 2 z 1 by "the WorkgroupSize builtin"
layout(local_size_x_id = 0, local_size_y = 2) in;
layout(constant_id = 1) const uint ROWS = 4;
const uint COPY = ROWS;

// CHECK-DAG: workgroup_variable "tile" packed 60 std430 80 unless ["ROWS (id 1)"] align 16
shared vec3 tile[COPY + 1];
// CHECK-DAG: workgroup_variable "cell" packed 44 std430 80 align 16
struct Cell { bool used; mat3 turn; float weight; };
shared float unused[64];
// CHECK-DAG: push_constants 80
layout(push_constant) uniform Push { layout(offset = 32, row_major) mat4x3 view; };

// CHECK: binding "List" "storage_buffer" at 0, 0 count 1 bytes 32
layout(binding = 0) buffer List { uint count; vec4 items[]; };
// Another view of the same descriptor.
layout(binding = 0) buffer Words { uint words[8]; };
// CHECK-NEXT: binding "params" "uniform_buffer" at 0, 1 count 3 bytes 64
layout(binding = 1) uniform Params { float scale[4]; } params[3];
// CHECK-NEXT: binding "target" "storage_image" at 0, 2 count 1
layout(binding = 2, r32f) uniform image2D target;
// CHECK-NEXT: binding "combined" "combined_image_sampler" at 0, 3 count 4 unless ["ROWS (id 1)"]
layout(binding = 3) uniform sampler2D combined[ROWS];
// CHECK-NEXT: binding "nearest" "sampler" at 0, 4
layout(binding = 4) uniform sampler nearest;
// CHECK-NEXT: binding "texels" "uniform_texel_buffer" at 0, 5
layout(binding = 5) uniform samplerBuffer texels;
// CHECK-NEXT: binding "written" "storage_texel_buffer" at 0, 6
layout(binding = 6, r32f) uniform imageBuffer written;
// CHECK-NEXT: binding "textures" "sampled_image" at 2, 0 count ?
layout(set = 2, binding = 0) uniform texture2D textures[];
layout(set = 9, binding = 0) uniform sampler2D unusedTexture;
// CHECK-NEXT: spirv_version 1, 3
// CHECK-NEXT: capability 1 named "Shader"
// CHECK: extension "SPV_EXT_descriptor_indexing"
// CHECK-NEXT: feature ["shaderSampledImageArrayDynamicIndexing",
shared Cell cell;

vec4 gather() {
  return textureLod(combined[0], vec2(0), 0) + texelFetch(texels, 0) +
         textureLod(sampler2D(textures[count], nearest), vec2(0), 0);
}

void main() {
  tile[gl_WorkGroupSize.x] = view[0] * params[1].scale[0] * cell.weight;
  imageStore(target, ivec2(words[0]), gather());
  imageStore(written, 0, items[0]);
}
