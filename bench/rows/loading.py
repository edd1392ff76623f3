"""What a compiler does: load one module's functions."""

from pathlib import Path

from driver.inputs import VARIANTS, Inputs, same_text
from driver.model import (ColdRead, Command, Growth, Input, Library, Processes, Sizes, Table,
                          against_itself)

ORDER = 10

INDEXED_TARGETS = {"strings": 15, "md5": 8, "zlib": 10, "probes": 100, "contexts": 100}
PLAIN_TARGETS = {"strings": 4, "md5": 4, "zlib": 2.5, "probes": 8, "contexts": 15}
SIZE_ALLOWANCES = {"strings": 0.05, "zlib": 0.20, "contexts": 0.10}
REAL_TARGET = 4
REAL_FILES = ["android/libart_arm-2023-10-28.afdo", "android/keystore2-2025-03-04.afdo",
              "cachyos/perf-v3-2024-11-06.afdo"]


def record_names(output: Path) -> str:
    lines = output.read_text().splitlines()
    return " ".join(sorted(line.split(":")[0] for line in lines if line[0] not in " #"))


def tables(inputs: Inputs) -> list[Table]:
    def dump(profile: Path | Input, request: Input) -> Command:
        return [inputs.program("sprof-dump"), profile, "--format", "text", "--functions-from",
                request]

    def llvm_prints(profile: Path | Input, request: Input) -> Command:
        return [inputs.program("bench-load"), "llvm", profile, request]

    def from_real(path: Path) -> Processes:
        request = inputs.request(path)
        return Processes(f"`{path.stem}`", dump(inputs.indexed(path), request),
                         llvm_prints(path, request), same_text, REAL_TARGET, threaded=False)

    def from_large(label: str, ours: Input, theirs: Input, target: float) -> Processes:
        prints = llvm_prints(theirs, request)
        return Processes(label, dump(ours, request), [*prints, "--count"], same_text, target,
                         threaded=False, reference=prints)

    request, large = inputs.request(), inputs.by_llvm()
    variants = [(name, label, inputs.by_llvm(name)) for name, (label, _, _) in VARIANTS.items()]
    real = [path for pattern in REAL_FILES for path in inputs.real(pattern)]
    ten_times = inputs.indexed(inputs.generated(functions=1_000_000))
    cold = [(label, inputs.indexed(file), request) for name, label, file in variants
            if name in ("strings", "contexts")]
    cold.append(("contexts of 19,400 functions",
                 inputs.indexed(inputs.generated("contexts", 19_400)),
                 inputs.request(inputs.generated(functions=19_400))))
    return [
        Table("One module",
              "`sprof-dump --format text --functions-from` asks an indexed copy for 1,000 names, "
              "of which 100 have records. The peer is a small static program around LLVM's reader. "
              "It prints the records of a real profile, and only loads those of the large one.",
              [from_real(path) for path in real]
              + [from_large(label, inputs.indexed(file), file, INDEXED_TARGETS[name])
                 for name, label, file in variants]
              + [from_large(f"{label}, no index", file, file, PLAIN_TARGETS[name])
                 for name, label, file in variants if name != "md5"]),
        against_itself(Growth("one module from 1,000,000 functions (100,000)",
                              dump(ten_times, request), dump(inputs.indexed(large), request),
                              1.5, 1.5, record_names)),
        Table("A cold page cache", "What the same request reads from disk.",
              [ColdRead(label, dump(file, names), file, 0.1) for label, file, names in cold]),
        Table("The price of the index", "Sizes of the same profile.",
              [Sizes(label, inputs.indexed(file), file, SIZE_ALLOWANCES.get(name))
               for name, label, file in variants]),
        Table("Inside one process",
              "Google Benchmark, with both readers linked in, on one thread and on files that LLVM "
              "wrote. A module is the request above, with a visit to each record loaded.",
              [Library(f"a module: `{path.stem}`", path, inputs.request(path)) for path in real]
              + [Library(f"everything: `{path.stem}`", path, target=10) for path in real]
              + [Library("everything: the large profile", large, target=10)], charted=False),
    ]
