"""A small kernel as an abstract tree, in no particular language.

Every number has 32 bits and wraps, and an operation on floats takes those bits for a float.
Expressions are pure, and each access to memory is a statement of its own. Expressions compare by
value, and statements by identity.
"""
from __future__ import annotations

import dataclasses
import enum
from typing import Iterator


class Language(enum.Enum):
    MLIR = "mlir"
    # What `compile` makes of the MLIR.
    SPIRV = "spv"
    WGSL = "wgsl"
    GLSL = "comp"


class Space(str, enum.Enum):
    PRIVATE = "private"
    WORKGROUP = "workgroup"
    BUFFER = "buffer"
    IMAGE = "image"

    @property
    def is_bound(self) -> bool:
        """Whether the host supplies the memory, which all workgroups then share."""
        return self in (Space.BUFFER, Space.IMAGE)


class Expression:
    def __add__(self, other: Operand) -> Expression:
        return apply("add", self, other)

    def __sub__(self, other: Operand) -> Expression:
        return apply("sub", self, other)

    def __mul__(self, other: Operand) -> Expression:
        return apply("mul", self, other)

    def __floordiv__(self, other: Operand) -> Expression:
        return apply("divu", self, other)

    def __mod__(self, other: Operand) -> Expression:
        return apply("remu", self, other)

    def __and__(self, other: Operand) -> Expression:
        return apply("and", self, other)

    def __xor__(self, other: Operand) -> Expression:
        return apply("xor", self, other)

    def __lshift__(self, other: Operand) -> Expression:
        return apply("shl", self, other)

    def __rshift__(self, other: Operand) -> Expression:
        return apply("shru", self, other)

    def __lt__(self, other: Operand) -> Comparison:
        return compare("ult", self, other)

    def __gt__(self, other: Operand) -> Comparison:
        return compare("ugt", self, other)

    def __ge__(self, other: Operand) -> Comparison:
        return compare("uge", self, other)


Operand = Expression | int


@dataclasses.dataclass(frozen=True)
class Constant(Expression):
    value: int


@dataclasses.dataclass(frozen=True)
class Name(Expression):
    name: str


@dataclasses.dataclass(frozen=True)
class Given(Expression):
    """One of the values in GIVEN."""
    name: str


# `m` has a sign, and `w` is a float. The last two may be chosen so that they divide by `n`.
HOST_VALUES = ("n", "m", "w", "shift", "multiplier")
# What the dispatch gives. Ids and counts are along x unless their name says otherwise.
GIVEN = ("x", "y", "width", "global", "group", "group_y", "groups", "groups_y", "lane", "lanes",
         "subgroup", *HOST_VALUES)


@dataclasses.dataclass(frozen=True)
class Length(Expression):
    """The number of elements in a buffer of open length, or along one axis of an image.

    For an array of descriptors, `axis` chooses the buffer.
    """
    array: Array
    axis: int = 0


@dataclasses.dataclass(frozen=True)
class Arithmetic(Expression):
    # A key of `arithmetic.FORMS`, or one of `floats.OPERATIONS`.
    operation: str
    left: Expression
    right: Expression


@dataclasses.dataclass(frozen=True)
class Comparison:
    # As `arith.cmpi` spells it, or a key of `floats.ORDERS`.
    predicate: str
    left: Expression
    right: Expression


@dataclasses.dataclass(frozen=True)
class Junction:
    """"and" or "or" of two conditions."""
    operation: str
    left: Condition
    right: Condition


Condition = Comparison | Junction


@dataclasses.dataclass(frozen=True)
class Select(Expression):
    condition: Condition
    if_true: Expression
    if_false: Expression


def lift(operand: Operand) -> Expression:
    return Constant(operand) if isinstance(operand, int) else operand


def apply(operation: str, left: Operand, right: Operand) -> Expression:
    return Arithmetic(operation, lift(left), lift(right))


def compare(predicate: str, left: Operand, right: Operand) -> Comparison:
    return Comparison(predicate, lift(left), lift(right))


@dataclasses.dataclass(eq=False)
class Array:
    name: str
    space: Space
    shape: list[int]
    # False for an image, and for a buffer whose type leaves its length open.
    is_sized: bool = True
    # Whether a shader declares the numbers with a sign. Such an array is only read.
    has_sign: bool = False
    # Whether a shader declares the one element as a plain number.
    is_scalar: bool = False
    # For a buffer behind a device address, the alignment in bytes that each access claims.
    alignment: int = 0
    # Whether an index is an offset in bytes from that address.
    counts_bytes: bool = False
    # For an array of descriptors, the buffers that the first index chooses among. If the array is
    # not sized, the host binds only the first few.
    descriptors: list[Array] = dataclasses.field(default_factory=list)


class Statement:
    pass


Block = list[Statement]


@dataclasses.dataclass(eq=False)
class Let(Statement):
    name: str
    value: Expression


@dataclasses.dataclass(eq=False)
class Variable(Statement):
    name: str
    value: Expression
    # In MLIR it is a `memref.alloca`, and not a value that control flow carries.
    is_in_memory: bool = False


@dataclasses.dataclass(eq=False)
class Assign(Statement):
    name: str
    value: Expression


@dataclasses.dataclass(eq=False)
class Access(Statement):
    array: Array
    indices: list[Expression]


@dataclasses.dataclass(eq=False)
class Load(Access):
    name: str


@dataclasses.dataclass(eq=False)
class Store(Access):
    value: Expression


@dataclasses.dataclass(eq=False)
class AtomicAdd(Access):
    value: Expression
    name: str


