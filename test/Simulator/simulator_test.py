"""Tests the simulator itself, on kernels whose faults are plain to see."""
import unittest

from conditions import keeps
from simulator import Trial, simulate
from tree import (Array, AtomicAdd, Barrier, Block, Constant, For, Given, If, Kernel, Language,
                  Load, Name, Poll, ReturnIf, Shuffle, Space, Store, compare)

X, GROUP, V = Given("x"), Given("group"), Name("v")
ZERO, ONE = Constant(0), Constant(1)
TILE = Array("tile", Space.WORKGROUP, [12])
GRID = Array("grid", Space.PRIVATE, [2, 11])
SINK = Array("sink", Space.BUFFER, [24])
FILL, KEEP = Store(TILE, [X], X), Store(SINK, [GROUP * 12 + X], V)


def rules(body: Block, language: Language = Language.MLIR) -> set[str]:
    """The firm faults of two workgroups of 12 invocations, in subgroups of 8."""
    kernel = Kernel("k", 12, 1, 8, 2, True, body=body)
    faults = simulate(kernel, language, Trial(((0, 0, 0), (1, 0, 0)), 3, 0))
    return {fault.rule for fault in faults if fault.is_firm}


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

    def test_a_poll_waits_unless_its_workgroup_has_written(self) -> None:
        self.assertEqual(rules([AtomicAdd(SINK, [GROUP], ONE, "v"), Poll(SINK, [GROUP])]), set())
        self.assertEqual(rules([AtomicAdd(SINK, [GROUP], ONE, "v"), Poll(SINK, [ZERO])]),
                         {"spin-wait"})

    def test_conditions_are_read_as_a_host_would(self) -> None:
        kernel = Kernel("k", 12, 1, 8, 2, True, arrays=[SINK])
        trial = Trial(((0, 0, 0), (1, 0, 0)), 3, 0)
        for condition, is_kept in [
                ("'n' is at most 3", True), ("'n' is at most 2", False),
                ("the dispatch has one workgroup along y and z", True),
                ("the dispatch has one workgroup along x, y and z", False),
                ("'sink' holds at least 16 x n x (the group count along x) bytes", True),
                ("dimension 0 of 'sink' is at least 8 x n + 1", False)]:
            self.assertEqual(keeps(kernel, trial, condition), is_kept, condition)

    def test_what_follows_from_a_race_is_not_firm(self) -> None:
        self.assertEqual(rules([Store(TILE, [ZERO], X + 20), Load(TILE, [ZERO], "v"),
                                Store(TILE, [V], X)]), {"data-race"})


if __name__ == "__main__":
    unittest.main()
