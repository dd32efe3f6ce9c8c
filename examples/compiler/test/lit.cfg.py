"""Configures the example's lit suite from the parameters that CTest passes."""

import os
from typing import Any

import lit.formats

config: Any = globals()["config"]
params: dict[str, str] = globals()["lit_config"].params

config.name = "tune"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir"]
config.test_exec_root = params["build"]
config.environment["PATH"] = os.pathsep.join([params["build"], params["llvm"], os.environ["PATH"]])
config.substitutions += [("%{plugin}", params["plugin"]), ("%{build}", params["build"])]
