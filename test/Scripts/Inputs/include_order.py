"""include_order.py ROOT: prints each include under ROOT that breaks the order of the folders."""

import os
import pathlib
import re
import sys
from collections.abc import Iterator
from typing import Optional

# A file may include its own part and the parts in earlier rows. Parts that share a row may not
# include each other. A part is a folder, or a few files, of lib/ and include/gpu-validation/.
ORDER = [
    ["Support"],
    ["Device"],
    ["Vulkan"],
    ["Dialect"],
    ["Kernel"],
    ["Readers/Common"],
    ["Readers/SPIRV", "Readers/WGSL"],
    ["Readers/MLIR"],
    ["Engine/Values"],
    ["Engine/Time"],
    ["Engine/Run"],
    ["Engine/Policy"],
    ["Engine/Prove"],
    ["Engine/Refute"],
    ["Engine/Rules"],
    ["Checks"],
    ["Report"],
    ["Advisor"],
    ["Target"],
    ["Tooling"],
    ["Passes"],
    ["CAPI"],
    ["Server"],
    ["Driver"],
]
ROWS = {part: row for row, parts in enumerate(ORDER) for part in parts}

# The files that stand outside those folders, and the part that each counts as.
LOOSE_FILES = {
    "Engine/Engine.h": "Engine/Values",
    "Engine/Conflicts.h": "Engine/Values",
    "Engine/Budgets.h": "Engine/Values",
    "Engine/Policy.h": "Engine/Values",
    "Engine/Assess.cpp": "Engine/Rules",
    "Validation.h": "Tooling",
}

# These judge every language alike, so they may include no reader.
JUDGES = ("Engine", "Checks")

PUBLIC = "gpu-validation/"
INCLUDE = re.compile(r'\s*#?\s*include\s*["<]([^">]+)[">]')


def find_part(path: str) -> Optional[str]:
    folders = (part for part in ROWS if path.startswith(part + "/"))
    return LOOSE_FILES.get(path) or next(folders, None)


def resolve(name: str, source: pathlib.Path, tree: pathlib.Path,
            lib: pathlib.Path) -> Optional[str]:
    """The path within its tree of the file that `source` includes, unless it is another's file."""
    if name.startswith(PUBLIC):
        return os.path.normpath(name.removeprefix(PUBLIC))
    for folder, top in ((source.parent, tree), (lib, lib)):
        if (folder / name).is_file():
            return os.path.relpath(folder / name, top)
    return None


def may_include(part: str, other: str) -> bool:
    if part.startswith(JUDGES) and other.startswith("Readers"):
        return False
    return part == other or ROWS[other] < ROWS[part]


def find_faults(root: pathlib.Path, tree: pathlib.Path) -> Iterator[str]:
    for source in sorted(tree.rglob("*")):
        if source.suffix not in (".cpp", ".def", ".h", ".td"):
            continue
        place = source.relative_to(root)
        part = find_part(str(source.relative_to(tree)))
        if not part:
            yield f"{place}: this file has no place in the order"
            continue
        for number, line in enumerate(source.read_text(encoding="utf-8").splitlines(), 1):
            match = INCLUDE.match(line)
            path = resolve(match[1], source, tree, root / "lib") if match else None
            if not path:
                continue
            other = find_part(path)
            if not other or not may_include(part, other):
                yield f"{place}:{number}: {part} may not include {path}"


def main() -> int:
    root = pathlib.Path(sys.argv[1])
    trees = [root / "include" / PUBLIC, root / "lib"]
    faults = [f"{tree}: there is no such folder" for tree in trees if not tree.is_dir()]
    faults += [fault for tree in trees for fault in find_faults(root, tree)]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
