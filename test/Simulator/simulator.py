"""Runs a kernel's tree on concrete inputs, one invocation at a time, and lists its faults.

It is the plainest reading of the rules, and shares nothing with the engine. Each invocation runs
until it meets a barrier or a shuffle. Two accesses race if they conflict and no barrier of their
workgroup that orders their memory lies between them.
"""
from __future__ import annotations

import collections
import dataclasses
import functools
import itertools
import math
import operator
import random
from typing import Callable, Generator, Iterable, NamedTuple

import tree
from tree import Array, Block, Kernel, Language, Space, Statement

WORD = 2**32
MOST_TURNS = 2000

Point = tuple[int, int, int]
# A workgroup, and the index of an invocation in it.
Actor = tuple[Point, int]
Element = tuple[int, ...]
# The positions of the statements around one, and the iterations of its loops. Moments sort in the
# order of execution.
Moment = tuple[int, ...]


@dataclasses.dataclass(frozen=True)
class Trial:
    """The inputs of one run."""
    workgroups: tuple[Point, ...]
    n: int
    # The seed of the buffers' contents.
    data: int


@dataclasses.dataclass(frozen=True)
class Fault:
    rule: str
    statements: tuple[Statement, ...]
    # Who takes part: the two sides of a race, those who reach a barrier and those who do not, or
    # a single invocation.
    sides: tuple[frozenset[Actor], ...]
    element: Element | None = None
    # False if it may be the consequence of another fault, so that it refutes no proof.
    is_firm: bool = True


class Undefined(int):
    """A number that the language does not define, with the faults that a use of it would be."""
    causes: frozenset[Fault]


def undefined(number: int, causes: Iterable[Fault] = ()) -> Undefined:
    result = Undefined(number)
    result.causes = frozenset(causes)
    return result


def derive(number: int, *inputs: int) -> int:
    """`number`, which is undefined if one of its inputs is."""
    spoiled = [value for value in inputs if isinstance(value, Undefined)]
    return undefined(number, (c for v in spoiled for c in v.causes)) if spoiled else number


class Wrapped(int):
    """A product that did not fit in 32 bits, or a sum or product of one."""


def signed(number: int) -> int:
    return number - WORD if number >= WORD // 2 else number


def signed_quotient(left: int, right: int) -> int:
    return math.trunc(signed(left) / signed(right))


OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "add": operator.add, "sub": operator.sub, "mul": operator.mul, "divu": operator.floordiv,
    "remu": operator.mod, "and": operator.and_, "or": operator.or_, "xor": operator.xor,
    "shl": operator.lshift, "shru": operator.rshift, "minu": min, "maxu": max,
    "divs": signed_quotient, "rems": lambda a, b: a - b * signed_quotient(a, b),
    "shrs": lambda a, b: signed(a) >> b, "mins": lambda a, b: min(signed(a), signed(b)),
    "eq": operator.eq, "ne": operator.ne, "ult": operator.lt, "ule": operator.le,
    "ugt": operator.gt, "uge": operator.ge, "slt": lambda a, b: signed(a) < signed(b)}
SOURCE_LANES: dict[str, Callable[[int, int], int]] = {
    "idx": lambda lane, amount: amount, "xor": operator.xor, "up": operator.sub,
    "down": operator.add}


class TooLong(Exception):
    """The loops of an invocation took more than MOST_TURNS iterations."""


class Wait(NamedTuple):
    """An invocation stands at a barrier, or at a shuffle to which it offers `value`."""
    moment: Moment
    statement: Statement
    value: int = 0
    source_lane: int = 0


class Touch(NamedTuple):
    """A statement's accesses to one element, between two barriers of a workgroup."""
    statement: tree.Access
    workgroup: Point
    phase: int
    is_firm: bool


# An array, its owner (an invocation, a workgroup, or None for a buffer) and an element.
Cell = tuple[Array, Actor | Point | None, Element]
Steps = Generator[Wait, int, None]


