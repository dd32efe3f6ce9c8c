"""Random kernels, each with a reference that runs its invocations in lockstep."""
from __future__ import annotations

import dataclasses
import itertools
import math
import random
from typing import Any, Callable, Iterator, Sequence

from semantics import BITS, FLOATS, Evaluate, Op, cast, find_op, fit, list_casts, require

GROUPS = 2
# Each type has one buffer: this many inputs, a counter, and then the outputs.
INPUTS = 16
PRIVATE = 4


@dataclasses.dataclass(frozen=True)
class Value:
    name: str
    type: str

    def __str__(self) -> str:
        return self.name


@dataclasses.dataclass
class Machine:
    """One workgroup."""

    size: int
    lanes: int
    group: int
    buffers: dict[str, list[Any]]
    evaluate: Evaluate
    values: dict[Value, dict[int, Any]] = dataclasses.field(default_factory=dict)

    def get(self, value: Value, thread: int) -> Any:
        return self.values[value][thread]

    def copy(self, targets: Sequence[Value], sources: Sequence[Value], active: list[int]) -> None:
        columns = [{thread: self.get(source, thread) for thread in active} for source in sources]
        for target, column in zip(targets, columns):
            self.values.setdefault(target, {}).update(column)


Step = Callable[[Machine, list[int]], None]


def listed(values: Sequence[Value]) -> str:
    return ", ".join(map(str, values))


def types_of(values: Sequence[Value]) -> str:
    return ", ".join(value.type for value in values)


class Block:
    """The text of some ops, and the steps that do the same."""

    def __init__(self, names: Iterator[int], scope: Sequence[Value] = ()) -> None:
        self.names, self.scope = names, list(scope)
        self.lines: list[str] = []
        self.steps: list[Step] = []

    def run(self, machine: Machine, active: list[int]) -> None:
        for step in self.steps:
            step(machine, active)

    def fresh(self, type_name: str) -> Value:
        return Value(f"%v{next(self.names)}", type_name)

    def nest(self, head: str, body: Block, tail: str) -> None:
        self.lines += [head + " {", *(f"  {line}" for line in [*body.lines, tail]), "}"]

    def define(self, type_name: str, text: str, compute: Callable[[Machine, int], Any]) -> Value:
        result = self.fresh(type_name)

        def step(machine: Machine, active: list[int]) -> None:
            column = {thread: compute(machine, thread) for thread in active}
            require(type_name not in FLOATS or all(map(math.isfinite, column.values())))
            machine.values.setdefault(result, {}).update(column)
        self.lines.append(f"{result} = {text}")
        self.steps.append(step)
        return result

    def constant(self, number: Any, type_name: str) -> Value:
        number = fit(number, type_name)
        text = str(bool(number)).lower() if type_name == "i1" else f"{number!r} : {type_name}"
        return self.define(type_name, f"arith.constant {text}", lambda m, t: number)

    def apply(self, name: str, first: Value, *others: Value | float) -> Value:
        op, operands = find_op(name), [first]
        operands += [v if isinstance(v, Value) else self.constant(v, first.type) for v in others]
        return self.define(op.result_type(first.type),
                           op.spell(list(map(str, operands)), first.type),
                           lambda m, t: m.evaluate(op, first.type,
                                                   *(m.get(v, t) for v in operands)))

    def cast(self, name: str, value: Value, result: str) -> Value:
        return self.define(result, f"{name} {value} : {value.type} to {result}",
                           lambda m, t: cast(name, m.get(value, t), value.type, result))

    def select(self, condition: Value, a: Value, b: Value) -> Value:
        return self.define(a.type, f"arith.select {condition}, {a}, {b} : {a.type}",
                           lambda m, t: m.get(a if m.get(condition, t) else b, t))

    def thread(self) -> Value:
        return self.define("index", "gpu.thread_id x", lambda m, t: t)


@dataclasses.dataclass(frozen=True)
class Statement:
    """A kind of statement."""

    # Takes the depth and whether all invocations are together, and gives the results.
    write: Callable[[Generator, Block, int, bool], list[Value]]
    weight: int
    nests: bool = False
    needs_all: bool = False


