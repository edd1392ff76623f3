"""Repairs one pair's profiles with sprof-match, and measures the results.

Measurements are kept beside the pair's IR under a hash of their inputs.
"""

import hashlib
import json
import os
import pickle
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar

from block_overlap import LLVM_VERSION, Counts, Tools, block_shares, overlap

HERE = Path(__file__).resolve().parent
MATCHER = HERE.parent.parent / "build/release/bin/sprof-match"
TOOLS = Tools(f"opt-{LLVM_VERSION}", f"llvm-profdata-{LLVM_VERSION}")
SALVAGE = ("-salvage-stale-profile", "-salvage-unused-profile",
           "-min-functions-for-staleness-error=1000000")
Item = TypeVar("Item")
Value = TypeVar("Value")


def output_of(*command: str | Path) -> str:
    """Runs a command and returns its output, exiting if it fails."""
    try:
        return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    except OSError as error:
        sys.exit(str(error))
    except subprocess.CalledProcessError as error:
        sys.exit(f"failed with status {error.returncode}: {' '.join(map(str, command))}")


def modules_in(built: Path) -> list[Path]:
    return sorted((built / "ir").glob("*.bc"))


@dataclass(frozen=True)
class Case:
    """One pair in one mode: a row of each table."""

    matcher: Path
    out: Path  # Holds what build.sh makes.
    repaired: Path  # Receives the repaired profiles.
    pair: str
    mode: str

    @property
    def dumper(self) -> Path:
        return self.matcher.with_name("sprof-dump")

    def profile(self, which: str) -> Path:
        return HERE / self.pair / f"{which}.{self.mode}.prof"

    def built(self, release: str) -> Path:
        return self.out / self.pair / release / self.mode

    def cached(self, job: str, files: list[Path], compute: Callable[[], Value]) -> Value:
        """The result of `compute`, which depends only on `job` and on the contents of `files`."""
        key = hashlib.sha256(job.encode())
        for file in files:
            key.update(hashlib.sha256(file.read_bytes()).digest())
        path = self.built("new") / "measured" / key.hexdigest()
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            contents = pickle.dumps(compute())
            # Another run may be storing the same measurement.
            with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as part:
                part.write(contents)
            os.replace(part.name, path)
        value: Value = pickle.loads(path.read_bytes())
        return value

    def shares(self, built: Path, profile: Path, flags: tuple[str, ...] = ()) -> Counts:
        modules = modules_in(built)
        return self.cached(f"shares {flags}", [HERE / "block_overlap.py", profile, *modules],
                           lambda: block_shares(TOOLS, modules, profile, list(flags)))

    def instructions(self, profile: Path | None, flags: tuple[str, ...] = ()) -> int:
        profiles = [profile] if profile else []
        command = [self.pair, self.mode, *(f"-fprofile-sample-use={path}" for path in profiles),
                   *(word for flag in flags for word in ("-mllvm", flag))]
        return self.cached(f"instructions {flags}", [*profiles, *modules_in(self.built("new"))],
                           lambda: int(output_of(HERE / "count.sh", self.out, *command)))

    def saving(self, profile: Path, flags: tuple[str, ...] = ()) -> float:
        """The fall in the new release's instructions, against a build with no profile."""
        return 1 - self.instructions(profile, flags) / self.instructions(None)

    @cache
    def repair_with(self, suffix: str, profile: Path, *program: str | Path) -> Path:
        result = self.repaired / f"{self.pair}.{self.mode}{suffix}.prof"
        output_of(self.matcher, profile, *program, "-o", result)
        return result

    def repair(self, described: bool = False, which: str = "old") -> Path:
        """The old or the fresh profile, repaired for the new release's IR.

        With `described`, the matcher is also given the IR that the profile was recorded on.
        """
        suffix = "" if which == "old" else f".{which}"
        profile, new = self.profile(which), self.built("new") / "ir"
        if not described:
            return self.repair_with(suffix, profile, new)
        recorded = self.built("old") / "ir" if which == "old" else new
        return self.repair_with(f"{suffix}.described", profile, "--from", recorded, new)

    def overlap(self, profile: Path, flags: tuple[str, ...] = ()) -> float:
        new = self.built("new")
        fresh = self.shares(new, self.profile("fresh"))
        if not fresh:
            sys.exit(f"{self.profile('fresh')} gives the IR in {new} no counts")
        return overlap(fresh, self.shares(new, profile, flags))

    def records(self, profile: Path) -> set[str]:
        """The text of each function's record."""
        text = output_of(self.dumper, profile, "--format", "text")
        return set(re.findall(r"^\S.*\n(?: .*\n)*", text, flags=re.MULTILINE))

    def fresh_records_changed(self, described: bool) -> int:
        """How many functions of the fresh profile a match with its own IR edits, adds or drops."""
        before = self.records(self.profile("fresh"))
        after = self.records(self.repair(described, "fresh"))
        # A record starts with NAME:TOTAL:HEAD.
        return len({record.partition("\n")[0].rsplit(":", 2)[0] for record in before ^ after})

    def description_share(self) -> float:
        """The size of the old profile's description, as a share of the rest of the file."""
        described = self.repair_with(".own", self.profile("old"), self.built("old") / "ir")
        sections = json.loads(output_of(self.dumper, described, "--sections", "--json"))["sections"]
        size: int = sum(section["bytes"] for section in sections
                        if "Description" in section["name"])
        if not size:
            sys.exit(f"{self.dumper} finds no description in the output of {self.matcher}")
        return size / (described.stat().st_size - size)

    def overlaps_by_input(self) -> list[float]:
        """From IR, -flto objects, -p and the program; and from the new release to the old."""
        new, old, stale = self.built("new"), self.built("old"), self.profile("old")
        repaired = [self.repair(), self.repair_with(".lto", stale, *sorted(new.glob("lto/*.o"))),
                    self.repair_with(".database", stale, "-p", new, "--no-cache"),
                    self.repair_with(".program", stale, new / "program")]
        back = self.repair_with(".back", self.profile("fresh"), old / "ir")
        return [*map(self.overlap, repaired),
                overlap(self.shares(old, stale), self.shares(old, back))]

    def overlap_after_move(self) -> float:
        """Compares functions by name without the suffix, which the move changes."""
        new, fresh = self.built("new"), self.profile("fresh")
        repaired = self.repair_with(".moved", fresh, new / "moved/ir")
        return overlap(without_suffixes(self.shares(new, fresh)),
                       without_suffixes(self.shares(new / "moved", repaired)))


def without_suffixes(counts: Counts) -> Counts:
    result: Counts = {}
    for (function, block), share in counts.items():
        key = function.partition(".__uniq.")[0], block
        result[key] = result.get(key, 0) + share
    return result


def for_each(job: Callable[[Item], Value], items: list[Item]) -> list[Value]:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(job, items))
