"""Tests the judge on reports that are made up, some true and some false."""
import collections
import random
import unittest
from typing import Any

import as_glsl
import shrinking
import tree
from dispatches import Dispatches
from formulas import Formula, FormulaError
from judge import Judge
from tree import (Array, Barrier, Block, Given, If, Kernel, Language, Let, Load, Name, Space, Store,
                  compare)

X, N, M, GLOBAL, V = Given("x"), Given("n"), Given("m"), Given("global"), Name("v")
TILE = Array("tile", Space.WORKGROUP, [16])
DATA = Array("data", Space.BUFFER, [8], is_sized=False)
PROOFS = ["barriers", "workgroup_races", "buffer_races", "local_bounds", "buffer_bounds",
          "initialization"]
FLAT = "groups.y == 1 && groups.z == 1"


def make_kernel(body: Block) -> Kernel:
    return Kernel("k", 8, 1, 8, 1, False, host_values=("n", "m"), body=body)


def failures(body: Block, *formulas: str, unproved: tuple[str, ...] = (),
             error: dict[str, Any] | None = None) -> list[str]:
    """How a report fails that has an error at the last statement, or calls all else proved."""
    kernel = make_kernel(body)
    listing = as_glsl.write(kernel)
    place = {"line": listing.line_of(list(tree.walk(body))[-1])} if error else None
    result = {"proofs": {p: "unproved" if error or p in unproved else "proved" for p in PROOFS},
              "conditions": [{"formula": formula} for formula in formulas],
              "findings": [{"severity": "error", "message": "", "location": place, **error}]
              if error else []}
    judge = Judge(kernel, Language.GLSL, listing, result, collections.Counter())
    return [complaint.kind for complaint in judge.complaints(None, False)]


def witness(rule: str, values: dict[str, int], element: int, *xs: int) -> dict[str, Any]:
    parties = [{"invocation": [x, 0, 0], "workgroup": [0, 0, 0]} for x in xs]
    return {"rule": rule, "witness": {"values": values, "element": [element], "parties": parties}}


class FormulaTest(unittest.TestCase):
    def test_precedence_and_rounding(self) -> None:
        values = {"n": 5, "a b": -7, "bytes(out)": 20, "groups.x": 2}
        for text in ["bytes(out) == 4 * n", "`a b` / 2 == -4 && `a b` % 2 == 1", "1 << 1 + 1 == 4",
                     "n - 2 - 1 == 2", "n < 0 && n > 9 || groups.x == 2", "!(n <= 4)", "!n + 1",
                     "ceil_div(n, 2) == max(1, min(3, n))", "n << 32 > 4294967295", "1 < 2 == 1"]:
            self.assertTrue(Formula(text).holds(values), text)
        for text in ["bytes(out) > 4 * n", "n / 0 >= 0", "3 > 2 > 1"]:
            self.assertFalse(Formula(text).holds(values), text)

    def test_english_is_no_formula(self) -> None:
        for text in ["n is at most 3", "(n", "n +", "bytes(out", ""]:
            self.assertRaises(FormulaError, Formula, text)


class DispatchTest(unittest.TestCase):
    def test_dispatches_keep_the_formulas_and_reach_their_edges(self) -> None:
        dispatches = Dispatches(make_kernel([Load(DATA, [X], "v")]), Language.WGSL,
                                ["host.n <= 1234", "m >= -3", "bytes(0:1) >= 4 * n + 8"],
                                random.Random(0))
        start = dispatches.find(is_ordinary=True)
        assert start
        found = [dispatches.vary(start, turn) for turn in range(30)]
        self.assertEqual((min(v["n"] for v in found), max(v["n"] for v in found)), (0, 1234))
        self.assertEqual((min(v["m"] for v in found), max(v["m"] for v in found)), (-3, 2**31 - 1))
        self.assertEqual(min(v["bytes(data)"] - 4 * v["n"] for v in found), 8)
        self.assertEqual(max(v["groups.x"] for v in found), 65535)


