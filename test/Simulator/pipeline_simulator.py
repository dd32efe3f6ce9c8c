"""Runs one workgroup of a pipeline in one order of its invocations, in search of a fault.

It shares nothing with the engine. Each invocation has a vector clock, which a barrier or an
mbarrier hands on. An access ends at a tick of some clock: a plain one at once, and a copy at the
wait or the phase that completes it. Two accesses race unless the later one starts with a clock that
has seen the end of the earlier one. Which arrival falls in which phase may depend on the order, so
several orders are run.
"""
from __future__ import annotations

import collections
import dataclasses
import functools
import random
import types
from typing import Callable, Iterator, NamedTuple

import as_python
import pipeline_steps as steps
import tree
from arithmetic import MASK
from pipeline_steps import WARP
from tree import Array, Block, Kernel, Language, Space, Statement

# A task yields what must hold before it can go on.
Task = Iterator[Callable[[], bool]]
Queue = dict[Task, tuple["Invocation", Callable[[], bool]]]
Cell = tuple[Array | steps.Mbarriers, tuple[int, ...]]
# In the first two orders, the first or the last task that can run does. The others are random.
ORDERS = range(4)


class Fault(NamedTuple):
    rule: str
    # The key of the proof that denies it.
    proof: str
    statements: tuple[Statement, ...]


@dataclasses.dataclass
class Touch:
    statement: Statement
    # Whose clock tells that it is complete, and from which tick on. A copy in flight has none.
    end: tuple[int, int] | None
    is_bulk: bool = False


@dataclasses.dataclass
class Phase:
    """One phase of a barrier or an mbarrier."""
    clock: list[int]
    arrivals: int
    bytes: int = 0
    is_over: bool = False
    # The warps that have arrived at a named barrier, and the bulk loads of an mbarrier.
    warps: set[int] = dataclasses.field(default_factory=set)
    loads: list[Touch] = dataclasses.field(default_factory=list)


@dataclasses.dataclass
class Mbarrier:
    count: int
    phases: list[Phase]


class Stop(Exception):
    """The last fault was the one that is sought, or nothing is promised after it."""


def join(clock: list[int], other: list[int]) -> None:
    clock[:] = [own if own > given else given for own, given in zip(clock, other)]


def datum(index: int) -> int:
    """The number at an index of any buffer or tensor that is read."""
    return (index + 1) * 2654435761 >> 7 & 0x7fffffff


@functools.lru_cache(maxsize=4096)
def translate(node: tree.Expression | tree.Condition) -> types.CodeType:
    code: types.CodeType = compile(as_python.Translator(Language.MLIR, False).value(node), "",
                                   "eval")
    return code


