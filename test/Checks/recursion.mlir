// RUN: gpu-validation-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect \
// RUN:   --gpu-validation-verify-structure -o /dev/null

func.func @a() {
  // expected-note @below {{'a' calls 'b' here}}
  call @b() : () -> ()
  return
}
func.func @b() {
  // expected-error @below {{'a' is recursive (a -> b -> a)}}
  call @a() : () -> ()
  return
}
func.func @k() attributes {gpu.kernel} {
  call @a() : () -> ()
  return
}

// -----

// A diamond is no cycle, and a cycle that no kernel reaches does no harm.
func.func @unreached() {
  call @unreached() : () -> ()
  return
}
func.func @leaf() { return }
func.func @side() {
  call @leaf() : () -> ()
  return
}
func.func @k() attributes {gpu.kernel} {
  call @side() : () -> ()
  call @leaf() : () -> ()
  return
}
