"""Jobs that LLVM has no peer for, at ten times the size, and one job through each interface."""

from collections.abc import Callable

from driver.inputs import Inputs, path_of
from driver.model import OUTPUT, Command, Growth, Input, Table, against_itself

from .python_package import python

ORDER = 50

# Ten times the work also leaves the processor's caches.
TIME_FOR_TEN_TIMES = 15
MEMORY_FOR_TEN_TIMES = 10


def another_build(inputs: Inputs, functions: int) -> Input:
    """A recording with probes, in which about three checksums in ten are different."""
    recording = inputs.generated("probes", functions, recording=1)
    script = '"$0" "$1" --text | sed -E "s/(CFGChecksum: .*)[0-2]$/\\\\19/" | "$0" - -o "$2"'
    return Input(path_of(recording).with_suffix(".edited.prof"),
                 ["sh", "-c", script, inputs.program("sprof-merge"), recording, OUTPUT])


def tables(inputs: Inputs) -> list[Table]:
    merge, dump = inputs.program("sprof-merge"), inputs.program("sprof-dump")

    def lines(functions: int, recording: int = 0) -> Input:
        return inputs.generated(functions=functions, recording=recording)

    def ten_times(job: str, command: Callable[[int], Command]) -> Growth:
        return Growth(f"{job} (a tenth the size)", command(100_000), command(10_000),
                      TIME_FOR_TEN_TIMES, MEMORY_FOR_TEN_TIMES)

    def bisect(functions: int) -> Command:
        # A trial fails while it has BAD's record of one function.
        script = ('"$1" "$3" --format text | head -n 1 | cut -d: -f1 > "$4.name" && '
                  '"$1" "$3" --format text --functions-from "$4.name" > "$4.record" && '
                  '"$0" "$2" "$3" --state "$4.state" -- sh -c "$5" "$1" "$4" && rm -f "$4".*')
        trial = ('! "$0" "$SPROF_PROFILE" --format text --functions-from "$1.name" | '
                 'cmp -s - "$1.record"')
        return ["sh", "-c", script, inputs.program("sprof-bisect"), dump, lines(functions, 1),
                lines(functions), OUTPUT, trial]

    large = lines(100_000)
    rewrite: Command = [merge, "-j1", large, "-o", OUTPUT]
    from_python = "import sys, sprof; sprof.open(sys.argv[1]).write(sys.argv[2])"
    return [against_itself(
        ten_times("merge two builds, keeping versions apart",
                  lambda size: [merge, inputs.generated("probes", size),
                                another_build(inputs, size), "-o", OUTPUT]),
        ten_times("`--max-inline-depth 2`",
                  lambda size: [merge, lines(size), "--max-inline-depth=2", "-o", OUTPUT]),
        ten_times("write pprof", lambda size: [dump, lines(size), "--format=pprof", "-o", OUTPUT]),
        Growth("a whole bisection (a tenth the size)", bisect(100_000), bisect(10_000)),
        Growth("rewrite through C (`sprof-merge -j1`)",
               [inputs.program("bench-rewrite-in-c"), large, OUTPUT], rewrite,
               answer=inputs.same_profile),
        Growth("rewrite through Python (`sprof-merge -j1`)",
               python(inputs, "-c", from_python, large, OUTPUT), rewrite,
               answer=inputs.same_profile))]