class Invocation:
    def __init__(self, group: Workgroup, index: int) -> None:
        self.group, self.run, self.actor = group, group.run, (group.position, index)
        kernel = self.run.kernel
        self.lane = index % kernel.lanes
        self.given = {"x": index % kernel.width, "y": index // kernel.width, "lane": self.lane,
                      "subgroup": index // kernel.lanes, "group": group.position[0],
                      "width": kernel.width, "n": self.run.trial.n}
        self.names: dict[str, int] = {}
        self.statement = Statement()
        self.turns = 0

    def fault(self, rule: str, element: Element | None = None, is_firm: bool = True) -> Fault:
        return Fault(rule, (self.statement,), (frozenset([self.actor]),), element,
                     is_firm and self.group.is_defined)

    def value(self, node: tree.Expression | tree.Condition) -> int:
        if isinstance(node, tree.Name):
            return self.names[node.name]
        if isinstance(node, tree.Constant):
            return node.value
        if isinstance(node, tree.Given):
            return self.given[node.name]
        if isinstance(node, tree.Select):
            test, *choices = map(self.value, (node.condition, node.if_true, node.if_false))
            return derive(choices[not test], test, choices[not test])
        assert isinstance(node, (tree.Arithmetic, tree.Comparison, tree.Junction))
        operation = node.predicate if isinstance(node, tree.Comparison) else node.operation
        left, right = self.value(node.left), self.value(node.right)
        if right == 0 and operation.startswith(("div", "rem")):
            if self.run.language == Language.WGSL:
                return left if operation.startswith("div") else 0
            self.run.faults.add(self.fault("zero-step", None, not isinstance(right, Undefined)))
            return undefined(0)
        exact = OPERATIONS[operation](left, right)
        if exact < WORD and type(left) is type(right) is int:
            return exact % WORD
        has_wrapped = (operation == "mul" and exact >= WORD) or (
            operation in ("add", "mul") and Wrapped in (type(left), type(right)))
        return derive((Wrapped if has_wrapped else int)(exact % WORD), left, right)

    def use(self, value: int) -> None:
        if isinstance(value, Undefined):
            self.run.faults.update(value.causes if self.group.is_defined else (
                dataclasses.replace(cause, is_firm=False) for cause in value.causes))

    def steer(self, node: tree.Expression | tree.Condition) -> int:
        """A value that decides a branch or an address. All that follows rests on it."""
        value = self.value(node)
        if not isinstance(value, Undefined):
            return value
        self.use(value)
        self.group.is_defined = False
        return int(value)

    def locate(self, access: tree.Access) -> Cell | None:
        array, element = access.array, tuple(map(self.steer, access.indices))
        if array.space == Space.BUFFER and isinstance(element[0], Wrapped):
            self.run.faults.add(self.fault("index-overflow"))
        if self.run.language == Language.SPIRV and len(element) == 2:
            # `compile` flattens arrays, so a column past the end lands in the next row.
            element = divmod((element[0] * array.shape[1] + element[1]) % WORD, array.shape[1])
        if any(map(operator.ge, element, array.shape)):
            self.run.faults.add(self.fault("out-of-bounds", element))
            return None
        if array.space == Space.PRIVATE:
            return array, self.actor, element
        group = self.group
        cell = (array, group.position if array.space == Space.WORKGROUP else None, element)
        touch = Touch(access, group.position, group.phases[array.space], group.is_defined)
        self.run.touches[cell][touch].add(self.actor)
        return cell

    def read(self, cell: Cell | None) -> int:
        if cell is None:
            return undefined(0)
        run, (array, _, element) = self.run, cell
        now = self.group.phases[array.space]
        is_raced = (cell, self.group.position, now) in run.raced
        if array.space == Space.BUFFER:
            value = run.memory.get(cell, contents(run.trial.data, element))
        elif run.language == Language.WGSL:
            value = run.memory.get(cell, 0)
        else:
            # Only an invocation's own writes, and those before a barrier, have surely happened.
            phase, writer = run.first_writes.get(cell, (now, None))
            value = run.memory.get(cell, 0)
            if phase == now and writer != self.actor:
                value = undefined(value, [self.fault("uninitialized-read", element, not is_raced)])
        return derive(value, value, undefined(0)) if is_raced else value

    def write(self, cell: Cell | None, value: int) -> None:
        if cell is None or cell[0].space != Space.PRIVATE:
            self.use(value)
        if cell is not None:
            self.run.memory[cell] = value
            # An addition to what was never written leaves it as undefined as it was.
            if isinstance(self.statement, tree.Store):
                now = self.group.phases[cell[0].space]
                self.run.first_writes.setdefault(cell, (now, self.actor))

    def count_turn(self) -> None:
        self.turns += 1
        if self.turns > MOST_TURNS:
            raise TooLong()

    def execute(self, block: Block, outer: Moment) -> Steps:
        for position, s in enumerate(block):
            self.statement, moment = s, (*outer, position)
            if isinstance(s, (tree.Let, tree.Variable, tree.Assign)):
                self.names[s.name] = self.value(s.value)
            elif isinstance(s, tree.Load):
                self.names[s.name] = self.read(self.locate(s))
            elif isinstance(s, tree.Store):
                self.write(self.locate(s), self.value(s.value))
            elif isinstance(s, tree.AtomicAdd):
                cell = self.locate(s)
                old, addend = self.read(cell), self.value(s.value)
                self.write(cell, derive((old + addend) % WORD, old, addend))
                self.names[s.name] = old
            elif isinstance(s, tree.Poll):
                self.poll(s)
            elif isinstance(s, tree.Barrier):
                yield Wait(moment, s)
            elif isinstance(s, tree.Shuffle):
                source = SOURCE_LANES[s.mode](self.lane, self.steer(s.amount))
                self.names[s.name] = yield Wait(moment, s, self.value(s.value), source)
            elif isinstance(s, tree.If):
                is_taken = self.steer(s.condition)
                yield from self.execute(s.body if is_taken else s.otherwise, (*moment, is_taken))
            elif isinstance(s, tree.For):
                yield from self.count(s, moment)
            elif isinstance(s, tree.While):
                yield from self.repeat(s, moment)
            elif isinstance(s, tree.Call):
                callers = self.names
                self.names = dict(zip(s.parameters, [self.value(a) for a in s.arguments]))
                yield from self.execute(s.body, moment)
                self.names = {**callers, s.name: self.value(s.result)}
            elif isinstance(s, tree.ReturnIf) and self.steer(s.condition):
                return

    def poll(self, poll: tree.Poll) -> None:
        """The loop is taken to end. It waits for another workgroup unless this one has written."""
        cell = self.locate(poll)
        if cell and not any(touch.workgroup == self.group.position and touch.statement is not poll
                            for touch in self.run.touches[cell]):
            self.run.faults.add(self.fault("spin-wait"))

    def repeat(self, loop: tree.While, moment: Moment) -> Steps:
        for turn in itertools.count():
            if not self.steer(loop.condition):
                return
            self.count_turn()
            yield from self.execute(loop.body, (*moment, turn))

    def count(self, loop: tree.For, moment: Moment) -> Steps:
        start, stop, step = map(self.steer, (loop.start, loop.stop, loop.step))
        is_endless = step == 0 and start < stop
        if is_endless:
            self.run.faults.add(self.fault("zero-step"))
            self.group.is_defined = False
        # A loop that never ends outlasts that of any invocation whose step is not zero.
        for turn, counter in enumerate([start] * (stop + 1) if is_endless
                                       else range(start, stop, step or 1)):
            self.count_turn()
            self.names[loop.name] = counter
            yield from self.execute(loop.body, (*moment, turn))


