# Hooks for https://pre-commit.com. Both run the gpu-validate that is on the PATH.
- id: gpu-validation
  name: Check the shaders that a change affects
  description: Checks what gpu-validation.yaml lists, as far as it rests on a changed file.
  entry: gpu-validate check --changed --quiet
  language: system
  require_serial: true
- id: gpu-validation-files
  name: Check the changed shaders
  description: Checks each changed shader by itself, with no project file.
  entry: gpu-validate check --quiet
  language: system
  files: \.(wgsl|spv|mlir|(comp|vert|frag|geom|tesc|tese|mesh|task)(\.glsl)?)$
  require_serial: true
