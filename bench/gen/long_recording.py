#!/usr/bin/env python3
"""Times sprof-gen against `perf script` and llvm-profgen on a long recording of branches.

Few machines record branches, so the perf.data is made by repeating the samples of TEXT, which
examples/demo/soft-lbr.c has recorded from BINARY. OUT needs room for about three times SIZE.
Each time is the best of three runs.
"""

import argparse
import os
import re
import struct
import subprocess
import sys
import time
from pathlib import Path

LLVM_VERSION = (Path(__file__).resolve().parents[2] / "llvm-version").read_text().strip()
MAPPING = re.compile(r"\[(\w+)\((\w+)\) @ (\w+) .*\]: r-xp (.*)")
PROCESS = 1
SAMPLES_PER_ROUND = 600  # About what perf's default buffer holds.


def record(kind: int, body: bytes) -> bytes:
    in_user_space = 2
    return struct.pack("<IHH", kind, in_user_space, 8 + len(body)) + body


def write_perf_data(text: Path, path: Path, size: int) -> None:
    """src/recording/perf/ describes the layout."""
    mappings, samples = [], []
    for line in text.read_text().splitlines():
        if found := MAPPING.search(line):
            start, length, offset = (int(number, 0) for number in found.groups()[:3])
            name = found[4].encode()
            mappings.append(record(10, struct.pack("<IIQQQ24xII", PROCESS, PROCESS, start, length,
                                                   offset, 5, 2)
                                   + name + bytes(8 - len(name) % 8) + bytes(16)))
        else:
            address, *branches = line.split()
            stack = [int(end, 16) for branch in branches for end in (*branch.split("/")[:2], "2")]
            packed = struct.pack(f"<Q{len(stack)}Q", len(branches), *stack)
            samples.append((int(address, 16), packed))

    ip_tid_time_branches, sample_id_all, any_branch = 0x807, 1 << 18, 1 << 3
    attr = struct.pack("<IIQQQQQ24xQ48x", 0, 128, 0, 1, ip_tid_time_branches, 0, sample_id_all,
                       any_branch) + bytes(16)
    header_bytes = 104
    data_start = header_bytes + len(attr)
    with path.open("wb") as out:
        out.write(bytes(header_bytes) + attr + b"".join(mappings))
        count = 0
        while out.tell() < size:
            ip, records = samples[count % len(samples)]
            count += 1
            out.write(record(9, struct.pack("<QIIQ", ip, PROCESS, PROCESS, count) + records))
            if count % SAMPLES_PER_ROUND == 0:
                out.write(record(68, b""))
        data_bytes = out.tell() - data_start
        out.seek(0)
        out.write(struct.pack("<8s6Q", b"PERFILE2", header_bytes, len(attr), header_bytes,
                              len(attr), data_start, data_bytes))


def run(output: Path, command: tuple[str | Path, ...]) -> tuple[float, int]:
    """Seconds, and the peak memory in MB, which is at least that of this script."""
    os.sync()  # Or the last command's output would be written during this one.
    with output.open("wb") as out:
        start = time.monotonic()
        child = subprocess.Popen(command, stdout=out, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return time.monotonic() - start, usage.ru_maxrss // 1024


def measure(label: str, output: Path, *command: str | Path) -> None:
    seconds, megabytes = min(run(output, command) for _ in range(3))
    print(f"{label:28} {seconds:6.2f} s {megabytes:4} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("sprof_gen", "binary", "text", "out"):
        parser.add_argument(name, metavar=name.upper(), type=Path)
    parser.add_argument("--size", type=int, default=1000, help="in MB (default: %(default)s)")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)

    data, script, log = (args.out / name for name in ("long.data", "long.txt", "log.txt"))
    write_perf_data(args.text, data, args.size * 1_000_000)
    measure("perf script", script, "perf", "script", "--show-mmap-events", "-F", "ip,brstack",
            "-i", data)
    measure("llvm-profgen, from text", log, f"llvm-profgen-{LLVM_VERSION}", "--binary", args.binary,
            "--perfscript", script, "-o", args.out / "profgen.prof")
    for form, recording in (("text", script), ("perf.data", data)):
        measure(f"sprof-gen, from {form}", log, args.sprof_gen, "--binary", args.binary, recording,
                "-o", args.out / f"{form}.prof")
    if (args.out / "text.prof").read_bytes() != (args.out / "perf.data.prof").read_bytes():
        sys.exit("sprof-gen's two profiles differ")


if __name__ == "__main__":
    main()
