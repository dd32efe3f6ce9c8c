"""Composes kernels from the patterns of real ones, and from random code.

A kernel loads a number into the variable `sum`, passes it through a few patterns, and stores it,
so that no value is dead. The patterns are correct, but for those that draw random indices.
"""
from __future__ import annotations

import math
import random

from tree import (Array, Assign, AtomicAdd, Barrier, Block, Call, Condition, Constant, Expression,
                  For, Given, If, Junction, Kernel, Let, Load, Name, Operand, Poll, ReturnIf,
                  Select, Shuffle, Space, Store, Variable, While, apply, compare, leaves, lift)

SHAPES = [(8, 1), (8, 1), (16, 1), (16, 1), (32, 1), (64, 1), (12, 1), (24, 1), (4, 4), (8, 2)]
LAUNCHES = [(1, True), (2, True), (3, True), (2, False)]

# Each kernel binds these first. `t` counts within the workgroup, and `g` within the dispatch.
T, G, GROUP, N, WIDTH, LANE, SUBGROUP = map(Name, ("t", "g", "group", "n", "width", "lane",
                                                   "subgroup"))
SUM = Name("sum")
# Helpers get these too, used or not, so that a fault may be planted anywhere.
ALWAYS_BOUND = (T, GROUP, WIDTH)


