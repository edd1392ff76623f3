# mypy: ignore-errors
"""The stubs and the module agree, and everything public has a docstring."""

import ast
import inspect
import re
import subprocess
import sys
from pathlib import Path

import sprof
from support import ROOT


def test_stubtest_agrees():
    Path("mypy.ini").write_text("[mypy]\nignore_missing_imports = True\n")
    # pybind11 gives each class a constructor, if only one that raises TypeError.
    Path("allowed").write_text(r"sprof\._core\.\w+\.__init__")
    subprocess.run([sys.executable, "-m", "mypy.stubtest", "sprof._core", "--allowlist", "allowed",
                    "--mypy-config-file", "mypy.ini"], check=True)


def declared_functions(body, owner):
    for node in body:
        if isinstance(node, ast.ClassDef) and node.name != "_Bound":
            yield from declared_functions(node.body, getattr(owner, node.name))
        elif isinstance(node, ast.FunctionDef) and not node.decorator_list:
            if node.name == "__init__" or not node.name.startswith("__"):
                yield node, getattr(owner, node.name)


def test_parameters_and_defaults_agree():
    """stubtest cannot see these, which pybind11 gives only as the first line of a docstring."""
    stubs = ast.parse((ROOT / "python/sprof/_core.pyi").read_text())
    functions = list(declared_functions(stubs.body, sprof._core))
    assert len(functions) > 50
    for declared, bound in functions:
        for argument in declared.args.args + declared.args.kwonlyargs:
            argument.annotation = None
        parameters = re.match(r"\w+\((.*)\) -> ", bound.__doc__)[1]
        while "[" in parameters:
            parameters = re.sub(r"\[[^][]*\]", "", parameters)
        untyped = re.sub(r": [^,=]+(= )?", lambda found: "=" if found[1] else "", parameters)
        assert untyped == ast.unparse(declared.args), declared.name


def test_everything_public_has_a_docstring():
    exported = [getattr(sprof, name) for name in {*sprof.__all__} - {"Name", "__version__"}]
    members = [member for owner in exported
               if inspect.isclass(owner) and not issubclass(owner, tuple)
               for name, member in vars(owner).items()
               if not name.startswith("_") and (callable(member) or isinstance(member, property))]
    for item in exported + members:
        assert re.sub(r"^\w+\(.*", "", item.__doc__ or "").strip(), item
