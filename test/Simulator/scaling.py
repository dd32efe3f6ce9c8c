"""Draws floats that become indices or decide a branch."""
from __future__ import annotations

import floats
from carrying import CarryingDrawer
from drawing import SUM, G, M, N, Scope, T
from tree import (Assign, Block, Condition, Constant, Expression, Given, If, Load, Select, apply,
                  compare)


def literal(number: float) -> Expression:
    return Constant(floats.to_bits(number))


def call(operation: str, operand: Expression) -> Expression:
    return apply(operation, operand, 0)


class ScalingDrawer(CarryingDrawer):
    def factor(self) -> Expression:
        return literal(self.one([0.25, 0.5, 0.5, 1, 1, 1, 2, 3, 0.1, 1 / 3, -0.5, -1, 1e-8, 1e20]))

    def converted(self, scope: Scope) -> Expression:
        number = self.pick(T, T, G, N, M, self.number(scope, 1))
        number = self.pick(number, number, number & self.one([3, 7, 255]), number % self.size,
                           apply("rems", number, 5), number >> 29, (number & 7) - 2)
        return call(self.one(["utof", "utof", "stof"]), number)

    def real(self, scope: Scope, data: Expression, depth: int) -> Expression:
        """Any float. `data` holds the bits of one from a buffer."""
        if depth == 0:
            return self.pick(data, self.converted(scope))
        left = self.real(scope, data, depth - 1)
        right = self.factor() if self.chance(0.7) else self.real(scope, data, depth - 1)
        if self.chance(0.3):
            return call(self.one([*floats.UNARY][:-1 if self.is_mlir else None]), left)
        if self.chance(0.1):
            return Select(self.float_test(scope, data), left, right)
        left, right = (left, right) if self.chance(0.8) else (right, left)
        return apply(self.one([*floats.BINARY][:None if self.is_mlir else -2]), left, right)

    def float_test(self, scope: Scope, data: Expression, limit: int = 4) -> Condition:
        sides = [self.real(scope, data, self.one([0, 0, 0, 1])),
                 literal(limit + self.one([0, 0, -1, -0.5, 0.5]))]
        return compare(self.one([*floats.ORDERS]), *(sides if self.chance(0.7) else sides[::-1]))

    def unit(self, scope: Scope, data: Expression) -> Expression:
        """A float that mostly lies between 0 and 1."""
        value, zero, one = self.real(scope, data, self.one([0, 0, 1, 2])), literal(0), literal(1)
        least, most = (name + "imum" * (self.is_mlir and self.chance(0.2))
                       for name in ("fmin", "fmax"))
        clamped = apply(least, apply(most, value, zero), one)
        return self.pick(
            clamped, clamped, apply(most, apply(least, value, one), zero),
            apply(least, call("fabs", value), one), apply("fsub", one, clamped),
            apply("fmul", clamped, clamped), apply("fdiv", one, apply("fadd", clamped, one)),
            apply("fdiv", call("utof", self.number(scope, 1) & 7), literal(self.one([7, 8, 8]))),
            clamped if self.is_mlir else call("fract", self.pick(value, call("fabs", value))),
            self.pick(value, apply(least, value, one)))

    def rim(self) -> Expression:
        """A float that is about a size of the host."""
        size = call(self.one(["utof", "utof", "stof"]), self.pick(N, N, M, N - 1))
        if "w" in self.kernel.host_values and self.chance(0.5):
            size = self.pick(*[Given("w")] * 4, call(self.one(["floor", "ceil"]), Given("w")),
                             call("stof", call("ftos", Given("w"))))
        if self.chance(0.4):
            return size
        return apply(self.one(["fsub", "fsub", "fsub", "fadd"]), size,
                     literal(self.one([1, 1, 0.5, 0.001, 1.001, 1e-8, 2])))

    def fit(self, scope: Scope, data: Expression) -> Block:
        """An index from a float that a clamp, a test or its own making keeps near a size."""
        value = self.real(scope, data, self.one([0, 0, 1]))
        zero = literal(self.one([0, 0, 0, 1, -1]))
        ids = [call(self.one(["utof", "stof"]), self.pick(G, G, T)) for _ in range(2)]
        tests: list[Condition] = []
        way = self.one(range(5))
        if way == 0:
            value = apply("fmin", apply("fmax", value, zero), self.rim())
        elif way == 1:
            value = apply("fmul", self.unit(scope, data), self.rim())
        elif way == 2:
            tests = [compare(self.one(["fge", "fgt"]), value, zero),
                     compare(self.one(["flt", "flt", "fle"]), value, self.rim())]
        else:
            value = self.pick(ids[0], apply("fadd", ids[0], literal(self.one([0.5, 1, -1, -0.5]))),
                              apply("fadd", ids[1], apply("fmul", ids[0], self.rim())))
            tests = [compare(self.one([*floats.ORDERS]), ids[0], self.rim())] * (way == 3)
        if self.chance(0.25):
            value = apply(self.one(["fadd", "fsub"]), value, literal(self.one([0.5, 1])))
        if self.chance(0.4):
            value = call(self.one(["floor", "floor", "ceil", "trunc", "round"]), value)
        index, is_store = call(self.one([*floats.TO_INTEGER]), value), way >= 3 and self.chance(0.6)
        block = self.touch(scope.inner(False) if tests else scope,
                           self.results if is_store else self.source, [index], None, is_store)
        for test in tests:
            block = [If(test, block)]
        return block

    def scale(self, scope: Scope) -> Block:
        """An access at a float that is scaled to about the array, or under a test of a float."""
        data, array = self.fresh("f"), self.one([self.tile, self.tile, self.source])
        block: Block = [Load(self.source, [self.pick(T, G)], data.name), Assign("sum", SUM + data)]
        if self.chance(0.45):
            return block + self.fit(scope, data)
        count = array.shape[0]
        if self.chance(0.25):
            index = self.pick(G, G, T, N, M, self.number(scope, 1))
            limit = literal(count + self.one([0, 0, -1, -1, -0.5, 0.5]))
            number = call(self.one(["utof", "utof", "stof"]), index)
            test = self.one([compare(self.one(["flt", "fle"]), number, limit),
                             compare(self.one(["fgt", "fge"]), limit, number),
                             self.float_test(scope, data, count)])
            return [*block, If(test, self.use(scope.inner(False), index, array, 0.3))]
        value = apply("fmul", self.unit(scope, data),
                      literal(count - self.one([1, 1, 1, 0.5, 0.001, 2**-21, 0, 2])))
        if self.chance(0.3):
            value = apply(self.one(["fadd", "fsub"]), value, literal(self.one([0.5, 0.999, 1])))
        if self.chance(0.4):
            value = call(self.one(["floor", "ceil", "trunc", "round"]), value)
        index = call(self.one([*floats.TO_INTEGER]), value)
        return block + self.touch(scope, array, [index], None, False,
                                  is_atomic=array is self.tile and self.chance(0.2))
