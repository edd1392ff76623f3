"""The plugin inside clang, and slices."""

import hashlib
import sys
from pathlib import Path

from driver import write_modules
from driver.inputs import Inputs
from driver.llvm import llvm_tool
from driver.model import OUTPUT, Command, Growth, Input, Processes, Table, against_itself

ORDER = 15

# A generated program of this many functions has about 365,000 contexts.
FUNCTIONS_FOR_CONTEXTS = 19_400
MODE_FLAGS = {"lines": "-fdebug-info-for-profiling", "probes": "-fpseudo-probe-for-profiling",
              "contexts": "-fpseudo-probe-for-profiling"}


def same_bytes(output: Path) -> str:
    return hashlib.sha1(output.read_bytes()).hexdigest()


def clang(kind: str) -> list[str]:
    return [llvm_tool("clang"), "-O2", "-gline-tables-only", "-ffunction-sections", "-w",
            MODE_FLAGS[kind], "-xc", "-c"]


def sources(inputs: Inputs, profile: Input, files: int, functions: int, new: int) -> Input:
    heads = Input(profile.path.with_suffix(".heads"),
                  ["sh", "-c", '"$0" "$1" --format text | grep -av "^ " > "$2"',
                   inputs.program("sprof-dump"), profile, OUTPUT])
    counts = [str(count) for count in (files, functions, new)]
    return Input(inputs.data / "-".join([profile.path.stem, *counts]),
                 [sys.executable, write_modules.__file__, heads, *counts, OUTPUT])


def plugin(inputs: Inputs) -> Table:
    def rows(label: str, kind: str, functions: int, target: float | None) -> list[Processes]:
        profile = inputs.generated(kind, functions)
        stock: Command = [*clang(kind), sources(inputs, profile, 1, 1, 1), "-o", OUTPUT,
                          inputs.indexed(profile).after("-fprofile-sample-use=")]
        ours: Command = [*stock, f"-fpass-plugin={inputs.build}/lib/sprof-plugin.so"]
        return [Processes(label, ours, stock, same_bytes, target, threaded=False),
                Processes(f"{label}, `-sprof-match`", [*ours, "-mllvm", "-sprof-match"], stock,
                          None, target, threaded=False)]

    return Table(
        "The plugin",
        "All of a clang process, stock and with the plugin, on a file with one recorded function "
        "that calls a new one. Without `-sprof-match`, the objects must be equal.",
        [*rows("lines", "lines", 100_000, None), *rows("probes", "probes", 100_000, None),
         *rows("365,000 contexts", "contexts", FUNCTIONS_FOR_CONTEXTS, 20)], peer="Stock")


def bitcode(folder: Input) -> Input:
    script = ('sources=$0 out=$1 && shift && mkdir "$out" && cd "$out" && '
              '"$@" -emit-llvm -Xclang -disable-llvm-passes "$sources"/*.c')
    return Input(folder.path.with_suffix(".ir"),
                 ["sh", "-c", script, folder, OUTPUT, *clang("lines")])


def slices(inputs: Inputs) -> Table:
    match = inputs.program("sprof-match")
    small, large = inputs.generated(functions=10_000), inputs.generated()
    source = sources(inputs, small, 1, 100, 20)
    module = Input(source.path.with_suffix(".bc"),
                   [*clang("lines"), "-emit-llvm", "-Xclang", "-disable-llvm-passes", source,
                    "-o", OUTPUT])

    def one(profile: Input) -> Command:
        return [match, "--slice", inputs.indexed(profile), module, "-o", OUTPUT]

    build = bitcode(sources(inputs, large, 1000, 20, 2))
    each = 'for ir in "$2"/*.bc; do "$0" --slice "$1" "$ir" -o "$3" || exit; done'
    together = '"$0" "$1" "$2" --slices "$3.slices" && rm -r "$3.slices"'
    arguments: Command = [match, inputs.indexed(large), build, OUTPUT]
    return against_itself(
        Growth("`--slice` for 100 recorded and 20 renamed functions (a tenth the size)",
               one(large), one(small), 1.5),
        Growth("`--slices` for 1,000 files of 22 functions, two of them renamed (a process each)",
               ["sh", "-c", together, *arguments], ["sh", "-c", each, *arguments]))


def tables(inputs: Inputs) -> list[Table]:
    return [plugin(inputs), slices(inputs)]
