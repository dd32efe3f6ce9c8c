"""Tests the simulator of pipelines, on kernels whose faults are plain to see."""
import random
import unittest

from pipeline_designs import Designer
from pipeline_simulator import Fault, search
from pipeline_steps import (Arrive, Await, BulkLoad, BulkStore, Commit, Copy, Initialize, Mbarriers,
                            Named, ProxyFence, Wait)
from tree import Array, Barrier, Block, Constant, Given, If, Kernel, Load, Space, Statement, Store

T, ZERO, ONE = Given("x"), Constant(0), Constant(1)
RING, SOURCE = Array("ring", Space.WORKGROUP, [1, 64]), Array("source", Space.BUFFER, [64])
BARS = Mbarriers("bars", 1)
COPY, WRITE = Copy(RING, [ZERO, T], SOURCE, T, 1), Store(RING, [ZERO, T], T)
READ_OWN, READ_OTHER = Load(RING, [ZERO, T], "v"), Load(RING, [ZERO, T ^ 32], "v")


def first(*body: Statement) -> If:
    return If(T < 1, list(body))


class PipelineTest(unittest.TestCase):
    def expect(self, rule: str, body: Block) -> None:
        """With no rule, there must be no fault at all."""
        def is_sought(fault: Fault) -> bool:
            return rule in ("", fault.rule)

        self.assertEqual(bool(search(Kernel("k", 64, 1, 32, 1, True, body=body), 0, is_sought)),
                         bool(rule))

    def test_a_copy_needs_its_commit_its_wait_and_then_a_barrier(self) -> None:
        self.expect("", [COPY, Commit(), Await(0), READ_OWN, Barrier(), READ_OTHER])
        self.expect("", [COPY, Commit(), Commit(), Await(1), READ_OWN])
        self.expect("data-race", [COPY, Commit(), Await(1), READ_OWN])
        self.expect("data-race", [COPY, Await(0), READ_OWN])
        self.expect("data-race", [COPY, Commit(), Barrier(), Await(0), READ_OTHER])
        self.expect("uninitialized-read", [READ_OWN])

    def test_an_arrival_releases_and_does_not_acquire(self) -> None:
        def hand_over(count: int, producer: Block) -> Block:
            return [If(T < 32, producer, [Named(ONE, count, True), READ_OTHER])]

        self.expect("", hand_over(64, [WRITE, Named(ONE, 64, False)]))
        self.expect("data-race", hand_over(64, [Named(ONE, 64, False), WRITE]))
        self.expect("deadlock", hand_over(96, [WRITE, Named(ONE, 96, False)]))
        self.expect("data-race", [WRITE, Named(ONE, 64, False), READ_OTHER])

    def test_an_mbarrier_has_a_count_and_a_parity(self) -> None:
        for rule, count, parity in [("", 64, ZERO), ("deadlock", 65, ZERO), ("data-race", 63, ZERO),
                                    ("data-race", 64, ONE)]:
            self.expect(rule, [first(Initialize(BARS, ZERO, count)), Barrier(), WRITE,
                               Arrive(BARS, ZERO), Wait(BARS, ZERO, parity), READ_OTHER])
        self.expect("data-race", [first(Initialize(BARS, ZERO, 64)), Arrive(BARS, ZERO)])

    def test_a_bulk_load_brings_its_bytes(self) -> None:
        for rule, count in [("", 256), ("deadlock", 260), ("deadlock", 128), ("data-race", 128)]:
            self.expect(rule, [first(Initialize(BARS, ZERO, 1)), Barrier(),
                               first(Arrive(BARS, ZERO, count),
                                     BulkLoad(BARS, ZERO, RING, ZERO, ZERO)),
                               Wait(BARS, ZERO, ZERO), READ_OWN])

    def test_a_bulk_store_needs_a_fence_before_and_a_wait_after(self) -> None:
        def drain(fence: Block, left: int) -> Block:
            return [WRITE, *fence, Barrier(),
                    first(BulkStore(RING, ZERO, ZERO), Commit(True), Await(left, True)), Barrier(),
                    WRITE]

        self.expect("", drain([ProxyFence()], 0))
        self.expect("data-race", drain([], 0))
        self.expect("data-race", drain([ProxyFence()], 1))

    def test_the_designs_have_no_fault(self) -> None:
        for seed in range(12):
            self.assertIsNone(search(Designer("k", random.Random(seed)).draw(), 5), seed)


if __name__ == "__main__":
    unittest.main()
