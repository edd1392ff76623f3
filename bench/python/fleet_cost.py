"""Prints the CPU time of a fleet merge from S3, in all of Dask's processes, beside sprof-merge's.

  PYTHONPATH=build/release/python:python/tests build/s3-python/bin/python \\
      bench/python/fleet_cost.py build/release/bin

The cluster has two worker processes, and is running before the clock starts. It and the S3 server
are those of the tests, on loopback. The server's own time is not counted.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import fsspec
import psutil
import servers
from sprof import fleet

# The functions of the program, how many recordings of it are made, and how often each is merged.
FLEETS = [(200, 500, 8), (10_000, 32, 8), (100_000, 8, 8)]


def cpu_seconds(processes: list[int]) -> float:
    return float(sum(sum(psutil.Process(pid).cpu_times()[:2]) for pid in processes))


def tool_seconds(command: list[str | Path]) -> float:
    before = os.times()
    subprocess.run(command, check=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - \
        before.children_system


def measure(programs: Path, scratch: Path, client: Any, options: dict[str, Any],
            functions: int, recordings: int, repeats: int) -> None:
    store = fsspec.filesystem("s3", **options)
    folder, url = scratch / str(functions), f"s3://{servers.BUCKET}/{functions}"
    folder.mkdir()
    for number in range(1, recordings + 1):
        subprocess.run([programs / "bench-generate", f"--functions={functions}",
                        f"--recording={number}", "-o", folder / str(number)], check=True)
        store.put_file(str(folder / str(number)), f"{url}/{number}")

    alone = tool_seconds([programs / "sprof-merge", *[folder] * repeats, "-j", "1",
                          "-o", scratch / "expected"])
    # This process is the client and the scheduler.
    processes = [os.getpid(), *client.run(os.getpid).values()]
    start, before = time.monotonic(), cpu_seconds(processes)
    report = fleet.merge([url] * repeats, f"{url}.prof", cluster=client, storage_options=options)
    wall, spent = time.monotonic() - start, cpu_seconds(processes) - before
    if store.cat_file(f"{url}.prof") != (scratch / "expected").read_bytes():
        sys.exit("the fleet merge and sprof-merge differ")

    gigabytes = report.input_bytes / 1e9
    print(f"{report.recordings:,} recordings of {report.input_bytes / report.recordings / 1e6:.2f} "
          f"MB, {report.shards} shards, {wall:.1f} s. CPU seconds a gigabyte: "
          f"{spent / gigabytes:.1f}, against {alone / gigabytes:.1f} for sprof-merge", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        (scratch / "s3").mkdir()
        with servers.s3_server(scratch / "s3") as options, servers.dask_cluster(scratch) as client:
            for shape in FLEETS:
                measure(Path(sys.argv[1]), scratch, client, options, *shape)


if __name__ == "__main__":
    main()
