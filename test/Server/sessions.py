"""What an editor sees of `gpu-validate lsp`."""

import os
import pathlib
import shutil
import tempfile
import unittest
from typing import Any
from unittest import mock

from client import Editor

WGSL = """@group(0) @binding(0) var<storage, read_write> words: array<u32>;
var<workgroup> tile: array<u32, 64>;
@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) id: u32) {
%s}
"""
GLSL = """#version 450
layout(local_size_x = 64) in;
layout(binding = 0) coherent buffer Data { uint words[]; };
shared uint tile[64];
%s
void main() {
  uint id = gl_LocalInvocationIndex;
%s}
"""
MLIR = """!tile = memref<64xindex, #gpu.address_space<workgroup>>
gpu.module @kernels {
  gpu.func @turn(%%out: memref<64xindex>) workgroup(%%tile: !tile)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>,
                         known_grid_size = array<i32: 1, 1, 1>} {
    %%id = gpu.thread_id x
    %%last = arith.constant 63 : index
    %%other = arith.subi %%last, %%id : index
    memref.store %%id, %%tile[%%id] : !tile
%s    %%value = memref.load %%tile[%%other] : !tile
    memref.store %%value, %%out[%%id] : memref<64xindex>
    gpu.return
  }
}
"""
WRITE, READ = "  tile[id] = id;\n", "  words[id] = tile[63 - id];\n"
RACY, MENDED = WGSL % (WRITE + READ), WGSL % (WRITE + "  workgroupBarrier();\n" + READ)
PROJECT = "gpu-validation.yaml"


class Session(unittest.TestCase):
    def setUp(self) -> None:
        self.root = pathlib.Path(tempfile.mkdtemp(prefix="a folder é ")).resolve()
        self.addCleanup(shutil.rmtree, self.root)

    def save(self, name: str, text: str) -> None:
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text)

    def start(self, folder: str = "", **options: Any) -> Editor:
        editor = Editor(self.root / folder, **options)
        self.addCleanup(lambda: self.assertEqual(editor.stop(), 0))
        return editor


class Findings(Session):
    def test_follow_the_unsaved_text(self) -> None:
        self.save("a.wgsl", MENDED)
        editor = self.start()
        editor.edit("a.wgsl", RACY.replace("  words[id]", "  /* é😀 */ words[id]"))
        (race,) = editor.diagnostics("a.wgsl")
        self.assertEqual((race["code"], race["severity"]), ("data-race", 1))
        self.assertEqual(
            race["range"],
            {"start": {"line": 5, "character": 24}, "end": {"line": 5, "character": 37}},
        )
        write = race["relatedInformation"][0]
        self.assertEqual(
            (write["message"], write["location"]["range"]["start"]["line"]), ("the write", 4)
        )
        at = {"line": 5, "character": 12}
        editor.notify(
            "textDocument/didChange",
            textDocument=dict(editor.identify("a.wgsl"), version=99),
            contentChanges=[{"range": {"start": at, "end": at}, "text": "workgroupBarrier();"}],
        )
        self.assertEqual(editor.diagnostics("a.wgsl"), [])
        editor.edit("a.wgsl", RACY)
        self.assertEqual(editor.codes("a.wgsl"), ["data-race"])
        editor.close("a.wgsl")
        editor.request("textDocument/hover", textDocument=editor.identify("a.wgsl"), position=at)
        self.assertEqual(editor.diagnostics("a.wgsl"), [])

    def test_take_the_settings_of_the_project(self) -> None:
        project = """version: 1
devices: [android15, desktop]
inputs: [{files: [shaders/a.comp], defines: {LAST: [63, 127]}, spec: {0: [1, 2]}, groups: 1%s}]"""
        self.save(PROJECT, project % "")
        self.save(
            "shaders/a.comp",
            GLSL
            % (
                "layout(constant_id = 0) const uint SCALE = 0;",
                WRITE + "  words[id] = SCALE * tile[(LAST - id) % 64];\n",
            ),
        )
        editor = self.start()
        editor.edit("shaders/a.comp")
        self.assertEqual(editor.codes("shaders/a.comp"), ["data-race"])
        self.save(PROJECT, project % ", silence: [{rule: data-race, line: 9, reason: known}]")
        editor.notify("textDocument/didSave", textDocument=editor.identify(PROJECT))
        self.assertEqual(editor.codes("shaders/a.comp"), [])

    def test_spare_a_variant_that_has_a_fallback(self) -> None:
        self.save(PROJECT, "version: 1\ninputs: [{files: [fast.wgsl, slow.wgsl], one-of: sum}]")
        self.save("fast.wgsl", "@compute @workgroup_size(1024) fn main() {}")
        self.save("slow.wgsl", "@compute @workgroup_size(64) fn main() {}")
        editor = self.start()
        editor.edit("fast.wgsl")
        self.assertEqual(editor.codes("fast.wgsl"), [])
        self.assertIn("not chosen", editor.hover("fast.wgsl", "main"))

    def test_follow_an_unsaved_include(self) -> None:
        self.save(
            PROJECT,
            "version: 1\ninputs: [{files: [a.comp, b.comp], include: [headers], groups: 1}]",
        )
        self.save("headers/outer.glsl", '#include "put.glsl"\n')
        self.save("headers/put.glsl", "void put(uint id) {\n  words[id] = id;\n}\n")
        editor = self.start()
        for name in "a.comp", "b.comp":
            self.save(name, GLSL % ('#include "outer.glsl"', "  put(id);\n"))
        for name in "a.comp", "b.comp", "headers/put.glsl":
            editor.edit(name)
            self.assertEqual(editor.diagnostics(name), [])
        editor.edit("headers/put.glsl", "void put(uint id) {\n\n  words[0] = id;\n}\n")
        for name, line in ("headers/put.glsl", 2), ("a.comp", 7), ("b.comp", 7):
            (race,) = editor.diagnostics(name)
            self.assertEqual((race["code"], race["range"]["start"]["line"]), ("data-race", line))
        editor.close("headers/put.glsl")
        self.assertEqual(editor.diagnostics("a.comp") + editor.diagnostics("headers/put.glsl"), [])


