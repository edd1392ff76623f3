# mypy: ignore-errors
"""What the tests share."""

import random
import subprocess
from pathlib import Path

import pytest
import sprof

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests" / "data"
# The package is imported from BUILD/python.
BUILD = Path(sprof.__file__).resolve().parents[2]
CLANG = f"clang-{(ROOT / 'llvm-version').read_text().strip()}"

SMALL = b"""\
main:700:1
 1: 100
 2.3: 200 parse:150 print:50
 4: inner:400
  1: 300 parse:10
  2: leaf:100
   7: 100
parse:90:160
 1: 90
"""

# One of each kind: lines, probes, contexts, MD5 names, versions and descriptions.
KINDS = [DATA / name for name in [
    "recorded/lua-5.3.prof", "recorded/lua-5.3-probes.prof", "generated/context-sensitive.prof",
    "generated/context-sensitive-md5.prof", "generated/pre-inlined.prof",
    "releases/0.1/lines.md5.prof", "releases/0.1/lines.zstd.prof",
    "releases/0.2/versions.indexed.prof", "described/0.2/line.prof", "described/0.2/probe.prof"]]
each_kind = pytest.mark.parametrize("path", KINDS, ids=lambda path: path.name)


def tool(name, *arguments):
    """The standard output of one of the project's commands."""
    program = BUILD / "bin" / name
    if not program.exists():
        pytest.skip(f"{name} is not built")
    return subprocess.run([program, *map(str, arguments)], check=True,
                          stdout=subprocess.PIPE).stdout


def merged_by_tool(*arguments):
    return tool("sprof-merge", *arguments, "-o", "-")


def text(profile):
    return profile.to_bytes(format="text")


def random_recording(seed):
    """The bytes of a small probe-based profile, of one of three builds, with a symbol list."""
    draw = random.Random(seed)
    builder = sprof.Builder(probe_based=True)
    for number in draw.sample(range(300), 5):
        count = draw.randrange(1, 50)
        function = builder.add_function(f"f{number}", total=3 * count, head=count,
                                        checksum=1 + seed % 3)
        function.add_line(draw.randrange(1, 5), count)
        function.add_call(5, f"f{draw.randrange(300)}", count)
        function.add_inlinee(6, f"f{number % 7}", total=count,
                             checksum=1 + seed % 2).add_line(1, count)
    profile = builder.finish().with_symbols([f"cold{draw.randrange(1000)}"])
    return profile.to_bytes(compression=draw.choice(["none", "zlib"]))


def record_program():
    """Builds ./app, and returns text like that of `perf script`, with a sample of each function."""
    Path("app.c").write_text("""volatile long sink;
        __attribute__((noinline)) void work(long n) {
          for (int i = 0; i < 30; i++)
            sink += n;
        }
        int main(int argc, char **argv) {
          work(argc);
        }""")
    subprocess.run([CLANG, "-O2", "-gline-tables-only", "-fdebug-info-for-profiling", "-no-pie",
                    "app.c", "-o", "app"], check=True)
    symbols = [line.split() for line in subprocess.check_output(["nm", "app"]).splitlines()]
    return b"".join(line[0].lstrip(b"0") + b"\n" for line in symbols
                    if line[-1] in (b"work", b"main"))
