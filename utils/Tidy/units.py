"""Finds the project's C++ files, the flags of each, and everything that each includes."""
from __future__ import annotations

import dataclasses
import functools
import json
import os
import pathlib
import re
import shlex
import subprocess
import tempfile

COMPILER = "clang++-22"


@dataclasses.dataclass
class Unit:
    """A source or a header, to be compiled on its own."""

    path: str
    flags: list[str]
    # The file and all that it includes, in order. It is empty if an include cannot be found.
    inputs: list[str] = dataclasses.field(default_factory=list)

    @property
    def is_header(self) -> bool:
        return self.path.endswith(".h")


def ask_git(root: pathlib.Path, command: str, *arguments: str) -> list[str]:
    """The paths that a git command lists."""
    return subprocess.check_output(["git", command, "-z", *arguments], cwd=root,
                                   text=True).split("\0")[:-1]


def extract_flags(command: str) -> list[str]:
    """Leaves out files, precompiled headers, warnings and optimization, and turns assertions on."""
    flags: list[str] = []
    words = iter(shlex.split(command)[1:])
    for word in words:
        if word in ("-o", "-c", "-Xclang", "-include"):
            next(words)
        elif not word.startswith(("-W", "-O", "-DNDEBUG")):
            flags.append(word)
    return flags


def scan(units: list[Unit]) -> None:
    """Fills in the inputs of each unit."""
    with tempfile.NamedTemporaryFile("w", suffix=".json") as database:
        json.dump([{"directory": "/", "file": unit.path,
                    "arguments": [COMPILER, *unit.flags, "-xc++", "-c", unit.path, "-o", f"u{n}"]}
                   for n, unit in enumerate(units)], database)
        database.flush()
        # A file that fails here is left without inputs, and compiling it will say why.
        rules = subprocess.run(["clang-scan-deps-22", "-compilation-database", database.name],
                               capture_output=True, text=True).stdout
    resolve = functools.cache(lambda word: os.path.realpath(re.sub(r"\\(.)", r"\1", word)))
    for rule in rules.replace("\\\n", "").splitlines():
        target, *words = re.findall(r"(?:\\.|\S)+", rule)
        units[int(target[1:-1])].inputs = list(map(resolve, words))


def list_sources(path: str) -> list[str]:
    """The file itself, or the sources that it includes if it is one of CMake's batches."""
    if pathlib.Path(path).parent.name != "Unity":
        return [path]
    return re.findall(r'^#include "(.*)"$', pathlib.Path(path).read_text(), re.MULTILINE)


def list_units(root: pathlib.Path, build: pathlib.Path, extra: dict[str, list[str]]) -> list[Unit]:
    """Every source and header that git does not ignore. `extra` adds flags by path."""
    flags = {os.path.realpath(source): extract_flags(entry["command"])
             for entry in json.loads((build / "compile_commands.json").read_text())
             for source in list_sources(entry["file"])} | extra
    names = ask_git(root, "ls-files", "--cached", "--others", "--exclude-standard", "*.cpp", "*.h")
    paths = sorted(str(root / name) for name in names if (root / name).exists())

    def borrow_flags(path: str, lenders: list[str]) -> list[str]:
        """The flags of the nearest source, which is the file itself if the build compiles it."""
        return flags.get(path) or flags[
            max(lenders or flags, key=lambda other: len(os.path.commonprefix([path, other])))]

    sources = [Unit(path, borrow_flags(path, [])) for path in paths if path.endswith(".cpp")]
    scan(sources)
    included = {unit.path: set(unit.inputs) for unit in sources if unit.path in flags}
    headers = [Unit(path, borrow_flags(path, [s for s in included if path in included[s]]))
               for path in paths if path.endswith(".h")]
    scan(headers)
    return sources + headers
