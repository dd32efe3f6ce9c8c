"""The statements that random kernels are made of. Each guards against poison."""
from __future__ import annotations

import functools
from typing import Any, Callable

from kernels import INPUTS, PRIVATE, Block, Generator, Machine, Statement, Value, listed, types_of
from semantics import BITS, FLOATS, OPS, find_op, list_casts

INTEGER_KINDS = {"add": "addi", "mul": "muli", "minui": "minui", "minsi": "minsi",
                 "maxui": "maxui", "maxsi": "maxsi", "and": "andi", "or": "ori", "xor": "xori"}
FLOAT_KINDS = {"add": "addf", "minnumf": "minnumf", "maxnumf": "maxnumf",
               "minimumf": "minimumf", "maximumf": "maximumf"}


def arithmetic(g: Generator, block: Block, depth: int, together: bool) -> list[Value]:
    type_name = g.random.choice(g.types)
    ops = [op for op in OPS if type_name in op.types and op.is_exact and op.arity < 3]
    # Comparisons are many, and would otherwise crowd out the rest.
    op = g.random.choices(ops, [1 if op.gives_bool else 5 for op in ops])[0]
    operands = [g.pick(block, type_name) for _ in range(op.arity)]
    if ".sh" in op.name:
        operands[1] = block.apply("arith.andi", operands[1], BITS[type_name] - 1)
    elif "div" in op.name or "rem" in op.name or "pow" in op.name:
        if type_name == "i1":
            return []
        divisor = block.apply("arith.ori", block.apply("arith.andi", operands[1], -3), 1)
        operands[1] = divisor
        if "pow" in op.name:
            operands[0] = block.apply("arith.ori", operands[0], 1)
    elif op.name == "math.copysign":
        # Vulkan need not keep the sign of a zero.
        operands[1] = block.apply("arith.addf", g.small(block, type_name), 0.5)
    return [block.apply(op.text.rstrip(","), *operands)]


def conversion(g: Generator, block: Block, depth: int, together: bool) -> list[Value]:
    source, result = g.random.sample(g.types, 2)
    names = [name for name in list_casts(source, result) if name != "arith.bitcast"]
    if not names or (source in FLOATS and result == "i1"):
        return []
    name, value = g.random.choice(names), g.pick(block, source)
    if name.startswith("arith.fpto"):
        value = block.apply("math.clampf", value, 0.0 if name.endswith("ui") else -100.0, 100.0)
    elif name.endswith("tofp") and BITS[source] > 8:
        value = block.apply("arith.remsi" if "sito" in name else "arith.remui", value, 1000)
    elif name == "arith.truncf":
        value = block.apply("math.floor", block.apply("math.clampf", value, -999.0, 999.0))
    return [block.cast(name, value, result)]


def selection(g: Generator, block: Block, depth: int, together: bool) -> list[Value]:
    type_name = g.random.choice(g.types)
    return [block.select(g.pick(block, "i1"), g.pick(block, type_name), g.pick(block, type_name))]


def choose_reduction(g: Generator, block: Block, type_name: str
                     ) -> tuple[str, Callable[[], Value], Callable[[list[Any]], Any]]:
    """A kind, a maker of operands for which the order does not matter, and the reduction."""
    kinds = FLOAT_KINDS if type_name in FLOATS else INTEGER_KINDS
    kind = g.random.choice(list(kinds))
    op = find_op(f"arith.{kinds[kind]}")
    make = g.small if op.name == "arith.addf" else g.pick
    return (kind, lambda: make(block, type_name),
            lambda items: functools.reduce(lambda a, b: op.evaluate(type_name, a, b), items))