class Composer:
    def __init__(self, name: str, dice: random.Random) -> None:
        self.dice = dice
        width, height = dice.choice(SHAPES)
        lanes = dice.choice([8, 8, 8, 32])
        self.kernel = Kernel(name, width, height, lanes, *dice.choice(LAUNCHES))
        self.kernel.knows_lanes = self.chance(0.3)
        self.always_bound = (*ALWAYS_BOUND, *((LANE, SUBGROUP) if self.kernel.knows_lanes else ()))
        self.size = self.kernel.size
        self.count = 0

    def compose(self) -> Kernel:
        kernel, total = self.kernel, self.size * self.kernel.groups
        source = self.array("source", Space.BUFFER, total)
        target = self.array("sink", Space.BUFFER, total)
        body: Block = [Load(source, [G], "first"), self.variable("sum", Name("first"))]
        if self.chance(0.1):
            body.append(ReturnIf(self.uniform_condition()))
        for _ in range(self.dice.choice([1, 1, 2, 2, 3])):
            body += self.wrap(self.pattern())
        if self.chance(0.2):
            body.append(ReturnIf(G >= self.pick(N, total - 1)))
        body.append(Store(target, [G], SUM))

        index = Given("x") if kernel.height == 1 else Given("y") * kernel.width + Given("x")
        used = {*leaves(body), *self.always_bound}
        kernel.body = [Let(name.name, Given(name.name))
                       for name in (GROUP, N, WIDTH, LANE, SUBGROUP) if name in used]
        kernel.body += [Let("t", index), Let("g", GROUP * self.size + T), *body]
        if N in used and self.chance(0.3):
            kernel.assumed = self.dice.choice([3, 9])
        return kernel

    def chance(self, probability: float) -> bool:
        return self.dice.random() < probability

    def pick(self, *operands: Operand) -> Expression:
        return lift(self.dice.choice(operands))

    def fresh(self, stem: str) -> Name:
        self.count += 1
        return Name(f"{stem}{self.count}")

    def array(self, stem: str, space: Space, *shape: int) -> Array:
        is_sized = space != Space.BUFFER or self.chance(0.7)
        self.kernel.arrays.append(Array(self.fresh(stem).name, space, list(shape), is_sized))
        return self.kernel.arrays[-1]

    def variable(self, name: str, value: Operand) -> Variable:
        return Variable(name, lift(value), self.chance(0.3))

    def gather(self, array: Array, *indices: Operand) -> Block:
        """Adds an element to the sum."""
        value = self.fresh("v")
        return [Load(array, [lift(index) for index in indices], value.name),
                Assign("sum", SUM + value)]

    def loop(self, counter: Name, start: Operand, stop: Operand, step: Operand, body: Block) -> For:
        return For(counter.name, lift(start), lift(stop), lift(step), body)

    def permutation(self) -> Expression:
        """A different number below the workgroup's size for each invocation."""
        size = self.size
        factor = self.dice.choice([f for f in (3, 5, 7) if math.gcd(f, size) == 1])
        return self.pick(T, T, T ^ self.dice.randrange(1, 4), Constant(size - 1) - T,
                         (T + self.dice.randrange(1, size)) % size, T * factor % size,
                         T % 4 * (size // 4) + T // 4, (T + GROUP % 4) % size,
                         ((T & 1) * (size // 2)) + (T >> 1))

    def number(self, names: list[Expression], depth: int = 2) -> Expression:
        """Random arithmetic on `names`, with a defined result."""
        if depth == 0 or self.chance(0.15):
            return self.dice.choice(names)
        left = self.number(names, depth - 1)
        operation = self.dice.choice(
            "add add sub mul divu remu and or xor shl shru minu maxu divs rems shrs mins select"
            .split())
        if operation == "select":
            return Select(self.condition(names, 0), left, self.number(names, depth - 1))
        if operation.startswith("sh"):
            return apply(operation, left, self.pick(1, 2, 3, self.dice.choice(names) & 3))
        if operation.startswith(("div", "rem")):
            return apply(operation, left, self.pick(2, 3, 4, 7, (self.dice.choice(names) & 3) + 1))
        right = self.pick(self.dice.randrange(1, self.size + 2), self.number(names, depth - 1))
        return apply(operation, left, 1 if right == left else right)

    def condition(self, names: list[Expression], depth: int = 1) -> Condition:
        if depth and self.chance(0.15):
            return Junction(self.dice.choice(["and", "or"]), self.condition(names, 0),
                            self.condition(names, 0))
        predicate = self.dice.choice(["ult", "ult", "uge", "ugt", "ule", "eq", "ne", "slt"])
        return compare(predicate, self.number(names, depth), self.dice.randrange(1, self.size))

    def uniform_condition(self) -> Condition:
        """The same in a whole workgroup, though some mention an invocation's id."""
        return self.dice.choice([
            compare("eq", GROUP, 1), compare("eq", G // self.size, 1), compare("eq", G - T, 0),
            compare("ne", GROUP & 1, 0), N > 2, GROUP * self.size < N, WIDTH > 8,
            compare("eq", (T + self.size) // self.size, GROUP)])

    def below(self, extent: int, names: list[Expression]) -> Expression:
        """A random index below `extent`."""
        value = self.number(names)
        mask = (1 << extent.bit_length() - 1) - 1
        return self.pick(value % extent, value & max(mask, 1), apply("minu", value, extent - 1),
                         Select(value < extent, value, Constant(0)))

    def pattern(self) -> Block:
        patterns = [self.exchange, self.tree_reduction, self.scan, self.double_buffer, self.tiles,
                    self.transpose, self.histogram, self.halo, self.sorting_step, self.butterfly,
                    self.slot_per_subgroup, self.private_table, self.elected_flag,
                    self.through_buffer, self.host_sized_table, self.host_sized_rows,
                    self.scatter, self.scatter, self.far_rows, self.own_signal,
                    *[self.random_code] * 5]
        return self.dice.choice(patterns)()

    def wrap(self, block: Block) -> Block:
        """Sometimes puts a pattern in a uniform branch, a uniform loop or a helper."""
        roll = self.dice.random()
        if roll < 0.12:
            return [If(self.uniform_condition(), block)]
        if roll < 0.24:
            turns = self.pick(2, 2, GROUP % 2 + 1, apply("minu", N, 3))
            return [self.loop(self.fresh("turn"), 0, turns, 1, [*block, Barrier()])]
        if roll < 0.44:
            used = {*leaves(block), *self.always_bound}
            names = [name for name in (T, G, GROUP, N, WIDTH, LANE, SUBGROUP) if name in used]
            result = self.fresh("result")
            return [Call(result.name, [name.name for name in names] + ["start"], [*names, SUM],
                         [self.variable("sum", Name("start")), *block], SUM),
                    Assign("sum", result)]
        return block

    def filled_tile(self) -> tuple[Array, Block]:
        tile = self.array("tile", Space.WORKGROUP, self.size)
        return tile, [Store(tile, [self.permutation()], SUM), Barrier()]

    def exchange(self) -> Block:
        tile, fill = self.filled_tile()
        index = self.pick(self.permutation(), self.below(self.size, [T, T, GROUP, SUM, N]))
        return fill + self.gather(tile, index)

    def tree_reduction(self) -> Block:
        (tile, fill), stride = self.filled_tile(), self.fresh("stride")
        half = 1 << (self.size - 1).bit_length() - 1
        guard: Condition = T < stride
        if self.chance(0.3):
            guard = compare("eq", T % (stride * 2), 0)
            first, going, following = 1, stride < self.size, stride * 2
        else:
            first, going, following = half, stride > 0, self.pick(stride >> 1, stride // 2)
        if 2 * half != self.size:
            guard = Junction("and", guard, T + stride < self.size)
        mine, other = self.fresh("mine"), self.fresh("other")
        step: Block = [Load(tile, [T], mine.name), Load(tile, [T + stride], other.name),
                       Store(tile, [T], mine + other)]
        return [*fill, self.variable(stride.name, first),
                While(going, [If(guard, step), Barrier(), Assign(stride.name, following)]),
                *self.gather(tile, 0)]

    def scan(self) -> Block:
        (tile, fill), level = self.filled_tile(), self.fresh("level")
        offset = Constant(1) << level
        step: Block = [If(T >= offset, self.gather(tile, T - offset)), Barrier(),
                       Store(tile, [T], SUM), Barrier()]
        return [*fill, self.loop(level, 0, (self.size - 1).bit_length(), 1, step)]

    def double_buffer(self) -> Block:
        sides = self.array("sides", Space.WORKGROUP, 2, self.size)
        side, turn = self.fresh("side"), self.fresh("turn")
        step: Block = [*self.gather(sides, side, self.permutation()),
                       Assign(side.name, self.pick(side ^ 1, Constant(1) - side, (turn + 1) & 1)),
                       Store(sides, [side, T], SUM), Barrier()]
        return [Store(sides, [Constant(0), T], SUM), Barrier(), self.variable(side.name, 0),
                self.loop(turn, 0, self.pick(3, 4, N), 1, step)]

    def tiles(self) -> Block:
        (tile, fill), start, k = self.filled_tile(), self.fresh("start"), self.fresh("k")
        row = self.loop(k, 0, 4, 1, self.gather(tile, self.pick(T // 4 * 4 + k, k * 2 + T % 2)))
        step = self.pick(self.size, WIDTH * self.kernel.height)
        return [self.loop(start, 0, self.pick(2 * self.size, N), step, [*fill, row, Barrier()])]

    def transpose(self) -> Block:
        rows = self.size // 4
        tile = self.array("tile", Space.WORKGROUP, rows, self.dice.choice([4, 5]))
        return [Store(tile, [T // 4, T % 4], SUM), Barrier(),
                *self.gather(tile, T % rows, T // rows)]

    def histogram(self) -> Block:
        bins = self.array("bins", Space.WORKGROUP, self.dice.choice([2, 4, 7]))
        count = bins.shape[0]
        return [If(T < count, [Store(bins, [T], Constant(0))]), Barrier(),
                AtomicAdd(bins, [self.pick(SUM, T) % count], Constant(1), self.fresh("old").name),
                Barrier(), *self.gather(bins, T % count)]

    def halo(self) -> Block:
        margin, i = self.dice.choice([1, 2, 5]), self.fresh("i")
        tile = self.array("tile", Space.WORKGROUP, self.size + margin)
        step = self.pick(self.size, WIDTH * self.kernel.height)
        return [self.loop(i, T, self.size + margin, step, [Store(tile, [i], SUM + i)]), Barrier(),
                *self.gather(tile, T), *self.gather(tile, T + margin)]

    def sorting_step(self) -> Block:
        (tile, fill), level = self.filled_tile(), self.fresh("level")
        partner, low, high = self.fresh("partner"), self.fresh("low"), self.fresh("high")
        swap: Block = [Load(tile, [T], low.name), Load(tile, [partner], high.name),
                       If(low > high, [Store(tile, [T], high), Store(tile, [partner], low)])]
        step: Block = [Let(partner.name, T ^ (Constant(1) << level)), If(partner > T, swap),
                       Barrier()]
        return [*fill, self.loop(level, 0, 2, 1, step), *self.gather(tile, T)]

    def butterfly(self) -> Block:
        level, other = self.fresh("level"), self.fresh("other")
        lanes = math.gcd(self.size, self.kernel.lanes)
        mode, amount = self.dice.choice(["xor", "xor", "up", "idx"]), Constant(1) << level
        add: Block = [Assign("sum", SUM + other)]
        if mode == "up":
            add = [If(LANE >= amount, add)]
        return [self.loop(level, 0, lanes.bit_length() - 1, 1,
                          [Shuffle(other.name, mode, SUM, amount), *add])]

    def slot_per_subgroup(self) -> Block:
        count = -(-self.size // self.kernel.lanes)
        slots, i = self.array("slots", Space.WORKGROUP, count), self.fresh("i")
        return [*self.butterfly(), If(compare("eq", LANE, 0), [Store(slots, [SUBGROUP], SUM)]),
                Barrier(), self.loop(i, 0, count, 1, self.gather(slots, i))]

    def private_table(self) -> Block:
        length, i = self.dice.choice([3, 4, 8]), self.fresh("i")
        table = self.array("table", Space.PRIVATE, length)
        return [self.loop(i, 0, length, 1, [Store(table, [i], SUM + i)]),
                *self.gather(table, self.below(length, [T, SUM]))]

    def elected_flag(self) -> Block:
        """One invocation chooses for all whether they meet at a barrier."""
        flags, flag = self.array("flags", Space.WORKGROUP, 2), self.fresh("flag")
        return [If(compare("eq", T, self.dice.randrange(self.size)),
                   [Store(flags, [Constant(1)], self.pick(SUM, GROUP))]),
                Barrier(), Load(flags, [Constant(1)], flag.name),
                If(compare("eq", flag & 1, 0), self.exchange())]

    def through_buffer(self) -> Block:
        total = self.size * self.kernel.groups
        scratch = self.array("scratch", Space.BUFFER, total)
        if self.chance(0.3):
            old = self.fresh("old")
            return [AtomicAdd(scratch, [self.below(total, [T, G, SUM])], SUM, old.name),
                    Assign("sum", SUM + old)]
        if self.chance(0.3):
            return [If(compare("eq", T, 0), [Store(scratch, [GROUP], SUM)]), Barrier(),
                    *self.gather(scratch, GROUP)]
        return [Store(scratch, [G], SUM), Barrier(),
                *self.gather(scratch, GROUP * self.size + self.permutation())]

    def host_sized_table(self) -> Block:
        """Without the minimum, it is right only as long as the host keeps `n` small."""
        table, i = self.array("table", Space.WORKGROUP, 2 * self.size), self.fresh("i")
        length = self.pick(N, apply("minu", N, 2 * self.size))
        return [self.loop(i, T, length, self.size, [Store(table, [i], SUM)]), Barrier(),
                If(T < length, self.gather(table, length - T - 1))]

    def host_sized_rows(self) -> Block:
        """Each workgroup or invocation writes a row of a buffer, whose length is the host's."""
        total, i = self.size * self.kernel.groups, self.fresh("i")
        rows = self.array("rows", Space.BUFFER, total * (self.size + 1))
        if self.chance(0.5):
            return [self.loop(i, T, N, self.size, [Store(rows, [GROUP * N + i], SUM)])]
        return [self.loop(i, 0, apply("minu", N, 2), 1, [Store(rows, [G * N + i], SUM)])]

    def scatter(self) -> Block:
        """A write to a buffer at an index made of ids and the host's value. It may be wrong."""
        names: list[Expression] = [G, T, GROUP, N]
        total = self.size * self.kernel.groups
        cells, index = self.array("cells", Space.BUFFER, 4 * total), self.fresh("index")
        length = self.pick((N & 63) + 1, apply("maxu", N, 1), 3, 4)
        value = self.pick(G + N, G * 2 + (N & 1), G ^ N, G // length * (length + 1) + G % length,
                          G * length, T * self.kernel.groups + GROUP, GROUP * length + T, N - G,
                          G * 3 + self.below(4, names), self.number([G, G, *names]))
        guard: Condition = index < 4 * total
        if self.chance(0.4):
            guard = Junction("and", guard, self.dice.choice([T < length, G < N,
                                                             self.condition(names)]))
        return [Let(index.name, value), If(guard, [Store(cells, [index], SUM)])]

    def far_rows(self) -> Block:
        """Each invocation writes the start of a long row."""
        rows = self.array("far", Space.BUFFER, 2**31)
        rows.is_sized = False
        return [Store(rows, [G * (2**20 + 1)], SUM)]

    def own_signal(self) -> Block:
        """One invocation raises its workgroup's flag, and then sees that it is raised."""
        flags = self.array("signals", Space.BUFFER, self.kernel.groups)
        return [If(compare("eq", T, 0),
                   [AtomicAdd(flags, [GROUP], Constant(1), self.fresh("old").name),
                    Poll(flags, [GROUP])])]

    def random_code(self) -> Block:
        tile, fill = self.filled_tile()
        names: list[Expression] = [T, T, T, GROUP, self.pick(T, N, SUM, LANE, G)]
        return fill + self.random_block(tile, names, 2) + self.gather(tile, T)

    def random_block(self, tile: Array, names: list[Expression], depth: int) -> Block:
        block: Block = []
        for _ in range(self.dice.randint(1, 3)):
            kind = self.dice.randrange(9 if depth else 5)
            name = self.fresh("r")
            if kind == 0:
                block.append(Let(name.name, self.number(names)))
                names = [*names, name, name]
            elif kind == 1:
                block += self.gather(tile, self.below(self.size, names))
            elif kind == 2:
                index = self.number(names)
                block.append(If(index < self.size, self.gather(tile, index)))
            elif kind in (3, 4):
                index = self.pick(self.permutation(), self.permutation(), self.number(names, 1))
                store = If(index < self.size, [Store(tile, [index], SUM)])
                block += [Barrier(), store, Barrier()] if depth == 2 else [store]
            elif kind in (5, 6):
                block.append(If(self.condition(names), self.random_block(tile, names, depth - 1),
                                self.random_block(tile, names, 0) if kind == 6 else []))
            elif kind == 7:
                start, stop = self.pick(0, self.below(3, names)), self.pick(3, self.below(6, names))
                # The body may change the sum, and a shader would work the end out anew.
                end = Name(f"end_of_{name.name}")
                block += [Let(end.name, lift(stop)),
                          self.loop(name, start, end, self.dice.randint(1, 2),
                                    self.random_block(tile, [*names, name], depth - 1))]
            else:
                body = self.random_block(tile, [*names, name], depth - 1)
                block += [self.variable(name.name, self.below(8, names)),
                          While(name > 0, [*body, Assign(name.name, name >> 1)])]
        return [*block, Assign("sum", SUM * 3 + self.number(names, 1))]
