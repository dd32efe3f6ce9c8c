"""Decides which files need no new check."""
from __future__ import annotations

import functools
import hashlib
import os
import pathlib
import re
import subprocess
import sys

from units import Unit, ask_git

# A change to one of these may alter any file's flags, generated headers or checks.
AFFECTS_ALL = re.compile(r"(^|/)(CMakeLists\.txt|\.clang-tidy)$|\.(cmake|td)$|^utils/Tidy/")


@functools.cache
def digest(path: str) -> str:
    return hashlib.sha256(pathlib.Path(path).read_bytes()).hexdigest()


class Passes:
    """Remembers the files that have passed, by a hash of all that decides the result."""

    def __init__(self, root: pathlib.Path, build: pathlib.Path, tools: str) -> None:
        """`tools` is a text that changes whenever the checking programs do."""
        cache = os.environ.get("XDG_CACHE_HOME") or pathlib.Path.home() / ".cache"
        self.folder = pathlib.Path(cache, "gpu-validation", "tidy")
        self.root, self.build = str(root), str(build)
        settings = ask_git(root, "ls-files", "--cached", "--others", "--exclude-standard",
                           "*.clang-tidy")
        self.common = [tools, *(name + digest(str(root / name)) for name in sorted(settings))]

    def get_stamp(self, unit: Unit) -> pathlib.Path:
        text = "\0".join([*self.common, *unit.flags, *(p + digest(p) for p in unit.inputs)])
        # Every clone of the project shares the record.
        text = text.replace(self.build, "<build>").replace(self.root, "<root>")
        return self.folder / hashlib.sha256(text.encode()).hexdigest()

    def holds(self, unit: Unit) -> bool:
        # This hashes the inputs before they are checked, so a later edit is not taken as checked.
        return bool(unit.inputs) and self.get_stamp(unit).exists()

    def add(self, unit: Unit) -> None:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            self.get_stamp(unit).touch()
        except OSError:
            pass  # The file is then checked again next time.


def select_affected(units: list[Unit], root: pathlib.Path, base: str) -> list[Unit]:
    """The units that differ from those of the commit `base`, or include a file that does."""
    found = subprocess.run(["git", "rev-parse", "--verify", "--quiet", "--end-of-options",
                            base + "^{commit}"], cwd=root, capture_output=True, text=True)
    if found.returncode:
        print(f"tidy: '{base}' is not a commit of this clone, so it rules out no file",
              file=sys.stderr)
        return units
    names = ask_git(root, "diff", "--name-only", "--no-renames", found.stdout.strip(), "--")
    names += ask_git(root, "ls-files", "--others", "--exclude-standard")
    if any(map(AFFECTS_ALL.search, names)):
        return units
    changed = {str(root / name) for name in names}
    return [unit for unit in units if not unit.inputs or changed.intersection(unit.inputs)]
