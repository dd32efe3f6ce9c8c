"""Chooses the topics of each random kernel, and draws those that are about memory.

Some proofs need several statements that fit together, such as a load and an access through what it
gave, which `drawing.py` would hardly ever draw. A topic adds such a kind of statement. Its parts
are still random, they slip now and then, and they mix with all other statements.
"""
from __future__ import annotations

import random

from arithmetic import MASK
from drawing import GROUP, SUM, Drawer, G, Kind, M, N, Scope, T, extent_of
from scaling import ScalingDrawer
from tree import (Array, Assign, AtomicAdd, Barrier, Block, Condition, Expression, For, Given, If,
                  Junction, Kernel, Language, Length, Let, Load, Select, Space, Store, apply,
                  compare, lift)

WGSL, GLSL, MLIR = ALL = Language.WGSL, Language.GLSL, Language.MLIR
PLAIN = "plain"
# Each topic, with the languages that have it.
TOPICS: dict[str, tuple[Language, ...]] = {
    PLAIN: ALL, "data": ALL, "in-place": (GLSL, MLIR), "tickets": ALL, "loops": ALL, "rings": ALL,
    "shifts": ALL, "division": (GLSL, MLIR), "images": (WGSL, GLSL), "addresses": (GLSL,),
    "floats": ALL, "descriptors": (GLSL,)}
SHIFT, MULTIPLIER = Given("shift"), Given("multiplier")


