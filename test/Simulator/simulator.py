"""Runs a kernel's tree on concrete inputs, one invocation at a time, and lists its faults.

It is the plainest reading of the rules, and shares nothing with the engine. Each invocation runs
until it meets a barrier or a subgroup op. Two accesses race if they conflict and no barrier of
their workgroup that orders their memory lies between them.
"""
from __future__ import annotations

import collections
import dataclasses
import functools
import itertools
import operator
from typing import Callable, Iterable, Iterator, NamedTuple, Sequence

import arithmetic
import as_python
import tree
from arithmetic import HALF, MASK, WORD, signed
from tree import Access, Array, Kernel, Language, Space, Statement

BUFFER, IMAGE, WORKGROUP, PRIVATE = Space.BUFFER, Space.IMAGE, Space.WORKGROUP, Space.PRIVATE
INACTIVE_LANE = "a shuffle from a lane that is not active"

Point = tuple[int, int, int]
# A workgroup, and the index of an invocation in it.
Actor = tuple[Point, int]
Element = tuple[int, ...]
# The numbers of the loops around a statement, each with its iteration, and then the statement's
# own number. Moments sort in the order of execution.
Moment = tuple[int, ...]
# Where an invocation stands, the value that it offers to a subgroup op, and a shuffle's amount.
# There is no statement where a loop was cut off.
Wait = tuple[Moment, Statement | None, int, int]
# An array, its owner (an invocation, a workgroup, or None for the host) and an element.
Cell = tuple[Array, Actor | Point | None, Element]
# An access: its statement, its workgroup and phase, and whether it was still certain what runs.
Touch = tuple[Access, Point, int, bool]


def is_only_unwritten(value: int) -> bool:
    """Whether `value` is undefined for no other cause than memory that was never written."""
    return isinstance(value, Undefined) and bool(value.causes) and all(
        cause.rule == "uninitialized-read" for cause in value.causes)


@dataclasses.dataclass(frozen=True)
class Trial:
    """The inputs of one run."""
    groups: Point
    # The workgroups that are run, in this order.
    workgroups: tuple[Point, ...]
    # The bits of the host's values.
    host: dict[str, int]
    # For each buffer and each array of descriptors, its number of elements.
    lengths: dict[str, int]
    # For each buffer and image, the numbers that repeat to fill it.
    contents: dict[str, Sequence[int]]
    # The seed of the numbers that the language leaves undefined. They are all 0 for seed 0.
    garbage: int = 0
    # The iterations of loops after which an invocation is cut off.
    turns: int = 2000
    # The elements of buffers that hold some other number at first, by name and index.
    pinned: dict[tuple[str, int], int] = dataclasses.field(default_factory=dict)
    # The extents of each image, and the images that drop an access beyond them.
    extents: dict[str, list[int]] = dataclasses.field(default_factory=dict)
    robust: frozenset[str] = frozenset()
    # Where each buffer starts that is reached by its device address.
    addresses: dict[str, int] = dataclasses.field(default_factory=dict)
    # A buffer that is bound to the very range of another, with that other.
    aliases: dict[str, str] = dataclasses.field(default_factory=dict)
    # Whether the last invocation of a workgroup runs first.
    is_backwards: bool = False
    # Whether all invocations make one access before any makes the next.
    is_in_step: bool = False


class Fault(NamedTuple):
    rule: str
    # The two sides of a race, the source and the use of an undefined value, or a single statement.
    statements: tuple[Statement, ...]
    # Who takes part: the two sides of a race, those who reach a barrier and those who do not, or
    # a single invocation.
    sides: tuple[frozenset[Actor], ...]
    element: Element | None = None
    # False if it may be the consequence of another fault.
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
    """A number that comes of arithmetic that wrapped, with or without a sign, maybe on purpose."""


class Overflowed(Wrapped):
    """A product that did not fit in 32 bits, or a sum or product of one."""


