"""Tests the simulator itself, on kernels whose faults are plain to see."""
import dataclasses
import math
import random
import unittest
from typing import Any

import topics
import trials
from arithmetic import HALF, MASK, compute
from dispatches import Dispatches
from floats import to_bits
from simulator import Run, Trial, run_quickly, simulate
from tree import (Array, AtomicAdd, Barrier, Block, Collective, Constant, Expression, For, Given,
                  If, JumpIf, Kernel, Language, Length, Load, Loop, Name, Poll, ReturnIf, Shuffle,
                  Space, Store, apply, compare)

X, GROUP, V, COUNTER = Given("x"), Given("group"), Name("v"), Name("i")
ZERO, ONE = Constant(0), Constant(1)
TILE = Array("tile", Space.WORKGROUP, [12])
GRID = Array("grid", Space.PRIVATE, [2, 11])
SINK = Array("sink", Space.BUFFER, [24])
OPEN = Array("open", Space.BUFFER, [5], is_sized=False)
FILL, KEEP = Store(TILE, [X], X), Store(SINK, [GROUP * 12 + X], V)


def make_kernel(body: Block) -> Kernel:
    return Kernel("k", 12, 1, 8, 2, True, arrays=[SINK, OPEN], body=body)


def rules(body: Block, language: Language = Language.MLIR) -> set[str]:
    """The firm faults of two workgroups of 12 invocations, in subgroups of 8."""
    kernel = make_kernel(body)
    faults = simulate(kernel, language, trials.usual_trials(kernel)[0])
    return {fault.rule for fault in faults if fault.is_firm}


def run(body: Block, language: Language = Language.WGSL) -> Run:
    kernel = make_kernel(body)
    return run_quickly(kernel, language, trials.usual_trials(kernel)[0])


def kept(body: Block) -> list[int]:
    """The value of `v` in each invocation of the first workgroup."""
    memory = run([*body, KEEP]).memory
    return [memory[SINK, None, (x,)] for x in range(12)]


class FloatTest(unittest.TestCase):
    def test_results_are_rounded_to_32_bits(self) -> None:
        for operation, left, right, result in [
                ("fadd", 2**24, 1, 2**24), ("fmul", 3e38, 2, math.inf), ("fdiv", -1, 0, -math.inf),
                ("fract", -1e-10, 0, 1), ("round", 2.5, 0, 2), ("fmin", math.nan, 1, 1),
                ("fmax", 1, math.nan, 1), ("fminimum", 1, math.nan, math.nan)]:
            self.assertEqual(compute(operation, to_bits(left), to_bits(right), Language.MLIR),
                             to_bits(result), operation)

    def test_each_language_converts_in_its_way(self) -> None:
        languages = Language.WGSL, Language.GLSL, Language.MLIR
        for number, results in [(-0.5, [0, 0, 0]), (-1, [0, None, None]), (math.nan, [0, 0, None]),
                                (2**32, [2**32 - 256, None, None])]:
            found = [compute("ftou", to_bits(number), 0, language) for language in languages]
            self.assertEqual([None if isinstance(each, str) else each for each in found], results)