def vectors(g: Generator, block: Block, depth: int, together: bool) -> list[Value]:
    type_name, count = g.random.choice(g.stored), g.random.choice([1, 2, 3, 4, 6])
    vector = f"vector<{count}x{type_name}>"
    kind, make, reduce = choose_reduction(g, block, type_name)
    parts, start = [make() for _ in range(count)], g.below(block, INPUTS - count)
    op = find_op(g.random.choice(["arith.subf", "arith.mulf", "arith.maximumf"]
                                 if type_name in FLOATS else
                                 ["arith.subi", "arith.muli", "arith.minui"]))
    built = block.define(vector, f"vector.from_elements {listed(parts)} : {vector}",
                         lambda m, t: [m.get(part, t) for part in parts])
    loaded = block.define(
        vector, f"vector.load %{type_name}[{start}] : memref<?x{type_name}>, {vector}",
        lambda m, t: m.buffers[type_name][m.get(start, t):][:count])
    mixed = block.define(vector, op.spell([built.name, loaded.name], vector), lambda m, t: [
        op.evaluate(type_name, a, b) for a, b in zip(m.get(built, t), m.get(loaded, t))])
    lane = g.below(block, count)
    return [block.define(type_name, f"vector.extract {mixed}[{lane}] : {type_name} from {vector}",
                         lambda m, t: m.get(mixed, t)[m.get(lane, t)]),
            block.define(type_name, f"vector.reduction <{kind}>, {built} : {vector} into "
                         f"{type_name}", lambda m, t: reduce(m.get(built, t)))]


def private_memory(g: Generator, block: Block, depth: int, together: bool) -> list[Value]:
    type_name = g.random.choice(g.types)
    memref = block.fresh(f"memref<{PRIVATE}x{type_name}>")
    block.lines.append(f"{memref} = memref.alloca() : {memref.type}")
    places = [block.constant(i, "index") for i in range(PRIVATE)] + [g.below(block, PRIVATE)]
    stores = [(place, g.pick(block, type_name)) for place in places]
    block.lines += [f"memref.store {v}, {memref}[{place}] : {memref.type}" for place, v in stores]
    index = g.below(block, PRIVATE)
    return [block.define(type_name, f"memref.load {memref}[{index}] : {memref.type}", lambda m, t: {
        m.get(place, t): m.get(value, t) for place, value in stores}[m.get(index, t)])]


def private_atomic(g: Generator, block: Block, depth: int, together: bool) -> list[Value]:
    """An atomic operation on a view of private memory needs no feature for atomics."""
    type_name = g.random.choice([t for t in g.stored if t in ("i32", "i64")])
    first, second = g.pick(block, type_name), g.pick(block, type_name)
    cells, cell = block.fresh(f"memref<1x{type_name}>"), block.fresh(f"memref<{type_name}>")
    block.lines += [
        f"{cells} = memref.alloca() : {cells.type}",
        f"{cell} = memref.collapse_shape {cells} [] : {cells.type} into {cell.type}",
        f"memref.store {first}, {cell}[] : {cell.type}"]
    old = block.define(type_name, f"memref.atomic_rmw xori {second}, {cell}[] : "
                       f"({type_name}, {cell.type}) -> {type_name}", lambda m, t: m.get(first, t))
    return [old, block.define(type_name, f"memref.load {cell}[] : {cell.type}",
                              lambda m, t: m.get(first, t) ^ m.get(second, t))]


def widening(g: Generator, block: Block, depth: int, together: bool) -> list[Value]:
    """A narrow vector that is only loaded and widened."""
    narrow = [t for t in g.stored if t in ("i8", "i16")]
    if not narrow:
        return []
    type_name, count = g.random.choice(narrow), g.random.choice([2, 3, 4, 6])
    vector, wide = f"vector<{count}x{type_name}>", f"vector<{count}xi32>"
    start, lane = g.below(block, INPUTS - count), g.below(block, count)
    loaded, widened = block.fresh(vector), block.fresh(wide)
    block.lines += [
        f"{loaded} = vector.load %{type_name}[{start}] : memref<?x{type_name}>, {vector}",
        f"{widened} = arith.extsi {loaded} : {vector} to {wide}"]
    return [block.define("i32", f"vector.extract {widened}[{lane}] : i32 from {wide}",
                         lambda m, t: m.buffers[type_name][m.get(start, t) + m.get(lane, t)])]


