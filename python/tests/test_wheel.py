# mypy: ignore-errors
"""pip builds and installs the package, with no network."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import sprof
from support import BUILD, DATA, ROOT

OFFLINE = ["--no-index", "--no-build-isolation", "--disable-pip-version-check", "--no-cache-dir"]


def run(*command, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return subprocess.run(command, check=True, env=environment | variables, text=True,
                          stdout=subprocess.PIPE).stdout


@pytest.fixture
def repository(tmp_path):
    """What a commit of this tree would hold."""
    git = ["git", "--git-dir", tmp_path / "repository/.git", "--work-tree", ROOT]
    run("git", "init", "-q", tmp_path / "repository")
    run(*git, "add", "--all", "--", ":/")
    run(*git, "-c", "user.name=test", "-c", "user.email=test", "commit", "-qm", "sprof")
    return tmp_path / "repository"


@pytest.fixture
def pip():
    run(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", "venv")
    return ["venv/bin/python", "-m", "pip"]


def check_installed():
    script = "import sprof, sys; print(sprof.__file__, len(sprof.open(sys.argv[1]).lines()))"
    file, columns = run("venv/bin/python", "-c", script, DATA / "recorded/lua-5.4.prof").split()
    assert Path(file).is_relative_to(Path("venv").resolve()) and columns == "5"
    assert run("venv/bin/sprof-fleet", "--version") == f"sprof-fleet {sprof.__version__}\n"


def test_a_wheel_is_built_from_the_tree(repository, pip):
    run("git", "-C", repository, "checkout", "-q", ".")
    run(*pip, "wheel", *OFFLINE, "--no-deps", repository, SPROF_BUILD_DIR=str(BUILD))
    shutil.rmtree(repository)
    (wheel,) = Path().glob(f"sprof-{sprof.__version__}-*.whl")
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if name.startswith("sprof/")}
    assert packed == {str(path.relative_to(BUILD / "python"))
                      for path in (BUILD / "python/sprof").rglob("*.*") if path.suffix != ".pyc"}
    run(*pip, "install", *OFFLINE, wheel)
    check_installed()


def test_pip_installs_from_a_git_url(repository, pip):
    # CMake configures and links the clone, but compiling all of it again would take minutes. Only
    # code.cpp depends on the optional libraries, which are left out here.
    launcher = Path("reuse-object").resolve()
    launcher.write_text(f"""#!/bin/bash
        [[ $* =~ \\ -o\\ ([^ ]+) ]] && object=${{BASH_REMATCH[1]}}
        [[ $object == */code.cpp.o || ! -e "{BUILD}/$object" ]] && exec "$@"
        cp "{BUILD}/$object" "$object"
        """)
    launcher.chmod(0o755)
    run(*pip, "install", *OFFLINE, f"git+file://{repository}",
        CMAKE_ARGS=f"-GNinja -DCMAKE_CXX_COMPILER_LAUNCHER='{launcher}' "
                   "-DSPROF_BUILD_IR=OFF -DSPROF_BUILD_GEN=OFF")
    check_installed()
    refused = subprocess.run(["venv/bin/python", "-Ic", "import sprof; sprof.generate('a', 'b')"],
                             capture_output=True, text=True)
    assert "built without sprof::gen" in refused.stderr