class NeedsTracking(Exception):
    """A run that does not follow undefined numbers has read memory that was never written."""


SOURCE_LANES: dict[str, Callable[[int, int], int]] = {
    "idx": lambda lane, amount: amount, "xor": operator.xor, "up": operator.sub,
    "down": operator.add}


class Invocation:
    """What the code of `as_python` calls for all that it does not do in place."""

    def __init__(self, group: Workgroup, index: int) -> None:
        self.group, self.run, self.actor = group, group.run, (group.position, index)
        self.owners: dict[Space, Actor | Point | None] = {
            PRIVATE: self.actor, WORKGROUP: group.position, BUFFER: None, IMAGE: None}

    def fault(self, rule: str, statement: Statement, element: Element | None = None,
              is_firm: bool = True) -> Fault:
        return Fault(rule, (statement,), (frozenset([self.actor]),), element,
                     is_firm and self.group.is_defined)

    def compute(self, statement: Statement, operation: str, left: int, right: int) -> int:
        result = arithmetic.compute(operation, left, right, self.run.language)
        if not isinstance(result, str):
            return result
        if rule := arithmetic.RULES.get(result):
            self.run.record(self.fault(rule, statement, None, not isinstance(right, Undefined)))
        self.run.undefined_results.setdefault(result, self.run.clock)
        return undefined(self.run.garbage(left, right))

    def track(self, statement: Statement, operation: str, left: int, right: int) -> int:
        result = self.compute(statement, operation, left, right)
        types = type(left), type(right), type(result)
        if Undefined in types:
            # Whatever is divided by one leaves no remainder.
            is_settled = operation in ("remu", "rems") and types[1] is int and right == 1
            return 0 if is_settled else derive(result, left, right, result)
        exact = arithmetic.EXACT.get(operation)
        wraps = exact and (exact(left, right) != result
                           or exact(signed(left), signed(right)) != signed(result))
        if wraps and self.run.kernel.is_signed and self.run.language == Language.MLIR:
            # An `index` is not meant to wrap, whether or not it becomes an address.
            self.run.record(self.fault("index-overflow", statement, None, False))
        if (operation == "mul" and left * right >= WORD) or (
                operation in ("add", "mul") and Overflowed in types):
            return Overflowed(result)
        return Wrapped(result) if wraps or Wrapped in types or Overflowed in types else result

    def select(self, test: int, if_true: int, if_false: int) -> int:
        chosen = if_true if test else if_false
        return derive(chosen, test, chosen)

    def use(self, statement: Statement, value: int) -> None:
        if isinstance(value, Undefined):
            for cause in value.causes:
                fault = cause._replace(statements=(*cause.statements, statement),
                                       is_firm=cause.is_firm and self.group.is_defined)
                self.run.record(fault)
                self.run.first_uses.setdefault(fault, int(value))

    def steer(self, statement: Statement, value: int) -> int:
        """A value that decides a branch or an address. All that follows rests on it."""
        if not isinstance(value, Undefined):
            return value
        self.use(statement, value)
        self.group.is_defined = False
        return int(value)

    def follow(self, access: Access, element: Element) -> Element:
        """The element that a tracking run accesses."""
        array, element = access.array, tuple(self.steer(access, index) for index in element)
        if any(isinstance(index, Wrapped) for index in element):
            self.run.record(self.fault("index-overflow", access, None,
                                       array.space is BUFFER and type(element[0]) is Overflowed))
        return element

    def locate(self, access: Access, element: Element) -> Cell | None:
        run, array = self.run, access.array
        if run.is_tracking:
            element = self.follow(access, element)
        if array.descriptors:
            if element[0] >= run.trial.lengths[array.name]:
                run.record(self.fault("out-of-bounds", access, element[1:]))
                return None
            array, element = array.descriptors[element[0]], element[1:]
        shape = run.shapes[array]
        if len(shape) == 2 and run.language == Language.SPIRV:
            # `compile` flattens arrays, so a column past the end lands in the next row.
            element = divmod((element[0] * shape[1] + element[1]) % WORD, shape[1])
        if array.alignment:
            offset = element[0] if array.counts_bytes else 4 * element[0]
            # An atomic operation claims no more than the alignment of its type.
            alignment = 4 if isinstance(access, tree.AtomicAdd) else array.alignment
            if (run.trial.addresses[array.name] + offset) % alignment:
                run.record(self.fault("misaligned-access", access))
        if any(map(operator.ge, element, shape)):
            if array.name not in run.trial.robust:
                run.record(self.fault("out-of-bounds", access, element))
            return None
        run.clock += 1
        array = run.aliases.get(array, array)
        cell = (array, self.owners[array.space], element)
        if array in run.noted:
            group = self.group
            touch = (access, group.position, group.phases[array.space], group.is_defined)
            run.touches[cell].append(entry := (touch, self.actor, run.clock))
            # Two accesses that are not aligned may share only some of their bytes.
            for byte in (1, 2, 3) if array.counts_bytes else ():
                run.touches[array, None, (element[0] + byte,)].append(entry)
        return cell

    def read(self, access: Access, cell: Cell | None) -> int:
        run = self.run
        if cell is None:
            # Beyond a robust image, Vulkan gives zero. WGSL may also give some other texel.
            is_zero = access.array.name in run.trial.robust and run.language != Language.WGSL
            return 0 if is_zero else undefined(run.garbage())
        array, _, element = cell
        now, value = self.group.phases[array.space], run.memory.get(cell)
        is_raced = bool(run.raced) and (cell, self.group.position, now) in run.raced
        if array.space.is_bound:
            if value is None:
                contents = run.trial.contents[array.name]
                place = element[0] // 4 if array.counts_bytes else sum(element)
                value = run.trial.pinned.get((array.name, place),
                                             contents[place % len(contents)]) & MASK
        elif run.has_zeroed_memory:
            value = 0 if value is None else value
        else:
            # Only an invocation's own writes, and those before a barrier, have surely happened.
            phase, writer = run.first_writes.get(cell, (now, None))
            if value is None or (phase == now and writer != self.actor):
                if not run.is_tracking:
                    raise NeedsTracking()
                value = undefined(run.garbage(*element) if value is None else value,
                                  [self.fault("uninitialized-read", access, element, not is_raced)])
        return derive(value, value, undefined(0)) if is_raced else value

    def write(self, access: Access, cell: Cell | None, value: int) -> None:
        if type(value) is Undefined and (cell is None or access.array.space is not PRIVATE):
            self.use(access, value)
        if cell is not None:
            self.run.memory[cell] = value

    def load(self, access: Access, element: Element) -> int:
        return self.read(access, self.locate(access, element))

    def store(self, access: Access, element: Element, value: int) -> None:
        cell = self.locate(access, element)
        # A copy of what was never written is followed through workgroup memory to its use.
        if cell is not None and access.array.space is WORKGROUP and is_only_unwritten(value):
            self.run.memory[cell] = value
        else:
            self.write(access, cell, value)
        if cell is not None and cell not in self.run.first_writes:
            self.run.first_writes[cell] = self.group.phases[access.array.space], self.actor

    def add(self, access: Access, element: Element, addend: int) -> int:
        """An addition to what was never written leaves it as undefined as it was."""
        cell = self.locate(access, element)
        old = self.read(access, cell)
        self.write(access, cell, addend)
        if cell is not None:
            self.run.memory[cell] = derive(old + addend & MASK, old, addend)
        return old

    def poll(self, poll: Access, element: Element) -> None:
        """The loop is taken to end. It waits for another workgroup unless this one has written."""
        cell = self.locate(poll, element)
        if cell and not any(touch[1] == self.group.position and touch[0] is not poll
                            for touch, _, _ in self.run.touches[cell]):
            self.run.record(self.fault("spin-wait", poll))

    def count(self, loop: tree.For, counter: int, stop: int, step: int) -> Iterator[int | None]:
        """The values of a loop's counter. None cuts the loop off."""
        bias = HALF if loop.is_signed else 0
        if step == 0 and counter ^ bias < stop ^ bias:
            self.run.record(self.fault("zero-step", loop))
            self.group.is_defined = False
            # A loop that never ends outlasts that of any invocation whose step is not zero.
            yield from itertools.repeat(counter, stop + 1)
            yield None
        while counter ^ bias < stop ^ bias:
            yield counter
            # The counter of a shader wraps, but nothing is claimed here of one of `scf.for`.
            if (counter ^ bias) + step > MASK and self.run.language == Language.MLIR:
                yield None
            counter = (self.track(loop, "add", counter, step) if self.run.is_tracking
                       else counter + step & MASK)


