# mypy: ignore-errors
import doctest
import re
import shutil
from pathlib import Path

import servers
import sprof
from support import DATA, ROOT


def run_examples(page, **variables):
    shutil.copy(DATA / "recorded/lua-5.3.prof", "old.prof")
    sprof.open(DATA / "recorded/lua-5.4.prof").write("app.prof")
    # A blank line in place of each fence ends the expected output.
    text = re.sub(r"(?m)^```.*$", "", (ROOT / "docs" / page).read_text())
    examples = doctest.DocTestParser().get_doctest(text, variables, page, page, 0)
    failed, attempted = doctest.DocTestRunner(verbose=False).run(examples)
    assert failed == 0 and attempted > 0


def test_the_examples_of_the_package():
    sprof.open(DATA / "recorded/lua-5.3.prof").keep_hottest(0.9).write("old-benchmark.prof")
    run_examples("python.md")


def test_the_example_of_the_fleet(tmp_path_factory):
    Path("new").mkdir()
    for host in "ab":
        shutil.copy(DATA / "recorded/lua-5.4.prof", f"new/{host}.prof")
    with servers.dask_cluster(tmp_path_factory.mktemp("dask")) as client:
        run_examples("fleet.md", client=client)
