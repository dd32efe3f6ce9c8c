"""What the printers of WGSL and GLSL share: expressions, and the statements that look alike."""
from __future__ import annotations

import abc
import math

import floats
import tree
from arithmetic import HALF, ORDERS, signed
from tree import Block, Kernel, Listing, Statement

# For each operation, its form and whether its operands have a sign. None means either.
FORMS: dict[str, tuple[str, bool | None]] = {
    **{name: (f"({{}} {sign} {{}})", None) for name, sign in [
        ("add", "+"), ("sub", "-"), ("mul", "*"), ("and", "&"), ("or", "|"), ("xor", "^"),
        ("shl", "<<"), ("eq", "=="), ("ne", "!=")]},
    **{name + letter: (form, letter == "s") for letter in "us" for name, form in [
        ("div", "({} / {})"), ("rem", "({} % {})"), ("shr", "({} >> {})"), ("min", "min({}, {})"),
        ("max", "max({}, {})")]},
    "mulhi": ("mulhi({}, {})", False),
    **{letter + name: (f"({{}} {sign} {{}})", letter == "s")
       for letter in "us" for name, sign in ORDERS.items()}}
FLOAT_FORMS = {
    **{f"f{name}": f"({{}} {sign} {{}})" for name, sign in [
        ("add", "+"), ("sub", "-"), ("mul", "*"), ("div", "/"), *ORDERS.items()]},
    **{name: name + "({})" for name in ("floor", "ceil", "trunc", "round", "fract")},
    "fmin": "min({}, {})", "fmax": "max({}, {})", "fneg": "(-{})", "fabs": "abs({})"}
SHUFFLES = {"idx": "subgroupShuffle", "xor": "subgroupShuffleXor", "up": "subgroupShuffleUp",
            "down": "subgroupShuffleDown"}
COLLECTIVES = {"add": "subgroupAdd({})", "minu": "subgroupMin({})", "maxu": "subgroupMax({})",
               "and": "subgroupAnd({})", "or": "subgroupOr({})",
               "first": "subgroupBroadcastFirst({})", "scan": "subgroupExclusiveAdd({})",
               "ballot": "subgroupBallot({} != 0u).x"}


