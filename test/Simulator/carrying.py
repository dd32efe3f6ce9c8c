"""Draws loops that carry values from one iteration to the next, and use them as indices."""
from __future__ import annotations

import random

from drawing import SUM, Drawer, G, M, N, Scope, T, extent_of
from tree import (Array, Assign, Block, Condition, Constant, Expression, For, If, JumpIf, Language,
                  Let, Load, Name, Select, Space, Store, Variable, While, apply, compare, lift)


class CarryingDrawer(Drawer):
    def __init__(self, name: str, language: Language, dice: random.Random) -> None:
        super().__init__(name, language, dice)
        self.slots = self.one([2, 3, 3, 3, 4, 4])
        self.ring = Array("ring", Space.WORKGROUP, self.one(
            [[self.slots, self.size], [self.slots * self.size]]))

    def near(self, scope: Scope, value: Expression) -> Expression:
        """Mostly the value itself, and otherwise one that is a few steps from it."""
        if self.chance(0.6):
            return value
        return self.pick(value + 1, value - 1, value * 2, value * 2 + 1, value // 2, value + T,
                         value + self.pick(N, M), value * N, self.own(scope, value))

    def target(self) -> Array:
        """A buffer to write. Mostly it is a new one, since two writes to one would mostly race."""
        if self.results.alignment or self.chance(0.25):
            return self.results
        return Array(self.fresh("out").name, Space.BUFFER, [64], self.chance(0.1))

    def use(self, scope: Scope, index: Expression, array: Array | None = None,
            stores: float = 0.6) -> Block:
        """An access at about `index`, which mostly nothing confines."""
        array = array or self.one([self.target(), self.target(), self.source,
                                   *(a for a in self.arrays if a is not self.grid)])
        is_store = array is not self.source and (
            array.space == Space.BUFFER or self.chance(stores))
        index, guard = self.near(scope, index), None
        if self.chance(0.2):
            index, guard = self.confine(scope, index, extent_of(array), is_store)
        return self.touch(scope, array, [index], guard, is_store)

    def use_often(self, scope: Scope, index: Expression, array: Array | None = None) -> Block:
        return [statement for _ in range(self.one([1, 1, 1, 2]))
                for statement in self.use(scope, index, array)]

    def order(self, predicate: str, left: Expression, right: Expression | int) -> Condition:
        """A comparison that mostly has the sign of the kernel's variables."""
        has_sign = self.kernel.is_signed != self.chance(0.1)
        return compare(predicate if predicate in ("eq", "ne") else "us"[has_sign] + predicate,
                       left, right)

    def half(self, value: Expression) -> Expression:
        sign = "us"[self.kernel.is_signed]
        return self.pick(apply("div" + sign, value, 2), apply("shr" + sign, value, 1))

    def edge(self, array: Array) -> Expression:
        """About the last index of an array."""
        slip = self.one([-1, -1, -1, -1, -2, 0, 0, 1])
        if array.is_sized:
            return lift(array.shape[-1] + slip)
        count = self.pick(N, N, M, extent_of(array))
        return count - -slip if slip < 0 else count + slip if slip else count

    def toss(self, scope: Scope) -> Condition:
        """A test that goes either way, mostly as the data says."""
        return self.one([compare("eq", SUM & 1, 0), SUM < self.number(scope, 0),
                         compare("ne", SUM & 6, 0), self.condition(scope, 0)])

    def step(self, scope: Scope, name: Name, edge: Expression, depth: int = 1) -> Block:
        """A change to a variable that mostly keeps it between zero and `edge`."""
        if depth and self.chance(0.5):
            return [If(self.toss(scope), self.step(scope, name, edge, 0),
                       self.step(scope, name, edge, 0) if self.chance(0.7) else [])]
        by, sign = self.pick(1, 1, 1, 1, 2, 3), "us"[self.kernel.is_signed]
        has_room = self.order(self.one(["lt", "lt", "lt", "le", "ne"]), name, edge)
        is_left = self.order(self.one(["gt", "gt", "gt", "ge", "ne"]), name, self.one([0, 0, 1]))
        test, value = self.one([
            (has_room, name + by), (has_room, name + by), (is_left, name - by),
            (is_left, name - by), (has_room, self.pick(name * 2, name * 2 + 1, name + T)),
            (self.order("le", name + by, edge), name + by),
            (None, self.pick(self.half(name), self.half(name + edge), self.half(name + 1),
                             name & name - 1, self.half(name - 1))),
            (None, self.pick(apply("min" + sign, name + by, edge), apply("maxs", name - by, 0),
                             Select(has_room, name + by, Constant(0)), name + by, name - by))])
        if test is None or self.chance(0.25):
            return [Assign(name.name, Select(test, value, name) if test else value)]
        return [If(test, [Assign(name.name, value)])]

    def repeat(self, counter: Name, body: Block) -> Block:
        """A loop of any form, in which `counter` mostly goes up to a host value."""
        start = self.pick(0, 0, 0, 0, 1, N, M)
        stop = self.pick(N, N, M, M, self.one([2, 5, 9, 40, 300, 1000]))
        by = self.pick(1, 1, 1, 1, 1, 2, 3)
        if self.chance(0.4):
            return [For(counter.name, start, stop, by, body, self.kernel.is_signed)]
        following, test = counter + by, self.one(["lt", "lt", "le", "ne", "ne"])
        if self.chance(0.2):
            start, stop, following, test = stop, start, counter - by, self.one(["gt", "ge", "ne"])
        return [Variable(counter.name, start),
                While(self.order(test, counter, stop), [*body, Assign(counter.name, following)],
                      self.chance(0.4))]

    def carry(self, scope: Scope) -> Block:
        array = self.one([self.tile, self.tile, self.source, self.source,
                          self.table if self.table in self.arrays else self.tile])
        if self.chance(0.3):
            return self.search(scope, array)
        name, counter, edge = self.fresh("c"), self.fresh("i"), self.edge(array)
        inner, is_counted = scope.inner(False, True), self.chance(0.75)
        inner.learn(name, False)
        if is_counted:
            inner.learn(counter, True)
        index = self.pick(name, name, name, counter) if is_counted else name
        parts = [self.use(inner.inner(False), index, array, 0.05),
                 *(self.step(inner, name, edge) for _ in range(self.one([1, 1, 2])))]
        if self.chance(0.15):
            parts.append(self.block(inner.inner(False)))
        if not self.is_mlir and self.chance(0.2):
            parts.append([JumpIf("break", self.one([self.toss(inner),
                                                    self.order("ge", name, edge)]))])
        body = self.shuffled(parts)
        block: Block = [Variable(name.name, self.pick(0, 0, 0, 1, edge, edge, T,
                                                      self.number(scope, 1)), self.chance(0.1))]
        test = self.one([self.order(self.one(["lt", "le", "ne"]), name, edge),
                         self.order(self.one(["gt", "ne"]), name, 0)])
        block += (self.repeat(counter, body) if is_counted
                  else [While(test, body, self.chance(0.4))])
        return block + self.afterwards(scope, name, array)

    def search(self, scope: Scope, array: Array) -> Block:
        """Two ends, of which one moves to about their middle in each iteration."""
        low, high, middle = self.fresh("low"), self.fresh("high"), self.fresh("middle")
        inner = scope.inner(False, True)
        value = self.pick(self.half(low + high), low + self.half(high - low),
                          self.half(low + high + 1))
        body: Block = [Let(middle.name, value), *self.use(inner, middle, array, 0)]
        body.append(If(self.toss(inner),
                       [Assign(low.name, self.pick(middle + 1, middle + 1, middle))],
                       [Assign(high.name, self.pick(middle, middle, middle - 1))]))
        test = self.order(self.one(["lt", "lt", "lt", "le", "ne"]), self.pick(low, low, low + 1),
                          high)
        return [Variable(low.name, self.pick(0, 0, 0, 1, T, M)),
                Variable(high.name, self.edge(array)), While(test, body, self.chance(0.15)),
                *self.afterwards(scope, self.pick(low, high), array)]

    def afterwards(self, scope: Scope, value: Expression, array: Array) -> Block:
        scope.learn(value, False)
        return self.use(scope, value, array, 0.05) if self.chance(0.5) else []

    def shuffled(self, parts: list[Block]) -> Block:
        return [statement for part in sorted(parts, key=lambda _: self.random())
                for statement in part]

    def in_ring(self, slot: Expression, column: Expression) -> list[Expression]:
        if len(self.ring.shape) == 2:
            return [slot, column]
        return [column + (slot.value * self.size if isinstance(slot, Constant)
                          else slot * self.size)]

    def fill_ring(self, scope: Scope) -> Block:
        count = self.slots - self.one([0, 0, 0, 1, 1, 2])
        return [*(Store(self.ring, self.in_ring(lift(slot), T), G) for slot in range(count)),
                *self.barrier(scope, 0.8)]

    def rotate(self, scope: Scope) -> Block:
        """A loop whose rounds write one slot of a ring and read another, with a few barriers."""
        counter, carried, slots = self.fresh("i"), self.fresh("slot"), self.slots
        position = self.pick(counter, counter, carried)
        inner = scope.inner(True, True)
        inner.learn(counter, True)

        def place(base: Expression, column: Expression) -> list[Expression]:
            ahead = self.one(range(slots + 1))
            slot = base + ahead if ahead else base
            if slot is not carried or self.chance(0.3):
                slot = slot & slots - 1 if slots != 3 and self.chance(0.4) else slot % slots
            return self.in_ring(slot, column)

        def read(base: Expression) -> Block:
            name = self.fresh("v")
            column = self.pick(T ^ 1, lift(self.size - 1) - T, (T + 1) % self.size, T)
            return [Load(self.ring, place(base, column), name.name), Assign("sum", SUM + name)]

        parts: list[Block] = [[Store(self.ring, place(position, T), SUM)], read(position),
                              self.barrier(inner, 0.95), self.barrier(inner, 0.25)]
        if self.chance(0.2):
            parts.append(self.one([read(position), self.block(inner.inner(True))]))
        if self.chance(0.2):
            at = self.one(range(len(parts)))
            parts[at] = [If(self.condition(inner, 0, True), parts[at])]
        if position is carried:
            parts.append([Assign(carried.name, self.pick(
                (carried + self.pick(1, 1, 2)) % slots, carried + 1,
                Select(compare("eq", carried, slots - 1), Constant(0), carried + 1),
                Select(carried + 1 < slots, carried + 1, Constant(0))))])
        return [Variable(carried.name, self.pick(0, 0, 0, 1, N % slots)),
                *self.repeat(counter, self.shuffled(parts)), *self.barrier(scope, 0.6),
                *(read(self.pick(carried, N)) if self.chance(0.4) else []),
                *self.barrier(scope, 0.8)]
