"""Shows a fault of the judging driver with a GLSL shader, which does not use our lowering.

Mesa 22 rounds an f64 tie towards zero when the host has no instruction for a vector of that many
doubles: at 8 lanes without AVX-512, and always at 16. At 16 lanes it also rounds an f32 tie away
from zero.
"""
from __future__ import annotations

import dataclasses
import functools
import pathlib
import struct
import subprocess
import tempfile
from typing import Any

from harness import Failure, runner
from semantics import Op

ROUND_EVEN = """#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { REAL value; };
void main() { value = roundEven(value); }
"""
# For each type of MLIR, its name in GLSL and its format for `struct`.
TYPES = {"f32": ("float", "<f"), "f64": ("double", "<d")}


@functools.cache
def round_with_glsl(driver: runner.Driver, type_name: str, value: float) -> float:
    """What the driver makes of GLSL's roundEven."""
    real, layout = TYPES[type_name]
    with tempfile.TemporaryDirectory() as scratch:
        folder = pathlib.Path(scratch)
        subprocess.run(["glslangValidator", "-V", "--stdin", "-S", "comp", "-o", "probe.spv",
                        f"-DREAL={real}"],
                       input=ROUND_EVEN, text=True, cwd=folder, check=True, capture_output=True)
        (folder / "data").write_bytes(struct.pack(layout, value))
        outcome, = driver.run([["probe.spv", "main", "--groups=1", "--buffer=0,0,data"]], folder)
        if outcome.complaints:
            raise Failure(f"the probe of roundEven is refused: {outcome.complaints[0]}")
        return float(struct.unpack(layout, (folder / "data.out").read_bytes())[0])


@dataclasses.dataclass
class Probe:
    """Evaluates ops as the reference does, except where GLSL shows that the driver is wrong."""

    driver: runner.Driver
    # The wrong results that the evaluation has met.
    faults: set[str] = dataclasses.field(default_factory=set)

    def evaluate(self, op: Op, type_name: str, *operands: Any) -> Any:
        right = op.evaluate(type_name, *operands)
        if op.name != "math.roundeven" or type_name not in TYPES or operands[0] % 1 != 0.5:
            return right
        probed = round_with_glsl(self.driver, type_name, operands[0])
        if probed != right:
            self.faults.add(f"GLSL's roundEven({operands[0]}) on a {TYPES[type_name][0]} "
                            f"gives {probed} too")
        return probed
