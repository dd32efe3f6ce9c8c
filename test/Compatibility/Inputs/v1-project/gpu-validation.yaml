version: 1
devices:
  - webgpu
  - {name: small-phone, from: android15, set: {shaderFloat16: false}}
baseline: baseline.json
x-sizes: &sizes {count: 1..4096}
inputs:
  - files: [sum.wgsl]
    spec: {lanes: [512, 64]}
    assume: *sizes
    buffer-size: {"0:0": 16384}
    groups: [1]
    one-of: sum
  - files: ["kernels/**/*.wgsl"]
    exclude: [old/*.wgsl]
    silence: [{rule: workgroup-memory, kernel: stage, reason: only used on desktops}]
