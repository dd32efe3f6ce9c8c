"""Runs the `$` lines of the `console` blocks in the given pages, and compares their output.

A line of `...` stands for any lines.
"""
import pathlib
import re
import subprocess
import sys

count, faults = 0, []
for page in sys.argv[1:]:
    for block in re.findall(r"^```console\n(.*?)^```", pathlib.Path(page).read_text(), re.M | re.S):
        for entry in re.split(r"^\$ ", block, flags=re.M)[1:]:
            command, *shown = re.split(r"(?<!\\)\n", entry.rstrip("\n"))
            printed = subprocess.run(command.replace("utils/run", "gpu-validate"), shell=True,
                                     text=True, stdout=subprocess.PIPE,
                                     stderr=subprocess.STDOUT).stdout
            pattern = "".join(r"(?:.*\n)*?" if line == "..." else re.escape(line) + "\n"
                              for line in shown)
            if not re.fullmatch(pattern, printed):
                faults.append(f"{page}: {command} prints:\n{printed}")
            count += 1
if faults:
    sys.exit("\n".join(faults))
print(count, "commands")