class HostMemoryTest(unittest.TestCase):
    def rules(self, body: Block, **inputs: Any) -> set[str]:
        trial = Trial((1, 1, 1), ((0, 0, 0),), {}, inputs.pop("lengths", {}), {}, **inputs)
        return {fault.rule for fault in simulate(make_kernel(body), Language.GLSL, trial)}

    def test_invocations_in_step_all_read_before_any_writes(self) -> None:
        cell = Array("cell", Space.WORKGROUP, [1])
        body: Block = [If(X < 1, [Store(cell, [ZERO], ZERO)]), Barrier(), Load(cell, [ZERO], "v"),
                       Store(cell, [ZERO], V + 1), Store(GRID, [ZERO, V], X)]
        trial = Trial((1, 1, 1), ((0, 0, 0),), {}, {}, {})
        for is_in_step in False, True:
            done = run_quickly(make_kernel(body), Language.GLSL,
                               dataclasses.replace(trial, is_in_step=is_in_step))
            # One after another, the last invocation counts to 11, which is past the end.
            self.assertEqual("out-of-bounds" in {f.rule for f in done.faults}, not is_in_step)

    def test_an_image_has_edges_unless_it_is_robust(self) -> None:
        body: Block = [Store(Array("i", Space.IMAGE, [1, 1], False), [X, ONE], X)]
        self.assertEqual(self.rules(body, extents={"i": [12, 2]}), set())
        self.assertEqual(self.rules(body, extents={"i": [12, 1]}), {"out-of-bounds"})
        self.assertEqual(self.rules(body, extents={"i": [12, 1]}, robust=frozenset("i")), set())

    def test_an_address_is_aligned_and_has_bytes(self) -> None:
        far = Array("far", Space.BUFFER, [1], False, alignment=4, counts_bytes=True)
        for stride, address, length, rules in [
                (4, 8, 12, set()), (4, 8, 11, {"out-of-bounds"}), (4, 6, 12, {"misaligned-access"}),
                (3, 8, 12, {"misaligned-access", "data-race"})]:
            self.assertEqual(self.rules([Store(far, [X * stride], X)], lengths={"far": length},
                                        addresses={"far": address}), rules)

    def test_each_descriptor_has_its_size_and_two_may_be_one(self) -> None:
        many = Array("many", Space.BUFFER, [2, 1], False,
                     descriptors=[Array(name, Space.BUFFER, [1], False) for name in "ab"])
        body: Block = [Store(many, [X & 1, X // 2], X)]
        lengths = {"many": 2, "a": 6, "b": 6}
        self.assertEqual(self.rules(body, lengths=lengths), set())
        for less in ({"many": 1}, {"b": 5}):
            self.assertEqual(self.rules(body, lengths={**lengths, **less}), {"out-of-bounds"})
        self.assertEqual(self.rules(body, lengths=lengths, aliases={"a": "b"}), {"data-race"})


class ArithmeticTest(unittest.TestCase):
    def test_numbers_wrap_and_signs_count(self) -> None:
        for operation, left, right, result in [
                ("add", -1, 2, 1), ("sub", 0, 1, -1), ("mul", HALF, 3, HALF), ("shl", 3, 31, HALF),
                ("divs", -7, 2, -3), ("rems", -7, 2, -1), ("divu", MASK, 2, HALF - 1),
                ("shrs", -8, 1, -4), ("shru", -8, 29, 7), ("mins", -1, 1, -1), ("maxs", -1, 1, 1),
                ("minu", -1, 1, 1), ("slt", -1, 0, 1), ("ult", -1, 0, 0), ("sge", HALF, 0, 0),
                ("lowu", 0x1ff, 8, 255), ("lows", 0x180, 8, -128), ("lows", 0x17f, 8, 127)]:
            self.assertEqual(compute(operation, left & MASK, right, Language.MLIR), result & MASK,
                             operation)

    def test_only_wgsl_defines_every_result(self) -> None:
        for operation, left, right, result in [
                ("divu", 7, 0, 7), ("rems", 7, 0, 0), ("shl", 1, 33, 2),
                ("divs", HALF, MASK, HALF), ("rems", HALF, MASK, 0)]:
            self.assertEqual(compute(operation, left, right, Language.WGSL), result)
            self.assertIsInstance(compute(operation, left, right, Language.MLIR), str)
            self.assertIsInstance(compute(operation, left, right, Language.GLSL), str)
        self.assertIsInstance(compute("rems", MASK, 2, Language.GLSL), str)


class SimulatorTest(unittest.TestCase):
    def test_barrier_orders_one_workgroup(self) -> None:
        read = Load(TILE, [X ^ 1], "v")
        self.assertEqual(rules([FILL, Barrier(), read, KEEP]), set())
        self.assertEqual(rules([FILL, read, KEEP]), {"data-race"})
        self.assertEqual(rules([FILL, Barrier(), read, FILL]), {"data-race"})
        self.assertEqual(rules([If(compare("eq", GROUP, 1), [Barrier()]), Store(SINK, [X], X)]),
                         {"data-race"})

    def test_atomics_race_only_with_plain_accesses(self) -> None:
        add = AtomicAdd(SINK, [ZERO], ONE, "v")
        self.assertEqual(rules([add]), set())
        self.assertEqual(rules([add, Load(SINK, [ZERO], "v")]), {"data-race"})
        self.assertEqual(rules([add, Load(SINK, [ZERO], "v")], Language.WGSL), set())

    def test_all_must_meet_in_the_same_iteration(self) -> None:
        self.assertEqual(rules([ReturnIf(X > 11), Barrier()]), set())
        self.assertEqual(rules([ReturnIf(X > 10), Barrier()]), {"divergent-barrier"})
        in_turns = If(compare("eq", Name("i"), X % 2), [Barrier()])
        self.assertEqual(rules([For("i", ZERO, Constant(2), ONE, [in_turns])]),
                         {"divergent-barrier"})

    def test_bounds_hold_for_each_index(self) -> None:
        self.assertEqual(rules([Store(TILE, [X + 1], X)]), {"out-of-bounds"})
        self.assertEqual(rules([Store(GRID, [ZERO, X], X)]), {"out-of-bounds"})
        self.assertEqual(rules([Store(GRID, [ZERO, X], X)], Language.SPIRV), set())

    def test_undefined_values_count_when_they_are_used(self) -> None:
        read: Block = [If(X > 0, [FILL]), Barrier(), Load(TILE, [X], "v")]
        self.assertEqual(rules([*read, If(X > 0, [KEEP])]), set())
        self.assertEqual(rules([*read, KEEP]), {"uninitialized-read"})
        self.assertEqual(rules([*read, KEEP], Language.WGSL), set())

    def test_unwritten_values_are_followed_through_workgroup_memory(self) -> None:
        copy: Block = [Load(TILE, [X], "v"), Store(TILE, [X], V)]
        self.assertEqual(rules(copy), set())
        self.assertEqual(rules([*copy, Load(TILE, [X], "v"), KEEP]), {"uninitialized-read"})

    def test_last_subgroup_lacks_lanes(self) -> None:
        self.assertEqual(rules([Shuffle("v", "xor", X, Constant(3)), KEEP]), set())
        self.assertEqual(rules([Shuffle("v", "xor", X, Constant(4)), KEEP]), {"subgroup-size"})

    def test_zero_step_needs_a_loop_that_runs(self) -> None:
        self.assertEqual(rules([For("i", ZERO, ZERO, ZERO, [])]), set())
        self.assertEqual(rules([For("i", ZERO, ONE, ZERO, [])]), {"zero-step"})

    def test_a_barrier_of_wgsl_orders_one_memory(self) -> None:
        body: Block = [FILL, Barrier((Space.BUFFER,)), Load(TILE, [X ^ 1], "v"), KEEP]
        self.assertEqual(rules(body), set())
        self.assertEqual(rules(body, Language.WGSL), {"data-race"})

    def test_a_product_wraps_unless_it_is_masked(self) -> None:
        product = X * 2**31 * 2
        self.assertEqual(rules([Load(SINK, [product + X], "v")]), {"index-overflow"})
        self.assertEqual(rules([Load(SINK, [product & 7], "v")]), set())

    def test_any_other_wrap_in_an_address_is_noted_but_not_firm(self) -> None:
        def noted(index: Expression) -> set[tuple[str, bool]]:
            kernel = make_kernel([Load(TILE, [index], "v")])
            faults = simulate(kernel, Language.WGSL, trials.usual_trials(kernel)[0])
            return {(fault.rule, fault.is_firm) for fault in faults}

        self.assertEqual(noted((X & 2) << 31), {("index-overflow", False)})
        self.assertEqual(noted((X & 2) << 1), set())

    def test_an_index_that_wraps_is_noted_even_outside_an_address(self) -> None:
        for is_index in (False, True):
            kernel = dataclasses.replace(make_kernel([ReturnIf(X << 31 > 0)]), is_signed=is_index)
            faults = simulate(kernel, Language.MLIR, trials.usual_trials(kernel)[0])
            self.assertEqual(any(fault.rule == "index-overflow" for fault in faults), is_index)

    def test_a_poll_waits_unless_its_workgroup_has_written(self) -> None:
        self.assertEqual(rules([AtomicAdd(SINK, [GROUP], ONE, "v"), Poll(SINK, [GROUP])]), set())
        self.assertEqual(rules([AtomicAdd(SINK, [GROUP], ONE, "v"), Poll(SINK, [ZERO])]),
                         {"spin-wait"})

    def test_what_follows_from_a_race_is_not_firm(self) -> None:
        self.assertEqual(rules([Store(TILE, [ZERO], X + 20), Load(TILE, [ZERO], "v"),
                                Store(TILE, [V], X)]), {"data-race"})

    def test_a_barrier_of_glsl_always_orders_workgroup_memory(self) -> None:
        self.assertEqual(rules([FILL, Barrier((Space.BUFFER,)), Load(TILE, [X ^ 1], "v"), KEEP],
                               Language.GLSL), set())
        self.assertEqual(rules([Store(SINK, [GROUP * 12 + X], X), Barrier((Space.WORKGROUP,)),
                                Load(SINK, [GROUP * 12 + (X ^ 1)], "v")], Language.GLSL),
                         {"data-race"})

    def test_subgroup_ops_see_the_active_lanes(self) -> None:
        self.assertEqual(kept([Collective("v", "add", X)]), [28] * 8 + [38] * 4)
        self.assertEqual(kept([Collective("v", "ballot", X & 1)]), [0xaa] * 8 + [0xa] * 4)
        self.assertEqual(kept([Collective("v", "scan", ONE)]), [*range(8), *range(4)])
        elect = If(X > 2, [Collective("v", "elect", X)], [Collective("v", "first", X + 5)])
        self.assertEqual(kept([elect]), [5, 5, 5, 1, 0, 0, 0, 0, 1, 0, 0, 0])
        self.assertEqual(rules([If(X > 0, [Shuffle("v", "xor", X, ONE), KEEP])]), {"inactive-lane"})

    def test_jumps_and_counters_that_wrap(self) -> None:
        def stores(*jump: JumpIf) -> list[int]:
            loop = Loop("i", Constant(MASK), compare("ne", COUNTER, 4), COUNTER + 1,
                        [*jump, Store(SINK, [COUNTER + 1], X)])
            return sorted(element[0] for _, _, element in run([loop]).memory)

        self.assertEqual(stores(), [0, 1, 2, 3, 4])
        self.assertEqual(stores(JumpIf("break", compare("eq", COUNTER, 1))), [0, 1])
        self.assertEqual(stores(JumpIf("continue", compare("eq", COUNTER, 1))), [0, 1, 3, 4])

    def test_a_loop_that_is_cut_off_keeps_its_faults_and_invents_none(self) -> None:
        endless = Loop("i", X, compare("ne", COUNTER, 0), COUNTER + 1, [Load(TILE, [COUNTER], "v")])
        cut = run([endless, Barrier()])
        self.assertTrue(cut.is_cut_off)
        self.assertEqual({fault.rule for fault in cut.faults}, {"out-of-bounds"})

    def test_a_buffer_of_open_length_ends_where_the_trial_says(self) -> None:
        self.assertEqual(rules([Load(OPEN, [apply("minu", X, Length(OPEN) - 1)], "v")]), set())
        self.assertEqual(rules([Load(OPEN, [apply("minu", X, Length(OPEN))], "v")]),
                         {"out-of-bounds"})

    def test_quick_and_tracking_runs_agree(self) -> None:
        for number in range(45):
            language = [Language.WGSL, Language.GLSL, Language.MLIR][number % 3]
            kernel = topics.generate(0, number, language)
            dispatches = Dispatches(kernel, language, [], random.Random(0))
            values = dispatches.vary(dispatches.find(True) or {}, number % 8)
            trial = dataclasses.replace(dispatches.trial(values, ((0, 0, 0),), 20), garbage=4)
            self.assertEqual(run_quickly(kernel, language, trial).memory,
                             Run(kernel, language, trial, True).memory, number)


if __name__ == "__main__":
    unittest.main()
