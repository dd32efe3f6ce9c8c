"""through_ctypes.py LIBRARY EXAMPLES: tests the C interface from Python."""

import concurrent.futures
import ctypes
import json
import pathlib
import subprocess
import sys
import tempfile
import unittest
from typing import Any

LIBRARY, EXAMPLES = ctypes.CDLL(sys.argv[1]), pathlib.Path(sys.argv[2])
PASS, FAIL, INVALID, UNDECIDED = range(4)

TABLE = b"""
struct Params { entries: u32 }
@group(0) @binding(0) var<uniform> params: Params;
var<workgroup> table: array<u32, 256>;
@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) id: u32) {
  for (var i = id; i < params.entries; i += 64) { table[i] = i; }
}"""


class StringRef(ctypes.Structure):
    _fields_ = [("data", ctypes.POINTER(ctypes.c_char)), ("length", ctypes.c_size_t)]


Callback = ctypes.CFUNCTYPE(None, StringRef, ctypes.c_void_p)


def refer(data: bytes) -> StringRef:
    """Nothing follows the bytes, not even a zero."""
    return StringRef((ctypes.c_char * len(data)).from_buffer_copy(data), len(data))


def check(contents: bytes, options: str = "", name: str = "in") -> tuple[int, Any]:
    reports: list[bytes] = []
    status = LIBRARY.mlirGPUValidationCheckBuffer(
        refer(contents), refer(name.encode()), refer(options.encode()),
        Callback(lambda text, _: reports.append(text.data[:text.length])), None)
    (report,) = reports
    return status, json.loads(report)


class Buffers(unittest.TestCase):
    def test_each_language_gets_the_drivers_results(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(["gpu-validate", "compile", EXAMPLES / "blur.mlir", "-o", folder,
                            "--device=desktop"], check=True, capture_output=True)
            for path in (EXAMPLES / "blur.mlir", EXAMPLES / "smooth.wgsl",
                         *pathlib.Path(folder).glob("*.spv")):
                done = subprocess.run(["gpu-validate", "check", path, "--format=json",
                                       "--device=android15"], capture_output=True)
                expected = json.loads(done.stdout)["results"]
                # Only the driver keeps baselines, which are what fingerprints are for.
                for result in expected:
                    result.pop("fingerprint", None)
                    for finding in result["findings"]:
                        del finding["fingerprint"]
                status, report = check(path.read_bytes(), "device=android15", str(path))
                self.assertEqual((status, report["results"]), (done.returncode, expected))

    def test_options(self) -> None:
        for options, status, proof in (("", PASS, "conditional"),
                                       ("assume=entries=0..256", PASS, "proved"),
                                       (" assume=entries=257  prove=true ", FAIL, "violated")):
            found, report = check(TABLE, options)
            self.assertEqual((found, report["results"][0]["proofs"]["local_bounds"]),
                             (status, proof))
        for limit, status in ((1024, PASS), (1023, FAIL)):
            options = f"device=desktop set=maxComputeSharedMemorySize={limit}"
            self.assertEqual(check(TABLE, options)[0], status)

    def test_an_unknown_size_is_undecided(self) -> None:
        self.assertEqual(check(b"gpu.module @m { gpu.func @k() kernel { gpu.return } }")[0],
                         UNDECIDED)

    def test_text_as_it_is_saved(self) -> None:
        text = b"\xef\xbb\xbf" + (EXAMPLES / "blur.mlir").read_bytes().replace(b"\n", b"\r\n")
        status, report = check(text, "device=desktop", 'a "b"\\\N{SNOWMAN}')
        self.assertEqual((status, report["results"][0]["file"]), (PASS, 'a "b"\\\N{SNOWMAN}'))

    def test_bad_input(self) -> None:
        for contents, options, message in (
                (b"", "", "empty"),
                (b"gpu.module @m {", "", "in:1:"),
                (b"module {" * 5000, "", "deep"),
                (b"@compute fn", "", "in:1:"),
                (b"\x03\x02\x23\x07", "", "in"),
                (b"#version 450\nvoid main() {}", "", "this is GLSL"),
                (b"ML\xefR", "", "this is MLIR bytecode"),
                (TABLE, "devise=desktop", "devise"),
                (TABLE, "device={desktop", "malformed|desktop"),
                (TABLE, "set=maxComputeSharedMemorySize=1", "needs a 'device'"),
                (TABLE, "assume=rows=1", "rows")):
            status, report = check(contents, options)
            self.assertEqual((status, report["results"]), (INVALID, []))
            self.assertRegex(report["errors"][0]["message"], message)

    def test_several_threads(self) -> None:
        text = (EXAMPLES / "transpose.mlir").read_bytes()
        with concurrent.futures.ThreadPoolExecutor(4) as pool:
            found = list(pool.map(lambda _: check(text, "device=desktop"), range(8)))
        self.assertEqual(found, [check(text, "device=desktop")] * 8)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