def atomic(g: Generator, block: Block, depth: int, together: bool) -> list[Value]:
    """Adds to a counter, whose sum does not depend on the order."""
    type_name = g.random.choice([t for t in g.stored if t in ("i32", "i64")])
    value, index = g.pick(block, type_name), block.constant(INPUTS, "index")

    def add(machine: Machine, thread: int) -> None:
        buffer = machine.buffers[type_name]
        buffer[INPUTS] = find_op("arith.addi").evaluate(type_name, buffer[INPUTS],
                                                        machine.get(value, thread))
    block.define(type_name, f"memref.atomic_rmw addi {value}, %{type_name}[{index}] : "
                 f"({type_name}, memref<?x{type_name}>) -> {type_name}", add)
    return []


# Control flow

def fresh_values(g: Generator, block: Block) -> list[Value]:
    return [block.fresh(g.random.choice(g.types)) for _ in range(g.random.randint(1, 3))]


def region(g: Generator, scope: list[Value], like: list[Value], depth: int,
           together: bool) -> tuple[Block, list[Value]]:
    """A block, and values of the types of `like` for it to yield."""
    body = Block(g.names, scope)
    g.fill(body, g.random.randint(0, 4), depth + 1, together)
    return body, [g.pick(body, value.type) for value in like]


def yielded(values: list[Value], op: str = "scf.yield") -> str:
    return f"{op} {listed(values)} : {types_of(values)}"


def branch(g: Generator, block: Block, depth: int, together: bool) -> list[Value]:
    results = fresh_values(g, block)
    head = f"{listed(results)} = "
    if g.random.random() < 0.75:
        selector, cases = g.pick(block, "i1"), [-1]
        heads = [head + f"scf.if {selector} -> ({types_of(results)})", "else"]
    else:
        selector, cases = g.below(block, 4), [2, 0]
        heads = [head + f"scf.index_switch {selector} -> {types_of(results)} case 2", "case 0",
                 "default"]
    arms = [region(g, block.scope, results, depth, False) for _ in heads]
    for text, (body, values) in zip(heads, arms):
        block.nest(text, body, yielded(values))

    def step(machine: Machine, active: list[int]) -> None:
        for number, (body, values) in enumerate(arms):
            taken = [t for t in active
                     if (cases + [machine.get(selector, t)]).index(machine.get(selector, t))
                     == number]
            body.run(machine, taken)
            machine.copy(results, values, taken)
    block.steps.append(step)
    return results


def loop(g: Generator, block: Block, depth: int, together: bool) -> list[Value]:
    counter = block.fresh(g.random.choice([t for t in g.types if t not in FLOATS + ("i1",)]))
    together = together and g.random.random() < 0.5
    start, stride = (block.constant(g.random.randint(low, 2), counter.type) for low in (-1, 1))
    end = (block.constant(g.random.randint(0, 3), counter.type) if together
           else g.below(block, 4, counter.type))
    results = fresh_values(g, block)
    carried = [block.fresh(value.type) for value in results]
    initial = [g.pick(block, value.type) for value in results]
    body, values = region(g, block.scope + [counter] + carried, results, depth, together)
    following = body.apply("arith.addi", counter, stride)

    if g.random.random() < 0.6:
        pairs = ", ".join(f"{a} = {b}" for a, b in zip(carried, initial))
        block.nest(f"{listed(results)} = scf.for {counter} = {start} to {end} step {stride} "
                   f"iter_args({pairs}) -> ({types_of(results)}) : {counter.type}",
                   body, yielded(values))
    else:
        before = [block.fresh(value.type) for value in [counter] + carried]
        pairs = ", ".join(f"{a} = {b}" for a, b in zip(before, [start] + initial))
        test = Block(g.names)
        proceed = test.apply("arith.cmpi slt", before[0], end)
        block.nest(f"{block.fresh('')}, {listed(results)} = scf.while ({pairs}) : "
                   f"({types_of(before)}) -> ({types_of(before)})",
                   test, yielded(before, f"scf.condition({proceed})"))
        body.lines.insert(0, f"^body({', '.join(f'{v}: {v.type}' for v in [counter] + carried)}):")
        block.nest("do", body, yielded([following] + values))

    def step(machine: Machine, active: list[int]) -> None:
        machine.copy([counter] + carried, [start] + initial, active)
        while running := [t for t in active if machine.get(counter, t) < machine.get(end, t)]:
            body.run(machine, running)
            machine.copy([counter] + carried, [following] + values, running)
        machine.copy(results, carried, active)
    block.steps.append(step)
    return results


