"""Matching a large profile to a newer one, and to code that has nothing to do with it."""

from pathlib import Path

from driver.inputs import Inputs, path_of
from driver.model import OUTPUT, Command, Growth, Input, Processes, Table, against_itself

ORDER = 35

FMT_IR = Path(__file__).resolve().parent.parent / "stale" / "quick" / "fmt.new.line.tar.xz"


def releases(inputs: Inputs, functions: int) -> list[Input]:
    """A profile, and another recording of its program with a tenth of the functions renamed."""
    older = inputs.generated(functions=functions)
    newer = inputs.generated(functions=functions, recording=1)
    return [older, Input(path_of(newer).with_suffix(".renamed.prof"),
                         [inputs.program("bench-match"), "scramble", older, newer, OUTPUT])]


def tables(inputs: Inputs) -> list[Table]:
    match = inputs.program("sprof-match")

    def against_loading(job: str, profiles: Command, more: Command,
                        target: float | None) -> Processes:
        load_each: Command = ["sh", "-c", 'for file; do "$0" llvm "$file" || exit; done',
                              inputs.program("bench-load"), *profiles]
        return Processes(job, [match, *profiles, *more], load_each, None, target)

    large = releases(inputs, 100_000)
    module = Input(inputs.data / "fmt.bc",
                   ["sh", "-c", 'tar -xOf "$0" > "$1"', FMT_IR, OUTPUT])
    return [
        Table("Matching",
              "`sprof-match` against LLVM's reader only loading the profiles, of 100,000 functions "
              "each. The newer one is another recording, with a tenth of its functions renamed. "
              "The unrelated IR is a module of {fmt}.",
              [against_loading("match two profiles", large, [], 5),
               against_loading("and write the repaired one", large, ["-o", OUTPUT], None),
               against_loading("match one to unrelated IR", large[:1],
                               [module, "--coverage=part"], 5)]),
        against_itself(Growth("match two profiles (a tenth the size)", [match, *large],
                              [match, *releases(inputs, 10_000)], 15)),
    ]
