"""Fails if the reference page lists an op that none of the MLIR files holds."""
import pathlib
import re
import subprocess
import sys

page, *sources = sys.argv[1:]
listed = {f"{dialect}.{name}"
          for dialect, names in re.findall(r"^\| (\w+) \| (`.*?) \|",
                                           pathlib.Path(page).read_text(), re.MULTILINE)
          for name in re.findall(r"`(.*?)`", names)}
assert "arith.addf" in listed
for source in sources:
    generic = subprocess.run(["gpu-validation-opt", "--mlir-print-op-generic", source],
                             check=True, capture_output=True, text=True).stdout
    listed -= set(re.findall(r'"([\w.]+)"\(', generic))
sys.exit(f"not tested: {sorted(listed)}" if listed else 0)