class Hovers(Session):
    def test_show_proofs_and_conditions(self) -> None:
        editor = self.start()
        editor.edit("a.wgsl", MENDED)
        for part in (
            "a workgroup of 64 x 1 x 1",
            "256 bytes of workgroup memory",
            "workgroup_races: proved",
            "as long as 'words' holds at least 256 bytes",
        ):
            self.assertIn(part, editor.hover("a.wgsl", "main"))
        self.assertEqual(editor.hover("a.wgsl", "tile"), "")
        editor.edit("a.mlir", MLIR % "")
        self.assertIn("workgroup_races: violated", editor.hover("a.mlir", "turn"))
        self.assertIn("storage buffer at 0:0", editor.hover("a.mlir", "turn"))

    def test_show_layouts(self) -> None:
        editor = self.start()
        editor.edit(
            "a.wgsl",
            """struct Body { mass: f32, place: vec3f }
@group(0) @binding(1) var<storage, read_write> bodies: array<Body>;
@compute @workgroup_size(1) fn main() { bodies[0].mass = 1; }""",
        )
        editor.edit(
            "a.comp",
            """#version 450
struct Body { float mass; vec3 place; };
layout(binding = 1) buffer Scene { Body bodies[]; };
void main() { bodies[0].mass = 1; }""",
        )
        for name in "a.wgsl", "a.comp":
            self.assertIn("(set 0, binding 1)", editor.hover(name, "bodies"))
            for part in "stride of 32", "bytes 4 to 15: padding", "bytes 16 to 27: place":
                self.assertIn(part, editor.hover(name, "Body"))


