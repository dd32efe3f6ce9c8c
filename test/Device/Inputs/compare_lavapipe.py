"""Compares the built-in profile `lavapipe` with a live `vulkaninfo --json`, field by field."""
from __future__ import annotations

import json
import pathlib
import subprocess
import sys
from typing import Any

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[2] / "Runner"))
from runner import Driver, excuse, list_missing_features  # noqa: E402

# The profile's figures belong to this release. Later ones only add to them.
PROFILE_RELEASE = "Mesa 22.3.6"
# What may differ whatever the release.
IGNORED = ("name", "unstated", "apiVersion", "spirvVersion")


def describe(device: str) -> dict[str, Any]:
    text = subprocess.check_output(["gpu-validate", "devices", device, "--format=json"])
    fields: dict[str, Any] = json.loads(text)["devices"][0]
    return {name: value for name, value in fields.items() if name not in IGNORED}


def covers(live: Any, built_in: Any) -> bool:
    """Whether the live value promises at least as much."""
    if not isinstance(live, list):
        return bool(live >= built_in)
    if all(isinstance(item, str) for item in built_in):
        return set(live) >= set(built_in)
    return all(a >= b for a, b in zip(live, built_in))


def main(path: str) -> int:
    exact = PROFILE_RELEASE in Driver().describe(pathlib.Path(path))
    live, built_in = describe(path), describe("lavapipe")
    for name in list_missing_features(Driver()):
        excuse(f"the profile's {name}", "vulkaninfo says that lavapipe lacks it on this processor")
        del built_in[name]
    wrong = [name for name, value in built_in.items()
             if (live[name] != value if exact else not covers(live[name], value))]
    for name in wrong:
        print(f"{name}: the profile has {built_in[name]}, but lavapipe has {live[name]}")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
