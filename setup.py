"""Has CMake build the extension module of the Python package. pyproject.toml says the rest.

CMAKE_ARGS adds options for CMake. SPROF_BUILD_DIR names a build of this tree that was configured
with SPROF_BUILD_PYTHON for this Python, so that what it has compiled is used again.
"""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pybind11
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).resolve().parent


class BuildWithCMake(build_ext):
    def configure(self) -> Path:
        # pip builds a folder in place, where an earlier run may have cached other settings.
        build = Path(self.build_temp)
        (build / "CMakeCache.txt").unlink(missing_ok=True)
        subprocess.run(["cmake", "-S", ROOT, "-B", build, "-DCMAKE_BUILD_TYPE=Release",
                        "-DSPROF_BUILD_PYTHON=ON", "-DSPROF_BUILD_TOOLS=OFF",
                        f"-DPython_EXECUTABLE={sys.executable}",
                        f"-Dpybind11_ROOT={Path(pybind11.__file__).parent}",
                        *shlex.split(os.environ.get("CMAKE_ARGS", ""))], check=True)
        return build

    def build_extension(self, extension: Extension) -> None:
        build = Path(os.environ.get("SPROF_BUILD_DIR") or self.configure())
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", str(len(os.sched_getaffinity(0))))
        subprocess.run(["cmake", "--build", build, "--target", "sprof_python", "--parallel", jobs],
                       check=True)
        module = Path(self.get_ext_fullpath(extension.name))  # type: ignore[no-untyped-call]
        module.parent.mkdir(parents=True, exist_ok=True)
        self.copy_file(str(build / "python" / "sprof" / module.name), str(module))


setup(version=re.findall(r"project\(sprof VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0],
      ext_modules=[Extension("sprof._core", sources=[])], cmdclass={"build_ext": BuildWithCMake})
