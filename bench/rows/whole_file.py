"""Checking, converting and merging, on large files and on a tiny one."""

from pathlib import Path

from driver.inputs import PROFDATA, Inputs, same_text
from driver.model import OUTPUT, Command, Growth, Input, Processes, Table, against_itself

ORDER = 5

REAL_PROFILES = ["android/libharfbuzz_ng-2025-03-14.afdo", "cachyos/perf-zen4-2024-11-06.afdo",
                 "android/keystore2-2025-03-14.afdo", "android/libart_arm-2023-10-12.afdo"]


def tables(inputs: Inputs) -> list[Table]:
    load, dump = inputs.program("bench-load"), inputs.program("sprof-dump")

    def merge(job: str, files: Command, flags: list[str], target: float,
              memory_target: float | None = None) -> Processes:
        arguments = [*flags, *files, "-o", OUTPUT]
        return Processes(job, [inputs.program("sprof-merge"), *arguments], [*PROFDATA, *arguments],
                         same_text if "--text" in flags else inputs.same_profile, target,
                         memory_target, reads=files)

    def check(job: str, file: Path | Input, target: float | None) -> Processes:
        return Processes(job, [dump, "--check", file], [load, "llvm", file], None, target,
                         reads=[file])

    large, binary = inputs.by_llvm(), ["--extbinary"]
    recordings = [inputs.generated(recording=number) for number in range(1, 5)]
    whole = [
        Processes("load and keep everything", [load, "sprof", large], [load, "llvm", large],
                  same_text, 10, 8, threaded=False, reads=[large]),
        check("check", large, 20),
        merge("merge 4 recordings", recordings, binary, 15, 8),
    ]
    if android := inputs.real("android/*.afdo"):
        largest = max(android, key=lambda path: path.stat().st_size)
        whole += [merge(f"merge {len(android)} Android profiles", android, binary, 15),
                  check(f"check `{largest.stem}`", largest, 20),
                  merge(f"`{largest.stem}` to text", [largest], ["--text"], 15)]

    indexed = inputs.indexed(large)
    without_avx512: Command = ["env", "GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX512F", dump, "--check"]

    medium, medium_text = inputs.medium(), inputs.medium_text()
    medium_recordings = [inputs.medium(number) for number in range(1, 5)]
    real = [path for pattern in REAL_PROFILES for path in inputs.real(pattern)]
    tiny = inputs.generated(functions=26)
    ordinary = [
        *(merge(f"rewrite `{path.stem}`", [path], binary, 30) for path in real),
        merge("text to binary", [medium_text], binary, 30),
        merge("binary to text", [medium], ["--text"], 30),
        merge("write compressed", [medium], [*binary, "--compress-all-sections"], 10),
        merge("write MD5 names", [medium], [*binary, "--use-md5"], 10),
        merge("merge 4 recordings", medium_recordings, binary, 30, 16),
        merge("rewrite 20 KB", [tiny], binary, 1),
        Processes("`sprof-dump` of 20 KB as text", [dump, tiny, "--format", "text"],
                  [*PROFDATA, "--text", tiny], same_text, 1, reads=[tiny]),
    ]

    return [
        Table("Files of ordinary size",
              "`sprof-merge` against `llvm-profdata merge --sample` with the same flags, on real "
              "profiles of 0.7 to 4 MB and on 15,000 generated functions. On 20 KB, start-up is "
              "nearly all of the cost.", ordinary),
        Table("Large files",
              "`sprof-merge` against `llvm-profdata merge --sample` with the same flags. Loading "
              "and `sprof-dump --check` are set against LLVM's reader loading the file.", whole),
        against_itself(*(Growth(f"{job}, with AVX-512 turned off through glibc (on)",
                                [*without_avx512, file], [dump, "--check", file], 1.3)
                         for job, file in [("check", large), ("check with an index", indexed)])),
    ]