class ShaderPrinter(abc.ABC):
    """Memory, ids and subgroup ops have no sign, and variables have one if the kernel says so."""
    # The types without and with a sign, and the suffix of a signed literal.
    types: tuple[str, str]
    suffix: str
    # The forms of a selection and of the low bits of a number.
    select: str
    low_bits: str
    # The first and the last line of a `do`-`while`.
    do_while: tuple[str, str]
    # The type of a float, and the forms that turn bits without a sign into one, and back.
    float_type: str
    from_bits: str
    to_bits: str

    def __init__(self, kernel: Kernel) -> None:
        self.kernel, self.listing, self.is_signed = kernel, Listing(), kernel.is_signed

    @abc.abstractmethod
    def given(self, name: str) -> str:
        """A value of the dispatch, other than the host's."""

    @abc.abstractmethod
    def declare(self, name: str, is_variable: bool) -> str:
        """What stands before the equals sign of a declaration."""

    @abc.abstractmethod
    def barrier(self, barrier: tree.Barrier) -> str:
        """The calls that make up a barrier."""

    @abc.abstractmethod
    def length(self, length: tree.Length) -> str:
        """A buffer's length or an image's extent, without a sign."""

    def load(self, access: tree.Access) -> str:
        return self.cast(self.element(access), access.array.has_sign, False)

    def store(self, access: tree.Access, value: str) -> str:
        return f"{self.element(access)} = {value};"

    def add(self, access: tree.Access, value: str) -> str:
        return f"atomicAdd({self.element(access)}, {value})"

    def cast(self, text: str, has_sign: bool, wants_sign: bool) -> str:
        return text if has_sign == wants_sign else f"{self.types[wants_sign]}({text})"

    def value(self, node: tree.Expression, sign: bool | None = None) -> str:
        """An expression with or without a sign, and by default of the variables' type."""
        if sign is None:
            sign = self.is_signed
        if isinstance(node, tree.Name):
            return self.cast(node.name, self.is_signed, sign)
        if isinstance(node, tree.Constant):
            if not sign or node.value == HALF:
                return self.cast(f"{node.value}u", False, sign)
            text = f"{signed(node.value)}{self.suffix}"
            return text if node.value < HALF else f"({text})"
        if node == tree.Given("w"):
            return self.cast(self.to_bits.format(self.real(node)), False, sign)
        if isinstance(node, tree.Given):
            text = f"host.{node.name}" if node.name in tree.HOST_VALUES else self.given(node.name)
            return self.cast(text, node.name == "m", sign)
        if isinstance(node, tree.Length):
            return self.cast(self.length(node), False, sign)
        if isinstance(node, tree.Select):
            return self.select.format(self.test(node.condition), self.value(node.if_true, sign),
                                      self.value(node.if_false, sign))
        assert isinstance(node, tree.Arithmetic)
        if node.operation in floats.GIVING_FLOATS:
            return self.cast(self.to_bits.format(self.real(node)), False, sign)
        if node.operation in floats.TO_INTEGER:
            has_sign = floats.TO_INTEGER[node.operation]
            return self.cast(f"{self.types[has_sign]}({self.real(node.left)})", has_sign, sign)
        if node.operation in ("lowu", "lows"):
            assert isinstance(node.right, tree.Constant)
            has_sign = node.operation == "lows"
            text = self.low_bits.format(self.value(node.left, has_sign), node.right.value)
            return self.cast(text, has_sign, sign)
        form, needs_sign = FORMS[node.operation]
        has_sign = self.is_signed if needs_sign is None else needs_sign
        right = self.value(node.right, has_sign and not node.operation.startswith("sh"))
        return self.cast(form.format(self.value(node.left, has_sign), right), has_sign, sign)

    def host_type(self, name: str) -> str:
        return self.float_type if name == "w" else self.types[name == "m"]

    def real(self, node: tree.Expression) -> str:
        """An expression as a float."""
        match node:
            case tree.Constant(bits) if math.isfinite(floats.to_float(bits)):
                text = f"{floats.to_float(bits):#.9g}"
                return text if bits < HALF else f"({text})"
            case tree.Given("w"):
                return "host.w"
            case tree.Select(condition, one, other):
                return self.select.format(self.test(condition), self.real(one), self.real(other))
            case tree.Arithmetic("fmin", tree.Arithmetic("fmax", value, tree.Constant(0) as low),
                                 tree.Constant(bits) as high) if floats.to_float(bits) > 0:
                return f"clamp({', '.join(map(self.real, (value, low, high)))})"
            case tree.Arithmetic(operation, left, _) if operation in floats.TO_FLOAT:
                return f"{self.float_type}({self.value(left, floats.TO_FLOAT[operation])})"
            case tree.Arithmetic(operation, left, right) if operation in floats.GIVING_FLOATS:
                return FLOAT_FORMS[operation].format(self.real(left), self.real(right))
        return self.from_bits.format(self.value(node, False))

    def test(self, node: tree.Condition) -> str:
        if isinstance(node, tree.Junction):
            sign = "&&" if node.operation == "and" else "||"
            return f"({self.test(node.left)} {sign} {self.test(node.right)})"
        if node.predicate in floats.ORDERS:
            return FLOAT_FORMS[node.predicate].format(self.real(node.left), self.real(node.right))
        form, has_sign = FORMS[node.predicate]
        return form.format(self.value(node.left, has_sign), self.value(node.right, has_sign))

    def element(self, access: tree.Access) -> str:
        indices = [] if access.array.is_scalar else access.indices
        return access.array.name + "".join(f"[{self.value(index)}]" for index in indices)

    def bind(self, name: str, unsigned: str) -> str:
        return f"{self.declare(name, False)} = {self.cast(unsigned, False, self.is_signed)};"

    def first_line(self, s: Statement) -> str:
        match s:
            case tree.Let() | tree.Variable():
                is_variable = isinstance(s, tree.Variable)
                return f"{self.declare(s.name, is_variable)} = {self.value(s.value)};"
            case tree.Assign():
                return f"{s.name} = {self.value(s.value)};"
            case tree.Load():
                return self.bind(s.name, self.load(s))
            case tree.Store():
                return self.store(s, self.value(s.value, False))
            case tree.AtomicAdd():
                return self.bind(s.name, self.add(s, self.value(s.value, False)))
            case tree.Poll():
                return f"while ({self.load(s)} == 0u) {{}}"
            case tree.Barrier():
                return self.barrier(s)
            case tree.Shuffle():
                return self.bind(s.name, f"{SHUFFLES[s.mode]}({self.value(s.value, False)}, "
                                         f"{self.value(s.amount, False)})")
            case tree.Collective(mode="elect"):
                return self.bind(s.name, f"{self.types[False]}(subgroupElect())")
            case tree.Collective():
                return self.bind(s.name, COLLECTIVES[s.mode].format(self.value(s.value, False)))
            case tree.ReturnIf():
                return f"if {self.test(s.condition)} {{ return; }}"
            case tree.JumpIf():
                return f"if {self.test(s.condition)} {{ {s.word}; }}"
            case tree.Call():
                arguments = ", ".join(map(self.value, s.arguments))
                return f"{self.declare(s.name, False)} = find_{s.name}({arguments});"
            case tree.If():
                return f"if {self.test(s.condition)} {{"
            case tree.While(is_tested_last=True):
                return self.do_while[0]
            case tree.While():
                return f"while {self.test(s.condition)} {{"
            case tree.For():
                going = tree.compare("slt" if s.is_signed else "ult", tree.Name(s.name), s.stop)
                return (f"for ({self.declare(s.name, True)} = {self.value(s.start)}; "
                        f"{self.test(going)}; {s.name} += {self.value(s.step)}) {{")
            case tree.Loop():
                return (f"for ({self.declare(s.name, True)} = {self.value(s.start)}; "
                        f"{self.test(s.condition)}; {s.name} = {self.value(s.following)}) {{")
        raise TypeError(s)

    def block(self, block: Block, depth: int) -> None:
        for statement in block:
            self.listing.add(depth, self.first_line(statement), statement)
            if isinstance(statement, (tree.If, tree.While, tree.For, tree.Loop)):
                self.block(statement.body, depth + 1)
                if isinstance(statement, tree.If) and statement.otherwise:
                    self.listing.add(depth, "} else {", statement)
                    self.block(statement.otherwise, depth + 1)
                end = "}"
                if isinstance(statement, tree.While) and statement.is_tested_last:
                    end = self.do_while[1].format(self.test(statement.condition))
                self.listing.add(depth, end, statement)