class Actions(Session):
    def expect(self, name: str, template: str, *barriers: str) -> None:
        """Each `|` in `template` is where one of `barriers` must go."""
        editor = self.start()
        editor.edit(name, template.replace("|", ""))
        for barrier in barriers:
            template = template.replace("|", barrier, 1)
        self.assertEqual(editor.mend(name), template if barriers else None)

    def test_take_the_kind_of_the_memory(self) -> None:
        in_buffer = (
            "  words[id] = id;\n  |tile[id] = words[63 - id];\n  words[64 + id] = tile[id];\n"
        )
        self.expect("a.wgsl", WGSL % (WRITE + "|" + READ), "  workgroupBarrier();\n")
        self.expect("a.wgsl", WGSL % in_buffer, "storageBarrier();\n  ")
        self.expect("a.comp", GLSL % ("", WRITE + "|" + READ), "  barrier();\n")
        self.expect("a.comp", GLSL % ("", in_buffer), "memoryBarrierBuffer(); barrier();\n  ")
        self.expect("a.mlir", MLIR % "|", "    gpu.barrier\n")

    def test_keep_the_style_of_the_text(self) -> None:
        self.expect(
            "a.wgsl",
            (WGSL % (WRITE + "|" + READ)).replace("\n", "\r\n"),
            "  workgroupBarrier();\r\n",
        )
        self.expect(
            "a.wgsl",
            WGSL % ("  tile[id] = id; /* 😀; { */ |" + READ.lstrip()),
            "workgroupBarrier(); ",
        )

    def test_stand_outside_a_branch(self) -> None:
        body = WRITE + "|  if id > 7 {\n    words[id] = 0;\n  } else {\n  " + READ + "  }\n"
        self.expect("a.wgsl", WGSL % body, "  workgroupBarrier();\n")

    def test_come_in_pairs_for_a_loop(self) -> None:
        body = "  for (var i = 0u; i < 4; i++) {\n|    tile[id] = i;\n"
        body += "|    words[id] += tile[63 - id];\n  }\n"
        self.expect("a.wgsl", WGSL % body, *2 * ["    workgroupBarrier();\n"])

    def test_stand_before_an_early_return(self) -> None:
        body = WRITE + "|  if id >= arrayLength(&words) { return; }\n" + READ
        self.expect("a.wgsl", WGSL % body, "  workgroupBarrier();\n")

    def test_are_offered_once(self) -> None:
        editor = self.start()
        body = WRITE + "  for (uint k = 0; k < 4; k++)\n    tile[id] += tile[63 - id];\n"
        editor.edit("a.comp", GLSL % ("", body))
        races = [each for each in editor.diagnostics("a.comp") if each["code"] == "data-race"]
        actions = editor.request(
            "textDocument/codeAction",
            textDocument=editor.identify("a.comp"),
            range=races[0]["range"],
            context={"diagnostics": races},
        )
        self.assertEqual((len(races), len(actions)), (2, 1))

    def test_count_lines_as_the_editor_does(self) -> None:
        editor = self.start()
        for blank in "\f", "\v", "\u0085", "\u2028":
            editor.edit("a.wgsl", blank + RACY)
            lines = [each["range"]["start"]["line"] for each in editor.diagnostics("a.wgsl")]
            self.assertEqual(lines, [5])

    def test_are_withheld_where_no_barrier_helps(self) -> None:
        self.expect("a.wgsl", WGSL % "  words[0] = id;\n")
        self.expect("a.wgsl", WGSL % "  tile[id] = tile[63 - id] + id;\n  words[id] = tile[id];\n")
        self.expect("a.wgsl", WGSL % ("  if id > 59 { return; }\n" + WRITE + READ))