class Workgroup:
    def __init__(self, run: Run, position: Point) -> None:
        self.run, self.position = run, position
        # For each memory, the number of its barriers that all invocations have passed together.
        self.phases = collections.Counter[Space]()
        # False once a fault has made it uncertain what runs next.
        self.is_defined = True

    def execute(self) -> None:
        kernel = self.run.kernel
        invocations = [Invocation(self, index) for index in range(kernel.size)]
        steps = [invocation.execute(kernel.body, ()) for invocation in invocations]
        waits = {index: wait for index, each in enumerate(steps) if (wait := next(each, None))}
        while waits:
            moment = min(wait.moment for wait in waits.values())
            present = {index: wait for index, wait in waits.items() if wait.moment == moment}
            statement = next(iter(present.values())).statement
            if isinstance(statement, tree.Barrier):
                self.meet(statement, set(present))
            for index in present:
                answer = (0 if isinstance(statement, tree.Barrier)
                          else self.shuffle(invocations[index], present))
                try:
                    waits[index] = steps[index].send(answer)
                except StopIteration:
                    del waits[index]

    def meet(self, barrier: tree.Barrier, present: set[int]) -> None:
        absent = set(range(self.run.kernel.size)) - present
        if not absent:
            self.phases.update(barrier.orders if self.run.language == Language.WGSL
                               else (Space.BUFFER, Space.WORKGROUP))
            return
        sides = tuple(frozenset((self.position, i) for i in side) for side in (present, absent))
        self.run.faults.add(Fault("divergent-barrier", (barrier,), sides, None, self.is_defined))
        self.is_defined = False

    def shuffle(self, reader: Invocation, present: dict[int, Wait]) -> int:
        index = reader.actor[1]
        lane = present[index].source_lane
        source = present.get(index - reader.lane + lane)
        if source is None or not 0 <= lane < self.run.kernel.lanes:
            return undefined(0, [reader.fault("subgroup-size")])
        return source.value


