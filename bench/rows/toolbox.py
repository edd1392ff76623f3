"""Merging a fleet's recordings, and each view, transform and comparison."""

import re
import subprocess
from pathlib import Path

from driver.inputs import PROFDATA, Inputs, same_text
from driver.llvm import llvm_tool
from driver.model import OUTPUT, Command, Growth, Input, Processes, Table, against_itself

ORDER = 30

SHOW = [llvm_tool("llvm-profdata"), "show", "--sample"]


def similarity(output: Path) -> str:
    found = re.search(r"imilarity:? ([0-9.]+%)", output.read_text())
    if not found:
        raise RuntimeError("a command printed no similarity")
    return found[1]


def first_function(inputs: Inputs) -> Input:
    """An argument that names a function of the medium profile."""
    return Input(inputs.data / "first-of-medium.args",
                 ["sh", "-c", 'head -n 1 "$0" | cut -d: -f1 > "$1"', inputs.medium_text(), OUTPUT],
                 prefix="@")


def inputs_of_one_function(inputs: Inputs, count: int) -> Input:
    """A list of text profiles, each of which adds five new inlinees to the same function."""
    folder = inputs.data / f"one-function-{count}"
    program = r"""BEGIN {
        for (i = 0; i < count; i++) {
            file = folder "/" i
            print "big:50:1" > file
            for (site = 0; site < 5; site++)
                print " " site ": in" i "_" site ":10\n  1: 10" > file
            close(file)
            print file
        }
    }"""
    return Input(folder.with_suffix(".list"),
                 ["sh", "-c", 'mkdir -p "$0" && awk -v folder="$0" -v count="$1" "$2" > "$3"',
                  folder, str(count), program, OUTPUT])


def fleet(inputs: Inputs) -> list[Table]:
    def recordings(count: int) -> Command:
        return [inputs.generated(functions=200, recording=i + 1) for i in range(count)]

    def ours(count: int) -> Command:
        return [inputs.program("sprof-merge"), *recordings(count), "-o", OUTPUT]

    small: Command = ["-f", inputs_of_one_function(inputs, 10_000)]
    return [
        Table("A fleet",
              "Recordings of a program of 200 functions, 125 KB each, and text files that each add "
              "five new inlinees to the same function.",
              [Processes("merge 1,000 recordings", ours(1000),
                         [*PROFDATA, *recordings(1000), "-o", OUTPUT], inputs.same_profile, 15,
                         reads=recordings(1000)),
               Processes("merge 10,000 inputs into one function",
                         [inputs.program("sprof-merge"), *small, "-o", OUTPUT],
                         [*PROFDATA, *small, "-o", OUTPUT], inputs.same_profile, 5)]),
        against_itself(Growth("merge 1,000 recordings (10)", ours(1000), ours(10),
                              memory_allowance=1.5))]


def views(inputs: Inputs) -> Table:
    medium = inputs.medium()
    # Naming a function keeps llvm-profdata from printing all of them: its quickest `show`.
    quiet: Command = [*SHOW, medium, "--hot-func-list", "--function=main"]

    def view(*flags: str | Input, peer: Command = quiet) -> Processes:
        job = f"`{flags[0]}`" if flags else "the overview"
        return Processes(job, [inputs.program("sprof-dump"), medium, *flags], peer, None, 10)

    one = [view(flag, first_function(inputs)) for flag in ["--function", "--calls"]]
    recordings = [inputs.medium(number) for number in (1, 2)]
    return Table(
        "Views and comparison",
        "`sprof-dump` against `llvm-profdata show --hot-func-list` with its listing of functions "
        "turned off, and `sprof-diff` against `llvm-profdata overlap`, on 15,000 functions.",
        [view(), *one, view("--heat"), view("--hot-calls"), view("--indirect-calls"),
         view("--sizes"), view("--format=folded", peer=[*SHOW, medium]),
         Processes("`sprof-diff`", [inputs.program("sprof-diff"), *recordings],
                   [llvm_tool("llvm-profdata"), "overlap", "--sample", *recordings], similarity,
                   10)])


def transforms(inputs: Inputs) -> Table:
    def edit(job: str, file: Input, flags: Command, shared: bool = True) -> Processes:
        ours: Command = [inputs.program("sprof-merge"), "--no-index", file, *flags, "-o", OUTPUT]
        return Processes(job, ours, [*PROFDATA, file, *(flags if shared else []), "-o", OUTPUT],
                         same_samples if shared else None, 10)

    def same_samples(output: Path) -> str:
        """LLVM's binary drops the attributes of a nested profile."""
        subprocess.run(["sh", "-c", '"$0" "$1" --format text | grep -av "!Attributes" > "$1.txt"',
                        inputs.program("sprof-dump"), output], check=True)
        return same_text(Path(f"{output}.txt"))

    medium, contexts = inputs.medium(), inputs.generated("contexts", functions=10_000)
    layout = "--convert-sample-profile-layout"
    renames = Input(inputs.data / "medium.renames",
                    ["sh", "-c", 'sed "s/.*/& &.new/" "$0" > "$1"', inputs.request(medium),
                     OUTPUT])
    return Table(
        "Transforms",
        "`sprof-merge` against `llvm-profdata merge --sample` with the same flags. Where that has "
        "no such flag, the peer is its plain rewrite. Neither writes an index. The profile has "
        "15,000 functions, or about 135,000 contexts.",
        [edit("flatten", medium, [f"{layout}=flat"]),
         edit("rename", medium, ["-r", renames]),
         edit("filter", medium, ["--no-function=[Ss]et.*[0-9]"]),
         edit("size limit", medium, ["--output-size-limit=7500000"]),
         edit("remove a function", medium, ["--remove", first_function(inputs)], shared=False),
         edit("keep the hottest 99%", medium, ["--keep-hottest=99"], shared=False),
         edit("cap targets", medium, ["--max-targets=1"], shared=False),
         edit("flatten contexts", contexts, [f"{layout}=flat"]),
         edit("nest contexts", contexts, [f"{layout}=nest"]),
         edit("merge and trim cold contexts", contexts,
              ["--sample-merge-cold-context", "--sample-trim-cold-context"])])


def removals(inputs: Inputs, count: int) -> Input:
    """Arguments that remove `count` functions of the large profile, from all over it."""
    script = 'grep -a "^[^ #]" "$0" | awk -F: "NR % 1000 == 0 { print \\"--remove=\\" \\$1 }"'
    return Input(inputs.data / f"remove-{count}.args",
                 ["sh", "-c", f'{script} | head -n {count} > "$1"', inputs.text(), OUTPUT],
                 prefix="@")


def options_against_plain(inputs: Inputs) -> Table:
    def merge(*arguments: str | Input) -> Command:
        return [inputs.program("sprof-merge"), *arguments, "-o", OUTPUT]

    large, medium = inputs.by_llvm(), inputs.medium()
    zlib = "--compress=zlib"
    return against_itself(
        Growth("`--remove` with 100 names (one)", merge(large, removals(inputs, 100)),
               merge(large, removals(inputs, 1)), 1.2),
        Growth("15,000 functions with zlib, cut by `--output-size-limit` to two thirds (not cut)",
               merge(medium, zlib, "--output-size-limit=4000000"), merge(medium, zlib), 1.5))


def tables(inputs: Inputs) -> list[Table]:
    return [*fleet(inputs), views(inputs), transforms(inputs), options_against_plain(inputs)]