class Commands(Session):
    def setUp(self) -> None:
        super().setUp()
        self.save(
            PROJECT, 'version: 1\ninputs: [{files: [sub/a.txt], build: [sh, build.sh, "{input}"]}]'
        )
        self.save("build.sh", 'touch ran && cat "$1"')
        self.save("sub/a.txt", MENDED)

    def test_need_consent_for_their_folder(self) -> None:
        for editor, name in (self.start(), "sub/a.txt"), (
            self.start("sub", allowBuildCommands=True),
            "a.txt",
        ):
            editor.edit(name)
            self.assertIn("allowBuildCommands", editor.diagnostics(name)[0]["message"])
        self.assertFalse((self.root / "ran").exists())

    def test_get_the_unsaved_text(self) -> None:
        editor = self.start(allowBuildCommands=True)
        editor.edit("sub/a.txt", RACY)
        self.assertEqual(editor.codes("sub/a.txt"), ["data-race"])

    def test_are_stopped_by_a_newer_edit(self) -> None:
        os.mkfifo(self.root / "pipe")
        (self.root / "temporary").mkdir()
        self.save("build.sh", 'if grep -q slow "$1"; then exec sleep 600 > pipe; fi; cat "$1"')
        with mock.patch.dict(os.environ, TMPDIR=str(self.root / "temporary")):
            editor = Editor(self.root, allowBuildCommands=True)
        editor.edit("sub/a.txt", "// slow\n" + MENDED)
        editor.ask(
            "textDocument/hover",
            textDocument=editor.identify("sub/a.txt"),
            position={"line": 0, "character": 0},
        )
        hover = editor.count
        with open(self.root / "pipe") as pipe:
            editor.edit("sub/a.txt", RACY)
            # This ends when the command does.
            pipe.read()
        self.assertEqual(editor.answer(hover)["error"]["code"], -32801)
        self.assertEqual(editor.codes("sub/a.txt"), ["data-race"])
        self.assertEqual(editor.stop(), 0)
        self.assertEqual(list((self.root / "temporary").iterdir()), [])


class Survival(Session):
    def test_of_half_typed_text(self) -> None:
        editor = self.start()
        for name, text in ("a.wgsl", RACY), ("a.mlir", MLIR % ""):
            for length in range(0, len(text), 23):
                editor.edit(name, text[:length])
                self.assertLessEqual(set(editor.codes(name)), {None})
            editor.edit(name, text)
            self.assertEqual(editor.codes(name), ["data-race"])
        editor.edit("a.comp", GLSL % ("", "  tile[id] = ;\n"))
        (failure,) = editor.diagnostics("a.comp")
        self.assertEqual((failure["severity"], failure["range"]["start"]["line"]), (2, 7))
        self.assertIn("the shader is not checked", failure["message"])

    def test_of_bad_messages(self) -> None:
        editor = self.start()
        for body, code in (
            (b"{", -32700),
            (b"[" * 100000, -32700),
            (b"", -32700),
            (b"[1]", -32600),
            (b"{}", -32600),
            (b'{"jsonrpc": "2.0"}', -32600),
            (b'{"jsonrpc": "2.0", "id": 0, "method": 1}', -32600),
            (b'{"jsonrpc": "2.0", "id": 0, "method": "\xff"}', -32601),
            (b'{"jsonrpc": "2.0", "id": 0, "method": "textDocument/hover"}', -32602),
        ):
            editor.send(body)
            self.assertEqual(editor.receive()["error"]["code"], code, body[:60])
        editor.write(b"noise\r\n\r\nContent-Length: 99999999999\r\n\r\nContent-Length: x\r\n\r\n")
        editor.notify("textDocument/didOpen", textDocument={"uri": "untitled:1"})
        editor.notify(
            "textDocument/didChange",
            textDocument=dict(editor.identify("shut.wgsl"), version=1),
            contentChanges=[],
        )
        editor.edit("a.wgsl", RACY)
        self.assertIsNone(
            editor.request(
                "textDocument/hover",
                textDocument=editor.identify("a.wgsl"),
                position={"line": 2**31 - 1, "character": -1},
            )
        )
        self.assertEqual(editor.codes("a.wgsl"), ["data-race"])

    def test_of_a_broken_project_file(self) -> None:
        self.save(PROJECT, "version: 1\ndevise: [desktop]\n")
        editor = self.start()
        editor.edit("a.wgsl", RACY)
        self.assertIn("devise", editor.diagnostics("a.wgsl")[0]["message"])
        self.assertEqual(editor.diagnostics(PROJECT)[0]["range"]["start"]["line"], 1)
        self.save(PROJECT, "version: 1\ncache: kept\n")
        editor.notify(
            "workspace/didChangeWatchedFiles", changes=[dict(editor.identify(PROJECT), type=2)]
        )
        self.assertEqual((editor.codes("a.wgsl"), editor.codes(PROJECT)), (["data-race"], []))
        self.assertFalse((self.root / "kept").exists())


if __name__ == "__main__":
    unittest.main()
