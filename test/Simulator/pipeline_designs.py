"""Draws pipelines of copies and waits, and gives every other one a fault.

A kernel is one design or two, each with its own ring and with random sizes. A fault is a random
change to its tree after which the simulator finds something. Some of the other kernels get a change
after which it finds nothing.
"""
from __future__ import annotations

import copy
import random
from typing import Callable

import pipeline_steps as steps
import tree
from pipeline_simulator import search
from pipeline_steps import WARP, Arrive, Await, Commit, Mbarriers, Named, Wait
from tree import (Array, Assign, Barrier, Block, Expression, For, Given, If, Kernel, Let, Load,
                  Name, Space, Store, Variable, compare, lift)

T, SUM, N = Name("t"), Name("sum"), Given("n")
IS_LEADER = compare("eq", T, 0)
# The values of `n` that are tried. The last goes twice around the longest ring.
TRIPS = (0, 1, 3, 9)
# The statements of one iteration, given the counter, the slot of the ring and the lap's parity.
Round = Callable[[Expression, Expression, Expression], Block]


class Designer:
    def __init__(self, name: str, dice: random.Random) -> None:
        self.dice, self.count = dice, 0
        self.size = dice.choice([64, 64, 64, 96, 128])
        self.source = Array("source", Space.BUFFER, [2**18])
        self.results = Array("results", Space.BUFFER, [self.size])
        self.kernel = Kernel(name, self.size, 1, WARP, 1, True, is_signed=dice.random() < 0.7,
                             arrays=[self.source, self.results])
        self.trips = dice.choice([N, lift(dice.randint(4, 9))])

    def fresh(self, stem: str) -> str:
        self.count += 1
        return f"{stem}{self.count}"

    def make_ring(self, depth: int, width: int) -> Array:
        self.kernel.arrays.append(Array(self.fresh("ring"), Space.WORKGROUP, [depth, width]))
        return self.kernel.arrays[-1]

    def make_mbarriers(self, length: int, count: int) -> tuple[Mbarriers, Block]:
        mbarriers = Mbarriers(self.fresh("bars"), length)
        return mbarriers, [If(IS_LEADER, self.each_below(
            length, lambda slot: [steps.Initialize(mbarriers, slot, count)]))]

    def each_below(self, count: int, body: Callable[[Expression], Block]) -> Block:
        if self.dice.random() < 0.5:
            return [statement for at in range(count) for statement in body(lift(at))]
        name = self.fresh("j")
        return [For(name, lift(0), lift(count), lift(1), body(Name(name)), True)]

    def loop(self, depth: int, body: Round) -> Block:
        """The slot and the parity are computed from the counter, or else carried."""
        i, slot, parity = (Name(self.fresh(stem)) for stem in ("i", "slot", "parity"))
        if self.dice.random() < 0.7:
            return [For(i.name, lift(0), self.trips, lift(1),
                        body(i, i % depth, i // depth % 2), True)]
        is_last = compare("eq", slot, depth - 1)
        return [Variable(slot.name, lift(0)), Variable(parity.name, lift(0)),
                For(i.name, lift(0), self.trips, lift(1), [
                    *body(i, slot, parity),
                    Assign(parity.name, tree.Select(is_last, parity ^ 1, parity)),
                    Assign(slot.name, tree.Select(is_last, lift(0), slot + 1))], True)]

    def exists(self, round: Expression, body: Block) -> If:
        return If(compare("slt", round, self.trips), body)

    def read(self, ring: Array, slot: Expression, rank: Expression = T) -> Block:
        name, width = self.fresh("v"), ring.shape[1]
        column = self.dice.choice([lift(width - 1) - rank % width, (rank + WARP) % width,
                                   (rank * 5 + 1) % width, (rank ^ 1) % width])
        return [Load(ring, [slot, column], name), Assign("sum", SUM ^ Name(name))]

    def fetch(self, ring: Array, slot: Expression, round: Expression, count: int = 1) -> steps.Copy:
        column = T * count if count > 1 else T
        return steps.Copy(ring, [slot, column], self.source, round * ring.shape[1] + column, count)

    def fill(self, ring: Array, slot: Expression, round: Expression) -> Block:
        """Each of the first invocations writes its own element of a row, and is done with that."""
        if self.dice.random() < 0.4:
            return [self.fetch(ring, slot, round), Commit(), Await(0)]
        name = self.fresh("v")
        return [Load(self.source, [round * ring.shape[1] + T], name),
                Store(ring, [slot, T], Name(name))]

    def load_in_bulk(self, ring: Array, full: Mbarriers, slot: Expression,
                     round: Expression) -> Block:
        return [Arrive(full, slot, 4 * ring.shape[1]),
                steps.BulkLoad(full, slot, ring, slot, round * ring.shape[1])]

    def share(self, producers: int, depth: int, produce: Round, consume: Round) -> Block:
        """The two roles take turns in one loop, or have a loop each."""
        if self.dice.random() < 0.5:
            return [If(T < producers, self.loop(depth, produce), self.loop(depth, consume))]
        return self.loop(depth, lambda *at: [If(T < producers, produce(*at), consume(*at))])

    # The designs.

    def copy_ring(self) -> Block:
        """All invocations copy some rounds ahead of the one that they read."""
        dice, depth, count = self.dice, self.dice.randint(2, 4), self.dice.choice([1, 1, 2, 4])
        rings = [self.make_ring(depth, self.size * count) for _ in range(dice.choice([1, 1, 2]))]
        groups, is_guarded = dice.choice([1, len(rings)]), dice.random() < 0.6
        order = dice.choice(["waits first", "copies first", "copies last"])
        ahead = depth if order == "copies last" else dice.randint(1, depth - 1)

        def fetch(round: Expression, slot: Expression) -> Block:
            block = Block()
            for ring in rings:
                start = self.fetch(ring, slot, round, count)
                block.append(self.exists(round, [start]) if is_guarded else start)
                if groups > 1 or ring is rings[-1]:
                    block.append(Commit())
            return block

        def body(i: Expression, slot: Expression, _: Expression) -> Block:
            copies = fetch(i + ahead, (slot + ahead) % depth)
            reads = [statement for ring in rings for statement in self.read(ring, slot)]
            if order == "copies first":
                return [*copies, Await(groups * ahead), Barrier(), *reads,
                        *([Barrier()] if ahead == depth - 1 else [])]
            return [Await(groups * (ahead - 1)), Barrier(),
                    *(copies + reads if order == "waits first" else [*reads, Barrier(), *copies])]

        return [*self.each_below(ahead, lambda j: fetch(j, j)), *self.loop(depth, body), Await(0)]

    def named_roles(self) -> Block:
        """Producers and consumers, with a named barrier for each full and each empty slot."""
        depth, producers = self.dice.randint(1, 3), self.dice.randrange(WARP, self.size, WARP)
        ring, size = self.make_ring(depth, producers), self.size
        return self.share(producers, depth, lambda i, slot, _: [
            If(compare("sge", i, depth), [Named(slot + (1 + depth), size, True)]),
            *self.fill(ring, slot, i), Named(slot + 1, size, False)
        ], lambda i, slot, _: [
            Named(slot + 1, size, True), *self.read(ring, slot),
            self.exists(i + depth, [Named(slot + (1 + depth), size, False)])])

    def mbarrier_roles(self) -> Block:
        """The same with mbarriers. The producers may leave the work to the TMA."""
        depth, producers = self.dice.randint(1, 4), self.dice.randrange(WARP, self.size, WARP)
        ring, is_bulk = self.make_ring(depth, producers), self.dice.random() < 0.3
        full, first = self.make_mbarriers(depth, 1 if is_bulk else producers)
        empty, second = self.make_mbarriers(depth, self.size - producers)

        def produce(i: Expression, slot: Expression, parity: Expression) -> Block:
            wait = Wait(empty, slot, parity ^ 1)
            if is_bulk:
                return [If(IS_LEADER, [wait, *self.load_in_bulk(ring, full, slot, i)])]
            return [wait, *self.fill(ring, slot, i), Arrive(full, slot)]

        return [*first, *second, Barrier(), *self.share(
            producers, depth, produce, lambda _, slot, parity: [
                Wait(full, slot, parity), *self.read(ring, slot), Arrive(empty, slot)])]

    def split_barrier(self) -> Block:
        """All invocations write, arrive, wait and read."""
        depth = self.dice.randint(1, 3)
        ring, (all, setup) = self.make_ring(depth, self.size), self.make_mbarriers(1, self.size)
        return [*setup, Barrier(), *self.loop(depth, lambda i, slot, _: [
            *self.fill(ring, slot, i), Arrive(all, lift(0)), Wait(all, lift(0), i % 2),
            *self.read(ring, slot), *([Barrier()] if depth == 1 else [])])]

    def bulk_ring(self) -> Block:
        """The first invocation refills each slot through the TMA once all have read it."""
        depth = self.dice.randint(1, 4)
        ring, (full, setup) = self.make_ring(depth, self.size), self.make_mbarriers(depth, 1)

        def load(round: Expression, slot: Expression) -> Block:
            return [If(IS_LEADER, [self.exists(round, self.load_in_bulk(ring, full, slot, round))])]

        return [*setup, Barrier(), *self.each_below(depth, lambda j: load(j, j)),
                *self.loop(depth, lambda i, slot, parity: [
                    Wait(full, slot, parity), *self.read(ring, slot), Barrier(),
                    *load(i + depth, slot)])]

    def bulk_drain(self) -> Block:
        """All invocations fill a slot, which the TMA then stores."""
        depth = self.dice.randint(1, 3)
        ring = self.make_ring(depth, self.size)
        return [*self.loop(depth, lambda i, slot, _: [
            *self.fill(ring, slot, i), steps.ProxyFence(), Barrier(),
            If(IS_LEADER, [steps.BulkStore(ring, slot, i * self.size), Commit(True),
                           Await(depth - 1, True)]), Barrier()]), Await(0, True)]

    def draw(self) -> Kernel:
        designs = self.dice.choices(
            [self.copy_ring, self.named_roles, self.mbarrier_roles, self.split_barrier,
             self.bulk_ring, self.bulk_drain], [7, 4, 4, 2, 2, 1], k=self.dice.choice([1, 1, 1, 2]))
        body: Block = [Let("t", Given("x")), Variable("sum", T), *designs[0]()]
        for design in designs[1:]:
            body += [Barrier(), *design()]
        self.kernel.body = [*body, Store(self.results, [T], SUM)]
        self.kernel.topics = tuple(design.__name__.replace("_", " ") for design in designs)
        return self.kernel


def change(kernel: Kernel, dice: random.Random) -> str:
    """Changes one statement at random, and says how. The change may be none."""
    places = [(block, s) for block, s in tree.places(kernel.body)
              if isinstance(s, Barrier) or type(s).__module__ == steps.__name__]
    block, s = dice.choice(places)
    at, name = block.index(s), type(s).__name__
    way = dice.choice(["dropped", "dropped", "moved", "moved", "changed", "changed", "changed",
                       "guarded"])
    if way == "dropped":
        del block[at]
    elif way == "moved":
        block.insert(dice.randint(2 * (block is kernel.body), len(block) - 1), block.pop(at))
    elif way == "guarded":
        counters = [Name(loop.name) for loop in tree.walk(kernel.body)
                    if isinstance(loop, For) and s in tree.walk(loop.body)]
        tests = [compare(dice.choice(["ne", "slt"]), i, dice.randint(1, 6)) for i in counters * 3]
        block[at] = If(dice.choice([T < WARP, T >= WARP, *tests]), [s])
    elif isinstance(s, steps.Copy):
        s.indices[0] = (s.indices[0] + 1) % s.array.shape[0]
    elif isinstance(s, Wait) and dice.random() < 0.6:
        s.parity = dice.choice([s.parity ^ 1, lift(0), lift(1)])
    elif isinstance(s, Named) and dice.random() < 0.5:
        s.id = dice.choice([s.id + 1, lift(1)])
    elif isinstance(s, (Await, Named, steps.Initialize, Arrive)) and (s.count or name == "Await"):
        unit = WARP if isinstance(s, Named) else s.count // 2 if isinstance(s, Arrive) else 1
        s.count += unit if s.count <= unit else dice.choice([unit, -unit])
    elif isinstance(s, steps.MbarrierStep):
        s.slot = (s.slot + 1) % s.mbarriers.length
    return f"{name} {way}"


def list_trips(kernel: Kernel) -> tuple[int, ...]:
    return TRIPS if N in tree.leaves(kernel.body) else TRIPS[-1:]


def generate(seed: int, number: int) -> tuple[Kernel, str]:
    """A kernel, which has a fault if its number is odd, and the change that was made to it."""
    dice = random.Random(f"{seed}/{number}")
    kernel, needs_fault = Designer(f"k{number}", dice).draw(), number % 2 == 1
    for _ in range(50 if needs_fault else dice.choice([0, 0, 2])):
        changed = copy.deepcopy(kernel)
        how = change(changed, dice)
        if bool(search(changed, TRIPS[-1])) == needs_fault:
            return changed, how
    return kernel, ""
