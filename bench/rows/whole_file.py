"""Checking, converting and merging, on large files and on a tiny one."""

from pathlib import Path

from driver.inputs import PROFDATA, Inputs, same_text
from driver.model import OUTPUT, Command, Input, Processes, Table

ORDER = 20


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
        merge("text to binary", [inputs.text()], binary, 15),
        merge("binary to text", [large], ["--text"], 15),
        merge("write compressed", [large], [*binary, "--compress-all-sections"], 10),
        merge("write MD5 names", [large], [*binary, "--use-md5"], 10),
        merge("merge 4 recordings", recordings, binary, 15, 8),
    ]
    if android := inputs.real("android/*.afdo"):
        largest = max(android, key=lambda path: path.stat().st_size)
        whole += [merge(f"merge {len(android)} Android profiles", android, binary, 15),
                  check(f"check `{largest.stem}`", largest, 20),
                  merge(f"`{largest.stem}` to text", [largest], ["--text"], 15)]

    tiny = inputs.generated(functions=26)
    return [
        Table("Whole files",
              "`sprof-merge` against `llvm-profdata merge --sample` with the same flags. Loading "
              "and `sprof-dump --check` are set against LLVM's reader loading the file.", whole),
        Table("A 20 KB profile", "Start-up is nearly all of the cost. The peer is `llvm-profdata`.",
              [Processes("`sprof-dump`", [dump, tiny, "--format", "text"],
                         [*PROFDATA, "--text", tiny], same_text, 1, reads=[tiny]),
               merge("`sprof-merge`", [tiny], binary, 1)], charted=False),
    ]