def call(g: Generator, block: Block, depth: int, together: bool) -> list[Value]:
    """Calls a new function once or twice, and passes the buffers on."""
    parameters, like = fresh_values(g, block), fresh_values(g, block)
    buffers = [Value(f"%{t}", f"memref<?x{t}>") for t in g.stored]
    body, values = region(g, parameters, like, depth, together)
    name, helper = f"@{g.name}_{next(g.names)}", Block(g.names)
    signature = ", ".join(f"{value}: {value.type}" for value in parameters + buffers)
    helper.nest(f"func.func private {name}({signature}) -> ({types_of(like)})", body,
                yielded(values, "return"))
    g.helpers += helper.lines

    def call_once() -> list[Value]:
        arguments = [g.pick(block, parameter.type) for parameter in parameters]
        results = [block.fresh(value.type) for value in like]
        block.lines.append(f"{listed(results)} = func.call {name}({listed(arguments + buffers)}) : "
                           f"({types_of(arguments + buffers)}) -> ({types_of(like)})")

        def step(machine: Machine, active: list[int]) -> None:
            machine.copy(parameters, arguments, active)
            body.run(machine, active)
            machine.copy(results, values, active)
        block.steps.append(step)
        return results
    return [value for _ in range(g.random.randint(1, 2)) for value in call_once()]


# Statements in which invocations meet

def workgroup_memory(g: Generator, block: Block, depth: int, together: bool) -> list[Value]:
    value = g.pick(block, g.random.choice(g.types))
    memref = block.fresh(f"memref<{g.size}x{value.type}, #gpu.address_space<workgroup>>")
    if block is g.body:
        g.attributions.append(f"{memref} : {memref.type}")
    else:
        block.lines.append(f"{memref} = memref.alloc() : {memref.type}")
    own, other = block.thread(), g.below(block, g.size)
    block.lines += [f"memref.store {value}, {memref}[{own}] : {memref.type}", "gpu.barrier"]
    result = block.define(value.type, f"memref.load {memref}[{other}] : {memref.type}",
                          lambda m, t: m.get(value, m.get(other, t)))
    block.lines.append("gpu.barrier")
    return [result]


def exchange_twice(g: Generator, block: Block, depth: int, together: bool) -> list[Value]:
    """Two calls of a helper that allocates workgroup memory, with no barrier between them.

    The kernel's own scope is no loop, in which one call would meet its earlier self.
    """
    if block is not g.body:
        return []
    value = g.pick(block, g.random.choice(g.types))
    name, kind = f"@{g.name}_{next(g.names)}", value.type
    space = "#gpu.address_space<workgroup>"
    tile, pool = f"memref<{g.size}x{kind}, {space}>", f"memref<{8 * g.size}xi8, {space}>"
    allocation = g.random.choice([[f"%tile = memref.alloc() : {tile}"], [
        f"%pool = memref.alloc() : {pool}", "%c0 = arith.constant 0 : index",
        f"%tile = memref.view %pool[%c0][] : {pool} to {tile}"]])
    g.helpers += [
        f"func.func private {name}(%x: {kind}, %other: index) -> {kind} {{", *allocation,
        "%own = gpu.thread_id x", f"memref.store %x, %tile[%own] : {tile}", "gpu.barrier",
        f"%y = memref.load %tile[%other] : {tile}", f"return %y : {kind}", "}"]

    def call_once(passed: Value) -> Value:
        other = g.below(block, g.size)
        return block.define(kind, f"func.call {name}({passed}, {other}) : ({kind}, index) "
                            f"-> {kind}", lambda m, t: m.get(passed, m.get(other, t)))
    return [call_once(call_once(value))]


