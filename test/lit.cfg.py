"""Configures the lit suite. The generated lit.site.cfg.py supplies the paths."""

import atexit
import glob
import os
import shutil
import tempfile
from typing import Any

import lit.formats

config: Any = globals()["config"]
lit_config: Any = globals()["lit_config"]

config.name = "gpu-validation"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".mlir", ".test", ".wgsl", ".spvasm", ".comp"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.join(config.root_dir, "test")
config.test_exec_root = os.path.join(config.build_dir, "test")

config.environment["PATH"] = os.pathsep.join([
    os.path.join(config.build_dir, "bin"),
    os.path.join(config.test_source_root, "Tools"),
    config.llvm_tools_dir,
    os.environ["PATH"],
])
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"
config.substitutions += [
    ("%python", config.python),
    ("%{root}", config.root_dir),
    ("%{build}", config.build_dir),
    ("%{compiler}", config.compiler),
    ("%{c-compiler}", config.c_compiler),
    ("%{plugin}", os.path.join(config.build_dir, "lib", "GPUValidationPlugin.so")),
]

config.available_features.update(filter(shutil.which, ["glslc", "make", "ninja"]))

has_runner = os.path.exists(os.path.join(config.build_dir, "bin", "vulkan-runner"))
if has_runner and glob.glob("/usr/share/vulkan/icd.d/lvp_icd*.json"):
    config.available_features.add("lavapipe")
else:
    lit_config.note("no lavapipe: skipping the tests that run kernels")

judges = os.environ.get("GPU_VALIDATION_JUDGES")
if judges:
    config.environment["GPU_VALIDATION_JUDGES"] = judges
    config.available_features.add("judges")
else:
    lit_config.note("GPU_VALIDATION_JUDGES is unset: skipping the newer spirv-val and lavapipe")

# This makes lavapipe act as on an older processor.
if "GALLIUM_OVERRIDE_CPU_CAPS" in os.environ:
    config.environment["GALLIUM_OVERRIDE_CPU_CAPS"] = os.environ["GALLIUM_OVERRIDE_CPU_CAPS"]


def print_excuses(path: str) -> None:
    """lit hides what a passing test prints, so what the driver could not judge is named here."""
    with open(path) as file:
        print(*sorted(set(file)), sep="", end="")
    os.remove(path)


descriptor, excuses = tempfile.mkstemp(prefix="excuses-")
os.close(descriptor)
config.environment["GPU_VALIDATION_EXCUSES"] = excuses
atexit.register(print_excuses, excuses)
