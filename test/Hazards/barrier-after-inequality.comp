#version 450
// A test with == or != has no inequality from which uniformity could follow.
// RUN: gpu-validate check %s --format=json | query-json 'j["results"][0]["proofs"]["barriers"]' | FileCheck %s
// CHECK: "unproved"
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Materials { uint material[]; };

void main() {
  if (material[gl_GlobalInvocationID.x] == 1) return;
  barrier();
}
