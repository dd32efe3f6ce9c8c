"""Generates the kernels of a run, and plants a fault in every other one.

A fault is a small slip in a correct kernel. Many slips do no harm, so the simulator decides which
to keep. The correct kernels keep a harmless slip now and then, which brings them close to a fault.
"""
from __future__ import annotations

import copy
import random
from typing import Any, Callable

import trials
from patterns import GROUP, LANE, SUBGROUP, WIDTH, Composer, G, T
from tree import (Access, AtomicAdd, Barrier, Block, Comparison, Constant, Expression, For, If,
                  Kernel, Language, Load, Name, Poll, ReturnIf, Select, Shuffle, Space,
                  Statement, Store, Variable, apply, compare, leaves, places)


class NoPlace(Exception):
    """The kernel has no statement where the slip could be made."""


class Planter:
    """Each public method makes one slip, in `self.kernel`, that may break the rule of its name."""

    def __init__(self, kernel: Kernel, dice: random.Random, way: float) -> None:
        self.kernel, self.dice = copy.deepcopy(kernel), dice
        # A number below 1, which chooses among the slips for a rule.
        self.way = way

    def _find(self, wanted: Callable[[Statement], bool]) -> tuple[Block, int, Any]:
        found = [place for place in places(self.kernel.body) if wanted(place[1])]
        if not found:
            raise NoPlace()
        block, statement = self.dice.choice(found)
        return block, block.index(statement), statement

    def _some_invocations(self) -> Comparison:
        size = self.kernel.size
        if self.kernel.knows_lanes:
            return self.dice.choice([compare("eq", SUBGROUP, 0), SUBGROUP > 0, LANE < 7, LANE > 0])
        return self.dice.choice([
            T < size - 1, T < size // 2, T > 0, compare("eq", T & 1, 0),
            compare("ne", T, self.dice.randrange(size)), compare("ne", (T ^ 5) % 7, 3)])

    def _zero(self) -> Expression:
        """A number that is zero in some invocations or in all, but takes some working out."""
        return self.dice.choice([WIDTH // 128, WIDTH % self.kernel.width, WIDTH >> 7,
                                 T // self.kernel.size, T % 4])

    def divergent_barrier(self) -> None:
        body, roll = self.kernel.body, int(5 * self.way)
        if roll == 0:
            first = next(i for i, s in enumerate(body) if isinstance(s, Variable))
            body.insert(self.dice.randrange(first, len(body)), ReturnIf(self._some_invocations()))
        elif roll == 1:
            self._find(lambda s: isinstance(s, For))[2].start = T % self.dice.choice([2, 3])
        else:
            block, at, barrier = self._find(lambda s: isinstance(s, Barrier))
            if roll == 2 and at and isinstance(guard := block[at - 1], If):
                guard.body.append(block.pop(at))
            elif roll == 3:
                block[at:at + 1] = [Variable("who", T, True), If(Name("who") > 0, [barrier])]
            else:
                block[at] = If(self._some_invocations(), [barrier])

    def zero_step(self) -> None:
        if self.way < 0.7:
            self._find(lambda s: isinstance(s, For))[2].step = self._zero()
        else:
            store = self._find(lambda s: isinstance(s, Store))[2]
            store.value = apply(self.dice.choice(["divu", "remu"]), store.value, self._zero())

    def subgroup_size(self) -> None:
        shuffle = self._find(lambda s: isinstance(s, Shuffle))[2]
        lanes = self.kernel.lanes
        shuffle.amount = self.dice.choice([shuffle.amount * 2, Constant(lanes),
                                           Constant(min(lanes, self.kernel.size))])

    def data_race(self) -> None:
        roll = int(9 * self.way)
        if roll < 3:
            block, at, _ = self._find(lambda s: isinstance(s, Barrier))
            del block[at]
        elif roll == 3:
            block, at, add = self._find(lambda s: isinstance(s, AtomicAdd))
            block[at:at + 1] = [Load(add.array, add.indices, add.name),
                                Store(add.array, add.indices, Name(add.name) + add.value)]
        elif roll == 4:
            self._drop_guard()
        elif roll == 5:
            self.kernel.layers, self.kernel.states_groups = 2, True
        else:
            store = self._find(lambda s: isinstance(s, Store))[2]
            index = store.indices[-1]
            store.indices[-1] = self.dice.choice([
                index // 2, index & ~2 % 2**32, apply("minu", index, self.kernel.size - 2), T,
                Select(compare("eq", T, 3), Constant(0), index), T + GROUP])

    def out_of_bounds(self) -> None:
        roll = int(5 * self.way)
        if roll == 0:
            self._drop_guard()
        elif roll == 1:
            loop = self._find(lambda s: isinstance(s, For))[2]
            loop.stop = loop.stop + 1
        else:
            access = self._find(lambda s: isinstance(s, Access) and any(leaves(s.indices))
                                and (roll == 4 or s.array.space != Space.BUFFER))[2]
            axis = self.dice.randrange(len(access.indices))
            index = access.indices[axis]
            if roll == 2 and access.array.shape[axis] > 2:
                access.array.shape[axis] -= 1
            elif any(leaves(index)):
                access.indices[axis] = self.dice.choice([index + 1, index - 1, index * 2])

    def uninitialized_read(self) -> None:
        if self.way < 0.25:
            self._find(lambda s: isinstance(s, For))[2].start += 1
        else:
            block, at, store = self._find(
                lambda s: isinstance(s, Store) and s.array.space != Space.BUFFER)
            block[at] = If(self._some_invocations(), [store])

    def index_overflow(self) -> None:
        store = self._find(lambda s: isinstance(s, Store) and s.array.name.startswith("far"))[2]
        store.indices[0] = G * (2**self.dice.randint(25, 30) + 1)
        self.kernel.states_groups = True

    def spin_wait(self) -> None:
        poll = self._find(lambda s: isinstance(s, Poll))[2]
        poll.indices[0] = self.dice.choice([Constant(0), (GROUP + 1) % self.kernel.groups])

    def narrow_barrier(self) -> None:
        """This breaks no rule in MLIR, and may be a race in WGSL."""
        barrier = self._find(lambda s: isinstance(s, Barrier))[2]
        barrier.orders = (self.dice.choice(barrier.orders),)

    def _drop_guard(self) -> None:
        block, at, guard = self._find(lambda s: isinstance(s, If) and not s.otherwise)
        block[at:at + 1] = guard.body


SLIPS = {"divergent-barrier": Planter.divergent_barrier, "zero-step": Planter.zero_step,
         "subgroup-size": Planter.subgroup_size, "data-race": Planter.data_race,
         "out-of-bounds": Planter.out_of_bounds, "uninitialized-read": Planter.uninitialized_read,
         "index-overflow": Planter.index_overflow, "spin-wait": Planter.spin_wait}
# The rules with many kinds of slip get more of the kernels.
TURNS = [*SLIPS, "data-race", "out-of-bounds", "data-race", "uninitialized-read"]


def slip(kernel: Kernel, make: Callable[[Planter], None], dice: random.Random,
         way: float) -> Kernel | None:
    planter = Planter(kernel, dice, way)
    try:
        make(planter)
    except NoPlace:
        return None
    return planter.kernel


def is_correct(kernel: Kernel) -> bool:
    """Whether no trial finds a fault, but for those of memory that a choice of `n` prevents."""
    return not trials.broken_rules(kernel, Language.MLIR) and not any(
        fault.is_firm and fault.rule not in ("out-of-bounds", "data-race", "index-overflow")
        for fault in trials.size_faults(kernel, Language.MLIR))


def generate(seed: int, number: int) -> Kernel:
    """The kernel depends on nothing but the two arguments."""
    dice = random.Random(f"{seed}/{number}")
    planted = TURNS[number // 2 % len(TURNS)] if number % 2 else None
    # This is drawn once, or the slips that nearly always do harm would crowd out the others.
    way = dice.random()
    while True:
        kernel = Composer(f"k{number}", dice).compose()
        make = SLIPS[planted] if planted else dice.choice([*SLIPS.values(), Planter.narrow_barrier])
        changed = slip(kernel, make, dice, way)
        if planted:
            if changed and trials.broken_rules(changed, Language.MLIR) == {planted}:
                return changed
        elif correct := next((k for k in (changed, kernel) if k and is_correct(k)), None):
            return correct