class ProofTest(unittest.TestCase):
    def test_a_condition_that_is_one_too_weak(self) -> None:
        body: Block = [Store(TILE, [X + N], X)]
        self.assertEqual(failures(body, "n <= 8"), [])
        self.assertEqual(failures(body, "n <= 9"), ["local_bounds refuted"])

    def test_a_guard_that_wraps(self) -> None:
        body: Block = [If(X + N < 16, [Store(TILE, [N], X)])]
        self.assertEqual(failures([If(compare("eq", X, 5), body)]), ["local_bounds refuted"])
        self.assertEqual(failures([If(compare("eq", X, 5), body)], "n <= 4294967290"), [])

    def test_the_last_of_many_workgroups(self) -> None:
        body: Block = [Store(DATA, [GLOBAL], X)]
        self.assertEqual(failures(body, FLAT, "bytes(data) >= 32 * groups.x"), [])
        self.assertEqual(failures(body, FLAT, "bytes(data) >= 32 * min(groups.x, 65534)"),
                         ["buffer_bounds refuted"])
        self.assertEqual(failures(body, "bytes(data) >= 32 * groups.x"), ["buffer_races refuted"])

    def test_data_keeps_its_limit(self) -> None:
        body: Block = [Load(DATA, [X], "v"), Store(TILE, [V], X)]
        limits = "bytes(data) >= 32", "distinct(data)"
        self.assertEqual(failures(body, *limits, "highest(data) < 16"), [])
        self.assertEqual(failures(body, *limits, "highest(data) <= 16"), ["local_bounds refuted"])

    def test_nothing_is_judged_after_a_fault_that_is_not_denied(self) -> None:
        stray, split = Store(TILE, [X + 16], X), If(X < 3, [Barrier()])
        self.assertEqual(failures([stray, split], unproved=("local_bounds",)), [])
        self.assertEqual(failures([split, Barrier(), stray], unproved=("barriers",)), [])
        self.assertEqual(failures([stray, split], unproved=("barriers",)), ["local_bounds refuted"])

    def test_an_undefined_result_is_any_number(self) -> None:
        self.assertEqual(failures([Load(TILE, [X % N], "v")]),
                         ["local_bounds refuted through a division by zero"])
        self.assertEqual(failures([Load(TILE, [X % N], "v")], "n != 0"), [])
        self.assertEqual(failures([Load(TILE, [X % N & 15], "v")]), [])

    def test_unwritten_memory_must_make_a_difference(self) -> None:
        read = Load(TILE, [X], "v")
        fits = "bytes(data) >= 32", "groups.x == 1", FLAT
        self.assertEqual(failures([read, Store(DATA, [X], V & 1)], *fits),
                         ["initialization refuted"])
        self.assertEqual(failures([read, Store(DATA, [X], V & 0)], *fits), [])

    def test_conditions_that_no_host_keeps_or_can_read(self) -> None:
        body: Block = [Store(TILE, [X], X)]
        self.assertEqual(failures(body, "n <= 0"), ["no ordinary dispatch keeps the conditions"])
        self.assertEqual(failures(body, "n < 0"), ["no dispatch keeps the conditions"])
        self.assertEqual(failures(body, "rows < 4"), ["a formula cannot be evaluated"])


class WitnessTest(unittest.TestCase):
    def test_values_invocation_and_element_must_all_be_right(self) -> None:
        def replay(values: dict[str, int], element: int, x: int, *formulas: str) -> str:
            error = witness("out-of-bounds", values, element, x)
            return "".join(failures([Store(TILE, [X + M], X)], *formulas, error=error))

        self.assertEqual(replay({"m": 9}, 16, 7), "")
        self.assertEqual(replay({"m": -1}, -1, 0), "")
        for values, element, x in [({"m": 8}, 16, 7), ({"m": 9}, 17, 7), ({"m": 9}, 16, 6)]:
            self.assertEqual(replay(values, element, x), "out-of-bounds error does not replay")
        self.assertIn("breaks the conditions", replay({"m": 9}, 16, 7, "m <= 8"))
        self.assertIn("no host can give", replay({"m": 9, "groups.x": 65536}, 16, 7))

    def test_what_is_left_open_must_not_matter(self) -> None:
        body: Block = [If(N > 0, [Store(TILE, [X // 2], X)])]
        self.assertEqual(failures(body, error=witness("data-race", {"n": 1}, 0, 0, 1)), [])
        self.assertEqual(failures(body, error=witness("data-race", {}, 0, 0, 1)),
                         ["data-race error does not replay if open terms change"])
        self.assertEqual(failures(body, error=witness("data-race", {"n": 1}, 0, 1, 1)),
                         ["data-race error does not replay"])


class ShrinkingTest(unittest.TestCase):
    def test_only_what_the_failure_needs_is_left(self) -> None:
        body: Block = [Let("v", X * 3), Store(TILE, [X], X), Barrier(),
                       If(X < 5, [Load(TILE, [(V ^ 1) + N], "w")])]
        small = shrinking.shrink(make_kernel(body), lambda kernels: next(
            (k for k in kernels if failures(k.body) == ["local_bounds refuted"]), None))
        self.assertEqual([(type(s), vars(s)["indices"]) for s in small.body], [(Load, [N])])


if __name__ == "__main__":
    unittest.main()
