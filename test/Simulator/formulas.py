"""Evaluates the `formula` of a condition, on integers without bounds."""
from __future__ import annotations

import re
from typing import Callable

# The value of each term, such as "n", "groups.x" or "bytes(out)".
Values = dict[str, int]

TOKEN = re.compile(r"`(?:[^`]|``)*`|[A-Za-z_][\w.]*|\d+|<<|[<>=!]=|&&|\|\||\S")
# From the loosest to the tightest, as in C.
LEVELS = [["||"], ["&&"], ["==", "!="], ["<", "<=", ">", ">="], ["<<"], ["+", "-"], ["*", "/", "%"]]
PRECEDENCE = {sign: level for level, signs in enumerate(LEVELS) for sign in signs}
FORMS = {"||": "({} or {})", "&&": "({} and {})", "/": "({} // {})", "<<": "shift({}, {})"}
FUNCTIONS = {"min": min, "max": max, "ceil_div": lambda a, b: -(-a // b),
             # A longer shift would fill the memory, and 2^256 is past every bound anyway.
             "shift": lambda a, b: a << min(b, 256)}


class FormulaError(Exception):
    """The text is no formula, or names a term that the kernel does not have."""


class Formula:
    def __init__(self, text: str, read: Callable[[str], tuple[str, int]] = lambda t: (t, 1)):
        """`read` gives the key under which a term is held, and a number to divide that value by."""
        self.text, self.read = text, read
        self.terms: list[str] = []
        self.constants: list[int] = []
        self.tokens = ["", *reversed(TOKEN.findall(text))]
        source = self.expression(0)
        self.expect("")
        self.function = eval(f"lambda values: {source}", dict(FUNCTIONS))

    def holds(self, values: Values) -> bool:
        """A formula that divides by zero or shifts by a negative number does not hold."""
        try:
            return bool(self.function(values))
        except (ZeroDivisionError, ValueError):
            return False

    def expect(self, token: str) -> None:
        if self.tokens.pop() != token:
            raise FormulaError(f"'{self.text}' is no formula")

    def expression(self, level: int) -> str:
        source = self.operand()
        while PRECEDENCE.get(self.tokens[-1], -1) >= level:
            sign = self.tokens.pop()
            right = self.expression(PRECEDENCE[sign] + 1)
            source = FORMS.get(sign, f"({{}} {sign} {{}})").format(source, right)
        return source

    def operand(self) -> str:
        token = self.tokens.pop()
        if token in ("-", "!"):
            return f"({'-' if token == '-' else 'not '}{self.operand()})"
        if token == "(":
            source = self.expression(0)
            self.expect(")")
            return source
        if token.isdigit():
            self.constants.append(int(token))
            return str(int(token))
        if not re.match(r"[`A-Za-z_]", token):
            raise FormulaError(f"'{self.text}' is no formula")
        if self.tokens[-1] != "(":
            return self.term(token.strip("`"))
        self.tokens.pop()
        if token in ("min", "max", "ceil_div"):
            arguments = [self.expression(0)]
            while self.tokens[-1] == ",":
                self.tokens.pop()
                arguments.append(self.expression(0))
            self.expect(")")
            return f"{token}({', '.join(arguments)})"
        names = ""
        while self.tokens[-1] not in (")", ""):
            names += self.tokens.pop().strip("`")
        self.expect(")")
        return self.term(f"{token}({names})")

    def term(self, name: str) -> str:
        key, divisor = self.read(name)
        self.terms.append(key)
        return f"values[{key!r}]" if divisor == 1 else f"(values[{key!r}] // {divisor})"