def reduction(g: Generator, block: Block, clusters: list[tuple[int, int]]) -> list[Value]:
    type_name = g.random.choice(g.stored + ["i1"])
    kind, make, reduce = choose_reduction(g, block, type_name)
    value, uniform = make(), g.random.choice(["", " uniform"])
    size, stride = g.random.choice(clusters) if clusters else (0, 1)
    whole = not clusters and g.random.random() < 0.4
    text = (f"gpu.all_reduce {kind} {value}{uniform} {{}}" if whole else
            f"gpu.subgroup_reduce {kind} {value}{uniform}" +
            (f" cluster(size = {size}, stride = {stride})" if size else ""))

    def compute(machine: Machine, thread: int) -> Any:
        span = machine.size if whole else size * stride or machine.lanes
        return reduce([machine.get(value, t) for t in range(machine.size)
                       if t // span == thread // span and t % stride == thread % stride])
    return [block.define(type_name, f"{text} : ({type_name}) -> {type_name}", compute)]


def shuffle(g: Generator, block: Block, depth: int, together: bool) -> list[Value]:
    if g.size % 16:
        return broadcast(g, block, depth, together)
    value, mode = g.pick(block, g.random.choice(g.stored)), g.random.choice(
        ["xor", "up", "down", "idx"])
    offset = g.below(block, 6, "i32") if mode == "idx" else block.constant(g.random.randrange(6),
                                                                           "i32")
    width = (block.constant(g.random.choice([2, 4]), "i32") if g.random.random() < 0.4 else
             block.cast("arith.index_cast", block.define(
                 "index", "gpu.subgroup_size : index", lambda m, t: m.lanes), "i32"))

    def source(machine: Machine, thread: int) -> int | None:
        lane = thread % machine.lanes
        step, limit = (machine.get(value, thread) for value in (offset, width))
        other = {"xor": lane ^ step, "up": lane - step, "down": lane + step, "idx": step}[mode]
        return thread - lane + other if lane < limit and 0 <= other < limit else None

    moved = block.fresh(value.type)
    valid = block.define("i1", f"gpu.shuffle {mode} {value}, {offset}, {width} : {value.type}",
                         lambda m, t: -(source(m, t) is not None))
    block.lines[-1] = f"{moved}, {block.lines[-1]}"
    return [valid, block.define(
        value.type, f"arith.select {valid}, {moved}, {value} : {value.type}",
        lambda m, t: m.get(value, t if (other := source(m, t)) is None else other))]


def broadcast(g: Generator, block: Block, depth: int, together: bool) -> list[Value]:
    value = g.pick(block, g.random.choice(g.types))
    # The lane must be active in the last subgroup too.
    lane = g.random.randrange(g.size % 4 or 4) if g.random.random() < 0.7 else None
    how = "first_active_lane" if lane is None else f"specific_lane {block.constant(lane, 'i32')}"
    return [block.define(value.type, f"gpu.subgroup_broadcast {value}, {how} : {value.type}",
                         lambda m, t: m.get(value, t - t % m.lanes + (lane or 0)))]


STATEMENTS = [
    Statement(arithmetic, 20), Statement(conversion, 6), Statement(selection, 2),
    Statement(vectors, 2), Statement(private_memory, 1), Statement(atomic, 1),
    Statement(private_atomic, 1), Statement(widening, 1),
    Statement(exchange_twice, 1, needs_all=True),
    Statement(branch, 4, nests=True), Statement(loop, 4, nests=True),
    Statement(call, 2, nests=True), Statement(workgroup_memory, 2, needs_all=True),
    Statement(lambda g, block, *_: reduction(g, block, []), 3, needs_all=True),
    Statement(shuffle, 3, needs_all=True)]
CLUSTERED = Statement(lambda g, block, *_: reduction(g, block, [(2, 1), (4, 1), (2, 2)]), 1,
                      needs_all=True)