class TopicDrawer(ScalingDrawer):
    def __init__(self, name: str, language: Language, dice: random.Random,
                 topics: tuple[str, ...]) -> None:
        super().__init__(name, language, dice)
        self.topics, self.language, self.lengths = topics, language, [1, 1, 1, 2, 2, 3]
        self.has_subgroups &= self.chance(0.3)
        for buffer in (self.source, self.results):
            buffer.is_sized &= self.chance(0.3)
        if {"shifts", "division"} & {*topics}:
            self.kernel.host_values += ("shift", "multiplier")[:1 + ("division" in topics)]
        if "floats" in topics and not self.is_mlir:
            self.kernel.host_values += ("w",)
        if {"loops", "tickets", "floats"} & {*topics}:
            self.arrays.append(self.tile)

        self.ids = Array("ids", Space.BUFFER, [64], self.chance(0.1))
        if "data" in topics and self.chance(0.1):
            self.arrays.append(self.ids)
        else:
            self.ids.has_sign = self.chance(0.4)
        slots = self.one([1, 1, 2])
        self.counter = Array("counter", self.one([Space.BUFFER, Space.WORKGROUP]), [slots],
                             is_scalar=slots == 1 and self.chance(0.6))
        self.portion = Array("portion", Space.WORKGROUP, [1], is_scalar=self.chance(0.5))
        self.relay = Array("relay", Space.WORKGROUP, [self.one([1, 2, self.size])])
        self.picture = Array("picture", Space.IMAGE, [1] * self.one([1, 2, 2, 2, 3]), False)
        self.far = Array("far", Space.BUFFER, [1], False, alignment=self.one([4, 8, 8, 16]),
                         counts_bytes=True)
        if "addresses" in topics and self.chance(0.4):
            self.results.alignment, self.results.is_sized = 4, False
        length, has_length = self.one([64, 256]), self.chance(0.5)
        self.computes_descriptors = self.chance(0.7 if has_length else 0.15)
        count = 4 if self.computes_descriptors else self.one([2, 3])
        self.many = Array("many", Space.BUFFER, [count, length], self.chance(0.6), descriptors=[
            Array(f"many[{at}]", Space.BUFFER, [length], has_length) for at in range(count)])
        if "descriptors" in topics:
            # The other device cannot index descriptors as it likes.
            self.kernel.lanes = 32
        # An invocation's own texel and its own offset from `far`, which most accesses use.
        self.texel: list[Expression] = []
        self.offset: Expression = G
        self.adds_dividend = self.chance(0.7)

    def kinds(self, scope: Scope) -> list[Kind]:
        own = {"data": self.gather, "in-place": self.update, "tickets": self.take_ticket,
               "loops": self.carry, "rings": self.rotate, "shifts": self.split_by_shift,
               "division": self.split_by_multiplier, "images": self.touch_texel,
               "addresses": self.touch_far, "floats": self.scale,
               "descriptors": self.touch_descriptor}
        kinds: list[Kind] = [own[topic] for topic in self.topics
                             if scope.depth < (2 if topic in ("loops", "rings") else 3)]
        others = super().kinds(scope)
        return others + kinds * (3 * len(others) // len(self.topics))

    def prepare(self, scope: Scope) -> Block:
        block = super().prepare(scope)
        if "tickets" in self.topics and self.counter.space == Space.WORKGROUP:
            block += self.reset(scope)
        if "rings" in self.topics:
            block += self.fill_ring(scope)
        row = Given("group_y") * self.kernel.height + Given("y")
        self.texel = [self.near(scope, each) for each in (
            self.pick(G, Given("global")) if len(self.picture.shape) > 1 else G,
            self.pick(row, row, row, Given("group_y"), N), self.pick(N, M, Given("group_y")))]
        alignment = self.far.alignment
        self.offset = self.near(scope, G) * self.pick(alignment, alignment, 16, 4, N, N * 4)
        return block

    def barrier(self, scope: Scope, probability: float) -> Block:
        block = super().barrier(scope, probability)
        for barrier in block:
            if isinstance(barrier, Barrier) and "images" in self.topics and self.chance(0.8):
                barrier.orders += (Space.IMAGE,)
        return block

    def sometimes_guarded(self, scope: Scope, kind: Kind, id: Expression = G) -> Block:
        """Runs `kind` in all invocations, or in those whose id is below a host value."""
        if self.chance(0.65):
            return kind(scope)
        return [If(self.below(id, self.pick(N, M, M)), kind(scope.inner(False)))]

    def gather(self, scope: Scope) -> Block:
        """Numbers from a buffer, as indices or as the ends of a row."""
        def draw(scope: Scope) -> Block:
            first, second, step = self.fresh("d"), self.fresh("d"), self.fresh("i")
            place = self.near(scope, self.pick(G, G, G, T, GROUP, self.number(scope, 0)))
            block: Block = [Load(self.ids, [place], first.name)]
            scope.learn(first, False)
            if self.chance(0.25):
                return block + self.look_around(scope, first)
            if self.chance(0.65):
                return block + self.use_often(scope, first)
            block.append(Load(self.one([self.ids, self.ids, self.source]),
                              [self.pick(place + 1, place + 1, place, first)], second.name))
            if self.chance(0.5):
                return block + self.use_often(scope, self.pick(
                    second, second, first + second, second - first, first * N + second,
                    Select(self.condition(scope, 0), first, second)))
            return [*block, For(step.name, self.pick(first, first, first + T, 0), second,
                                self.pick(1, 1, 2, self.size),
                                self.use(scope.inner(False, True), step), self.chance(0.4))]
        return self.sometimes_guarded(scope, draw)

    def look_around(self, scope: Scope, cell: Expression) -> Block:
        """A neighbour of `cell`, under tests of its ends or behind a mark for "none"."""
        near, found = cell + self.pick(0, 1, MASK, 2, T), self.fresh("c")
        tests = [compare(self.one(["sge", "sge", "sgt"]), near, 0),
                 compare(self.one(["slt", "slt", "ult", "sle"]), near, self.pick(N, M, 64))]
        inside: Condition = Junction("and", *tests) if self.chance(0.85) else self.one(tests)
        index = self.pick(near, near, near, cell, near + 1, near * M + T, near + N * G)
        if self.chance(0.6):
            return [If(inside, self.use(scope.inner(False), index))]
        is_found = self.one([compare("ne", found, MASK), compare("sge", found, 0),
                             compare("ult", found, N), compare("ne", found, 0)])
        return [Let(found.name, Select(inside, index, lift(MASK))),
                If(is_found, self.use(scope.inner(False), found))]

    def fill_cell(self, scope: Scope) -> Block:
        """Each cell has a counter, and room for a few entries."""
        ticket, room = self.fresh("k"), self.pick(2, 4, N)
        cell = self.pick(T & 1, G & 1, self.number(scope, 1) & 1)
        row = self.pick(cell, cell, cell, cell, 0, T & 1)
        place = row * self.pick(room, room, room, 2) + ticket
        return [AtomicAdd(self.counter, [cell], self.pick(1, 1, 1, 2, 0), ticket.name),
                If(compare(self.one(["ult", "ult", "ult", "ule"]), ticket, room),
                   [Store(self.target(), [place], G)])]

    def update(self, scope: Scope) -> Block:
        """A read and a write at about the same place of two buffers, which might be one."""
        place, name = self.near(scope, G), self.fresh("v")
        there, here = self.one([(place, place)] * 4 + [
            (self.near(scope, place), place), (place, self.near(scope, place)),
            (place * N, place * M), (place + M, place + N)])
        both: Block = [Load(self.source, [there], name.name), Assign("sum", SUM + name)]
        if self.chance(0.2):
            both += self.use(scope.inner(False), name)
        write: Block = [Store(self.target(), [here], SUM)]
        for part in (both, write):
            if self.chance(0.2):
                part[:] = [If(self.condition(scope), [*part])]
        block = both + self.barrier(scope, 0.1) + write if self.chance(0.8) else write + both
        return self.sometimes_guarded(scope, lambda _: block)

    def reset(self, scope: Scope) -> Block:
        start = self.pick(0, 0, 0, 0, 1, self.size, N, GROUP)
        stores: Block = [Store(self.counter, [lift(at)], start)
                         for at in range(self.counter.shape[0])]
        return [If(compare("eq", T, 0), stores), *self.barrier(scope, 0.9)]

    def take_ticket(self, scope: Scope) -> Block:
        """What an atomic addition gives, as the first of as many indices as it adds."""
        def draw(scope: Scope) -> Block:
            ticket, amount, step = self.fresh("k"), self.fresh("a"), self.fresh("i")
            slot = self.pick(0, 0, 1, T & 1) if self.counter.shape[0] > 1 else lift(0)
            block: Block = [
                Let(amount.name, self.pick(1, 1, 1, 1, 1, 2, 2, 3, self.one([0, MASK, 2**29]), N,
                                           self.number(scope, 1) & self.one([1, 3]))),
                AtomicAdd(self.counter, [slot], amount, ticket.name)]
            scope.learn(ticket, False)
            array = self.one([self.target(), self.target(), self.source]
                             + [self.tile] * (1 if self.counter.space.is_bound else 9))
            if self.chance(0.25):
                return [*block, For(step.name, lift(0), self.pick(amount, amount, amount + 1),
                                    lift(1), self.use(scope.inner(False), ticket + step, array))]
            return block + self.use_often(scope, ticket, array)
        if self.chance(0.1):
            return self.barrier(scope, 0.8) + self.reset(scope)
        if self.counter.shape[0] > 1 and self.chance(0.5):
            return self.fill_cell(scope)
        if scope.is_converged and self.chance(0.35):
            kinds = [self.share_ticket, self.share_ticket, self.hand_on, self.compact]
            return self.one(kinds)(scope)
        return self.sometimes_guarded(scope, draw, self.pick(G, G, T))

    def share_ticket(self, scope: Scope) -> Block:
        """One invocation draws a run for all, which their ids or a second counter share out."""
        place, count, drawn, start = (self.fresh(stem) for stem in ("p", "c", "k", "s"))
        first, slot = compare("eq", T, 0), lift(self.one(range(self.relay.shape[0])))
        keeps, is_counted = self.condition(scope), self.chance(0.5)
        block: Block = []
        if is_counted:
            block = [If(first, [Store(self.portion, [lift(0)], self.pick(0, 0, 0, 1, MASK))]),
                     *self.barrier(scope, 0.9),
                     AtomicAdd(self.portion, [lift(0)],
                               self.pick(1, 1, 2, Select(keeps, lift(1), lift(0))), place.name),
                     *self.barrier(scope, 0.9)]
        amount = (self.pick(count, count, count, count // 2, count * 2) if is_counted
                  else self.pick(1, self.size, self.size, self.size - 1, T + 1))
        draw: Block = [AtomicAdd(self.counter, [lift(0)], amount, drawn.name),
                       Store(self.relay, [slot], self.pick(drawn, drawn, drawn, drawn + 1))]
        if is_counted:
            draw.insert(0, Load(self.portion, [lift(0)], count.name))
        block += [If(first if self.chance(0.85) else Junction("and", first, keeps), draw),
                  *self.barrier(scope, 0.9), Load(self.relay, [slot], start.name)]
        index = (start + self.pick(place, place, place, T) if is_counted
                 else self.pick(start + T, start + T, start * self.size + T, start))
        return block + self.use(scope, index, self.target()) + self.barrier(scope, 0.8)

    def compact(self, scope: Scope) -> Block:
        """Some invocations each append to a list, which is then read up to its count."""
        place, count, step, entry = (self.fresh(stem) for stem in ("p", "c", "i", "e"))
        length = self.relay.shape[0]
        room = self.pick(length, length, length, length - 1)
        append: Block = [
            AtomicAdd(self.portion, [lift(0)], self.pick(1, 1, 1, 1, 2), place.name),
            If(compare("ult", place, room) if self.chance(0.85) else self.condition(scope),
               [Store(self.relay, [place], self.pick(T, G))])]
        read: Block = [Load(self.relay, [step], entry.name), Assign("sum", SUM + entry)]
        return [If(compare("eq", T, 0), [Store(self.portion, [lift(0)], self.pick(0, 0, 0, 1))]),
                *self.barrier(scope, 0.9), If(self.condition(scope), append),
                *self.barrier(scope, 0.9), Load(self.portion, [lift(0)], count.name),
                For(step.name, self.pick(0, T), self.pick(count, count, count, count + 1), lift(1),
                    [If(compare("ult", step, length), read)]), *self.barrier(scope, 0.8)]

    def hand_on(self, scope: Scope) -> Block:
        """Numbers that go through workgroup memory, and then serve as indices."""
        name, length = self.fresh("h"), self.relay.shape[0]
        block: Block = []
        for _ in range(self.one([1, 1, 2])):
            number = self.pick(T, G, T * 2, N, T - 1, self.number(scope, 1) & 15,
                               self.number(scope, 1))
            block += [If(self.below(T, self.pick(length, length, length, 1)),
                         [Store(self.relay, [T], number)]), *self.barrier(scope, 0.9)]
        block.append(Load(self.relay, [self.pick(0, length - 1, T % length)], name.name))
        scope.learn(name, False)
        return block + self.use_often(scope, name) + self.barrier(scope, 0.8)

    def split_by_shift(self, scope: Scope) -> Block:
        """An id as a row and a column, where the host's width is meant to be a power of two."""
        whole = self.near(scope, self.pick(G, G, G, T))
        shift = self.pick(SHIFT, SHIFT, SHIFT, SHIFT & 31, SHIFT + 1, N)
        width, is_power = apply("shl", 1, shift), compare("eq", N & N - 1, 0)
        row, column = self.one([
            (whole >> shift, whole & width - 1), (whole >> shift, whole & width - 1),
            (whole >> shift, whole - (whole >> shift << shift)), (whole // width, whole % width),
            (apply("shrs", whole, shift), whole & self.pick(width - 1, width, N - 1)),
            (whole // N, whole & N - 1), (whole // N, Select(is_power, whole & N - 1, whole % N))])
        return self.use_cell(scope, [], row, column, self.pick(width, width * 2, N))

    def split_by_multiplier(self, scope: Scope) -> Block:
        """The same, where the host's multiplier and shift are meant to divide by `n`."""
        whole, row = self.fresh("a"), self.fresh("q")
        high = apply("mulhi", whole, MULTIPLIER)
        block: Block = [
            Let(whole.name, self.near(scope, self.pick(G, G, G, T, G + M, self.number(scope, 1)))),
            Let(row.name, (high + whole if self.adds_dividend else high) >> SHIFT)]
        return self.use_cell(scope, block, row, whole - self.pick(row * N, N * row), N)

    def use_cell(self, scope: Scope, block: Block, row: Expression, column: Expression,
                 width: Expression) -> Block:
        names = self.fresh("row"), self.fresh("column")
        block += [Let(name.name, value) for name, value in zip(names, (row, column))]
        row, column = names
        scope.learn(self.pick(row, column), False)
        pitch = self.pick(M, M, width, width, self.size)
        index = self.pick(row * pitch + column, row * pitch + column, column * pitch + row,
                          apply("or", row * width, column), row, column)
        return block + self.sometimes_guarded(scope, lambda inner: self.use_often(inner, index))

    def touch_texel(self, scope: Scope) -> Block:
        is_atomic = self.language == GLSL and self.chance(0.1)
        is_store, checks = not is_atomic and self.chance(0.6), self.one([0, 0, 0.5, 1, 1])
        indices: list[Expression] = []
        guard: Condition | None = None
        for axis, index in enumerate(self.texel[:len(self.picture.shape)]):
            if self.chance(0.15 if is_store else 0.3):
                index = self.pick(self.own(scope, index), index ^ 1, self.number(scope, 1))
            if self.chance(checks):
                index, test = self.confine(scope, index, Length(self.picture, axis), is_store)
                guard = Junction("and", guard, test) if guard and test else guard or test
            indices.append(index)
        return self.touch(scope, self.picture, indices, guard, is_store, is_atomic=is_atomic)

    def touch_far(self, scope: Scope) -> Block:
        offset, alignment = self.offset, self.far.alignment
        if self.chance(0.25):
            offset = self.number(scope, 1) * self.pick(alignment, alignment, 4, 2, N)
        if self.chance(0.4):
            offset += self.pick(alignment, 4, 8, 2, N, M, N * alignment, N * 4)
        if self.chance(0.1):
            offset &= self.pick(MASK - 3, MASK - 7, MASK - 15, N)
        guard = self.one([None, None, self.below(G, self.pick(N, M)), self.below(offset, N)])
        is_atomic = self.chance(0.1)
        return self.touch(scope, self.far, [offset], guard, not is_atomic and self.chance(0.6),
                          is_atomic=is_atomic)

    def touch_descriptor(self, scope: Scope) -> Block:
        """An access to one buffer of an array, of which mostly only the first is written."""
        count, is_store = len(self.many.descriptors), self.chance(0.5)
        number = 0 if is_store and self.chance(0.6) else self.one(range(count))
        which, guard, buffer = lift(number), None, self.many.descriptors[number]
        if self.computes_descriptors and self.chance(0.7):
            which, guard = self.confine(scope, self.pick(N, M, GROUP, T, self.number(scope, 1)),
                                        lift(count), False)
        index = self.near(scope, self.pick(G, G, G, T, G // 2))
        if self.chance(0.5):
            extent = (extent_of(buffer) if buffer.is_sized
                      else Length(self.many, number if self.chance(0.8) else 0))
            index, test = self.confine(scope, index, extent, is_store)
            guard = Junction("and", guard, test) if guard and test else guard or test
        return self.touch(scope, self.many, [which, index], guard, is_store)


def generate(seed: int, number: int, language: Language, topic: str | None = None) -> Kernel:
    """The kernel depends on nothing but the arguments."""
    dice = random.Random(f"{seed}/{number}/topics")
    choices = [name for name, languages in TOPICS.items() if language in languages][1:]
    topics = (topic,) if topic else tuple(dice.sample(choices, dice.choice([0, 1, 1, 1, 2])))
    name, dice = f"k{number}", random.Random(f"{seed}/{number}")
    is_plain = topics in ((), (PLAIN,))
    kernel = (Drawer(name, language, dice) if is_plain
              else TopicDrawer(name, language, dice, topics)).draw()
    kernel.topics = topics or (PLAIN,)
    return kernel
