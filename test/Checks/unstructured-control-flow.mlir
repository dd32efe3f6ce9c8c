// RUN: gpu-validation-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect \
// RUN:   --gpu-validation-verify-structure -o /dev/null

func.func @helper() {
  // expected-error @below {{'helper' has several blocks}}
  cf.br ^end
^end:
  return
}
func.func @k(%p: i1) attributes {gpu.kernel} {
  // expected-note @below {{called from here}}
  call @helper() : () -> ()
  // expected-error @below {{'k' has several blocks}}
  cf.cond_br %p, ^again, ^end
^again:
  cf.br ^end
^end:
  return
}
func.func @host() {
  cf.br ^end
^end:
  return
}
spirv.module Logical GLSL450 {
  spirv.func @k() "None" {
    spirv.Branch ^end
  ^end:
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @k
}
