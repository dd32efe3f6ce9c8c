"""Passes other ops off as math.roundeven, and fakes the probe, to see what is excused."""
from __future__ import annotations

import pathlib
import sys
import tempfile
import unittest
from unittest import mock

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[2] / "Generator"))
import every_scalar_op  # noqa: E402
import excuses  # noqa: E402
import harness  # noqa: E402
from semantics import Evaluate, Op, find_op  # noqa: E402


def run(lowered_as: str, probe_acts_as: str) -> tuple[list[str], list[str]]:
    """The faults and the excuses."""
    def make(evaluate: Evaluate) -> every_scalar_op.Kernel:
        return every_scalar_op.make_op_kernel(find_op("math.roundeven"), "f64", 0, evaluate)

    text, case = make(Op.evaluate)
    with (tempfile.TemporaryDirectory() as scratch,
          mock.patch("probes.round_with_glsl",
                     lambda _, __, x: find_op(probe_acts_as).function(x)),
          mock.patch("harness.has_judges", return_value=False),
          mock.patch("runner.excuse") as excuse):
        folder = pathlib.Path(scratch)
        source = folder / "op.mlir"
        source.write_text("gpu.module @m {" + text.replace("math.roundeven", lowered_as) + "}")
        entries, _ = harness.compile_and_judge(source, folder, ["--device=lavapipe"])
        faults = excuses.run_cases(folder, entries, [case], harness.runner.Driver(),
                                   lambda _, evaluate: make(evaluate)[1].expected)
    return list(faults.values()), [": ".join(call.args) for call in excuse.call_args_list]


class ExcusesTest(unittest.TestCase):
    def test_the_same_fault_is_excused_and_named(self) -> None:
        self.assertEqual(run("math.round", "math.round"), ([], [
            "math_roundeven_f64_0 on lavapipe at 8 lanes: "
            "GLSL's roundEven(-2.5) on a double gives -3.0 too; "
            "GLSL's roundEven(0.5) on a double gives 1.0 too"]))

    def test_a_sound_driver_excuses_nothing(self) -> None:
        self.assertEqual(run("math.round", "math.roundeven"),
                         (["argument 1: element 3 is 1.0, but 0.0 is expected"], []))

    def test_another_fault_excuses_nothing(self) -> None:
        self.assertEqual(run("math.round", "math.trunc"),
                         (["argument 1: element 3 is 1.0, but 0.0 is expected"], []))

    def test_the_rest_of_the_kernel_is_still_checked(self) -> None:
        faults, excused = run("math.trunc", "math.trunc")
        self.assertEqual((len(faults), excused), (1, []))


if __name__ == "__main__":
    unittest.main()
