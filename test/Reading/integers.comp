// Each builtin is composed of opcodes, which fold to these constants.
// RUN: glslangValidator -V --target-env vulkan1.1 %s -o %t.spv
// RUN: gpu-validate check --print-program %t.spv | FileCheck %s
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int result; };

void main() {
  // glslang folds nothing that goes through a variable.
  int zero = 0, minus = -20, wide = 32;
  uint bits = 0xF0F0u, top = 0xFFFFFFFFu, high, low;
  result = abs(minus);                                 // CHECK: write @result{{.*}} (20)
  result = sign(minus);                                // CHECK: write @result{{.*}} (4294967295)
  result = clamp(minus, -3, 5);                        // CHECK: write @result{{.*}} (4294967293)
  result = findLSB(bits);                              // CHECK: write @result{{.*}} (4)
  result = findLSB(zero);                              // CHECK: write @result{{.*}} (4294967295)
  result = findMSB(bits);                              // CHECK: write @result{{.*}} (15)
  result = findMSB(minus);                             // CHECK: write @result{{.*}} (4)
  result = findMSB(zero);                              // CHECK: write @result{{.*}} (4294967295)
  result = int(bitfieldExtract(bits, 6, 8));           // CHECK: write @result{{.*}} (195)
  result = bitfieldExtract(int(bits), 6, 8);           // CHECK: write @result{{.*}} (4294967235)
  result = bitfieldExtract(minus, 0, wide);            // CHECK: write @result{{.*}} (4294967276)
  result = bitfieldExtract(minus, wide, 0);            // CHECK: write @result{{.*}} (0)
  result = int(bitfieldInsert(bits, 0x15u, 2, 4));     // CHECK: write @result{{.*}} (61652)
  result = int(uaddCarry(top, 3u, high) * 10 + high);  // CHECK: write @result{{.*}} (21)
  usubBorrow(bits, top, high);
  result = int(high);                                  // CHECK: write @result{{.*}} (1)
  umulExtended(top, bits, high, low);
  result = int(high);                                  // CHECK: write @result{{.*}} (61679)
  result = int(unpack16(bits << 4).y);                 // CHECK: write @result{{.*}} (15)
  result = int(pack64(uvec2(bits, 7)) >> 31);          // CHECK: write @result{{.*}} (14)
  result = ivec3(5, 6, 7)[zero + 2];                   // CHECK: write @result{{.*}} (7)
  uvec4 lanes = uvec4(0, bits, 0, 0);
  // A bit is defined only if the subgroup has its lane.
  // CHECK: %[[EXISTS:.*]] = less_u 36, subgroup_size
  result = int(subgroupBallotBitExtract(lanes, 36));   // CHECK: select %[[EXISTS]], true,
  result = int(subgroupBallotBitExtract(lanes, 35));   // CHECK: select %{{.*}}, false,
}
