version: 1
devices: [android16, android15, vulkan1.1]
inputs:
  # The host takes the first variant of 'sum' that the device runs.
  - files: [shaders/sum.comp]
    defines: {HALF: 1}
    spec: {0: [256, 128]}
    one-of: sum
  - files: [shaders/sum.comp]
    defines: {HALF: 0}
    spec: {0: 128}
    one-of: sum

  - files: [shaders/histogram.comp]
    assume: {bins: 1..256}

  - files: ["shaders/*.wgsl"]
    devices: [webgpu]
