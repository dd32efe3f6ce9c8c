"""Runs generated kernels before and after `compile --fit`: fit_and_run.py FOLDER COUNT.

Each invocation adds a number that depends on its global indices to its own element, atomically. So
an index that is lost, repeated or new shows in the result, which is also computed here.
"""
from __future__ import annotations

import itertools
import pathlib
import random
import subprocess
import sys

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[2] / "Runner"))
import runner  # noqa: E402

LIMITS = ["--set=maxComputeWorkGroupInvocations=24", "--set=maxComputeWorkGroupSize=20,20,2"]
# The ways to write a global index, for the axis {a} whose workgroup size is {size}.
SPELLINGS = [
    "%{a} = gpu.global_id {a}",
    "%o{a} = arith.muli %b{a}, %d{a} : index\n%{a} = arith.addi %t{a}, %o{a} : index",
    "%k{a} = arith.constant {size} : index\n%o{a} = index.mul %k{a}, %b{a}\n"
    "%{a} = index.add %o{a}, %t{a}",
    "%{a} = affine.apply affine_map<()[b, t] -> (b * {size} + t)>()[%b{a}, %t{a}]",
    "%{a} = func.call @global_{a}() : () -> index",
]
READS = "%t{a} = gpu.thread_id {a}\n%b{a} = gpu.block_id {a}\n%d{a} = gpu.block_dim {a}\n"
HELPERS = "".join(f"func.func @global_{a}() -> index {{\n{(READS + SPELLINGS[1]).format(a=a)}\n"
                  f"return %{a} : index\n}}\n" for a in "xyz")


def write_kernel(size: list[int], groups: list[int], memref: str, rng: random.Random) -> str:
    """A gpu.launch, or a gpu.func with its gpu.launch_func."""
    is_launch = rng.random() < 0.4
    body = "".join(rng.choice(SPELLINGS[:-1] if is_launch else SPELLINGS).format(a=a, size=n) + "\n"
                   for a, n in zip("xyz", size))
    body += f"""%sum = affine.apply affine_map<()[x, y, z] -> (1 + x + y * 3 + z * 5)>()[%x, %y, %z]
        %v = arith.index_cast %sum : index to i32
        %old = memref.atomic_rmw addi %v, %out[%z, %y, %x] : (i32, {memref}) -> i32\n"""
    host = f"func.func @host(%out: {memref}) {{\n" + "".join(
        f"%n{i} = arith.constant {n} : index\n" for i, n in enumerate(groups + size))
    if is_launch:
        return f"""{host} gpu.launch blocks(%bx, %by, %bz) in (%gx = %n0, %gy = %n1, %gz = %n2)
            threads(%tx, %ty, %tz) in (%dx = %n3, %dy = %n4, %dz = %n5) {{
            {body} gpu.terminator }} return }}"""
    reads = "".join(READS.format(a=a) for a in "xyz")
    return f"""module attributes {{gpu.container_module}} {{
        gpu.module @m {{ {HELPERS}
            gpu.func @k(%out: {memref}) kernel {{ {reads}{body} gpu.return }} }}
        {host} gpu.launch_func @m::@k blocks in (%n0, %n1, %n2) threads in (%n3, %n4, %n5)
            args(%out: {memref})
        return }} }}"""


def check_one(work: pathlib.Path, rng: random.Random) -> bool:
    """Returns whether the kernel got a guard."""
    size = rng.choice([[64, 1, 1], [29, 1, 1], [46, 1, 1], [8, 8, 1], [23, 29, 1], [1, 31, 1],
                       [6, 5, 4], [3, 1, 7], [50, 2, 3]])
    groups = [rng.randint(1, 3) for _ in size]
    extents = [n * count for n, count in zip(size, groups)]
    # The buffer has a margin, which surplus invocations would write to.
    shape = [extents[2] + 2, extents[1] + 20, extents[0] + 20]
    expected = [(1 + x + 3 * y + 5 * z) * (x < extents[0] and y < extents[1] and z < extents[2])
                for z, y, x in itertools.product(*map(range, shape))]
    source = work / "kernel.mlir"
    source.write_text(write_kernel(size, groups, "memref<{}x{}x{}xi32>".format(*shape), rng))

    for flags in (list[str](), LIMITS + ["--fit"]):
        done = subprocess.run(["gpu-validate", "compile", source, "--device=lavapipe", "-o",
                               work / "out", *flags], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert ("is resized" in done.stderr) == bool(flags), done.stderr
        result = runner.run_kernel(work / "out", [runner.Argument("i32", [0] * len(expected))])
        difference = runner.find_difference(result[0], expected)
        assert difference is None, f"{source} {flags}: {difference}"
    return "with a guard" in done.stderr


if __name__ == "__main__":
    generator = random.Random(1)
    guards = [check_one(pathlib.Path(sys.argv[1]), generator) for _ in range(int(sys.argv[2]))]
    print(f"{len(guards)} kernels agree, {sum(guards)} of them with a guard")
