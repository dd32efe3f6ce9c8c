"""Makes a kernel smaller for as long as it keeps some property, such as that of being misjudged."""
from __future__ import annotations

import dataclasses
from typing import Any, Callable, Iterator

import arithmetic
import tree
from tree import Block, Constant, Expression, Kernel, Statement

NODES = (Expression, tree.Comparison, tree.Junction)
# The number of smaller kernels that are tried at once.
BATCH = 12


def with_simpler_part(node: Any) -> Iterator[Any]:
    """Copies of a statement, an expression or a condition, each with one part simpler."""
    for field, part in vars(node).items():
        simpler: Iterator[object] = iter(())
        if isinstance(part, NODES):
            is_fixed = field == "right" and getattr(node, "operation", "").startswith("low")
            simpler = iter(()) if is_fixed else simpler_nodes(part)
        elif field == "indices":
            simpler = ([*part[:at], index, *part[at + 1:]]
                       for at in range(len(part)) for index in simpler_nodes(part[at]))
        elif field in ("body", "otherwise"):
            simpler = simpler_blocks(part)
        yield from (dataclasses.replace(node, **{field: each}) for each in simpler)


def is_accepted(node: object) -> bool:
    """False for an operation that a compiler might work out and refuse."""
    if not isinstance(node, tree.Arithmetic) or not isinstance(node.right, Constant):
        return True
    return not isinstance(node.left, Constant) and not (
        (node.operation in arithmetic.DIVISIONS and node.right.value == 0)
        or (node.operation in arithmetic.SHIFTS and node.right.value >= 32))


def simpler_nodes(node: object) -> Iterator[Any]:
    yield from (part for part in vars(node).values() if isinstance(part, NODES)
                and isinstance(part, Expression) == isinstance(node, Expression))
    if isinstance(node, Expression) and not isinstance(node, Constant):
        yield Constant(1)
    yield from filter(is_accepted, with_simpler_part(node))


def simpler_blocks(block: Block) -> Iterator[Block]:
    """Those that lack a whole statement come first."""
    for at in reversed(range(len(block))):
        branches = tree.inner_blocks(block[at]) if isinstance(block[at], tree.If) else []
        for rest in [Block(), *filter(None, branches)]:
            yield [*block[:at], *rest, *block[at + 1:]]
    for at, statement in enumerate(block):
        for simpler in with_simpler_part(statement):
            yield [*block[:at], simpler, *block[at + 1:]]


def is_closed(block: Block, outer: set[object]) -> bool:
    """Whether a block uses only the names and arrays that it has, and its own."""
    known = set(outer)
    for s in block:
        own = {tree.Name(s.name)} if hasattr(s, "name") else set()
        parts = [part for field, part in vars(s).items() if field not in ("body", "otherwise")]
        used = {leaf for leaf in tree.leaves(parts) if not isinstance(leaf, tree.Given)}
        if not (used | own if isinstance(s, tree.Assign) else used - own) <= known:
            return False
        if not all(is_closed(inner, known | own) for inner in tree.inner_blocks(s)):
            return False
        if not isinstance(s, (tree.For, tree.Loop)):
            known |= own
    return True


def is_printable(body: Block) -> bool:
    """Compilers refuse an unknown name, and a constant index that is out of range."""
    lengths: set[object] = {tree.Length(array, axis) for array in tree.arrays_of(body)
                            for axis in range(len(array.descriptors or array.shape))}
    return is_closed(body, lengths) and not any(map(has_wild_constant, tree.walk(body)))


def has_wild_constant(s: Statement) -> bool:
    return isinstance(s, tree.Access) and any(
        isinstance(index, Constant) and index.value >= (extent if s.array.is_sized else 2**16)
        for index, extent in zip(s.indices, s.array.shape))


def shrink(kernel: Kernel, first_kept: Callable[[list[Kernel]], Kernel | None]) -> Kernel:
    """`first_kept` gives the first of some kernels that still has the property."""
    # After a success the search goes on from the same place, and it ends after a round without one.
    start, has_shrunk = 0, False
    bodies = list(simpler_blocks(kernel.body))
    while start < len(bodies) or has_shrunk:
        if start >= len(bodies):
            start, has_shrunk = 0, False
        kernels = [dataclasses.replace(kernel, body=body) for body in bodies[start:start + BATCH]]
        if kept := first_kept([each for each in kernels if is_printable(each.body)]):
            start += kernels.index(kept)
            kernel, bodies, has_shrunk = kept, list(simpler_blocks(kept.body)), True
        else:
            start += BATCH
    return kernel
