# The kernel has six conditions, and these four statements are tested with them.
version: 1
inputs:
  - files: [blend.wgsl]
    assume:
      - groups.x == ceil_div(width, 8)
      - groups.y == ceil_div(height, 8)
      - leftPitch % 16 == 0
      - rightPitch % 16 == 0