class Generator:
    """Writes one kernel."""

    def __init__(self, name: str, seed: str, statements: Sequence[Statement]) -> None:
        self.name, self.random, self.statements = name, random.Random(seed), statements
        self.names = itertools.count()
        self.size = self.random.choice([1, 3, 4, 7, 8, 13, 16, 20, 32, 37])
        optional = ["i8", "i16", "i64", "f16", "f32", "f64"]
        self.stored = ["i32"] + self.random.sample(optional, self.random.randint(0, 3))
        self.types = self.stored + ["i1", "index"]
        self.inputs = {t: [self.number(t) for _ in range(INPUTS + 1)] for t in self.stored}
        self.outputs = dict.fromkeys(self.stored, 0)
        self.helpers: list[str] = []
        self.attributions: list[str] = []
        self.body = Block(self.names)
        self.fill(self.body, self.random.randint(6, 16), 0, True)
        for value in self.body.scope:
            self.output(self.body, value)

    def text(self) -> str:
        buffers = ", ".join(f"%{t}: memref<?x{t}>" for t in self.stored)
        shared = f" workgroup({', '.join(self.attributions)})" if self.attributions else ""
        top = Block(self.names)
        top.nest(f"gpu.func @{self.name}({buffers}){shared} kernel attributes "
                 f"{{known_block_size = array<i32: {self.size}, 1, 1>}}", self.body, "gpu.return")
        return "\n".join(self.helpers + top.lines) + "\n"

    def initial(self) -> dict[str, list[Any]]:
        return {t: self.inputs[t] + [fit(0, t)] * (self.outputs[t] * GROUPS * self.size)
                for t in self.stored}

    def reference(self, lanes: int, evaluate: Evaluate = Op.evaluate) -> dict[str, list[Any]]:
        """The buffers afterwards. Raises Undefined if the kernel does not settle them."""
        buffers = self.initial()
        for group in range(GROUPS):
            machine = Machine(self.size, lanes, group, buffers, evaluate)
            self.body.run(machine, list(range(self.size)))
        return buffers

    # Values

    def number(self, type_name: str) -> Any:
        if type_name in FLOATS:
            return fit(self.random.randint(-400, 400) / self.random.choice([16, 64, 70]), type_name)
        top = 1 << BITS[type_name] - 1
        edges = [0, 1, -1, top, top - 1, self.random.randint(-9, 9)]
        return fit(self.random.choice(edges + [self.random.getrandbits(64)] * 5), type_name)

    def pick(self, block: Block, type_name: str) -> Value:
        """A value of the type, most often a recent one."""
        found = [value for value in block.scope if value.type == type_name]
        if found and self.random.random() < 0.85:
            return self.random.choice(found[-3:])
        if type_name in self.stored and self.random.random() < 0.8:
            return self.load(block, type_name, block.apply(
                "arith.remui", block.apply("arith.addi", block.thread(), self.random.randrange(9)),
                INPUTS))
        if type_name == "i1":
            return block.apply("arith.cmpi slt", self.pick(block, "i32"), self.pick(block, "i32"))
        if type_name == "index":
            return block.cast("arith.index_cast", self.pick(block, "i32"), "index")
        return block.constant(self.number(type_name), type_name)

    def below(self, block: Block, bound: int, type_name: str = "index") -> Value:
        return block.apply("arith.remui", self.pick(block, type_name), bound)

    def small(self, block: Block, type_name: str) -> Value:
        """A whole number that every type holds, and whose sums are exact."""
        value = block.apply("arith.remsi", self.pick(block, "i32"), 11)
        return block.cast("arith.sitofp", value, type_name)

    def load(self, block: Block, type_name: str, index: Value) -> Value:
        return block.define(type_name, f"memref.load %{type_name}[{index}] : memref<?x{type_name}>",
                            lambda m, t: m.buffers[type_name][m.get(index, t)])

    def output(self, block: Block, value: Value) -> None:
        if value.type not in self.stored:
            value = block.cast(list_casts(value.type, "i32")[0], value, "i32")
        place = block.define("index", "gpu.global_id x", lambda m, t: m.group * m.size + t)
        index = block.apply("arith.addi", place,
                            INPUTS + 1 + self.outputs[value.type] * GROUPS * self.size)
        self.outputs[value.type] += 1

        def step(machine: Machine, active: list[int]) -> None:
            for thread in active:
                machine.buffers[value.type][machine.get(index, thread)] = machine.get(value, thread)
        block.lines.append(f"memref.store {value}, %{value.type}[{index}] : memref<?x{value.type}>")
        block.steps.append(step)

    def fill(self, block: Block, count: int, depth: int, together: bool) -> None:
        """Adds statements, whose results later ones may use."""
        choices = [s for s in self.statements
                   if (together or not s.needs_all) and (depth < 3 or not s.nests)]
        for statement in self.random.choices(choices, [s.weight for s in choices], k=count):
            block.scope += statement.write(self, block, depth, together)