class Run:
    def __init__(self, kernel: Kernel, language: Language, trial: Trial) -> None:
        self.kernel, self.language, self.trial = kernel, language, trial
        # In WGSL, every access to an array of atomics is atomic.
        self.atomics = tree.atomic_arrays_of(kernel.body) if language == Language.WGSL else set()
        self.faults: set[Fault] = set()
        self.memory: dict[Cell, int] = {}
        self.first_writes: dict[Cell, tuple[int, Actor | None]] = {}
        self.touches: dict[Cell, dict[Touch, set[Actor]]] = collections.defaultdict(
            lambda: collections.defaultdict(set))
        # The cells on which there is a race, each with a workgroup and a phase.
        self.raced: set[tuple[Cell, Point, int]] = set()

    def execute(self) -> None:
        for position in self.trial.workgroups:
            Workgroup(self, position).execute()

    def conflict(self, one: Touch, other: Touch) -> bool:
        kinds = {type(one.statement), type(other.statement)}
        return (not kinds <= {tree.Load, tree.Poll} and not kinds <= {tree.AtomicAdd, tree.Poll}
                and one.statement.array not in self.atomics
                and (one.workgroup != other.workgroup or one.phase == other.phase))

    def find_races(self) -> set[Fault]:
        races = set()
        for cell, touches in self.touches.items():
            for one, other in itertools.combinations_with_replacement(touches, 2):
                if len(touches[one] | touches[other]) > 1 and self.conflict(one, other):
                    is_firm = one.is_firm and other.is_firm
                    races.add(Fault("data-race", (one.statement, other.statement),
                                    (frozenset(touches[one]), frozenset(touches[other])), cell[2],
                                    is_firm))
                    self.raced.update((cell, t.workgroup, t.phase) for t in (one, other) if is_firm)
        return races


@functools.cache
def contents(data: int, element: Element) -> int:
    """What a buffer holds at first: small numbers, or for an odd seed any."""
    return random.Random(f"{data}/{element}").randrange(WORD if data % 2 else 16)


@functools.lru_cache(maxsize=8192)
def simulate(kernel: Kernel, language: Language, trial: Trial) -> set[Fault]:
    first = Run(kernel, language, trial)
    first.execute()
    races = first.find_races()
    if not first.raced:
        return first.faults | races
    # What a racing read gives is undefined, which is known only afterwards. So run again.
    second = Run(kernel, language, trial)
    second.raced = first.raced
    second.execute()
    return second.faults | races
