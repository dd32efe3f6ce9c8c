"""Draws kernels that follow no pattern: random statements on random expressions.

A kernel that is left unproved tests nothing, so the dice are loaded. Most indices are masked,
clamped or guarded, most stores go to an index that is made from an id, and most barriers stand
where all invocations agree. Each of these slips now and then.
"""
from __future__ import annotations

import dataclasses
import random
from typing import Callable, Sequence, TypeVar

from arithmetic import DIVISIONS, HALF, MASK, SHIFTS, WORD
from tree import (Array, Assign, AtomicAdd, Barrier, Block, Collective, Condition, Constant,
                  Expression, For, Given, If, JumpIf, Junction, Kernel, Language, Length, Let, Load,
                  Loop, Name, Operand, ReturnIf, Select, Shuffle, Space, Store, Variable, While,
                  apply, compare, leaves, lift)

Item = TypeVar("Item")

SHAPES = [(4, 1)] * 5 + [(8, 1)] * 7 + [(6, 1), (12, 1), (16, 1), (16, 1), (4, 2), (2, 2), (32, 1)]
SMALL = [0, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 8, 15, 16, 31, 32, 64, 255]
LARGE = [HALF - 2, HALF - 1, HALF, HALF + 1, MASK, MASK, MASK - 1, MASK - 3, MASK - 7, 2**30, 2**29,
         2**16, 2**16 + 1, 2**24, WORD // 3 + 1]
OPERATIONS = ("add add add add sub sub sub mul mul mul divu divu remu remu divs rems and and or "
              "xor shl shru shrs minu minu maxu mins maxs lowu lows select").split()
PREDICATES = "ult ult ult ule ugt uge slt slt sle sgt sge eq ne".split()
OPPOSITES = {"ult": "uge", "ule": "ugt", "slt": "sge", "sle": "sgt", "eq": "ne"}
OPPOSITES.update({opposite: predicate for predicate, opposite in OPPOSITES.items()})
MIRRORS = {"ult": "ugt", "ule": "uge", "slt": "sgt", "sle": "sge"}

T, G, SUM = Name("t"), Name("g"), Name("sum")
N, M, GROUP, LANE = Given("n"), Given("m"), Given("group"), Given("lane")


@dataclasses.dataclass
class Scope:
    """What the statements of one block may use."""
    # Values that are meant to be the same in a whole workgroup, and the others.
    uniform: list[Expression]
    varying: list[Expression]
    # The variables that may be assigned, each with whether it is meant to stay uniform.
    variables: list[tuple[Name, bool]]
    depth: int = 0
    is_converged: bool = True
    is_in_loop: bool = False

    def inner(self, is_uniform: bool, is_loop: bool = False) -> Scope:
        return Scope([*self.uniform], [*self.varying], [*self.variables], self.depth + 1,
                     self.is_converged and is_uniform, self.is_in_loop or is_loop)

    def learn(self, value: Expression, is_uniform: bool) -> None:
        (self.uniform if is_uniform else self.varying).extend([value] * 3)


Kind = Callable[[Scope], Block]


def negate(condition: Condition) -> Condition:
    if isinstance(condition, Junction):
        return Junction("or" if condition.operation == "and" else "and", negate(condition.left),
                        negate(condition.right))
    return compare(OPPOSITES[condition.predicate], condition.left, condition.right)


def extent_of(array: Array) -> Expression:
    """What the last index must stay below. Only the host knows that behind a device address."""
    return lift(array.shape[-1]) if array.is_sized else N if array.alignment else Length(array)


class Drawer:
    def __init__(self, name: str, language: Language, dice: random.Random) -> None:
        self.random, self.is_mlir, self.count = dice.random, language == Language.MLIR, 0
        width, height = self.one(SHAPES)
        self.kernel = Kernel(name, width, height, self.one([8, 8, 32]), self.one([1, 3, 65535]),
                             self.chance(0.15), is_signed=self.chance(0.35), host_values=("n", "m"))
        self.size = size = self.kernel.size
        self.has_subgroups = self.chance(0.25)
        # The numbers of statements that the kernel's own block may have.
        self.lengths = [2, 2, 3, 3, 4]

        self.tile = Array("tile", Space.WORKGROUP, [self.one([size, size, size, 2 * size])])
        self.table = Array("table", Space.PRIVATE, [self.one([2, 3, 4])])
        self.grid = Array("grid", Space.WORKGROUP, [2, size])
        self.source, self.results, self.counts = (
            Array(name, Space.BUFFER, [self.one([8, 16, 17, 64, 256, 1000])], self.chance(0.4))
            for name in ("source", "results", "counts"))
        self.arrays = [self.one([self.tile, self.tile, self.tile, self.table, self.grid,
                                 self.source, self.source, *[self.results] * 3])
                       for _ in range(self.one([1, 2, 2, 3]))]

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def one(self, items: Sequence[Item]) -> Item:
        return items[int(self.random() * len(items))]

    def pick(self, *operands: Operand) -> Expression:
        return lift(self.one(operands))

    def fresh(self, stem: str) -> Name:
        self.count += 1
        return Name(f"{stem}{self.count}")

    # Expressions. No operation has two constant operands, a constant zero as its divisor or a
    # constant shift of 32, since compilers refuse some of those.

    def constant(self) -> Expression:
        return Constant(self.one(LARGE if self.chance(0.12) else SMALL))

    def number(self, scope: Scope, depth: int, is_uniform: bool = False) -> Expression:
        if depth == 0 or self.chance(0.2):
            return self.one(scope.uniform if is_uniform or self.chance(0.35) else scope.varying)
        operation, left = self.one(OPERATIONS), self.number(scope, depth - 1, is_uniform)
        right = self.constant() if self.chance(0.55) else self.number(scope, depth - 1, is_uniform)
        if operation == "select":
            return Select(self.condition(scope, 0, is_uniform), left, right)
        if operation.startswith("low"):
            return apply(operation, left, self.one([8, 16]))
        if isinstance(right, Constant):
            if operation in SHIFTS:
                return apply(operation, left, self.one([1, 1, 2, 2, 3, 4, 16, 28, 30, 31]))
            if operation in DIVISIONS and right.value == 0:
                return apply(operation, left, self.size)
        elif operation in SHIFTS and self.chance(0.6):
            right = right & self.one([3, 31])
        elif operation in DIVISIONS and self.chance(0.5):
            right = self.pick(apply("or", right, 1), apply("maxu", right, 1), right + 1)
        if operation not in SHIFTS and operation not in DIVISIONS and self.chance(0.25):
            left, right = right, left
        return apply(operation, left, right)

    def uniform(self, scope: Scope) -> Expression:
        if self.chance(0.4):
            return self.constant()
        return self.number(scope, self.one([0, 0, 1]), True)

    def condition(self, scope: Scope, depth: int = 1, is_uniform: bool = False) -> Condition:
        if depth and self.chance(0.15):
            return Junction(self.one(["and", "or"]), self.condition(scope, 0, is_uniform),
                            self.condition(scope, 0, is_uniform))
        right = self.uniform(scope) if self.chance(0.8) else self.number(scope, depth, is_uniform)
        return compare(self.one(PREDICATES), self.number(scope, depth, is_uniform), right)

    def agreed_condition(self, scope: Scope) -> Condition:
        """The same in a whole workgroup, or the same unless something wraps or is off by one."""
        if self.chance(0.65):
            return self.condition(scope, 1, True)
        size, value = self.size, self.number(scope, 1, True)
        left, right = self.one([
            (T + value, value), (G, value * size), (G // size, value), (G - T, value),
            (value * size + T, self.uniform(scope) if self.chance(0.2) else N * size),
            (T + value + size, lift(size)), (T, value + size), (value - T, value + 1),
            (apply("maxu", T, size - self.one([0, 1, 2])), value)])
        return compare(self.one(["ult", "uge", "slt", "sge", self.one(PREDICATES)]), left, right)

    def own(self, scope: Scope, start: Expression) -> Expression:
        """An id after a few steps, most of which keep different ids different."""
        for _ in range(self.one([0, 1, 1, 1, 2, 2, 3])):
            operation = self.one("add add add add sub mul mul xor shl row row any".split())
            other = self.uniform(scope)
            if operation == "any":
                start = self.number(dataclasses.replace(scope, varying=[start]), 1)
            elif operation == "row":
                pitch = self.pick(N, M, self.size, 2, 4)
                start = self.pick(start * pitch + self.one(scope.uniform) % pitch,
                                  self.one(scope.uniform) * pitch + start)
            elif operation == "shl":
                start = start << self.one([1, 1, 2, 3, 16, 29, 31])
            elif other != Constant(0):
                left, right = (start, other) if self.chance(0.7) else (other, start)
                start = apply(operation, left, right)
        return start

    def below(self, value: Expression, limit: Expression) -> Condition:
        predicate = self.one(["ult"] * 12 + ["slt", "slt", "ule", "both", "both", "both"])
        if predicate == "both":
            return Junction("and", compare("sge", value, 0), compare("slt", value, limit))
        return (compare(predicate, value, limit) if self.chance(0.8)
                else compare(MIRRORS[predicate], limit, value))

    def confine(self, scope: Scope, index: Expression, extent: Expression,
                is_store: bool) -> tuple[Expression, Condition | None]:
        """An index that mostly stays below `extent`, with the guard that it needs."""
        way = self.one(["guard"] * 5 + ["near", "near", "host", "host", "bare", "bare"]
                       + ["fold"] * (2 if is_store else 9))
        if way == "guard":
            return index, self.below(index, extent)
        if way == "near":
            other = self.uniform(scope) if self.chance(0.5) else self.pick(1, 2, 3)
            return self.one([(index, self.below(index + other, extent)),
                             (index + other, self.below(index + other, extent)),
                             (index + other, self.below(index, self.pick(N, M))),
                             (index * 2, self.below(index, self.pick(N, M))),
                             (index - other, Junction("and", index >= other,
                                                      self.below(index, extent)))])
        if way == "host":
            limit = self.pick(N, N, M, self.number(scope, 1, True))
            if is_store or self.chance(0.6):
                return index, self.below(index, limit)
            return self.pick(index % limit, apply("minu", index, limit - 1), index & limit), None
        if way == "bare":
            return index, None
        slip = int(self.chance(0.06))
        if isinstance(extent, Constant):
            count = extent.value + slip
            extent, last, bits = lift(count), lift(count - 1), count.bit_length() - 1 + slip
        else:
            last, bits = extent if slip else extent - 1, 3
        return self.pick(
            index % extent, index % extent, index & (1 << bits) - 1, index & last,
            apply("minu", index, last), apply("mins", apply("maxs", index, 0), last),
            Select(self.below(index, extent), index, Constant(0)),
            self.pick(index >> 32 - bits, apply("rems", index, extent))), None

    # Statements.

    def barrier(self, scope: Scope, probability: float) -> Block:
        if not self.chance(probability if scope.is_converged else 0.02):
            return []
        return [Barrier((self.one([Space.WORKGROUP, Space.WORKGROUP, Space.BUFFER]),))
                if self.chance(0.1) else Barrier()]

    def access(self, scope: Scope) -> Block:
        array = self.one(self.arrays)
        is_atomic = self.chance(0.1)
        if is_atomic and array is not self.tile:
            array = self.counts
        is_store = (not is_atomic and array is not self.source
                    and self.chance(0.85 if array is self.results else 0.45))
        is_shared = array.space != Space.PRIVATE
        is_elected = is_store and is_shared and self.chance(0.15)
        is_own = (is_store and is_shared and not is_elected) or self.chance(0.3)
        is_uniform = not is_own and self.chance(0.2)

        if is_own:
            index = self.own(scope, G if array.space == Space.BUFFER and self.chance(0.9) else T)
        elif is_elected and array.space == Space.BUFFER:
            index = self.own(scope, GROUP)
        else:
            index = self.number(scope, 2, is_uniform)
        guard = None
        if array.is_sized or self.chance(0.6):
            index, guard = self.confine(scope, index, extent_of(array), is_store and is_shared)
        indices = [self.number(scope, 1, True) & 1, index] if array is self.grid else [index]
        return self.touch(scope, array, indices, guard, is_store, is_atomic=is_atomic,
                          is_elected=is_elected, is_uniform=is_uniform)

    def touch(self, scope: Scope, array: Array, indices: list[Expression], guard: Condition | None,
              is_store: bool, *, is_atomic: bool = False, is_elected: bool = False,
              is_uniform: bool = False) -> Block:
        """One access under its guard, mostly between barriers if it writes what others see."""
        name, is_shared = self.fresh("v"), array.space != Space.PRIVATE
        block: Block
        if is_store:
            block = [Store(array, indices, self.pick(SUM + T, self.number(scope, 1)))]
        else:
            block = [AtomicAdd(array, indices, self.pick(1, self.number(scope, 0)), name.name)
                     if is_atomic else Load(array, indices, name.name), Assign("sum", SUM + name)]
        if is_elected:
            block = [If(self.one([compare("eq", T, 0), compare("eq", T, self.uniform(scope)), T < 1,
                                  compare("eq", self.own(scope, T), self.uniform(scope))]), block)]
        if guard and scope.depth == 0 and self.chance(0.15):
            block.insert(0, ReturnIf(negate(guard)))
            scope.is_converged, guard = False, None
        if guard:
            block = [If(guard, block)]
        elif not is_store:
            scope.learn(name, is_uniform and is_shared and not is_atomic)
        if is_shared and (is_store or is_atomic):
            often = 0.85 if array.space == Space.WORKGROUP else 0.5
            return [*self.barrier(scope, often), *block, *self.barrier(scope, often)]
        return block

    def define(self, scope: Scope) -> Block:
        name, is_uniform = self.fresh("a"), self.chance(0.4)
        value = self.number(scope, 2, is_uniform)
        scope.learn(name, is_uniform)
        if self.chance(0.5):
            return [Let(name.name, value)]
        scope.variables.append((name, is_uniform))
        return [Variable(name.name, self.pick(value, self.constant()), self.chance(0.2))]

    def assign(self, scope: Scope) -> Block:
        name, is_uniform = self.one(scope.variables)
        other = self.uniform(scope) if self.chance(0.7) else self.number(scope, 1, is_uniform)
        return [Assign(name.name, self.pick(name + other, name + other, name - other, name * other,
                                            name ^ other, name >> 1, other))]

    def subgroup_op(self, scope: Scope) -> Block:
        name, value = self.fresh("s"), self.number(scope, 1)
        lane = self.number(scope, 1) & self.one([1, 3, 3, 7])
        scope.learn(name, self.size <= self.kernel.lanes and self.chance(0.5))
        if self.chance(0.55):
            modes = ["add", "minu", "maxu", "and", "or", "first"]
            mode = self.one(modes if self.is_mlir else [*modes, "scan", "ballot", "elect", "elect"])
            return [Collective(name.name, mode, value)]
        mode = self.one(["idx", "idx", "xor", "xor", "up", "down"])
        amount = self.pick(1, 1, 2, 3)
        if mode == "idx":
            amount = self.pick(0, amount, lane)
        return [Shuffle(name.name, mode, value, amount)]

    def branch(self, scope: Scope) -> Block:
        is_uniform = self.chance(0.55)
        condition = self.agreed_condition(scope) if is_uniform else self.condition(scope)
        inner = scope.inner(is_uniform)
        return [If(condition, self.block(inner) + self.barrier(inner, 0.4),
                   self.block(scope.inner(is_uniform)) if self.chance(0.2) else [])]

    def leave(self, scope: Scope) -> Block:
        is_uniform = self.chance(0.5)
        condition = self.agreed_condition(scope) if is_uniform else self.condition(scope)
        scope.is_converged &= is_uniform
        return [ReturnIf(condition)]

    def loop(self, scope: Scope) -> Block:
        counter, is_uniform = self.fresh("i"), self.chance(0.65)
        inner = scope.inner(is_uniform, True)
        inner.learn(counter, is_uniform)
        inner.learn(counter, is_uniform)
        # The bounds of a `For` are named first, so that its body cannot change them.
        limit, head = self.fresh("stop"), Block()
        start = self.pick(0, 0, 0, 1, self.uniform(scope)) if is_uniform else self.pick(T, T, G)
        stop = self.pick(2, 3, 4, self.size, N, N, M, self.number(scope, 1, True), self.constant())
        step = self.pick(1, 1, 1, 2, self.size, self.one([3, 2**28, 2**30, HALF - 1]))
        if not is_uniform and self.chance(0.6):
            step = self.pick(self.size, self.size, Given("groups") * self.size)
        is_counted = self.chance(0.5) and isinstance(step, Constant)
        if is_counted and not isinstance(stop, (Constant, Given)):
            head.append(Let(limit.name, stop))
            stop = limit

        body = self.block(inner)
        jump = None
        if self.chance(0.3):
            is_agreed = is_uniform and self.chance(0.7)
            jump = JumpIf(self.one(["break", "continue"]), self.agreed_condition(inner) if is_agreed
                          else self.condition(inner))
            inner.is_converged &= is_agreed
            body += [jump, *self.block(inner)]
        body += self.barrier(inner, 0.3)
        if is_counted and not (jump and self.is_mlir):
            return [*head, For(counter.name, start, stop, step, body, self.chance(0.4))]

        up = self.one(["ult", "ult", "ule", "slt", "sle", "ne"])
        start, going, following = self.one([
            (start, compare(up, counter, stop), counter + step),
            (start, compare(up, counter, stop), counter + step),
            (start, compare(up, counter + step, stop), counter + self.pick(step, N, M)),
            (stop, compare(self.one(["ugt", "uge", "sgt", "sge", "ne"]), counter, start),
             counter - step),
            (self.pick(1, 1, 3, N), compare(up, counter, stop),
             self.pick(counter * 2, counter << 1, counter * 3 + 1)),
            (stop, compare(self.one(["ugt", "sgt", "ne"]), counter, 0),
             self.pick(counter >> 1, counter // 2, apply("shrs", counter, 1)))])
        loop = Loop(counter.name, start, going, following, body)
        return head + (self.unfold(loop, jump) if self.is_mlir else [loop])

    def unfold(self, loop: Loop, jump: JumpIf | None) -> Block:
        """The loop as `scf.while` has it, with no jump."""
        before: Block = [Variable(loop.name, loop.start)]
        body, going = loop.body, loop.condition
        if jump:
            at, taken = body.index(jump), Block()
            if jump.word == "break":
                done = self.fresh("done")
                before.append(Variable(done.name, Constant(0)))
                taken.append(Assign(done.name, Constant(1)))
                going = Junction("and", compare("eq", done, 0), going)
            body = [*body[:at], If(jump.condition, taken, body[at + 1:])]
        return [*before, While(going, [*body, Assign(loop.name, loop.following)])]

    def kinds(self, scope: Scope) -> list[Kind]:
        """Each kind of statement that may stand in `scope`, as often as it is likely."""
        kinds: list[Kind] = [*[self.access] * 8, *[self.define] * 2]
        kinds += [self.assign] * (1 + scope.is_in_loop * 2)
        kinds += [self.subgroup_op] * (4 * self.has_subgroups)
        kinds += [self.branch, self.loop] * (4, 1, 0)[min(scope.depth, 2)]
        if scope.depth == 0 or (not self.is_mlir and self.chance(0.3)):
            kinds.append(self.leave)
        return kinds

    def block(self, scope: Scope) -> Block:
        kinds, block = self.kinds(scope), Block()
        for _ in range(self.one([1, 1, 2] if scope.depth else self.lengths)):
            block += self.one(kinds)(scope)
        return block

    def fill(self, scope: Scope, array: Array) -> Block:
        """Mostly writes all of an array before anything reads it."""
        size, value = self.size, self.number(scope, 1)
        if array is self.table:
            i, count = self.fresh("i"), array.shape[0] - self.chance(0.1)
            return [For(i.name, lift(0), lift(count), lift(1), [Store(array, [i], value + i)])]
        block: Block = ([Store(array, [lift(row), T], value) for row in range(2)]
                        if array is self.grid else
                        [Store(array, [T + at if at else T], value)
                         for at in range(0, array.shape[0], size)])
        if self.chance(0.15):
            block = [If(self.one([self.below(T, self.pick(N, M)), self.condition(scope)]), block)]
        return block + self.barrier(scope, 0.97)

    def prepare(self, scope: Scope) -> Block:
        return [statement for array in dict.fromkeys(self.arrays) if array.space != Space.BUFFER
                for statement in self.fill(scope, array)]

    def draw(self) -> Kernel:
        kernel, x = self.kernel, Given("x")
        scope = Scope([N, N, N, M, M, GROUP, GROUP, Given("groups"),
                       self.pick(N, M, Given("group_y"), Given("groups_y"))],
                      [T, T, T, G, G], [(SUM, False)])
        if self.has_subgroups:
            scope.uniform.append(Given("lanes"))
            scope.varying += [LANE, LANE, Given("subgroup")]
        is_flat = kernel.height == 1
        body: Block = [
            Let("t", x if is_flat else Given("y") * kernel.width + x),
            Let("g", Given("global") if is_flat and self.chance(0.6) else GROUP * self.size + T),
            Variable("sum", T)]
        body += self.prepare(scope)
        if self.chance(0.4):
            scope.variables += [(Name("total"), True)] * 2
            body.append(Variable("total", self.uniform(scope)))
            scope.learn(Name("total"), True)
        body += self.block(scope)
        # An atomic sum keeps every loaded value alive, and asks nothing of the host.
        sink = Array("sink", Space.BUFFER, [1])
        kernel.body = [*body, AtomicAdd(sink, [lift(0)], SUM, "last")]
        if self.chance(0.08) and N in leaves(body):
            kernel.assumed, kernel.states_groups = self.one([5, HALF - 1]), False
        return kernel
