"""Builds every kernel under pyx/ against the stable ABI. IAGACORE_CHECKED=1 adds sanitizers."""

import os
import platform
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

checked = os.environ.get("IAGACORE_CHECKED") == "1"
build = "build/checked" if checked else "build/release"  # changed flags alone trigger no rebuild
sanitize = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"] if checked else []

# A fused multiply-add rounds differently, and a run must not depend on the CPU.
flags = [] if sys.platform == "win32" else ["-O3", "-g0", "-ffp-contract=off", "-Wno-unused"]
if sys.platform == "linux" and platform.machine() == "x86_64":
    flags += ["-mpopcnt"]
if checked:
    flags += ["-O1", "-g", "-fno-wrapv", "-fno-omit-frame-pointer", *sanitize]

extensions = [
    Extension(
        ".".join(path.with_suffix("").parts[1:]),
        [path.as_posix()],
        include_dirs=["pyx"],
        depends=["pyx/intrinsics.h"],
        py_limited_api=True,
        define_macros=[("Py_LIMITED_API", "0x030B0000")],
        extra_compile_args=flags,
        extra_link_args=sanitize,
    )
    for path in sorted(Path("pyx").rglob("*.pyx"))
]
directives = {
    "language_level": 3,
    "infer_types": True,
    "boundscheck": checked,
    "initializedcheck": checked,
    "wraparound": False,
    "cdivision": True,
    "auto_pickle": False,
}
setup(
    ext_modules=cythonize(
        extensions, include_path=["pyx"], build_dir=build, compiler_directives=directives
    ),
    options={
        "build": {"build_base": build},
        "build_ext": {"parallel": os.cpu_count()},
        "bdist_wheel": {"py_limited_api": "cp311"},
    },
)
