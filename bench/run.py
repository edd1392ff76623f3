"""Measures sprof against the LLVM release in the file llvm-version.

  ./dev bench                    every row
  ./dev bench --write-docs       and refresh docs/performance.md and its chart
  ./dev bench 'module.*zlib'     the rows whose "table: job" matches
  ./dev bench --reuse-peer text  while tuning: do not run LLVM's side again
"""

import argparse
import importlib
import os
import pkgutil
import re
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import rows
from driver.chart import chart
from driver.inputs import Inputs
from driver.llvm import llvm_tool
from driver.measure import Runner
from driver.model import Table
from driver.report import Results, markdown, progress_line

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs" / "performance.md"
MARKER = "<!-- ./dev bench --write-docs writes the rest of this page. -->\n"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pattern", nargs="?", default="", help="a regular expression")
    parser.add_argument("--list", action="store_true", help="name the rows and run nothing")
    parser.add_argument("--reuse-peer", action="store_true", help="use LLVM's saved results")
    parser.add_argument("--write-docs", action="store_true", help="needs a run of every row")
    parser.add_argument("--build", type=Path, default=ROOT / "build" / "release")
    parser.add_argument("--data", type=Path, help="where inputs are kept ($SPROF_BENCH_DATA)",
                        default=os.environ.get("SPROF_BENCH_DATA", ROOT / "build" / "bench-data"))
    parser.add_argument("--corpus", type=Path, default=os.environ.get("SPROF_CORPUS") or None,
                        help="the real profiles ($SPROF_CORPUS)")
    arguments = parser.parse_args()
    if arguments.write_docs and (arguments.pattern or arguments.reuse_peer or arguments.list):
        parser.error("the page shows one whole run, so --write-docs takes no filter")
    return arguments


def all_tables(inputs: Inputs) -> list[Table]:
    modules = [importlib.import_module(f"rows.{module.name}")
               for module in pkgutil.iter_modules(rows.__path__)]
    # Tables of one title are joined, and stand where the last of them does.
    by_title: dict[str, Table] = {}
    for module in sorted(modules, key=lambda module: int(module.ORDER)):
        for table in module.tables(inputs):
            earlier = by_title.pop(table.title).rows if table.title in by_title else []
            by_title[table.title] = replace(table, rows=[*earlier, *table.rows])
    return list(by_title.values())


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    llvm = subprocess.check_output([llvm_tool("llvm-config"), "--version"], text=True).strip()
    return (f"Measured on {len(os.sched_getaffinity(0))} cores of "
            f"{model[1] if model else os.uname().machine} with {memory:.0f} GiB of memory, "
            f"against LLVM {llvm}.")


def write_docs(results: Results) -> None:
    introduction = PAGE.read_text().partition(MARKER)[0]
    PAGE.write_text(f"{introduction}{MARKER}\n{machine()}\n\n{markdown(results)}")
    PAGE.with_suffix(".svg").write_text(chart(results))


def main() -> int:
    arguments = parse_arguments()
    inputs = Inputs(arguments.build.resolve(), arguments.data.resolve(), arguments.corpus)
    if not inputs.corpus:
        print("SKIPPED: the rows on real profiles, since SPROF_CORPUS is not set")
    results: Results = []
    failed = False
    with tempfile.TemporaryDirectory() as scratch:
        runner = Runner(inputs, Path(scratch), arguments.reuse_peer)
        for table in all_tables(inputs):
            chosen = [row for row in table.rows
                      if re.search(arguments.pattern, f"{table.title}: {row.job}", re.IGNORECASE)]
            if chosen:
                print(table.title, flush=True)
            outcomes = []
            for row in chosen:
                if arguments.list:
                    print(f"  {row.job}")
                    continue
                try:
                    outcomes.append(runner.run(row))
                    print(progress_line(table, outcomes[-1]), flush=True)
                except (RuntimeError, OSError, subprocess.CalledProcessError) as error:
                    print(f"  {row.job}: FAILED: {error}", flush=True)
                    failed = True
            if outcomes:
                results.append((table, outcomes))
    if arguments.write_docs:
        write_docs(results)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
