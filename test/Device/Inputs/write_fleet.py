"""Writes a folder of made-up reports, in the form that gpuinfo.org keeps them."""
import json
import pathlib
import sys

ARM, QUALCOMM, NVIDIA = 0x13b5, 0x5143, 0x10de
# The number, name, system, vendor, minor version, most invocations, and shaderInt64.
REPORTS = [
    # Only the last of these two counts, though its name sorts first.
    (9, "Phone A", "android", ARM, 1, 128, 0),
    (10, "Phone A", "android", ARM, 1, 256, 1),
    (11, "Phone B", "android", ARM, 3, 512, 1),
    (12, "Phone C", "android", ARM, 1, 256, 1),
    (13, "Phone D", "android", QUALCOMM, 1, 512, 0),
    # One card under two names and two distributions, and on another system.
    (14, "Card 1", "ubuntu", NVIDIA, 2, 512, 1),
    (15, "NVIDIA Card(TM) 1", "arch", NVIDIA, 3, 1024, 1),
    (16, "Card 1", "windows", NVIDIA, 3, 1024, 1),
    (17, "Card 2", "fedora", NVIDIA, 3, 1024, 1)]

folder = pathlib.Path(sys.argv[1])
(folder / "more").mkdir(parents=True)
for number, name, system, vendor, minor, invocations, has_int64 in REPORTS:
    text = json.dumps({
        "environment": {"name": system, "comment": 'a "}" in a string \\'},
        "features": {"shaderInt64": has_int64},
        "formats": [[1, {"bufferFeatures": 0}]],
        "properties": {"deviceName": name, "vendorID": vendor, "apiVersion": 1 << 22 | minor << 12,
                       "limits": {"maxComputeWorkGroupInvocations": invocations,
                                  "maxComputeWorkGroupSize": [invocations, invocations, 64]}}},
        indent=1)
    # Some are saved as Windows tools do.
    (folder / ("more" if number > 15 else "") / f"{number}.json").write_bytes(
        text.replace("\n", "\r\n").encode(("utf-8", "utf-8-sig", "utf-16")[number % 3]))
(folder / "cut.json").write_text(text[:-20])
(folder / "more" / "notes.json").write_text("{}")
(folder / "README.md").write_text("This is no device file, and nothing is said of it.")
