"""write_many.py WHAT COUNT: prints a kernel with that many of one thing."""
import sys

what, count = sys.argv[1], int(sys.argv[2])
KERNEL = "gpu.func @k() kernel attributes {known_block_size = array<i32: 1, 1, 1>}"
types = ", ".join(["i32"] * count)
if what == "allocations":
    print("gpu.module @m {", KERNEL, "{")
    print(*(f"%a{n} = memref.alloca() : memref<i32>" for n in range(count)), sep="\n")
    print("gpu.return } }")
elif what == "results":
    print(f"gpu.module @m {{ func.func @f() -> ({types}) {{ %c = arith.constant 1 : i32")
    print("return", ", ".join(["%c"] * count), ":", types, "}")
    print(KERNEL, f"{{ %r:{count} = func.call @f() : () -> ({types}) gpu.return }} }}")
else:
    pointees = [f"!spirv.struct<({types})>"] if what == "members" else ["i32"] * count
    print("spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {")
    for n, pointee in enumerate(pointees):
        print(f"spirv.GlobalVariable @g{n} : !spirv.ptr<{pointee}, Private>")
    print('spirv.func @k() "None" { spirv.Return } spirv.EntryPoint "GLCompute" @k')
    print('spirv.ExecutionMode @k "LocalSize", 1, 1, 1 }')
