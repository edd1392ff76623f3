"""What a compiler does: load one module's functions."""

from pathlib import Path

from driver.inputs import VARIANTS, Inputs, same_text
from driver.model import Command, Input, Library, Processes, Sizes, Table

ORDER = 10

INDEXED_TARGETS = {"strings": 15, "md5": 8, "zlib": 10, "probes": 100, "contexts": 100}
PLAIN_TARGETS = {"strings": 4, "md5": 4, "zlib": 2.5, "probes": 8, "contexts": 15}
SIZE_ALLOWANCES = {"strings": 0.05, "zlib": 0.20}
REAL_FILES = ["android/libart_arm-2023-10-28.afdo", "android/keystore2-2025-03-04.afdo",
              "cachyos/perf-v3-2024-11-06.afdo"]


def record_names(output: Path) -> str:
    lines = output.read_text().splitlines()
    return " ".join(sorted(line.split(":")[0] for line in lines if line[0] not in " #"))


def tables(inputs: Inputs) -> list[Table]:
    def dump(profile: Path | Input, request: Input) -> Command:
        return [inputs.program("sprof-dump"), profile, "--format", "text", "--functions-from",
                request]

    def on_demand(job: str, profile: Path | Input, request: Input, indexed: bool,
                  target: float | None = None) -> Processes:
        ours = inputs.indexed(profile) if indexed else profile
        return Processes(job, dump(ours, request),
                         [inputs.program("bench-load"), "llvm", profile, request], same_text,
                         target, reads=[ours])

    request, large = inputs.request(), inputs.by_llvm()
    variants = [(name, label, inputs.by_llvm(name)) for name, (label, _, _) in VARIANTS.items()]
    real = [(f"`{path.stem}`", path) for pattern in REAL_FILES for path in inputs.real(pattern)]
    ten_times = inputs.indexed(inputs.generated(functions=1_000_000))
    return [
        Table("One module from an indexed file",
              "`sprof-dump --format text --functions-from` asks for 1,000 names, of which 100 have "
              "records. The peer is a small static program around LLVM's reader and text writer.",
              [on_demand(label, file, request, True, INDEXED_TARGETS[name])
               for name, label, file in variants]
              + [on_demand(label, path, inputs.request(path), True) for label, path in real]),
        Table("One module from a file that LLVM wrote", "The same request, with no index.",
              [on_demand(label, file, request, False, PLAIN_TARGETS[name])
               for name, label, file in variants]
              + [on_demand(label, path, inputs.request(path), False) for label, path in real]),
        Table("Ten times the file",
              "The same request on an indexed file of 1,000,000 functions, against sprof itself on "
              "100,000. The target allows 1.5 times the time and memory.",
              [Processes("string names", dump(ten_times, request),
                         dump(inputs.indexed(large), request), record_names, 1 / 1.5, 1 / 1.5,
                         threaded=False, reads=[ten_times])],
              peer="A tenth the size", charted=False),
        Table("The price of the index", "Sizes of the same profile.",
              [Sizes(label, inputs.indexed(file), file, SIZE_ALLOWANCES.get(name))
               for name, label, file in variants]),
        Table("Inside one process",
              "Google Benchmark, with both readers linked in, on one thread and on files that LLVM "
              "wrote. A module is the request above, with a visit to each record loaded.",
              [Library(f"a module: {label}", file, request, PLAIN_TARGETS[name])
               for name, label, file in variants]
              + [Library(f"a module: {label}", path, inputs.request(path)) for label, path in real]
              + [Library("everything: string names", large, target=10)]
              + [Library(f"everything: {label}", path, target=10) for label, path in real],
              charted=False),
    ]