class Workgroup:
    def __init__(self, run: Run, position: Point) -> None:
        self.run, self.position = run, position
        # For each memory, the number of its barriers that all invocations have passed together.
        self.phases = dict.fromkeys(Space, 0)
        # False once a fault has made it uncertain what runs next.
        self.is_defined = True

    def start(self, index: int) -> as_python.Steps:
        kernel, trial, (group, group_y, _) = self.run.kernel, self.run.trial, self.position
        (y, x), (subgroup, lane) = divmod(index, kernel.width), divmod(index, kernel.lanes)
        overall = group * kernel.width + x
        return self.run.code(
            Invocation(self, index), trial.turns, x, y, kernel.width,
            overall if overall < WORD else Wrapped(overall & MASK), group, group_y,
            *trial.groups[:2], lane, kernel.lanes, subgroup, *map(trial.host.get, tree.HOST_VALUES))

    def execute(self) -> None:
        steps = [self.start(index) for index in range(self.run.kernel.size)]
        order = sorted(range(len(steps)), reverse=self.run.trial.is_backwards)
        waits: dict[int, Wait] = {
            index: wait for index in order if (wait := next(steps[index], None))}
        while waits:
            moment = min([wait[0] for wait in waits.values()])
            present = {index: wait for index, wait in waits.items() if wait[0] == moment}
            statement = next(iter(present.values()))[1]
            self.run.clock += len(present)
            if statement is None:
                self.run.is_cut_off = True
                return
            for index, answer in self.answers(statement, present).items():
                try:
                    waits[index] = steps[index].send(answer)
                except StopIteration:
                    del waits[index]

    def answers(self, statement: Statement, present: dict[int, Wait]) -> dict[int, int]:
        if isinstance(statement, tree.Barrier):
            self.meet(statement, set(present))
        if isinstance(statement, (tree.Barrier, Access)):
            return dict.fromkeys(present, 0)
        if isinstance(statement, tree.Shuffle):
            return {index: self.shuffle(statement, index, present) for index in present}
        assert isinstance(statement, tree.Collective)
        lanes, answers = self.run.kernel.lanes, dict[int, int]()
        for _, subgroup in itertools.groupby(sorted(present), lambda index: index // lanes):
            values = {index: present[index][2] for index in subgroup}
            answers.update(zip(values, combine(statement.mode, values, lanes)))
        return answers

    def meet(self, barrier: tree.Barrier, present: set[int]) -> None:
        size, language = self.run.kernel.size, self.run.language
        if len(present) == size:
            for space in (barrier.orders if language == Language.WGSL
                          else {WORKGROUP, *barrier.orders} if language == Language.GLSL
                          else (BUFFER, WORKGROUP)):
                self.phases[space] += 1
            return
        sides = tuple(frozenset((self.position, i) for i in side)
                      for side in (present, set(range(size)) - present))
        self.run.record(Fault("divergent-barrier", (barrier,), sides, None, self.is_defined))
        self.is_defined = False

    def shuffle(self, shuffle: tree.Shuffle, index: int, present: dict[int, Wait]) -> int:
        run = self.run
        own = index % run.kernel.lanes
        lane = SOURCE_LANES[shuffle.mode](own, present[index][3])
        source = index - own + lane
        exists = 0 <= lane < run.kernel.lanes and source < run.kernel.size
        if exists and source in present:
            return present[source][2]
        run.undefined_results.setdefault(INACTIVE_LANE, run.clock)
        rule = "inactive-lane" if exists else "subgroup-size"
        return undefined(run.garbage(source), [Invocation(self, index).fault(rule, shuffle)])


def combine(mode: str, offers: dict[int, int], lanes: int) -> list[int]:
    """What a collective op gives to each active invocation of one subgroup."""
    values = list(offers.values())
    if mode == "elect":
        return [1] + [0] * (len(values) - 1)
    if mode == "scan":
        return [derive(sum(values[:at]) & MASK, *values[:at]) for at in range(len(values))]
    if mode == "first":
        return values[:1] * len(values)
    if mode == "ballot":
        result = sum(1 << index % lanes for index, value in offers.items() if value)
    else:
        result = functools.reduce(arithmetic.OPERATIONS[mode], values)
    return [derive(result, *values)] * len(values)


@functools.lru_cache(maxsize=8)
def survey(kernel: Kernel, language: Language) -> tuple[list[Array], set[Array], set[Array]]:
    """A kernel's arrays, those that might have a race, and those whose accesses must be noted."""
    kinds: dict[Array, set[type]] = collections.defaultdict(set)
    for s in tree.walk(kernel.body):
        if isinstance(s, Access):
            for array in s.array.descriptors or [s.array]:
                kinds[array].add(type(s))
    # In WGSL, every access to an array of atomics is atomic.
    atomics = tree.atomic_arrays_of(kernel.body) if language == Language.WGSL else set()
    racy = {array for array, used in kinds.items()
            if array.space is not PRIVATE and array not in atomics
            and (tree.Store in used or {tree.Load, tree.AtomicAdd} <= used)}
    return list(kinds), racy, racy | {array for array, used in kinds.items() if tree.Poll in used}


def shape_of(array: Array, trial: Trial) -> list[int]:
    """The number of indices along each axis that are in bounds."""
    if array.is_sized:
        return array.shape
    if array.space is IMAGE:
        return trial.extents[array.name]
    length = trial.lengths[array.name]
    return [4 * length - 3 if array.counts_bytes else length]


class Side(NamedTuple):
    """One workgroup's accesses to a cell by one statement, which may be one side of a race."""
    statement: Access
    workgroup: Point
    is_firm: bool
    phases: set[int]
    # When each invocation made its first, earliest first.
    times: dict[Actor, int]


Sides = dict[tuple[Access, Point, bool], Side]


class Run:
    """One trial of a kernel, which has been run by the time that the constructor returns."""

    def __init__(self, kernel: Kernel, language: Language, trial: Trial, is_tracking: bool,
                 earlier: Run | None = None) -> None:
        self.kernel, self.language, self.trial = kernel, language, trial
        self.is_tracking, self.has_zeroed_memory = is_tracking, language == Language.WGSL
        self.code = as_python.translate(kernel, language, is_tracking, trial.is_in_step)
        arrays, racy, self.noted = survey(kernel, language)
        self.shapes = {array: shape_of(array, trial) for array in arrays}
        self.aliases = {one: other for one in arrays for other in arrays
                        if trial.aliases.get(one.name) == other.name}
        racy, self.noted = (some | set(self.aliases.values()) for some in (racy, self.noted))
        self.memory: dict[Cell, int] = {}
        self.first_writes: dict[Cell, tuple[int, Actor | None]] = {}
        self.touches: dict[Cell, list[tuple[Touch, Actor, int]]] = collections.defaultdict(list)
        # The cells on which there is a race, each with a workgroup and a phase. What is read from
        # them is undefined, but only an earlier run can tell which they are.
        self.raced: set[tuple[Cell, Point, int]] = set(earlier.raced if earlier else ())

        # It advances with each access, wait and fault.
        self.clock = 0
        # Each fault, with the times at which it first began and was complete. The two differ for a
        # race.
        self.faults: dict[Fault, tuple[int, int]] = {}
        # For each kind of result that the language leaves undefined, the time of the first.
        self.undefined_results: dict[str, int] = {}
        # For a fault that is the use of an undefined value, the number that was used.
        self.first_uses: dict[Fault, int] = {}
        self.is_cut_off = False

        for position in trial.workgroups:
            Workgroup(self, position).execute()
        for cell, touches in self.touches.items():
            if len(touches) > 1 and cell[0] in racy:
                self.find_races(cell, touches)

    def record(self, fault: Fault) -> None:
        self.clock += 1
        self.faults.setdefault(fault, (self.clock, self.clock))

    def garbage(self, *key: int) -> int:
        """An arbitrary number, which is the same wherever the key is."""
        seed = self.trial.garbage
        return (0, MASK, HALF)[seed] if seed < 3 else hash((seed, *key)) >> 8 & MASK

    def find_races(self, cell: Cell, accesses: list[tuple[Touch, Actor, int]]) -> None:
        # Within a workgroup only the accesses of one phase can race, and between two any can.
        phases: dict[tuple[Point, int], Sides] = {}
        wholes: Sides = {}
        is_shared = accesses[0][0][1] != accesses[-1][0][1]
        for (statement, workgroup, phase, is_firm), actor, time in accesses:
            key = statement, workgroup, is_firm
            for sides in [phases.setdefault((workgroup, phase), {})] + [wholes] * is_shared:
                side = sides.get(key) or sides.setdefault(key, Side(*key, set(), {}))
                side.phases.add(phase)
                side.times.setdefault(actor, time)
        for sides in phases.values():
            for one, other in itertools.combinations_with_replacement(sides.values(), 2):
                if one is not other or len(one.times) > 1:
                    self.compare(cell, one, other)
        for one, other in itertools.combinations(wholes.values(), 2):
            if one.workgroup != other.workgroup:
                self.compare(cell, one, other)

    def compare(self, cell: Cell, one: Side, other: Side) -> None:
        kinds = {type(one.statement), type(other.statement)}
        if kinds <= {tree.Load, tree.Poll} or kinds <= {tree.AtomicAdd, tree.Poll}:
            return
        firsts = [itertools.islice(side.times.items(), 2) for side in (one, other)]
        times = [(max(a[1], b[1]), min(a[1], b[1]))
                 for a, b in itertools.product(*firsts) if a[0] != b[0]]
        if not times:
            return
        is_firm, (end, begin) = one.is_firm and other.is_firm, min(times)
        self.faults.setdefault(Fault("data-race", (one.statement, other.statement),
                                     (frozenset(one.times), frozenset(other.times)), cell[2],
                                     is_firm), (begin, end))
        if is_firm:
            self.raced.update((cell, side.workgroup, phase)
                              for side in (one, other) for phase in side.phases)


def run_quickly(kernel: Kernel, language: Language, trial: Trial) -> Run:
    """A run that finds every fault that a proof speaks of, but may be wrong about `is_firm`."""
    try:
        return Run(kernel, language, trial, False)
    except NeedsTracking:
        return Run(kernel, language, trial, True)


def simulate(kernel: Kernel, language: Language, trial: Trial) -> set[Fault]:
    """All faults of a trial, with those that rest on a racing read marked as not firm."""
    first = Run(kernel, language, trial, True)
    if not first.raced:
        return set(first.faults)
    second = Run(kernel, language, trial, True, first)
    return ({fault for fault in first.faults if fault.rule == "data-race"}
            | {fault for fault in second.faults if fault.rule != "data-race"})