class Invocation:
    def __init__(self, run: Run, index: int) -> None:
        self.run, self.index = run, index
        self.names = {"given_x": index, "given_n": run.n}
        self.clock = run.new_clock()
        self.clock[index] = 1
        # For copies and for bulk stores, the groups in flight. The last is still open.
        self.groups: list[list[list[Touch]]] = [[[]], [[]]]
        self.statement = Statement()

    def value(self, node: tree.Expression | tree.Condition) -> int:
        return int(eval(translate(node), None, self.names))

    def release(self, clock: list[int]) -> None:
        join(clock, self.clock)
        self.clock[self.index] += 1

    def has_seen(self, touch: Touch, needs_fence: bool = False) -> bool:
        if touch.end is None:
            return False
        owner, tick = touch.end
        if needs_fence and not touch.is_bulk:
            owner += self.run.kernel.size
        return self.clock[owner] >= tick

    def touch(self, cell: Cell, touch: Touch, is_write: bool) -> None:
        run, (memory, element) = self.run, cell
        is_buffer = isinstance(memory, Array) and memory.space == Space.BUFFER
        shape = memory.shape if isinstance(memory, Array) else [memory.length]
        if any(index >= extent for index, extent in zip(element, shape)):
            run.stop("out-of-bounds", "buffer_bounds" if is_buffer else "local_bounds",
                     touch.statement)
        writes, reads = run.writes[cell], run.reads[cell]
        rivals = [other for other in writes if not self.has_seen(other, touch.is_bulk)]
        if is_write:
            rivals += [other for other in reads if not self.has_seen(other)]
        elif not is_buffer and not any(map(self.has_seen, writes)):
            run.record("uninitialized-read", "initialization", touch.statement)
        for other in rivals:
            run.record("data-race", "buffer_races" if is_buffer else "workgroup_races",
                       other.statement, touch.statement)
        if is_write and not rivals:
            # Whatever is ordered after this write is ordered after those too.
            writes.clear()
            reads.clear()
        (writes if is_write else reads).append(touch)

    def touch_now(self, cell: Cell, is_write: bool) -> None:
        self.touch(cell, Touch(self.statement, (self.index, self.clock[self.index])), is_write)

    def block(self, block: Block) -> Task:
        for s in block:
            self.statement = s
            match s:
                case tree.Let() | tree.Variable() | tree.Assign():
                    self.names["v_" + s.name] = self.value(s.value)
                case tree.If():
                    yield from self.block(s.body if self.value(s.condition) else s.otherwise)
                case tree.For():
                    for counter in range(*map(self.value, (s.start, s.stop, s.step))):
                        self.names["v_" + s.name] = counter
                        yield from self.block(s.body)
                case tree.Access():
                    self.access(s, tuple(map(self.value, s.indices)))
                case tree.Barrier():
                    yield from self.meet(0, self.run.kernel.size, True)
                case steps.Named():
                    yield from self.meet(self.value(s.id), s.count, s.waits)
                case steps.MbarrierStep():
                    yield from self.use_mbarrier(s, (s.mbarriers, (self.value(s.slot),)))
                case _:
                    self.step_alone(s)

    def access(self, s: tree.Access, element: tuple[int, ...]) -> None:
        cell, memory = (s.array, element), self.run.memory
        if isinstance(s, tree.Load):
            self.touch_now(cell, False)
            self.names["v_" + s.name] = memory.get(cell, datum(element[0]))
        elif isinstance(s, tree.Store):
            self.touch_now(cell, True)
            memory[cell] = self.value(s.value) & MASK
        elif isinstance(s, steps.Copy):
            touch, start = Touch(s, None), self.value(s.start)
            self.groups[False][-1].append(touch)
            for at in range(s.count):
                cell = s.array, (element[0], element[1] + at)
                self.touch((s.source, (start + at,)), touch, False)
                self.touch(cell, touch, True)
                memory[cell] = datum(start + at)

    def touch_row(self, s: steps.BulkLoad | steps.BulkStore, is_write: bool) -> Touch:
        touch, row = Touch(s, None, is_bulk=True), self.value(s.row)
        for column in range(s.ring.shape[1]):
            self.touch((s.ring, (row, column)), touch, is_write)
        return touch

    def step_alone(self, s: Statement) -> None:
        if isinstance(s, steps.Commit):
            self.groups[s.is_bulk].append([])
        elif isinstance(s, steps.Await):
            groups = self.groups[s.is_bulk]
            while len(groups) > s.count + 1:
                for touch in groups.pop(0):
                    touch.end = self.index, self.clock[self.index]
        elif isinstance(s, steps.BulkStore):
            self.groups[True][-1].append(self.touch_row(s, False))
        else:
            assert isinstance(s, steps.ProxyFence)
            size = self.run.kernel.size
            self.clock[size:2 * size] = self.clock[:size]
            self.clock[self.index] += 1

    def meet(self, id: int, count: int, waits: bool) -> Task:
        """The lanes of a warp wait for each other, and then arrive as one."""
        run, warp = self.run, self.index // WARP
        lanes, joined = run.gatherings.setdefault((warp, self.statement), ([], []))
        lanes.append(self)
        if len(lanes) == WARP:
            del run.gatherings[warp, self.statement]
            phase = run.named.setdefault((id, count), Phase(run.new_clock(), count))
            # A warp must not come again before the phase ends, and all must give the same count.
            if warp in phase.warps or [key[0] for key in run.named].count(id) > 1:
                run.stop("deadlock", "barriers", self.statement)
            phase.warps.add(warp)
            for lane in lanes:
                lane.release(phase.clock)
            phase.arrivals -= WARP
            if phase.arrivals == 0:
                run.named.pop((id, count)).is_over = True
            joined.append(phase)
        yield lambda: bool(joined) and (joined[0].is_over or not waits)
        if waits:
            join(self.clock, joined[0].clock)

    def use_mbarrier(self, s: steps.MbarrierStep, cell: Cell) -> Task:
        run = self.run
        yield lambda: True
        self.touch_now(cell, isinstance(s, steps.Initialize))
        if isinstance(s, steps.Initialize):
            run.mbarriers[cell] = Mbarrier(s.count, [Phase(run.new_clock(), s.count)])
            return
        if cell not in run.mbarriers:
            # Another invocation may be about to initialize it.
            yield lambda: cell in run.mbarriers
        phases = run.mbarriers[cell].phases
        if isinstance(s, steps.Wait):
            parity = int(self.value(s.parity) != 0)
            yield lambda: (len(phases) - 1) % 2 != parity
            if len(phases) > 1:
                join(self.clock, phases[-2].clock)
        elif isinstance(s, steps.Arrive):
            if phases[-1].arrivals == 0:
                run.stop("deadlock", "barriers", s)
            self.release(phases[-1].clock)
            run.advance(cell, 1, -s.count)
        elif isinstance(s, steps.BulkLoad):
            run.queues[-1][run.deliver(cell, self.touch_row(s, True), s.ring)] = self, lambda: True