@dataclasses.dataclass(eq=False)
class Poll(Access):
    """Reads an element atomically, again and again, until it is not zero."""


@dataclasses.dataclass(eq=False)
class Barrier(Statement):
    """Waits for the workgroup."""
    # The memory that it asks to order. `gpu.barrier` orders all that MLIR has, and GLSL's
    # `barrier()` always orders workgroup memory.
    orders: tuple[Space, ...] = (Space.BUFFER, Space.WORKGROUP)


@dataclasses.dataclass(eq=False)
class Shuffle(Statement):
    name: str
    # As `gpu.shuffle` spells it: idx, xor, up or down.
    mode: str
    value: Expression
    amount: Expression


@dataclasses.dataclass(eq=False)
class Collective(Statement):
    """Combines `value` over the active lanes of a subgroup."""
    name: str
    # A reduction (add, minu, maxu, and, or), or first. Shaders also have scan, ballot and elect.
    mode: str
    value: Expression


@dataclasses.dataclass(eq=False)
class If(Statement):
    condition: Condition
    body: Block
    otherwise: Block = dataclasses.field(default_factory=list)


@dataclasses.dataclass(eq=False)
class For(Statement):
    """Counts upwards. The body changes nothing that the bounds or the step use."""
    name: str
    start: Expression
    stop: Expression
    step: Expression
    body: Block
    is_signed: bool = False


@dataclasses.dataclass(eq=False)
class Loop(Statement):
    """A shader's `for (name = start; condition; name = following)`."""
    name: str
    start: Expression
    condition: Condition
    following: Expression
    body: Block


@dataclasses.dataclass(eq=False)
class While(Statement):
    condition: Condition
    body: Block
    # True for a `do`-`while`.
    is_tested_last: bool = False


@dataclasses.dataclass(eq=False)
class ReturnIf(Statement):
    """It stands in no helper, and in MLIR only directly in the kernel's body."""
    condition: Condition


@dataclasses.dataclass(eq=False)
class JumpIf(Statement):
    """A shader's "break" or "continue"."""
    word: str
    condition: Condition


@dataclasses.dataclass(eq=False)
class Call(Statement):
    """The only call of a helper, which holds that helper. It returns `result`."""
    name: str
    parameters: list[str]
    arguments: list[Expression]
    body: Block
    result: Expression


@dataclasses.dataclass(eq=False)
class Kernel:
    name: str
    # The workgroup's size along x and y.
    width: int
    height: int
    lanes: int
    # The number of workgroups along x for which the buffers are made, and whether `check` is told.
    groups: int
    states_groups: bool
    # The number of workgroups along y, which no kernel is made for.
    layers: int = 1
    # The value of `n`, if `check` is told.
    assumed: int | None = None
    # Whether the kernel and all its helpers know their lane and subgroup.
    knows_lanes: bool = False
    # Whether its variables have the type `index` in MLIR and a sign in a shader, in place of `i32`
    # and no sign. The bits that it computes are the same.
    is_signed: bool = False
    host_values: tuple[str, ...] = ("n",)
    # The keys of `topics.TOPICS` from which it was drawn.
    topics: tuple[str, ...] = ()
    arrays: list[Array] = dataclasses.field(default_factory=list)
    body: Block = dataclasses.field(default_factory=list)

    @property
    def size(self) -> int:
        return self.width * self.height


@dataclasses.dataclass
class Listing:
    """A kernel's text in some language, with the statement that each line belongs to."""
    lines: list[str] = dataclasses.field(default_factory=list)
    owners: list[Statement | None] = dataclasses.field(default_factory=list)

    def add(self, depth: int, line: str, owner: Statement | None = None) -> None:
        self.lines.append("  " * depth + line)
        self.owners.append(owner)

    def owner_of(self, line: int) -> Statement | None:
        return self.owners[line - 1] if 0 < line <= len(self.owners) else None

    def line_of(self, statement: Statement) -> int:
        """The last line of an access, whose operands come first in MLIR, or else the first."""
        lines = [at for at, owner in enumerate(self.owners, 1) if owner is statement]
        return lines[-1 if isinstance(statement, Access) else 0]

    def text(self) -> str:
        return "\n".join(self.lines) + "\n"


def inner_blocks(statement: Statement) -> list[Block]:
    return [getattr(statement, part) for part in ("body", "otherwise") if hasattr(statement, part)]


def places(block: Block) -> Iterator[tuple[Block, Statement]]:
    """Each statement at any depth, with the block that holds it."""
    for statement in block:
        yield block, statement
        for inner in inner_blocks(statement):
            yield from places(inner)


def walk(block: Block) -> Iterator[Statement]:
    return (statement for _, statement in places(block))


def leaves(node: object) -> Iterator[Name | Given | Length]:
    """What a statement, an expression or a list of them reads."""
    if isinstance(node, (Name, Given, Length)):
        yield node
    elif isinstance(node, list):
        for part in node:
            yield from leaves(part)
    elif isinstance(node, (Statement, Expression, Comparison, Junction)):
        yield from leaves(list(vars(node).values()))


def arrays_of(block: Block) -> list[Array]:
    return list(dict.fromkeys(s.array for s in walk(block) if isinstance(s, Access)))


def memories_of(block: Block) -> list[Array]:
    """The same, with each array of descriptors replaced by its buffers."""
    return [memory for array in arrays_of(block) for memory in array.descriptors or [array]]


def atomic_arrays_of(block: Block) -> set[Array]:
    return {s.array for s in walk(block) if isinstance(s, (AtomicAdd, Poll))}
