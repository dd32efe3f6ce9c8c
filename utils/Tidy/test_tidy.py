#!/usr/bin/env python3
"""Plants faults in a small project, to show that no shortcut of tidy.py hides one.

Usage: test_tidy.py BUILD, where the plugin is kept.
"""
from __future__ import annotations

import json
import os
import pathlib
import shutil
import subprocess
import sys
import tempfile
import unittest

import tidy
from preambles import choose_preambles
from units import list_units

PLUGIN = tidy.build_plugin(pathlib.Path(sys.argv.pop(1)))
COMMON = '#include "llvm/ADT/bit.h"\n'
FILES = {
    ".gitignore": "/build/\n",
    "lib/Inner.h": "#pragma once\nint getInner();\n",
    "lib/Outer.h": '#pragma once\n#include "Inner.h"\n',
    "lib/A.cpp": '#include "Outer.h"\n' + COMMON,
    "lib/B.cpp": COMMON,
    "lib/C.cpp": COMMON + '#include "llvm/ADT/ADL.h"\n',
}
EVERY_FILE = {name for name in FILES if name.startswith("lib/")}
USERS_OF_INNER = {"lib/Inner.h", "lib/Outer.h", "lib/A.cpp"}


class TidyTest(unittest.TestCase):
    def setUp(self) -> None:
        self.root = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory(" x"))).resolve()
        for folder in ("lib", "build"):
            (self.root / folder).mkdir()
        for name, text in FILES.items():
            self.append(name, text)
        shutil.copy(tidy.HERE.parents[1] / ".clang-tidy", self.root)
        shutil.copy(PLUGIN, self.root / "build")
        self.configure("")
        for command in (["init"], ["add", "."], ["commit", "-m", "Start"]):
            subprocess.run(["git", "-c", "user.name=test", "-c", "user.email=test", *command],
                           cwd=self.root, check=True, capture_output=True)

    def append(self, name: str, text: str) -> None:
        with open(self.root / name, "a") as file:
            file.write(text)

    def configure(self, flags: str) -> None:
        (self.root / "build/compile_commands.json").write_text(json.dumps([
            {"file": str(path),
             "command": f"c++ -isystem {tidy.find_llvm_headers()} {flags} -c '{path}'"}
            for path in self.root.glob("lib/*.cpp")]))

    def run_tidy(self, *options: str, status: int = 0) -> str:
        done = subprocess.run([tidy.HERE / "tidy.py", self.root, self.root / "build", *options],
                              env=dict(os.environ, XDG_CACHE_HOME=str(self.root / "build")),
                              capture_output=True, text=True)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout

    def list_files(self, *options: str) -> set[str]:
        return set(self.run_tidy("--list", *options).splitlines()[1:])

    def test_only_an_unchanged_pass_is_left_out(self) -> None:
        self.assertEqual(self.list_files(), EVERY_FILE)
        self.run_tidy()
        self.assertEqual(self.list_files(), set())
        self.assertEqual(self.list_files("--all"), EVERY_FILE)
        self.append("lib/Inner.h", "int getMore();\n")
        self.assertEqual(self.list_files(), USERS_OF_INNER)
        self.configure("-DOTHER")
        self.assertEqual(self.list_files(), EVERY_FILE)
        self.configure("")
        self.append(".clang-tidy", "# changed\n")
        self.assertEqual(self.list_files(), EVERY_FILE)

    def test_since(self) -> None:
        self.assertEqual(self.list_files("--since=HEAD"), set())
        self.assertEqual(self.list_files("--since=unknown"), EVERY_FILE)
        (self.root / "lib/Inner.h").unlink()
        self.assertEqual(self.list_files("--since=HEAD"), {"lib/Outer.h", "lib/A.cpp"})
        self.append("lib/Inner.h", "int getOther();\n")
        self.assertEqual(self.list_files("--since=HEAD"), USERS_OF_INNER)
        self.append("CMakeLists.txt", "")
        self.assertEqual(self.list_files("--since=HEAD"), EVERY_FILE)

    def test_faults_are_found_under_a_preamble(self) -> None:
        self.append("lib/Inner.h", "int Bad_Name();\n")
        self.append("lib/C.cpp", "template <class T> int *getNull(T) { return 0; }\n")
        self.append("lib/B.cpp", "void use(int (&items)[2]) { llvm::adl_begin(items); }\n")
        self.append("lib/Late.h", "llvm::endianness getOrder();\n")
        preambles = choose_preambles(list_units(self.root, self.root / "build", {}),
                                     tidy.find_llvm_headers())
        self.assertEqual([len(preamble.users) for preamble in preambles], [3])

        output = self.run_tidy(status=1)
        self.assertRegex(output, r"Inner.h:3:.*readability-identifier-naming")
        self.assertRegex(output, r"C.cpp:3:.*modernize-use-nullptr")
        self.assertRegex(output, r"B.cpp:2:.*'adl_begin'")
        self.assertRegex(output, r"Late.h:1:.*'llvm'")
        self.assertEqual(self.list_files(), {"lib/A.cpp", "lib/B.cpp", "lib/C.cpp", "lib/Late.h"})


if __name__ == "__main__":
    unittest.main()