class Run:
    """It has been run by the time that the constructor returns."""

    def __init__(self, kernel: Kernel, n: int, order: int,
                 is_sought: Callable[[Fault], bool]) -> None:
        self.kernel, self.n, self.order, self.is_sought = kernel, n, order, is_sought
        self.found: Fault | None = None
        self.memory: dict[Cell, int] = {}
        self.writes: dict[Cell, list[Touch]] = collections.defaultdict(list)
        self.reads: dict[Cell, list[Touch]] = collections.defaultdict(list)
        # The lanes that wait for the rest of their warp, with the phase in which they then arrive.
        self.gatherings: dict[tuple[int, Statement], tuple[list[Invocation], list[Phase]]] = {}
        self.named: dict[tuple[int, int], Phase] = {}
        self.mbarriers: dict[Cell, Mbarrier] = {}
        # A clock has a tick for each invocation, then the same as of the last proxy fences, and
        # then the number of phases of each mbarrier.
        cells = [(each, (slot,)) for each in steps.mbarriers_of(kernel)
                 for slot in range(each.length)]
        self.owners: dict[Cell, int] = {cell: at for at, cell in enumerate(cells, 2 * kernel.size)}
        invocations = [Invocation(self, index) for index in range(kernel.size)]
        # The tasks of each warp, and last those of the TMA.
        self.queues: list[Queue] = [{} for _ in range(kernel.size // WARP + 1)]
        for each in invocations:
            self.queues[each.index // WARP][each.block(kernel.body)] = each, lambda: True
        try:
            self.schedule()
        except Stop:
            pass

    def new_clock(self) -> list[int]:
        return [0] * (2 * self.kernel.size + len(self.owners))

    def record(self, rule: str, proof: str, *statements: Statement) -> None:
        if self.is_sought(fault := Fault(rule, proof, statements)):
            self.found = fault
            raise Stop()

    def stop(self, rule: str, proof: str, statement: Statement) -> None:
        self.record(rule, proof, statement)
        raise Stop()

    def advance(self, cell: Cell, arrivals: int, bytes: int) -> None:
        mbarrier = self.mbarriers[cell]
        phase = mbarrier.phases[-1]
        phase.arrivals -= arrivals
        phase.bytes -= bytes
        if phase.arrivals == phase.bytes == 0:
            owner, tick = self.owners[cell], len(mbarrier.phases)
            phase.clock[owner] = tick
            for load in phase.loads:
                load.end = owner, tick
            mbarrier.phases.append(Phase([*phase.clock], mbarrier.count))

    def deliver(self, cell: Cell, load: Touch, ring: Array) -> Task:
        """The bytes come at once or in halves. The phase that gets the last completes the load."""
        early = 2 * ring.shape[1] * (self.order % 2)
        self.advance(cell, 0, early)
        yield lambda: True
        self.mbarriers[cell].phases[-1].loads.append(load)
        self.advance(cell, 0, 4 * ring.shape[1] - early)

    def schedule(self) -> None:
        dice, queues = random.Random(self.order), self.queues[::-1 if self.order else 1]
        while any(self.take_turn(queue, dice) for queue in queues):
            if self.order > 1:
                dice.shuffle(queues)
        for queue in queues:
            for invocation, _ in queue.values():
                self.record("deadlock", "barriers", invocation.statement)

    def take_turn(self, queue: Queue, dice: random.Random) -> bool:
        """Whether some task of the queue could run. In the last order, lanes drift apart."""
        has_run = False
        for task, (invocation, is_ready) in list(queue.items()):
            while is_ready():
                has_run, following = True, next(task, None)
                if following is None:
                    del queue[task]
                    break
                queue[task] = invocation, (is_ready := following)
                if self.order != ORDERS[-1] or dice.random() < 0.2:
                    break
        return has_run


def search(kernel: Kernel, n: int,
           is_sought: Callable[[Fault], bool] = lambda _: True) -> Fault | None:
    """The first fault that is sought, in any of the orders."""
    return next(filter(None, (Run(kernel, n, order, is_sought).found for order in ORDERS)), None)
